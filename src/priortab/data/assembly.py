"""Matrices, annotations and responses, joined by sample into one dataset."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from priortab.config.datasets import AnyDataset, FilesDataset
from priortab.data.checks.bookkeeping import drop_bookkeeping
from priortab.data.checks.mixed_scales import find_shallow_samples
from priortab.data.dataset import Dataset
from priortab.data.features import name_features
from priortab.data.genes import GeneTable
from priortab.data.intensities import MIN_QUANTIFIED
from priortab.data.normalisation import Normalisation
from priortab.data.scales import UNLOGGED
from priortab.data.settling import settle_values
from priortab.data.single_cells import cells_with, genes_in
from priortab.errors import InputError
from priortab.io.account import ProcessingLog
from priortab.io.files import Contents
from priortab.io.matching import check_overlap, matched, no_samples_in_common
from priortab.io.matrix import Matrix
from priortab.io.responses import drugs_of


@dataclass
class Modality:
    """A matrix and its scale. Raw single cells need `min_genes` genes, and their genes `min_cells` cells."""

    matrix: Matrix
    scale: str
    min_genes: int = 200
    min_cells: int = 3
    include: Collection[str] = ()


def assemble(
    modalities: Mapping[str, Modality],
    samples: pd.DataFrame,
    responses: pd.DataFrame | None,
    config: AnyDataset,
    genes: GeneTable | None,
    account: ProcessingLog,
    unlisted: str = "",
) -> Dataset:
    """Join the matrices, the sheet and the responses into a dataset, before normalisation.

    Its samples are those of the first matrix that are in `samples`, and in `responses` if given. Both spell IDs
    as that matrix does. `unlisted` is the reason recorded for samples that are not in `samples`.
    """
    first = next(iter(modalities.values())).matrix
    for modality in modalities.values():
        matrix = modality.matrix
        account.entries += matrix.account.entries
        matrix.account = account
        account.note("samples", "read", len(matrix.samples), matrix.origin)

    everyone = list(first.samples)
    first.drop_samples(~pd.Index(everyone).isin(samples.index), unlisted or f"not in {config.origin}")
    if not first.samples:
        raise no_samples_in_common(first.origin, everyone, config.origin, samples.index)
    account.note("samples", "dropped", samples.index.difference(everyone), f"not in {first.origin}")
    if responses is not None:
        first.drop_samples(~pd.Index(first.samples).isin(responses["sample"]), "no response")

    blocks, normalisation = [], {}
    for name, modality in modalities.items():
        matrix = modality.matrix
        if matrix is not first:
            if isinstance(config, FilesDataset):
                allowed = config.matrices[name].allow_unmatched
                check_overlap(
                    pd.Series(matrix.samples), everyone, matrix.origin, first.origin, account, allowed
                )
            _align_ids(matrix, first)
        identifiers = config.matrix_identifiers.get(name, config.identifiers)
        # Only now are columns such as a fold change, which are no samples, out of the way.
        if isinstance(config, FilesDataset):
            drop_bookkeeping(matrix, genes if identifiers == config.identifiers else None, modality.include)
        normalisation[name] = settle_values(matrix, modality.scale)
        modality.scale = normalisation[name].scale
        name_features(matrix, modality.scale, identifiers, genes, config.assume_human)
        _drop_empty(modality)
        if shallow := find_shallow_samples(matrix, modality.scale):
            account.report(shallow)
        blocks.append(_on_samples(matrix, first.samples))
    features = pd.concat(
        _features(part.matrix, name, position > 0) for position, (name, part) in enumerate(modalities.items())
    )
    account.note("samples", "kept", len(first.samples))
    account.note("features", "kept", len(features))
    if responses is not None:
        responses = responses[responses["sample"].isin(first.samples)].reset_index(drop=True)
        account.note("responses", "kept", len(responses))
    return Dataset(
        matrix=_side_by_side(blocks),
        samples=samples.loc[first.samples].rename_axis("sample"),
        features=features,
        responses=responses,
        treatments={}
        if responses is None
        else {name: drugs_of(name) for name in sorted(set(responses["treatment"]))},
        normalisation=normalisation,
        account=account,
    )


def assemble_files(
    found: Contents, config: FilesDataset, genes: GeneTable | None, account: ProcessingLog
) -> Dataset:
    """Assemble a dataset from a user's own files."""
    modalities = {
        name: Modality(found.matrices[name], file.scale, file.min_genes, file.min_cells, file.include)
        for name, file in config.matrices.items()
    }
    return assemble(modalities, found.annotations.loc[found.listed], found.responses, config, genes, account)


