"""A saved linear model as plain numbers, from which every form of export is written."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from priortab.config.predictions import PredictOptions
from priortab.config.training import TrainingConfig
from priortab.data.features import MERGE_RULES
from priortab.data.normalisation import TMM_SCALES
from priortab.data.reference_genes import ReferenceGenes
from priortab.errors import InputError, listing
from priortab.evaluation.decisions.rule import Rule
from priortab.models.bundle import Bundle
from priortab.models.penalised import LinearModel
from priortab.models.predictor import Predictor
from priortab.models.preprocessing import CovariateEncoding, Preprocessor
from priortab.models.registry import MODELS
from priortab.prediction.coverage import features_needed
from priortab.prediction.export.synonyms import find_synonyms
from priortab.prediction.guards import KEY_FEATURE_LEEWAY, usual_distances
from priortab.prediction.training import Platform, TrainingMetadata
from priortab.tasks import Task

Method = Literal["none", "tmm", "reference_genes", "cells", "intensity", "cohort"]
DEFAULTS = PredictOptions()
LINEAR_MODELS = listing(name for name, entry in MODELS.items() if entry.linear)


@dataclass(frozen=True, eq=False)
class MatrixTerms:
    """One matrix's normalisation and weights."""

    name: str
    scale: str
    method: Method
    # `name`, `mean`, `std`, `reliance`, and the normalisation's `reference`, `fill` and `quantified`. Those with a
    # weight come first, the most important leading. The rest serve the normalisation alone.
    features: pd.DataFrame
    weights: np.ndarray  # (weighted features, scores)
    synonyms: pd.DataFrame  # as `find_synonyms` gives
    centre: float  # of the training samples' TMM factors
    filler: float | None  # a value that stands for a missing one
    min_values: float  # that a sample needs for its normalisation; with reference genes, of those
    distances: tuple[float, float]  # the usual range of a sample's root mean square z-score

    @property
    def merge_rule(self) -> str:
        return MERGE_RULES.get(self.scale, "mean")

    @property
    def log_base(self) -> float:
        return float(np.e) if self.scale == "cell_counts" else 2.0


@dataclass(frozen=True)
class Covariate:
    """A column of the sample sheet. It has one term, or one for each level if its levels have no order."""

    name: str
    levels: list[str]
    is_ordered: bool
    takes_new_levels: bool  # as a batch does, which then counts as the training average
    mean: list[float]  # of each term
    std: float

    @property
    def term_levels(self) -> list[str]:
        return self.levels if self.levels and not self.is_ordered else [""]


@dataclass(frozen=True, eq=False)
class Terms:
    """A score is its intercept plus the sum of weight x clipped z-score, over features and covariates.

    There is one score for each treatment and, with more than two classes, for each class within it.
    """

    name: str
    task: Task
    config: TrainingConfig
    rule: Rule
    treatments: list[str]
    matrices: list[MatrixTerms]
    covariates: list[Covariate]
    covariate_weights: np.ndarray  # (the covariates' terms, scores)
    intercept: np.ndarray  # (scores,)
    usual_coverage: float  # of a training sample

    @classmethod
    def of(cls, bundle: Bundle, training: TrainingMetadata, rule: Rule) -> "Terms":
        """Add up a bundle's members, or raise an InputError that says why they are not linear."""
        if reason := why_not_linear(bundle):
            raise InputError(f"{reason}; export another model, such as joint from a new run")
        covariates = [_covariate(name, how, training.config) for name, how in bundle.covariates.items()]
        shape = max(len(bundle.treatments), 1), bundle.task.outputs
        feature_weights, intercept = np.zeros((len(bundle.features), *shape)), np.zeros(shape)
        by_covariate = {
            name: np.zeros((len(covariate.mean), *shape))
            for name, covariate in zip(bundle.covariates, covariates, strict=True)
        }
        for member in bundle.members.values():
            if len(member.predictor.preprocessor.mean):
                feature_weights += member.weight * member.predictor.coefficients()
            constant, slopes = _side_terms(member.predictor)
            intercept += member.weight * constant
            for name, weights in slopes.items():
                by_covariate[name] += member.weight * weights

        matrices, usual_coverage = [], 1.0
        feature_weights = _by_score(feature_weights)
        for name, platform in training.platforms.items():
            columns = np.flatnonzero(bundle.features["modality"] == name)
            if feature_weights[columns].any():
                matrices.append(_matrix_terms(name, bundle, training, columns, feature_weights[columns]))
                usual_coverage -= float((1 - platform.present) @ bundle.reliance[columns])
        if not matrices and not covariates:
            raise InputError(
                "this model gives no feature or covariate a weight, so there is nothing to export"
            )
        return cls(
            " + ".join(bundle.members),
            bundle.task,
            training.config,
            rule,
            list(bundle.treatments),
            matrices,
            covariates,
            _by_score(np.concatenate([np.zeros((0, *shape)), *by_covariate.values()])),
            _by_score(intercept[None])[0],
            usual_coverage,
        )

    @property
    def scored_classes(self) -> tuple[str, ...]:
        """The classes that have a score of their own. Two classes share one, the log odds of the second."""
        return self.task.classes if self.task.outputs > 2 else ()

    @property
    def weight_columns(self) -> list[str]:
        return [
            "_".join(filter(None, ["weight", treatment, name]))
            for treatment in self.treatments or [""]
            for name in self.scored_classes or [""]
        ]

    @property
    def is_standardised(self) -> bool:
        """Whether a new cohort is standardised by itself, which hides its case mix."""
        return any(matrix.method == "cohort" for matrix in self.matrices)

    @property
    def cutoffs(self) -> list[float]:
        """Each class's cut-off, or NaN if it has none."""
        if self.task.outputs == 2:
            return [np.nan, self.rule.cutoff(self.task.classes[1])]
        return [(self.rule.cutoffs or {}).get(name, np.nan) for name in self.task.classes]

    @property
    def benefit_sign(self) -> int:
        return self.task.benefit_sign(bool(self.config.lower_is_better))


