"""Published results and the user's own lists in a study: downloading, directions, refusals and the comparison."""

import hashlib

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sksurv.metrics import concordance_index_censored
from typer.testing import CliRunner

import priortab
from priortab import InputError
from priortab.cli.app import app
from priortab.paths import ROOT

QUESTION = "Does it beat the published signatures?"
GENES = pd.read_csv(ROOT / "resources" / "example" / "gse1992_expression.tsv.gz", sep="\t", nrows=60).iloc[
    :, 0
]
WEIGHTS = pd.Series([2.0, 1.0, 1.0, -1.0, -0.5], GENES[:5].to_numpy())
SIGNATURE = WEIGHTS.rename("weight").rename_axis("gene_name").to_csv().encode()

RNG = np.random.default_rng(0)
MATRIX = pd.DataFrame(
    RNG.normal(8, 1, (120, 60)), [f"s{number:03}" for number in range(120)], GENES.to_numpy()
)
SCORE = ((MATRIX - MATRIX.mean()) / MATRIX.std())[WEIGHTS.index] @ WEIGHTS
NOISY = SCORE + RNG.normal(size=120)
RESPONSE = pd.Series(np.where(NOISY > 0, "responder", "non-responder"), MATRIX.index, name="outcome")


@pytest.fixture
def study(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = {
        "url": server.offer("/signature.csv", SIGNATURE),
        "sha256": hashlib.sha256(SIGNATURE).hexdigest(),
    }
    defaults = {"models": ["ridge"], "graph": None, "mask": None, "enrichment": [], "signature": "none"}
    defaults |= {
        "scale": "log",
        "splits": {"repeats": 1},
        "verbose": False,
        "references": ["ayers_interferon"],
    }
    defaults |= {"sources": {"ayers_interferon": source}}
    return lambda samples=RESPONSE, matrix=MATRIX, **keys: priortab.study(matrix, samples, **defaults | keys)


def mean_over_splits(result, measure):
    return np.mean(
        [measure(rows["sample"]) for _, rows in result.predictions.query("model == 'naive'").groupby("split")]
    )


@pytest.mark.parametrize("positive", ["responder", "non-responder"])
def test_a_signature_has_its_own_score_whichever_class_is_positive(study, positive):
    result = study(positive=positive)
    (row,) = result.published.to_dict("records")
    expected = mean_over_splits(result, lambda ids: roc_auc_score(RESPONSE[ids] == "responder", SCORE[ids]))
    assert row["reference_score"] == pytest.approx(expected)
    assert row["difference"] == pytest.approx(result.scores.loc["ridge", "auroc"] - expected)
    assert row["low"] < row["difference"] < row["high"]
    assert not result.answers.loc[QUESTION, "answer"].startswith("Yes")
    assert "did not learn from it" in result.answers.loc[QUESTION, "explanation"]
    assert "ayers_interferon" in set(result.sources["source"])


def test_a_signature_of_response_means_longer_survival(study):
    sheet = pd.DataFrame({"months": 10 * np.exp(NOISY / 3), "died": (np.arange(120) % 4 > 0).astype(int)})
    result = study(sheet, target="months", event="died")

    def concordance(ids):
        return concordance_index_censored(sheet["died"][ids] > 0, sheet["months"][ids], -SCORE[ids])[0]

    assert result.published["reference_score"].item() == pytest.approx(mean_over_splits(result, concordance))


def test_an_unclear_direction_is_asked_for(study):
    arms = RESPONSE.map({"responder": "A", "non-responder": "B"})
    with pytest.raises(InputError, match=r"\{published: ayers_interferon, higher_in: SIDE\}.* one of A, B"):
        study(arms)
    result = study(arms, references={"published": "ayers_interferon", "higher_in": "A"})
    assert result.published["reference_score"].item() > 0.85


def test_a_cohort_that_the_entry_was_computed_on_is_refused(study):
    sheet = pd.DataFrame({"outcome": RESPONSE, "trial": ["ours"] * 119 + ["KEYNOTE-001"]})
    with pytest.raises(InputError, match=r'"KEYNOTE-001" names one of its cohorts.*other_patients: true'):
        study(sheet, target="outcome")
    study(sheet, target="outcome", keep={"trial": ["ours"]})
    study(sheet, target="outcome", references=[{"published": "ayers_interferon", "other_patients": True}])


def test_a_changed_file_is_refused_and_a_skipped_one_is_left_out(study, server):
    changed = {"url": server.offer("/changed.csv", SIGNATURE + b"MYC,1\n"), "sha256": "0" * 64}
    with pytest.raises(InputError, match="wrong checksum"):
        study(sources={"ayers_interferon": changed})
    with pytest.warns(UserWarning, match="The reference ayers_interferon is left out"):
        assert QUESTION not in study(sources={"ayers_interferon": {"skip": True}}).answers.index
    with pytest.raises(InputError, match='did you mean "ayers_interferon"'):
        study(references=["ayers_interferone"])


def test_own_lists_are_rivals_with_or_without_being_learned_from(study, tmp_path):
    references = {"paper": "ayers_interferon", "mine": {"path": list(WEIGHTS.index), "learn": False}}
    result = study(references=references, models=["joint"])
    table = result.published.set_index(["reference", "model"])
    assert set(table.index.get_level_values("model")) == {"joint", "joint_cohort_alone"}
    # The list has no signs and its genes pull both ways, so their plain mean would score far lower.
    assert table.loc[("mine", "joint"), "reference_score"] > 0.9
    assert "joint_shuffled_paper" in result.scores.index
    assert not result.settings["settings"].str.contains("reference:mine").any()
    new = pd.DataFrame(RNG.normal(8, 1, (3, 60)), ["KEYNOTE-1", "n2", "n3"], MATRIX.columns)
    with pytest.warns(UserWarning, match="1 of 3 samples match"):
        scored = priortab.load_model(result.save(tmp_path / "model")).predict(new)
    assert scored["in_training"].tolist() == ["cohort of ayers_interferon", "no", "no"]
    page = result.report(tmp_path / "page.html").read_text()
    assert all(text in page for text in (QUESTION, "a ridge on its genes", "KEYNOTE-001", "model-labelled"))


def test_only_a_fair_lead_is_a_plain_yes(study):
    useless = pd.Series([1.0, -1.0, 1.0], GENES[20:23].to_numpy())
    assert study(references={"useless": useless}).answers.loc[QUESTION, "answer"] == "Yes"
    with pytest.warns(UserWarning, match="points backwards"):
        assert study(references={"turned": -WEIGHTS}).answers.loc[QUESTION, "answer"].startswith("Yes, but")


def test_covariates_help_the_signature_as_they_help_the_model(study):
    sheet = pd.DataFrame({"level": SCORE + 3 * RNG.normal(size=120)})
    sheet["age"] = sheet["level"] - SCORE + 0.5 * RNG.normal(size=120) + 60
    result = study(sheet, target="level", covariates=["age"], references={"paper": WEIGHTS})
    assert result.published["reference_score"].item() < 0.7  # the RMSE of the genes alone is 3


def test_init_suggests_entries_and_adds_none(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    MATRIX.to_csv("x.csv", index_label="sample")
    RESPONSE.to_csv("y.csv", index_label="sample")
    arguments = ["init", "--matrix", "x.csv", "--samples", "y.csv", "--target", "outcome"]
    done = CliRunner().invoke(app, [*arguments, "--description", "pembrolizumab"], catch_exceptions=False)
    assert "ayers_t_cell_inflamed" in done.output and "tcga" not in done.output
    assert "ayers" not in (tmp_path / "config.yaml").read_text()
