"""Which modality matters: each alone, and what each adds to the others."""

from collections.abc import Iterator

import pandas as pd

from priortab.report import drawing, words
from priortab.report.blocks import Answer, Block, Figure, Table, number
from priortab.report.results import Experiment
from priortab.report.signal import why_unusable
from priortab.report.words import TOO_FEW, UNCLEAR, gap, joined

QUESTION = "Which modality matters?"
COMPARISONS = {"alone": "alone", "added": "added to the rest"}


def which_matters(experiment: Experiment) -> Answer | None:
    """Name the modalities that the others cannot replace or, failing that, those that predict alone."""
    if not experiment.has_modalities:
        return None
    table = experiment.table("modalities")
    alone, added = (table[table["comparison"] == kind].set_index("modality") for kind in COMPARISONS)
    text = " ".join(
        f"{name} alone has {words.metric_name(experiment.metric)} {number(alone.loc[name, 'score'])} (against "
        f"{_baseline(experiment)}, {gap(alone.loc[name])}); adding it to the rest gives {gap(added.loc[name])}."
        for name in alone.index
    )
    if reason := why_unusable(experiment):
        short = TOO_FEW if experiment.too_few else UNCLEAR
        return Answer(QUESTION, short, "unclear", text, lead=f"None is named, as {reason}.")
    predictive, needed = (
        part.index[(part["verdict"] == "better") & ~part["negligible"]] for part in (alone, added)
    )
    if len(needed):
        lead = f"The model does clearly worse without {joined(needed, 3, 'or')}."
        if len(spare := predictive.difference(needed, sort=False)):
            lead += f" Alone, {joined(spare, 3)} can predict too, but no gain from adding that was shown."
        return Answer(QUESTION, joined(needed, 3), "better", text, lead=lead)
    if len(predictive):
        lead = f"Alone, {joined(predictive, 3)} can predict, but no modality clearly adds to the rest."
        return Answer(QUESTION, joined(predictive, 3, "or"), "plain", text, lead=lead)
    lead = "No modality clearly predicts alone, or adds to the rest."
    return Answer(QUESTION, UNCLEAR, "unclear", text, lead=lead)


def blocks(experiment: Experiment) -> Iterator[Block]:
    """Yield the differences as a figure and a table."""
    if not experiment.has_modalities:
        return
    table = experiment.table("modalities")
    yield _differences(experiment, table)
    rows = [row for _, row in table.iterrows()]
    frame = {
        "Modality": table["modality"],
        "Features": table["features"],
        "Samples": table["samples"],
        "Used": table["comparison"].map(COMPARISONS),
        f"{words.metric_title(experiment.metric)} with it": table["score"],
        "Without": table["without"],
        "Difference": [gap(row) for row in rows],
        "With it is": [words.verdict(experiment, row) for row in rows],
    }
    note = (
        f"The joint model was refitted on the same splits, with no prior; alone, it is compared with "
        f"{_baseline(experiment)}. A sample that lacks a modality counts as average in it."
    )
    yield Table("modalities", "Each modality alone, and added", pd.DataFrame(frame), note, data=table)


def _baseline(experiment: Experiment) -> str:
    return "the covariates" if experiment.protocol["covariates"] else "a naive guess"


def _differences(experiment: Experiment, table: pd.DataFrame) -> Figure:
    axes = drawing.new_axes(drawing.HALF, drawing.rows_height(len(table), 0.3))
    axes.axvline(0, **drawing.GUIDE)
    for place, row in enumerate(table.itertuples()):
        colour = drawing.TONES[str(row.verdict)]
        axes.plot([row.low, row.high], [place, place], color=colour)
        axes.plot(row.difference, place, "o", ms=5, color=colour)
    names = table["modality"].map(lambda name: drawing.short(name, 20))
    drawing.name_rows(axes, names + ", " + table["comparison"].map(COMPARISONS), 40)
    axes.set(xlabel=f"Difference in {words.metric_label(experiment)}")
    note = "Lines are 95% intervals of paired differences. Two modalities that hold the same signal both add little."
    return drawing.finish(axes, "modalities", "What each modality gives", note)
