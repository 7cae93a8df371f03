"""Targeted panels: NanoString's RCC files, and the controls that NanoString and Olink export among the results."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from priortab.errors import InputError
from priortab.io.columns import as_numbers
from priortab.io.matrix import Matrix
from priortab.io.roles import heading_words
from priortab.io.text import TextCells, chunks, open_text

RCC = r"(?i:.*\.rcc)"
# What an RCC file says of its sample, by section and key.
RCC_ANNOTATIONS = {
    ("<Sample_Attributes>", "ID"): "RCC ID",
    ("<Lane_Attributes>", "CartridgeID"): "Cartridge batch",
}
# The labels of control features and control samples, by their column's heading in lower-case letters.
CONTROL_FEATURES = {
    "codeclass|classname": r"positive\d*|negative|ligation|spikein|purification|binding|protein_neg",
    "assaytype": r"\w+_ctrl",
    "olinkid": "",  # a wide export ends with columns of controls and deviations, which have none
    "assay": r"(incubation|amplification|extension) control.*|(inc|det|ext|amp) ctrl.*",
}
CONTROL_SAMPLES = r"(negative|plate|sample)_control|calibrator|buffer"  # under the heading SampleType
# Olink's names for its control wells, and the limits that it writes below the samples.
NO_SAMPLES = re.compile(
    r"(?i)(control_sample|sample_control|neg_ctrl|plate_ctrl|negative_control|plate_control)\w*( \d+|-\d+)?"
    r"|((max|plate)[ _]?)?(lod|lql)|[lu]loq|missing data freq.*|lowest quantifiable level|assay warning"
)


def is_rcc(path: Path) -> bool:
    return bool(re.fullmatch(rf"{RCC}(\.gz)?", path.name))


def read_rcc(path: Path, encoding: str | None) -> tuple[pd.DataFrame, np.ndarray, dict[str, str]]:
    """Return the probes' labels, their counts, and what the file says of its sample."""
    sections: dict[str, dict[int, list[str]]] = {}
    rows: dict[int, list[str]] = {}
    with open_text(path, encoding) as file:
        for line, cells in TextCells(chunks(file, path.name), path.name, ",").rows():
            if cells[0].startswith("<"):
                rows = sections.setdefault(cells[0], {})
            else:
                rows[line] = [*cells, "", "", ""][:4]
    probes = pd.DataFrame.from_dict(sections.get("<Code_Summary>", {}), orient="index").rename_axis("line")
    if "</Code_Summary>" not in sections or len(probes) < 2 or list(probes.iloc[0])[3] != "Count":
        raise InputError(f"{path.name} has no complete Code_Summary of counts; export it again from nCounter")
    probes = probes[1:].set_axis(["CodeClass", "gene", "Accession", "Count"], axis=1)
    if probes["CodeClass"].str.fullmatch(r"Endogenous\ds").any():
        raise InputError(
            f"{path.name} is a PlexSet file of eight samples; export the calibrated counts from nSolver as a table"
        )
    probes["gene"] = probes["gene"].str.replace(r"\|[\d.]+$", "", regex=True)  # a miRNA's background factor
    annotations = {
        RCC_ANNOTATIONS[section, key]: value
        for section, rows in sections.items()
        for key, value, *_ in rows.values()
        if (section, key) in RCC_ANNOTATIONS
    }
    return probes[["gene", "CodeClass"]], as_numbers(probes["Count"], path.name).to_numpy(), annotations


def drop_controls(matrix: Matrix) -> None:
    """Leave out control probes, control wells, and rows of detection limits."""
    features = _labelled_as(matrix.labels, CONTROL_FEATURES)
    if not features.all():
        matrix.drop_features(features, f"controls in {matrix.origin}")
    samples = np.array([bool(NO_SAMPLES.fullmatch(sample)) for sample in matrix.samples], bool)
    if matrix.annotations is not None:
        samples |= _labelled_as(matrix.annotations, {"sampletype": CONTROL_SAMPLES})
    matrix.drop_samples(samples, f"controls or detection limits in {matrix.origin}")


def _labelled_as(table: pd.DataFrame, patterns: dict[str, str]) -> np.ndarray:
    found = np.zeros(len(table), bool)
    for name, column in table.items():
        for heading, pattern in patterns.items():
            if re.fullmatch(heading, "".join(heading_words(name))):
                found |= column.astype(str).str.fullmatch(pattern, case=False).to_numpy(bool)
    return found
