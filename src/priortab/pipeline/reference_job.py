"""From a reference job's files and settings to the reference."""

from typing import Any

from priortab.config.references import ReferenceConfig
from priortab.config.training import TrainingConfig
from priortab.data.cohort import Cohort
from priortab.data.dataset import Dataset
from priortab.data.genes import GeneTable
from priortab.prediction.training import TrainingMetadata
from priortab.stages.references import LinedUp, Trained, line_up_reference


def reference_for(inputs: Any, settings: dict[str, Any]) -> LinedUp:
    cohort, genes = (
        Cohort.load(inputs.cohort),
        GeneTable.read(inputs.nomenclature[0]) if inputs.nomenclature else None,
    )
    source = inputs.source[0]
    if settings["other"]:
        other = Cohort.load(source)
        source = Trained(
            other,
            TrainingMetadata.of(
                Dataset.load(inputs.source[1]), other, TrainingConfig(**settings["other"]), None
            ),
        )

    def own() -> TrainingMetadata:
        return TrainingMetadata.of(
            Dataset.load(inputs.dataset), cohort, TrainingConfig(**settings["own"]), None
        )

    return line_up_reference(ReferenceConfig(**settings["reference"]), source, cohort, own, genes)
