"""Which genes a new MAF's samples were sequenced for. The file itself names only the mutated ones."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from priortab.config.predictions import AS_IN_TRAINING
from priortab.errors import InputError, listing
from priortab.paths import locate
from priortab.prediction.alignment import Aligned
from priortab.prediction.cohort import Notes
from priortab.prediction.coverage import MIN_CHANCE, chance_alike
from priortab.prediction.training import TrainingMetadata

# Mutation burdens differ several-fold between cohorts; a panel names a few hundredths of what an exome does.
MIN_SHARE_NAMED, MIN_EXPECTED_GENES = 0.1, 20
REMEDY = (
    "list the sequenced genes in a file and give it as --panel FILE (`panel`), or add "
    f"--panel {AS_IN_TRAINING} if all the training genes were sequenced"
)


def sequenced(
    aligned: Aligned, reliance: np.ndarray, panel: str | None, training: TrainingMetadata, notes: Notes
) -> np.ndarray:
    """For each of the platform's features, whether a sample without a call in it is unmutated."""
    names = aligned.platform.names
    if panel is None:
        _check_same_panel(aligned, reliance, notes)
    if panel in (None, AS_IN_TRAINING):
        return np.ones(len(names), bool)
    try:
        listed = pd.Series(re.findall(r'[^\s,;"]+', Path(locate(panel)).read_text(encoding="utf-8-sig")))
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"{panel} cannot be read ({error}); give the panel's genes as UTF-8 text") from None
    genes = training.genes.resolve(listed).dropna() if training.genes else []
    return pd.Index(names).isin([*listed, *genes])


def _check_same_panel(aligned: Aligned, reliance: np.ndarray, notes: Notes) -> None:
    """Stop if genes go unnamed that the training frequencies would have shown."""
    platform, origin, count = aligned.platform, aligned.matrix.origin, int((aligned.rows >= 0).sum())
    is_named = aligned.columns[platform.used] >= 0
    order = np.argsort(-reliance, kind="stable")
    unnamed = order[(~is_named & (reliance > 0))[order]]
    if not len(unnamed):
        return
    z_scores = platform.mean / np.where(platform.std > 0, platform.std, np.inf)
    chance, names = chance_alike(z_scores, count, platform.samples), np.array(platform.used_names)
    if len(silent := unnamed[chance[unnamed] < MIN_CHANCE / np.count_nonzero(reliance)]):
        raise InputError(
            f"{origin} has no mutation of {listing(names[silent], 3)} in {count:,} samples, though "
            f"{platform.mean[silent[0]]:.0%} of the training samples had one in {names[silent[0]]}, so it seems "
            f"to come from another panel; {REMEDY}"
        )
    expected = (1 - chance).sum()
    if expected >= MIN_EXPECTED_GENES and is_named.sum() < MIN_SHARE_NAMED * expected:
        raise InputError(
            f"{origin} names {is_named.sum():,} of the model's genes, where as many training samples name about "
            f"{expected:,.0f}, so it seems to come from a smaller panel; {REMEDY}"
        )
    notes.warn(
        f"{origin} does not name {listing(names[unnamed], 3)} ({reliance[unnamed].sum():.0%} of what the model "
        f"relies on), which count as sequenced and not mutated; to be sure, {REMEDY}"
    )
