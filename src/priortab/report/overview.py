"""What concerns a whole run: the table of headlines, and the appendices."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from priortab.report import paper, words
from priortab.report.blocks import Block, Table, Text, number
from priortab.report.decisions import picks_gain
from priortab.report.gains import prior_helped, references_helped, transfer_helped
from priortab.report.results import Experiment, Results
from priortab.report.sections.data import account_table
from priortab.report.sections.published import beats_published
from priortab.report.sections.samples import outlier_sentence
from priortab.report.signal import batch_predicts, input_warnings, omics_added, predictable
from priortab.report.words import metric_name
from priortab.sources.registry import GRAPH_SOURCES

MAX_COUNTS = 6
VERDICTS = {
    "Predictable": predictable,
    "Data amiss": input_warnings,
    "Batch predicts": batch_predicts,
    "Adds to covariates": omics_added,
    "Picks beat the most potent drug": picks_gain,
    "Prior knowledge helped": prior_helped,
    "Beats the published signatures": beats_published,
    "Earlier studies helped": references_helped,
    "Transfer helped": transfer_helped,
}


class Fact(NamedTuple):
    """One of the numbers that open an experiment."""

    label: str
    value: str
    detail: str = ""


def facts(experiment: Experiment) -> list[Fact]:
    """List an experiment's size, its classes or events, and its score."""
    summary, cohorts = experiment.summary, experiment.summary["cohorts"]
    noun = "feature" if experiment.has_modalities else words.feature_noun(experiment)
    modalities = experiment.features["modality"].value_counts(sort=False) if experiment.has_modalities else {}
    found = [
        Fact("Samples", f"{summary['samples']:,}", words.counted(len(cohorts), "cohort") if cohorts else ""),
        Fact(f"{noun.capitalize()}s", f"{summary['features']:,}", _counts(dict(modalities))),
    ]
    if experiment.is_screen:
        responses = words.counted(summary["rows"], "response")
        found.append(Fact("Treatments", f"{len(summary['treatments']):,}", responses))
    counts = dict(experiment.table("outcome_counts").itertuples(index=False))
    if experiment.task.is_censored:
        found.append(Fact("Events", f"{counts['event']:,}", f"{counts['censored']:,} censored"))
    elif len(counts) == 2:
        sizes = " / ".join(f"{count:,}" for count in counts.values())
        found.append(Fact("Classes", sizes, " / ".join(counts)))
    elif counts:
        found.append(Fact("Classes", f"{len(counts):,}", _counts(counts)))
    score = Fact(
        f"{words.metric_title(experiment.metric)} of {experiment.best}",
        number(experiment.scores()[experiment.best]),
        f"95% interval {bounds}" if (bounds := words.bounds(experiment, experiment.best)) else "",
    )
    return [*found, score]


def _counts(counts: dict[str, int]) -> str:
    return words.joined((f"{count:,} {name}" for name, count in counts.items()), MAX_COUNTS)


def appendices(results: Results, are_many: bool) -> list[tuple[str, str, list[Block]]]:
    """Return the title, the prefix of downloads and the blocks of each appendix that has content."""
    across = (average_ranks(results), priors(results), budget(results)) if are_many else ()
    graphs = dict.fromkeys(name for experiment in results.all for name in experiment.protocol["graphs"])
    parts: list[tuple[str, str, list[Block]]] = [
        ("Across experiments", "run", [table for table in across if len(table.frame)]),
        ("Beside the PLATO paper", "plato", paper.blocks(results)),
        *((f"The knowledge graph {name}", name, list(_graph(results, name))) for name in graphs),
        ("Sources and their licences", "run", _sources(results)),
    ]
    return [part for part in parts if part[2]]


