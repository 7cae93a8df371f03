"""A cohort's masks, from a mask's settings."""

from collections.abc import Mapping, Sequence

import numpy as np

from priortab.config.masks import GeneSetMask, RandomMask, WalksMask
from priortab.data.arrays import FloatMatrix
from priortab.data.cohort import Cohort
from priortab.data.splits import Split
from priortab.io.account import ProcessingLog
from priortab.priors.masks import gene_set_mask, random_mask
from priortab.priors.walks import walk_mask


def fixed_mask(
    cohort: Cohort, config: GeneSetMask | RandomMask, gene_sets: Mapping[str, Sequence[str]]
) -> tuple[FloatMatrix, list[str], ProcessingLog]:
    """Make a mask that all splits share, and return its membership, its units' names, and its account."""
    genes = cohort.genes[1]
    if isinstance(config, GeneSetMask):
        return gene_set_mask(gene_sets, genes, config.min_size, config.max_size)
    membership = random_mask(len(genes), config.units, config.units_per_gene, config.seed)
    return membership, [f"unit {unit}" for unit in range(config.units)], ProcessingLog()


def walk_masks(cohort: Cohort, splits: list[Split], config: WalksMask) -> dict[str, FloatMatrix]:
    """Make a mask for each split, from its training rows. A split with no test rows also gets one from all rows."""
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