def why_not_linear(bundle: Bundle) -> str:
    """Say why a bundle cannot be written as one weight for each feature, or return "" if it can."""
    predictors = {name: member.predictor for name, member in bundle.members.items()}
    if others := [name for name, each in predictors.items() if not MODELS[each.recipe.model].linear]:
        subject = f"this ensemble holds {listing(others)}" if len(predictors) > 1 else f"this is {others[0]}"
        return f"only a linear model ({LINEAR_MODELS} or the signature) can be exported, and {subject}"
    for name, predictor in predictors.items():
        if (units := getattr(predictor.model, "units", None)) and units.weights.any():
            return f"{name} is of bundle format 1, whose gene-set units are not linear"
    first, *rest = _feature_preprocessors(bundle) or [bundle.preprocessor]
    if not all(np.allclose(first.mean, each.mean) and np.allclose(first.std, each.std) for each in rest):
        return "this ensemble's members were fitted to different samples, so their weights do not add up"
    return ""


def _feature_preprocessors(bundle: Bundle) -> list[Preprocessor]:
    preprocessors = (member.predictor.preprocessor for member in bundle.members.values())
    return [fitted for fitted in preprocessors if len(fitted.mean)]


def _by_score(weights: np.ndarray) -> np.ndarray:
    """Convert (terms, treatments, outputs) to (terms, scores)."""
    weights = np.diff(weights) if weights.shape[2] == 2 else weights
    return weights.reshape(len(weights), weights.shape[1] * weights.shape[2])


def _side_terms(predictor: Predictor) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Return the intercept, (treatments, outputs), and each covariate's weights, (terms, treatments, outputs)."""
    model, fitted = predictor.model, predictor.preprocessor
    assert isinstance(model, LinearModel)
    constant = model.context.treatment_features @ model.weights["treatment"] + model.weights["intercept"]
    slopes, start = {}, 0
    for name, how in fitted.covariates.items():
        count = len(how["levels"]) if "levels" in how else 1
        weights = model.weights["covariate"][start : start + count].reshape(count, -1, constant.shape[1])
        slopes[name] = weights * fitted.target_scale[1] * (how.get("spread") != 0)
        start += count
    return fitted.restore(fitted.offsets + constant), slopes


def _covariate(name: str, encoding: CovariateEncoding, config: TrainingConfig) -> Covariate:
    batch = config.batch if name == "batch" else None
    if "levels" in encoding:
        shares = encoding["levels"]
        return Covariate(batch or name, list(shares), False, bool(batch), list(shares.values()), 1.0)
    levels = list(config.ordered.get(name, []))
    return Covariate(name, levels, bool(levels), False, [encoding["mean"]], encoding["spread"] or 1.0)


def _method(platform: Platform) -> Method:
    how = platform.normalisation
    if platform.is_pooled and how.scale != "mutations":
        return "cohort"
    if isinstance(how, ReferenceGenes):
        return "reference_genes"
    if how.scale in TMM_SCALES:
        return "tmm"
    methods: dict[str, Method] = {"cell_counts": "cells", "intensity": "intensity"}
    return methods.get(how.scale, "none")


def _matrix_terms(
    name: str, bundle: Bundle, training: TrainingMetadata, columns: np.ndarray, weights: np.ndarray
) -> MatrixTerms:
    """Describe one matrix. `columns` are its places among the bundle's features, and `weights` are theirs."""
    platform, fitted = training.platforms[name], _feature_preprocessors(bundle)[0]
    how, method, varies = platform.normalisation, _method(platform), fitted.std[columns] > 0
    weighted = np.flatnonzero(weights.any(axis=1) & varies)
    weighted = weighted[np.argsort(-np.linalg.norm(weights[weighted], axis=1), kind="stable")]
    places = platform.used[weighted]

    features = pd.DataFrame({"name": platform.names})
    for column, values in {"mean": fitted.mean, "std": fitted.std, "reliance": bundle.reliance}.items():
        features[column] = pd.Series(values[columns[weighted]], places, float)
    features[["reference", "fill", "quantified"]] = np.nan
    if how.reference is not None and method == "intensity":
        features[["reference", "fill", "quantified"]] = how.reference.T
    elif how.reference is not None:
        features["reference"] = how.reference
    normalisers = np.flatnonzero(features["reference"].notna() | (method == "cells"))
    features = features.iloc[np.r_[places, np.setdiff1d(normalisers, places)]].reset_index(drop=True)

    min_values = features_needed(platform, how.scale) if len(normalisers) else 0
    if method == "reference_genes":
        min_values = len(normalisers) / 2
    # Training's distances are over all features, so they say nothing of the few that a sparse model weighs.
    distances = (0.0, KEY_FEATURE_LEEWAY * DEFAULTS.tolerance)
    if how.scale == "mutations":
        distances = (0.0, 1e9)
    elif len(weighted) == varies.sum():
        distances = usual_distances(platform, 1, DEFAULTS.tolerance)
    has_zeros_as_gaps = method == "tmm" and (how.scale, how.looks_like) == ("linear", "intensity")
    identifiers = training.config.identifiers_of(name)
    return MatrixTerms(
        name,
        how.scale,
        method,
        features,
        weights[weighted],
        find_synonyms(features["name"], identifiers, training.genes, how.scale == "intensity"),
        how.centre or 1.0,
        0.0 if has_zeros_as_gaps else how.filler,
        min_values,
        distances,
    )
