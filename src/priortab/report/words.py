"""The report's vocabulary."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from priortab.config.outcomes import CohortConfig
from priortab.data.positive_class import describe_positive
from priortab.evaluation.comparison import MIN_HELD_OUT, min_gain
from priortab.report.blocks import Formatted, Text, number, signed
from priortab.report.results import Experiment
from priortab.sources.catalogue import catalogue
from priortab.sources.registry import GENE_SET_SOURCES

UNCLEAR, TOO_FEW, NO_GAIN = "Unclear", "Too few to judge", "Too little to matter"
DEVELOPMENT = "† Development experiment: designs and defaults were chosen on its scores, so they flatter."
# Each metric's name, and how to read it.
METRIC_WORDS = {
    "pearson": (
        "pooled Pearson",
        "the correlation of predicted and observed values; 0 is chance, 1 is perfect",
    ),
    "pearson_within_treatment": (
        "within-treatment Pearson",
        "the mean correlation of predicted and observed responses to one drug; 0 is chance, 1 is perfect",
    ),
    "rmse": ("RMSE", "the typical error of a prediction, in the outcome's units; lower is better"),
    "r2": ("R²", "the share of the outcome's variance that is predicted"),
    "auroc": ("AUROC", "how often a class's sample scores above another's; 0.5 is chance, 1 is perfect"),
    "auprc": ("AUPRC", "the share of positive calls that are right, averaged over cut-offs"),
    "accuracy": ("accuracy", "the share of right calls"),
    "balanced_accuracy": ("balanced accuracy", "the share of right calls, with each class counting equally"),
    "macro_f1": ("macro F1", "a balance of finding each class and being right about it; 1 is perfect"),
    "c_index": ("C-index", "how often the earlier event gets the higher risk; 0.5 is chance, 1 is perfect"),
}


def metric_name(metric: str) -> str:
    return METRIC_WORDS.get(metric, (metric, ""))[0]


def metric_title(metric: str) -> str:
    return capital(metric_name(metric))


def metric_label(experiment: Experiment) -> str:
    """Label an axis of the primary metric with its name and its better side."""
    return f"{metric_title(experiment.metric)} ({'higher' if experiment.higher_is_better else 'lower'} is better)"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def joined(names: Iterable[str], most: int = 100, last: str = "and") -> str:
    """Join names as in 'a, b and c', and count those beyond the first `most`."""
    texts = list(names)
    if len(texts) > most + 1:
        texts[most:] = [f"{len(texts) - most} others"]
    return f"{', '.join(texts[:-1])} {last} {texts[-1]}" if len(texts) > 1 else "".join(texts)


def sentences(texts: Iterable[str]) -> str:
    """Join messages as sentences. One that starts with a name keeps its case."""
    capitalised = (capital(text) if re.match(r"[a-z]+ ", text) else text for text in texts)
    return " ".join(f"{text.rstrip('.')}." for text in capitalised)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def account_line(line: Any) -> str:
    """Describe a row of account.tsv, as in '2 samples (no label)'."""
    text = f"{line.count:,} {line.what.removesuffix('s') if line.count == 1 else line.what}"
    return f"{text} ({line.reason})" if line.reason else text


def source_title(key: str) -> str:
    """Return a source's title, such as 'Gene Ontology' for example_go. A user's source keeps its key."""
    return catalogue()[key].title if key in catalogue() else key


def library_title(experiment: Experiment, name: str) -> str:
    """Name a built-in collection of gene sets by its database. A user's goes by its file."""
    config = experiment.protocol["gene_sets"][name]
    if config["path"]:
        return Path(config["path"]).name
    return source_title(GENE_SET_SOURCES[config["source"]].sources[0])


def gap(comparison: pd.Series) -> str:
    """Describe a row of comparison.tsv, as in '+0.120, 95% interval +0.050 to +0.190'."""
    difference, low, high = comparison[["difference", "low", "high"]]
    interval = f", 95% interval {signed(low)} to {signed(high)}" if pd.notna(low) else ""
    return Formatted(signed(difference) + interval, difference, low=low, high=high)


def verdict(experiment: Experiment, comparison: pd.Series | None) -> Text | None:
    if comparison is None:
        return None
    if experiment.too_few:
        return Text("too few to judge", "unclear")
    if comparison["verdict"] == "unclear" and comparison["negligible"]:
        return Text("no gain that matters")
    return Text(comparison["verdict"], comparison["verdict"])


def outcome(experiment: Experiment) -> str:
    name = CohortConfig(
        **{key: experiment.protocol[key] for key in ("task", "target", "transform")}
    ).target_name
    return f"survival ({name})" if experiment.task.is_censored else name


def positive_class(experiment: Experiment) -> str:
    """Return the sentence that announces the positive class of two, or ""."""
    if len(experiment.classes) != 2:
        return ""
    return f"{describe_positive(experiment.classes, experiment.summary['is_positive_assumed'])}."


