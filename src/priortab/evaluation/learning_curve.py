"""How the held-out score grows with the training samples, for a ridge on the features that takes milliseconds."""

import numpy as np
import pandas as pd

from priortab.data.splits import Split, SplitGroups, thin
from priortab.evaluation.metrics import METRICS, Outcomes
from priortab.evaluation.samples import Samples, residual_table
from priortab.models.joint.views import NEW_COHORT_PENALTY

SHARES = (0.25, 0.5, 0.75, 1.0)  # of each split's training groups
MIN_GROUPS = 6
MAX_SPLITS = 5
DRAWS, MAX_SAMPLES_TO_REDRAW = 2, 300  # which groups are kept matters most where they are few
CURVE_COLUMNS = ["samples", "metric", "score", "std"]


def learning_curve(samples: Samples, splits: list[Split], metric: str) -> pd.DataFrame:
    """Return a line for each size: the mean number of training samples, and the score's mean and std over splits."""
    inputs, (count, rank) = samples.inputs, samples.kernel.values.shape
    design = SplitGroups(inputs.group, samples.task.strata(inputs.target), inputs.treatment, np.zeros((1, 0)))
    lines, draws = [], DRAWS if count <= MAX_SAMPLES_TO_REDRAW else 1
    for split in splits[:MAX_SPLITS]:
        test = np.flatnonzero(np.isin(samples.rows, split.test))
        train = np.flatnonzero(np.isin(samples.rows, np.r_[split.train, split.validation]))
        rng, groups = np.random.default_rng(split.number), len(np.unique(inputs.group[train]))
        for share in (share for share in SHARES if share * groups >= MIN_GROUPS and len(test) and rank):
            for rows in [train] if share == 1 else [thin(design, train, share, rng) for _ in range(draws)]:
                score = METRICS[metric].compute(ridge_outcomes(samples, rows, test))
                lines.append((share, split.number, len(np.unique(inputs.sample[rows])), score))
    if not lines:
        return pd.DataFrame(columns=CURVE_COLUMNS)
    table = pd.DataFrame(lines, columns=["share", "split", "samples", "score"])
    by_size = table.groupby(["share", "split"]).mean().groupby("share")
    curve = by_size.mean().assign(metric=metric, std=by_size["score"].std()).round({"samples": 0})
    return curve.astype({"samples": int})[CURVE_COLUMNS].reset_index(drop=True)


def ridge_outcomes(samples: Samples, rows: np.ndarray, test: np.ndarray) -> Outcomes:
    """Fit a ridge to the naive guess's residuals on `rows`, and predict `test`."""
    task, inputs, kernel = samples.task, samples.inputs, samples.kernel
    train, tested = inputs.take(rows), inputs.take(test)
    naive = task.naive_scores(train.target, train.treatment, samples.treatments)
    table = residual_table(task, train, naive[train.treatment], samples.treatments)[0]
    lines = np.searchsorted(inputs.samples, train.samples)
    penalty = None if inputs.cohort is None else NEW_COHORT_PENALTY
    weights = kernel.weights(lines, table.reshape(len(table), -1), penalty)
    fitted = ((kernel.values - kernel.values[lines].mean(axis=0)) @ weights).reshape(-1, *table.shape[1:])
    change = fitted[inputs.position[test], tested.treatment]
    scores = naive[tested.treatment] + (np.c_[-change, change] * 2 if task.outputs == 2 else change)
    restore = samples.preprocessor.restore
    observed = restore(tested.target) if task.is_continuous else tested.target
    return Outcomes(observed, task.predictions(restore(scores)), tested.treatment)