def _align_ids(matrix: Matrix, first: Matrix) -> None:
    ids = matched(pd.Series(matrix.samples), first.samples, matrix.origin, matrix.account)
    if ids.isna().all():
        raise no_samples_in_common(first.origin, first.samples, matrix.origin, matrix.samples)
    matrix.keep_samples(ids.notna().to_numpy())
    matrix.samples = ids.dropna().tolist()


def _drop_empty(modality: Modality) -> None:
    """Drop samples and features without values, and apply scanpy's filters to raw single cells."""
    matrix, cells = modality.matrix, modality.scale == "cell_counts"
    if cells:
        min_genes = max(modality.min_genes, 1)
        reason = f"fewer than {min_genes} genes detected (`min_genes`) in {matrix.origin}"
        matrix.drop_samples(~cells_with(matrix.values, min_genes), reason)
    elif modality.scale in UNLOGGED:
        detected = np.asarray((matrix.values > 0).sum(axis=1)).ravel()
        matrix.drop_samples(detected == 0, f"all values are 0 or missing in {matrix.origin}")
    elif not sparse.issparse(matrix.values):
        matrix.drop_samples(np.isnan(matrix.values).all(axis=1), f"all values are missing in {matrix.origin}")
    if not matrix.samples:
        raise InputError(
            f"{matrix.origin}: no sample is left, as {matrix.account.entries[-1][3]}; check the file and its settings"
        )
    if cells:
        kept = genes_in(matrix.values, modality.min_cells)
        reason = f"detected in fewer than {modality.min_cells} cells (`min_cells`)"
    elif modality.scale == "intensity":
        least = min(MIN_QUANTIFIED, len(matrix.samples))
        kept, reason = (matrix.values > 0).sum(axis=0) >= least, f"quantified in fewer than {least} samples"
    elif sparse.issparse(matrix.values):
        return
    else:
        kept, reason = ~np.isnan(matrix.values).all(axis=0), "all values are missing"
    if not kept.any():
        raise InputError(f"{matrix.origin}: no feature is left ({reason}); check the file and its settings")
    matrix.account.note("features", "dropped", matrix.labels.loc[~kept, "name"], reason)
    matrix.keep_features(kept)


def _on_samples(matrix: Matrix, samples: list[str]) -> Any:
    """Put the values in the order of `samples`, with NaN for those that the matrix lacks."""
    if matrix.samples == samples:
        return matrix.values
    rows = pd.Index(matrix.samples).get_indexer(samples)
    absent = rows < 0
    unknown = "not sequenced" if matrix.layout == "MAF" else "not measured"
    matrix.account.note(
        "samples", "kept", pd.Index(samples)[absent], f"{unknown} in {matrix.origin}, so missing there"
    )
    if sparse.issparse(matrix.values):
        blank = sparse.csr_matrix(np.full((1, matrix.values.shape[1]), np.nan, dtype=np.float32))
        return sparse.vstack([matrix.values, blank], format="csr")[rows]
    values = matrix.values[rows]
    values[absent] = np.nan
    return values


def _features(matrix: Matrix, modality: str, suffixed: bool) -> pd.DataFrame:
    names = matrix.labels["name"] + (f":{modality}" if suffixed else "")
    table = matrix.labels[["gene", "identifier"]].set_axis(pd.Index(names, name="feature"))
    return table.assign(modality=modality)[["gene", "modality", "identifier"]]


def _side_by_side(blocks: list[Any]) -> Any:
    if any(map(sparse.issparse, blocks)):
        return (
            blocks[0]
            if len(blocks) == 1
            else sparse.hstack([sparse.csr_matrix(b) for b in blocks], format="csr")
        )
    return np.ascontiguousarray(blocks[0] if len(blocks) == 1 else np.hstack(blocks))


def normalise(dataset: Dataset) -> Dataset:
    """Fit and apply each modality's normalisation. The matrix of `dataset` is overwritten."""
    blocks, fitted = [], {}
    for name, declared in dataset.normalisation.items():
        columns = np.flatnonzero(dataset.features["modality"] == name)
        whole = len(columns) == len(dataset.features)
        block = dataset.matrix if whole else dataset.matrix[:, columns[0] : columns[-1] + 1]
        fitted[name] = replace(Normalisation.fit(block, declared.scale), filler=declared.filler)
        blocks.append(fitted[name].apply(block, copy=False))
    return replace(dataset, matrix=_side_by_side(blocks), normalisation=fitted)
