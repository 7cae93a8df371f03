"""A dataset becomes a cohort: labelled rows, their features, and one name for each drug."""

import numpy as np
import pandas as pd
from natsort import natsorted, ns
from scipy import sparse

from priortab.config.outcomes import CohortConfig
from priortab.data.checks.cohort import check_cohort
from priortab.data.checks.copies import find_copies
from priortab.data.cohort import Cohort
from priortab.data.dataset import Dataset
from priortab.data.outcomes import labelled_rows
from priortab.data.positive_class import is_positive_assumed
from priortab.errors import InputError, listing
from priortab.findings import enforce
from priortab.io.account import ProcessingLog
from priortab.priors.drugs import drug_key
from priortab.priors.graph import Graph

# Whole-genome annotations have three times as many genes as any graph, so the bar is low.
MIN_GRAPH_COVERAGE = 0.1


def make_cohort(
    dataset: Dataset, config: CohortConfig, graph: Graph | None, origin: str
) -> tuple[Cohort, ProcessingLog]:
    """Select an experiment's rows and check them. Returns the cohort, and the log of what was done and found."""
    enforce(dataset.account.findings, config.accept)
    account = ProcessingLog()
    table, classes = labelled_rows(dataset, config, origin, account)
    table, used = _in_order_of_ids(table, dataset.samples.index)
    samples = dataset.samples.iloc[used]
    for finding in find_copies(dataset, table.assign(position=used[table["position"]]), config, classes):
        account.report(finding)
    enforce(account.findings, config.accept)

    features = dataset.features.rename_axis("feature").reset_index()
    if graph is not None:
        _check_graph_coverage(features, graph, account)
    matrix = dataset.matrix if np.array_equal(used, range(len(dataset.samples))) else dataset.matrix[used]
    matrix = sparse.csr_array(matrix) if sparse.issparse(matrix) else np.ascontiguousarray(matrix)

    checked = check_cohort(dataset, samples, matrix, table, config, account)
    table["group"] = checked.groups
    enforce(account.findings, config.accept)

    treatments = {name: dataset.treatments[name] for name in sorted(set(table.get("treatment", [])))}
    account.note("samples", "kept", len(used))
    account.note("features", "kept", len(features))
    account.note("treatments", "kept", len(treatments))
    treatments = _merge_drug_names(treatments, graph, account)
    is_assumed = not treatments and is_positive_assumed(classes, config.target_name, config.positive)
    cohort = Cohort(
        config.task,
        classes,
        treatments,
        table,
        features,
        matrix,
        checked.grouped_by,
        checked.confounders,
        is_assumed,
    )
    return cohort, account


def _in_order_of_ids(table: pd.DataFrame, ids: pd.Index) -> tuple[pd.DataFrame, np.ndarray]:
    """Sort the rows and add their `position`, so that no split or fit depends on the order of a file.

    Also returns where each position's sample is among `ids`.
    """
    samples = pd.Index(natsorted(table["sample"].unique(), alg=ns.PRESORT))
    table = table.assign(position=samples.get_indexer(table["sample"]))
    table = table.sort_values(["position", *table.columns.drop(["position", "sample"])], ignore_index=True)
    return table, ids.get_indexer(samples)


def _check_graph_coverage(features: pd.DataFrame, graph: Graph, account: ProcessingLog) -> None:
    """Check the modalities that have genes. CpGs or microRNAs beside them need no node."""
    has_genes = (features["gene"] != "").groupby(features["modality"]).transform("any")
    features = features[has_genes] if has_genes.any() else features
    found = graph.find_genes(features["gene"]) >= 0
    missing = features["feature"][~found].tolist()
    if found.mean() < MIN_GRAPH_COVERAGE:
        raise InputError(
            f"only {found.sum():,} of {len(found):,} features have a node in the graph (not {listing(missing, 3)}); "
            "check that both use the same identifiers, or set graph: none"
        )
    account.note("features", "kept", missing, "no node in the graph, so without its knowledge")


def _merge_drug_names(
    treatments: dict[str, list[str]], graph: Graph | None, account: ProcessingLog
) -> dict[str, list[str]]:
    """Give all spellings and doses of a drug the name of the first."""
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
