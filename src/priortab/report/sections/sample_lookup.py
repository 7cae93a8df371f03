"""Each sample's held-out prediction: a search box, the worst rows, and the confident mistakes."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from priortab.evaluation.decisions import outcomes
from priortab.report.blocks import Block, Cell, Lookup, Table, Text
from priortab.report.decisions import horizon, percent
from priortab.report.downloads import pack_json
from priortab.report.results import Experiment, first_held_out
from priortab.report.signal import why_unusable
from priortab.report.words import counted, joined

MAX_NAMED, MAX_MISTAKES, MAX_WRONG, WORST, PICKS = 12, 100, 300, 10, 5
MAX_DOWNLOADED = 20_000  # a larger table's download has only its wrong rows
RIGHT, WRONG, FAR_WRONG, UNKNOWN = "right", "wrong", "confidently wrong", "unknown"


def blocks(experiment: Experiment) -> Iterator[Block]:
    table = _judged(experiment)
    yield _lookup(experiment, table)
    wrong = table[table["result"].isin([WRONG, FAR_WRONG])].sort_values("miss", ascending=False)
    title, shown = f"The {len(wrong):,} wrong calls of {experiment.best}", wrong.head(MAX_WRONG)
    if experiment.task.is_continuous or table["result"].eq(UNKNOWN).all():
        wrong = shown = table.dropna(subset="miss").nlargest(WORST, "miss")
        title = f"The largest errors of {experiment.best}"
    if len(shown):
        note = f"The worst first, of {len(table):,} held-out rows. {_meaning(experiment)}"
        data = table if len(table) <= MAX_DOWNLOADED else wrong.head(MAX_DOWNLOADED)
        frame, is_folded = _shown(shown, experiment), len(shown) > WORST
        yield Table("wrong_calls", title, frame, note, is_folded, data=data.drop(columns="miss"))


def _held_out(experiment: Experiment) -> pd.DataFrame:
    table = first_held_out(experiment.predictions(experiment.best))
    for name in table.columns.intersection(["horizon", "survival_probability"]):
        table = table.assign(**{name: pd.to_numeric(table[name], errors="coerce")})
    return table.drop(columns=["model", "prior", "seed"])


def _judged(experiment: Experiment) -> pd.DataFrame:
    """Give each held-out row its `result`, and in `miss` how far off it was."""
    task, table = experiment.task, _held_out(experiment)
    if task.classes:
        chances = table[[f"probability_{name}" for name in task.classes]].to_numpy()
        observed = pd.Index(task.classes).get_indexer(table["observed"])
        miss = 1 - chances[np.arange(len(table)), observed]
        result = np.where(table["observed"] == table["predicted"], RIGHT, WRONG)
    elif task.is_censored:
        table = table.reindex(columns=table.columns.union(["horizon", "survival_probability"], sort=False))
        table["risk_percentile"] = table.groupby("split")["predicted"].rank(pct=True)
        happened, survived = outcomes.status_at_horizon(table)
        chance = table["survival_probability"]
        miss = chance.where(happened, 1 - chance).where(happened | survived)
        result = np.select([miss > 0.5, miss <= 0.5], [WRONG, RIGHT], UNKNOWN)
    else:
        miss, result = (table["predicted"] - table["observed"]).abs(), np.array("within the usual errors")
    is_mistake = table.index.isin(outcomes.mistakes(table, task).index)
    return table.assign(result=np.where(is_mistake, FAR_WRONG, result), miss=miss)


def _shown(table: pd.DataFrame, experiment: Experiment) -> pd.DataFrame:
    """Choose and name the columns that a reader sees."""
    frame = table.filter(["sample", "cohort", "treatment", "rank", "observed"]).rename(columns=str.capitalize)
    if experiment.classes:
        frame["Called"] = table["predicted"]
        frame["Chance given to the observed class"] = (1 - table["miss"]).map(percent)
    elif experiment.task.is_censored:
        frame = frame.rename(columns={"Observed": "Time"})
        frame["Event"] = np.where(table["event"] > 0, "yes", "censored")
        frame["Percentile of risk"] = (100 * table["risk_percentile"]).round().astype(int)
        if table["horizon"].notna().any():
            heading = f"Chance of no event by {horizon(experiment, table['horizon'].max())}"
            frame[heading] = table["survival_probability"].map(percent)
    else:
        frame["Predicted"], frame["Error"] = table["predicted"], table["predicted"] - table["observed"]
    frame.insert(2 if experiment.is_screen else 1, "Result", table["result"])  # where a phone shows it
    return frame


def _meaning(experiment: Experiment) -> str:
    text = "Each prediction is from the first fit that did not see the row."
    if experiment.task.is_censored:
        text += " It is wrong if the less likely side of the horizon came true, and unknown if follow-up ended before."
    if reason := why_unusable(experiment):
        text += f" Do not act on it, as {reason}."
    return text


def _lookup(experiment: Experiment, table: pd.DataFrame) -> Lookup:
    """Pack what templates/lookup.js needs to answer for any sample. A screen shows its first picks and worst row."""
    remarks = _remarks(experiment, table)
    if experiment.is_screen:
        table = table.sort_values(list(table.filter(["sample", "split", "rank"])), kind="stable")
        worst = table.dropna(subset="miss").groupby("sample")["miss"].idxmax()
        by_sample = table.groupby("sample")
        is_comparable = table["split"] == by_sample["split"].transform("min")  # ranks are within one split
        table = table[(is_comparable & (by_sample.cumcount() < PICKS)) | table.index.isin(worst)]
    frame = _shown(table, experiment)
    data = {
        "headings": list(frame)[1:],
        "rows": [[Cell.of(value).text for value in row] for row in frame.itertuples(index=False, name=None)],
        "remarks": remarks,
        "note": _meaning(experiment),
    }
    if experiment.is_screen:
        order = "best-ranked treatments of one split" if "rank" in table else "treatments"
        data["note"] = f"Shown are up to {PICKS} {order}, and the worst prediction. {data['note']}"
    title = "Look up any sample" + (" and its drug picks" if "rank" in table else "")
    return Lookup("samples", title, "One ID, or several", pack_json(data))


def _remarks(experiment: Experiment, table: pd.DataFrame) -> list[tuple[str, list[str]]]:
    """List what else is known of samples, as a clause and the samples that it holds for."""
    quality, dropped = experiment.table("sample_quality"), experiment.dropped.query("what == 'samples'")
    unscored = quality["sample"][~quality["sample"].isin(table["sample"])]
    remarks = [("was never held out, so it has no prediction", unscored.tolist())]
    remarks += [(f"was dropped: {line.reason}", line.names.split(", ")) for line in dropped.itertuples()]
    remarks += [
        (f"looks like a failed assay: {line.reason}", [line.sample])
        for line in quality[quality["outlier"]].itertuples()
    ]
    if experiment.is_screen:
        counts = table["result"].isin([WRONG, FAR_WRONG]).groupby(table["sample"]).agg(["size", "sum"])
        how = FAR_WRONG if experiment.task.is_continuous else WRONG
        for (size, wrong), rows in counts.groupby(["size", "sum"]):
            text = f"has {counted(size, 'held-out response')}, with {wrong:,} {how}"
            remarks.append((text, rows.index.tolist()))
    return remarks


def mistakes(experiment: Experiment) -> Iterator[Block]:
    """Name the confident mistakes, and say how many chance would give."""
    task = experiment.task
    if why_unusable(experiment) or (task.is_censored and experiment.best_rows("survival").empty):
        return
    meaning = experiment.wording.mistake.format(chance=outcomes.CONFIDENT, errors=outcomes.MIN_ERROR)
    held_out, table = _held_out(experiment), experiment.best_rows("mistakes").drop(columns="model")
    expected = outcomes.expected_mistakes(held_out, task)
    assumed = "errors are normal" if task.is_continuous else "the model's chances are right"
    chance = f"If {assumed}, chance alone gives about {expected:,.{0 if expected >= 10 else 1}f}."
    if table.empty:
        text = f"No held-out sample. One would count if {meaning}. {chance}"
        if task.is_continuous:
            worst = (held_out["predicted"] - held_out["observed"]).abs().nlargest(3).index
            text += f" The largest errors are those of {joined(held_out['sample'][worst].unique())}."
        yield Text(text)
        return
    samples = table["sample"].unique()
    responses = f"{counted(len(table), 'response')} of " if experiment.is_screen else ""
    yield Text(
        f"{responses}{counted(len(samples), 'held-out sample')}: {joined(samples, MAX_NAMED)}. {chance}"
    )
    yield Text(
        f"That is, {meaning}. Check them for a swapped label or a failed assay, but do not drop one for being here: "
        "that would flatter the scores.",
        "note",
    )
    names = {}
    if task.is_censored:
        names = {"observed": "Observed time", "predicted": "Predicted chance of no event"}
    frame = table.head(MAX_MISTAKES).drop(columns=[] if task.has_classes else "confidence")
    note = f"The worst first. All {len(table):,} are in {experiment.place.format('mistakes')}."
    frame = frame.rename(columns=lambda name: names.get(name, name.capitalize()))
    yield Table("mistakes", "What was observed and predicted", frame, note, folded=True, data=table)
