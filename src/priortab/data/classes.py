"""Which labels are classes, and their numbers."""

import re

import pandas as pd

from priortab.config.outcomes import CohortConfig, as_list
from priortab.data.positive_class import positive_class
from priortab.errors import InputError, listing, suggestion
from priortab.io.account import ProcessingLog
from priortab.io.columns import as_classes, label_key, plain_label, spelt_as
from priortab.io.missing import is_ambiguous, is_missing_code, usually_means_missing
from priortab.io.notation import is_number

MAX_LEVELS = 100
NEGATION = re.compile(r"(?:not[ _-]|(?:non|nicht|keine?|pas|sin|sans|niet|não|sem) )(.+)")
YES_AND_NO = ("yes no", "y n", "true false", "ja nein", "ja nee", "oui non", "si no", "sí no", "sim não")
MAX_OUTSIDER_SHARE = 0.25
RESPONSES = {"CR", "PR", "SD", "PD"}  # RECIST's, whose fifth is NE, not evaluable
MIN_SPLIT_CLASS = 3


def read_classes(column: pd.Series, config: CohortConfig, origin: str) -> pd.Series:
    """Return class names, with NA for labels that are no class."""
    if config.classes:
        labels = spelt_as(column, config.classes)
        names = _as_written(config.classes, column, "classes")
        return labels.map(dict(zip(config.classes, names, strict=True))).astype(object)
    labels = as_classes(column)
    names = sorted(labels.dropna().unique())
    if len(names) > MAX_LEVELS:
        return labels
    sizes = labels.value_counts()
    # The splits refuse a class of one or two samples by name, unless `positive` merges it with others.
    unsplittable = sizes.index[sizes < (0 if config.positive else MIN_SPLIT_CLASS)]
    doubtful = [
        name
        for name in names
        if sizes[name] >= config.min_class_size
        and (_may_mean_missing(name, sizes) or (_is_outsider(name, sizes) and name not in unsplittable))
    ]
    if doubtful and len(names) - len(doubtful) >= 2:
        real = listing((name for name in names if name not in doubtful), MAX_LEVELS)
        quoted = listing(f'"{name}"' for name in doubtful)
        raise InputError(
            f'{origin}, column "{column.name}": {listing(doubtful)} may mean that the label is missing; list the '
            f"labels that are classes, as in `classes: [{real}]`, adding {quoted} if real. "
            "If it is another spelling of a class, correct it in the file"
        )
    return labels


def number_classes(
    table: pd.DataFrame, config: CohortConfig, origin: str, account: ProcessingLog
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Replace the names in `target` with positions, and return the names. Of two, the positive class is last."""
    sizes = table["target"].value_counts()
    for name in sorted(sizes.index[sizes < config.min_class_size]):
        rare = table["target"] == name
        account.note(
            "samples", "dropped", table["sample"][rare].tolist(), f'class "{name}" is under min_class_size'
        )
        table = table[~rare]
    classes = sorted(table["target"].unique())
    if len(classes) < 2:
        raise InputError(f"fewer than two classes have {config.min_class_size} samples; lower min_class_size")
    if len(classes) > MAX_LEVELS:
        raise InputError(
            f'{origin}, column "{config.target}" has {len(classes):,} classes, and the limit is {MAX_LEVELS}; '
            "set task: regression if they are measurements, or else raise min_class_size"
        )
    table = table.reset_index(drop=True)
    if config.positive is None:
        if len(classes) == 2 and positive_class(classes, config.target_name) == classes[0]:
            classes.reverse()
        return table.assign(target=pd.Index(classes).get_indexer(table["target"])), tuple(classes)
    positives = _as_written(as_list(config.positive), table["target"], "positive")
    others, name = [label for label in classes if label not in positives], " or ".join(positives)
    if not others or not positives:
        raise InputError("positive must name some of the classes, and not all of them")
    table = table.assign(target=table["target"].isin(positives).astype(int))
    return table, (others[0] if len(others) == 1 else f"not {name}", name)


def _may_mean_missing(name: str, sizes: pd.Series) -> bool:
    """Test for a code that stands apart, a word among numbers, or the denial of what no other class speaks of."""
    others = [other.casefold() for other in sizes.index if other != name]
    if is_missing_code(name, list(sizes.index)) or usually_means_missing(name):
        return True
    if is_ambiguous(name) and not _is_a_peer(name, sizes):
        return True
    if all(map(is_number, others)) and not re.search(r"\d", name):
        return True
    denied = NEGATION.fullmatch(name.casefold())
    return bool(denied and not any(word[:5] in other for word in denied[1].split() for other in others))


def _is_a_peer(name: str, sizes: pd.Series) -> bool:
    """Test whether a label is one more of the others' kind: NK beside B and T, but not ND beside yes and no."""
    others = sizes.drop(name)
    if _is_closed_pair(list(others.index)) or len(RESPONSES & set(others.index)) >= 2:
        return False
    are_abbreviations = name.isupper() and any(
        re.search(r"\b[A-Z][A-Z\d]*\b", other) for other in others.index
    )
    return are_abbreviations or 2 * sizes[name] >= others.min()


def _is_closed_pair(labels: list[str]) -> bool:
    """Test for a class and its negation or its comparison group, such as case and control."""
    positive = positive_class(labels, "") if len(labels) == 2 else None
    if positive is None:
        return False
    (negative,) = set(labels) - {positive}
    is_comparison_group = (
        positive_class([negative, "xyz"], "") == "xyz"
    )  # even beside a word that means nothing
    return is_comparison_group or label_key(positive) in label_key(negative)


def _is_outsider(name: str, sizes: pd.Series) -> bool:
    """Test for a minor label beside two that leave no third case, as yes and no do. "Partial responder" is none."""
    others = {label_key(other) for other in sizes.index if other != name}
    if sizes[name] >= MAX_OUTSIDER_SHARE * sizes.sum():
        return False
    denied = [
        key for key in others if any(prefix + key in others for prefix in ("no", "non", "not", "nicht"))
    ]
    if denied:
        return not any(key[:5] in label_key(name) for key in denied)
    return any(others.issuperset(pair.split()) for pair in YES_AND_NO)


def _as_written(labels: list[str], column: pd.Series, key: str) -> list[str]:
    """Return the config's labels, as the column most often spells them."""
    written = pd.Series(column.value_counts().sort_index().sort_values(ascending=False, kind="stable").index)
    found = []
    for label in labels:
        if (fitting := written[spelt_as(written, [label]).notna()]).empty:
            raise InputError(
                f'{key}: no sample has the class "{label}"; {suggestion(label, map(str, written))}'
            )
        found.append(plain_label(fitting.iloc[0]))
    return found
