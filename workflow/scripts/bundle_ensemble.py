from priortab.evaluation.ensemble import mean_weights
from priortab.evaluation.fits import load_fits
from priortab.models.bundle import join_bundles
from priortab.pipeline.job import job

with job(snakemake.log[0], snakemake.threads):
    join_bundles(
        snakemake.input.members, mean_weights(load_fits([snakemake.input.fits])), snakemake.output.bundle
    )
