"""Simulated classes whose informative features are known, as in section 4.2 of the sTabNet paper."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

from priortab.config.datasets import SimulationDataset
from priortab.data.assembly import Modality, assemble
from priortab.data.dataset import Dataset
from priortab.data.genes import GeneTable
from priortab.io.account import ProcessingLog
from priortab.io.matrix import Matrix


def read(config: SimulationDataset, sources: Mapping[str, str], genes: GeneTable | None) -> Dataset:
    """Simulate a dataset. Only `features["informative"]` tells which features carry the signal."""
    n_features = config.informative + config.noise
    values, labels = make_classification(
        config.samples,
        n_features,
        n_informative=config.informative,
        n_redundant=0,
        n_classes=config.classes,
        class_sep=config.separation,
        shuffle=False,
        random_state=config.seed,
    )
    random = np.random.default_rng(config.seed)
    rows, columns = random.permutation(config.samples), random.permutation(n_features)
    ids = [f"sample{number}" for number in range(1, config.samples + 1)]
    names = pd.DataFrame({"feature": [f"x{number}" for number in range(1, n_features + 1)]})
    matrix = Matrix(values[np.ix_(rows, columns)].astype(np.float32), ids, names, config.origin)
    samples = pd.DataFrame({"label": labels[rows].astype(str)}, index=ids, dtype=object)
    dataset = assemble({"features": Modality(matrix, "as_is")}, samples, None, config, genes, ProcessingLog())
    dataset.features["informative"] = columns < config.informative
    return dataset
