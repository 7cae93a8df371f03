"""Sample IDs of one file among those of another."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence

import pandas as pd

from priortab.errors import InputError, listing
from priortab.io.account import ProcessingLog
from priortab.io.columns import find_column
from priortab.io.roles import has_role

# The part of a consortium's barcode that names the patient.
BARCODE = (
    r"(?i)^(TCGA[\W_]\w\w[\W_]\w{4}|TARGET[\W_]\d\d[\W_]\w{6}|GTEX[\W_]\w{4,5}|C3[LN][\W_]\d{5})(?:[\W_]|$)"
)
RUN_FILE = re.compile(r"(\.(raw|d|mzml|mzxml|wiff2?|dia))+[/\\]?$", re.IGNORECASE)
MINUS = str.maketrans("\N{MINUS SIGN}\N{EN DASH}", "--")
# So many near-matches, and such a share of the matches, are a difference of spelling rather than chance.
MIN_NEAR, MIN_NEAR_SHARE = 3, 0.2


def sample_of_file(name: str) -> str:
    """Return the sample that a count or alignment file is named after: "bam/S1.sorted.bam" gives "S1"."""
    *folders, file = re.split(r"[/\\]", name)
    tool = r"(Aligned|ReadsPerGene|sorted|markdup|dedup|htseq|featurecounts|rna_seq|counts?)"
    ending = (
        rf"((^|[._-]){tool}([._-].*)?|(Aligned|ReadsPerGene)\..*|\.(bam|sam|cram|txt|tsv|tab|csv)(\.gz)?)$"
    )
    return re.sub(ending, "", file, flags=re.IGNORECASE) or (folders[-1] if folders else file)


def sample_of_run(name: str) -> str:
    """Return the sample that a mass spectrometer's file is named after: "runs/S1.raw" gives "S1"."""
    return re.split(r"[/\\]", RUN_FILE.sub("", name))[-1] if RUN_FILE.search(name) else name


def barcode_patients(ids: pd.Series) -> pd.Series:
    """Extract the patient from each barcode. Any other ID gives NA."""
    found = ids.astype(str).str.extract(BARCODE, expand=False).astype(object)
    return found.map(lambda patient: re.sub(r"[\W_]", "-", patient.upper()), na_action="ignore")


def loose_id(sample: str) -> str:
    """Remove what R, spreadsheets and aligners change in an ID: case, punctuation, a leading X or zeros."""
    if re.search(r"\.(bam|sam|cram)$", sample, re.IGNORECASE):
        sample = sample_of_file(sample)
    elif not sample.casefold().endswith(".d") or re.search(r"[/\\]", sample):  # P1.D may be a patient's day
        sample = sample_of_run(sample)
    sample = re.sub(r"^X(?=\d)|(?<=\d)\.0$", "", sample) if re.match(r"X\d|\d+\.0$", sample) else sample
    sample = re.sub(r"[\W_]", ".", sample.casefold())
    if barcode := re.match(r"tcga\.\w\w\.\w{4}\.\d\d", sample):
        return barcode[0]
    return sample.lstrip("0") if sample.isdigit() else sample


