import numpy as np
import pandas as pd
import pytest

from prediction.studies import SIGNAL, fit_bundle, tumours
from priortab import InputError, load_model
from priortab.prediction.saved import SavedModel

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
SCORE = "probability_responder"
(COUNTS, SHEET), (NEW, _) = tumours(80), tumours(40, seed=1, prefix="N")


def logged(counts):
    return np.log2(1e6 * counts.div(counts.sum(axis=1), axis=0) + 1)


LOGS = logged(NEW)


def fit(folder, table, scale, model="lasso"):
    settings = {"penalty": 0.1} if model == "lasso" else {}
    return load_model(fit_bundle(folder, {"expression": (table, scale)}, SHEET, None, model, settings))


def genes_of(lasso):
    weights = lasso.bundle.members["lasso"].predictor.model.weights["feature"]
    return list(lasso.bundle.features["feature"][weights.any(axis=1)])


@pytest.fixture(scope="module")
def lasso(tmp_path_factory):
    return fit(tmp_path_factory.mktemp("lasso"), logged(COUNTS), "log")


WAYS_TO_LACK = {
    "absent": lambda table, genes: table.drop(columns=genes),
    "empty": lambda table, genes: table.assign(**dict.fromkeys(genes, np.nan)),
    "zero": lambda table, genes: table.assign(**dict.fromkeys(genes, 0.0)),
    "mean": lambda table, genes: table.assign(**table[genes].mean()),
}


@pytest.mark.parametrize("standardise", [False, True])
@pytest.mark.parametrize("lack", WAYS_TO_LACK.values(), ids=WAYS_TO_LACK)
def test_a_cohort_without_the_models_own_genes_is_refused(lasso, lack, standardise):
    genes = genes_of(lasso)
    assert 0 < len(genes) < 30
    with pytest.raises(InputError, match=rf"values for 0 of the model's {len(genes)} features.* 0\.0%"):
        lasso.predict(lack(LOGS, genes), standardise=standardise)


@pytest.mark.parametrize("way", ["absent", "empty", "zero"])
def test_so_is_one_sample_alone_but_among_sound_ones_it_is_only_marked(lasso, way):
    lacking = WAYS_TO_LACK[way](LOGS[:1], genes_of(lasso))
    with pytest.raises(InputError, match="of what the model relies on"):
        lasso.predict(lacking)
    with pytest.warns(UserWarning, match="relies on has a value in N0, so they get no prediction"):
        scored = lasso.predict(pd.concat([lacking, LOGS[1:]]))
    assert scored["unusual"].tolist() == scored[SCORE].isna().tolist() == [True] + [False] * 39
    np.testing.assert_allclose(scored[SCORE][1:], lasso.predict(LOGS[1:])[SCORE], atol=1e-6)


def test_a_file_of_only_the_models_genes_scores_as_the_whole(lasso):
    result = lasso.evaluate(LOGS[genes_of(lasso)])
    np.testing.assert_allclose(result.predictions[SCORE], lasso.predict(LOGS)[SCORE], atol=1e-6)
    assert result.predictions["coverage"].eq(1).all()


@pytest.mark.parametrize("scale", ["counts", "cell_counts"])
def test_counts_of_only_the_models_genes_cannot_be_normalised(tmp_path, scale):
    model = fit(tmp_path, COUNTS, scale)
    for standardise in (False, True):
        with pytest.raises(InputError, match=r"normalised by each sample's whole library.*unfiltered"):
            model.predict(NEW[genes_of(model)], standardise=standardise)


def test_coverage_is_the_share_of_the_squared_weights(lasso):
    squares = np.square(lasso.bundle.members["lasso"].predictor.model.weights["feature"]).sum(axis=1)
    gene, share = lasso.bundle.features["feature"][squares.argmax()], 1 - squares.max() / squares.sum()
    with pytest.raises(InputError, match=rf"lacks {gene}\), which covers {share:.1%}.*--min-coverage"):
        lasso.predict(LOGS.drop(columns=gene), min_coverage=share + 0.01)
    with pytest.warns(UserWarning, match=f"lacks {gene}"):
        scored = lasso.predict(LOGS.drop(columns=gene), min_coverage=share - 0.01)
    np.testing.assert_allclose(scored["coverage"], share, atol=1e-5)


def test_a_zero_counts_for_more_than_a_blank_as_it_pulls_the_score(model):
    genes = list(NEW.columns[-20:])
    whole = model.predict(NEW)[SCORE]
    assert model.predict(WAYS_TO_LACK["empty"](NEW, genes))[SCORE].corr(whole) > 0.95
    with pytest.raises(InputError, match=r"as if filled in.*leave cells that were not measured empty"):
        model.predict(WAYS_TO_LACK["zero"](NEW, genes))


def test_the_models_genes_in_another_unit_are_refused_among_many_sound_ones(lasso):
    with pytest.raises(InputError, match="features that the model relies on typically lie"):
        lasso.predict(LOGS + 10 * LOGS.columns.isin(genes_of(lasso)))


def test_rare_genes_that_are_all_zero_by_chance_are_covered(tmp_path):
    rare = np.random.default_rng(0).poisson(0.05, (90, 300)) * 20
    table = pd.concat([COUNTS, NEW[:10]])
    table.iloc[:, 100:] = rare[:, 100:]
    assert table[80:].eq(0).all().mean() > 0.3
    scored = fit(tmp_path, table[:80], "counts", "ridge").predict(table[80:])
    assert scored["coverage"].eq(1).all()


def test_a_sample_as_patchy_as_the_training_samples_is_scored_alone(tmp_path):
    table = pd.concat([logged(COUNTS), LOGS[:3]])
    table = table.mask(np.random.default_rng(0).random(table.shape) < 0.3)
    model = fit(tmp_path, table[:80], "log", "ridge")
    alone = pd.concat(model.predict(table[i : i + 1]) for i in range(80, 83))
    assert alone["coverage"].max() < 0.8 and not alone["unusual"].any()


def test_a_sample_that_would_be_refused_alone_is_marked_and_an_empty_one_gets_no_prediction(model):
    counts = NEW.astype(float)
    counts.loc["N3"] = 0
    counts.iloc[5, 160:] = np.nan
    result = model.evaluate(counts)
    scored, said = result.predictions, " ".join(result.warnings)
    assert "N3, so they get no prediction" in said and "N5 would be refused alone" in said
    assert scored["sample"][scored["unusual"]].tolist() == ["N3", "N5"]
    assert scored["sample"][scored["predicted"].isna()].tolist() == ["N3"]


def test_an_ensemble_relies_on_its_members_by_their_weights(lasso, tmp_path):
    ridge, naive = (fit(tmp_path / name, logged(COUNTS), "log", name) for name in ("ridge", "naive"))
    joined = SavedModel.join([lasso, ridge, naive], {"lasso": 0.3, "ridge": 0.2, "naive": 0.5})
    np.testing.assert_allclose(
        joined.bundle.reliance, 0.6 * lasso.bundle.reliance + 0.4 * ridge.bundle.reliance
    )
    with pytest.raises(InputError, match="relies on"):
        joined.predict(LOGS.iloc[:, SIGNAL:])
    assert naive.predict(LOGS.iloc[:, -50:])["coverage"].eq(1).all()
