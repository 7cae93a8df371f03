"""One order for the features of several modalities.

The luckiest of 20,000 features can outrank real effects among 30. So a feature's evidence is joined by the odds that
a feature of its modality has an effect, as in a local false discovery rate with separate classes.
"""

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from priortab.analysis.genes.ranking import Ranking

EFFECT_VARIANCE = 5.0  # of a z statistic under an effect, where it is 1 without
PRIOR_FEATURES = 10  # so many features with the overall share of effects join each modality
STEPS = 30


def with_modality_odds(ranking: Ranking, modalities: list[slice]) -> Ranking:
    """Lower each modality's evidence by how much rarer effects are in it than in the richest. The shares come by EM."""
    slope = (1 - 1 / EFFECT_VARIANCE) / 2
    evidence = ranking.evidence.max(axis=0)
    log_factors = [slope * evidence[columns] - np.log(EFFECT_VARIANCE) / 2 for columns in modalities]
    sizes = np.array([np.isfinite(factors).sum() for factors in log_factors])
    log_odds = np.full(len(modalities), logit(0.01))
    for _ in range(STEPS):
        effects = np.array(
            [expit(factors + odds).sum() for factors, odds in zip(log_factors, log_odds, strict=True)]
        )
        overall = (effects.sum() + 1) / (sizes.sum() + 2)
        log_odds = logit((effects + PRIOR_FEATURES * overall) / (sizes + PRIOR_FEATURES))
    shifted = ranking.evidence.copy()
    for columns, odds in zip(modalities, log_odds, strict=True):
        shifted[:, columns] += (odds - log_odds.max()) / slope
    return replace(ranking, evidence=shifted)
