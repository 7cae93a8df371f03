"""Each file here is damaged past its first rows, or cannot be loaded: only a check beforehand names the limit."""

import gzip

import anndata
import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.styles import Font
from scipy import sparse

from data.small_files import write
from priortab.config.datasets import MatrixFile
from priortab.errors import InputError
from priortab.io import limits, matrices, text
from priortab.io.matrices import read_matrix
from priortab.io.tables import read_table

TOO_MANY = 1_001_000


def read(path):
    return read_matrix(MatrixFile(path=str(path)))


def test_too_many_features_are_refused_before_their_values_are_read(tmp_path):
    rows = "g\t1\t2\n" * 1000 + "g\t1\tdamaged\n" * TOO_MANY
    with pytest.raises(InputError, match="features or more, past the limit of 1,000,000"):
        read(write(tmp_path, "tall.tsv.gz", gzip.compress(f"gene\tA\tB\n{rows}".encode(), 1)))
    with pytest.raises(InputError, match="columns or more, past the limit"):
        read(write(tmp_path, "wide.tsv", "sample" + "\tf" * TOO_MANY + "\nS1\tdamaged\n"))


def test_as_many_samples_pass_that_check_and_so_do_empty_rows(tmp_path):
    with pytest.raises(InputError, match='"damaged" is not a number'):
        read(write(tmp_path, "cells.tsv", "sample\ta\n" + "c\t1\n" * 1000 + "c\tdamaged\n" * TOO_MANY))
    assert read(write(tmp_path, "sheet.csv", "gene,A,B\ng,1,2\n" + ",,\n" * TOO_MANY)).values.shape == (2, 1)


@pytest.mark.parametrize(
    ("limit", "most", "content", "message"),
    [
        ("UNPACKED_MEGABYTES", 2, b"\n", "MB of text"),
        ("LINE_CHARACTERS", 1000, b"0", "characters on one line"),
    ],
)
def test_a_small_archive_of_endless_text_is_refused(tmp_path, monkeypatch, limit, most, content, message):
    monkeypatch.setattr(text, limit, most)
    with pytest.raises(InputError, match=message):
        read(write(tmp_path, "bomb.tsv.gz", gzip.compress(content * 5_000_000)))


def test_parquet_is_judged_by_its_footer(tmp_path, monkeypatch):
    pd.DataFrame(np.zeros((100, 3)), columns=list("ABC")).to_parquet(path := tmp_path / "zeros.parquet")
    with path.open("r+b") as file:
        file.write(b"PAR1" + b"\xff" * 60)
    with pytest.raises(InputError, match="not a readable Parquet file"):
        read(path)
    monkeypatch.setattr(matrices, "DENSE_VALUES", 299)
    with pytest.raises(InputError, match="has 300 values or more"):
        read(path)


def test_anndata_is_judged_by_its_shape(tmp_path):
    anndata.AnnData(sparse.csr_matrix(np.eye(2))).write_h5ad(path := tmp_path / "cells.h5ad")
    with h5py.File(path, "r+") as file:
        file["X"].attrs["shape"] = (2, TOO_MANY)
    with pytest.raises(InputError, match="has 1,001,000 features"):
        read(path)


def test_a_workbook_with_a_value_in_its_far_corner_is_refused_but_not_for_a_format(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["sample", "arm"])
    book.active.append(["S1", "A"])
    book.active["XFD10000"].font = Font(bold=True)
    book.save(path := tmp_path / "sheet.xlsx")
    assert read_table(path)["arm"].tolist() == ["A"]
    book.active["XFD10000"] = 1
    book.save(path)
    with pytest.raises(InputError, match=r"163,840,000 cells .* delete any cells far outside the table"):
        read_table(path)


def test_a_folder_has_no_size_to_refuse_and_an_absent_file_is_named(tmp_path):
    limits.check_file_size(tmp_path)
    with pytest.raises(InputError, match=r"absent\.parquet is not a file; correct its path"):
        read(tmp_path / "absent.parquet")
