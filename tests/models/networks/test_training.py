from copy import deepcopy
from dataclasses import replace

import numpy as np
import torch

from planted import planted
from priortab.models.networks.optimiser import Adam


def test_adam_takes_the_steps_of_torchs_class():
    ours, x = torch.nn.Sequential(torch.nn.Linear(3, 4), torch.nn.Linear(4, 1)), torch.randn(8, 3)
    theirs, ours[0].adam_epsilon = deepcopy(ours), 0.5
    groups = [{"params": theirs[0].parameters(), "eps": 0.5}, {"params": theirs[1].parameters()}]
    optimisers = Adam(ours, 0.1, 0.2), torch.optim.Adam(groups, 0.1, weight_decay=0.2)
    for _ in range(5):
        theirs.zero_grad()
        for net, optimiser in zip((ours, theirs), optimisers, strict=True):
            net(x).square().sum().backward()
            optimiser.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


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
    rows = replace(cohort.train, treatment_drugs=np.eye(4, dtype=np.float32))
    fitted = cohort.recipe("mlp", epochs=3).fit(rows.take(np.flatnonzero(rows.treatment < 2)), None)
    third, fourth = (fitted.scores(replace(rows, treatment=np.full(len(rows), each))) for each in (2, 3))
    np.testing.assert_array_equal(third, fourth)
