"""Model specs: the variants that an experiment fits, each with all its settings resolved, and their roles."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from priortab.config.experiments import ENSEMBLE, SIGNATURE, ExperimentConfig
from priortab.config.section import explain, require
from priortab.config.settings import Config
from priortab.config.variants import BUILT_IN_VARIANTS, Variant
from priortab.errors import InputError
from priortab.models.ablated import check_studies
from priortab.models.registry import MODELS

BUNDLE = "results/experiments/{experiment}/models/{variant}"
LEADING = (ENSEMBLE, "joint", "ridge")

VariantKeys = dict[str, dict[str, Any]]  # by name, as written in the config


def resolve_variants(settings: Config, name: str) -> dict[str, Variant]:
    """Return the variants that an experiment fits. The ensemble is none of them: it only weighs their scores."""
    experiment, key = settings.experiments[name], f"experiments.{name}"
    names = ["naive", *experiment.models, *(experiment.transfer.models if experiment.transfer else [])]
    if experiment.covariates:
        names.append("covariates_only")
    if experiment.batch:
        names.append("batch_only")
    if SIGNATURE in names:
        raise InputError(
            f'{key}.models: "{SIGNATURE}" is made beside the models, as the key `signature` says; remove it from '
            "this list, or give your own model another name"
        )
    for model in names:
        require(f"{key}.models", model, [*MODELS, *BUILT_IN_VARIANTS, *settings.models, ENSEMBLE])
    written = {
        model: {"model": model} | BUILT_IN_VARIANTS.get(model, {}) | settings.models.get(model, {})
        for model in names
        if model != ENSEMBLE
    }
    written = {model: keys | experiment.settings.get(model, {}) for model, keys in written.items()}
    written |= _transfers(settings, name, written)
    written |= reference_contrasts(written, [study.name for study in experiment.references if study.learn])
    variants = {model: _resolved(settings, name, model, keys) for model, keys in written.items()}
    for model, plain in without_prior(variants).items():
        if plain in variants:
            raise InputError(
                f'{key}.models: "{plain}" is the name of a control for "{model}"; rename that variant'
            )
        variants[plain] = _resolved(settings, name, plain, written[model] | {"without_prior": True})
    if ENSEMBLE in names and len(ensemble_members(variants)) < 2:
        raise InputError(f"{key}.models: an ensemble needs at least two other models; add one, or remove it")
    saved = [*names, *variants, *signatures(experiment)]
    for section in ("settings", "importance", "bundles"):
        for model in getattr(experiment, section) or []:
            require(f"{key}.{section}", model, saved if section == "bundles" else variants)
    for model in experiment.importance or []:
        if not MODELS[variants[model].model].importance:
            raise InputError(f'{key}.importance: "{model}" gives no importances; remove it from this list')
    check_studies(settings, name, variants)
    return variants


def candidates(variants: dict[str, Variant]) -> list[str]:
    """Return the variants that can be the best model: they see the features, and all training rows."""
    return [
        name
        for name, variant in variants.items()
        if MODELS[variant.model].uses_features
        and variant.sees_features
        and variant.train_share == 1
        and not variant.is_contrast
    ]


def headline_model(candidates: list[str]) -> str:
    """Choose the headline's model before any score is seen: the first of LEADING, or else the first listed."""
    return next(name for name in (*LEADING, *candidates, "naive") if name in (*candidates, "naive"))


def without_prior(variants: dict[str, Variant]) -> dict[str, str]:
    """Name the fit with no prior, for each candidate that has a shuffled control and can do without its prior."""
    return {
        name: f"{name}_no_prior"
        for name in candidates(variants)
        if "shuffled" in fitted_priors(variants[name]) and not MODELS[variants[name].model].needs_priors
    }


def ensemble_members(variants: dict[str, Variant]) -> list[str]:
    """Return the variants that the ensemble weighs."""
    summable = [name for name in candidates(variants) if not MODELS[variants[name].model].ranks_only]
    return summable + [name for name, variant in variants.items() if variant.inputs == "covariates"]


def fitted_priors(variant: Variant) -> list[str]:
    entry = MODELS[variant.model]
    if not entry.priors or not (entry.needs_priors or variant.graph or variant.mask):
        return ["none"]
    return ["real", "shuffled"] if variant.control else ["real"]


def ranked(experiment: ExperimentConfig, variants: dict[str, Variant]) -> list[str]:
    """Return the variants whose own rankings of the features are kept."""
    if experiment.importance is not None:
        return experiment.importance
    return [name for name in candidates(variants) if MODELS[variants[name].model].importance]


