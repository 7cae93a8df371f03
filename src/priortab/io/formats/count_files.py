"""Counts of one sample a file, as HTSeq, STAR, featureCounts, Salmon, kallisto, RSEM and nCounter write them."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from priortab.config.datasets import MatrixFile
from priortab.errors import InputError, suggestion
from priortab.io.account import Account
from priortab.io.formats.folders import count_files, named_like, sample_names
from priortab.io.formats.gdc import check_manifest
from priortab.io.formats.panels import is_rcc, read_rcc
from priortab.io.layout import Grid, find_table
from priortab.io.limits import DENSE_VALUES, FEATURES, check_count
from priortab.io.matrix import Matrix
from priortab.io.notation import is_number
from priortab.io.roles import has_role, is_summary
from priortab.io.tables import read_cells
from priortab.io.values import read_numbers
from priortab.paths import locate
from priortab.progress import Progress

STAR_COLUMNS = {"unstranded": "unstranded", "forward": "stranded_first", "reverse": "stranded_second"}
# The estimated counts of Salmon, kallisto and RSEM.
ESTIMATES = ["NumReads", "est_counts", "expected_count"]
NAMES = ["Name", "target_id", "gene_id", "gene_name", "transcript_id"]
GENCODE_GENE = r"^ENS\w+(?:\.\w+)?\|(ENS[^|]+)\|.*"


class SampleCounts(NamedTuple):
    """What one file holds. `scale` is None where the tool does not tell it."""

    labels: pd.DataFrame
    values: np.ndarray
    scale: str | None
    annotations: dict[str, str]


def read_count_file(grid: Grid, file: MatrixFile) -> Matrix | None:
    """The output of a tool that does not name its sample."""
    path = Path(locate(file.path))
    if _is_of_one_sample(grid.names) or _is_headless(grid):
        return read_count_files([path], file, path.name)
    return None


def read_count_folder(folder: Path, files: list[Path], file: MatrixFile) -> Matrix:
    """`files` are all that it holds, at any depth."""
    paths, account = count_files(files, folder), Account()
    for manifest in named_like(files, r"MANIFEST\.txt|gdc_manifest.*\.txt"):
        check_manifest(manifest, paths, account)
    others = [str(each.relative_to(folder)) for each in sorted(set(files) - set(paths))]
    account.note("files", "dropped", others, f"not of the kind of {paths[0].name}, in {folder.name}")
    matrix = read_count_files(paths, file, folder.name)
    matrix.account.entries += account.entries
    return matrix


def read_count_files(paths: list[Path], file: MatrixFile, origin: str) -> Matrix:
    """One sample from each file, named after it. All must list the same genes, in any order."""
    labels, counts, scale, annotation = _counts(paths[0], file)
    annotations = [annotation]
    check_count(len(paths) * len(labels), DENSE_VALUES, "values", origin)
    genes = labels.iloc[:, 0].to_numpy()
    order = np.argsort(genes, kind="stable")
    # Leaving the counters out afterwards would copy the whole matrix.
    kept = np.array([not is_summary(gene) for gene in genes[order]])
    values, progress = np.empty((len(paths), kept.sum()), np.float32), Progress()
    values[0] = counts[order[kept]]
    for i, path in enumerate(paths[1:], 1):
        own, counts, _, annotation = _counts(path, file)
        annotations.append(annotation)
        listed = own.iloc[:, 0].to_numpy()
        own_order = order if np.array_equal(listed, genes) else np.argsort(listed, kind="stable")
        if own_order is not order and not np.array_equal(listed[own_order], genes[order]):
            raise InputError(
                f"{path.name} and {paths[0].name} in {origin} list different genes; "
                "keep only count files there, all made with one annotation"
            )
        values[i] = counts[own_order[kept]]
        progress(f"{origin}: read {i + 1:,} of {len(paths):,} files")
    samples, labels = sample_names(paths), labels.iloc[order[kept]].reset_index(drop=True)
    names_genes = bool(labels.iloc[:, 0].str.match(GENCODE_GENE).any())  # as GENCODE's transcripts do
    if names_genes and not file.gene_map:
        labels.iloc[:, 0] = labels.iloc[:, 0].str.replace(GENCODE_GENE, r"\1", regex=True)
    matrix = Matrix(
        values, samples, labels, origin, "count files", "files", scale=scale, has_gene_map=names_genes
    )
    for names in ([path.name for path in paths], [path.absolute().parent.name for path in paths]):
        matrix.spellings.append(dict(zip(samples, names, strict=True)))
    if any(annotations):
        matrix.annotations = pd.DataFrame(annotations, dtype=object).replace({"": None})
        matrix.spellings += [
            dict(zip(samples, ids.fillna(""), strict=True)) for _, ids in matrix.annotations.items()
        ]
    # GEO puts a sample's accession before the name of its file.
    matrix.spellings.append({sample: re.sub(r"^(GSM\d+)_.*", r"\1", sample) for sample in samples})
    matrix.account.note("features", "dropped", genes[order[~kept]], f"a summary in {origin}")
    return matrix


def _counts(path: Path, file: MatrixFile) -> SampleCounts:
    if is_rcc(path):
        labels, counts, annotations = read_rcc(path, file.encoding)
        return SampleCounts(labels, counts, "counts", annotations)
    grid = find_table(read_cells(path, file.sheet, file.encoding), file.header_row, pad=False)
    if _is_headless(grid):
        grid = grid.without_header(["gene", *(STAR_COLUMNS.values() if len(grid.names) == 4 else ["count"])])
    check_count(grid.cells.count_rows() - grid.line, FEATURES, "features", path.name)
    if _is_of_one_sample(grid.names):
        measure = _measure(grid, file)
        names = [0, *(i for i, name in enumerate(grid.names) if i and name in NAMES)]
        numbers = read_numbers(
            grid.select([*names, grid.names.index(measure)]), file.decimal or ".", labelled=range(len(names))
        )
        scale = "linear" if file.layer else "counts" if measure in ESTIMATES else None
        return SampleCounts(numbers.labels, numbers.values[:, 0], scale, {})
    numbers = read_numbers(grid, file.decimal)
    columns = [i for i, name in enumerate(numbers.columns) if not has_role(name, "gene_property")]
    if len(columns) != 1:
        raise InputError(
            f"{path.name} has {len(columns)} columns of counts, but a folder must hold one sample a file; "
            "give the path of the table itself"
        )
    return SampleCounts(numbers.labels, numbers.values[:, columns[0]], None, {})


def _is_of_one_sample(names: list[str]) -> bool:
    return any(name in names for name in ("stranded_first", *ESTIMATES))


def _measure(grid: Grid, file: MatrixFile) -> str:
    """The column of counts, or the one of TPM or FPKM that `layer` names."""
    if file.layer is None:
        return next((name for name in ESTIMATES if name in grid.names), STAR_COLUMNS[file.strand])
    layers = {name.lower().removesuffix("_unstranded"): name for name in grid.names}
    layers = {key: name for key, name in layers.items() if key.startswith(("tpm", "fpkm"))}
    if (key := file.layer.lower().removesuffix("_unstranded")) not in layers:
        raise InputError(f'{grid.origin} has no `layer` "{file.layer}"; {suggestion(key, layers)}')
    return layers[key]


def _is_headless(grid: Grid) -> bool:
    name, *counts = grid.names
    if len(counts) == 3:
        return name == "N_unmapped"
    is_value = len(counts) == 1 and (counts[0].isdigit() or (name.startswith("ENS") and is_number(counts[0])))
    return is_value and bool(name) and not has_role(name, "feature")
