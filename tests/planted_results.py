"""Results folders with planted findings. Predictions are made up; the pipeline's own code scores and judges them."""

import json

import numpy as np
import pandas as pd

from planted import outcome
from priortab.analysis.enrichment import COLUMNS as ENRICHMENT
from priortab.analysis.enrichment import GENE_LIST
from priortab.analysis.genes.table import gene_tables
from priortab.analysis.genes.treatments import treatment_genes
from priortab.analysis.importance import rank_features, rank_units
from priortab.analysis.insides.subgraph import DRUG_COLUMNS, GENE_COLUMNS
from priortab.analysis.insides.units import COLUMNS as UNIT_TABLES
from priortab.analysis.signature.panel import Panels
from priortab.analysis.signature.selection import select_signature
from priortab.analysis.signature.weights import weights_table
from priortab.data.cohort import Cohort
from priortab.data.dataset import Dataset
from priortab.data.export import write_tsv
from priortab.data.normalisation import Normalisation
from priortab.evaluation.design import split_cohort
from priortab.evaluation.fits import Fit
from priortab.evaluation.verdicts import judge
from priortab.io.account import ProcessingLog
from priortab.models import specs
from priortab.models.insides import ATTENTION_COLUMNS
from priortab.models.settings import Settings
from priortab.pipeline.results import load_results, save_protocols
from priortab.priors.graph import Graph
from priortab.report.protocol import protocols
from priortab.stages.analyses.pathways import rank_pathways, trace_pathways
from priortab.stages.analyses.samples import inspect_samples, map_samples
from priortab.stages.analyses.scores import comparison_settings, score
from priortab.stages.plan import Job
from priortab.stages.registry import arguments
from priortab.stages.stage import STAGES

GENES = [f"GENE{number}" for number in range(40)]
ODD = ["<b>x</b>", "=1+1", "$a_b$", "NA", "007"]
DATASETS = {
    "own": {"matrices": {"expression": {"path": "counts.csv", "scale": "counts"}}},
    "other": {"matrices": {"expression": {"path": "arrays.csv", "scale": "log"}}},
    "screen": {"reader": "pdxe"},
}


def plant(root, experiments, genes=GENES):
    """`experiments` holds config entries. Each may also have the keys of `_write_experiment`'s `plan`."""
    plans = {name: entry.get("plan", {}) for name, entry in experiments.items()}
    defaults = {
        "dataset": "own",
        "task": "classification",
        "target": "response",
        "models": ["plato", "ridge"],
    }
    entries = {
        name: defaults | {key: value for key, value in entry.items() if key != "plan"}
        for name, entry in experiments.items()
    }
    settings = Settings.model_validate({"datasets": DATASETS, "experiments": entries})
    for name in settings.run:
        _write_experiment(root / "experiments" / name, settings, name, genes, **plans[name])
    for graph in settings.used_graphs:
        _write_graph(root / "graphs" / graph, genes)
    source = {"source": "go", "version": "2019", "origin": "go.obo", "licence": "CC BY 4.0", "citation": "GO"}
    write_tsv(pd.DataFrame([source]), root / "sources.tsv")
    save_protocols(root, protocols(settings))
    return load_results(root)


