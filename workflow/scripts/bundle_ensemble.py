from priortab.evaluation.ensemble import mean_weights
from priortab.evaluation.fits import load_fits
from priortab.pipeline.job import job
from priortab.prediction.saved import SavedModel, load_model

with job(snakemake.log[0], snakemake.threads):
    weights = mean_weights(load_fits([snakemake.input.fits]))
    SavedModel.join(map(load_model, snakemake.input.members), weights).save(snakemake.output.bundle)
