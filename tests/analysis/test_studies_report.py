"""The studies' sections, from tables whose means are known."""

from itertools import product

import pandas as pd
import pytest

from priortab.config.studies import StudiesConfig
from priortab.report import drawing
from priortab.report.blocks import Figure, Table, Text
from priortab.report.results import Experiment
from priortab.report.sections.studies import projection, removal, sweep, top_walk

RANKINGS = [("stabnet", "attention"), ("xgboost", "gain"), ("xgboost", "shap")]
PAIR = {"model": "xgboost", "ranking": "gain", "other_model": "xgboost", "other_ranking": "shap", "split": 0}
AGREEMENT = PAIR | {"spearman": 0.25, "top_overlap": 0.9}


@pytest.fixture
def shown():
    """A section's blocks by name, given the study's settings and its tables."""

    def show(section, studies, classes=("no", "yes"), **tables):
        task = "classification" if classes else "regression"
        protocol = {
            "studies": StudiesConfig(**studies).plain(),
            "task": task,
            "target": "y",
            "transform": None,
        }
        frames = {f"studies/{name}": pd.DataFrame(lines) for name, lines in tables.items()}
        protocol |= {"group": "patient", "batch": None}
        summary = {"classes": classes, "metric": "rmse", "grouped_by": []}
        experiment = Experiment(
            "mine", protocol, summary, lambda name: frames[name].copy(), None, None, None, "{}"
        )
        with drawing.style():
            blocks = list(section.blocks(experiment))
        return {(type(block), getattr(block, "name", "")): block for block in blocks}

    return show


def texts(table):
    return [[cell.text for cell in row] for row in table.rows]


def test_the_sweep_has_a_figure_and_a_table_for_each_setting(shown):
    scores = [
        {"setting": setting, "separation": separation, "noise": 90, "epochs": 5, "split": split}
        | {
            "model": model,
            "ranking": ranking,
            "accuracy": separation / 2 + split / 5,
            "importance_auroc": 0.9,
        }
        | {"informative_importance": 0.05, "noise_importance": 0.005}
        for setting, separation, split, (model, ranking) in product(
            ["separation", "noise", "epochs"], [0.2, 1], [0, 1], RANKINGS
        )
        if setting != "epochs" or model == "stabnet"
    ]
    agreement = [AGREEMENT | {"setting": "separation", "separation": 0.2}]
    blocks = shown(sweep, {"sweep": {"noise": [90]}}, sweep=scores, sweep_agreement=agreement)
    figures = {name for kind, name in blocks if kind is Figure}
    assert figures == {"sweep_separation", "sweep_noise", "sweep_epochs_stabnet"}
    assert texts(blocks[Table, "sweep_separation"])[0] == [
        "0.2",
        *["0.200 ± 0.141"] * 2,
        *["0.900 ± 0.000"] * 3,
    ]
    assert texts(blocks[Table, "sweep_agreement"]) == [
        ["xgboost gain and xgboost SHAP", "0.2", "0.250", "0.900"]
    ]


def test_removal_shows_the_primary_metric_where_there_is_no_accuracy(shown):
    scores = [
        {"model": "ridge", "ranking": "importance", "order": order, "removed": removed, "split": 0}
        | {"metric": metric, "value": 1.0 + removed * (order == "morf") * (metric == "rmse")}
        for order, removed, metric in product(["morf", "lerf"], [0, 5], ["rmse", "r2"])
    ]
    no_pairs = {name: [] for name in AGREEMENT}
    blocks = shown(removal, {"removal": True}, (), removal=scores, removal_agreement=no_pairs)
    assert "RMSE" in blocks[Figure, "removal"].svg
    assert [row[2] for row in texts(blocks[Table, "removal"])] == ["1.000", "6.000", "1.000", "1.000"]


@pytest.mark.parametrize(("classes", "label"), [(("007", "NA"), "007 (4)"), ((), ">y<")])
def test_the_map_is_coloured_by_outcome_and_by_group(shown, classes, label):
    observed = list(classes or (0.5, 1.5)) * 4
    points = {
        "model": "mlp",
        "group": list("aabbccdd"),
        "observed": observed,
        "umap_1": range(8),
        "umap_2": 0,
    }
    svg = shown(projection, {"umap": True}, classes, umap=points)[Figure, "umap_mlp"].svg
    assert label in svg
    assert "patient" in svg


@pytest.mark.parametrize("ends", [["b", "c"], []])
def test_the_top_walk_is_counted_over_fits_and_drawn_if_the_graph_has_edges(shown, ends):
    walks = {"model": "stabnet", "split": [0, 0, 1], "seed": 0, "feature": ["a", "b", "b"]}
    scores = [
        {
            "model": "stabnet",
            "removed": removed,
            "features": count,
            "split": 0,
            "metric": metric,
            "value": count,
        }
        for (removed, count), metric in product(
            [("none", 0), ("top_walk", 2), ("random", 5)],
            ["accuracy", "auroc", "false_positives", "false_negatives"],
        )
    ]
    edges = {"model": "stabnet", "split": 0, "feature": "a", "other_feature": ends}
    blocks = shown(
        top_walk, {"top_walk": True}, top_walk=walks, top_walk_removal=scores, top_walk_graph=edges
    )
    table = blocks[Table, "top_walk_stabnet"]
    assert list(table.frame) == ["Removed", "Features", "Accuracy", "False positives", "False negatives"]
    assert "of 2 fits: b (2) and a (1)" in table.note
    assert ((Figure, "feature_graph_stabnet") if ends else (Text, "")) in blocks
