from pathlib import Path

from priortab.analysis.enrichment import enrich_lists, top_lists
from priortab.data.cohort import Cohort
from priortab.data.export import read_tsv, write_tsv
from priortab.pipeline.job import job
from priortab.priors.gene_sets import read_gmt

with job(snakemake.log[0], snakemake.threads):
    features = Cohort.load(snakemake.input.cohort, with_matrix=False).features
    genes = read_tsv(snakemake.input.genes, text=("feature", "gene", "contrast"))
    importance = read_tsv(snakemake.input.importance, text=("model", "feature", "gene"))
    comparison = read_tsv(snakemake.input.comparison, text=("model",))
    libraries = {Path(path).stem: read_gmt(path) for path in snakemake.input.libraries}
    tests, sizes = enrich_lists(top_lists(genes, importance, comparison), features, libraries)
    write_tsv(tests, snakemake.output.enrichment)
    write_tsv(sizes, snakemake.output.libraries)
