"""What a bundle remembers of its training cohort, in its folder `training`."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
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
from priortab.data.outcomes import seen_labels
from priortab.data.profiles import CLIP, Profiles, blocks, dense, moments
from priortab.data.reference_genes import ReferenceGenes
from priortab.errors import InputError
from priortab.models.storage import read_table
from priortab.prediction.fingerprints import Fingerprints, Sketcher, bits_for, patients_of

FOLDER = "training"
PERCENTILES = np.arange(101)


@dataclass(frozen=True, eq=False)
class Platform:
    """How one modality was measured and normalised."""

    normalisation: Normalisation
    names: list[str]  # all its features in the dataset, which is the order of the TMM reference
    used: np.ndarray  # positions in `names` of those that the model takes
    mean: np.ndarray  # (used,) after normalisation
    std: np.ndarray  # (used,)
    distances: np.ndarray  # percentiles 0 to 100 of the training samples' `distance`
    present: np.ndarray  # (used,) the share of the training samples with a value, among those with any
    samples: int

    def z_scores(self, values: np.ndarray) -> np.ndarray:
        """As the models see normalised (samples, used) values: clipped, and 0 where missing."""
        return Profiles(values, np.arange(len(self.used)), self.mean, self.std)[np.arange(len(values))]

    def distance(self, values: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        """Each sample's root mean square z-score, over the features that it has; NaN if it has none."""
        weights = np.where(self.std > 0, 1 if weights is None else weights, 0).astype(np.float32)
        compared = ~np.isnan(values) @ weights
        return np.sqrt(np.square(self.z_scores(values)) @ weights / np.where(compared, compared, np.nan))

    @cached_property
    def used_names(self) -> list[str]:
        return [self.names[position] for position in self.used]


