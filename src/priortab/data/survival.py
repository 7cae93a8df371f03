"""Times and events, and whether they can be a cohort's."""

import pandas as pd

from priortab.config.outcomes import CohortConfig, as_list
from priortab.errors import InputError, listing
from priortab.io.columns import as_classes, as_numbers, find_column, is_numeric, refuse_missing_codes
from priortab.io.events import as_events

# Times that are missing this much more often for one status, in so many samples, are not missing by chance.
MAX_LOSS_DIFFERENCE, MIN_LOST = 0.3, 3
# Years, a spreadsheet's day numbers and 20240131 all start far from 0, and stay there.
MIN_DATE, MIN_DATES = 1900, 10


def read_survival(table: pd.DataFrame, config: CohortConfig, origin: str) -> pd.DataFrame:
    """Return the time and the event; missing stays missing."""
    written, status = (find_column(table, name, origin) for name in config.target_columns)
    time, event = as_numbers(written, origin), as_events(status, origin, as_list(config.event_value))
    _refuse_negative(time, origin)
    if config.follow_up:
        follow_up = as_numbers(find_column(table, config.follow_up, origin), origin)
        is_used = _has_no_time(time, event) & (event == 0) & follow_up.notna()
        _refuse_negative(follow_up[is_used.to_numpy()], origin)
        time = time.mask(is_used, follow_up.to_numpy())
    refuse_missing_codes(time, origin)
    if time.count() >= MIN_DATES and time.min() > max(MIN_DATE, 2 * (time.max() - time.min())):
        raise InputError(
            f'{origin}, column "{time.name}" seems to hold dates, from {time.min():.0f} to {time.max():.0f}; '
            "give the time from each sample's start, such as diagnosis, to its event or last follow-up"
        )
    _check_losses(table, time, event, origin)
    return pd.concat([time, event], axis=1)


def check_censoring(event: pd.Series, status: pd.Series, config: CohortConfig, origin: str) -> None:
    """Refuse a cohort with no events or, unless the config says so, no censored samples."""
    place = f'{origin}, column "{status.name}"'
    if not event.any():
        values = listing(sorted(as_classes(status).dropna().unique()), 10)
        raise InputError(f"{place}: no sample had the event; set `event_value` to one of {values}")
    if event.all() and not config.uncensored:
        raise InputError(
            f"{place}: all {len(event):,} samples with a time and a status had the event, so the censored seem "
            "to be missing; give them a status and a time, or set `uncensored: true` if there are none"
        )


def _refuse_negative(time: pd.Series, origin: str) -> None:
    if (time < 0).any():
        raise InputError(
            f'{origin}, column "{time.name}": time is negative for {listing(time.index[time < 0])}; '
            "correct it, or leave the cell empty"
        )


def _has_no_time(time: pd.Series, event: pd.Series) -> pd.Series:
    """Mark the samples with no time. One that is censored at 0 is never at risk, so it counts as such."""
    return time.isna() | ((time == 0) & (event == 0))


def _check_losses(table: pd.DataFrame, time: pd.Series, event: pd.Series, origin: str) -> None:
    """Refuse to leave out most of the censored, or of the events, which would leave another cohort."""
    has_none = _has_no_time(time, event)
    for value, who in ((0, "censored samples"), (1, "samples with the event")):
        among, others = (has_none[event == status] for status in (value, 1 - value))
        is_many = among.sum() >= MIN_LOST or among.all()
        if not (is_many and among.mean() - others.mean() > MAX_LOSS_DIFFERENCE):
            continue
        remedy, zero = "fill it in", " or 0" if time[has_none & (event == value)].count() else ""
        if value == 0:
            lost = table[(has_none & (event == 0)).to_numpy()].drop(columns=[time.name, event.name])
            filled = [
                name for name, cells in lost.items() if cells.count() > len(lost) / 2 and is_numeric(cells)
            ]
            remedy = "set `follow_up` to the column that holds their last follow-up"
            remedy += f" (they have numbers in {listing(filled, 8)})" if filled else ""
        raise InputError(
            f'{origin}, column "{time.name}": {among.sum():,} of the {len(among):,} {who} have no time{zero} '
            f"({listing(among.index[among], 3)}), and the rest would be a biased cohort; {remedy}, or leave their "
            "status empty to go on without them"
        )
