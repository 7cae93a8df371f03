"""Which variants an experiment fits, each with all its settings resolved."""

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


def line_up(settings: Config, name: str) -> dict[str, Variant]:
    """The ensemble is not among them: it only weighs their scores."""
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
    for each in names:
        require(f"{key}.models", each, [*MODELS, *BUILT_IN_VARIANTS, *settings.models, ENSEMBLE])
    written = {
        each: {"model": each} | BUILT_IN_VARIANTS.get(each, {}) | settings.models.get(each, {})
        for each in names
        if each != ENSEMBLE
    }
    written = {each: given | experiment.settings.get(each, {}) for each, given in written.items()}
    written |= _transfers(settings, name, written)
    contrasts = reference_contrasts(written, [reference.name for reference in experiment.references])
    if experiment.references and not contrasts:
        raise InputError(f"{key}.references: none of its models learns from references; add joint to models")
    written |= contrasts
    variants = {each: _resolved(settings, name, each, given) for each, given in written.items()}
    for each, plain in without_prior(variants).items():
        if plain in variants:
            raise InputError(
                f'{key}.models: "{plain}" is the name of a control for "{each}"; rename that variant'
            )
        variants[plain] = _resolved(settings, name, plain, written[each] | {"without_prior": True})
    if ENSEMBLE in names and len(members(variants)) < 2:
        raise InputError(f"{key}.models: an ensemble needs at least two other models; add one, or remove it")
    saved = [*names, *variants, *signatures(experiment)]
    for section in ("settings", "importance", "bundles"):
        for each in getattr(experiment, section) or []:
            require(f"{key}.{section}", each, saved if section == "bundles" else variants)
    for each in experiment.importance or []:
        if not MODELS[variants[each].model].importance:
            raise InputError(f'{key}.importance: "{each}" gives no importances; remove it from this list')
    check_studies(settings, name, variants)
    return variants


def contenders(variants: dict[str, Variant]) -> list[str]:
    """Those that can be the best model: they see the features, and all training rows."""
    return [
        name
        for name, variant in variants.items()
        if variant.model != "naive"
        and variant.sees_features
        and variant.train_share == 1
        and not variant.is_contrast
    ]


def leading(candidates: list[str]) -> str:
    """The model of the headline, fixed before any score is seen: the first of LEADING, or else the first listed."""
    return next(name for name in (*LEADING, *candidates, "naive") if name in (*candidates, "naive"))


def without_prior(variants: dict[str, Variant]) -> dict[str, str]:
    """For each contender with a shuffled control that can also do without its prior, the name of that fit."""
    return {
        name: f"{name}_no_prior"
        for name in contenders(variants)
        if "shuffled" in priors(variants[name]) and not MODELS[variants[name].model].needs_priors
    }


def members(variants: dict[str, Variant]) -> list[str]:
    """Those that the ensemble weighs."""
    summable = [name for name in contenders(variants) if not MODELS[variants[name].model].ranks_only]
    return summable + [name for name, variant in variants.items() if variant.inputs == "covariates"]


def priors(variant: Variant) -> list[str]:
    entry = MODELS[variant.model]
    if not entry.priors or not (entry.needs_priors or variant.graph or variant.mask):
        return ["none"]
    return ["real", "shuffled"] if variant.control else ["real"]


def ranked(experiment: ExperimentConfig, variants: dict[str, Variant]) -> list[str]:
    """Those whose own rankings of the features are kept."""
    if experiment.importance is not None:
        return experiment.importance
    return [name for name in contenders(variants) if MODELS[variants[name].model].importance]


def signatures(experiment: ExperimentConfig) -> list[str]:
    """The signature's name among the saved models, if there is one. It is no variant."""
    return [] if experiment.signature == "none" else [SIGNATURE]


def reference_contrasts(
    written: dict[str, dict[str, Any]], references: list[str]
) -> dict[str, dict[str, Any]]:
    """For each variant that takes references: the cohort alone, the references alone, and each one shuffled."""
    ways: dict[str, dict[str, Any]] = {
        f"{way}_alone": {"learn_from": way} for way in ("cohort", "references")
    }
    ways |= {f"shuffled_{each}": {"shuffled_references": [each]} for each in references}
    return {
        f"{name}_{way}": given | changed | {"control": False}
        for name, given in written.items()
        if references and given["model"] in MODELS and MODELS[given["model"]].references
        for way, changed in ways.items()
    }


def _transfers(settings: Config, name: str, written: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """For each network: its frozen trunk, fine-tuning, and both beside training from scratch on fewer rows."""
    experiment = settings.experiments[name]
    added: dict[str, dict[str, Any]] = {}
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
                f"{way}_{share * 100:.0f}pct": given | {"train_share": share, "control": False}
                for way, given in ways.items()
                for share in transfer.shares
            }
    return added


def _resolved(settings: Config, name: str, variant_name: str, given: dict[str, Any]) -> Variant:
    experiment, key = settings.experiments[name], f"experiments.{name}.models"
    own = f"experiments.{name}.settings" if variant_name in experiment.settings else "models"
    own += f".{variant_name}"
    try:
        variant = Variant.model_validate({"refit": experiment.splits.refit} | given)
        require(f"{own}.model", variant.model, MODELS)
        entry = MODELS[variant.model]
        entry.require_libraries(variant.model, variant.settings)
        # Importing a model takes seconds, so it is done only where there are settings to check.
        checked = (
            entry.load().Settings(**variant.settings).plain(*variant.settings) if variant.settings else {}
        )
    except ValidationError as error:
        raise InputError(explain(error, own)) from None
    if experiment.task not in entry.tasks:
        raise InputError(
            f'{key}: "{variant_name}" does {" and ".join(entry.tasks)}, not {experiment.task}; remove it'
        )
    if entry.pretrained != bool(variant.start_from):
        raise InputError(
            f"{own}: start_from, a bundle's folder, goes with model: frozen or fine_tuned, and only there"
        )
    if entry.priors and not variant.sees_features:
        raise InputError(
            f"{own}.inputs: {variant.model}'s prior needs the features; use a model such as ridge"
        )
    if variant.without_prior and entry.needs_priors:
        raise InputError(
            f"{own}.without_prior: only a model such as joint can do without its prior; remove it"
        )
    if entry.pretrained and variant.top_features:
        raise InputError(
            f"{own}: a model that starts from a bundle keeps that bundle's features; remove top_features"
        )
    has_drugs = settings.datasets[experiment.dataset].has_treatments and variant.model != "naive"
    graph = (variant.graph or experiment.graph) if "graph" in entry.priors or has_drugs else None
    mask = (variant.mask or experiment.mask) if "mask" in entry.priors else None
    if not entry.needs_priors:
        graph, mask = (None if each == "none" or variant.without_prior else each for each in (graph, mask))
    elif "graph" in entry.priors and not graph:
        raise InputError(f'{key}: "{variant_name}" needs a graph; set experiments.{name}.graph, or remove it')
    if graph:
        require(f"{own}.graph", graph, settings.graphs)
    if mask:
        require(f"{own}.mask", mask, settings.masks)
    return variant.model_copy(update={"settings": checked, "graph": graph, "mask": mask})
