"""An experiment's questions and their answers, in the order of the page. Every verdict comes from a table."""

from dataclasses import replace

from priortab.report import cohort_words, decisions, gains, gene_words, modality_words, pathway_words, signal
from priortab.report.blocks import Answer
from priortab.report.results import Experiment
from priortab.report.sections import published
from priortab.report.words import NO_GAIN, capital

QUESTIONS = (
    signal.predictable,
    signal.input_warnings,
    cohort_words.holds_in_new_cohort,
    gains.best_model,
    gains.prior_helped,
    published.beats_published,
    gains.references_helped,
    signal.omics_added,
    modality_words.which_matters,
    decisions.calls_right,
    decisions.risks_differ,
    decisions.picks_gain,
    signal.batch_predicts,
    gains.transfer_helped,
    gene_words.top_genes,
    pathway_words.top_pathways,
    gene_words.small_panel,
)
# The questions that ask whether something improved the predictions, and that thing.
ADDITIONS = {
    gains.prior_helped: "prior knowledge",
    gains.references_helped: "learning from earlier studies",
    gains.transfer_helped: "starting from another cohort's network",
    signal.omics_added: "adding the omics to the covariates",
}
GAIN_LEADS = {
    "better": "{} improved the predictions.",
    "worse": "{} did not improve the predictions.",
    "plain": "{} may have helped, but not enough to rely on.",
    "unclear": "these data cannot tell whether {} improves the predictions.",
    "warning": "any gain from {} is in doubt.",
    NO_GAIN: "{} made no difference that matters.",
}


def answers(experiment: Experiment) -> list[Answer]:
    """Answer the questions that apply to an experiment."""
    found = {question: answer for question in QUESTIONS if (answer := question(experiment))}
    for question in found.keys() & ADDITIONS.keys():
        answer = found[question]
        lead = GAIN_LEADS[NO_GAIN if answer.short == NO_GAIN else answer.tone].format(ADDITIONS[question])
        found[question] = replace(answer, lead=answer.lead or capital(lead))
    return list(found.values())
