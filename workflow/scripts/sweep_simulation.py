from priortab.config.studies import SweepConfig
from priortab.pipeline.fit_job import fitter_for
from priortab.pipeline.job import job
from priortab.studies.parts import save_part, splits_of
from priortab.studies.sweep import Simulation, sweep

with job(snakemake.log[0], snakemake.threads):
    fitter = fitter_for(snakemake.input, snakemake.params, snakemake.resources)
    settings = snakemake.params.settings
    splits = splits_of(snakemake.input.splits, settings)
    config = SweepConfig(**settings["study"])
    save_part(
        sweep(fitter, splits, settings["seeds"], config, Simulation.of(settings)), snakemake.output.part
    )
