"""The stages that give an experiment its rows and its splits."""

from priortab.config.outcomes import CohortConfig
from priortab.config.splits import SplitsConfig
from priortab.data.cohort import Cohort
from priortab.data.dataset import Dataset
from priortab.evaluation.design import split_cohort
from priortab.io.account import Account
from priortab.priors.cohorts import make_cohort
from priortab.priors.graph import Graph
from priortab.stages.stage import Outputs, stage


@stage(
    "make_cohort",
    outputs=["cohort"],
    tables=["account"],
    inputs={
        "config": lambda job: job.cohort_config,
        "origin": lambda job: job.settings.datasets[job.config.dataset].origin,
    },
    warnings=lambda made: made["account"].query("what == 'warning'")["reason"],
)
def select_cohort(dataset: Dataset, graph: Graph | None, config: CohortConfig, origin: str) -> Outputs:
    """Keep an experiment's labelled rows. The account starts with the dataset's."""
    cohort, account = make_cohort(dataset, config, graph, origin)
    return {"cohort": cohort, "account": Account(dataset.account.entries + account.entries).table()}


@stage(
    "split_cohort",
    outputs=["splits"],
    inputs={"config": lambda job: job.splits_config, "repeat": lambda job: job.repeat},
)
def draw_repeat(cohort: Cohort, config: SplitsConfig, repeat: str) -> Outputs:
    """Draw one repeat's splits, which all models share."""
    return {"splits": split_cohort(cohort, config, repeat)}
