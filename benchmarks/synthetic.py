"""Random cohorts and priors of a given size."""

import numpy as np
from scipy import sparse

from priortab.data.rows import Rows
from priortab.priors.prior import Prior

GENES, SETS = 20_000, 5_000
PAIRS = 270_000  # about as many as `biomedical` has among measured genes
LINKS = 200_000  # 40 genes a set, as in GO's sets of 5 to 200 genes


def cohort(samples: int) -> Rows:
    rng = np.random.default_rng(0)
    return Rows.of_samples(rng.standard_normal((samples, GENES), np.float32), rng.normal(size=samples))


def prior(pairs: int = PAIRS, links: int = LINKS) -> Prior:
    rng = np.random.default_rng(1)
    joined = _random(rng, pairs, GENES)
    embedding = rng.standard_normal((GENES, 200), np.float32)
    return Prior(
        np.arange(GENES), np.zeros(GENES, int), embedding, joined + joined.T, _random(rng, links, SETS)
    )


def _random(rng: np.random.Generator, entries: int, columns: int) -> sparse.csr_array:
    places = (
        rng.integers(GENES, size=entries, dtype=np.int32),
        rng.integers(columns, size=entries, dtype=np.int32),
    )
    return sparse.csr_array((np.ones(entries, np.float32), places), (GENES, columns))
