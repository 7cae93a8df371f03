"""Classification: the outcome is one of two or more classes."""

import numpy as np
import scipy  # loads scipy.special on first use, which reading a config does not need

from priortab.tasks.base import Task, Wording

CLASSIFICATION_WORDING = Wording(
    loss="cross-entropy",
    naive="the class frequencies",
    naive_by_treatment="the class frequencies of each treatment",
    score="The probability of {positive} is 1 / (1 + exp(\N{MINUS SIGN}score)).",
    selectivity_unit="log odds",
    tested_outcome="the class",
    rising='in "{positive}"',
    mistake="the model gave a wrong class a chance of {chance:.0%} or more",
)


class Classification(Task):
    """Scores are logits, one a class. With two classes, the second is the positive one."""

    name = "classification"
    metrics = ("auroc", "auprc", "accuracy", "balanced_accuracy", "macro_f1")
    config_keys = ("positive", "classes", "min_class_size", "cutoff")
    xgboost_objective = "binary:logistic"
    has_classes = True

    def loss(self, scores: np.ndarray, target: np.ndarray) -> tuple[float, np.ndarray]:
        # SciPy's log_softmax takes longer to check its arguments than a batch takes to score.
        logs, rows = scores - scores.max(axis=1, keepdims=True), np.arange(len(target))
        logs -= np.log(np.exp(logs).sum(axis=1, keepdims=True))
        gradient = np.exp(logs)
        gradient[rows, target] -= 1
        return float(-logs[rows, target].mean()), gradient / len(target)

    def curvature(self, scores: np.ndarray, target: np.ndarray, directions: np.ndarray) -> np.ndarray:
        shares = scipy.special.softmax(scores, axis=1)
        return shares[:, :, None] / len(target) * (directions - shares[:, None, :] @ directions)

    def naive_scores(self, target: np.ndarray, treatment: np.ndarray, treatments: int) -> np.ndarray:
        counts = np.zeros((treatments, self.outputs))
        np.add.at(counts, (treatment, target), 1)
        # One pseudo-row at the overall frequencies keeps a class that a treatment never showed possible.
        counts += np.maximum(counts.sum(axis=0), 0.5) / len(target)
        return np.log(counts / counts.sum(axis=1, keepdims=True))

    def predictions(self, scores: np.ndarray) -> np.ndarray:
        return scipy.special.softmax(scores, axis=1)

    def strata(self, target: np.ndarray) -> np.ndarray:
        return target
