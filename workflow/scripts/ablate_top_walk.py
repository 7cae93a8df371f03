from priortab.config.masks import WalksMask
from priortab.config.studies import TopWalkConfig
from priortab.pipeline.fit_job import fitter_for
from priortab.pipeline.job import job
from priortab.studies.parts import save_part, splits_of
from priortab.studies.top_walk import study_top_walk

with job(snakemake.log[0], snakemake.threads):
    fitter = fitter_for(snakemake.input, snakemake.params, snakemake.resources)
    settings = snakemake.params.settings
    splits = splits_of(snakemake.input.splits, settings)
    config, mask = TopWalkConfig(**settings["study"]), WalksMask(**settings["mask"])
    save_part(study_top_walk(fitter, splits, settings["seeds"], config, mask), snakemake.output.part)
