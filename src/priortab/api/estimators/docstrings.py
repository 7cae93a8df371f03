"""The estimators' docstrings, which are put together from a part for the model and a part for the task."""

from typing import NamedTuple, TypeVar

from priortab.api.estimators.base import Estimator

T = TypeVar("T", bound=type[Estimator])

GRAPH = """\
    A built-in graph such as ``"core"``; an edge list; a folder such as ``results/graphs/core``; or the keys of an
    entry of a config's ``graphs``. It is embedded once, in the user's cache."""
GENE_SETS = """\
gene_sets : str, path or dict, optional
    A built-in collection such as ``"go"`` or ``"reactome"``, a GMT file, or each set's genes by its name.
mask : dict, optional
    The keys of an entry of a config's ``masks``. With `gene_sets`, ``min_size`` (5) and ``max_size`` (200), counted in
    measured genes. Without them, those of walks among correlated features, such as ``threshold``."""
NETWORK = """\
width, epochs : int, optional
    The units of the hidden layer, and the most passes over the rows. None is the pipeline's default.
dropout, learning_rate, weight_decay : float, optional
    None is the pipeline's default.
validation : float, default 0.2
    The share of the rows on which the epochs are chosen, where the network stops early. 0 trains for all `epochs`.
device : str, default "cpu"
    Or ``"cuda"``."""
REFERENCES = """\
references : DataFrame, Series, path, list or dict, optional
    What earlier studies of this outcome found: each a table of effects by gene, a list of genes, or the path of either.
    Give several as a list, or as a dict by name; one list of genes is thus ``[["ESR1", "PGR"]]``. A positive effect
    means a higher value or hazard, or the second of two `classes_`. To say otherwise, or to pick a column, write
    ``{"path": table, "higher_in": "resistant", "column": "logFC"}``. They must come from other samples than `X`."""
LINEAR = """\
coef_ : ndarray of shape (n_features,), or for classes (n_classes, n_features), with one row for two
    In the units of `X`. ``X @ coef_.T + intercept_`` is the score, but for the model's filling of missing values and
    its clipping of values at five standard deviations from the training mean.
intercept_ : float, or for classes an ndarray with a value for each row of `coef_`
    The score where all features are 0.
"""
TEMPLATE = """{summary}

{task.outcome}

Parameters
----------
{model.parameters}
identifiers : {{"as_is", "hgnc"}}, default "as_is"
    ``"hgnc"`` reads the columns and the prior as human genes: symbols of any age or case, or Ensembl, Entrez or
    UniProt IDs.
scale : {{"auto", "counts", "as_is"}}, default "auto"
    ``"auto"`` normalises read counts, logged or not, that still show each sample's depth, as `study` does, and leaves
    all other values as they are. Coefficients then refer to the normalised values.
settings : dict, optional
    Any other setting of the model, as under ``models`` in a config.
top_features : int, optional
    Keep only so many features, chosen on the training rows.
random_state : int, RandomState or None, default 0
    The seed of all that is random in a fit.

Attributes
----------
{task.attributes}{model.attributes}feature_importances_ : ndarray of shape (n_features,)
    The importances that `study` ranks by, on the training rows, scaled to sum to 1. A column that is not used has 0.
    sTabNet's are attention weights, which start out equal, so read their order and not their size.
columns_ : ndarray
    The positions of the columns in use, which are all of them.
n_features_in_ : int
    The number of columns of `X`.
feature_names_in_ : ndarray of shape (n_features,)
    Their names, if `X` had any. Otherwise they count as ``x0``, ``x1`` and so on.
predictor_ : Predictor
    The fitted model and its preprocessing.

Examples
--------
>>> import numpy as np, pandas as pd, priortab
>>> X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 20))).add_prefix("gene")
>>> signal = X["gene0"] + X["gene1"]
>>> y = {task.y}
{model.setup}>>> model = priortab.{name}({model.arguments}).fit(X[:150], y[:150])
>>> bool(model.score(X[150:], y[150:]) > 0.7)
True
"""


class ModelPart(NamedTuple):
    parameters: str
    attributes: str = ""
    setup: str = ""  # of the example
    arguments: str = ""


class TaskPart(NamedTuple):
    outcome: str
    y: str  # of the example
    attributes: str = ""


MODEL_PARTS = {
    "joint": ModelPart(f"{REFERENCES}\ngraph : str, path or dict, optional\n{GRAPH}\n{GENE_SETS}", LINEAR),
    "plato": ModelPart(
        f'graph : str, path or dict, default "core"\n{GRAPH}\n{NETWORK}',
        setup='>>> edges = pd.DataFrame({"from": X.columns, "to": np.roll(X.columns, 1)})\n'
        '>>> edges.to_csv("edges.csv", index=False)\n',
        arguments='"edges.csv", learning_rate=0.02, epochs=10',
    ),
    "stabnet": ModelPart(
        f"{GENE_SETS}\n{NETWORK}",
        setup='>>> sets = {f"set{i}": X.columns[i : i + 5] for i in range(16)}\n',
        arguments="sets, learning_rate=0.02, epochs=10",
    ),
}
TASK_PARTS = {
    "classification": TaskPart(
        "`y` holds labels, of two or more classes. `score` is the accuracy.",
        'np.where(signal > 0, "yes", "no")',
        "classes_ : ndarray of shape (n_classes,)\n    The labels, sorted.\n",
    ),
    "regression": TaskPart("`y` holds numbers. `score` is R².", "signal"),
    "survival": TaskPart(
        "`y` is two columns, the time and then the event as 0 or 1, or scikit-survival's structured array.\n"
        "`score` is Harrell's C.",
        'pd.DataFrame({"time": np.exp(-signal), "event": 1})',
    ),
}


def documented(cls: T) -> T:
    """Complete an estimator's one-line docstring with its parameters, its attributes and an example."""
    model, task = MODEL_PARTS[cls.model], TASK_PARTS[cls.task]
    cls.__doc__ = TEMPLATE.format(summary=cls.__doc__, name=cls.__name__, model=model, task=task)
    return cls
