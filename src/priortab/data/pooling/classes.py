"""One set of classes for cohorts that were labelled separately."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import pandas as pd

from priortab.config.outcomes import CohortConfig, as_list
from priortab.data.classes import number_classes
from priortab.data.pooling.sheets import naming_cohort
from priortab.data.positive_class import is_positive_assumed
from priortab.errors import InputError, listing
from priortab.io.account import ProcessingLog
from priortab.io.columns import label_key


@dataclass(frozen=True)
class CommonClasses:
    names: tuple[str, ...]
    labels: dict[str, pd.Series]  # for each cohort, the name of each labelled sample's class
    is_positive_assumed: bool


def common_classes(
    labels: Mapping[str, pd.Series],
    shared: CohortConfig,
    own_positives: Mapping[str, list[str]],
    account: ProcessingLog,
) -> CommonClasses:
    """Match the cohorts' labels by their spelling or, for a cohort with its own `positive`, by being positive.

    `labels` holds each cohort's labels by sample.
    """
    by_spelling = same_spelling({name: cells for name, cells in labels.items() if name not in own_positives})
    config = shared
    if not by_spelling:  # the first cohort then names the classes
        first = next(iter(labels))
        by_spelling, config = (
            {first: labels[first]},
            shared.model_copy(update={"positive": own_positives[first]}),
        )
    elif not shared.classes:
        _check_one_vocabulary(by_spelling)
    numbers, names = _numbered(pd.concat(by_spelling), config, account)
    by_cohort = {
        name: numbers[numbers.index.get_level_values(0) == name].droplevel(0) for name in by_spelling
    }

    is_assumed = is_positive_assumed(names, config.target_name, config.positive)
    for name in own_positives.keys() - by_cohort.keys():
        if len(names) > 2 or is_assumed:
            raise InputError(
                f'cohort "{name}" has its own `positive`, but nothing says which of {listing(names, 10)} is '
                "positive in the others; give the experiment a `positive` too"
            )
        with naming_cohort(name):
            its_config = shared.model_copy(update={"positive": own_positives[name], "min_class_size": 1})
            by_cohort[name] = _numbered(labels[name], its_config, account)[0]
    named = {name: by_cohort[name].map(dict(enumerate(names))) for name in labels}
    _check_each_class_recurs(named, names)
    return CommonClasses(names, named, is_assumed)


def same_spelling(columns: Mapping[str, pd.Series]) -> dict[str, pd.Series]:
    """Spell each label as the first cohort that has it does."""
    spellings: dict[str, str] = {}
    for column in columns.values():
        for label in column.dropna().unique():
            spellings.setdefault(label_key(label), label)
    return {
        name: column.map(lambda label: spellings[label_key(label)], na_action="ignore")
        for name, column in columns.items()
    }


def describe_labels(columns: Mapping[str, Collection[str]]) -> str:
    return "; ".join(f'"{name}" has {listing(sorted(labels), 8)}' for name, labels in columns.items())


def _numbered(
    labels: pd.Series, config: CohortConfig, account: ProcessingLog
) -> tuple[pd.Series, tuple[str, ...]]:
    """Number the classes, and leave out the samples of any that is under `min_class_size`."""
    samples = labels.index.get_level_values(-1)
    table = pd.DataFrame({"sample": samples, "target": labels.to_numpy(), "row": range(len(labels))})
    config = config.model_copy(update={"positive": as_list(config.positive) or None})
    table, names = number_classes(table, config, "the cohorts", account)
    return pd.Series(table["target"].to_numpy(), labels.index[table["row"]]), names


def _check_one_vocabulary(labels: Mapping[str, pd.Series]) -> None:
    """Refuse labels that no one cohort has all of, as some are then likely to be other words for one class."""
    sets = {name: set(column) for name, column in labels.items()}
    fullest = max(sets, key=lambda name: len(sets[name]))
    for name, written in sets.items():
        if strange := sorted(written - sets[fullest]):
            pair = {fullest: sets[fullest], name: written}
            raise InputError(
                f"the cohorts' labels do not match: {describe_labels(pair)}. Say which is which, as "
                f"`labels: {{{strange[0]}: ...}}` under `cohorts.{name}`, or give that cohort its own `positive`. "
                "If all are classes in their own right, list them as the experiment's `classes`"
            )


def _check_each_class_recurs(labels: Mapping[str, pd.Series], names: tuple[str, ...]) -> None:
    """Refuse a class that one cohort alone has, as no model that is tested on it could have learned it."""
    cohorts_with = Counter(label for column in labels.values() for label in set(column))
    for label in (label for label in names if cohorts_with[label] < 2):
        name = next(name for name, column in labels.items() if label in set(column))
        others = listing((other for other in names if other != label), 20)
        raise InputError(
            f'only the cohort "{name}" has the class "{label}", so it cannot be learned from the others; leave it '
            f"out with `classes: [{others}]`, or join it to another class with `labels` under `cohorts.{name}`"
        )
