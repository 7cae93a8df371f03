from priortab.pipeline.job import job
from priortab.runtime.cache import copy_out
from priortab.stages.readings import read_edges

with job(snakemake.log[0], snakemake.threads):
    edges = read_edges(snakemake.params.settings, snakemake.input.nomenclature, snakemake.input.files)
    copy_out(edges, snakemake.output.edge_table)
