"""Calling a reader by name, so that a job depends on its own reader's code and on no other's."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

from priortab.data.genes import GeneTable


def run_reader(settings: dict[str, Any], nomenclature: Sequence[str], files: Sequence[str]) -> Any:
    """`nomenclature` holds HGNC's file, or nothing where identifiers are taken as they are."""
    genes = GeneTable.read(nomenclature[0]) if nomenclature else None
    reader = getattr(import_module(settings["module"]), settings["function"])
    return reader(genes, *files, **settings["options"])
