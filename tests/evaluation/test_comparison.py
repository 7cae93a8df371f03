import numpy as np
import pandas as pd
import pytest

from priortab.evaluation.comparison import Evidence, compare, interval, samples_needed
from priortab.evaluation.ensemble import stack
from priortab.tasks import Regression

ENOUGH = Evidence(splits=5, held_out=100, test_to_train=0.25)


def verdicts(metric, evidence=ENOUGH):
    values = {
        ("ridge", "none"): [0.50, 0.61, 0.55, 0.70, 0.58],
        ("plato", "real"): [0.80, 0.90, 0.86, 0.99, 0.87],
        ("plato", "shuffled"): [0.85, 0.84, 0.90, 0.95, 0.88],
    }
    lines = [
        (*key, split, 0, metric, value) for key, each in values.items() for split, value in enumerate(each)
    ]
    metrics = pd.DataFrame(lines, columns=["model", "prior", "split", "seed", "metric", "value"])
    return compare(metrics, [metric], evidence).set_index(["model", "against"])["verdict"].to_dict()


def test_the_interval_is_nadeau_and_bengios():
    # t(0.975, 4) = 2.776; the variance of 1..5 is 2.5; sqrt((1/5 + 1/4) 2.5) = 1.0607.
    assert interval(np.arange(1.0, 6), 0.25) == pytest.approx((3 - 2.945, 3 + 2.945), abs=1e-3)


def test_verdicts_follow_the_paired_differences():
    expected = {("plato", "ridge"): "better", ("ridge", "plato"): "worse", ("plato", "shuffled"): "unclear"}
    assert verdicts("auroc") == expected


def test_a_lower_error_is_better():
    assert verdicts("rmse")["ridge", "plato"] == "better"


def test_too_few_held_out_samples_give_no_verdict():
    assert set(verdicts("auroc", Evidence(5, 6, 0.25)).values()) == {"unclear"}


@pytest.mark.parametrize(("metric", "most"), [("auroc", 3 + 2.945), ("rmse", 2.945 - 3)])
@pytest.mark.parametrize("scale", [0.001, 0.01])
def test_a_gain_is_negligible_if_its_whole_interval_is_small(metric, most, scale):
    scores = {"naive": np.full(5, 0.5), "ridge": 0.5 + scale * np.arange(1, 6)}
    metrics = pd.DataFrame(scores).reset_index(names="split").melt("split", var_name="model")
    (line,) = compare(metrics.assign(prior="none", seed=0, metric=metric), [metric], ENOUGH).itertuples()
    assert line.gain_at_most == pytest.approx(most * scale, abs=1e-5)
    assert line.negligible == (metric == "rmse" or scale == 0.001)


def test_the_samples_needed_are_those_of_a_z_test_with_80_percent_power():
    # A standard error of 0.05 at 100 samples is a standard deviation of 0.5, and (2.80 x 0.5 / 0.07)^2 = 400.
    assert samples_needed(100, 0.07, 1.96 * 0.05, 0.02) == 400
    # With no gain in sight, it is the least gain that matters which must be ruled out.
    assert samples_needed(100, 0.0, 1.96 * 0.05, 0.07) == 400


def test_the_ensemble_recovers_a_planted_mixture():
    scores = np.random.default_rng(0).normal(size=(3, 2000, 1))
    target = 0.7 * scores[0, :, 0] + 0.3 * scores[1, :, 0]
    assert stack(Regression(), scores, target, 2000) == pytest.approx([0.7, 0.3, 0], abs=0.03)


def test_many_splits_do_not_turn_a_lucky_useless_prior_into_a_better_one():
    """The real prior is one draw among the shuffled ones; over 50 splits, its luck would look like a gain."""
    rng, better = np.random.default_rng(0), 0
    for _ in range(100):
        difficulty = rng.normal(0, 0.01, 50)
        scores = {"real": difficulty + rng.normal(0, 0.05), "shuffled": difficulty + rng.normal(0, 0.05, 50)}
        metrics = pd.DataFrame(scores).rename_axis("split").reset_index().melt("split", var_name="prior")
        table = compare(
            metrics.assign(model="plato", seed=0, metric="auroc"), ["auroc"], Evidence(50, 99, 0.25)
        )
        better += table["verdict"][0] == "better"
    assert better <= 5


def test_luck_counts_only_where_it_exceeds_the_allowance_for_shared_rows():
    differences = np.arange(1.0, 6)
    assert interval(differences, 0.25, shared=0.6) == interval(differences, 0.25)
    # sqrt(2.5 / 5 + 3.5) = 2
    assert interval(differences, 0.25, shared=3.5) == pytest.approx((3 - 5.553, 3 + 5.553), abs=1e-3)
