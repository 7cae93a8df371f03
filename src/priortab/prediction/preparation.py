"""A new cohort's matrices, aligned with the model and passed through the guards."""

from dataclasses import replace

import numpy as np
import pandas as pd

from priortab.config.predictions import PredictOptions
from priortab.errors import InputError
from priortab.models.bundle import Bundle
from priortab.prediction.alignment import Aligned, align, check_normalisable
from priortab.prediction.cohort import NewCohort, Notes
from priortab.prediction.coverage import Coverage, check_cohort, check_samples
from priortab.prediction.guards import check_contrast, check_key_features, check_platform, contrast
from priortab.prediction.panel import sequenced
from priortab.prediction.training import TrainingMetadata


def prepare(
    bundle: Bundle, training: TrainingMetadata, cohort: NewCohort, options: PredictOptions
) -> tuple[list[Aligned], pd.DataFrame]:
    """Each modality, and the `coverage` and `unusual` of the samples that can be scored."""
    notes, samples = cohort.notes, cohort.sheet.index
    if options.panel and all(given.matrix.layout != "MAF" for given in cohort.matrices.values()):
        raise InputError("--panel (`panel`) is for a MAF file, and none was given; leave it out")
    modalities, parts = [], []
    for name, given in cohort.matrices.items():
        reliance = bundle.reliance[bundle.features["modality"] == name]
        aligned = align(given, list(samples), training, name, options, notes)
        if given.matrix.layout == "MAF":
            unmutated = sequenced(aligned, reliance, options.panel, training, notes)
            aligned = replace(aligned, unmutated=unmutated, is_panel_known=bool(options.panel))
        modalities.append(aligned)
        parts.append(Coverage.of(aligned, reliance))
    check_cohort(parts, options.min_coverage, notes)
    checks = check_samples(parts, samples, options.min_coverage, notes)
    kept = checks.pop("kept").to_numpy()
    for aligned, part in zip(modalities, parts, strict=True):
        if part.reliance.any():
            check_normalisable(aligned, samples, options.min_coverage)
            checks["unusual"] |= _check_values(aligned, part.reliance, samples, options.tolerance, notes)
    return [replace(each, rows=each.rows[kept]) for each in modalities], checks[kept].copy()


def _check_values(
    aligned: Aligned, reliance: np.ndarray, samples: pd.Index, tolerance: float, notes: Notes
) -> np.ndarray:
    """Refuse values from another platform. Returns which samples are unusual."""
    platform, origin = aligned.platform, aligned.matrix.origin
    if aligned.own is not None or platform.normalisation.scale == "mutations":
        return np.zeros(len(samples), bool)
    parts = [
        (platform.distance(block), platform.distance(block, reliance), contrast(block, platform))
        for block in aligned.blocks()
    ]
    distance, weighted, slopes = map(np.concatenate, zip(*parts, strict=True))
    unusual = check_platform(distance, samples.to_numpy(), platform, origin, tolerance, notes)
    check_contrast(slopes, platform, origin, tolerance, notes)
    check_key_features(weighted, origin, tolerance)
    return unusual
