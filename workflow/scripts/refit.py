from priortab.data.dataset import Dataset
from priortab.data.genes import GeneTable
from priortab.data.splits import load_splits
from priortab.models.bundle import Bundle
from priortab.pipeline.fit_job import fitter_for
from priortab.pipeline.job import job
from priortab.prediction.saved import SavedModel
from priortab.prediction.training import Training

with job(snakemake.log[0], snakemake.threads):
    given, fitter = snakemake.input, fitter_for(snakemake.input, snakemake.params, snakemake.resources)
    genes = GeneTable.read(given.nomenclature[0]) if given.nomenclature else None
    training = Training.of(Dataset.load(given.dataset), fitter.cohort, snakemake.params.about, genes)
    training = training.remembering(*map(Training.load, given.source))
    bundle = Bundle.of(fitter.name, fitter.refit(load_splits(given.splits)[0]), fitter.cohort)
    SavedModel(bundle, training).save(snakemake.output.bundle)
