"""What the studies' sections share: names of rankings, curves with bands, and tables of means."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from priortab.report import drawing, words
from priortab.report.blocks import MeanStd, Table

RANKINGS = {"shap": "SHAP"}


def ranking_names(table: pd.DataFrame, prefix: str = "") -> pd.Series:
    """Name each ranking by its model and method, as in 'xgboost SHAP'."""
    return table[f"{prefix}model"] + " " + table[f"{prefix}ranking"].replace(RANKINGS)


def over_splits(table: pd.DataFrame) -> str:
    count = table["split"].nunique()
    return f"mean ± standard deviation over {count} splits" if count > 1 else "one split"


def means_and_stds(table: pd.DataFrame, rows: str | list[str], columns: str, value: str) -> pd.DataFrame:
    """Tabulate means and standard deviations over splits, after averaging within each split."""
    keys = [*([rows] if isinstance(rows, str) else rows), columns]
    grouped = table.groupby([*keys, "split"], sort=False)[value].mean().groupby(keys, sort=False)
    cells = pd.Series({key: MeanStd(values.mean(), values.std()) for key, values in grouped}).rename_axis(
        keys
    )
    order = cells.index.droplevel(columns).unique()
    return cells.unstack(columns).reindex(index=order, columns=table[columns].unique())


def curves(
    axes: Axes, table: pd.DataFrame, x: str, y: str, by: str, order: list[str] | None = None, **style: Any
) -> None:
    """Draw a line for each value of `by`, with a band of one standard deviation. `order` sets the colours."""
    for name, rows in table.groupby(by, sort=False):
        index = (order or list(table[by].unique())).index(name)
        splits = rows.groupby([x, "split"])[y].mean().groupby(x)
        mean, sd, look = splits.mean(), splits.std().fillna(0), drawing.line_style(index)
        marks: dict[str, Any] = {
            **look,
            "marker": "osD^v"[index % 5],
            "ms": 3.5,
            "linewidth": 1.2,
            "label": drawing.short(name, 24),
        }
        axes.plot(mean.index, mean, **(marks | style))
        axes.fill_between(mean.index, mean - sd, mean + sd, color=look["color"], alpha=0.12, linewidth=0)
    axes.grid(axis="y")


def log_axis(axes: Axes, values: pd.Series) -> None:
    """Make the x axis logarithmic, with ticks at the values that were tried."""
    ticks = sorted(values.unique())
    axes.set_xscale("log")
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())


def agreement_table(table: pd.DataFrame, name: str, by: str | None = None) -> Table:
    """Tabulate the agreement of each pair of rankings, for each value of `by`."""
    table = table.assign(Rankings=ranking_names(table) + " and " + ranking_names(table, "other_"))
    keys = ["Rankings", *([by] if by else [])]
    table = table.sort_values("Rankings", kind="stable").melt([*keys, "split"], ["spearman", "top_overlap"])
    frame = means_and_stds(table, keys, "variable", "value").reset_index()
    frame = frame.rename(columns={"spearman": "Spearman", "top_overlap": "Top ten shared"})
    note = (
        f"Agreement of rankings, {over_splits(table)}. Spearman's correlation is over all features, so where most "
        "are noise it is low even if the top ten agree."
    )
    return Table(name, "Agreement of the rankings", frame.rename(columns=words.capital), note, folded=True)
