"""The record of what a stage kept, dropped and mapped, and why."""

import logging
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

Action = Literal["read", "kept", "dropped", "mapped", "merged"]
COLUMNS = ["what", "action", "count", "reason", "names"]

log = logging.getLogger(__name__)


@dataclass
class Account:
    entries: list[tuple[str, str, int, str, str]] = field(default_factory=list)

    def note(self, what: str, action: Action, which: int | Collection[str], reason: str = "") -> None:
        """Record a count, or the names themselves, e.g. ("samples", "dropped", ids, "no label")."""
        count, names = (which, "") if isinstance(which, int) else (len(which), ", ".join(map(str, which)))
        if count:
            log.info("%s %s %s%s", action, f"{count:,}", what, f": {reason}" if reason else "")
            self.entries.append((what, action, count, reason, names))

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.entries, columns=COLUMNS).astype({"count": int})

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> "Account":
        return cls(list(table[COLUMNS].itertuples(index=False, name=None)))
