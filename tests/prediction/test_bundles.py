import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from priortab import InputError, load_model

FIXTURES = Path(__file__).parents[1] / "fixtures" / "bundles"
SAVED = [manifest.parent for manifest in sorted(FIXTURES.glob("*/*/bundle.json"))]


@pytest.mark.parametrize("bundle", SAVED, ids=lambda path: f"{path.parent.name}-{path.name}")
def test_bundles_of_every_released_format_open_and_score_the_same(bundle):
    counts = pd.read_csv(bundle.with_name("counts.tsv"), sep="\t", index_col=0)
    expected = pd.read_csv(bundle.with_suffix(".tsv"), sep="\t")
    pd.testing.assert_frame_equal(load_model(bundle).predict(counts)[expected.columns], expected, atol=1e-4)


@pytest.mark.parametrize("bundle", SAVED[-3:], ids=lambda path: path.name)
def test_a_bundle_is_small_and_holds_no_pickle(bundle):
    files = [file for file in bundle.rglob("*") if file.is_file()]
    assert {file.suffix for file in files} == {".json", ".parquet", ".safetensors"}
    assert sum(file.stat().st_size for file in files) < 150_000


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
