"""Which of an experiment's variants each of the paper's ablations refits."""

from priortab.config.datasets import SimulationDataset
from priortab.config.masks import GeneSetMask, WalksMask
from priortab.config.section import require
from priortab.config.settings import Config
from priortab.config.studies import AblationConfig, SweepConfig, TopWalkConfig, UmapConfig
from priortab.config.variants import Variant
from priortab.errors import InputError
from priortab.models.registry import MODELS

NETWORKS = tuple(name for name, entry in MODELS.items() if entry.network)
COMPARED = ("stabnet", "xgboost")


def studied(settings: Config, name: str, study: str, variants: dict[str, Variant]) -> list[str]:
    """Choose the variants that a study refits. By default: sTabNet and XGBoost, or the first that suits."""
    experiment, key = settings.experiments[name], f"experiments.{name}.studies.{study}"
    config = experiment.studies.chosen[study]
    faults = {model: _unsuitable(settings, config, variant) for model, variant in variants.items()}
    if (named := config.models) is not None:
        for model in named:
            require(f"{key}.models", model, variants)
            if faults[model]:
                raise InputError(f'{key}.models: "{model}" {faults[model]}; name another model')
        return list(dict.fromkeys(named))
    suitable = [model for model in variants if not faults[model]]
    if not suitable:
        reasons = "".join(f', "{model}" {fault}' for model, fault in faults.items() if model != "naive")
        raise InputError(f"{key}: no model suits this study{reasons}; add one that does, or remove the study")
    usual = [model for model in COMPARED if model in suitable] or suitable[:1]
    return (
        usual if study in ("sweep", "removal") else sorted(suitable, key=lambda model: model != "stabnet")[:1]
    )


def check_studies(settings: Config, name: str, variants: dict[str, Variant]) -> None:
    """Refuse a study that does not suit the experiment's dataset, task or models."""
    experiment, key = settings.experiments[name], f"experiments.{name}.studies"
    dataset, sweep = settings.dataset_of(experiment), experiment.studies.sweep
    if sweep:
        if experiment.has_cohorts or not isinstance(dataset, SimulationDataset):
            raise InputError(
                f'{key}.sweep: the informative features of "{experiment.dataset}" are not known; '
                "use a dataset with reader: simulation, or remove the sweep"
            )
        if not experiment.task_type.has_classes or experiment.min_class_size > 1 or experiment.graph:
            raise InputError(
                f"{key}.sweep: it classifies every simulated sample by every feature; "
                "set task: classification, and remove min_class_size and graph"
            )
        if not dataset.noise and (sweep.separation or sweep.epochs):
            raise InputError(
                f"{key}.sweep: there is no noise to tell from the informative features; "
                f"raise datasets.{experiment.dataset}.noise"
            )
    chosen = {study: studied(settings, name, study, variants) for study in experiment.studies.chosen}
    if sweep and sweep.epochs and not any(variants[model].model in NETWORKS for model in chosen["sweep"]):
        raise InputError(
            f"{key}.sweep.epochs: none of its models trains by epochs; add stabnet, or remove epochs"
        )


def _unsuitable(settings: Config, study: AblationConfig, variant: Variant) -> str:
    """Say why a study cannot use a variant, or return ""."""
    mask = settings.masks[variant.mask] if variant.mask else None
    if not variant.sees_features or variant.train_share < 1:
        return "does not see all features and training rows"
    if isinstance(study, UmapConfig):
        return "" if variant.model in NETWORKS else "has no hidden layer to show"
    if isinstance(study, TopWalkConfig):
        has_walks = MODELS[variant.model].wired_by_mask and isinstance(mask, WalksMask)
        return "" if has_walks else "is not stabnet with mask: walks"
    if not MODELS[variant.model].importance:
        return "gives no importances"
    if isinstance(study, SweepConfig):
        if variant.graph or isinstance(mask, GeneSetMask):
            return "has a prior of genes, where simulated features need mask: random or mask: walks"
        if not (study.separation or study.noise or variant.model in NETWORKS):
            return "does not train by epochs"
    return ""
