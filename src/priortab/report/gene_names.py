"""The names by which a reader may ask for a gene. The page holds them once, for all its experiments."""

from functools import lru_cache
from pathlib import Path

from priortab.data.gene_names import read_gene_names
from priortab.paths import EXAMPLE, ROOT
from priortab.report.downloads import pack_json
from priortab.report.results import Experiment, Results

SHIPPED = ROOT / EXAMPLE / "hgnc.tsv.gz"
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
    table = read_gene_names(path, with_mouse)
    return pack_json({key: "\n".join(table[column]) for column, key in COLUMNS.items()})
