"""Run the checks that need an outcome on one experiment's samples."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from priortab.config.outcomes import CohortConfig
from priortab.data.arrays import FloatMatrix
from priortab.data.checks.batches import batch_shift
from priortab.data.checks.depth import detection_with_outcome, level_with_outcome
from priortab.data.checks.explanations import find_explanations
from priortab.data.checks.likeness import variable_profiles
from priortab.data.checks.mixtures import synthetic_samples
from priortab.data.checks.outcome import Outcome
from priortab.data.checks.outliers import failed_assays
from priortab.data.checks.repeats import find_groups
from priortab.data.checks.upstream import outcome_in_correction, preselected_features, sampled_profiles
from priortab.data.dataset import Dataset
from priortab.data.normalisation import TMM_SCALES
from priortab.findings import Finding
from priortab.io.account import ProcessingLog
from priortab.io.columns import optional_column

DEPTH_FEATURES = 2000  # enough to show each sample's overall level
EACH_ALONE = "sample"  # as `group`, it says that no patient is repeated


@dataclass(frozen=True)
class Checked:
    """
    groups: the group of each row of the table, with repeats joined.
    grouped_by, confounders: as in Cohort.
    """

    groups: pd.Series
    grouped_by: list[str]
    confounders: dict[str, bool]


def check_cohort(
    dataset: Dataset,
    samples: pd.DataFrame,
    matrix: FloatMatrix,
    table: pd.DataFrame,
    config: CohortConfig,
    account: ProcessingLog,
) -> Checked:
    """Look for failed assays, batch effects, repeats, leaks and other explanations, and report them to the account.

    `samples` and `matrix` are the dataset's lines for the positions in `table`, which is a Cohort's.
    """

    def headings(*names: str | None) -> list[str]:
        return [str(column.name) for name in names if (column := optional_column(samples, name)) is not None]

    sheet = samples.drop(columns=headings(*config.target_columns, config.follow_up))
    outcome, profiles = Outcome.of(table, config.task_type), variable_profiles(matrix)

    groups, grouped_by = table["group"], list[str]()
    if config.group != EACH_ALONE:
        declared = groups.groupby(table["position"]).first().set_axis(samples.index)
        joined, grouped_by = find_groups(sheet, profiles, declared, outcome, account)
        groups = groups.map(dict(zip(declared, joined, strict=True))).fillna(groups)

    group_numbers = pd.factorize(groups.groupby(table["position"]).first())[0]
    batch = next(iter(headings(config.batch)), None)
    explanations = find_explanations(
        sheet, profiles, group_numbers, outcome, batch, headings(*config.covariates)
    )
    quality = failed_assays(dataset, samples.index), batch_shift(sheet, profiles, outcome, batch)
    for finding in (*quality, *_leaks(dataset, sheet, matrix, outcome), *explanations):
        if finding:
            account.report(finding)
    confounders = {name: finding.kind == "batch" for finding in explanations for name in finding.names}
    return Checked(groups, grouped_by, confounders)


def _leaks(
    dataset: Dataset, sheet: pd.DataFrame, matrix: FloatMatrix, outcome: Outcome
) -> Iterator[Finding | None]:
    """Check each modality by itself, as each was prepared by itself."""
    for modality, columns in dataset.features.groupby("modality", sort=False).indices.items():
        scale = dataset.normalisation[modality].scale
        block = matrix[:, columns[0] : columns[-1] + 1]
        if scale != "mutations":
            yield synthetic_samples(block, sheet.index, was_logged=scale in TMM_SCALES)
        yield _depth(dataset, modality, matrix, np.asarray(columns), sheet.index, outcome)
        profiles, std = sampled_profiles(block)
        yield preselected_features(profiles, std, outcome, modality)
        corrections = (outcome_in_correction(profiles, outcome, column) for _, column in sheet.items())
        yield next(filter(None, corrections), None)


def _depth(
    dataset: Dataset,
    modality: str,
    matrix: FloatMatrix,
    columns: np.ndarray,
    samples: pd.Index,
    outcome: Outcome,
) -> Finding | None:
    scale, totals = dataset.normalisation[modality].scale, (dataset.totals or {}).get(modality)
    if not isinstance(matrix, np.ndarray):
        return None
    values = matrix[:, columns[:: len(columns) // DEPTH_FEATURES + 1]]
    if scale == "counts" and totals:
        depths = np.array(totals)[dataset.samples.index.get_indexer(samples)]
        return detection_with_outcome(values, depths, outcome, modality)
    return level_with_outcome(values, outcome, modality) if scale in ("log", "as_is") else None
