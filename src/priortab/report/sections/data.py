"""What was read, kept, dropped and mapped."""

from collections.abc import Iterator

import pandas as pd

from priortab.report.blocks import Block, Names, Table, Text
from priortab.report.results import Experiment
from priortab.report.words import account_line, capital

NAMES_SHOWN = 8
MAX_NAMED, MAX_DROPPED = 12, 20_000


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
