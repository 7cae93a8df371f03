"""Splits into training, validation and test rows. Nothing else cuts validation rows."""

import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from priortab.config.splits import SplitsConfig
from priortab.data.arrays import load_arrays, save_arrays
from priortab.errors import InputError

TRAIN, VALIDATION, TEST = 0, 1, 2
BATCH_FOLDS = 2  # each takes a fit, so together they cost about as much as one on all rows
MIN_STRATUM_ROWS = 5


@dataclass(frozen=True)
class Split:
    """Row positions. `number` counts on through the repeats."""

    number: int
    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray


@dataclass(frozen=True)
class SplitGroups:
    """What the splitter needs to know about each row."""

    group: np.ndarray  # (rows,) a group never straddles a split that holds out samples
    stratum: np.ndarray  # (rows,) class or event; all 0 in regression
    treatment: np.ndarray  # (rows,) positions in `treatment_drugs`
    treatment_drugs: np.ndarray  # (treatments, drugs), 1 where a treatment holds a drug
    batch: np.ndarray | None = None  # (rows,)


def draw_splits(design: SplitGroups, config: SplitsConfig, repeat: int) -> list[Split]:
    """Draw the folds of one repeat. They do not depend on how many repeats there are."""
    rng = np.random.default_rng([config.seed, repeat + 1])
    rows = np.arange(len(design.group))
    if config.method == "by_batch":
        assert design.batch is not None
        tests = [rows[design.batch == batch] for batch in np.unique(design.batch)]
    elif config.method == "hold_out":
        tests = [_cut(design, rows, config.unit, config.test, rng) for _ in range(config.folds)]
    else:
        tests = _folds(design, rows, config.unit, config.folds, rng)
    # In a hold-out, both shares are of all rows (60/20/20); elsewhere validation is a share of the training fold.
    share = config.validation / (1 - config.test) if config.method == "hold_out" else config.validation
    splits = []
    for fold, test in enumerate(tests):
        rest = np.setdiff1d(rows, test)
        if config.method == "by_batch":  # a patient who is also in another batch must not be trained on
            rest = rest[~np.isin(design.group[rest], design.group[test])]
        validation = _cut(design, rest, config.unit, share, rng)
        splits.append(Split(repeat * len(tests) + fold, np.setdiff1d(rest, validation), validation, test))
    return splits


def draw_final_split(design: SplitGroups, config: SplitsConfig) -> Split:
    """Split all rows, with a validation part on which the saved model's settings are chosen."""
    rows = np.arange(len(design.group))
    validation = _cut(design, rows, config.unit, config.validation, np.random.default_rng([config.seed, 0]))
    return Split(0, np.setdiff1d(rows, validation), validation, rows[:0])


