from priortab.data.splits import load_splits
from priortab.models.bundle import Bundle
from priortab.pipeline.fit_job import fitter_for
from priortab.pipeline.job import job

with job(snakemake.log[0], snakemake.threads):
    fitter = fitter_for(snakemake.input, snakemake.params, snakemake.resources)
    predictor = fitter.refit(load_splits(snakemake.input.splits)[0])
    Bundle.of(fitter.name, predictor, fitter.cohort, {}).save(snakemake.output.bundle)
