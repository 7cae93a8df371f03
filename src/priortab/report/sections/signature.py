"""A small panel of genes: what it scores, its weights, and how to use it."""

from collections.abc import Iterator

import pandas as pd

from priortab.data.profiles import CLIP
from priortab.data.scales import UNLOGGED
from priortab.report import drawing, gene_words, words
from priortab.report.blocks import Block, Figure, Table, Text
from priortab.report.results import Experiment

HEADINGS = {"std": "SD"}


def blocks(experiment: Experiment) -> Iterator[Block]:
    if not experiment.has_signature:
        return
    if reason := gene_words.why_no_panel(experiment):
        yield Text(f"No signature is recommended, as {reason}.", "warning")
        return
    noun = words.feature_noun(experiment)
    table, rule = experiment.signature, "as the config asks"
    if experiment.protocol["signature"] == "auto":
        rule = "the fewest that did about as well as any number within the training samples"
    yield Text(
        f"The signature has {gene_words.signature_size(experiment)}, {rule}. "
        f"Built afresh without some samples, it has {gene_words.signature_score(experiment)} on them"
        f"{words.with_covariates(experiment)}."
    )
    yield _figure(experiment)
    wanted = {"level": (table["level"] != "").any(), "modality": experiment.has_modalities}
    wanted["term"] = table["term"].nunique() > 2
    frame = table.drop(columns=[name for name, is_wanted in wanted.items() if not is_wanted])
    frame.columns = [
        noun.capitalize(),
        *(HEADINGS.get(name, words.capital(name.replace("_", " for ", 1))) for name in frame.columns[1:]),
    ]
    note = f"{_formula(experiment, table)} {_normalisation(experiment, table)} "
    note += f"Unrounded figures are in {experiment.place.format('signature')}."
    yield Table(
        "signature",
        "The signature, fitted on all samples",
        frame,
        note,
        folded=len(frame) > 25,
        lists_genes=True,
    )


def _formula(experiment: Experiment, table: pd.DataFrame) -> str:
    text = (
        f"Score = intercept + the sum of weight \N{MULTIPLICATION SIGN} (value \N{MINUS SIGN} mean) / SD, with each "
        f"quotient kept within ±{CLIP:g}, and 0 for a missing value. "
    )
    if (table["level"] != "").any():
        text += "A covariate's level has the value 1 or 0. "
    if len(classes := experiment.classes) > 2:
        return f"{text}Each class has its own score, and its probability is exp(score) over the sum of those."
    return text + experiment.wording.score.format(positive=classes[1] if classes else "")


def _normalisation(experiment: Experiment, table: pd.DataFrame) -> str:
    genes, references = (set(table["modality"][table["term"] == term]) for term in ("gene", "reference"))
    matrices = experiment.matrices
    if any(matrices[name]["scale"] in UNLOGGED for name in (genes - references) & matrices.keys()):
        return (
            "Intensities are normalised by each sample's whole table, so the saved model `signature` needs that "
            "table, and the formula takes the normalised values."
        )
    text = "The saved model `signature` scores a file of these alone."
    if not references:
        return f"{text} Values must come from the same platform as in training, normalised before picking these out."
    return (
        f"{text} Give counts (or TPM, if it was trained on those) as they are, with the reference genes, which stand "
        "in for sequencing depth: size = the average of count / mean over them, and value = log2(1 + count / size), "
        "or the natural logarithm for single cells."
    )


def _figure(experiment: Experiment) -> Figure:
    scores, noun = experiment.table("signature_scores"), words.feature_noun(experiment)
    curve, saved, axes = scores.iloc[:-1], scores.iloc[-1], drawing.new_axes(drawing.HALF, 2.7)
    axes.fill_between(curve["size"], curve["low"], curve["high"], color=drawing.BLUE, alpha=0.12, linewidth=0)
    axes.plot(curve["size"], curve["score"], "o-", ms=4, color=drawing.BLUE, label="Fixed size")
    axes.plot(saved["size"], saved["score"], "D", ms=6, color=drawing.VERMILION, label="Saved")
    whole = experiment.scores()[experiment.best]
    axes.axhline(whole, **drawing.GUIDE, label=drawing.short(experiment.best, 20))
    axes.set_xscale("log")
    axes.minorticks_off()
    axes.set_xticks(curve["size"], map(str, curve["size"]))
    axes.set(xlabel=f"Number of {noun}s", ylabel=f"Held-out {words.metric_name(saved['metric'])}")
    drawing.legend_above(axes)
    note = "The band is a 95% interval."
    if experiment.protocol["signature"] == "auto":
        note += (
            " The saved one's score includes choosing its size in each split, so it may lie off the curve."
        )
    return drawing.finish(axes, "signature_sizes", f"How many {noun}s it takes", note)
