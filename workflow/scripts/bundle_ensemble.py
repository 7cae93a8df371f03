from priortab.data.cohort import Cohort
from priortab.evaluation.fits import load_fits
from priortab.pipeline.job import job
from priortab.prediction.saved import load_model
from priortab.stages.saving import final_ensemble

with job(snakemake.log[0], snakemake.threads):
    cohort, fits = Cohort.load(snakemake.input.cohort, with_matrix=False), load_fits([snakemake.input.fits])
    members = [load_model(folder) for folder in snakemake.input.members]
    final_ensemble(members, cohort, fits, snakemake.params.decisions).save(snakemake.output.bundle)
