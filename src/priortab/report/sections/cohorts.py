"""Cohorts or held-out batches side by side: a forest plot, which predicts which, and the top genes in each."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from priortab.analysis.genes.replication import EFFECT_IN
from priortab.evaluation.cohort_scores import ALL_OTHERS
from priortab.report import drawing, gene_words, words
from priortab.report.blocks import MISSING, Block, Figure, Formatted, Table, number
from priortab.report.cohort_words import cohort_scores, describe_heterogeneity, metric_name, summary
from priortab.report.drawing import BLUE, GREY, HALF, INK, VERMILION, short
from priortab.report.results import Experiment, first_held_out

MAX_FOREST_ROWS = 30
MAX_NUMBERED = 10  # cohorts whose values fit in a grid's cells
SHOWN_GENES = 12


def blocks(experiment: Experiment) -> Iterator[Block]:
    if experiment.table("cohorts").empty:
        return
    yield _cohort_table(experiment)
    if experiment.metric != "pearson" and (figure := _forest(experiment, "pearson", "forest_pearson")):
        yield figure
    if len(cross := experiment.table("cross_cohort")):
        yield _cross_cohort(cross)
    if experiment.cohorts and not gene_words.why_unconfirmed(experiment):
        yield _gene_effects(experiment)
    yield _model_table(experiment)


def forest(experiment: Experiment) -> Figure | None:
    """Draw the headline model's score in each cohort or held-out batch, with their summary."""
    return _forest(experiment, experiment.metric, "forest")


def _forest(experiment: Experiment, metric: str, name: str) -> Figure | None:
    table, noun = cohort_scores(experiment, metric), experiment.batch_noun
    if not table["score"].count() or len(table) > MAX_FOREST_ROWS:
        return None
    line, rows = summary(experiment, metric), np.arange(len(table))
    axes = drawing.new_axes(HALF, max(drawing.HEIGHT, drawing.rows_height(len(table) + 2)))
    weights = np.array(experiment.summary.get("split_weights", table["samples"]))
    axes.hlines(rows, table["low"], table["high"], color=BLUE, linewidth=1.2)
    areas = 8 + 70 * weights / weights.max()
    axes.scatter(table["score"], rows, areas, color=BLUE, marker="s", linewidths=0, zorder=3)
    labels = [f"{short(cohort, 18)} ({samples:,})" for cohort, samples in table["samples"].items()]
    figures = [_score_cell(scores, digits=2) for _, scores in table.iterrows()]
    note = "Each cohort's share of splits that mix the cohorts, with its number of samples and 95% interval."
    if line is not None:
        _draw_summary(axes, line, len(table))
        labels += ["Summary", f"A new {noun}"]
        figures += [_score_cell(line, digits=2)]
        figures += [f"{line['new_low']:.2f} to {line['new_high']:.2f}"]
        note = (
            f"Each {noun} (with its number of samples) is scored by a model of the others; squares grow with their "
            f"weight, and bars are 95% intervals. Heterogeneity: {describe_heterogeneity(line)}."
        )
    naive = cohort_scores(experiment, metric, "naive")["score"]
    if naive.nunique() == 1:
        axes.axvline(naive.max(), **drawing.GUIDE, label="naive")
    else:
        axes.plot(naive, rows, "x", color=GREY, ms=5, label="naive")
    for row, text in enumerate(figures):
        axes.text(1.03, row, text, transform=axes.get_yaxis_transform(), va="center", fontsize=8)
    drawing.name_rows(axes, labels, 40)
    drawing.legend_above(axes)
    axes.set_xlabel(
        words.metric_label(experiment) if metric == experiment.metric else words.capital(metric_name(metric))
    )
    return drawing.finish(
        axes, name, f"{words.capital(metric_name(metric))} of {experiment.best} in each {noun}", note
    )


def _draw_summary(axes: Axes, line: pd.Series, row: int) -> None:
    """Draw the summary's diamond on this row, and the range in a new cohort on the next."""
    axes.axhline(row - 0.5, color=GREY, linewidth=0.6)
    corners = line[["low", "score", "high", "score"]].to_numpy(float)
    axes.fill(corners, row + np.array([0, -0.22, 0, 0.22]), color=INK, linewidth=0.6)
    axes.hlines(row + 1, line["new_low"], line["new_high"], color=VERMILION, linewidth=4)


