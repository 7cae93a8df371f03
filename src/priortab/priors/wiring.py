"""A cohort's masks, from a mask's settings."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from priortab.config.masks import WalksMask
from priortab.data.arrays import FloatMatrix
from priortab.data.cohort import Cohort
from priortab.data.splits import Split
from priortab.io.account import Account
from priortab.priors.masks import gene_set_mask, random_mask
from priortab.priors.walks import walk_mask


def fixed_mask(
    cohort: Cohort, settings: dict[str, Any], gene_sets: Mapping[str, Sequence[str]]
) -> tuple[FloatMatrix, list[str], Account]:
    """A mask that all splits share: its membership, its units' names, and its account."""
    genes = cohort.genes[1]
    if settings["kind"] == "gene_sets":
        return gene_set_mask(gene_sets, genes, settings["min_size"], settings["max_size"])
    membership = random_mask(len(genes), settings["units"], settings["units_per_gene"], settings["seed"])
    return membership, [f"unit {unit}" for unit in range(settings["units"])], Account()


def walk_masks(cohort: Cohort, splits: list[Split], config: WalksMask) -> dict[str, FloatMatrix]:
    """A mask for each split, from its training rows. A split with no test rows also gets one from all rows."""
    rows, parts = cohort.rows(), {split.number: split.train for split in splits}
    seeded = [(f"walks:{number}", train, number + 1) for number, train in parts.items()]
    if not len(splits[0].test):
        seeded.append(("walks:all", np.arange(len(rows)), 0))
    return {
        name: walk_mask(
            rows.matrix, np.unique(rows.sample[train]), config, np.random.default_rng([config.seed, seed])
        )
        for name, train, seed in seeded
    }
