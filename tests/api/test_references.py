"""References of every kind, from a config to the answers."""

import numpy as np
import pandas as pd
import pytest
import yaml

import priortab
from priortab import InputError
from priortab.stages.loading import load_settings

GENES = [f"g{number}" for number in range(400)]
EFFECT = pd.Series(np.r_[np.tile([1.0, -1.0], 20), np.zeros(360)], GENES)


def cohort(prefix, count, seed):
    rng = np.random.default_rng(seed)
    matrix = pd.DataFrame(rng.normal(size=(count, len(GENES))), [f"{prefix}{i}" for i in range(count)], GENES)
    return matrix, (matrix @ EFFECT + rng.normal(size=count)).rename("level")


def study(data, **keys):
    return priortab.study(*data, **{"models": ["joint"], "mask": "random", "verbose": False} | keys)


SMALL, LARGE = cohort("a", 40, 0), cohort("b", 400, 1)


@pytest.fixture(scope="module")
def earlier():
    return study(LARGE, splits={"folds": 2}, importance=[], settings={"joint": {"control": False}})


def write_cohort(folder, data):
    folder.mkdir()
    data[0].to_csv(folder / "x.csv", index_label="sample")
    data[1].to_csv(folder / "y.csv", index_label="sample")
    files = {"matrices": {"features": {"path": "x.csv", "scale": "as_is"}}, "samples": {"path": "y.csv"}}
    experiment = {"dataset": "d", "task": "regression", "target": "level"}
    config = {"datasets": {"d": files | {"identifiers": "none"}}, "experiments": {"e": experiment}}
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    return folder


@pytest.mark.parametrize("kind", ["result", "bundle", "config", "series", "file"])
def test_a_large_earlier_study_helps_a_small_cohort(earlier, kind, tmp_path):
    pd.DataFrame({"logFC": EFFECT}).to_csv(tmp_path / "limma.csv")
    reference = {
        "result": lambda: earlier,
        "bundle": lambda: earlier.save(tmp_path / "model"),
        "config": lambda: write_cohort(tmp_path / "other", LARGE),
        "series": lambda: EFFECT,
        "file": lambda: tmp_path / "limma.csv",
    }[kind]()
    result = study(SMALL, references={"before": reference})
    answer = result.answers.loc["Did earlier studies help?"]
    assert answer["answer"] == "Yes"
    assert ("It is assumed that no sample" in answer["explanation"]) == (kind in ("series", "file"))
    rmse = result.scores["rmse"]
    assert rmse["joint"] < 0.9 * rmse["joint_shuffled_before"]
    assert set(result.models) == {"naive", "joint", "signature"}


def test_the_report_shows_each_alone_and_a_saved_model_knows_the_references_samples(earlier, tmp_path):
    result = study(SMALL, references=[earlier, GENES[:40]])
    page = result.report(tmp_path / "page.html").read_text()
    assert all(text in page for text in ("The cohort alone", "The references alone", "list of genes"))
    with pytest.warns(UserWarning, match="match a training sample"):
        assert (
            priortab.load_model(result.save(tmp_path / "model")).predict(LARGE[0])["in_training"] != "no"
        ).all()


@pytest.mark.parametrize("renamed", [False, True])
def test_a_reference_that_shares_samples_is_refused_unless_they_are_dropped(earlier, renamed):
    shared = [each[:8].rename(index="copy_{}".format) if renamed else each[:8] for each in LARGE]
    mixed = [pd.concat(pair) for pair in zip(SMALL, shared, strict=True)]
    for reference in (earlier, earlier.model()):
        with pytest.raises(InputError, match="shares 8 samples with this cohort"):
            study(mixed, references=[reference])
    result = study(mixed, references={"before": {"path": earlier, "drop_shared": True}})
    assert result.tables["references/before/about"]["samples"].item() == 392


def test_mistakes_are_named():
    with pytest.raises(InputError, match=r'"gone\.csv" is neither an experiment nor a file'):
        study(SMALL, references=["gone.csv"])


def test_other_types_are_the_whole_screen_by_type_and_are_not_run():
    screen = {"task": "regression", "target": "ln_ic50", "references": ["other_types"]}
    settings = load_settings(
        {
            "datasets": {name: {"reader": "gdsc", "cancer_type": name} for name in ("skin", "lung")},
            "experiments": {name: screen | {"dataset": name} for name in ("skin", "lung")},
        }
    )
    assert settings.run == ["skin", "lung"]
    (reference,) = {each for name in settings.run for each in settings.experiments[name].references}
    whole = settings.experiments[reference.experiment]
    assert (reference.drop_shared, whole.batch) == (True, "cancer_type")
    assert settings.datasets[whole.dataset].cancer_type is None
    assert load_settings(settings.plain()).plain() == settings.plain()


def test_a_table_computed_on_the_cohort_stops_the_run_unless_it_is_accepted():
    own = SMALL[0].corrwith(SMALL[1])
    with pytest.raises(InputError, match=r'"mine" seems computed on this cohort.*accept: \[own_reference\]'):
        study(SMALL, references={"mine": own})
    with pytest.warns(UserWarning, match="seems computed on this cohort"):
        answers = study(SMALL, references={"mine": own}, accept=["own_reference"], signature="none").answers
    assert "a reference seems computed on this cohort" in answers["answer"].iloc[0]
    assert answers.loc["Did earlier studies help?", "answer"] == "In doubt"


def test_a_reference_that_points_backwards_is_named():
    with pytest.warns(UserWarning, match='"paper" points backwards'):
        result = study(SMALL, references={"paper": -EFFECT}, signature="none")
    assert result.answers.loc["Did earlier studies help?", "answer"] == "paper points backwards"
