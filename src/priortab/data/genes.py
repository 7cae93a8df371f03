"""Human gene identifiers of any kind and age, as HGNC's approved symbols."""

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from priortab.errors import InputError

# An identifier that fits several genes maps to None. It stays unresolved, and hides any weaker match.
Lookup = dict[str, str | None]

COLUMNS = [
    "hgnc_id",
    "symbol",
    "status",
    "locus_group",
    "alias_symbol",
    "prev_symbol",
    "entrez_id",
    "ensembl_gene_id",
    "uniprot_ids",
]
ENSEMBL = r"(ENSG\d{11})(?:\.\d+)?(?:_\d+|_PAR_Y)?"
ENTREZ = r"(\d+)(?:\.0)?"
HGNC = r"(HGNC:\d+)"
UNIPROT = r"([OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2})(?:-\d+)?"
# Mouse and rat symbols: Trp53, Cd8a, mt-Nd1.
RODENT_SYMBOL = r"(?!C[\dXY]+orf)[A-Z][a-z\d.-]*[a-z][a-z\d.-]*|mt-[A-Z].*"
# Two names in one: "TP53 (7157)", "TP53|7157", "ENSG00000141510_TP53", "sp|P04637|P53_HUMAN".
COMPOUND = re.compile(
    rf"\S+ \((\d+)\)|[^|]+\|(\d+)|(?:.+[|_ :(])?{ENSEMBL}(?:[|_ :)].*)?|(?:SP|TR)\|{UNIPROT}\|.*"
)

MONTHS = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"]
MONTH = rf"(?P<month>{'|'.join(MONTHS)})(?:T|CH|IL)?"
MANGLED = [
    re.compile(rf"(?P<day>\d\d?)[-. ]+{MONTH}(?:[-. ]+\d+)?"),
    re.compile(rf"{MONTH}[-. ]+(?P<day>\d\d?)"),
    re.compile(r"\d{4}-(?P<month>\d\d)-(?P<day>\d\d)(?:[ T]00:00:00)?"),
]


