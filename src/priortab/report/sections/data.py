"""What was read, kept, dropped and mapped."""

from collections.abc import Iterator

import pandas as pd

from priortab.report.blocks import Block, Table
from priortab.report.results import Experiment

NAMES_SHOWN = 8


def blocks(experiment: Experiment) -> Iterator[Block]:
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
    return Table("account", title, frame, note, folded)


def _first_names(names: str) -> str:
    first = names.split(", ", NAMES_SHOWN)
    return ", ".join([*first[:NAMES_SHOWN], "…"] if len(first) > NAMES_SHOWN else first)
