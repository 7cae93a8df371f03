"""What every registered model promises, on every task that it claims."""

import pickle
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import optuna
import pytest

from planted import MODULE, Planted, planted
from priortab.errors import InputError
from priortab.models.base import Pretrained
from priortab.models.predictor import Predictor, Recipe
from priortab.models.registry import MODELS
from priortab.stages.loading import load_settings
from priortab.tasks import TASKS
from priortab.tasks.concordance import c_index

# Between them, a task's layouts hold every kind of input; the kinds pair up differently in each task.
LAYOUTS = {
    "regression": {
        "plain": {},
        "covariates-sparse": {"covariates": True, "is_sparse": True},
        "treatments-covariates-missing": {"treatments": 3, "covariates": True, "missing": True},
    },
    "classification": {
        "two_classes-covariates-missing": {"covariates": True, "missing": True},
        "three_classes-treatments-sparse": {"classes": 3, "treatments": 3, "is_sparse": True},
    },
    "survival": {
        "missing": {"missing": True},
        "treatments-covariates-sparse": {"treatments": 3, "covariates": True, "is_sparse": True},
    },
}
# Fewer, longer steps than the defaults take. A model gets those of these settings that it has.
BRIEF = {"epochs": 12, "batch_size": 32, "learning_rate": 0.01}
CASES = [
    (model, task, layout) for model in MODELS for task in MODELS[model].tasks for layout in LAYOUTS[task]
]


def cases(keep=lambda model: True):
    return pytest.mark.parametrize("case", [case for case in CASES if keep(case[0])], ids="-".join)


@dataclass(frozen=True)
class Fit:
    cohort: Planted
    predictor: Predictor
    scores: np.ndarray  # of the test rows


@cache
def source() -> Pretrained:
    """A network from another cohort, one of whose features this cohort lacks."""
    other = planted("classification", seed=1)
    columns = np.r_[np.arange(other.train.matrix.shape[1] - 1), -1]
    return Pretrained(other.recipe("stabnet", **BRIEF).fit(other.train, other.validation), columns)


def recipe_for(model: str, cohort: Planted, settings: dict) -> Recipe:
    entry = MODELS[model]
    brief = BRIEF if "epochs" in entry.load().Settings.model_fields else {}
    return replace(cohort.recipe(model, **brief | settings), source=source() if entry.pretrained else None)


@cache
def fit(model: str, task: str, layout: str) -> Fit:
    cohort = planted(task, **LAYOUTS[task][layout])
    predictor = recipe_for(model, cohort, {}).fit(cohort.train, cohort.validation)
    return Fit(cohort, predictor, predictor.scores(cohort.test))


def assert_beats_naive(cohort: Planted, scores: np.ndarray) -> None:
    target = cohort.test.target
    assert scores.shape == (len(target), cohort.task.outputs)
    if cohort.task.name == "survival":
        assert c_index(target, scores[:, 0]) > 0.7
    else:
        naive = cohort.recipe("naive").fit(cohort.train, None).scores(cohort.test)
        assert cohort.task.loss(scores, target)[0] < 0.85 * cohort.task.loss(naive, target)[0]


@cases(lambda model: model != "naive")
def test_learns_a_planted_signal(case):
    assert_beats_naive(fit(*case).cohort, fit(*case).scores)


@cases()
def test_the_same_seed_gives_the_same_predictions(case):
    first = fit(*case)
    again = first.predictor.recipe.fit(first.cohort.train, first.cohort.validation)
    np.testing.assert_array_equal(again.scores(first.cohort.test), first.scores)


@cases()
def test_a_prediction_does_not_depend_on_its_batch(case):
    fitted = fit(*case)
    for rows in np.array([7]), np.array([41, 3, 20, 3]):
        alone = fitted.predictor.scores(fitted.cohort.test.take(rows))
        np.testing.assert_allclose(alone, fitted.scores[rows], rtol=1e-4, atol=1e-4)


@cases()
def test_best_params_repeat_the_fit_without_validation_rows(case):
    fitted = fit(*case)
    refitted = fitted.predictor.best_recipe().fit(fitted.cohort.train, None)
    # Iterative solvers reach the same optimum from another start, to within their tolerance.
    np.testing.assert_allclose(refitted.scores(fitted.cohort.test), fitted.scores, rtol=0.01, atol=0.02)


@cases()
def test_a_saved_model_gives_the_same_scores_and_is_not_unpickled(case, tmp_path, monkeypatch):
    fitted = fit(*case)
    fitted.predictor.save(tmp_path)
    assert {file.suffix for file in tmp_path.rglob("*.*")} <= {".json", ".safetensors", ".ubj", ".skops"}
    for name in "load", "loads", "Unpickler":
        monkeypatch.setattr(pickle, name, lambda *args, **kwargs: pytest.fail("a file was unpickled"))
    loaded = Predictor.load(tmp_path)
    np.testing.assert_allclose(loaded.scores(fitted.cohort.test), fitted.scores, rtol=1e-6, atol=1e-6)


@cases(lambda model: MODELS[model].importance)
def test_importance_weighs_every_feature_and_favours_the_planted_ones(case):
    fitted = fit(*case)
    weights = fitted.predictor.importance(fitted.cohort.train)["feature"]
    assert weights.shape == (fitted.cohort.train.matrix.shape[1],)
    assert np.isfinite(weights).all() and (weights >= 0).all()
    assert weights[:MODULE].mean() > weights[MODULE:].mean()


@pytest.mark.parametrize("model", [model for model in MODELS if model != "naive"])
def test_draws_from_the_search_space_are_valid_and_fit(model):
    kind, study = MODELS[model].load(), optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
    draws = [kind.draw(study.ask(), {}) for _ in range(20)]
    assert len({kind.Settings(**draw).model_dump_json() for draw in draws}) > 1
    cohort = planted(MODELS[model].tasks[-1], samples=40, treatments=2)
    shortest = {name: 2 for name in ("epochs", "rounds") if name in kind.Settings.model_fields}
    for draw in draws[:2]:
        predictor = recipe_for(model, cohort, draw | shortest).fit(cohort.train, cohort.validation)
        assert np.isfinite(predictor.scores(cohort.test)).all()


@pytest.mark.parametrize(
    ("model", "task"),
    [(model, task) for model in MODELS for task in TASKS if task not in MODELS[model].tasks],
)
def test_an_unsupported_task_is_a_config_error(model, task):
    target = {"time": "months", "event": "died"} if task == "survival" else "outcome"
    config = {
        "datasets": {
            "cohort": {
                "matrices": {"expression": {"path": "x.csv", "scale": "log"}},
                "samples": {"path": "y.csv"},
            }
        },
        "experiments": {"study": {"dataset": "cohort", "task": task, "target": target, "models": [model]}},
    }
    message = f'experiments.study.models: "{model}" does {MODELS[model].tasks[0]}, not {task}; remove it'
    with pytest.raises(InputError, match=message):
        _ = load_settings(config).variants
