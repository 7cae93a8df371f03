"""Training metadata: what a bundle records of its training cohort, in its folder `training`."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd

from priortab.config.training import TrainingConfig
from priortab.data.arrays import load_arrays, save_arrays
from priortab.data.cohort import Cohort
from priortab.data.dataset import Dataset
from priortab.data.genes import GeneTable
from priortab.data.normalisation import Normalisation
from priortab.data.outcomes import seen_labels
from priortab.data.pooling.overlap import telling_ids
from priortab.data.profiles import CLIP, Profiles, blocks, dense, moments
from priortab.data.reference_genes import ReferenceGenes
from priortab.errors import InputError
from priortab.io.matching import BARCODE
from priortab.models.bundle import Bundle
from priortab.models.storage import read_table
from priortab.prediction.fingerprints import Fingerprints, Sketcher, bits_for, patients_of

FOLDER = "training"
NORMALISATION_KEYS = ("scale", "centre", "looks_like", "filler")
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
    zero_share: float = 0.0  # of the training values; 0 where an older bundle does not say
    is_pooled: bool = False  # whether it stands for several platforms, each standardised by itself
    is_repaired: bool = True  # false if an older priortab took its blanks and fillers as they stood

    def z_scores(self, values: np.ndarray) -> np.ndarray:
        """Standardise normalised (samples, used) values as the models do: clipped, and 0 where missing."""
        return Profiles(values, np.arange(len(self.used)), self.mean, self.std)[np.arange(len(values))]

    def distance(self, values: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        """Return each sample's root mean square z-score over the features that it has; NaN if it has none."""
        weights = np.where(self.std > 0, 1 if weights is None else weights, 0).astype(np.float32)
        compared = ~np.isnan(values) @ weights
        return np.sqrt(np.square(self.z_scores(values)) @ weights / np.where(compared, compared, np.nan))

    @cached_property
    def has_levels(self) -> bool:
        """Whether features differ in their means, as they do unless values are centred or log ratios."""
        return bool(self.mean.std() > np.median(self.std) / 2)

    @cached_property
    def used_names(self) -> list[str]:
        return [self.names[position] for position in self.used]


