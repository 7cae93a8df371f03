from dataclasses import replace

import numpy as np
import torch

from planted import planted


def test_averaging_keeps_a_weighted_mean_of_the_unaveraged_path():
    cohort = planted("regression")

    def head(epochs, averaging):
        recipe = cohort.recipe("mlp", epochs=epochs, batch_size=999, averaging=averaging, learning_rate=0.01)
        return recipe.fit(cohort.train, None).model.net.head.weight.detach()

    # Step k counts as k (k + 1) (k + 2): 6, 24 and 60.
    expected = (6 * head(1, False) + 24 * head(2, False) + 60 * head(3, False)) / 90
    torch.testing.assert_close(head(3, True), expected)


def test_drugs_that_training_never_saw_and_the_graph_lacks_are_scored_alike():
    cohort = planted("regression", treatments=4)
    cohort = replace(cohort, prior=replace(cohort.prior, drug_embedding=None))
    rows = replace(cohort.train, agents=np.eye(4, dtype=np.float32))
    fitted = cohort.recipe("mlp", epochs=3).fit(rows.take(np.flatnonzero(rows.treatment < 2)), None)
    third, fourth = (fitted.scores(replace(rows, treatment=np.full(len(rows), each))) for each in (2, 3))
    np.testing.assert_array_equal(third, fourth)
