"""Which way a table of numbers lies, and what its labels name."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from typing import Protocol

import numpy as np
import pandas as pd

from priortab.config.datasets import MatrixFile
from priortab.errors import InputError, listing
from priortab.io.cells import Cells
from priortab.io.columns import find_column
from priortab.io.frames import INDEX
from priortab.io.layout import Grid
from priortab.io.limits import COLUMNS, FEATURES, check_count
from priortab.io.long_tables import could_be_long, pivot, sample_column
from priortab.io.matching import id_column, match_ids, sample_of_file
from priortab.io.matrix import Matrix
from priortab.io.roles import has_role
from priortab.io.tables import tidy
from priortab.io.values import Numbers, read_numbers

SAMPLED_LABELS = 3000
MIN_DISTINCT_SHARE = 0.8


class Genes(Protocol):
    """A nomenclature. `explain` gives a row for each identifier, whose `kind` says how it was recognised."""

    @property
    def protein_coding(self) -> set[str]: ...

    def explain(self, ids: Iterable[object]) -> pd.DataFrame: ...


def table_matrix(grid: Grid, file: MatrixFile, genes: Genes | None, known: Collection[str]) -> Matrix:
    """Read a table as samples x features. `known` holds IDs that samples may have, from the other files."""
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
    """Put the samples in rows. They are on the `usual` side if nothing tells; without it, that is an error."""
    if could_be_long(numbers, file, known):
        samples = sample_column(numbers.labels, file, known, origin)
        if wide := pivot(numbers, samples, file.layer, origin):
            return _from_pivoted(wide, samples, file, genes, known, origin)
    side = file.samples_in or _samples_in(numbers, genes, known, usual)
    if not side:
        raise InputError(
            f'{origin}: cannot tell whether its rows ("{numbers.labels.iloc[0, 0]}", ...) or its columns '
            f'("{numbers.columns[0]}", ...) are the samples, as neither side alone matches the sample sheet or '
            "names genes; check the sample IDs, or set `samples_in: rows` or `samples_in: columns`"
        )
    return (
        _from_columns(numbers, file, origin)
        if side == "columns"
        else _from_rows(numbers, file, known, origin)
    )


def check_rows(
    rows: int, head: Numbers, file: MatrixFile, genes: Genes | None, known: Collection[str], origin: str
) -> None:
    """Refuse too many rows before they are read, unless the first of them show that they are not features."""
    if could_be_long(head, file, known) and sample_column(head.labels, file, known, origin):
        return
    if (file.samples_in or _samples_in(head, genes, known, "columns")) == "columns":
        check_count(rows, FEATURES, "features", origin)


def _from_pivoted(
    wide: Numbers,
    samples: str | None,
    file: MatrixFile,
    genes: Genes | None,
    known: Collection[str],
    origin: str,
) -> Matrix:
    side = "rows" if samples else _samples_in(wide, genes, known)
    if not side:
        raise InputError(
            f"{origin} is a long table; set `id_column` to the column that names its samples, one of "
            f"{listing([*wide.labels, *wide.headers], 20)}"
        )
    if side == "columns":
        wide = replace(wide, values=wide.values.T, labels=wide.headers, headers=wide.labels)
    matrix = _from_rows(wide, file.model_copy(update={"id_column": samples}), known, origin)
    return replace(matrix, layout=f"long table ({wide.measure})")


def _from_columns(numbers: Numbers, file: MatrixFile, origin: str) -> Matrix:
    """Take the most varied header for the sample IDs, and the others, such as a row of classes, for annotations."""
    headers = numbers.headers
    id_row = headers.mask(headers == "").nunique().idxmax() if not file.header_row else headers.columns[0]
    samples = [sample_of_file(n) if re.search(r"\.(bam|sam|cram)$", n) else n for n in headers[id_row]]
    labels = numbers.labels.loc[:, [name not in file.exclude for name in numbers.labels]]
    if file.id_column:
        labels = find_column(numbers.labels, file.id_column, origin).to_frame()
    if labels.empty:
        raise InputError(f"{origin} has no column that names its features; take that column out of `exclude`")
    matrix = Matrix(numbers.values.T, samples, labels, origin, samples_in="columns")
    if len(others := headers.columns.drop(id_row)):
        _annotate(matrix, headers[others], "rows", file, numbers.delimiter)
        matrix.spellings += [dict(zip(samples, headers[name], strict=True)) for name in others]
    is_property = np.array([has_role(name, "gene_property") for name in samples])
    properties = [*np.array(samples)[is_property], *numbers.labels.columns[1:]]
    matrix.account.note(
        "columns", "read", properties, f"taken to describe features in {origin}, not to be samples"
    )
    matrix.keep_samples(~is_property)
    return matrix


def _from_rows(numbers: Numbers, file: MatrixFile, known: Collection[str], origin: str) -> Matrix:
    """Take every header as a name of the features. One that only groups them, such as a panel, comes last."""
    name, headers = _id_column(numbers.labels, file, known, origin), numbers.headers
    if headers.shape[1] == 1:
        features = headers.set_axis(["feature"], axis=1)
    else:
        sizes = headers.nunique()
        features = headers[sorted(headers, key=lambda row: sizes[row] < MIN_DISTINCT_SHARE * sizes.max())]
    matrix = Matrix(numbers.values, numbers.labels[name].tolist(), features, origin)
    if headers.shape[1] > 1:
        matrix.account.note("rows", "read", list(headers), f"taken to describe features in {origin}")
    others = numbers.labels.drop(columns=[name, "", INDEX], errors="ignore")
    _annotate(matrix, others, "columns", file, numbers.delimiter)
    return matrix


def _id_column(labels: pd.DataFrame, file: MatrixFile, known: Collection[str], origin: str) -> str:
    if file.id_column:
        return find_column(labels, file.id_column, origin).name
    if INDEX in labels and (not known or match_ids(labels[INDEX], known)):
        return INDEX
    named = [name for name in labels if has_role(name, "sample")]
    if not any(match_ids(labels[name], known) for name in labels):
        return (named or [name for name in labels if not is_row_numbers(labels[name])] or list(labels))[0]
    matching = id_column(labels, list(known), None, origin, "the sample sheet")
    if has_role(matching, "patient") and not labels[matching].is_unique:  # the sheet is one of patients
        return next((name for name in named if labels[name].is_unique), matching)
    return matching


def _annotate(matrix: Matrix, written: pd.DataFrame, what: str, file: MatrixFile, delimiter: str) -> None:
    matrix.annotations = tidy(written, matrix.origin, file, matrix.account, delimiter)
    matrix.account.note(
        what, "read", list(written), f"taken to be annotations in {matrix.origin}, not features"
    )


def is_row_numbers(labels: pd.Series) -> bool:
    return any(all(label == str(i) for i, label in enumerate(labels, start)) for start in (0, 1))


def _samples_in(numbers: Numbers, genes: Genes | None, known: Collection[str], usual: str = "") -> str | None:
    """Weigh the evidence, strongest first: gene names, the other files' IDs, the headings, Entrez IDs."""
    sides = {
        "rows": [_subsample(column.tolist()) for _, column in numbers.labels.items()],
        "columns": [_subsample(row.tolist()) for _, row in numbers.headers.items()],
    }
    other = {"rows": "columns", "columns": "rows"}
    if side := _leading_side(sides, lambda names: _gene_share(names, genes, numeric=False)):
        return other[side]
    if side := _leading_side(sides, lambda names: _known_share(names, known), least=1e-9):
        return side
    label_names, lower_titles = numbers.labels.columns, numbers.headers.columns[1:]
    if any(has_role(name, "feature") for name in label_names[: 1 if usual else None]):
        return "columns"
    if any(has_role(title, "feature") for title in lower_titles):
        return "rows"
    has_classes = any(1 < len(set(row)) <= len(row) / 2 for row in sides["columns"][1:])
    if has_classes and len(label_names) == 1 and not known:  # the outcome can be nowhere else
        return "columns"
    if label_names[0].casefold() != "id" and has_role(label_names[0], "sample", "patient"):
        # Above a row of classes, "Sample" is the title of its own row, and not of the column below.
        return "columns" if has_classes and len(label_names) == 1 else "rows"
    if usual:
        return usual
    side = _leading_side(sides, lambda names: _gene_share(names, genes, numeric=True) * (len(names) >= 200))
    return other[side] if side else None


def _known_share(names: list[str], known: Collection[str]) -> float:
    """Return the share of distinct names that are known. A few classes say little, as a sheet may have them too."""
    return len(match_ids(names, known)) / max(len(set(names)), len(names) / 2)


def _leading_side(
    sides: dict[str, list[list[str]]], share: Callable[[list[str]], float], least: float = 0.5
) -> str | None:
    """Return the side whose share reaches `least`, and is at least three times the other's."""
    (low, _), (high, side) = sorted((max(map(share, labels)), side) for side, labels in sides.items())
    return side if high >= least and high >= 3 * low else None


def _gene_share(names: list[str], genes: Genes | None, numeric: bool) -> float:
    """Return the share of names that are genes. Aliases do not count: "S1" and "P2" are aliases, and sample IDs."""
    if genes is None:
        return 0.0
    found = genes.explain(set(names))
    kinds = ["Entrez IDs"] if numeric else ["approved symbols", "Ensembl IDs", "UniProt accessions"]
    return float(found["kind"].isin(kinds).sum() / len(names))


def _subsample(names: list[str]) -> list[str]:
    return names[:: len(names) // SAMPLED_LABELS + 1]
