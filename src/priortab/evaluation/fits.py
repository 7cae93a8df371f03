"""What a fit job leaves behind, and its files."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from priortab.data.arrays import load_arrays, save_arrays

VALIDATED = "validation_rows"  # `chosen_on` in a record, if a penalty or stopping point came from those


@dataclass(frozen=True)
class Fit:
    """One variant, prior, split and seed.

    arrays: `test_rows` and their `test_scores`; in survival with covariates, also `test_feature_scores`.
        `validation_rows`, the training rows (perhaps none) that were scored
        by a fit that had not learned from them, and those `validation_scores`. For a ranked
        model also `feature`, the importances; for a network with a prior `feature_degree`, each feature's number of
        sets or neighbours; for sTabNet `feature_null`, from a shuffled-label fit; and with a mask the same for `unit`.
        `evaluation/insides.py` describes the other arrays of those two networks.
    record: the `settings`, `seconds` and `trials`, and what the model `learned`, such as the shares of its parts;
        and its `votes`, its weight in an ensemble before any data.
    """

    model: str
    prior: str
    split: int
    seed: int
    arrays: dict[str, np.ndarray]
    record: dict[str, Any] = field(default_factory=dict)

    @property
    def feature_scores(self) -> np.ndarray:
        """The test rows' scores, had they all had the average covariates."""
        return self.arrays.get("test_feature_scores", self.arrays["test_scores"])


def save_fits(fits: list[Fit], folder: str | Path) -> None:
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    described = [{name: value for name, value in vars(fit).items() if name != "arrays"} for fit in fits]
    (folder / "fits.json").write_text(json.dumps(described, indent=1), encoding="utf-8")
    arrays = {
        f"{index}:{name}": array for index, fit in enumerate(fits) for name, array in fit.arrays.items()
    }
    save_arrays(folder / "fits.safetensors", arrays)


def load_fits(folders: Iterable[str | Path]) -> list[Fit]:
    fits = []
    for folder in map(Path, folders):
        loaded = [
            Fit(**described, arrays={}) for described in json.loads((folder / "fits.json").read_bytes())
        ]
        for key, array in load_arrays(folder / "fits.safetensors").items():
            index, name = key.split(":")
            loaded[int(index)].arrays[name] = array
        fits += loaded
    return fits
