import csv
import gzip

import numpy as np
import pandas as pd
import pytest

from data.small_files import COUNTED, COUNTS, by_sample, read_files, read_texts, write
from priortab.config.datasets import MatrixFile
from priortab.errors import InputError
from priortab.io import text
from priortab.io.matrices import read_matrix
from priortab.io.tables import read_table
from priortab.sources.columns import read_columns


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(text, "CHUNK_CHARACTERS", 700)


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC, csv.QUOTE_ALL])
@pytest.mark.parametrize(("separator", "mark"), [",.", "\t.", "\t,", ";,", "|.", " ."])
def test_what_pandas_writes_is_read_back_across_chunks(tmp_path, small_chunks, separator, mark, quoting):
    rng = np.random.default_rng(0)
    genes = [f"g{i}" if i % 50 else f'g{i}, or "h{i}"\nagain' for i in range(1, 300)]
    table = pd.DataFrame(
        rng.normal(size=(299, 4)) * 10.0 ** rng.integers(-7, 7, (299, 4)), genes, list("ABCD")
    )
    table = table.mask(rng.random(table.shape) < 0.05).rename_axis("gene")
    table.to_csv(tmp_path / "m.txt", sep=separator, decimal=mark, quoting=quoting, na_rep="NA")
    matrix = read_matrix(MatrixFile(path=str(tmp_path / "m.txt")))
    assert matrix.labels["gene"].tolist() == genes
    np.testing.assert_array_equal(matrix.values, table.T.to_numpy(np.float32))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("late\t1\tabc", 'line 304, column "B": "abc" is not a number'),
        ("late\t1", "line 304: 2 cells under a header of 3"),
        ("late\t1\t2\t3", "line 304: 4 cells under a header of 3"),
        ("late\t1\t2.000", '"2.000" could be a fraction or a number of thousands'),
        ('"late\t1\t2', "line 304: a quotation mark is not closed"),
    ],
)
def test_a_fault_far_down_is_named_by_its_line(tmp_path, small_chunks, row, message):
    rows = "".join(f"g{i}\t{i}\t7\n" for i in range(300))
    path = write(tmp_path, "m.tsv", f"# made today\n\ngene\tA\tB\n{rows}{row}\n{rows}")
    with pytest.raises(InputError, match=message):
        read_matrix(MatrixFile(path=str(path)))


def test_the_separator_of_a_wide_table_with_decimal_commas_is_found(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(4, 7000))).rename_axis("sample")
    table.add_prefix("f").to_csv(tmp_path / "wide.csv", sep=";", decimal=",")
    matrix = read_matrix(MatrixFile(path=str(tmp_path / "wide.csv")))
    np.testing.assert_array_equal(matrix.values, table.to_numpy(np.float32))


@pytest.mark.parametrize("heading", ["sample", "#sample"])
def test_ids_that_start_with_a_hash_are_no_comments(tmp_path, heading):
    sheet = f"{heading},note,arm\n#1,,A\n# checked twice, by two people\n#2,x,B\n#3,,\n"
    dataset = read_texts(tmp_path, COUNTS.replace("S", "#").replace("007", "#3"), samples=sheet)
    assert dataset.samples["arm"].fillna("").to_dict() == {"#1": "A", "#2": "B", "#3": ""}


@pytest.mark.parametrize(
    "sheet",
    [
        "arm\nS1\tA\nS2\tB\n007\tA\n",
        '"arm"\n"S1" "A"\n"S2" "B"\n"007" "A"\n',
        "Trial arms\nsample,arm\nS1,A\nS2,B\n007,A\n",
    ],
)
def test_the_one_heading_that_r_writes_is_told_from_a_title(tmp_path, sheet):
    assert read_texts(tmp_path, samples=sheet).samples["arm"].to_dict() == {"S1": "A", "S2": "B", "007": "A"}


def test_an_empty_column_of_genes_is_refused_by_name(tmp_path):
    with pytest.raises(InputError, match='names no feature: "gene" is empty throughout'):
        read_texts(tmp_path, "gene,S1,S2\n,1,200\n,3,4\n")


def test_count_files_may_list_their_genes_in_any_order_but_no_others(tmp_path):
    for i, (sample, counts) in enumerate(COUNTED.items()):
        lines = [f"{gene}\t{count}\n" for gene, count in zip(["TP53", "EGFR", "MYC"], counts, strict=True)]
        write(tmp_path, f"counts/{sample}.txt.gz", gzip.compress("".join(lines[i:] + lines[:i]).encode()))
    assert by_sample(read_files(tmp_path / "counts")) == COUNTED
    write(tmp_path, "counts/S3.txt", "TP53\t1\nEGFR\t2\nERBB2\t3\n")
    with pytest.raises(InputError, match="list different genes"):
        read_files(tmp_path / "counts")


def test_a_dash_is_read_the_same_whatever_else_its_column_holds(tmp_path):
    assert read_table(write(tmp_path, "one.csv", "sample,ER\nS1,-\n"))["ER"].tolist() == ["-"]


def test_bad_bytes_in_a_source_are_not_replaced(tmp_path):
    with pytest.raises(InputError, match=r"drugs\.tsv is not UTF-8 text"):
        read_columns(write(tmp_path, "drugs.tsv", "name\nCaféine\n".encode("cp1252")), ["name"])


def test_a_first_column_of_symbols_may_start_with_gaps(tmp_path):
    rows = "".join(f"\t{i}\t1\t2\n" for i in range(300))
    path = write(tmp_path, "m.tsv", f"Hugo_Symbol\tEntrez_Gene_Id\tA\tB\n{rows}TP53\t7157\t3\t4\n")
    matrix = read_matrix(MatrixFile(path=str(path)))
    assert (matrix.samples, matrix.labels.iloc[-1].tolist()) == (["A", "B"], ["TP53", "7157"])


def test_the_totals_of_a_wide_screen_are_no_treatment(tmp_path):
    dataset = read_texts(tmp_path, responses="drug,S1,S2,007\na,1,2,3\nb,4,5,6\nTotal,5,7,9\n")
    assert set(dataset.responses["treatment"]) == {"a", "b"}


@pytest.mark.parametrize("seed", range(20))
def test_rows_below_the_head_have_the_cells_that_the_csv_module_finds(seed):
    rng = np.random.default_rng(seed)
    spellings = ["1", "", "a b", " é ", '"a"', '""', '" a "', '"a,b"', '"a""b"', '5"', 'a"b"', '"a"b', '""""']
    odd = rng.choice(spellings, 3, replace=False)
    body = "".join(f"g{i},{','.join(rng.choice(odd, 2))}\n" for i in range(5))
    cells = text.TextCells(["g,1,2\n" * 200, body], "m.csv")
    rows = [row for part in cells.parts() for row in (part if isinstance(part, list) else part.rows())]
    expected = [[cell.strip() for cell in row] for row in csv.reader(body.splitlines())]
    assert rows[200:] == list(enumerate(expected, 201))
