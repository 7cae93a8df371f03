import numpy as np
import pandas as pd
import pytest

from cohorts import cohort_of
from prediction.studies import fit_bundle, tumours
from priortab import InputError, load_model
from priortab.stages.inputs import unseen_bundle


def as_cohort(counts):
    """On another scale than the source's, and under new IDs."""
    cohort = cohort_of(3 * np.log(counts.div(counts.sum(axis=1), axis=0).to_numpy()), np.arange(len(counts)))
    cohort.features["feature"] = counts.columns
    return cohort


def test_transfer_refuses_a_cohort_that_holds_the_sources_samples(tmp_path):
    (counts, sheet), strangers = tumours(60, 1200), tumours(40, 1200, seed=1)[0]
    source = fit_bundle(tmp_path, {"expression": (counts, "counts")}, sheet)
    unseen_bundle(as_cohort(strangers), load_model(source), "source")
    with pytest.raises(InputError, match=r"trained on 5 of these samples .* by its profile"):
        unseen_bundle(as_cohort(pd.concat([strangers, counts[:5]])), load_model(source), "source")


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("by", ["barcode", "column"])
def test_another_sample_of_a_training_patient_is_known_without_a_declared_group(tmp_path, by):
    (counts, sheet), patient = tumours(42, 30), [*np.arange(40) // 2, 3, 99]
    if by == "barcode":
        counts.index = sheet.index = [f"TCGA-AB-{each:04}-{i + 1:02}A" for i, each in enumerate(patient)]
    else:
        sheet["patient"] = [f"P{each}" for each in patient]
    model = load_model(fit_bundle(tmp_path, {"expression": (counts[:40], "counts")}, sheet[:40]))
    assert model.predict(counts[40:], sheet[40:])["in_training"].tolist() == ["group", "no"]
