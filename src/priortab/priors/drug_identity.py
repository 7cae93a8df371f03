"""Deciding which drugs of different sources are one drug."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd
from scipy.cluster.hierarchy import DisjointSet

from priortab.io.account import ProcessingLog
from priortab.priors.drugs import drug_key

Record = tuple[str, str]  # a source, and its own node ID for a drug
Member = Record | str  # a record, or the key of a name
SHORTEST_SYNONYM = 3


@dataclass(frozen=True)
class Drugs:
    node_of_record: dict[Record, str]
    node_of_key: dict[str, str]
    names: dict[str, str]  # by node ID


class _Groups:
    """Records and name keys in groups, one a drug, with the sources that name each group."""

    def __init__(self) -> None:
        self.sets = DisjointSet()
        self.named_by: dict[Member, set[str]] = defaultdict(set)

    def __getitem__(self, member: Member) -> Member:
        self.sets.add(member)
        return self.sets[member]

    def join(self, one: Member, other: Member) -> None:
        sources = self.named_by[self[one]] | self.named_by[self[other]]
        self.sets.merge(one, other)
        self.named_by[self[one]] = sources

    def join_unless_told_apart(self, one: Member, other: Member) -> bool:
        """Join two members, unless a source lists both as separate drugs. Return whether they are joined."""
        if self[one] != self[other] and self.named_by[self[one]] & self.named_by[self[other]]:
            return False
        self.join(one, other)
        return True


def identify(
    records: list[Record], facts: pd.DataFrame, synonyms: pd.DataFrame, account: ProcessingLog
) -> Drugs:
    """Join records, firmest evidence first: names, declared synonyms, accessions, then sources' synonyms.

    facts: `source`, `node`, `kind`, `value`. synonyms: `drug` and `synonym`, which are taken on trust.
    """
    groups = _Groups()
    for record, name in _stated(facts, "name"):
        groups.named_by[groups[record]].add(record[0])
        groups.join(record, drug_key(name))
    for drug, synonym in zip(synonyms["drug"], synonyms["synonym"], strict=True):
        groups.join(drug_key(drug), drug_key(synonym))
    for record, synonym in _stated(facts, "declared_synonym"):
        groups.join(record, drug_key(synonym))
    for record, accession in _stated(facts, "drugbank"):
        groups.join(record, drug_key(accession))
    _join_by_accession(groups, facts, "inchikey")
    holders = _join_by_accession(groups, facts, "pubchem")
    for record, parent in _stated(facts, "pubchem_parent"):
        if parent in holders and not groups.named_by[groups[record]]:
            groups.join(record, holders[parent])
    _join_by_synonym(groups, facts, account)

    names: dict[Member, str] = {}
    for name in [*synonyms["drug"], *(name for _, name in _stated(facts, "name"))]:
        names.setdefault(groups[drug_key(name)], name.strip())
    nodes = {group: f"drug:{drug_key(name)}" for group, name in names.items()}
    return Drugs(
        node_of_record={record: nodes.setdefault(groups[record], record[1]) for record in records},
        node_of_key={
            key: nodes[groups[key]]
            for key in list(groups.sets)
            if isinstance(key, str) and groups[key] in nodes
        },
        names={nodes[group]: name for group, name in names.items()},
    )


def _stated(facts: pd.DataFrame, kind: str) -> Iterator[tuple[Record, str]]:
    for source, node, value in facts.loc[facts["kind"] == kind, ["source", "node", "value"]].to_numpy():
        yield (source, node), value


def _join_by_accession(groups: _Groups, facts: pd.DataFrame, kind: str) -> dict[str, Record]:
    """Join records by accession, and return one for each. An accession given to several drugs is no evidence."""
    claims: dict[tuple[str, str], list[Record]] = defaultdict(list)
    for record, accession in _stated(facts, kind):
        claims[record[0], accession].append(record)
    holders: dict[str, Record] = {}
    for (_, accession), records in claims.items():
        if len({groups[record] for record in records}) == 1:
            groups.join_unless_told_apart(holders.setdefault(accession, records[0]), records[0])
    return holders


def _join_by_synonym(groups: _Groups, facts: pd.DataFrame, account: ProcessingLog) -> None:
    claims: dict[str, list[Record]] = defaultdict(list)
    for record, synonym in _stated(facts, "synonym"):
        if len(key := drug_key(synonym)) >= SHORTEST_SYNONYM:
            claims[key].append(record)
    refused = []
    # Synonyms that are another drug's name go first, as the merges they make settle some of the others.
    for key in sorted(claims, key=lambda key: (not groups.named_by[groups[key]], key)):
        claimants = {groups[record] for record in claims[key]} - {groups[key]}
        if len(claimants) > 1 or (claimants and not groups.join_unless_told_apart(claimants.pop(), key)):
            refused.append(key)
    account.note("drug synonyms", "dropped", sorted(refused), "they fit several drugs")
