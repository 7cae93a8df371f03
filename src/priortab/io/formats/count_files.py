"""Files and folders of counts, one sample a file, as HTSeq, STAR, Salmon, kallisto, RSEM and nCounter write them."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from priortab.config.datasets import MatrixFile
from priortab.errors import InputError, listing, suggestion
from priortab.io.account import ProcessingLog
from priortab.io.formats.count_template import CountTemplate
from priortab.io.formats.gdc import check_manifest
from priortab.io.formats.panels import RCC, is_rcc, read_rcc
from priortab.io.layout import Grid, find_table
from priortab.io.limits import DENSE_VALUES, FEATURES, check_count
from priortab.io.matching import sample_of_file
from priortab.io.matrix import Matrix
from priortab.io.notation import is_number
from priortab.io.roles import has_role, is_summary
from priortab.io.tables import read_cells
from priortab.io.values import read_numbers
from priortab.paths import READS, locate
from priortab.progress import Progress

STAR_COLUMNS = {"unstranded": "unstranded", "forward": "stranded_first", "reverse": "stranded_second"}
# The estimated counts of Salmon, kallisto and RSEM.
ESTIMATES = ["NumReads", "est_counts", "expected_count"]
NAMES = ["Name", "target_id", "gene_id", "gene_name", "transcript_id"]
GENCODE_GENE = r"^ENS\w+(?:\.\w+)?\|(ENS[^|]+)\|.*"
UUID = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
MERGED = r".*merged\.gene_counts\.tsv"
# The names that tools give their files. A folder's first kind is read, so genes come before transcripts.
KINDS = [
    r"(.*[._-])?quant\.genes\.sf",
    r".*genes\.results",
    r".*\.sf",
    r"(.*[._-])?abundance\.tsv",
    r".*isoforms\.results",
    r".*star_gene_counts\.tsv",
    r".*ReadsPerGene.*\.tab",
    rf"{UUID}.*htseq[._]counts(\.txt)?",
    rf"{UUID}.*FPKM\.txt",
    RCC,
]
# What tools and archives leave beside the counts.
OTHER_FILES = (
    r"(?i)(manifest|readme|annotations|gdc_(sample_sheet|manifest)).*|.*[._](summary|log|json|parcel|md5)"
)
TOOL_ENDING = (
    r"([._-]|^)(quant(\.genes)?\.sf|abundance\.tsv|(rsem\.)?(genes|isoforms)\.results)(\.gz)?$"
    r"|\.(sf|RCC|rcc)(\.gz)?$"
)


class SampleCounts(NamedTuple):
    """What one file holds. `scale` is None where the tool does not tell it."""

    labels: pd.DataFrame
    values: np.ndarray
    scale: str | None
    annotations: dict[str, str]


def read_count_file(grid: Grid, file: MatrixFile) -> Matrix | None:
    """Read a tool's output for one sample, which only the file's name identifies."""
    path = Path(locate(file.path))
    if _is_of_one_sample(grid.names) or _is_headless(grid):
        return read_count_files([path], file, path.name)
    return None


def read_count_folder(folder: Path, files: list[Path], file: MatrixFile) -> Matrix:
    """Read a folder with a file for each sample. `files` are all that it holds, at any depth."""
    paths, account = _choose_files(files, folder), ProcessingLog()
    for manifest in named_like(files, r"MANIFEST\.txt|gdc_manifest.*\.txt"):
        check_manifest(manifest, paths, account)
    others = [str(other.relative_to(folder)) for other in sorted(set(files) - set(paths))]
    account.note("files", "dropped", others, f"not of the kind of {paths[0].name}, in {folder.name}")
    matrix = read_count_files(paths, file, folder.name)
    matrix.account.entries += account.entries
    return matrix


def read_count_files(paths: list[Path], file: MatrixFile, origin: str) -> Matrix:
    """Read one sample from each file, named after it. All must list the same genes, in any order."""
    labels, counts, scale, annotation = _read_sample(paths[0], file)
    annotations = [annotation]
    check_count(len(paths) * len(labels), DENSE_VALUES, "values", origin)
    genes = labels.iloc[:, 0].to_numpy()
    order = np.argsort(genes, kind="stable")
    # Leaving the counters out afterwards would copy the whole matrix.
    kept = np.array([not is_summary(gene) for gene in genes[order]])
    values, progress = np.empty((len(paths), kept.sum()), np.float32), Progress()
    places, template = order[kept], CountTemplate.of(paths[0], genes, counts) if len(paths) > 1 else None
    values[0] = counts[places]
    for i, path in enumerate(paths[1:], 1):
        progress(f"{origin}: reading file {i + 1:,} of {len(paths):,}")
        if template and (alike := template.read(path)) is not None:
            values[i] = alike[places]
            annotations.append({})
            continue
        file_labels, counts, _, annotation = _read_sample(path, file)
        annotations.append(annotation)
        listed = file_labels.iloc[:, 0].to_numpy()
        file_order = order if np.array_equal(listed, genes) else np.argsort(listed, kind="stable")
        if file_order is not order and not np.array_equal(listed[file_order], genes[order]):
            raise InputError(
                f"{path.name} and {paths[0].name} in {origin} list different genes; "
                "keep only count files there, all made with one annotation"
            )
        values[i] = counts[file_order[kept]]
    samples, labels = _sample_names(paths), labels.iloc[places].reset_index(drop=True)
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


def _read_sample(path: Path, file: MatrixFile) -> SampleCounts:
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
    """Return the column of counts, or the one of TPM or FPKM that `layer` names."""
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


def named_like(files: list[Path], pattern: str) -> list[Path]:
    return [file for file in files if re.fullmatch(rf"(?:{pattern})(\.gz)?", file.name)]


def merged_table(files: list[Path], folder: Path, layer: str | None) -> Path | None:
    """Find nf-core/rnaseq's table of all samples."""
    tables = named_like(files, MERGED.replace("counts", layer.lower()) if layer else MERGED)
    if len(tables) > 1:
        names = listing(table.relative_to(folder) for table in tables)
        raise InputError(f"{folder.name} holds several merged tables ({names}); give the path of one")
    return tables[0] if tables else None


def _choose_files(files: list[Path], folder: Path) -> list[Path]:
    """Return the files of the best kind or, if no name tells, all that lie highest in the folder."""
    for kind in KINDS:
        if found := named_like(files, kind):
            return found
    files = [file for file in files if not (re.fullmatch(OTHER_FILES, file.name) or READS.search(file.name))]
    if not files:
        raise InputError(f"{folder.name} is an empty folder; put one count file for each sample in it")
    depth = min(len(file.parts) for file in files)
    return [file for file in files if len(file.parts) == depth]


def _sample_names(files: list[Path]) -> list[str]:
    """Name samples after their files or, where those are alike, the nearest folders that differ."""
    paths = [file.absolute() for file in files]
    stems = [re.sub(TOOL_ENDING, "", path.name) for path in paths]
    names = [
        stem and sample_of_file(f"{path.parent.name}/{stem}") for stem, path in zip(stems, paths, strict=True)
    ]
    folders = [
        [re.sub(r"[._-](quant|salmon|kallisto|rsem)$", "", name) for name in level]
        for level in zip(*(reversed(path.parent.parts) for path in paths), strict=False)
    ]
    fitting = (ids for ids in (names, *folders) if all(ids) and len(set(ids)) == len(paths))
    return next(fitting, [name or path.parent.name for name, path in zip(names, paths, strict=True)])
