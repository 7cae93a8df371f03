from priortab.data.splits import load_splits
from priortab.pipeline.fit_job import fitter_for
from priortab.pipeline.job import job
from priortab.pipeline.parts import save_part
from priortab.stages.ablations import ablate

with job(snakemake.log[0], snakemake.threads):
    fitter = fitter_for(snakemake.input, snakemake.params, snakemake.resources)
    splits = load_splits(snakemake.input.splits)
    save_part(
        ablate(snakemake.wildcards.study, fitter, splits, snakemake.params.settings), snakemake.output.part
    )
