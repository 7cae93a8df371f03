"""Sample IDs of one file among those of another."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import pandas as pd

from priortab.errors import InputError, listing
from priortab.io.account import Account
from priortab.io.columns import find_column

SAMPLE_HEADING = re.compile(r"(sample|specimen|cell[ _.]?line|cell|model|barcode)s?[ _.]?(id|name)?|id", re.I)
PATIENT_HEADING = re.compile(r"(patient|subject|donor|case)s?[ _.]?(id|name)?", re.I)


def sample_of_file(name: str) -> str:
    """The sample that a count or alignment file is named after: "bam/S1.sorted.bam" gives "S1"."""
    *folders, file = re.split(r"[/\\]", name)
    tool = r"(Aligned|ReadsPerGene|sorted|markdup|dedup|htseq|featurecounts|rna_seq|counts?)"
    ending = (
        rf"((^|[._-]){tool}([._-].*)?|(Aligned|ReadsPerGene)\..*|\.(bam|sam|cram|txt|tsv|tab|csv)(\.gz)?)$"
    )
    return re.sub(ending, "", file, flags=re.IGNORECASE) or (folders[-1] if folders else file)


def loose_id(sample: str) -> str:
    """An ID without what R, spreadsheets and aligners change: case, punctuation, a leading X or zeros."""
    if re.search(r"\.(bam|sam|cram)$", sample, re.IGNORECASE):
        sample = sample_of_file(sample)
    sample = re.sub(r"^X(?=\d)|(?<=\d)\.0$", "", sample) if re.match(r"X\d|\d+\.0$", sample) else sample
    sample = re.sub(r"[\W_]", ".", sample.casefold())
    if barcode := re.match(r"tcga\.\w\w\.\w{4}\.\d\d", sample):
        return barcode[0]
    return sample.lstrip("0") if sample.isdigit() else sample


def match_ids(ids: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """Each ID's counterpart among `known`: itself, or else a loose match that is the only one on both sides."""
    ids, known = set(ids), set(known)
    left, right = ({each: loose_id(each) for each in rest} for rest in (ids - known, known - ids))
    lefts, rights = Counter(left.values()), Counter(right.values())
    by_key = {key: each for each, key in right.items() if rights[key] == 1 == lefts[key]}
    return {each: each for each in ids & known} | {
        each: by_key[key] for each, key in left.items() if key in by_key
    }


def matched(ids: pd.Series, known: Iterable[str], origin: str, account: Account) -> pd.Series:
    """A column of IDs as `known` spells them, NA where they are not among them."""
    matches = match_ids(ids.dropna(), known)
    respelt = sorted(f"{each} = {match}" for each, match in matches.items() if each != match)
    account.note("sample IDs", "mapped", respelt, f"spelt a little differently in {origin}")
    return ids.map(matches).astype(object)


def id_column(
    table: pd.DataFrame, samples: Sequence[str], given: str | None, origin: str, matrix: str
) -> str:
    """The name of the column that holds the matrix's sample IDs."""
    names = list(table) if given is None else [find_column(table, given, origin).name]
    matches = {name: match_ids(table[name].dropna(), samples) for name in names}
    most = max(map(len, matches.values()))
    if not most:
        likeliest = next((name for name in names if SAMPLE_HEADING.fullmatch(name)), names[0])
        raise no_samples_in_common(matrix, samples, origin, table[likeliest].dropna().unique())
    # A column of row numbers can match more IDs than the column that says what it is.
    fitting = [name for name in names if 2 * len(matches[name]) > most]
    for heading in (SAMPLE_HEADING, PATIENT_HEADING):
        fitting = [name for name in fitting if heading.fullmatch(name)] or fitting
    first, *others = sorted(fitting, key=lambda name: -len(matches[name]))
    if any(not table[name].map(matches[name]).equals(table[first].map(matches[first])) for name in others):
        raise InputError(
            f"{origin} has sample IDs in several columns that disagree; set `id_column` to one of {listing(fitting)}"
        )
    return first


def no_samples_in_common(one: str, ids: Iterable[str], other: str, other_ids: Iterable[str]) -> InputError:
    return InputError(
        f"{one} and {other} have no samples in common: the first has {listing(ids, 3)}, the second "
        f"{listing(other_ids, 3)}; give them the same IDs, or set `id_column` or `samples_in` if these are not the IDs"
    )


def refuse_repeats(samples: Iterable[str], origin: str, remedy: str = "") -> None:
    if repeated := [sample for sample, count in Counter(samples).items() if count > 1]:
        raise InputError(
            f"{origin} repeats sample IDs with different contents: {listing(repeated)}; keep one of each, or "
            f"give each its own ID and set `group` to the column that names the patient{remedy}"
        )
