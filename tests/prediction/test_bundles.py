import doctest
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fixtures.make_bundles import make_bundles
from priortab import InputError, load_model
from priortab.data.arrays import load_arrays, save_arrays
from priortab.models.bundle import FORMAT_VERSION
from priortab.prediction import saved, scoring

FIXTURES = Path(__file__).parents[1] / "fixtures" / "bundles"
SAVED = [manifest.parent for manifest in sorted(FIXTURES.glob("*/*/bundle.json"))]
OF_ONE_COHORT = [bundle for bundle in SAVED if bundle.name != "cohorts"]  # the others give no probabilities


def check(bundle):
    """It scores as recorded, is small, and holds no pickle."""
    counts = pd.read_csv(bundle.with_name("counts.tsv"), sep="\t", index_col=0)
    expected = pd.read_csv(bundle.with_suffix(".tsv"), sep="\t")
    pd.testing.assert_frame_equal(load_model(bundle).predict(counts)[expected.columns], expected, atol=1e-4)
    files = [file for file in bundle.rglob("*") if file.is_file()]
    assert {file.suffix for file in files} == {".json", ".parquet", ".safetensors"}
    assert sum(file.stat().st_size for file in files) < 150_000


@pytest.mark.parametrize("bundle", SAVED, ids=lambda path: f"{path.parent.name}-{path.name}")
def test_bundles_of_every_released_format_open_and_score_the_same(bundle):
    check(bundle)


@pytest.mark.parametrize("bundle", OF_ONE_COHORT, ids=lambda path: f"{path.parent.name}-{path.name}")
def test_bundles_of_every_released_format_are_explained_from_one_baseline(bundle):
    counts = pd.read_csv(bundle.with_name("counts.tsv"), sep="\t", index_col=0)
    table, expected = load_model(bundle).explain(counts), pd.read_csv(bundle.with_suffix(".tsv"), sep="\t")
    odds = np.exp(table.groupby("sample", sort=False)["contribution"].sum())
    np.testing.assert_allclose(odds / (1 + odds), expected["probability_responder"], atol=1e-4)
    assert np.ptp(table.query("kind == 'baseline'")["contribution"]) < 1e-4


def test_the_current_format_has_fixtures_and_its_networks_keep_their_insides():
    folder = FIXTURES / f"format_{FORMAT_VERSION}"
    assert load_model(folder / "plato").neighbours("GENE5")["neighbour"].sort_values().tolist() == [
        "GENE4",
        "GENE6",
    ]
    assert len(load_model(folder / "stabnet").bundle.members["stabnet"].gene_sets) == 8


def test_fixtures_of_the_current_format_can_be_made_once(tmp_path):
    make_bundles(tmp_path / "made")
    made = [checksums.parent for checksums in sorted(tmp_path.glob("made/*/checksums.json"))]
    assert [bundle.name for bundle in made] == ["cohorts", "ensemble", "joint", "plato", "stabnet"]
    for bundle in made:
        check(bundle)
    with pytest.raises(FileExistsError):
        make_bundles(tmp_path / "made")


def test_the_examples_in_the_docstrings_run(model, new, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model.save("ridge")
    names = {"load_model": load_model, "folder": "ridge", "counts": new[0], "samples": new[1]}
    for module in (saved, scoring):
        result = doctest.testmod(module, extraglobs=names)
        assert result.attempted and not result.failed


def test_a_sketch_has_less_than_a_bit_for_each_gene(model):
    (own,) = model.training.fingerprints
    assert own.profiles.dtype == np.uint8 and own.profiles.shape == (80, 144 // 8)


def test_a_newer_format_is_refused(tmp_path):
    manifest = shutil.copytree(SAVED[0], tmp_path / "model") / "bundle.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 99}))
    with pytest.raises(InputError, match=r"newer priortab \(format 99\)"):
        load_model(tmp_path / "model")


@pytest.mark.parametrize(
    "file", ["training/about.json", "training/modality_0.safetensors", "features.parquet"]
)
def test_a_half_copied_bundle_is_refused(tmp_path, file):
    damaged = shutil.copytree(SAVED[1], tmp_path / "model") / file
    damaged.write_bytes(damaged.read_bytes()[:50])
    with pytest.raises(InputError, match="incomplete or damaged"):
        load_model(tmp_path / "model")


def test_zeroed_weights_are_refused_in_format_1_too(tmp_path):
    bundle = shutil.copytree(FIXTURES / "format_1" / "joint", tmp_path / "model")
    file = bundle / "members" / "joint" / "weights.safetensors"
    weights = load_arrays(file)
    weights["feature"][8:] = 0
    save_arrays(file, weights)
    with pytest.raises(InputError, match=r"damaged \(a stretch of the weights of joint is zero"):
        load_model(bundle)
