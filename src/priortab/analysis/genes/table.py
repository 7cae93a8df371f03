"""An experiment's list of genes: their order, effects, stability and false discovery rates."""

import numpy as np
import pandas as pd

from priortab.analysis.genes.association import associations
from priortab.analysis.genes.comparisons import Units
from priortab.analysis.genes.ranking import Ranking, best_first
from priortab.analysis.genes.replication import cohort_effects, replicated_rankings
from priortab.analysis.importance import top_size
from priortab.data.cohort import Cohort
from priortab.data.features import shown_names
from priortab.data.profiles import CLIP, dense, moments
from priortab.data.splits import thin
from priortab.evaluation.design import design_of
from priortab.evaluation.significance import MAX_FDR, false_discovery_rate

MIN_HALVES, MAX_HALVES = 10, 50
MAX_WORK = 2e10  # multiplications for the halves, unless that leaves too few
OVERHEAD = 1e7  # of setting up one comparison, in multiplications
MAPPED_GENES, MAPPED_SAMPLES = 30, 300


def gene_tables(cohort: Cohort) -> dict[str, pd.DataFrame]:
    """Return `genes`, best first, without the features that do not vary; `top_gene_values`; and `gene_tests`."""
    units = Units(cohort)
    ranking = next(replicated_rankings(units, [np.arange(len(cohort.table))]))
    halves = _halves(units, ranking)
    chosen = np.zeros(len(cohort.features))
    for half in replicated_rankings(units, halves):
        chosen[half.top(top_size(len(chosen)))] += 1
    table = strongest_tests(units, ranking).join(cohort.features[["modality", "feature"]])
    order = _order(units, ranking, table["p_value"].to_numpy())
    by_cohort = cohort_effects(units, table)
    table = table.assign(gene=shown_names(cohort.features), human_gene=cohort.features["gene"])
    table = table.assign(stability=chosen / len(halves)).iloc[order]
    table = table.assign(
        rank=np.arange(len(table)) + 1,
        direction=np.where(table["effect"] < 0, "lower", "higher"),
        fdr=table.groupby("modality")["p_value"].transform(false_discovery_rate),
        hazard_ratio=lambda table: np.exp(table["effect"].clip(upper=100)),
    )
    columns = ["gene", "rank", "direction", "effect", "stability", "fdr", "p_value"]
    columns += [*cohort.task.effect_columns, "contrast", "modality", "feature"]
    if ((table["human_gene"] != "") & (table["human_gene"] != table["gene"])).any():
        columns.append("human_gene")
    design = "within groups" if units.within else "group means" if units.is_averaged else "samples"
    about = {"design": design, "units": len(units), "contrasts": len(ranking.evidence), "halves": len(halves)}
    mapped = leading_genes(table, by_class=cohort.task.outputs > 2 and not cohort.treatments).index[
        :MAPPED_GENES
    ]
    return {
        "genes": table[columns].join(by_cohort).reset_index(drop=True),
        "top_gene_values": _top_values(units, ranking, mapped.to_numpy()),
        "gene_tests": pd.DataFrame([about]),
    }


def leading_genes(genes: pd.DataFrame, by_class: bool) -> pd.DataFrame:
    """Sort the gene list as the report shows it: by rank, with those that pass the false discovery rate first.

    With `by_class` the classes take turns, so that the easiest cannot fill a short list.
    """
    misses = genes["fdr"] > MAX_FDR
    turn = genes.groupby([misses, "contrast"]).cumcount() if by_class else genes["rank"]
    return genes.iloc[np.lexsort((genes["rank"], turn, misses))]


def _order(units: Units, ranking: Ranking, p_value: np.ndarray) -> np.ndarray:
    """Order the genes. One whose statistic rests on a few extreme samples gets at most twice its p-value's evidence."""
    evidence = ranking.evidence.max(axis=0)
    if not units.within:  # there a p-value rests on the groups, which may be too few to order genes
        price = -2 * np.log(min(comparison.share for comparison in ranking.comparisons))
        evidence = np.fmin(evidence, price - 4 * np.log(p_value + 1e-300) + 1e-6 * evidence)
    return best_first(evidence, len(evidence))


def _halves(units: Units, ranking: Ranking) -> list[np.ndarray]:
    """Draw random halves of the cohort, as many as are affordable."""
    work = ranking.evidence.size * len(units) + OVERHEAD * len(ranking.comparisons)
    count = int(np.clip(MAX_WORK / work, MIN_HALVES, MAX_HALVES))
    design, rng = design_of(units.cohort), np.random.default_rng(0)
    return [thin(design, ranking.comparisons[0].rows, 0.5, rng) for _ in range(count)]


def strongest_tests(units: Units, ranking: Ranking) -> pd.DataFrame:
    """Find each feature's strongest `contrast`, with its `effect`, `correlation` and corrected `p_value`."""
    contrasts, strongest = ranking.contrasts, ranking.evidence.argmax(axis=0)
    is_wanted = (np.arange(len(contrasts))[:, None] == strongest) & np.isfinite(ranking.evidence)
    results = np.full((3, len(strongest)), np.nan)
    for found in associations(units, contrasts, is_wanted):
        corrected = (found.p_value / contrasts[found.contrast][0].share).clip(max=1)
        results[:, found.features] = corrected, found.correlation, found.effect
    names = np.array([comparison.names[column] for comparison, column in contrasts], object)
    return pd.DataFrame(results.T, columns=["p_value", "correlation", "effect"]).assign(
        contrast=names[strongest]
    )


def _top_values(units: Units, ranking: Ranking, top: np.ndarray) -> pd.DataFrame:
    """Return `feature`, `sample`, `outcome` and `z` for a heat map, with samples in the order of their outcome.

    That is the class or the value, and otherwise the mean of observed minus expected.
    """
    cohort, task, rows = units.cohort, units.task, units.rows
    assert cohort.matrix is not None
    outcome = rows.target
    if cohort.treatments or task.is_censored:
        outcome = task.residuals(ranking.comparisons[0].baseline, rows.target)[:, -1]
    lines = cohort.table.assign(outcome=outcome).groupby(["position", "sample"])["outcome"].mean()
    lines = lines.reset_index().sort_values("outcome", kind="stable")
    lines = lines.iloc[np.linspace(0, len(lines) - 1, min(len(lines), MAPPED_SAMPLES)).round().astype(int)]
    if task.classes and not cohort.treatments:
        lines = lines.assign(outcome=np.array(task.classes)[lines["outcome"].round().astype(int)])
    matrix = cohort.matrix[:, top]
    mean, std = moments(matrix, np.arange(matrix.shape[0]))
    z = (dense(matrix[lines["position"].to_numpy()]) - mean) / np.where(std > 0, std, np.inf)
    table = cohort.features[["feature"]].iloc[top].merge(lines[["sample", "outcome"]], how="cross")
    return table.assign(z=z.T.ravel().astype(float).clip(-CLIP, CLIP).round(2))