def tally(results: Results) -> list[str]:
    """Sum up the whole run in a few sentences."""
    judged = [experiment for experiment in results.all if not experiment.too_few]
    predicted = [experiment for experiment in judged if predictable(experiment).short.startswith("Yes")]
    sentences = [
        f"The data hold a signal for the outcome in {len(predicted)} of {len(results.all)} experiments."
    ]
    if few := [experiment.name for experiment in results.all if experiment.too_few]:
        sentences[0] += f" Too little was held out to judge {words.joined(few, 4)}."
    controlled = [line["verdict"] for experiment in judged for line in experiment.prior_gains.values()]
    if controlled:
        sentences.append(
            f"Prior knowledge helps in {controlled.count('better')} of "
            f"{words.counted(len(controlled), 'comparison')}, and harms in {controlled.count('worse')}. "
            "If it made no difference, about 1 in 40 could still go each way."
        )
    return sentences


def headlines(results: Results) -> Table:
    """Tabulate each experiment's headline score and verdicts."""
    lines = [
        {
            "Experiment": experiment.label,
            "Samples": experiment.summary["samples"],
            "Model": experiment.best,
            "Metric": metric_name(experiment.metric),
            "Score": experiment.scores()[experiment.best],
            "95% interval": words.bounds(experiment, experiment.best),
            "Naive": experiment.scores()["naive"],
        }
        | {
            name: (answer := ask(experiment)) and Text(answer.short, answer.tone)
            for name, ask in VERDICTS.items()
        }
        for experiment in results.all
    ]
    note = (
        "Each score is from held-out samples, for a model that was named before any score was seen. A “yes” is "
        "unlikely to be chance. “Unclear” means that these data cannot tell, not that there is no effect."
    )
    frame = pd.DataFrame(lines).dropna(axis=1, how="all")
    return Table("overview", "The headline of each experiment", frame, note)


def outliers(results: Results) -> list[Block]:
    """Name the samples that look like failed assays, once for the experiments that share them."""
    experiments: dict[str, list[str]] = {}
    for experiment in results.all:
        if sentence := outlier_sentence(experiment):
            experiments.setdefault(sentence, []).append(experiment.name)
    if len(results.all) == 1:
        return [Text(sentence, "warning") for sentence in experiments]
    return [
        Text(f"{words.joined(names, 4)}: {sentence}", "warning") for sentence, names in experiments.items()
    ]


def missing(results: Results) -> list[Block]:
    if not results.missing:
        return []
    frame = pd.DataFrame(list(results.missing.items()), columns=["Missing", "Why"])
    return [Table("missing", "Asked for, and missing from this report", frame)]


def ranks(experiments: list[Experiment]) -> pd.DataFrame:
    """Rank each experiment's models on its primary metric. 1 is the best, NaN was not run, and ties share a rank."""
    return pd.DataFrame(
        [
            experiment.scores()[list({"naive": 0} | dict.fromkeys(experiment.summary["contenders"]))].rank(
                ascending=not experiment.higher_is_better
            )
            for experiment in experiments
        ],
        index=[experiment.name for experiment in experiments],
    )


def average_ranks(results: Results) -> Table:
    table = ranks(results.confirming)
    beaten = table.rsub(table.count(axis=1), axis=0).div(table.count(axis=1) - 1, axis=0)
    frame = pd.DataFrame(
        {
            "Experiments": table.count(),
            "Average rank": table.mean(),
            "Share of rivals beaten": beaten.mean(),
            "Times first": (table == 1).sum(),
        }
    )
    note = (
        f"On each experiment's primary metric, over the {words.counted(len(table), 'experiment')} on which no "
        "design was chosen. Experiments field different models, and the share of rivals beaten allows for that."
    )
    frame = frame.sort_values("Share of rivals beaten", ascending=False).reset_index(names="Model")
    return Table("average_ranks", "Average rank, without the development experiments", frame, note)


