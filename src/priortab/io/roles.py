"""The one table of what a column's heading says that the column is.

Headings are matched by whole words, so "platelets" is no plate. Most roles need every word to be understood,
since one more word can change the meaning: "case status" names no patient, and "relapse free" no event.
A heading is a hint. Wherever the values can tell, they decide.
"""

import re
from functools import lru_cache
from typing import Literal

Role = Literal[
    "sample",
    "patient",
    "identifier",
    "row_number",
    "row_name",
    "feature",
    "position",
    "gene_property",
    "total",
    "technical",
    "replicate",
    "clinical_grade",
    "event",
    "time",
    "last_seen",
    "treatment",
    "dose",
    "falling_response",
    "rising_response",
]
LONGEST_HEADING = 120


def _only(terms: str, qualifiers: str = "") -> str:
    """Return the pattern of a heading that has one of the terms, and otherwise only qualifiers."""
    before = f"(?:(?:{qualifiers}) ?)*" if qualifiers else ""
    after = f"{terms}|{qualifiers}" if qualifiers else terms
    return f"{before}(?:{terms})(?: ?(?:{after}))*"


def _any(terms: str) -> str:
    """Return the pattern of a heading that has one of the terms as a word, whatever its other words."""
    return rf"(?:.* )?(?:{terms})(?:\d+|id|no|number|name)?(?: .*)?"


