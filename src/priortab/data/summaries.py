"""What is said to the user about a dataset and an outcome."""

import pandas as pd

from priortab.config.outcomes import CohortConfig
from priortab.errors import listing
from priortab.io.account import Account

MAX_NAMES = 5


def losses(account: Account) -> list[str]:
    """Whatever was not taken just as it was written, with a few names."""
    lines = []
    for what, action, count, reason, names in account.entries:
        if what == "warning":
            lines.append(f"Warning: {reason}")
        elif reason and (action != "read" or what == "columns") and what != "drugs":
            some = names.split(", ")
            shown = ", ".join(some[:MAX_NAMES]) + (", ..." if len(some) > MAX_NAMES else "")
            lines.append(f"{what} {action}, {count:,}: {reason}" + (f" ({shown})" if shown else ""))
    return lines


def outcome(config: CohortConfig, table: pd.DataFrame, classes: tuple[str, ...]) -> str:
    """One line on a cohort's labelled rows."""
    target, size = table["target"], f"{table['sample'].nunique():,} samples"
    if "treatment" in table:
        size = f"{len(table):,} responses of {size} to {table['treatment'].nunique():,} treatments"
    if classes:
        values = listing((f"{name} ({(target == i).sum():,})" for i, name in enumerate(classes)), 12)
    elif config.task == "survival":
        values = f"{table['event'].sum():,.0f} events, followed up to {target.max():g}"
    else:
        values = f"from {target.min():g} to {target.max():g}"
    return f'Task: {config.task} of "{config.target_name}" in {size}: {values}'
