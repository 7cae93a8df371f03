"""The config entries that several cohorts' files suggest."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from priortab.config.cohorts import CohortOverrides, Translation
from priortab.config.datasets import FilesDataset
from priortab.config.outcomes import CohortConfig
from priortab.config.section import validated
from priortab.data.dataset import Dataset
from priortab.data.genes import GeneTable
from priortab.data.inference import infer_dataset
from priortab.data.pooling.sheets import naming_cohort, translate
from priortab.data.targets import infer_experiment
from priortab.errors import InputError
from priortab.findings import enforce
from priortab.io.frames import InMemory

OUTCOME = ("target", "event")


@dataclass(frozen=True, eq=False)
class CohortsInference:
    """Complete entries of `datasets` and `experiments`, the datasets before normalisation, and lines for the user."""

    dataset_entries: dict[str, dict[str, Any]]
    experiment_entry: dict[str, Any]
    datasets: dict[str, Dataset]
    understood: list[str]


def infer_cohorts(
    datasets: Mapping[str, Mapping[str, Any]],
    experiment: Mapping[str, Any],
    genes: GeneTable | None,
    in_memory: InMemory | None,
) -> CohortsInference:
    """Do as `infer` does for each cohort. What is decided for one cohort alone is written under `cohorts`."""
    shared = {key: value for key, value in experiment.items() if value is not None and key != "cohorts"}
    for_all = {key: shared[key] for key in shared if key in (*CohortConfig.model_fields, "event")}
    entries, read, completed, understood = {}, {}, {}, []
    for name, dataset in datasets.items():
        stated = dict(experiment.get("cohorts", {}).get(name, {}))
        with naming_cohort(name):
            entries[name], read[name], lines = infer_dataset(dataset, shared | stated, genes, in_memory)
            origin = validated(FilesDataset, entries[name]).origin
            completed[name], about_outcome = _complete(read[name], for_all, stated, origin)
        understood += [f"Cohort {name}:", *(f"  {line}" for line in (*lines, *about_outcome))]

    tasks = {name: stated.pop("task") for name, stated in completed.items()}
    if len(set(tasks.values())) > 1:
        found = ", ".join(f'{task} in "{name}"' for name, task in tasks.items())
        raise InputError(f"the outcome suggests {found}; set `task`, or give each cohort its own `target`")
    first = next(iter(datasets))
    target = _target(shared) or completed[first]["target"]
    if isinstance(target, str) != isinstance(completed[first]["target"], str):  # each cohort named its event
        target = completed[first]["target"]
    entry = {"dataset": list(datasets), "task": tasks[first], "target": target}
    entry |= {key: value for key, value in shared.items() if key not in OUTCOME}
    differing = {
        name: {key: value for key, value in stated.items() if (key, value) != ("target", target)}
        for name, stated in completed.items()
    }
    if any(differing.values()):
        entry["cohorts"] = {name: stated for name, stated in differing.items() if stated}
    return CohortsInference(entries, entry, read, understood)


def _complete(
    dataset: Dataset, shared: Mapping[str, Any], stated: dict[str, Any], origin: str
) -> tuple[dict[str, Any], list[str]]:
    """Return a cohort's own keys with its `task` and all that was decided for it, and lines for the user."""
    outcome = {key: stated.pop(key) for key in OUTCOME if key in stated}
    overrides = validated(CohortOverrides, stated)
    dataset, keys = translate(dataset, shared, overrides.given | outcome, overrides.translation, origin)
    entry, config, lines = infer_experiment(dataset, keys | {"min_class_size": None}, origin)
    enforce(dataset.account.findings, config.accept)
    decidable = CohortOverrides.model_fields.keys() - Translation.model_fields.keys() - keys.keys()
    decided = {key: value for key, value in entry.items() if key in (*decidable, "task", "target")}
    return decided | stated, lines


def _target(keys: Mapping[str, Any]) -> Any:
    """Return `target` as a config has it."""
    if isinstance(keys.get("target"), str) and "event" in keys:
        return {"time": keys["target"], "event": keys["event"]}
    return keys.get("target")
