"""A config together with the models that it asks for."""

from functools import cached_property
from typing import Any, Self

from pydantic import PrivateAttr, model_validator

from priortab.config.experiments import DEFAULT_MODELS, ENSEMBLE
from priortab.config.masks import GeneSetMask
from priortab.config.section import require
from priortab.config.settings import Config
from priortab.config.variants import BUILT_IN_VARIANTS, Variant
from priortab.models.registry import MODELS
from priortab.models.specs import resolve_variants


class Settings(Config):
    _missing: dict[str, str] = PrivateAttr(default_factory=dict)

    @model_validator(mode="after")
    def _fill_in_models(self) -> Self:
        for name, keys in self.models.items():
            if "model" not in keys:  # otherwise, settings under a misspelt name would be passed over
                require("models", name, [*MODELS, *BUILT_IN_VARIANTS])
        without_graph = [
            name
            for name in DEFAULT_MODELS
            if name == ENSEMBLE or "graph" not in MODELS[name].priors or not MODELS[name].needs_priors
        ]
        for name, experiment in self.experiments.items():
            if "models" not in experiment.model_fields_set and not experiment.graph:
                self.experiments[name] = experiment.model_copy(update={"models": without_graph})
        return self

    @cached_property
    def variants(self) -> dict[str, dict[str, Variant]]:
        """For each experiment in use, what it fits."""
        return {name: resolve_variants(self, name) for name in self.used_experiments}

    @property
    def missing(self) -> dict[str, str]:
        """What was asked for and is left out, for want of a source, and why."""
        return self._missing

    def reduced(self, missing: dict[str, str], **changes: Any) -> Self:
        settings = self.model_copy(update=changes)
        vars(settings).pop("variants", None)
        settings._missing = missing
        return settings

    @property
    def used_graphs(self) -> list[str]:
        graphs = {self.experiments[name].graph for name in self.used_experiments}
        return sorted(filter(None, graphs | {variant.graph for variant in self._all_variants}))

    @property
    def used_gene_sets(self) -> list[str]:
        masks = [self.masks[variant.mask] for variant in self._all_variants if variant.mask]
        enriched = {name for experiment in self.run for name in self.experiments[experiment].enrichment}
        scored = {name for new in self.predictions.values() for name in new.pathways} & self.gene_sets.keys()
        return sorted(enriched | scored | {mask.gene_sets for mask in masks if isinstance(mask, GeneSetMask)})

    @property
    def _all_variants(self) -> list[Variant]:
        return [variant for variants in self.variants.values() for variant in variants.values()]