def draw_batch_folds(
    design: SplitGroups, split: Split, rows: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Cut a split's training `rows` by batch into pairs of training and held-out rows, if it tests on new batches.

    Returns none for other splits, or where too few batches have enough of each outcome to train on.
    """
    if design.batch is None or np.isin(design.batch[split.test], design.batch[rows]).any():
        return []
    _, batch, sizes = np.unique(design.batch[rows], return_inverse=True, return_counts=True)
    fold = np.argsort(np.argsort(sizes, kind="stable"))[batch] % BATCH_FOLDS
    folds = []
    for number in np.unique(fold):
        held_out = rows[fold == number]
        train = rows[~np.isin(design.group[rows], design.group[held_out])]
        counts = np.bincount(design.stratum[train])
        if np.sum(counts >= MIN_STRATUM_ROWS) >= min(len(np.unique(design.stratum[rows])), 2):
            folds.append((train, held_out))
    return folds


def thin(design: SplitGroups, rows: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """Draw about `share` of the rows, in whole groups and stratified."""
    return _cut(design, rows, "samples", share, rng)


def save_splits(splits: list[Split], rows: int, path: str | Path) -> None:
    roles = np.full((len(splits), rows), -1, np.int8)
    for role, split in zip(roles, splits, strict=True):
        role[split.train], role[split.validation], role[split.test] = TRAIN, VALIDATION, TEST
    save_arrays(path, {"numbers": np.array([split.number for split in splits]), "roles": roles})


def load_splits(path: str | Path) -> list[Split]:
    saved = load_arrays(path)
    return [
        Split(int(number), *(np.flatnonzero(role == part) for part in (TRAIN, VALIDATION, TEST)))
        for number, role in zip(saved["numbers"], saved["roles"], strict=True)
    ]


def _units(design: SplitGroups, rows: np.ndarray, unit: str) -> np.ndarray:
    """Number, from 0, the unit that moves as a whole with each row."""
    units = design.group[rows]
    if unit == "pairs":  # doses of one drug on one sample are one pair
        drugs = np.unique(design.treatment_drugs, axis=0, return_inverse=True)[1].ravel()
        units = units * len(design.treatment_drugs) + drugs[design.treatment[rows]]
    return np.unique(units, return_inverse=True)[1]


def _folds(
    design: SplitGroups, rows: np.ndarray, unit: str, count: int, rng: np.random.Generator
) -> list[np.ndarray]:
    if unit == "treatments":
        drugs = _shuffled_drugs(design, rows, count, rng)
        return [_rows_with(design, rows, drugs[fold::count]) for fold in range(count)]
    units, stratum = _units(design, rows, unit), design.stratum[rows]
    _require(units.max(initial=-1) + 1, count, unit)
    if len(np.unique(np.column_stack([units, stratum]), axis=0)) == units.max() + 1:
        fold = np.argsort(_stratified_order(units, stratum, rng))[units] % count
        return [rows[fold == number] for number in range(count)]
    from sklearn.model_selection import StratifiedGroupKFold  # every fit job imports this module

    splitter = StratifiedGroupKFold(count, shuffle=True, random_state=int(rng.integers(2**31)))
    with warnings.catch_warnings(action="ignore"):  # small classes are refused later, with a remedy
        return [rows[test] for _, test in splitter.split(rows, stratum, units)]


def _cut(
    design: SplitGroups, rows: np.ndarray, unit: str, share: float, rng: np.random.Generator
) -> np.ndarray:
    """Draw the rows of about `share` of the units, never none and never all."""
    if unit == "treatments":
        drugs = _shuffled_drugs(design, rows, 2, rng)
        return _rows_with(design, rows, drugs[: _part(len(drugs), share)])
    units = _units(design, rows, unit)
    count = units.max(initial=-1) + 1
    _require(count, 2, unit)
    size = _part(count, share)
    evenly_spaced = ((np.arange(size) + 0.5) * count / size).astype(int)
    stratum = design.stratum[rows]
    order = _stratified_order(units, stratum, rng)
    chosen, with_event = order[evenly_spaced], order[np.isin(order, units[stratum == 1])]
    if stratum.max() == 1 and len(with_event) > 1 and not np.isin(chosen, with_event).any():
        chosen[-1] = with_event[-1]  # an even pick can miss rare events, or the positive class
    return rows[np.isin(units, chosen)]


def _stratified_order(units: np.ndarray, stratum: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Sort the units by their commonest stratum, at random within it, so that any even pick is stratified."""
    counts = np.zeros((units.max() + 1, stratum.max() + 1), int)
    np.add.at(counts, (units, stratum), 1)
    return np.lexsort((rng.random(len(counts)), counts.argmax(axis=1)))


def _shuffled_drugs(
    design: SplitGroups, rows: np.ndarray, least: int, rng: np.random.Generator
) -> np.ndarray:
    drugs = np.flatnonzero(design.treatment_drugs[np.unique(design.treatment[rows])].any(axis=0))
    _require(len(drugs), least, "drugs")
    return rng.permutation(drugs)


def _rows_with(design: SplitGroups, rows: np.ndarray, drugs: np.ndarray) -> np.ndarray:
    """Select the rows that contain any of these drugs."""
    return rows[np.take(design.treatment_drugs[:, drugs].any(axis=1), design.treatment[rows])]


def _part(count: int, share: float) -> int:
    return min(max(round(count * share), 1), count - 1)


def _require(count: int, least: int, unit: str) -> None:
    if count < least:
        name = "samples (or groups)" if unit == "samples" else unit
        raise InputError(f"{count} {name} cannot be cut into {least} parts; add data or lower splits.folds")
