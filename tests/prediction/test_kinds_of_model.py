import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from scipy import sparse
from scipy.special import logit

from prediction.studies import fit_bundle, tumours
from priortab import InputError, load_model
from priortab.config.predictions import NewFiles
from priortab.prediction.saved import SavedModel

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
SCORE = "probability_responder"
NETWORK = {"width": 8, "epochs": 10, "patience": None, "learning_rate": 0.01}


def screen(sheet):
    """Drug A does more, the more active a tumour is, and B less; C does nothing."""
    activity = sheet["activity"]
    wide = pd.DataFrame({"drug A": -activity, "drug B": activity, "drug C": 5 + 0.1 * activity})
    return wide.rename_axis(columns="treatment").stack().rename("auc").reset_index()


@pytest.mark.parametrize(("lower_is_better", "rank_of_c"), [(True, 3), (False, 1)])
def test_drugs_are_ranked_for_each_tumour(tmp_path, lower_is_better, rank_of_c):
    (counts, sheet), (new, truth) = tumours(80, 12), tumours(30, 12, seed=1, prefix="N")
    experiment = {"task": "regression", "target": "auc", "lower_is_better": lower_is_better}
    matrices = {"expression": (counts, "counts")}
    bundle = fit_bundle(tmp_path, matrices, None, screen(sheet), "xgboost", {"rounds": 40}, **experiment)
    observed = screen(truth).replace({"drug A": "Drug a", "drug C": "drug Z"})
    with pytest.warns(UserWarning, match="responses to drug Z are not scored"):
        result = load_model(bundle).evaluate(new, responses=observed, resamples=2)
    assert result.predictions["rank"].tolist() == [1, 2, 3] * 30
    ranks = result.predictions.pivot(index="sample", columns="treatment", values="rank").loc[truth.index]
    assert ranks["drug C"].eq(rank_of_c).all()
    assert ((ranks["drug A"] < ranks["drug B"]) == ((truth["activity"] > 0) == lower_is_better)).mean() > 0.7
    assert result.scores.set_index("metric")["value"]["pearson_within_treatment"] > 0.6


def test_each_replicate_of_a_survival_screen_is_scored(tmp_path):
    def mice(sheet):
        """Three a tumour. The two on drug A live 10 and 20 times as long as the one on drug B."""
        arms = [("drug A", 10), ("drug B", 1), ("drug A", 20)]
        return pd.concat(
            sheet[["died"]].assign(treatment=drug, months=times * sheet["months"]) for drug, times in arms
        ).reset_index()

    (counts, sheet), (new, truth) = tumours(80, 12), tumours(30, 12, seed=1, prefix="N")
    experiment = {"task": "survival", "target": {"time": "months", "event": "died"}}
    bundle = fit_bundle(tmp_path, {"expression": (counts, "counts")}, None, mice(sheet), **experiment)
    scored = load_model(bundle).predict(new, responses=mice(truth))
    assert scored["treatment"].tolist() == ["drug A", "drug A", "drug B"] * 30
    np.testing.assert_allclose(scored["observed"], np.outer(truth["months"], [10, 20, 1]).ravel())
    alone = load_model(bundle).predict(new)
    np.testing.assert_allclose(scored["predicted"], alone["predicted"].repeat([2, 1] * 30), atol=1e-6)


def test_covariates_come_from_the_sample_sheet(tmp_path):
    counts, sheet = tumours(80, 12)
    sheet = sheet.assign(age=np.arange(80) % 37, site=["lung", "skin"] * 40)
    sheet["size"] = sheet["age"] + 20 * (sheet["site"] == "lung")
    experiment = {"task": "regression", "target": "size", "covariates": ["age", "site"]}
    model = load_model(fit_bundle(tmp_path, {"expression": (counts[:70], "counts")}, sheet, **experiment))
    given = pd.DataFrame(
        {"Age": [10, 30, 10, 10], "site": ["skin", "Skin", "LUNG", None]}, counts.index[70:74]
    )
    with pytest.warns(UserWarning, match="training average"):
        scored = model.predict(counts[70:74], given[::-1])
    np.testing.assert_allclose(scored["predicted"], [10, 30, 30, 20], atol=2)
    with pytest.raises(InputError, match="also takes the covariates age, site"):
        model.predict(counts[70:])
    with pytest.raises(InputError, match='has no column "site"'):
        model.predict(counts[70:74], given[["Age"]])


