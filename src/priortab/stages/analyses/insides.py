"""Inside the networks: pathway units, attention, the graph around the top genes, and the samples' embeddings."""

import pandas as pd

from priortab.analysis.enrichment import GENE_LIST, top_lists
from priortab.analysis.insides.attention import pooled_attention
from priortab.analysis.insides.subgraph import drug_targets, subgraph, top_genes
from priortab.analysis.insides.units import COLUMNS, unit_tables
from priortab.config.experiments import ENSEMBLE
from priortab.data.cohort import Cohort
from priortab.evaluation.comparison import learned_from_features
from priortab.evaluation.fits import Fit
from priortab.models.insides import attention_table
from priortab.models.registry import MODELS
from priortab.prediction.insides import embed_rows
from priortab.prediction.saved import SavedModel
from priortab.priors.graph import Graph
from priortab.stages.networks import attended_graph, unit_names
from priortab.stages.plan import Job
from priortab.stages.stage import Outputs, Tables, stage
from priortab.stages.values import File


def _has_insides(job: Job, name: str) -> bool:
    entry = MODELS[job.variants[name].model]
    return entry.wired_by_mask or entry.attends


def _unit_names(job: Job) -> dict[str, File]:
    """For each ranked network whose units are gene sets, return the table that names them."""
    return {name: names for name in job.ranked if (names := unit_names(job.at(variant=name)))}


@stage(
    tables=list(COLUMNS),
    inputs={"unit_fits": lambda job: job.fits(list(_unit_names(job))), "units": _unit_names},
    when=lambda job: bool(_unit_names(job)),
)
def read_units(cohort: Cohort, unit_fits: list[Fit], units: Tables, comparison: pd.DataFrame) -> Tables:
    """Rank sTabNet's pathway units by their held-out contributions, and list those of each sample."""
    names = {model: table["gene_set"].tolist() for model, table in units.items()}
    return unit_tables(cohort, unit_fits, names, learned_from_features(comparison))


def _attended_graphs(job: Job) -> dict[str, File]:
    """For each ranked network that attends over a graph, return that graph."""
    return {name: graph for name in job.ranked if (graph := attended_graph(job.at(variant=name)))}


@stage(
    tables=["attention"],
    inputs={"graph_fits": lambda job: job.fits(list(_attended_graphs(job))), "graphs": _attended_graphs},
    when=lambda job: bool(_attended_graphs(job)),
)
def read_attention(
    cohort: Cohort, graph_fits: list[Fit], graphs: dict[str, Graph], comparison: pd.DataFrame
) -> Tables:
    """List each gene's neighbours, with their relations and PLATO's attention on held-out samples."""
    tables, learned = [], learned_from_features(comparison)
    for model, graph in graphs.items():
        attention = pooled_attention([fit for fit in graph_fits if fit.model == model])
        table = attention_table(attention, cohort.features, graph).assign(learned=model in learned)
        table.insert(0, "model", model)
        tables.append(table)
    return {"attention": pd.concat(tables, ignore_index=True)}


@stage(
    tables=["drug_targets", "subgraph_nodes", "subgraph_edges"],
    outputs=["subgraph"],
    inputs={
        "networks": lambda job: [name for name in job.ranked if _has_insides(job, name)],
        "attention": lambda job: job.table("attention") if _attended_graphs(job) else None,
    },
    when=lambda job: bool(job.config.graph),
)
def extract_subgraph(
    cohort: Cohort,
    graph: Graph,
    genes: pd.DataFrame,
    importance: pd.DataFrame,
    comparison: pd.DataFrame,
    networks: list[str],
    attention: pd.DataFrame | None,
) -> Outputs:
    """Find the drugs that target the top genes, and export the graph around those genes."""
    lists = top_lists(genes, importance, comparison)
    top = top_genes(
        {name: lists[name] for name in (GENE_LIST, *networks) if name in lists}, genes, cohort, graph
    )
    if attention is not None:  # that of the first network that learned something
        attention = attention[
            attention["model"].isin(attention.loc[attention["learned"].astype(bool), "model"][:1])
        ]
    around = subgraph(top, cohort, graph, attention)
    tables = {"subgraph_nodes": around.nodes, "subgraph_edges": around.edges}
    return {"drug_targets": drug_targets(top, cohort, graph), "subgraph": around, **tables}


def _saved_networks(job: Job) -> dict[str, File]:
    members = job.members if ENSEMBLE in job.saved else []
    saved = (name for name in (*job.saved, *members) if name in job.variants)
    return {name: job.bundle(name) for name in saved if MODELS[job.variants[name].model].embeds}


@stage(
    tables=["embeddings"], inputs={"networks": _saved_networks}, when=lambda job: bool(_saved_networks(job))
)
def embed_samples(cohort: Cohort, networks: dict[str, SavedModel]) -> Tables:
    """Give every sample its last hidden layer in each saved network."""
    samples = cohort.table["sample"].to_numpy()
    tables = [embed_rows(model.bundle, cohort.rows(), samples) for model in networks.values()]
    return {"embeddings": pd.concat(tables, axis=1).reset_index()}
