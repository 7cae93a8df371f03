"""A user's own matrices, sample sheet and response table."""

from collections.abc import Mapping

from priortab.config.datasets import FilesDataset
from priortab.data.assembly import assemble_files
from priortab.data.dataset import Dataset
from priortab.data.genes import GeneTable
from priortab.io.account import Account
from priortab.io.files import read_contents
from priortab.io.frames import InMemory


def read(
    config: FilesDataset, sources: Mapping[str, str], genes: GeneTable | None, given: InMemory | None = None
) -> Dataset:
    account = Account()
    return assemble_files(read_contents(config, genes, account, given), config, genes, account)