def _write_experiment(
    folder,
    settings,
    name,
    genes,
    skill=(),
    samples=200,
    classes=("no", "yes"),
    drugs=(),
    sets=(),
    testable=9,
    has_signal=None,
    dropped=("LINC1", "LINC2", "<s>"),
):
    """`skill` is how much of the truth each model sees, by "MODEL" or "MODEL/shuffled"; by default, none.

    `has_signal` is whether the matrix shows the truth; by default, if any contender sees it.
    """
    config, variants, rng = settings.experiments[name], settings.variants[name], np.random.default_rng(0)
    sample, drug = np.divmod(np.arange(samples * max(len(drugs), 1)), max(len(drugs), 1))
    effect, potency = 2 * rng.normal(size=samples)[sample], 2.0 * np.sin(drug)
    classes = tuple(classes) if config.task == "classification" else ()
    target = outcome(config.task, effect + potency, len(classes), rng)
    table = pd.DataFrame({"sample": [f"{each:03}" for each in sample], "position": sample, "group": sample})
    table[["target", "event"] if config.task == "survival" else "target"] = target
    if drugs:
        table["treatment"] = np.array(drugs)[drug]
    features = pd.DataFrame({"feature": genes, "gene": genes, "modality": "expression"})
    matrix = np.random.default_rng(1).normal(size=(samples, len(genes))).astype(np.float32)
    is_seen = any(dict(skill).get(name, 0) > 0 for name in specs.candidates(variants))
    if is_seen if has_signal is None else has_signal:
        matrix[sample, :5] += np.outer(effect, [3, 1.2, 0.7, 0.4, 0.3])
    cohort = Cohort(config.task, classes, {each: [each] for each in drugs}, table, features, matrix)
    cohort.save(folder / "cohort")
    repeats = range(config.splits.repeats)
    splits = [split for repeat in repeats for split in split_cohort(cohort, config.splits, str(repeat))]
    extra = ["ensemble"] * ("ensemble" in config.models)
    pairs = [(model, prior) for model, variant in variants.items() for prior in specs.fitted_priors(variant)]
    fits = []
    for model, prior in pairs + [(model, "none") for model in extra]:
        seen = dict(skill).get(f"{model}/shuffled" if prior == "shuffled" else model, 0)
        guess = potency + (seen * effect + 0.5 * rng.normal(size=len(effect))) * (model != "naive")
        scores = np.outer(guess, np.linspace(-1, 1, len(classes))) if classes else guess[:, None]
        scores = 10 + 3 * scores if config.task == "regression" else scores
        for split in splits:
            importance = np.linspace(1, 0, len(genes)) + 0.02 * rng.random(len(genes))
            arrays = {"test_rows": split.test, "test_scores": scores[split.test], "feature": importance}
            fits.append(Fit(model, prior, split.number, 0, arrays, {"settings": {}, "seconds": 1.0}))
    given = arguments(STAGES["score"], Job(settings, name))
    scored = score(cohort, fits, splits, given["decisions"], given["ranks_only"])
    judging = comparison_settings(Job(settings, name))
    metrics, ranked = scored["metrics"], specs.ranked(config, variants)
    verdicts, summary = judge(cohort, splits, fits, metrics, judging)
    account = ProcessingLog()
    account.note("features", "dropped", dropped, "no node in the graph")
    enriched = [(GENE_LIST, "go", each, 9, 3, 1e-6, 1e-4, ", ".join(genes[:3])) for each in sets]
    tables = scored | {
        **verdicts,
        "importance": rank_features(
            [fit for fit in fits if fit.model in ranked and fit.prior != "shuffled"], features
        ),
        "gene_set_importance": rank_units([], {}),
        "enrichment": pd.DataFrame(enriched, columns=ENRICHMENT),
        "enrichment_libraries": pd.DataFrame({"library": config.enrichment, "sets": 9, "testable": testable}),
        "account": account.table(),
        "masks/go.account": ProcessingLog().table(),
    }
    insides = {
        "attention": ["model", *ATTENTION_COLUMNS],
        "drug_targets": DRUG_COLUMNS,
        "subgraph_nodes": GENE_COLUMNS,
    }
    tables |= {name: pd.DataFrame(columns=columns) for name, columns in (insides | UNIT_TABLES).items()}
    tables |= gene_tables(cohort) | {"treatment_genes": treatment_genes(cohort)}
    members = {each: [genes[0], *genes[5 + 4 * place :][:4]] for place, each in enumerate(sets)}
    members |= {"noise": genes[-6:]}
    libraries = {library: members if testable else {} for library in config.enrichment[:1]}
    libraries |= {library: {"rest": genes[-5:]} if testable else {} for library in config.enrichment[1:]}
    tables |= rank_pathways(cohort, libraries)
    tables |= trace_pathways(cohort, libraries, tables["pathways"], tables["top_gene_values"])
    sheet = pd.DataFrame({"<i>site</i>": np.resize(ODD, samples)}, table["sample"].unique())
    dataset = Dataset(matrix, sheet, features, normalisation={"expression": Normalisation("as_is")})
    tables |= inspect_samples(cohort, {"own": dataset}, "response")
    tables |= map_samples(cohort, tables["sample_quality"], tables["sample_annotations"])
    if config.signature != "none":
        panels = Panels(cohort, {})
        signature = select_signature(panels, splits)
        tables |= {
            "signature": weights_table(signature, panels),
            "signature_scores": signature.scores(cohort, splits),
        }
    (folder / "masks").mkdir()
    for file, content in tables.items():
        write_tsv(content, folder / f"{file}.tsv")
    (folder / "summary.json").write_text(json.dumps(summary))


def _write_graph(folder, genes):
    """The first two genes interact, and the first three share a process."""
    ids = [*(f"gene:{gene}" for gene in genes), "biological_process:1"]
    nodes = pd.DataFrame(
        {"id": ids, "type": [each.split(":")[0] for each in ids], "name": [*genes, "healing"]}
    )
    edges = pd.DataFrame({"head": [0, 0, 1, 2], "tail": [1, *[len(genes)] * 3]})
    graph = Graph(nodes, edges.assign(relation="joins", source="example_go", directed=False))
    graph.save(folder)
    account = ProcessingLog()
    account.note("sources", "dropped", ["drugbank"], "it needs an account")
    account.note("gene identifiers", "dropped", ["LOC1", "LOC2"], "go: no one approved gene fits")
    write_tsv(account.table(), folder / "account.tsv")
    write_tsv(graph.summary(), folder / "summary.tsv")
    write_tsv(
        pd.DataFrame([{"held_out_edges": 50, "mrr": 0.25, "hits_at_10": 0.4}]),
        folder / "embedding_quality.tsv",
    )
