"""sTabNet's pathway units over all splits: their ranking, their leading genes, and each sample's contributions."""

from collections.abc import Collection, Iterator, Mapping

import numpy as np
import pandas as pd

from priortab.analysis.importance import measure
from priortab.data.cohort import Cohort
from priortab.data.features import shown_names
from priortab.evaluation.fits import Fit
from priortab.evaluation.insides import LEADING_GENES
from priortab.models.insides import explained_classes

DETAILED_SETS, MIN_DETAILED_SETS = 50, 5  # whose genes and samples are listed
MAX_LINES = 250_000  # of one model's contributions, unless that leaves too few sets
MIN_BALANCE = 1 / 3  # two thirds of a set's weight must lie on one side, or its direction is mixed
COLUMNS = {
    "pathway_units": [
        *("model", "class", "gene_set", "rank", "direction", "contribution", "gain", "null", "score"),
        *("stability", "size", "learned"),
    ],
    "pathway_unit_genes": ["model", "class", "gene_set", "gene", "modality", "weight", "stability"],
    "pathway_contributions": ["model", "class", "sample", "split", "kind", "gene_set", "contribution"],
}


def unit_tables(
    cohort: Cohort, fits: list[Fit], gene_sets: Mapping[str, list[str]], learned: Collection[str]
) -> dict[str, pd.DataFrame]:
    """Return the tables of COLUMNS for the models in `gene_sets`. Only those that `learned` get directions."""
    parts: dict[str, list[pd.DataFrame]] = {name: [] for name in COLUMNS}
    classes = explained_classes(cohort.task)
    affordable = MAX_LINES // (cohort.size["samples"] * len(classes))
    detailed = int(np.clip(affordable, MIN_DETAILED_SETS, DETAILED_SETS))
    for model, names in gene_sets.items():
        model_fits = sorted(
            (fit for fit in fits if fit.model == model), key=lambda fit: (fit.seed, fit.split)
        )
        for index, class_name in enumerate(classes):
            ranking = _ranking(model_fits, index).assign(gene_set=names, learned=model in learned)
            ranking = ranking.assign(
                direction=ranking["direction"].where(ranking["learned"], "")
            ).sort_values("rank")
            top = ranking["gene_set"].head(detailed)
            genes = _leading_genes(model_fits, index, top, cohort.features)
            samples = pd.concat(_contributions(model_fits, index, top, cohort))
            for name, table in zip(COLUMNS, (ranking, genes, samples), strict=True):
                parts[name].append(table.assign(**{"model": model, "class": class_name})[COLUMNS[name]])
    return {name: pd.concat(tables, ignore_index=True) for name, tables in parts.items()}


def _stacked(fits: list[Fit], name: str, index: int) -> np.ndarray:
    return np.stack([fit.arrays[name][index] for fit in fits])


def _ranking(fits: list[Fit], index: int) -> pd.DataFrame:
    """Rank the sets by how far their gain exceeds the size of the gain, of either sign, with shuffled labels.

    The size of a contribution would not do. Among overlapping sets, some units mainly correct others, and so
    contribute much, but against the outcome.
    """
    real, null = (_stacked(fits, name, index) for name in ("unit_gain", "unit_gain_null"))
    size = np.mean([fit.arrays["unit_degree"] for fit in fits], axis=0)
    balance = _stacked(fits, "unit_balance", index).mean(axis=0)
    direction = np.select([balance >= MIN_BALANCE, balance <= -MIN_BALANCE], ["higher", "lower"], "mixed")
    table = measure(real, np.abs(null), size).rename(columns={"importance": "gain"})
    table["contribution"] = _stacked(fits, "unit_contribution", index).mean(axis=0)
    return table.assign(size=size.round().astype(int), direction=direction)


def _leading_genes(fits: list[Fit], index: int, top: pd.Series, features: pd.DataFrame) -> pd.DataFrame:
    """List the genes that lead the `top` sets. `stability` is the share of fits in which a gene is among them."""
    genes, weights = (
        _stacked(fits, name, index)[:, top.index] for name in ("unit_genes", "unit_gene_weights")
    )
    place = np.indices(genes.shape)[1]
    links = pd.DataFrame({"place": place.ravel(), "feature": genes.ravel(), "weight": weights.ravel()})
    links = (
        links[links["feature"] >= 0]
        .groupby(["place", "feature"])["weight"]
        .agg(["mean", "size"])
        .reset_index()
    )
    links["strength"] = links["mean"].abs() * links["size"]
    links = (
        links.sort_values(["place", "strength"], ascending=[True, False]).groupby("place").head(LEADING_GENES)
    )
    return pd.DataFrame(
        {
            "gene_set": top.to_numpy()[links["place"]],
            "gene": shown_names(features).to_numpy()[links["feature"]],
            "modality": features["modality"].to_numpy()[links["feature"]],
            "weight": links["mean"].to_numpy(),
            "stability": links["size"].to_numpy() / len(fits),
        }
    )


def _contributions(fits: list[Fit], index: int, top: pd.Series, cohort: Cohort) -> Iterator[pd.DataFrame]:
    """Yield each sample's lines from the first fit that held it out: the `top` sets, and two sums of the rest."""
    names = cohort.table.drop_duplicates("position").set_index("position")["sample"]
    seen: set[int] = set()
    for fit in fits:
        samples = fit.arrays["unit_samples"]
        is_new = ~np.isin(samples, list(seen))
        if not is_new.any():
            continue
        seen.update(samples.tolist())
        values = fit.arrays["unit_values"][index][is_new]
        columns = pd.Index(fit.arrays["unit_kept"][index]).get_indexer(top.index)
        named = values[:, columns[columns >= 0]]
        lines = np.column_stack([named, values[:, -2] - named.sum(axis=1), values[:, -1]])
        kinds = ["gene set"] * named.shape[1] + ["other sets", "genes in no set"]
        yield pd.DataFrame(
            {
                "sample": np.repeat(names[samples[is_new]].to_numpy(), len(kinds)),
                "split": fit.split,
                "kind": np.tile(kinds, len(lines)),
                "gene_set": np.tile([*top[columns >= 0], "", ""], len(lines)),
                "contribution": lines.ravel(),
            }
        )
