"""The targets of the drugs in the PDX Encyclopedia (Gao et al. 2015). No response is read."""

from pathlib import Path

import pandas as pd
from python_calamine import CalamineError

from priortab.data.genes import GeneTable
from priortab.errors import InputError
from priortab.priors.edge_table import EdgeTable
from priortab.sources.targets import Targets

SHEET, COLUMNS = "PCT curve metrics", ["Treatment", "Treatment target"]


def read(genes: GeneTable, workbook: Path, families: Path) -> EdgeTable:
    try:
        rows = pd.read_excel(workbook, SHEET, usecols=COLUMNS, dtype=str, engine="calamine")
    except (ValueError, CalamineError) as error:
        raise InputError(
            f'{workbook}, sheet "{SHEET}": {error}; point `sources.pdxe` at Gao\'s Supplementary Table 1'
        ) from error
    rows = rows.dropna(subset="Treatment").drop_duplicates()
    rows = rows[rows["Treatment"] != "untreated"]
    found = EdgeTable()
    Targets(genes, families, "pdxe").link(found, rows["Treatment"], rows["Treatment target"])
    return found
