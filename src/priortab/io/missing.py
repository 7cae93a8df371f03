"""The one table of how people write that a value is missing.

What a spelling means depends on what stands beside it: "ND" is a gap among numbers and a class among diets.
"""

import re
from collections.abc import Collection

import pandas as pd

# Missing in any column, in any letter case. The brackets and the apostrophe are TCGA's and the GDC's.
MISSING = frozenset(
    {"", ".", "?", "--", "---", "na", "n/a", "n.a.", "nan", "null", "<na>", "\\n", "missing", "unknown"}
    | {"not available", "#n/a", "#na", "#value!", "#div/0!", "#num!", "#null!", "#ref!"}
    | {"[not available]", "[not applicable]", "[not evaluated]", "[unknown]", "[discrepancy]", "'--"}
)
# The commonest of them as programs write them, which the reader of matrices tries first.
USUAL_SPELLINGS = ("", "NA", "N/A", "#N/A", "null", "NULL")
MAX_WORDS = 12  # in a column of classes
DASHES = frozenset({"-", "\N{EN DASH}", "\N{EM DASH}"})
# Missing among numbers. Among words these can be answers: receptor status "-", treatment "None".
MISSING_NUMBER = MISSING | DASHES | {"none", "nd", "n.d.", "filtered"}
# Missing only where they stand apart from a column's other numbers.
MISSING_CODES = (-1, -9, -99, -999, -9999, -99999, 9, 99, 777, 888, 998, 999, 8888, 9998, 9999, 99999)

# What is done to obtain a value. "Not" before any of these says that there is none; "not detected" is a result.
_OBTAINED = (
    "(report|record|document|specifi|stat|provid|collect|assess|evaluat|determin|test|perform|analy[sz]|profil"
    "|examin|assign|interpret|obtain|ascertain|disclos)(ed|able)|measured|evaluable|available|applicable"
    "|known|given|done"
)
_NO_VALUE = re.compile(
    rf"((data|result|value|status) )?((not|non|un|cannot|can t|could not|to) ?(yet )?(be )?({_OBTAINED})"
    r"|no (data|info|information|result|value)( available)?|unknown|missing( data| value)?|pending)"
    r"|unbekannt|keine angabe|inconnue?|desconocid[oa]|desconhecid[oa]|sconosciut[oa]|onbekend|不明|未知"
)
# These seldom name a class.
_DOUBTFUL = re.compile(
    r"unk|tbd|[pc]?[gtnm]x|(stage|grade) x|\[.*\]|\W*\?\W*|un(certain|clear|sure)|qc.fail(ed)?|k\.a\.?"
    r"|in(conclusive|evaluable|sufficient.*|valid)|refused|declined|lost.*follow.*"
    r"|no (call|sample|tissue|answer|record|follow).*|.+\b(unknown|missing)|(unknown|missing)\b.+"
)
# Each of these is a class in some studies (NE: neuroendocrine), and missing in others (not evaluable).
_AMBIGUOUS = re.compile(
    r"n[./ ]?[cdek]\.?|null|excluded?|lost|blank|empty|equivocal|ambiguous|indetermina\w+|un(defined|classifi\w+)"
)
_CODE = re.compile(r"-?(9+|9+[78]|88+|77+)")


def is_missing(text: str) -> bool:
    """Test whether a cell is missing, whatever its column holds."""
    return text.casefold() in MISSING


def is_missing_number(text: str) -> bool:
    """Test whether a cell is missing, given that its column holds numbers."""
    return text.casefold() in MISSING_NUMBER


def missing_cells(texts: pd.Series) -> pd.Series:
    """Return whether each cell of a column of text is missing."""
    return texts.str.casefold().isin(MISSING)


def says_no_value(text: str) -> bool:
    """Test whether a phrase, such as "not reported", says that there is no value."""
    return bool(_NO_VALUE.fullmatch(" ".join(re.findall(r"[^\W_]+", text.casefold()))))


def usually_means_missing(label: str) -> bool:
    """Test whether a label, such as "inconclusive" or "TX", usually marks a sample that has no class."""
    return bool(_DOUBTFUL.fullmatch(label.casefold()))


def is_ambiguous(label: str) -> bool:
    """Test whether a label, such as NK or "excluded", is as often a class as it is a mark for none."""
    return bool(_AMBIGUOUS.fullmatch(label.casefold()))


def spellings_in_use(table: pd.DataFrame) -> list[set[str]]:
    """Return, for each column of text, the spellings of a missing value that may be real values there.

    "null" is also a genotype. It is kept among a few words, unless the table writes it among numbers or IDs too.
    """
    distinct = [set(column.unique()) for _, column in table.items()]
    nulls = [{text for text in texts if text.casefold() == "null"} for texts in distinct]
    for texts, found in zip(distinct, nulls, strict=True):
        others = [text for text in texts if not is_missing(text)] if found else []
        if found and (len(others) > MAX_WORDS or not any(re.search(r"[^\W\deE]", text) for text in others)):
            return [set() for _ in nulls]
    return nulls


def is_missing_code(label: str, labels: Collection[str]) -> bool:
    """Test whether a label is a number, such as -9, 99 or 888, that stands apart from the other labels.

    Gleason 9 beside 6 and 7 continues a scale. A 9 beside 0 and 1, or 1, 2 and 3, does not.
    """
    if not _CODE.fullmatch(label):
        return False
    code = int(label)
    others = [int(text) for text in labels if re.fullmatch(r"-?\d+", text) and not _CODE.fullmatch(text)]
    if not others:
        return True
    gap = min(abs(code - other) for other in others)
    return gap > max(3, max(others) - min(others)) or label.startswith("99")
