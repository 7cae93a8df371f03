"""The top walk's features, their place in the feature graph, and the cost of removing them."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from priortab.report import drawing, words
from priortab.report.blocks import Block, Figure, Table, Text
from priortab.report.results import Experiment
from priortab.report.sections.studies.curves import means_and_stds, over_splits

if TYPE_CHECKING:
    import networkx as nx

MARKED, LISTED, MAX_LABELS = 5, 15, 40
ERRORS = {"false_positives": "False positives", "false_negatives": "False negatives"}
COLOURS = {"none": drawing.GREY, "top_walk": drawing.VERMILION, "random": drawing.BLUE}


def blocks(experiment: Experiment) -> Iterator[Block]:
    edges = experiment.table("studies/top_walk_graph")
    scores = _scores(experiment)
    for model, walks in experiment.table("studies/top_walk").groupby("model", sort=False):
        yield _presence_figure(walks, str(model))
        if len(model_edges := edges[edges["model"] == model]):
            yield _graph_figure(model_edges, walks, str(model))
        else:
            yield Text("No two features correlate above the mask's threshold, so each walk is one feature.")
        yield _removal_figure(scores[scores["model"] == model], str(model))
    yield from tables(experiment)


def tables(experiment: Experiment) -> Iterator[Table]:
    scores = _scores(experiment)
    for model, walks in experiment.table("studies/top_walk").groupby("model", sort=False):
        model_scores, (counts, fits) = scores[scores["model"] == model], _presence(walks)
        frame = means_and_stds(model_scores, "Removed", "metric", "value")
        frame.insert(
            0, "Features", model_scores.groupby("Removed")["features"].mean().round(1).map("{:g}".format)
        )
        commonest = words.joined(f"{name} ({count})" for name, count in counts.head(MARKED).items())
        note = (
            f"Held-out scores of {model}, trained anew without the features, {over_splits(model_scores)}. "
            f"Most often in the top walk, of {words.counted(fits, 'fit')}: {commonest}."
        )
        yield Table(
            f"top_walk_{model}", f"{model} without its top walk", frame.reset_index(), note, folded=True
        )


def _scores(experiment: Experiment) -> pd.DataFrame:
    """Return the scores that are shown, under their display names."""
    main = "accuracy" if experiment.task.has_classes else experiment.metric
    names = {main: words.metric_title(main)} | ERRORS
    scores = experiment.table("studies/top_walk_removal")
    scores = scores[scores["metric"].isin(names)]
    removed = scores["removed"].map({"none": "nothing", "top_walk": "top walk", "random": "random"})
    return scores.assign(metric=scores["metric"].map(names), Removed=removed)


def _presence(walks: pd.DataFrame) -> tuple[pd.Series, int]:
    """Count the fits whose top walk has each feature, most first, and the fits in all."""
    counts = walks.groupby("feature", sort=False).size().sort_values(ascending=False, kind="stable")
    return counts, walks.groupby(["split", "seed"]).ngroups


def _presence_figure(walks: pd.DataFrame, model: str) -> Figure:
    counts, fits = _presence(walks)
    counts = counts.head(LISTED)
    axes = drawing.new_axes(drawing.HALF, drawing.rows_height(len(counts)))
    colours = [drawing.VERMILION if place < MARKED else drawing.GREY for place in range(len(counts))]
    axes.barh(range(len(counts)), 100 * counts / fits, 0.7, color=colours)
    drawing.name_rows(axes, counts.index)
    axes.set(xlabel=f"In the top walk (% of {words.counted(fits, 'fit')})", xlim=(0, 100))
    note = "The top walk has the largest weight in a second attention layer, over walks."
    return drawing.finish(axes, f"top_walk_features_{model}", f"Features of the top walk of {model}", note)


def _graph_figure(edges: pd.DataFrame, walks: pd.DataFrame, model: str) -> Figure:
    import networkx as nx  # slow to import, and every report imports this module

    # A large graph is cut around each split's own walk, so splits cannot be pooled.
    edges = edges[edges["split"] == edges["split"].min()]
    graph, marked = (
        nx.from_pandas_edgelist(edges, "feature", "other_feature"),
        _presence(walks)[0].index[:MARKED],
    )
    graph.add_nodes_from(marked)
    places, axes = _layout(graph), drawing.new_axes(drawing.HALF, 4.0)
    nx.draw_networkx_edges(graph, places, ax=axes, edge_color=drawing.GREY, width=0.6, alpha=0.6)
    colours = [drawing.VERMILION if name in marked else drawing.SKY for name in graph]
    nx.draw_networkx_nodes(graph, places, ax=axes, node_color=colours, node_size=55, edgecolors="white")
    for name in graph if len(graph) <= MAX_LABELS else marked:
        text = drawing.short(name, 14)
        axes.annotate(text, tuple(places[name]), (0, 5), textcoords="offset points", ha="center", fontsize=7)
    axes.margins(0.1)
    axes.set_axis_off()
    note = (
        "Edges join features that correlate in the first split's training rows. The features most often in the top "
        "walk are red. Other features with no edge are left out, and a large graph is cut to those near the walk."
    )
    return drawing.finish(axes, f"feature_graph_{model}", f"The feature graph of {model}", note)


def _layout(graph: "nx.Graph") -> dict[str, np.ndarray]:
    """Place the nodes by their path lengths. Unconnected parts are set a little beyond the longest path."""
    import networkx as nx

    steps = dict(nx.shortest_path_length(graph))
    apart = 1 + max(max(lengths.values()) for lengths in steps.values())
    return nx.kamada_kawai_layout(graph, {one: dict.fromkeys(graph, apart) | steps[one] for one in graph})


def _removal_figure(scores: pd.DataFrame, model: str) -> Figure:
    count = scores["metric"].nunique()
    panels = drawing.new_canvas(drawing.FULL if count > 1 else drawing.HALF, 2.6).subplots(
        1, count, squeeze=False
    )[0]
    for axes, (metric, metric_rows) in zip(panels, scores.groupby("metric", sort=False), strict=True):
        for place, (removed, fits) in enumerate(metric_rows.groupby("removed", sort=False)):
            jitter = np.linspace(-0.15, 0.15, len(fits) + 2)[1:-1]
            axes.plot(place + jitter, fits["value"], "o", ms=4, alpha=0.7, color=COLOURS[str(removed)])
            axes.hlines(fits["value"].mean(), place - 0.28, place + 0.28, drawing.INK, linewidth=1.2)
        labels = metric_rows["Removed"].unique()
        axes.set_xticks(range(len(labels)), labels)
        axes.set(xlabel="Removed", ylabel=metric, xlim=(-0.5, len(labels) - 0.5))
        axes.grid(axis="y")
    sizes = scores.groupby("removed")["features"].mean()
    note = (
        f"A dot is a fit, and a line their mean. The top walk has {sizes['top_walk']:.1f} features on average"
    )
    note += f", and a random draw {sizes['random']:.1f}." if "random" in sizes else "."
    return drawing.finish(
        panels[0], f"top_walk_removal_{model}", f"Retraining {model} without its top walk", note
    )
