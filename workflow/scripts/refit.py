from pathlib import Path

from priortab.config.training import TrainingConfig
from priortab.data.dataset import Dataset
from priortab.data.genes import GeneTable
from priortab.data.splits import load_splits
from priortab.evaluation.fits import load_fits
from priortab.pipeline.fit_job import fitter_for
from priortab.pipeline.job import job
from priortab.prediction.training import FOLDER, TrainingMetadata
from priortab.stages.saving import final_model

with job(snakemake.log[0], snakemake.threads):
    given, fitter = snakemake.input, fitter_for(snakemake.input, snakemake.params, snakemake.resources)
    genes = GeneTable.read(given.nomenclature[0]) if given.nomenclature else None
    earlier = [TrainingMetadata.load(folder) for folder in given.references if Path(folder, FOLDER).exists()]
    training = TrainingMetadata.of(
        Dataset.load(given.dataset), fitter.cohort, TrainingConfig(**snakemake.params.about), genes
    )
    split, fits = load_splits(given.splits)[0], load_fits(given.fits)
    model = final_model(fitter, split, training.remembering(*earlier), fits, snakemake.params.decisions)
    model.save(snakemake.output.bundle)
