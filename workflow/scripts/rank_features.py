from priortab.analysis.importance import rank_features, rank_units
from priortab.data.cohort import Cohort
from priortab.data.export import read_tsv, write_tsv
from priortab.evaluation.fits import load_fits
from priortab.pipeline.job import job

with job(snakemake.log[0], snakemake.threads):
    cohort = Cohort.load(snakemake.input.cohort, with_matrix=False)
    fits = load_fits(snakemake.input.fits)
    units = {
        model: read_tsv(path, text=("gene_set",))["gene_set"].tolist()
        for model, path in snakemake.params.settings.items()
    }
    write_tsv(rank_features(fits, cohort.features), snakemake.output.features)
    write_tsv(rank_units(fits, units), snakemake.output.gene_sets)
