"""The three kinds of outcome, in scikit-learn's terms."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d

from priortab.api.estimators.base import Estimator
from priortab.errors import InputError
from priortab.tasks.concordance import c_index


class Classifier(ClassifierMixin, Estimator):
    task = "classification"

    def _outcome(self, y: Any) -> pd.DataFrame:
        y = column_or_1d(y, warn=True)
        if pd.isna(y).any():
            raise InputError("y has missing labels (NaN); leave those samples out")
        check_classification_targets(y)
        self.classes_, target = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("y has one class; a classifier needs at least two")
        return pd.DataFrame({"target": target})

    def predict(self, X: Any) -> np.ndarray:
        """Predict the likeliest class of each sample.

        Parameters
        ----------
        X : DataFrame, array or sparse matrix of shape (n_samples, n_features)
            A DataFrame's columns are taken by name, in any order.

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        likeliest = self._scores(X).argmax(axis=1)
        return self.classes_[likeliest]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Predict the probability of each class.

        Parameters
        ----------
        X : DataFrame, array or sparse matrix of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            In the order of `classes_`.
        """
        scores = self._scores(X).astype(float)
        return self.predictor_.recipe.task.predictions(scores)

    def decision_function(self, X: Any) -> np.ndarray:
        """Return the logits.

        Parameters
        ----------
        X : DataFrame, array or sparse matrix of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_classes) or (n_samples,)
            For two classes, the log odds of the second.
        """
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores


class Regressor(RegressorMixin, Estimator):
    task = "regression"

    def _outcome(self, y: Any) -> pd.DataFrame:
        target = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=float, input_name="y")
        return pd.DataFrame({"target": target})

    def predict(self, X: Any) -> np.ndarray:
        """Predict each sample's value, in the units of `y`.

        Parameters
        ----------
        X : DataFrame, array or sparse matrix of shape (n_samples, n_features)
            A DataFrame's columns are taken by name, in any order.

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        return self._scores(X)[:, 0]


class SurvivalEstimator(Estimator):
    task = "survival"

    def _outcome(self, y: Any) -> pd.DataFrame:
        outcome = pd.DataFrame(_time_and_event(y), columns=["target", "event"])
        if not outcome["event"].any():
            raise InputError(
                "y has no event, so there is nothing to learn; check that 1 or True marks an event"
            )
        return outcome

    def predict(self, X: Any) -> np.ndarray:
        """Predict each sample's risk: its log relative hazard, so higher means an earlier event.

        Parameters
        ----------
        X : DataFrame, array or sparse matrix of shape (n_samples, n_features)
            A DataFrame's columns are taken by name, in any order.

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        return self._scores(X)[:, 0]

    def score(self, X: Any, y: Any) -> float:
        """Compute Harrell's concordance index.

        Parameters
        ----------
        X, y
            As for `fit`.

        Returns
        -------
        float
            1 for a perfect order of the risks, and 0.5 for a random one.
        """
        return c_index(_time_and_event(y), self.predict(X))


def _time_and_event(y: Any) -> np.ndarray:
    """Convert two columns, or scikit-survival's structured array with event first, to (samples, 2)."""
    table = pd.DataFrame(y)
    if table.shape[1] == 2 and table.dtypes.iloc[0] == np.dtype(bool):
        table = table.iloc[:, ::-1]
    target = check_array(table, dtype=float, input_name="y")
    if target.shape[1] != 2 or not np.isin(target[:, 1], (0, 1)).all() or (target[:, 0] < 0).any():
        raise InputError(
            "y must have two columns, a time that is not negative and then an event of 0 or 1; "
            "or give scikit-survival's structured array"
        )
    return target