class GeneTable:
    """HGNC's complete set.

    Each lookup returns approved symbols, aligned with `ids` by position, and NA where no one gene fits.
    """

    def __init__(self, table: pd.DataFrame) -> None:
        self.table = table[table["status"] == "Approved"]
        self._lookups: dict[tuple[str, bool], Lookup] = {}

    @classmethod
    def read(cls, path: str | Path) -> "GeneTable":
        table = pd.read_csv(path, sep="\t", dtype=str, na_filter=False, usecols=lambda name: name in COLUMNS)
        if absent := [name for name in COLUMNS if name not in table]:
            raise InputError(
                f'{Path(path).name} has no column "{absent[0]}"; '
                "point `nomenclature` at a source that holds HGNC's complete set"
            )
        return cls(table)

    @cached_property
    def protein_coding(self) -> set[str]:
        return set(self.table.loc[self.table["locus_group"] == "protein-coding gene", "symbol"])

    def symbols(self, ids: Iterable[object], aliases: bool = True) -> pd.Series:
        """Approved symbols first, then previous ones, then aliases. Letter case matters."""
        return _map(_texts(ids), self._names(aliases, upper=False))

    def entrez(self, ids: Iterable[object]) -> pd.Series:
        return self._accessions(ids, "entrez_id", ENTREZ)

    def ensembl(self, ids: Iterable[object]) -> pd.Series:
        return self._accessions(ids, "ensembl_gene_id", ENSEMBL)

    def uniprot(self, ids: Iterable[object]) -> pd.Series:
        return self._accessions(ids, "uniprot_ids", UNIPROT)

    def hgnc(self, ids: Iterable[object]) -> pd.Series:
        return self._accessions(_texts(ids).str.replace(r"^(?=\d)", "HGNC:", regex=True), "hgnc_id", HGNC)

    def resolve(self, ids: Iterable[object]) -> pd.Series:
        """Identifiers of any kind and letter case, as found in users' files."""
        return self.explain(ids)["gene"]

    def explain(self, ids: Iterable[object]) -> pd.DataFrame:
        """As `resolve`: a column `gene`, and a column `kind` that says how each was recognised."""
        written = _texts(ids)
        upper = written.str.upper()
        inner = upper.map(_inner_accession)
        approved, previous = self._lookup("symbol", True), self._lookup("prev_symbol", True)
        tiers = [
            ("approved symbols", upper, approved),
            ("Ensembl IDs", _extract(inner, ENSEMBL), self._lookup("ensembl_gene_id")),
            ("Entrez IDs", _extract(inner, ENTREZ), self._lookup("entrez_id")),
            ("HGNC IDs", upper, self._lookup("hgnc_id")),
            ("previous symbols", written, self._lookup("prev_symbol")),
            ("previous symbols", upper, previous),
            ("UniProt accessions", _extract(inner, UNIPROT), self._lookup("uniprot_ids")),
            ("symbols turned into dates", upper.map(mangled_date), self._dates),
            ("aliases", written, self._lookup("alias_symbol")),
            ("aliases", upper, self._lookup("alias_symbol", True)),
            ("symbols respelt by R", upper.str.replace(".", "-"), previous | approved),
        ]
        found = pd.DataFrame({"gene": None, "kind": None}, index=written.index)
        for kind, keys, lookup in tiers:
            fits = found["kind"].isna() & keys.map(lookup.__contains__).astype(bool)
            found.loc[fits, "gene"] = [lookup[key] for key in keys[fits]]
            found.loc[fits, "kind"] = kind
        # Proteomics names a row after all the proteins that its peptides fit: "P04637;P04637-2".
        groups = np.flatnonzero(found["kind"].isna() & written.str.contains(";"))
        if len(groups):
            members = self.uniprot(written.iloc[groups].set_axis(groups).str.split(";").explode()).dropna()
            genes = members.groupby(level=0).first()[members.groupby(level=0).nunique() == 1]
            found.iloc[genes.index, 0], found.iloc[genes.index, 1] = genes.to_numpy(), "protein groups"
        return found

    @cached_property
    def _dates(self) -> Lookup:
        """Symbols that a spreadsheet takes for a date, by that date. MARC1 and MARCH1 share 1 March."""
        dates: Lookup = {}
        for symbol, gene in self._names(aliases=False, upper=True).items():
            if match := re.fullmatch(r"(MARCH|MARC|SEPT|SEP|OCT|NOV|DEC|FEB|APR)(\d\d?)", symbol):
                date = f"{int(match[2])}-{match[1][:3]}"
                dates[date] = gene if dates.get(date, gene) == gene else None
        return dates

    def _names(self, aliases: bool, upper: bool) -> Lookup:
        weakest = self._lookup("alias_symbol", upper) if aliases else {}
        return weakest | self._lookup("prev_symbol", upper) | self._lookup("symbol", upper)

    def _accessions(self, ids: Iterable[object], column: str, pattern: str) -> pd.Series:
        return _map(_extract(_texts(ids).str.upper(), pattern), self._lookup(column))

    def _lookup(self, column: str, upper: bool = False) -> Lookup:
        if (column, upper) not in self._lookups:
            lookup: Lookup = {}
            for gene, cell in zip(self.table["symbol"], self.table[column], strict=True):
                for name in filter(None, (cell.upper() if upper else cell).split("|")):
                    lookup[name] = gene if lookup.get(name, gene) == gene else None
            self._lookups[column, upper] = lookup
        return self._lookups[column, upper]


def mangled_date(identifier: str) -> str:
    """The day and month, as in "2-SEP", if a spreadsheet has turned this symbol into a date; else ""."""
    for pattern in MANGLED:
        if match := pattern.fullmatch(identifier.upper()):
            month = match["month"]
            if month.isdigit():
                month = MONTHS[int(month) - 1] if 1 <= int(month) <= 12 else month
            return f"{int(match['day'])}-{month}"
    return ""


def _inner_accession(identifier: str) -> str:
    match = COMPOUND.fullmatch(identifier)
    return next(filter(None, match.groups())) if match else identifier


def _texts(ids: Iterable[object]) -> pd.Series:
    index = ids.index if isinstance(ids, pd.Series) else None
    texts = pd.Series(list(ids), index=index, dtype=object)
    return texts.where(texts.notna(), "").astype(str).str.strip()


def _extract(texts: pd.Series, pattern: str) -> pd.Series:
    return texts.str.extract(f"^{pattern}$", expand=False)


def _map(keys: pd.Series, lookup: Lookup) -> pd.Series:
    return pd.Series([lookup.get(key) for key in keys], index=keys.index, dtype=object)
