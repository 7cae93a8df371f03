from priortab.data.splits import load_splits
from priortab.evaluation.fits import save_fits
from priortab.pipeline.fit_job import fitter_for
from priortab.pipeline.job import job

with job(snakemake.log[0], snakemake.threads):
    fitter, settings = (
        fitter_for(snakemake.input, snakemake.params, snakemake.resources),
        snakemake.params.settings,
    )
    splits = load_splits(snakemake.input.splits)
    splits = [splits[fold] for fold in settings["folds"]] or splits
    fits = [fit for split in splits for fit in fitter.fit_split(split, settings["seeds"], settings["ranked"])]
    save_fits(fits, snakemake.output.fits)
