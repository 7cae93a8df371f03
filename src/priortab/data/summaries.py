"""What is said to the user about a dataset and an outcome."""

import pandas as pd

from priortab.config.outcomes import CohortConfig
from priortab.data.cohort import Cohort
from priortab.data.positive_class import describe_positive, is_positive_assumed
from priortab.errors import listing
from priortab.io.account import ProcessingLog
from priortab.io.columns import as_classes, is_numeric
from priortab.io.roles import has_role

MAX_NAMES, MAX_CLASSES = 5, 6


def losses(account: ProcessingLog) -> list[str]:
    """Describe whatever was not taken just as it was written, with a few names."""
    lines = []
    for what, action, count, reason, names in account.entries:
        if what == "warning":
            lines.append(f"Warning: {reason}")
        elif reason and (action != "read" or what == "columns") and what != "drugs":
            some = names.split(", ")
            shown = ", ".join(some[:MAX_NAMES]) + (", ..." if len(some) > MAX_NAMES else "")
            lines.append(f"{what} {action}, {count:,}: {reason}" + (f" ({shown})" if shown else ""))
    return lines


def possible_targets(samples: pd.DataFrame) -> list[str]:
    """Describe each column that varies, and holds numbers or a few classes that repeat."""
    lines = []
    for name, column in samples.items():
        counts = as_classes(column).value_counts().sort_index()
        if len(counts) > MAX_CLASSES and is_numeric(column):
            numbers = pd.to_numeric(column, errors="coerce").dropna()
            lines.append(f"{name}: {len(numbers):,} numbers, from {numbers.min():g} to {numbers.max():g}")
        elif 1 < len(counts) <= counts.sum() / 2 and not has_role(name, "technical"):
            lines.append(
                f"{name}: {listing((f'{label} ({n:,})' for label, n in counts.items()), MAX_CLASSES)}"
            )
    return lines


def outcome(config: CohortConfig, table: pd.DataFrame, classes: tuple[str, ...]) -> str:
    """Describe a cohort's labelled rows in one line, which names any positive class."""
    target, size = table["target"], f"{table['sample'].nunique():,} samples"
    if "treatment" in table:
        size = f"{len(table):,} responses of {size} to {table['treatment'].nunique():,} treatments"
    if classes:
        values = listing((f"{name} ({(target == i).sum():,})" for i, name in enumerate(classes)), 12)
        if len(classes) == 2:
            is_screen = "treatment" in table  # whose positive class is the good outcome
            is_assumed = not is_screen and is_positive_assumed(classes, config.target_name, config.positive)
            values += f". {describe_positive(classes, is_assumed)}"
    elif config.task_type.is_censored:
        values = f"{table['event'].sum():,.0f} events, followed up to {target.max():g}"
    else:
        values = f"from {target.min():g} to {target.max():g}"
    return f'Task: {config.task} of "{config.target_name}" in {size}: {values}'


def leak_notes(cohort: Cohort, account: ProcessingLog) -> list[str]:
    """List what a cohort's checks found, and how its samples were grouped beyond what the config says."""
    notes = [f"Warning: {finding.text}" for finding in account.findings]
    if cohort.grouped_by:
        found, count = " and ".join(cohort.grouped_by), cohort.table["group"].nunique()
        notes.append(f"Likely repeats, by {found}, stay on one side of each split ({count:,} groups)")
    return notes
