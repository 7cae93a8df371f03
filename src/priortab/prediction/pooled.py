"""Scoring with a model of several cohorts, which reads a new cohort as it read each of its own."""

import numpy as np

from priortab.config.predictions import PredictOptions
from priortab.data.inspection import scale_of_samples
from priortab.errors import InputError
from priortab.models.bundle import Bundle
from priortab.prediction.cohort import NewCohort
from priortab.prediction.training import TrainingMetadata


def as_model_needs(
    options: PredictOptions, cohort: NewCohort, bundle: Bundle, training: TrainingMetadata
) -> PredictOptions:
    """Return the options to score with. A model of several cohorts has no platform, so it standardises or ranks.

    For such a model, this also gives each of the cohort's matrices the scale that it appears to have, if it has none.
    """
    if options.ranks:
        return options
    if any(platform.is_pooled for platform in training.platforms.values()):
        cohort.scales = {
            name: cohort.scales.get(name)
            or scale_of_samples(
                matrix, np.ones(len(matrix.samples), bool), training.config.identifiers_of(name)
            )
            for name, matrix in cohort.matrices.items()
        }
        return options.model_copy(update={"standardise": options.standardise or bool(bundle.reliance.any())})
    for key in ("prevalence", "mean_outcome"):
        if getattr(options, key) is not None and not options.standardise:
            raise InputError(f"{key} is for a standardised cohort; add --standardise (`standardise`)")
    return options
