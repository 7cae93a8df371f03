"""How often a verdict is `better` in small simulated studies. Writes results/calibration.tsv.

Each study is a 5-fold cross-validation of patients who have two biopsies each. Seeds below 2,000 served to
design the simulations and the interval; this benchmark starts at 2,000.
"""

import argparse
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from priortab.config.splits import SplitsConfig
from priortab.config.variants import Variant
from priortab.data.cohort import Cohort
from priortab.evaluation.design import split_cohort
from priortab.evaluation.fitting import Fitter
from priortab.evaluation.scoring import Scorer
from priortab.evaluation.verdicts import ComparisonSettings, judge
from priortab.models.registry import MODELS
from priortab.runtime.hardware import limited

PATIENTS, GENES, CAUSAL, SETS = 150, 400, 10, 100
# Larger steps than the defaults take, so that a study costs seconds.
BRIEF = {"learning_rate": 0.01, "batch_size": 96, "epochs": 30, "warm_up": 0}
SETTINGS = {"plato": BRIEF, "stabnet": BRIEF, "joint": {}, "ridge": {}}
CASES = [
    *product(("useless_prior", "strong_prior"), ("plato", "stabnet", "joint")),
    *(("shuffled_labels", model) for model in SETTINGS),
]


def simulate(scenario: str, rng: np.random.Generator) -> tuple[Cohort, dict]:
    """Ten genes add up to 90% of the outcome's variance. The prior sets them apart, or ten others at random."""
    profiles = rng.normal(size=(PATIENTS, GENES))
    outcome = profiles[:, :CAUSAL].sum(axis=1) / np.sqrt(CAUSAL) + rng.normal(size=PATIENTS) / 3
    if scenario == "shuffled_labels":
        outcome = rng.permutation(outcome)
    named = (rng.permutation(GENES) if scenario == "useless_prior" else np.arange(GENES)) < CAUSAL
    prior_arrays = {
        "membership": sparse.csr_array(named[:, None] & (rng.random((GENES, SETS)) < 0.5), dtype=np.uint8),
        "neighbours": sparse.csr_array(np.outer(named, named) & ~np.eye(GENES, dtype=bool), dtype=np.uint8),
        "embedding": (rng.normal(size=(GENES, 16)) / 2 + np.outer(named, rng.normal(0, 3, 16))).astype(
            np.float32
        ),
    }
    matrix = profiles.repeat(2, axis=0) + 0.2 * rng.normal(size=(2 * PATIENTS, GENES))
    rows, names = np.arange(2 * PATIENTS), [f"G{gene}" for gene in range(GENES)]
    table = {"sample": rows.astype(str), "position": rows, "group": rows // 2, "target": outcome.repeat(2)}
    features = pd.DataFrame({"feature": names, "gene": names, "modality": "expression"})
    return Cohort(
        "regression", (), {}, pd.DataFrame(table), features, matrix.astype(np.float32)
    ), prior_arrays


def verdict(scenario: str, model: str, seed: int) -> tuple[str, str]:
    """The report's verdict, and that of the comparison with naive or with the shuffled control alone."""
    cohort, prior_arrays = simulate(scenario, np.random.default_rng(seed))
    splits = split_cohort(cohort, SplitsConfig(seed=seed), "0")
    # Naive and ridge are in every default line-up, and bound the estimate of a prior's luck.
    fitted = {("naive", "none"), ("ridge", "none")}
    if model != "ridge":
        fitted |= {(model, "real")} | ({(model, "shuffled")} if scenario != "shuffled_labels" else set())
    without_prior = {model: "no_prior"} if model == "joint" and scenario != "shuffled_labels" else {}
    fitters = [
        Fitter(cohort, name, Variant(model=name, **SETTINGS.get(name, {})), prior, prior_arrays)
        for name, prior in sorted(fitted)
    ]
    fitters += [Fitter(cohort, name, Variant(model=model)) for name in without_prior.values()]
    fits = [fit for fitter in fitters for split in splits for fit in fitter.fit_split(split)]
    settings = ComparisonSettings(model, [model], without_prior)
    tables = judge(cohort, splits, fits, Scorer(cohort, fits).metrics(), settings, lambda name: prior_arrays)[
        0
    ]
    paired = tables["comparison"].set_index(["model", "against"])["verdict"]
    if scenario == "shuffled_labels":
        return tables["signal"]["verdict"].item(), paired[model, "naive"]
    return tables["priors"]["verdict"].item(), paired[model, "shuffled"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=50)
    parser.add_argument("--first-seed", type=int, default=2000)
    parser.add_argument("--models", nargs="+", choices=SETTINGS, default=list(SETTINGS))
    given, lines = parser.parse_args(), []
    for scenario, model in (case for case in CASES if case[1] in given.models):
        MODELS[model].load()  # so that its libraries are there to be limited
        with limited(1):
            found = [verdict(scenario, model, given.first_seed + study) for study in range(given.studies)]
        verdicts, paired = zip(*found, strict=True)
        counts = {name: verdicts.count(name) for name in ("better", "unclear", "worse")}
        counts["better_in_comparison"] = paired.count("better")
        lines.append({"scenario": scenario, "model": model, "studies": given.studies} | counts)
        print(lines[-1], flush=True)
    Path("results").mkdir(exist_ok=True)
    pd.DataFrame(lines).to_csv("results/calibration.tsv", sep="\t", index=False)


if __name__ == "__main__":
    main()
