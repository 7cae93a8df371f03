"""A dataset becomes a cohort: labelled rows, the features that the graph knows, and one name for each drug."""

import numpy as np
import pandas as pd
from scipy import sparse

from priortab.config.outcomes import CohortConfig
from priortab.data.arrays import Matrix
from priortab.data.cohort import Cohort
from priortab.data.dataset import Dataset
from priortab.data.outcomes import labelled_rows
from priortab.errors import InputError, listing
from priortab.io.account import Account
from priortab.priors.drugs import drug_key
from priortab.priors.graph import Graph

# Whole-genome annotations have three times as many genes as any graph, so the bar is low.
LEAST_COVERAGE = 0.1


def make_cohort(
    dataset: Dataset, config: CohortConfig, graph: Graph | None, origin: str
) -> tuple[Cohort, Account]:
    account = Account()
    table, classes = labelled_rows(dataset, config, origin, account)
    used, table["position"] = np.unique(
        dataset.samples.index.get_indexer(table["sample"]), return_inverse=True
    )
    features = dataset.features.rename_axis("feature").reset_index()
    keep = np.ones(len(features), bool) if graph is None else _in_graph(features, graph, account)
    matrix = dataset.matrix if keep.all() else dataset.matrix[:, np.flatnonzero(keep)]
    matrix = matrix if len(used) == matrix.shape[0] else matrix[used]
    matrix = sparse.csr_array(matrix) if sparse.issparse(matrix) else np.ascontiguousarray(matrix)
    features = features[keep].reset_index(drop=True)
    _refuse_target_as_feature(matrix, features, table, config)
    treatments = {name: dataset.agents[name] for name in sorted(set(table.get("treatment", [])))}
    account.note("samples", "kept", len(used))
    account.note("features", "kept", len(features))
    account.note("treatments", "kept", len(treatments))
    return Cohort(
        config.task, classes, _one_name_a_drug(treatments, graph, account), table, features, matrix
    ), account


def _in_graph(features: pd.DataFrame, graph: Graph, account: Account) -> np.ndarray:
    found = graph.find_genes(features["gene"]) >= 0
    missing = features["feature"][~found].tolist()
    if found.mean() < LEAST_COVERAGE:
        raise InputError(
            f"only {found.sum():,} of {len(found):,} features have a node in the graph (not {listing(missing, 3)}); "
            "check that both use the same identifiers, or set graph: none"
        )
    account.note("features", "dropped", missing, "no node in the graph")
    return found


def _one_name_a_drug(
    treatments: dict[str, list[str]], graph: Graph | None, account: Account
) -> dict[str, list[str]]:
    written = sorted({drug for drugs in treatments.values() for drug in drugs})
    nodes = np.full(len(written), -1) if graph is None else graph.find_drugs(written)
    first: dict[object, str] = {}
    names = {
        drug: first.setdefault(node if node >= 0 else drug_key(drug) or drug, drug)
        for drug, node in zip(written, nodes, strict=True)
    }
    if graph is not None:
        unknown = sorted({names[drug] for drug, node in zip(written, nodes, strict=True) if node < 0})
        account.note("drugs", "mapped", sorted(set(names.values()) - set(unknown)), "to a node in the graph")
        account.note("drugs", "kept", unknown, "no node in the graph, so each gets a learned vector")
    return {treatment: sorted({names[drug] for drug in drugs}) for treatment, drugs in treatments.items()}


def _refuse_target_as_feature(
    matrix: Matrix, features: pd.DataFrame, table: pd.DataFrame, config: CohortConfig
) -> None:
    """By name, or as a column that only rescales the target."""
    targets = [name.casefold() for name in config.target_columns]
    same = features["feature"].str.casefold().isin(targets).to_numpy()
    if config.task == "classification":  # a gene's status, such as TP53's, is not its expression
        same = same & (features["gene"] == "").to_numpy()
    if not sparse.issparse(matrix) and len(table) == len(matrix) >= 20:
        centred = (
            np.nan_to_num(matrix - np.nanmean(matrix, axis=0))
            if np.isnan(matrix).any()
            else matrix - matrix.mean(axis=0)
        )
        for column in table.sort_values("position").filter(["target", "event"]).to_numpy(np.float32).T:
            column = column - column.mean()
            lengths = np.linalg.norm(centred, axis=0) * np.linalg.norm(column)
            same = same | (np.abs(column @ centred) > 0.9999 * lengths + 1e-12)
    if same.any():
        raise InputError(
            f"the target is among the features, as {listing(features['feature'][same])}, and would predict itself; "
            "remove it from the matrix, or list it under the matrix's `exclude`"
        )
