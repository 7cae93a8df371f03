from priortab.data.splits import load_splits
from priortab.evaluation.fits import save_fits
from priortab.pipeline.fit_job import fitter_for
from priortab.pipeline.job import job
from priortab.stages.fitting import fit_splits

with job(snakemake.log[0], snakemake.threads):
    fitter = fitter_for(snakemake.input, snakemake.params, snakemake.resources)
    fits = fit_splits(fitter, load_splits(snakemake.input.splits), snakemake.params.settings)
    save_fits(fits, snakemake.output.fits)
