"""One experiment's data: its labelled rows and the features that all its models share."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from priortab.data.arrays import FloatMatrix, load_arrays, save_arrays
from priortab.data.rows import Rows
from priortab.tasks import TASKS, Task

COVARIATE = "covariate:"


def treatment_drug_matrix(treatments: dict[str, list[str]]) -> np.ndarray:
    """Return (treatments, drugs) indicators, as in Rows."""
    drugs = _drugs(treatments)
    return np.array([np.isin(drugs, members) for members in list(treatments.values()) or [[]]], np.float32)


def _drugs(treatments: dict[str, list[str]]) -> list[str]:
    return sorted({drug for drugs in treatments.values() for drug in drugs})


class CohortFacts(TypedDict):
    """One of several cohorts that were joined."""

    samples: int
    features: int
    scales: list[str]
    labels: list[str]


@dataclass(frozen=True)
class Cohort:
    """
    table: a line for each row: `sample`, `position` (in the matrix), `group`, `target`, and where they apply
        `event`, `treatment`, `batch`, `cohort` and "covariate:NAME". With `cohort`, no batch spans two cohorts.
    features: a line for each column of the matrix: `feature`, `gene` ("" if none), `modality`.
    treatments: each treatment's drugs, under one name for all doses and spellings.
    grouped_by: what showed, besides the config's `group`, that samples come from one patient.
    confounders: the columns of the sheet that a finding names as going with the outcome, and whether each is a
        batch that cannot be told apart from it.
    is_positive_assumed: whether the second of two classes is positive only because its name sorts last.
    cohorts: if it joins several cohorts, the `samples`, `features`, `scales` and `labels` of each. The matrix then
        holds z-scores within each cohort, and NaN for the features that a cohort lacks.
    """

    task_name: str
    classes: tuple[str, ...]
    treatments: dict[str, list[str]]
    table: pd.DataFrame
    features: pd.DataFrame
    matrix: FloatMatrix | None
    grouped_by: list[str] = field(default_factory=list)
    confounders: dict[str, bool] = field(default_factory=dict)
    is_positive_assumed: bool = False
    cohorts: dict[str, CohortFacts] = field(default_factory=dict)

    @property
    def task(self) -> Task:
        return TASKS[self.task_name](self.classes)

    @property
    def about(self) -> dict[str, Any]:
        """Its fields apart from the tables and the matrix, as plain values."""
        names = ("treatments", "grouped_by", "confounders", "is_positive_assumed", "cohorts")
        task = {"classes": list(self.classes), "task": self.task_name}
        return task | {name: getattr(self, name) for name in names}

    @property
    def size(self) -> dict[str, int]:
        samples = self.table["sample"].nunique()
        return {"rows": len(self.table), "samples": samples, "features": len(self.features)}

    @property
    def target(self) -> np.ndarray:
        return self.table[["target", "event"] if self.task.is_censored else "target"].to_numpy()

    @property
    def treatment(self) -> np.ndarray:
        """(rows,) positions in `treatments`; all 0 where there are none."""
        if not self.treatments:
            return np.zeros(len(self.table), int)
        return pd.Index(list(self.treatments)).get_indexer(self.table["treatment"])

    @property
    def cohort_numbers(self) -> np.ndarray | None:
        """(rows,) the number of each row's cohort, by the sorted names; None unless it joins several."""
        return pd.factorize(self.table["cohort"], sort=True)[0] if "cohort" in self.table else None

    def as_written(self, column: str) -> pd.Series:
        """Return each row's `sample` or `group` without the cohort's name that joining may have put before it."""
        names = self.table[column].astype(str)
        for cohort in self.cohorts:
            names = names.mask(self.table["cohort"] == cohort, names.str.removeprefix(f"{cohort}:"))
        return names

    @property
    def drugs(self) -> list[str]:
        return _drugs(self.treatments)

    @property
    def treatment_drugs(self) -> np.ndarray:
        return treatment_drug_matrix(self.treatments)

    @cached_property
    def genes(self) -> tuple[np.ndarray, list[str]]:
        """Each feature's position among the distinct genes, and those genes. One with no gene stands for itself."""
        position, genes = pd.factorize(
            self.features["gene"].mask(self.features["gene"] == "", self.features["feature"])
        )
        return position, genes.tolist()

    @property
    def modalities(self) -> dict[str, slice]:
        """The columns of each modality."""
        columns = self.features.groupby("modality", sort=False).indices
        return {str(name): slice(places[0], places[-1] + 1) for name, places in columns.items()}

    def rows(self, inputs: str = "all") -> Rows:
        """Return the rows with "all" that is known, or only their "omics", "covariates" or "batch"."""
        assert self.matrix is not None
        covariates = [name for name in self.table if name.startswith(COVARIATE)]
        names = {"omics": [], "batch": ["batch"]}.get(inputs, covariates)
        return Rows(
            self.matrix if inputs in ("all", "omics") else np.zeros((self.matrix.shape[0], 0), np.float32),
            self.table["position"].to_numpy(),
            self.treatment,
            self.treatment_drugs,
            self.table[names].rename(columns=lambda name: name.removeprefix(COVARIATE)),
            self.target,
            pd.factorize(self.table["group"])[0],
            self.cohort_numbers,
        )

    def save(self, folder: str | Path) -> None:
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "about.json").write_text(json.dumps(self.about), encoding="utf-8")
        (folder / "size.json").write_text(json.dumps(self.size), encoding="utf-8")
        self.table.to_parquet(folder / "rows.parquet", index=False)
        self.features.to_parquet(folder / "features.parquet", index=False)
        save_arrays(folder / "matrix.safetensors", {"matrix": self.matrix})

    @classmethod
    def load(cls, folder: str | Path, with_matrix: bool = True) -> "Cohort":
        folder = Path(folder)
        about = json.loads((folder / "about.json").read_bytes())
        return cls(
            about.pop("task"),
            tuple(about.pop("classes")),
            **about,
            table=pd.read_parquet(folder / "rows.parquet"),
            features=pd.read_parquet(folder / "features.parquet"),
            matrix=load_arrays(folder / "matrix.safetensors", mapped=True)["matrix"] if with_matrix else None,
        )
