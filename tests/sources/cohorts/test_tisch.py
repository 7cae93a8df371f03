import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from data.small_files import GENES, frame, write
from priortab.config.datasets import parse_dataset
from priortab.data.assembly import normalise
from priortab.sources.cohorts import tisch

VALUES = pd.DataFrame(
    [[1.5, 0, 2], [0, 0, 3.25], [4, 5, 0], [0, 6.5, 0], [7, 0, 0]],
    index=["c1", "c2", "unlisted", "c4", "c5"],
    columns=["TP53", "EGFR", "MYC"],
    dtype=np.float32,
)
CELLS = (
    "Cell\tCelltype (major-lineage)\tPatient\nc5\tB\tpatient: 0031\nc4\tMono/Macro \tpatient: 0029-9C\n"
    "c2\tB\tpatient: 0029-7C\nc1\tB\tpatient: 0029-7C\n"
)


@pytest.fixture
def read(tmp_path):
    stored = sparse.csc_matrix(VALUES.T.to_numpy())
    with h5py.File(tmp_path / "expression.h5", "w") as file:
        for name in ("data", "indices", "indptr", "shape"):
            file[f"matrix/{name}"] = getattr(stored, name)
        file["matrix/barcodes"] = VALUES.index.to_numpy("S200")
        file["matrix/features/name"] = VALUES.columns.to_numpy("S100")
    sources = {
        "tisch_expression": str(tmp_path / "expression.h5"),
        "tisch_cells": str(write(tmp_path, "cells.tsv", CELLS)),
    }
    return lambda **keys: normalise(tisch.read(parse_dataset({"reader": "tisch", **keys}), sources, GENES))


def test_cells_stay_sparse_and_are_not_logged_again(read):
    dataset = read()
    assert sparse.issparse(dataset.matrix)
    pd.testing.assert_frame_equal(frame(dataset), VALUES.drop("unlisted"), check_names=False)
    assert dataset.samples.loc["c4", "Celltype (major-lineage)"] == "Mono/Macro"


def test_two_samples_of_one_person_share_a_donor(read):
    assert read().samples["Donor"].tolist() == ["0029", "0029", "0029", "patient: 0031"]


def test_a_draw_of_cells_keeps_each_cell_its_own_values(read):
    drawn = frame(read(max_cells=2))
    assert len(drawn) == 2
    pd.testing.assert_frame_equal(drawn, VALUES.loc[drawn.index], check_names=False)
