"""Each treatment's own list of genes, by the ranking and the tests of the experiment's list."""

from itertools import chain

import numpy as np
import pandas as pd

from priortab.analysis.genes.association import associations
from priortab.analysis.genes.comparisons import Units
from priortab.analysis.genes.ranking import best_first, rankings
from priortab.data.cohort import Cohort
from priortab.data.features import shown_names
from priortab.evaluation.significance import MAX_FDR, false_discovery_rate

COLUMNS = ["treatment", "gene", "rank", "direction", "effect", "p_value", "fdr", "fdr_overall", "significant"]
COLUMNS += ["modality", "feature"]
MAX_GENES = 100  # for each treatment


def treatment_genes(cohort: Cohort) -> pd.DataFrame:
    """List each treatment's top genes. `fdr` is over one treatment's genes, and `fdr_overall` over all."""
    if len(cohort.treatments) < 2:
        return pd.DataFrame(columns=COLUMNS)
    units = Units(cohort)
    ranking = next(rankings(units, [np.arange(len(cohort.table))]))
    first = len(ranking.comparisons[0].names)  # the contrasts before it are over all treatments
    contrasts, evidence = ranking.contrasts[first:], ranking.evidence[first:]
    tops = [best_first(line, MAX_GENES) for line in evidence]
    is_tested = np.isfinite(evidence)
    is_listed = np.array([np.isin(np.arange(evidence.shape[1]), top) for top in tops])
    p_values, effects, overall_rates = np.full((3, *evidence.shape), np.nan)
    listed = associations(units, contrasts, is_listed)
    for found in chain(listed, associations(units, contrasts, is_tested & ~is_listed, with_effects=False)):
        p_values[found.contrast, found.features] = found.p_value
        effects[found.contrast, found.features] = found.effect
    overall_rates[is_tested] = false_discovery_rate(p_values[is_tested])
    tables = []
    for number, ((comparison, column), top, tested) in enumerate(
        zip(contrasts, tops, is_tested, strict=True)
    ):
        rates = np.ones(len(tested))
        rates[tested] = false_discovery_rate(p_values[number, tested])
        table = cohort.features.iloc[top].assign(
            treatment=comparison.names[column], rank=range(1, len(top) + 1)
        )
        table = table.assign(effect=effects[number, top], p_value=p_values[number, top], fdr=rates[top])
        tables.append(
            table.assign(fdr_overall=overall_rates[number, top], significant=np.sum(rates < MAX_FDR))
        )
    table = pd.concat(tables, ignore_index=True)
    direction = np.where(table["effect"] < 0, "lower", "higher")
    return table.assign(gene=shown_names(table), direction=direction)[COLUMNS]
