"""The config that a user's files suggest, and the reasons for it."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import pandas as pd

from priortab.cli.summaries import losses, outcome
from priortab.config.datasets import FilesDataset
from priortab.config.loading import load_settings
from priortab.data.dataset import Dataset
from priortab.data.genes import GeneTable
from priortab.data.inspection import Inspection, inspect_matrix
from priortab.data.outcomes import labelled_rows
from priortab.data.repeats import repeated_patients
from priortab.errors import InputError, listing
from priortab.io.account import Account
from priortab.io.columns import as_numbers, find_column, is_numeric
from priortab.io.responses import WIDE_OUTCOME
from priortab.paths import locate
from priortab.pipeline import datasets, startup
from priortab.pipeline.sources import source_path
from priortab.sources.cohorts import files

DATASET = "cohort"
MOST_CODED_CLASSES = 5
TIME_HEADING = re.compile(r"time|months|days|surviv|follow|^(os|pfs|rfs|dfs)$", re.IGNORECASE)
# A measure of killing rises with sensitivity. IC50, AUC, viability and growth fall.
RISING = re.compile(r"inhibition|sensitiv|responder|kill|death|\baac\b|\bdss\b|pic50|pec50", re.IGNORECASE)


@dataclass
class Proposal:
    config: dict[str, Any]
    understood: list[str]


def propose(
    given: dict[str, dict[str, Any]], target: str | None, event: str | None, treatments: str | None
) -> Proposal:
    """`given` holds what the user said of the matrix, samples, responses, dataset and experiment. It always wins."""
    tables = {key: given[key] for key in ("samples", "responses") if given[key]}
    entry = {"matrices": {"matrix": {"scale": "as_is", **given["matrix"]}}, **tables, **given["dataset"]}
    config, genes = _checked(entry)
    known = files.read_tables(config)[2]
    scale, identifiers = given["matrix"].get("scale"), given["dataset"].get("identifiers")
    seen = inspect_matrix(config.matrices["matrix"], genes, known, scale, identifiers, config.assume_human)

    matrix = {**given["matrix"], "scale": scale or seen.likely_scale}
    if (
        tables.get("samples", {}).get("path") == matrix["path"]
    ):  # one table holds the features and the outcome
        outcomes = {name.casefold() for name in (target, event) if name}
        if among := [name for name in seen.features["identifier"] if name.casefold() in outcomes]:
            matrix["exclude"] = [*matrix.get("exclude", []), *among]
    entry = {**entry, "matrices": {_modality(seen): matrix}, "identifiers": seen.identifiers}
    config = FilesDataset.model_validate(entry)
    dataset = files.read(config, {}, genes)

    experiment = _experiment(dataset, config.origin, target, event, given["experiment"])
    if dataset.responses is not None:
        entry.setdefault("lower_is_better", not _rises(dataset.responses, experiment["target"], target))
    name = _name(experiment)
    whole: dict[str, Any] = {"datasets": {DATASET: entry}, "experiments": {name: experiment}}
    if treatments:
        if not config.has_genes:
            raise InputError(
                "--treatments needs human genes; for others, list the table under your graph's drug_tables"
            )
        whole["graphs"] = {"core": {"drug_tables": [treatments]}}
    settled, account = startup.check(whole).experiments[name], Account()
    table, classes = labelled_rows(dataset, settled, config.origin, account)

    understood = [f"{Path(matrix['path']).name}:", *(f"  {line}" for line in seen.lines())]
    understood += [f"{len(dataset.samples):,} of its {len(seen.samples):,} samples matched"]
    understood += [f"  {line}" for line in losses(dataset.account) + losses(account)]
    understood += [outcome(settled, table, classes)]
    if seen.layout == "MAF" and "absent_samples" not in matrix:
        understood += [
            "If samples that are not in the MAF file were sequenced, set `absent_samples: wild_type`"
        ]
    if settled.group:
        groups = f"{table['group'].nunique():,} groups"
        understood += [f'Samples with the same "{settled.group}" stay on one side of each split ({groups})']
    if dataset.responses is not None:
        better = "lower" if FilesDataset.model_validate(entry).lower_is_better else "higher"
        understood += [f"A {better} response is taken as better; if not, change `lower_is_better`"]
    elif settled.task == "regression" and TIME_HEADING.search(settled.target_columns[0]):
        understood += ["If this is a time to an event, run `init` again with --event COLUMN --force"]
    return Proposal(whole, understood)


def _checked(entry: dict[str, Any]) -> tuple[FilesDataset, GeneTable]:
    settings = load_settings({"datasets": {DATASET: entry}})
    config = cast(FilesDataset, settings.datasets[DATASET])
    if problems := datasets.problems(settings, [DATASET]):
        raise InputError("\n".join(problem.partition(": ")[2] for problem in problems))
    return config, GeneTable.read(locate(source_path(settings, settings.nomenclature)))


def _modality(seen: Inspection) -> str:
    if seen.likely_scale == "mutations":
        return "mutation"
    return "features" if seen.identifiers == "none" else "expression"


def _experiment(
    dataset: Dataset, origin: str, target: str | None, event: str | None, given: dict[str, Any]
) -> dict[str, Any]:
    if dataset.responses is not None:
        column = _response(dataset.responses, dataset.samples, target, origin)
    else:
        if dataset.samples.columns.empty:
            raise InputError(f"{origin} holds no annotations; add --samples FILE")
        column = find_column(dataset.samples, target or "", origin)
    experiment = {
        "dataset": DATASET,
        "task": "survival" if event else _task(column, origin),
        "target": column.name,
    }
    if event:
        experiment["target"] = {"time": column.name, "event": event}
    if group := repeated_patients(dataset.samples, [column.name]):
        experiment["group"] = group
    return experiment | given


def _response(responses: pd.DataFrame, samples: pd.DataFrame, target: str | None, origin: str) -> pd.Series:
    outcomes = responses.drop(columns=["sample", "treatment"])
    # A wide table does not name its outcome, so any name will do that is no column of the sample sheet.
    if list(outcomes) == [WIDE_OUTCOME] and target not in samples:
        return outcomes[WIDE_OUTCOME]
    if target is None and len(outcomes.columns) > 1:
        raise InputError(f"the screen has several outcomes; add --target with one of {listing(outcomes, 20)}")
    return (
        samples[target] if target in samples else find_column(outcomes, target or outcomes.columns[0], origin)
    )


def _task(column: pd.Series, origin: str) -> str:
    """Words, and a few whole numbers, are classes."""
    if not is_numeric(column):
        return "classification"
    if (
        column.nunique() <= MOST_CODED_CLASSES
        and (pd.to_numeric(column, errors="coerce").fillna(0) % 1 == 0).all()
    ):
        return "classification"
    return "classification" if as_numbers(column, origin).nunique() == 2 else "regression"


def _rises(responses: pd.DataFrame, column: Any, asked: str | None) -> bool:
    """Whether a higher value is the better response, as with calls of yes and no."""
    if not isinstance(column, str) or column not in responses:
        return False
    return bool(
        RISING.search((asked or column).replace("_", " ")) or responses[column].dropna().isin([0, 1]).all()
    )


def _name(experiment: dict[str, Any]) -> str:
    if experiment["task"] == "survival":
        return "survival"
    return "_".join(re.findall(r"[a-z0-9]+", str(experiment["target"]).lower()))[:64] or "outcome"
