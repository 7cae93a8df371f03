"""The names by which a reader may ask for a gene. The page holds them once, for all its experiments."""

from functools import lru_cache
from pathlib import Path

import pandas as pd

from priortab.data.mouse import orthologues
from priortab.paths import EXAMPLE, ROOT
from priortab.report.downloads import pack_json
from priortab.report.results import Experiment, Results

SHIPPED = ROOT / EXAMPLE / "hgnc.tsv.gz"
FULL_NAMES = ROOT / "resources" / "gene_names.tsv.gz"
COLUMNS = {
    "symbol": "symbols",
    "name": "names",
    "alias_symbol": "aliases",
    "prev_symbol": "previous",
    "entrez_id": "entrez",
    "ensembl_gene_id": "ensembl",
    "uniprot_ids": "uniprot",
}


def has_gene_names(experiment: Experiment) -> bool:
    return experiment.protocol["data"]["identifiers"] in ("hgnc", "mouse")


def gene_dictionary(results: Results) -> str:
    """Pack every gene's symbols, IDs and full name for templates/gene_lookup.js, or return "" if none is needed."""
    kinds = {each.protocol["data"]["identifiers"] for each in results.all if has_gene_names(each)}
    if not kinds:
        return ""
    # A pickled result may have left its nomenclature on another machine.
    path = Path(results.nomenclature or SHIPPED)
    path = path if path.is_file() else SHIPPED
    return _pack(path.absolute(), path.stat().st_mtime_ns, "mouse" in kinds)


@lru_cache(maxsize=1)
def _pack(path: Path, version: int, with_mouse: bool) -> str:
    table = _human_genes(path)
    if with_mouse:
        table = pd.concat([table, _mouse_genes(table)]).fillna("")
    return pack_json({key: "\n".join(table[column]) for column, key in COLUMNS.items()})


def _human_genes(path: Path) -> pd.DataFrame:
    """Read HGNC's approved genes. The shipped list gives the full names, if the table has none."""
    wanted = {"hgnc_id", "status", *COLUMNS}
    table = pd.read_csv(path, sep="\t", dtype=str, na_filter=False, usecols=lambda name: name in wanted)
    if "name" not in table:
        names = pd.read_csv(FULL_NAMES, sep="\t", skiprows=2, index_col="hgnc_id")["name"]
        table["name"] = table["hgnc_id"].map(names).fillna("")
    return table[table["status"] == "Approved"].sort_values("symbol")


def _mouse_genes(human: pd.DataFrame) -> pd.DataFrame:
    """List the mouse's genes, under the full names of their human orthologues."""
    table = orthologues().rename(columns={"entrez": "entrez_id", "ensembl": "ensembl_gene_id"})
    return table.assign(name=table["human"].map(dict(zip(human["symbol"], human["name"], strict=True))))
