"""Intervals, cut-offs, hazards and picks, against R's survival 3.5, other libraries and hand calculations."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cohorts import cohort_of, fitter_of
from planted import outcome
from priortab.config.decisions import CutoffConfig, DecisionsConfig
from priortab.config.splits import SplitsConfig
from priortab.errors import InputError
from priortab.evaluation.decisions import intervals, outcomes, picks
from priortab.evaluation.decisions.baseline import Baseline, follow_up
from priortab.evaluation.decisions.hazards import CoxTable
from priortab.evaluation.decisions.rule import Rule, choose_cutoff
from priortab.evaluation.design import split_cohort
from priortab.stages.analyses.scores import score as score_stage
from priortab.stages.fitting import fit as fit_stage
from priortab.tasks import Classification, Regression, Survival

RATIO = ["hazard_ratio", "low", "high", "p_value"]


@pytest.fixture
def patients():
    """60 rows with tied times and one missing age, by formulas that R repeats. `family` joins rows in threes."""
    i = np.arange(1, 61)
    family, risk = (i - 1) // 3, np.sin(i)
    table = {"predicted": risk, "group": i, "family": family, "drug": i % 3, "event": i % 5 != 0}
    table["observed"] = 1 + np.floor((i * 13 % 17 + family % 5 * 4) * np.exp(-0.6 * risk))
    table["age"] = np.where(i == 7, np.nan, 40 + i * 7 % 31)
    return pd.DataFrame(table | {"site": np.array(["lung", "skin", "lung", "gut"])[i % 4]})


def hazard_ratios(rows, covariates):
    return CoxTable(rows, covariates).with_score(rows["predicted"].to_numpy())


def test_hazard_ratios_are_those_of_coxph(patients):
    table = hazard_ratios(patients, patients[["age", "site"]])
    np.testing.assert_allclose(table[RATIO].iloc[0], [2.59283356, 1.76075726, 3.81812191, 1.399164e-6], 1e-5)
    adjusted = table[table["adjusted"]]
    assert adjusted["comparison"].tolist()[1:] == ["per unit", "gut against lung", "skin against lung"]
    assert set(adjusted["rows"]) == {59}
    expected = [
        [2.641211822, 1.772892135, 3.93481349, 1.79363233e-06],
        [0.988990162, 0.958131820, 1.02084235, 0.493647957],
        [1.127035661, 0.542972086, 2.33936405, 0.748240189],
        [1.048637240, 0.519046721, 2.11857626, 0.894700681],
    ]
    np.testing.assert_allclose(adjusted[RATIO], expected, 1e-5)


def test_groups_and_treatments_are_coxphs_cluster_and_strata(patients):
    screen = patients.assign(group=patients["family"], treatment=patients["drug"])
    table = hazard_ratios(screen, patients[["age", "site"]]).query("adjusted")
    expected = [
        [2.858642218, 1.683918088, 4.85286986, 0.000100273536],
        [0.995114062, 0.969883083, 1.02100141, 0.708557083346],
        [1.600789007, 0.854750006, 2.99798237, 0.141641441607],
        [1.412883992, 0.690845724, 2.88956146, 0.343726751474],
    ]
    # R was given the risk over its pooled standard deviation, and the table has the one within strata.
    risk = screen["predicted"]
    within = np.sqrt(((risk - risk.groupby(screen["drug"]).transform("mean")) ** 2).sum() / 57)
    expected[0][:3] = np.power(expected[0][:3], within / risk.std())
    np.testing.assert_allclose(table[RATIO], expected, 1e-5)


def test_a_level_with_no_event_gets_no_ratio_and_spoils_no_other(patients):
    covariates = pd.DataFrame({"arm": np.where(patients["event"], "usual", "cured"), "constant": 1.0})
    table = hazard_ratios(patients, covariates).set_index("term")
    assert "constant" not in table.index and table.loc["arm", RATIO].isna().all(axis=None)
    assert table.loc["risk score", RATIO].notna().all(axis=None)


@pytest.mark.parametrize(
    ("group", "low", "high"), [("group", 0.471961783, 0.720422908), ("family", 0.447433964, 0.736271707)]
)
def test_kaplan_meier_and_its_interval_are_survfits(patients, group, low, high):
    found = intervals.surviving(
        patients[["observed", "event"]].to_numpy(float), 15, patients[group].to_numpy()
    )
    np.testing.assert_allclose(found, [0.608837209, low, high], 1e-6)


def test_survival_beyond_the_follow_up_is_unknown():
    assert np.isnan(intervals.surviving(np.array([[1.0, 1], [2, 0]]), 3, np.arange(2)).value)


@pytest.mark.parametrize("hits", [0, 17, 20])
def test_a_share_has_wilsons_interval_and_copies_of_a_patient_do_not_narrow_it(hits):
    is_hit = np.arange(20) < hits
    expected = stats.binomtest(hits, 20).proportion_ci(method="wilson")
    np.testing.assert_allclose(intervals.share(is_hit, np.arange(20))[1:], expected, atol=1e-9)
    copied = intervals.share(is_hit.repeat(5), np.arange(20).repeat(5))
    np.testing.assert_allclose(copied[1:], expected, atol=0.01)


def test_the_four_figures_by_hand():
    observed, called = list("yyyynnnnnn"), list("yyynyynnnn")
    table = pd.DataFrame({"observed": observed, "predicted": called, "group": range(10)})
    found = outcomes.calls(table, Classification(("n", "y")), Rule()).set_index("measure")
    assert found["value"].to_dict() == {
        "sensitivity": 3 / 4,
        "specificity": 4 / 6,
        "ppv": 3 / 5,
        "npv": 4 / 5,
    }


@pytest.mark.parametrize(("wanted", "expected"), [("sensitivity", 0.1), ("specificity", 0.9)])
def test_a_cut_off_gives_new_samples_the_wanted_share_on_average(wanted, expected):
    """For uniform scores, the cut-off is itself the share that falls below it."""
    rng, is_member = np.random.default_rng(0), np.arange(50) < 25
    cutoffs = [choose_cutoff(rng.random(50), is_member, CutoffConfig(**{wanted: 0.9})) for _ in range(1000)]
    assert np.mean(cutoffs) == pytest.approx(expected, abs=0.006)


def test_tied_scores_fall_on_the_wanted_side():
    tied, is_member = np.full(10, 0.4), np.arange(10) < 5
    assert choose_cutoff(tied, is_member, CutoffConfig(sensitivity=0.9)) < 0.4
    assert choose_cutoff(tied, is_member, CutoffConfig(specificity=0.9)) >= 0.4


def test_the_baseline_is_the_planted_one_and_breslows():
    from sksurv.linear_model.coxph import BreslowEstimator

    rng = np.random.default_rng(0)
    risk = rng.normal(size=4000)
    death, censoring = rng.exponential(50 * np.exp(-risk)), rng.uniform(0, 120, 4000)
    target = np.column_stack([np.minimum(death, censoring), death <= censoring])
    baseline, new = Baseline.fit(target, risk, 7.0, *follow_up(target, 36)), np.array([-1.0, 0, 1])
    np.testing.assert_allclose(baseline.survival(new + 7), np.exp(-36 / 50 * np.exp(new)), atol=0.02)
    curves = BreslowEstimator().fit(risk, target[:, 1] > 0, target[:, 0]).get_survival_function(new)
    np.testing.assert_allclose(baseline.survival(new + 7), [curve(36) for curve in curves], atol=0.01)
    assert len(baseline.times) <= 22 and not np.isin(baseline.times, target[:, 0]).any()


@pytest.mark.parametrize(("unit", "horizon"), [(1, 50), (30.4, 1500), (1 / 12, 4), (0.001, 0.05)])
def test_the_default_horizon_is_a_round_time_that_half_reach(unit, horizon):
    target = np.column_stack([unit * np.arange(1, 108), np.ones(107)])
    assert follow_up(target, None)[0] == horizon
    with pytest.raises(InputError, match="too few training samples were followed to"):
        follow_up(target, unit * 105)


def test_the_gain_of_a_pick_by_hand():
    """Lower is better. A is the most potent; S3 was not tested with it, and S4 had no choice."""
    lines = [
        ("S1", "A", 1, 2), ("S1", "B", 0, 1), ("S2", "A", 1, 1), ("S2", "B", 5, 2),
        ("S3", "B", 2, 2), ("S3", "C", 6, 1), ("S4", "C", 9, 1),
    ]  # fmt: skip
    table = pd.DataFrame(lines, columns=["sample", "treatment", "outcome", "rank"])
    table = table.assign(
        split=0, group=table["sample"], potency=table["treatment"].map({"A": 3, "B": 2, "C": 1})
    )
    found = picks.picks(table.assign(selectivity=0.0), -1, True).set_index("measure")
    interval = stats.ttest_1samp([1, 0, -4], 0).confidence_interval()
    np.testing.assert_allclose(found.loc["outcome"], [3, 7 / 3, 4 / 3, -1, *interval])
    np.testing.assert_allclose(found.loc["best_treatment", ["value", "baseline"]], [2 / 3, 2 / 3])


def test_censoring_before_the_horizon_is_no_mistake():
    table = pd.DataFrame({"sample": list("abcde"), "observed": [2, 2, 20, 20, 2], "event": [1, 0, 1, 0, 1]})
    table = table.assign(horizon=10, survival_probability=[0.9, 0.1, 0.05, 0.9, 0.7])
    assert outcomes.mistakes(table, Survival())["sample"].tolist() == ["c", "a"]


def test_a_value_is_a_mistake_by_its_own_treatments_errors():
    errors = np.r_[np.tile([-1.0, 1], 10), 8, np.tile([-10.0, 10], 10)]
    table = pd.DataFrame({"sample": range(41), "treatment": ["A"] * 21 + ["B"] * 20, "observed": errors})
    assert outcomes.mistakes(table.assign(predicted=0.0), Regression())["sample"].tolist() == [20]


@pytest.mark.parametrize("task", ["classification", "survival"])
@pytest.mark.parametrize("settings", [{}, {"penalty": 0.1}], ids=["chosen", "given"])
def test_no_test_label_reaches_a_splits_calls_or_chances(task, settings):
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(90, 8))
    cohort = cohort_of(matrix, outcome(task, 2 * matrix[:, 0], 2, rng), task)
    split = split_cohort(cohort, SplitsConfig(folds=3), "0")[0]
    decisions = {"horizon": 20} if task == "survival" else {"cutoff": {"sensitivity": 0.95}}

    def decided(changed):
        table = cohort.table.copy()
        table.loc[changed, "target"] = table.loc[changed, "target"].to_numpy()[::-1]
        own = replace(cohort, table=table)
        fits = fit_stage(fitter_of(own, "ridge", settings=settings), [split], 1, False, True)["fits"]
        tables = score_stage(own, fits, [split], DecisionsConfig(**decisions), [])
        return tables["calls"]["cutoff"] if cohort.classes else tables["predictions"]["survival_probability"]

    assert decided(split.test).equals(decided([])) and not decided(split.validation).equals(decided([]))
