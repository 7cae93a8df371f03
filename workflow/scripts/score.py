from priortab.data.cohort import Cohort
from priortab.data.export import write_tsv
from priortab.evaluation.fits import load_fits
from priortab.evaluation.scoring import Scorer, settings_table
from priortab.pipeline.job import job

with job(snakemake.log[0], snakemake.threads):
    fits = load_fits(snakemake.input.fits)
    scorer = Scorer(Cohort.load(snakemake.input.cohort, with_matrix=False), fits)
    write_tsv(scorer.metrics(), snakemake.output.metrics)
    write_tsv(scorer.predictions(**snakemake.params.settings), snakemake.output.predictions)
    write_tsv(scorer.treatments(), snakemake.output.treatments)
    write_tsv(settings_table(fits), snakemake.output.settings)
