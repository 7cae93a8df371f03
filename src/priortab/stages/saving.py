"""The stages that make the saved models, with the rules that turn their scores into decisions."""

from dataclasses import replace

import pandas as pd

from priortab.config.decisions import DecisionsConfig
from priortab.data.cohort import Cohort
from priortab.data.splits import Split
from priortab.evaluation.decisions.rule import RuleMaker
from priortab.evaluation.ensemble import mean_weights
from priortab.evaluation.fits import Fit
from priortab.evaluation.fitting import Fitter
from priortab.models.bundle import Bundle
from priortab.models.insides import attention_table, mean_attention
from priortab.models.registry import MODELS
from priortab.prediction.saved import SavedModel
from priortab.prediction.training import TrainingMetadata
from priortab.priors.graph import Graph
from priortab.stages.networks import attended_graph, unit_names
from priortab.stages.plan import Job
from priortab.stages.stage import Outputs, stage


def _published_names(job: Job) -> list[str]:
    """List the published results that a variant learns from, and whose cohorts IDs can tell."""
    return [each.published for each in job.references if each.published and not each.other_patients]


@stage(
    outputs=["bundle"],
    inputs={
        "fits": lambda job: job.fits([job.variant]) if job.decides_from_fits else [],
        "published": _published_names,
        "units": unit_names,
        "graph": attended_graph,
    },
    progress=lambda job: f"fitting {job.variant} on all samples",
)
def refit(
    fitter: Fitter,
    part_splits: list[Split],
    training: TrainingMetadata,
    earlier_training: list[TrainingMetadata | None],
    published: list[str],
    fits: list[Fit],
    decisions: DecisionsConfig,
    units: pd.DataFrame | None,
    graph: Graph | None,
) -> Outputs:
    """Fit a variant on all samples, after making any choice on the final split."""
    (split,) = part_splits
    training = replace(training, published=tuple(published)).remembering(*filter(None, earlier_training))
    predictor, cohort, centre = fitter.refit(split), fitter.cohort, None
    if cohort.task.is_censored and not MODELS[fitter.variant.model].ranks_only:
        centre = float(predictor.scores(fitter.rows).mean())
    rule = RuleMaker(cohort, decisions).of_all_rows(fits, centre)
    gene_sets = () if units is None else tuple(units["gene_set"])
    attention = (
        attention_table(mean_attention(predictor, fitter.rows), cohort.features, graph) if graph else None
    )
    bundle = Bundle.of(fitter.name, predictor, cohort, gene_sets=gene_sets, attention=attention)
    return {"bundle": SavedModel(bundle, training, rule=rule)}


@stage(
    outputs=["ensemble_bundle"],
    inputs={
        "members": lambda job: [job.bundle(name) for name in job.members],
        "fits": lambda job: job.file("ensemble_fits"),
    },
)
def bundle_ensemble(
    members: list[SavedModel], cohort: Cohort, fits: list[Fit], decisions: DecisionsConfig
) -> Outputs:
    """Join the members' saved models, with their mean weights."""
    weights, centre = mean_weights(fits), None
    if cohort.task.is_censored:
        centre = sum(
            weights.get(name, 0.0) * member.rule.baseline.centre
            for member in members
            for name in member.bundle.members
            if member.rule.baseline
        )
    rule = RuleMaker(cohort, decisions).of_all_rows(fits, centre)
    return {"ensemble_bundle": replace(SavedModel.join(members, weights), rule=rule)}
