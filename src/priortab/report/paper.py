"""The PLATO paper's Tables 1 to 4 and its rank tables, with our figures beside the published ones."""

from collections.abc import Iterator

import pandas as pd

from priortab.evaluation.metrics import WITHIN
from priortab.report import words
from priortab.report.blocks import Block, MeanStd, Table, Text
from priortab.report.protocol import PAPER_FIGURES
from priortab.report.results import Experiment, Results
from priortab.report.sections.scores import means_and_stds

ABLATIONS = {
    2: (
        "message passing",
        {"plato": "With message passing", "plato_no_messages": "Without", "mlp": "No graph"},
    ),
    3: ("the graph", {"plato": "Full graph", "plato_features_only": "Features only", "mlp": "No graph"}),
}
REGIMES = {1: "far more features than rows", 4: "about as many features as rows"}
CAVEAT = (
    "The paper's figures are pooled Pearson correlations after 500 trials, on its own rows, splits and graph, and it "
    "has no naive baseline. Ours have the splits and budget listed on this page, so compare patterns, not decimals. "
    "Unless its settings say otherwise, our PLATO also has priortab's additions, such as waves."
)


def published() -> pd.DataFrame:
    """Read the paper's figures: `table`, `experiment`, `model`, `pearson`, `sd` and `rank`."""
    return pd.read_csv(PAPER_FIGURES, sep="\t", comment="#", dtype={"rank": "Int64"})


def paper_experiments(results: Results, table: int) -> list[Experiment]:
    """Return the experiments of one of the paper's tables that were run, on the paper's kind of data."""
    figures = published()
    named = results.named(figures["experiment"][figures["table"] == table].unique())
    return [
        experiment
        for experiment in named
        if experiment.protocol["data"]["reader"] in ("pdxe", "gdsc") and WITHIN in experiment.metric_names
    ]


def blocks(results: Results) -> list[Block]:
    tables = [*main_tables(results, 1), *ablations(results), *main_tables(results, 4)]
    return [Text(CAVEAT), *tables] if tables else []


def main_tables(results: Results, number: int) -> Iterator[Table]:
    if not (experiments := paper_experiments(results, number)):
        return
    figures = published().query(f"table == {number}").set_index(["experiment", "model"])
    theirs = list(figures.index.unique("model"))
    ablated = {"plato_no_messages", "plato_features_only"}
    candidates = (model for experiment in experiments for model in experiment.summary["contenders"])
    ours = [model for model in candidates if model not in ablated]
    models = list(dict.fromkeys(["naive", *theirs, *ours]))
    pooled: dict[str, list] = {"Model": models}
    run = [model for model in models if any(model in experiment.full_models for experiment in experiments)]
    within: dict[str, list] = {"Model": run}
    ranks: dict[str, list] = {"Model": ["naive", *theirs]}
    for experiment in experiments:
        paper = figures.loc[experiment.name].reindex(models)
        pooled[experiment.label] = means_and_stds(experiment, "pearson", models)
        pooled[f"{experiment.name}, paper"] = list(paper["pearson"])
        within[experiment.label] = means_and_stds(experiment, WITHIN, run)
        ranks[experiment.label], ranks[f"{experiment.name}, paper"] = (
            _ranks(experiment, theirs),
            list(paper["rank"][ranks["Model"]]),
        )
    title, spread = f"Table {number}", "Mean ± standard deviation over splits; our best is in bold."
    if few := [experiment.name for experiment in experiments if experiment.too_few]:
        spread += f" Too few samples are held out to judge {words.joined(few)}."
    note = f"{spread} A dash is a model that was not run, or a figure that the paper's text does not give."
    yield Table(f"table_{number}", f"{title}: pooled Pearson, {REGIMES[number]}", pd.DataFrame(pooled), note)
    note = f"{spread} The paper does not report this metric. It needs three held-out samples for a treatment."
    yield Table(f"table_{number}_within", f"{title}: within-treatment Pearson", pd.DataFrame(within), note)
    note = (
        "On pooled Pearson, among the paper's models that were run. Naive shows the place that it would take."
    )
    yield Table(f"table_{number}_ranks", f"{title}: ranks", pd.DataFrame(ranks, dtype=object), note)


def ablations(results: Results) -> Iterator[Table]:
    for number, (subject, rows) in ABLATIONS.items():
        for experiment in paper_experiments(results, number):
            if list(rows)[1] not in experiment.full_models:
                continue
            models = [*rows, "naive"]
            paper = published().query(f"table == {number}").set_index("model").reindex(models)
            frame = pd.DataFrame(
                {
                    "Configuration": [*rows.values(), "Naive"],
                    "Model": models,
                    "Pooled Pearson": means_and_stds(experiment, "pearson", models),
                    "Paper": [MeanStd(line.pearson, line.sd) for line in paper.itertuples()],
                    "Within-treatment Pearson": means_and_stds(experiment, WITHIN, models),
                    "plato against it": [
                        words.verdict(experiment, experiment.versus("plato", model)) for model in models
                    ],
                }
            )
            note = f"Verdicts are on {words.metric_name(experiment.metric)}."
            yield Table(
                f"table_{number}", f"Table {number}: ablating {subject}, {experiment.label}", frame, note
            )


def _ranks(experiment: Experiment, models: list[str]) -> list[int | None]:
    """Rank naive and then each model. Naive displaces none, so that the ranks compare with the paper's."""
    scores = experiment.scores("pearson").reindex(["naive", *models])
    return [int((scores[models] > score).sum()) + 1 if pd.notna(score) else None for score in scores]
