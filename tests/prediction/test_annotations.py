from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from prediction.studies import fit_bundle
from priortab import InputError, load_model, study
from priortab.findings import enforce
from priortab.prediction.covariates import other_units

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def saved(folder, trained, sheet, **experiment):
    return load_model(fit_bundle(folder, {"expression": (trained[0], "counts")}, sheet, **experiment))


def clinical(sheet):
    rng, count = np.random.default_rng(0), len(sheet)
    node, stage = np.resize(["-", "+"], count), np.resize(["I", "II", "III"], count)
    age = rng.uniform(35, 80, count).round()
    risk = 2 * (node == "+") + age / 20 + (stage == "III") + rng.normal(0, 0.1, count)
    return sheet[[]].assign(node=node, stage=stage, age=age, risk=10**risk)


@pytest.fixture(scope="module")
def risk_model(tmp_path_factory, trained):
    keys = {"task": "regression", "target": "risk", "transform": "log10", "covariates": ["node", "age"]}
    folder = tmp_path_factory.mktemp("risk")
    return saved(folder, trained, clinical(trained[1]), **keys, ordered={"stage": ["I", "II", "III"]})


def test_a_minus_is_a_level_even_with_no_plus_beside_it(risk_model, new):
    sheet = clinical(new[1])
    alone, together = risk_model.predict(new[0][:1], sheet[:1]), risk_model.predict(new[0], sheet)
    assert alone["predicted"][0] == pytest.approx(together["predicted"][0], rel=1e-5)


def test_a_logged_target_is_observed_and_predicted_as_its_logarithm(risk_model, new):
    table = risk_model.predict(new[0], clinical(new[1]))
    np.testing.assert_allclose(table["observed"], np.log10(clinical(new[1])["risk"]), rtol=1e-5)
    assert table["predicted"].mean() == pytest.approx(table["observed"].mean(), abs=0.5)
    assert set(table["unit"]) == {"log10(risk)"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"age": lambda sheet: sheet["age"] * 12}, '"age" seems to be in other units'),
        ({"age": lambda sheet: sheet["age"].where(np.arange(60) < 10)}, "50 of 60 samples have no value"),
        ({"age": lambda sheet: sheet["age"].mask(np.arange(60) < 3, -1)}, '"-1" seems to be a code'),
        ({"node": "positive"}, r'"positive" is none of the levels \+, -'),
        ({"stage": "IV"}, '"IV" is none of the levels I, II, III'),
    ],
)
def test_covariates_unlike_trainings_are_refused(risk_model, new, change, message):
    with pytest.raises(InputError, match=message):
        risk_model.predict(new[0], clinical(new[1]).assign(**change))


@pytest.mark.parametrize(("name", "level"), [("node", "positive"), ("stage", "IV")])
def test_one_new_level_leaves_its_sample_unscored_and_stops_no_other(risk_model, new, name, level):
    sheet = clinical(new[1])
    expected = risk_model.predict(new[0], sheet)["predicted"]
    sheet.loc[sheet.index[0], name] = level
    result = risk_model.evaluate(new[0], sheet)
    assert np.isnan(result.predictions["predicted"][0]) and result.predictions["unusual"][0]
    np.testing.assert_allclose(result.predictions["predicted"][1:], expected[1:], rtol=1e-5)
    assert [text for text in result.warnings if level in text and sheet.index[0] in text]
    with pytest.raises(InputError, match="none of the levels"):
        risk_model.predict(new[0][:1], sheet[:1])


def units(training, values):
    finding = other_units("covariate_units", pd.Series(values), training.mean(), training.std(), "x", 1.75)
    enforce([finding] if finding else [])


@pytest.mark.parametrize(("factor", "count"), [(12, 1), (1 / 365, 1), (2.2, 30), (12, 30)])
def test_other_units_are_refused(factor, count):
    training = np.random.default_rng(0).normal(70, 14, 100)
    with pytest.raises(InputError, match="other units"):
        units(training, training[:count] * factor)


def test_fractions_are_not_percentages_and_one_and_two_are_not_zero_and_one():
    percentages = np.random.default_rng(0).exponential(20, 100)
    with pytest.raises(InputError, match="other units"):
        units(percentages, percentages[:20] / 100)
    with pytest.raises(InputError, match="training had only 0 and 1"):
        units(np.resize([0, 1, 1], 100), [1, 2, 1])


def test_new_samples_of_the_same_population_pass():
    rng, refused = np.random.default_rng(0), 0
    draws = [lambda n: rng.normal(60, 12, n), lambda n: rng.poisson(2, n), lambda n: rng.random(n) < 0.03]
    for draw in draws * 50:
        for count in (1, 5, 40):
            try:
                units(draw(100).astype(float), draw(count).astype(float))
            except InputError:
                refused += 1
    assert refused == 0


@pytest.mark.parametrize("records_labels", [True, False], ids=["new bundle", "format 1"])
def test_an_unknown_label_is_not_counted_as_a_negative(tmp_path, trained, new, records_labels):
    def recist(sheet, complete):
        others = np.resize(["SD", "PD"], len(sheet))
        return sheet.assign(status=np.where(sheet["status"] == "responder", complete, others))

    model = saved(tmp_path, trained, recist(trained[1], "CR"), positive="CR")
    if not records_labels:
        model = replace(model, training=replace(model.training, labels=None))
    for spelling in ("Complete response", "remission"):
        with pytest.raises(InputError, match=f"and not .*{spelling}"):
            model.predict(new[0], recist(new[1], spelling))
    observed = model.predict(new[0], recist(new[1], "cr"))["observed"]
    assert observed.tolist() == np.where(new[1]["status"] == "responder", "CR", "not CR").tolist()


def test_trainings_event_value_holds_for_its_own_coding_only(tmp_path, trained, new):
    def censored(sheet):
        return sheet.assign(cnsr=1 - sheet["died"].astype(int))

    target = {"time": "months", "event": "cnsr"}
    model = saved(tmp_path, trained, censored(trained[1]), task="survival", target=target, event_value=0)
    died = new[1]["died"].astype(int)
    for sheet, named in (
        (censored(new[1]), None),
        (new[1].assign(cnsr=np.where(died, "dead", "alive")), None),
        (new[1].assign(died=died), {"time": "months", "event": "died"}),
    ):
        assert model.predict(new[0], sheet, target=named)["event"].tolist() == died.tolist()
    with pytest.raises(InputError, match="cannot tell which of 1, 2"):
        model.predict(new[0], new[1].assign(cnsr=died + 1))


def test_times_in_another_unit_are_ranked_but_not_set_against_the_horizon(trained, new):
    keys = {"models": ["ridge"], "graph": None, "enrichment": [], "importance": [], "verbose": False}
    model = study(*trained, target="months", event="died", **keys).model("ridge")
    months, days = (
        model.evaluate(new[0], new[1].assign(months=new[1]["months"] * unit), resamples=2) for unit in (1, 30)
    )
    assert len(months.survival) and not months.warnings
    assert days.survival is None and "another unit" in days.warnings[0]
    assert days.scores["value"].tolist() == pytest.approx(months.scores["value"].tolist())
    few = model.evaluate(new[0][:8], new[1].assign(months=new[1]["months"] * 30), resamples=2)
    assert few.survival is None
