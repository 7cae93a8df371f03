"""Fits one variant of an experiment, split by split."""

import hashlib
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from priortab.config.experiments import SearchConfig
from priortab.config.variants import Variant
from priortab.data.cohort import Cohort
from priortab.data.rows import Rows
from priortab.data.splits import Split, draw_batch_folds, thin
from priortab.evaluation.design import design_of
from priortab.evaluation.fits import VALIDATED, Fit
from priortab.evaluation.insides import attention_arrays, unit_arrays
from priortab.models.base import Diverged, Hyperparameters
from priortab.models.bundle import Bundle
from priortab.models.predictor import Predictor, Recipe
from priortab.models.registry import MODELS
from priortab.priors.prior import Prior, PriorArrays
from priortab.priors.references import references_in
from priortab.progress import Progress

if TYPE_CHECKING:
    from priortab.evaluation.search import TrialRecord

# Each use of random numbers has its own stream, so that none depends on another.
SHUFFLE, NULL, THIN, WEIGHTS, REFERENCES = range(5)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SplitModel:
    """A split's model, and how it came about. Rows are positions in the cohort."""

    predictor: Predictor
    rows: np.ndarray  # those that it learned from
    validation_rows: np.ndarray  # those that a fit on the way scored without having learned from them
    validation_scores: np.ndarray
    searched: Hyperparameters  # the given settings, and the best trial's
    trials: "list[TrialRecord]"
    is_validated: bool = False  # whether its penalty or stopping point was chosen on the validation rows