@dataclass(frozen=True, eq=False)
class Training:
    """
    about: `experiment`, `description`, the keys of `CohortConfig`, `lower_is_better`, `identifiers`,
        `assume_human`, `samples`, the `labels` that training met, and `priortab`, the release that wrote it.
    platforms: by modality, in the order of the bundle's features.
    fingerprints: of the training cohort, then of each cohort that a transferred network learned from before.
    """

    about: dict[str, Any]
    platforms: dict[str, Platform]
    fingerprints: list[Fingerprints]
    genes: GeneTable | None

    @classmethod
    def of(
        cls, dataset: Dataset, cohort: Cohort, about: dict[str, Any], genes: GeneTable | None
    ) -> "Training":
        """It depends on no model, so all of an experiment's can share one."""
        assert cohort.matrix is not None
        mean, std = moments(cohort.matrix, np.arange(cohort.matrix.shape[0]))
        platforms = {name: _platform(dataset, cohort, name, mean, std) for name in dataset.normalisation}
        first = next(iter(platforms.values()))
        sketch = Sketcher(first.used_names, bits_for(len(first.used)))
        profiles = [sketch(first.z_scores(block)) for block in _blocks(cohort, np.arange(len(first.used)))]
        sheet = dataset.samples.loc[cohort.table["sample"].unique()]
        found = (name for name in sheet if f'"{name}"' in cohort.grouped_by)
        about = about | {"group": about["group"] or next(found, None)}
        own = Fingerprints.of(sheet.index, patients_of(sheet, about["group"]).dropna(), np.vstack(profiles))
        about |= {"samples": len(sheet), "priortab": version("priortab")}
        about |= {"labels": seen_labels(dataset, about | {"task": cohort.task})}
        return cls(about, platforms, [own], genes)

    def remembering(self, *others: "Training") -> "Training":
        """With the samples of `others` too, as a network has learned from the cohort that it started from."""
        every = (each for training in (self, *others) for each in training.fingerprints)
        distinct = {(each.ids.tobytes(), each.profiles.tobytes()): each for each in every}
        return replace(self, fingerprints=list(distinct.values()))

    def write(self, bundle: Path) -> None:
        """This part of a bundle's files. `SavedModel.save` writes the whole."""
        folder = bundle / FOLDER
        folder.mkdir()
        modalities = []
        for number, (name, platform) in enumerate(self.platforms.items()):
            how = platform.normalisation
            if how.reference is not None and how.looks_like is None:
                raise InputError(
                    f"the {name} matrix was normalised by an older priortab, whose TMM reference is one patient's "
                    "profile, so no new bundle is written from it; train the model again from the original files"
                )
            modalities.append(
                {"name": name, "scale": how.scale, "centre": how.centre, "looks_like": how.looks_like}
                | {"reference_genes": isinstance(how, ReferenceGenes)}
            )
            arrays = {"used": platform.used, "mean": platform.mean, "spread": platform.std}
            arrays |= {"distances": platform.distances, "present": platform.present}
            save_arrays(folder / f"modality_{number}.safetensors", arrays | {"reference": how.reference})
            _save_table(pd.DataFrame({"name": platform.names}), folder / f"modality_{number}.parquet")
        for number, fingerprints in enumerate(self.fingerprints):
            arrays = {field.name: getattr(fingerprints, field.name) for field in fields(fingerprints)}
            save_arrays(folder / f"traces_{number}.safetensors", arrays)
        if self.genes:
            _save_table(self.genes.table, folder / "genes.parquet")
        described = self.about | {"modalities": modalities, "cohorts": len(self.fingerprints)}
        (folder / "about.json").write_text(json.dumps(described, indent=2), encoding="utf-8")

    @classmethod
    def load(cls, bundle: str | Path) -> "Training":
        folder = Path(bundle, FOLDER)
        about = json.loads((folder / "about.json").read_bytes())
        platforms = {}
        for number, modality in enumerate(about.pop("modalities")):
            arrays = load_arrays(folder / f"modality_{number}.safetensors")
            how = (ReferenceGenes if modality.get("reference_genes") else Normalisation)(
                modality["scale"],
                arrays.pop("reference", None),
                modality["centre"],
                modality.get("looks_like"),
            )
            names = read_table(folder / f"modality_{number}.parquet")["name"].tolist()
            arrays.setdefault("present", np.ones_like(arrays["mean"]))  # format 1 does not say
            platforms[modality["name"]] = Platform(
                how, names, std=arrays.pop("spread"), samples=about["samples"], **arrays
            )
        cohorts = range(about.pop("cohorts"))
        fingerprints = [
            Fingerprints(**load_arrays(folder / f"traces_{number}.safetensors")) for number in cohorts
        ]
        has_genes = about["identifiers"] in ("hgnc", "mouse")
        genes = GeneTable(read_table(folder / "genes.parquet")) if has_genes else None
        return cls(about, platforms, fingerprints, genes)


def _platform(dataset: Dataset, cohort: Cohort, modality: str, mean: np.ndarray, std: np.ndarray) -> Platform:
    features = dataset.features.index[dataset.features["modality"] == modality]
    columns = np.flatnonzero(cohort.features["modality"] == modality)
    is_suffixed = modality != next(iter(dataset.normalisation))
    platform = Platform(
        dataset.normalisation[modality],
        [name.removesuffix(f":{modality}") if is_suffixed else name for name in features],
        features.get_indexer(cohort.features["feature"].iloc[columns]),
        mean[columns],
        std[columns],
        np.full(len(PERCENTILES), CLIP),
        np.ones(len(columns), np.float32),
        cohort.table["sample"].nunique(),
    )
    parts = [(platform.distance(block), (~np.isnan(block)).sum(axis=0)) for block in _blocks(cohort, columns)]
    distances, seen = np.concatenate([part[0] for part in parts]), sum(part[1] for part in parts)
    if np.isfinite(distances).any():
        platform.distances[:] = np.nanpercentile(distances, PERCENTILES)
        platform.present[:] = seen / np.isfinite(distances).sum()
    return platform


def _blocks(cohort: Cohort, columns: np.ndarray) -> Iterator[np.ndarray]:
    assert cohort.matrix is not None
    return (dense(cohort.matrix[block][:, columns]) for block in blocks(*cohort.matrix.shape))


def _save_table(table: pd.DataFrame, path: Path) -> None:
    table.to_parquet(path, index=False, compression="zstd")
