"""A saved model: a folder in which nothing is unpickled.

Its subfolder `training`, which prepares a new cohort for it, belongs to `priortab.prediction.training`.
"""

import json
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from priortab.data.cohort import Cohort
from priortab.data.features import shown_names
from priortab.data.rows import Rows
from priortab.errors import InputError
from priortab.models.base import Pretrained
from priortab.models.predictor import Predictor
from priortab.models.preprocessing import CovariateEncoding, Preprocessor
from priortab.models.registry import MODELS
from priortab.models.reliance import reliance
from priortab.models.storage import CHECKSUMS, MANIFEST, damaged, read_table, verify
from priortab.tasks import Task

FORMAT_VERSION = 3
GENE_SETS, ATTENTION = "gene_sets.json", "attention.parquet"
MIN_COVERAGE = 0.05  # of a source's features, for transfer
MIN_HOLE = 32  # features in a row


@dataclass(frozen=True)
class Member:
    """A fitted model and its weight. sTabNet also has its units' names, and PLATO its `attention_table`."""

    weight: float
    predictor: Predictor
    gene_sets: tuple[str, ...] = ()
    attention: pd.DataFrame | None = field(default=None, compare=False, repr=False)

    def save(self, folder: Path) -> None:
        self.predictor.save(folder)
        if self.gene_sets:
            (folder / GENE_SETS).write_text(json.dumps(self.gene_sets), encoding="utf-8")
        if self.attention is not None:
            self.attention.to_parquet(folder / ATTENTION, index=False)

    @classmethod
    def load(cls, weight: float, folder: Path) -> "Member":
        gene_sets = json.loads((folder / GENE_SETS).read_bytes()) if (folder / GENE_SETS).exists() else ()
        attention = read_table(folder / ATTENTION) if (folder / ATTENTION).exists() else None
        return cls(weight, Predictor.load(folder), tuple(gene_sets), attention)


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
    def of(cls, name: str, predictor: Predictor, cohort: Cohort, **insides: Any) -> "Bundle":
        """Bundle one model. `insides` are the further fields of its Member."""
        features = cohort.features[["feature", "gene", "modality"]]
        return cls({name: Member(1.0, predictor, **insides)}, features, cohort.treatments)

    @property
    def task(self) -> Task:
        return next(iter(self.members.values())).predictor.recipe.task

    @property
    def preprocessor(self) -> Preprocessor:
        """The first member's. All members were fitted to the same outcomes, so they agree about those."""
        return next(iter(self.members.values())).predictor.preprocessor

    @property
    def covariates(self) -> dict[str, CovariateEncoding]:
        """Each covariate that any member takes, with its `levels`, or its `mean` and `spread`."""
        preprocessors = (member.predictor.preprocessor for member in self.members.values())
        return {name: encoding for fitted in preprocessors for name, encoding in fitted.covariates.items()}

    @cached_property
    def reliance(self) -> np.ndarray:
        """(features,) shares that sum to 1, or are all 0. Members that use features count by their weights."""
        shares = np.zeros(len(self.features))
        for member in self.members.values():
            if len(member.predictor.preprocessor.mean):
                shares += abs(member.weight) * reliance(member.predictor)
        return shares / (shares.sum() or 1.0)

    def takes_the_inputs_of(self, other: "Bundle") -> bool:
        return (
            self.task == other.task
            and list(self.treatments.items()) == list(other.treatments.items())
            and self.features["feature"].tolist() == other.features["feature"].tolist()
        )

    def scores(self, rows: Rows) -> np.ndarray:
        """Score rows of normalised values in the order of `features`. Returns (rows, outputs)."""
        total = np.zeros((len(rows), self.task.outputs))
        for member in self.members.values():
            uses_features = len(member.predictor.preprocessor.mean) > 0
            seen = (
                rows
                if uses_features
                else replace(rows, matrix=np.zeros((rows.matrix.shape[0], 0), np.float32))
            )
            total += member.weight * member.predictor.scores(seen)
        return total

    def as_source(self, features: pd.DataFrame) -> Pretrained:
        """Align this network with other `features`, by gene and modality, as the start of a new one."""
        if len(self.members) > 1:
            raise InputError("an ensemble has no trunk to transfer; start from one network's bundle")
        (member,) = self.members.values()
        columns = feature_keys(features).get_indexer(feature_keys(self.features))[
            member.predictor.preprocessor.columns
        ]
        if np.mean(columns >= 0) < MIN_COVERAGE:
            raise InputError(
                f"this cohort has only {np.sum(columns >= 0):,} of the {len(columns):,} features of the model to start "
                "from; check that both use the same identifiers and the same names for their matrices"
            )
        return Pretrained(member.predictor, columns)

    def write(self, folder: Path) -> None:
        """Write the members and the manifest. `SavedModel.save` writes the whole bundle."""
        for name, member in self.members.items():
            member.save(folder / "members" / name)
        self.features.to_parquet(folder / "features.parquet", index=False)
        weights = {name: member.weight for name, member in self.members.items()}
        manifest = {"format_version": FORMAT_VERSION, "weights": weights, "treatments": self.treatments}
        (folder / MANIFEST).write_text(json.dumps(manifest, indent=2), encoding="utf-8")

    @classmethod
    def load(cls, folder: str | Path) -> "Bundle":
        folder = Path(folder)
        if not (folder / MANIFEST).is_file():
            raise InputError(
                f"{folder} is not a saved model; name a folder such as results/experiments/NAME/models/ridge "
                "(a run moves the models of older data to results/outdated/)"
            )
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{folder} was saved by a newer priortab (format {manifest['format_version']}); upgrade priortab"
            )
        if manifest["format_version"] != 1 or (folder / CHECKSUMS).exists():  # format 1 has none
            verify(folder)
        members = {
            name: Member.load(weight, folder / "members" / name)
            for name, weight in manifest["weights"].items()
        }
        if manifest["format_version"] == 1 and (
            holed := [name for name, member in members.items() if _has_hole(member.predictor)]
        ):
            raise damaged(folder, f"a stretch of the weights of {holed[0]} is zero")
        return cls(members, read_table(folder / "features.parquet"), manifest["treatments"])


def _has_hole(predictor: Predictor) -> bool:
    """Test for a run of zero weights, which a broken copy leaves and a dense model never gives.

    Format 1 has no checksums to show the damage.
    """
    if not MODELS[predictor.recipe.model].dense:
        return False
    shares = reliance(predictor)[predictor.preprocessor.columns]
    is_zero = shares[predictor.preprocessor.std[predictor.preprocessor.columns] > 0] == 0
    return bool(shares.any() and np.diff(np.flatnonzero(np.r_[True, ~is_zero, True])).max() > MIN_HOLE)


def feature_keys(features: pd.DataFrame) -> pd.MultiIndex:
    # By each species' own names, so that no trunk passes unasked between mice and humans.
    return pd.MultiIndex.from_arrays([shown_names(features), features["modality"]])
