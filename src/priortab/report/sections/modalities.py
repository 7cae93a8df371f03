"""Which modality matters: each alone, and what each adds to the others."""

from collections.abc import Iterator

import pandas as pd

from priortab.report import drawing, words
from priortab.report.blocks import Block, Figure, Table
from priortab.report.modality_words import COMPARISONS, describe_baseline
from priortab.report.results import Experiment
from priortab.report.words import gap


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
        f"{describe_baseline(experiment)}. A sample that lacks a modality counts as average in it."
    )
    yield Table("modalities", "Each modality alone, and added", pd.DataFrame(frame), note, data=table)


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
