"""Calls, probabilities, chances of survival and values never rest on an assumed case mix."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sksurv.nonparametric import kaplan_meier_estimator

from prediction.studies import fit_bundle, tumours
from priortab import InputError, load_model
from priortab.evaluation.decisions.baseline import Baseline
from priortab.evaluation.decisions.rule import Rule

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
COUNTS, SHEET = tumours(400, seed=2, prefix="N")
# Few of these respond, and all were measured by another protocol.
LOW = SHEET[SHEET["activity"] < 0.1][:150]
OTHER = (COUNTS.loc[LOW.index] * np.random.default_rng(5).lognormal(0, 1.2, 300)).round()
RESPONDS = (LOW["status"] == "responder").to_numpy()


def saved(folder, trained, sheet=None, **experiment):
    sheet = trained[1] if sheet is None else sheet
    return load_model(fit_bundle(folder, {"expression": (trained[0], "counts")}, sheet, **experiment))


def test_without_a_case_mix_only_the_order_is_given(model):
    with pytest.warns(UserWarning, match=r"left empty; give the share of \"responder\" as --prevalence"):
        table = model.predict(OTHER, standardise=True)
    assert table[["predicted", "probability_responder", "probability_other"]].isna().all(axis=None)
    assert roc_auc_score(RESPONDS, table["score"]) > 0.7


def test_labels_of_one_class_do_not_tell_the_level(model):
    result = model.evaluate(OTHER[~RESPONDS], LOW, standardise=True, resamples=2)
    assert result.predictions["predicted"].isna().all()
    assert result.calls is None and result.calibration is None
    assert "accuracy" not in set(result.scores["metric"])


def test_a_stated_prevalence_is_the_mean_probability_and_beats_an_assumed_one(model):
    stated, assumed = (
        model.predict(OTHER, standardise=True, prevalence=share)["probability_responder"]
        for share in (RESPONDS.mean(), "training")
    )
    assert stated.mean() == pytest.approx(RESPONDS.mean(), abs=1e-4) and assumed.mean() > 2 * RESPONDS.mean()
    assert np.mean((stated - RESPONDS) ** 2) < 0.6 * np.mean((assumed - RESPONDS) ** 2)


def test_a_cutoff_keeps_its_calls_on_the_other_platform(model, trained):
    model = replace(model, rule=Rule({"responder": (trained[1]["status"] == "responder").mean()}))
    same = model.predict(COUNTS.loc[LOW.index])["predicted"]
    other = model.predict(OTHER, standardise=True, prevalence=RESPONDS.mean())["predicted"]
    assumed = model.predict(OTHER, standardise=True, prevalence="training")["predicted"]
    assert (other == same).mean() > (assumed == same).mean() + 0.1


def test_a_few_labels_set_the_level_and_are_not_scored_for_it(model):
    labels = pd.concat([LOW[RESPONDS][:2], LOW[~RESPONDS][:12]])
    result = model.evaluate(OTHER, labels.reindex(LOW.index), standardise=True, resamples=2)
    assert result.predictions["probability_responder"].mean() == pytest.approx(RESPONDS.mean(), abs=0.1)
    assert "14 labelled samples" in result.warnings[0] and "bias" not in set(result.scores["metric"])


def test_values_that_score_the_same_unstandardised_show_a_like_mix(model):
    assert model.predict(COUNTS, standardise=True)["predicted"].notna().all()
    assert model.predict(COUNTS.loc[LOW.index], standardise=True)["predicted"].isna().all()


def test_an_explanation_adds_up_to_the_recalibrated_score(model):
    result = model.evaluate(OTHER[:20], standardise=True, prevalence=0.1, explain=True)
    odds = np.exp(result.explanations.groupby("sample", sort=False)["contribution"].sum())
    np.testing.assert_allclose(odds / (1 + odds), result.predictions["probability_responder"], atol=1e-4)


def test_each_of_several_classes_gets_its_stated_share(tmp_path, trained):
    grade = pd.qcut(trained[1]["activity"], 3, ["low", "mid", "high"]).astype(str)
    model = saved(tmp_path, trained, trained[1].assign(status=grade))
    assert model.predict(OTHER, standardise=True).filter(like="score_").shape == (150, 3)
    table = model.predict(OTHER, standardise=True, prevalence={"low": 0.6, "mid": 0.35})
    means = table[["probability_low", "probability_mid", "probability_high"]].mean()
    np.testing.assert_allclose(means, [0.6, 0.35, 0.05], atol=1e-4)
    with pytest.raises(InputError, match='no class "Lo"; did you mean "low"'):
        model.predict(OTHER, standardise=True, prevalence={"Lo": 0.6, "mid": 0.35})


def test_a_regressions_level_comes_from_labels_or_a_stated_mean(tmp_path, trained):
    model, mean = saved(tmp_path, trained, task="regression", target="activity"), LOW["activity"].mean()
    assert mean < -0.6 and model.predict(OTHER, standardise=True)["predicted"].isna().all()
    stated = model.predict(OTHER, standardise=True, mean_outcome=mean)
    labelled = model.predict(OTHER, LOW[:10].reindex(LOW.index), standardise=True)
    assert stated["predicted"].mean() == pytest.approx(mean, abs=1e-4)
    assert labelled["predicted"].mean() == pytest.approx(mean, abs=0.3)


def test_chances_of_survival_come_from_labels_or_a_stated_share(tmp_path, trained):
    model = saved(tmp_path, trained, task="survival", target={"time": "months", "event": "died"})
    risks, outcome = (
        model.predict(trained[0])["predicted"].to_numpy(),
        trained[1][["months", "died"]].to_numpy(),
    )
    baseline = Baseline.fit(outcome, risks - risks.mean(), risks.mean(), horizon=1.0, end=3.0)
    model = replace(model, rule=Rule(baseline=baseline))
    times, curve = kaplan_meier_estimator(LOW["died"] > 0, LOW["months"])
    truth = curve[times <= 1][-1]

    def chance(*labels, **options):
        return model.predict(OTHER, *labels, standardise=True, **options)["survival_probability"].mean()

    assert np.isnan(chance()) and chance(prevalence="training") < truth - 0.15
    assert chance(prevalence=1 - truth) == pytest.approx(truth, abs=1e-4)
    assert chance(LOW) == pytest.approx(truth, abs=1e-4)
    assert chance(LOW[:40].reindex(LOW.index)) == pytest.approx(truth, abs=0.15)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prevalence": 0.3}, "add --standardise"),
        ({"standardise": True, "prevalence": 30}, "above 0 and below 1"),
        ({"standardise": True, "mean_outcome": 1}, "does not describe this model's outcome"),
    ],
)
def test_a_case_mix_that_cannot_be_used_is_refused(model, options, message):
    with pytest.raises(InputError, match=message):
        model.predict(OTHER[:20], **options)
