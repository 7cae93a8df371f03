import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.metrics import concordance_index_censored
from sksurv.util import Surv

from prediction.studies import fit_bundle
from priortab import InputError, load_model
from priortab.prediction.calibration import calibration_table
from priortab.prediction.external import Labelled, metric_intervals
from priortab.tasks import Classification, Regression

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def values(result, subset="new"):
    return result.scores.query("subset == @subset").set_index("metric")["value"]


def test_class_scores_agree_with_scikit_learn_whatever_the_sheets_order_and_case(model, new):
    counts, sheet = new
    result = model.evaluate(counts, sheet.assign(status=sheet["status"].str.upper())[::-1], resamples=20)
    truth, chance = (sheet["status"] == "responder").to_numpy(), result.predictions["probability_responder"]
    logit = np.log(chance / (1 - chance)).to_frame()
    found = values(result)
    assert found["auroc"] == pytest.approx(roc_auc_score(truth, chance))
    assert found["brier"] == pytest.approx(brier_score_loss(truth, chance))
    slope = LogisticRegression(C=np.inf, tol=1e-8).fit(logit, truth).coef_.item()
    assert found["calibration_slope"] == pytest.approx(slope, rel=0.01)
    assert result.scores.eval("low < value < high").all()


def test_survival_scores_agree_with_scikit_survival(tmp_path, trained, new):
    target = {"time": "months", "event": "died"}
    matrices = {"expression": (trained[0], "counts")}
    model = load_model(fit_bundle(tmp_path, matrices, trained[1], task="survival", target=target))
    result = model.evaluate(*new, resamples=5)
    risk, outcome = result.predictions[["predicted"]], Surv.from_dataframe("died", "months", new[1])
    concordance = concordance_index_censored(outcome["died"], outcome["months"], risk["predicted"])[0]
    assert values(result)["c_index"] == pytest.approx(concordance) and concordance > 0.6
    slope = CoxPHSurvivalAnalysis().fit(risk, outcome).coef_.item()
    assert values(result)["calibration_slope"] == pytest.approx(slope, rel=0.01)
    assert result.calibration[["predicted", "observed"]].sum().tolist() == pytest.approx(
        [outcome["died"].sum()] * 2
    )


def test_intervals_resample_whole_units():
    rng = np.random.default_rng(0)
    errors, unit = rng.normal(size=40).repeat(10), np.arange(40).repeat(10)
    table = metric_intervals(Labelled(Regression(), errors[:, None], np.zeros(400), unit), 200)
    bias = table.set_index("metric").loc["bias"]
    assert bias["high"] - bias["low"] == pytest.approx(2 * 1.96 * errors.std() / np.sqrt(40), rel=0.2)


def test_true_probabilities_lie_on_the_diagonal():
    rng = np.random.default_rng(0)
    chance = rng.uniform(0.02, 0.98, 5000)
    scores = np.log(np.column_stack([1 - chance, chance]))
    table = calibration_table(
        Classification(("no", "yes")), scores, (rng.random(5000) < chance).astype(int), np.arange(5000)
    )
    assert table["rows"].tolist() == [500] * 10
    np.testing.assert_allclose(table["observed"], table["predicted"], atol=0.06)


def test_training_samples_are_found_and_kept_out_of_the_new_subset(model, trained, new):
    resequenced = np.random.default_rng(0).binomial(trained[0][2:3], 0.5)
    again = pd.DataFrame(resequenced, ["renamed"], trained[0].columns)
    counts = pd.concat([trained[0][:1], new[0][:1].set_axis(["t1"]), again, new[0][1:]])
    sheet = pd.DataFrame({"status": [*trained[1]["status"][:3], *new[1]["status"][1:]]}, counts.index)
    with pytest.warns(UserWarning, match="3 of 62 samples match a training sample"):
        result = model.evaluate(counts, sheet, resamples=2)
    assert result.predictions["in_training"].tolist() == ["ID, profile", "ID", "profile"] + ["no"] * 59
    assert dict(zip(result.scores["subset"], result.scores["samples"], strict=True)) == {"new": 59, "all": 62}


def test_another_biopsy_of_a_training_patient_is_found(tmp_path, trained, new):
    sheet = trained[1].assign(patient=[f"P{i // 2}" for i in range(80)])
    model = load_model(fit_bundle(tmp_path, {"expression": (trained[0], "counts")}, sheet, group="patient"))
    patients = pd.DataFrame({"patient": ["P3", "P900", None]}, new[0].index[:3])
    assert model.predict(new[0][:3], patients)["in_training"].tolist() == ["group", "no", "no"]


def test_labels_under_another_heading_are_used_once_named(model, new):
    sheet = new[1].rename(columns={"status": "outcome"})
    with pytest.warns(UserWarning, match="no column status was given"):
        assert model.evaluate(new[0], sheet).scores is None
    renamed = model.evaluate(new[0], sheet, target="outcome", resamples=2)
    pd.testing.assert_frame_equal(renamed.scores, model.evaluate(*new, resamples=2).scores)
    with pytest.raises(InputError, match='did you mean "outcome"'):
        model.evaluate(new[0], sheet, target="outcom")


def test_labels_that_the_model_does_not_know_stop_the_scoring_and_missing_ones_do_not(model, new):
    rest = new[1]["status"][10:].tolist()
    with pytest.raises(InputError, match=r"and not partial \(10 rows\)"):
        model.evaluate(new[0], new[1].assign(status=["partial"] * 10 + rest))
    result = model.evaluate(new[0], new[1].assign(status=["not reported"] * 10 + rest), resamples=2)
    assert result.scores["samples"].eq(50).all()


def test_too_few_labels_give_predictions_without_scores(model, new):
    with pytest.warns(UserWarning, match="at least 5 labelled samples"):
        result = model.evaluate(new[0][:2], new[1])
    assert result.scores is None and len(result.predictions) == 2


@pytest.mark.parametrize("negatives", [["III"], ["III", "IV"]])
def test_labels_that_training_joined_into_the_positive_class_count_as_positive(
    tmp_path, trained, new, negatives
):
    def staged(sheet):
        early, late = (np.resize(names, len(sheet)) for names in (["I", "II"], negatives))
        return sheet.assign(status=np.where(sheet["status"] == "responder", early, late))

    matrices = {"expression": (trained[0], "counts")}
    model = load_model(fit_bundle(tmp_path, matrices, staged(trained[1]), positive=["i", "II"]))
    result = model.evaluate(new[0], staged(new[1]), resamples=1)
    expected = roc_auc_score(new[1]["status"] == "responder", result.predictions["probability_I or II"])
    assert values(result)["auroc"] == pytest.approx(expected)
