"""What a bundle remembers of its training cohort, in its folder `training`."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from priortab.data.arrays import load_arrays, save_arrays
from priortab.data.cohort import Cohort
from priortab.data.dataset import Dataset
from priortab.data.genes import GeneTable
from priortab.data.normalisation import Normalisation
from priortab.data.profiles import CLIP, Profiles, blocks, dense, moments
from priortab.prediction.traces import Sketcher, Traces, bits_for

FOLDER = "training"
PERCENTILES = np.arange(101)


@dataclass(frozen=True, eq=False)
class Platform:
    """How one modality was measured and normalised."""

    normalisation: Normalisation
    names: list[str]  # all its features in the dataset, which is the order of the TMM reference
    used: np.ndarray  # positions in `names` of those that the model takes
    mean: np.ndarray  # (used,) after normalisation
    spread: np.ndarray  # (used,)
    distances: np.ndarray  # percentiles 0 to 100 of the training samples' `distance`

    def z_scores(self, values: np.ndarray) -> np.ndarray:
        """As the models see normalised (samples, used) values: clipped, and 0 where missing."""
        return Profiles(values, np.arange(len(self.used)), self.mean, self.spread)[np.arange(len(values))]

    def distance(self, values: np.ndarray) -> np.ndarray:
        """Each sample's root mean square z-score, over the features that it has; NaN if it has none."""
        compared = (~np.isnan(values) & (self.spread > 0)).sum(axis=1)
        squares = np.square(self.z_scores(values)).sum(axis=1, dtype=np.float64)
        return np.sqrt(squares / np.where(compared, compared, np.nan))

    @cached_property
    def used_names(self) -> list[str]:
        return [self.names[position] for position in self.used]


@dataclass(frozen=True, eq=False)
class Training:
    """
    about: `experiment`, `description`, `target`, `positive`, `group`, `batch`, `lower_is_better`,
        `identifiers`, `assume_human`, `samples` and `priortab`, the release that wrote it.
    platforms: by modality, in the order of the bundle's features.
    traces: of the training cohort, then of each cohort that a transferred network learned from before.
    """

    about: dict[str, Any]
    platforms: dict[str, Platform]
    traces: list[Traces]
    genes: GeneTable | None

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        cohort: Cohort,
        about: dict[str, Any],
        genes: GeneTable | None,
        source: str | Path | None = None,
    ) -> "Training":
        """`source` is the bundle that the model started from, if any."""
        platforms = {name: _platform(dataset, cohort, name) for name in dataset.normalisation}
        first = next(iter(platforms.values()))
        sketch = Sketcher(first.used_names, bits_for(len(first.used)))
        profiles = [sketch(first.z_scores(block)) for block in _blocks(cohort, np.arange(len(first.used)))]
        groups = cohort.table["group"].unique() if about["group"] else []
        own = Traces.of(cohort.table["sample"].unique(), groups, np.vstack(profiles))
        about = about | {"samples": cohort.table["sample"].nunique(), "priortab": version("priortab")}
        return cls(about, platforms, [own, *(cls.load(source).traces if source else [])], genes)

    def save(self, bundle: str | Path) -> None:
        folder = Path(bundle, FOLDER)
        folder.mkdir(parents=True, exist_ok=True)
        modalities = []
        for number, (name, platform) in enumerate(self.platforms.items()):
            how = platform.normalisation
            modalities.append({"name": name, "scale": how.scale, "centre": how.centre})
            arrays = {key: getattr(platform, key) for key in ("used", "mean", "spread", "distances")}
            save_arrays(folder / f"modality_{number}.safetensors", arrays | {"reference": how.reference})
            _save_table(pd.DataFrame({"name": platform.names}), folder / f"modality_{number}.parquet")
        for number, traces in enumerate(self.traces):
            arrays = {field.name: getattr(traces, field.name) for field in fields(traces)}
            save_arrays(folder / f"traces_{number}.safetensors", arrays)
        if self.genes:
            _save_table(self.genes.table, folder / "genes.parquet")
        described = self.about | {"modalities": modalities, "cohorts": len(self.traces)}
        (folder / "about.json").write_text(json.dumps(described, indent=2), encoding="utf-8")

    @classmethod
    def load(cls, bundle: str | Path) -> "Training":
        folder = Path(bundle, FOLDER)
        about = json.loads((folder / "about.json").read_bytes())
        platforms = {}
        for number, modality in enumerate(about.pop("modalities")):
            arrays = load_arrays(folder / f"modality_{number}.safetensors")
            how = Normalisation(modality["scale"], arrays.pop("reference", None), modality["centre"])
            names = pd.read_parquet(folder / f"modality_{number}.parquet")["name"].tolist()
            platforms[modality["name"]] = Platform(how, names, **arrays)
        cohorts = range(about.pop("cohorts"))
        traces = [Traces(**load_arrays(folder / f"traces_{number}.safetensors")) for number in cohorts]
        is_human = about["identifiers"] == "hgnc"
        genes = GeneTable(pd.read_parquet(folder / "genes.parquet")) if is_human else None
        return cls(about, platforms, traces, genes)


def _platform(dataset: Dataset, cohort: Cohort, modality: str) -> Platform:
    assert cohort.matrix is not None
    features = dataset.features.index[dataset.features["modality"] == modality]
    columns = np.flatnonzero(cohort.features["modality"] == modality)
    mean, spread = moments(cohort.matrix, np.arange(cohort.matrix.shape[0]))
    is_suffixed = modality != next(iter(dataset.normalisation))
    platform = Platform(
        dataset.normalisation[modality],
        [name.removesuffix(f":{modality}") if is_suffixed else name for name in features],
        features.get_indexer(cohort.features["feature"].iloc[columns]),
        mean[columns],
        spread[columns],
        np.full(len(PERCENTILES), CLIP),
    )
    distances = np.concatenate([platform.distance(block) for block in _blocks(cohort, columns)])
    if np.isfinite(distances).any():
        platform.distances[:] = np.nanpercentile(distances, PERCENTILES)
    return platform


def _blocks(cohort: Cohort, columns: np.ndarray) -> Iterator[np.ndarray]:
    assert cohort.matrix is not None
    return (dense(cohort.matrix[block][:, columns]) for block in blocks(*cohort.matrix.shape))


def _save_table(table: pd.DataFrame, path: Path) -> None:
    table.to_parquet(path, index=False, compression="zstd")
