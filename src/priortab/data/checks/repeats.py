"""Samples that come from one patient, and so must not fall on both sides of a split."""

import numpy as np
import pandas as pd
from scipy import sparse

from priortab.data.checks.likeness import measure_likeness
from priortab.data.checks.outcome import Outcome
from priortab.data.checks.patients import MIN_PATIENTS, barcode_labels, likely_patients, patient_columns
from priortab.errors import listing
from priortab.findings import Finding
from priortab.io.account import ProcessingLog

MIN_GROUPS, MIN_GROUPS_OF_CLASS = 6, 3  # one each to train, validate and test on


class Groups:
    """The samples' groups, as evidence joins them."""

    def __init__(self, declared: pd.Series, classes: np.ndarray, account: ProcessingLog) -> None:
        self.number = pd.factorize(declared)[0]  # of each sample's group
        self.reasons: list[str] = []
        self._samples, self._classes, self._account = declared.index, classes, account

    def join(self, links: np.ndarray, reason: str) -> None:
        """Join the groups of each pair of samples, and note the reason if that changes any."""
        new = links[self.number[links[:, 0]] != self.number[links[:, 1]]]
        if len(new):
            self.number = _merged(self.number, new)
            self.reasons.append(reason)
            names = self._samples[np.unique(new)]
            self._account.note(
                "samples", "kept", names, f"repeats by {reason}, so they never straddle a split"
            )

    def can_join(self, links: np.ndarray) -> bool:
        """Test whether enough groups would be left to split, in all and in each class."""
        before, after = self._counts(self.number), self._counts(_merged(self.number, links))
        needed = np.r_[MIN_GROUPS, np.full(len(before) - 1, MIN_GROUPS_OF_CLASS)]
        return bool((after >= np.minimum(before, needed)).all())

    def _counts(self, number: np.ndarray) -> np.ndarray:
        """Count all groups, and then those of each class."""
        width = self._classes.max() + 1
        return np.r_[number.max() + 1, np.bincount(np.unique(number * width + self._classes) % width)]


def find_groups(
    samples: pd.DataFrame, profiles: np.ndarray, declared: pd.Series, outcome: Outcome, account: ProcessingLog
) -> tuple[pd.Series, list[str]]:
    """Return each sample's group, and what showed that samples belong together.

    Patient columns and barcodes are believed. Other labels and the profiles are only evidence, and never leave too
    few groups to split. Joined groups take the first one's name.

    samples: the sheet, without the target. Like `profiles` and `declared`, the config's groups, it has a line for
        each sample.
    """
    groups = Groups(declared, outcome.classes, account)
    is_named = declared.duplicated(keep=False).to_numpy()
    known = {f'"{name}"': labels for name, labels in patient_columns(samples).items()}
    known["the barcodes"] = barcode_labels(samples)
    for source, labels in known.items():
        groups.join(_links(labels), source)
        is_named |= labels.notna().to_numpy()
    if not declared.is_unique:
        is_named |= (declared != "sample " + declared.index).to_numpy()

    likeness = measure_likeness(profiles, outcome.classes)
    for candidate in likely_patients(samples, likeness.nearest, ~is_named):
        if groups.can_join(links := _links(candidate.labels)):
            groups.join(links, candidate.source)
            break

    largest = max(4, len(samples) / MIN_PATIENTS)
    copies = _without_subtypes(likeness.near_identical, outcome, largest)
    if groups.can_join(copies):
        groups.join(copies, "near-identical profiles")
    else:
        account.report(_too_few_groups(samples.index[np.unique(copies)]))
    groups.join(_affordable(likeness.correlated, groups, largest), "correlated profiles")
    return declared.groupby(groups.number).transform("first"), groups.reasons


def _without_subtypes(pairs: np.ndarray, outcome: Outcome, largest: float) -> np.ndarray:
    """Drop the pairs in large clusters within which the outcome varies, as those are tissues or subtypes."""
    cluster = _merged(np.arange(len(outcome.classes)), pairs)
    varies = pd.DataFrame(outcome.values.round(6)).groupby(cluster).nunique().max(axis=1).to_numpy() > 1
    is_subtype = varies & (np.bincount(cluster) > largest)
    return pairs[~is_subtype[cluster[pairs[:, 0]]]]


def _affordable(pairs: np.ndarray, groups: Groups, largest: float) -> np.ndarray:
    """Take the pairs in order, passing over any that would make too large a group or leave too few."""
    number, taken = groups.number.copy(), np.zeros(len(pairs), bool)
    for position, (one, other) in enumerate(pairs):
        members = (number == number[one]) | (number == number[other])
        if number[one] != number[other] and members.sum() <= largest:
            taken[position] = True
            if groups.can_join(pairs[taken]):
                number[members] = number[one]
            else:
                taken[position] = False
    return pairs[taken]


def _too_few_groups(names: pd.Index) -> Finding:
    return Finding(
        "straddling_repeats",
        f"{len(names):,} samples ({listing(names)}) have near-identical profiles, and keeping those together "
        "would leave too few groups to split, so the score may only show that a sample can be matched to its repeat",
        "name the patient's column as `group`, or set `group: sample` if no patient is repeated",
        list(names),
    )


def _links(labels: pd.Series) -> np.ndarray:
    """Pair each labelled row with the first row that has its label, as (links, 2)."""
    codes = pd.factorize(labels)[0]
    rows = np.flatnonzero(codes >= 0)
    first_rows = rows[np.unique(codes[rows], return_index=True)[1]]
    return np.column_stack([rows, first_rows[codes[rows]]])


def _merged(number: np.ndarray, links: np.ndarray) -> np.ndarray:
    """Renumber each sample's group, once the groups of the linked samples are one."""
    from scipy.sparse.csgraph import connected_components

    count = number.max() + 1
    graph = sparse.coo_array((np.ones(len(links)), tuple(number[links].T)), shape=(count, count))
    return connected_components(graph, directed=False)[1][number]
