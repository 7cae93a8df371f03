"""Which way a table of numbers lies, and what its labels name."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np
import pandas as pd

from priortab.config.datasets import MatrixFile
from priortab.errors import InputError
from priortab.io.cells import Cells
from priortab.io.columns import find_column
from priortab.io.frames import INDEX
from priortab.io.layout import Grid
from priortab.io.limits import COLUMNS, FEATURES, check_count
from priortab.io.matching import id_column, match_ids, sample_of_file
from priortab.io.matrix import Matrix
from priortab.io.roles import has_role, is_summary
from priortab.io.tables import note_missing, tidy
from priortab.io.values import Numbers, read_numbers

SAMPLED_LABELS = 3000


class Genes(Protocol):
    """A nomenclature. `explain` gives a row for each identifier, whose `kind` says how it was recognised."""

    @property
    def protein_coding(self) -> set[str]: ...

    def explain(self, ids: Iterable[object]) -> pd.DataFrame: ...


def table_matrix(grid: Grid, file: MatrixFile, genes: Genes | None, known: Collection[str]) -> Matrix:
    """A table as samples x features. `known` holds IDs that samples may have, from the other files."""
    text = {*file.exclude, *filter(None, [file.id_column])}
    if (rows := grid.cells.count_rows()) > COLUMNS:
        head = replace(grid, cells=Cells(grid.origin, grid.cells.head(), grid.cells.delimiter))
        check_rows(rows, read_numbers(head, file.decimal, text), file, genes, known, grid.origin)
    numbers = read_numbers(grid, file.decimal, text)
    return oriented(numbers, file, genes, known, grid.origin)


def oriented(
    numbers: Numbers,
    file: MatrixFile,
    genes: Genes | None,
    known: Collection[str],
    origin: str,
    usual: str = "",
) -> Matrix:
    """`usual` is the side that samples are on when nothing tells; without it, such a table is refused."""
    if (file.samples_in or _samples_in(numbers, genes, known, origin, usual)) == "columns":
        matrix = _from_columns(numbers, file, origin)
    else:
        matrix = _from_rows(numbers, file, known, origin)
    matrix.account.note("rows", "dropped", numbers.skipped, f"words below the header of {origin}")
    return matrix


def check_rows(
    rows: int, head: Numbers, file: MatrixFile, genes: Genes | None, known: Collection[str], origin: str
) -> None:
    """Refuse too many rows before they are read, unless the first of them show that they are samples."""
    if (file.samples_in or _samples_in(head, genes, known, origin, "columns")) == "columns":
        check_count(rows, FEATURES, "features", origin)


def drop_summaries(matrix: Matrix, exclude: Collection[str]) -> None:
    """Leave out totals, the counters of unassigned reads, and what the config excludes."""

    def unwanted(names: Sequence[str]) -> np.ndarray:
        return np.array([name in exclude or is_summary(name) for name in names], dtype=bool)

    reason = f"excluded, or a summary in {matrix.origin}"
    features, samples = unwanted(matrix.labels.iloc[:, 0].tolist()), unwanted(matrix.samples)
    matrix.account.note("features", "dropped", matrix.labels.iloc[features, 0], reason)
    matrix.account.note("samples", "dropped", np.array(matrix.samples)[samples], reason)
    matrix.keep_features(~features)
    matrix.keep_samples(~samples)


def _from_columns(numbers: Numbers, file: MatrixFile, origin: str) -> Matrix:
    samples = [sample_of_file(n) if re.search(r"\.(bam|sam|cram)$", n) else n for n in numbers.columns]
    labels = numbers.labels.loc[:, [name not in file.exclude for name in numbers.labels]]
    if file.id_column:
        labels = find_column(numbers.labels, file.id_column, origin).to_frame()
    if labels.empty:
        raise InputError(f"{origin} has no column that names its features; take that column out of `exclude`")
    matrix = Matrix(numbers.values.T, samples, labels, origin, samples_in="columns")
    described = np.array([has_role(name, "gene_property") for name in samples])
    others = [*np.array(samples)[described], *numbers.labels.columns[1:]]
    matrix.account.note(
        "columns", "read", others, f"taken to describe features in {origin}, not to be samples"
    )
    matrix.keep_samples(~described)
    return matrix


def _from_rows(numbers: Numbers, file: MatrixFile, known: Collection[str], origin: str) -> Matrix:
    labels = numbers.labels
    if file.id_column:
        name = find_column(labels, file.id_column, origin).name
    elif INDEX in labels and (not known or match_ids(labels[INDEX], known)):
        name = INDEX
    elif any(match_ids(labels[each], known) for each in labels):
        name = id_column(labels, list(known), None, origin, "the sample sheet")
    else:
        named = [each for each in labels if has_role(each, "sample")]
        name = (named or [each for each in labels if not is_row_numbers(labels[each])] or list(labels))[0]
    features = pd.DataFrame({"feature": numbers.columns}, dtype=object)
    matrix = Matrix(numbers.values, labels[name].tolist(), features, origin)
    others = labels.drop(columns=[name, "", INDEX], errors="ignore")
    matrix.annotations = tidy(others, origin, numbers.delimiter, file.decimal, file.not_missing)
    note_missing(others, matrix.annotations, origin, matrix.account)
    matrix.account.note("columns", "read", list(others), f"taken to be annotations in {origin}, not features")
    return matrix


def is_row_numbers(labels: pd.Series) -> bool:
    return any(labels.tolist() == [str(i + start) for i in range(len(labels))] for start in (0, 1))


def _samples_in(
    numbers: Numbers, genes: Genes | None, known: Collection[str], origin: str, usual: str
) -> str:
    """Weigh the evidence, strongest first: gene names, the other files' IDs, the corner cell, Entrez IDs."""
    sides = {
        "rows": [_spread(numbers.labels[name].tolist()) for name in numbers.labels],
        "columns": [_spread(numbers.columns)],
    }
    other = {"rows": "columns", "columns": "rows"}
    if side := _clearly(sides, lambda names: _gene_share(names, genes, numeric=False)):
        return other[side]
    if side := _clearly(sides, lambda names: len(match_ids(names, known)) / len(set(names)), least=1e-9):
        return side
    if any(has_role(name, "feature") for name in numbers.labels.columns[: 1 if usual else None]):
        return "columns"
    corner = numbers.labels.columns[0]
    if corner.casefold() != "id" and has_role(corner, "sample", "patient"):
        return "rows"
    if usual:
        return usual
    if side := _clearly(sides, lambda names: _gene_share(names, genes, numeric=True) * (len(names) >= 200)):
        return other[side]
    raise InputError(
        f'{origin}: cannot tell whether its rows ("{numbers.labels.iloc[0, 0]}", ...) or its columns '
        f'("{numbers.columns[0]}", ...) are the samples, as neither side alone matches the sample sheet or names '
        "genes; check the sample IDs, or set `samples_in: rows` or `samples_in: columns`"
    )


def _clearly(
    sides: dict[str, list[list[str]]], share: Callable[[list[str]], float], least: float = 0.5
) -> str | None:
    """The side whose share reaches `least`, and is at least three times the other's."""
    (low, _), (high, side) = sorted((max(map(share, labels)), side) for side, labels in sides.items())
    return side if high >= least and high >= 3 * low else None


def _gene_share(names: list[str], genes: Genes | None, numeric: bool) -> float:
    """The share of names that are genes. Aliases do not count: "S1" and "P2" are aliases, and sample IDs."""
    if genes is None:
        return 0.0
    found = genes.explain(set(names))
    kinds = ["Entrez IDs"] if numeric else ["approved symbols", "Ensembl IDs", "UniProt accessions"]
    return float(found["kind"].isin(kinds).sum() / len(names))


def _spread(names: list[str]) -> list[str]:
    return names[:: len(names) // SAMPLED_LABELS + 1]
