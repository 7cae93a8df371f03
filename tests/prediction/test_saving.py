import hashlib
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from prediction.studies import fit_bundle, tumours
from priortab import InputError, load_model
from priortab.prediction.saved import SavedModel
from priortab.prediction.training import TrainingMetadata

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "bundles" / "format_1" / "joint"


@pytest.fixture
def folder(model, tmp_path):
    model.save(tmp_path / "model")
    return tmp_path / "model"


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_a_saved_model_scores_as_it_did_in_memory(model, folder, new):
    pd.testing.assert_frame_equal(load_model(folder).predict(new[0]), model.predict(new[0]))
    assert [path.name for path in folder.parent.iterdir()] == ["model"]


def test_every_file_has_its_sha256(folder):
    files = contents(folder)
    listed = json.loads(files.pop("checksums.json"))
    assert listed == {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}


def test_one_changed_bit_or_one_missing_file_is_refused_whichever_the_file(folder):
    for name, data in contents(folder).items():
        (folder / name).write_bytes(data[:-1] + bytes([data[-1] ^ 1]))
        with pytest.raises(InputError, match="incomplete or damaged"):
            load_model(folder)
        (folder / name).unlink()
        with pytest.raises(InputError, match=f"missing: {name}|not a saved model"):
            load_model(folder)
        (folder / name).write_bytes(data)
    load_model(folder)


def test_a_manifest_that_claims_format_1_does_not_switch_the_checksums_off(folder):
    manifest = folder / "bundle.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 1}))
    with pytest.raises(InputError, match=r"changed: bundle\.json"):
        load_model(folder)


def test_a_foreign_file_is_refused_and_a_dot_file_is_not(folder):
    (folder / ".snakemake_timestamp").touch()
    (folder / "members" / ".DS_Store").write_text("icons")
    load_model(folder)
    (folder / "members" / "ridge" / "stray.safetensors").touch()
    with pytest.raises(InputError, match=r"not saved with the model \(members/ridge/stray"):
        load_model(folder)


def test_saving_replaces_a_bundle_of_either_format_and_keeps_dot_files(model, folder, tmp_path):
    old = shutil.copytree(FORMAT_1, tmp_path / "old")
    (old / ".gitattributes").write_text("* -text")
    model.save(old)
    model.save(old)
    assert contents(old).keys() == {*contents(folder), ".gitattributes"}


@pytest.mark.parametrize("name", ["model/notes.txt", "model/members/notes.txt", "other/bundle.json", "file"])
def test_saving_removes_nothing_that_is_not_a_bundles(model, folder, name):
    path = folder.parent / name
    path.parent.mkdir(exist_ok=True)
    path.write_text("mine")
    before = contents(folder.parent)
    with pytest.raises(InputError, match=r"no part of a saved model|folder of its own"):
        model.save(folder.parent / name.split("/")[0])
    assert contents(folder.parent) == before


def test_a_failed_save_leaves_the_earlier_bundle(model, folder, monkeypatch):
    def fill_the_disk(self, bundle):
        raise OSError(28, "No space left on device")

    before = contents(folder.parent)
    monkeypatch.setattr(TrainingMetadata, "write", fill_the_disk)
    with pytest.raises(InputError, match="No space left"):
        model.save(folder)
    assert contents(folder.parent) == before


def test_an_outdated_model_says_so_wherever_it_goes(folder, new):
    (folder / "OUTDATED.txt").write_text("The labels changed.\n")
    said = "THIS MODEL IS OUTDATED: The labels changed"
    with pytest.warns(UserWarning, match=said):
        load_model(folder).save(folder.with_name("copy"))
    with pytest.warns(UserWarning, match=said):
        copy = load_model(folder.with_name("copy"))
    with pytest.warns(UserWarning, match=said):
        assert copy.evaluate(new[0]).warnings == [said]


def test_an_ensemble_remembers_every_cohort_that_a_member_learned_from(model, tmp_path):
    cohorts = [tumours(30, seed=seed, prefix=prefix) for seed, prefix in ((3, "A"), (4, "B"))]
    a, b = (
        load_model(fit_bundle(tmp_path / sheet.index[0], {"expression": (counts, "counts")}, sheet))
        for counts, sheet in cohorts
    )
    members = [replace(model, training=model.training.remembering(each.training)) for each in (a, b)]
    joined = SavedModel.join(members, {"ridge": 1})
    with pytest.warns(UserWarning, match="2 of 2 samples match a training sample"):
        joined.predict(pd.concat([counts[:1] for counts, _ in cohorts]))
    assert len(joined.training.fingerprints) == 3


def test_models_of_different_features_are_not_joined(model):
    with pytest.raises(InputError, match="same features"):
        SavedModel.join([model, load_model(FORMAT_1)], {"ridge": 0.5, "joint": 0.5})


def test_a_patients_profile_is_not_carried_from_format_1_into_a_new_bundle(tmp_path):
    with pytest.raises(InputError, match="one patient's profile"):
        load_model(FORMAT_1).save(tmp_path / "model")
    assert not list(tmp_path.iterdir())
