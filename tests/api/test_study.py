import base64
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from lxml import html

import priortab
from priortab import InputError

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(70, 40)).round(3), [f"s{i}" for i in range(70)]).add_prefix("f")
SHEET = pd.DataFrame(
    {"<b>y</b>": np.where(X["f3"] + X["f4"] > 0, "yes", "no"), "age": RNG.integers(40, 80, 70)}, X.index
)
Y = SHEET.columns[0]


def study(*data, **keys):
    return priortab.study(*data, **{"models": ["ridge"], "verbose": False} | keys)


@pytest.fixture(scope="module")
def result():
    return study(X[:60], SHEET[:60], target=Y)


def test_a_planted_signal_is_found_and_predicts_new_samples(result):
    assert result.answers.loc["Can the outcome be predicted?", "answer"] == "Yes"
    assert set(result.importance["feature"][:2]) == {"f3", "f4"}
    new = pd.DataFrame(np.random.default_rng(1).normal(size=(200, 40)), columns=X.columns).rename(
        index="n{}".format
    )
    assert np.corrcoef(result.predict(new)["probability_yes"], new["f3"] + new["f4"])[0, 1] > 0.5


def test_an_error_inside_a_property_is_not_taken_for_a_missing_table(result, monkeypatch):
    monkeypatch.setattr(type(result), "_experiment", None)
    with pytest.raises(AttributeError, match="'NoneType' object has no attribute 'metric_names'"):
        _ = result.scores
    with pytest.raises(AttributeError, match="no attribute or table 'scroes'"):
        _ = result.scroes


def test_every_form_of_the_data_gives_the_same_scores(result, tmp_path):
    X[:60].T.to_csv(tmp_path / "x.csv")
    SHEET[:60].to_csv(tmp_path / "sheet.csv")
    forms = [
        (tmp_path / "x.csv", str(tmp_path / "sheet.csv")),
        (AnnData(X[:60], SHEET[:60]),),
        (X[:60], SHEET[Y][:60]),
        (X[:60].join(SHEET[[Y]]),),
        ({"features": X[:60]}, SHEET[:60].rename_axis("sample").reset_index()),
    ]
    for data in forms:
        pd.testing.assert_frame_equal(study(*data, target=Y).metrics, result.metrics)


def test_it_leaves_the_data_and_the_folder_alone_and_shows_progress(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    matrix, sheet = X.copy(), SHEET.copy()
    study(matrix, sheet, target=Y, verbose=True)
    assert matrix.equals(X) and sheet.equals(SHEET)
    assert not list(tmp_path.iterdir())
    assert "fitting ridge" in capsys.readouterr().err


def test_a_saved_or_pickled_result_predicts_the_same(result, tmp_path):
    expected = result.predict(X[60:])
    pd.testing.assert_frame_equal(
        priortab.load_model(result.save(tmp_path / "model")).predict(X[60:]), expected
    )
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(result)).predict(X[60:]), expected)


def test_the_display_and_the_report_keep_names_as_text(result, tmp_path):
    for page in (result._repr_html_(), result.report(tmp_path / "deep" / "page.html").read_text()):
        assert "Can the outcome be predicted?" in page
        assert "&lt;b&gt;y" in page and Y not in page
    assert "Can the outcome be predicted? Yes." in repr(result)


def test_a_notebook_gets_the_lead_figure_and_folds_the_statistics(result):
    shown = html.fromstring(result._repr_html_())
    (address,) = shown.xpath("//img/@src")
    assert "ROC" in base64.b64decode(address.partition(",")[2]).decode()
    explanation = result.answers.loc["Can the outcome be predicted?", "explanation"]
    folded = shown.xpath("//details[not(@open)]/summary")[0].tail
    assert "AUROC" in folded and explanation.endswith(folded) and explanation != folded


def test_own_priors_variants_and_ablations_are_keywords(tmp_path):
    (tmp_path / "sets.gmt").write_text(
        "".join(f"set{i}\t\t" + "\t".join(X.columns[i : i + 5]) + "\n" for i in range(0, 40, 5))
    )
    found = study(
        X,
        SHEET,
        target=Y,
        identifiers="as_is",
        covariates="age",
        enrichment=[tmp_path / "sets.gmt"],
        models={"few": {"model": "ridge", "top_features": 3}},
        studies={"removal": {"remove": [2], "splits": 1}},
    )
    assert set(found.scores.index) == {"few", "naive", "covariates_only"}
    assert found.enrichment["gene_set"][0] == "set0"
    assert set(found.tables["studies/removal"]["removed"]) == {0, 2}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"target": Y, "covariate": ["age"]}, 'did you mean "covariates"'),
        ({}, "nothing says what to predict"),
        ({"target": "agee"}, 'did you mean "age"'),
        ({"target": Y, "models": ["rigde"]}, 'did you mean "ridge"'),
        ({"target": Y, "transfer": {"source": "other"}}, "must be the Result of an earlier study"),
    ],
)
def test_a_mistake_is_named(keys, message):
    with pytest.raises(InputError, match=message):
        study(X, SHEET, **keys)


def test_a_linear_study_needs_neither_snakemake_nor_torch(tmp_path):
    X.join(SHEET).to_csv(tmp_path / "all.csv")
    code = (
        "import sys, priortab; priortab.study('all.csv', 'all.csv', target='age', models=['ridge']);"
        "print(priortab.__version__, *{'snakemake', 'torch', 'matplotlib'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.split() == [priortab.__version__], done.stderr
