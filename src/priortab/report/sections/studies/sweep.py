"""Accuracy, and importance against the known truth, across a simulation's settings."""

from collections.abc import Iterator

import pandas as pd

from priortab.report import drawing, words
from priortab.report.blocks import Block, Figure, Table
from priortab.report.results import Experiment
from priortab.report.sections.studies.curves import (
    agreement_table,
    curves,
    log_axis,
    means_and_stds,
    over_splits,
    ranking_names,
)

SETTINGS = {"separation": "Separation", "noise": "Noise features"}
MEASURES = {"accuracy": "Accuracy", "importance_auroc": "AUROC of importance"}
AUROC = "An AUROC of 1 ranks every informative feature above all noise; 0.5 is chance."


def blocks(experiment: Experiment) -> Iterator[Block]:
    scores = experiment.table("studies/sweep")
    for setting, rows in scores.assign(name=ranking_names(scores)).groupby("setting", sort=False):
        if setting in SETTINGS:
            yield _setting_figure(rows, str(setting))
    for model, rows in scores.query("setting == 'epochs'").groupby("model", sort=False):
        yield _epochs_figure(rows, str(model))
    yield from tables(experiment)


def tables(experiment: Experiment) -> Iterator[Table]:
    scores = experiment.table("studies/sweep")
    scores["name"] = "AUROC, " + ranking_names(scores)
    scores["separation"] = scores["separation"].map("{:g}".format)
    for setting, rows in scores.groupby("setting", sort=False):
        keys = [str(setting)] if setting in SETTINGS else ["separation", "epochs"]
        rows = rows.assign(column="Accuracy, " + rows["model"], epochs=rows["epochs"].astype("Int64"))
        frame = means_and_stds(rows, keys, "column", "accuracy").join(
            means_and_stds(rows, keys, "name", "importance_auroc")
        )
        frame = frame.reset_index().rename(columns=SETTINGS | {"epochs": "Epochs"})
        varied = SETTINGS.get(str(setting), "training epochs").lower()
        note = f"Held-out accuracy and AUROC of importance by {varied}, {over_splits(rows)}. {AUROC}"
        yield Table(f"sweep_{setting}", f"The sweep over {varied}", frame, note, folded=True)
    agreement = experiment.table("studies/sweep_agreement")
    for setting, rows in list(agreement.groupby("setting", sort=False))[:1]:
        rows = rows.assign(**{str(setting): rows[setting].map("{:g}".format)})
        yield agreement_table(rows, "sweep_agreement", str(setting))


def _setting_figure(scores: pd.DataFrame, setting: str) -> Figure:
    panels = accuracy, auroc, weight = drawing.new_canvas(drawing.FULL, 3.1).subplots(1, 3)
    # A model has the colour of its first ranking.
    owners = list(scores.drop_duplicates("name")["model"])
    curves(accuracy, scores, setting, "accuracy", "model", owners)
    curves(auroc, scores, setting, "importance_auroc", "name")
    curves(weight, scores, setting, "informative_importance", "name")
    curves(weight, scores, setting, "noise_importance", "name", linestyle=":", mfc="white")
    for axes, label in zip(panels, [*MEASURES.values(), "Mean share of importance"], strict=True):
        axes.set(xlabel=SETTINGS[setting], ylabel=label)
        if setting == "noise":
            log_axis(axes, scores["noise"])
    auroc.set_ylim(
        min(auroc.get_ylim()[0], 0.9), 1.005
    )  # or a flat line at 1 would be magnified into a cliff
    drawing.legend_above(accuracy, 2)
    drawing.legend_above(auroc, 2)
    note = (
        f"{words.capital(over_splits(scores))}. {AUROC} On the right, solid lines are an informative feature's share "
        "of all importance, and dotted lines a noise feature's."
    )
    title = f"Importance against the truth, by {SETTINGS[setting].lower()}"
    return drawing.finish(accuracy, f"sweep_{setting}", title, note)


def _epochs_figure(scores: pd.DataFrame, model: str) -> Figure:
    panels = drawing.new_canvas(drawing.FULL, 3.1).subplots(1, 2)
    scores = scores.assign(name=scores["separation"].map("separation {:g}".format))
    for axes, (measure, label) in zip(panels, MEASURES.items(), strict=True):
        curves(axes, scores, "epochs", measure, "name")
        log_axis(axes, scores["epochs"])
        axes.set(xlabel="Training epochs", ylabel=label)
    panels[1].legend(loc="center left", bbox_to_anchor=(1, 0.5))
    note = (
        f"{words.capital(over_splits(scores))}. Each point is a fit of that length, without early stopping."
    )
    return drawing.finish(
        panels[0], f"sweep_epochs_{model}", f"Separation against the epochs of {model}", note
    )
