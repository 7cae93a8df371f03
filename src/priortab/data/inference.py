"""The config entries that a user's files suggest. What the user says always wins, and nothing is guessed."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from priortab.config.datasets import FilesDataset, as_sheets, leading_identifiers
from priortab.config.section import validated
from priortab.data.assembly import assemble_files
from priortab.data.companions import add_companions
from priortab.data.dataset import Dataset
from priortab.data.direction import is_lower_better
from priortab.data.genes import GeneTable
from priortab.data.inspection import describe_matrix, likely_identifiers, priors_off, scale_of_samples
from priortab.data.summaries import losses
from priortab.data.targets import infer_experiment
from priortab.findings import enforce
from priortab.io import roles
from priortab.io.account import ProcessingLog
from priortab.io.files import Contents, read_contents
from priortab.io.formats.geo import NUMBERED_PROBES
from priortab.io.frames import InMemory
from priortab.io.matching import match_ids
from priortab.io.matrix import Matrix


@dataclass(frozen=True, eq=False)
class Inference:
    """Complete entries of `datasets` and `experiments`, the dataset before normalisation, and lines for the user."""

    dataset_entry: dict[str, Any]
    experiment_entry: dict[str, Any]
    dataset: Dataset
    understood: list[str]


def infer(
    dataset: Mapping[str, Any],
    experiment: Mapping[str, Any],
    genes: GeneTable | None,
    in_memory: InMemory | None = None,
) -> Inference:
    """Read the files once, and fill in what the user left unsaid. Where they cannot tell, the error names the key.

    dataset: an entry of `datasets`, which may lack `scale`, `identifiers` and `lower_is_better`. Before any
        `matrices` it may have one `matrix`, which is then named after what it holds.
    experiment: an entry of `experiments`, which may lack `dataset`, `task` and, for a screen, `target`. With `event`,
        `target` is the time.
    given: tables in memory, by the `path` that stands for each.
    """
    entry, read, understood = infer_dataset(dataset, experiment, genes, in_memory)
    config = validated(FilesDataset, entry)
    completed, settings, lines = infer_experiment(read, experiment, config.origin)
    enforce(read.account.findings, settings.accept)
    understood += lines
    if read.responses is not None and settings.task_type.is_continuous:
        # A wide table does not name its outcome, but the user may have.
        named = roles.lower_is_better(str(experiment.get("target") or ""))
        if config.lower_is_better is not None or named is None:
            named = is_lower_better(config, settings)
        entry["lower_is_better"] = named
        understood.append(f"A {'lower' if named else 'higher'} response is better (`lower_is_better`)")
    return Inference(entry, completed, read, understood)


def infer_dataset(
    dataset: Mapping[str, Any],
    experiment: Mapping[str, Any],
    genes: GeneTable | None,
    in_memory: InMemory | None,
) -> tuple[dict[str, Any], Dataset, list[str]]:
    """Read the files, and return the dataset's complete entry, the dataset and lines for the user."""
    entry = deepcopy(dict(dataset))
    if is_unnamed := "matrix" in entry:
        entry = {"matrices": {"matrix": entry.pop("matrix"), **entry.pop("matrices", {})}, **entry}
    understood = add_companions(entry)
    config, account = unscaled(entry), ProcessingLog()
    found = read_contents(config, genes, account, in_memory)
    first, first_keys = next(iter(found.matrices.values())), next(iter(entry["matrices"].values()))
    is_one_table = any(sheet.path == first_keys["path"] for sheet in as_sheets(config.samples))
    if is_one_table and _exclude_outcome(first, first_keys, experiment):
        first.drop_features(first.labels.iloc[:, 0].isin(first_keys["exclude"]).to_numpy(), "the outcome")
    elif not (config.samples or config.responses) and _exclude_outcome(first, first_keys, experiment):
        config, account = unscaled(entry), ProcessingLog()
        found = read_contents(config, genes, account, in_memory)
        first = next(iter(found.matrices.values()))
    identifiers = _fill_identifiers(entry, found.matrices, genes, config.assume_human)
    sizes, judged = {name: len(matrix.samples) for name, matrix in found.matrices.items()}, set()
    masks = _sample_masks(found)
    for name, keys in entry["matrices"].items():
        if "scale" not in keys:
            keys["scale"] = scale_of_samples(found.matrices[name], masks[name], identifiers[name])
            judged.add(name)

    keys_by_name, matrices = entry["matrices"], found.matrices
    if is_unnamed and (modality := _modality(first_keys["scale"], identifiers["matrix"])) not in matrices:
        names = [modality, *list(matrices)[1:]]
        entry["matrices"] = dict(zip(names, keys_by_name.values(), strict=True))
        found = replace(found, matrices=dict(zip(names, matrices.values(), strict=True)))
    config = validated(FilesDataset, entry)
    read = assemble_files(found, config, genes, account)
    for (name, matrix), settled in zip(matrices.items(), read.normalisation.values(), strict=True):
        keys = keys_by_name[name]
        keys["scale"] = settled.scale
        lines = describe_matrix(matrix, sizes[name], identifiers[name])
        lines.append(
            f"the values {'look like' if name in judged else 'are taken as'} `scale: {keys['scale']}`"
        )
        if matrix.layout == "MAF" and "absent_samples" not in keys:
            lines.append("if samples that it lacks were sequenced, set `absent_samples: wild_type`")
        understood += [f"{matrix.origin}:", *(f"  {line}" for line in lines)]
    whose = "its" if len(sizes) == 1 else f"{first.origin}'s"
    understood.append(f"{len(read.samples):,} of {whose} {next(iter(sizes.values())):,} samples matched")
    understood += [f"  {line}" for line in losses(read.account)]
    if (
        not config.has_genes
        and experiment.get("graph", "none") in (None, "none")
        and "mask" not in experiment
    ):
        understood.append(priors_off(config.identifiers, read.features.index))
    return entry, read, understood


