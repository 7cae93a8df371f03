"""Every gene's plot against the outcome, in a few bytes each. templates/gene_plots.js draws them.

The whole matrix would not fit in the page. So each gene gets its quantiles in each group of samples, or its survival
curves, and only the first genes also get each sample's value. Numbers are rounded to LEVELS steps, a letter each.
"""

from dataclasses import dataclass
from typing import NotRequired, TypedDict

import numpy as np
import pandas as pd

from priortab.data.cohort import Cohort
from priortab.data.profiles import blocks, dense
from priortab.evaluation.decisions.rule import judged_classes
from priortab.report import words
from priortab.report.results import Experiment

LEVELS, FIRST_LETTER, NO_VALUE = 80, 40, 32
QUANTILES = np.array([0.05, 0.25, 0.5, 0.75, 0.95])
BINS, TIMES = 4, 16
MIN_AT_RISK = 0.1  # the share of the rows; later parts of a curve are mostly noise
MAX_GENES, MAX_ROWS = 60_000, 5000
MAX_BOXES, MAX_POINTS = 140_000, 400_000  # in one experiment; each adds up to half a megabyte
ROW_COST = 6  # of a row's name and outcome, in points


@dataclass(frozen=True)
class Panel:
    """The rows and the outcome that some genes are plotted against.

    rows: `position` in the matrix and `outcome`, and then `event` for survival, or else the `box` that each is in.
    labels: of the boxes.
    """

    title: str
    rows: pd.DataFrame
    labels: list[str]
    is_scatter: bool = False

    @property
    def is_survival(self) -> bool:
        return "event" in self.rows

    @property
    def times(self) -> np.ndarray:
        """The times at which the curves are given: evenly spaced events, while enough rows are at risk."""
        times = np.unique(self.rows["outcome"][self.rows["event"] > 0])
        last = self.rows["outcome"].quantile(1 - MIN_AT_RISK)
        times = times[(times <= last) | (np.arange(len(times)) == 0)]
        return times[np.linspace(0, len(times) - 1, min(len(times), TIMES)).round().astype(int)]


class PanelData(TypedDict):
    """A panel as the script reads it. It has `times` for survival, or else boxes and perhaps points."""

    title: str
    rows: int
    times: NotRequired[list[float]]
    labels: NotRequired[list[str]]
    isScatter: NotRequired[bool]
    counts: NotRequired[list[int]]
    positions: NotRequired[list[int]]
    x: NotRequired[list[float]]


class GenePlots(TypedDict):
    panels: list[PanelData]
    panel: list[int]
    ranges: list[str]
    summaries: list[str]
    points: list[str]
    samples: dict[int, str]  # by position in the matrix
    unit: str


def gene_plots(experiment: Experiment) -> GenePlots:
    """Return the `panels`, and in the order of the gene list each gene's panel, range, summary and any points."""
    cohort, genes = experiment.cohort(), experiment.genes.head(MAX_GENES)
    assert cohort.matrix is not None
    columns = pd.Index(cohort.features["feature"]).get_indexer(genes["feature"])
    has_room = len(cohort.classes) * len(genes) <= MAX_BOXES or len(cohort.classes) <= 2
    contrasts = genes["contrast"] if cohort.treatments or not has_room else pd.Series("", genes.index)
    panel_of, names = pd.factorize(contrasts)
    panels = [_panel(cohort, name, words.outcome(experiment)) for name in names]
    with_points = _count_with_points(panels, panel_of)
    ranges, summaries, points = (np.full(len(genes), "", object) for _ in range(3))
    for number, panel in enumerate(panels):
        places = np.flatnonzero(panel_of == number)
        for block in (places[part] for part in blocks(len(places), 4 * len(panel.rows))):
            values = dense(cohort.matrix[np.ix_(panel.rows["position"], columns[block])].T)
            if panel.is_survival:
                ranges[block], summaries[block] = _curves(values, panel)
                continue
            ranges[block], values = _rescale(values)
            summaries[block] = _letters(_boxes(values, panel))
            points[block[block < with_points]] = _letters(values[block < with_points])
    samples = cohort.table.drop_duplicates("position").set_index("position")["sample"]
    shown = set(panel_of[:with_points])
    return {
        "panels": [_describe(panel, number in shown) for number, panel in enumerate(panels)],
        "panel": panel_of.tolist(),
        "ranges": ranges.tolist(),
        "summaries": summaries.tolist(),
        "points": points[:with_points].tolist(),
        "samples": {
            int(position): samples[position]
            for position in sorted({each for number in shown for each in panels[number].rows["position"]})
        },
        "unit": "z-score within cohort" if cohort.cohorts else "normalised value",
    }


def _panel(cohort: Cohort, contrast: str, title: str) -> Panel:
    """Choose the rows and the outcome for the genes of one `contrast` of the gene list, or of all if it is ""."""
    task, rows = cohort.task, cohort.table.rename(columns={"target": "outcome"})
    if cohort.treatments:
        treatments = [
            name for name in cohort.treatments if contrast == name or contrast.endswith(f" under {name}")
        ]
        if not treatments and len(cohort.treatments) > 1:
            return _across_treatments(cohort, contrast, title)
        treatment = max(treatments or cohort.treatments, key=len)
        rows, title = rows[rows["treatment"] == treatment], f"{title} under {treatment}"
    rows = _thinned(rows)
    if task.is_censored:
        return Panel(title, rows.sort_values(["outcome", "event"], ascending=[True, False]), [])
    if task.is_continuous:
        return _binned(title, rows)
    if contrast and not cohort.treatments:
        is_other = rows["outcome"] != task.classes.index(contrast)
        return Panel(title, rows.assign(box=is_other.astype(int)), [contrast, "the other classes"])
    return Panel(title, rows.assign(box=rows["outcome"].astype(int)), list(task.classes))


