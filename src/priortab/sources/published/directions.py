"""Which side of the user's outcome a published score is high in.

The words of the labels and the heading decide, never the values, so no test sample chooses a sign.
"""

import re
from collections.abc import Sequence

from priortab.config.published import PublishedResult
from priortab.priors.effect_tables import HIGH_RISK, LOW_RISK
from priortab.tasks import Task

NEGATION_BEFORE = r"\b(?:no|non|not|never|without|low)\b.*|\b(?:non|no|un|in)"
NEGATION_AFTER = r" ?(?:neg|negative|free|absent|low)\b"
# Labels that only affirm or deny what the heading names.
AFFIRMING = {"1", "1 0", "yes", "y", "true", "positive", "pos", "present", "high"}
DENYING = {"0", "0 0", "no", "n", "false", "negative", "neg", "absent", "none", "low"}
# Words that leave a heading's meaning as it is. Any other may reverse it, as in "time to relapse".
NEUTRAL = r"status|group|class|label|call|is|has|event|binary|best|clinical|distant|ihc|\w*\d\w*"


def higher_side(entry: PublishedResult, task: Task, heading: str) -> str | None:
    """Return the `higher_in` that an entry's meaning gives for this outcome, or None if the words cannot tell."""
    if task.is_censored:
        return {1: HIGH_RISK, -1: LOW_RISK}.get(entry.risk)
    if not task.classes:
        return None
    sides = [_side(entry, label) for label in task.classes]
    if len(sides) > 2:
        return task.classes[sides.index(1)] if sides.count(1) == 1 else None
    if sides[0] != sides[1]:
        return task.classes[sides.index(max(sides))]
    return _side_by_heading(entry, task.classes, heading)


def _side_by_heading(entry: PublishedResult, classes: Sequence[str], heading: str) -> str | None:
    labels = [_words(label) for label in classes]
    affirming = [label in AFFIRMING for label in labels]
    if not (any(affirming) and DENYING.intersection(labels) and (side := _side(entry, heading))):
        return None
    known = "|".join(filter(None, [entry.high, entry.low, NEUTRAL]))
    unknown_words = re.sub(rf"\b(?:non|no|not)? ?(?:{known})(?:{NEGATION_AFTER}|\b)", " ", _words(heading))
    return None if unknown_words.strip() else classes[affirming.index(side > 0)]


def _side(entry: PublishedResult, text: str) -> int:
    """Return 1 if a text names what the score is high in, -1 if it names the opposite, and 0 for neither or both."""
    words, signs = _words(text), set()
    for pattern, sign in ((entry.high, 1), (entry.low, -1)):
        if not pattern:
            continue
        if re.search(rf"(?:{NEGATION_BEFORE})(?:{pattern})\b|\b(?:{pattern}){NEGATION_AFTER}", words):
            signs.add(-sign)
        elif re.search(rf"\b(?:{pattern})(?:pos)?\b", words):
            signs.add(sign)
    return sum(signs)


def _words(text: str) -> str:
    """Write a label as lower-case words, with the signs of "ER+" and "ER-" spelt out."""
    text = re.sub(r"[-\N{MINUS SIGN}](?![A-Za-z0-9])", " negative ", text.replace("+", " positive "))
    return " ".join(re.findall(r"[a-z0-9]+", text.lower()))
