"""Which genes and gene sets go with the outcome, and which the models rely on."""

import pandas as pd

from priortab.analysis.enrichment import enrich_lists, top_lists
from priortab.analysis.genes.table import gene_tables
from priortab.analysis.genes.treatments import treatment_genes
from priortab.analysis.importance import rank_features, rank_units
from priortab.config.masks import GeneSetMask
from priortab.data.cohort import Cohort
from priortab.evaluation.fits import Fit
from priortab.priors.gene_sets import Library
from priortab.stages.plan import Job
from priortab.stages.stage import Tables, stage
from priortab.stages.values import File


@stage(tables=["genes", "gene_tests", "top_gene_values", "treatment_genes"])
def rank_genes(cohort: Cohort) -> Tables:
    """Compare each gene with the outcome: its rank, direction, effect, stability and false discovery rate."""
    return gene_tables(cohort) | {"treatment_genes": treatment_genes(cohort)}


def _unit_names(job: Job) -> dict[str, File]:
    """Return, for each ranked variant whose units are gene sets, the table that names them."""
    masks = {name: job.variants[name].mask for name in job.ranked}
    return {
        name: job.table("masks/{mask}", mask=mask)
        for name, mask in masks.items()
        if mask and isinstance(job.settings.masks[mask], GeneSetMask)
    }


@stage(
    "rank_features",
    tables=["importance", "gene_set_importance"],
    inputs={"ranked_fits": lambda job: job.fits(job.ranked), "units": _unit_names},
    memory_mb=(1000, 2),
    minutes=(10, 0),
)
def rank_by_importance(cohort: Cohort, ranked_fits: list[Fit], units: Tables) -> Tables:
    """Rank features and gene sets by each model's own importances."""
    names = {model: table["gene_set"].tolist() for model, table in units.items()}
    return {
        "importance": rank_features(ranked_fits, cohort.features),
        "gene_set_importance": rank_units(ranked_fits, names),
    }


@stage(tables=["enrichment", "enrichment_libraries"], memory_mb=(1500, 10), minutes=(15, 0))
def enrich(
    cohort: Cohort,
    genes: pd.DataFrame,
    importance: pd.DataFrame,
    comparison: pd.DataFrame,
    libraries: dict[str, Library],
) -> Tables:
    """Test which gene sets hold more of the top genes than chance would give."""
    tests, sizes = enrich_lists(top_lists(genes, importance, comparison), cohort.features, libraries)
    return {"enrichment": tests, "enrichment_libraries": sizes}
