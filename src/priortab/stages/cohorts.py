"""The stages that give an experiment its rows and its splits."""

from priortab.config.cohorts import CohortSettings
from priortab.config.outcomes import CohortConfig
from priortab.config.splits import SplitsConfig
from priortab.data.cohort import Cohort
from priortab.data.dataset import Dataset
from priortab.evaluation.design import split_cohort
from priortab.io.account import ProcessingLog
from priortab.priors.cohorts import make_cohort
from priortab.priors.graph import Graph
from priortab.priors.pooling import pool_cohorts
from priortab.stages.stage import Outputs, stage


@stage(
    "make_cohort",
    outputs=["cohort"],
    tables=["account"],
    inputs={
        "datasets": lambda job: {name: job.file("dataset", dataset=name) for name in job.config.datasets},
        "config": lambda job: job.cohort_config,
        "settings": lambda job: job.cohort_settings,
        "time_unit": lambda job: job.config.time_unit,
    },
    warnings=lambda made: made["account"].query("what == 'warning'")["reason"],
)
def select_cohort(
    datasets: dict[str, Dataset],
    graph: Graph | None,
    config: CohortConfig,
    settings: dict[str, CohortSettings],
    time_unit: str | None,
) -> Outputs:
    """Keep an experiment's labelled rows, of one dataset or several. The account starts with the dataset's."""
    if len(datasets) > 1:
        cohort, account = pool_cohorts(datasets, config, settings, time_unit, graph)
        return {"cohort": cohort, "account": account.table()}
    ((name, dataset),) = datasets.items()
    cohort, account = make_cohort(dataset, config, graph, settings[name].origin)
    return {"cohort": cohort, "account": ProcessingLog(dataset.account.entries + account.entries).table()}


@stage(
    "split_cohort",
    outputs=["splits"],
    inputs={"config": lambda job: job.splits_config, "repeat": lambda job: job.repeat},
)
def draw_repeat(cohort: Cohort, config: SplitsConfig, repeat: str) -> Outputs:
    """Draw one repeat's splits, which all models share."""
    return {"splits": split_cohort(cohort, config, repeat)}
