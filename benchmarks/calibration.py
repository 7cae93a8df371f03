"""How often a verdict is `better` in small simulated studies. Writes results/calibration.tsv.

Each study is a 5-fold cross-validation of patients who have two biopsies each. Seeds below 1,000 served to
design the simulations and the interval; this benchmark starts at 1,000.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from scipy import sparse

from priortab.config.splits import SplitsConfig
from priortab.config.variants import Variant
from priortab.data.arrays import indicator
from priortab.data.cohort import Cohort
from priortab.evaluation.comparison import Evidence, compare
from priortab.evaluation.design import split_cohort
from priortab.evaluation.fitting import Fitter
from priortab.evaluation.scoring import Scorer

# Patients, genes and genes a module. A shuffled mask still connects every gene, so sTabNet's prior matters only
# for an outcome that bends within a set, and learning that takes more patients.
SIZES = {"plato": (60, 200, 25), "stabnet": (200, 60, 3), "ridge": (60, 200, 25)}
BRIEF = {"learning_rate": 0.01, "batch_size": 64, "epochs": 40, "warm_up": 0}
SETTINGS = {
    "plato": BRIEF,
    "stabnet": BRIEF | {"unit_activation": "relu", "learning_rate": 0.03},
    "ridge": {},
}
CASES = [
    *((scenario, model) for scenario in ("useless_prior", "strong_prior") for model in ("plato", "stabnet")),
    *(("shuffled_labels", model) for model in SIZES),
]


def simulate(scenario: str, model: str, rng: np.random.Generator) -> tuple[Cohort, dict]:
    patients, genes, size = SIZES[model]
    module, profiles = np.arange(genes) // size, rng.normal(size=(patients, genes))
    sums = profiles @ indicator(module, genes // size) / np.sqrt(size)
    signal = (
        np.maximum(sums[:, :3], 0).sum(axis=1)
        if model == "stabnet"
        else sums @ rng.normal(size=genes // size)
    )
    outcome = signal + 0.2 * signal.std() * rng.normal(size=patients)
    if scenario == "shuffled_labels":
        outcome = rng.permutation(outcome)
    if scenario == "useless_prior":
        module = rng.permutation(module)
    membership = indicator(module, genes // size)
    chains = sparse.csr_array(sparse.tril(sparse.triu(membership @ membership.T, -3), 3))
    embedding = (membership @ rng.normal(size=(genes // size, 16))).astype(np.float32)
    matrix = profiles.repeat(2, axis=0) + 0.2 * rng.normal(size=(2 * patients, genes))
    rows, names = np.arange(2 * patients), [f"G{gene}" for gene in range(genes)]
    table = pd.DataFrame(
        {"sample": rows.astype(str), "position": rows, "group": rows // 2, "target": outcome.repeat(2)}
    )
    features = pd.DataFrame({"feature": names, "gene": names, "modality": "expression"})
    knowledge = {"membership": membership, "neighbours": chains, "embedding": embedding}
    return Cohort("regression", (), {}, table, features, matrix.astype(np.float32)), knowledge


def verdict(scenario: str, model: str, seed: int) -> str:
    cohort, knowledge = simulate(scenario, model, np.random.default_rng(seed))
    splits, variant = (
        split_cohort(cohort, SplitsConfig(seed=seed), "0"),
        Variant(model=model, **SETTINGS[model]),
    )
    fitters = [
        Fitter(cohort, model, variant, "real", knowledge),
        Fitter(cohort, "naive", Variant(model="naive")),
    ]
    if scenario != "shuffled_labels":
        fitters.append(Fitter(cohort, model, variant, "shuffled", knowledge))
    fits = [fit for fitter in fitters for split in splits for fit in fitter.fit_split(split)]
    table = compare(Scorer(cohort, fits).metrics(), ["rmse"], Evidence.of(cohort, splits))
    return table.set_index("against")["verdict"]["naive" if scenario == "shuffled_labels" else "shuffled"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=50)
    parser.add_argument("--first-seed", type=int, default=1000)
    given, lines = parser.parse_args(), []
    torch.set_num_threads(1)
    for scenario, model in CASES:
        verdicts = [verdict(scenario, model, given.first_seed + study) for study in range(given.studies)]
        counts = {name: verdicts.count(name) for name in ("better", "unclear", "worse")}
        lines.append({"scenario": scenario, "model": model, "studies": given.studies} | counts)
        print(lines[-1], flush=True)
    Path("results").mkdir(exist_ok=True)
    pd.DataFrame(lines).to_csv("results/calibration.tsv", sep="\t", index=False)


if __name__ == "__main__":
    main()
