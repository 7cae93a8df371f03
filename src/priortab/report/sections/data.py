"""What to check in the data: confident mistakes, and what was read, kept, dropped and mapped."""

from collections.abc import Iterator

import pandas as pd

from priortab.evaluation.decisions.outcomes import CONFIDENT, MIN_ERROR
from priortab.report.blocks import Block, Names, Table, Text
from priortab.report.results import Experiment
from priortab.report.signal import why_unusable
from priortab.report.words import account_line, capital, counted, joined

NAMES_SHOWN = 8
MAX_ROWS, MAX_NAMED, MAX_DROPPED = 100, 12, 20_000


def processing_log(experiment: Experiment) -> Iterator[Block]:
    masks = [
        experiment.table(f"masks/{name}.account").assign(
            reason=lambda table, name=name: f"mask {name}: " + table["reason"]
        )
        for name, mask in experiment.protocol["masks"].items()
        if mask["kind"] == "gene_sets"
    ]
    note = f"In the order of the steps. Every name is in {experiment.place.format('account')}."
    account = pd.concat([experiment.account, *masks])
    yield account_table(account, "What was read, kept, dropped and mapped", note, folded=False)


def account_table(account: pd.DataFrame, title: str, note: str, folded: bool = True) -> Table:
    frame = account.assign(names=account["names"].map(_first_names)).rename(columns=str.capitalize)
    return Table("account", title, frame, note, folded, data=account)


def _first_names(names: str) -> str:
    first = names.split(", ", NAMES_SHOWN)
    return ", ".join([*first[:NAMES_SHOWN], "…"] if len(first) > NAMES_SHOWN else first)


def mistakes(experiment: Experiment) -> Iterator[Block]:
    task, meaning = experiment.task, experiment.wording.mistake.format(chance=CONFIDENT, errors=MIN_ERROR)
    if why_unusable(experiment) or (task.is_censored and experiment.best_rows("survival").empty):
        return
    if (table := experiment.best_rows("mistakes").drop(columns="model")).empty:
        yield Text(f"No held-out sample. One would count if {meaning}.")
        return
    samples = table["sample"].unique()
    responses = f"{counted(len(table), 'response')} of " if experiment.is_screen else ""
    yield Text(f"{responses}{counted(len(samples), 'held-out sample')}: {joined(samples, MAX_NAMED)}.")
    yield Text(
        f"That is, {meaning}. Chance alone gives some. Check them for a swapped label or "
        "a failed assay, but do not drop one for being here: that would flatter the scores.",
        "note",
    )
    names = {}
    if task.is_censored:
        names = {"observed": "Observed time", "predicted": "Predicted chance of no event"}
    frame = table.head(MAX_ROWS).drop(columns=[] if task.has_classes else "confidence")
    note = f"The worst first. All {len(table):,} are in {experiment.place.format('mistakes')}."
    frame = frame.rename(columns=lambda name: names.get(name, name.capitalize()))
    yield Table("mistakes", "What was observed and predicted", frame, note, folded=True, data=table)


def dropped(experiment: Experiment) -> Iterator[Block]:
    """List what was dropped. A long list of names is folded."""
    if experiment.dropped.empty:
        yield Text("Nothing.")
    for line in experiment.dropped.itertuples():
        title, names = capital(account_line(line)), str(line.names)
        if not names or names.count(", ") < MAX_NAMED:
            yield Text(f"{title}: {names}." if names else f"{title}.")
        elif len(shown := names.split(", ", MAX_DROPPED)) > MAX_DROPPED:
            shown[-1] = f"and the rest in {experiment.place.format('account')}"
            yield Names(title, ", ".join(shown))
        else:
            yield Names(title, names)
