import numpy as np
import pandas as pd
import pytest

from priortab.config.datasets import parse_dataset
from priortab.config.outcomes import CohortConfig
from priortab.data.dataset import Dataset
from priortab.data.direction import is_lower_better
from priortab.data.outcomes import labelled_rows
from priortab.errors import InputError
from priortab.io.account import ProcessingLog
from priortab.io.events import as_events

SURVIVAL = {"task": "survival", "target": {"time": "days", "event": "status"}}
CLASSES, VALUES = ({"task": task, "target": "y"} for task in ("classification", "regression"))


def rows(columns, responses=None, **keys):
    sheet = pd.DataFrame(columns, dtype=object).map(str, na_action="ignore").astype(object)
    sheet.index = pd.Index([f"S{i}" for i in range(len(sheet))], name="sample")
    dataset = Dataset(np.zeros((len(sheet), 1)), sheet, pd.DataFrame(index=["gene"]), responses)
    return labelled_rows(dataset, CohortConfig(**keys), "sheet.csv", ProcessingLog())


@pytest.mark.parametrize(
    ("heading", "happened", "censored"),
    [
        ("status", "1", "0"),
        ("os_event", "1.0", "0.0"),
        ("Death", "TRUE", "false"),
        ("RelapseFreeSurvivalEvent", "yes", "No"),
        ("censor", "Dead", "alive."),
        ("OS_STATUS", "1:DECEASED", "0:LIVING"),
        ("OS_STATUS", "0:DECEASED", "1:LIVING"),
        ("DSS_STATUS", "1:DEAD WITH TUMOR", "0:ALIVE OR DEAD TUMOR FREE"),
    ],
)
def test_words_or_a_heading_tell_which_value_is_the_event(heading, happened, censored):
    column = pd.Series([happened, censored, None, "Not reported"], name=heading)
    np.testing.assert_array_equal(as_events(column, "a.csv"), [1, 0, np.nan, np.nan])


@pytest.mark.parametrize(
    "heading",
    [
        "censorship",
        "CNSR",
        "os_censored",
        "zensiert",
        "vivant",
        "event_free",
        "no_relapse",
        "alive_status",
        "x",
    ],
)
def test_codes_under_any_other_heading_need_the_event_to_be_named(heading):
    column = pd.Series(["0", "1", "0"], name=heading)
    with pytest.raises(InputError, match=r"cannot tell which of 0, 1 .* set `event_value`"):
        as_events(column, "a.csv")
    assert as_events(column, "a.csv", ["0"]).tolist() == [1, 0, 1]


def test_other_codes_than_0_and_1_need_the_event_to_be_named():
    sheet = {"days": [5, 6, 7], "status": [2, 1, 2]}
    with pytest.raises(InputError, match="cannot tell which of 1, 2"):
        rows(sheet, **SURVIVAL)
    assert rows(sheet, **SURVIVAL, event_value=2)[0]["event"].tolist() == [1, 0, 1]
    with pytest.raises(InputError, match="no sample had the event; set `event_value` to one of 1, 2"):
        rows(sheet, **SURVIVAL, event_value=3)


@pytest.mark.parametrize(
    ("odd", "cause"), [(99, "a code for a missing status"), ("dead", "not under `event_value`")]
)
def test_an_odd_status_does_not_pass_for_censored(odd, cause):
    with pytest.raises(InputError, match=f"sample S2: .* {cause}"):
        rows({"days": [5, 6, 7], "status": [0, 1, odd]}, **SURVIVAL, event_value=1)


@pytest.mark.parametrize("timed", [0, 1])
def test_censored_samples_without_a_time_stop_the_run_until_their_follow_up_is_named(timed):
    days = [10, 20, 30] + [99] * timed + [None] * (5 - timed)
    sheet = {"days": days, "status": ["dead"] * 3 + ["alive"] * 5, "seen": [1, None, None] + [99] * 5}
    with pytest.raises(InputError, match=f"{5 - timed} of the 5 censored .* `follow_up` .* numbers in seen"):
        rows(sheet, **SURVIVAL)
    table, _ = rows(sheet, **SURVIVAL, follow_up="seen")
    assert table["target"].tolist() == [10, 20, 30] + [99] * 5
    assert table["event"].sum() == 3


def test_events_without_a_time_stop_the_run_but_a_few_gaps_do_not():
    status = [1] * 5 + [0] * 5
    with pytest.raises(InputError, match="4 of the 5 samples with the event have no time"):
        rows({"days": [None] * 4 + [*range(6)], "status": status}, **SURVIVAL)
    assert len(rows({"days": [None, *range(8), None], "status": status}, **SURVIVAL)[0]) == 8


def test_a_cohort_with_no_censored_sample_must_be_declared():
    sheet = {"days": [1, 2, 3, 4], "status": [1, 1, None, None]}
    with pytest.raises(InputError, match="`uncensored: true`"):
        rows(sheet, **SURVIVAL)
    assert len(rows(sheet, **SURVIVAL, uncensored=True)[0]) == 2


@pytest.mark.parametrize(
    "label",
    [
        "not reported",
        "Not_Assessed",
        "[Not Collected]",
        "undetermined",
        "no data",
        "cannot be evaluated",
        "-",
    ],
)
def test_a_phrase_that_says_there_is_no_label_is_no_class(label):
    table, classes = rows({"y": ["tumour", "free", label] * 3}, **CLASSES)
    assert (len(table), classes) == (6, ("free", "tumour"))


