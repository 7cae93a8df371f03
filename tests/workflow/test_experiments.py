"""Each kind of experiment finds what toy.py planted."""

import json

import h5py
import pandas as pd
import pytest
from lxml import html

from workflow.toy import DRUGS, PATHWAYS, PLANTED_GENE, PLANTED_PATHWAY


@pytest.fixture
def table(finished):
    return lambda experiment, name: pd.read_table(finished / f"results/experiments/{experiment}/{name}.tsv")


@pytest.fixture
def scores(table):
    """Each model's mean over splits, with its real prior."""

    def mean(experiment, metric):
        metrics = table(experiment, "metrics")
        chosen = metrics[(metrics["metric"] == metric) & (metrics["prior"] != "shuffled")]
        return chosen.groupby("model")["value"].mean()

    return mean


def test_classification_beats_naive_and_is_compared_with_a_shuffled_prior(table, scores):
    assert (scores("status", "auroc")[["stabnet", "ridge", "ensemble"]] > 0.85).all()
    verdicts = table("status", "comparison").query("metric == 'auroc'").set_index(["model", "against"])
    assert verdicts.loc[("stabnet", "naive"), "verdict"] == "better"
    assert ("stabnet", "shuffled") in verdicts.index


@pytest.mark.parametrize("model", ["stabnet", "ridge"])
def test_the_planted_pathway_is_recovered(table, model):
    top = table("status", "importance").query("model == @model")["gene"].head(3)
    assert set(top) <= set(PATHWAYS[PLANTED_PATHWAY])
    enriched = table("status", "enrichment").query("model == @model and adjusted_p_value < 0.05")
    assert enriched["gene_set"].tolist() == [PLANTED_PATHWAY]


def test_the_gene_list_and_the_signature_hold_the_planted_genes(finished, table):
    planted = set(PATHWAYS[PLANTED_PATHWAY])
    for name in ("status", "survival"):
        genes = table(name, "genes").head(10)
        assert (set(genes["gene"]), set(genes["direction"])) == (planted, {"higher"})
    enriched = table("status", "enrichment").query("model == 'genes.tsv' and adjusted_p_value < 0.05")
    assert enriched["gene_set"].tolist() == [PLANTED_PATHWAY]
    first = table("status", "pathways").iloc[0]
    assert (first["gene_set"], first["direction"], first["stands_out"]) == (PLANTED_PATHWAY, "higher", True)
    assert table("level", "signature")["gene"][0] == PLANTED_GENE
    assert (finished / "results/experiments/level/models/signature/bundle.json").is_file()


def test_the_planted_pathway_is_the_top_unit(table):
    assert table("status", "gene_set_importance")["gene_set"][0] == PLANTED_PATHWAY


def test_regression_recovers_the_planted_gene(table, scores):
    assert scores("level", "pearson")["xgboost"] > 0.8
    assert table("level", "importance")["gene"][0] == PLANTED_GENE


def test_each_batch_is_held_out_whole_and_predicts_nothing_alone(finished, table, scores):
    site = pd.read_csv(finished / "tumours_samples.csv", index_col="sample")["site"]
    predictions = table("level", "predictions")
    assert predictions["sample"].map(site).groupby(predictions["split"]).nunique().tolist() == [1, 1, 1]
    assert scores("level", "r2")["batch_only"] < 0.05


def test_survival_gains_from_covariates_and_more_from_omics(scores):
    c_index = scores("survival", "c_index")
    assert c_index["naive"] == 0.5
    assert 0.55 < c_index["covariates_only"] < c_index["ridge"] - 0.03


def test_drugs_that_were_never_seen_are_predicted(table, scores):
    splits = table("new_drugs", "predictions").groupby("treatment")["split"].nunique()
    assert splits.to_dict() == dict.fromkeys(DRUGS, 1)
    assert scores("new_drugs", "pearson_within_treatment")["plato"] > 0.3


def test_a_pretrained_network_transfers(scores):
    auroc = scores("transfer", "auroc")
    assert {name for name in auroc.index if "joint" not in name} == {
        "naive",
        "stabnet",
        "stabnet_frozen",
        "stabnet_fine_tuned",
    }
    assert auroc["stabnet_frozen"] > 0.8 < auroc["stabnet_fine_tuned"]


def test_single_cells_stay_sparse_and_are_held_out_by_patient(finished, table, scores):
    with h5py.File(finished / "results/datasets/cells.h5ad") as file:
        assert file["X"].attrs["encoding-type"] == "csr_matrix"
    predictions = table("cell_type", "predictions")
    patient = predictions["sample"].str.removeprefix("cell").astype(int) % 8
    assert (predictions["split"].groupby(patient).nunique() == 1).all()
    assert scores("cell_type", "accuracy")["stabnet"] > 0.9


def test_cell_types_lie_apart_on_the_map(table):
    points = table("cell_type", "studies/umap").set_index("observed")[["umap_1", "umap_2"]]
    within = points - points.groupby("observed").transform("mean")
    assert within.var().sum() < 0.25 * points.var().sum()


def test_a_table_with_no_prior_is_learned_through_walks(table, scores):
    assert scores("no_prior", "auroc")["stabnet"] > 0.7
    assert set(table("no_prior", "studies/top_walk_removal")["removed"]) == {"none", "top_walk", "random"}


def test_the_sweep_and_the_removal_follow_the_informative_features(table):
    accuracy = table("no_prior", "studies/sweep").groupby("separation")["accuracy"].mean()
    assert accuracy[2] > accuracy[0.1] + 0.15
    removal = table("no_prior", "studies/removal").query("removed == 4 and metric == 'auroc'")
    auroc = removal.groupby("order")["value"].mean()
    assert auroc["morf"] < auroc["lerf"] - 0.15


def test_a_saved_model_scores_a_new_cohort(finished):
    predictions = pd.read_table(finished / "results/predictions/others/predictions.tsv", index_col="sample")
    status = pd.read_csv(finished / "others_samples.csv", index_col="sample")["status"]
    assert (predictions["predicted"].loc[status.index] == status).mean() > 0.75
    activity = pd.read_table(finished / "results/predictions/others/predictions.pathway_activity.tsv")
    planted = activity.set_index("gene_set").loc[PLANTED_PATHWAY, status.index].astype(float)
    assert abs(planted.corr(status == status.iloc[0])) > 0.5


def test_the_saved_answers_are_the_pages_and_their_commands_name_saved_models(finished):
    experiments = json.loads((finished / "results/answers.json").read_bytes())
    headings = html.parse(finished / "results/report.html").xpath("//h2/text()")
    assert set(experiments) == {folder.name for folder in (finished / "results/experiments").iterdir()}
    assert {each["headline"] for each in experiments.values()} <= set(headings)
    models = [command["path"] for each in experiments.values() for command in each["commands"]]
    assert models and all((finished / model / "bundle.json").is_file() for model in models)


def test_the_report_covers_every_experiment(finished):
    page = (finished / "results/report.html").read_text()
    for experiment in (finished / "results/experiments").iterdir():
        assert experiment.name in page
        assert (finished / f"results/figures/{experiment.name}/scores.svg").stat().st_size
    assert PLANTED_GENE in page
    assert PLANTED_PATHWAY in page
