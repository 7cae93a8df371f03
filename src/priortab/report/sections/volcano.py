"""Each gene's effect against its p-value."""

import numpy as np
import pandas as pd

from priortab.report import drawing, gene_words, words
from priortab.report.blocks import Figure
from priortab.report.charts import PALE, Points, scatter
from priortab.report.results import Experiment

STRONGEST, OTHERS, LABELLED = 2500, 2500, 14
PALETTE = {"unclear": PALE, "lower": drawing.BLUE, "higher": drawing.VERMILION}


def volcano(experiment: Experiment) -> Figure:
    """Draw the strongest genes, and an even sample of the rest, which would only cover each other."""
    genes, noun = experiment.genes, words.feature_noun(experiment)
    genes = genes.assign(direction=genes["direction"].where(gene_words.is_confirmed(experiment), "unclear"))
    step = max(len(genes) - STRONGEST - 1, 0) // OTHERS + 1
    shown = pd.concat([genes.iloc[:STRONGEST], genes.iloc[STRONGEST::step]]).set_index("name")
    heading = "Log hazard ratio" if experiment.task.is_censored else gene_words.effect(experiment)[0]
    axes = pd.DataFrame({heading: shown["effect"], "-log10 p": -np.log10(shown["p_value"].clip(1e-300))})
    colours = pd.DataFrame({"Direction": pd.Categorical(shown["direction"], list(PALETTE))})
    confirmed = shown.index[shown["direction"] != "unclear"]
    note = (
        f"No {noun} is coloured, as {reason}."
        if (reason := gene_words.why_unconfirmed(experiment))
        else f"Coloured {noun}s pass {gene_words.RATE}."
    )
    if experiment.gene_tests["contrasts"] > 1:
        contrast = "treatment" if experiment.is_screen else "class"
        colours[contrast.capitalize()] = shown["contrast"].where(shown["direction"] != "unclear").to_numpy()
        note += f" Each is shown for the {contrast} with its strongest effect."
    if step > 1:
        note += f" Beyond the first {STRONGEST:,}, one in {step} is drawn."
    return scatter(Points(axes, colours, PALETTE, confirmed[:LABELLED]), "volcano", "Volcano plot", note)
