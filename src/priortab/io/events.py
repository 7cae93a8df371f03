"""Which values of a column mean that the event happened.

Words such as "dead" and "alive" tell. Codes such as 1 or yes tell only under a heading that names an event.
"""

from collections.abc import Sequence

import pandas as pd

from priortab.errors import InputError, listing
from priortab.io.columns import as_classes, label_key, refusal, without_null
from priortab.io.missing import is_missing_code
from priortab.io.roles import has_role

CODES = dict.fromkeys(["1", "true", "t", "yes", "y"], 1.0) | dict.fromkeys(
    ["0", "false", "f", "no", "n"], 0.0
)
HAPPENED = (
    "dead, deceased, died, death, event, died of disease, dead with tumor, relapse, relapsed, recurred, recurrence, "
    "progressed, progression, recurred/progressed"
)
CENSORED = (
    "alive, living, censored, no event, no relapse, no recurrence, not recurred, no progression, disease free"
)
WORDS = dict.fromkeys(map(label_key, HAPPENED.split(",")), 1.0)
WORDS |= dict.fromkeys(map(label_key, CENSORED.split(",")), 0.0)


def as_events(column: pd.Series, origin: str, event_values: Sequence[str] = ()) -> pd.Series:
    """Return 1 where the event happened and 0 where follow-up ended without it. `event_values`, if any, decide."""
    labels = as_classes(without_null(column))
    distinct = sorted(labels.dropna().unique())
    if event_values:
        events = labels.map({label: float(is_among(label, event_values)) for label in distinct}).astype(float)
        _check_censored(labels[(events == 0).to_numpy()], distinct, origin)
        return events
    codes_tell = has_role(column.name, "event")
    meanings = {label: _meaning(label, codes_tell) for label in distinct}
    if None in meanings.values():
        raise InputError(
            f'{origin}, column "{column.name}": cannot tell which of {listing(distinct, 10)} means that the event '
            'happened; write "event" and "censored" in the column or, for training, set `event_value` to it'
        )
    return labels.map(meanings).astype(float)


def is_among(label: str, others: Sequence[str]) -> bool:
    """Test whether a status is one of `others`, however spelt: "1:DECEASED" is "deceased", "1" and "yes"."""
    return any(_forms(label) & _forms(other) for other in others)


def _check_censored(censored: pd.Series, statuses: list[str], origin: str) -> None:
    """Refuse a status that would count as censored, but stands out from the others."""
    kinds = censored.unique()
    if len(kinds) < 2:
        return
    for label in kinds:
        if is_missing_code(label, statuses):
            cause = "may be a code for a missing status; leave such cells empty"
        elif WORDS.get(label_key(label)) == 1:
            cause = 'names an event, but is not under `event_value`; add it there, or write "censored"'
        else:
            continue
        raise refusal(censored[censored == label], origin, cause)


def _forms(label: str) -> set[str | float]:
    return {CODES.get(part, part) for part in label_key(label).split(":", 1)}


def _meaning(label: str, codes_tell: bool) -> float | None:
    parts = label_key(label).split(":", 1)
    return WORDS.get(parts[-1], CODES.get(parts[0]) if codes_tell else None)
