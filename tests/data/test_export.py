import pandas as pd

from priortab.data.export import read_tsv, write_tsv


def test_names_cannot_run_as_formulas_and_come_back_as_written(tmp_path):
    table = pd.DataFrame({"sample": ["=1+1", "-x", "'@a", "007", "NA"], "value": [-1.0, 2, 3, 4, 5]})
    write_tsv(table, tmp_path / "table.tsv")
    assert (tmp_path / "table.tsv").read_text().splitlines()[1:3] == ["'=1+1\t-1", "'-x\t2"]
    assert read_tsv(tmp_path / "table.tsv", ("sample",))["sample"].tolist() == table["sample"].tolist()


def test_a_table_written_in_parts_has_the_text_that_pandas_writes(tmp_path, monkeypatch):
    monkeypatch.setattr("priortab.data.export.CELLS_AT_ONCE", 10)
    values = [1 / 3, float("nan"), 1e-300, -float("inf"), 1234567.8]
    table = pd.DataFrame({"p": values, "name": ["nan", "a b", 'c"', "d\te", None], "count": range(5)})
    table = table.assign(single=table["p"].astype("float32")).set_axis([3, 3, 1, 0, 2])
    write_tsv(table, tmp_path / "table.tsv")
    expected = table.to_csv(sep="\t", index=False, float_format="%.6g", na_rep="NA")
    assert (tmp_path / "table.tsv").read_text() == expected
