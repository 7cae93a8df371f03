"""The methods' sentences on gene sets."""

from collections.abc import Iterator

from priortab.analysis.importance import TOP
from priortab.analysis.pathways.sets import MAX_SIZE, MIN_SIZE
from priortab.analysis.pathways.table import MIN_SIMILARITY
from priortab.report import gene_words, pathway_words, words
from priortab.report.methods.citations import Citations
from priortab.report.methods.priors import gene_sets
from priortab.report.results import Experiment


def describe(experiment: Experiment, cite: Citations) -> Iterator[str]:
    """Yield the sentences of the paragraph on pathways."""
    tested = [
        name for name in experiment.protocol["enrichment"] if name in set(experiment.pathways["library"])
    ]
    if not tested:
        return
    libraries = words.joined([gene_sets(experiment, name, cite) for name in tested])
    yield (
        f"each set of {libraries} with {MIN_SIZE} to {MAX_SIZE} measured genes was scored in each sample by its "
        "genes' mean z-score, and that score was tested as the genes were, with Benjamini-Hochberg "
        f"correction{cite('fdr')} over all sets"
    )
    if not pathway_words.why_unconfirmed(experiment):
        yield (
            "a set was said to stand out if it also differed from the mean z-score of all genes across samples, and "
            "its genes' correlations with the outcome exceeded those of a random set; sets whose membership had a "
            f"cosine similarity of at least {MIN_SIMILARITY} were reported as one"
        )
        yield f"activity scores are ssGSEA's{cite('ssgsea')}, and running sums are from GSEApy{cite('gseapy')}"
    if not gene_words.why_unconfirmed(experiment):
        yield (
            f"the top genes that passed {gene_words.RATE} (up to {TOP}, and at most a tenth of all) were tested for "
            f"enrichment in the same sets by the hypergeometric test of GSEApy{cite('gseapy')}, with the measured "
            "genes as background"
        )
