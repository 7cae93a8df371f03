"""How a reference agrees with the cohort: backwards, or more closely than another study could.

A cohort's z statistic for a gene is the true effect plus sampling noise. Another study can at best know the true
effects, so it must miss the cohort's statistics by at least that noise. One computed on this cohort shares the
noise too, even among genes with no effect.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import chdtri, ndtri, stdtr

from priortab.data.cohort import Cohort
from priortab.data.profiles import Profiles, moments
from priortab.errors import listing
from priortab.findings import Finding
from priortab.priors.effect_tables import sides_of
from priortab.priors.references import Reference

MAX_VALUES = 2**24  # of the matrix that are looked at
MIN_FEATURES = 2000  # however many the samples
MIN_TABLE, MIN_LIST = 30, 5  # genes
MAX_COMPONENTS = 10
MIN_NOISE_LEFT = 0.75  # an independent study leaves 1 or more, on average
FALSE_ALARM_RATE, GENES_PER_DF = 1e-4, 3  # for a short table, whose genes are correlated
DRAWS = 200
MAX_BACKWARDS_P_VALUE = 0.005


@dataclass(frozen=True)
class Evidence:
    """The cohort's statistics along a reference's direction, for the reference's genes and some others.

    columns: (genes,) positions among the cohort's features.
    effects: (genes,) the reference's.
    z: (genes,) each gene's score statistic, over its residual standard deviation.
    noise: (groups, genes) each group's part of the sampling error of `z`.
    std: (genes,) residual standard deviations, which turn `z` into a fold change.
    score, outcome: (groups,) the reference's weighted sum of the genes, and the residuals of the naive model.
    """

    columns: np.ndarray
    effects: np.ndarray
    z: np.ndarray
    noise: np.ndarray
    std: np.ndarray
    score: np.ndarray
    outcome: np.ndarray

    @classmethod
    def of(cls, reference: Reference, cohort: Cohort) -> "Evidence":
        assert cohort.matrix is not None
        samples, first_rows, sample = np.unique(
            cohort.table["position"], return_index=True, return_inverse=True
        )
        effects, outcome = _contrast(reference, cohort)
        outcome = np.bincount(sample, outcome) / np.bincount(sample)
        outcome -= outcome.mean()
        outcome /= np.linalg.norm(outcome).clip(min=1e-12)

        mean, std = moments(cohort.matrix, samples)
        columns = _some_columns(effects, std > 0, max(MAX_VALUES // len(samples), MIN_FEATURES))
        values = Profiles(cohort.matrix, columns, mean[columns], std[columns])[samples].astype(float)
        values -= values.mean(axis=0)
        slopes = outcome @ values
        residuals = values - np.outer(outcome, slopes)
        spread = residuals.std(axis=0).clip(min=1e-3)

        group = pd.factorize(cohort.table["group"].iloc[first_rows])[0]
        by_group = sparse.csr_array((np.ones(len(samples)), (group, np.arange(len(samples)))))
        noise = by_group @ (outcome[:, None] * residuals / spread)
        effects, sizes = effects[columns], np.bincount(group)
        score, outcome = (by_group @ by_sample / sizes for by_sample in (values @ effects, outcome))
        return cls(columns, effects, slopes / spread, noise, spread * std[columns], score, outcome)


def check_reference(reference: Reference, cohort: Cohort, knows_samples: bool = False) -> list[Finding]:
    """Return at most one finding: the reference seems computed on this cohort, or it points the wrong way.

    A cohort or saved model `knows_samples`, which were compared with this cohort's one by one.
    """
    evidence = Evidence.of(reference, cohort)
    finding = None
    if not knows_samples:
        finding = _computed_on_cohort(reference.name, evidence) or _computed_on_one_cohort(reference, cohort)
    finding = finding or _points_backwards(reference, cohort, evidence, knows_samples)
    return [finding] if finding else []


def _computed_on_one_cohort(reference: Reference, cohort: Cohort) -> Finding | None:
    """Check each of several cohorts by itself, as the others would hide its noise, and each is tested on."""
    for name in cohort.cohorts:
        table = cohort.table[cohort.table["cohort"] == name].reset_index(drop=True)
        evidence = Evidence.of(reference, replace(cohort, table=table))
        if finding := _computed_on_cohort(reference.name, evidence, f'the cohort "{name}"'):
            return finding
    return None


def _computed_on_cohort(name: str, evidence: Evidence, cohort_name: str = "this cohort") -> Finding | None:
    remedy = "remove it, or use a study of other patients"
    df = max(np.count_nonzero(evidence.effects) / GENES_PER_DF, 1)
    least_by_chance = chdtri(df, 1 - FALSE_ALARM_RATE) / df
    if (noise_left := share_of_noise_left(evidence)) < min(MIN_NOISE_LEFT, least_by_chance):
        measured = (
            f'the reference "{name}" seems computed on {cohort_name}, which would inflate the scores: it reproduces '
            f"{1 - noise_left:.0%} of the cohort's sampling noise, which no other study could know"
        )
        return Finding("own_reference", measured, remedy, [name])
    if (overlap := excess_overlap(evidence)) is not None:
        measured = (
            f'the reference "{name}" seems chosen on {cohort_name}, which would inflate the scores: {overlap:.0%} of '
            "its genes are the cohort's own top genes, more than sampling noise lets another study match"
        )
        return Finding("own_reference", measured, remedy, [name])
    return None


def _points_backwards(
    reference: Reference, cohort: Cohort, evidence: Evidence, knows_samples: bool
) -> Finding | None:
    """Report a reference whose score clearly falls as the outcome rises."""
    df_resid = len(evidence.score) - 2
    if not reference.directed or df_resid < 1 or not evidence.score.std() * evidence.outcome.std():
        return None
    correlation = np.corrcoef(evidence.score, evidence.outcome)[0, 1]
    p_value = float(stdtr(df_resid, correlation * np.sqrt(df_resid / max(1 - correlation**2, 1e-12))))
    if p_value > MAX_BACKWARDS_P_VALUE:
        return None
    if knows_samples:
        remedy = "check that its outcome is coded as this cohort's is"
    else:
        remedy = f"set its `higher_in` to where its positive effects are higher: {listing(sides_of(cohort))}"
    measured = (
        f'the reference "{reference.name}" points backwards, so the model cannot use it: its score has a '
        f"correlation of {correlation:.2f} with what it should predict"
    )
    return Finding("reversed_reference", measured, remedy, [reference.name], p_value)


def share_of_noise_left(evidence: Evidence) -> float:
    """Return what a table's effects leave unexplained of the cohort's statistics, as a share of their sampling noise.

    The noise's leading components are set aside. Genes share them, so another study may match them by luck.
    """
    size = np.abs(evidence.effects)
    genes = (size > 0) & (size < size.max(initial=0))  # the largest were capped, and a list's are all equal
    if genes.sum() < MIN_TABLE or len(np.unique(size[genes])) < MIN_TABLE / 2:
        return np.inf
    effects = np.sign(evidence.effects[genes]) * np.sqrt(size[genes])  # as the table had them
    normal_scores = ndtri(pd.Series(effects).rank().to_numpy() / (len(effects) + 1))
    noise, z = evidence.noise[:, genes], evidence.z[genes]
    count = min(MAX_COMPONENTS, len(noise) // 4, len(effects) // 10)
    components = _leading_components(noise, count)
    forms = [np.ones(len(z)), effects, np.sign(effects), effects / evidence.std[genes], normal_scores]
    basis = np.linalg.qr(np.column_stack([*forms, *components]))[0]
    unexplained = z @ z - np.square(z @ basis).sum()
    return float(unexplained / max(np.square(noise).sum() - np.square(noise @ basis).sum(), 1e-12))


def excess_overlap(evidence: Evidence) -> float | None:
    """Return the share of a list's genes that top the cohort's ranking, if no independent list could have so many.

    The bar is a list that knows the truth. Taking the cohort's statistics as the truth, and adding their sampling
    noise once more, shows how much of such a list would stay on top.
    """
    listed = evidence.effects != 0
    if not MIN_LIST <= (count := int(listed.sum())) <= len(listed) / 2:
        return None
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (DRAWS, len(evidence.noise)))
    z = np.vstack([evidence.z, evidence.z + signs @ evidence.noise]).astype(np.float32)
    lean = np.sign(evidence.z[listed].mean())
    # Rank by p-value, in one direction, and by fold change.
    for ranking in (np.abs(z), lean * z, np.abs(z) * evidence.std):
        is_top = ranking >= np.partition(ranking, -count, axis=1)[:, [-count]]
        overlap, attainable = is_top[0, listed].sum(), is_top[1:, is_top[0]].sum(axis=1).max()
        if overlap > attainable:
            return overlap / count
    return None


def _contrast(reference: Reference, cohort: Cohort) -> tuple[np.ndarray, np.ndarray]:
    """Return the reference's (features,) effects and the (rows,) outcome along its main direction.

    A table of several classes or treatments has one direction, such as one class against the rest.
    """
    task, treatment = cohort.task, cohort.treatment
    naive = task.naive_scores(cohort.target, treatment, max(len(cohort.treatments), 1))[treatment]
    residuals, effects = task.residuals(naive, cohort.target), reference.effects.astype(float)
    if not reference.directed:
        return effects[:, 0], residuals[:, 0]
    direction = _leading_components(effects, 1)[0]
    return effects @ direction, (residuals * direction.reshape(-1, residuals.shape[1])[treatment]).sum(axis=1)


def _leading_components(matrix: np.ndarray, count: int) -> np.ndarray:
    """Return the (count, columns) leading right singular vectors."""
    from sklearn.utils.extmath import randomized_svd

    return randomized_svd(matrix, count, random_state=0)[2] if count else matrix[:0]


def _some_columns(effects: np.ndarray, varies: np.ndarray, most: int) -> np.ndarray:
    """Choose at most so many varying features at random, up to half of them among the reference's."""
    order = np.random.default_rng(0).permutation(np.flatnonzero(varies))
    preferred = order[effects[order] != 0][: most // 2]
    return np.sort(np.r_[preferred, order[~np.isin(order, preferred)]][:most])