def _across_treatments(cohort: Cohort, contrast: str, title: str) -> Panel:
    """Give each sample its mean difference from what is usual under each treatment."""
    task, target, treatment = cohort.task, cohort.target, cohort.treatment
    usual = task.naive_scores(target, treatment, len(cohort.treatments))[treatment]
    column = task.classes.index(contrast) if task.outputs > 2 else 0
    means = pd.Series(task.residuals(usual, target)[:, column]).groupby(cohort.table["position"].to_numpy())
    if task.classes:
        title = f'share of "{judged_classes(task)[column]}"'
    title = f"{'events' if task.is_censored else title} above the usual, over all treatments"
    return _binned(title, _thinned(means.mean().rename_axis("position").reset_index(name="outcome")))


def _thinned(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.sample(MAX_ROWS, random_state=0) if len(rows) > MAX_ROWS else rows


def _binned(title: str, rows: pd.DataFrame) -> Panel:
    """Divide the rows into quarters by their outcome. Equal outcomes stay together."""
    box = pd.factorize(np.ceil(BINS * rows["outcome"].rank(pct=True)), sort=True)[0]
    ends = rows["outcome"].groupby(box).agg(["min", "max"]).to_numpy()
    labels = [f"{low:.3g}" if low == high else f"{low:.3g} to {high:.3g}" for low, high in ends]
    return Panel(title, rows.assign(box=box), labels, is_scatter=True)


def _count_with_points(panels: list[Panel], panel_of: np.ndarray) -> int:
    """Count the first genes whose samples fit in MAX_POINTS. Survival curves need none."""
    if all(panel.is_survival for panel in panels):
        return 0
    rows = np.array([len(panel.rows) for panel in panels])[panel_of]
    is_first = ~pd.Series(panel_of).duplicated().to_numpy()
    return int(np.count_nonzero(np.cumsum(rows * (1 + ROW_COST * is_first)) <= MAX_POINTS))


def _describe(panel: Panel, has_points: bool) -> PanelData:
    about: PanelData = {"title": panel.title, "rows": len(panel.rows)}
    if panel.is_survival:
        return about | {"times": panel.times.tolist()}
    about |= {"labels": panel.labels, "isScatter": panel.is_scatter}
    about["counts"] = np.bincount(panel.rows["box"], minlength=len(panel.labels)).tolist()
    if has_points:
        about["positions"] = panel.rows["position"].tolist()
        about["x"] = [float(f"{x:.5g}") for x in panel.rows["outcome" if panel.is_scatter else "box"]]
    return about


def _rescale(values: np.ndarray) -> tuple[list[str], np.ndarray]:
    """Return each gene's lowest value and span as text, and its (genes, rows) values from 0 to LEVELS."""
    low = np.nan_to_num(np.fmin.reduce(values, axis=1))
    span = np.nan_to_num(np.fmax.reduce(values, axis=1)) - low
    figures = 3 + np.log10(np.abs(low) / np.where(span > 0, span, np.inf) + 1).astype(int)
    texts = [f"{start:.{count}g} {width:.3g}" for start, width, count in zip(low, span, figures, strict=True)]
    return texts, (values - low[:, None]) * (LEVELS / np.where(span > 0, span, np.inf))[:, None]


def _boxes(values: np.ndarray, panel: Panel) -> np.ndarray:
    """Return (genes, boxes x QUANTILES) quantiles of the measured values. np.nanquantile would loop over genes."""
    boxes = np.full((len(values), len(panel.labels), len(QUANTILES)), np.nan)
    for box, rows in panel.rows.groupby("box").indices.items():
        ordered = np.sort(values[:, rows], axis=1)  # missing values go last
        place = np.outer((np.isfinite(ordered).sum(axis=1) - 1).clip(0), QUANTILES)
        below, above = (
            np.take_along_axis(ordered, side(place).astype(int), 1) for side in (np.floor, np.ceil)
        )
        boxes[:, box] = below + (above - below) * (place % 1)
    return boxes.reshape(len(values), -1)


def _curves(values: np.ndarray, panel: Panel) -> tuple[list[str], list[str]]:
    """Halve the rows at each gene's median. Return the halves' sizes, and their Kaplan-Meier curves' steps down."""
    ordered, measured = np.sort(values, axis=1), np.isfinite(values)
    median = np.take_along_axis(ordered, (measured.sum(axis=1, keepdims=True) - 1).clip(0) // 2, 1)
    is_high = values > median
    is_high |= (values == median) & ~is_high.any(axis=1, keepdims=True)  # as for a common mutation
    halves = measured & ~is_high, is_high
    events = np.flatnonzero(panel.rows["event"])
    reached = np.searchsorted(panel.rows["outcome"].to_numpy()[events], panel.times, "right") - 1
    steps = []
    for half in halves:
        at_risk = np.cumsum(half[:, ::-1], axis=1, dtype=np.float32)[:, ::-1]
        surviving = np.cumprod(1 - half[:, events] / at_risk[:, events].clip(1), axis=1)[:, reached]
        steps.append(-np.diff((LEVELS * surviving).round(), axis=1, prepend=LEVELS))
    sizes = [f"{low} {high}" for low, high in zip(*(half.sum(axis=1) for half in halves), strict=True)]
    return sizes, _letters(np.hstack(steps))


def _letters(levels: np.ndarray) -> list[str]:
    """Write each row of numbers from 0 to LEVELS as text."""
    codes = np.nan_to_num(levels.round() + FIRST_LETTER, nan=NO_VALUE).astype(np.uint8)
    return [row.tobytes().decode("ascii") for row in codes]
