"""Several cohorts in one study, from their tables to the saved model."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind
from sklearn.metrics import roc_auc_score

import priortab
from priortab.errors import InputError

QUICK = {"identifiers": "none", "graph": None, "mask": None, "signature": "none", "verbose": False}
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def make_cohort(seed, size=40, genes=range(300), prevalence=0.5, effect=1.5):
    """Genes 0 to 29 rise with a latent risk. Each cohort has its own level and spread for every gene."""
    rng = np.random.default_rng(seed)
    is_responder = rng.permutation(size) < prevalence * size
    risk = is_responder + 0.3 * rng.normal(size=size)
    values = rng.normal(size=(size, 400)) + effect * np.outer(risk, np.arange(400) < 30)
    values = values * rng.uniform(0.3, 0.8, 400) + rng.uniform(5, 11, 400)
    ids = pd.Index([f"S{number}" for number in range(1, size + 1)], name="sample")
    matrix = pd.DataFrame(values, ids, [f"G{gene}" for gene in range(400)]).iloc[:, list(genes)]
    samples = pd.DataFrame(
        {
            "response": np.where(is_responder, "responder", "non-responder"),
            "size": 10 + risk,
            "months": (30 * rng.exponential(size=size) / np.exp(2 * risk)).clip(0.1, 40).round(2),
            "died": (rng.random(size) < 0.8).astype(int),
            "age": rng.normal(60, 8, size).round(),
            "sex": rng.choice(["male", "female"], size),
        },
        ids,
    )
    return {"matrix": matrix, "samples": samples}


def as_counts(cohort):
    rng = np.random.default_rng(0)
    depth = rng.uniform(0.5, 3, (len(cohort["matrix"]), 1))
    return cohort | {"matrix": (2 ** cohort["matrix"] * depth).round().astype(int)}


def with_sheet(cohort, **columns):
    return cohort | {"samples": cohort["samples"].assign(**columns)}


def three_cohorts():
    return {
        "a": make_cohort(1, prevalence=0.3),
        "b": make_cohort(2, genes=range(10, 350), prevalence=0.7),
        "c": as_counts(make_cohort(3, genes=range(5, 400))),
    }


def study(cohorts, target="response", models=("joint",), **keys):
    return priortab.study(cohorts=cohorts, target=target, models=list(models), **QUICK | keys)


def held_out(result, cohort, model="joint"):
    return result.predictions.query("model == @model and cohort == @cohort")


@pytest.fixture(scope="module")
def without_c():
    return study({name: three_cohorts()[name] for name in "ab"}, signature=10)


def test_each_cohort_is_left_out_in_turn_and_every_gene_counts():
    result = study(three_cohorts())

    tested = result.predictions.query("model == 'joint'")
    assert tested.groupby("split")["cohort"].agg(set).tolist() == [{"a"}, {"b"}, {"c"}]
    assert tested["sample"].is_unique and len(tested) == 120
    assert len(result.features) == 400
    assert result.metrics.query("model == 'joint' and metric == 'auroc'")["value"].min() > 0.9
    assert result.model().training.samples == 120


@pytest.mark.parametrize(
    ("target", "column"),
    [
        ({"target": "response", "covariates": ["age"]}, "probability_responder"),
        ({"target": "size"}, "predicted"),
        ({"target": "months", "event": "died"}, "predicted"),
    ],
)
def test_a_held_out_cohort_is_scored_as_predict_scores_it(target, column):
    cohorts = three_cohorts()
    for name in "bc":  # samples with no label still count towards their cohort's mean
        cohorts[name]["samples"] = cohorts[name]["samples"].astype(object)
        cohorts[name]["samples"].loc[["S1", "S2", "S3"], ["response", "size", "months", "died"]] = None
    expected = held_out(study(cohorts, **target), "c").set_index("sample")[column]

    model = study({name: cohorts[name] for name in "ab"}, **target).model()
    predicted = model.predict(cohorts["c"]["matrix"], cohorts["c"]["samples"][["age"]], prevalence="training")

    predicted = predicted.set_index("c:" + predicted["sample"])[column]
    np.testing.assert_allclose(predicted[expected.index], expected.astype(float), atol=1e-4)


@pytest.mark.parametrize("name", ["joint", "signature"])
def test_a_saved_model_gives_only_the_order_until_the_case_mix_is_known(without_c, name, tmp_path):
    new = as_counts(make_cohort(4, size=60, genes=range(400), prevalence=0.2))
    model = priortab.load_model(without_c.save(tmp_path / name, name))

    unknown, stated = model.predict(new["matrix"]), model.predict(new["matrix"], prevalence=0.2)

    assert unknown["probability_responder"].isna().all() and unknown["predicted"].isna().all()
    assert roc_auc_score(new["samples"]["response"] == "responder", unknown["score"]) > 0.9
    assert stated["probability_responder"].mean() == pytest.approx(0.2, abs=1e-3)
    assert set(unknown["in_training"]) == {"no"}  # although its samples are S1, S2... too


def test_a_saved_model_knows_its_training_cohorts_again(without_c):
    assert set(without_c.predict(three_cohorts()["b"]["matrix"])["in_training"]) == {"profile"}


@pytest.mark.parametrize("column", ["sample", "patient"])
def test_a_reference_is_refused_if_it_knows_one_cohorts_patients_by_name_alone(column):
    known = [f"EGA{70001 + number}" for number in range(40)]

    def named(cohort, names):
        if column == "patient":
            return with_sheet(cohort, patient=names)
        return {key: table.set_axis(names) for key, table in cohort.items()}

    keys = {"group": "patient"} if column == "patient" else {}
    earlier = named(make_cohort(7), known)
    model = priortab.study(**earlier, target="response", models=["ridge"], **QUICK | keys).model()
    # The serial IDs of b and c repeat, so all samples are renamed COHORT:ID.
    cohorts = {"a": named(make_cohort(1), known) | keys, "b": make_cohort(2), "c": make_cohort(3)}
    with pytest.raises(InputError, match=r"shares 40 samples with this cohort \(a:"):
        study(cohorts, references={"earlier": model})


def test_a_table_that_was_computed_on_one_of_the_cohorts_is_refused():
    def statistics(cohort):
        is_responder = cohort["samples"]["response"] == "responder"
        found = ttest_ind(cohort["matrix"][is_responder], cohort["matrix"][~is_responder])
        return pd.Series(found.statistic, cohort["matrix"].columns)

    cohorts = {name: make_cohort(seed) for seed, name in enumerate("abcd")}
    with pytest.raises(InputError, match='"mine" seems computed on the cohort "b"'):
        study(cohorts, references={"mine": statistics(cohorts["b"])})
    assert len(study(cohorts, references={"theirs": statistics(make_cohort(9))}).published)


def test_a_covariate_that_only_tells_cohorts_apart_gets_no_weight():
    cohorts = {}
    for seed, (name, prevalence, older) in enumerate([("a", 0.1, -20), ("b", 0.9, 20), ("c", 0.5, 0)]):
        cohorts[name] = make_cohort(seed, 60, prevalence=prevalence, effect=0)
        cohorts[name]["samples"]["age"] += older
    model = study(cohorts, covariates=["age"], models=["ridge"]).model("ridge")
    new = make_cohort(9)["matrix"]

    young, old = (
        model.predict(new, pd.DataFrame({"age": age + np.arange(40) % 9}, new.index), prevalence="training")
        for age in (40, 75)
    )
    # Pooled without regard to cohorts, the chances would differ by about 0.6.
    assert abs(old["probability_responder"].mean() - young["probability_responder"].mean()) < 0.25


def test_survival_depends_only_on_the_order_of_times_within_each_cohort():
    cohorts = three_cohorts()
    slower = cohorts | {"a": with_sheet(cohorts["a"], months=lambda sheet: 3 * sheet["months"] + 20)}
    models = {"joint": {}, "xgboost": {"rounds": 5, "patience": None}}

    first, second = (
        priortab.study(cohorts=each, target="months", event="died", models=models, bundles=["joint"], **QUICK)
        for each in (cohorts, slower)
    )

    for model in models:
        risks = [held_out(result, "c", model)["predicted"].astype(float) for result in (first, second)]
        assert risks[0].std() > 0
        np.testing.assert_allclose(*risks, atol=1e-5)


def test_a_cohorts_own_columns_labels_and_levels_give_the_same_study():
    cohorts = three_cohorts()
    expected = study(cohorts, covariates=["age", "sex"]).predictions
    sheet = cohorts["b"]["samples"]
    cohorts["b"] |= {
        "samples": pd.DataFrame(
            {
                "benefit": sheet["response"].map({"responder": "R", "non-responder": "NR"}),
                "Age at entry": sheet["age"],
                "sex": sheet["sex"].str[0].str.upper(),
            }
        ),
        "target": "benefit",
        "labels": {"R": "responder", "NR": "non-responder"},
        "covariates": {"age": "Age at entry"},
        "levels": {"sex": {"M": "male", "F": "female"}},
    }
    recist = np.where(
        cohorts["c"]["samples"]["response"] == "responder", ["CR", "PR"] * 20, ["SD", "PD"] * 20
    )
    cohorts["c"] = with_sheet(cohorts["c"], response=recist) | {"positive": ["CR", "PR"]}

    pd.testing.assert_frame_equal(study(cohorts, covariates=["age", "sex"]).predictions, expected)


def test_times_are_converted_by_their_unit_or_their_heading():
    cohorts = three_cohorts()
    months = {name: cohort["samples"]["months"] for name, cohort in cohorts.items()}
    cohorts["b"] = with_sheet(cohorts["b"], os_days=months["b"] * 365.25 / 12) | {"target": "os_days"}
    cohorts["c"] = with_sheet(cohorts["c"], os=months["c"] / 12) | {"target": "os", "time_unit": "years"}

    result = study(cohorts, "months", event="died")

    for name in cohorts:
        np.testing.assert_allclose(held_out(result, name)["observed"], months[name])


def test_a_cohort_may_lack_a_covariate_or_a_class():
    cohorts = three_cohorts()
    for name in "ab":
        cohorts[name]["samples"].iloc[:8, 0] = "mixed response"
    cohorts["c"] |= {"samples": cohorts["c"]["samples"].drop(columns="age"), "covariates": {"age": None}}

    result = study(cohorts, covariates=["age"])

    assert set(held_out(result, "c")["observed"]) == {"responder", "non-responder"}
    assert len(result.model().bundle.task.classes) == 3


def renamed(cohort, ids):
    return {key: table.set_axis(pd.Index(ids, name="sample")) for key, table in cohort.items()}


def with_patients_of(cohort, other, count):
    """Measure some of another cohort's patients again, with this cohort's levels, under this cohort's IDs."""
    matrix, theirs = cohort["matrix"].copy(), other["matrix"]
    scores = ((theirs - theirs.mean()) / theirs.std()).to_numpy()[-count:]
    scores = scores + 0.4 * np.random.default_rng(0).normal(size=scores.shape)
    matrix.iloc[:count] = scores * matrix.std().to_numpy() + matrix.mean().to_numpy()
    return cohort | {"matrix": matrix}


