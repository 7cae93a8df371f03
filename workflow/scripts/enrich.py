from pathlib import Path

from priortab.analysis.enrichment import enrich_rankings
from priortab.data.export import read_tsv, write_tsv
from priortab.pipeline.job import job
from priortab.priors.gene_sets import read_gmt

with job(snakemake.log[0], snakemake.threads):
    importance = read_tsv(snakemake.input.importance, text=("model", "gene"))
    comparison = read_tsv(snakemake.input.comparison, text=("model",))
    libraries = {Path(path).stem: read_gmt(path) for path in snakemake.input.libraries}
    tests, sizes = enrich_rankings(importance, comparison, libraries)
    write_tsv(tests, snakemake.output.enrichment)
    write_tsv(sizes, snakemake.output.libraries)
