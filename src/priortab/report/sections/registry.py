"""Each experiment's sections, in the order of the page.

A section is a function from an Experiment to its blocks. It yields none where it does not apply.
"""

from collections.abc import Callable, Iterable

from priortab.report.blocks import Block, Figure
from priortab.report.results import Experiment
from priortab.report.sections import (
    classification,
    cohorts,
    data,
    gene_sets,
    genes,
    insides,
    modalities,
    neighbourhood,
    pathways,
    published,
    references,
    regression,
    sample_lookup,
    samples,
    scores,
    signal,
    signature,
    survival,
    transfer,
    treatments,
    usage,
)
from priortab.report.sections.studies import projection, removal, sweep, top_walk

Section = Callable[[Experiment], Iterable[Block]]


def together(*parts: Section) -> Section:
    """Join sections into one."""
    return lambda experiment: [block for part in parts for block in part(experiment)]


def of_study(name: str, section: Section) -> Section:
    """Limit a section to the experiments that ran this study."""
    return lambda experiment: section(experiment) if experiment.protocol["studies"][name] else []


# The first of these that applies opens an experiment. Any other is shown under "Predictions".
LEAD_FIGURES: tuple[Callable[[Experiment], Figure | None], ...] = (
    cohorts.forest,
    classification.roc,
    survival.kaplan_meier_curves,
    regression.within_treatments,
    regression.predicted_against_observed,
)
# These follow the answers.
NEXT_STEPS: dict[str, Section] = {
    "To score new samples": usage.blocks,
    "Confidently wrong": sample_lookup.mistakes,
    "Dropped": data.dropped,
}
SECTIONS: dict[str, Section] = {
    "Samples": together(sample_lookup.blocks, samples.blocks),
    "Cohorts": cohorts.blocks,
    "Genes": together(genes.blocks, genes.model_rankings),
    "Pathways": together(pathways.blocks, gene_sets.blocks),
    "Modalities": modalities.blocks,
    "Predictions": together(classification.blocks, survival.blocks, cohorts.calibration),
    "Drugs": treatments.blocks,
    "Published signatures": published.blocks,
}
FOLDED_SECTIONS: dict[str, Section] = {
    "Signature": signature.blocks,
    "Interactions": together(neighbourhood.blocks, insides.drugs),
    "Inside the networks": insides.blocks,
    "Models": together(scores.blocks, scores.costs),
    "Sample size": signal.blocks,
    "Earlier studies": references.blocks,
    "Transfer": transfer.blocks,
    "Importance against a known truth": of_study("sweep", sweep.blocks),
    "Removing features": of_study("removal", removal.blocks),
    "The top walk": of_study("top_walk", top_walk.blocks),
    "The learned representation": of_study("umap", projection.blocks),
    "Processing log": data.processing_log,
}
