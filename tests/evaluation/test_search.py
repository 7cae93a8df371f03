from dataclasses import replace

import pytest

from planted import planted
from priortab.config.experiments import SearchConfig
from priortab.errors import InputError
from priortab.evaluation.search import search, selection_loss
from priortab.models.base import Diverged, TooLarge
from priortab.models.baselines.linear import Ridge

COHORT = planted("regression", samples=60)


def run(journal, trials, recipe=None, **options):
    config = SearchConfig(trials=trials, **options)
    return search(
        recipe or COHORT.recipe("ridge"), COHORT.train, COHORT.validation, config, journal, lambda _: None
    )


@pytest.fixture
def fitted(monkeypatch):
    """The penalty of each fit so far. A fit raises what `failures` holds under its number."""

    class Fitted(list):
        pass

    penalties, fit = Fitted(), Ridge.fit
    penalties.failures = {}

    def counted(model, *rows):
        penalties.append(model.settings.penalty)
        if failure := penalties.failures.get(len(penalties)):
            raise failure
        fit(model, *rows)

    monkeypatch.setattr(Ridge, "fit", counted)
    return penalties


def test_the_best_trial_on_validation_rows_is_kept(tmp_path):
    predictor, trials = run(tmp_path / "journal", 6)
    assert len({trial["loss"] for trial in trials}) == 6
    assert selection_loss(predictor, COHORT.validation) == min(trial["loss"] for trial in trials)


def test_more_trials_reuse_finished_ones_and_equal_one_long_search(tmp_path, fitted):
    run(tmp_path / "journal", 4)
    extended = run(tmp_path / "journal", 6)[1]
    assert len(fitted) <= 4 + 2 + 1  # the best may be fitted again
    assert extended == run(tmp_path / "other", 6)[1]


def test_a_killed_search_resumes_even_from_a_cut_off_journal(tmp_path, fitted):
    fitted.failures[3] = KeyboardInterrupt()
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "journal", 5)
    with (tmp_path / "journal").open("ab") as journal:
        journal.write(b'{"op_code": 4, "work')
    (tmp_path / "journal.lock").touch()
    resumed = run(tmp_path / "journal", 5)[1]
    assert fitted[3] == fitted[2]
    assert resumed == run(tmp_path / "other", 5)[1]


@pytest.mark.parametrize("failure", [Diverged("diverged"), TooLarge("too large"), MemoryError()])
def test_a_failed_trial_is_recorded_and_passed_over(tmp_path, fitted, failure):
    fitted.failures[2] = failure
    trials = run(tmp_path / "journal", 3)[1]
    assert [trial["state"] for trial in trials] == ["complete", "fail", "complete"]
    assert trials[1]["failure"]


def test_when_every_trial_fails_the_cause_is_named(tmp_path):
    with pytest.raises(InputError, match=r"all 2 trials failed.*raise max_memory_gb"):
        run(tmp_path / "journal", 2, replace(COHORT.recipe("ridge"), memory_gb=1e-9))


def test_pruning_stops_poor_trials_and_fixed_settings_are_not_searched(tmp_path):
    trials = run(tmp_path / "journal", 16, COHORT.recipe("stabnet", epochs=11, width=8), pruning=True)[1]
    assert "pruned" in {trial["state"] for trial in trials}
    assert {trial["settings"]["width"] for trial in trials} == {8}
