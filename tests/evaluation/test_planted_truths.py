"""The report's numbers, against planted truths and against noise, with covariates, batches, groups and screens."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import priortab
from cohorts import cohort_of, cross_validate, fitter_of
from priortab.analysis.genes.table import gene_tables
from priortab.config.decisions import DecisionsConfig
from priortab.config.splits import SplitsConfig
from priortab.evaluation.comparison import learned_from_features
from priortab.evaluation.decisions.hazards import SCORE
from priortab.evaluation.decisions.rule import RuleMaker
from priortab.evaluation.decisions.tables import decision_tables
from priortab.evaluation.design import split_cohort
from priortab.evaluation.ensemble import ensemble_fits
from priortab.evaluation.fits import Fit
from priortab.evaluation.scoring import Scorer
from priortab.evaluation.verdicts import ComparisonSettings, judge

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def followed(log_hazard, rng):
    death, censoring = rng.exponential(np.exp(-log_hazard)), rng.exponential(3, len(log_hazard))
    return np.column_stack([np.minimum(death, censoring), death <= censoring])


def screen_of(matrix, responses):
    """`responses` is (samples, drugs)."""
    sample, drug = np.divmod(np.arange(responses.size), responses.shape[1])
    names = np.array([f"D{number:02}" for number in range(responses.shape[1])])
    columns = {"sample": sample.astype(str), "position": sample, "group": sample, "treatment": names[drug]}
    cohort = cohort_of(np.zeros((responses.size, matrix.shape[1])), responses.ravel(), **columns)
    return replace(cohort, treatments={name: [name] for name in names}, matrix=matrix.astype(np.float32))


def decided(cohort, fits):
    maker, rows = RuleMaker(cohort, DecisionsConfig()), np.arange(len(cohort.table))
    rules = [maker.of_fit(fit, np.setdiff1d(rows, fit.arrays["test_rows"]), fits, True) for fit in fits]
    return decision_tables(cohort, maker, fits, rules, Scorer(cohort, fits).predictions(True, rules))


def noise_with(design, rng, patients=80):
    """Survival that the features say nothing more of, although they follow the covariate, batch or patient."""
    matrix, cause = rng.normal(size=(patients, 60)), rng.normal(size=patients)
    if design == "group":
        twice = np.arange(patients).repeat(2)
        matrix = matrix[twice] + 0.3 * rng.normal(size=(2 * patients, 60))
        return cohort_of(matrix, followed(0 * cause, rng)[twice], "survival", group=twice)
    cause = np.sign(cause) if design == "batch" else cause
    matrix[:, :20] += cause[:, None]
    return cohort_of(matrix, followed(cause, rng), "survival", **{design: cause})


@pytest.mark.parametrize("design", ["covariate:age", "batch", "group"])
def test_the_hazard_ratio_of_noise_is_centred_on_one_and_covers_it(design):
    lines = []
    for seed in range(15):
        cohort = noise_with(design, np.random.default_rng(seed))
        table = decided(cohort, cross_validate(fitter_of(cohort, "ridge")))["hazard_ratios"]
        lines.append(table[table["term"] == SCORE].iloc[-1])
    lines = pd.DataFrame(lines)
    assert ((lines["low"] < 1) & (lines["high"] > 1)).sum() >= 13
    assert abs(np.log(lines["hazard_ratio"]).mean()) < 0.13


def test_on_noise_those_given_higher_chances_survive_neither_more_nor_less():
    """Pooled over splits, the highest chances would go to the split that holds the early deaths."""
    gaps = []
    for seed in range(25):
        rng = np.random.default_rng(seed)
        cohort = cohort_of(rng.normal(size=(60, 30)), followed(np.zeros(60), rng), "survival")
        observed = decided(cohort, cross_validate(fitter_of(cohort, "ridge"), 5))["survival"]["observed"]
        gaps.append(observed.iloc[-1] - observed.iloc[1])
    assert abs(np.mean(gaps)) < 0.08


def test_the_score_and_a_covariate_each_keep_their_own_hazard_ratio():
    rng = np.random.default_rng(0)
    matrix, is_late = rng.normal(size=(600, 5)), rng.random(600) < 0.4
    target = followed(np.log(2) * matrix[:, 0] + np.log(3) * is_late, rng)
    cohort = cohort_of(matrix, target, "survival", **{"covariate:stage": np.where(is_late, "late", "early")})
    fits = [fit for model in ("ridge", "joint") for fit in cross_validate(fitter_of(cohort, model))]
    table = decided(cohort, fits + ensemble_fits(cohort, fits))["hazard_ratios"].query("adjusted")
    assert table["hazard_ratio"].tolist() == pytest.approx([2, 3] * 3, rel=0.15)


@pytest.mark.parametrize("task", ["survival", "regression"])
def test_a_genes_effect_is_for_its_deviation_within_batches_whatever_their_levels_and_gaps(task):
    rng = np.random.default_rng(0)
    matrix, batch = rng.normal(size=(900, 4)), np.arange(900) % 3
    target = 0.5 * matrix[:, 0] + batch + 0.3 * rng.normal(size=900)
    if task == "survival":  # the batches' hazards are not even proportional
        target = followed(0.5 * matrix[:, 0], rng)
        target[:, 0] **= 1 + batch
    matrix += 8.0 * batch[:, None]
    matrix[:20, 0] = np.nan
    top = gene_tables(cohort_of(matrix, target, task, batch=batch))["genes"].iloc[0]
    assert top["gene"] == "G0" and top["effect"] == pytest.approx(0.5, abs=0.07)


def test_noise_gives_no_gene_where_only_the_noisier_batch_has_cases():
    rng = np.random.default_rng(0)
    is_noisy = np.arange(120) < 40
    matrix = rng.normal(size=(120, 2000)) * np.where(is_noisy, 3, 1)[:, None]
    genes = gene_tables(
        cohort_of(matrix, (np.arange(120) < 20).astype(int), "classification", batch=is_noisy)
    )["genes"]
    assert (genes["p_value"] < 0.05).mean() == pytest.approx(0.05, abs=0.02) and genes["fdr"].min() > 0.05


def test_the_default_cut_off_finds_a_rare_class():
    rng = np.random.default_rng(0)
    is_case = np.arange(600) < 30
    matrix = rng.normal(size=(600, 40)) + 0.45 * is_case[:, None]
    cohort = cohort_of(matrix, is_case.astype(int), "classification")
    calls = decided(cohort, cross_validate(fitter_of(cohort, "ridge")))["calls"].set_index("measure")
    assert calls.loc[["sensitivity", "specificity"], "value"].min() > 0.75
    assert calls["saved_cutoff"].iloc[0] == pytest.approx(0.05, abs=0.005)


def test_picks_among_drugs_gain_nothing_on_noise():
    gains = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        cohort = screen_of(rng.normal(size=(60, 40)), rng.normal(size=(60, 4)))
        gains.append(decided(cohort, cross_validate(fitter_of(cohort, "joint")))["picks"])
    gains = pd.concat(gains)
    assert (gains["low"] > 0).mean() < 0.1 and (gains["high"] < 0).mean() < 0.1


def test_for_new_drugs_the_ensemble_follows_the_member_that_orders_samples_best():
    """The other member happens to guess the held-out drugs' potency, which the score of a screen ignores."""
    rng = np.random.default_rng(0)
    sensitivity, potency = rng.normal(size=(80, 1)), 3 * rng.normal(size=12)
    cohort = screen_of(sensitivity, sensitivity + potency + rng.normal(size=(80, 12)))
    split = split_cohort(cohort, SplitsConfig(unit="treatments", folds=3), "0")[0]
    scores = {"orders": sensitivity + 0 * potency, "lucky": potency + 0.5 * rng.normal(size=(80, 1))}
    fits = []
    for name, table in scores.items():
        arrays = {"test_rows": split.test, "test_scores": table.reshape(-1, 1)[split.test]}
        arrays |= {"validation_rows": split.validation}
        arrays |= {"validation_scores": table.reshape(-1, 1)[split.validation]}
        fits.append(Fit(name, "none", 0, 0, arrays))
    assert ensemble_fits(cohort, fits)[0].record["weights"]["orders"] > 0.8


