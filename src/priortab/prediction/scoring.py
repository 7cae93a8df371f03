"""Scoring a new cohort: from its aligned matrices to its predictions and their external validation."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from priortab.analysis.pathways.sets import Libraries
from priortab.config.predictions import PredictOptions
from priortab.errors import InputError
from priortab.evaluation.decisions.baseline import check_horizon
from priortab.evaluation.decisions.rule import Rule
from priortab.evaluation.scoring import rank_treatments
from priortab.findings import Finding, enforce
from priortab.io.account import ProcessingLog
from priortab.models.bundle import Bundle
from priortab.prediction.cohort import NewCohort
from priortab.prediction.explanation import explain, explained_rows, summary
from priortab.prediction.external import MIN_GROUPS, external_tables
from priortab.prediction.guards import is_same_platform
from priortab.prediction.insides import explain_pathways
from priortab.prediction.labels import (
    check_label_units,
    has_same_time_unit,
)
from priortab.prediction.pathways import new_activity
from priortab.prediction.pooled import as_model_needs
from priortab.prediction.recalibration import (
    Recalibration,
    hardly_differ,
    labels_needed,
    recalibrate,
    relative_scores,
    score_columns,
    what_to_supply,
)
from priortab.prediction.rows import NewRows
from priortab.prediction.training import TrainingMetadata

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
        or the risk; `coverage`, `unusual` and `in_training` say how far the row can be trusted. With
        `standardise`, `score` gives the order, and what depends on an unknown case mix is left empty.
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
    pathway_explanations : DataFrame or None
        With `explain`, for sTabNet or an ensemble that holds it: the same totals, split among its gene sets.
    pathway_activity : DataFrame or None
        With `pathways`: a row for each gene set, with its ssGSEA score in each sample's column.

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
    pathway_explanations: pd.DataFrame | None = None
    pathway_activity: pd.DataFrame | None = None


def score_cohort(
    bundle: Bundle,
    training: TrainingMetadata,
    rule: Rule,
    cohort: NewCohort,
    options: PredictOptions,
    libraries: Libraries,
) -> Prediction:
    """Score a new cohort, and judge the scores if it has labels."""
    account, rule = cohort.account, _at_horizon(rule, bundle, options.horizon)
    options = as_model_needs(options, cohort, bundle, training)
    rows = NewRows.of(cohort, bundle, training, options)
    scores = rows.scores()
    has_same_unit = _check_units(rows, scores, rule, cohort, options)
    level = Recalibration.none(bundle, rule)
    is_standardised = bundle.reliance.any() and any(modality.is_standardised for modality in rows.modalities)
    order = None
    if is_standardised and options.ranks:
        order = score_columns(bundle.task, scores)
        rows, scores, level = _find_ranked_level(rows, scores, rule, has_same_unit, options, account)
    elif is_standardised:
        order = relative_scores(bundle.task, scores, rows.treatment)
        level = _find_level(rows, scores, rule, has_same_unit, options, account)
    predicted, tables = _decide(rows, scores + level.offset, level.rule), {}
    if options.explain:
        table, offset = rows.scored.join(predicted), level.offset if level.is_known else level.offset * np.nan
        tables = _explain(rows, training, table, offset, options.top_genes)
        predicted["moved_by"] = summary(tables["explanations"])
        tables = {name: lines.reset_index(drop=True) for name, lines in tables.items()}
    if "observed" in rows.table:
        judged_rule = level.rule if has_same_unit else Rule()
        tables |= _validate(rows, scores + level.offset, predicted, judged_rule, options.resamples, account)
    predicted, tables = level.withhold(bundle.task, predicted, tables)
    if options.ranks and not level.is_known:  # even a risk, as it is relative to no cohort
        predicted["predicted"] = np.nan
    if libraries:
        tables["pathway_activity"] = new_activity(rows, libraries)
    if order is not None:
        predicted = predicted.join(order.set_axis(predicted.index))

    table = rows.table.filter(["sample", "treatment"]).join(predicted)
    table = table.join(rows.table.filter(["observed", "event", "coverage", "unusual", "in_training"]))
    if "rank" in table:
        table = table.iloc[np.lexsort((table["rank"], rows.table["position"]))].reset_index(drop=True)
    account.note("samples", "kept", rows.scored["sample"].nunique())
    warnings = [text for what, _, _, text, _ in account.entries if what == "warning"]
    metrics, calibration = tables.pop("scores", None), tables.pop("calibration", None)
    return Prediction(table, metrics, calibration, account.table(), warnings, **tables)


def _explain(
    rows: NewRows, training: TrainingMetadata, table: pd.DataFrame, offset: np.ndarray, count: int
) -> dict[str, pd.DataFrame]:
    """Explain the predictions in `table` by genes and, if the model has units for gene sets, by those."""
    genes, pathways = [], []
    for part, inputs in rows.blocks(explained_rows(table)):
        genes.append(explain(rows.bundle, training, inputs, table.iloc[part], offset, count))
        if (lines := explain_pathways(rows.bundle, inputs, genes[-1], count)) is not None:
            pathways.append(lines)
    found = {"explanations": genes, "pathway_explanations": pathways}
    return {name: pd.concat(parts) for name, parts in found.items() if parts}


def _check_units(
    rows: NewRows, scores: np.ndarray, rule: Rule, cohort: NewCohort, options: PredictOptions
) -> bool:
    """Stop for a regression's labels in other units. Return whether any follow-up times are in training's."""
    if not rows.has_label.any():
        return True
    observed = rows.scored[rows.has_label].set_index("sample")["observed"]
    if rows.config.task_type.is_continuous:
        check_label_units(observed, scores[rows.has_label], rows.bundle, cohort, options.tolerance)
        enforce(cohort.account.findings, options.accept)
    return not rule.baseline or has_same_time_unit(observed, rule.baseline.times[-1], cohort)


def _find_level(
    rows: NewRows,
    scores: np.ndarray,
    rule: Rule,
    use_labels: bool,
    options: PredictOptions,
    account: ProcessingLog,
) -> Recalibration:
    """Find the level of a standardised cohort's scores, and report what it rests on."""
    labelled = rows.labelled(scores) if use_labels and rows.has_label.any() else None
    level = recalibrate(rows.bundle, rule, scores, labelled, options)
    standardised = [aligned for aligned in rows.modalities if aligned.is_standardised]
    has_platform = not any(aligned.platform.is_pooled for aligned in standardised)
    if not level.is_known and has_platform and all(map(is_same_platform, standardised)):
        plain = replace(rows, modalities=[aligned.unstandardised() for aligned in rows.modalities])
        if hardly_differ(scores, plain.scores(), rows.treatment):
            level = Recalibration.none(rows.bundle, rule)
    read = (f"{aligned.matrix.origin} was read as `scale: {aligned.scale}`" for aligned in standardised)
    found = f"{', '.join(read)} and standardised by itself, so each score depends on the other samples"
    if level.is_known:
        account.report(Finding("case_mix", f"{found}. Their level rests on {level.basis}"))
    else:
        found += (
            ". Only their order is given, in `score`: all else depends on the case mix, and is left empty"
        )
        account.report(Finding("case_mix", found, what_to_supply(rows.bundle)))
    return level