def test_a_maf_is_a_second_modality_in_which_absent_genes_are_not_mutated(tmp_path):
    counts, sheet = tumours(80, 12)
    mutated = pd.DataFrame(
        np.random.default_rng(0).integers(2, size=(80, 3)), counts.index, counts.columns[:3]
    )
    matrices = {"expression": (counts, "counts"), "mutation": (mutated, "mutations")}
    sheet = sheet.assign(size=10 * mutated["GENE1"] + mutated["GENE2"])
    model = load_model(fit_bundle(tmp_path, matrices, sheet, task="regression", target="size"))
    counts[:3].to_csv(tmp_path / "new.csv")
    calls = [
        "Hugo_Symbol Tumor_Sample_Barcode Variant_Classification",
        "GENE0 T1 Splice_Site",
        "OLD1 T0 Splice_Site",
    ]
    (tmp_path / "new.maf").write_text("\n".join(calls).replace(" ", "\t"))

    def predicted(absent):
        maf = {"path": str(tmp_path / "new.maf"), "absent_samples": absent}
        files = NewFiles(matrices={"mutation": maf, "expression": {"path": str(tmp_path / "new.csv")}})
        return model.score_files(files).predictions["predicted"]

    np.testing.assert_allclose(predicted("wild_type"), [10, 0, 0], atol=1)
    np.testing.assert_allclose(predicted("unknown"), [10, 0, np.nan], atol=1)  # T2's mutations are not known
    with pytest.raises(InputError, match="takes the matrices expression, mutation"):
        model.predict(counts)


def test_a_sheet_names_the_wild_type_samples_that_a_lone_maf_lacks(tmp_path):
    mutated = pd.DataFrame({"GENE0": np.arange(40) % 2, "GENE1": np.arange(40) // 20}).rename("T{}".format)
    sheet = (10 * mutated["GENE0"] + mutated["GENE1"]).rename_axis("sample").to_frame("size")
    bundle = fit_bundle(
        tmp_path, {"mutation": (mutated, "mutations")}, sheet, task="regression", target="size"
    )
    (tmp_path / "new.maf").write_text(
        "Hugo_Symbol\tTumor_Sample_Barcode\tVariant_Classification\nGENE0\tN1\tSplice_Site\n"
    )
    (tmp_path / "new.csv").write_text("sample,age\nN1,50\nN2,60\n")
    maf = {"path": str(tmp_path / "new.maf"), "absent_samples": "wild_type"}
    files = NewFiles(matrices={"mutation": maf}, samples={"path": str(tmp_path / "new.csv")})
    scored = load_model(bundle).score_files(files).predictions.set_index("sample")["predicted"]
    np.testing.assert_allclose(scored[["N1", "N2"]], [10, 0], atol=1)


def test_sparse_cells_score_as_dense_ones_and_bring_their_labels(tmp_path, trained, new):
    model = load_model(fit_bundle(tmp_path, {"expression": (trained[0], "cell_counts")}, trained[1]))
    genes = pd.DataFrame(index=new[0].columns)
    AnnData(sparse.csr_matrix(new[0].to_numpy(np.float32)), new[1], genes).write_h5ad(tmp_path / "new.h5ad")
    result = model.score_files(
        NewFiles(matrices={"cells": {"path": str(tmp_path / "new.h5ad")}}, resamples=2)
    )
    np.testing.assert_allclose(result.predictions[SCORE], model.predict(new[0])[SCORE], atol=1e-6)
    assert result.predictions["observed"].tolist() == new[1]["status"].tolist()


def test_an_ensemble_weighs_its_members_logits(tmp_path, trained, new):
    matrices, weights = {"expression": (trained[0], "counts")}, {"ridge": 0.7, "naive": 0.3}
    members = {name: fit_bundle(tmp_path / name, matrices, trained[1], model=name) for name in weights}
    SavedModel.join(map(load_model, members.values()), weights).save(tmp_path / "ensemble")
    expected = sum(
        weights[name] * logit(load_model(members[name]).predict(new[0])[SCORE]) for name in weights
    )
    np.testing.assert_allclose(
        logit(load_model(tmp_path / "ensemble").predict(new[0])[SCORE]), expected, atol=1e-5
    )


def test_a_transferred_model_stands_alone_and_remembers_both_cohorts(tmp_path, trained, new):
    second, sheet = tumours(40, seed=2, prefix="S")
    first = fit_bundle(
        tmp_path / "a", {"expression": (trained[0], "counts")}, trained[1], None, "mlp", NETWORK
    )
    settings = {"epochs": 5, "patience": None}
    matrices = {"expression": (second, "counts")}
    bundle = fit_bundle(tmp_path / "b", matrices, sheet, None, "fine_tuned", settings, source=first)
    first.rename(tmp_path / "moved")
    scored = load_model(bundle).predict(pd.concat([trained[0][:1], second[:1], new[0]]))
    assert scored["in_training"].tolist() == ["ID, profile"] * 2 + ["no"] * 60
    assert np.corrcoef(scored[SCORE][2:], new[1]["activity"])[0, 1] > 0.3


def test_a_class_called_na_is_read_in_a_new_sheet_too(tmp_path):
    counts, sheet = tumours(60, 12)
    sheet["status"] = sheet["status"].replace("other", "NA")
    bundle = fit_bundle(tmp_path, {"expression": (counts[:40], "counts")}, sheet[:40], not_missing=["NA"])
    sheet[40:].to_csv(tmp_path / "new.csv")
    scored = load_model(bundle).predict(counts[40:], tmp_path / "new.csv")
    assert scored["observed"].tolist() == sheet["status"][40:].tolist()
