"""The options of `priortab init` for several cohorts, sorted by cohort."""

import re
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

from priortab.errors import InputError, listing

NAMED = re.compile(r"([A-Za-z0-9][\w-]*)=(.+)")
MAY_BE_NULL = ("group", "batch", "follow_up")
Keys = dict[str, Any]


def name_cohorts(matrices: Sequence[str], series: Sequence[str], taken: Sequence[str]) -> dict[str, Keys]:
    """Return each cohort's `matrix` or `geo` by its name: as in NAME=FILE, or else from the file or accession."""
    written = [_split(text) for text in (*matrices, *series)]
    places = [place for _, place in written]
    defaults = [*_file_names(places[: len(matrices)]), *(place.upper() for place in places[len(matrices) :])]
    names = [name or default for (name, _), default in zip(written, defaults, strict=True)]
    if len(set(names)) < len(names) or set(names) & set(taken):
        raise InputError(
            f"the cohorts would be named {listing(names, 20)}; give each its own name, other than "
            f"{listing(taken, 10)}, as in --matrix first=FILE"
        )
    return {
        name: {"matrix": {"path": place}} if position < len(matrices) else {"geo": place}
        for position, (name, place) in enumerate(zip(names, places, strict=True))
    }


def sheets_by_cohort(sheets: Sequence[str], cohorts: dict[str, Keys]) -> dict[str, list[str]]:
    """Give the sheets to the cohorts: by NAME=FILE, or else one to each in order."""
    found: dict[str, list[str]] = {name: [] for name in cohorts}
    unnamed: list[str] = []
    for name, path in map(_split, sheets):
        if name and name not in cohorts:
            raise InputError(
                f'--samples {name}={path}: no cohort is named "{name}"; they are {listing(cohorts, 20)}'
            )
        (found[name] if name else unnamed).append(path)
    without = [name for name in cohorts if not found[name]]
    of_files = [name for name in without if "matrix" in cohorts[name]]
    if len(unnamed) == len(of_files) or len(unnamed) == len(without):
        found |= {name: [path] for name, path in zip(without, unnamed, strict=False)}
    elif unnamed:
        raise InputError(
            f"--samples: {len(unnamed)} for {len(without)} cohorts; give one for each, or say whose each is, as in "
            f"--samples {next(iter(cohorts))}={unnamed[0]}"
        )
    return found


def split_keys(own: Keys, shared: dict[str, Keys], sheets: list[str]) -> tuple[Keys, Keys]:
    """Sort what `--set NAME.KEY=VALUE` gave a cohort into its dataset's keys, and its keys of the experiment."""
    from priortab.config.datasets import FilesDataset, MatrixConfig

    own = deepcopy(own)
    dataset = shared["dataset"] | {key: own.pop(key) for key in FilesDataset.model_fields if key in own}
    sheet_keys = shared["samples"] | dataset.pop("samples", {})
    matrix_keys = {key: own.pop(key) for key in MatrixConfig.model_fields if key in own}
    if matrix := deepcopy(shared["matrix"]) | own.pop("matrix", {}) | matrix_keys:
        dataset["matrix"] = matrix
    if isinstance(gene_map := matrix.get("gene_map"), str):
        matrix["gene_map"] = None if gene_map == "none" else {"path": gene_map}
    if sheets:
        files = [{"path": sheets[0], **sheet_keys}, *({"path": path} for path in sheets[1:])]
        dataset["samples"] = files if len(files) > 1 else files[0]
    own |= {key: None for key in MAY_BE_NULL if own.get(key) == "null"}
    if isinstance(own.get("covariates"), dict):
        own["covariates"] = {
            name: None if column == "null" else column for name, column in own["covariates"].items()
        }
    if isinstance(levels := own.get("levels"), dict):
        own["levels"] = {}
        for key, level in levels.items():
            covariate, _, written = key.partition(".")
            own["levels"].setdefault(covariate, {})[written] = level
    return dataset, own


def _split(text: str) -> tuple[str | None, str]:
    """Read NAME=FILE, unless a file is called just that."""
    named = None if Path(text).exists() else NAMED.fullmatch(text)
    return (named[1], named[2]) if named else (None, text)


def _file_names(paths: Sequence[str]) -> list[str]:
    """Name files by what tells them apart: their names less a common ending, their folders, or their order."""
    words = [re.findall(r"[A-Za-z0-9]+", Path(path).name.partition(".")[0]) for path in paths]
    while len(words) > 1 and all(words) and len({own[-1] for own in words}) == 1:
        words = [own[:-1] for own in words]
    stems = ["_".join(own) for own in words]
    folders = ["_".join(re.findall(r"[A-Za-z0-9]+", Path(path).resolve().parent.name)) for path in paths]
    for names in (stems, folders):
        if all(names) and len({name[:64] for name in names}) == len(names):
            return [name[:64] for name in names]
    return [f"cohort{number}" for number in range(1, len(paths) + 1)]