def _find_ranked_level(
    rows: NewRows,
    scores: np.ndarray,
    rule: Rule,
    use_labels: bool,
    options: PredictOptions,
    account: ProcessingLog,
) -> tuple[NewRows, np.ndarray, Recalibration]:
    """Find the level of samples that were scored alone, which only labels tell. Also return the rows and scores."""
    bundle = rows.bundle
    found = "each sample was scored alone by its ranks, so `score` compares only with this model's on the same platform"
    if use_labels and rows.has_label.any():
        anchored = rows.anchored()
        anchored_scores = anchored.scores()
        level = recalibrate(bundle, rule, anchored_scores, anchored.labelled(anchored_scores), options)
        if level.is_known:
            account.report(Finding("case_mix", f"{found}. The other columns rest on {level.basis}"))
            return anchored, anchored_scores, level
    remedy = "" if bundle.treatments else f"{labels_needed(bundle.task)}, in the same file"
    if options.explain:
        raise InputError(
            "--explain (`explain`) cannot tell a sample's own genes from its platform's bias by ranks alone; "
            f"leave it out{remedy and f', or {remedy}'}"
        )
    found += ". Its level is unknown, so calls, probabilities and values are left empty"
    account.report(Finding("case_mix", found, remedy and f"for those, {remedy}"))
    return rows, scores, Recalibration.none(bundle, rule, None)


def _decide(rows: NewRows, scores: np.ndarray, rule: Rule) -> pd.DataFrame:
    """Turn scores into the columns from `predicted` on."""
    task, lower_is_better = rows.bundle.task, bool(rows.config.lower_is_better)
    table = pd.DataFrame(rule.columns(task, scores, rows.treatment, lower_is_better), rows.scored.index)
    if rows.config.is_logged:
        table["unit"] = rows.config.target_name
    if rows.bundle.treatments and task.outputs <= 2:
        table["rank"] = rank_treatments(
            task, rows.scored["sample"], task.predictions(scores), lower_is_better
        )
    return table


def _validate(
    rows: NewRows,
    scores: np.ndarray,
    predicted: pd.DataFrame,
    rule: Rule,
    resamples: int,
    account: ProcessingLog,
) -> dict[str, pd.DataFrame]:
    """Compare the predictions with the labels."""
    table = rows.scored.join(predicted)
    clinical = rows.covariates.drop(columns=["batch"] if rows.config.batch else [], errors="ignore")
    if rows.config.task_type.is_censored:  # a missing covariate stands for the training average
        blank = pd.DataFrame(np.nan, rows.covariates.index, rows.covariates.columns)
        table["feature_score"] = (replace(rows, covariates=blank).scores() if blank.size else scores)[:, 0]
    table = table[rows.has_label]
    account.note("rows", "dropped", len(scores) - len(table), "no label, so not in the external scores")
    if table.loc[table["in_training"] == "no", "group"].nunique() < MIN_GROUPS:
        found = (
            f"external scores need at least {MIN_GROUPS} labelled samples (or groups) that training never saw"
        )
        account.report(Finding("unused_labels", found))
    return external_tables(rows.labelled(scores), table, clinical[rows.has_label], rule, resamples)


def _at_horizon(rule: Rule, bundle: Bundle, horizon: float | None) -> Rule:
    """Return the rule for the horizon that the user asks for, if any."""
    if horizon is None:
        return rule
    if not bundle.task.is_censored:
        raise InputError(
            f"--horizon (`horizon`) is for survival, and the model's task is {bundle.task.name}; leave it out"
        )
    if not rule.baseline:
        raise InputError(f"--horizon (`horizon`): {NO_BASELINE}")
    check_horizon(horizon, rule.baseline.times[-1])
    return replace(rule, baseline=replace(rule.baseline, horizon=horizon))
