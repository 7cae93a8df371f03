"""The processing log: what a stage kept, dropped and mapped, why, and what its checks found."""

import logging
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from priortab.findings import POLICY, Finding

Action = Literal["read", "kept", "dropped", "mapped", "merged"]
COLUMNS = ["what", "action", "count", "reason", "names"]

log = logging.getLogger(__name__)


@dataclass
class ProcessingLog:
    """Users know it as the table `account`, which is also what its instances are called."""

    entries: list[tuple[str, str, int, str, str]] = field(default_factory=list)

    def note(self, what: str, action: Action, which: int | Collection[str], reason: str = "") -> None:
        """Record a count, or the names themselves, e.g. ("samples", "dropped", ids, "no label")."""
        count, names = (which, "") if isinstance(which, int) else (len(which), ", ".join(map(str, which)))
        if count:
            log.info("%s %s %s%s", action, f"{count:,}", what, f": {reason}" if reason else "")
            self.entries.append((what, action, count, reason, names))

    def report(self, finding: Finding) -> None:
        """Record a finding, as a warning whose action is its kind. `enforce` later stops the run if need be."""
        log.info("%s (%s): %s", finding.kind, finding.level, finding.text)
        names = ", ".join(map(str, finding.names))
        self.entries.append(("warning", finding.kind, len(finding.names) or 1, finding.text, names))

    @property
    def findings(self) -> list[Finding]:
        """The reported findings. Each has its whole text as `measured`."""
        return [
            Finding(kind, text, names=_split_names(names, count))
            for what, kind, count, text, names in self.entries
            if what == "warning" and kind in POLICY
        ]

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.entries, columns=COLUMNS).astype({"count": int})

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> "ProcessingLog":
        return cls(list(table[COLUMNS].itertuples(index=False, name=None)))


def _split_names(names: object, count: int) -> list[str]:
    """Undo the joining of names. A single name may itself hold a comma, and an empty cell may be read as NaN."""
    if not isinstance(names, str) or not names:
        return []
    return [names] if count == 1 else names.split(", ")
