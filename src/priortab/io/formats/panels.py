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
NANOSTRING_CONTROLS = r"positive\d*|negative|ligation|spikein|purification|binding|protein_neg"
# The labels of Olink's control features, by their column's heading in lower-case letters.
OLINK_CONTROLS = {
    "assaytype": r"\w+_ctrl",
    "olinkid": "",  # a wide export ends with columns of controls and deviations, which have none
    "assay": r"(incubation|amplification|extension) control.*|(inc|det|ext|amp) ctrl.*",
}
OLINK_WELLS = r"(control_sample|(sample|negative|plate)_control|(neg|plate)_ctrl).*"
# What a table has below its samples.
LIMITS = r"((max|plate)[ _]?)?(lod|lql)|[lu]loq|missing data freq.*|lowest quantifiable level"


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
    """Leave out control probes, control wells, and rows of detection limits.

    Outside these platforms' tables, a "negative control" may well be one of the classes, so it stays.
    """
    labels, samples = _by_plain_heading(matrix.labels), pd.Series(matrix.samples, dtype=object)
    features, wells = np.zeros(len(matrix.labels), bool), _matches(samples, LIMITS)
    classes = labels.get("codeclass", labels.get("classname"))
    if classes is not None and _matches(classes, "endogenous.*").any():
        features = _matches(classes, NANOSTRING_CONTROLS)
    if "olinkid" in labels:
        for heading in OLINK_CONTROLS.keys() & labels.keys():
            features |= _matches(labels[heading], OLINK_CONTROLS[heading])
        annotations = {} if matrix.annotations is None else _by_plain_heading(matrix.annotations)
        wells |= _matches(samples, OLINK_WELLS) | _matches(
            annotations.get("sampletype", samples), OLINK_WELLS
        )
    matrix.drop_features(features, f"controls in {matrix.origin}")
    matrix.drop_samples(wells, f"controls or detection limits in {matrix.origin}")


def _by_plain_heading(table: pd.DataFrame) -> dict[str, pd.Series]:
    return {"".join(heading_words(name)): column for name, column in table.items()}


def _matches(texts: pd.Series, pattern: str) -> np.ndarray:
    return texts.astype(str).str.fullmatch(pattern, case=False).to_numpy(bool, copy=True)
