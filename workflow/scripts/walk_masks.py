from priortab.config.masks import WalksMask
from priortab.data.arrays import save_arrays
from priortab.data.cohort import Cohort
from priortab.data.splits import load_splits
from priortab.pipeline.job import job
from priortab.priors.wiring import walk_masks

with job(snakemake.log[0], snakemake.threads):
    cohort, splits = Cohort.load(snakemake.input.cohort), load_splits(snakemake.input.splits)
    save_arrays(snakemake.output.masks, walk_masks(cohort, splits, WalksMask(**snakemake.params.settings)))
