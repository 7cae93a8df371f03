"""A MAF file as samples x genes: 1 where a gene has a mutation that changes its protein."""

from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from priortab.config.datasets import MatrixFile
from priortab.errors import InputError, listing
from priortab.io.layout import Grid
from priortab.io.limits import DENSE_VALUES, check_count
from priortab.io.matrix import Matrix

GENE, SAMPLE, EFFECT = "hugo_symbol", "tumor_sample_barcode", "variant_classification"
PROTEIN_CHANGING = {
    "missense_mutation",
    "nonsense_mutation",
    "nonstop_mutation",
    "frame_shift_del",
    "frame_shift_ins",
    "in_frame_del",
    "in_frame_ins",
    "splice_site",
    "translation_start_site",
    "start_codon_snp",
    "start_codon_del",
    "start_codon_ins",
    "stop_codon_del",
    "stop_codon_ins",
}
UNCHANGING = {"silent", "intron", "3'utr", "5'utr", "3'flank", "5'flank", "igr", "rna", "splice_region"}
UNCHANGING |= {"lincrna", "targeted_region", "fusion", "unknown", "na", ""}
UNCHANGING |= {"de_novo_start_inframe", "de_novo_start_outofframe"}


def is_maf(names: Iterable[object]) -> bool:
    return {GENE, SAMPLE} <= {str(name).casefold() for name in names}


def read_maf_file(grid: Grid, file: MatrixFile) -> Matrix | None:
    return read_maf(grid) if is_maf(grid.names) else None


def read_maf(grid: Grid, sequenced: Collection[str] = ()) -> Matrix:
    """Read the mutations of the file's samples and of those `sequenced`, which may have none."""
    names = [name.casefold() for name in grid.names]
    if not {GENE, SAMPLE, EFFECT} <= set(names):
        raise InputError(
            f"{grid.origin} needs the columns Hugo_Symbol, Tumor_Sample_Barcode and Variant_Classification; "
            "give the whole MAF file"
        )
    columns = [names.index(name) for name in (GENE, SAMPLE, EFFECT)]
    calls = grid.texts(columns).set_axis([GENE, SAMPLE, EFFECT], axis=1)
    effects = calls[EFFECT].str.casefold()
    strange = ~effects.isin(PROTEIN_CHANGING | UNCHANGING)
    changing = effects.isin(PROTEIN_CHANGING) & ~calls[GENE].isin(["", "Unknown"])
    if not changing.any() or strange.mean() > 0.05:
        others = listing(calls.loc[~changing, EFFECT].unique()) or "nothing"
        raise InputError(
            f"{grid.origin}: Variant_Classification holds {others}; "
            "it needs MAF's own terms, such as Missense_Mutation, which vcf2maf writes"
        )
    samples = pd.Index([*calls[SAMPLE], *sequenced]).unique()
    genes = pd.Index(sorted(set(calls.loc[changing, GENE])))
    check_count(len(samples) * len(genes), DENSE_VALUES, "values", grid.origin)
    values = np.zeros((len(samples), len(genes)), dtype=np.float32)
    values[samples.get_indexer(calls.loc[changing, SAMPLE]), genes.get_indexer(calls.loc[changing, GENE])] = 1
    matrix = Matrix(values, list(samples), pd.DataFrame({"Hugo_Symbol": genes}), grid.origin, "MAF")
    matrix.account.note("mutations", "kept", int(changing.sum()), "they change a protein")
    for effect, count in calls.loc[~changing, EFFECT].value_counts().items():
        matrix.account.note("mutations", "dropped", int(count), f"classified as {effect or 'nothing'}")
    return matrix
