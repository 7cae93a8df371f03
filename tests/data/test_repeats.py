import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from priortab.data.repeats import near_duplicates, repeated_patients


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
def test_planted_replicates_are_found_and_subtypes_are_not(kind):
    rng = np.random.default_rng(0)
    gene_means, subtypes = rng.uniform(0, 15, 300), rng.normal(0, 2, (3, 300))
    values = gene_means + subtypes[np.arange(60) % 3] + rng.normal(size=(60, 300))
    values[40], values[50] = values[3] + rng.normal(0, 0.4, 300), values[7]
    assert near_duplicates(kind(values.astype(np.float32))) == [(7, 50), (3, 40)]


def test_neighbours_by_chance_among_few_features_are_no_duplicates():
    values = np.random.default_rng(0).normal(size=(300, 6)).astype(np.float32)
    values[9] = values[2]
    assert near_duplicates(values) == [(2, 9)]


@pytest.mark.parametrize(
    ("column", "values", "found"),
    [
        ("Patient ID", "aabc", True),
        ("bcr_patient_barcode", "aabc", True),
        ("patient", "abcd", False),
        ("case", "aabb", False),
        ("patient_age", "aabc", False),
    ],
)
def test_only_repeated_patient_ids_suggest_a_group(column, values, found):
    assert repeated_patients(pd.DataFrame({column: list(values)})) == (column if found else None)
