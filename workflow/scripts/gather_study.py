from priortab.data.export import write_tsv
from priortab.pipeline.job import job
from priortab.studies.parts import gather
from priortab.studies.rankings import agreement

with job(snakemake.log[0], snakemake.threads):
    parts = snakemake.input.parts
    for name, path in snakemake.output.items():
        write_tsv(
            agreement(gather(parts, "importance")) if name == "agreement" else gather(parts, name), path
        )
