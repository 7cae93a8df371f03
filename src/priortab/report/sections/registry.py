"""Each experiment's sections, in the order of the page.

A section is a function from an Experiment to its blocks. It yields none where it does not apply.
"""

from collections.abc import Callable, Iterable

from priortab.report.blocks import Block
from priortab.report.results import Experiment
from priortab.report.sections import (
    classification,
    data,
    gene_sets,
    genes,
    neighbourhood,
    references,
    regression,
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


# These follow the answers, unfolded.
NEXT_STEPS: dict[str, Section] = {
    "To score new samples": usage.blocks,
    "Confidently wrong": data.mistakes,
    "Dropped": data.dropped,
}
SECTIONS: dict[str, Section] = {
    "What goes with the outcome": together(genes.blocks, genes.model_rankings),
    "A signature": signature.blocks,
    "Pathways and neighbours": together(gene_sets.blocks, neighbourhood.blocks),
    "Predicted against observed": together(classification.blocks, regression.blocks, survival.blocks),
    "Drug by drug": treatments.blocks,
    "Models compared": together(scores.blocks, scores.costs),
    "Signal and sample size": signal.blocks,
    "Earlier studies": references.blocks,
    "Transfer": transfer.blocks,
    "Importance against a known truth": of_study("sweep", sweep.blocks),
    "Removing features": of_study("removal", removal.blocks),
    "The top walk": of_study("top_walk", top_walk.blocks),
    "The learned representation": of_study("umap", projection.blocks),
    "How the data were read": data.processing_log,
}
