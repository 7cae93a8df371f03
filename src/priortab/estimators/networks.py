"""PLATO and sTabNet, each as a classifier, a regressor and a survival estimator."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from priortab.config.masks import WalksMask
from priortab.data.arrays import Matrix
from priortab.estimators.base import Classifier, Estimator, Regressor, SurvivalEstimator
from priortab.estimators.priors import GeneSets, gene_set_prior, genes_of, graph_prior
from priortab.priors.prior import Prior
from priortab.priors.walks import walk_mask


@dataclass(kw_only=True, repr=False, eq=False)
class Network(Estimator):
    """The parameters of both networks. None leaves a setting at the pipeline's default."""

    identifiers: str = "as_is"
    width: int | None = None
    dropout: float | None = None
    learning_rate: float | None = None
    weight_decay: float | None = None
    epochs: int | None = None
    settings: dict[str, Any] | None = None  # any other, as under `models` in a config
    top_features: int | None = None
    validation: float = 0.2  # 0 trains for all `epochs`
    device: str = "cpu"
    random_state: Any = 0

    def _genes(self) -> list[str]:
        return genes_of(getattr(self, "feature_names_in_", None), self.identifiers)


@dataclass(repr=False, eq=False)
class Plato(Network):
    model = "plato"
    graph: str | Path | None = None

    def _prior(self, matrix: Matrix, seed: int) -> tuple[Prior, np.ndarray]:
        return graph_prior(self.graph, self._genes())


@dataclass(repr=False, eq=False)
class Stabnet(Network):
    model = "stabnet"
    gene_sets: GeneSets | None = None
    mask: dict[str, Any] | None = None  # the sets' sizes, or the walks' settings

    def _prior(self, matrix: Matrix, seed: int) -> tuple[Prior, np.ndarray]:
        (samples, features), mask = matrix.shape, self.mask or {}
        if self.gene_sets is not None:
            return gene_set_prior(self.gene_sets, self._genes(), self.identifiers, mask), np.arange(features)
        config = WalksMask(**mask)
        walks = walk_mask(matrix, np.arange(samples), config, np.random.default_rng([config.seed, seed]))
        return replace(Prior.empty(features), membership=walks), np.arange(features)


class PlatoClassifier(Classifier, Plato):
    """PLATO for classes. `graph` is a folder such as results/graphs/core; columns with no node are left out."""


class PlatoRegressor(Regressor, Plato):
    """PLATO for a value. `graph` is a folder such as results/graphs/core; columns with no node are left out."""


class PlatoSurvival(SurvivalEstimator, Plato):
    """PLATO with Cox's loss. `graph` is a folder such as results/graphs/core; y is time and event."""


class StabnetClassifier(Classifier, Stabnet):
    """sTabNet for classes. `gene_sets` is a GMT file or a dict; without it, the mask comes from walks."""


class StabnetRegressor(Regressor, Stabnet):
    """sTabNet for a value. `gene_sets` is a GMT file or a dict; without it, the mask comes from walks."""


class StabnetSurvival(SurvivalEstimator, Stabnet):
    """sTabNet with Cox's loss. `gene_sets` is a GMT file, a dict, or None for walks; y is time and event."""
