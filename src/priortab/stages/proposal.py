"""The config that a user's data suggest, for `init` and `study` alike."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from priortab.data.assembly import normalise
from priortab.data.dataset import Dataset
from priortab.data.genes import GeneTable
from priortab.data.inference import infer, unscaled
from priortab.data.pooling.inference import infer_cohorts
from priortab.data.pooling.sheets import naming_cohort
from priortab.data.targets import DATASET
from priortab.errors import InputError
from priortab.io.frames import InMemory
from priortab.models.settings import Settings
from priortab.stages.loading import load_settings
from priortab.stages.shared import SharedInputs
from priortab.stages.validation import dataset_problems, refuse
from priortab.tasks import TASKS


@dataclass(frozen=True)
class Proposal:
    config: dict[str, Any]  # with one experiment
    datasets: dict[str, Dataset]  # as they were read, before normalisation
    understood: list[str]

    def normalised(self) -> dict[str, Dataset]:
        return {name: normalise(dataset) for name, dataset in self.datasets.items()}


def propose(
    dataset: Mapping[str, Any],
    experiment: Mapping[str, Any],
    treatments: str | None = None,
    sections: Mapping[str, Any] | None = None,
    in_memory: InMemory | None = None,
) -> Proposal:
    """Complete a config from the data. `sections` are its top-level keys besides the dataset and the experiment."""
    config = dict(sections or {})
    settings = _check_files(dataset, config, in_memory)

    # References are resolved against the whole config, so they wait for it.
    keys = {key: value for key, value in experiment.items() if key != "references"}
    genes = GeneTable.read(SharedInputs(settings).source(settings.nomenclature))
    found = infer(dataset, keys, genes, in_memory)
    if experiment.get("references"):
        found.experiment_entry["references"] = experiment["references"]
    config["datasets"] = {DATASET: found.dataset_entry}
    config["experiments"] = {_name(found.experiment_entry): found.experiment_entry}
    if treatments:
        if found.dataset_entry["identifiers"] not in ("hgnc", "mouse"):
            raise InputError(
                "a table of treatments needs human genes; for others, list it under your graph's drug_tables"
            )
        graphs, graph = config.get("graphs", {}), found.experiment_entry.get("graph", "core")
        config["graphs"] = graphs | {graph: graphs.get(graph, {}) | {"drug_tables": [treatments]}}
    return Proposal(config, {DATASET: found.dataset}, found.understood)


def propose_cohorts(
    datasets: Mapping[str, Mapping[str, Any]],
    experiment: Mapping[str, Any],
    sections: Mapping[str, Any] | None = None,
    in_memory: InMemory | None = None,
) -> Proposal:
    """Complete the config of an experiment on several cohorts. Their own keys are under the experiment's `cohorts`."""
    config = dict(sections or {})
    for name, dataset in datasets.items():
        with naming_cohort(name):
            settings = _check_files(dataset, config, in_memory)
    genes = GeneTable.read(SharedInputs(settings).source(settings.nomenclature))
    found = infer_cohorts(datasets, experiment, genes, in_memory)
    config["datasets"] = found.dataset_entries
    config["experiments"] = {_name(found.experiment_entry): found.experiment_entry}
    return Proposal(config, found.datasets, found.understood)


def _check_files(
    dataset: Mapping[str, Any], sections: Mapping[str, Any], in_memory: InMemory | None
) -> Settings:
    """Refuse a dataset whose keys are wrong or whose files are missing, and return the settings of `sections`."""
    named = (
        {"matrices": {"matrix": dataset["matrix"], **dataset.get("matrices", {})}}
        if "matrix" in dataset
        else {}
    )
    files = unscaled({key: value for key, value in dataset.items() if key != "matrix"} | named)
    settings = load_settings({**sections, "datasets": {DATASET: files.plain()}})
    refuse([problem.partition(": ")[2] for problem in dataset_problems(settings, [DATASET], in_memory or ())])
    return settings


def _name(experiment: Mapping[str, object]) -> str:
    if TASKS[str(experiment["task"])].is_censored:
        return "survival"
    return "_".join(re.findall(r"[a-z0-9]+", str(experiment["target"]).lower()))[:64] or "outcome"
