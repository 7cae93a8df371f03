"""Which genes a new MAF's samples were sequenced for. The file itself names only the mutated ones."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from priortab.config.predictions import AS_IN_TRAINING
from priortab.data.genes import GeneTable
from priortab.errors import InputError, listing
from priortab.findings import Finding
from priortab.paths import locate
from priortab.prediction.alignment import Aligned
from priortab.prediction.coverage import MIN_CHANCE, chance_alike
from priortab.prediction.training import Platform

# Mutation burdens differ several-fold between cohorts; a panel names a few hundredths of what an exome does.
MIN_SHARE_NAMED, MIN_EXPECTED_GENES = 0.1, 20
MIN_JOINT_CHANCE = 0.05
DRAWS, DRAWN_GENES = 2000, 200
REMEDY = (
    "list the sequenced genes in a file and give it as --panel FILE (`panel`), or add "
    f"--panel {AS_IN_TRAINING} if all the training genes were sequenced"
)


def read_panel(panel: str | None, platform: Platform, genes: GeneTable | None) -> np.ndarray:
    """Return, for each of the platform's features, whether a sample without a call in it is unmutated."""
    if panel in (None, AS_IN_TRAINING):
        return np.ones(len(platform.names), bool)
    try:
        listed = pd.Series(re.findall(r'[^\s,;"]+', Path(locate(panel)).read_text(encoding="utf-8-sig")))
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"{panel} cannot be read ({error}); give the panel's genes as UTF-8 text") from None
    return pd.Index(platform.names).isin([*listed, *(genes.resolve(listed).dropna() if genes else [])])


def check_same_panel(aligned: Aligned, reliance: np.ndarray, least: float) -> np.ndarray:
    """Report and return the model's genes that the file never names, and so may not have been sequenced.

    It is a stop if training's mutation frequencies would have shown one of them, or all together, or far more genes.
    """
    platform, origin, count = aligned.platform, aligned.matrix.origin, int((aligned.rows >= 0).sum())
    is_named = aligned.columns[platform.used] >= 0
    is_unnamed, order = ~is_named & (reliance > 0), np.argsort(-reliance, kind="stable")
    if not is_unnamed.any():
        return is_unnamed
    chance = chance_alike(platform.mean / np.where(platform.std > 0, platform.std, np.inf), count, platform)
    is_missed = is_unnamed & (chance < MIN_CHANCE / np.count_nonzero(reliance))
    expected_genes, loss = (1 - chance).sum(), reliance[is_unnamed].sum()
    if loss - chance @ reliance > (1 - least) * reliance.sum():
        is_missed |= is_unnamed & (_chance_of_loss(loss, chance[order], reliance[order]) < MIN_JOINT_CHANCE)
    names, kind = np.array(platform.used_names), "other_panel"
    if len(missed := order[is_missed[order]]):
        found = (
            f"{origin} has no mutation of {listing(names[missed], 3)} in {count:,} samples, though "
            f"{platform.mean[missed[0]]:.0%} of the training samples had one in {names[missed[0]]}, so it seems to "
            "come from another panel"
        )
    elif expected_genes >= MIN_EXPECTED_GENES and is_named.sum() < MIN_SHARE_NAMED * expected_genes:
        found = (
            f"{origin} names {is_named.sum():,} of the model's genes, where as many training samples name about "
            f"{expected_genes:,.0f}, so it seems to come from a smaller panel"
        )
    else:
        kind = "missing_values"
        found = (
            f"{origin} does not name {listing(names[order[is_unnamed[order]]], 3)} ({loss:.0%} of what the model "
            "relies on), which are scored as not mutated, and left out of `coverage`"
        )
    aligned.matrix.account.report(Finding(kind, found, REMEDY))
    return is_unnamed


def _chance_of_loss(loss: float, chance: np.ndarray, reliance: np.ndarray) -> float:
    """Simulate how often genes with this much reliance go unnamed together. The leading genes come first."""
    leading, rest = slice(DRAWN_GENES), slice(DRAWN_GENES, None)
    is_unnamed = np.random.default_rng(0).random((DRAWS, len(chance[leading]))) < chance[leading]
    return float(np.mean(is_unnamed @ reliance[leading] + chance[rest] @ reliance[rest] >= loss - 1e-9))
