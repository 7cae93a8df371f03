"""One matrix for several cohorts. Each is standardised by itself, as `predict` standardises a new one."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from priortab.data.dataset import Dataset
from priortab.data.features import shown_names
from priortab.data.profiles import blocks, dense, moments
from priortab.errors import InputError, listing
from priortab.io.account import ProcessingLog

MIN_SHARED = 0.05  # of a cohort's features; with fewer, its identifiers are likely to be of another kind


@dataclass(frozen=True)
class Source:
    """One cohort's part of the pooled matrix."""

    dataset: Dataset
    kept: np.ndarray  # the samples that pass `keep`, with a label or without, which give the mean and spread
    used: np.ndarray  # the samples that become its rows
    by_orthologue: bool = False  # whether it is of mice, among cohorts of humans


def pool_matrices(sources: Mapping[str, Source], account: ProcessingLog) -> tuple[np.ndarray, pd.DataFrame]:
    """Stack the cohorts' z-scores on the union of their features. A feature that a cohort lacks is NaN there."""
    modalities = _common_modalities(sources)
    named = {name: _named_features(source, modalities) for name, source in sources.items()}
    features = pd.concat(named.values()).drop_duplicates("feature")
    order = np.argsort(pd.Index(modalities).get_indexer(features["modality"]), kind="stable")
    features = features.iloc[order].reset_index(drop=True)
    columns = {name: pd.Index(features["feature"]).get_indexer(its["feature"]) for name, its in named.items()}
    _check_shared_features(columns, features, account)

    ends = np.cumsum([len(source.used) for source in sources.values()])
    matrix = np.full((ends[-1], len(features)), np.nan, np.float32)
    for (name, source), part in zip(sources.items(), np.split(matrix, ends[:-1]), strict=True):
        mean, std = _standardisation(source)
        for block in blocks(*part.shape):
            part[block, columns[name]] = (dense(source.dataset.matrix[source.used[block]]) - mean) / std
    return matrix, features


def _standardisation(source: Source) -> tuple[np.ndarray, np.ndarray]:
    """Return what to subtract and divide by. Mutations stay 0 or 1, and a feature that never varies is missing."""
    dataset = source.dataset
    mean, std = moments(dataset.matrix, source.kept)
    std[std == 0] = np.nan
    scales = {modality: how.scale for modality, how in dataset.normalisation.items()}
    is_mutation = (dataset.features["modality"].map(scales) == "mutations").to_numpy()
    mean[is_mutation], std[is_mutation] = 0, 1
    return mean, std


def _common_modalities(sources: Mapping[str, Source]) -> list[str]:
    """Return the names of the matrices that each cohort has. One alone may go by any name."""
    kinds = {
        name: {modality: how.scale == "mutations" for modality, how in source.dataset.normalisation.items()}
        for name, source in sources.items()
    }
    first, wanted = next(iter(kinds.items()))
    for name, found in kinds.items():
        if found != wanted and not (len(found) == 1 and list(found.values()) == list(wanted.values())):
            raise InputError(
                f'the cohort "{first}" has the matrices {listing(wanted)}, and "{name}" has {listing(found)}; give all '
                "cohorts the same matrices under the same names, with `scale: mutations` in all or in none"
            )
    return list(wanted)


def _named_features(source: Source, modalities: list[str]) -> pd.DataFrame:
    """Name a cohort's features as all cohorts do: only those of later matrices carry the matrix's name."""
    features = source.dataset.features.rename_axis("feature").reset_index()
    names = shown_names(features)
    if len(modalities) == 1:
        features["modality"] = modalities[0]
    if source.by_orthologue:
        names = names.mask(
            (features["gene"] != "") & ~features.duplicated(["gene", "modality"]), features["gene"]
        )
    return features.assign(
        feature=names.where(features["modality"] == modalities[0], names + ":" + features["modality"])
    )


def _check_shared_features(
    columns: Mapping[str, np.ndarray], features: pd.DataFrame, account: ProcessingLog
) -> None:
    cohorts_with = np.bincount(np.concatenate(list(columns.values())))
    smallest = min(map(len, columns.values()))
    for name, places in columns.items():
        if (shared := np.count_nonzero(cohorts_with[places] > 1)) < MIN_SHARED * smallest:
            examples = listing(features["feature"].iloc[places[cohorts_with[places] == 1]], 3)
            raise InputError(
                f'only {shared:,} of the {len(places):,} features of the cohort "{name}" are in any other (not '
                f"{examples}); if they are probes or transcripts, give its matrix a `gene_map`"
            )
    in_all = int(np.count_nonzero(cohorts_with == len(columns)))
    account.note(
        "features", "kept", len(features) - in_all, "not in every cohort, so at the mean where absent"
    )
