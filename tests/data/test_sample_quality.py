"""Failed assays and batch effects are named, sound samples are not, and the map is a PCA."""

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from typer.testing import CliRunner

import priortab
from priortab.cli.app import app
from priortab.data.assembly import normalise
from priortab.data.checks.outliers import sample_quality
from priortab.data.dataset import Dataset
from priortab.data.normalisation import Normalisation

IDS = [f"{number:03}" for number in range(48)]
QUICK = {"models": ["ridge"], "graph": None, "identifiers": "none", "signature": "none", "verbose": False}


def levels(rng, width=600):
    """Log expression: each gene has a level of its own, and a few programmes vary between the samples."""
    programmes = rng.normal(size=(len(IDS), 6)) @ rng.normal(size=(6, width)) / 4
    return rng.normal(6, 2, width) + programmes + 0.3 * rng.normal(size=programmes.shape)


def frame(values):
    return pd.DataFrame(values, IDS).add_prefix("g")


def outliers(values, scale):
    features = pd.DataFrame({"gene": "", "modality": "rna"}, frame(values).columns)
    how = {"rna": Normalisation(scale)}
    dataset = normalise(
        Dataset(values.astype(np.float32), pd.DataFrame(index=IDS), features, normalisation=how)
    )
    return sample_quality(dataset, pd.Index(IDS)).query("outlier").set_index("sample")["reason"].to_dict()


FAILURES = {
    "scrambled": (lambda row, rng: rng.permutation(row), "correlation"),
    "flat": (lambda row, rng: np.full_like(row, 0.5), "correlation 0.00"),
    "shifted": (lambda row, rng: row - 5, "from the usual ones"),
    "mostly missing": (lambda row, rng: np.where(np.arange(600) < 120, row, np.nan), "120 features detected"),
}


@pytest.mark.parametrize("is_centred", [False, True])
@pytest.mark.parametrize("failure", FAILURES)
def test_only_the_failed_samples_are_outliers(failure, is_centred):
    rng, (spoil, reason) = np.random.default_rng(0), FAILURES[failure]
    values = levels(rng)
    values -= is_centred * values.mean(axis=0)
    assert outliers(values, "log") == {}
    for row in (7, 30):
        values[row] = spoil(values[row], rng)
    found = outliers(values, "log")
    assert list(found) == ["007", "030"]
    assert reason in found["007"]


def test_a_shallow_library_is_an_outlier_and_a_small_kind_of_tissue_is_not():
    rng = np.random.default_rng(1)
    values = levels(rng)
    values[:5] += 3 * rng.normal(size=600)
    counts = rng.poisson(2**values * rng.uniform(0.5, 2, (len(IDS), 1)))
    counts[9] = rng.binomial(counts[9], 0.02)
    found = outliers(counts, "counts")
    assert list(found) == ["009"]
    assert found["009"].startswith(f"{counts[9].sum():,} reads")


def test_a_sample_with_few_mutations_is_no_outlier():
    calls = np.random.default_rng(0).random((len(IDS), 600)) < 0.1
    calls[3, 2:] = False
    assert outliers(calls, "as_is") == {}


@pytest.fixture
def spoilt():
    """The sample 007 is scrambled, and the plates differ."""
    rng = np.random.default_rng(2)
    values = levels(rng)
    sheet = pd.DataFrame(
        {"y": rng.normal(size=48), "plate": ["a", "b"] * 24, "age": rng.normal(size=48)}, IDS
    )
    values[1::2] += rng.normal(size=600)
    values[7] = rng.permutation(values[7])
    return frame(values), sheet


def test_a_study_names_a_failed_assay_and_a_batch_effect_and_drops_nothing(spoilt, tmp_path):
    matrix, sheet = spoilt
    sound = frame(levels(np.random.default_rng(3), 80)).add_prefix("p")
    with pytest.warns(UserWarning) as warned:
        result = priortab.study({"protein": sound, "rna": matrix}, sheet, target="y", **QUICK)
    said = " ".join(str(each.message) for each in warned)
    assert "failed for 007 (correlation" in said
    assert 'batch effect: "plate"' in said
    assert result.sample_quality["outlier"].tolist() == [name == "007" for name in IDS]
    assert result.sample_quality["reason"][7].endswith("in rna")
    assert set(result.predictions["sample"]) == set(IDS)
    top = result.report(tmp_path / "page.html").read_text().partition("</header>")[0]
    assert "The sample 007 looks like a failed assay" in top

    expected = PCA(2).fit(z_scores := ((sound - sound.mean()) / sound.std(ddof=0)))
    places = result.sample_map.query("modality == 'protein'")[["PC1", "PC2"]]
    np.testing.assert_allclose(places.abs(), np.abs(expected.transform(z_scores)), atol=0.01)
    np.testing.assert_allclose(
        result.components["variance"][:2], expected.explained_variance_ratio_, atol=1e-4
    )
    leading = result.component_associations.query("modality == 'rna' and component in ['PC1', 'PC2']")
    explained = leading.groupby("column")["r_squared"].sum()
    assert explained["plate"] > 0.8 > 0.2 > explained["age"]


@pytest.mark.filterwarnings("ignore:in the cohort")
def test_each_of_several_cohorts_is_judged_by_itself(spoilt):
    matrix, sheet = spoilt
    other = {"matrix": frame(levels(np.random.default_rng(4))), "samples": sheet[["y"]]}
    cohorts = {"one": other, "two": {"matrix": matrix, "samples": sheet}}
    result = priortab.study(cohorts=cohorts, target="y", **QUICK)
    assert result.sample_quality.query("outlier")["sample"].tolist() == ["two:007"]
    assert (
        result.sample_annotations.query("column == 'cohort'")["level"].tolist() == ["one"] * 48 + ["two"] * 48
    )


def test_check_names_them(spoilt, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    spoilt[0].to_csv("matrix.csv")
    spoilt[1].rename_axis("sample").to_csv("sheet.csv")
    (tmp_path / "config.yaml").write_text(
        "datasets: {own: {matrices: {rna: {path: matrix.csv, scale: log}}, samples: {path: sheet.csv}, "
        "identifiers: none}}\nexperiments: {main: {dataset: own, task: regression, target: y, models: [ridge]}}"
    )
    checked = CliRunner().invoke(app, ["check"], catch_exceptions=False)
    assert checked.exit_code == 0
    assert "failed for 007" in checked.output
    assert 'batch effect: "plate"' in checked.output
