"""Several matrices: each has its own identifiers and weight, and the study says which one matters."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import roc_auc_score

import priortab
from cohorts import cohort_of, fitter_of
from planted import module_prior, outcome
from prediction.studies import gene_table, tumours
from priortab.analysis.genes.table import gene_tables
from priortab.config.datasets import parse_dataset
from priortab.data.inference import infer
from priortab.data.splits import Split
from priortab.evaluation.permutation import signal_p_value
from priortab.evaluation.samples import Samples

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def side_by_side(large, small, target):
    cohort = cohort_of(np.hstack([large, small]), target, "classification")
    modality = np.repeat(["large", "small"], [large.shape[1], small.shape[1]])
    return replace(cohort, features=cohort.features.assign(modality=modality))


def held_out_auroc(cohort, model, prior_arrays=None):
    fitter, rows = fitter_of(cohort, model, prior_arrays), np.arange(len(cohort.table))
    split = Split(number=0, train=rows[:60], validation=rows[60:80], test=rows[80:])
    return roc_auc_score(cohort.target[80:], fitter.fit_split(split)[0].arrays["test_scores"][:, 1])


@pytest.mark.parametrize("model", ["joint", "ridge"])
def test_thirty_strong_features_beside_twenty_thousand_of_noise_score_about_as_well_as_alone(model):
    rng = np.random.default_rng(0)
    large, small = rng.standard_normal((280, 20_000), np.float32), rng.normal(size=(280, 30))
    target = (small.sum(axis=1) + rng.normal(size=280) > 0).astype(int)
    alone = held_out_auroc(cohort_of(small, target, "classification"), model)
    assert alone > 0.85
    assert held_out_auroc(side_by_side(large, small, target), model) > alone - 0.03


@pytest.mark.parametrize("model", ["joint", "ridge"])
def test_a_small_modality_of_noise_does_not_harm_a_large_one(model):
    rng = np.random.default_rng(1)
    large, activity = rng.normal(size=(280, 2000)), rng.normal(size=280)
    large[:, :100] += 0.4 * activity[:, None]
    target = outcome("classification", activity, 2, rng)
    alone = held_out_auroc(cohort_of(large, target, "classification"), model)
    assert alone > 0.8
    assert held_out_auroc(side_by_side(large, rng.normal(size=(280, 30)), target), model) > alone - 0.02


def test_a_small_modality_is_found_by_the_test_for_signal_and_the_list_of_features():
    rng = np.random.default_rng(2)
    target = np.arange(80) % 2
    small = rng.normal(size=(80, 30)) + 0.45 * target[:, None]
    cohort = side_by_side(rng.normal(size=(80, 5000)), small, target)
    assert signal_p_value(Samples.of(cohort)) < 0.01
    genes = gene_tables(cohort)["genes"]
    assert (genes["modality"][:10] == "small").sum() >= 8
    found = genes.loc[genes["fdr"] < 0.05, "modality"]
    assert (found == "small").sum() >= 5 and (found == "large").sum() <= 1


def test_genes_gain_from_their_priors_beside_a_modality_that_has_none():
    rng = np.random.default_rng(4)
    prior, activity = module_prior(np.arange(600) // 30, 0, rng), rng.normal(size=280)
    genes = rng.normal(size=(280, 600))
    genes[:, :30] += 0.3 * activity[:, None]
    cohort = side_by_side(genes, rng.normal(size=(280, 600)), (activity > 0).astype(int))
    arrays = {
        "embedding": np.vstack([prior.embedding, rng.standard_normal((600, 8), np.float32)]),
        "neighbours": sparse.block_diag([prior.neighbours, sparse.csr_array((600, 600))], "csr"),
        "membership": sparse.vstack([prior.membership, sparse.csr_array((600, 20))], "csr"),
    }
    assert held_out_auroc(cohort, "joint", arrays) > held_out_auroc(cohort, "joint") + 0.03


def test_shuffling_a_prior_keeps_the_genes_knowledge_among_the_genes():
    prior = module_prior(np.arange(60) // 6, 0, np.random.default_rng(0))
    prior = replace(prior, modality=np.repeat([0, 1], [40, 20]))
    genes = prior.shuffled(np.random.default_rng(0)).gene[:40]
    assert sorted(genes) == list(range(40)) != list(genes)


@pytest.mark.parametrize("order", [["rna", "cpg"], ["cpg", "rna"]])
def test_identifiers_are_inferred_for_each_matrix(order):
    counts, sheet = tumours(30)
    cpgs = pd.DataFrame(np.random.default_rng(0).beta(2, 2, (30, 400)), counts.index).add_prefix("cg0000")
    tables = {"rna": counts.rename(columns={"GENE0": "OLD0"}), "cpg": cpgs, "sheet": sheet}
    entry = {"matrices": {name: {"path": name} for name in order}, "samples": {"path": "sheet"}}
    found = infer(entry, {"target": "status"}, gene_table(300), tables)
    assert parse_dataset(found.dataset_entry).matrix_identifiers == {"rna": "hgnc", "cpg": "none"}
    genes = found.dataset.features.groupby("modality")["gene"].agg(set)
    assert genes["rna"] == set(counts.columns) and genes["cpg"] == {""}


def test_one_matrix_of_genes_gives_the_dataset_its_priors():
    matrices = {"cpg": {}, "rna": {"identifiers": "mouse"}}
    matrices = {name: {"path": name, "scale": "log"} | keys for name, keys in matrices.items()}
    dataset = parse_dataset({"matrices": matrices, "identifiers": "none"})
    assert dataset.has_genes and dataset.matrix_identifiers == {"cpg": "none", "rna": "mouse"}


@pytest.mark.parametrize("task", ["classification", "regression", "survival"])
def test_a_study_names_the_modality_that_holds_the_signal(task):
    rng = np.random.default_rng(3)
    ids, activity = [f"s{i}" for i in range(90)], rng.normal(size=90)
    matrices = {
        "noise": pd.DataFrame(rng.normal(size=(90, 300)), ids).add_prefix("n"),
        "strong": pd.DataFrame(rng.normal(size=(90, 10)) + activity[:, None], ids).add_prefix("marker"),
    }
    sheet = pd.DataFrame(outcome(task, 2 * activity, 2, rng), ids).rename(columns={0: "y", 1: "died"})
    event = "died" if task == "survival" else None
    result = priortab.study(matrices, sheet, target="y", event=event, models=["ridge"], verbose=False)
    table = result.modalities.set_index(["modality", "comparison"])
    assert table.index[table["verdict"] == "better"].tolist() == [("strong", "alone"), ("strong", "added")]
    assert np.allclose(table["difference"], table["score"] - table["without"], atol=1e-5)
    assert (table["low"] <= table["difference"]).all() and (table["difference"] <= table["high"]).all()
    assert result.answers.loc["Which modality matters?", "answer"] == "strong"
