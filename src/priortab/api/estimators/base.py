"""What the estimators share: scikit-learn's conventions around a Cohort and a Fitter."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import ValidationError
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from priortab.api.estimators.normaliser import Normaliser
from priortab.api.estimators.priors import EstimatorPriors
from priortab.config.section import explain
from priortab.config.variants import Variant
from priortab.data.arrays import FloatMatrix
from priortab.data.cohort import Cohort
from priortab.data.rows import Rows
from priortab.data.splits import Split
from priortab.errors import InputError
from priortab.evaluation.fitting import Fitter
from priortab.models.registry import MODELS


@dataclass(kw_only=True, repr=False, eq=False)
class Estimator(BaseEstimator):
    """A model's class says which `model` it is and gives `_add_priors`; a task's gives `task` and `_outcome`."""

    model: ClassVar[str]
    task: ClassVar[str]
    named_settings: ClassVar[tuple[str, ...]] = ()  # the model's settings that are parameters too

    identifiers: str = "as_is"
    scale: str = "auto"
    settings: dict[str, Any] | None = None
    top_features: int | None = None
    random_state: Any = 0

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Fit on all rows, as `study` fits the model that it saves.

        Parameters
        ----------
        X : DataFrame, array or sparse matrix of shape (n_samples, n_features)
            Normalised values or raw counts, which may be missing. Priors are matched to a DataFrame's column names.
        y : array-like
            The outcome, as the class describes it.
        groups : array-like of shape (n_samples,), optional
            Such as patients. No group straddles a validation part or an inner fold.

        Returns
        -------
        self
        """
        self.__dict__.pop("predictor_", None)  # a fit that fails must not leave the earlier model in use
        matrix = self._matrix(X, reset=True)
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        outcome = self._outcome(y)
        check_consistent_length(matrix, outcome, groups)
        cohort, seed = self._cohort(matrix, outcome, groups), self._seed()
        try:
            variant = self._variant()
            # Every use of chance in a fit starts from its split's number.
            split = replace(self._split(cohort, seed), number=seed)
            priors = self._add_priors(EstimatorPriors.start(cohort, self.identifiers), split)
        except ValidationError as error:
            raise InputError(explain(error)) from None
        device = getattr(self, "device", "cpu")
        fitter = Fitter(priors.cohort, self.model, variant, prior_arrays=priors.arrays, device=device)
        self.predictor_, self.columns_ = fitter.refit(split), np.arange(matrix.shape[1])
        importances = self._by_column(self.predictor_.importance(fitter.rows)["feature"])
        self.feature_importances_ = importances / (importances.sum() or 1.0)
        return self

    def _outcome(self, y: Any) -> pd.DataFrame:
        """Convert `y` to a cohort's columns `target` and, for survival, `event`."""
        raise NotImplementedError

    def _add_priors(self, priors: EstimatorPriors, split: Split) -> EstimatorPriors:
        """Add this model's priors."""
        raise NotImplementedError

    def _cohort(self, matrix: FloatMatrix, outcome: pd.DataFrame, groups: Any) -> Cohort:
        samples = np.arange(len(outcome))
        group = samples if groups is None else np.asarray(groups)
        if pd.isna(group).any():
            raise InputError("groups has missing values; give each of those samples a group of its own")
        names = getattr(self, "feature_names_in_", [f"x{column}" for column in range(matrix.shape[1])])
        return Cohort(
            self.task,
            tuple(map(str, getattr(self, "classes_", ()))),
            {},
            outcome.assign(sample=samples, position=samples, group=group),
            pd.DataFrame({"feature": names, "gene": "", "modality": "features"}),
            matrix,
        )

    def _seed(self) -> int:
        rng = check_random_state(self.random_state)
        return int(self.random_state if isinstance(self.random_state, Integral) else rng.randint(2**31))

    def _variant(self) -> Variant:
        named = {name: value for name in self.named_settings if (value := getattr(self, name)) is not None}
        settings = (self.settings or {}) | named
        checked = MODELS[self.model].load().Settings(**settings).plain(*settings) if settings else {}
        return Variant(model=self.model, settings=checked, top_features=self.top_features)

    def _split(self, cohort: Cohort, seed: int) -> Split:
        rows = np.arange(len(cohort.table))
        return Split(0, rows, rows[:0], rows[:0])

    def _by_column(self, values: np.ndarray) -> np.ndarray:
        """Spread values of the columns in use over all columns, with 0 for the others."""
        everywhere = np.zeros((self.n_features_in_, *values.shape[1:]))
        everywhere[self.columns_] = values
        return everywhere

    def _scores(self, X: Any) -> np.ndarray:
        rows = self._rows(X)
        return self.predictor_.scores(rows)

    def _rows(self, X: Any) -> Rows:
        check_is_fitted(self)
        matrix = self._matrix(X, reset=False)[:, self.columns_]
        return Rows.of_samples(matrix, np.zeros(matrix.shape[0]))

    def _matrix(self, X: Any, reset: bool) -> FloatMatrix:
        names = list(getattr(self, "feature_names_in_", ()))
        if not reset and names and isinstance(X, pd.DataFrame) and set(names) <= set(X.columns):
            X = X[names]
        matrix = validate_data(
            self,
            X,
            reset=reset,
            accept_sparse="csr",
            dtype=np.float32,
            ensure_all_finite="allow-nan",
            ensure_min_samples=2 if reset else 1,
        )
        matrix = sparse.csr_array(matrix) if sparse.issparse(matrix) else matrix
        if reset:
            self.normaliser_ = Normaliser.fit(matrix, self.scale)
        return self.normaliser_.apply(matrix)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "predictor_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.target_tags.required = True
        return tags