A, B = make_cohort(1), make_cohort(2)
ACCESSIONS = [f"GSM{81000 + number}" for number in range(78)]
SURVIVAL = {"target": "time", "event": "died"}
REFUSED = {
    "labels": (A, with_sheet(B, response=["R", "NR"] * 20), {}, r"labels do not match.*`labels: \{NR: "),
    "a label beside the positive": (
        A,
        with_sheet(B, response=["responder", "partial"] * 20),
        {"positive": "responder"},
        "labels do not match",
    ),
    "no positive": (
        A,
        with_sheet(B, response=["R", "NR"] * 20),
        {"positive": "responder"},
        "none of `positive`",
    ),
    "a class in one cohort": (
        A,
        with_sheet(B, response=["responder", "non-responder", "mixed", "mixed"] * 10),
        {},
        'only the cohort "b" has the class "mixed"',
    ),
    "one class": (A, with_sheet(B, response="responder"), {}, 'cohort "b".* fewer than two'),
    "a small cohort": (A, make_cohort(2, size=8), {}, 'the cohort "b" has 8 samples'),
    "a column": (A, B | {"target": "benefit"}, {}, 'cohort "b": .* no column "benefit"'),
    "IDs": (renamed(A, ACCESSIONS[:40]), renamed(B, ACCESSIONS[38:]), {}, "share 2 IDs .*`exclude`"),
    "barcodes": (
        renamed(A, [f"TCGA-A1-{1000 + number}-01" for number in range(40)]),
        renamed(B, [f"TCGA-A1-{1039 + number}-06" for number in range(40)]),
        {},
        "share 1 IDs",
    ),
    "profiles": (A, with_patients_of(B, A, 3), {}, '3 samples of the cohort "a" have the profile'),
    "features": (A, B | {"matrix": B["matrix"].add_suffix("_at")}, {}, "only 0 of .*`gene_map`"),
    "times": (
        with_sheet(A, time=A["samples"]["months"]),
        with_sheet(B, time=30 * B["samples"]["months"]),
        SURVIVAL,
        "different units.*`time_unit`",
    ),
    "values": (A, with_sheet(B, size=10 * B["samples"]["size"]), {"target": "size"}, "different units"),
    "ages": (
        A,
        with_sheet(B, age=365 * B["samples"]["age"]),
        {"covariates": ["age"]},
        '"age" seems to be in',
    ),
    "levels": (A, with_sheet(B, sex=["M", "F"] * 20), {"covariates": ["sex"]}, r"`levels: \{sex: "),
    "folds": (A, B, {"splits": {"folds": 3}}, "each cohort is left out once"),
    "a key": (A, B | {"lables": {}}, {}, 'no key "lables"; did you mean "labels"'),
}


