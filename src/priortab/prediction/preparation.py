"""A new cohort's matrices, aligned with the model and passed through the guards."""

from dataclasses import replace

import numpy as np
import pandas as pd

from priortab.config.predictions import PredictOptions
from priortab.errors import InputError, listing
from priortab.models.bundle import Bundle
from priortab.prediction.alignment import Aligned, align
from priortab.prediction.cohort import NewCohort, Notes
from priortab.prediction.guards import check_contrast, check_platform, contrast
from priortab.prediction.training import Training


def prepare(
    bundle: Bundle, training: Training, cohort: NewCohort, options: PredictOptions
) -> tuple[list[Aligned], pd.DataFrame]:
    """Each modality, and the `coverage` and `unusual` of the samples that have values in the first."""
    notes, samples = cohort.notes, cohort.sheet.index
    taken = np.zeros(len(bundle.features), bool)
    for member in bundle.members.values():
        taken[member.predictor.preprocessor.columns] = True
    modalities: list[Aligned] = []
    present, total, unusual = np.zeros(len(samples)), 0, np.zeros(len(samples), bool)
    for name, given in cohort.matrices.items():
        needed = taken[bundle.features["modality"] == name] & (training.platforms[name].std > 0)
        aligned = align(given, list(samples), training, name, needed, options, notes)
        count, is_unusual = _inspect(aligned, needed, samples, options, notes)
        is_empty = (count == 0) & needed.any()
        if not modalities:
            kept = ~is_empty
        if is_empty.any():
            fate = "scored without it" if modalities else "left out"
            notes.warn(f"{given.matrix.origin} has no values for {listing(samples[is_empty])}: {fate}")
        modalities.append(aligned)
        present, total, unusual = present + count, total + needed.sum(), unusual | is_unusual
    checks = pd.DataFrame({"coverage": present / total if total else 1.0, "unusual": unusual}, index=samples)
    return [replace(each, rows=each.rows[kept]) for each in modalities], checks[kept].copy()


def _inspect(
    aligned: Aligned, needed: np.ndarray, samples: pd.Index, options: PredictOptions, notes: Notes
) -> tuple[np.ndarray, np.ndarray]:
    """For each sample, how many of the `needed` features have a value, and whether it is unusual."""
    platform, origin, least = aligned.platform, aligned.matrix.origin, options.min_coverage / 2
    parts = [
        (np.isfinite(block[:, needed]).sum(axis=1), platform.distance(block), contrast(block, platform))
        for block in aligned.blocks()
    ]
    count, distance, slopes = map(np.concatenate, zip(*parts, strict=True))
    if needed.any() and not count.any():
        raise InputError(f"{origin} has no values for the model's features; check the file")
    if len(patchy := samples[(count > 0) & (count < least * needed.sum())]):
        raise InputError(
            f"{origin}: under {least:.0%} of the model's features have a value in {listing(patchy)}; "
            "remove those samples, or lower --min-coverage (`min_coverage`)"
        )
    if aligned.own is not None or not needed.any():
        return count, np.zeros(len(samples), bool)
    check = platform, origin, options.tolerance, notes
    unusual = check_platform(distance, samples.to_numpy(), *check)
    check_contrast(slopes, *check)
    return count, unusual
