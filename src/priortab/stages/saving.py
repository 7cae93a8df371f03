"""The model that is kept: a variant fitted on all samples."""

from priortab.data.splits import Split
from priortab.evaluation.fitting import Fitter
from priortab.models.bundle import Bundle
from priortab.prediction.saved import SavedModel
from priortab.prediction.training import Training


def final_model(fitter: Fitter, split: Split, training: Training) -> SavedModel:
    """`split` is the final one, on which any choice is made."""
    if source := fitter.variant.start_from:
        training = training.remembering(Training.load(source))
    return SavedModel(Bundle.of(fitter.name, fitter.refit(split), fitter.cohort), training)
