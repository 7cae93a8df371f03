"""What a fit records of a network's insides on its held-out rows. GO has thousands of units, so it is kept small."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from priortab.data.arrays import indicator
from priortab.data.rows import Rows
from priortab.models import insides
from priortab.models.predictor import Predictor

LEADING_GENES = 8  # of each unit
MAX_VALUES = 2**18  # samples x units, for each class
Arrays = dict[str, np.ndarray]


def attention_arrays(predictor: Predictor, test: Rows) -> Arrays:
    """Return the fields of a MeanAttention, as `attention_edges`, `attention_mean` and `attention_sd`."""
    return {
        f"attention_{name}": array
        for name, array in insides.mean_attention(predictor, test)._asdict().items()
    }


def unit_arrays(predictor: Predictor, null: Predictor, test: Rows) -> Arrays:
    """Trace the network and its fit to shuffled labels. All but `unit_samples` have the classes as a first axis.

    unit_contribution: (sets,) mean absolute contributions.
    unit_gain, unit_gain_null: (sets,) the contributions' covariance with the standardised residuals.
    unit_balance: (sets,) from -1, if all of a set's genes lower the score, to 1, if all raise it.
    unit_genes, unit_gene_weights: (sets, LEADING_GENES) features, -1 for none, and their weights.
    unit_samples: (samples,) positions in the matrix.
    unit_kept, unit_values: (kept,) sets, which are all unless the samples are many, and (samples, kept + 2)
        contributions, averaged over a sample's treatments. The last two sum all sets, and the genes in no set.
    """
    rows, task = insides.limit_rows(test), predictor.recipe.task
    samples, position, counts = np.unique(rows.sample, return_inverse=True, return_counts=True)
    by_sample, by_class = indicator(position, len(samples)).T, []
    for name, residuals in zip(insides.explained_classes(task), _residuals(predictor, rows).T, strict=True):
        direction = insides.class_direction(task, np.full(len(rows), name, object))
        contributions, weights = insides.trace_units(predictor, rows, direction)
        shuffled = insides.trace_units(null, rows, direction).contributions
        gain, null_gain = (residuals @ each[:, :-1] / len(rows) for each in (contributions, shuffled))
        kept = np.sort(np.argsort(-gain, kind="stable")[: MAX_VALUES // len(samples)])
        means = by_sample @ contributions / counts[:, None].astype(np.float32)
        genes, gene_weights = _leading_genes(weights)
        by_class.append(
            {
                "unit_contribution": np.abs(contributions[:, :-1]).mean(axis=0),
                "unit_gain": gain,
                "unit_gain_null": null_gain,
                "unit_balance": weights.sum(axis=1) / np.maximum(abs(weights).sum(axis=1), 1e-30),
                "unit_genes": genes,
                "unit_gene_weights": gene_weights,
                "unit_kept": kept.astype(np.int32),
                "unit_values": np.column_stack([means[:, kept], means[:, :-1].sum(axis=1), means[:, -1]]),
            }
        )
    return {name: np.stack([each[name] for each in by_class]) for name in by_class[0]} | {
        "unit_samples": samples
    }


def _residuals(predictor: Predictor, rows: Rows) -> np.ndarray:
    """Standardise what the average profile leaves of the outcome, given treatment and covariates: (rows, classes)."""
    missing = np.full((1, rows.matrix.shape[1]), np.nan, np.float32)  # a missing value gets the training mean
    scores = predictor.scores(replace(rows, matrix=missing, sample=np.zeros(len(rows), int)))
    residuals = predictor.recipe.task.residuals(scores, rows.target)
    if len(rows) > 1:
        residuals = residuals - residuals.mean(axis=0)
    return (residuals / (np.sqrt(np.mean(residuals**2, axis=0)) + 1e-12)).astype(np.float32)


def _leading_genes(weights: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    entries = weights.tocoo()
    order = np.argsort(-np.abs(entries.data), kind="stable")
    place = pd.Series(order).groupby(entries.row[order]).cumcount().to_numpy()
    chosen, place = order[place < LEADING_GENES], place[place < LEADING_GENES]
    shape = weights.shape[0], LEADING_GENES
    genes, values = np.full(shape, -1, np.int32), np.zeros(shape, np.float32)
    genes[entries.row[chosen], place] = entries.col[chosen]
    values[entries.row[chosen], place] = entries.data[chosen]
    return genes, values
