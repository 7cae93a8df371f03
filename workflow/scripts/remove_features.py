from priortab.config.studies import RemovalConfig
from priortab.pipeline.fit_job import fitter_for
from priortab.pipeline.job import job
from priortab.studies.parts import save_part, splits_of
from priortab.studies.removal import remove_features

with job(snakemake.log[0], snakemake.threads):
    fitter = fitter_for(snakemake.input, snakemake.params, snakemake.resources)
    settings = snakemake.params.settings
    splits = splits_of(snakemake.input.splits, settings)
    tables = remove_features(fitter, splits, settings["seeds"], RemovalConfig(**settings["study"]))
    save_part(tables, snakemake.output.part)