def _score_cell(line: pd.Series, digits: int = 3) -> str:
    score, low, high = line[["score", "low", "high"]]
    if np.isnan(score):
        return MISSING
    shown = [number(value) if abs(value) >= 100 else f"{value:.{digits}f}" for value in (score, low, high)]
    text = shown[0] if np.isnan(low) else "{} ({} to {})".format(*shown)
    return Formatted(text, score, low=low, high=high)


def _cohort_table(experiment: Experiment) -> Table:
    table, noun = cohort_scores(experiment, experiment.metric), experiment.batch_noun
    frame = table[["samples"]].rename(columns=str.capitalize)
    if experiment.cohorts:
        facts = pd.DataFrame(experiment.cohorts).T
        frame = frame.join(_outcomes(experiment))
        frame[f"{words.feature_noun(experiment).capitalize()}s"] = facts["features"]
        frame["Scale"] = facts["scales"].str.join(", ")
    frame[words.metric_title(experiment.metric)] = [_score_cell(scores) for _, scores in table.iterrows()]
    note = f"Held-out scores of {experiment.best}, with 95% intervals."
    if weights := experiment.summary.get("split_weights"):
        frame["Weight"] = [Formatted(f"{weight:.0%}", weight) for weight in weights]
        note += f" A {noun} weighs more if its score is more precise, and has the same weight for all models."
    frame = frame.rename_axis(noun.capitalize()).reset_index()
    return Table("cohorts", f"Each {noun}", frame, note, data=experiment.table("cohorts"))


def _outcomes(experiment: Experiment) -> pd.DataFrame:
    """Count each cohort's held-out classes or events, or average its values."""
    rows = first_held_out(experiment.predictions(experiment.best))
    if experiment.task.is_censored:
        return rows.groupby("cohort")["event"].sum().astype(int).to_frame("Events")
    if experiment.task.is_continuous:
        return rows.groupby("cohort")["observed"].mean().to_frame("Mean outcome")
    counts = pd.crosstab(rows["cohort"], rows["observed"]).reindex(columns=experiment.classes, fill_value=0)
    return counts.rename(columns='"{}"'.format)


def _model_table(experiment: Experiment) -> Table:
    metric, noun, lines = experiment.metric, experiment.batch_noun, []
    for model in experiment.full_models:
        scores = cohort_scores(experiment, metric, model)["score"].add_prefix("In ").to_dict()
        if (line := summary(experiment, metric, model)) is not None:
            low, high = line[["new_low", "new_high"]]
            scores["Summary"] = _score_cell(line)
            scores[f"A new {noun}"] = Formatted(f"{number(low)} to {number(high)}", low=low, high=high)
            scores["I²"] = Formatted(f"{line['i2']:.0%}", line["i2"])
        lines.append({"Model": model} | scores)
    note = f"Held-out {metric_name(metric)}. Intervals are in {experiment.place.format('cohorts')}."
    return Table("cohort_models", f"Each model in each {noun}", pd.DataFrame(lines), note, folded=True)


def _cross_cohort(table: pd.DataFrame) -> Figure:
    names, metric = list(table["tested_on"].unique()), table["metric"].iloc[0]
    scores = table.pivot(index="trained_on", columns="tested_on", values="score")
    scores = scores.loc[table["trained_on"].unique(), names]
    chance = 0.0 if metric == "pearson" else 0.5
    axes = _grid(scores.rename(index={ALL_OTHERS: "All others"}), (scores - chance) / (1 - chance), "RdBu")
    axes.axhline(len(names) - 0.5, color="white", linewidth=5)
    for place in range(len(names)):
        sides = place + np.array([[-1, 1, 1, -1], [-1, -1, 1, 1]]) * 0.47
        axes.fill(*sides, fill=False, color=INK, linewidth=0.8)
    axes.set(xlabel="Tested on", ylabel="Trained on")
    note = (
        f"{words.capital(metric_name(metric))} of a simple linear model of the features alone, cross-validated in "
        "the boxed cells. A cohort that predicts only itself differs from the rest."
    )
    return drawing.finish(axes, "cross_cohort", "Which cohort predicts which", note)


