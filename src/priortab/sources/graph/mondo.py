"""Mondo's exact matches. They add no edge, but make one node of a disease's UMLS, OMIM and Orphanet IDs."""

from pathlib import Path

from priortab.data.genes import GeneTable
from priortab.priors.edge_table import EdgeTable
from priortab.sources.columns import read_columns


def read(genes: GeneTable, *mappings: Path) -> EdgeTable:
    found = EdgeTable()
    for path in mappings:
        rows = read_columns(path, ["subject_id", "subject_label", "object_id"], preamble=b"#", quoted=True)
        diseases = "disease:" + rows["subject_id"]
        found.describe("disease:" + rows["object_id"].str.replace("Orphanet:", "ORPHA:"), "same_as", diseases)
        found.describe(diseases, "name", rows["subject_label"])
    return found
