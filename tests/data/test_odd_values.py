"""Values that stand for something else: placeholders, dates, doses and annotations."""

import numpy as np
import pandas as pd
import pytest

from data.small_files import read_texts
from data.test_outcomes import CLASSES, SURVIVAL, VALUES, rows
from priortab.config.outcomes import CohortConfig
from priortab.data.replicates import merge_replicates
from priortab.errors import InputError
from priortab.io.account import ProcessingLog

STATUS, DAYS = np.arange(30) % 2, np.arange(1, 31) * 90
SAMPLES = [f"S{i}" for i in range(12)]
COUNTS = pd.DataFrame(np.arange(36).reshape(3, 12) * 7, ["TP53", "EGFR", "MYC"], SAMPLES).rename_axis("gene")


@pytest.mark.parametrize(
    ("days", "message"),
    [
        (DAYS * STATUS, "15 of the 15 censored samples have no time or 0"),
        (np.where(STATUS, DAYS, 9999), '"9999" seems to be a code'),
        (DAYS + 42000, "seems to hold dates"),
        (20150101 + 10000 * (np.arange(30) % 7), "seems to hold dates"),
    ],
)
def test_placeholders_and_dates_are_no_times(days, message):
    with pytest.raises(InputError, match=message):
        rows({"days": days, "status": STATUS}, **SURVIVAL)


def test_the_censored_at_zero_take_their_follow_up():
    table, _ = rows({"days": DAYS * STATUS, "status": STATUS, "seen": DAYS}, **SURVIVAL, follow_up="seen")
    assert table["target"].tolist() == DAYS.tolist()


@pytest.mark.parametrize("code", [-1, 888])
def test_a_code_that_recurs_outside_the_measurements_is_refused(code):
    with pytest.raises(InputError, match=f'"{code}" seems to be a code'):
        rows({"y": [*range(20, 500, 20), code, code]}, **VALUES)


def test_a_score_may_run_from_minus_one_to_ninety_nine():
    assert len(rows({"y": [-1, -1, *range(0, 99, 7), 99, 99]}, **VALUES)[0]) == 19


@pytest.mark.parametrize(
    "labels", [("responder", "non-responder", "too early"), ("ja", "nein", "offen"), ("yes", "no", "x")]
)
def test_a_label_beside_two_that_leave_no_third_case_is_asked_about(labels):
    with pytest.raises(InputError, match=f"{labels[2]} may mean that the label is missing"):
        rows({"y": np.repeat(labels, [20, 20, 8])}, **CLASSES)


@pytest.mark.parametrize(
    ("labels", "count"),
    [
        (("responder", "non-responder", "partial responder"), 3),
        (("responder", "non-responder", "Nonresponder"), 2),
        (("ER-PR+", "ER+PR-", "ER-PR-"), 3),
    ],
)
def test_classes_are_told_from_spellings(labels, count):
    table, classes = rows({"y": np.repeat(labels, [20, 20, 8])}, **CLASSES)
    assert (len(table), len(classes)) == (48, count)


@pytest.mark.parametrize(("code", "scale"), [(-999, "log"), (9999, "linear"), (-99, "as_is")])
def test_a_code_in_a_matrix_is_refused(tmp_path, code, scale):
    coded = np.log2(COUNTS + 1).mask(COUNTS % 10 == 7, code)
    with pytest.raises(InputError, match=f"{code} seems to be a code for a missing value, as 4 cells"):
        read_texts(tmp_path, coded.to_csv(), scale)


def test_rows_are_replicates_unless_the_response_depends_on_a_condition():
    noise = np.random.default_rng(0).normal(size=96)
    screen = pd.MultiIndex.from_product(
        [SAMPLES, list("abcd"), [24, 72]], names=["sample", "treatment", "Zeit"]
    )
    screen, config = screen.to_frame(index=False), CohortConfig(**VALUES)
    assert len(merge_replicates(screen.assign(y=noise), config, "screen.csv", ProcessingLog())) == 48
    with pytest.raises(InputError, match=r'"y" depends on "Zeit" \(24, 72\)'):
        merge_replicates(screen.assign(y=noise + screen["Zeit"] / 24), config, "screen.csv", ProcessingLog())


def test_a_wide_screen_keeps_its_annotations_apart_from_its_drugs(tmp_path):
    screen = pd.DataFrame({"line": SAMPLES, "tissue": "lung", "Erlotinib": np.arange(12) + 0.25})
    dataset = read_texts(tmp_path, COUNTS.to_csv(), responses=screen.to_csv(index=False))
    assert set(dataset.responses["treatment"]) == {"Erlotinib"}
    with pytest.raises(InputError, match="only whole numbers under age"):
        read_texts(tmp_path, COUNTS.to_csv(), responses=screen.assign(age=range(50, 62)).to_csv(index=False))