def _gene_effects(experiment: Experiment) -> Figure:
    top, noun = experiment.discoveries.head(SHOWN_GENES), words.feature_noun(experiment)
    columns = {EFFECT_IN + name: name for name in sorted(experiment.cohorts)} | {"effect": "Combined"}
    effects = top.set_index("name")[list(columns)].rename(columns=columns)
    if experiment.gene_tests["contrasts"] > 1:
        effects.index = top["name"] + ", " + top["contrast"]
    shown = np.exp(effects) if experiment.task.is_censored else effects
    axes = _grid(shown, effects / (1.5 * top["effect"].abs().max()), "RdBu_r")
    axes.axvline(len(experiment.cohorts) - 0.5, color="white", linewidth=5)
    note = f"Each cell is {gene_words.effect(experiment)[1]}; a blank was not measured. "
    note += f"Red is higher {gene_words.direction(experiment)}."
    return drawing.finish(axes, "cohort_genes", f"The top {noun}s in each cohort", note)


def _grid(values: pd.DataFrame, shades: pd.DataFrame, colours: str) -> Axes:
    """Draw a table of numbers, with each cell shaded from -1 to 1."""
    axes, (rows, columns) = drawing.new_axes(HALF, drawing.HEIGHT), values.shape
    axes.pcolormesh(range(columns), range(rows), shades.to_numpy(float), cmap=colours, vmin=-1, vmax=1)
    for (row, column), value in np.ndenumerate(values.to_numpy(float)) if columns <= MAX_NUMBERED else ():
        colour = "white" if abs(shades.iat[row, column]) > 0.55 else INK
        text = "" if np.isnan(value) else f"{value:.{2 if abs(value) < 10 else 0}f}"
        axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=8)
    axes.set_xticks(range(columns), [short(name, 18) for name in values], rotation=30, rotation_mode="xtick")
    axes.set_yticks(range(rows), [short(name, 22) for name in values.index])
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    return axes


def calibration(experiment: Experiment) -> Iterator[Figure]:
    """Draw the headline model's calibration in each cohort."""
    table, task = experiment.best_rows("cohort_calibration").dropna(subset="observed"), experiment.task
    if (bins := table[table["bin"] != "all"]).empty:
        return
    axes, drawn = drawing.new_axes(HALF, drawing.HEIGHT), []
    ends = [0, 1]
    if task.is_continuous:
        ends = list(np.quantile(bins[["predicted", "observed"]], [0, 1]))
    axes.plot(ends, ends, **drawing.GUIDE)
    for index, name in enumerate(names := sorted(experiment.cohorts)):
        rows, style = bins[bins["cohort"] == name], drawing.line_style(index)
        axes.vlines(
            rows["predicted"], rows["low"], rows["high"], color=style["color"], linewidth=0.8, alpha=0.5
        )
        drawn += axes.plot(rows["predicted"], rows["observed"], marker="o", ms=4, lw=1.2, **style)
    axes.legend(drawn, [short(name, 18) for name in names], loc="center left", bbox_to_anchor=(1, 0.5))
    axes.set(xlabel=f"Predicted {_predicted(experiment)}", ylabel="Observed")
    note = (
        "Each cohort's held-out rows, in groups by their prediction, with 95% intervals. A line that rises but lies "
        "off the diagonal has the right order at the wrong level, which a model cannot know for a new cohort."
    )
    yield drawing.finish(axes, "calibration", f"Calibration of {experiment.best} in each cohort", note)


def _predicted(experiment: Experiment) -> str:
    if experiment.task.is_censored:
        return f"chance of no event by {experiment.best_rows('survival')['horizon'].iloc[0]:g}"
    if experiment.task.is_continuous:
        return short(words.outcome(experiment))
    return f"chance of {short(experiment.classes[1], 16) if len(experiment.classes) == 2 else 'the class called'}"