def unscaled(entry: Mapping[str, Any]) -> FilesDataset:
    """Convert an entry whose matrices may lack `scale` to settings by which to read them."""
    matrices = {name: {"scale": "as_is", **keys} for name, keys in entry.get("matrices", {}).items()}
    return validated(FilesDataset, {**entry, "matrices": matrices})


def _fill_identifiers(
    entry: dict[str, Any], matrices: Mapping[str, Matrix], genes: GeneTable | None, assume_human: bool
) -> dict[str, str]:
    """Return each matrix's `identifiers`. Write the leading kind into the entry, and any other under its matrix."""
    kinds = {}
    for name, matrix in matrices.items():
        stated = entry["matrices"][name].get("identifiers") or entry.get("identifiers")
        usable = None if matrix.layout == NUMBERED_PROBES else genes
        kinds[name] = stated or likely_identifiers(matrix.labels, usable, assume_human)
    entry["identifiers"] = leading_identifiers(list(kinds.values()))
    for name, kind in kinds.items():
        if kind != entry["identifiers"]:
            entry["matrices"][name]["identifiers"] = kind
    return kinds


def _sample_masks(found: Contents) -> dict[str, np.ndarray]:
    """Mark, for each matrix, which of its rows are samples of the dataset."""
    samples = (
        found.listed if found.responses is None else found.listed.intersection(found.responses["sample"])
    )
    return {
        name: pd.Index(matrix.samples).isin(match_ids(matrix.samples, samples))
        for name, matrix in found.matrices.items()
    }


def _exclude_outcome(matrix: Matrix, keys: dict[str, Any], experiment: Mapping[str, Any]) -> bool:
    """Add an outcome that was read among the values to `exclude`, and return whether there was one.

    If it was read as a sample, the table lies the other way.
    """
    target = experiment.get("target")
    columns = [*(target.values() if isinstance(target, Mapping) else [target])]
    columns += [experiment.get("event"), experiment.get("follow_up")]
    wanted = {str(name).casefold() for name in columns if name}
    among = [name for name in matrix.labels.iloc[:, 0] if name.casefold() in wanted]
    as_samples = [name for name in matrix.samples if name.casefold() in wanted]
    if as_samples and not among and matrix.layout == "table" and "samples_in" not in keys:
        among = as_samples
        keys["samples_in"] = "columns" if matrix.samples_in == "rows" else "rows"
    if among:
        keys["exclude"] = [*keys.get("exclude", []), *among]
    return bool(among)


def _modality(scale: str, identifiers: str) -> str:
    if scale == "mutations":
        return "mutation"
    return "features" if identifiers == "none" else "expression"
