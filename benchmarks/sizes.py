"""`study` with `joint` on generated DataFrames of many samples or many features, with the graph in the cache."""

from functools import partial

import numpy as np
import pandas as pd

from measuring import peak_mb, seconds
from priortab import study
from priortab.paths import ROOT
from studies import glmnet

FACTORS = 20


def generate(samples: int, features: int, are_cpgs: bool) -> tuple[pd.DataFrame, pd.Series]:
    """Draw log expression or methylation with shared factors, and classes that follow one factor and 20 features."""
    rng = np.random.default_rng(0)
    factors = rng.standard_normal((samples, FACTORS), np.float32)
    values = rng.standard_normal((samples, features), np.float32)
    values += factors @ (0.25 * rng.standard_normal((FACTORS, features), np.float32))
    classes = factors[:, 0] + values[:, :20].mean(axis=1) + rng.normal(size=samples) > 0
    if are_cpgs:
        values = 1 / (1 + np.exp(-0.5 * values - rng.normal(0, 2, features).astype(np.float32)))
        names = [f"cg{number:08d}" for number in range(features)]
    else:
        values += rng.uniform(5, 12, features).astype(np.float32)
        genes = pd.read_table(
            ROOT / "resources" / "example" / "hgnc.tsv.gz", usecols=["symbol", "locus_group"]
        )
        is_other = genes["locus_group"] != "protein-coding gene"
        names = [*genes["symbol"][~is_other], *genes["symbol"][is_other]][:features]
    matrix = pd.DataFrame(values, [f"S{number}" for number in range(samples)], names, copy=False)
    return matrix, pd.Series(classes.astype(int), matrix.index, name="responder")


def measure(samples: int, features: int, are_cpgs: bool = False) -> dict:
    run = partial(study, models=["joint"], verbose=False)
    run(*generate(40, 2000, are_cpgs))  # fills the cache
    matrix, classes = generate(samples, features, are_cpgs)
    return {"ours": seconds(lambda: run(matrix, classes)), "peak_mb": peak_mb()} | glmnet()


samples_1000 = partial(measure, 1000, 20_000)
samples_5000 = partial(measure, 5000, 20_000)
cpgs = partial(measure, 100, 200_000, are_cpgs=True)
cpgs_850k = partial(measure, 100, 850_000, are_cpgs=True)
