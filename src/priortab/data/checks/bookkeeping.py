"""Columns among the features that measure nothing: row numbers, flags, lanes and constants.

A sheet sorted by class has a row number that predicts it perfectly, and normalisation turns a constant into
each sample's depth. Such columns are few, and unlike the assay's features in both their values and their names.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy.special import gammaln

from priortab.data.genes import GeneTable
from priortab.data.identifiers import naming_columns
from priortab.io.matrix import Matrix
from priortab.io.roles import Role, has_role

MIN_SAMPLES, MAX_SAMPLES = 10, 1000  # more are judged by the first thousand
MAX_CHANCE = 1e-4  # that any measured feature counts up like a row number
MAX_ODD_SHARE, MAX_ODD = 0.15, 30  # where more columns are coded, codes are what the matrix measures
MOSTLY_CODED = 0.8
MAX_STEP = 10  # between row numbers, on average, once samples have been left out
TYPICAL_COLUMNS = 2000
RARE_SHAPE_SHARE = 0.01
WORD_SHAPES = ("a", "Aa", "a a", "Aa a", "Aa Aa", "a_a", "Aa_a", "AaAa", "aAa")
HANDLING: tuple[Role, ...] = ("technical", "replicate", "row_number", "identifier", "patient")
MIN_ASSAY_FEATURES = 200  # fewer with unlike names may be a clinical table, whose sex and stage are features
UNSURE_MATCHES = ("aliases", "previous symbols")  # SEX is a former symbol of PLXNA3


def drop_bookkeeping(matrix: Matrix, genes: GeneTable | None, include: Collection[str] = ()) -> None:
    """Drop a matrix's bookkeeping columns, apart from those in `include`. A gene is never one."""
    if (
        not isinstance(matrix.values, np.ndarray)
        or len(matrix.samples) < MIN_SAMPLES
        or matrix.layout == "MAF"
    ):
        return
    names = matrix.labels[naming_columns(matrix.labels)[0]].reset_index(drop=True)
    reasons = find_bookkeeping(matrix.values[:MAX_SAMPLES], names, genes)
    reasons = reasons[~names[reasons.index].isin(include)]
    if len(reasons) in (0, len(names)):
        return
    for reason, columns in reasons.groupby(reasons).groups.items():
        remedy = "list any that is a measurement under the matrix's `include`"
        matrix.account.note("features", "dropped", names[columns], f"{reason} in {matrix.origin}; {remedy}")
    matrix.keep_features(~names.index.isin(reasons.index))


