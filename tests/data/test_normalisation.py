import json

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from data.small_files import read_files
from priortab.data.assembly import normalise
from priortab.data.normalisation import Normalisation


@pytest.fixture(scope="module")
def geuvadis(example):
    counts = pd.read_csv(example / "geuvadis_counts.tsv.gz", sep="\t", index_col=0).T
    samples = pd.read_csv(example / "geuvadis_samples.tsv", sep="\t", index_col=0).loc[counts.index]
    values = counts.to_numpy(np.float32)
    return values, samples, Normalisation.fit(values, "counts")


def test_tmm_gives_the_published_factors_of_geuvadis(geuvadis):
    counts, samples, fitted = geuvadis
    np.testing.assert_allclose(fitted.factors(counts), samples["norm_factor"], rtol=1e-6)


def test_values_are_log_counts_per_million_of_the_published_effective_library(geuvadis):
    counts, samples, fitted = geuvadis
    library = (samples["lib_size"] * samples["norm_factor"]).to_numpy()[:, None]
    np.testing.assert_allclose(fitted.apply(counts), np.log2(1 + 1e6 * counts / library), rtol=1e-5)


def test_a_new_sample_normalises_the_same_alone_as_in_a_batch(geuvadis):
    training, later = geuvadis[0][:20], geuvadis[0][20:25].copy()
    later[0, :3000] = 0
    saved = json.dumps(Normalisation.fit(training, "counts").to_plain())
    fitted = Normalisation.from_plain(json.loads(saved))
    alone = np.vstack([fitted.apply(sample[None]) for sample in later])
    np.testing.assert_array_equal(alone, fitted.apply(later))
    np.testing.assert_array_equal(alone, fitted.apply(sparse.csr_matrix(later)).toarray())


def test_genes_that_a_new_sample_lacks_hardly_move_the_others(geuvadis):
    counts, _, fitted = geuvadis
    partial = counts[:1].copy()
    partial[0, ::3] = np.nan
    difference = fitted.apply(partial) - fitted.apply(counts[:1])
    assert np.isnan(difference[0, ::3]).all()
    assert np.nanmax(np.abs(difference)) < 0.05


def test_raw_single_cells_stay_sparse_and_agree_with_scanpy(tmp_path):
    import scanpy

    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.uniform(0, 1, (40, 1)) * rng.uniform(0, 1, 60) ** 2 * 2).astype(np.float32)
    cells = anndata.AnnData(sparse.csr_matrix(counts))
    cells.obs_names, cells.var_names = [f"cell{i}" for i in range(40)], [f"g{i}" for i in range(60)]
    cells.write_h5ad(tmp_path / "cells.h5ad")
    dataset = normalise(
        read_files(tmp_path / "cells.h5ad", "cell_counts", {"min_genes": 8}, identifiers="as_is")
    )

    scanpy.pp.filter_cells(cells, min_genes=8)
    scanpy.pp.filter_genes(cells, min_cells=3)
    cells.X = cells.X.toarray()
    scanpy.pp.normalize_total(cells, target_sum=1e4)
    scanpy.pp.log1p(cells)
    assert cells.n_obs < 40 and cells.n_vars < 60
    assert sparse.issparse(dataset.matrix)
    assert list(dataset.samples.index) == list(cells.obs_names)
    np.testing.assert_allclose(dataset.matrix.toarray(), cells.X, rtol=1e-5)
