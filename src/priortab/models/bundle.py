"""A saved model: a folder in which nothing is unpickled.

Its subfolder `training`, which prepares a new cohort for it, belongs to `priortab.prediction.training`.
"""

import json
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from priortab.data.cohort import Cohort
from priortab.data.rows import Rows
from priortab.errors import InputError
from priortab.models.base import Source
from priortab.models.predictor import Predictor
from priortab.models.tasks import Task

FORMAT_VERSION = 1
LEAST_COVERAGE = 0.05  # of a source's features, for transfer


@dataclass(frozen=True)
class Member:
    weight: float
    predictor: Predictor


@dataclass(frozen=True)
class Bundle:
    """
    members: one, or several for an ensemble; their weighted scores are summed.
    features: `feature`, `gene` and `modality`, in the order of the members' columns.
    treatments: each treatment's drugs, in the order of the members' treatments.
    """

    members: dict[str, Member]
    features: pd.DataFrame
    treatments: dict[str, list[str]]

    @classmethod
    def of(cls, name: str, predictor: Predictor, cohort: Cohort) -> "Bundle":
        features = cohort.features[["feature", "gene", "modality"]]
        return cls({name: Member(1.0, predictor)}, features, cohort.treatments)

    @property
    def task(self) -> Task:
        return next(iter(self.members.values())).predictor.recipe.task

    def scores(self, rows: Rows) -> np.ndarray:
        """(rows, outputs), for normalised values in the order of `features`."""
        total = np.zeros((len(rows), self.task.outputs))
        for member in self.members.values():
            uses_features = len(member.predictor.preprocessor.mean) > 0
            own = (
                rows
                if uses_features
                else replace(rows, matrix=np.zeros((rows.matrix.shape[0], 0), np.float32))
            )
            total += member.weight * member.predictor.scores(own)
        return total

    def as_source(self, features: pd.DataFrame) -> Source:
        """This network as the start of one on other `features`, aligned by gene and modality."""
        if len(self.members) > 1:
            raise InputError("an ensemble has no trunk to transfer; start from one network's bundle")
        (member,) = self.members.values()
        columns = _identities(features).get_indexer(_identities(self.features))[
            member.predictor.preprocessor.columns
        ]
        if np.mean(columns >= 0) < LEAST_COVERAGE:
            raise InputError(
                f"this cohort has only {np.sum(columns >= 0):,} of the {len(columns):,} features of the model to start "
                "from; check that both use the same identifiers and the same names for their matrices"
            )
        return Source(member.predictor, columns)

    def save(self, folder: str | Path) -> None:
        folder = Path(folder)
        for name, member in self.members.items():
            member.predictor.save(folder / "members" / name)
        self.features.to_parquet(folder / "features.parquet", index=False)
        weights = {name: member.weight for name, member in self.members.items()}
        manifest = {"format_version": FORMAT_VERSION, "weights": weights, "treatments": self.treatments}
        (folder / "bundle.json").write_text(json.dumps(manifest, indent=2), encoding="utf-8")

    @classmethod
    def load(cls, folder: str | Path) -> "Bundle":
        folder = Path(folder)
        if not (folder / "bundle.json").is_file():
            raise InputError(
                f"{folder} is not a saved model; name a folder such as results/experiments/NAME/models/ridge"
            )
        manifest = json.loads((folder / "bundle.json").read_bytes())
        if manifest["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{folder} was saved by a newer priortab (format {manifest['format_version']}); upgrade priortab"
            )
        members = {
            name: Member(weight, Predictor.load(folder / "members" / name))
            for name, weight in manifest["weights"].items()
        }
        return cls(members, pd.read_parquet(folder / "features.parquet"), manifest["treatments"])


def join_bundles(folders: Iterable[str], weights: dict[str, float], joined: str | Path) -> None:
    """One bundle with the members of several, which were fitted on the same cohort."""
    # A transferred network's `training` also remembers its source's samples, so it is copied last.
    for folder in sorted(folders, key=lambda folder: any(Path(folder).glob("members/*/source"))):
        shutil.copytree(folder, joined, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*"))
    manifest = Path(joined, "bundle.json")
    manifest.write_text(
        json.dumps(json.loads(manifest.read_bytes()) | {"weights": weights}, indent=2), encoding="utf-8"
    )


def _identities(features: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_arrays(
        [features["gene"].mask(features["gene"] == "", features["feature"]), features["modality"]]
    )
