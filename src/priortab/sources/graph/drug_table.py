"""A user's table of treatments, with their synonyms and targets."""

import re
from pathlib import Path

import pandas as pd

from priortab.data.genes import GeneTable
from priortab.errors import InputError, listing
from priortab.io.tables import read_table
from priortab.priors.edge_table import EdgeTable
from priortab.sources.gene_names import COMBINATION, Targets, drug_nodes, refuse_rodent, split_list

HEADINGS = {
    "treatment": r"(treatment|drug|compound|agent)s?(name)?|name",
    "synonyms": r"(drug)?(synonyms?|alias(es)?)",
    "targets": r"(treatment|drug|putative|gene)?targets?(genes?)?",
}


def read(
    genes: GeneTable | None, path: Path, families: Path, sheet: str | None, encoding: str | None
) -> EdgeTable:
    table = read_table(path, sheet=sheet, encoding=encoding)
    table, columns = table.mask(table == "-"), {}
    for role, pattern in HEADINGS.items():
        if fitting := [name for name in table if re.fullmatch(pattern, re.sub(r"[\W_]", "", name.lower()))]:
            columns[role] = table[fitting[0]]
    if "treatment" not in columns or len(columns) == 1:
        raise InputError(
            f"{Path(path).name} has the columns {listing(table, 10)}; "
            'head one "treatment", and others "synonyms" or "targets"'
        )
    found = EdgeTable()
    rows = pd.DataFrame(columns).reindex(columns=list(HEADINGS)).astype(object)
    rows = found.keep(rows, rows["treatment"].notna(), "no treatment")
    targets, lists = Targets(genes, families), rows["targets"].map(split_list)
    meanings = targets.resolve({target for listed in lists for target in listed})
    if genes is not None:
        written = pd.Series(sorted(meanings), dtype=object)
        refuse_rodent(written[genes.symbols(written.str.upper(), aliases=False).notna()], Path(path).name)
    cells = lists.map(
        lambda listed: "|".join(one if meanings[one] else _expand_slashes(one) for one in listed)
    )
    targets.link(found, rows["treatment"], cells)
    rows = rows[~rows["treatment"].str.contains(COMBINATION)].dropna(subset="synonyms")
    # A comma between digits, as in "2,4-dinitrophenol", is part of a name.
    synonyms = rows["synonyms"].str.split(r"[;|\n]|(?<!\d),|,(?!\d)", regex=True).explode()
    synonyms = synonyms[synonyms.str.fullmatch(r"(?i)(?!\s*none\s*$).*\w.*").astype(bool)]
    found.describe(drug_nodes(rows["treatment"][synonyms.index]), "declared_synonym", synonyms)
    return found


def _expand_slashes(target: str) -> str:
    """Expand slashes: "AKT1/2" is "AKT1|AKT2", and "EGFR/HER2" is "EGFR|HER2"."""
    first, *others = (part.strip() for part in target.split("/"))
    names = [first]
    for part in others:
        names.append(names[-1].rstrip("0123456789") + part if part.isdigit() else part)
    return "|".join(names)
