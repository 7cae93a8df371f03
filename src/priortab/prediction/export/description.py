"""What an exported model is, and its arithmetic in words. The README, the workbook and the script share this text."""

from priortab import __version__
from priortab.data.profiles import CLIP
from priortab.errors import listing
from priortab.prediction.export.terms import MatrixTerms, Terms
from priortab.prediction.scales import MIN_COHORT
from priortab.tasks import WORDING

Notes = list[tuple[str, str]]  # paragraphs, each with its label

INPUTS = {
    "counts": "raw counts",
    "linear": "unlogged values, such as TPM",
    "cell_counts": "raw counts of single cells",
    "intensity": "unlogged intensities",
    "log": "logged values, normalised as in training",
    "any": "normalised and logged values from any one platform; predict.R also takes raw counts and intensities",
    "as_is": "values as in training",
    "mutations": "1 for a mutated gene and 0 for any other",
}
NORMALISATIONS = {
    "none": "A value is used as it is.",
    "tmm": (
        "value = log2(1 + 1e6 x count / size). size is the sample's total over the features that have a `reference`, "
        "divided by their share of the whole reference, times its TMM factor against the reference (as in edgeR), "
        "divided by `tmm_centre`."
    ),
    "reference_genes": (
        "value = {log}(1 + count / size), where size is the mean of count / `reference` over the genes that have one."
    ),
    "cells": "value = ln(1 + 10,000 x count / total), where total is the cell's sum over all listed features.",
    "intensity": (
        "value = log2(intensity) - shift, where shift is the sample's median of log2(intensity) - `reference`. A 0 or "
        "an empty cell takes the value `fill`, and so does an absent feature whose `quantified` is at most 0.5."
    ),
    "cohort": (
        "The new cohort is normalised by itself (counts by TMM), and a value is then its z-score within that cohort."
    ),
}


def title(terms: Terms) -> str:
    return f"{terms.name}: {terms.task.name} of {terms.config.target_name}"


def describe_model(terms: Terms, samples: int, cautions: list[str]) -> Notes:
    """Say where the model comes from, what it takes, and what to beware of."""
    origin = f"Experiment {terms.config.experiment}, trained on {samples:,} samples."
    origin += f" Exported by priortab {__version__}."
    notes = [("Model", f"{origin} {terms.config.description}".strip())]
    notes += [("Caution", f"{text[0].upper()}{text[1:]}.") for text in cautions]
    notes += [(f"Input: {matrix.name}", _input(matrix)) for matrix in terms.matrices]
    if terms.covariates:
        named = (
            f"{each.name} ({listing(each.levels, 20) if each.levels else 'a number'})"
            for each in terms.covariates
        )
        notes.append(("Input: covariates", f"{'; '.join(named)}."))
    if terms.is_standardised:
        text = (
            f"This model of several cohorts standardises a new one by itself. That takes {MIN_COHORT} samples or more, "
            "and gives only their order, in `score`, unless you know that their case mix is like training's."
        )
        notes.append(("Several cohorts", text))
    return notes


def describe_arithmetic(terms: Terms) -> Notes:
    """Say how a prediction follows from the table of coefficients."""
    notes = []
    for matrix in terms.matrices:
        text = NORMALISATIONS[matrix.method].format(log="log2" if matrix.log_base == 2 else "ln")
        if matrix.filler is not None:
            text += f" An input of {matrix.filler:g} is missing."
        notes.append((f"Normalisation: {matrix.name}", text))
    text = (
        f"score = intercept + the sum of weight x z, where z = (value - mean) / std, kept within -{CLIP:g} and "
        f"{CLIP:g}. A missing value has z = 0."
    )
    if any(covariate.levels for covariate in terms.covariates):
        text += " A covariate's level has the value 1 or 0, and ordered levels count from 0."
    if terms.treatments:
        text += " Each treatment has its own weights."
    return [*notes, ("Score", text), ("Prediction", _prediction(terms))]


def _input(matrix: MatrixTerms) -> str:
    text = INPUTS["any" if matrix.method == "cohort" else matrix.scale]
    text = f"{text[0].upper()}{text[1:]}. {len(matrix.weights):,} features have a weight."
    if matrix.method == "reference_genes":
        references = matrix.features.dropna(subset="reference")["name"]
        return f"{text} Give the reference genes too: {listing(references, 20)}."
    if matrix.method == "none":
        return text
    return f"{text} Give the unfiltered table, as the normalisation uses all of it."


def _prediction(terms: Terms) -> str:
    classes = terms.task.classes
    if terms.scored_classes:
        return "Each class has its own score, and its probability is exp(score) over the sum of those."
    text = WORDING[terms.task.name].score.format(positive=classes[1] if classes else "")
    if classes:
        text += f" It is called if that is above {terms.cutoffs[1]:.3g}."
    if terms.task.is_censored:
        text = "The score is a log relative hazard: the higher, the sooner the event."
    if terms.rule.baseline:
        text += (
            " The chance of no event by a time is exp(-H x exp(score - `mean_risk`)), where H is interpolated from "
            "`baseline_hazard`."
        )
    if terms.rule.potency:
        sign = "-" if terms.benefit_sign < 0 else ""
        text += f" Selectivity is {sign}(score - mean) / std, with the treatment's mean and std."
    return text
