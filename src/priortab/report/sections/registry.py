"""Each experiment's sections, in the order of the page.

A section is a function from an Experiment to its blocks. It yields none where it does not apply.
"""

from collections.abc import Callable, Iterable

from priortab.report.blocks import Block
from priortab.report.results import Experiment
from priortab.report.sections import (
    classification,
    data,
    features,
    fitting,
    gene_sets,
    genes,
    mistakes,
    neighbourhood,
    references,
    regression,
    scores,
    signal,
    signature,
    survival,
    transfer,
    treatments,
)
from priortab.report.sections.studies import projection, removal, sweep, top_walk

SECTIONS: dict[str, Callable[[Experiment], Iterable[Block]]] = {
    "The data": data.blocks,
    "Models compared": scores.blocks,
    "Signal and sample size": signal.blocks,
    "Held-out calls": classification.blocks,
    "Held-out predictions": regression.blocks,
    "Held-out risk groups": survival.blocks,
    "Drug by drug": treatments.blocks,
    "Confidently wrong": mistakes.blocks,
    "Earlier studies": references.blocks,
    "Transfer": transfer.blocks,
    "What goes with the outcome": genes.blocks,
    "A signature": signature.blocks,
    "What the models lean on": features.blocks,
    "Pathways": gene_sets.blocks,
    "The graph around the top genes": neighbourhood.blocks,
    "Importance against a known truth": sweep.blocks,
    "Removing features": removal.blocks,
    "The top walk": top_walk.blocks,
    "The learned representation": projection.blocks,
    "Fitting": fitting.blocks,
}
