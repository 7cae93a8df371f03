"""The joint model as a classifier, a regressor and a survival estimator."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from priortab.api.estimators.base import Estimator
from priortab.api.estimators.docstrings import documented
from priortab.api.estimators.priors import EstimatorPriors, GeneSetsLike, GraphLike
from priortab.api.estimators.tasks import Classifier, Regressor, SurvivalEstimator
from priortab.api.studies import reference_entries
from priortab.config.references import ReferenceConfig
from priortab.data.rows import Rows
from priortab.data.splits import Split


@dataclass(kw_only=True, repr=False, eq=False)
class Joint(Estimator):
    model = "joint"
    references: Any = None
    graph: GraphLike | None = None
    gene_sets: GeneSetsLike | None = None
    mask: dict[str, Any] | None = None

    def _add_priors(self, priors: EstimatorPriors, split: Split) -> EstimatorPriors:
        if self.graph is not None:
            priors = priors.with_graph(self.graph)
        if self.gene_sets is not None or self.mask is not None:
            priors = priors.with_mask(self.gene_sets, self.mask, split)
        entries, in_memory = reference_entries(self.references)
        for number, entry in enumerate(entries, 1):
            config = ReferenceConfig(**{"name": f"reference_{number}"} | entry)
            priors = priors.with_reference(config, in_memory.get(str(config.path), config.path))
        return priors

    @property
    def coef_(self) -> np.ndarray:
        check_is_fitted(self)
        std = self.predictor_.preprocessor.std[:, None]
        slopes = self.predictor_.coefficients()[:, 0] / np.where(std > 0, std, np.inf)
        return self._by_output(self._by_column(slopes).T)

    @property
    def intercept_(self) -> np.ndarray:
        check_is_fitted(self)
        mean = self.predictor_.preprocessor.mean
        at_mean = self.predictor_.scores(Rows.of_samples(mean[None], np.zeros(1)))[0]
        return self._by_output(at_mean) - self.coef_ @ self._by_column(mean)

    def _by_output(self, values: np.ndarray) -> np.ndarray:
        """Reshape (outputs, ...) as scikit-learn's linear models do."""
        if not self.predictor_.recipe.task.has_classes:
            return values[0]
        return values[1:] - values[:1] if len(values) == 2 else values


@documented
class JointClassifier(Classifier, Joint):
    """The joint model for classes: a blend of ridges that needs no tuning, and no prior unless given one."""


@documented
class JointRegressor(Regressor, Joint):
    """The joint model for a value: a blend of ridges that needs no tuning, and no prior unless given one."""


@documented
class JointSurvival(SurvivalEstimator, Joint):
    """The joint model for survival: a blend of ridges that needs no tuning, and no prior unless given one."""
