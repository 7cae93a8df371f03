from priortab.data.cohort import Cohort
from priortab.data.export import write_tsv
from priortab.data.splits import load_splits
from priortab.evaluation.fits import load_fits
from priortab.pipeline.job import job
from priortab.stages.scoring import score_fits

with job(snakemake.log[0], snakemake.threads):
    cohort, fits = Cohort.load(snakemake.input.cohort, with_matrix=False), load_fits(snakemake.input.fits)
    splits = [split for path in snakemake.input.splits for split in load_splits(path)]
    for name, table in score_fits(cohort, fits, splits, snakemake.params.settings).items():
        write_tsv(table, snakemake.output[name])
