"""Which labels are classes, and their numbers."""

import re

import pandas as pd

from priortab.config.outcomes import CohortConfig, as_list
from priortab.data.positive_class import positive_class
from priortab.errors import InputError, listing, suggestion
from priortab.io.account import Account
from priortab.io.columns import as_classes, is_missing_code, label_key, plain_label, spelt_as
from priortab.io.notation import is_number

MAX_LEVELS = 100
# Each of these is a class in some studies (NE: neuroendocrine), and a missing value in others (not evaluable).
DOUBTFUL = re.compile(
    r"n[./ ]?[cdek]\.?|unk|tbd|[pc]?[gtnm]x|(stage|grade) x|\[.*\]|\W*\?\W*|un(certain|clear|sure|defined|classifi\w+)"
    r"|equivocal|in(conclusive|determina\w+|evaluable|sufficient.*|valid)|ambiguous|qc.fail(ed)?|excluded?|lost.*"
    r"|k\.a\.?|refused|declined|blank|empty|no (call|sample|tissue|answer|record|follow).*"
    r"|.+\b(unknown|missing)|(unknown|missing)\b.+"
)
NEGATION = re.compile(r"(?:not[ _-]|(?:non|nicht|keine?|pas|sin|sans|niet|não|sem) )(.+)")
YES_AND_NO = ("yes no", "y n", "true false", "ja nein", "ja nee", "oui non", "si no", "sí no", "sim não")
MAX_OUTSIDER_SHARE = 0.25
MIN_SPLIT_CLASS = 3


def read_classes(column: pd.Series, config: CohortConfig, origin: str) -> pd.Series:
    """Class names, NA for labels that are no class."""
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
        and (_may_mean_missing(name, names) or (_is_outsider(name, sizes) and name not in unsplittable))
    ]
    if doubtful and len(names) - len(doubtful) >= 2:
        real = listing((name for name in names if name not in doubtful), MAX_LEVELS)
        raise InputError(
            f'{origin}, column "{column.name}": {listing(doubtful)} may mean that the label is missing; list the '
            f"labels that are classes, as in `classes: [{real}]`, adding {listing(doubtful)} if real. "
            "If it is another spelling of a class, correct it in the file"
        )
    return labels


def number_classes(
    table: pd.DataFrame, config: CohortConfig, origin: str, account: Account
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
    others, name = [each for each in classes if each not in positives], " or ".join(positives)
    if not others or not positives:
        raise InputError("positive must name some of the classes, and not all of them")
    table = table.assign(target=table["target"].isin(positives).astype(int))
    return table, (others[0] if len(others) == 1 else f"not {name}", name)


def _may_mean_missing(name: str, names: list[str]) -> bool:
    """A code that stands apart, a word among numbers, or the denial of something that no other class speaks of."""
    others = [other.casefold() for other in names if other != name]
    if is_missing_code(name, names) or DOUBTFUL.fullmatch(name.casefold()):
        return True
    if all(map(is_number, others)) and not re.search(r"\d", name):
        return True
    denied = NEGATION.fullmatch(name.casefold())
    return bool(denied and not any(word[:5] in other for word in denied[1].split() for other in others))


def _is_outsider(name: str, sizes: pd.Series) -> bool:
    """A minor label beside two that leave no third case, as yes and no do. "Partial responder" is no outsider."""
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
    """The config's labels, as the column most often spells them."""
    written = pd.Series(column.value_counts().sort_index().sort_values(ascending=False, kind="stable").index)
    found = []
    for label in labels:
        if (fitting := written[spelt_as(written, [label]).notna()]).empty:
            raise InputError(
                f'{key}: no sample has the class "{label}"; {suggestion(label, map(str, written))}'
            )
        found.append(plain_label(fitting.iloc[0]))
    return found
