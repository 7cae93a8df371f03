"""An experiment's questions and their answers, in the order of the page. Every verdict comes from a table."""

from priortab.report import decisions, gains, gene_words, pathway_words, signal
from priortab.report.blocks import Answer
from priortab.report.results import Experiment
from priortab.report.sections import published

QUESTIONS = (
    signal.predictable,
    signal.input_warnings,
    gains.best_model,
    gains.prior_helped,
    published.beats_published,
    gains.references_helped,
    signal.omics_added,
    decisions.calls_right,
    decisions.risks_differ,
    decisions.picks_gain,
    signal.batch_predicts,
    gains.transfer_helped,
    gene_words.top_genes,
    pathway_words.top_pathways,
    gene_words.small_panel,
)


def answers(experiment: Experiment) -> list[Answer]:
    """Answer the questions that apply to an experiment."""
    return [answer for question in QUESTIONS if (answer := question(experiment))]
