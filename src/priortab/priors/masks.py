"""Masks from gene sets: which genes each unit of sTabNet's sparse layer sees."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from priortab.data.arrays import indicator
from priortab.errors import InputError
from priortab.io.account import ProcessingLog
from priortab.priors.gene_sets import Library


def measured_sets(
    gene_sets: Mapping[str, Sequence[str]], genes: Sequence[str], min_size: int, max_size: int
) -> dict[str, np.ndarray]:
    """Find each set's positions in `genes`. Sizes count measured genes, and equal sets take the first name."""
    library = Library.of(gene_sets)
    position = {gene: index for index, gene in enumerate(genes)}
    columns = np.array([position.get(gene, -1) for gene in library.genes.tolist()], int)
    measured = sparse.csr_array(library.membership @ indicator(columns, len(genes)))
    sizes, whole = np.diff(measured.indptr), np.diff(library.membership.indptr)
    kept = np.flatnonzero((sizes >= min_size) & (sizes <= max_size))
    # The smaller the whole set, the more specific the name.
    kept = kept[library.names[kept].argsort()]
    kept = kept[np.argsort(whole[kept], kind="stable")]
    measured, starts = measured[kept].sorted_indices(), np.cumsum(sizes[kept])
    sets, seen = {}, set()
    for name, positions in zip(
        library.names[kept].tolist(), np.split(measured.indices, starts), strict=False
    ):
        if (key := positions.tobytes()) not in seen:
            seen.add(key)
            sets[name] = positions
    return sets


def gene_set_mask(
    gene_sets: Mapping[str, Sequence[str]], genes: Sequence[str], min_size: int, max_size: int
) -> tuple[sparse.csr_array, list[str], ProcessingLog]:
    """Return the (genes, sets) membership, the sets' names, and a log of the genes that are in none."""
    sets = measured_sets(gene_sets, genes, min_size, max_size)
    if not sets:
        raise InputError(
            f"none of the {len(gene_sets):,} gene sets has {min_size} to {max_size} measured genes; check that "
            "the sets use the same identifiers as the matrix, change the mask's min_size, or set mask: walks"
        )
    membership = membership_of(list(sets.values()), len(genes))
    account = ProcessingLog()
    account.note("gene sets", "kept", len(sets), f"distinct, with {min_size} to {max_size} measured genes")
    alone = [gene for gene, count in zip(genes, membership.sum(axis=1), strict=True) if not count]
    account.note("genes", "kept", alone, "in no set of the mask; sTabNet gives each a unit of its own")
    return membership, list(sets), account


def random_mask(genes: int, units: int, units_per_gene: int, seed: int) -> sparse.csr_array:
    """Draw a membership that knows nothing about the genes: each joins the same number of units."""
    chosen = np.random.default_rng(seed).random((genes, units)).argsort(axis=1)[:, :units_per_gene]
    return sparse.csr_array(membership_of(list(chosen), units).T)


def membership_of(sets: Sequence[np.ndarray], genes: int) -> sparse.csr_array:
    """Return the (genes, sets) membership of sets of positions."""
    indptr = np.cumsum([0, *map(len, sets)])
    entries = np.ones(indptr[-1], np.uint8), np.concatenate([np.zeros(0, int), *sets]), indptr
    return sparse.csc_array(entries, shape=(genes, len(sets))).tocsr()
