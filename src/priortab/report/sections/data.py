"""What was read, kept, dropped and mapped."""

from collections.abc import Iterator

import pandas as pd

from priortab.report import words
from priortab.report.blocks import Block, Table, Text
from priortab.report.results import Experiment

NAMES_SHOWN = 8


def blocks(experiment: Experiment) -> Iterator[Block]:
    account = experiment.table("account")
    losses, mapped = _listed(account, "dropped"), _listed(account, "mapped")
    yield Text(
        f"Dataset {experiment.protocol['dataset']} gave {words.size(experiment)}. "
        + (f"Left out: {losses}." if losses else "Nothing was left out.")
        + (f" Mapped: {mapped}." if mapped else "")
    )
    masks = [
        experiment.table(f"masks/{name}.account").assign(
            reason=lambda table, name=name: f"mask {name}: " + table["reason"]
        )
        for name, mask in experiment.protocol["masks"].items()
        if mask["kind"] == "gene_sets"
    ]
    note = f"In the order of the steps. Every name is in {experiment.place.format('account')}."
    yield account_table(pd.concat([account, *masks]), "What was read, kept, dropped and mapped", note)


def account_table(account: pd.DataFrame, title: str, note: str, name: str = "account") -> Table:
    frame = account.assign(names=account["names"].map(_first_names)).rename(columns=str.capitalize)
    return Table(name, title, frame, note, folded=True)


def _listed(account: pd.DataFrame, action: str) -> str:
    lines = account.loc[account["action"] == action, ["count", "what", "reason"]].itertuples(index=False)
    return words.joined(
        [
            f"{count:,} {what.removesuffix('s') if count == 1 else what} ({reason})"
            for count, what, reason in lines
        ],
        6,
    )


def _first_names(names: str) -> str:
    first = names.split(", ", NAMES_SHOWN)
    return ", ".join(first[:NAMES_SHOWN]) + (", …" if len(first) > NAMES_SHOWN else "")
