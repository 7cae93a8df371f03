import pandas as pd

from priortab.data.export import read_tsv, write_tsv


def test_names_cannot_run_as_formulas_and_come_back_as_written(tmp_path):
    table = pd.DataFrame({"sample": ["=1+1", "-x", "'@a", "007", "NA"], "value": [-1.0, 2, 3, 4, 5]})
    write_tsv(table, tmp_path / "table.tsv")
    assert (tmp_path / "table.tsv").read_text().splitlines()[1:3] == ["'=1+1\t-1", "'-x\t2"]
    assert read_tsv(tmp_path / "table.tsv", ("sample",))["sample"].tolist() == table["sample"].tolist()
