"""The score's interval, the shuffles of a prior, the learning curve, and a signal that only a model finds."""

import numpy as np
import pytest
from scipy import sparse
from scipy.special import ndtr

from cohorts import cohort_of
from priortab.config.splits import SplitsConfig
from priortab.evaluation.comparison import Evidence
from priortab.evaluation.design import split_cohort
from priortab.evaluation.fits import Fit
from priortab.evaluation.intervals import Jackknife
from priortab.evaluation.learning_curve import learning_curve
from priortab.evaluation.samples import Samples
from priortab.evaluation.scoring import Scorer
from priortab.evaluation.shuffles import shuffles_as_good
from priortab.evaluation.verdicts import ComparisonSettings, judge, prior_verdicts


def held_out(cohort, repeats=1, **guesses):
    """Splits, and fits whose scores are the given ones in every split."""
    splits = [each for repeat in range(repeats) for each in split_cohort(cohort, SplitsConfig(), str(repeat))]
    axis = [-1, 1] if cohort.classes else [1]
    return splits, [
        Fit(
            name,
            "none",
            split.number,
            0,
            {"test_rows": split.test, "test_scores": np.outer(guess[split.test], axis)},
        )
        for name, guess in guesses.items()
        for split in splits
    ]


def interval(target, guess, metric, repeats=1, **columns):
    cohort = cohort_of(
        guess[:, None], target, "classification" if metric == "auroc" else "regression", **columns
    )
    splits, fits = held_out(cohort, repeats, model=guess)
    return Jackknife.of(cohort, fits, metric, Evidence.of(cohort, splits), "samples", False).interval("model")


@pytest.mark.parametrize(("metric", "truth"), [("auroc", ndtr(0.5**0.5)), ("rmse", 1), ("pearson", 0.5**0.5)])
def test_the_interval_covers_a_known_score_and_is_not_idly_wide(metric, truth):
    found = []
    for rng in map(np.random.default_rng, range(40)):
        target = np.arange(100) % 2 if metric == "auroc" else rng.normal(size=100)
        found.append(interval(target, target + rng.normal(size=100), metric))
    score, low, high = np.array(found).T
    assert np.mean((low <= truth) & (truth <= high)) >= 0.9
    assert np.mean(high - low) < 2 * 3.92 * score.std()


def test_a_perfect_score_of_few_samples_is_not_certain():
    target = np.arange(30) % 2
    score, low, high = interval(target, target.astype(float), "auroc")
    assert (score, high) == pytest.approx((1, 1))
    assert 0.8 < low < 0.9


def test_neither_repeats_nor_replicates_narrow_the_interval():
    target, guess = np.random.default_rng(0).normal(size=(2, 100))
    width = np.ptp(interval(target, guess, "rmse")[1:])
    assert np.ptp(interval(target, guess, "rmse", repeats=4)[1:]) == pytest.approx(width, rel=0.25)
    copies = interval(target.repeat(4), guess.repeat(4), "rmse", group=np.arange(400) // 4)
    assert np.ptp(copies[1:]) == pytest.approx(width, rel=0.25)


def test_a_signal_that_no_line_fits_is_found_by_the_model_that_learns_it():
    matrix = np.random.default_rng(0).normal(size=(200, 2))
    matrix = np.vstack([matrix, -matrix])  # so that nothing linear is left, even by chance
    product = matrix.prod(axis=1)
    cohort = cohort_of(matrix, (product > 0).astype(int), "classification")
    splits, fits = held_out(cohort, naive=0 * product, ridge=matrix[:, 0], trees=product)
    settings = ComparisonSettings("ridge", ["ridge", "trees"])
    tables, summary = judge(cohort, splits, fits, Scorer(cohort, fits).metrics(), settings)
    (line,) = tables["signal"].itertuples()
    assert (line.p_value > 0.9, line.model, line.verdict, summary["best"]) == (
        True,
        "trees",
        "better",
        "ridge",
    )


def pathway_study(named):
    """The outcome is the sum of the first 20 of 200 genes, and one of ten sets holds the `named` ones."""
    matrix = np.random.default_rng(0).normal(size=(60, 200))
    sets = np.random.default_rng(1).random((200, 10)) < 0.1
    sets[:, 0] = np.isin(np.arange(200), named)
    return cohort_of(matrix, matrix[:, :20].sum(axis=1)), {"membership": sparse.csr_array(sets)}


@pytest.mark.parametrize(
    ("named", "gain", "verdict"),
    [
        (range(20), "better", "better"),
        (range(100, 120), "better", "unclear"),
        (range(20), "unclear", "unclear"),
    ],
)
def test_a_gain_over_no_prior_counts_only_if_shuffled_copies_fall_short(named, gain, verdict):
    cohort, prior_arrays = pathway_study(named)
    paired = {("joint", "shuffled"): "unclear", ("joint", "plain"): gain}
    assert (
        prior_verdicts(cohort, paired, {"joint": "plain"}, lambda model: prior_arrays)["verdict"].item()
        == verdict
    )


def test_a_prior_that_shuffling_cannot_change_beats_no_copy():
    cohort, _ = pathway_study([])
    assert shuffles_as_good(cohort, {"membership": sparse.csr_array(np.ones((200, 1)))}) == 79


def test_the_learning_curve_falls_from_the_outcomes_spread_to_its_noise():
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(200, 50))
    cohort = cohort_of(matrix, 100 + matrix.sum(axis=1) + rng.normal(size=200))
    curve = learning_curve(Samples.of(cohort), split_cohort(cohort, SplitsConfig(), "0"), "rmse")
    assert curve["samples"].tolist() == [40, 80, 120, 160]
    assert curve["score"].is_monotonic_decreasing
    assert 2.5 < curve["score"].iloc[0] < 51**0.5
    # Least squares with 50 features and 160 rows has an expected squared error of 1 + 50 / 109.
    assert curve["score"].iloc[-1] == pytest.approx((1 + 50 / 109) ** 0.5, rel=0.15)