@dataclass(frozen=True, eq=False)
class TrainingMetadata:
    """What scoring a new cohort must know of the training cohort. It depends on no model."""

    config: TrainingConfig
    samples: int
    labels: list[str] | None  # the class labels or statuses that training met; None in format 1
    platforms: dict[str, Platform]  # by modality, in the order of the bundle's features
    fingerprints: list[Fingerprints]  # of the training cohort, then of any other that the model learned from
    genes: GeneTable | None
    release: str = field(default_factory=lambda: version("priortab"))
    published: tuple[str, ...] = ()  # the catalogue's entries that the model learned from

    @classmethod
    def of(
        cls, dataset: Dataset, cohort: Cohort, config: TrainingConfig, genes: GeneTable | None
    ) -> "TrainingMetadata":
        """Measure a training cohort."""
        assert cohort.matrix is not None
        mean, std = moments(cohort.matrix, np.arange(cohort.matrix.shape[0]))
        platforms = {name: _platform(dataset, cohort, name, mean, std) for name in dataset.normalisation}
        first = next(iter(platforms.values()))
        sketch = Sketcher(first.used_names, bits_for(len(first.used)))
        profiles = [sketch(first.z_scores(block)) for block in _blocks(cohort, np.arange(len(first.used)))]
        sheet = dataset.samples.loc[cohort.table["sample"].unique()]
        if cohort.cohorts:
            labels = sorted(
                {*cohort.classes, *(label for facts in cohort.cohorts.values() for label in facts["labels"])}
            )
        else:
            labels = seen_labels(dataset, config.plain())
        group = config.group or next((name for name in sheet if f'"{name}"' in cohort.grouped_by), None)
        fingerprints = Fingerprints.of(sheet.index, patients_of(sheet, group).dropna(), np.vstack(profiles))
        if cohort.cohorts:
            fingerprints = Fingerprints.of(*_telling_ids(cohort), fingerprints.profiles)
        config = config.model_copy(update={"group": group})
        return cls(config, len(sheet), labels, platforms, [fingerprints], genes)

    def remembering(self, *others: "TrainingMetadata") -> "TrainingMetadata":
        """Add the fingerprints of other cohorts that the model learned from, such as its references."""
        every = (cohort for training in (self, *others) for cohort in training.fingerprints)
        distinct = {(cohort.ids.tobytes(), cohort.profiles.tobytes()): cohort for cohort in every}
        published = dict.fromkeys(name for training in (self, *others) for name in training.published)
        return replace(self, fingerprints=list(distinct.values()), published=tuple(published))

    def write(self, bundle: Path) -> None:
        """Write this part of a bundle. `SavedModel.save` writes the whole."""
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
            modality = {
                "name": name,
                "reference_genes": isinstance(how, ReferenceGenes),
                "zero_share": platform.zero_share,
                "is_pooled": platform.is_pooled,
                "is_repaired": platform.is_repaired,
            }
            modalities.append(modality | {key: getattr(how, key) for key in NORMALISATION_KEYS})
            arrays = {"used": platform.used, "mean": platform.mean, "spread": platform.std}
            arrays |= {"distances": platform.distances, "present": platform.present}
            save_arrays(folder / f"modality_{number}.safetensors", arrays | {"reference": how.reference})
            _save_table(pd.DataFrame({"name": platform.names}), folder / f"modality_{number}.parquet")
        for number, fingerprints in enumerate(self.fingerprints):
            save_arrays(folder / f"traces_{number}.safetensors", asdict(fingerprints))
        if self.genes:
            _save_table(self.genes.table, folder / "genes.parquet")
        about = self.config.plain() | {
            "samples": self.samples,
            "priortab": self.release,
            "published": self.published,
            "labels": self.labels,
        }
        about |= {"modalities": modalities, "cohorts": len(self.fingerprints)}
        (folder / "about.json").write_text(json.dumps(about, indent=2), encoding="utf-8")

    @classmethod
    def load(cls, bundle: str | Path) -> "TrainingMetadata":
        folder = Path(bundle, FOLDER)
        about = json.loads((folder / "about.json").read_bytes())
        if "task" not in about:  # format 1
            about["task"] = Bundle.load(bundle).task.name
        config = TrainingConfig(**{key: about[key] for key in TrainingConfig.model_fields if key in about})
        platforms = {}
        for number, modality in enumerate(about["modalities"]):
            arrays = load_arrays(folder / f"modality_{number}.safetensors")
            kind = ReferenceGenes if modality.get("reference_genes") else Normalisation
            settings = {key: modality.get(key) for key in NORMALISATION_KEYS}
            arrays.setdefault("present", np.ones_like(arrays["mean"]))  # format 1 does not say
            platforms[modality["name"]] = Platform(
                kind(reference=arrays.pop("reference", None), **settings),
                read_table(folder / f"modality_{number}.parquet")["name"].tolist(),
                std=arrays.pop("spread"),
                samples=about["samples"],
                zero_share=modality.get("zero_share", 0.0),
                is_pooled=modality.get("is_pooled", False),
                is_repaired=modality.get("is_repaired", False),
                **arrays,
            )
        traces = (folder / f"traces_{number}.safetensors" for number in range(about["cohorts"]))
        fingerprints = [Fingerprints(**load_arrays(path)) for path in traces]
        has_genes = config.identifiers in ("hgnc", "mouse") and platforms
        genes = GeneTable(read_table(folder / "genes.parquet")) if has_genes else None
        labels, release = about.get("labels"), about["priortab"]
        published = tuple(about.get("published", ()))
        return cls(config, about["samples"], labels, platforms, fingerprints, genes, release, published)


def _platform(dataset: Dataset, cohort: Cohort, modality: str, mean: np.ndarray, std: np.ndarray) -> Platform:
    """Measure one modality. `mean` and `std` are of all the cohort's features."""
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
    if cohort.cohorts:
        platform = replace(platform, is_pooled=True)
    if (
        cohort.cohorts and platform.normalisation.scale != "mutations"
    ):  # so a new cohort's z-scores stay as they are
        platform = replace(platform, mean=np.zeros_like(platform.mean), std=np.sign(platform.std))
    distances, seen, zeros = np.zeros(0), np.zeros(len(columns)), 0
    for block in _blocks(cohort, columns):
        distances = np.append(distances, platform.distance(block))
        seen += (~np.isnan(block)).sum(axis=0)
        zeros += int(np.count_nonzero(block == 0))
    if np.isfinite(distances).any():
        platform.distances[:] = np.nanpercentile(distances, PERCENTILES)
        platform.present[:] = seen / np.isfinite(distances).sum()
    return replace(platform, zero_share=float(zeros / max(seen.sum(), 1)))


def _telling_ids(cohort: Cohort) -> tuple[list[str], list[str]]:
    """Return several cohorts' sample IDs and patients as written, without the serial numbers that any might use."""
    samples, patients = [], []
    for name, table in cohort.table.groupby("cohort"):
        ids, groups = (table[column].str.removeprefix(f"{name}:") for column in ("sample", "group"))
        samples += ids[telling_ids(ids).notna()].tolist()
        patients += [*groups[telling_ids(groups).notna()], *ids.str.extract(BARCODE, expand=False).dropna()]
    return samples, patients


def _blocks(cohort: Cohort, columns: np.ndarray) -> Iterator[np.ndarray]:
    assert cohort.matrix is not None
    return (dense(cohort.matrix[block][:, columns]) for block in blocks(*cohort.matrix.shape))


def _save_table(table: pd.DataFrame, path: Path) -> None:
    table.to_parquet(path, index=False, compression="zstd")
