"""An experiment's methods. Each topic yields the sentences that apply, without their full stops."""

import pandas as pd

from priortab import __version__
from priortab.report.blocks import Methods
from priortab.report.methods import data, evaluation, genes, models, pathways, priors
from priortab.report.methods.citations import Citations
from priortab.report.results import Experiment
from priortab.report.words import capital

TOPICS = {
    "Data": data.describe,
    "Models": models.describe,
    "Prior knowledge": priors.describe,
    "Evaluation": evaluation.describe,
    "Ranking": genes.describe,
    "Pathways": pathways.describe,
}


def write_methods(experiment: Experiment, sources: pd.DataFrame) -> Methods:
    """Write an experiment's methods, citing the rows of sources.tsv that it used."""
    cite, paragraphs = Citations(sources), {"Software": f"Data were analysed with priortab {__version__}."}
    for topic, describe in TOPICS.items():
        if sentences := [f"{capital(text)}." for text in describe(experiment, cite)]:
            paragraphs[topic] = " ".join(sentences)
    return Methods(paragraphs, cite.references)
