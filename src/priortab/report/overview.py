"""Tables across all the experiments of a run."""

import pandas as pd

from priortab.evaluation.metrics import METRICS
from priortab.report import words
from priortab.report.blocks import Block, Table, Text
from priortab.report.decisions import picks_gain
from priortab.report.gains import prior_helped, references_helped, transfer_helped
from priortab.report.results import Experiment, Results
from priortab.report.signal import batch_predicts, input_warnings, omics_added, predictable
from priortab.report.words import metric_name

VERDICTS = {
    "Predictable": predictable,
    "Data amiss": input_warnings,
    "Batch predicts": batch_predicts,
    "Adds to covariates": omics_added,
    "Picks beat the most potent drug": picks_gain,
    "Prior knowledge helped": prior_helped,
    "Earlier studies helped": references_helped,
    "Transfer helped": transfer_helped,
}


def blocks(results: Results) -> list[Block]:
    return [table for table in (average_ranks(results), priors(results), budget(results)) if len(table.frame)]


def tally(results: Results) -> list[str]:
    """The whole run in a few sentences."""
    judged = [each for each in results.all if not each.too_few]
    predicted = [each for each in judged if predictable(each).short.startswith("Yes")]
    sentences = [
        f"The data hold a signal for the outcome in {len(predicted)} of {len(results.all)} experiments."
    ]
    if few := [each.name for each in results.all if each.too_few]:
        sentences[0] += f" Too little was held out to judge {words.joined(few, 4)}."
    controlled = [line["verdict"] for each in judged for line in each.prior_gains.values()]
    if controlled:
        sentences.append(
            f"Prior knowledge helps in {controlled.count('better')} of "
            f"{words.counted(len(controlled), 'comparison')}, and harms in {controlled.count('worse')}. "
            "If it made no difference, about 1 in 40 could still go each way."
        )
    return sentences


def headlines(results: Results) -> Table:
    """A row for each experiment: its headline score, and its verdicts."""
    lines = [
        {
            "Experiment": each.label,
            "Samples": each.summary["samples"],
            "Model": each.best,
            "Metric": metric_name(each.metric),
            "Score": each.scores()[each.best],
            "95% interval": words.bounds(each, each.best),
            "Naive": each.scores()["naive"],
        }
        | {name: (answer := ask(each)) and Text(answer.short, answer.tone) for name, ask in VERDICTS.items()}
        for each in results.all
    ]
    note = (
        "Each score is from held-out samples, for a model that was named before any score was seen. A “yes” is "
        "unlikely to be chance. “Unclear” means that these data cannot tell, not that there is no effect."
    )
    frame = pd.DataFrame(lines).dropna(axis=1, how="all")
    return Table("overview", "The headline of each experiment", frame, note)


def missing(results: Results) -> list[Block]:
    if not results.missing:
        return []
    frame = pd.DataFrame(list(results.missing.items()), columns=["Missing", "Why"])
    return [Table("missing", "Asked for, and missing from this report", frame)]


def ranks(experiments: list[Experiment]) -> pd.DataFrame:
    """(experiments, models): 1 is the best on the primary metric, and NaN was not run. Ties share a rank."""
    return pd.DataFrame(
        [
            each.scores()[list({"naive": 0} | dict.fromkeys(each.summary["contenders"]))].rank(
                ascending=not METRICS[each.metric].higher_is_better
            )
            for each in experiments
        ],
        index=[each.name for each in experiments],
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
            "Experiment": each.label,
            "Model": model,
            "Metric": metric_name(each.metric),
            "Real": each.scores()[model],
            "Shuffled": each.scores(shuffled=True)[model],
            "Difference": line["difference"],
            "95% low": line["low"],
            "95% high": line["high"],
            "Verdict": words.verdict(each, line),
        }
        for each in results.all
        for model, line in each.against_shuffled.items()
    ]
    note = (
        "A shuffled prior keeps its structure and loses its biology. Among many, a few will differ by chance."
    )
    return Table("priors", "Real against shuffled priors", pd.DataFrame(lines), note)


def budget(results: Results) -> Table:
    lines = [
        {
            "Experiment": each.label,
            "Samples": each.summary["samples"],
            "Rows": each.summary["rows"],
            "Features": each.summary["features"],
            "Splits": words.splitting(each),
            "Seeds": each.protocol["seeds"],
            "Trials": each.protocol["search"]["trials"],
            "Graph": each.protocol["graph"],
        }
        for each in results.all
    ]
    note = "Trials are for each model and split. The first trial is the model's defaults."
    return Table("budget", "Data, splits and search budget", pd.DataFrame(lines), note)
