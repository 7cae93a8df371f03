"""The models that are kept: each variant fitted on all samples, with the rule that turns its scores into decisions."""

from dataclasses import replace
from typing import Any

from priortab.config.decisions import DecisionsConfig
from priortab.data.cohort import Cohort
from priortab.data.splits import Split
from priortab.evaluation.decisions.rule import RuleMaker
from priortab.evaluation.ensemble import mean_weights
from priortab.evaluation.fits import Fit
from priortab.evaluation.fitting import Fitter
from priortab.models.bundle import Bundle
from priortab.models.registry import MODELS
from priortab.prediction.saved import SavedModel
from priortab.prediction.training import TrainingMetadata


def final_model(
    fitter: Fitter, split: Split, training: TrainingMetadata, fits: list[Fit], decisions: dict[str, Any]
) -> SavedModel:
    """`split` is the final one, on which any choice is made. `fits` are the variant's own, if its rule needs them."""
    if source := fitter.variant.start_from:
        training = training.remembering(TrainingMetadata.load(source))
    predictor, cohort, centre = fitter.refit(split), fitter.cohort, None
    if cohort.task == "survival" and not MODELS[fitter.variant.model].ranks_only:
        centre = float(predictor.scores(fitter.rows).mean())
    rule = RuleMaker(cohort, DecisionsConfig(**decisions)).of_all_rows(fits, centre)
    return SavedModel(Bundle.of(fitter.name, predictor, cohort), training, rule=rule)


def final_ensemble(
    members: list[SavedModel], cohort: Cohort, fits: list[Fit], decisions: dict[str, Any]
) -> SavedModel:
    """`fits` are the ensemble's own."""
    weights, centre = mean_weights(fits), None
    if cohort.task == "survival":
        centre = sum(
            weights.get(name, 0.0) * each.rule.baseline.centre
            for each in members
            for name in each.bundle.members
            if each.rule.baseline
        )
    rule = RuleMaker(cohort, DecisionsConfig(**decisions)).of_all_rows(fits, centre)
    return replace(SavedModel.join(members, weights), rule=rule)
