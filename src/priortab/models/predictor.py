"""A model together with its preprocessing: the thing that is fitted in each split, and saved."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from scipy import sparse

from priortab.data.arrays import load_arrays, save_arrays
from priortab.data.rows import Rows
from priortab.errors import InputError
from priortab.models.base import Context, Model, Pretrained, Size, TooLarge
from priortab.models.penalised import LinearModel
from priortab.models.preprocessing import Preprocessor
from priortab.models.registry import MODELS
from priortab.models.strata import Strata, within_cohorts
from priortab.priors.prior import Prior
from priortab.tasks import TASKS, Task


@dataclass(frozen=True)
class Recipe:
    """How to fit: a registered model, and the settings that differ from its defaults."""

    model: str
    task: Task
    prior: Prior
    settings: dict[str, Any] = field(default_factory=dict)
    top_features: int | None = None
    treatment_means: bool = True
    seed: int = 0
    device: str = "cpu"
    memory_gb: float = 16.0
    source: Pretrained | None = None

    def with_settings(self, settings: dict[str, Any]) -> "Recipe":
        return replace(self, settings=self.settings | settings)

    def needs_validation(self, train: Rows) -> bool:
        """Test whether the fit needs validation rows. Features selected by label would flatter any inner fold."""
        if self.top_features and not MODELS[self.model].selects:
            return True
        kind = MODELS[self.model].load()
        return kind.needs_validation(kind.Settings(**self.settings), train)

    def size(self, train: Rows) -> Size:
        matrix, prior = train.matrix, self.prior
        if self.top_features and not MODELS[self.model].selects:
            prior = prior.select(np.arange(matrix.shape[1])[: self.top_features])
        return Size(
            len(train),
            len(np.unique(train.sample)),
            len(train.treatment_drugs),
            prior.treatment_features(train.treatment_drugs).shape[1] + train.covariates.shape[1],
            self.task.outputs,
            matrix.size / max(np.prod(matrix.shape), 1) if sparse.issparse(matrix) else None,
            prior,
        )

    def memory(self, size: Size) -> float:
        """Estimate the GB that a fit takes, and refuse one that is over the limit."""
        kind = MODELS[self.model].load()
        needed = kind.memory(kind.Settings(**self.settings), size) / 1e9
        if needed > self.memory_gb:
            raise TooLarge(
                f"{self.model} would take {needed:,.1f} GB on {size.rows:,} rows of {size.features:,} features, and "
                f"the limit is {self.memory_gb:.3g} GB; raise max_memory_gb if the machine has more, set "
                "top_features, or leave this model out"
            )
        return needed

    def fit(
        self,
        train: Rows,
        validation: Rows | None,
        watch: Callable[[int, float], None] = lambda epoch, loss: None,
    ) -> "Predictor":
        MODELS[self.model].require_libraries(self.model, self.settings)
        self.memory(self.size(train))
        top_features = None if MODELS[self.model].selects else self.top_features
        preprocessor = Preprocessor.fit(train, self.task, top_features, self.treatment_means)
        model = self.build(preprocessor, train.treatment_drugs, watch)
        inputs, held_out = (
            preprocessor.transform(train),
            preprocessor.transform(validation) if validation else None,
        )
        if train.cohort is None:
            model.fit(inputs, held_out)
            return Predictor(self, preprocessor, model)
        unseen = validation.cohort if validation and validation.cohort is not None else train.cohort
        strata = Strata.fit(self.task, inputs, train.cohort, max(train.cohort.max(), unseen.max()) + 1)
        model.fit(strata.apply(inputs, train.cohort), held_out and strata.apply(held_out, unseen))
        return Predictor(self, preprocessor, model, strata.shifts[train.cohort])

    def build(
        self,
        preprocessor: Preprocessor,
        treatment_drugs: np.ndarray,
        watch: Callable[[int, float], None] = lambda epoch, loss: None,
    ) -> Model[Any]:
        prior, covariates = self.prior.select(preprocessor.columns), preprocessor.covariate_width
        running = self.seed, self.device, self.source, self.top_features, watch
        context = Context(self.task, prior, treatment_drugs, covariates, *running)
        MODELS[self.model].require_libraries(self.model, self.settings)
        kind = MODELS[self.model].load()
        return kind(kind.Settings(**self.settings), context)


@dataclass(frozen=True)
class Predictor:
    recipe: Recipe
    preprocessor: Preprocessor
    model: Model[Any]
    cohort_shifts: np.ndarray | float = (
        0.0  # (training rows, outputs) their cohorts' own intercepts in the fit
    )

    def scores(self, rows: Rows) -> np.ndarray:
        """Return (rows, outputs) values in the target's units, logits, or log relative hazards."""
        return self.preprocessor.restore(self.model.predict(self.preprocessor.transform(rows)))

    def held_out_scores(self) -> np.ndarray | None:
        """Score the training rows by inner fits that did not see them, or return None if there were none."""
        scores = self.model.held_out_scores()
        return None if scores is None else self.preprocessor.restore(scores - self.cohort_shifts)

    def represent(self, rows: Rows) -> np.ndarray:
        return self.model.represent(self.preprocessor.transform(rows))

    def importance(self, train: Rows) -> dict[str, np.ndarray]:
        """Return the model's importances, with 0 for the features that were not selected."""
        weights = self.model.importance(
            within_cohorts(self.recipe.task, self.preprocessor.transform(train), train.cohort)
        )
        everywhere = np.zeros(len(self.preprocessor.mean), np.float32)
        everywhere[self.preprocessor.columns] = weights["feature"]
        return weights | {"feature": everywhere}

    def coefficients(self) -> np.ndarray:
        """Return a linear model's change in score for one standard deviation, (features, treatments, outputs)."""
        if not isinstance(self.model, LinearModel) or self.recipe.source:
            raise InputError(f"{self.recipe.model} has no weight for each feature; use joint, ridge or lasso")
        selected = self.model.coefficients()
        everywhere = np.zeros((len(self.preprocessor.mean), *selected.shape[1:]), np.float32)
        everywhere[self.preprocessor.columns] = selected * self.preprocessor.target_scale[1]
        return everywhere

    def best_recipe(self) -> Recipe:
        """Return the recipe that repeats this fit with no validation rows."""
        return self.recipe.with_settings(self.model.best_params())

    def save(self, folder: Path) -> None:
        recipe = self.recipe
        # Every setting is written, so that a later change of defaults cannot change a saved model.
        described = {"model": recipe.model, "settings": self.model.settings.plain(), "seed": recipe.seed}
        described |= {"task": recipe.task.name, "classes": recipe.task.classes}
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "model.json").write_text(json.dumps(described, indent=2), encoding="utf-8")
        columns = recipe.source.columns if recipe.source else None
        save_arrays(
            folder / "layout.safetensors",
            {"agents": self.model.context.treatment_drugs, "source_columns": columns},
        )
        if recipe.source:
            recipe.source.predictor.save(folder / "source")
        recipe.prior.save(folder / "prior.safetensors")
        self.preprocessor.save(folder)
        self.model.save(folder)

    @classmethod
    def load(cls, folder: Path) -> "Predictor":
        described = json.loads((folder / "model.json").read_bytes())
        task = TASKS[described.pop("task")](tuple(described.pop("classes")))
        layout, prior = load_arrays(folder / "layout.safetensors"), Prior.load(folder / "prior.safetensors")
        source = (
            Pretrained(cls.load(folder / "source"), layout["source_columns"])
            if "source_columns" in layout
            else None
        )
        recipe = Recipe(task=task, prior=prior, source=source, **described)
        preprocessor = Preprocessor.load(folder)
        model = recipe.build(preprocessor, layout["agents"])
        model.load(folder)
        return cls(recipe, preprocessor, model)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the files of `save`, so that no model has to be picklable itself."""
        with TemporaryDirectory() as folder:
            self.save(Path(folder))
            files = (file for file in Path(folder).rglob("*") if file.is_file())
            return _from_files, ({file.relative_to(folder).as_posix(): file.read_bytes() for file in files},)


def _from_files(files: dict[str, bytes]) -> Predictor:
    with TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(content)
        return Predictor.load(Path(folder))
