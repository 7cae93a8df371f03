"""What was read, kept, dropped and mapped."""

from collections.abc import Iterator

import pandas as pd

from priortab.report import words
from priortab.report.blocks import Block, Table, Text
from priortab.report.results import Experiment

NAMES_SHOWN = 8


def blocks(experiment: Experiment) -> Iterator[Block]:
    account = experiment.table("account")
    dropped = account[account["action"] == "dropped"]
    losses = [f"{line['count']:,} {line['what']} ({line['reason']})" for _, line in dropped.iterrows()]
    yield Text(
        f"Dataset {experiment.protocol['dataset']} gave {words.size(experiment)}. "
        + (f"Left out: {words.joined(losses, 6)}." if losses else "Nothing was left out.")
    )
    masks = [
        experiment.table(f"masks/{name}.account").assign(
            reason=lambda table, name=name: f"mask {name}: " + table["reason"]
        )
        for name, mask in experiment.protocol["masks"].items()
        if mask["kind"] == "gene_sets"
    ]
    note = f"In the order of the steps. Every name is in experiments/{experiment.name}/account.tsv."
    yield account_table(pd.concat([account, *masks]), "What was read, kept, dropped and mapped", note)


def account_table(account: pd.DataFrame, title: str, note: str, name: str = "account") -> Table:
    frame = account.assign(names=account["names"].map(_first_names)).rename(columns=str.capitalize)
    return Table(name, title, frame, note, folded=True)


def _first_names(names: str) -> str:
    first = names.split(", ", NAMES_SHOWN)
    return ", ".join(first[:NAMES_SHOWN]) + ", …" * (len(first) > NAMES_SHOWN)
