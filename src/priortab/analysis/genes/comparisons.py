"""What each gene is compared with: the outcome of independent units, apart from covariates and batch."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from priortab.data.arrays import FloatMatrix, indicator
from priortab.data.cohort import Cohort
from priortab.data.profiles import blocks, dense
from priortab.evaluation.decisions.rule import judged_classes
from priortab.evaluation.samples import centre_within, group_means
from priortab.models.newton import SmoothFit
from priortab.models.preprocessing import Preprocessor

# So little of each covariate is left in place that an outcome which follows from them still orders the genes,
# though none can be significant.
LEFT_IN = 1e-6


@dataclass(frozen=True)
class Comparison:
    """Some units, and one or more contrasts among them: the outcome, or each class against the rest."""

    names: list[str]  # of the contrasts
    share: float  # of the error rate, for each contrast; they add up to 1 over a subset's comparisons
    rows: np.ndarray  # of the cohort
    baseline: np.ndarray  # (rows, outputs) scores without genes
    units: np.ndarray
    basis: np.ndarray  # (units, columns): the intercept and covariates, orthonormal
    responses: np.ndarray  # (units, contrasts), apart from the basis, and divided by `norms`
    norms: np.ndarray  # (contrasts,)
    df_resid: int


class Units:
    """Samples of one group are not independent, so they are averaged, as single cells are into pseudo-bulk.

    Where the outcome varies mostly `within` groups, as in pairs or cell types, samples are instead taken relative
    to their group's mean.
    """

    def __init__(self, cohort: Cohort) -> None:
        self.cohort, self.task = cohort, cohort.task
        rows, batch = cohort.rows("covariates"), cohort.table.filter(["batch"]).astype(str)
        self.rows = rows = replace(rows, covariates=rows.covariates.join(batch.add_prefix("\t")))
        self.inputs = inputs = Preprocessor.fit(rows, self.task, None, True).transform(rows)
        self.covariates, self.row_group = inputs.covariates.astype(float), inputs.group
        outcome = self.task.loss(inputs.offset, inputs.target)[1]
        inside = np.square(centre_within(outcome, self.row_group)).sum() / (np.square(outcome).sum() or 1.0)
        self.within = bool(inside > 0.5) and not cohort.treatments
        self.group = np.zeros(rows.matrix.shape[0], int)  # of each sample
        self.group[rows.sample] = self.row_group
        self.is_averaged = not self.within and self.group.max() + 1 < len(self.group)
        self.of_row = self.row_group if self.is_averaged else rows.sample
        self.batch = np.zeros(self.of_row.max() + 1, int)  # of each unit
        if not batch.empty:
            self.batch[self.of_row] = pd.factorize(batch["batch"])[0]

    def __len__(self) -> int:
        return self._matrix.shape[0]

    @cached_property
    def by_cohort(self) -> dict[str, tuple[np.ndarray, "Units"]]:
        """If the experiment joins several cohorts: the rows of each, and its units as if it stood alone."""
        cohort, parts = self.cohort, {}
        assert cohort.matrix is not None
        for name, rows in cohort.table.groupby("cohort").indices.items() if "cohort" in cohort.table else ():
            table = cohort.table.iloc[rows].dropna(axis=1, how="all")
            table = table.drop(columns=["cohort"] if table["batch"].nunique() > 1 else ["cohort", "batch"])
            samples, position = np.unique(table["position"], return_inverse=True)
            alone = replace(cohort, table=table.assign(position=position), matrix=cohort.matrix[samples])
            parts[name] = rows, Units(alone)
        return parts

    def values(self) -> Iterator[tuple[slice, np.ndarray, np.ndarray | None]]:
        """Yield blocks of features: their place, their centred and filled values, and any gaps, (units, features)."""
        places = list(blocks(self._matrix.shape[1], len(self)))
        return iter([self._whole]) if len(places) == 1 else map(self._block, places)

    def comparisons(self, rows: np.ndarray) -> list[Comparison]:
        """Set up the comparisons among these rows, which must be whole groups. A screen adds one a treatment."""
        target, treatment = self.rows.target[rows], self.rows.treatment[rows]
        if self.rows.cohort is not None:
            target = self.task.stratified(target, self.rows.cohort[rows])
        baseline = self.task.naive_scores(target, treatment, len(self.rows.treatment_drugs))[treatment]
        if self.task.is_censored and self.covariates.shape[1]:
            slight = np.full(self.covariates.shape[1], 0.01 / len(rows))
            cox = SmoothFit(self.task, target, baseline, self.covariates[rows, None], slight)
            baseline = cox.scores(cox.solve(np.zeros(len(slight))))
        residuals = self.task.residuals(baseline, target)
        names = list(judged_classes(self.task)) or [""]
        parts = [(names, 1.0, np.arange(len(rows)))]
        if len(treatments := list(self.cohort.treatments)) > 1:
            parts = [(names if len(names) > 1 else ["all treatments"], 0.5, parts[0][2])]
            for number, part in pd.Series(treatment).groupby(treatment).indices.items():
                named = [f"{name} under {treatments[number]}" for name in names]
                parts.append((named if len(names) > 1 else [treatments[number]], 0.5 / len(treatments), part))
        return [
            self._comparison(names, share / len(names), rows[part], baseline[part], residuals[part])
            for names, share, part in parts
        ]

    def _comparison(
        self, names: list[str], share: float, rows: np.ndarray, baseline: np.ndarray, residuals: np.ndarray
    ) -> Comparison:
        units, position = np.unique(self.of_row[rows], return_inverse=True)
        strata = self.group[units] if self.within else np.zeros(len(units), int)
        table = centre_within(group_means(np.hstack([residuals, self.covariates[rows]]), position), strata)
        outcome, covariates = np.hsplit(table, [len(names)])
        axes, lengths, _ = np.linalg.svd(covariates, full_matrices=False)
        axes = axes[:, lengths > 1e-5 * np.sqrt(len(units))] * np.sqrt(1 - LEFT_IN)
        responses = outcome - axes @ (axes.T @ outcome)
        squares = (outcome * responses).sum(axis=0)
        norms = np.sqrt(np.where(squares > 1e-20 * np.square(residuals).sum(), squares, 0))
        df_resid = len(units) - len(np.unique(strata)) - axes.shape[1] - 1
        responses = responses / np.where((norms > 0) & (df_resid > 0), norms, np.inf)
        basis = np.column_stack([np.full(len(units), len(units) ** -0.5), axes])
        return Comparison(names, share, rows, baseline, units, basis, responses, norms, max(df_resid, 1))

    def _block(self, place: slice) -> tuple[slice, np.ndarray, np.ndarray | None]:
        values = dense(self._matrix[:, place])
        values, gaps = values - np.nan_to_num(np.fmax.reduce(values, axis=0)), np.isnan(values)
        strata = self.group if self.within else np.zeros(len(values), int)
        if not gaps.any():
            return place, centre_within(values, strata), None
        # Batches can lie far apart, so the overall mean would be an outlier in each of them.
        peers = self.group if self.within else self.batch
        values[gaps] = 0
        measured = group_means((~gaps).astype(np.float32), peers)
        means = group_means(values, peers) / np.where(measured > 0, measured, np.inf)
        return place, centre_within(np.where(gaps, means[peers], values), strata), gaps

    @cached_property
    def _whole(self) -> tuple[slice, np.ndarray, np.ndarray | None]:
        return self._block(slice(None))

    @cached_property
    def _matrix(self) -> FloatMatrix:
        matrix = self.cohort.matrix
        assert matrix is not None
        if not self.is_averaged:
            return sparse.csc_array(matrix) if sparse.issparse(matrix) else matrix
        totals, counts = np.zeros((2, self.group.max() + 1, matrix.shape[1]))
        for block in blocks(*matrix.shape):
            values, members = dense(matrix[block]), indicator(self.group[block], len(totals)).T
            totals += members @ np.nan_to_num(values).astype(float)
            counts += members @ np.isfinite(values).astype(np.float32)
        return (totals / np.where(counts, counts, np.nan)).astype(np.float32)
