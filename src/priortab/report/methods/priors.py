"""The methods' sentences on graphs, masks and their controls."""

from collections.abc import Iterator

from priortab.evaluation.shuffles import SHUFFLES
from priortab.report import words
from priortab.report.methods.citations import Citations, file_name
from priortab.report.results import Experiment
from priortab.report.words import counted, joined
from priortab.sources.registry import GENE_SET_SOURCES, GRAPH_SOURCES

BUILT_IN_DRUG_TABLES = ("drug_synonyms", "target_families")


def describe(experiment: Experiment, cite: Citations) -> Iterator[str]:
    """Yield the sentences of the paragraph on prior knowledge."""
    yield from (_graph(experiment, name, cite) for name in experiment.protocol["graphs"])
    yield from (_mask(experiment, name, cite) for name in experiment.protocol["masks"])
    if experiment.against_shuffled:
        yield _controls(experiment)


def gene_sets(experiment: Experiment, name: str, cite: Citations) -> str:
    """Name a collection of gene sets by its file, or cite its database."""
    config = experiment.protocol["gene_sets"][name]
    if config["path"]:
        return file_name(config["path"])
    return joined(cite.sources(GENE_SET_SOURCES[config["source"]].sources))


def _graph(experiment: Experiment, name: str, cite: Citations) -> str:
    config = experiment.protocol["graphs"][name]
    with_edges = set(experiment.graph_table(name, "summary")["source"]) & GRAPH_SOURCES.keys()
    keys = [
        key for source in config["sources"] if source in with_edges for key in GRAPH_SOURCES[source].sources
    ]
    origins = cite.sources(key for key in keys if key not in BUILT_IN_DRUG_TABLES)
    origins += [file_name(table["path"]) for table in (*config["edge_lists"], *config["drug_tables"])]
    built = f"the knowledge graph ({name}) was built from {joined(origins)}"
    if all(variant.graph != name for variant in experiment.variants.values()):
        return f"{built}, but no model learned from it"
    dimensions, epochs = config["embedding"]["dimensions"], counted(config["embedding"]["epochs"], "epoch")
    model = config["embedding"].get("model")
    method = f"{model}, as implemented in PyKEEN{cite('pykeen')}," if model else f"ComplEx{cite('complex')}"
    return f"{built}, and embedded by {method} in {dimensions} dimensions for {epochs}"


def _mask(experiment: Experiment, name: str, cite: Citations) -> str:
    mask, noun = experiment.protocol["masks"][name], words.feature_noun(experiment)
    if mask["kind"] == "gene_sets":
        sets = (
            f"those of {gene_sets(experiment, mask['gene_sets'], cite)} that had {mask['min_size']} to "
            f"{mask['max_size']} measured {noun}s"
        )
    elif mask["kind"] == "walks":
        sets = (
            f"node2vec walks{cite('node2vec')} ({mask['walks']} of {mask['steps']} steps from each {noun}) over "
            f"{noun}s whose absolute cosine in the training samples exceeded {mask['threshold']}"
        )
    else:
        sets = f"{mask['units']} random ones"
    models = [model for model, variant in experiment.variants.items() if variant.mask == name]
    return f"the {noun} sets of {joined(models)} were {sets}"


def _controls(experiment: Experiment) -> str:
    models, priors = joined(sorted(experiment.against_shuffled)), experiment.priors
    what = "genes and drugs" if experiment.is_screen else f"{words.feature_noun(experiment)}s"
    text = f"as a control, we refitted {models} with the prior's {what} permuted anew in each split"
    if plain := [model for model, name in priors["without_prior"].items() if name in experiment.scores()]:
        text += f", and also fitted {joined(plain)} with no prior"
    if any(priors["shuffles"]):
        text += f"; a gain was checked against {SHUFFLES} more permutations, by a ridge's marginal likelihood"
    return text
