"""Calling a reader by name, so that a job depends on its own reader's code and on no other's."""

from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from priortab.data.export import write_tsv
from priortab.data.genes import GeneTable
from priortab.priors.gene_sets import write_gmt
from priortab.runtime.cache import cached
from priortab.runtime.code import code_digest


def run_reader(settings: dict[str, Any], nomenclature: Sequence[str], files: Sequence[str]) -> Any:
    """`nomenclature` holds HGNC's file, or nothing where identifiers are taken as they are."""
    genes = GeneTable.read(nomenclature[0]) if nomenclature else None
    reader = getattr(import_module(settings["module"]), settings["function"])
    return reader(genes, *files, **settings["options"])


def cached_reading(
    kind: str,
    settings: dict[str, Any],
    nomenclature: Sequence[str],
    files: Sequence[str],
    save: Callable[[Any, Path], None],
) -> Path:
    """The folder to which `save` writes what the reader gives. Accounts quote the files' names, so those count."""
    key = [settings, [Path(file).name for file in files], code_digest(__name__, settings["module"])]
    return cached(
        kind,
        [*nomenclature, *files],
        key,
        lambda folder: save(run_reader(settings, nomenclature, files), folder),
    )


def read_gene_sets(settings: dict[str, Any], nomenclature: Sequence[str], files: Sequence[str]) -> Path:
    """A folder with sets.gmt, whose genes are approved symbols, and account.tsv."""

    def save(read: Any, folder: Path) -> None:
        write_gmt(read[0], folder / "sets.gmt")
        write_tsv(read[1].table(), folder / "account.tsv")

    return cached_reading("gene_sets", settings, nomenclature, files, save)
