"""Which of two classes is the positive one: the class whose probability, sensitivity and effects are reported."""

import re
from collections.abc import Sequence

from priortab.config.decisions import CutoffConfig
from priortab.errors import InputError
from priortab.io.roles import heading_words

# Labels that mean a comparison group, or the lack of something.
REFERENCE_WORDS = re.compile(
    r"0|no|n|false|non|not|none|never|without|absent|free|neg|negative|undetected|nein|nee|não|controls?|ctrls?|ctl"
    r"|healthy|hc|normal|adjacent|benign|wt|wild|wildtype|baseline|untreated|uninfected|unaffected|vehicle|dmso"
    r"|placebo|sham|mock|others?|rest|alive|living|censored|survivors?|survived|stable|intact"
)
# The lesser of two degrees. It is positive beside a comparison group, and negative beside anything else.
LESSER_WORDS = re.compile(r"low|mild|early|primary")
# Labels that mean what is looked for. A reference word beside them, as in "non-responder", outweighs them.
CASE_WORDS = re.compile(
    r"yes|y|true|ja|oui|si|sí|sim|present|pos|positive|detected|cases?|patients?|diseased?|affected|infected"
    r"|tumou?rs?|cancers?|carcinomas?|malignant|mut|mutant|mutated|ko|knockout|treated|active|high|severe|late"
    r"|advanced|metasta\w+|dead|died|deceased|death|event|relapsed?|recurrence|recurred|responders?"
)
NEGATING_PREFIXES = ("n", "no", "non", "not", "un", "in")


def positive_class(classes: Sequence[str], heading: str) -> str | None:
    """Return the class that two labels and their heading show to be positive, or None if they cannot tell.

    >>> positive_class(["case", "control"], "group"), positive_class(["MSI", "MSS"], "msi_status")
    ('case', 'MSI')
    >>> positive_class(["Basal", "LumA"], "subtype") is None
    True
    """
    first, second = classes
    for label, other in ((first, second), (second, first)):
        if _negates(other, label):  # "unhealthy" negates a comparison group
            return other if _meaning(label) < 0 else label
    by_words = _meaning(second) - _meaning(first)
    by_heading = _is_named(second, first, heading) - _is_named(first, second, heading)
    if not (lead := by_words or by_heading):
        return None
    return second if lead > 0 else first


def is_positive_assumed(classes: Sequence[str], heading: str, positive: object) -> bool:
    """Test whether there are two classes, and neither the `positive` key nor the labels tell which is positive."""
    return len(classes) == 2 and positive is None and positive_class(classes, heading) is None


def describe_positive(classes: Sequence[str], is_assumed: bool) -> str:
    """Return the sentence that announces the positive class, which is the second."""
    if is_assumed:
        return (
            f'The labels do not tell which class is positive, so "{classes[1]}" is taken; '
            f'set `positive` if you mean "{classes[0]}"'
        )
    return f'The positive class is "{classes[1]}" (`positive`)'


def check_cutoff_class(cutoff: CutoffConfig, classes: Sequence[str], is_assumed: bool) -> None:
    """Refuse a cut-off for an assumed positive class, as it gives other calls for the other class."""
    if is_assumed and cutoff.probability != 0.5 and cutoff != CutoffConfig():
        raise InputError(
            f'cutoff: it applies to the positive class, and the labels do not tell whether that is "{classes[0]}" '
            f'or "{classes[1]}"; set `positive` to the class that you want to find'
        )


def _negates(label: str, other: str) -> bool:
    """Test whether a label is the other with a negation, as "NR" is of "R", and "unmethylated" of "methylated"."""
    negated, plain = ("".join(heading_words(text)) for text in (label, other))
    return bool(plain) and any(negated == prefix + plain for prefix in NEGATING_PREFIXES)


def _meaning(label: str) -> int:
    """Return -2 for a comparison group, -1 for a lesser degree, 1 for what is looked for, and otherwise 0."""
    words = heading_words(label)
    if words[:1] in (["triple"], ["double"]):  # "triple negative" is the name of a subtype
        return 0
    if len(words) > 1:  # "0.5" and "F0-1" deny nothing
        words = [word for word in words if len(word) > 1]
    if any(map(REFERENCE_WORDS.fullmatch, words)) or label.endswith(("-", "\N{MINUS SIGN}")) or label == "-1":
        return -2
    if any(map(LESSER_WORDS.fullmatch, words)):
        return -1
    return int(any(map(CASE_WORDS.fullmatch, words)) or label.endswith("+"))


def _is_named(label: str, other: str, heading: str) -> bool:
    """Test whether the heading has a word of this label alone, as "active_tb" has of "active" against "latent"."""
    distinct_words = set(heading_words(label)) - set(heading_words(other))
    return any(len(word) > 2 and word in heading_words(heading) for word in distinct_words)
