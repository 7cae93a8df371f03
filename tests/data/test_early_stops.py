import pytest

from data.small_files import COUNTS, read_texts
from priortab.errors import InputError
from priortab.io import limits, values

LOGGED = "gene,S1,S2\nTP53,3.32,7.64\nEGFR,5.32,0.5\nMYC,9.45,6.32\n"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {"counts": LOGGED},
            r"matrix\.csv is declared as `scale: counts`, but looks logged.* set `scale: log`",
        ),
        ({"counts": COUNTS.replace("40", "-40")}, r"has negative values \(down to -40\); set `scale: log`"),
        ({"scale": "log"}, r"`scale: log`, but looks like raw counts \(up to 3000\); set `scale: counts`"),
        ({"scale": "mutations"}, "has values other than 0 and 1"),
        ({"counts": COUNTS.replace("S2", "S1")}, r"matrix\.csv repeats sample IDs .*: S1; keep one of each"),
        (
            {"samples": "sample,arm\nS1,A\nS1,B\n"},
            r"samples\.csv repeats sample IDs .*: S1; keep one of each",
        ),
        (
            {"samples": "sample,arm\nP1,A\nP2,B\n"},
            "have no samples in common: the first has S1, S2, 007, the second P1, P2; give them the same IDs",
        ),
        ({"responses": "sample,drug,auc\nP1,a,1\n"}, r"responses\.csv have no samples in common"),
        ({"counts": "x,a,b\nc,1,200\nd,3,4\n", "identifiers": "none"}, "set `samples_in: rows` or"),
    ],
)
def test_bad_input_is_refused_with_its_cause_and_remedy(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        read_texts(tmp_path, **files)


def test_a_table_past_the_limit_of_values_is_refused_before_its_end(tmp_path, monkeypatch):
    monkeypatch.setattr(values, "DENSE_VALUES", 5)
    with pytest.raises(InputError, match="values or more, past the limit of 5; keep fewer features"):
        read_texts(tmp_path)


def test_a_file_past_the_limit_of_its_kind_is_refused_unread(tmp_path):
    with (tmp_path / "huge.xlsx").open("wb") as file:
        file.truncate(251 * 10**6)
    with pytest.raises(InputError, match=r"huge\.xlsx has 251 MB, past the limit of 250 MB"):
        limits.check_file_size(tmp_path / "huge.xlsx")
