"""Ontologies in OBO format, and GO annotations in GAF 2.1 and 2.2."""

import io
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import obonet
import pandas as pd

from priortab.data.genes import GeneTable
from priortab.errors import InputError
from priortab.io.account import ProcessingLog
from priortab.runtime.files import sha256
from priortab.sources.archives import open_data
from priortab.sources.columns import read_columns

GAF_COLUMNS = {0: "database", 1: "accession", 2: "symbol", 3: "qualifier", 4: "term", 12: "taxon"}


@dataclass(frozen=True)
class Ontology:
    terms: pd.DataFrame  # `name`, `namespace` and a list `xrefs`, by ID; none is obsolete
    links: pd.DataFrame  # `child`, `relation`, `parent`
    successors: dict[str, str]  # the current term for each current, merged or replaced ID

    @classmethod
    def read(cls, path: str | Path) -> "Ontology":
        """Read an OBO file. The last one is kept, as the graph and the gene sets both need GO."""
        return cls._read(Path(path), sha256(Path(path)))

    @classmethod
    @lru_cache(maxsize=1)
    def _read(cls, path: Path, checksum: str) -> "Ontology":
        with open_data(path) as stream:
            try:
                network = obonet.read_obo(io.TextIOWrapper(stream, encoding="utf-8"), ignore_obsolete=False)
            except ValueError as error:
                raise InputError(f"{path} is not an OBO file ({error}); point `sources` at one") from error
        stanzas = {term: tags for term, tags in network.nodes(data=True) if "name" in tags}
        live = {term: tags for term, tags in stanzas.items() if tags.get("is_obsolete") != "true"}
        if not live:
            raise InputError(f"{path} holds no terms; point `sources` at an OBO file")
        successors = {term: term for term in live}
        for term, tags in stanzas.items():
            heirs = [term] if term in live else tags.get("replaced_by", [])
            if len(heirs) == 1 and heirs[0] in live:
                for former in [term, *tags.get("alt_id", [])]:
                    successors.setdefault(former, heirs[0])
        terms = [(tags["name"], tags.get("namespace"), tags.get("xref", [])) for tags in live.values()]
        links = [
            (child, kind, parent) for child, parent, kind in network.edges if child in live and parent in live
        ]
        return cls(
            pd.DataFrame(terms, index=list(live), columns=["name", "namespace", "xrefs"]),
            pd.DataFrame(links, columns=["child", "relation", "parent"]),
            successors,
        )

    def current(self, ids: pd.Series, account: ProcessingLog) -> pd.Series:
        """Return today's term for each ID, or NA."""
        terms = ids.map(self.successors).astype(object)
        account.note("terms", "dropped", sorted(set(ids[terms.isna()].dropna())), "obsolete or unknown")
        return terms


def read_annotations(
    path: str | Path, ontology: Ontology, genes: GeneTable, account: ProcessingLog
) -> pd.DataFrame:
    """Read human annotations, as `gene`, `term`, `qualifier` (without NOT) and `negated`."""
    rows = read_columns(path, list(GAF_COLUMNS), preamble=b"!").rename(columns=GAF_COLUMNS).drop_duplicates()
    human = (rows["database"] == "UniProtKB") & rows["taxon"].str.match(r"(taxon|NCBITaxon):9606\b", na=False)
    account.note("rows", "dropped", int((~human).sum()), "not a human protein")
    rows = rows[human]
    proteins = rows[["accession", "symbol"]].drop_duplicates()
    by_accession = genes.uniprot(proteins["accession"])
    proteins["gene"] = by_accession.where(
        by_accession.notna(), genes.symbols(proteins["symbol"], aliases=False)
    )
    unresolved = proteins.loc[proteins["gene"].isna(), "accession"]
    account.note("gene identifiers", "dropped", sorted(set(unresolved)), "no one approved gene fits")
    rows = rows.merge(proteins.dropna(subset="gene"), on=["accession", "symbol"])
    qualifier = rows["qualifier"].fillna("")
    return pd.DataFrame(
        {
            "gene": rows["gene"],
            "term": ontology.current(rows["term"], account),
            "qualifier": qualifier.str.replace(r"^NOT\|?|\|NOT$", "", regex=True),
            "negated": qualifier.str.contains("NOT"),
        }
    ).dropna()
