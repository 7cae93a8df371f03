"""References that take a model to make: from another cohort, or from a saved model."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from priortab.data.cohort import Cohort
from priortab.data.profiles import blocks
from priortab.data.rows import Rows
from priortab.errors import InputError
from priortab.models.blending import explained
from priortab.models.bundle import Bundle
from priortab.models.penalised import LinearModel
from priortab.models.predictor import Predictor, Recipe
from priortab.priors.drugs import drug_key
from priortab.priors.prior import Prior
from priortab.priors.references import Reference, match_classes, match_features

MIN_STRENGTH = 0.35  # a small study cannot show that its signal is weaker than this


def reference_from_cohort(name: str, other: Cohort, cohort: Cohort, memory_gb: float = 16.0) -> Reference:
    """Fit a joint model to `other`, and take its weights for the features, classes and treatments that the two share.

    Each cohort is standardised by itself, so platforms may differ. So is each batch of `other`, such as a cancer type.
    """
    classes = match_classes(name, cohort, other.task)
    features = match_features(name, cohort, other.features)
    treatments = _match_treatments(name, cohort, other.treatments)
    shared, rows = np.unique(features[features >= 0]), other.rows("omics")
    rows = replace(rows, matrix=rows.matrix[:, shared], covariates=other.table.filter(["batch"]))
    kept = np.isin(rows.treatment, treatments)
    task = other.task
    if other.classes:
        present = np.sort(classes[classes >= 0])
        kept &= np.isin(rows.target, present)
        task = replace(task, classes=tuple(other.classes[position] for position in present))
        rows, classes = replace(rows, target=np.searchsorted(present, rows.target)), _among(present, classes)
    rows = rows.take(np.flatnonzero(kept))
    modality = pd.factorize(other.features["modality"].iloc[shared])[0]
    prior = replace(Prior.empty(len(shared)), modality=modality)
    predictor = Recipe("joint", task, prior, memory_gb=memory_gb).fit(rows, None)
    effects = _lined_up(predictor.coefficients(), _among(shared, features), treatments, classes)
    return Reference(name, effects, _strength(predictor, rows))


def reference_from_bundle(name: str, bundle: Bundle, cohort: Cohort) -> Reference:
    """Take a saved model's slope for each feature. Of an ensemble with linear members, only those count."""
    classes = match_classes(name, cohort, bundle.task)
    features = match_features(name, cohort, bundle.features)
    treatments = _match_treatments(name, cohort, bundle.treatments)
    members = [member for member in bundle.members.values() if len(member.predictor.preprocessor.mean)]
    linear = [member for member in members if isinstance(member.predictor.model, LinearModel)]
    linear = [member for member in linear if member.predictor.recipe.source is None]
    if linear:
        slopes = sum(member.weight * member.predictor.coefficients() for member in linear)
    elif members and not bundle.treatments:
        slopes = sum(member.weight * _probed_slopes(member.predictor) for member in members)
    else:
        raise InputError(
            f'the reference "{name}" has no weights for the features; use its joint or ridge model'
        )
    return Reference(name, _lined_up(np.asarray(slopes), features, treatments, classes))


def _match_treatments(name: str, cohort: Cohort, theirs: Mapping[str, list[str]]) -> np.ndarray:
    """Find each of the cohort's treatments among the reference's, by name or else by drugs, with -1 if absent."""
    if not cohort.treatments and not theirs:
        return np.zeros(1, int)
    by_name = {treatment.casefold(): index for index, treatment in enumerate(theirs)}
    by_drugs = {frozenset(map(drug_key, drugs)): index for index, drugs in enumerate(theirs.values())}
    found = [
        by_name.get(treatment.casefold(), by_drugs.get(frozenset(map(drug_key, drugs)), -1))
        for treatment, drugs in cohort.treatments.items()
    ]
    if max(found, default=-1) < 0:
        raise InputError(
            f'the reference "{name}" shares no treatment with this experiment; '
            "use a screen of the same drugs, or a table of effects"
        )
    return np.array(found)


def _among(kept: np.ndarray, positions: np.ndarray) -> np.ndarray:
    return np.where(positions >= 0, np.searchsorted(kept, positions), -1)


def _lined_up(
    slopes: np.ndarray, features: np.ndarray, treatments: np.ndarray, classes: np.ndarray
) -> np.ndarray:
    """Arrange (features, treatments, outputs) slopes as a Reference's effects. Position -1 picks the padding."""
    slopes = np.pad(slopes, (0, 1))[
        np.ix_(features, treatments, classes if len(classes) else np.zeros(1, int))
    ]
    if len(classes):
        slopes = (slopes - slopes[:, :, classes >= 0].mean(axis=2, keepdims=True)) * (classes >= 0)
    if len(classes) == 2:
        slopes = slopes[:, :, 1:]
    return slopes.reshape(len(features), -1).astype(np.float32)


def _strength(predictor: Predictor, rows: Rows) -> float:
    """Correlate a model's held-out scores with the residuals of the naive model."""
    inputs, held_out = predictor.preprocessor.transform(rows), predictor.model.held_out_scores()
    if held_out is None:
        return MIN_STRENGTH
    return max(explained(predictor.recipe.task, inputs, held_out - inputs.offset) ** 0.5, MIN_STRENGTH)


def _probed_slopes(predictor: Predictor) -> np.ndarray:
    """Estimate (features, 1, outputs) slopes by central differences, one standard deviation from each mean."""
    mean, std, slopes = predictor.preprocessor.mean, predictor.preprocessor.std, []
    for block in blocks(len(mean), 2 * len(mean)):
        features = np.arange(len(mean))[block]
        steps = np.zeros((len(features), len(mean)), np.float32)
        steps[np.arange(len(features)), features] = std[features]
        rows = Rows.of_samples(mean + np.vstack([steps, -steps]), np.zeros(2 * len(features)))
        unknown = rows.covariates.reindex(columns=list(predictor.preprocessor.covariates))
        above, below = np.split(predictor.scores(replace(rows, covariates=unknown)), 2)
        slopes.append((above - below) / 2)
    return np.vstack(slopes)[:, None, :]
