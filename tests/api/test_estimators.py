import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator
from sksurv.util import Surv

import priortab
from planted import MODULE, planted
from priortab import (
    InputError,
    JointClassifier,
    JointRegressor,
    PlatoRegressor,
    StabnetClassifier,
    StabnetRegressor,
    StabnetSurvival,
)
from priortab.priors.embedding import Embedding
from priortab.priors.graph import Graph

GENES = [f"G{i}" for i in range(24)]
# Sets overlap, as real ones do, so that the signal does not rest on one unit.
SETS = {f"set {i}": (GENES * 2)[i : i + MODULE] for i in range(24)}
QUICK = {"width": 16, "epochs": 12, "learning_rate": 0.02}
TASKS = {"Classifier": "classification", "Regressor": "regression", "Survival": "survival"}


def table(task):
    rows = planted(task, samples=320).train
    y = {
        "classification": lambda y: np.array(["no", "yes"])[y],
        "survival": lambda y: Surv.from_arrays(*y.T[::-1]),
    }
    return pd.DataFrame(rows.matrix[rows.sample], columns=GENES), y.get(task, np.asarray)(rows.target)


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return save_graph(tmp_path_factory.mktemp("graph"), GENES)


def save_graph(folder, genes):
    prior = planted("regression").prior
    nodes = pd.DataFrame({"id": [f"gene:{gene}" for gene in genes], "type": "gene", "name": genes})
    head, tail = prior.neighbours.nonzero()
    Graph(nodes, pd.DataFrame({"head": head, "tail": tail})).save(folder)
    Embedding(nodes["id"].tolist(), prior.embedding).save(folder / "embedding.safetensors")
    return folder


def test_importing_the_package_loads_no_library():
    code = "import sys, priortab; print(sorted({'numpy', 'pandas', 'sklearn', 'torch'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_the_joint_model_needs_no_torch():
    code = (
        "import sys, numpy, priortab; X = numpy.eye(9); priortab.JointRegressor().fit(X, X[0]).predict(X);"
        "print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


BEYOND_FLOAT32 = dict.fromkeys(
    ["check_methods_subset_invariance", "check_methods_sample_order_invariance"],
    "it asks for agreement to 1e-7, and the models compute in float32; the test of planted signals asks for 1e-5",
)


class Timed:
    """scikit-learn's checks give one column as y, which cannot be a survival outcome. Here it becomes the times."""

    def fit(self, X, y):
        return super().fit(X, self._timed(y))

    def score(self, X, y):
        return super().score(X, self._timed(y))

    @staticmethod
    def _timed(y):
        if y is None:
            return y
        times = np.abs(np.asarray(y)).ravel().astype(float)
        return np.column_stack([times, np.ones(len(times))])


class TimedJoint(Timed, priortab.JointSurvival): ...


class TimedPlato(Timed, priortab.PlatoSurvival): ...


class TimedStabnet(Timed, StabnetSurvival): ...


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("kind", TASKS)
@pytest.mark.parametrize("model", ["Joint", "Plato", "Stabnet"])
def test_each_estimator_passes_scikit_learns_checks(model, kind, tmp_path):
    estimator = globals()[f"Timed{model}"]() if kind == "Survival" else getattr(priortab, model + kind)()
    if model != "Joint":
        estimator.set_params(epochs=2 if model == "Plato" else 6, learning_rate=0.05, width=16, validation=0)
    if model == "Plato":
        unnamed = save_graph(tmp_path, [f"x{column}" for column in range(24)])
        estimator.set_params(graph=unnamed, settings={"waves": 32})
    check_estimator(estimator, expected_failed_checks=BEYOND_FLOAT32)


@pytest.mark.parametrize("kind", TASKS)
@pytest.mark.parametrize("model", ["Joint", "Plato", "Stabnet"])
def test_each_estimator_finds_a_planted_signal_in_a_pipeline(model, kind, graph):
    given = {"Joint": {}, "Plato": {"graph": graph} | QUICK, "Stabnet": {"gene_sets": SETS} | QUICK}[model]
    estimator, (X, y) = getattr(priortab, model + kind)(**given), table(TASKS[kind])
    assert (is_classifier(estimator), is_regressor(estimator)) == (kind == "Classifier", kind == "Regressor")
    pipeline = make_pipeline(SimpleImputer(), estimator).set_output(transform="pandas")
    assert pipeline.fit(X[:100], y[:100]).score(X[100:], y[100:]) > 0.6
    scores = getattr(estimator, "decision_function", estimator.predict)
    np.testing.assert_allclose([scores(X[7:8])[0], scores(X[::-1])[-8]], scores(X)[7], rtol=1e-5, atol=1e-5)
    assert estimator.feature_importances_.argmax() < MODULE
    assert estimator.feature_importances_.sum() == pytest.approx(1)


def test_an_estimator_fits_the_model_that_a_study_saves(tmp_path):
    X, y = table("regression")
    X, edges = X.rename(index="s{}".format), tmp_path / "edges.csv"
    pd.DataFrame({"from": GENES[:20], "to": np.roll(GENES[:20], 1)}).to_csv(edges, index=False)
    shared = {"graph": edges, "references": [pd.Series([1.0, 2.0, -1.0], GENES[:3])], "identifiers": "as_is"}
    result = priortab.study(
        X[:60],
        pd.Series(y[:60], X.index[:60]),
        models=["joint"],
        mask="random",
        scale="as_is",
        verbose=False,
        **shared,
    )
    fitted = JointRegressor(mask={"kind": "random"}, **shared).fit(X[:60], y[:60])
    assert fitted.columns_.tolist() == list(range(X.shape[1]))  # four of them have no node
    np.testing.assert_allclose(
        fitted.predict(X[60:]), result.predict(X[60:], model="joint")["predicted"], atol=1e-4
    )


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_the_joint_models_coefficients_give_its_scores_in_the_units_of_x(classes):
    X, y = table("regression")
    X = (X * np.arange(24) + 10).fillna(10)
    fitted = (
        JointClassifier().fit(X, pd.qcut(y, classes, labels=False)) if classes else JointRegressor().fit(X, y)
    )
    scores = fitted.decision_function(X) if classes else fitted.predict(X)
    assert fitted.coef_.shape == {0: (24,), 2: (1, 24), 3: (3, 24)}[classes]
    np.testing.assert_allclose(
        (X.to_numpy() @ fitted.coef_.T + fitted.intercept_).squeeze(), scores, atol=1e-2
    )


def test_references_in_any_form_help_a_small_cohort(tmp_path):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(430, 500))).add_prefix("G")
    effects = pd.Series(np.tile([1.0, -1.0], 5), X.columns[:10], name="logFC").rename_axis("gene")
    y = np.where(X[effects.index] @ effects > 0, "b", "a")
    effects.to_csv(tmp_path / "limma.csv")

    def accuracy(references):
        return JointClassifier(references=references).fit(X[:30], y[:30]).score(X[30:], y[30:])

    turned = {"path": -effects, "higher_in": "a"}
    forms = [effects, {"earlier": effects.to_frame()}, [tmp_path / "limma.csv"], [turned]]
    (informed,) = set(map(accuracy, forms))
    assert informed > 0.85 and accuracy(None) + 0.1 < accuracy([list(effects.index)])


