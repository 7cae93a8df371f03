"""What each experiment found, in plain words. Every verdict comes from one of its tables."""

from priortab.report import decisions, gene_words, words
from priortab.report.blocks import number
from priortab.report.gains import (
    TOO_FEW,
    Answer,
    best_model,
    prior_helped,
    references_helped,
    transfer_helped,
)
from priortab.report.results import Experiment
from priortab.report.signal import batch_predicts, omics_added, predictable
from priortab.report.words import joined


def answers(experiment: Experiment) -> list[Answer]:
    asked = (
        predictable,
        input_warnings,
        best_model,
        prior_helped,
        references_helped,
        omics_added,
        calls_right,
        risks_differ,
        picks_gain,
        batch_predicts,
        transfer_helped,
        top_genes,
        few_genes,
    )
    return [answer for ask in asked if (answer := ask(experiment))]


def input_warnings(experiment: Experiment) -> Answer | None:
    reasons = experiment.account.query("what == 'warning'")["reason"]
    text = " ".join(f"{reason.rstrip('.')}." for reason in reasons)
    return Answer("Is anything amiss in the data?", "Take care", "warning", text) if text else None


def calls_right(experiment: Experiment) -> Answer | None:
    found = decisions.about_calls(experiment) if experiment.clearly_predicts(experiment.best) else None
    return found and Answer("How good are its calls?", found[0], "plain", found[1])


def risks_differ(experiment: Experiment) -> Answer | None:
    found = decisions.about_risks(experiment) if experiment.clearly_predicts(experiment.best) else None
    return found and Answer("How much do the risks differ?", found[0], "plain", found[1])


def picks_gain(experiment: Experiment) -> Answer | None:
    if not (found := decisions.about_picks(experiment)):
        return None
    (line, text), question = found, "Do its picks beat the most potent drug?"
    if experiment.too_few:
        return Answer(question, TOO_FEW, "unclear", text)
    if line["low"] > 0:
        return Answer(question, "Yes", "better", text)
    if line["high"] <= 0:
        return Answer(question, "No", "worse" if line["gain"] else "plain", text)
    return Answer(question, "Unclear", "unclear", text)


def top_genes(experiment: Experiment) -> Answer | None:
    if (genes := experiment.genes).empty:
        return None
    noun, found = words.feature_noun(experiment), experiment.discoveries
    question, meaning = (
        f"Which {noun}s carry it?",
        f"“Higher” means higher {gene_words.direction(experiment)}.",
    )
    if found.empty:
        text = (
            f"No {noun} passes {gene_words.RATE}. The first in the list, which may be there by chance, are "
            f"{joined(gene_words.named(experiment, genes.head(3)))}. {meaning}"
        )
        return Answer(question, TOO_FEW if experiment.too_few else "Unclear", "unclear", text)
    text = (
        f"At {gene_words.RATE}, {len(found):,} of {len(genes):,}, led by "
        f"{joined(gene_words.named(experiment, found.head(6)))}. {meaning} A {noun} that predicts need not be a cause."
    )
    if batches := [name for name in experiment.confounding_batches if name != experiment.protocol["batch"]]:
        text += f" These may mark the batch ({joined(batches, 3)}) instead; set batch to adjust for it."
    return Answer(question, ", ".join(found["name"].head(3)), "plain", text)


def few_genes(experiment: Experiment) -> Answer | None:
    if not experiment.has_signature or not experiment.proven:
        return None
    size, score = gene_words.signature_size(experiment), gene_words.signature_score(experiment)
    text = (
        f"A signature of {size} was saved. Built afresh in each split, it has {score} on held-out samples, against "
        f"{number(experiment.scores()[experiment.best])} for {experiment.best}."
    )
    return Answer(
        "Would a small panel do?",
        f"{size}: {gene_words.signature_score(experiment, with_interval=False)}",
        "plain",
        text,
    )
