"""The arguments of `study`, as the sections of a config."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from priortab.config.cohorts import CohortOverrides
from priortab.config.datasets import FilesDataset, MatrixConfig
from priortab.config.experiments import ExperimentConfig
from priortab.config.splits import SplitsConfig
from priortab.errors import InputError, suggestion
from priortab.models.settings import Settings

# The section that each keyword belongs to. An experiment's `models` hides the top-level key.
SECTIONS = {
    **dict.fromkeys(Settings.model_fields.keys() - {"run", "datasets", "experiments", "predictions"}, "top"),
    **dict.fromkeys(MatrixConfig.model_fields.keys() - {"path"}, "matrix"),
    **dict.fromkeys(FilesDataset.model_fields.keys() - {"reader", "matrices"}, "dataset"),
    **dict.fromkeys(
        (ExperimentConfig.model_fields.keys() - {"dataset", "cohorts"}) | {"event"}, "experiment"
    ),
}
OVERRIDES = {*CohortOverrides.model_fields, "event"}
COHORT_KEYS = {"matrix", *OVERRIDES, *(key for key in SECTIONS if SECTIONS[key] in ("matrix", "dataset"))} - {
    "responses"
}
COHORTS_EXAMPLE = '{"first": {"matrix": ..., "samples": ...}, "second": {...}}'
LISTS = ("models", "covariates", "enrichment", "importance", "bundles", "exclude", "references")
# Elsewhere, None leaves a key at its default.
NOTHING = {"graph": "none", "mask": "none", "enrichment": []}


@dataclass
class Arguments:
    dataset: dict[str, Any] = field(default_factory=dict)
    cohorts: dict[str, dict[str, Any]] = field(default_factory=dict)  # by name, in place of `dataset`
    owner: str = ""  # what tells one cohort's tables in memory from another's
    experiment: dict[str, Any] = field(default_factory=dict)
    top: dict[str, Any] = field(default_factory=dict)
    given: dict[str, object] = field(default_factory=dict)  # tables in memory, by stand-in paths

    @classmethod
    def of(
        cls, matrix: Any, samples: Any, responses: Any, keywords: Mapping[str, Any], owner: str = ""
    ) -> "Arguments":
        """Sort the arguments for one dataset into sections."""
        self, matrix_keys = cls(owner=owner), dict[str, Any]()
        sections = {
            "top": self.top,
            "matrix": matrix_keys,
            "dataset": self.dataset,
            "experiment": self.experiment,
        }
        keywords = dict(keywords)
        if samples is None and isinstance(keywords.get("target"), pd.Series | np.ndarray):
            samples = keywords.pop("target")
        for key, value in keywords.items():
            if key not in SECTIONS:
                raise InputError(f'study has no keyword "{key}"; {_other_keyword(key)}')
            if key == "identifiers" and isinstance(value, Mapping):  # by matrix, and not for the dataset
                matrix_keys[key] = value
            elif value is not None:
                sections[SECTIONS[key]][key] = _plain(_as_in_a_config(key, value))
            elif key in NOTHING:
                self.experiment[key] = _plain(NOTHING[key])
        self._add_tables(matrix, samples, responses, matrix_keys)
        self._name_variants_and_priors()
        return self

    @classmethod
    def of_cohorts(cls, cohorts: Any, keywords: Mapping[str, Any]) -> "Arguments":
        """Sort the arguments for several cohorts. A dataset's or a matrix's key among `keywords` holds for all."""
        if not isinstance(cohorts, Mapping) or len(cohorts) < 2:
            raise InputError(f"cohorts: give two or more by name, as {COHORTS_EXAMPLE}")
        self, overrides = cls(), {}
        for name, cohort in cohorts.items():
            if not isinstance(cohort, Mapping) or cohort.get("matrix") is None:
                raise InputError(f'cohorts: "{name}" needs a dict with a `matrix`, as in {COHORTS_EXAMPLE}')
            for key in cohort.keys() - COHORT_KEYS:
                raise InputError(
                    f'cohorts: "{name}" has no key "{key}"; {suggestion(key, sorted(COHORT_KEYS))}'
                )
            overrides[name] = {
                key: _plain(cohort[key]) for key in cohort if key in OVERRIDES - {"target", "event"}
            }
            keys = {key: cohort[key] for key in cohort.keys() - {"matrix", "samples", *overrides[name]}}
            one = cls.of(cohort["matrix"], cohort.get("samples"), None, {**keywords, **keys}, f" of {name}")
            outcome = {key: one.experiment.pop(key) for key in ("target", "event") if key in one.experiment}
            overrides[name] |= outcome
            self.cohorts[name], self.experiment, self.top = one.dataset, one.experiment, one.top
            self.given |= one.given
        shared = {
            key: keywords[key] for key in ("target", "event") if isinstance(keywords.get(key), str | dict)
        }
        self.experiment |= {**shared, "cohorts": overrides}
        return self

    def _add_tables(
        self, matrix: Any, samples: Any, responses: Any, matrix_keys: Mapping[str, object]
    ) -> None:
        if isinstance(matrix, Mapping) and "path" not in matrix:
            self.dataset["matrices"] = {
                name: self._file(table, f"the {name} matrix") | _keys_of(name, position == 0, matrix_keys)
                for position, (name, table) in enumerate(matrix.items())
            }
        else:
            self.dataset["matrix"] = {**self._file(matrix, "the matrix"), **matrix_keys}
        tables = pd.DataFrame | Mapping | os.PathLike
        if isinstance(samples, list) and all(
            isinstance(item, tables) or (isinstance(item, str) and Path(item).is_file()) for item in samples
        ):
            samples = tuple(samples)
        if isinstance(samples, np.ndarray | list | pd.Categorical):
            samples = _by_position(samples, matrix)
        if isinstance(samples, pd.DataFrame) and samples.shape[1] == 1 and responses is None:
            self.experiment.setdefault("target", str(samples.columns[0]))
        if isinstance(samples, pd.Series) and responses is None:
            samples = samples.rename(
                str(self.experiment.setdefault("target", str(samples.name or "outcome")))
            )
        if isinstance(samples, tuple):
            self.dataset["samples"] = [
                self._file(item, f"sample sheet {i}") for i, item in enumerate(samples, 1)
            ]
        elif samples is not None:
            self.dataset["samples"] = self._file(samples, "the sample sheet")
        elif isinstance(matrix, pd.DataFrame) and str(self.experiment.get("target")) in matrix.columns:
            self.dataset["samples"] = {"path": self.dataset["matrix"]["path"]}
        if responses is not None:
            self.dataset["responses"] = self._file(responses, "the responses")
        elif "target" not in self.experiment:
            raise InputError("nothing says what to predict; give `target`, a column of the samples")

    def _file(self, table: Any, name: str) -> dict[str, Any]:
        keys = dict(table) if isinstance(table, Mapping) else {"path": table}
        if isinstance(keys.get("path"), str | os.PathLike):
            return _plain(keys)
        self.given[name + self.owner] = keys.get("path")
        return keys | {"path": name + self.owner}

    def _name_variants_and_priors(self) -> None:
        """Move variants, graphs and gene sets to sections of their own, and name them in the experiment."""
        experiment = self.experiment
        if isinstance(variants := experiment.get("models"), dict):
            self.top["models"] = {name: settings for name, settings in variants.items() if settings}
            experiment["models"] = list(variants)
        if "graph" in experiment and _is_file(graph := experiment["graph"]):
            experiment["graph"] = self._define("graphs", {"edge_lists": [graph]})
        if _is_file(mask := experiment.get("mask")):
            experiment["mask"] = self._define("gene_sets", {"path": mask})
        for position, library in enumerate(experiment.get("enrichment", [])):
            if _is_file(library):
                experiment["enrichment"][position] = self._define("gene_sets", {"path": library})

    def _define(self, section: str, entry: dict[str, object]) -> str:
        entry |= {"identifiers": "as_is"} if self.dataset.get("identifiers") == "as_is" else {}
        entries = self.top.setdefault(section, {})
        name = next((name for name, other in entries.items() if other == entry), f"own_{len(entries) + 1}")
        entries[name] = entry
        return name


def _keys_of(matrix: str, is_first: bool, keys: Mapping[str, object]) -> dict[str, object]:
    """Pick one matrix's keys. A value that is not given by name is for the first matrix."""
    by_name = {key: value for key, value in keys.items() if isinstance(value, Mapping)}
    bare = {key: value for key, value in keys.items() if is_first and key not in by_name}
    return {key: value[matrix] for key, value in by_name.items() if matrix in value} | bare


