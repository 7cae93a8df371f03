"""Every model's scores and costs, and its differences from naive and from its shuffled control."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from priortab.evaluation.metrics import METRICS, WITHIN
from priortab.report import drawing, words
from priortab.report.blocks import Block, Figure, MeanStd, Table, Text
from priortab.report.drawing import BLUE, HALF, ORANGE
from priortab.report.results import Experiment
from priortab.report.words import metric_name

AGAINST = {"naive": "naive", "shuffled": "shuffled prior", "covariates_only": "covariates"}


def blocks(experiment: Experiment) -> Iterator[Block]:
    lines = _comparisons(experiment)
    rows = max(len(experiment.full_models), len(lines))
    yield _scores_figure(experiment, drawing.rows_height(rows))
    if lines:
        yield _differences_figure(experiment, lines, drawing.rows_height(rows))
    if WITHIN in experiment.metric_names:
        use = (
            "so the verdicts rest on it"
            if experiment.metric == WITHIN
            else "but too few were held out for it"
        )
        yield Text(
            "Pooled Pearson mostly measures which drugs are potent. Within-treatment "
            f"Pearson shows what a model knows about the samples, {use}."
        )
    yield score_table(experiment)
    if lines:
        yield _comparison_table(experiment)


def score_table(experiment: Experiment) -> Table:
    """Tabulate every metric of every model, best first."""
    models = experiment.full_models
    metrics = {
        words.metric_title(name): means_and_stds(experiment, name, models) for name in experiment.metric_names
    }
    primary = words.metric_title(experiment.metric)
    columns: dict[str, list] = {"Model": models, primary: metrics[primary]}
    if not experiment.too_few:
        columns["95% interval"] = [words.bounds(experiment, name) for name in models]
    columns["Against naive"] = [
        words.verdict(experiment, experiment.versus(name, "naive")) for name in models
    ]
    priors = [words.verdict(experiment, experiment.prior_gains.get(name)) for name in models]
    columns |= {"Its prior": priors} if any(priors) else {}
    columns |= metrics
    note = (
        f"Mean ± standard deviation over {words.counted(experiment.summary['splits'], 'split')}; the best is in "
        f"bold. Verdicts are on {metric_name(experiment.metric)}, and the interval says where it should lie on new "
        "samples like these."
    )
    if experiment.holds_out_batches:
        note += f" Each {experiment.batch_noun} counts by its random-effects weight."
    if any(priors):
        note += " A prior is judged against none if the model can do without, and against shuffles."
    return Table(
        "scores", "Held-out scores" + (" †" if experiment.is_development else ""), pd.DataFrame(columns), note
    )


def means_and_stds(experiment: Experiment, metric: str, models: list[str]) -> list[MeanStd]:
    """Return each model's mean and standard deviation, which are missing if it was not run."""
    splits = experiment.by_split(metric).reindex(columns=models)
    means, deviations = experiment.average(splits), splits.std()
    best = means.max() if METRICS[metric].higher_is_better else means.min()
    return [MeanStd(means[name], deviations[name], bool(means[name] == best)) for name in models]


def _comparisons(experiment: Experiment) -> list[pd.Series]:
    pairs = [(model, against) for against in ("naive", "shuffled") for model in experiment.full_models]
    pairs += [*experiment.priors["without_prior"].items(), (experiment.best, "covariates_only")]
    return [line for pair in pairs if (line := experiment.versus(*pair)) is not None]


def _scores_figure(experiment: Experiment, height: float) -> Figure:
    models, axes = experiment.full_models, drawing.new_axes(HALF, height)
    real = experiment.by_split(shuffled=False).reindex(columns=models)
    shuffled = experiment.by_split(shuffled=True).reindex(columns=models)
    rows = np.arange(len(models))
    axes.axvline(experiment.scores()["naive"], **drawing.GUIDE)
    axes.plot(
        real.to_numpy().ravel(),
        np.tile(rows, len(real)),
        "o",
        color=BLUE,
        alpha=0.25,
        ms=3.5,
        mew=0,
        label="one split",
    )
    axes.plot(experiment.average(real), rows, "o", color=BLUE, ms=7, mec="white", label="mean")
    if len(shuffled):
        axes.plot(
            experiment.average(shuffled),
            rows + 0.25,
            "D",
            color=ORANGE,
            ms=5,
            mec="white",
            mew=0.5,
            label="shuffled prior",
        )
    drawing.name_rows(axes, models)
    drawing.legend_above(axes)
    axes.set_xlabel(words.metric_label(experiment))
    return drawing.finish(axes, "scores", "Held-out score of each model", "The dashed line is naive.")


def _differences_figure(experiment: Experiment, lines: list[pd.Series], height: float) -> Figure:
    axes, table = drawing.new_axes(HALF, height), pd.DataFrame(lines).reset_index(drop=True)
    axes.axvline(0, **drawing.GUIDE)
    for verdict, rows in table.groupby("verdict"):
        colour, marker = drawing.TONES[verdict], {"better": "o", "worse": "v", "unclear": "s"}[verdict]
        face = "white" if verdict == "unclear" else colour
        axes.hlines(rows.index, rows["low"], rows["high"], color=colour, linewidth=1.6)
        axes.plot(rows["difference"], rows.index, marker, color=colour, mfc=face, ms=5, label=verdict)
    drawing.name_rows(
        axes, [f"{line['model']} vs {AGAINST.get(line['against'], 'no prior')}" for line in lines], 42
    )
    drawing.legend_above(axes)
    axes.set_xlabel(f"Difference in {metric_name(experiment.metric)}")
    note = "Bars are 95% intervals. One that crosses 0 leaves the question open."
    note = "Too little was held out for intervals." if experiment.too_few else note
    note += f" {'Higher' if experiment.higher_is_better else 'Lower'} favours the model named first."
    return drawing.finish(axes, "differences", "Is the difference real?", note)


def _comparison_table(experiment: Experiment) -> Table:
    table = experiment.comparison
    is_plain = table["against"] == table["model"].map(experiment.priors["without_prior"])
    shown = table[
        table["against"].isin(["naive", "shuffled"]) | is_plain | (table["model"] == experiment.best)
    ]
    shown = shown[shown["model"].isin(experiment.full_models)]
    frame = shown.loc[:, :"verdict"].assign(
        metric=shown["metric"].map(metric_name),
        verdict=[words.verdict(experiment, line) for _, line in shown.iterrows()],
    )
    note = (
        "Paired by split, with 95% intervals that are not adjusted for the number of comparisons. "
        f"Every pair is in {experiment.place.format('comparison')}."
    )
    frame = frame.rename(columns=str.capitalize)
    return Table("comparison", "Differences and their intervals", frame, note, folded=True, data=table)


def costs(experiment: Experiment) -> Iterator[Block]:
    """Yield what the fits cost, and the settings that they chose."""
    fits = experiment.table("settings")
    by_model = fits[fits["prior"] != "shuffled"].groupby("model", sort=False)
    frame = pd.DataFrame(
        {
            "Fits": by_model.size(),
            "Median seconds": by_model["seconds"].median(),
            "Trials": by_model["trials"].sum(),
            "Trials passed over": by_model["passed_over"].sum(),
            "Settings in the first split": by_model["settings"].first(),
        }
    )
    note = (
        "Trials are counted over all splits; one that diverged or was too large is passed over. "
        f"Every fit is in {experiment.place.format('settings')}."
    )
    frame = frame.reset_index(names="Model")
    yield Table("fitting", "Cost and chosen settings", frame, note, folded=True, data=fits)
