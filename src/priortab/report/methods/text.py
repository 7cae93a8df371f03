"""An experiment's methods. A clause is a function of the experiment, and is empty where it does not apply."""

import pandas as pd

from priortab import __version__
from priortab.report.blocks import Methods
from priortab.report.methods import data, evaluation, genes, models, priors
from priortab.report.methods.citations import Citations
from priortab.report.results import Experiment
from priortab.report.words import capital

TOPICS = {
    "Data": data.CLAUSES,
    "Models": models.CLAUSES,
    "Prior knowledge": priors.CLAUSES,
    "Evaluation": evaluation.CLAUSES,
    "Ranking": genes.CLAUSES,
}


def write_methods(experiment: Experiment, sources: pd.DataFrame) -> Methods:
    """`sources` is as sources.tsv."""
    cite, paragraphs = Citations(sources), {"Software": f"Data were analysed with priortab {__version__}."}
    for topic, clauses in TOPICS.items():
        if sentences := [f"{capital(text)}." for clause in clauses if (text := clause(experiment, cite))]:
            paragraphs[topic] = " ".join(sentences)
    return Methods(paragraphs, cite.references)
