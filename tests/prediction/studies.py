"""Bundles fitted in memory on small tables, by the steps that the rules take."""

from dataclasses import replace

import numpy as np
import pandas as pd

from planted import MODULE, module_prior
from priortab.config.datasets import parse_dataset
from priortab.config.experiments import ExperimentConfig
from priortab.config.outcomes import CohortConfig
from priortab.config.training import TrainingConfig
from priortab.data.assembly import normalise
from priortab.data.genes import COLUMNS, GeneTable
from priortab.models.bundle import Bundle
from priortab.models.predictor import Recipe
from priortab.models.registry import MODELS
from priortab.prediction.saved import SavedModel
from priortab.prediction.training import TrainingMetadata
from priortab.priors.cohorts import make_cohort
from priortab.priors.prior import Prior
from priortab.sources.cohorts import files

SIGNAL = 6  # the first genes follow the hidden activity


def gene_table(count):
    """GENE0 was once OLD0, and is ENSG00000000000 to Ensembl."""
    lines = [
        (f"HGNC:{i}", f"GENE{i}", "Approved", "", "", f"OLD{i}", str(9000 + 7 * i), f"ENSG{i:011}", "")
        for i in range(count)
    ]
    return GeneTable(pd.DataFrame(lines, columns=COLUMNS))


def tumours(count, genes=300, seed=0, prefix="T"):
    """Counts, samples x genes, and a sheet. All cohorts share their genes' levels, as on one platform."""
    level, rng = np.random.default_rng(99).uniform(4, 8, genes), np.random.default_rng(seed)
    activity, logs = rng.normal(size=count), 0.4 * rng.normal(size=(count, genes))
    logs[:, :SIGNAL] += 0.8 * activity[:, None]
    depth, ids = (
        rng.uniform(0.5, 2, (count, 1)),
        pd.Index([f"{prefix}{i}" for i in range(count)], name="sample"),
    )
    counts = pd.DataFrame(rng.poisson(depth * np.exp(level + logs)), ids, [f"GENE{i}" for i in range(genes)])
    death, censoring = rng.exponential(np.exp(-1.5 * activity)), rng.exponential(4, count)
    sheet = {
        "activity": activity,
        "status": np.where(activity + 0.5 * rng.normal(size=count) > 0, "responder", "other"),
        "months": np.minimum(death, censoring),
        "died": (death <= censoring).astype(int),
    }
    return counts, pd.DataFrame(sheet, ids)


def prior_for(model, width):
    if not MODELS[model].priors:
        return Prior.empty(width)
    return module_prior(np.arange(width) // MODULE, 0, np.random.default_rng(0))


def fit_bundle(folder, matrices, sheet, responses=None, model="ridge", settings=None, **experiment):
    """Saves `folder`/model. `matrices` holds (table, scale) by modality; `experiment` holds config keys."""
    folder.mkdir(parents=True, exist_ok=True)
    prior, source = experiment.pop("prior", None), experiment.pop("source", None)
    not_missing = experiment.pop("not_missing", [])
    entry = {"matrices": {}, "lower_is_better": experiment.pop("lower_is_better", True)}
    for name, (table, scale) in matrices.items():
        table.to_csv(folder / f"{name}.csv")
        entry["matrices"][name] = {"path": str(folder / f"{name}.csv"), "scale": scale, "samples_in": "rows"}
    for name, table in {"samples": sheet, "responses": responses}.items():
        if table is not None:
            table.to_csv(folder / f"{name}.csv", index=name == "samples")
            entry[name] = {"path": str(folder / f"{name}.csv"), "not_missing": not_missing}
    genes = experiment.pop("genes", None) or gene_table(next(iter(matrices.values()))[0].shape[1])
    config = parse_dataset(entry | {"identifiers": experiment.pop("identifiers", "hgnc")})
    dataset = normalise(files.read(config, {}, genes))
    asked = ExperimentConfig(dataset="study", **{"task": "classification", "target": "status"} | experiment)
    cohort, _ = make_cohort(dataset, asked, None, config.origin)

    rows, width = cohort.rows(), len(cohort.features)
    recipe = Recipe(model, cohort.task, prior or prior_for(model, width), settings or {})
    if source:
        recipe = replace(recipe, source=Bundle.load(source).as_source(cohort.features))
    held_out = rows.sample % 4 == 0
    recipe = recipe.fit(
        rows.take(np.flatnonzero(~held_out)), rows.take(np.flatnonzero(held_out))
    ).best_recipe()
    about = asked.plain("description", *CohortConfig.model_fields) | {"experiment": "study"}
    about |= config.plain("identifiers", "assume_human", "lower_is_better")
    training = TrainingMetadata.of(
        dataset, cohort, TrainingConfig(**about), genes if config.has_genes else None
    )
    training = training.remembering(TrainingMetadata.load(source)) if source else training
    SavedModel(Bundle.of(model, recipe.fit(rows, None), cohort), training).save(folder / "model")
    return folder / "model"
