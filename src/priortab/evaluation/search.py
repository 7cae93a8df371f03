"""Random search on validation rows, journalled so that it resumes and can be extended."""

import logging
from collections.abc import Callable
from operator import itemgetter
from pathlib import Path
from typing import NotRequired, TypedDict, cast

import numpy as np
import optuna
from optuna.storages.journal import JournalFileBackend, JournalFileOpenLock, JournalStorage
from optuna.trial import TrialState

from priortab.config.experiments import SearchConfig
from priortab.data.rows import Rows
from priortab.errors import InputError
from priortab.models.base import Diverged, Hyperparameters, TooLarge
from priortab.models.predictor import Predictor, Recipe
from priortab.models.registry import MODELS

# A trial that was running when its job died is tried once more. If it dies again, it was probably the cause.
ATTEMPTS = 2

log = logging.getLogger(__name__)
optuna.logging.set_verbosity(optuna.logging.WARNING)


class TrialRecord(TypedDict):
    state: str  # "complete", "pruned" or "fail"
    loss: float | None
    settings: Hyperparameters
    index: int
    failure: NotRequired[str]


def search(
    recipe: Recipe,
    train: Rows,
    validation: Rows,
    config: SearchConfig,
    journal: Path | None,
    progress: Callable[[str], None],
) -> tuple[Predictor, list[TrialRecord]]:
    """Return the best trial's fit, and a record of every trial. Settings in the recipe are fixed, not searched.

    Trial 0 is the model's defaults. Each other trial's draw depends only on its index and the search's seed.
    Without a `journal`, trials are kept in memory.
    """
    study, fitted = _open(journal, config), None
    for index in range(config.trials):
        earlier = [
            trial for trial in study.get_trials(deepcopy=False) if trial.user_attrs.get("index") == index
        ]
        if any(trial.state.is_finished() for trial in earlier):
            continue
        study.sampler = optuna.samplers.RandomSampler(
            int(np.random.default_rng([config.seed, index]).integers(2**31))
        )
        trial = study.ask()
        drawn = (MODELS[recipe.model].load().draw(trial, recipe.settings) if index else {}) | recipe.settings
        trial.set_user_attr("settings", drawn)
        trial.set_user_attr("index", index)

        def watch(epoch: int, loss: float, trial: optuna.Trial = trial, index: int = index) -> None:
            progress(f"trial {index + 1} of {config.trials}, step {epoch}")
            if config.pruning and epoch % 10 == 0 and np.isfinite(loss):
                trial.report(float(loss), epoch)
                if trial.should_prune():
                    raise optuna.TrialPruned

        try:
            if len(earlier) >= ATTEMPTS:
                raise TooLarge("its job was killed twice while running it")
            predictor = recipe.with_settings(drawn).fit(train, validation, watch)
            study.tell(trial, selection_loss(predictor, validation))
            if study.best_trial.number == trial.number:
                fitted = predictor
        except optuna.TrialPruned:
            study.tell(trial, state=TrialState.PRUNED)
        except (Diverged, TooLarge, MemoryError, RuntimeError) as error:
            if isinstance(error, RuntimeError) and "memory" not in str(error):  # how torch says MemoryError
                raise
            log.info("trial %d is passed over: %s", index, error)
            trial.set_user_attr("failure", str(error) or "out of memory")
            study.tell(trial, state=TrialState.FAIL)
    trials = [
        cast(TrialRecord, {"state": trial.state.name.lower(), "loss": trial.value, **trial.user_attrs})
        for trial in study.get_trials(deepcopy=False)
        if trial.state.is_finished() and trial.user_attrs["index"] < config.trials
    ]
    complete = [trial for trial in trials if trial["state"] == "complete"]
    if not complete:
        if journal:
            journal.unlink()  # so that a remedy, such as more memory, is given its chance
        raise InputError(f"all {len(trials)} trials failed; the first: {trials[0].get('failure')}")
    best = recipe.with_settings(min(complete, key=itemgetter("loss"))["settings"])
    if fitted is None or fitted.recipe.settings != best.settings:
        fitted = best.fit(train, validation)
    return fitted, trials


def selection_loss(predictor: Predictor, validation: Rows) -> float:
    """Return the task's loss on the validation rows, by which settings are chosen."""
    scores, task = predictor.scores(validation), predictor.recipe.task
    if not np.isfinite(scores).all():
        raise Diverged("its predictions are not finite")
    return task.selection_loss(scores, validation.target)


def _open(journal: Path | None, config: SearchConfig) -> optuna.Study:
    """Open a search. A journal belongs to one job, so a lock or a cut-off last line can only be left from a kill."""
    if journal is None:
        return optuna.create_study()
    journal.parent.mkdir(parents=True, exist_ok=True)
    Path(f"{journal}.lock").unlink(missing_ok=True)
    with journal.open("ab+") as file:
        file.seek(0)
        file.truncate(file.read().rfind(b"\n") + 1)
    storage = JournalStorage(JournalFileBackend(str(journal), JournalFileOpenLock(str(journal))))
    return optuna.create_study(study_name="search", storage=storage, load_if_exists=True)