def priors(results: Results) -> Table:
    lines = [
        {
            "Experiment": experiment.label,
            "Model": model,
            "Metric": metric_name(experiment.metric),
            "Real": experiment.scores()[model],
            "Shuffled": experiment.scores(shuffled=True)[model],
            "Difference": line["difference"],
            "95% low": line["low"],
            "95% high": line["high"],
            "Verdict": words.verdict(experiment, line),
        }
        for experiment in results.all
        for model, line in experiment.against_shuffled.items()
    ]
    note = (
        "A shuffled prior keeps its structure and loses its biology. Among many, a few will differ by chance."
    )
    return Table("priors", "Real against shuffled priors", pd.DataFrame(lines), note)


def budget(results: Results) -> Table:
    lines = [
        {
            "Experiment": experiment.label,
            "Samples": experiment.summary["samples"],
            "Rows": experiment.summary["rows"],
            "Features": experiment.summary["features"],
            "Splits": words.splitting(experiment),
            "Seeds": experiment.protocol["seeds"],
            "Trials": experiment.protocol["search"]["trials"],
            "Graph": experiment.protocol["graph"],
        }
        for experiment in results.all
    ]
    note = "Trials are for each model and split. The first trial is the model's defaults."
    return Table("budget", "Data, splits and search budget", pd.DataFrame(lines), note)


def _sources(results: Results) -> list[Block]:
    """Tabulate the sources without their paths, which mean nothing to someone who is sent the page."""
    table = results.sources[["source", "version", "licence", "citation"]]
    if not any(experiment.summary["treatments"] for experiment in results.all):
        table = table[table["source"] != "drug_synonyms"]  # every graph reads it
    table = table.assign(source=table["source"].map(words.source_title)).drop_duplicates()
    return [Table("sources", "Sources", table.rename(columns=str.capitalize))] if len(table) else []


def _graph(results: Results, graph: str) -> Iterator[Block]:
    """Yield what is in a knowledge graph, what was left out, and how well it embeds."""
    users = (experiment for experiment in results.all if graph in experiment.protocol["graphs"])
    table = next(users).graph_table
    account, summary = table(graph, "account"), table(graph, "summary")
    types = table(graph, "nodes")["type"].value_counts()
    dropped = account[account["action"] == "dropped"]
    unresolved = dropped["count"][dropped["what"].str.contains("identifier")].sum()
    kinds = [f"{count:,} {kind.replace('_', ' ')}" for kind, count in types.items()]
    sources = words.joined(dict.fromkeys(map(_edge_source, summary["source"])))
    yield Text(
        f"{types.sum():,} nodes ({', '.join(kinds)}) and {summary['edges'].sum():,} edges, from "
        f"{sources}. Identifiers that did not resolve, summed over the sources: "
        f"{unresolved:,}."
    )
    for source in dropped[dropped["what"] == "sources"].itertuples():
        yield Text(f"{source.names} is left out: {source.reason}.", "warning")
    embedded = any(
        variant["graph"] == graph
        for experiment in results.all
        for variant in experiment.protocol["variants"].values()
    )
    if embedded and (quality := table(graph, "embedding_quality").iloc[0])["held_out_edges"]:
        yield Text(
            f"On {quality['held_out_edges']:,.0f} held-out edges, the embedding has a filtered MRR of "
            f"{number(quality['mrr'])} and hits@10 of {number(quality['hits_at_10'])}: that is how often an "
            "edge's true end is among the 10 likeliest of all nodes."
        )
    frame = summary.assign(source=summary["source"].map(_edge_source)).rename(
        columns=lambda name: name.replace("_", " ").capitalize()
    )
    yield Table("edges", "Edges by type and source", frame.sort_values("Edges", ascending=False), folded=True)
    note = f"The pipeline writes every name to results/graphs/{graph}/account.tsv."
    yield account_table(account, "Nodes by type and source, and identifiers that did not resolve", note)


def _edge_source(source: str) -> str:
    """Name a built-in source of edges by its database, and a user's by its file."""
    return words.source_title(GRAPH_SOURCES[source].sources[0]) if source in GRAPH_SOURCES else source
