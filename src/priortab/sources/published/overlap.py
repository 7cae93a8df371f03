"""Whether a cohort is one that a published result was computed on, as far as its IDs and names show."""

import re
from collections.abc import Collection, Iterable

from priortab.config.published import PublishedResult
from priortab.data.cohort import Cohort
from priortab.data.dataset import Dataset


def cohort_texts(cohort: Cohort, datasets: Iterable[Dataset], names: Iterable[str]) -> list[str]:
    """List all that may identify a cohort: its samples' IDs, the distinct cells of their sheets, and these names."""
    texts = []
    for sheet in (dataset.samples for dataset in datasets):
        if not cohort.cohorts:  # joined cohorts may have renamed their samples
            sheet = sheet[sheet.index.isin(cohort.table["sample"])]
        texts += [*sheet.index, *sheet.select_dtypes(exclude="number").to_numpy().ravel()]
    return list(dict.fromkeys(map(str, [*texts, *names])))


def sign_of_overlap(
    entry: PublishedResult, texts: Iterable[str], accessions: Collection[str] = ()
) -> str | None:
    """Return the first text that names one of an entry's cohorts or samples. `accessions` are its listed ones."""
    named = re.compile(rf"(?i)(?<![a-z])(?:{entry.identified_by or '(?!)'})(?!(?<=\d)\d|(?<=[a-z])[a-z])")
    for text in texts:
        if named.search(text):
            return text
        for kind, number in re.findall(r"(GS[EM])(\d+)", text.upper()):
            is_in_range = kind == "GSM" and any(
                first <= int(number) <= last for first, last in entry.sample_ranges
            )
            if is_in_range or kind + number in accessions:
                return text
    return None