_ID = "ids?|names?|identifiers?"
_SERIAL = f"{_ID}|no|nr|num|number|code"
_PERSON = "(?:patient|pat|pt|subject|donor|case|individual|participant|person|animal|mouse)s?"
_ENDPOINT = "os|pfs|dfs|rfs|dss|css|efs|mfs|dmfs|drfs|pfi|dfi|ttp"
_PROCESS = (
    "scan|run|seq|sequencing|processing|extraction|hybridi[sz]ation|submission|collection|prep|preparation"
    "|library|array|study|enrol?lment|recruit(?:ing|ment)|tissue source|rna|dna|ms|tmt|sample"
)
_BESIDE_EVENT = (
    r"overall|survival|surv|vital|disease|cancer|tumou?r|specific|distant|local|biochemical|any|all|cause|of|or|is"
    r"|has|had|e|observed|occurred|indicator|ind|flag|binary|bin|code|patient|last|follow|up|fu|\d|y|years?"
)
_BESIDE_RESPONSE = (
    r"ln|log\d*|[numµμ]m|m|molar|z|score|area|percent|pct|relative|mean|median|avg|average|cell|tumou?r|drug"
    r"|change|value|fitted|published|normali[sz]ed"
)
# Each pattern is matched to the whole of a heading's lower-case words, joined by single spaces.
_PATTERNS: dict[Role, tuple[str, ...]] = {
    "sample": (_only("(?:sample|specimen|cell ?line|cell|model|barcode)s?", _ID), "id"),
    "patient": (_only(_PERSON, _SERIAL), f"(?:.* )?{_PERSON} ?(?:submitter )?(?:id|identifier|barcode)"),
    "identifier": (
        "(?:.* )?(?:id|identifier|barcode|accession)",
        "(?:[a-z]*(?:sample|patient|subj|subject|model|cosmic|drug)|pat|pt|[ps])id",
    ),
    "row_number": ("", "unnamed 0", r"column \d+", "index|idx", "row ?(?:id|no|number|names?)"),
    # These name the rows of a matrix even where the names are numbers.
    "row_name": (
        "",
        r"unnamed 0|index|(?:entrez|ncbi)\D*|gene|sample|patient|subject",
        "(?:gene|sample|patient|subject|cell|model|probe|feature|hgnc)? ?id",
    ),
    "feature": ("(?:gene|hugo|hgnc|entrez|ncbi|ensembl|uniprot|protein|probe|feature|symbol|id ref).*",),
    "position": (_only("chr|chrom|chromosome|start|end|strand|seqnames", "name|position"),),
    "gene_property": ("(?:(?:gene|effective|transcript|exon) ?)?length", "width|gc|description|name"),
    "total": ("(?:grand )?totals?|sum|mean|average",),
    "technical": (
        _any("batch(?:es)?|flow ?cell|sentrix|platform|instrument|scanner|sequencer|operator|technician"),
        _any("plate|lane|chip|slide|plex|tss"),
        _only(
            "run|site|lab|laboratory|kit|lot|pool|array|machine|protocol|library|hospital|institution|institute"
            "|cent(?:er|re)|cohort|data ?set|series|study",
            rf"{_SERIAL}|{_PROCESS}|date|day|type|version|strategy|layout|selection|source|of|origin|ch|\d",
        ),
        _only("date", f"{_PROCESS}|of"),
    ),
    "replicate": (_only("rep|replicate|well|experiment", _SERIAL),),
    "clinical_grade": (_any("stage|grade|ecog|score|class|(?:sub)?type|group|risk"), "[cpy]?[tnmg]"),
    "event": (
        _only(
            f"{_ENDPOINT}|events?|status|stat|death|dead|died|deceased|mortality|failure|relapsed?|recurrence"
            "|recurred|progression|progressed|metastasis",
            rf"[a-z]+ free survival|{_BESIDE_EVENT}",
        ),
    ),
    "time": (_any("(?:fu|os|surv)?time|months|days|survival|follow ?up"), _ENDPOINT),
    "last_seen": (_any("to ?(?:last ?)?follow ?up|last ?(?:follow ?up|contact)"),),
    "treatment": (_only("(?:treatment|drug|compound|agent|therapy|inhibitor|perturbation)s?", _ID),),
    "dose": (r"(?:log\d* ?)?(?:drug ?)?(?:dose|dosage|conc|concentration)(?: .*)?",),
    "falling_response": (
        _only(
            r"(?:ic|ec|gi|lc|ld|gr) ?\d\d|auc|viability|viable|growth|volume|resistan(?:t|ce)",
            _BESIDE_RESPONSE,
        ),
    ),
    "rising_response": (
        _only(
            r"p ?(?:ic|ec|gi) ?50|aac|aoc|dss\d?|act|activity|(?:growth )?inhibition|killing|sensitive|responder",
            _BESIDE_RESPONSE,
        ),
    ),
}
ROLES = {
    role: re.compile("|".join(f"(?:{each})" for each in patterns)) for role, patterns in _PATTERNS.items()
}
_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")
_WORD = re.compile(r"[^\W_]+")
_NEGATED = re.compile(r"(^|[\s_(])[-\N{MINUS SIGN}]\s*\w|^1\s*/")  # -log10(IC50), 1 - AUC, 1/IC50
_UNCOUNTED_READS = re.compile(r"__\w+|N_(unmapped|multimapping|noFeature|ambiguous)")  # HTSeq's and STAR's


def heading_words(heading: object) -> list[str]:
    """Split a heading into lower-case words, at punctuation and at the capitals of camelCase."""
    return _WORD.findall(_CAMEL_HUMP.sub(" ", str(heading)).lower())


def has_role(heading: object, *roles: Role) -> bool:
    """Test whether a heading names a column of any of these roles.

    >>> has_role("Plate_ID", "technical"), has_role("platelets", "technical")
    (True, False)
    """
    return _has_role(str(heading), roles)


@lru_cache(maxsize=2**17)  # every gene's name is tested, in each of a study's cohorts
def _has_role(heading: str, roles: tuple[Role, ...]) -> bool:
    words = " ".join(heading_words(heading))
    return len(words) <= LONGEST_HEADING and any(ROLES[role].fullmatch(words) for role in roles)


def is_summary(label: str) -> bool:
    """Test whether a row or column sums up the others, or counts the reads that no gene took."""
    return has_role(label, "total") or bool(_UNCOUNTED_READS.fullmatch(label))


def lower_is_better(heading: str) -> bool | None:
    """Return True for a response such as IC50, False for one such as inhibition, and None if it is unclear."""
    if _NEGATED.search(heading):
        return None
    if has_role(heading, "falling_response"):
        return True
    return False if has_role(heading, "rising_response") else None
