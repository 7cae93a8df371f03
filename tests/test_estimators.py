import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sksurv.util import Surv

import priortab
from planted import MODULE, planted
from priortab import InputError, PlatoRegressor, StabnetClassifier, StabnetRegressor, StabnetSurvival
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
    folder, prior = tmp_path_factory.mktemp("graph"), planted("regression").prior
    nodes = pd.DataFrame({"id": [f"gene:{gene}" for gene in GENES], "type": "gene", "name": GENES})
    head, tail = prior.neighbours.nonzero()
    Graph(nodes, pd.DataFrame({"head": head, "tail": tail})).save(folder)
    Embedding(nodes["id"].tolist(), prior.embedding).save(folder / "embedding.safetensors")
    return folder


def test_importing_the_package_loads_no_library():
    code = "import sys, priortab; print(sorted({'numpy', 'pandas', 'sklearn', 'torch'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


@pytest.mark.parametrize("kind", TASKS)
@pytest.mark.parametrize("network", ["Plato", "Stabnet"])
def test_each_estimator_finds_a_planted_signal_in_a_cross_validated_pipeline(network, kind, graph):
    estimator = getattr(priortab, network + kind)(graph if network == "Plato" else SETS, **QUICK)
    assert (is_classifier(estimator), is_regressor(estimator)) == (kind == "Classifier", kind == "Regressor")
    pipeline = make_pipeline(SimpleImputer(), estimator).set_output(transform="pandas")
    assert cross_val_score(pipeline, *table(TASKS[kind]), cv=KFold(2), error_score="raise").mean() > 0.6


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


def test_plato_leaves_out_columns_with_no_node(graph):
    X, y = table("regression")
    fitted = PlatoRegressor(graph, epochs=1).fit(X.assign(stranger=y), y)
    assert fitted.feature_names_in_[fitted.columns_].tolist() == GENES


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
        (PlatoRegressor(), "priortab run embeddings"),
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
