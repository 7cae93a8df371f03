"""Each network beats its shuffled control, on average over preset seeds, where the signal needs its prior."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from cohorts import cohort_of, fitter_of
from planted import MODULE, module_prior
from priortab.data.splits import Split


def gain(model, simulate, **settings):
    """Real minus shuffled, in held-out Pearson."""
    scores = []
    for seed in range(3):
        rng = np.random.default_rng(seed)
        matrix, target, prior = simulate(rng)
        split = Split(0, *np.split(np.arange(len(target)), [len(target) // 2, len(target) * 7 // 10]))
        for kind in ("real", "shuffled"):
            (fit,) = fitter_of(cohort_of(matrix, target), model, vars(prior), kind, **settings).fit_split(
                split
            )
            scores.append(np.corrcoef(fit.arrays["test_scores"][:, 0], target[split.test])[0, 1])
    return np.mean(scores[::2]) - np.mean(scores[1::2])


def test_plato_gains_where_neighbours_in_the_graph_share_an_effect():
    def simulate(rng):
        module, matrix = np.arange(600) // 100, rng.normal(size=(200, 600))
        prior = module_prior(module, 0, rng)
        chains = sparse.csr_array(sparse.tril(sparse.triu(prior.neighbours, -1), 1))
        return matrix, matrix @ rng.normal(size=6)[module], replace(prior, neighbours=chains)

    assert gain("plato", simulate, epochs=40) > 0.3


def test_stabnet_gains_where_the_outcome_bends_sharply_within_sets():
    def simulate(rng):
        matrix = rng.normal(size=(800, 20 * MODULE))
        sums = matrix.reshape(800, 20, MODULE).sum(axis=2)
        return (
            matrix,
            np.maximum(sums[:, :4] - 1, 0).sum(axis=1),
            module_prior(np.arange(120) // MODULE, 0, rng),
        )

    assert (
        gain("stabnet", simulate, epochs=40, batch_size=64, learning_rate=0.01, unit_activation="relu") > 0.02
    )
