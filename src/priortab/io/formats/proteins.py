"""The protein tables of MaxQuant, DIA-NN and FragPipe, of whose many columns few are intensities."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from priortab.config.datasets import MatrixFile
from priortab.errors import InputError, suggestion
from priortab.io.columns import find_column
from priortab.io.layout import Grid
from priortab.io.matching import RUN_FILE, sample_of_run
from priortab.io.matrix import Matrix
from priortab.io.values import read_numbers

# Each tool's measures, best first. The group is the sample. R writes the spaces as full stops.
MAXQUANT = {
    "LFQ intensity": r"LFQ.intensity.(.+)",
    "Reporter intensity corrected": r"Reporter.intensity.corrected.(.+)",
    "Intensity": r"Intensity.(.+)",
    "iBAQ": r"iBAQ.(?!peptides$)(.+)",
}
FRAGPIPE = {
    "MaxLFQ Intensity": r"(.+).MaxLFQ.Intensity",
    "Razor Intensity": r"(.+).Razor.Intensity",
    "Intensity": r"(?!.*(?:MaxLFQ|Unique|Total|Razor).Intensity$)(.+).Intensity",
}
DIANN_FIELDS = re.compile(r"|Protein\..*|Genes|First\.Protein\.Description|N\..*")
# The columns that name a protein, best first.
NAMES = [
    "Gene.names?",
    "Genes?",
    "Majority.protein.IDs",
    "Protein.?IDs?",
    "Protein.Group",
    "Protein",
    "Index",
]
FLAGS = {
    "Reverse|Decoy": "decoys",
    "(Potential.)?contaminant": "contaminants",
    "Only.identified.by.site": "identified only by a modified site",
}
PREFIXES = {r"(rev|decoy)_": "decoys", r"(\w\w\|)?(con_|cont_|contam_|crap[-\d])": "contaminants"}


def read_proteins(grid: Grid, file: MatrixFile) -> Matrix | None:
    layout, samples = _intensities(grid.names, file, grid.origin)
    samples = {i: sample for i, sample in samples.items() if grid.names[i] not in file.exclude}
    if not samples:
        return None
    names = (
        list(dict.fromkeys(name for words in NAMES for name in _headings_like(grid.names, words)))
        or grid.names[:1]
    )
    flags = {name: reason for words, reason in FLAGS.items() for name in _headings_like(grid.names, words)}
    asked = [name for name in grid.names if name in (file.id_column, "Fasta headers") and name not in names]
    texts = [*names, *flags, *asked]
    columns = [*map(grid.names.index, texts), *samples]
    numbers = read_numbers(grid.select(columns), file.decimal, labelled=range(len(texts)))

    ids = dict(zip(numbers.columns, samples.values(), strict=True))
    ids = ids if len(set(ids.values())) == len(ids) else dict(zip(ids, ids, strict=True))
    matrix = Matrix(numbers.values.T, list(ids.values()), numbers.labels, grid.origin, layout, "columns")
    matrix.spellings.append({sample: heading for heading, sample in ids.items()})
    if layout.startswith("MaxQuant") and (matrix.values == 0).any():  # its gaps are zeros, not blanks
        is_blank = np.isnan(matrix.values).all(axis=0)
        reason = f"no values in {grid.origin}, as where a spreadsheet has split a long line"
        matrix.account.note("rows", "dropped", int(is_blank.sum()), reason)
        matrix.keep_features(~is_blank)
    if layout != "TMT-Integrator table":  # which may be logged
        matrix.scale = "intensity"
        matrix.values[matrix.values == 0] = np.nan
    others = [name for i, name in enumerate(grid.names) if name and i not in columns]
    matrix.account.note("columns", "dropped", others, f"not the samples' intensities in {grid.origin}")
    for name, reason in flags.items():
        matrix.drop_features((matrix.labels[name] == "+").to_numpy(), f"{reason} in {grid.origin}")
    matrix.labels = matrix.labels.drop(columns=list(flags))
    if "Fasta headers" in matrix.labels:
        symbols = matrix.labels.pop("Fasta headers").str.extract(r"\bGN=([^\s;]+)", expand=False).fillna("")
        matrix.labels = matrix.labels.assign(gene=symbols) if symbols.any() else matrix.labels
    drop_decoys(matrix)
    if file.id_column:
        matrix.labels = find_column(matrix.labels, file.id_column, grid.origin).to_frame()
    return matrix


def is_protein_table(names: Iterable[object], file: MatrixFile, origin: str) -> bool:
    return bool(_intensities([*map(str, names)] or [""], file, origin)[1])


def drop_decoys(matrix: Matrix) -> None:
    """Leave out the groups whose leading protein is marked as a decoy or a contaminant."""
    for prefix, reason in PREFIXES.items():
        is_marked = [ids.str.match(prefix, case=False) for _, ids in matrix.labels.items()]
        matrix.drop_features(np.any(is_marked, axis=0), f"{reason} in {matrix.origin}")


def _intensities(names: list[str], file: MatrixFile, origin: str) -> tuple[str, dict[int, str]]:
    """Return the table's format, and the sample of each column of intensities by its position."""
    if "Protein.Group" in names or (names[0] == "Genes" and RUN_FILE.search(names[-1])):
        if "Precursor.Id" in names:
            raise InputError(
                f"{origin} lists precursors; give DIA-NN's report.pg_matrix.tsv, of protein groups"
            )
        runs = {i: sample_of_run(name) for i, name in enumerate(names) if not DIANN_FIELDS.fullmatch(name)}
        return "DIA-NN table", runs
    if "ReferenceIntensity" in names:
        return "TMT-Integrator table", dict(list(enumerate(names))[names.index("ReferenceIntensity") + 1 :])
    if _headings_like(names, r"(Majority.)?protein.IDs|LFQ.intensity.+"):
        layout, measures = "MaxQuant table", MAXQUANT
    elif _headings_like(names, "Protein.ID") and _headings_like(names, "Entry.Name|Protein"):
        layout, measures = "FragPipe table", FRAGPIPE
    else:
        return "", {}
    found = {
        measure: {i: match[1] for i, name in enumerate(names) if (match := re.fullmatch(pattern, name))}
        for measure, pattern in measures.items()
    }
    found = {measure: samples for measure, samples in found.items() if samples}
    if not found:
        return "", {}
    measure = file.layer or next(iter(found))
    if measure not in found:
        raise InputError(f'{origin} has no `layer` "{measure}"; {suggestion(measure, found)}')
    samples = found[measure]
    if measure.startswith("Reporter"):  # a channel without an experiment is the sum over all experiments
        samples = {i: sample for i, sample in samples.items() if not sample.isdigit()} or samples
    return f"{layout} ({measure})", samples


def _headings_like(names: Sequence[str], pattern: str) -> list[str]:
    return [name for name in names if re.fullmatch(pattern, name, re.IGNORECASE)]
