"""An experiment's list of genes: their order, effects, stability and false discovery rates."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from priortab.analysis.genes.comparisons import Comparison, Units
from priortab.analysis.genes.hazards import log_hazard_ratios
from priortab.analysis.genes.p_values import p_values
from priortab.analysis.genes.ranking import Ranking, best_first, rankings
from priortab.analysis.importance import top_size
from priortab.analysis.significance import false_discovery_rate
from priortab.data.cohort import Cohort
from priortab.data.features import shown_names
from priortab.data.profiles import CLIP, dense, moments
from priortab.data.splits import thin
from priortab.evaluation.design import design_of
from priortab.evaluation.samples import centre_within

MIN_HALVES, MAX_HALVES = 10, 50
MAX_WORK = 2e10  # multiplications for the halves, unless that leaves too few
OVERHEAD = 1e7  # of setting up one comparison, in multiplications
MAPPED_GENES, MAPPED_SAMPLES = 30, 300
BESIDE = {"regression": ["correlation"], "survival": ["hazard_ratio"]}


def gene_tables(cohort: Cohort) -> dict[str, pd.DataFrame]:
    """`genes`, best first, without the features that do not vary; `top_gene_values`; and `gene_tests`, one line."""
    units = Units(cohort)
    ranking = next(rankings(units, [np.arange(len(cohort.table))]))
    halves = _halves(units, ranking)
    chosen = np.zeros(len(cohort.features))
    for each in rankings(units, halves):
        chosen[each.top(top_size(len(chosen)))] += 1
    table = _tests(units, ranking).join(cohort.features[["modality", "feature"]])
    order = _order(units, ranking, table["p_value"].to_numpy())
    table = table.assign(gene=shown_names(cohort.features), human_gene=cohort.features["gene"])
    table = table.assign(stability=chosen / len(halves)).iloc[order]
    table = table.assign(
        rank=np.arange(len(table)) + 1,
        direction=np.where(table["effect"] < 0, "lower", "higher"),
        fdr=false_discovery_rate(table["p_value"].to_numpy()),
        hazard_ratio=lambda table: np.exp(table["effect"].clip(upper=100)),
    )
    columns = ["gene", "rank", "direction", "effect", "stability", "fdr", "p_value"]
    columns += [*BESIDE.get(cohort.task, []), "contrast", "modality", "feature"]
    if ((table["human_gene"] != "") & (table["human_gene"] != table["gene"])).any():
        columns.append("human_gene")
    design = "within groups" if units.within else "group means" if units.is_averaged else "samples"
    about = {"design": design, "units": len(units), "contrasts": len(ranking.evidence), "halves": len(halves)}
    return {
        "genes": table[columns].reset_index(drop=True),
        "top_gene_values": _top_values(units, ranking, order),
        "gene_tests": pd.DataFrame([about]),
    }


def _order(units: Units, ranking: Ranking, p_value: np.ndarray) -> np.ndarray:
    """A gene whose statistic rests on a few extreme samples gets at most twice the evidence of its p-value."""
    evidence = ranking.evidence.max(axis=0)
    if not units.within:  # there a p-value rests on the groups, which may be too few to order genes
        price = -2 * np.log(min(each.share for each in ranking.comparisons))
        evidence = np.fmin(evidence, price - 4 * np.log(p_value + 1e-300) + 1e-6 * evidence)
    return best_first(evidence, len(evidence))


def _halves(units: Units, ranking: Ranking) -> list[np.ndarray]:
    work = ranking.evidence.size * len(units) + OVERHEAD * len(ranking.comparisons)
    count = int(np.clip(MAX_WORK / work, MIN_HALVES, MAX_HALVES))
    design, rng = design_of(units.cohort), np.random.default_rng(0)
    return [thin(design, ranking.comparisons[0].rows, 0.5, rng) for _ in range(count)]


def _tests(units: Units, ranking: Ranking) -> pd.DataFrame:
    """Each feature's strongest `contrast`, its `effect`, `correlation`, and `p_value` corrected for that choice."""
    strongest = np.where(np.isfinite(ranking.evidence).any(axis=0), ranking.evidence.argmax(axis=0), -1)
    contrasts = [(each, column) for each in ranking.comparisons for column in range(len(each.names))]
    found = np.full((3, len(strongest)), np.nan)
    for place, values, gaps in units.values():
        for number in np.setdiff1d(strongest[place], [-1]):
            (comparison, column), own = contrasts[number], np.flatnonzero(strongest[place] == number)
            some = values[comparison.units].take(own, axis=1).astype(float)
            measured = None if gaps is None else ~gaps[comparison.units].take(own, axis=1)
            found[:, place][:, own] = list(associate(units, comparison, column, some, measured))
    names = np.array([each.names[column] for each, column in contrasts], object)
    return pd.DataFrame(dict(zip(["p_value", "correlation", "effect"], found, strict=True))).assign(
        contrast=names[strongest]
    )


def associate(
    units: Units, comparison: Comparison, column: int, values: np.ndarray, measured: np.ndarray | None
) -> Iterator[np.ndarray]:
    """The p-values, correlations and effects. A gap counts as the mean, which would dilute the last two."""
    response, norm = comparison.responses[:, column], comparison.norms[column]
    count, present = len(values), 1.0
    if measured is not None:
        count = measured.sum(axis=0).clip(1)
        present = (
            (response**2 @ measured - (response @ measured) ** 2 / count) / (response @ response)
        ).clip(1e-3)
    batch = units.batch[comparison.units]
    squares = np.square(centre_within(values, batch)).sum(axis=0)
    std = np.sqrt(np.maximum(squares, 1e-6 * np.einsum("ij,ij->j", values, values)) / count)
    values -= comparison.basis @ (comparison.basis.T @ values)
    length = np.sqrt(np.einsum("ij,ij->j", values, values))
    values /= length
    groups = units.group[comparison.units] if units.within else None
    yield (p_values(values, response, comparison.freedom, groups) / comparison.share).clip(max=1)
    correlation = response @ values
    yield (correlation / np.sqrt(present)).clip(-1, 1)
    if units.task.classes:
        yield correlation * length / norm / present
    elif units.task.name == "regression":
        yield correlation * norm / length * std
    else:
        target, unit = units.rows.target[comparison.rows], units.of_row[comparison.rows]
        keys = np.column_stack([unit, units.rows.treatment[comparison.rows], target])
        distinct = np.unique(keys, axis=0, return_index=True)[1]  # a patient's many cells die once
        index = np.searchsorted(comparison.units, unit[distinct])
        offset = comparison.baseline[distinct, 0]
        yield log_hazard_ratios(values * (length / std), index, target[distinct], offset, batch[index])


def _top_values(units: Units, ranking: Ranking, order: np.ndarray) -> pd.DataFrame:
    """`feature`, `sample`, `outcome` and `z`, for a heat map. Samples are in the order of their outcome.

    That is the class or the value, and otherwise the mean of observed minus expected.
    """
    cohort, task, rows = units.cohort, units.task, units.rows
    top = ranking.top_in_turns(MAPPED_GENES) if task.outputs > 2 else order[:MAPPED_GENES]
    assert cohort.matrix is not None
    outcome = rows.target
    if cohort.treatments or task.name == "survival":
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