def _other_keyword(key: str) -> str:
    if (split_key := "seed" if key == "random_state" else key) in SplitsConfig.model_fields:
        return f'write splits={{"{split_key}": ...}}'
    return suggestion(key, sorted(SECTIONS, key=lambda name: (SECTIONS[name] != "experiment", name)))


def _as_in_a_config(key: str, value: Any) -> Any:
    """Convert a keyword's value to what a config would hold, or refuse it and say what to give."""
    if key in ("graph", "mask") and isinstance(value, Mapping | pd.DataFrame):
        raise InputError(
            f"{key}: give a name, or the path of {'an edge list' if key == 'graph' else 'a GMT file'}; "
            f"for further keys, define it under `{key}s`"
        )
    if key == "gene_sets" and not isinstance(value, Mapping):
        raise InputError(
            "gene_sets defines collections by name; to use one, give it as `mask` or `enrichment`"
        )
    if key == "target" and isinstance(value, list | tuple):
        raise InputError("target: give one column's name; for survival, give the time here, and `event`")
    if key in ("target", "event", "group", "batch", "covariates") and isinstance(
        value, pd.Series | pd.DataFrame
    ):
        raise InputError(f"{key}: put these values in the table of samples, and give the column's name here")
    if key not in LISTS or isinstance(value, Mapping):
        return value
    if isinstance(value, set):
        return sorted(value)
    return list(value) if pd.api.types.is_list_like(value) else [value]


def _by_position(outcomes: Any, matrix: Any) -> pd.Series:
    """Match outcomes that have no IDs to the matrix's rows, as scikit-learn does."""
    ids = matrix.index if isinstance(matrix, pd.DataFrame) else getattr(matrix, "obs_names", None)
    if ids is None or np.shape(outcomes) != (len(ids),):
        raise InputError(
            "outcomes without sample IDs need a DataFrame or AnnData with one row for each; "
            "give such a matrix, or a Series whose index holds the IDs"
        )
    return pd.Series(outcomes, ids)


def _is_file(value: Any) -> bool:
    """Tell a path from a name, which has no full stop or slash."""
    return isinstance(value, str) and (bool(Path(value).suffix) or os.sep in value)


def _plain(value: Any) -> Any:
    """Copy a value, with its paths as text."""
    if isinstance(value, Mapping):
        return {key: _plain(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value
