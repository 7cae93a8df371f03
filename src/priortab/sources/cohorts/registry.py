"""Reading a dataset with the reader that its config names."""

from collections.abc import Mapping
from importlib import import_module

from priortab.config.datasets import AnyDataset
from priortab.data.assembly import normalise
from priortab.data.dataset import Dataset
from priortab.data.genes import GeneTable


def read_dataset(config: AnyDataset, sources: Mapping[str, str], nomenclature: str | None) -> Dataset:
    """The dataset before normalisation. `sources` gives the file of each of `config.source_names`."""
    genes = GeneTable.read(nomenclature) if nomenclature and config.has_genes else None
    return import_module(f"priortab.sources.cohorts.{config.reader}").read(config, sources, genes)


def build_dataset(config: AnyDataset, sources: Mapping[str, str], nomenclature: str | None) -> Dataset:
    """Read and normalise, in memory."""
    return normalise(read_dataset(config, sources, nomenclature))
