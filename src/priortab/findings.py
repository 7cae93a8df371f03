"""What a check found in the data, and the one policy that says what follows from it.

A check measures, and passes a `Finding` to `ProcessingLog.report`. It neither raises nor warns: `POLICY` decides, in
training and in prediction alike.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from priortab.errors import InputError, suggestion

Level = Literal["stop", "answer", "listed"]


class Policy(NamedTuple):
    """How one kind of finding is treated.

    level: "stop" ends the run unless the user accepts the kind; "answer" stands in the first answer, as an
        accepted stop does; "listed" is a warning beside the answers.
    title: a clause that can follow "Yes, but". Without one, the finding leaves the verdict as it is.
    """

    level: Level
    title: str


POLICY = {
    # The values
    "mixed_scales": Policy("stop", "the samples are on different scales"),
    "ambiguous_zeros": Policy("stop", "zeros and missing values may be confused"),
    "merged_features": Policy("stop", "many features were merged into few"),
    "sequencing_depth": Policy("answer", "sequencing depth may explain it"),
    "unusual_samples": Policy("listed", "some samples are unlike the rest"),
    "batch_shift": Policy("listed", "the batches differ widely"),
    # Leaks
    "target_copy": Policy("stop", "the target is among the inputs"),
    "own_reference": Policy("stop", "a reference seems computed on this cohort"),
    "reversed_reference": Policy("listed", "a reference points backwards"),
    "preselected_features": Policy("answer", "the features seem chosen by the outcome"),
    "synthetic_samples": Policy("stop", "some samples are mixtures of others"),
    "outcome_in_correction": Policy("answer", "the batch correction seems to have been given the outcome"),
    "shared_patients": Policy("stop", "some patients seem to be in two cohorts"),
    "straddling_repeats": Policy("answer", "near-identical samples straddle the splits"),
    # Other explanations
    "batch": Policy("answer", "it cannot be told apart from batch"),
    "other_explanation": Policy("answer", "another column may explain it"),
    "related_column": Policy("answer", ""),
    # New cohorts
    "label_units": Policy("stop", "the labels seem to be in other units"),
    "covariate_units": Policy("stop", "a covariate seems to be in other units"),
    "other_platform": Policy("stop", "the cohort seems to be on another platform"),
    "other_panel": Policy("stop", "the cohort seems sequenced with another panel"),
    "low_coverage": Policy("stop", "the cohort lacks much of what the model relies on"),
    "platform_shift": Policy("listed", "the cohort differs from training's"),
    "missing_values": Policy("listed", "the cohort lacks some of what the model relies on"),
    "case_mix": Policy("listed", "the level of the scores depends on the case mix"),
    "in_training": Policy("listed", "the model has seen some of the samples"),
    "unused_labels": Policy("listed", "some labels were not used"),
    "older_model": Policy("listed", "the model is out of date"),
}


@dataclass(frozen=True)
class Finding:
    """One thing that a check found.

    kind: a key of `POLICY`.
    measured: what was measured and where, as a sentence without its full stop.
    remedy: what the user can do, starting with a verb in lower case.
    names: the samples, features or columns concerned.
    p_value: the chance of such a measurement in sound data, where the check has one.
    """

    kind: str
    measured: str
    remedy: str = ""
    names: Collection[str] = ()
    p_value: float | None = None

    @property
    def level(self) -> Level:
        return POLICY[self.kind].level

    @property
    def title(self) -> str:
        return POLICY[self.kind].title

    @property
    def in_first_answer(self) -> bool:
        """Whether it stands in the first answer. A stop that got that far was accepted."""
        return self.level != "listed"

    @property
    def text(self) -> str:
        """The whole message: the measurement, how sure it is, and the remedy."""
        text = self.measured
        if self.p_value is not None:
            text += " (p < 0.001)" if self.p_value < 0.001 else f" (p = {self.p_value:.2g})"
        return f"{text}; {self.remedy}" if self.remedy else text


def enforce(findings: Iterable[Finding], accepted: Collection[str] = ()) -> None:
    """Raise an InputError that names every finding that stops the run, unless its kind is accepted."""
    stops = [finding for finding in findings if finding.level == "stop" and finding.kind not in accepted]
    if stops:
        lines = (
            f"{finding.text}. If the data are right as they are, set `accept: [{finding.kind}]`"
            for finding in stops
        )
        raise InputError("\n".join(dict.fromkeys(lines)))


def check_accepted(kinds: list[str]) -> list[str]:
    """Validate the `accept` key, which names kinds of finding that stop a run."""
    stops = [kind for kind, policy in POLICY.items() if policy.level == "stop"]
    for kind in kinds:
        if kind not in stops:
            raise ValueError(f'"{kind}" is no kind of finding that stops a run; {suggestion(kind, stops)}')
    return kinds