def match_ids(ids: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """Map each ID to itself among `known`, or else to a looser match that is the only one on both sides."""
    ids, known = set(ids), set(known)
    matches = {name: name for name in ids & known}
    if len(matches) in (len(ids), len(known)):
        return matches
    loose = _pairs(ids - known, known - ids, loose_id)
    matches |= {one: other for one, other in loose.items() if not _have_opposite_signs(one, other)}

    def further(key: Callable[[str], str]) -> dict[str, str]:
        taken, pairs = set(matches.values()), _pairs(ids, known, key)
        return {one: other for one, other in pairs.items() if one not in matches and other not in taken}

    if not (compact := further(_compact_id)):
        return matches
    matches |= compact
    # S1-1 need not be S11. Digits are joined only where more IDs show that a file has lost its punctuation.
    joined = further(lambda sample: _compact_id(sample).replace(".", ""))
    return matches | joined if len(joined) < len(compact) else matches


def _compact_id(sample: str) -> str:
    """Remove punctuation, so that A-375 is A375. Signs stay, as in CD8+, and so do breaks between digits."""
    sample = sample.casefold()
    if sample.isalnum():
        return sample
    parts = re.findall(r"[^\W_]+|\+|(?<![\s_])-(?![^\W_])|^-(?=\d)", sample.translate(MINUS))
    return re.sub(r"(?<!\d)\.|\.(?!\d)", "", ".".join(parts))


def _have_opposite_signs(one: str, other: str) -> bool:
    marks = (re.findall(r"[\W_]", name.translate(MINUS)) for name in (one, other))
    return any({a, b} == {"+", "-"} for a, b in zip(*marks, strict=False))


def _pairs(ids: set[str], known: set[str], key: Callable[[str], str]) -> dict[str, str]:
    """Pair the IDs whose key is that of exactly one ID on each side."""
    left, right = ({name: key(name) for name in side} for side in (ids, known))
    lefts, rights = Counter(left.values()), Counter(right.values())
    by_key = {key: name for name, key in right.items() if key and rights[key] == 1 == lefts[key]}
    return {name: by_key[key] for name, key in left.items() if key in by_key}


def check_overlap(
    ids: pd.Series,
    known: Collection[str],
    origin: str,
    matrix: str,
    account: ProcessingLog,
    allowed: bool = False,
) -> None:
    """Stop where a file's `ids` seem to be spelt otherwise than the matrix's, unless that is `allowed`.

    One file may well list a part of the other. The account then says so, if most of either is left out.
    """
    written = set(ids.dropna())
    matches = match_ids(written, known)
    left, right = sorted(written - set(matches)), sorted(set(known) - set(matches.values()))
    near = _near_matches(left, right)
    is_mostly_unmatched = [len(rest) > len(matches) for rest in (left, right)]
    found = (
        f"only {len(matches):,} samples are in both {origin} (which has {len(written):,}) "
        f"and {matrix} ({len(known):,})"
    )
    if near:
        found += f", and {len(near):,} more have similar IDs: {listing(near, 3)}"
    is_respelt = len(near) >= max(MIN_NEAR, MIN_NEAR_SHARE * len(matches))
    if matches and not allowed and (is_respelt or all(is_mostly_unmatched)):
        examples = "" if near else f": the first also has {listing(left, 3)}, the second {listing(right, 3)}"
        raise InputError(
            f"{found}{examples}; spell the IDs alike or, if the others are different samples, set "
            f"`allow_unmatched: true` for {origin}"
        )
    if near or any(is_mostly_unmatched):
        account.note("warning", "kept", 1, found)


def _near_matches(left: list[str], right: list[str]) -> list[str]:
    """Find IDs that differ by a prefix, a suffix or padded numbers, such as A375_SKIN and A375."""
    if not left or not right:
        return []
    parts = {name: tuple(re.findall(r"[^\W\d_]+|[1-9]\d*", name.casefold())) for name in (*left, *right)}
    pairs = {}
    for short, long in ((left, right), (right, left)):
        by_parts = {parts[name]: name for name in short}
        for name in long:
            words = parts[name]
            runs = (words[start:end] for start in range(len(words)) for end in range(len(words), start, -1))
            if (other := next((by_parts[run] for run in runs if run in by_parts), None)) is not None:
                pairs[frozenset((other, name))] = f'"{other}" and "{name}"'
    return list(pairs.values())


def matched(ids: pd.Series, known: Iterable[str], origin: str, account: ProcessingLog) -> pd.Series:
    """Respell a column of IDs as `known` does, with NA for those that are not among them."""
    matches = match_ids(ids.dropna(), known)
    respelt = sorted(f"{written} = {match}" for written, match in matches.items() if written != match)
    account.note("sample IDs", "mapped", respelt, f"spelt a little differently in {origin}")
    return ids.map(matches).astype(object)


def id_column(
    table: pd.DataFrame, samples: Sequence[str], stated: str | None, origin: str, matrix: str
) -> str:
    """Find the column that holds the matrix's sample IDs."""
    names = list(table) if stated is None else [find_column(table, stated, origin).name]
    matches = {name: match_ids(table[name].dropna(), samples) for name in names}
    most = max(map(len, matches.values()))
    if not most:
        likeliest = next((name for name in names if has_role(name, "sample")), names[0])
        raise no_samples_in_common(matrix, samples, origin, table[likeliest].dropna().unique())
    # A column of row numbers can match more IDs than the column that says what it is.
    fitting = [name for name in names if 2 * len(matches[name]) > most]
    for role in ("sample", "patient"):
        fitting = [name for name in fitting if has_role(name, role)] or fitting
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
