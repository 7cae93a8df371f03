"""What a column's heading says about its numbers.

A heading counts only if every word of it is understood, since one more word (no, free, neg) can reverse it.
"""

import re

ENDPOINTS = "os|pfs|dfs|rfs|dss|css|efs|mfs|dmfs|drfs|pfi|dfi|ttp"
EVENT = (
    rf"{ENDPOINTS}|events?|status|stat|death|dead|died|deceased|mortality|failure|relapsed?|recurrence|recurred"
    "|progression|progressed|metastasis"
)
BESIDE_EVENT = (
    r"overall|survival|surv|vital|disease|cancer|tumou?r|specific|distant|local|biochemical|any|all|cause|of|or|is"
    r"|has|had|e|observed|occurred|indicator|ind|flag|binary|bin|code|patient|last|follow|up|followup|fu|\d+|y|years?"
)
FALLING = r"(ln|log\d*)?(ic|ec|gi|lc|ld|gr)\d\d|auc|viability|viable|growth|volume|resistan(t|ce)"
RISING = r"p(ic|ec|gi)50|aac|aoc|dss\d?|act|activity|actarea|inhibition|killing|sensitive|responder"
BESIDE_RESPONSE = (
    r"ln|log|log\d+|[numµμ]m|m|molar|z|score|area|percent|pct|relative|mean|median|avg|average|cell|tumou?r|drug"
    r"|change|value|fitted|published|normali[sz]ed"
)


def names_an_event(heading: str) -> bool:
    """Whether 1 under this heading means that the event happened, as under `os_event` or `died`."""
    text = re.sub(r"\w+ free survival", "survival", " ".join(_words(heading)))
    return _says(text.split(), EVENT, BESIDE_EVENT)


def lower_is_better(heading: str) -> bool | None:
    """True for a measure such as IC50, False for one such as inhibition, and None if the heading does not tell."""
    if re.search(r"(^|[\s_(])[-\N{MINUS SIGN}]\s*\w|^1\s*/", heading):  # -log10(IC50), 1 - AUC
        return None
    text = re.sub(r"\b(p) (?=ic|ec|gi)|\b(ic|ec|gi|lc|ld|gr|log) (?=\d)", r"\1\2", " ".join(_words(heading)))
    if _says(text.split(), FALLING, BESIDE_RESPONSE):
        return True
    return (
        False
        if _says(text.replace("growth inhibition", "inhibition").split(), RISING, BESIDE_RESPONSE)
        else None
    )


def _words(heading: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", heading)
    return re.findall(r"[^\W_]+", spaced.lower())


def _says(words: list[str], meaning: str, neutral: str) -> bool:
    others = [word for word in words if not re.fullmatch(meaning, word)]
    return len(others) < len(words) and all(re.fullmatch(neutral, word) for word in others)
