"""PLATO and sTabNet, each as a classifier, a regressor and a survival estimator."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags

from priortab.api.estimators.base import Estimator
from priortab.api.estimators.docstrings import documented
from priortab.api.estimators.priors import EstimatorPriors, GeneSetsLike, GraphLike
from priortab.api.estimators.tasks import Classifier, Regressor, SurvivalEstimator
from priortab.config.splits import SplitsConfig
from priortab.config.variants import Variant
from priortab.data.cohort import Cohort
from priortab.data.splits import Split, draw_final_split
from priortab.evaluation.design import design_of


@dataclass(kw_only=True, repr=False, eq=False)
class NetworkEstimator(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    named_settings = ("width", "dropout", "learning_rate", "weight_decay", "epochs")

    width: int | None = None
    dropout: float | None = None
    learning_rate: float | None = None
    weight_decay: float | None = None
    epochs: int | None = None
    validation: float = 0.2
    device: str = "cpu"

    def transform(self, X: Any) -> np.ndarray:
        """Embed samples in the network's last hidden layer.

        Parameters
        ----------
        X : DataFrame, array or sparse matrix of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, width)
        """
        rows = self._rows(X)
        return self.predictor_.represent(rows)

    @property
    def _n_features_out(self) -> int:
        return self.predictor_.model.settings.width

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def _variant(self) -> Variant:
        variant = super()._variant()
        if self.validation:
            return variant
        return variant.model_copy(update={"settings": variant.settings | {"patience": None}})

    def _split(self, cohort: Cohort, seed: int) -> Split:
        if not self.validation:
            return super()._split(cohort, seed)
        return draw_final_split(design_of(cohort), SplitsConfig(validation=self.validation, seed=seed))


@dataclass(repr=False, eq=False)
class Plato(NetworkEstimator):
    model = "plato"
    graph: GraphLike = "core"

    def _add_priors(self, priors: EstimatorPriors, split: Split) -> EstimatorPriors:
        return priors.with_graph(self.graph, self.device)


@dataclass(repr=False, eq=False)
class Stabnet(NetworkEstimator):
    model = "stabnet"
    gene_sets: GeneSetsLike | None = None
    mask: dict[str, Any] | None = None

    def _add_priors(self, priors: EstimatorPriors, split: Split) -> EstimatorPriors:
        return priors.with_mask(self.gene_sets, self.mask, split)


@documented
class PlatoClassifier(Classifier, Plato):
    """PLATO for classes: a network whose first layer is predicted from a knowledge graph."""


@documented
class PlatoRegressor(Regressor, Plato):
    """PLATO for a value: a network whose first layer is predicted from a knowledge graph."""


@documented
class PlatoSurvival(SurvivalEstimator, Plato):
    """PLATO for survival: a network whose first layer is predicted from a knowledge graph."""


@documented
class StabnetClassifier(Classifier, Stabnet):
    """sTabNet for classes: a network with a unit for each gene set or, without sets, for each walk."""


@documented
class StabnetRegressor(Regressor, Stabnet):
    """sTabNet for a value: a network with a unit for each gene set or, without sets, for each walk."""


@documented
class StabnetSurvival(SurvivalEstimator, Stabnet):
    """sTabNet for survival: a network with a unit for each gene set or, without sets, for each walk."""
