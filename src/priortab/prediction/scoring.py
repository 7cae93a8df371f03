"""From a new cohort to its table of predictions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from priortab.config.predictions import PredictOptions
from priortab.data.cohort import agent_matrix
from priortab.data.profiles import blocks
from priortab.data.rows import Rows
from priortab.errors import InputError, listing
from priortab.evaluation.decisions.baseline import check_horizon
from priortab.evaluation.decisions.rule import Rule
from priortab.evaluation.scoring import rank_treatments
from priortab.io.columns import optional_column
from priortab.models.bundle import Bundle
from priortab.prediction.alignment import Aligned
from priortab.prediction.annotations import label_config, read_covariates, read_labels, row_table
from priortab.prediction.cohort import NewCohort, Notes
from priortab.prediction.explanation import explain, explained_rows, summary
from priortab.prediction.external import MIN_UNITS, Labelled, external_tables
from priortab.prediction.fingerprints import patients_of
from priortab.prediction.overlap import find_overlap
from priortab.prediction.preparation import prepare
from priortab.prediction.training import TrainingMetadata
from priortab.prediction.units import has_same_time_unit

NO_BASELINE = (
    "this model holds no baseline hazard, so it gives risks but no probability of survival. An older priortab "
    "saved it, it was joined by hand, or it only ranks, as survival_svm does; run its experiment again, and "
    "take a model such as joint"
)


@dataclass(frozen=True, eq=False)
class Prediction:
    """What a saved model made of a new cohort, as returned by `SavedModel.evaluate`.

    Attributes
    ----------
    predictions : DataFrame
        A row for each sample, or for each sample and treatment. `predicted` is the value, the class called
        or the risk; `coverage`, `unusual` and `in_training` say how far the row can be trusted.
    scores : DataFrame or None
        `subset`, `samples`, `metric`, `value`, and the 95% interval `low` to `high`. None without labels.
    calibration : DataFrame or None
        Predicted against observed outcomes, in bins. None without labels.
    account : DataFrame
        What was read, matched, merged and left out, and why.
    warnings : list of str
        All that the user must be told. They are in `account` too.
    calls : DataFrame or None
        For labelled classes: sensitivity, specificity and the predictive values, at the model's cut-off.
    survival : DataFrame or None
        For labelled survival: the predicted against the observed chance of surviving to the horizon.
    hazard_ratios : DataFrame or None
        For labelled survival: of the risk and the covariates.
    explanations : DataFrame or None
        With `explain`: what moved each prediction, and by how much.

    Examples
    --------
    >>> result = load_model(folder).evaluate(counts, samples)
    >>> result.predictions.columns[:4].tolist()
    ['sample', 'predicted', 'probability_other', 'probability_responder']
    >>> bool(result.scores.set_index("metric").loc["auroc", "low"] > 0.5)
    True
    >>> result.warnings
    []
    """

    predictions: pd.DataFrame
    scores: pd.DataFrame | None
    calibration: pd.DataFrame | None
    account: pd.DataFrame
    warnings: list[str]
    calls: pd.DataFrame | None = None
    survival: pd.DataFrame | None = None
    hazard_ratios: pd.DataFrame | None = None
    explanations: pd.DataFrame | None = None


def score_cohort(
    bundle: Bundle, training: TrainingMetadata, rule: Rule, cohort: NewCohort, options: PredictOptions
) -> Prediction:
    notes, about, task = cohort.notes, training.config, bundle.task
    rule = _at_horizon(rule, bundle, options.horizon)
    aligned, checks = prepare(bundle, training, cohort, options)
    samples, treatments = checks.index, list(bundle.treatments)
    config = label_config(task, about, options.target)
    known = row_table(cohort, samples, treatments, config)
    covariates = read_covariates(
        known, bundle, about.batch, cohort, config.ordered, options.min_coverage, options.tolerance
    )
    labels = read_labels(known, task, config, bool(options.target), cohort, training.labels)
    groups = patients_of(cohort.sheet.loc[samples], about.group)
    checks["in_training"] = find_overlap(
        aligned[0].platform, aligned[0].blocks, samples, groups, training.fingerprints
    )
    if len(seen := samples[checks["in_training"] != "no"]):
        notes.warn(
            f"{len(seen):,} of {len(samples):,} samples match a training sample ({listing(seen, 3)}), so their "
            "predictions are no test of the model; see the column `in_training`"
        )

    keys = known[["treatment"] if treatments else []].reset_index()
    sample = samples.get_indexer(keys["sample"])
    treatment = pd.Index(treatments).get_indexer(keys["treatment"]) if treatments else np.zeros_like(sample)
    scores = np.vstack(
        [bundle.scores(rows) for _, rows in _blocks(bundle, aligned, sample, treatment, covariates)]
    )
    table = keys.assign(**rule.columns(task, scores, treatment, about.lower_is_better))
    if config.is_logged:
        table["unit"] = config.target_name
    if treatments and task.outputs <= 2:
        table["rank"] = rank_treatments(task, keys["sample"], task.predictions(scores), about.lower_is_better)
    tables = {}
    if options.explain:
        chosen = explained_rows(table)
        parts = _blocks(bundle, aligned, sample[chosen], treatment[chosen], covariates.iloc[chosen])
        explanations = pd.concat(
            explain(bundle, training, rows, table.iloc[chosen[part]], options.top_genes)
            for part, rows in parts
        )
        table["moved_by"] = summary(explanations)
        tables["explanations"] = explanations.reset_index(drop=True)
    if labels is not None:
        table = table.join(labels.reset_index(drop=True))
    table = table.join(checks, on="sample")
    if labels is not None:
        clinical = covariates.drop(columns=["batch"] if about.batch else [], errors="ignore")
        judged = table
        if task.name == "survival":  # for the hazard ratios
            parts = _blocks(bundle, aligned, sample, treatment, covariates)
            risks = (
                np.vstack([bundle.scores(rows.with_average_covariates()) for _, rows in parts])
                if len(clinical.columns)
                else scores
            )
            judged = table.assign(feature_score=risks[:, 0])
            if (batch := optional_column(known, about.batch)) is not None:
                judged["batch"] = batch.to_numpy()
        tables |= _external(bundle, rule, judged, scores, clinical, groups, options, notes)
    if "rank" in table:
        table = table.iloc[np.lexsort((table["rank"], sample))]
    notes.note("samples", "kept", len(samples))
    metrics, calibration = tables.pop("scores", None), tables.pop("calibration", None)
    return Prediction(
        table.reset_index(drop=True), metrics, calibration, notes.table(), notes.warnings, **tables
    )


def _at_horizon(rule: Rule, bundle: Bundle, horizon: float | None) -> Rule:
    if horizon is None:
        return rule
    if bundle.task.name != "survival":
        raise InputError(
            f"--horizon (`horizon`) is for survival, and the model's task is {bundle.task.name}; leave it out"
        )
    if not rule.baseline:
        raise InputError(f"--horizon (`horizon`): {NO_BASELINE}")
    check_horizon(horizon, rule.baseline.times[-1])
    return replace(rule, baseline=replace(rule.baseline, horizon=horizon))


def _blocks(
    bundle: Bundle,
    modalities: list[Aligned],
    sample: np.ndarray,
    treatment: np.ndarray,
    covariates: pd.DataFrame,
) -> Iterator[tuple[np.ndarray, Rows]]:
    """The rows, a few samples at a time, and their places.

    `sample` and `treatment` give each row's positions, and `sample` ascends.
    """
    agents = agent_matrix(bundle.treatments)
    no_target = np.zeros((len(sample), 2)) if bundle.task.name == "survival" else np.zeros_like(sample)
    width = sum(len(modality.columns) for modality in modalities)
    for block in blocks(len(modalities[0].rows), width * len(agents)):
        matrix = np.hstack([modality[block] for modality in modalities])
        rows = Rows(matrix, sample - block.start, treatment, agents, covariates, no_target)
        if len(part := np.arange(*np.searchsorted(sample, [block.start, block.stop]))):
            yield part, rows.take(part)


def _external(
    bundle: Bundle,
    rule: Rule,
    table: pd.DataFrame,
    scores: np.ndarray,
    covariates: pd.DataFrame,
    groups: pd.Series,
    options: PredictOptions,
    notes: Notes,
) -> dict[str, pd.DataFrame]:
    task, labels = bundle.task, table.filter(["observed", "event"])
    has_label = labels.notna().all(axis=1).to_numpy()
    rows, labels = table[has_label], labels[has_label]
    if task.classes:
        target = pd.Index(task.classes).get_indexer(labels["observed"])
    else:
        target = labels.to_numpy(float) if task.name == "survival" else labels["observed"].to_numpy(float)
    unit = rows["sample"].map(groups.where(groups.notna(), "sample " + groups.index.to_series()))
    treatment = pd.factorize(rows["treatment"])[0] if bundle.treatments else None
    labelled = Labelled(
        task, scores[has_label], target, rows["sample"].to_numpy(), unit.to_numpy(), treatment
    )
    notes.note("rows", "dropped", int((~has_label).sum()), "no label, so not in the external scores")
    is_new = (rows["in_training"] == "no").to_numpy()
    if not labelled.take(is_new).is_scorable:
        notes.warn(
            f"external scores need at least {MIN_UNITS} labelled samples (or groups) that training never saw"
        )
    tables = external_tables(labelled, rows, covariates[has_label], rule, options.resamples)
    if rule.baseline and not has_same_time_unit(labels["observed"], rule.baseline.times[-1], notes):
        tables.pop("survival", None)
    return tables
