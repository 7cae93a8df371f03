"""Whether a cohort is one that a published result was computed on, as far as its IDs and names show."""

import re
from collections.abc import Collection, Iterable

from priortab.config.published import PublishedResult, tcga_projects
from priortab.data.cohort import Cohort
from priortab.data.dataset import Dataset

TCGA_BARCODE = re.compile(r"TCGA[\W_]([0-9A-Z]{2})[\W_][0-9A-Z]{4}(?![0-9A-Za-z])")


def cohort_texts(cohort: Cohort, datasets: Iterable[Dataset], names: Iterable[str]) -> list[str]:
    """List all that may identify a cohort: its samples' IDs, the distinct cells of their sheets, and these names."""
    texts, samples = [], cohort.as_written("sample")
    for dataset in datasets:
        sheet = dataset.samples[dataset.samples.index.isin(samples)]
        texts += [*sheet.index, *sheet.select_dtypes(exclude="number").to_numpy().ravel()]
    return list(dict.fromkeys(map(str, [*texts, *names])))


def sign_of_overlap(
    entry: PublishedResult, texts: Iterable[str], accessions: Collection[str] = ()
) -> str | None:
    """Return the first text that names one of an entry's cohorts or samples. `accessions` are its listed ones."""
    named = re.compile(rf"(?i)(?<![a-z])(?:{entry.identified_by or '(?!)'})(?!(?<=\d)\d|(?<=[a-z])[a-z])")
    if entry.tcga_project:
        texts = _without_other_projects(list(texts), entry.tcga_project)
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


def _without_other_projects(texts: list[str], project: str) -> list[str]:
    """Drop the barcodes of TCGA's other projects. Beside barcodes, a bare mention of TCGA adds nothing either."""
    sites = {text: TCGA_BARCODE.findall(text) for text in texts}
    if not any(sites.values()):
        return texts

    def may_be_own(text: str) -> bool:
        if sites[text]:
            return any(tcga_projects().get(site, project) == project for site in sites[text])
        return project in re.split("[^A-Z]", text.upper())

    return list(filter(may_be_own, texts))