def test_random_state_decides_the_weights():
    X, y = table("regression")
    first, second = (StabnetRegressor(SETS, epochs=1, validation=0, random_state=seed) for seed in (1, 2))
    assert not np.allclose(first.fit(X, y).predict(X), second.fit(X, y).predict(X))


def test_walks_need_no_names_and_settings_can_be_searched():
    X, y = table("regression")
    search = GridSearchCV(StabnetRegressor(**QUICK, validation=0), {"learning_rate": [1e-6, 0.02]}, cv=2)
    assert search.fit(X.to_numpy(), y).best_params_ == {"learning_rate": 0.02}
    assert search.best_score_ > 0.6


def test_a_fit_is_repeatable_portable_and_blind_to_column_order(tmp_path):
    X, y = table("classification")
    (tmp_path / "sets.gmt").write_text(
        "".join("\t".join([name, "", *genes]) + "\n" for name, genes in SETS.items())
    )
    fitted = StabnetClassifier(SETS, **QUICK).fit(X, y)
    expected = fitted.predict_proba(X)
    from_file = clone(fitted).set_params(gene_sets=tmp_path / "sets.gmt").fit(X, y)
    np.testing.assert_array_equal(from_file.predict_proba(X), expected)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fitted)).predict_proba(X), expected)
    np.testing.assert_array_equal(fitted.predict_proba(X[GENES[::-1]]), expected)
    assert (fitted.predict(X) == np.where(expected[:, 1] > 0.5, "yes", "no")).all()
    with pytest.raises(ValueError, match="G0"):
        fitted.predict(X.drop(columns="G0"))
    with pytest.raises(NotFittedError):
        clone(fitted).predict(X)


def test_plato_learns_from_a_column_with_no_node(graph):
    X, _ = table("regression")
    strangers = pd.DataFrame(np.random.default_rng(0).normal(size=(len(X), 3)), X.index, ["u", "v", "w"])
    fitted = PlatoRegressor(graph, epochs=30).fit(X.join(strangers), strangers["v"])
    assert fitted.feature_names_in_[fitted.feature_importances_.argmax()] == "v"


def test_hgnc_matches_ensembl_columns_to_old_symbols():
    X, y = table("regression")
    X = X.iloc[:, :3].set_axis(["ENSG00000141510.3", "ENSG00000091831", "ENSG00000168385"], axis=1)
    sets = {"set": ["TP53", "SEPT2"]}
    fitted = StabnetRegressor(sets, {"min_size": 2}, identifiers="hgnc", epochs=1).fit(X, y)
    assert fitted.predictor_.recipe.prior.mask().toarray().tolist() == [[1, 0, 1]]


def test_survival_takes_two_columns_or_a_structured_array():
    X, y = table("survival")
    columns = pd.DataFrame({"time": y["time"], "event": y["event"].astype(int)})
    fitted = StabnetSurvival(SETS, **QUICK).fit(X, columns)
    assert fitted.score(X, columns) == fitted.score(X, y) > 0.6
    with pytest.raises(InputError, match="then an event of 0 or 1"):
        fitted.fit(X, columns[["event", "time"]])


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (PlatoRegressor("cor"), r"cor does not exist; give a built-in name \(core,"),
        (JointRegressor(references=["G0", "G1"]), "G0 is no file"),
        (StabnetRegressor(mask={"treshold": 0.3}), 'did you mean "threshold"'),
        (StabnetRegressor({"mouse": ["g0", "g1", "g2", "g3", "g4"]}), "name the columns as the sets do"),
        (StabnetRegressor("absent.gmt"), r"absent\.gmt does not exist"),
        (StabnetRegressor(settings={"atention": "dot"}), 'did you mean "attention"'),
    ],
)
def test_mistakes_are_named(estimator, message):
    with pytest.raises(InputError, match=message):
        estimator.fit(*table("regression"))


def test_gene_sets_need_named_columns():
    X, y = table("regression")
    with pytest.raises(InputError, match="set_output"):
        StabnetRegressor(SETS).fit(X.to_numpy(), y)
