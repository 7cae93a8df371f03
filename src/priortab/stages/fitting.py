"""The stages that fit models on the splits."""

import numpy as np

from priortab.config.experiments import SearchConfig
from priortab.config.variants import Variant
from priortab.data.cohort import Cohort
from priortab.data.splits import Split
from priortab.evaluation.ensemble import ensemble_fits
from priortab.evaluation.fits import Fit
from priortab.evaluation.fitting import Fitter
from priortab.models.bundle import Bundle
from priortab.priors.prior import PriorArrays
from priortab.stages.plan import Job
from priortab.stages.stage import Outputs, stage


def make_fitter(
    cohort: Cohort,
    name: str,
    variant: Variant,
    prior: str,
    arrays: list[PriorArrays],
    search: SearchConfig,
    new_treatments: bool,
    source: Bundle | None,
) -> Fitter:
    """Set up the fits of one variant. The runner then adds what changes no result, such as the device."""
    prior_arrays = {key: array for group in arrays for key, array in group.items()}
    return Fitter(cohort, name, variant, prior, prior_arrays, search, new_treatments, source=source)


def _needs_inner_fits(job: Job) -> bool:
    """Test whether inner fits must be added. With its settings given or searched, a model makes none itself."""
    return job.decides_from_fits and bool(job.variant_config.settings or job.searches)


@stage(
    outputs=["fits"],
    inputs={
        "is_ranked": lambda job: job.variant in job.ranked and job.prior != "shuffled",
        "needs_inner_fits": _needs_inner_fits,
    },
    progress=lambda job: (
        f"fitting {job.variant}" + (" with a shuffled prior" if job.prior == "shuffled" else "")
    ),
)
def fit(
    fitter: Fitter, part_splits: list[Split], seeds: int, is_ranked: bool, needs_inner_fits: bool
) -> Outputs:
    """Search, fit and predict held-out rows, for one variant and prior."""
    fits = []
    for split in part_splits:
        for fitted in fitter.fit_split(split, seeds, is_ranked):
            if needs_inner_fits and not len(fitted.arrays["validation_rows"]):
                fitted.arrays.update(_inner_scores(fitter, split, fitted))
            fits.append(fitted)
    return {"fits": fits}


def _inner_scores(fitter: Fitter, split: Split, fitted: Fit) -> dict[str, np.ndarray]:
    """Score the validation rows with the same settings fitted without them, for a cut-off or a baseline hazard."""
    recipe = fitter.recipe(split, fitted.seed).with_settings(fitted.record["settings"])
    scores = recipe.fit(fitter.rows.take(split.train), None).scores(fitter.rows.take(split.validation))
    return {"inner_rows": split.validation, "inner_scores": scores}


@stage(outputs=["ensemble_fits"], inputs={"member_fits": lambda job: job.fits(job.members)})
def weigh_ensemble(cohort: Cohort, member_fits: list[Fit]) -> Outputs:
    """Weigh the other models on each split's validation rows."""
    return {"ensemble_fits": ensemble_fits(cohort, member_fits)}