def signatures(experiment: ExperimentConfig) -> list[str]:
    """Return the signature's name among the saved models, if there is one. It is no variant."""
    return [] if experiment.signature == "none" else [SIGNATURE]


def reference_contrasts(written: VariantKeys, references: list[str]) -> VariantKeys:
    """Add to each variant that takes references: the cohort alone, the references alone, and each one shuffled."""
    ways: VariantKeys = {f"{way}_alone": {"learn_from": way} for way in ("cohort", "references")}
    ways |= {f"shuffled_{reference}": {"shuffled_references": [reference]} for reference in references}
    return {
        f"{name}_{way}": keys | changed | {"control": False}
        for name, keys in written.items()
        if references and keys["model"] in MODELS and MODELS[keys["model"]].references
        for way, changed in ways.items()
    }


def _transfers(settings: Config, name: str, written: VariantKeys) -> VariantKeys:
    """Add to each network its frozen trunk and its fine-tuning, and all three on fewer training rows."""
    experiment = settings.experiments[name]
    added: VariantKeys = {}
    if transfer := experiment.transfer:
        for network in transfer.models:
            if transfer.experiment:
                known = settings.experiments[transfer.experiment].models
                require(f"experiments.{name}.transfer.models", network, known)
            if not getattr(MODELS.get(written.get(network, {}).get("model", "")), "transfers", False):
                raise InputError(
                    f'experiments.{name}.transfer.models: "{network}" has no trunk; use stabnet, plato or mlp'
                )
            ways = {network: written[network]}
            for way in ("frozen", "fine_tuned"):
                start = {
                    "model": way,
                    "start_from": BUNDLE.format(experiment=transfer.source, variant=network),
                }
                ways[f"{network}_{way}"] = start | experiment.settings.get(f"{network}_{way}", {})
            added |= ways | {
                f"{way}_{share * 100:.0f}pct": keys | {"train_share": share, "control": False}
                for way, keys in ways.items()
                for share in transfer.shares
            }
    return added


def _resolved(settings: Config, name: str, variant_name: str, keys: Mapping[str, object]) -> Variant:
    experiment, key = settings.experiments[name], f"experiments.{name}.models"
    section = f"experiments.{name}.settings" if variant_name in experiment.settings else "models"
    place = f"{section}.{variant_name}"
    try:
        variant = Variant.model_validate({"refit": experiment.splits.refit, **keys})
        require(f"{place}.model", variant.model, MODELS)
        entry = MODELS[variant.model]
        entry.require_libraries(variant.model, variant.settings)
        # Importing a model takes seconds, so it is done only where there are settings to check.
        checked = (
            entry.load().Settings(**variant.settings).plain(*variant.settings) if variant.settings else {}
        )
    except ValidationError as error:
        raise InputError(explain(error, place)) from None
    if experiment.task not in entry.tasks:
        raise InputError(
            f'{key}: "{variant_name}" does {" and ".join(entry.tasks)}, not {experiment.task}; remove it'
        )
    if entry.pretrained != bool(variant.start_from):
        raise InputError(
            f"{place}: start_from, a bundle's folder, goes with model: frozen or fine_tuned, and only there"
        )
    if entry.priors and not variant.sees_features:
        raise InputError(
            f"{place}.inputs: {variant.model}'s prior needs the features; use a model such as ridge"
        )
    if variant.without_prior and entry.needs_priors:
        raise InputError(
            f"{place}.without_prior: only a model such as joint can do without its prior; remove it"
        )
    if entry.pretrained and variant.top_features:
        raise InputError(
            f"{place}: a model that starts from a bundle keeps that bundle's features; remove top_features"
        )
    has_drugs = settings.dataset_of(experiment).has_treatments and MODELS[variant.model].uses_features
    graph = (variant.graph or experiment.graph) if "graph" in entry.priors or has_drugs else None
    mask = (variant.mask or experiment.mask) if "mask" in entry.priors else None
    if not entry.needs_priors:
        graph, mask = (None if prior == "none" or variant.without_prior else prior for prior in (graph, mask))
    elif "graph" in entry.priors and not graph:
        raise InputError(f'{key}: "{variant_name}" needs a graph; set experiments.{name}.graph, or remove it')
    if graph:
        require(f"{place}.graph", graph, settings.graphs)
    if mask:
        require(f"{place}.mask", mask, settings.masks)
    return variant.model_copy(update={"settings": checked, "graph": graph, "mask": mask})
