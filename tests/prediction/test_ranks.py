"""One sample from another platform is scored alone, by its ranks. Its order holds, and its level is not assumed."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import priortab
from prediction.studies import fit_bundle, gene_table, tumours
from priortab import InputError, load_model

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
COUNTS, SHEET = tumours(120, seed=3, prefix="N")
RESPONDS = (SHEET["status"] == "responder").to_numpy()


def on_array(counts, seed=4):
    """Logged values, with each probe's own bias and response."""
    rng = np.random.default_rng(seed)
    logs = np.log2(counts + 1)
    return (logs - 8) * rng.uniform(0.7, 1.3, logs.shape[1]) + rng.normal(8, 1, logs.shape[1])


ARRAY = on_array(COUNTS)
PLATFORMS = {"counts": COUNTS, "array": ARRAY, "log ratios": ARRAY - ARRAY.mean()}


@pytest.mark.parametrize("platform", PLATFORMS)
def test_ranks_order_samples_about_as_well_as_a_standardised_cohort(model, platform):
    ranked, standardised = (
        roc_auc_score(RESPONDS, model.predict(PLATFORMS[platform], **{key: True})["score"])
        for key in ("ranks", "standardise")
    )
    assert ranked > max(standardised - 0.04, 0.75)


def test_a_score_depends_on_no_other_sample_and_no_scale(model):
    odd = ARRAY[:12].copy()
    odd.iloc[1] = 2 ** odd.iloc[1]
    odd.iloc[2, 50:70] = np.nan
    odd.iloc[3] = 0
    together = model.predict(odd, SHEET[:12], ranks=True)["score"]
    alone = [model.predict(odd.iloc[[row]], ranks=True)["score"].item() for row in range(3)]
    assert np.allclose(together[:3], alone, atol=1e-5) and np.isnan(together[3])
    assert np.allclose(together[:2], model.predict(ARRAY[:2], ranks=True)["score"], atol=1e-5)


def test_without_labels_nothing_is_called(model):
    with pytest.warns(UserWarning, match="left empty; for those, label at least 5 typical samples"):
        table = model.predict(ARRAY[:1], ranks=True)
    assert table[["predicted", "probability_responder"]].isna().all(axis=None)
    with pytest.raises(InputError, match="cannot set the level of samples that are scored alone"):
        model.predict(ARRAY[:1], ranks=True, prevalence=0.3)
    with pytest.raises(InputError, match="from its platform's bias"):
        model.predict(ARRAY[:1], ranks=True, explain=True)


def test_a_few_labelled_samples_set_the_level_for_one_more(model):
    labelled = SHEET[:10]
    table = model.predict(ARRAY, labelled, ranks=True)[10:]
    assert np.mean((table["predicted"] == "responder") == RESPONDS[10:]) > 0.7
    assert np.mean((table["probability_responder"] - RESPONDS[10:]) ** 2) < 0.2
    one_more = model.predict(ARRAY[:11], labelled, ranks=True)
    assert one_more["probability_responder"][10] == pytest.approx(
        table["probability_responder"][10], abs=1e-5
    )


@pytest.mark.parametrize("options", [{}, {"standardise": True}])
def test_a_lone_sample_from_another_platform_is_told_the_way(model, options):
    with pytest.raises(InputError, match="--ranks"):
        model.predict(ARRAY[:1], **options)


def test_a_few_features_cannot_be_ranked(model):
    with pytest.raises(InputError, match=r"has 100 features, and --ranks .* needs 200"):
        model.predict(ARRAY.iloc[:1, :100], ranks=True)


def test_a_model_of_few_genes_ranks_them_among_all(tmp_path, trained):
    panel = np.log2(trained[0].iloc[:, :6] + 1)
    model = load_model(
        fit_bundle(tmp_path, {"expression": (panel, "log")}, trained[1], genes=gene_table(300))
    )
    assert roc_auc_score(RESPONDS, model.predict(ARRAY, ranks=True)["score"]) > 0.8


def test_a_model_of_several_cohorts_scores_one_sample():
    cohorts = {}
    for seed, name in enumerate("AB"):
        counts, sheet = tumours(40, seed=10 + seed, prefix=name)
        cohorts[name] = {"matrix": on_array(counts, seed), "samples": sheet[["status"]]}
    result = priortab.study(
        cohorts=cohorts, target="status", identifiers="none", models=["ridge"], verbose=False
    )
    with pytest.raises(InputError, match=r"a model of several cohorts needs at least 20.*--ranks"):
        result.predict(ARRAY[:1])
    scores = result.predict(ARRAY, ranks=True)["score"]
    assert roc_auc_score(RESPONDS, scores) > 0.75
    pd.testing.assert_series_equal(result.predict(ARRAY[:1], ranks=True)["score"], scores[:1], atol=1e-5)
