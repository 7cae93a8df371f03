"""A whole experiment in this process, by the stages that the workflow runs as jobs."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import pandas as pd

from priortab.analysis.enrichment import enrich_lists, top_lists
from priortab.analysis.genes.table import gene_tables
from priortab.analysis.genes.treatments import treatment_genes
from priortab.analysis.importance import rank_features, rank_units
from priortab.config.experiments import ENSEMBLE, SIGNATURE
from priortab.config.masks import WalksMask
from priortab.evaluation.decisions.baseline import follow_up
from priortab.evaluation.design import FINAL
from priortab.evaluation.ensemble import ensemble_fits
from priortab.evaluation.fits import Fit
from priortab.evaluation.fitting import Fitter
from priortab.evaluation.verdicts import judge
from priortab.io.account import Account
from priortab.models import lineup
from priortab.models.registry import MODELS
from priortab.prediction.saved import SavedModel
from priortab.priors.alignment import align_graph
from priortab.priors.embedding import Embedding
from priortab.priors.gene_sets import Library, read_gmt
from priortab.priors.graph import Graph
from priortab.priors.wiring import fixed_mask, walk_masks
from priortab.progress import log
from priortab.runtime.hardware import host_cores, limited, memory_limit
from priortab.stages.fitting import fit_splits, make_fitter
from priortab.stages.inputs import Inputs
from priortab.stages.plan import Job, Plan
from priortab.stages.saving import final_ensemble, final_model
from priortab.stages.scoring import score_fits
from priortab.stages.signature import make_signature


class ExperimentRun:
    """`bundles` gives the real folder of each `start_from` that names another experiment's model."""

    def __init__(self, inputs: Inputs, name: str, bundles: Mapping[str, str] | None = None) -> None:
        self.inputs, self.plan, self.bundles = inputs, Plan(inputs.settings), bundles or {}
        self.job = partial(Job, experiment=name)
        self.config, self.variants = self.plan.config(self.job()), self.plan.variants(self.job())
        self.cohort, account = inputs.cohort(name)
        if self.config.horizon:  # a time beyond the follow-up is refused before any fit
            follow_up(self.cohort.target, self.config.horizon)
        self.account = Account(inputs.dataset(self.config.dataset).account.entries + account.entries)
        self.splits = inputs.splits(name, self.cohort)
        inputs.check_memory(name, self.cohort, inputs.graph)
        self.references = inputs.references(name, self.cohort)
        self.training = inputs.training(name, self.cohort)
        self.repeats = [repeat for repeat in self.splits if repeat != FINAL]
        self._library = cache(lambda name: read_gmt(inputs.gene_sets(name)))
        self._aligned: dict[str, dict[str, Any]] = {}
        self._masks: dict[str, tuple[Any, list[str], Account]] = {}
        self._walks: dict[tuple[str, str], dict[str, Any]] = {}

    @cached_property
    def fits(self) -> list[Fit]:
        fits = []
        for name, variant in self.variants.items():
            for prior in lineup.priors(variant):
                log.info("fitting %s%s", name, " with a shuffled prior" if prior == "shuffled" else "")
                for repeat in self.repeats:
                    settings = self.plan.fit_settings(self.job(variant=name, prior=prior, part=repeat))
                    with self._fitter(settings, repeat) as fitter:
                        fits += fit_splits(fitter, self.splits[repeat], settings)
        if self.plan.ensemble(self.job()):
            fits += ensemble_fits(self.cohort, _real(fits, lineup.members(self.variants)))
        return fits

    def findings(self) -> tuple[dict[str, pd.DataFrame], dict[str, Any]]:
        """The tables, by the names of their files, and the summary."""
        cohort, job = self.cohort, self.job()
        splits = [split for repeat in self.repeats for split in self.splits[repeat]]
        scored = score_fits(cohort, self.fits, splits, self.plan.score_settings(job))
        judging = self.plan.comparison_settings(job)
        verdicts, summary = judge(cohort, splits, self.fits, scored["metrics"], judging, self._knowledge)
        comparison = verdicts["comparison"]
        ranked = _real(self.fits, self.plan.ranked(job))
        importance = rank_features(ranked, cohort.features)
        units = {name: self._mask(mask)[1] for name, mask in self.plan.named_masks(job).items()}
        libraries = {name: self._library(name) for name in self.config.enrichment}
        genes = gene_tables(cohort)
        lists = top_lists(genes["genes"], importance, comparison)
        enrichment, sizes = enrich_lists(lists, cohort.features, libraries)
        tables = scored | {
            **verdicts,
            "treatment_genes": treatment_genes(cohort),
            "importance": importance,
            "gene_set_importance": rank_units(ranked, units),
            "enrichment": enrichment,
            "enrichment_libraries": sizes,
            "account": self.account.table(),
            "features": cohort.features,
        }
        tables |= genes | (self._signature[0] if self.plan.signatures(job) else {})
        tables |= {f"masks/{name}.account": mask[2].table() for name, mask in self._masks.items()}
        tables |= {f"references/{each.reference.name}/about": each.table() for each in self.references}
        return tables | dict(self._ablations()), summary | cohort.about | cohort.size

    def models(self) -> dict[str, SavedModel]:
        """Those that the experiment keeps, fitted on all samples."""
        wanted, models = self.plan.saved(self.job()), {}
        decisions = self.plan.decision_settings(self.job())
        members = lineup.members(self.variants) if ENSEMBLE in wanted else []
        for name in (name for name in self.variants if name in wanted or name in members):
            log.info("fitting %s on all samples", name)
            known = self.references if MODELS[self.variants[name].model].references else []
            training = self.training.remembering(*(each.training for each in known if each.training))
            fits = _real(self.fits, [name]) if self.plan.decides_from_fits(self.job()) else []
            with self._fitter(self.plan.fit_settings(self.job(variant=name)), FINAL) as fitter:
                models[name] = final_model(fitter, self.splits[FINAL][0], training, fits, decisions)
        if members:
            fits = _real(self.fits, [ENSEMBLE])
            models[ENSEMBLE] = final_ensemble(
                [models[name] for name in members], self.cohort, fits, decisions
            )
        kept = {name: models[name] for name in wanted}
        return kept | ({SIGNATURE: self._signature[1]} if self.plan.signatures(self.job()) else {})

    def graph_tables(self, name: str) -> dict[str, Path]:
        """The folder that holds each table of a graph."""
        folders = dict.fromkeys(("nodes", "edges", "summary", "account"), self.inputs.graph(name))
        if name in self._aligned:
            folders["embedding_quality"] = self.inputs.embedding_quality(name)
        return folders

    @cached_property
    def _signature(self) -> tuple[dict[str, pd.DataFrame], SavedModel]:
        log.info("choosing a signature")
        splits = [split for repeat in self.repeats for split in self.splits[repeat]]
        return make_signature(self.cohort, splits, self.training, **self.plan.signature_settings(self.job()))

    def _ablations(self) -> Iterator[tuple[str, pd.DataFrame]]:
        for study in self.config.studies.chosen:
            from priortab.stages.ablations import ablate, gather

            log.info("running the %s study", study)
            parts = []
            for job in self.plan.ablation_parts(self.job(study=study)):
                settings, repeat = self.plan.ablation_settings(job), job.part.partition(".")[0]
                with self._fitter(settings, repeat) as fitter:
                    parts.append(ablate(study, fitter, self.splits[repeat], settings))
            yield from ((f"studies/{name}", table) for name, table in gather(study, parts).items())

    @contextmanager
    def _fitter(self, settings: dict[str, Any], repeat: str) -> Iterator[Fitter]:
        variant, everything = self.variants[settings["name"]], self.plan.settings
        if variant.start_from and variant.start_from in self.bundles:
            settings = settings | {
                "variant": settings["variant"] | {"start_from": self.bundles[variant.start_from]}
            }
        entry = MODELS[variant.model]
        entry.load()  # so that its libraries are there to be limited
        knowledge = self._knowledge(settings["name"], repeat)
        for each in self.references if entry.references else ():
            knowledge = knowledge | each.reference.arrays()
        device = self.inputs.device(entry.gpu)
        with limited(min(self.config.threads, host_cores())):
            yield make_fitter(
                self.cohort,
                knowledge,
                settings,
                device=device,
                memory_gb=memory_limit(everything.max_memory_gb),
            )

    def _knowledge(self, name: str, repeat: str = "0") -> dict[str, Any]:
        variant = self.variants[name]
        knowledge = self._graph(variant.graph) if variant.graph else {}
        return knowledge | (self._wiring(variant.mask, repeat) if variant.mask else {})

    def _graph(self, name: str) -> dict[str, Any]:
        if name not in self._aligned:
            graph = Graph.load(self.inputs.graph(name))
            embedding = Embedding.load(self.inputs.embedding(name) / "embedding.safetensors")
            self._aligned[name] = align_graph(graph, embedding, self.cohort.genes[1], self.cohort.drugs)
        return self._aligned[name]

    def _wiring(self, name: str, repeat: str) -> dict[str, Any]:
        config = self.plan.settings.masks[name]
        if not isinstance(config, WalksMask):
            return {"membership": self._mask(name)[0]}
        if (name, repeat) not in self._walks:
            self._walks[name, repeat] = walk_masks(self.cohort, self.splits[repeat], config)
        return self._walks[name, repeat]

    def _mask(self, name: str) -> tuple[Any, list[str], Account]:
        if name not in self._masks:
            library = next(map(self._library, self.plan.library_of(name)), Library.of({}))
            self._masks[name] = fixed_mask(self.cohort, self.plan.settings.masks[name].plain(), library)
        return self._masks[name]


def _real(fits: list[Fit], models: list[str]) -> list[Fit]:
    """These models' fits, in their order, without the shuffled controls."""
    return [fit for name in models for fit in fits if fit.model == name and fit.prior != "shuffled"]
