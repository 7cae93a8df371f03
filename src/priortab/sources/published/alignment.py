"""A published result as a reference for one cohort."""

from dataclasses import dataclass, replace

import pandas as pd

from priortab.config.published import PublishedResult
from priortab.config.references import ReferenceConfig
from priortab.data.cohort import Cohort
from priortab.data.dataset import Dataset
from priortab.data.genes import GeneTable
from priortab.errors import InputError
from priortab.priors.effect_tables import reference_from_table, sides_of
from priortab.priors.references import Reference
from priortab.sources.published.directions import higher_side
from priortab.sources.published.overlap import cohort_texts, sign_of_overlap
from priortab.sources.published.readers import read_published, read_sample_list


@dataclass(frozen=True)
class PublishedWeights:
    """An entry's weights by gene, and how it stands to a cohort."""

    entry: PublishedResult
    weights: pd.Series
    higher_in: str | None  # the side of the outcome that its meaning gives, if it gives one
    overlap: str | None = None  # an ID or name of the cohort that is also one of its own


def read_for_cohort(
    entry: PublishedResult,
    files: list[str],
    cohort: Cohort,
    datasets: list[Dataset],
    names: list[str],
    heading: str,
) -> PublishedWeights:
    """Read an entry from the `files` of its sources. `names` are those of the cohort's datasets and files."""
    accessions = read_sample_list(files[1]) if entry.sample_list else set()
    overlap = sign_of_overlap(entry, cohort_texts(cohort, datasets, names), accessions)
    return PublishedWeights(
        entry, read_published(entry, files[0]), higher_side(entry, cohort.task, heading), overlap
    )


def align_published(
    config: ReferenceConfig, published: PublishedWeights, cohort: Cohort, genes: GeneTable | None
) -> tuple[Reference, str | None]:
    """Line up the weights with the cohort's features, and return them with the side in which they are high."""
    entry, higher_in = published.entry, config.higher_in or published.higher_in
    if published.overlap and not config.other_patients:
        raise InputError(
            f'the reference "{config.name}" seems computed on this cohort, which would inflate the scores: '
            f'"{published.overlap}" names one of its cohorts or samples ({entry.cohorts}); choose another, or if '
            f"none of your patients went into it, write it as {{published: {entry.name}, other_patients: true}}"
        )
    if entry.direction and not higher_in:
        raise InputError(
            f'the score of the reference "{config.name}" is high with {entry.direction}, and the outcome\'s words do '
            f"not tell which side that is; write it as {{published: {entry.name}, higher_in: SIDE}}, where SIDE is "
            f"one of {', '.join(sides_of(cohort))}"
        )
    ids = published.weights.index.to_series(index=range(len(published.weights)))
    table = pd.DataFrame(
        {"gene": ids if genes is None else genes.resolve(ids).set_axis(ids.index).fillna(ids)}
    )
    if not entry.direction:
        return reference_from_table(
            config.name, table, cohort, genes, across_species=config.across_species
        ), None
    table["weight"] = published.weights.to_numpy()
    reference = reference_from_table(
        config.name, table, cohort, genes, "weight", higher_in, config.across_species
    )
    # A signature's weights were fitted to go together, so a model takes them as they are.
    return replace(reference, effects=reference.own_weights, weights=None), higher_in
