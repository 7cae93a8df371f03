"""Inside the networks: sTabNet's pathway units and PLATO's attention, and the drugs that target the top genes."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap

from priortab.analysis.enrichment import GENE_LIST
from priortab.data.features import shown_names
from priortab.models.registry import MODELS
from priortab.report import drawing, network_figures, words
from priortab.report.blocks import Block, Figure, Table, Text
from priortab.report.gene_words import why_unconfirmed
from priortab.report.results import Experiment

DRAWN_SETS, GENES_OF_A_SET, LISTED_SETS = 10, 4, 25
MAPPED_SAMPLES = 300
DRAWN_GENES, LISTED_DRUGS = 6, 5


def blocks(experiment: Experiment) -> Iterator[Block]:
    ranked = set(experiment.importance["model"])
    for model in (name for name in experiment.full_models if name in ranked and name in experiment.variants):
        variant = experiment.variants[model]
        entry, mask = MODELS[variant.model], experiment.protocol["masks"].get(variant.mask, {})
        has_units = entry.wired_by_mask and "gene_sets" in mask
        if not (has_units or entry.attends):
            continue
        if model not in experiment.proven:
            noun = words.feature_noun(experiment)
            yield Text(f"Nothing is read from {model}, as it was not shown to have learned from the {noun}s.")
        else:
            yield from _pathway_units(experiment, model) if has_units else _attention(experiment, model)


def drugs(experiment: Experiment) -> Iterator[Block]:
    """List the drugs of the top genes, and say where the subgraph is."""
    if not (graph := experiment.protocol["graph"]):
        return
    nodes, table = experiment.table("subgraph_nodes"), experiment.table("drug_targets")
    if why_unconfirmed(experiment):  # then only a network that learned something can vouch for a gene
        nodes, table = (each[~each["listed_by"].fillna("").isin([GENE_LIST, ""])] for each in (nodes, table))
    if nodes.empty:
        return
    if len(table):
        by_gene = table.drop_duplicates(["gene", "drug"]).groupby("gene", sort=False)
        frame = pd.DataFrame(
            {
                "Listed by": by_gene["listed_by"].first().str.replace(GENE_LIST, "the gene list"),
                "Drugs": by_gene.size(),
                "The most selective": by_gene["drug"].agg(lambda names: ", ".join(names[:LISTED_DRUGS])),
            }
        )
        note = (
            f"These are the targets that graph {graph} lists, the drugs with the fewest others first. That a gene "
            "goes with the outcome does not show that a drug against it would help."
        )
        title = "Drugs that target the top genes"
        yield Table("drug_targets", title, frame.rename_axis("Gene").reset_index(), note, data=table)
    elif "drug" in experiment.graph_table(graph, "summary")[["head_type", "tail_type"]].to_numpy():
        yield Text(f"No drug in graph {graph} targets a top gene.")
    place = (
        "written by the result's `save_subgraph`"
        if experiment.is_in_memory
        else f"in experiments/{experiment.name}/subgraph.graphml"
    )
    yield Text(f"For Cytoscape, the graph around the top genes is {place}.")


def _of_model(experiment: Experiment, table: str, model: str) -> pd.DataFrame:
    lines = experiment.table(table)
    return lines[lines["model"] == model]


def _pathway_units(experiment: Experiment, model: str) -> Iterator[Block]:
    units, genes, samples = (
        _of_model(experiment, table, model)
        for table in ("pathway_units", "pathway_unit_genes", "pathway_contributions")
    )
    classes, keys = max(units["class"].nunique(), 1), ["class", "gene_set"]
    top = units[units["gain"] > units["null"]].merge(genes[keys].drop_duplicates())
    if top.empty:
        yield Text(f"No pathway unit of {model} helps more than it does with shuffled labels.")
        return
    drawn = top.groupby("class", sort=False).head(-(-DRAWN_SETS // classes))
    yield _flow(experiment, model, drawn, genes)
    yield _heat_map(experiment, model, drawn, samples)
    leading = genes.groupby(keys)["gene"].agg(lambda names: ", ".join(names[:GENES_OF_A_SET]))
    listed = (
        top.groupby("class", sort=False)
        .head(-(-LISTED_SETS // classes))
        .join(leading.rename("leading genes"), on=keys)
    )
    columns = ["gene_set", "size", "direction", "contribution", "gain", "null", "stability", "leading genes"]
    frame = listed[["class", *columns] if classes > 1 else columns].rename(
        columns={"null": "gain with shuffled labels"}
    )
    note = (
        "A contribution is how far a unit moved a held-out sample's score, on average, and its gain is the part "
        "that went with the outcome. Stability is the share of splits in which the unit was among the leaders."
    )
    frame = frame.rename(columns=lambda name: name.replace("_", " ").capitalize())
    yield Table(f"{model}_pathway_units", f"Pathway units of {model}", frame, note, folded=True, data=units)


def _outcome(experiment: Experiment) -> str:
    return "Risk" if experiment.task.is_censored else words.outcome(experiment)


def _flow(experiment: Experiment, model: str, units: pd.DataFrame, genes: pd.DataFrame) -> Figure:
    # A set that serves several classes shows the genes of the one that it helps most.
    genes = (
        genes.merge(units.sort_values("gain").drop_duplicates("gene_set", keep="last")[["class", "gene_set"]])
        .groupby("gene_set")
        .head(GENES_OF_A_SET)
    )
    genes = genes.assign(
        name=genes["gene"] + " (" + genes["modality"] + ")" if experiment.has_modalities else genes["gene"]
    )
    rows = max(genes["name"].nunique(), 2 * units["gene_set"].nunique(), 8)
    axes = drawing.new_axes(drawing.FULL, 0.5 + 0.15 * rows)
    network_figures.draw_pathways(
        axes, genes, units.assign(outcome=units["class"].replace("", _outcome(experiment)))
    )
    note = (
        "For their size, these units helped held-out predictions most beyond a fit to shuffled labels; wider lines "
        "count for more. Sets share genes, so one gene can carry several."
    )
    return drawing.finish(
        axes, f"{model}_pathways", f"From genes to pathways to the outcome, in {model}", note
    )


def _heat_map(experiment: Experiment, model: str, units: pd.DataFrame, samples: pd.DataFrame) -> Figure:
    keys = ["class", "gene_set"]
    values = samples.merge(units[keys]).pivot(index=keys, columns="sample", values="contribution")
    values = values.reindex(pd.MultiIndex.from_frame(units[keys]))
    held_out = experiment.predictions(model).groupby("sample")
    by_class = experiment.task.has_classes and not experiment.is_screen
    if by_class:
        observed = held_out["observed"].first().reindex(values.columns)
        order, ordering = (
            pd.DataFrame({"class": observed, "sum": values.sum()}).sort_values(["class", "sum"]),
            "class",
        )
    elif experiment.task.is_continuous:
        order, ordering = (
            held_out["observed"].mean().reindex(values.columns).sort_values(),
            "observed outcome",
        )
    else:
        order, ordering = values.sum().sort_values(), "sum of these contributions"
    order = order.iloc[:: -(-len(order) // MAPPED_SAMPLES)]
    axes = drawing.new_axes(drawing.FULL, drawing.rows_height(len(values), 0.2))
    limit = np.nanquantile(values.abs(), 0.98) or 1.0
    colours = LinearSegmentedColormap.from_list("signed", [drawing.BLUE, "white", drawing.VERMILION])
    image = axes.imshow(
        values[order.index], colours, aspect="auto", interpolation="none", vmin=-limit, vmax=limit
    )
    has_several = units["class"].nunique() > 1
    drawing.name_rows(
        axes, [f"{name}: {gene_set}" if has_several else gene_set for name, gene_set in values.index], 50
    )
    axes.grid(visible=False)
    axes.set(xticks=[], xlabel=f"Held-out samples, by {ordering}")
    if by_class:
        counts = order.groupby("class", sort=False).size()
        axes.set_xticks(
            counts.cumsum() - counts / 2 - 0.5, [drawing.short(name, 20) for name in counts.index]
        )
        axes.vlines(counts.cumsum()[:-1] - 0.5, -0.5, len(values) - 0.5, drawing.INK, linewidth=0.8)
    axes.figure.colorbar(image, axes.inset_axes((1.015, 0, 0.015, 1)), label="Contribution")
    note = "Red raised a sample's score above the average profile's, and blue lowered it."
    note += " The units were chosen on these samples."
    note += " Each is the mean over the sample's treatments." * experiment.is_screen
    return drawing.finish(
        axes, f"{model}_contributions", f"Each sample's pathway contributions, in {model}", note
    )


def _attention(experiment: Experiment, model: str) -> Iterator[Block]:
    attention = _of_model(experiment, "attention", model)
    if attention.empty or model not in experiment.rankings:
        return
    ranking = experiment.rankings[model]
    top = pd.DataFrame({"gene": shown_names(ranking), "modality": ranking["modality"]}).merge(attention)
    by_gene = [lines for _, lines in top.groupby(["gene", "modality"], sort=False)][:DRAWN_GENES]
    if not by_gene:
        yield Text(f"None of {model}'s top genes has a measured neighbour in its graph.")
        return
    panels = [by_gene[start : start + 2] for start in range(0, len(by_gene), 2)]
    slots = [min(max(map(len, row)), network_figures.MAX_NEIGHBOURS) for row in panels]
    heights = [network_figures.neighbours_height(count) for count in slots]
    canvas = drawing.new_canvas(drawing.FULL, sum(heights))
    grid = canvas.add_gridspec(len(panels), 2, height_ratios=heights)
    for place, lines in enumerate(by_gene):
        axes = canvas.add_subplot(grid[place // 2, place % 2])
        network_figures.draw_neighbours(axes, lines, slots[place // 2])
    note = (
        "The top genes that have measured neighbours, with each neighbour's mean share of the attention on held-out "
        "samples. Attention follows only the two genes' values, so a mean near the even share singles out no neighbour."
    )
    yield drawing.finish(axes, f"{model}_neighbours", f"The neighbours that {model} attends to", note)
    shown = pd.concat(lines.head(network_figures.MAX_NEIGHBOURS) for lines in by_gene)
    titles = {"attention_sd": "SD over samples", "even_attention": "Even share"}
    frame = (
        shown[["gene", "neighbour", "relation", "attention", *titles]]
        .rename(columns=titles)
        .rename(columns=words.capital)
    )
    note = f"Every gene's are in {experiment.place.format('attention')}."
    yield Table(
        f"{model}_attention", f"Attention in {model}", frame, note, folded=True, data=pd.concat(by_gene)
    )
