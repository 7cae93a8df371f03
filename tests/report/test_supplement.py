"""The supplement holds the study's own numbers, and users' text as text."""

import openpyxl
import pandas as pd
import pytest

from planted_results import ODD
from priortab import InputError
from priortab.pipeline.results import load_results
from priortab.report.supplement import write_supplement


def test_a_study_writes_its_tables_with_numbers_as_numbers(studied, tmp_path):
    path = studied.supplement(tmp_path / "tables.xlsx")
    sheets = pd.read_excel(path, sheet_name=None, header=3)
    tables = {title.partition(" ")[2]: table for title, table in sheets.items()}
    assert {"Answers", "Scores", "Predictions", "Modalities", "Published", "Signature", "Methods"} <= set(
        tables
    )
    columns = ["gene", "effect", "p_value", "fdr"]
    pd.testing.assert_frame_equal(tables["Genes"][columns], studied.genes[columns], check_dtype=False)
    scores = tables["Scores"].set_index("model")["auroc"]
    assert scores.tolist() == pytest.approx(studied.scores.loc[scores.index, "auroc"].tolist())
    with pytest.raises(InputError, match="exists already"):
        studied.supplement(path)


def test_a_run_writes_every_experiment_and_no_formula(root, tmp_path):
    results = load_results(root, ["subtype", "screen", "survival"])
    write_supplement(results, tmp_path / "tables.xlsx")
    book = openpyxl.load_workbook(tmp_path / "tables.xlsx")
    links = [cell.hyperlink.location for cell in book["Contents"]["A"] if cell.hyperlink]
    assert links == [f"'{title}'!A1" for title in book.sheetnames[1:]]
    assert sum("Scores, " in title for title in book.sheetnames) == 3
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert "f" not in {cell.data_type for cell in cells}
    assert set(ODD) <= {cell.value for cell in cells}
