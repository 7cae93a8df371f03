from priortab.config.studies import UmapConfig
from priortab.pipeline.fit_job import fitter_for
from priortab.pipeline.job import job
from priortab.studies.parts import save_part, splits_of
from priortab.studies.projection import project

with job(snakemake.log[0], snakemake.threads):
    fitter = fitter_for(snakemake.input, snakemake.params, snakemake.resources)
    settings = snakemake.params.settings
    splits = splits_of(snakemake.input.splits, settings)
    save_part({"points": project(fitter, splits[0], UmapConfig(**settings["study"]))}, snakemake.output.part)
