"""What an earlier study found about the same outcome, lined up with a cohort's features."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from priortab.data.cohort import Cohort
from priortab.errors import InputError
from priortab.tasks import Task

PREFIX = "reference:"
ASSUMED_STRENGTH = 0.5


@dataclass(frozen=True)
class Reference:
    """An earlier study's effect for each of a cohort's features.

    effects: (features, treatments x columns), on any scale, with 0 where it says nothing. There is a column for
        each class if there are more than two, and otherwise one: for the positive class, the value or the hazard.
    strength: the correlation of its held-out scores with the outcome in its own study, or an assumed one.
    directed: False for a bare list of genes, whose effects are 1.
    weights: like `effects`, a short table's numbers as they were written, which its own score is made of.
    listed: how many genes a table or list names, measured or not.
    """

    name: str
    effects: np.ndarray
    strength: float = ASSUMED_STRENGTH
    directed: bool = True
    weights: np.ndarray | None = None
    listed: int | None = None

    @property
    def own_weights(self) -> np.ndarray:
        return self.effects if self.weights is None else self.weights

    @property
    def key(self) -> str:
        return PREFIX + self.name

    def arrays(self) -> dict[str, np.ndarray]:
        """Return its entries in a Fitter's `prior_arrays`, which `references_in` reads back."""
        return {self.key: self.effects, f"about {self.key}": np.array([self.strength, self.directed], float)}

    def shuffled(self, modality: np.ndarray, rng: np.random.Generator) -> "Reference":
        """Move the effects at random to other features of the same modality."""
        order = np.arange(len(modality))
        for name in np.unique(modality):
            order[modality == name] = rng.permutation(order[modality == name])
        return replace(self, effects=self.effects[order])


def references_in(prior_arrays: Mapping[str, Any]) -> tuple[Reference, ...]:
    return tuple(
        Reference(key.removeprefix(PREFIX), prior_arrays[key], float(strength), bool(directed))
        for key in sorted(prior_arrays)
        if key.startswith(PREFIX)
        for strength, directed in [prior_arrays[f"about {key}"]]
    )


def gene_names(features: pd.DataFrame) -> pd.Series:
    """Return each feature's gene. One with no gene stands for itself."""
    return features["gene"].mask(features["gene"] == "", features["feature"])


def match_features(name: str, cohort: Cohort, features: pd.DataFrame) -> np.ndarray:
    """Find each of the cohort's features among a reference's `features`, with -1 if it is absent.

    Modalities are paired by name. Where no name is shared, the first is paired with the first, as RNA with protein.
    """
    ours, theirs = cohort.features["modality"], features["modality"]
    if not ours.isin(theirs).any():
        theirs = theirs.replace(theirs.iloc[0], ours.iloc[0])
    lookup = {key: index for index, key in enumerate(zip(gene_names(features), theirs, strict=True))}
    found = np.array([lookup.get(key, -1) for key in zip(gene_names(cohort.features), ours, strict=True)])
    if (found < 0).all():
        raise InputError(
            f'the reference "{name}" has none of the cohort\'s features; check that both use the same identifiers'
        )
    return found


def match_classes(name: str, cohort: Cohort, task: Task) -> np.ndarray:
    """Find each of the cohort's classes among those of a reference's task, with -1 if it is absent. Case is ignored."""
    classes = task.classes
    if type(task) is not type(cohort.task):
        raise InputError(
            f'the reference "{name}" is of {task.name}, and this experiment of {cohort.task.name}; '
            "use one with the same kind of outcome, or a table of its effects"
        )
    lookup = {label.casefold(): index for index, label in enumerate(classes)}
    found = np.array([lookup.get(label.casefold(), -1) for label in cohort.classes], int)
    if len(found) == len(classes) == 2 and (found >= 0).sum() == 1:  # the other two can only be each other
        found[found < 0] = 1 - found.max()
    if cohort.classes and (found >= 0).sum() < 2:
        raise InputError(
            f'the reference "{name}" has the classes {", ".join(classes)}, and this experiment '
            f"{', '.join(cohort.classes)}; classes are matched by name, so spell them alike in both sample sheets"
        )
    return found
