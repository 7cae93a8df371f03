from priortab.data.export import write_tsv
from priortab.pipeline.job import job
from priortab.pipeline.parts import load_part
from priortab.stages.ablations import gather

with job(snakemake.log[0], snakemake.threads):
    tables = gather(snakemake.wildcards.study, [load_part(folder) for folder in snakemake.input.parts])
    for table, path in zip(tables.values(), snakemake.output, strict=True):
        write_tsv(table, path)
