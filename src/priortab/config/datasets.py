"""The `datasets` section."""

from typing import Literal

from priortab.config.section import Name, Section


class TableConfig(Section):
    path: str


class MatrixConfig(TableConfig):
    scale: Literal["counts", "linear", "log"]


class DatasetConfig(Section):
    matrices: dict[Name, MatrixConfig] = {}
    samples: TableConfig | None = None
    responses: TableConfig | None = None

    @property
    def has_genes(self) -> bool:
        """Whether features are human genes, so that the built-in graph and gene sets apply."""
        return True

    @property
    def has_treatments(self) -> bool:
        return self.responses is not None
