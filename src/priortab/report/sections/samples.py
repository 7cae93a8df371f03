"""The samples themselves: their map, their quality, and the columns of the sheet that go with their differences."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from natsort import natsorted

from priortab.analysis.sample_map import MEASURED, OUTCOME, wide
from priortab.io.roles import has_role
from priortab.report import drawing, words
from priortab.report.blocks import Block, Figure, Table, Text
from priortab.report.charts import MAX_LEVELS, PALE, Points, scatter
from priortab.report.results import Experiment

MAX_POINTS, MAX_COLUMNS, MAX_ROWS = 10_000, 10, 100
MIN_R_SQUARED, MAX_P_VALUE = 0.2, 0.001  # of a column that is said to go with a component
MEASURES = {
    "depth": "Depth",
    "detected": "Features detected",
    "correlation": "Correlation with nearest samples",
}
PALETTE = {"typical": PALE, "outlier": drawing.VERMILION}


def sample_map(experiment: Experiment) -> Figure | None:
    """Draw the map of the first modality, which opens the experiment."""
    modalities = experiment.table("components")["modality"]
    return _map(experiment, modalities.iloc[0], "sample_map") if len(modalities) else None


def blocks(experiment: Experiment) -> Iterator[Block]:
    quality = experiment.table("sample_quality")
    outliers = quality[quality["outlier"]]
    if len(outliers):
        yield Text(outlier_sentence(experiment), "warning")
        frame = outliers[["sample", "reason"]].head(MAX_ROWS).rename(columns=str.capitalize)
        yield Table("outliers", "Outliers", frame, data=outliers)
    elif quality.columns.str.startswith("correlation").any():
        yield Text("No sample looks like a failed assay.")
    for number, modality in enumerate(experiment.table("components")["modality"].unique()[1:], 2):
        yield _map(experiment, modality, f"sample_map_{number}")
    yield from filter(None, [_quality(experiment, quality), _associations(experiment)])
    frame = quality.drop(columns=["outlier", "reason"]).head(MAX_ROWS)
    frame = frame.set_index("sample").rename(columns=_measure_title).reset_index(names="Sample")
    note = "Depth is the sum of the counts. The correlation is with a sample's third most similar sample."
    yield Table("sample_quality", "Each sample's quality", frame, note, folded=True, data=quality)


def outlier_sentence(experiment: Experiment) -> str:
    """Name the samples that look like failed assays, or return ""."""
    quality = experiment.table("sample_quality")
    if not (names := quality["sample"][quality["outlier"]].tolist()):
        return ""
    if len(names) == 1:
        return f"The sample {names[0]} looks like a failed assay. It was not dropped."
    return f"{len(names):,} samples look like failed assays: {words.joined(names, 10)}. None was dropped."


def _title_of(experiment: Experiment, column: str) -> str:
    """Name a column of `sample_annotations` or a measure of `sample_quality` for the reader."""
    if column.startswith(MEASURED):
        return _measure_title(column.removeprefix(MEASURED)).lower()
    if column != OUTCOME:
        return column
    if experiment.is_screen and len(experiment.classes) <= 2:
        return f"{words.outcome(experiment)}, relative to other samples"
    return words.outcome(experiment)


def _measure_title(column: str) -> str:
    measure, _, modality = column.partition(":")
    return MEASURES[measure] + (f" ({modality})" if modality else "")


def _colours(experiment: Experiment) -> pd.DataFrame:
    """Return what the samples can be coloured by, from the outcome to their quality."""
    quality = experiment.table("sample_quality").set_index("sample")
    if len(quality) > MAX_POINTS:
        rank = np.random.default_rng(0).random(len(quality)) - quality["outlier"].to_numpy()
        quality = quality.iloc[np.sort(np.argsort(rank)[:MAX_POINTS])]
    sheet = wide(experiment.table("sample_annotations")).reindex(quality.index)
    for name in sheet:
        if (
            has_role(name, "technical") and sheet[name].nunique() <= MAX_LEVELS
        ):  # plate 12 is no more than plate 3
            sheet[name] = pd.Categorical(sheet[name], natsorted(sheet[name].dropna().unique()))
    if experiment.classes and sheet[OUTCOME].isin(experiment.classes).all():
        sheet[OUTCOME] = pd.Categorical(sheet[OUTCOME], experiment.classes)
    measures = quality.drop(columns=["outlier", "reason"])
    flags = pd.Categorical.from_codes(quality["outlier"].astype(int), list(PALETTE))
    measures = measures.loc[:, measures.nunique() > 1].rename(columns=_measure_title).assign(Quality=flags)
    return pd.concat([sheet.rename(columns=lambda name: _title_of(experiment, name)), measures], axis=1)


def _outliers(colours: pd.DataFrame) -> pd.Index:
    return colours.index[colours.iloc[:, -1] == "outlier"]


def _map(experiment: Experiment, modality: str, name: str) -> Figure:
    colours, components = _colours(experiment), experiment.table("components")
    shares = components[components["modality"] == modality].set_index("component")["variance"]
    places = experiment.table("sample_map")
    places = places[places["modality"] == modality].set_index("sample").loc[colours.index, shares.index]
    places.columns = [f"{component} ({share:.0%})" for component, share in shares.items()]
    note = "Principal components, with their shares of the variance: near samples are alike. "
    if experiment.summary["cohorts"]:
        note += "Each cohort was standardised by itself, so they overlap. "
    note += _goes_with(experiment, modality)
    if len(colours) < experiment.summary["samples"]:
        note += f" It shows {len(colours):,} samples, drawn at random."
    title = "Map of the samples" + (f", by {modality}" if experiment.has_modalities else "")
    return scatter(Points(places, colours, PALETTE, _outliers(colours)), name, title, note.strip())


def _goes_with(experiment: Experiment, modality: str) -> str:
    """Name the column that goes most with each of the first two components."""
    table = experiment.table("component_associations")
    table = table[(table["modality"] == modality) & table["component"].isin(["PC1", "PC2"])]
    table = table[(table["r_squared"] >= MIN_R_SQUARED) & (table["p_value"] < MAX_P_VALUE)]
    best = (
        table.sort_values("r_squared", ascending=False, kind="stable").groupby("component")["column"].first()
    )
    clauses = [f"{component} goes with {_title_of(experiment, column)}" for component, column in best.items()]
    return f"{words.joined(clauses)}." if clauses else ""


def _quality(experiment: Experiment, quality: pd.DataFrame) -> Figure | None:
    """Plot the measures of quality against each other. Those that all samples share are left out."""
    colours = _colours(experiment)
    measures = quality.set_index("sample").drop(columns=["outlier", "reason"]).loc[colours.index]
    measures = measures[measures.isna().any().sort_values(kind="stable").index]  # a cohort may lack a measure
    axes = {_measure_title(name): values for name, values in measures.items() if values.nunique() > 1}
    if not axes:
        return None
    if len(axes) == 1:
        in_order = pd.Series(np.arange(1, len(quality) + 1), quality["sample"])
        axes = {"Samples, in the order of their names": in_order[colours.index]} | axes
    outliers = _outliers(colours)
    if len(outliers):  # the quality is then shown first
        colours = colours.iloc[:, np.roll(np.arange(colours.shape[1]), 1)]
    points = Points(pd.DataFrame(axes), colours, PALETTE, outliers)
    return scatter(
        points, "sample_quality", "Quality of the samples", "A failed assay would lie far below the rest."
    )


def _associations(experiment: Experiment) -> Figure | None:
    """Draw how much of each component the columns explain: the outcome, and those that explain the most."""
    table, components = experiment.table("component_associations"), experiment.table("components")
    if table.empty:
        return None
    modality = table["modality"].iloc[0]
    variances = components[components["modality"] == modality].set_index("component")["variance"]
    shares = table[table["modality"] == modality].pivot(
        index="column", columns="component", values="r_squared"
    )
    order = (shares @ variances + (shares.index == OUTCOME)).sort_values(ascending=False, kind="stable")
    shown = shares.loc[order.index[:MAX_COLUMNS]]
    axes = drawing.new_axes(drawing.HALF, min(drawing.rows_height(len(shown), 0.4), 3.7))
    across, down = np.arange(shown.shape[1]), np.arange(len(shown))
    axes.pcolormesh(
        np.r_[across, len(across)] - 0.5,
        np.r_[down, len(down)] - 0.5,
        shown,
        cmap="Blues",
        vmin=0,
        vmax=1,
        edgecolors="white",
    )
    for (row, column), share in np.ndenumerate(shown):
        colour = "white" if share > 0.55 else drawing.INK if share >= 0.05 else drawing.GREY
        axes.text(column, row, f"{share:.0%}", ha="center", va="center", color=colour)
    axes.set_xticks(across, [f"{component}\n({share:.0%})" for component, share in variances.items()])
    axes.set_yticks(down, [drawing.short(_title_of(experiment, name), 24) for name in shown.index])
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    note = "The share of each principal component that a column explains (adjusted R²)."
    if len(shown) < len(shares):
        note += f" These are the strongest of {len(shares):,} columns."
    title = "What goes with the components" + (f" of {modality}" if experiment.has_modalities else "")
    return drawing.finish(axes, "component_associations", title, note)
