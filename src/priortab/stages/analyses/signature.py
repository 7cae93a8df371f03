"""An experiment's signature: its tables, and a saved model that takes a file of its genes alone."""

from dataclasses import replace

import numpy as np

from priortab.analysis.signature.panel import Panels
from priortab.analysis.signature.selection import select_signature
from priortab.analysis.signature.weights import weights_table
from priortab.config.decisions import DecisionsConfig
from priortab.config.experiments import SIGNATURE
from priortab.data.cohort import Cohort
from priortab.data.profiles import dense
from priortab.data.splits import Split
from priortab.evaluation.decisions.rule import RuleMaker
from priortab.models.bundle import Bundle
from priortab.prediction.fingerprints import Sketcher, bits_for
from priortab.prediction.saved import SavedModel
from priortab.prediction.training import PERCENTILES, Platform, TrainingMetadata
from priortab.stages.stage import Outputs, stage


@stage(
    tables=["signature", "signature_scores"],
    outputs=["signature_bundle"],
    inputs={
        "size": lambda job: job.config.signature if isinstance(job.config.signature, int) else None,
        "by_batch": lambda job: job.config.splits.method == "by_batch",
    },
    when=lambda job: job.config.signature != "none",
    progress=lambda job: "choosing a signature",
    models=["ridge"],
)
def fit_signature(
    cohort: Cohort,
    splits: list[Split],
    training: TrainingMetadata,
    size: int | None,
    by_batch: bool,
    decisions: DecisionsConfig,
) -> Outputs:
    """Cross-validate panels of several sizes, and save one. Without a `size`, the training rows choose it."""
    panels = Panels(cohort, {name: platform.normalisation for name, platform in training.platforms.items()})
    signature = select_signature(panels, splits, size)
    panel, fitted = panels.of(signature.columns), signature.predictor.preprocessor
    assert panel.matrix is not None
    platforms, values = {}, {}
    for name, columns in panel.features.groupby("modality", sort=False).indices.items():
        whole, values[name] = training.platforms[name], dense(panel.matrix[:, columns])
        places = np.searchsorted(panels.columns_of(name), signature.columns[columns])
        platform = replace(whole, used=whole.used[places], mean=fitted.mean[columns], std=fitted.std[columns])
        if whole.is_pooled:
            platform = replace(platform, mean=whole.mean[places], std=whole.std[places])
        if how := panels.reference_genes.get(name):
            levels = np.full(len(whole.names), np.nan)
            levels[whole.used] = how.reference
            platform = replace(platform, normalisation=replace(how, reference=levels))
        platforms[name] = _measured(replace(platform, present=whole.present[places]), values[name])
    platforms = {name: platforms[name] for name in training.platforms if name in platforms}
    first = next(iter(platforms))
    seen = replace(training.fingerprints[0], profiles=_profiles(platforms[first], values[first]))
    centre = float(signature.predictor.scores(panel.rows()).mean()) if cohort.task.is_censored else None
    model = SavedModel(
        Bundle.of(SIGNATURE, signature.predictor, panel),
        replace(training, platforms=platforms, fingerprints=[seen]),
        rule=RuleMaker(cohort, decisions).of_all_rows(signature.fits, centre),
    )
    scores = signature.scores(cohort, splits, by_batch)
    return {
        "signature": weights_table(signature, panels),
        "signature_scores": scores,
        "signature_bundle": model,
    }


def _measured(platform: Platform, values: np.ndarray) -> Platform:
    """Record the training samples' distances in the panel's genes, which scatter far more than those in all genes."""
    distances = platform.distance(values)
    if np.isnan(distances).all():
        return platform
    return replace(platform, distances=np.nanpercentile(distances, PERCENTILES))


def _profiles(platform: Platform, values: np.ndarray) -> np.ndarray:
    """Fingerprint the training samples, unless strangers could agree in so few genes, as in mutations."""
    sketches = Sketcher(platform.used_names, bits_for(len(platform.used)))(platform.z_scores(values))
    distinct = np.unique(sketches, axis=0)
    is_telling = len(distinct) == len(sketches) and np.nan_to_num(values % 1).any()
    return distinct if is_telling else np.zeros((0, 8), np.uint8)
