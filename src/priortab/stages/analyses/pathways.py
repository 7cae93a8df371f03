"""Which gene sets go with the outcome, and how active each is in each sample."""

import pandas as pd

from priortab.analysis.pathways.activity import cohort_activity
from priortab.analysis.pathways.leaders import MAPPED, TRACED, running_sums, top_activity
from priortab.analysis.pathways.sets import MeasuredSets
from priortab.analysis.pathways.table import leading_sets, pathway_table
from priortab.data.cohort import Cohort
from priortab.priors.gene_sets import Library
from priortab.stages.plan import Job
from priortab.stages.stage import Tables, stage

MAX_SCORES = 2 * 10**7  # in `pathway_activity`: all of GO and Reactome, for about 1,500 samples


def _has_libraries(job: Job) -> bool:
    return bool(job.config.enrichment)


@stage(tables=["pathways"], when=_has_libraries, memory_mb=(1500, 12))
def rank_pathways(cohort: Cohort, libraries: dict[str, Library]) -> Tables:
    """Compare each gene set with the outcome: its direction, effect, false discovery rate and leading genes."""
    return {"pathways": pathway_table(cohort, MeasuredSets.of(cohort.features, libraries))}


@stage(tables=["pathway_activity"], when=_has_libraries)
def score_pathways(cohort: Cohort, libraries: dict[str, Library], pathways: pd.DataFrame) -> Tables:
    """Score each set of `pathways` in each sample. A very large cohort gets as many of the first sets as fit."""
    sets = MeasuredSets.of(cohort.features, libraries)
    listed = pathways.head(MAX_SCORES // cohort.size["samples"])
    return {"pathway_activity": cohort_activity(cohort, sets.named_in(listed))}


@stage(tables=["pathway_curves", "top_pathway_activity"], when=_has_libraries)
def trace_pathways(
    cohort: Cohort, libraries: dict[str, Library], pathways: pd.DataFrame, top_gene_values: pd.DataFrame
) -> Tables:
    """Trace the leading sets' running sums, and score them in the samples of the genes' heat map."""
    leaders = leading_sets(pathways).head(MAPPED)
    sets = MeasuredSets.of(cohort.features, libraries)
    samples = top_gene_values[["sample", "outcome"]].drop_duplicates("sample")
    return {
        "pathway_curves": running_sums(cohort, sets, leaders.head(TRACED)),
        "top_pathway_activity": top_activity(cohort, sets, leaders, samples),
    }
