"""Inputs and settings of the rule that scores new cohorts."""

from collections.abc import Collection
from pathlib import Path

from priortab.config.experiments import ENSEMBLE
from priortab.config.predictions import NewFiles, PredictionConfig, is_gmt_path
from priortab.errors import suggestion
from priortab.models import specs
from priortab.models.registry import MODELS
from priortab.models.settings import Settings
from priortab.paths import files_at, locate
from priortab.pipeline.triggers import fingerprint
from priortab.stages.files import FILES

OUTPUT = "results/predictions/{prediction}"


def wanted(settings: Settings) -> list[str]:
    """Return the predictions, except those whose experiment is left out of the run."""
    return [
        name for name, new in settings.predictions.items() if new.bundle or new.experiment in settings.run
    ]


def inputs(config: PredictionConfig) -> dict[str, list[str]]:
    files = [file for path in (*config.paths.values(), config.bundle) if path for file in files_at(path)]
    gene_sets = [_gene_set_file(entry) for entry in config.pathways if not is_gmt_path(entry)]
    return {
        "bundle": [] if config.bundle else [bundle_folder(config)],
        "files": files,
        "gene_sets": gene_sets,
    }


def _gene_set_file(entry: str) -> str:
    return entry if is_gmt_path(entry) else FILES["gene_sets"].pattern.format(gene_sets=entry)


def bundle_folder(config: PredictionConfig) -> str:
    return locate(config.bundle or f"results/experiments/{config.experiment}/models/{config.model}")


def plain(config: PredictionConfig) -> dict[str, object]:
    pathways = {"pathways": [_gene_set_file(entry) for entry in config.pathways]}
    return {"bundle": bundle_folder(config), "cohort": config.plain(*NewFiles.model_fields) | pathways}


def code() -> str:
    """Digest the code of every model, as those in a bundle are not known before it is opened."""
    return fingerprint("predict", *sorted({entry.module for entry in MODELS.values()}))


def problems(settings: Settings, pending: Collection[str] = ()) -> list[str]:
    """Return what is wrong with the `predictions` section. The `pending` files need not exist yet."""
    found = []
    for name, config in settings.predictions.items():
        key = f"predictions.{name}"
        if config.experiment and config.experiment not in settings.experiments:
            hint = suggestion(config.experiment, settings.experiments)
            found.append(f'{key}.experiment: "{config.experiment}" is not defined; {hint}')
        if name not in wanted(settings):
            continue
        found += [
            f"{key}.{place}: {path} does not exist; correct the path, which is relative to {Path.cwd()}"
            for place, path in config.paths.items()
            if path not in pending and not Path(locate(path)).exists()
        ]
        found += [
            f'{key}.pathways: "{entry}" is not defined; {suggestion(entry, settings.gene_sets)}'
            for entry in config.pathways
            if not is_gmt_path(entry) and entry not in settings.gene_sets
        ]
        replaced = Path(OUTPUT.format(prediction=name)).resolve()
        found += [
            f"{key}: {path} lies in the folder that this prediction replaces; move it elsewhere"
            for path in (*config.paths.values(), config.bundle)
            if path and Path(locate(path)).resolve().is_relative_to(replaced)
        ]
        if config.bundle and not Path(bundle_folder(config), "bundle.json").is_file():
            found.append(f"{key}.bundle: {config.bundle} is not a saved model; name a bundle's folder")
        if config.experiment and config.model:
            models = list(settings.variants[config.experiment])
            if ENSEMBLE in settings.experiments[config.experiment].models:
                models.append(ENSEMBLE)
            models += specs.signatures(settings.experiments[config.experiment])
            if config.model not in models:
                hint = suggestion(config.model, models)
                found.append(f'{key}.model: {config.experiment} has no model "{config.model}"; {hint}')
    return found