def find_bookkeeping(values: np.ndarray, names: pd.Series, genes: GeneTable | None) -> pd.Series:
    """Return the reason for each bookkeeping column of (samples, features), indexed by its position."""
    numbered = names.astype("string[pyarrow]").str.replace(r"\d+", "0", regex=True)
    is_in_series = _sizes(numbered) > 3  # cg00000029 and cg00000108, or M1 and M2
    if is_in_series.all():
        return pd.Series(dtype=object)
    found = _describe(values, np.flatnonzero(~is_in_series))
    typical = _describe(values, np.arange(0, len(names), len(names) // TYPICAL_COLUMNS + 1))
    # Among fractions, whole numbers are as odd as a few levels are.
    is_fractional = typical["is_whole"].mean() < MAX_ODD_SHARE
    coded = found.index[found["is_levels"] | (found["is_whole"] & is_fractional)]
    serial = pd.Index(
        [j for j in found.index[found["is_serial"]] if _counts_up(values[:, j], len(found))], int
    )
    if typical["is_levels"].mean() > MOSTLY_CODED:  # mutations or genotypes
        coded = coded[:0]
    if coded.empty and serial.empty:
        return pd.Series(dtype=object)
    # TP53_mutated beside the genes' expression is a measurement too.
    first_words = names[coded].str.extract(r"^([^_ :]*)", expand=False)
    coded = coded[~(_are_genes(names[coded], genes) | _are_genes(first_words, genes))]
    serial = serial[~_are_genes(names[serial], genes)]
    is_of_genes = _are_genes(names[:: len(names) // 200 + 1], genes).mean() > 0.5

    shapes = numbered.str.replace("[A-Z]+", "A", regex=True).str.replace("[a-z]+", "a", regex=True)
    has_rare_shape = _sizes(shapes) <= max(5, RARE_SHAPE_SHARE * len(names))  # "Lane" among "TP53" and "KIT"
    odd = coded if is_of_genes else coded[has_rare_shape[coded]]
    # Scarce genes and taxa have few values too. Then there are others like them, with every number of values.
    coarse = typical["is_coarse"].drop(odd, errors="ignore").mean() * len(names)
    stand_apart = coarse <= len(odd) <= min(MAX_ODD, max(3, MAX_ODD_SHARE * len(names)))
    is_assay = is_of_genes or len(names) >= MIN_ASSAY_FEATURES or is_in_series.mean() > 0.5

    reasons = {}
    for column in odd:
        is_word = shapes[column] in WORD_SHAPES and len(names[column]) > 2  # "a" is a gene of the mouse
        is_word_among_genes = is_of_genes and has_rare_shape[column] and is_word
        if (stand_apart and is_assay) or is_word_among_genes:
            reasons[column] = "constants, flags or codes, unlike the other features"
    for column in coded if coarse <= len(coded) <= MAX_ODD else odd:
        if has_role(names[column], *HANDLING):
            reasons[column] = "codes of how the samples were handled"
    return pd.Series(reasons | dict.fromkeys(serial, "row numbers"), dtype=object)


def _are_genes(names: pd.Series, genes: GeneTable | None) -> np.ndarray:
    if genes is None or names.empty:
        return np.zeros(len(names), bool)
    found = genes.explain(names)
    is_sure = ~found["kind"].isin(UNSURE_MATCHES).to_numpy() | names.str.contains(r"\d").to_numpy()
    return found["gene"].notna().to_numpy() & is_sure


def _sizes(kinds: pd.Series) -> np.ndarray:
    codes, _ = pd.factorize(kinds)
    return np.bincount(codes)[codes]


def _describe(values: np.ndarray, columns: np.ndarray) -> pd.DataFrame:
    """Say of each of these columns whether it is whole, and how many distinct values it has.

    `is_levels` marks a few values that all recur. A feature that is mostly undetected has few values too, and is
    only `is_coarse`, as those above its floor hardly recur.
    """
    parts = []
    for block in np.array_split(columns, len(columns) // TYPICAL_COLUMNS + 1):
        ordered = np.sort(values[:, block], axis=0)
        count = np.isfinite(ordered).sum(axis=0)
        levels = (np.diff(ordered, axis=0) > 0).sum(axis=0) + 1
        above_floor = (ordered > ordered[0]).sum(axis=0)
        is_whole = ((ordered == np.round(ordered)).sum(axis=0) == count) & (above_floor >= 3)
        span = np.fmax.reduce(ordered, axis=0) - ordered[0]
        described = {
            "is_whole": is_whole,
            "is_levels": (2 * (levels - 1) <= above_floor) & (3 * levels <= count),
            "is_coarse": 2 * levels <= count,
            "is_serial": is_whole & (levels == count) & (span < MAX_STEP * count),
        }
        is_judged = (count >= MIN_SAMPLES) & (np.nan_to_num(ordered) != 0).any(axis=0)
        parts.append(pd.DataFrame({key: flags & is_judged for key, flags in described.items()}, block))
    return pd.concat(parts)


def _counts_up(column: np.ndarray, tried: int) -> bool:
    """Test whether distinct whole numbers are in order, or fill their range as an order of runs does."""
    numbers = column[np.isfinite(column)].astype(float)
    count, span = len(numbers), np.ptp(numbers) + 1
    steps = np.diff(numbers)
    if (steps > 0).all() or (steps < 0).all():
        return True
    # The chance that so many draws from the range are all distinct.
    log_chance = gammaln(span + 1) - gammaln(span - count + 1) - count * np.log(span)
    return bool(log_chance + np.log(tried) < np.log(MAX_CHANCE))
