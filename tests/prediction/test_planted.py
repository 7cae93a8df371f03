"""What `evaluate` gives on new cohorts with a planted truth or with none, with covariates, groups and screens."""

import numpy as np
import pandas as pd
import pytest

from prediction.studies import fit_bundle
from priortab import InputError, load_model

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
DRUGS = {"alpha": -6.0, "beta": 0.0, "gamma": 1.0, "delta": 2.0}


def cohort(count, seed):
    """Ten markers of a hidden activity among 40, and outcomes that follow the activity, the stage or nothing."""
    rng, ids = np.random.default_rng(seed), pd.Index([f"c{seed}n{i}" for i in range(count)], name="sample")
    activity, stage = rng.normal(size=count), rng.integers(2, size=count)
    values = rng.normal(size=(count, 40)) * 0.3 + np.outer(activity, np.arange(40) < 10)
    sheet = {
        "activity": activity,
        "stage": stage,
        "size": 50 + 8 * activity + 6 * stage + 4 * rng.normal(size=count),
        "centred": activity + 0.5 * rng.normal(size=count),
        "by_stage": rng.exponential(3.0**-stage),
        "by_both": rng.exponential(3.0**-stage * 2.0**-activity),
        "died": (rng.random(count) < 0.95).astype(int),
    }
    return pd.DataFrame(values, ids).add_prefix("marker "), pd.DataFrame(sheet, ids)


TRAINING, NEW = cohort(150, 0), cohort(300, 1)


def saved(folder, sheet=TRAINING[1], responses=None, **experiment):
    matrices = {"blood": (TRAINING[0], "as_is")}
    return load_model(fit_bundle(folder, matrices, sheet, responses, identifiers="none", **experiment))


def covers(table, key, truth, column="metric"):
    row = table.set_index(column).loc[key]
    return row["low"] <= truth <= row["high"]


@pytest.fixture(scope="module")
def size(tmp_path_factory):
    return saved(tmp_path_factory.mktemp("size"), task="regression", target="size", covariates=["stage"])


def test_a_regression_with_a_covariate_finds_the_planted_error(size):
    scores = size.evaluate(*NEW, resamples=60).scores
    assert scores.set_index("metric").loc["rmse", "value"] == pytest.approx(4, rel=0.15)
    assert covers(scores, "pearson", (73 / 89) ** 0.5)
    shuffled = NEW[1].assign(size=np.random.default_rng(0).permutation(NEW[1]["size"]))
    scores = size.evaluate(NEW[0], shuffled, resamples=60).scores
    assert covers(scores, "pearson", 0) and covers(scores, "calibration_slope", 0)


@pytest.mark.parametrize(("time", "ratio"), [("by_stage", 1), ("by_both", 2)])
def test_adjusted_hazard_ratios_are_the_planted_ones(tmp_path, time, ratio):
    model = saved(tmp_path, task="survival", target={"time": time, "event": "died"}, covariates=["stage"])
    adjusted = model.evaluate(*NEW, resamples=1).hazard_ratios.query("adjusted")
    assert covers(adjusted, "risk score", ratio, "term") and covers(adjusted, "stage", 3, "term")


def test_a_second_biopsy_of_each_patient_adds_no_certainty(tmp_path):
    model = saved(tmp_path, TRAINING[1].assign(who=range(150)), task="regression", target="size", group="who")
    matrix, sheet = NEW[0][:40], NEW[1][:40].assign(who=range(1000, 1040))
    twice = [pd.concat([table, table.rename(index="{}b".format)]) for table in (matrix, sheet)]
    once, again = (model.evaluate(*tables, resamples=50).scores for tables in ((matrix, sheet), twice))
    np.testing.assert_allclose(again[["value", "low", "high"]], once[["value", "low", "high"]], atol=1e-3)


def screen(sheet, effect):
    noise = np.random.default_rng(len(sheet)).normal(size=(len(sheet), len(DRUGS)))
    wide = pd.DataFrame(
        list(DRUGS.values()) + effect * sheet[["activity"]].to_numpy() + noise, sheet.index, list(DRUGS)
    )
    return wide.rename_axis(columns="treatment").stack().rename("ln_ic50").reset_index()


def test_a_screen_is_judged_within_treatments_and_keeps_its_ranks_for_a_known_mix(tmp_path):
    model = saved(tmp_path, None, screen(TRAINING[1], 1), task="regression", target="ln_ic50")
    for effect, truth in ((1, 0.5**0.5), (0, 0)):
        scores = model.evaluate(NEW[0], responses=screen(NEW[1], effect), resamples=60).scores
        assert covers(scores, "pearson_within_treatment", truth)
    patchy = NEW[0][:30].copy()
    patchy.iloc[1, :30] = np.nan
    table = model.predict(patchy)
    assert table["sample"].tolist() == patchy.index.repeat(4).tolist() and table["rank"].isna().sum() == 4
    assert model.predict(NEW[0] + 3, standardise=True)["rank"].isna().all()
    assert model.predict(NEW[0] + 3, standardise=True, prevalence="training")["rank"].notna().all()
    potent = screen(NEW[1], 1).query("treatment == 'alpha'")
    assert model.evaluate(NEW[0], responses=potent, resamples=1).scores is not None


@pytest.mark.parametrize("factor", [100, 0.01])
@pytest.mark.parametrize("target", ["size", "centred"])
def test_labels_in_other_units_stop_the_scoring(tmp_path, target, factor):
    model, sheet = (
        saved(tmp_path, task="regression", target=target),
        NEW[1].assign(**{target: NEW[1][target] * factor}),
    )
    with pytest.raises(InputError, match=r"label seems to be in other units.*accept: \[label_units\]"):
        model.evaluate(NEW[0], sheet)
    assert model.evaluate(NEW[0], sheet, accept=["label_units"], resamples=1).scores is not None


def test_an_extreme_case_mix_is_not_taken_for_other_units(size):
    largest = NEW[1].nlargest(8, "size")
    assert size.evaluate(NEW[0].loc[largest.index], largest, resamples=1, tolerance=2).scores is not None


def test_one_stray_covariate_is_marked(tmp_path):
    model = saved(tmp_path, task="regression", target="centred", covariates=["size"])
    sheet = NEW[1][:40].copy()
    sheet.loc["c1n7", "size"] *= 10
    table = model.predict(NEW[0][:40], sheet)
    assert "c1n7" in table["sample"][table["unusual"]].tolist() and table["predicted"].notna().all()
