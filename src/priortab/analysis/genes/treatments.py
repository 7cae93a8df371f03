"""Each treatment's own list of genes, by the ranking and the tests of the experiment's list."""

from dataclasses import replace

import numpy as np
import pandas as pd

from priortab.analysis.genes.comparisons import Units
from priortab.analysis.genes.ranking import best_first, rankings
from priortab.analysis.genes.table import associate
from priortab.analysis.significance import MAX_FDR, false_discovery_rate
from priortab.data.cohort import Cohort
from priortab.data.features import shown_names

COLUMNS = ["treatment", "gene", "rank", "direction", "effect", "p_value", "fdr", "fdr_overall", "significant"]
COLUMNS += ["modality", "feature"]
MAX_GENES = 100  # for each treatment


def treatment_genes(cohort: Cohort) -> pd.DataFrame:
    """`fdr` is over one treatment's genes, and `fdr_overall` over all treatments'. Empty without two treatments."""
    if len(cohort.treatments) < 2:
        return pd.DataFrame(columns=COLUMNS)
    units = Units(cohort)
    ranking = next(rankings(units, [np.arange(len(cohort.table))]))
    overall, *others = ranking.comparisons
    contrasts = [(replace(each, share=1.0), column) for each in others for column in range(len(each.names))]
    evidence = ranking.evidence[len(overall.names) :]
    is_tested, tops = np.isfinite(evidence), [best_first(each, MAX_GENES) for each in evidence]
    p_values, effects, overall_rates = np.full((3, *evidence.shape), np.nan)
    for place, values, gaps in units.values():
        for number, (comparison, column) in enumerate(contrasts):
            is_listed = np.isin(np.arange(evidence.shape[1])[place], tops[number])
            for is_own, has_effect in ((is_listed, True), (is_tested[number, place] & ~is_listed, False)):
                if not is_own.any():
                    continue
                cells = np.ix_(comparison.units, is_own)
                measured = None if gaps is None else ~gaps[cells]
                found = associate(units, comparison, column, values[cells].astype(float), measured)
                p_values[number, place][is_own] = next(found)
                if has_effect:  # a hazard ratio takes a fit, so only the listed genes get one
                    effects[number, place][is_own] = list(found)[-1]
    overall_rates[is_tested] = false_discovery_rate(p_values[is_tested])
    tables, features = [], cohort.features
    for number, (comparison, column) in enumerate(contrasts):
        top, tested, rates = tops[number], is_tested[number], np.ones(len(features))
        rates[tested] = false_discovery_rate(p_values[number, tested])
        listed = features.iloc[top].assign(treatment=comparison.names[column], rank=np.arange(len(top)) + 1)
        listed = listed.assign(effect=effects[number, top], p_value=p_values[number, top], fdr=rates[top])
        tables.append(
            listed.assign(fdr_overall=overall_rates[number, top], significant=np.sum(rates < MAX_FDR))
        )
    table = pd.concat(tables, ignore_index=True)
    return table.assign(gene=shown_names(table), direction=np.where(table["effect"] < 0, "lower", "higher"))[
        COLUMNS
    ]
