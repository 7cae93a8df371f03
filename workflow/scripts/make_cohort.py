from pathlib import Path

from priortab.config.outcomes import CohortConfig
from priortab.data.dataset import Dataset
from priortab.data.export import write_tsv
from priortab.io.account import Account
from priortab.pipeline.job import job, warn
from priortab.priors.cohorts import make_cohort
from priortab.priors.graph import Graph

with job(snakemake.log[0], snakemake.threads):
    settings, dataset = snakemake.params.settings, Dataset.load(snakemake.input.dataset)
    graph = Graph.load(Path(snakemake.input.graph[0]).parent) if snakemake.input.graph else None
    cohort, account = make_cohort(dataset, CohortConfig(**settings["experiment"]), graph, settings["origin"])
    cohort.save(snakemake.output.cohort)
    account = Account(dataset.account.entries + account.entries)
    write_tsv(account.table(), snakemake.output.account)
    warn(account.table().query("what == 'warning'")["reason"])
