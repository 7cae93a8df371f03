"""Decisions, from a study's held-out rows to its saved model's predictions for a new cohort."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

import priortab
from priortab import InputError
from priortab.data.export import read_tsv
from priortab.prediction.output import write_prediction
from priortab.prediction.saved import SavedModel

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
SURVIVAL = {"target": "months", "event": "died"}


def cohort(count, seed=0, prefix="S"):
    """x0 to x3 follow an activity. Its log hazard ratio is 1, and that of ten years of age 0.3."""
    rng, ids = np.random.default_rng(seed), [f"{prefix}{i}" for i in range(count)]
    activity, age, values = rng.normal(size=count), rng.normal(60, 10, count), rng.normal(size=(count, 20))
    values[:, :4] = activity[:, None] + 0.3 * values[:, :4]
    hazard, noisy = np.exp(activity + 0.03 * (age - 60)) / 40, activity + 0.6 * rng.normal(size=count)
    death, censoring = rng.exponential(1 / hazard), rng.uniform(0, 150, count)
    sheet = {"activity": activity, "age": age, "hazard": hazard, "status": np.where(noisy > 0, "yes", "no")}
    sheet |= {"grade": np.array(["low", "NA", "high"])[np.digitize(noisy, [-0.5, 0.5])]}
    sheet |= {"months": np.minimum(death, censoring), "died": (death <= censoring).astype(int)}
    return pd.DataFrame(values, ids).add_prefix("x"), pd.DataFrame(sheet, ids)


def study(matrix, sheet, **keys):
    columns = [*map(keys.get, {"target", "event"} & keys.keys()), *keys.get("covariates", [])]
    keys = {"models": ["ridge"], "importance": [], "verbose": False} | keys
    return priortab.study(matrix, sheet[columns], **keys)


def reopened(result, folder):
    return priortab.load_model(result.save(folder / "model"))


@pytest.fixture(scope="module")
def new():
    return cohort(1500, seed=1, prefix="N")


@pytest.mark.parametrize(
    ("wanted", "models"),
    [("sensitivity", ["ridge", "joint", "ensemble"]), ("specificity", {"ridge": {"penalty": 0.1}})],
)
def test_the_wanted_share_is_reached_on_held_out_rows_and_in_a_new_cohort(wanted, models, new, tmp_path):
    result = study(*cohort(300), target="status", cutoff={wanted: 0.95}, models=models)
    name = list(models)[-1]
    held_out = result.calls.set_index(["model", "measure"]).loc[name, wanted]
    assert held_out["value"] == pytest.approx(0.95, abs=0.05) and abs(held_out["cutoff"] - 0.5) > 0.1
    model = priortab.load_model(result.save(tmp_path / "model", name))
    found = model.evaluate(*new, resamples=1)
    line, table = found.calls.set_index("measure").loc[wanted], found.predictions
    assert line["cutoff"] == held_out["saved_cutoff"] and line["value"] == pytest.approx(0.95, abs=0.04)
    assert (table["predicted"] == "yes").equals(table["probability_yes"] > line["cutoff"])
    among = table[table["observed"] == ("yes" if wanted == "sensitivity" else "no")]
    assert line["value"] == (among["predicted"] == among["observed"]).mean()


def test_each_of_several_classes_is_called_against_the_rest_even_one_named_na(new, tmp_path):
    matrix, sheet = cohort(200)
    sheet["grade"].to_csv(tmp_path / "sheet.csv", index_label="sample")
    given = {"path": tmp_path / "sheet.csv", "not_missing": ["NA"]}
    keys = {"target": "grade", "cutoff": {"sensitivity": 0.9}, "models": ["ridge"], "importance": []}
    model = reopened(priortab.study(matrix, given, **keys, verbose=False), tmp_path)
    new[1]["grade"].to_csv(tmp_path / "new.csv", index_label="sample")
    found = model.evaluate(new[0], tmp_path / "new.csv", resamples=1, explain=True, top_genes=1)
    lines = found.calls.query("measure == 'sensitivity'").set_index("class")
    assert lines["rows"].to_dict() == new[1]["grade"].value_counts().to_dict()
    assert lines["value"].mean() == pytest.approx(0.9, abs=0.05) and lines["value"].min() > 0.8
    table = found.predictions
    assert lines.loc["NA", "right"] == table["called_NA"][table["observed"] == "NA"].sum()
    for _ in range(2):  # an earlier prediction is known again, and replaced
        write_prediction(found, tmp_path / "out.tsv")
    assert set(read_tsv(tmp_path / "out.explanations.tsv", ("class",))["class"]) == {"low", "NA", "high"}


def test_swapped_labels_are_named_as_confidently_wrong(tmp_path):
    matrix, sheet = cohort(150)
    swapped = [sheet["activity"].idxmax(), sheet["activity"].idxmin()]
    sheet.loc[swapped, "status"] = ["no", "yes"]
    result = study(matrix, sheet, target="status")
    assert set(result.mistakes["sample"][:2]) == set(swapped)
    assert (
        f"held-out samples: {result.mistakes['sample'][0]}, "
        in result.report(tmp_path / "r.html").read_text()
    )


@pytest.fixture(scope="module")
def survival():
    models = ["ridge", "joint", "ensemble"]
    return study(*cohort(400), **SURVIVAL, covariates=["age"], horizon=24, models=models)


@pytest.mark.parametrize("name", ["ridge", "ensemble"])
def test_survival_probabilities_are_the_planted_ones_at_any_time(survival, name, new, tmp_path):
    model = priortab.load_model(survival.save(tmp_path / "model", name))
    for horizon, options in {24: {}, 60: {"horizon": 60}}.items():
        found = model.evaluate(*new, resamples=1, **options)
        errors = found.predictions["survival_probability"] - np.exp(-horizon * new[1]["hazard"].to_numpy())
        assert errors.abs().mean() < 0.06 and set(found.survival["horizon"]) == {horizon}
        np.testing.assert_allclose(found.survival["predicted"], found.survival["observed"], atol=0.08)
    held_out = survival.survival.query("model == @name")
    np.testing.assert_allclose(held_out["predicted"], held_out["observed"], atol=0.12)
    with pytest.raises(InputError, match="followed to 730"):
        model.predict(*new, horizon=730)
    assert len(json.loads((tmp_path / "model" / "decisions.json").read_text())["baseline"]["times"]) <= 22


def test_hazard_ratios_recover_the_planted_ones(survival, new):
    held_out = survival.hazard_ratios.query("model == 'ridge' and not adjusted").set_index("term")
    assert held_out.loc["risk score", "low"] < np.exp(1) < held_out.loc["risk score", "high"]
    external = survival.evaluate(*new, resamples=1).hazard_ratios.query("adjusted").set_index("term")
    assert external.loc["risk score", "hazard_ratio"] == pytest.approx(np.exp(1), rel=0.15)
    assert external.loc["age", "hazard_ratio"] == pytest.approx(np.exp(0.03), abs=0.007)


def test_an_ensembles_explanations_add_up_from_one_baseline(survival, new):
    matrix, sheet = (each[:30] for each in new)
    table = survival.explain(matrix, sheet, model="ensemble", top_genes=3)
    totals = table.groupby("sample", sort=False)["contribution"].sum()
    np.testing.assert_allclose(
        totals, survival.predict(matrix, sheet, model="ensemble")["predicted"], atol=1e-6
    )
    assert np.ptp(table.query("kind == 'baseline'")["contribution"]) < 1e-5
    ages = table.query("kind == 'covariate'")["contribution"]
    assert np.polyfit(sheet["age"], ages, 1)[0] == pytest.approx(0.03, abs=0.015)
    assert table.query("kind == 'feature'")["feature"].isin(["x0", "x1", "x2", "x3"]).mean() > 0.7


def test_a_linear_contribution_is_what_is_lost_when_the_gene_is_made_average(new):
    matrix, sheet = cohort(80)
    result, one = study(matrix, sheet, target="status"), new[0][:1]
    top = result.explain(one).iloc[0]
    panel = result.evaluate(one, model="signature", explain=True)
    assert panel.explanations["contribution"].sum() == pytest.approx(
        logit(panel.predictions["probability_yes"][0])
    )
    average = one.assign(**{top["feature"]: matrix[top["feature"]].mean()})
    before, after = (logit(result.predict(each)["probability_yes"][0]) for each in (one, average))
    assert top["contribution"] == pytest.approx(before - after, abs=1e-5)
    assert result.predict(one, explain=True)["moved_by"][0].startswith(
        f"{top['feature']} {before - after:+.2g}"
    )
    with pytest.raises(InputError, match="is for survival"):
        result.predict(one, horizon=12)


def responses(sheet, seed):
    """Lower is better. `strong` is the most potent, but `targeted` beats it where the activity is above 1."""
    wide = pd.DataFrame({"strong": 0.0, "targeted": 2 - 2 * sheet["activity"], "weak": 6 + sheet["activity"]})
    wide += 0.2 * np.random.default_rng(seed).normal(size=wide.shape)
    return wide.rename_axis(index="sample", columns="treatment").stack().rename("auc").reset_index()


def test_a_screens_picks_gain_what_was_planted(new, tmp_path):
    matrix, sheet = cohort(200)
    keys = {"target": "auc", "lower_is_better": True, "models": ["joint"], "importance": [], "verbose": False}
    result = priortab.study(matrix, responses=responses(sheet, 0), **keys)
    line = result.picks.set_index(["model", "measure"]).loc["joint", "outcome"]
    assert line["gain"] == pytest.approx(np.maximum(2 * sheet["activity"] - 2, 0).mean(), abs=0.04)
    assert line["low"] > 0 and abs(line["baseline"]) < 0.05
    assert result.answers.loc["Do its picks beat the most potent drug?", "answer"] == "Yes"
    first = result.selective_treatments.query("model == 'joint' and rank == 1").set_index("sample")[
        "treatment"
    ]
    assert set(first[sheet.index[sheet["activity"] > 0.7]]) == {"targeted"}
    assert set(first[sheet.index[sheet["activity"] < -0.7]]) == {"weak"}
    found = reopened(result, tmp_path).evaluate(new[0][:50], explain=True)
    table = found.predictions.set_index(["treatment", "sample"])
    truth = new[1]["activity"][:50]
    assert (table.loc["targeted", "selectivity"] - truth).abs().mean() < 0.2
    totals = found.explanations.groupby(["treatment", "sample"])["contribution"].sum()
    np.testing.assert_allclose(totals[table.index], table["predicted"], atol=1e-6)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"target": "status", "cutoff": {"sensitivity": 90}}, "cutoff.sensitivity: should be less than 1"),
        ({"target": "status", "cutoff": {"sensitivity": 0.9, "specificity": 0.9}}, "keep one"),
        ({"target": "activity", "cutoff": 0.3}, "cutoff is for classification"),
        ({"target": "status", "horizon": 12}, "horizon is for survival"),
        (SURVIVAL | {"horizon": 1825}, "too few training samples were followed to 1825"),
    ],
)
def test_a_key_that_cannot_be_met_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        study(*cohort(60), **keys)


def test_a_held_out_chance_of_survival_does_not_depend_on_other_held_out_samples():
    """With its penalty given, ridge makes no inner fits of its own to take the baseline hazard from."""
    matrix, sheet = cohort(80)
    keys = SURVIVAL | {"models": {"ridge": {"penalty": 0.1}}, "signature": "none"}
    before = study(matrix, sheet, **keys).predictions.query("model == 'ridge' and split == 0")
    changed, *others = before["sample"]
    matrix.loc[changed, "x0":"x3"] += 3
    after = study(matrix, sheet, **keys).predictions.query("model == 'ridge' and split == 0")
    chances = [each.set_index("sample")["survival_probability"] for each in (before, after)]
    assert chances[1][changed] < chances[0][changed]
    pd.testing.assert_series_equal(chances[0][others], chances[1][others])


def test_models_joined_by_hand_keep_the_default_cut_off():
    matrix, sheet = cohort(100)
    sheet["status"] = np.where(sheet["activity"] > 1.2, "yes", "no")
    result = study(matrix, sheet, target="status", models=["ridge", "joint"], signature="none")
    members = [result.model(name) for name in ("ridge", "joint")]
    joined = SavedModel.join(members, {"ridge": 0.5, "joint": 0.5})
    assert joined.rule.cutoff("yes") == pytest.approx((sheet["status"] == "yes").mean(), abs=0.01)
