"""A cohort as one line a sample, for the checks that fit no model: its profiles, and what is left to explain."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from priortab.data.arrays import indicator
from priortab.data.cohort import Cohort
from priortab.data.rows import Rows
from priortab.models.inputs import Inputs
from priortab.models.joint.kernel import Kernel
from priortab.models.newton import SmoothFit, by_output, contrasts
from priortab.models.preprocessing import Preprocessor
from priortab.tasks import Task

# The cost grows with the cube of the smaller side of the matrix, so a larger cohort is sampled.
MAX_SIDE, MAX_SAMPLES = 1500, 20_000
MAX_COLUMNS = 16  # of a table of residuals; more are replaced by their leading components


@dataclass(frozen=True)
class Samples:
    task: Task
    rows: np.ndarray  # the cohort's rows that are used
    inputs: Inputs  # of those rows
    treatments: int
    batch: np.ndarray  # (samples,) numbers; all 0 without batches
    preprocessor: Preprocessor
    modalities: list[slice]  # the columns of each

    @classmethod
    def of(cls, cohort: Cohort, most: int | None = None) -> "Samples":
        task, everything = cohort.task, cohort.rows()
        rows = _sampled(everything, most or (MAX_SAMPLES if len(cohort.features) <= MAX_SIDE else MAX_SIDE))
        preprocessor = Preprocessor.fit(everything.take(rows), task, None, True)
        inputs = preprocessor.transform(everything.take(rows))
        if everything.cohort is not None:
            numbers = everything.cohort[rows]
            inputs = replace(inputs, target=task.stratified(inputs.target, numbers), cohort=numbers)
        batch = np.zeros(len(inputs.samples), int)
        if "batch" in cohort.table:
            batch[inputs.position] = pd.factorize(cohort.table["batch"].iloc[rows], use_na_sentinel=False)[0]
        return cls(
            task,
            rows,
            inputs,
            len(cohort.treatment_drugs),
            batch,
            preprocessor,
            list(cohort.modalities.values()),
        )

    @cached_property
    def profiles(self) -> np.ndarray:
        """(samples, features) z-scores."""
        return self.inputs.profiles[self.inputs.samples]

    @cached_property
    def kernel(self) -> Kernel:
        """The profiles' linear kernel, with no more columns than samples."""
        axes, spectrum = components(self.profiles)
        return Kernel(axes * np.sqrt(spectrum, dtype=np.float32))

    @cached_property
    def group(self) -> np.ndarray:
        """(samples,) numbered from 0."""
        first = np.unique(self.inputs.position, return_index=True)[1]
        return np.unique(self.inputs.group[first], return_inverse=True)[1]

    def means(self, values: np.ndarray) -> np.ndarray:
        """Average (rows, columns) values into (samples, columns)."""
        return group_means(values, self.inputs.position)

    def fitted(self, known: np.ndarray) -> np.ndarray:
        """Regress the outcome on `known`, (rows, columns), and the treatments. Returns (rows, outputs) scores."""
        if not known.shape[1]:
            return self.inputs.offset
        design = by_output(np.column_stack([known, np.ones(len(known))]), contrasts(self.task.outputs))
        start = np.zeros(design.shape[2])
        fit = SmoothFit(self.task, self.inputs.target, self.inputs.offset, design, start + 0.1 / len(known))
        return fit.scores(fit.solve(start))

    def residuals(self, scores: np.ndarray) -> np.ndarray:
        """Return what `scores` leave unexplained, (samples, columns). Each class and treatment counts equally."""
        table, counts = residual_table(self.task, self.inputs, scores, self.treatments)
        seen = np.maximum(np.count_nonzero(counts, axis=0), 1)[:, None]
        table /= np.maximum(np.sqrt(np.square(table).sum(axis=0) / seen), 1e-6)
        table = table.reshape(len(table), -1)
        if table.shape[1] == 1:
            return table
        axes, sizes, _ = np.linalg.svd(table, full_matrices=False)
        return (axes * sizes)[:, sizes > 1e-6 * sizes[0]][:, :MAX_COLUMNS] if sizes[0] else table[:, :1]


def residual_table(
    task: Task, inputs: Inputs, scores: np.ndarray, treatments: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return (samples, treatments, columns) mean residuals, 0 where nothing was measured, and each cell's rows."""
    residuals = task.residuals(scores, inputs.target)
    shape = len(inputs.samples), treatments
    cell = inputs.position * treatments + inputs.treatment
    counts = np.bincount(cell, minlength=shape[0] * shape[1]).reshape(shape)
    sums = np.stack([np.bincount(cell, column, counts.size).reshape(shape) for column in residuals.T], axis=2)
    return sums / np.maximum(counts, 1)[:, :, None], counts


def group_means(values: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Average the rows of `values` by `group`. A number that no row has gets 0."""
    sizes = np.bincount(group).clip(1).astype(np.float32)
    return ((indicator(group, len(sizes)).T @ values).T / sizes).T


def centre_within(values: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Subtract from each row of `values` its group's mean."""
    return values - group_means(values, group)[group]


def components(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the eigenvectors, (lines, rank), and eigenvalues of the linear kernel, scaled to a mean diagonal of 1."""
    is_wide = values.shape[1] > len(values)
    spectrum, axes = np.linalg.eigh((values @ values.T if is_wide else values.T @ values).astype(np.float64))
    kept = spectrum > max(1e-6 * spectrum.max(initial=0), 1e-8)
    spectrum, axes = spectrum[kept], axes[:, kept]
    axes = axes if is_wide else values @ (axes / np.sqrt(spectrum))
    return axes.astype(np.float32), spectrum * len(values) / (spectrum.sum() or 1)


def _sampled(rows: Rows, most: int) -> np.ndarray:
    """Select the rows of at most `most` samples, regardless of outcome, from as many groups as can give two."""
    samples, first = np.unique(rows.sample, return_index=True)
    if len(samples) <= most:
        return np.arange(len(rows))
    assert rows.group is not None
    rng = np.random.default_rng(0)
    group = pd.Series(rng.permutation(rows.group.max() + 1)[rows.group[first]], samples)
    group = group.iloc[rng.permutation(len(samples))]
    chosen = group.index[np.lexsort((group, group.groupby(group).cumcount() // 2))[:most]]
    return np.flatnonzero(np.isin(rows.sample, chosen))
