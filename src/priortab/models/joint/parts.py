"""The linear models that the joint model blends: a ridge on each view, and each reference's own score."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from priortab.models.joint.settings import JointSettings
from priortab.models.joint.sharing import SHARED, Ridges, digest_inputs
from priortab.models.joint.views import WITHOUT_PRIOR, View, Views
from priortab.models.solver import principal_axes
from priortab.priors.references import PREFIX, Reference

# Before any data, these views count half as much as each other one, and a list of genes twice as much.
VIEW_PRIORS = {"graph": 0.5, "sets": 0.5}
LIST_PRIOR = 2.0
VIEW_FIRMNESS = 4.0  # the gamma priors' shapes, summed over the views
REFERENCE_FIRMNESS = 2.0  # and over the references
# Many small effects carry best to another platform, and a few cohorts say less of that than their rows would suggest.
POOLED_PRIORS, POOLED_FIRMNESS = VIEW_PRIORS | {"plain": 4.0}, 20.0
MIN_COHERENCE = 0.2


@dataclass(frozen=True)
class Part:
    weights: np.ndarray  # (features, columns of the response table)
    held_out: np.ndarray  # (samples, columns): scores from fits that had not seen the sample
    expected: float  # the prior mean of its weight in the blend
    firmness: float


def fit_parts(
    views: Views,
    table: np.ndarray,
    covariates: np.ndarray,
    folds: np.ndarray,
    settings: JointSettings,
    top_features: int | None,
) -> dict[str, Part]:
    """Fit every part. All that looks at the outcome, `top_features` included, is redone in each inner fold."""
    shared, key = SHARED.get(), b""
    if shared:
        arrays = [views.profiles, views.std, views.prior.modality, table, covariates, folds]
        key = digest_inputs(arrays, (settings, top_features, views.is_pooled))
    known = shared.fitted.get(key, {}) if shared else {}
    views = replace(views, skipped=frozenset(known))
    ridges, kept, narrowed = _fit_ridges(views, table, covariates, folds, settings, top_features)
    # The order is that of a fit with nothing shared, so that the blend rounds alike.
    ridges = dict(sorted((known | ridges).items(), key=lambda item: WITHOUT_PRIOR.get(item[0], 0)))
    if shared:
        shared.add(key, {name: ridge for name, ridge in ridges.items() if name in WITHOUT_PRIOR})

    view_priors, firmness = (
        (POOLED_PRIORS, POOLED_FIRMNESS) if views.is_pooled else (VIEW_PRIORS, VIEW_FIRMNESS)
    )
    priors = {name: LIST_PRIOR if name.startswith(PREFIX) else view_priors.get(name, 1.0) for name in ridges}
    shares = {name: prior / sum(priors.values()) for name, prior in priors.items()}
    parts = {name: Part(*ridges[name], share, firmness * share) for name, share in shares.items()}
    if settings.learn_from == "cohort":
        return parts
    references = [reference for reference in narrowed.prior.references if reference.directed]
    for reference in references:
        effects = np.zeros((len(views.std), table.shape[1]), np.float32)
        effects[kept] = _scaled_effects(reference, narrowed.profiles, table)
        scores, share = views.profiles @ effects, 1 / len(references)
        if settings.learn_from == "references":  # they keep their prior shares
            parts[reference.key] = Part(effects, scores, share, 1e4)
        else:
            chance = max(_chance_of_right_sign(scores, table), 1e-4)
            parts[reference.key] = Part(effects, scores, share * chance, REFERENCE_FIRMNESS * share)
    return parts


def _fit_ridges(
    views: Views,
    table: np.ndarray,
    covariates: np.ndarray,
    folds: np.ndarray,
    settings: JointSettings,
    top_features: int | None,
) -> tuple[Ridges, np.ndarray, Views]:
    """Fit a ridge on each view. Also return the features that the fit on all samples kept, and their views."""
    held_out: dict[str, np.ndarray] = {}
    weights = {}
    kept, narrowed = np.arange(len(views.std)), views
    has_modalities = views.prior.modality.any()
    fixed = {} if top_features or has_modalities else _fixed_views(views, settings)
    for fold in [-1, *(np.unique(folds) if folds.any() else [])]:  # no sample is in fold -1
        samples, left = np.flatnonzero(folds != fold), folds == fold
        # Adjusted for covariates on all samples, a fold's residuals would mirror those that are held out.
        side = np.column_stack([np.ones(len(table)), covariates])
        to_axes = principal_axes(side[samples])
        side = side @ to_axes / np.linalg.norm(side[samples] @ to_axes, axis=0)
        response = table[samples] - side[samples] @ (side[samples].T @ table[samples])
        if top_features:
            kept = views.strongest(samples, response, top_features)
            narrowed = views.of_features(kept)
        if has_modalities:
            narrowed = narrowed.balanced(samples, response)
        if top_features or has_modalities:
            fixed = _fixed_views(narrowed, settings)
        if fold < 0:
            on_all_samples = kept, narrowed
        attended = {} if settings.learn_from == "references" else narrowed.attended(samples, response)
        for name, view in (fixed | attended).items():
            penalty = settings.penalty * len(samples) if settings.penalty else view.penalty
            if not penalty and (penalty := view.kernel.likeliest_penalty(samples, response, side[samples])):
                fixed[name] = replace(
                    view, penalty=penalty
                )  # the inner folds of a large cohort do not search again
            problem = samples, response, penalty, side[samples]
            held_out.setdefault(name, np.zeros_like(table))
            if fold < 0:
                weights[name] = np.zeros((len(views.std), table.shape[1]), np.float32)
                weights[name][kept] = view.to_features(view.kernel.weights(*problem))
            else:
                scores = view.kernel.scores(*problem)
                held_out[name][left] = scores[left] - side[left] @ (side[samples].T @ scores[samples])
    return {name: (weights[name], held_out[name]) for name in weights}, *on_all_samples


def _fixed_views(views: Views, settings: JointSettings) -> dict[str, View]:
    lists = {} if settings.learn_from == "cohort" else views.listed()
    if settings.learn_from == "references":
        return lists
    return views.fixed(settings.graph_share != 0, settings.set_share != 0) | lists


def _scaled_effects(reference: Reference, profiles: np.ndarray, table: np.ndarray) -> np.ndarray:
    """Scale a reference's effects, so that their scores vary as much as they should explain of `table`.

    The genes of a real signature rise and fall together, so its score varies far more than it would with its genes
    shuffled. Only that excess counts, which needs no label.
    """
    scores = profiles @ reference.effects
    if (variance := scores.var(axis=0).sum()) <= 0:
        return np.zeros_like(reference.effects)
    shuffled = np.square(reference.effects).sum(axis=1) @ profiles.var(axis=0)
    coherence = max(1 - shuffled / variance, MIN_COHERENCE)
    wanted = table[:, reference.effects.any(axis=0)].var(axis=0).sum()
    return reference.effects * np.float32(reference.strength * coherence * np.sqrt(wanted / variance))


def _chance_of_right_sign(scores: np.ndarray, table: np.ndarray) -> float:
    """Estimate the chance that a reference points the right way, from odds of four to one and the samples."""
    agreement = ((scores - scores.mean(axis=0)) * (table - table.mean(axis=0))).sum(axis=1)
    z = agreement.sum() / (np.linalg.norm(agreement) + 1e-12)
    return float(expit(np.log(4) + 2 * z))