@pytest.mark.parametrize(
    "labels",
    [
        ("0", "1", "-9"),
        ("1", "2", "999"),
        ("1", "2", "9"),
        ("no", "yes", "ND"),
        ("control", "case", "excluded"),
        ("CR", "PD", "NE"),
        ("1", "2", "none"),
        ("breast", "lung", "unknown primary"),
        ("1", "2", "offen"),
        ("a", "b", "nicht erhoben"),
    ],
)
def test_a_label_that_may_mean_missing_stops_until_the_classes_are_listed(labels):
    sheet = {"y": labels * 3}
    with pytest.raises(InputError, match=f"{labels[2]} may mean that the label is missing.*`classes: "):
        rows(sheet, **CLASSES)
    assert rows(sheet, **CLASSES, classes=labels[:2])[1] == labels[:2]
    assert len(rows(sheet, **CLASSES, classes=labels)[1]) == 3


@pytest.mark.parametrize(
    "labels",
    [
        ("NR", "R"),
        ("+", "-"),
        ("-1", "0", "1"),
        ("7", "8", "9"),
        ("6", "7", "9"),
        ("B", "NK", "T"),
        ("AD", "MCI", "NC"),
        ("adenoma", "cancer", "NC"),
        ("HFD", "KD", "ND"),
        ("desert", "excluded", "inflamed"),
        ("diffuse", "intestinal", "mixed"),
        ("aspirin", "no statin", "non-smoker"),
        ("detected", "not detected"),
        ("complete response", "no response", "partial response"),
        ("diploid", "none", "undifferentiated"),
    ],
)
def test_real_classes_stay(labels):
    assert set(rows({"y": labels * 3}, **CLASSES)[1]) == set(labels)


def test_a_target_over_many_orders_of_magnitude_is_logged_or_declared():
    sheet = {"y": 10 ** np.linspace(-3, 3, 40)}
    with pytest.raises(InputError, match=r"many orders of magnitude.*`transform: log10`"):
        rows(sheet, **VALUES)
    np.testing.assert_allclose(rows(sheet, **VALUES, transform="log10")[0]["target"], np.linspace(-3, 3, 40))
    assert rows(sheet, **VALUES, transform="none")[0]["target"].max() == 1000
    with pytest.raises(InputError, match=r"sample S0: .* has no logarithm.*`transform: log1p`"):
        rows({"y": [0, 1, 2]}, **VALUES, transform="log10")


def test_a_far_value_is_named_and_ordinary_spreads_pass():
    rng = np.random.default_rng(0)
    with pytest.raises(InputError, match="S30 has -500"):
        rows({"y": [*rng.random(30), -500]}, **VALUES)
    for values in (rng.random(200), rng.exponential(size=200), rng.lognormal(size=200), rng.poisson(2, 200)):
        assert len(rows({"y": values}, **VALUES)[0]) == 200


def screen(**outcome):
    return pd.DataFrame({"sample": ["S0", "S0", "S1"], "treatment": "drug", **outcome})


def test_replicates_of_a_logged_target_take_the_mean_of_their_logarithms():
    table, _ = rows({"age": [1, 2]}, screen(y=[1.0, 100.0, 1000.0]), **VALUES, transform="log10")
    assert table["target"].tolist() == pytest.approx([1, 3])


def test_treatments_are_not_ranked_by_their_chance_of_resistance_unasked():
    keys, calls = {"task": "classification", "target": "resistant"}, screen(resistant=[1.0, 1.0, 0.0])
    with pytest.raises(InputError, match="set `positive: 0`"):
        rows({"age": [1, 2]}, calls, **keys)
    assert rows({"age": [1, 2]}, calls, **keys, positive=0)[1] == ("1", "0")


def direction(heading, **said):
    files = {"matrices": {"m": {"path": "m.csv", "scale": "log"}}, "responses": {"path": "screen.csv"}}
    return is_lower_better(parse_dataset(files | said), CohortConfig(task="regression", target=heading))


def test_a_known_measure_gives_the_direction_of_a_response():
    assert all(map(direction, ["IC50 (uM)", "LN_IC50", "log10_ic50", "logIC50", "AUC", "% viability"]))
    assert not any(map(direction, ["ActArea", "pIC50", "growth inhibition", "AAC"]))


@pytest.mark.parametrize("heading", ["response", "-log10(IC50)", "neg_log_ic50", "1 - AUC", "Wirkung"])
def test_any_other_response_needs_its_direction(heading):
    with pytest.raises(InputError, match="`lower_is_better: false`"):
        direction(heading)
    assert direction(heading, lower_is_better=False) is False


@pytest.mark.parametrize(
    "values",
    [["<5", "<5", "<5", 10, 20, 30], [">89", 50, 60, 70, 80, 55], [f"{age} years" for age in range(40, 46)]],
)
def test_numbers_with_bounds_or_units_do_not_become_levels(values):
    with pytest.raises(InputError, match=r'column "x", sample S0: .* is not a number'):
        rows({"y": range(24), "x": values * 4}, **VALUES, covariates=["x"])


def test_a_code_for_a_missing_number_is_not_taken_for_an_age():
    with pytest.raises(InputError, match='sample S20: "999" seems to be a code'):
        rows({"y": range(21), "age": [*range(50, 70), 999]}, **VALUES, covariates=["age"])
    assert len(rows({"y": range(21), "age": [*range(50, 70), 99]}, **VALUES, covariates=["age"])[0]) == 21


def test_ordered_levels_become_their_positions():
    sheet = {"y": range(5), "stage": ["ii", "I", "IV", "not reported", "II"]}
    table, _ = rows(sheet, **VALUES, ordered={"stage": ["I", "II", "III", "IV"]})
    np.testing.assert_array_equal(table["covariate:stage"], [1, 0, 3, np.nan, 1])
    with pytest.raises(InputError, match='sample S2: "IV" is none of the levels I, II, III'):
        rows(sheet, **VALUES, ordered={"stage": ["I", "II", "III"]})
