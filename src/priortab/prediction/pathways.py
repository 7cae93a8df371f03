"""The activity of gene sets in a new cohort. It needs nothing saved for it, so any bundle can give it."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from priortab.analysis.pathways.activity import activity_table
from priortab.analysis.pathways.sets import MAX_SIZE, MIN_SIZE, Libraries, MeasuredSets
from priortab.config.experiments import SIGNATURE
from priortab.config.predictions import is_gmt_path
from priortab.data.genes import GeneTable
from priortab.errors import InputError, suggestion
from priortab.paths import locate
from priortab.prediction.rows import NewRows
from priortab.priors.gene_sets import Library, unique_names
from priortab.sources.catalogue import catalogue
from priortab.sources.registry import GENE_SET_SOURCES

OPTION = "--pathways (`pathways`)"


def read_libraries(
    entries: Iterable[str], genes: GeneTable | None, in_memory: Mapping[str, object] | None = None
) -> dict[str, Library]:
    """Read built-in collections and GMT files, by name. A file is named without its folder and endings."""
    libraries = {}
    for entry in dict.fromkeys(entries):
        name = Path(entry).name.partition(".gmt")[0]
        at_hand = (in_memory or {}).get(entry)
        library = at_hand if isinstance(at_hand, Library) else _read(entry, genes)
        libraries[entry if name in libraries else name] = library
    return libraries


def _read(entry: str, genes: GeneTable | None) -> Library:
    from priortab.sources import gene_sets  # its readers and the downloads are slow to import
    from priortab.sources.download import fetch_to_cache

    if is_gmt_path(entry):
        if not (path := Path(locate(entry))).is_file():
            raise InputError(
                f"{OPTION}: {entry} is no file; correct the path, which is relative to {Path.cwd()}"
            )
        sets, _ = gene_sets.read_library(genes, path)
    elif entry not in GENE_SET_SOURCES:
        hint = suggestion(entry, GENE_SET_SOURCES)
        raise InputError(f'{OPTION}: "{entry}" is neither a GMT file nor a built-in collection; {hint}')
    elif genes is None:
        raise InputError(
            f"{OPTION}: {entry} is for human or mouse genes; give a GMT file of the model's features"
        )
    else:
        reader = GENE_SET_SOURCES[entry]
        sources = [catalogue()[name] for name in reader.sources]
        files = [Path(source.path) if source.path else fetch_to_cache(source) for source in sources]
        sets, _ = getattr(gene_sets, reader.function)(genes, *files)
    return Library.of({one.name: one.genes for one in unique_names(sets)})


def new_activity(rows: NewRows, libraries: Libraries) -> pd.DataFrame:
    """Score the sets in each scored sample, among the training cohort's genes, so that the two cohorts compare."""
    if SIGNATURE in rows.bundle.members:
        raise InputError(f"{OPTION}: a signature has too few genes to score gene sets; take another model")
    sets = MeasuredSets.of(rows.bundle.features, libraries)
    if unfit := [name for name in libraries if not (sets.table["library"] == name).any()]:
        raise InputError(
            f"{OPTION}: no set of {unfit[0]} has {MIN_SIZE} to {MAX_SIZE} of the model's features; check that "
            "the sets use the same identifiers and species as the training matrix"
        )
    samples = rows.scored.drop_duplicates("sample")
    positions = samples["position"].to_numpy()
    typical = np.concatenate([modality.platform.mean for modality in rows.modalities])[sets.columns]

    def read(block: slice) -> np.ndarray:
        return np.hstack([modality[positions[block]] for modality in rows.modalities])[:, sets.columns]

    return activity_table(read, samples["sample"].tolist(), typical, sets)
