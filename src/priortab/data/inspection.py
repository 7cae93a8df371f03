"""What a matrix's labels and values say it is."""

import numpy as np
import pandas as pd

from priortab.data.checks.mixed_scales import find_mixed_scales
from priortab.data.gaps import blanks_mean_zero, find_filler
from priortab.data.genes import GeneTable
from priortab.data.identifiers import MIN_RESOLVED, by_member, looks_like_another_species, naming_columns
from priortab.data.logged_counts import logarithm_with_depth, shows_depth
from priortab.data.mouse import mouse_share
from priortab.data.scales import are_percentages, likely_scale
from priortab.errors import listing
from priortab.io.matrix import Matrix
from priortab.io.orientation import is_row_numbers

# So few columns that are not genes are unlike measurements, such as age and weight, with no library size.
FEW_FEATURES = 200
MAX_LOOKED_UP = 5000  # names, which tell the share of genes to within a hundredth
NEITHER_SPECIES = r"ENS(?!MUS)[A-Z]{3,4}G\d+.*"


def likely_identifiers(labels: pd.DataFrame, genes: GeneTable | None, assume_human: bool) -> str:
    if genes is None:
        return "none"
    names = naming_columns(labels)
    drawn = labels.sample(MAX_LOOKED_UP, random_state=0) if len(labels) > MAX_LOOKED_UP else labels
    columns = [drawn[name] for name in names]
    has_groups = [column.str.contains(";", regex=False).any() for column in columns]
    found = [
        by_member(genes.explain, column) if grouped else genes.explain(column)
        for column, grouped in zip(columns, has_groups, strict=True)
    ]
    # Short names such as "f5" or "age" are often some gene's alias or symbol, so half must be genes.
    human = max(explained["gene"].where(explained["kind"] != "aliases").notna().mean() for explained in found)
    needed = 0.5 if len(labels) < 1000 else MIN_RESOLVED
    if assume_human:
        return "hgnc" if human >= needed else "none"
    if any(column.str.fullmatch(NEITHER_SPECIES).mean() > 0.5 for column in columns):
        return "as_is"
    leading = [drawn[name].str.partition(";")[0] for name in names if not is_row_numbers(labels[name])]
    is_other = any(map(looks_like_another_species, leading))
    if (is_other or human < needed) and max(map(mouse_share, leading), default=0) >= needed:
        return "mouse"
    if looks_like_another_species(columns[0]):
        return "as_is" if human >= MIN_RESOLVED or columns[0].str.startswith("ENS").any() else "none"
    return "hgnc" if human >= needed else "none"


def priors_off(identifiers: str, names: pd.Index) -> str:
    """Say why a dataset without human or mouse genes has no built-in priors, and how it could have them."""
    if names.str.match(r"ENS[A-Z]*T\d|[NX][MR]_\d").mean() > 0.5:
        remedy = "These are transcripts: give their tx2gene table or GTF file as --gene-map (`gene_map`)"
    else:
        remedy = (
            "For probes, give the platform's table as --gene-map (`gene_map`); for human or mouse genes, set "
            "`identifiers` to hgnc or mouse; for anything else, give your own network and gene sets"
        )
    return (
        f"The built-in graph and gene sets are off, as {listing(names, 3)} are not taken as human or mouse genes "
        f"(`identifiers: {identifiers}`). {remedy}"
    )


def scale_of_samples(matrix: Matrix, is_sample: np.ndarray, identifiers: str) -> str:
    """Return the likely scale of the rows that are samples. The others may be anything, such as a fold change."""
    if matrix.layout == "MAF":
        return "mutations"
    if matrix.scale:
        return matrix.scale
    samples = matrix
    if is_sample.any() and not is_sample.all():
        names = np.array(matrix.samples)[is_sample].tolist()
        samples = Matrix(matrix.values[is_sample], names, matrix.labels, matrix.origin)
    scale = likely_scale(samples.values)
    if identifiers == "none" and len(matrix.labels) < FEW_FEATURES and not _needs_its_scale(samples, scale):
        scale = "as_is"
    if identifiers == "none" and scale in ("counts", "linear") and are_percentages(samples.values):
        scale = "as_is"
    if scale == "as_is" and (mixed := find_mixed_scales(samples)):  # the dataset takes `as_is` unchecked
        matrix.account.report(mixed)
    return scale


def _needs_its_scale(matrix: Matrix, scale: str) -> bool:
    """Test whether even a few features, such as genera, show each sample's depth or confuse zeros and gaps."""
    if not isinstance(matrix.values, np.ndarray):
        return False
    if scale == "log" and (logarithm_with_depth(matrix.values) or find_filler(matrix.values) is not None):
        return True
    return (scale == "counts" and shows_depth(matrix.values)) or blanks_mean_zero(matrix.values, scale)


def describe_matrix(matrix: Matrix, samples: int, identifiers: str) -> list[str]:
    """Describe a matrix whose features have been named, and which had so many `samples` in its file."""
    kinds, resolved = matrix.labels["kind"], np.count_nonzero(matrix.labels["gene"])
    which = {"hgnc": "are human genes", "mouse": "have a human orthologue"}.get(identifiers)
    genes = f", of which {resolved:,} {which}" if which else ""
    return [
        f"{matrix.layout} with {samples:,} samples in {matrix.samples_in}",
        f"{len(kinds):,} features, as {next(iter(kinds[kinds != ''].mode()), 'plain names')}{genes}",
    ]