def naive_guess(experiment: Experiment) -> str:
    knows_drugs = experiment.summary["treatments"] and experiment.protocol["splits"]["unit"] != "treatments"
    return experiment.wording.naive_by_treatment if knows_drugs else experiment.wording.naive


def held_out_unit(experiment: Experiment) -> str:
    """Name the unit that `summary["held_out"]` counts."""
    if experiment.protocol["splits"]["unit"] == "treatments":
        return "treatment"
    return "group" if grouping(experiment) else "sample"


def grouping(experiment: Experiment) -> list[str]:
    """List what decided which samples are held out together."""
    declared = experiment.protocol["group"]
    return ([declared] if declared not in (None, "sample") else []) + experiment.summary["grouped_by"]


def unchecked_references(experiment: Experiment) -> str:
    about = experiment.references
    if not (names := about["name"][about["samples"].isna()].tolist()):
        return ""
    return (
        f"It is assumed that no sample of this cohort went into {joined(names)}, as a table or list shows that only "
        "where it rests largely on them. If any did, these scores are too high."
    )


def shortfall(experiment: Experiment) -> str:
    summary, unit = experiment.summary, held_out_unit(experiment)
    if summary["splits"] < 2:
        return "One split gives no interval, so there is no verdict; add folds or repeats."
    return (
        f"Too few {unit}s were held out to judge: {counted(summary['held_out'], unit)}, where a verdict needs "
        f"{MIN_HELD_OUT}. The scores describe these alone."
    )


def score(experiment: Experiment) -> str:
    """Give the headline model's score, as in 'AUROC 0.912 (95% interval 0.840 to 0.955)'."""
    low, high = experiment.intervals.loc[experiment.best, ["low", "high"]]
    return score_with_interval(experiment.metric, experiment.scores()[experiment.best], low, high)


def score_with_interval(metric: str, value: float, low: float, high: float) -> str:
    text = f"{metric_name(metric)} {number(value)}"
    return f"{text} (95% interval {number(low)} to {number(high)})" if pd.notna(low) else text


def with_covariates(experiment: Experiment) -> str:
    """Return the words that keep a score from being credited to the features alone, or ""."""
    return " with the covariates" if experiment.protocol["covariates"] else ""


def bounds(experiment: Experiment, model: str) -> str | None:
    low, high = experiment.intervals.loc[model, ["low", "high"]]
    return Formatted(f"{number(low)} to {number(high)}", low=low, high=high) if pd.notna(low) else None


def least_gain(experiment: Experiment) -> float:
    return min_gain(experiment.metric, experiment.scores()["naive"])


def too_small(experiment: Experiment, comparison: pd.Series) -> str:
    return (
        f"Any gain in {metric_name(experiment.metric)} is at most {number(max(comparison['gain_at_most'], 0))}, "
        f"and one under {number(least_gain(experiment))} is too small to matter."
    )


def to_settle(experiment: Experiment, needed: float) -> str:
    if pd.isna(needed):
        return ""
    return (
        f"Roughly {counted(int(needed), held_out_unit(experiment))} in all might settle it, where there are "
        f"{experiment.summary['held_out']:,}."
    )


def feature_noun(experiment: Experiment) -> str:
    return "feature" if experiment.protocol["data"]["identifiers"] == "none" else "gene"


def size(experiment: Experiment) -> str:
    summary, noun = experiment.summary, "feature" if experiment.has_modalities else feature_noun(experiment)
    parts = [counted(summary["samples"], "sample"), counted(summary["features"], noun)]
    if experiment.cohorts:
        parts[0] += f" in {len(experiment.cohorts)} cohorts ({joined(sorted(experiment.cohorts), 8)})"
    if summary["treatments"]:
        parts += [counted(len(summary["treatments"]), "treatment"), counted(summary["rows"], "response")]
    return joined(parts)


def splitting(experiment: Experiment) -> str:
    """Describe the splits, as in '5-fold cross-validation, holding out whole samples'."""
    splits, protocol = experiment.protocol["splits"], experiment.protocol
    if splits["method"] == "by_batch":
        held_out = "cohort" if experiment.cohorts else f"batch ({protocol['batch']})"
        return f"each {held_out} held out in turn"
    if splits["method"] == "hold_out":
        shares = (1 - splits["validation"] - splits["test"], splits["validation"], splits["test"])
        parts = "/".join(f"{100 * share:.0f}" for share in shares)
        method = (
            f"{counted(experiment.summary['splits'], 'random split')} of {parts} (training, validation, test)"
        )
    else:
        method = f"{splits['folds']}-fold cross-validation"
        if splits["repeats"] > 1:
            method += f" repeated {splits['repeats']} times"
    whole = f"groups (by {joined(grouping(experiment))})" if grouping(experiment) else "samples"
    units = {"samples": f"whole {whole}", "treatments": "whole drugs", "pairs": "sample and drug pairs"}
    return f"{method}, holding out {units[splits['unit']]}"
