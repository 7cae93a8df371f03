"""The config that a user's files suggest, and the reasons for it."""

import re
from dataclasses import dataclass
from typing import Any

from priortab.config.loading import load_settings
from priortab.data.genes import GeneTable
from priortab.data.inference import infer, unscaled
from priortab.data.targets import DATASET
from priortab.errors import InputError
from priortab.paths import locate
from priortab.pipeline import datasets, startup
from priortab.pipeline.sources import source_path


@dataclass
class Proposal:
    config: dict[str, Any]
    understood: list[str]


def propose(
    given: dict[str, dict[str, Any]], target: str | None, event: str | None, treatments: str | None
) -> Proposal:
    """`given` holds what the user said of the matrix, samples, responses, dataset and experiment. It always wins."""
    tables = {key: given[key] for key in ("samples", "responses") if given[key]}
    genes = _genes({"matrices": {"matrix": given["matrix"]}, **tables, **given["dataset"]})
    entry = {"matrix": given["matrix"], **tables, **given["dataset"]}
    found = infer(entry, {"target": target, "event": event, **given["experiment"]}, genes)
    whole: dict[str, Any] = {
        "datasets": {DATASET: found.dataset_entry},
        "experiments": {_name(found.experiment_entry): found.experiment_entry},
    }
    if treatments:
        if found.dataset_entry["identifiers"] != "hgnc":
            raise InputError(
                "--treatments needs human genes; for others, list the table under your graph's drug_tables"
            )
        whole["graphs"] = {"core": {"drug_tables": [treatments]}}
    startup.check(whole)
    return Proposal(whole, found.understood)


def _genes(entry: dict[str, Any]) -> GeneTable:
    """The nomenclature, once the files are known to be there."""
    settings = load_settings({"datasets": {DATASET: unscaled(entry).plain()}})
    if problems := datasets.problems(settings, [DATASET]):
        raise InputError("\n".join(problem.partition(": ")[2] for problem in problems))
    return GeneTable.read(locate(source_path(settings, settings.nomenclature)))


def _name(experiment: dict[str, Any]) -> str:
    if experiment["task"] == "survival":
        return "survival"
    return "_".join(re.findall(r"[a-z0-9]+", str(experiment["target"]).lower()))[:64] or "outcome"
