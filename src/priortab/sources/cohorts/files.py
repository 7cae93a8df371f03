"""A user's own matrices, sample sheet and response table."""

from collections.abc import Mapping

from priortab.config.datasets import FilesDataset
from priortab.data.assembly import Modality, assemble
from priortab.data.dataset import Dataset
from priortab.data.genes import GeneTable
from priortab.io.account import Account
from priortab.io.files import read_contents, read_tables
from priortab.io.frames import InMemory

__all__ = ["read", "read_tables"]


def read(
    config: FilesDataset, sources: Mapping[str, str], genes: GeneTable | None, given: InMemory | None = None
) -> Dataset:
    account = Account()
    found = read_contents(config, genes, account, given)
    modalities = {
        name: Modality(found.matrices[name], file.scale, file.min_genes, file.min_cells)
        for name, file in config.matrices.items()
    }
    return assemble(modalities, found.annotations.loc[found.listed], found.responses, config, genes, account)
