"""Finding published results by their words. No score is involved: entries that were chosen by score gained nothing."""

import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from priortab.config.published import MSIGDB_PREFIX, PublishedResult, find_published, published_results
from priortab.sources.published.directions import higher_side
from priortab.sources.published.readers import signed_sets
from priortab.tasks import Task

STOP_WORDS = {
    *(
        "a",
        "after",
        "against",
        "and",
        "by",
        "for",
        "from",
        "in",
        "of",
        "on",
        "or",
        "s",
        "the",
        "to",
        "vs",
        "with",
    ),
    *("cohort", "overall", "patient", "patients", "study"),
}
MIN_STEM = 5  # letters that two words must share, where one only starts the other
MAX_SUGGESTED = 8
MIN_SHARE_OF_BEST = 0.75


def all_entries(msigdb_file: str | Path | None = None) -> list[PublishedResult]:
    """Return the catalogue, with MSigDB's signed sets if its file is given."""
    stems = signed_sets(msigdb_file) if msigdb_file else {}
    return [
        *published_results().values(),
        *filter(None, (find_published(MSIGDB_PREFIX + stem) for stem in stems)),
    ]


def search(query: str, entries: Sequence[PublishedResult]) -> list[PublishedResult]:
    """Return the entries that have every word of a query, or the one that it names."""
    if named := [entry for entry in entries if entry.name == query.strip().lower()]:
        return named
    wanted = _words(query)
    return [entry for entry in entries if _found(wanted, entry) == wanted]


def closest(query: str, entries: Sequence[PublishedResult]) -> list[PublishedResult]:
    """Return the few entries that share the rarest words with a query, or none if too many do equally."""
    wanted = _words(query)
    found = [_found(wanted, entry) for entry in entries]
    counts = {word: sum(word in words for words in found) for word in wanted}
    scores = [sum(math.log(1 + len(entries) / counts[word]) for word in words) for words in found]
    best = max(scores, default=0)
    if not best or scores.count(best) > MAX_SUGGESTED:
        return []
    ranked = sorted(range(len(entries)), key=lambda position: -scores[position])[:MAX_SUGGESTED]
    return [entries[position] for position in ranked if scores[position] >= MIN_SHARE_OF_BEST * best]


def suggest(task: Task, heading: str, description: str) -> list[PublishedResult]:
    """Return the entries that are about this kind of outcome, and closest to the study's words."""
    outcome_words = _words(heading)
    fitting = [
        entry
        for entry in published_results().values()
        if higher_side(entry, task, heading) or (not task.is_censored and _found(outcome_words, entry))
    ]
    if about := _words(description) - outcome_words:
        fitting = [entry for entry in fitting if _found(about, entry)]
    return closest(" ".join([heading, *task.classes, description]), fitting)


def _found(wanted: Iterable[str], entry: PublishedResult) -> set[str]:
    """Return those of the wanted words that describe an entry."""
    is_msigdb = entry.name.startswith(MSIGDB_PREFIX)  # its other texts are the same for every set
    texts = [entry.name] if is_msigdb else [entry.name, entry.meaning, entry.direction, entry.keywords]
    words = _words(" ".join(texts))
    return {word for word in wanted if any(_are_alike(word, other) for other in words)}


def _are_alike(word: str, other: str) -> bool:
    shorter, longer = sorted((word, other), key=len)
    return word == other or (len(shorter) >= MIN_STEM and longer.startswith(shorter))


def _words(text: str) -> set[str]:
    """Split a text into words. "PD-1" and "PD-L1" stay whole, and "tumor" is "tumour"."""
    text = re.sub(r"(?<=[a-z])-(?=l?\d)", "", text.lower()).replace("tumor", "tumour")
    return set(re.findall(r"[a-z0-9]+", text)) - STOP_WORDS
