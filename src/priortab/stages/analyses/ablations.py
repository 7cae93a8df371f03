"""The papers' ablations. Each runs as a job for each variant and part, and then one that joins their tables."""

from collections.abc import Callable, Sequence

import pandas as pd

from priortab.config.datasets import DatasetConfig, SimulationDataset
from priortab.config.masks import MaskConfig, WalksMask
from priortab.config.outcomes import CohortConfig
from priortab.config.studies import (
    TABLES,
    AblationConfig,
    RemovalConfig,
    SweepConfig,
    TopWalkConfig,
    UmapConfig,
)
from priortab.data.splits import Split
from priortab.evaluation.fitting import Fitter
from priortab.models.ablated import NETWORKS
from priortab.stages.plan import Job
from priortab.stages.stage import Outputs, Tables, stage


def _ablation_config(job: Job) -> AblationConfig:
    """Return the study's keys, without those that only say which jobs there are."""
    config = job.config.studies.chosen[job.study]
    blanked = {key: None for key in ("models", "splits") if key in type(config).model_fields}
    has_no_epochs = job.study == "sweep" and job.variant_config.model not in NETWORKS
    return config.model_copy(update=blanked | ({"epochs": []} if has_no_epochs else {}))


@stage(
    outputs=["ablation_part"],
    inputs={
        "config": _ablation_config,
        "mask_config": lambda job: job.settings.masks.get(job.variant_config.mask or ""),
        "simulation": lambda job: job.dataset_config if job.study == "sweep" else None,
        "cohort_config": lambda job: job.cohort_config,
    },
    progress=lambda job: f"running the {job.study} study",
)
def ablate(
    fitter: Fitter,
    part_splits: list[Split],
    seeds: int,
    config: AblationConfig,
    mask_config: MaskConfig | None,
    simulation: DatasetConfig | None,
    cohort_config: CohortConfig,
) -> Outputs:
    """Refit a variant for one study, and return a part of each of its tables, in the order of TABLES."""
    from priortab.analysis.ablations import projection, removal, sweep, top_walk  # slow to import

    if isinstance(config, UmapConfig):
        tables = {"umap": projection.project(fitter, part_splits[0], config)}
    elif isinstance(config, RemovalConfig):
        tables = removal.remove_features(fitter, part_splits, seeds, config)
    elif isinstance(config, SweepConfig):
        assert isinstance(simulation, SimulationDataset)
        simulated = sweep.Simulation(simulation, cohort_config, mask_config)
        tables = sweep.sweep(fitter, part_splits, seeds, config, simulated)
    else:
        assert isinstance(config, TopWalkConfig) and isinstance(mask_config, WalksMask)
        tables = top_walk.study_top_walk(fitter, part_splits, seeds, config, mask_config)
    return {"ablation_part": list(tables.values())}


def gather(study: str, parts: Sequence[list[pd.DataFrame]]) -> Tables:
    """Join the parts of a study's tables. The agreement of its rankings needs all parts, so it is made here."""
    from priortab.analysis.ablations.refitting import agreement

    tables = [
        pd.concat([piece for piece in pieces if len(piece)] or pieces, ignore_index=True)
        for pieces in zip(*parts, strict=True)
    ]
    if len(tables) < len(TABLES[study]):
        tables.append(agreement(tables[1]))
    return {f"studies/{name}": table for name, table in zip(TABLES[study], tables, strict=True)}


def _gathering(study: str) -> Callable[..., object]:
    return stage(
        f"gather_{study}",
        tables=[f"studies/{name}" for name in TABLES[study]],
        inputs={"study": lambda job: study, "parts": lambda job: job.ablation_parts(study)},
        when=lambda job: study in job.config.studies.chosen,
        is_eager=True,
        memory_mb=(1000, 40),
        minutes=(15, 0),
    )


for _study in TABLES:
    _gathering(_study)(gather)
