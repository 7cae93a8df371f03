"""How much of the source's network this cohort can feed, and the learning curve."""

from collections.abc import Iterator

import pandas as pd

from priortab.models.bundle import feature_keys
from priortab.report import drawing, words
from priortab.report.blocks import Block, Figure, MeanStd, Table, Text
from priortab.report.results import Experiment

WAYS = {"": "from scratch", "_frozen": "frozen trunk", "_fine_tuned": "fine-tuned"}


def blocks(experiment: Experiment) -> Iterator[Block]:
    if not (transfer := experiment.protocol["transfer"]):
        return
    yield Text(coverage(experiment))
    if transfer["shares"]:
        yield from (_curve(experiment, network) for network in transfer["models"])
    yield learning_table(experiment)


def coverage(experiment: Experiment) -> str:
    source = experiment.protocol["transfer"]["source"]
    wanted = feature_keys(experiment.table("source_features"))
    found = wanted.isin(feature_keys(experiment.features))
    shares = pd.Series(found).groupby(wanted.get_level_values(1)).mean()
    listed = ", ".join(f"{name} {share:.0%}" for name, share in shares.items())
    by_modality = f" ({listed})" if len(shares) > 1 else ""
    return (
        f"This cohort measures {found.sum():,} of the {len(wanted):,} features of {source}, a coverage of "
        f"{found.mean():.1%}{by_modality}. A feature that it lacks is held at the mean. Each cohort is "
        "standardised on its own training rows, which bridges their scales."
    )


def learning_table(experiment: Experiment) -> Table:
    transfer, splits = experiment.protocol["transfer"], experiment.by_split()
    lines = [
        {"Network": network, "Start": start}
        | {
            f"{share:.0%} of rows": MeanStd(experiment.scores()[name], splits[name].std())
            for share, name in _points(experiment, network + way).items()
        }
        for network in transfer["models"]
        for way, start in WAYS.items()
    ]
    note = f"{words.metric_title(experiment.metric)}, mean ± standard deviation over splits."
    return Table("learning_curve", "Transfer, by the share of training rows used", pd.DataFrame(lines), note)


def _points(experiment: Experiment, variant: str) -> dict[float, str]:
    shares = sorted(experiment.protocol["transfer"]["shares"])
    return {share: f"{variant}_{share * 100:.0f}pct" for share in shares} | {1.0: variant}


def _curve(experiment: Experiment, network: str) -> Figure:
    axes, splits = drawing.new_axes(drawing.HALF, 3.3), experiment.by_split()
    for index, (way, start) in enumerate(WAYS.items()):
        points = _points(experiment, network + way)
        scores, places = splits[list(points.values())], [100 * share + index - 1 for share in points]
        colour = drawing.PALETTE[index]
        axes.errorbar(
            places,
            experiment.average(scores),
            scores.std(),
            marker="osD"[index],
            ms=4,
            elinewidth=0.7,
            color=colour,
            label=start,
        )
    axes.set(xlabel="Training rows used (%)", ylabel=words.metric_title(experiment.metric))
    axes.grid(axis="y")
    drawing.legend_above(axes)
    note = "Bars are standard deviations over splits. Transfer should help most on the left."
    return drawing.finish(axes, f"learning_curve_{network}", f"Learning curve of {network}", note)
