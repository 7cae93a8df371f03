import numpy as np
import pandas as pd
import pytest

import priortab
from priortab.data.positive_class import positive_class
from priortab.errors import InputError


@pytest.mark.parametrize(
    ("heading", "positive", "negative"),
    [
        ("y", "case", "control"),
        ("y", "AD", "Control"),
        ("control_status", "case", "control"),
        ("y", "covid", "healthy"),
        ("y", "R", "NR"),
        ("y", "Responder", "non-responder"),
        ("y", "methylated", "unmethylated"),
        ("y", "unhealthy", "healthy"),
        ("y", "Mucinous", "Not Mucinous"),
        ("y", "mutant", "wild_type"),
        ("y", "ER+", "ER-"),
        ("y", "high", "low"),
        ("y", "mild", "normal"),
        ("y", "early relapse", "no relapse"),
        ("y", "metastasis", "primary tumour"),
        ("y", "BCR/ABL", "NEG"),
        ("y", "1", "0"),
        ("y", "1", "-1"),
        ("active_tb", "active", "latent"),
        ("invasive", "invasive", "superficial"),
        ("MSI status", "MSI", "MSS"),
        ("tumor_or_normal", "Tumor", "Normal"),
    ],
)
def test_the_labels_or_their_heading_tell_the_positive_class(heading, positive, negative):
    assert positive_class([positive, negative], heading) == positive
    assert positive_class([negative, positive], heading) == positive


@pytest.mark.parametrize(
    ("heading", "labels"),
    [
        ("sex", ["Female", "Male"]),
        ("y", ["1", "2"]),
        ("subtype", ["AML", "ALL"]),
        ("y", ["control", "placebo"]),
        ("subtype", ["luminal", "triple negative"]),
    ],
)
def test_labels_that_cannot_tell_give_no_positive_class(heading, labels):
    assert positive_class(labels, heading) is None


def study(labels, **keys):
    rng, ids = np.random.default_rng(0), [f"s{number}" for number in range(60)]
    is_first = np.arange(60) < 20
    matrix = pd.DataFrame(rng.normal(size=(60, 30)), ids).add_prefix("x")
    matrix["x0"] += 3 * is_first
    target = pd.Series(np.where(is_first, *labels), ids, name="y")
    return priortab.study(matrix, target, models=["ridge"], signature="none", **keys)


def test_a_sensitivity_is_that_of_the_cases_and_is_announced(capsys):
    result = study(["case", "control"], cutoff={"sensitivity": 0.9})
    assert 'The positive class is "case"' in capsys.readouterr().err
    assert set(result.calls["class"]) == {"case"}
    assert result.genes.loc[0, ["gene", "direction"]].tolist() == ["x0", "higher"]


def test_a_cutoff_asks_for_the_positive_class_where_the_labels_cannot_tell():
    with pytest.raises(InputError, match='"Basal" or "LumA"; set `positive`'):
        study(["Basal", "LumA"], cutoff={"sensitivity": 0.9}, verbose=False)


def screen(words, seed=0):
    rng, ids = np.random.default_rng(seed), [f"s{seed}_{number}" for number in range(40)]
    matrix = pd.DataFrame(rng.normal(size=(40, 10)), ids).add_prefix("x")
    responses = pd.DataFrame({"sample": ids * 2, "drug": np.repeat(["one", "two"], 40)})
    responses["call"] = np.where(np.tile(matrix["x0"], 2) + rng.normal(size=80) / 2 > 0, *words)
    return matrix, responses


@pytest.mark.parametrize(
    ("positive", "classes"),
    [
        (None, ["Resistant", "Sensitive"]),
        ("resistant", ["Sensitive", "Resistant"]),
        (0, ["Sensitive", "Resistant"]),
    ],
)
def test_a_screen_keeps_its_labels_through_to_a_new_cohort(positive, classes):
    matrix, responses = screen(["Sensitive", "Resistant"])
    result = priortab.study(matrix, responses=responses, models=["ridge"], positive=positive, verbose=False)
    assert result.summary["classes"] == classes
    assert set(result.predictions["observed"]) == set(classes)
    new, new_responses = screen(["sensitive", "resistant"], seed=1)
    scored = result.evaluate(new, responses=new_responses).predictions
    observed = scored.set_index(["sample", "treatment"])["observed"].str.lower()
    assert observed.to_dict() == new_responses.set_index(["sample", "drug"])["call"].to_dict()


def test_treatments_are_not_ranked_by_their_chance_of_progression_unasked():
    matrix, responses = screen(["progressed", "no progression"])
    with pytest.raises(InputError, match="set `positive: no progression`"):
        priortab.study(matrix, responses=responses, verbose=False)
