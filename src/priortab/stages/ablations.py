"""Running one of the paper's ablations for one variant, and joining the parts."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from priortab.analysis.ablations.projection import project
from priortab.analysis.ablations.rankings import agreement
from priortab.analysis.ablations.removal import remove_features
from priortab.analysis.ablations.sweep import Simulation, sweep
from priortab.analysis.ablations.top_walk import study_top_walk
from priortab.config.masks import WalksMask
from priortab.config.studies import TABLES, RemovalConfig, SweepConfig, TopWalkConfig, UmapConfig
from priortab.data.splits import Split
from priortab.evaluation.fitting import Fitter
from priortab.stages.fitting import own_splits


def ablate(study: str, fitter: Fitter, splits: list[Split], settings: dict[str, Any]) -> list[pd.DataFrame]:
    """One part of each of the study's TABLES, in their order. The agreement of rankings needs all parts."""
    splits, seeds, own = own_splits(splits, settings), settings["seeds"], settings["study"]
    if study == "umap":
        return [project(fitter, splits[0], UmapConfig(**own))]
    if study == "sweep":
        tables = sweep(fitter, splits, seeds, SweepConfig(**own), Simulation.of(settings))
    elif study == "removal":
        tables = remove_features(fitter, splits, seeds, RemovalConfig(**own))
    else:
        tables = study_top_walk(fitter, splits, seeds, TopWalkConfig(**own), WalksMask(**settings["mask"]))
    return list(tables.values())


def gather(study: str, parts: Sequence[list[pd.DataFrame]]) -> dict[str, pd.DataFrame]:
    """The study's TABLES, by name."""
    tables = [
        pd.concat([piece for piece in pieces if len(piece)] or pieces, ignore_index=True)
        for pieces in zip(*parts, strict=True)
    ]
    if len(tables) < len(TABLES[study]):
        tables.append(agreement(tables[1]))
    return dict(zip(TABLES[study], tables, strict=True))
