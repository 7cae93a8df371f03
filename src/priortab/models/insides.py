"""Read a fitted network: its pathway units' contributions, and its attention between neighbouring genes.

Features are numbered as in the cohort. The networks do the arithmetic, so this module needs no torch.
"""

from collections.abc import Iterator
from typing import NamedTuple, Protocol, cast

import numpy as np
import pandas as pd
from scipy import sparse

from priortab.data.arrays import indicator
from priortab.data.features import shown_names
from priortab.data.rows import Rows
from priortab.models.inputs import Inputs
from priortab.models.predictor import Predictor
from priortab.priors.graph import Graph
from priortab.tasks import Task

MAX_ROWS = 2048  # that are read of one fit
ATTENDED_AT_ONCE = 16
ATTENTION_COLUMNS = [
    *("gene", "neighbour", "relation", "attention", "attention_sd", "even_attention"),
    *("modality", "neighbour_modality"),
]


class HasUnits(Protocol):
    def trace_units(self, inputs: Inputs, direction: np.ndarray) -> tuple[np.ndarray, sparse.csr_array]: ...


class Attends(Protocol):
    def attention_edges(self) -> np.ndarray: ...

    def attention(self, profiles: np.ndarray) -> np.ndarray: ...


class UnitTrace(NamedTuple):
    contributions: np.ndarray  # (rows, sets + 1); the last column sums the features that are in no set
    weights: (
        sparse.csr_array
    )  # (sets, features): the change in score for one standard deviation, through a set


class MeanAttention(NamedTuple):
    edges: np.ndarray  # (edges, 2): a feature, and the neighbour that it attends to
    mean: np.ndarray  # (edges,) over the samples
    sd: np.ndarray


def explained_classes(task: Task) -> list[str]:
    """Return the classes whose scores are explained: the positive one of two, each of several, or "" for none."""
    return list(task.classes[1:] if task.outputs == 2 else task.classes) or [""]


def class_direction(task: Task, classes: np.ndarray) -> np.ndarray:
    """Return the (rows, outputs) weights of what is explained: for a class, its logit less the others' mean."""
    if not task.classes:
        return np.ones((len(classes), 1))
    is_explained = classes[:, None] == np.array(task.classes, object)
    return np.where(is_explained, 1, -1 / (task.outputs - 1))


def limit_rows(rows: Rows) -> Rows:
    """Keep all rows, or those of evenly spaced samples, up to about MAX_ROWS."""
    step = -(-len(rows) // MAX_ROWS)
    return rows.take(np.flatnonzero(np.isin(rows.sample, np.unique(rows.sample)[::step])))


def trace_units(predictor: Predictor, rows: Rows, direction: np.ndarray) -> UnitTrace:
    """Split each row's scores times its `direction` among sTabNet's units, in the units of the scores."""
    preprocessor = predictor.preprocessor
    contributions, weights = cast(HasUnits, predictor.model).trace_units(
        preprocessor.transform(rows), direction
    )
    scale, to_all = (
        float(preprocessor.target_scale[1]),
        indicator(preprocessor.columns, len(preprocessor.mean)),
    )
    return UnitTrace(contributions * scale, sparse.csr_array(weights @ to_all * scale))


def attention_edges(predictor: Predictor) -> np.ndarray:
    """Return PLATO's (edges, 2) features and neighbours. A feature without any has itself."""
    return predictor.preprocessor.columns[cast(Attends, predictor.model).attention_edges()].astype(np.int32)


def sample_attention(predictor: Predictor, rows: Rows) -> Iterator[np.ndarray]:
    """Yield the (samples, edges) attention of a few samples at a time, in ascending order of the samples."""
    model, inputs = cast(Attends, predictor.model), predictor.preprocessor.transform(rows)
    for start in range(0, len(inputs.samples), ATTENDED_AT_ONCE):
        yield model.attention(inputs.profiles[inputs.samples[start : start + ATTENDED_AT_ONCE]])


def mean_attention(predictor: Predictor, rows: Rows) -> MeanAttention:
    """Average the attention over samples, on the edges between different features."""
    edges = attention_edges(predictor)
    total, squares, count = np.zeros(len(edges)), np.zeros(len(edges)), 0
    for attention in sample_attention(predictor, limit_rows(rows)) if len(edges) else ():
        total += attention.sum(axis=0, dtype=float)
        squares += np.square(attention, dtype=float).sum(axis=0)
        count += len(attention)
    is_link = edges[:, 0] != edges[:, 1]
    mean = total[is_link] / count
    sd = np.sqrt(np.maximum(squares[is_link] / count - mean**2, 0))
    return MeanAttention(edges[is_link], mean.astype(np.float32), sd.astype(np.float32))


def attention_table(attention: MeanAttention, features: pd.DataFrame, graph: Graph) -> pd.DataFrame:
    """Name the edges and their relations. Each feature's neighbours stand together, the most attended first."""
    order = np.lexsort((-attention.mean, attention.edges[:, 0]))
    feature, neighbour = attention.edges[order].T
    names, modality = shown_names(features).to_numpy(), features["modality"].to_numpy()
    nodes = graph.find_genes(features["gene"].mask(features["gene"] == "", features["feature"]))
    columns = (
        names[feature],
        names[neighbour],
        _relations(graph, nodes[feature], nodes[neighbour]),
        attention.mean[order],
        attention.sd[order],
        1 / np.bincount(feature)[feature],
        modality[feature],
        modality[neighbour],
    )
    return pd.DataFrame(dict(zip(ATTENTION_COLUMNS, columns, strict=True)))


def _relations(graph: Graph, heads: np.ndarray, tails: np.ndarray) -> np.ndarray:
    """List each pair's relations as text. One that is directed from the tail to the head is marked "(incoming)"."""
    edges = graph.edges[graph.edges["head"].isin(heads) & graph.edges["tail"].isin(heads)]
    edges = edges.assign(relation=edges["relation"].astype(str)).sort_values("relation", kind="stable")
    incoming = edges["relation"].mask(edges["directed"], edges["relation"] + " (incoming)")
    both_ways = pd.concat([edges, edges.assign(head=edges["tail"], tail=edges["head"], relation=incoming)])
    both_ways = both_ways.drop_duplicates(["head", "tail", "relation"])
    listed = (", " + both_ways["relation"]).groupby([both_ways["head"], both_ways["tail"]]).sum()
    return (
        listed.astype(str)
        .str[2:]
        .reindex(pd.MultiIndex.from_arrays([heads, tails]), fill_value="")
        .to_numpy()
    )
