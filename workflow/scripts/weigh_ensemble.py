from priortab.data.cohort import Cohort
from priortab.evaluation.ensemble import ensemble_fits
from priortab.evaluation.fits import load_fits, save_fits
from priortab.pipeline.job import job

with job(snakemake.log[0], snakemake.threads):
    cohort = Cohort.load(snakemake.input.cohort, with_matrix=False)
    save_fits(ensemble_fits(cohort, load_fits(snakemake.input.fits)), snakemake.output.fits)
