from pathlib import Path

from priortab.data.export import write_tsv
from priortab.pipeline.job import job
from priortab.priors.assembly import assemble, read_synonyms
from priortab.priors.contribution import Contribution

with job(snakemake.log[0], snakemake.threads):
    settings = snakemake.params.settings
    parts = dict(zip(settings["labels"], map(Contribution.load, snakemake.input.contributions), strict=True))
    synonyms = read_synonyms(snakemake.input.synonyms)
    graph, account = assemble(parts, synonyms, settings["node_types"], settings["left_out"])
    graph.save(Path(snakemake.output.nodes).parent)
    write_tsv(graph.summary(), snakemake.output.summary)
    write_tsv(account.table(), snakemake.output.account)
