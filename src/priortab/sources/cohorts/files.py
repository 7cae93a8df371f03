"""A user's own matrices, sample sheet and response table."""

from collections.abc import Mapping

from priortab.config.datasets import FilesDataset
from priortab.data.assembly import assemble_files
from priortab.data.dataset import Dataset
from priortab.data.genes import GeneTable
from priortab.io.account import ProcessingLog
from priortab.io.files import read_contents
from priortab.io.frames import InMemory


def read(
    config: FilesDataset,
    sources: Mapping[str, str],
    genes: GeneTable | None,
    in_memory: InMemory | None = None,
) -> Dataset:
    account = ProcessingLog()
    return assemble_files(read_contents(config, genes, account, in_memory), config, genes, account)
