"""Times and events, and whether they can be a cohort's."""

import pandas as pd

from priortab.config.outcomes import CohortConfig, as_list
from priortab.errors import InputError, listing
from priortab.io.columns import as_classes, as_numbers, find_column, is_numeric, refuse_missing_codes
from priortab.io.events import as_events

# Times that are missing this much more often for one status, in so many samples, are not missing by chance.
MAX_LOSS_DIFFERENCE, MIN_LOST = 0.3, 3


def read_survival(table: pd.DataFrame, config: CohortConfig, origin: str) -> pd.DataFrame:
    """Time and event; missing stays missing."""
    written, status = (find_column(table, name, origin) for name in config.target_columns)
    time, event = as_numbers(written, origin), as_events(status, origin, as_list(config.event_value))
    if config.follow_up:
        follow_up = as_numbers(find_column(table, config.follow_up, origin), origin)
        time = time.mask(time.isna() & (event == 0), follow_up.to_numpy())
    if (time < 0).any():
        raise InputError(
            f'{origin}, column "{time.name}": time is negative for {listing(time.index[time < 0])}; '
            "correct it, or leave the cell empty"
        )
    refuse_missing_codes(time, origin)
    _check_losses(table, time, event, origin)
    return pd.concat([time, event], axis=1)


def check_censoring(event: pd.Series, status: pd.Series, config: CohortConfig, origin: str) -> None:
    """A cohort to train on has events and, unless the config says otherwise, censored samples."""
    place = f'{origin}, column "{status.name}"'
    if not event.any():
        values = listing(sorted(as_classes(status).dropna().unique()), 10)
        raise InputError(f"{place}: no sample had the event; set `event_value` to one of {values}")
    if event.all() and not config.uncensored:
        raise InputError(
            f"{place}: all {len(event):,} samples with a time and a status had the event, so the censored seem "
            "to be missing; give them a status and a time, or set `uncensored: true` if there are none"
        )


def _check_losses(table: pd.DataFrame, time: pd.Series, event: pd.Series, origin: str) -> None:
    """Leaving out most of the censored, or of the events, would leave another cohort than the one studied."""
    for value, who in ((0, "censored samples"), (1, "samples with the event")):
        own, others = (time[event == each].isna() for each in (value, 1 - value))
        is_many = own.sum() >= MIN_LOST or own.all()
        if not (is_many and own.mean() - others.mean() > MAX_LOSS_DIFFERENCE):
            continue
        remedy = "fill it in"
        if value == 0:
            lost = table[(time.isna() & (event == 0)).to_numpy()].drop(columns=event.name)
            filled = [
                name for name, each in lost.items() if each.count() > len(lost) / 2 and is_numeric(each)
            ]
            remedy = "set `follow_up` to the column that holds their last follow-up"
            remedy += f" (they have numbers in {listing(filled, 8)})" if filled else ""
        raise InputError(
            f'{origin}, column "{time.name}": {own.sum():,} of the {len(own):,} {who} have no time '
            f"({listing(own.index[own], 3)}), and the rest would be a biased cohort; {remedy}, or leave their "
            "status empty to go on without them"
        )