@dataclass(frozen=True)
class Fitter:
    cohort: Cohort
    name: str
    variant: Variant
    prior: str = "none"  # real, shuffled or none
    prior_arrays: PriorArrays = field(default_factory=dict)
    search: SearchConfig = field(default_factory=SearchConfig)
    new_treatments: bool = False  # whether test rows hold treatments that training never saw
    source: Bundle | None = None  # the saved network that the variant starts from
    journals: Path | None = None  # a search's journal is JOURNALS-SPLIT-DIGEST.log; None keeps none
    device: str = "cpu"
    memory_gb: float = 16.0
    progress: Callable[[str], None] = field(default_factory=Progress)

    @cached_property
    def rows(self) -> Rows:
        return self.cohort.rows(self.variant.inputs)

    def fit_split(self, split: Split, seeds: int = 1, ranked: bool = False) -> list[Fit]:
        """Fit and score one split with each seed. Settings are searched with the first, and kept for the others."""
        fits, searched = [], None
        for seed in range(seeds):
            start = time.perf_counter()
            recipe = self.recipe(split, seed).with_settings(searched or {})
            trained = self.train(recipe, split, with_search=searched is None)
            searched, predictor = trained.searched, trained.predictor
            rows, scores = self._validation_scores(trained, split)
            arrays = {"validation_rows": rows, "validation_scores": scores}
            test = self.rows.take(split.test)
            arrays |= {"test_rows": split.test, "test_scores": predictor.scores(test)}
            if self.cohort.task.is_censored and not test.covariates.empty:
                arrays["test_feature_scores"] = predictor.scores(test.with_average_covariates())
            if not all(np.isfinite(array).all() for array in arrays.values()):
                raise Diverged(f"{self.name} gave predictions that are not finite; lower its learning_rate")
            best_params = predictor.best_recipe().settings
            if ranked:
                arrays |= self._importance(
                    predictor, self.rows.take(trained.rows), test, _stream(NULL, split, seed)
                )
            seconds = round(time.perf_counter() - start, 2)
            log.info("split %d, seed %d: %s in %.1f s", split.number, seed, best_params, seconds)
            record = {"settings": best_params, "seconds": seconds, "trials": trained.trials}
            chosen_on = {"chosen_on": VALIDATED} if trained.is_validated else {}
            record |= {"learned": predictor.model.learned() | chosen_on, "votes": MODELS[recipe.model].votes}
            fits.append(Fit(self.name, self.prior, split.number, seed, arrays, record))
        return fits

    def refit(self, split: Split) -> Predictor:
        """Fit the model to save: choose what needs choosing on this split, and then fit all rows."""
        recipe = self.recipe(split, 0)
        if self._has_search or self._needs_validation(recipe, split):
            recipe = self._best_recipe(self._choose(recipe, split, self._has_search)[0], split)
        if "walks:all" in self.prior_arrays:
            recipe = replace(recipe, prior=replace(recipe.prior, membership=self.prior_arrays["walks:all"]))
        log.info("fitting all %d rows with %s", len(self.rows), recipe.settings)
        return recipe.fit(self.rows, None, self._watch("all rows"))

    def train(self, recipe: Recipe, split: Split, with_search: bool = False) -> SplitModel:
        """Fit `recipe` on all of a split's training rows, after choosing on its validation part what needs it."""
        train, validation = self._training_rows(split)
        rows, watch = np.union1d(train, validation), self._watch(f"split {split.number}")
        with_search = with_search and self._has_search
        trials: list[TrialRecord] = []
        searched, scores = recipe.settings, np.zeros((0, recipe.task.outputs))
        is_validated = self._needs_validation(recipe, split)
        if with_search or is_validated:
            chooser, trials = self._choose(recipe, split, with_search)
            searched, scores = chooser.recipe.settings, chooser.scores(self.rows.take(validation))
            if not self.variant.refit:
                return SplitModel(chooser, train, validation, scores, searched, trials, is_validated)
            recipe = self._best_recipe(chooser, split)
        predictor = recipe.fit(self.rows.take(rows), None, watch)
        if not len(scores) and (inner := predictor.held_out_scores()) is not None:
            return SplitModel(predictor, rows, rows, inner, searched, trials, is_validated)
        return SplitModel(predictor, rows, validation[: len(scores)], scores, searched, trials, is_validated)

    def recipe(self, split: Split, seed: int) -> Recipe:
        rng = _stream(REFERENCES, split, seed)
        prior = self._prior(split).with_shuffled_references(self.variant.shuffled_references, rng)
        return Recipe(
            self.variant.model,
            self.cohort.task,
            prior.shuffled(_stream(SHUFFLE, split, seed)) if self.prior == "shuffled" else prior,
            self.variant.settings,
            self.variant.top_features,
            self.variant.treatment_means and not self.new_treatments,
            int(_stream(WEIGHTS, split, seed).integers(2**31)),
            self.device,
            self.memory_gb,
            self.source.as_source(self.cohort.features) if self.source else None,
        )

    def _validation_scores(self, trained: SplitModel, split: Split) -> tuple[np.ndarray, np.ndarray]:
        """Return training rows and their scores, from fits that held them out as the split holds out its test rows.

        An ensemble's weights and a cut-off are chosen on these. Held-out rows of known batches would favour a model
        that has learned to tell the batches apart.
        """
        is_control = self.prior == "shuffled" or not MODELS[self.variant.model].uses_features
        is_by_cohort = self.rows.cohort is not None and trained.predictor.model.holds_out_cohorts
        if is_by_cohort and len(trained.validation_rows) == len(trained.rows):
            return trained.validation_rows, trained.validation_scores
        if is_control or not (folds := draw_batch_folds(design_of(self.cohort), split, trained.rows)):
            return trained.validation_rows, trained.validation_scores
        recipe = self._best_recipe(trained.predictor, split)
        rows = np.concatenate([held_out for _, held_out in folds])
        scores = [
            recipe.fit(self.rows.take(train), None).scores(self.rows.take(held_out))
            for train, held_out in folds
        ]
        return np.sort(rows), np.vstack(scores)[np.argsort(rows)]

    def _prior(self, split: Split) -> Prior:
        known, kinds = self.prior_arrays, MODELS[self.variant.model].priors
        prior = replace(Prior.empty(self.rows.matrix.shape[1]), drug_embedding=known.get("drug_embedding"))
        if self.variant.sees_features:
            prior = replace(prior, modality=pd.factorize(self.cohort.features["modality"])[0])
        if kinds:
            prior = replace(prior, gene=self.cohort.genes[0])
        if "graph" in kinds:
            prior = replace(prior, embedding=known.get("embedding"), neighbours=known.get("neighbours"))
        if MODELS[self.variant.model].references:
            prior = replace(prior, references=references_in(known))
        if f"walks:{split.number}" in known:
            return prior.with_walks(known[f"walks:{split.number}"])
        return replace(prior, membership=known.get("membership")) if "mask" in kinds else prior

    def _training_rows(self, split: Split) -> tuple[np.ndarray, np.ndarray]:
        if self.variant.train_share == 1:
            return split.train, split.validation
        rng, design, share = _stream(THIN, split, 0), design_of(self.cohort), self.variant.train_share
        return thin(design, split.train, share, rng), thin(design, split.validation, share, rng)

    @property
    def _has_search(self) -> bool:
        return self.search.trials > 1 and MODELS[self.variant.model].load().is_searchable()

    def _needs_validation(self, recipe: Recipe, split: Split) -> bool:
        """Test whether to choose settings on the validation rows, as new drugs or pairs always need."""
        train, validation = self._training_rows(split)
        if not self.variant.refit or np.isin(self.rows.sample[validation], self.rows.sample[train]).any():
            return True
        return recipe.needs_validation(self.rows.take(np.union1d(train, validation)))

    def _best_recipe(self, chooser: Predictor, split: Split) -> Recipe:
        """Return the recipe to refit. A model that can choose from all rows keeps only what a search drew."""
        return chooser.best_recipe() if self._needs_validation(chooser.recipe, split) else chooser.recipe

    def _choose(
        self, recipe: Recipe, split: Split, with_search: bool
    ) -> "tuple[Predictor, list[TrialRecord]]":
        train, validation = map(self.rows.take, self._training_rows(split))
        if not with_search:
            return recipe.fit(train, validation, self._watch(f"split {split.number}")), []
        from priortab.evaluation.search import search  # Optuna is slow to import

        digest = hashlib.sha256(split.train.tobytes() + b"/" + split.validation.tobytes()).hexdigest()[:8]
        journal = Path(f"{self.journals}-{split.number}-{digest}.log") if self.journals else None
        return search(
            recipe,
            train,
            validation,
            self.search,
            journal,
            lambda text: self.progress(f"split {split.number}, {text}"),
        )

    def _importance(
        self, predictor: Predictor, train: Rows, test: Rows, rng: np.random.Generator
    ) -> dict[str, np.ndarray]:
        """Return the importances and, for a network, how well each gene is annotated, as they follow that.

        Behind a mask they do so most, and a fit to shuffled labels shows how: it starts from the same weights and
        trains as long, so only the labels differ. Pathway units and attention are read on the `test` rows.
        """
        arrays, prior, entry = predictor.importance(train), predictor.recipe.prior, MODELS[self.variant.model]
        if not entry.network:
            return arrays
        if "mask" in entry.priors:
            shuffled = train.with_shuffled_profiles(rng)
            null = predictor.best_recipe().fit(shuffled, None, self._watch("shuffled labels"))
            arrays |= {f"{kind}_null": values for kind, values in null.importance(shuffled).items()}
            if "membership" in self.prior_arrays:  # walks differ from split to split, and have no names
                arrays |= unit_arrays(predictor, null, test)
        if entry.attends:
            arrays |= attention_arrays(predictor, test)
        if prior.membership is not None:
            mask = prior.mask()
            arrays |= {"feature_degree": mask.sum(axis=0), "unit_degree": mask.sum(axis=1)}
        elif prior.neighbours is not None:
            arrays["feature_degree"] = prior.feature_neighbours().sum(axis=1)
        return arrays

    def _watch(self, where: str) -> Callable[[int, float], None]:
        return lambda epoch, loss: self.progress(f"{where}, step {epoch}")


def _stream(purpose: int, split: Split, seed: int) -> np.random.Generator:
    return np.random.default_rng([purpose, split.number, seed])