@pytest.mark.parametrize("case", REFUSED)
def test_cohorts_that_do_not_fit_together_are_refused_with_a_remedy(case):
    first, second, keys, message = REFUSED[case]
    with pytest.raises(InputError, match=message):
        study({"a": first, "b": second}, **keys)


def test_excluding_the_shared_patients_is_a_remedy():
    second = with_patients_of(B, A, 3) | {"exclude": ["S1", "S2", "S3"]}
    assert len(held_out(study({"a": A, "b": second}), "b")) == 37


def test_accepted_shared_patients_are_still_not_trained_on():
    cohorts = {"a": A, "b": with_patients_of(B, A, 3)}
    flipped = A["samples"]["response"].copy()
    flipped.iloc[-3:] = flipped.iloc[-3:].map({"responder": "non-responder", "non-responder": "responder"})

    first, second = (
        held_out(study(each, accept=["shared_patients"]), "b")["probability_responder"]
        for each in (cohorts, cohorts | {"a": with_sheet(A, response=flipped)})
    )
    np.testing.assert_allclose(first, second)


def test_a_leak_within_one_cohort_stops_the_study_and_names_it():
    leaking = B | {"matrix": B["matrix"].assign(G7=B["samples"]["size"])}
    with pytest.raises(InputError, match=r'cohort "b": .*G7'):
        study({"a": A, "b": leaking}, "size")


def test_a_network_and_the_ensemble_are_tested_on_each_of_two_cohorts():
    models = {"mlp": {"epochs": 20}, "ridge": {}, "ensemble": {}}
    result = priortab.study(cohorts={"a": A, "b": B}, target="response", models=models, **QUICK)

    scores = result.metrics.query("metric == 'auroc' and model != 'naive'")
    assert len(scores) == 6 and scores["value"].min() > 0.8
