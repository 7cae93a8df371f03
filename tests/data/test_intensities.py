import numpy as np
import pytest

from data.small_files import read_texts
from priortab.data.normalisation import Normalisation
from priortab.data.scales import likely_scale


def proteome(seed=0, samples=200):
    """Log2 abundances, and each sample's loading."""
    rng = np.random.default_rng(seed)
    return rng.normal(np.linspace(18, 30, 300), 1, (samples, 300)), rng.normal(0, 0.2, (samples, 1))


def normalised(values, scale="intensity"):
    values = values.astype(np.float32)
    return Normalisation.fit(values, scale).apply(values)


def test_loading_is_taken_out_and_gaps_below_a_limit_get_the_mean_of_what_was_hidden():
    truth, loading = proteome()
    hidden = truth < 20
    found = normalised(np.where(hidden, 0, 2 ** (truth + 10 * loading)))
    assert np.std((found - truth)[~hidden]) < 0.15
    found -= np.median((found - truth)[~hidden])
    partly = (hidden.mean(axis=0) > 0.1) & (hidden.mean(axis=0) < 0.7)
    errors = [(found - truth)[hidden[:, j], j].mean() for j in np.flatnonzero(partly)]
    assert abs(np.mean(errors)) < 0.25


def test_gaps_by_chance_are_not_taken_as_low():
    truth, _ = proteome()
    hidden = np.random.default_rng(1).random(truth.shape) < 0.15
    errors = normalised(np.where(hidden, 0, 2**truth)) - truth
    assert abs(errors[hidden].mean() - errors[~hidden].mean()) < 0.3


def test_an_abundant_protein_that_half_the_samples_lack_is_low_in_those():
    truth, _ = proteome()
    values = 2**truth
    values[::2, -1] = 0
    found = normalised(values)[:, -1]
    assert found[::2].max() < np.percentile(found[1::2], 5)


def test_a_sample_is_normalised_the_same_alone_and_after_a_round_trip():
    truth, _ = proteome(samples=12)
    values = np.where(truth < 20, 0, 2**truth).astype(np.float32)[:, 60:]
    fitted = Normalisation.fit(values, "intensity")
    restored = Normalisation.from_plain(fitted.to_plain())
    np.testing.assert_allclose(restored.apply(values[3:4]), fitted.apply(values)[3:4], rtol=1e-6)


def test_a_usual_protein_that_a_table_lacks_stays_missing_and_a_rare_one_is_a_gap():
    truth, _ = proteome()
    values = np.where(truth < 19.5, 0, 2**truth).astype(np.float32)
    fitted, new = Normalisation.fit(values, "intensity"), values[:2].copy()
    new[0, [0, -1]], new[1] = np.nan, np.nan
    found = fitted.apply(new)
    assert found[0, 0] < 19.5
    assert np.isnan(found[0, -1])
    assert np.isnan(found[1]).all()


def test_zeros_among_intensities_that_are_declared_linear_count_as_blanks():
    truth, _ = proteome(samples=20)
    hidden = np.random.default_rng(1).random(truth.shape) < 0.1
    zeros, blanks = (normalised(np.where(hidden, gap, 2**truth), "linear") for gap in (0, np.nan))
    np.testing.assert_array_equal(zeros, blanks)


@pytest.mark.parametrize("gap", [0, np.nan])
def test_small_intensities_are_known_by_their_gaps(gap):
    truth, _ = proteome(samples=5)
    assert likely_scale(np.where(truth < 20, gap, 2 ** (truth - 11)).round()) == "intensity"


def test_a_protein_of_one_or_two_patients_is_dropped_so_that_no_bundle_holds_their_values(tmp_path):
    text = "gene,S1,S2,S3,S4\nTP53,900,800,700,\nMYC,0,5000,,4000\n"
    assert list(read_texts(tmp_path, text, "intensity").features.index) == ["TP53"]