def test_for_new_batches_the_ensemble_distrusts_a_member_that_knows_only_the_batch():
    rng = np.random.default_rng(0)
    batch, age = np.arange(400) % 8, rng.normal(size=400)
    matrix = rng.normal(size=(8, 30))[batch] + 0.3 * rng.normal(size=(400, 30))
    target = 1.5 * age + np.array([-2, 2] * 4)[batch] + 0.3 * rng.normal(size=400)
    cohort = cohort_of(matrix, target, batch=batch, **{"covariate:age": age})
    fitters = [
        replace(fitter_of(cohort, "ridge", inputs=name), name=name) for name in ("omics", "covariates")
    ]

    def weight_of_omics(method):
        splits = split_cohort(cohort, SplitsConfig(method=method), "0")[:4]
        fits = [fit for fitter in fitters for split in splits for fit in fitter.fit_split(split)]
        return np.mean([fit.record["weights"]["omics"] for fit in ensemble_fits(cohort, fits)])

    assert weight_of_omics("by_batch") < 0.3 and weight_of_omics("cross_validation") > 0.55


@pytest.mark.parametrize("is_screen", [False, True])
def test_no_result_depends_on_the_order_of_samples_or_rows(is_screen):
    rng = np.random.default_rng(0)
    matrix = pd.DataFrame(rng.normal(size=(40, 30)), [f"P{number}" for number in range(40)]).add_prefix("x")
    table = pd.DataFrame({"y": matrix["x0"] + rng.normal(size=40)})
    if is_screen:
        table = pd.concat([table.assign(treatment="A"), (-table).assign(treatment="B")])
        table = table.reset_index(names="sample")
    keys = {"target": "y", "models": ["ridge"], "importance": [], "verbose": False}
    keys |= {"lower_is_better": True} if is_screen else {}
    first, second = (
        priortab.study(
            matrix.sample(frac=1, random_state=seed),
            **{"responses" if is_screen else "samples": table.sample(frac=1, random_state=seed + 2)},
            **keys,
        )
        for seed in range(2)
    )
    for name in ("predictions", "intervals", "signal", "genes"):
        pd.testing.assert_frame_equal(getattr(first, name), getattr(second, name))


@pytest.mark.parametrize(("effect", "trusted"), [(0, set()), (1, {"joint"})])
def test_features_that_only_tell_known_samples_apart_are_no_finding_for_new_drugs(effect, trusted):
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(40, 100))
    sensitivity = effect * matrix[:, :1] + (1 - effect) * rng.normal(size=(40, 1))
    cohort = screen_of(matrix, sensitivity + rng.normal(size=(40, 12)))
    splits = split_cohort(cohort, SplitsConfig(unit="treatments", folds=3), "0")
    fitters = [replace(fitter_of(cohort, model), new_treatments=True) for model in ("naive", "joint")]
    fits = [fit for fitter in fitters for split in splits for fit in fitter.fit_split(split)]
    settings = ComparisonSettings("joint", ["joint"], unit="treatments")
    tables, summary = judge(cohort, splits, fits, Scorer(cohort, fits).metrics(), settings)
    assert summary["signal"] and learned_from_features(tables["comparison"]) == trusted
