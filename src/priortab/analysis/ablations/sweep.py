"""Accuracy, and importance against the known truth, as a simulated dataset's settings vary."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from priortab.analysis.ablations.refitting import held_out, rankings, refit
from priortab.config.datasets import SimulationDataset
from priortab.config.masks import MaskConfig, WalksMask
from priortab.config.outcomes import CohortConfig
from priortab.config.studies import SweepConfig
from priortab.data.splits import Split
from priortab.evaluation.fitting import Fitter
from priortab.evaluation.metrics import METRICS
from priortab.priors.cohorts import make_cohort
from priortab.priors.wiring import fixed_mask, walk_masks
from priortab.sources.cohorts import simulation


@dataclass(frozen=True)
class Simulation:
    """How an experiment's cohort and mask are made, so that they can be made again at other settings."""

    dataset: SimulationDataset
    experiment: CohortConfig
    mask: MaskConfig | None

    def at(
        self, fitter: Fitter, splits: list[Split], separation: float, noise: int
    ) -> tuple[Fitter, np.ndarray]:
        """Return a fitter on the new data, and which features are informative. The fitter is not told which."""
        config = self.dataset.model_copy(update={"separation": separation, "noise": noise})
        dataset = simulation.read(config, {}, None)
        informative = dataset.features.pop("informative").to_numpy(bool)
        cohort, prior_arrays = make_cohort(dataset, self.experiment, None, config.origin)[0], {}
        if isinstance(self.mask, WalksMask):
            prior_arrays = walk_masks(cohort, splits, self.mask)
        elif self.mask:
            prior_arrays = {"membership": fixed_mask(cohort, self.mask, {})[0]}
        return replace(fitter, cohort=cohort, prior_arrays=prior_arrays), informative


def sweep(
    fitter: Fitter, splits: list[Split], seeds: int, config: SweepConfig, simulated: Simulation
) -> dict[str, pd.DataFrame]:
    """Return `scores`, a line for each fit and ranking, and `importance`, a line for each of their features."""
    scores, importance = [], []
    for setting, separation, noise, epochs in _points(config, simulated.dataset):
        refitter, informative = simulated.at(fitter, splits, separation, noise)
        point = {"setting": setting, "separation": separation, "noise": noise}
        for split, seed in product(splits, range(seeds)):
            predictor = refit(
                refitter, split, seed, **({"epochs": epochs, "patience": None} if epochs else {})
            )
            accuracy = METRICS["accuracy"].compute(held_out(refitter, split, predictor))
            trained = {"epochs": predictor.model.best_params().get("epochs", np.nan), "accuracy": accuracy}
            for ranking, values in rankings(predictor, refitter.rows.take(split.train)).items():
                keys = point | {
                    "model": refitter.name,
                    "ranking": ranking,
                    "split": split.number,
                    "seed": seed,
                }
                scores.append(keys | trained | _against_truth(values, informative))
                features = {"feature": refitter.cohort.features["feature"], "informative": informative}
                table = pd.DataFrame(keys | features | {"importance": values})
                # Only networks have epochs, so those rankings have none to agree with.
                importance.append(table.iloc[:0] if epochs else table)
    return {"scores": pd.DataFrame(scores), "importance": pd.concat(importance, ignore_index=True)}


def _points(config: SweepConfig, dataset: SimulationDataset) -> Iterator[tuple[str, float, int, int | None]]:
    """Yield the setting that varies, then the separation, noise features and epochs. The rest stay the dataset's."""
    separations = sorted(set(config.separation))
    for separation in separations:
        yield "separation", separation, dataset.noise, None
    for noise in sorted(set(config.noise)):
        yield "noise", dataset.separation, noise, None
    for separation, epochs in product(separations or [dataset.separation], sorted(set(config.epochs))):
        yield "epochs", separation, dataset.noise, epochs


def _against_truth(importance: np.ndarray, informative: np.ndarray) -> dict[str, float]:
    from sklearn.metrics import roc_auc_score

    return {
        "importance_auroc": roc_auc_score(informative, importance),
        "informative_importance": importance[informative].mean(),
        "noise_importance": importance[~informative].mean(),
    }
