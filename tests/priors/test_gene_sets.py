from io import BytesIO

import pytest

from priortab.errors import InputError
from priortab.priors.gene_sets import GeneSet, parse_gmt, read_gmt, write_gmt


def test_a_gmt_file_saved_by_a_spreadsheet(tmp_path):
    text = (
        '\ufeff# mine\r\n"repair, homologous"\tS1\tBRCA1 \tBARD1\tBRCA1\r\n\t\t\t\t\r\nsmall\t\tTP53\t\t\r\n'
    )
    write_gmt(parse_gmt(BytesIO(text.encode()), "sets.gmt"), tmp_path / "sets.gmt")
    assert dict(read_gmt(tmp_path / "sets.gmt")) == {
        "repair, homologous": ["BRCA1", "BARD1"],
        "small": ["TP53"],
    }


def test_sets_that_share_a_name_are_all_kept(tmp_path):
    sets = [("x", "S1", ["A"]), ("x", "S2", ["B"]), ("y", "", ["C"]), ("y", "", ["D"])]
    write_gmt([GeneSet(*one) for one in sets], tmp_path / "sets.gmt")
    assert read_gmt(tmp_path / "sets.gmt") == {"x (S1)": ["A"], "x (S2)": ["B"], "y": ["C"], "y (2)": ["D"]}


@pytest.mark.parametrize(("line", "cause"), [("b,S2,TP53", "found no tab"), ("\tS2\tTP53", "has no name")])
def test_a_malformed_line_is_named(line, cause):
    with pytest.raises(InputError, match=f"sets.gmt, line 2: .*{cause}"):
        parse_gmt(BytesIO(f"a\tS1\tTP53\n{line}\n".encode()), "sets.gmt")


def test_bad_bytes_are_refused():
    with pytest.raises(InputError, match=r"sets\.gmt is not UTF-8"):
        parse_gmt(BytesIO("caf\xe9\tS1\tTP53\n".encode("cp1252")), "sets.gmt")
