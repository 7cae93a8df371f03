"""Each study finds what was planted, and none looks at test rows to rank."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.stats import spearmanr
from sklearn.metrics import silhouette_score

from priortab.analysis.ablations.projection import project, representation
from priortab.analysis.ablations.refitting import agreement
from priortab.analysis.ablations.removal import removal_counts, remove_features
from priortab.analysis.ablations.sweep import Simulation, sweep
from priortab.analysis.ablations.top_walk import MAX_NODES, edges_around, study_top_walk
from priortab.config.datasets import SimulationDataset
from priortab.config.experiments import ExperimentConfig
from priortab.config.masks import RandomMask, WalksMask
from priortab.config.splits import SplitsConfig
from priortab.config.studies import RemovalConfig, SweepConfig, TopWalkConfig, UmapConfig
from priortab.config.variants import Variant
from priortab.data.cohort import Cohort
from priortab.errors import InputError
from priortab.evaluation.design import split_cohort
from priortab.evaluation.fitting import Fitter
from priortab.priors.cohorts import make_cohort
from priortab.priors.wiring import walk_masks
from priortab.sources.cohorts import simulation
from priortab.stages.analyses.ablations import gather
from priortab.stages.files import FILES

SETTINGS = {"stabnet": {"epochs": 20, "learning_rate": 0.01, "batch_size": 64}, "xgboost": {"rounds": 20}}
SIGNAL = {"f3", "f4", "f5"}
HOLD_OUT = SplitsConfig(method="hold_out", folds=1, test=0.25)


def planted(model, task="classification", is_sparse=False, **variant):
    """Four modules of three correlated features. The outcome follows the second, and a quarter is positive."""
    rng, count = np.random.default_rng(0), 400
    activity = rng.normal(size=(count, 4))
    matrix = (activity.repeat(3, axis=1) + 0.3 * rng.normal(size=(count, 12))).astype(np.float32)
    target = (activity[:, 1] > 0.67).astype(int) if task == "classification" else activity[:, 1]
    names = [f"s{number}" for number in range(count)]
    cohort = Cohort(
        task,
        ("no", "yes") if task == "classification" else (),
        {},
        pd.DataFrame({"sample": names, "position": range(count), "group": names, "target": target}),
        pd.DataFrame({"feature": [f"f{number}" for number in range(12)], "gene": "", "modality": "features"}),
        sparse.csr_array(matrix) if is_sparse else matrix,
    )
    splits = split_cohort(cohort, HOLD_OUT, "0")
    prior_arrays = walk_masks(cohort, splits, WalksMask()) if model == "stabnet" else {}
    variant = Variant(model=model, settings=SETTINGS.get(model, {}), **variant)
    return Fitter(cohort, model, variant, prior_arrays=prior_arrays), splits


def swept(model, config, mask=None):
    dataset = SimulationDataset(
        reader="simulation", samples=400, informative=4, noise=12, classes=4, separation=2
    )
    experiment = ExperimentConfig(dataset="simulated", task="classification", target="label")
    cohort = make_cohort(simulation.read(dataset, {}, None), experiment, None, "simulated")[0]
    fitter = Fitter(cohort, model, Variant(model=model, settings=SETTINGS[model]))
    simulated = Simulation(dataset, experiment, mask)
    return sweep(fitter, split_cohort(cohort, HOLD_OUT, "0"), 1, config, simulated)


@pytest.mark.parametrize(
    ("model", "mask", "expected"),
    [
        ("stabnet", RandomMask(), {"attention"}),
        ("stabnet", WalksMask(), {"attention"}),
        ("xgboost", None, {"gain", "shap"}),
    ],
)
def test_a_sweep_finds_the_informative_features_and_the_easier_task(model, mask, expected):
    tables = swept(model, SweepConfig(separation=[0.1, 2], noise=[30]), mask)
    scores = tables["scores"].set_index(["separation", "noise"]).sort_index()
    assert set(scores["ranking"]) == expected
    assert scores.loc[[(2, 12)], "accuracy"].min() > scores.loc[[(0.1, 12)], "accuracy"].max() + 0.2
    assert scores.loc[[2], "importance_auroc"].min() > 0.95
    assert (scores.loc[[2], "informative_importance"] > scores.loc[[2], "noise_importance"]).all()
    noisier = tables["importance"].query("setting == 'noise'").groupby("ranking")
    assert set(noisier.size()) == {34}
    assert set(noisier["informative"].sum()) == {4}


def test_a_sweep_trains_for_exactly_the_epochs_asked_at_each_separation():
    scores = swept("stabnet", SweepConfig(separation=[1, 2], epochs=[1, 25]), RandomMask())["scores"]
    accuracy = scores.query("setting == 'epochs'").set_index(["separation", "epochs"])["accuracy"]
    assert list(accuracy.index) == [(1, 1), (1, 25), (2, 1), (2, 25)]
    assert accuracy[2, 25] > accuracy[2, 1]


@pytest.mark.parametrize(("model", "is_sparse"), [("stabnet", False), ("xgboost", False), ("xgboost", True)])
def test_removing_the_best_features_destroys_the_signal_and_removing_the_worst_does_not(model, is_sparse):
    fitter, splits = planted(model, is_sparse=is_sparse)
    tables = remove_features(fitter, splits, 1, RemovalConfig(remove=[0.5]))
    auroc = tables["scores"].query("metric == 'auroc'").set_index(["order", "removed"])["value"].sort_index()
    assert auroc["morf", 0].min() > 0.95
    assert auroc["lerf", 6].min() > 0.95
    assert auroc["morf", 6].max() < 0.7
    for _, ranking in tables["importance"].groupby("ranking"):
        assert set(ranking.nlargest(3, "importance")["feature"]) == SIGNAL


def test_removal_works_for_any_model_with_importances_and_any_task():
    fitter, splits = planted("ridge", "regression")
    scores = remove_features(fitter, splits, 2, RemovalConfig(remove=[3]))["scores"]
    r2 = scores.query("metric == 'r2' and removed == 3").groupby("order")["value"]
    assert set(scores["ranking"]) == {"importance"}
    assert r2.size().tolist() == [2, 2]
    assert r2.max()["morf"] < 0.1 < 0.9 < r2.min()["lerf"]


@pytest.mark.parametrize("model", ["stabnet", "xgboost"])
def test_rankings_do_not_change_with_the_test_rows(model):
    fitter, splits = planted(model)
    matrix, table, test = fitter.cohort.matrix.copy(), fitter.cohort.table.copy(), splits[0].test
    matrix[test] = 10 * matrix[test, ::-1]
    table.loc[test, "target"] = 1 - table.loc[test, "target"]
    altered = replace(fitter, cohort=replace(fitter.cohort, matrix=matrix, table=table))
    one, other = (remove_features(each, splits, 1, RemovalConfig(remove=[1])) for each in (fitter, altered))
    pd.testing.assert_frame_equal(one["importance"], other["importance"])
    assert not one["scores"].equals(other["scores"])


def test_amounts_to_remove_are_counts_or_shares_and_leave_a_feature():
    assert removal_counts([0.001, 0.25, 5, 0.999, 3], 20) == [1, 3, 5, 19]
    with pytest.raises(InputError, match="removing 20 of 20 features leaves none"):
        removal_counts([20], 20)


def test_agreement_is_spearmans_correlation_and_the_overlap_of_the_top_ten():
    one = np.arange(1.0, 21)
    other = np.roll(one, 3)
    tables = [
        pd.DataFrame({"model": "m", "ranking": name, "split": 0, "feature": range(20), "importance": values})
        for name, values in {"one": one, "other": other}.items()
    ]
    (line,) = agreement(pd.concat(tables)).itertuples()
    assert line.spearman == pytest.approx(spearmanr(one, other).statistic)
    assert line.top_overlap == 0.7


@pytest.mark.parametrize("variant", [{}, {"top_features": 9}])
def test_the_top_walk_is_the_planted_module_and_its_removal_misses_the_positives(variant):
    fitter, splits = planted("stabnet", **variant)
    tables = study_top_walk(fitter, splits, 1, TopWalkConfig(random_features=2, draws=2), WalksMask())
    assert set(tables["features"]["feature"]) == SIGNAL
    scores = tables["scores"].pivot(index=["removed", "features", "draw"], columns="metric", values="value")
    assert list(scores.index) == [("none", 0, 0), ("random", 2, 0), ("random", 2, 1), ("top_walk", 3, 0)]
    assert scores.loc["top_walk", "accuracy"].item() < scores.loc["random", "accuracy"].min() - 0.1
    # Knowing nothing, a model calls the commoner class, which is the negative one.
    assert (
        scores.loc["top_walk", "false_negatives"].item()
        > 3 * scores.loc["top_walk", "false_positives"].item()
    )
    wrong = scores["false_positives"] + scores["false_negatives"]
    np.testing.assert_allclose(wrong, (1 - scores["accuracy"]) * len(splits[0].test))
    modules = tables["graph"][["feature", "other_feature"]].map(lambda name: int(name[1:]) // 3)
    assert len(modules) == 12
    assert (modules["feature"] == modules["other_feature"]).all()


def test_a_feature_with_no_edge_is_the_top_walk_only_where_there_is_no_other():
    fitter, splits = planted("stabnet")
    alone = replace(fitter, prior_arrays={"walks:0": sparse.eye_array(12, format="csr")})
    joined = sparse.hstack([sparse.eye_array(12), np.isin(range(12), [0, 1])[:, None]], format="csr")
    config = TopWalkConfig(draws=0)
    assert set(study_top_walk(alone, splits, 1, config, WalksMask())["features"]["feature"]) < SIGNAL
    found = study_top_walk(replace(fitter, prior_arrays={"walks:0": joined}), splits, 1, config, WalksMask())
    assert set(found["features"]["feature"]) == {"f0", "f1"}


def test_random_removals_can_match_the_walk_in_size_but_not_take_every_feature():
    fitter, splits = planted("stabnet")
    scores = study_top_walk(fitter, splits, 1, TopWalkConfig(random_features="matched"), WalksMask())[
        "scores"
    ]
    assert set(scores.query("removed != 'none'")["features"]) == {3}
    with pytest.raises(InputError, match="lower random_features"):
        study_top_walk(fitter, splits, 1, TopWalkConfig(random_features=12), WalksMask())


def test_a_large_feature_graph_is_cut_to_the_neighbourhood_of_the_walk():
    chain = sparse.csr_array(sparse.eye_array(1000, k=1) + sparse.eye_array(1000, k=-1))
    edges = edges_around(chain, [500, 501])
    assert edges.tolist() == [[node, node + 1] for node in range(501 - MAX_NODES // 2, 500 + MAX_NODES // 2)]


def test_the_map_shows_a_subsample_of_held_out_samples_with_their_classes_apart():
    fitter, (split,) = planted("stabnet")
    points = project(fitter, split, UmapConfig(max_samples=80))
    truth = fitter.cohort.table.iloc[split.test].set_index("sample")["target"].map({0: "no", 1: "yes"})
    assert points["sample"].nunique() == 80
    assert points["observed"].tolist() == truth[points["sample"]].tolist()
    assert silhouette_score(points[["umap_1", "umap_2"]], points["observed"]) > 0.25


def test_too_few_held_out_samples_for_a_map_are_refused():
    fitter, (split,) = planted("stabnet")
    with pytest.raises(InputError, match="3 held-out samples are too few"):
        representation(fitter, replace(split, test=split.test[:3]), 100)


def test_parts_are_joined_with_their_names_intact(tmp_path):
    for part, names in enumerate([["007", "NA"], [], ["x"]]):
        FILES["ablation_part"].save([pd.DataFrame({"feature": names})], tmp_path / str(part))
    parts = [FILES["ablation_part"].load(folder) for folder in sorted(tmp_path.iterdir())]
    assert gather("umap", parts)["studies/umap"]["feature"].tolist() == ["007", "NA", "x"]
