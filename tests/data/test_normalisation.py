import json

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.stats import rankdata

from data.small_files import read_files
from priortab.data.assembly import normalise
from priortab.data.normalisation import Normalisation, _is_inside


@pytest.fixture(scope="module")
def geuvadis(example):
    counts = pd.read_csv(example / "geuvadis_counts.tsv.gz", sep="\t", index_col=0).T
    samples = pd.read_csv(example / "geuvadis_samples.tsv", sep="\t", index_col=0).loc[counts.index]
    values = counts.to_numpy(np.float32)
    return values, samples, Normalisation.fit(values, "counts", values[edger_reference(values)])


def edger_reference(counts):
    """The sample whose upper quartile, over its library size, is nearest the mean."""
    counts = counts[:, counts.any(axis=0)].astype(float)
    quartiles = np.quantile(counts, 0.75, axis=1) / counts.sum(axis=1)
    return np.argmin(abs(quartiles - quartiles.mean()))


def test_tmm_gives_the_published_factors_of_geuvadis(geuvadis):
    counts, samples, fitted = geuvadis
    np.testing.assert_allclose(fitted.factors(counts), samples["norm_factor"], rtol=1e-6)


def test_the_pooled_reference_is_no_sample_and_gives_nearly_the_published_factors(geuvadis):
    counts, samples, _ = geuvadis
    pooled = Normalisation.fit(counts, "counts")
    np.testing.assert_allclose(pooled.factors(counts), samples["norm_factor"], rtol=0.05)
    expressed = counts.min(axis=0) > 0
    assert np.log2(counts[:, expressed] / pooled.reference[expressed]).std(axis=1).min() > 0.2


@pytest.mark.parametrize("seed", range(5))
def test_trimming_treats_ties_as_ranks_do(seed):
    rng = np.random.default_rng(seed)
    for count in (1, 2, 7, 40):
        values, cut = rng.integers(5, size=count).astype(float), int(0.3 * count)
        ranks = rankdata(values)
        np.testing.assert_array_equal(_is_inside(values, 0.3), (ranks > cut + 0.9) & (ranks <= count - cut))


def test_a_normalisation_that_an_older_dataset_stored_still_applies():
    stored = Normalisation.from_plain({"scale": "counts", "reference": [1.0, 3.0, None], "centre": 1.0})
    np.testing.assert_allclose(stored.apply(np.array([[2, 6, np.nan]]))[0, :2], np.log2([250_001, 750_001]))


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


def test_raw_single_cells_stay_sparse_and_agree_with_a_hand_calculation(tmp_path, monkeypatch):
    monkeypatch.setattr("priortab.data.single_cells.BLOCK_VALUES", 50)
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.uniform(0, 1, (40, 1)) * rng.uniform(0, 1, 60) ** 2 * 2).astype(np.float32)
    cells = anndata.AnnData(sparse.csr_matrix(counts))
    cells.obs_names, cells.var_names = [f"cell{i}" for i in range(40)], [f"g{i}" for i in range(60)]
    cells.write_h5ad(tmp_path / "cells.h5ad")
    dataset = normalise(
        read_files(tmp_path / "cells.h5ad", "cell_counts", {"min_genes": 8}, identifiers="as_is")
    )

    kept = (counts > 0).sum(axis=1) >= 8
    counts = counts[kept][:, (counts[kept] > 0).sum(axis=0) >= 3]
    assert counts.shape[0] < 40 and counts.shape[1] < 60
    assert sparse.issparse(dataset.matrix)
    assert list(dataset.samples.index) == list(cells.obs_names[kept])
    expected = np.log1p(1e4 * counts / counts.sum(axis=1, keepdims=True))
    np.testing.assert_allclose(dataset.matrix.toarray(), expected, rtol=1e-5)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("stored", [np.array, sparse.csr_matrix])
def test_a_cell_is_scaled_by_the_genes_that_were_measured(stored):
    counts = np.array([[1, np.nan, 3], [0, 0, 0], [np.nan] * 3], dtype=np.float32)
    found = Normalisation("cell_counts").apply(stored(counts))
    expected = np.log1p([[2500, np.nan, 7500], [0, 0, 0], [np.nan] * 3])
    np.testing.assert_allclose(sparse.csr_matrix(found).toarray(), expected, rtol=1e-6)
