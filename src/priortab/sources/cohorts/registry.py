"""Reading a dataset with the reader that its config names."""

from collections.abc import Mapping
from importlib import import_module

from priortab.config.datasets import AnyDataset, FilesDataset
from priortab.data.assembly import normalise
from priortab.data.dataset import Dataset
from priortab.data.genes import GeneTable
from priortab.io.frames import InMemory


def read_dataset(
    config: AnyDataset,
    sources: Mapping[str, str],
    nomenclature: str | None,
    in_memory: InMemory | None = None,
) -> Dataset:
    """Read a dataset, without normalising it. `sources` gives the file of each of `config.source_names`.

    `in_memory` holds DataFrames or AnnData that take the place of a user's files, by their `path` in the config.
    """
    genes = GeneTable.read(nomenclature) if nomenclature and config.has_genes else None
    read = import_module(f"priortab.sources.cohorts.{config.reader}").read
    if isinstance(config, FilesDataset):
        return read(config, sources, genes, in_memory)
    return read(config, sources, genes)


def build_dataset(
    config: AnyDataset,
    sources: Mapping[str, str],
    nomenclature: str | None,
    in_memory: InMemory | None = None,
) -> Dataset:
    """Read a dataset and normalise it."""
    return normalise(read_dataset(config, sources, nomenclature, in_memory))
