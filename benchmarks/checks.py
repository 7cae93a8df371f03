"""How often the checks raise a false alarm on the benchmark's cohorts, and how often they find a planted fault.

    python benchmarks/checks.py ../shared/data

It builds cohorts and fits no model. Faults are planted in each task's real values, with its outcome shuffled.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from cohorts_tasks import Shelf
from priortab.config.datasets import parse_dataset
from priortab.config.outcomes import CohortConfig
from priortab.data.checks.outcome import Outcome
from priortab.data.cohort import Cohort
from priortab.data.dataset import Dataset
from priortab.data.normalisation import Normalisation
from priortab.errors import InputError, listing
from priortab.findings import POLICY
from priortab.priors.cohorts import make_cohort
from priortab.sources.cohorts.registry import build_dataset

FEATURES = 2000
STOPS = [kind for kind, policy in POLICY.items() if policy.level == "stop"]
Planted = tuple[
    np.ndarray, np.ndarray, dict[str, np.ndarray]
]  # values, the source of each row's outcome, columns


def chosen_genes(values: np.ndarray, outcome: np.ndarray, rng: np.random.Generator) -> Planted:
    """Keep the 100 genes that correlate most with the outcome."""
    strength = np.abs(outcome @ (values - values.mean(axis=0))) / values.std(axis=0)
    return values[:, np.argsort(-strength)[:100]], np.arange(len(values)), {}


def mixed_samples(values: np.ndarray, outcome: np.ndarray, rng: np.random.Generator) -> Planted:
    """Add ten samples that each lie between two others."""
    one, other = rng.permutation(len(values))[:20].reshape(2, 10)
    weight = rng.random((10, 1))
    mixed = weight * values[one] + (1 - weight) * values[other]
    return np.vstack([values, mixed]), np.r_[np.arange(len(values)), one], {}


def uneven_batches(values: np.ndarray, outcome: np.ndarray, rng: np.random.Generator) -> Planted:
    """Add two batches that go with the outcome, under a heading that says nothing."""
    latent = outcome + rng.normal(size=len(values))
    is_second = latent > np.median(latent)
    shift = values.std(axis=0) * rng.normal(size=values.shape[1])
    return values + np.outer(is_second, shift), np.arange(len(values)), {"x": np.where(is_second, "p", "q")}


def corrected_batches(values: np.ndarray, outcome: np.ndarray, rng: np.random.Generator) -> Planted:
    """Remove such batches with the outcome in the design, as limma's removeBatchEffect does."""
    values, rows, columns = uneven_batches(values, outcome, rng)
    design = np.column_stack([columns["x"] == "p", outcome, np.ones(len(values))])
    return values - np.outer(design[:, 0], np.linalg.lstsq(design, values)[0][0]), rows, columns


def scrambled_sample(values: np.ndarray, outcome: np.ndarray, rng: np.random.Generator) -> Planted:
    """Deal one sample's values out to the genes at random."""
    return np.vstack([rng.permutation(values[0]), values[1:]]), np.arange(len(values)), {}


def shifted_plate(values: np.ndarray, outcome: np.ndarray, rng: np.random.Generator) -> Planted:
    """Shift half of the samples, each gene by about its standard deviation."""
    values, rows, columns = uneven_batches(values, np.zeros(len(values)), rng)
    return values, rows, {"plate": columns["x"]}


FAULTS: dict[str, Callable[[np.ndarray, np.ndarray, np.random.Generator], Planted]] = {
    "preselected_features": chosen_genes,
    "synthetic_samples": mixed_samples,
    "other_explanation": uneven_batches,
    "outcome_in_correction": corrected_batches,
    "unusual_samples": scrambled_sample,
    "batch_shift": shifted_plate,
}


def checked(values: np.ndarray, sheet: pd.DataFrame, config: CohortConfig) -> tuple[Cohort, set[str]]:
    """Make a cohort of these values, and return it with the kinds of finding."""
    features = pd.DataFrame({"gene": "", "modality": "rna"}, [f"f{i}" for i in range(values.shape[1])])
    sheet = sheet.set_axis(pd.Index([f"S{i}" for i in range(len(sheet))], name="sample"))
    dataset = Dataset(
        values.astype(np.float32), sheet, features, normalisation={"rna": Normalisation("as_is")}
    )
    cohort, account = make_cohort(dataset, config.model_copy(update={"accept": STOPS}), None, "planted")
    return cohort, {finding.kind for finding in account.findings}


def planted(dataset: Dataset, cohort: Cohort, config: CohortConfig, seed: int) -> dict[str, float]:
    """Test whether each planted fault is found, and measure the share of planted repeats that are joined."""
    rng = np.random.default_rng(seed)
    values = pd.DataFrame(cohort.matrix).sample(FEATURES, axis=1, random_state=seed)
    values = values.fillna(values.mean()).loc[:, values.std() > 0].to_numpy()[rng.permutation(len(values))]
    sheet = dataset.samples.loc[cohort.table["sample"], config.target_columns]
    outcome = Outcome.of(cohort.table, cohort.task).values[:, -1]
    found = {}
    for kind, plant in FAULTS.items():
        faulty, rows, columns = plant(values, (outcome - outcome.mean()) / outcome.std(), rng)
        found[kind] = float(kind in checked(faulty, sheet.iloc[rows].assign(**columns), config)[1])
    # Two sums that share one of their two samples correlate at about 0.5.
    count = len(values) // 3
    shared, first, second = np.split(values[: 3 * count], 3)
    rows = np.tile(np.linspace(0, len(values) - 1, count).astype(int), 2)
    groups = checked(np.vstack([shared + first, shared + second]), sheet.iloc[rows], config)[0].table["group"]
    return found | {"repeats": np.mean(groups[:count].to_numpy() == groups[count:].to_numpy())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds benchmark/ and example/")
    data = parser.parse_args().data
    tasks = Shelf(data, None, Path()).tasks("cohorts")
    study, refused, joined, samples, found = None, 0, 0, 0, []
    for seed, task in enumerate(tasks):
        config = CohortConfig(**task.outcome)
        try:
            if task.study != study:
                dataset = build_dataset(
                    parse_dataset(task.dataset), {}, str(data / "example" / "hgnc.tsv.gz")
                )
                study = task.study
            cohort, account = make_cohort(dataset, config, None, task.name)
        except InputError as error:
            refused += 1
            print(f"{task.name}: refused: {error}")
            continue
        for finding in (*dataset.account.findings, *account.findings):
            print(f"{task.name}: {finding.kind} ({finding.level}): {listing(finding.names, 3)}")
        joined += cohort.table["group"].duplicated(keep=False).sum()
        samples += len(cohort.table)
        found.append(planted(dataset, cohort, config, seed))
    print(
        f"\n{refused} of {len(tasks)} tasks were refused; {joined / samples:.1%} of {samples:,} samples were joined."
    )
    print(
        "Share of planted faults that were found:", pd.DataFrame(found).mean().round(2).to_string(), sep="\n"
    )


if __name__ == "__main__":
    main()
