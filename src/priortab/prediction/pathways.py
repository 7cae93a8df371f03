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
from priortab.priors.gene_sets import Library, read_gmt, write_gmt
from priortab.runtime.cache import cached, digest_of
from priortab.runtime.code import code_digest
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
    from priortab.sources.download import fetch_to_cache  # slow to import

    if is_gmt_path(entry):
        if not (path := Path(locate(entry))).is_file():
            raise InputError(
                f"{OPTION}: {entry} is no file; correct the path, which is relative to {Path.cwd()}"
            )
        return _read_cached("read_library", genes, [path])
    if entry not in GENE_SET_SOURCES:
        hint = suggestion(entry, GENE_SET_SOURCES)
        raise InputError(f'{OPTION}: "{entry}" is neither a GMT file nor a built-in collection; {hint}')
    if genes is None:
        raise InputError(
            f"{OPTION}: {entry} is for human or mouse genes; give a GMT file of the model's features"
        )
    reader = GENE_SET_SOURCES[entry]
    sources = [catalogue()[name] for name in reader.sources]
    files = [Path(source.path) if source.path else fetch_to_cache(source) for source in sources]
    return _read_cached(reader.function, genes, files)


def _read_cached(function: str, genes: GeneTable | None, files: list[Path]) -> Library:
    """Run a reader with the model's own nomenclature, unless its result is in the user's cache."""

    def make(folder: Path) -> None:
        from priortab.sources import gene_sets  # slow to import

        write_gmt(getattr(gene_sets, function)(genes, *files)[0], folder / "sets.gmt")

    nomenclature = genes and digest_of(genes.table.to_numpy().tolist())
    settings = [function, nomenclature, code_digest("priortab.sources.gene_sets")]
    return read_gmt(cached("gene_sets", files, settings, make) / "sets.gmt")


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
