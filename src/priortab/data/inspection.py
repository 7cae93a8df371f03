"""One matrix file by itself, and what was understood of it."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from priortab.config.datasets import MatrixFile
from priortab.data.features import LEAST_RESOLVED, looks_like_another_species, name_features, naming_columns
from priortab.data.genes import GeneTable
from priortab.data.scales import check_scale, likely_scale
from priortab.io.account import Account
from priortab.io.formats import read_matrix

# So few columns that are not genes are unlike measurements, such as age and weight, with no library size.
FEW_FEATURES = 200


@dataclass(eq=False)
class Inspection:
    """`values` is samples x features, not normalised. `features` is indexed by name, and has `gene`."""

    values: Any
    samples: list[str]
    features: pd.DataFrame
    layout: str
    samples_in: str
    identifiers: str
    identifier_kind: str
    likely_scale: str
    account: Account

    def lines(self) -> list[str]:
        """What was understood, for the console."""
        resolved = np.count_nonzero(self.features["gene"])
        genes = f", of which {resolved:,} are human genes" if self.identifiers == "hgnc" else ""
        return [
            f"{self.layout} with {len(self.samples):,} samples in {self.samples_in}",
            f"{len(self.features):,} features, as {self.identifier_kind}{genes}",
            f"the values look like `scale: {self.likely_scale}`",
        ]


def inspect_matrix(
    file: MatrixFile,
    genes: GeneTable | None,
    known: Collection[str] = (),
    scale: str | None = None,
    identifiers: str | None = None,
    assume_human: bool = False,
) -> Inspection:
    """Read a matrix, resolve its genes and merge repeats.

    `scale` and `identifiers` are checked if given, and otherwise judged from the file. `known` holds sample IDs
    from other files, which help to tell which way a table lies.
    """
    matrix = read_matrix(file, genes, known)
    likely = likely_scale(matrix.values)
    identifiers = identifiers or _likely_identifiers(matrix.labels, genes, assume_human)
    if identifiers == "none" and len(matrix.labels) < FEW_FEATURES:
        likely = "as_is"
    check_scale(matrix, scale or likely)
    name_features(matrix, scale or likely, identifiers, genes, assume_human)
    kinds = matrix.labels["kind"]
    return Inspection(
        values=matrix.values,
        samples=matrix.samples,
        features=matrix.labels.set_index("name").rename_axis("feature")[["gene", "identifier"]],
        layout=matrix.layout,
        samples_in=matrix.samples_in,
        identifiers=identifiers,
        identifier_kind=kinds[kinds != ""].mode()[0],
        likely_scale=likely,
        account=matrix.account,
    )


def _likely_identifiers(labels: pd.DataFrame, genes: GeneTable | None, assume_human: bool) -> str:
    if genes is None:
        return "none"
    columns = [labels[name] for name in naming_columns(labels)]
    found = [genes.explain(column) for column in columns]
    # Short names such as "f5" or "age" are often some gene's alias or symbol, so half must be genes.
    human = max(each["gene"].where(each["kind"] != "aliases").notna().mean() for each in found)
    if not assume_human and looks_like_another_species(columns[0]):
        return "as_is" if human >= LEAST_RESOLVED or columns[0].str.startswith("ENS").any() else "none"
    return "hgnc" if human >= (0.5 if len(labels) < 1000 else LEAST_RESOLVED) else "none"
