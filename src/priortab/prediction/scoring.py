"""Scoring a new cohort: from its aligned matrices to its predictions and their external validation."""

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
from priortab.findings import Finding, enforce
from priortab.io.columns import optional_column
from priortab.models.bundle import Bundle
from priortab.prediction.alignment import Aligned
from priortab.prediction.cohort import NewCohort
from priortab.prediction.covariates import read_covariates
from priortab.prediction.explanation import explain, explained_rows, summary
from priortab.prediction.external import MIN_GROUPS, Labelled, external_tables
from priortab.prediction.fingerprints import patients_of
from priortab.prediction.guards import align_and_check, is_same_platform
from priortab.prediction.labels import (
    check_label_units,
    has_same_time_unit,
    label_config,
    read_labels,
    row_table,
)
from priortab.prediction.overlap import find_overlap
from priortab.prediction.recalibration import (
    Recalibration,
    hardly_differ,
    recalibrate,
    relative_scores,
    what_to_supply,
)
from priortab.prediction.training import TrainingMetadata

# The metrics that depend only on the order and spread of the scores.
LEVEL_FREE = ("auroc", "auprc", "c_index", "pearson", "pearson_within_treatment", "calibration_slope")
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


class Scorer:
    """Scores one new cohort with one model. A row is a sample or, in a screen, a sample under one treatment."""

    def __init__(
        self,
        bundle: Bundle,
        training: TrainingMetadata,
        rule: Rule,
        cohort: NewCohort,
        options: PredictOptions,
    ) -> None:
        self.bundle, self.training, self.cohort, self.options = bundle, training, cohort, options
        self.rule, self.report = _at_horizon(rule, bundle, options.horizon), cohort.account.report
        self.config = config = label_config(training.config, options.target)
        self.modalities, checks = align_and_check(bundle, training, cohort, options)
        known = row_table(cohort, list(bundle.treatments), config)
        covariates, strays = read_covariates(known, bundle, config, cohort, options)
        labels = read_labels(known, bundle.task, config, bool(options.target), cohort, training.labels)
        enforce(cohort.account.findings, options.accept)

        patients = patients_of(cohort.sheet, config.group)
        checks["unusual"] |= checks.index.isin(strays)
        checks["in_training"] = self._find_overlap(patients, checks["is_scored"])
        self.check_columns = list(checks.columns.drop("is_scored"))
        self.label_columns = [] if labels is None else list(labels)
        # Every row's sample, treatment, labels, checks, group and batch. Only `rows` are scored.
        table = known[["treatment"] if bundle.treatments else []].reset_index()
        table = table if labels is None else table.join(labels.reset_index(drop=True))
        groups = patients.fillna("sample " + patients.index.to_series())
        self.all_rows = table.join(checks.assign(group=groups), on="sample")
        if (batch := optional_column(known, config.batch)) is not None:
            self.all_rows["batch"] = batch.to_numpy()
        self.rows = self.all_rows[self.all_rows["is_scored"]]
        self.covariates = covariates[self.all_rows["is_scored"].to_numpy()]
        self.has_label = self.rows[self.label_columns].notna().all(axis=1).to_numpy() & (labels is not None)
        self.sample = cohort.sheet.index.get_indexer(self.rows["sample"])
        self.treatment = np.zeros_like(self.sample)
        if bundle.treatments:
            self.treatment = pd.Index(list(bundle.treatments)).get_indexer(self.rows["treatment"])

    def predict(self) -> Prediction:
        """Score the rows, and judge the scores if there are labels."""
        account, scores = self.cohort.account, self._scores(self.modalities)
        has_same_unit = self._check_units(scores)
        is_standardised = (
            any(modality.is_standardised for modality in self.modalities) and self.bundle.reliance.any()
        )
        level = (
            self._find_level(scores, has_same_unit)
            if is_standardised
            else Recalibration.none(self.bundle, self.rule)
        )
        offset, rule = (level.offset, level.rule) if level else (0, self.rule)
        predicted, tables = self._decide(scores + offset, rule), {}
        if self.options.explain:
            explanations = self._explain(
                predicted, level.offset if level else np.full(scores.shape[1], np.nan)
            )
            predicted["moved_by"] = summary(explanations)
            tables["explanations"] = explanations.reset_index(drop=True)
        if self.label_columns:
            tables |= self._validate(scores + offset, predicted, rule if has_same_unit else Rule())
        if not level or level.uses_labels:
            tables = _without_level(tables, is_known=level is not None)
        if not level:
            kept = ["horizon", "unit", "moved_by", *(["predicted"] if self.config.task == "survival" else [])]
            predicted[predicted.columns.difference(kept)] = np.nan
        if is_standardised:
            predicted = predicted.join(
                relative_scores(self.bundle.task, scores, self.treatment).set_axis(self.rows.index)
            )

        table = self.all_rows.filter(["sample", "treatment"]).join(predicted)
        table = table.join(self.all_rows[self.label_columns + self.check_columns])
        if "rank" in table:
            table = table.iloc[np.lexsort((table["rank"], pd.factorize(table["sample"])[0]))]
        account.note("samples", "kept", self.rows["sample"].nunique())
        warnings = [text for what, _, _, text, _ in account.entries if what == "warning"]
        metrics, calibration = tables.pop("scores", None), tables.pop("calibration", None)
        return Prediction(
            table.reset_index(drop=True), metrics, calibration, account.table(), warnings, **tables
        )

    def _blocks(self, modalities: list[Aligned], chosen: np.ndarray) -> Iterator[tuple[np.ndarray, Rows]]:
        """Yield the `chosen` rows, a few samples at a time: their positions, and the model's inputs."""
        agents, sample = agent_matrix(self.bundle.treatments), self.sample
        no_target = np.zeros((len(sample), 2)) if self.config.task == "survival" else np.zeros_like(sample)
        width = sum(len(modality.columns) for modality in modalities)
        for block in blocks(len(self.cohort.sheet), width * len(agents)):
            if len(part := chosen[(block.start <= sample[chosen]) & (sample[chosen] < block.stop)]):
                matrix = np.hstack([modality[block] for modality in modalities])
                rows = Rows(matrix, sample - block.start, self.treatment, agents, self.covariates, no_target)
                yield part, rows.take(part)

    def _scores(self, modalities: list[Aligned], with_covariates: bool = True) -> np.ndarray:
        """Return the model's (rows, outputs) scores."""
        parts = (rows for _, rows in self._blocks(modalities, np.arange(len(self.rows))))
        return np.vstack(
            [
                self.bundle.scores(rows if with_covariates else rows.with_average_covariates())
                for rows in parts
            ]
        )

    def _labelled(self, scores: np.ndarray) -> Labelled:
        return Labelled.of(self.bundle.task, self.rows[self.has_label], scores[self.has_label])

    def _find_overlap(self, patients: pd.Series, is_scored: pd.Series) -> pd.Series:
        first = self.modalities[0]
        overlap = find_overlap(first.platform, first.blocks, patients, self.training.fingerprints)
        if len(seen := overlap.index[(overlap != "no") & is_scored]):
            found = f"{len(seen):,} of {len(overlap):,} samples match a training sample ({listing(seen, 3)})"
            found += ", so their predictions are no test of the model"
            self.report(Finding("in_training", found, "see the column `in_training`", seen))
        return overlap

    def _check_units(self, scores: np.ndarray) -> bool:
        """Stop for a regression's labels in other units. Return whether any follow-up times are in training's."""
        if not self.has_label.any():
            return True
        observed = self.rows[self.has_label].set_index("sample")["observed"]
        if self.config.task == "regression":
            check_label_units(
                observed, scores[self.has_label], self.bundle, self.cohort, self.options.tolerance
            )
            enforce(self.cohort.account.findings, self.options.accept)
        return not self.rule.baseline or has_same_time_unit(
            observed, self.rule.baseline.times[-1], self.cohort
        )

    def _find_level(self, scores: np.ndarray, use_labels: bool) -> Recalibration | None:
        """Find the level of a standardised cohort's scores, and report what it rests on."""
        labelled = self._labelled(scores) if use_labels and self.has_label.any() else None
        standardised = [aligned for aligned in self.modalities if aligned.is_standardised]
        level = recalibrate(self.bundle, self.rule, scores, labelled, self.options)
        if not level and all(map(is_same_platform, standardised)):
            plain = self._scores([modality.unstandardised() for modality in self.modalities])
            if hardly_differ(scores, plain, self.treatment):
                level = Recalibration.none(
                    self.bundle, self.rule, "the values as given, which score much the same"
                )
        read = (f"{aligned.matrix.origin} was read as `scale: {aligned.scale}`" for aligned in standardised)
        found = f"{', '.join(read)} and standardised by itself, so each score depends on the other samples"
        if level:
            self.report(Finding("case_mix", f"{found}. Their level rests on {level.basis}"))
        else:
            found += (
                ". Only their order is given, in `score`: all else depends on the case mix, and is left empty"
            )
            self.report(Finding("case_mix", found, what_to_supply(self.bundle)))
        return level

    def _decide(self, scores: np.ndarray, rule: Rule) -> pd.DataFrame:
        """Turn scores into the columns from `predicted` on."""
        task, lower_is_better = self.bundle.task, bool(self.config.lower_is_better)
        table = pd.DataFrame(rule.columns(task, scores, self.treatment, lower_is_better), self.rows.index)
        if self.config.is_logged:
            table["unit"] = self.config.target_name
        if self.bundle.treatments and task.outputs <= 2:
            table["rank"] = rank_treatments(
                task, self.rows["sample"], task.predictions(scores), lower_is_better
            )
        return table

    def _explain(self, predicted: pd.DataFrame, offset: np.ndarray) -> pd.DataFrame:
        table = self.rows.join(predicted)
        return pd.concat(
            explain(self.bundle, self.training, rows, table.iloc[part], offset, self.options.top_genes)
            for part, rows in self._blocks(self.modalities, explained_rows(table))
        )

    def _validate(self, scores: np.ndarray, predicted: pd.DataFrame, rule: Rule) -> dict[str, pd.DataFrame]:
        """Compare the predictions with the labels."""
        table, labelled = self.rows.join(predicted), self._labelled(scores)
        clinical = self.covariates.drop(columns=["batch"] if self.config.batch else [], errors="ignore")
        if self.config.task == "survival":
            risks = self._scores(self.modalities, with_covariates=False) if len(clinical.columns) else scores
            table["feature_score"] = risks[:, 0]
        table = table[self.has_label]
        self.cohort.account.note(
            "rows", "dropped", len(self.rows) - len(table), "no label, so not in the external scores"
        )
        if table.loc[table["in_training"] == "no", "group"].nunique() < MIN_GROUPS:
            found = f"external scores need at least {MIN_GROUPS} labelled samples (or groups) that training never saw"
            self.report(Finding("unused_labels", found))
        return external_tables(labelled, table, clinical[self.has_label], rule, self.options.resamples)


def _without_level(tables: dict[str, pd.DataFrame], is_known: bool) -> dict[str, pd.DataFrame]:
    """Drop what judges the level of the scores: all of it if that is unknown, and else what the labels have set."""
    tables = dict(tables)
    if (scores := tables.get("scores")) is not None:
        is_kept = scores["metric"] != "bias" if is_known else scores["metric"].isin(LEVEL_FREE)
        tables["scores"] = scores[is_kept].reset_index(drop=True)
    if "survival" in tables:
        tables["survival"] = tables["survival"].query("bin != 'all'").reset_index(drop=True)
    dropped = () if is_known else ("calls", "calibration", "survival")
    return {name: table for name, table in tables.items() if name not in dropped}


def _at_horizon(rule: Rule, bundle: Bundle, horizon: float | None) -> Rule:
    """Return the rule for the horizon that the user asks for, if any."""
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
