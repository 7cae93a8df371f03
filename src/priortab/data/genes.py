"""Human gene identifiers of any kind and age, as HGNC's approved symbols."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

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
        self._columns: dict[tuple[str, bool], tuple[pa.Array, pa.Array]] = {}

    @classmethod
    def read(cls, path: str | Path) -> "GeneTable":
        """Read a table, once in a process and again if its file changes. Leave the result as it is."""
        stat = Path(path).stat()
        return _read(Path(path).absolute(), (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))

    @cached_property
    def protein_coding(self) -> set[str]:
        return set(self.table.loc[self.table["locus_group"] == "protein-coding gene", "symbol"])

    def symbols(self, ids: Iterable[object], aliases: bool = True) -> pd.Series:
        """Look up approved symbols first, then previous ones, then aliases. Letter case matters."""
        keys = _texts(ids)
        weakest = self._lookup("alias_symbol", keys) if aliases else {}
        return _map(keys, weakest | self._current(keys, upper=False))

    def entrez(self, ids: Iterable[object]) -> pd.Series:
        return self._accessions(ids, "entrez_id", ENTREZ)

    def ensembl(self, ids: Iterable[object]) -> pd.Series:
        return self._accessions(ids, "ensembl_gene_id", ENSEMBL)

    def uniprot(self, ids: Iterable[object]) -> pd.Series:
        return self._accessions(ids, "uniprot_ids", UNIPROT)

    def hgnc(self, ids: Iterable[object]) -> pd.Series:
        return self._accessions(_texts(ids).str.replace(r"^(?=\d)", "HGNC:", regex=True), "hgnc_id", HGNC)

    def resolve(self, ids: Iterable[object]) -> pd.Series:
        """Convert identifiers of any kind and letter case, as found in users' files, to approved symbols."""
        return self.explain(ids)["gene"]

    def explain(self, ids: Iterable[object]) -> pd.DataFrame:
        """Resolve identifiers to a column `gene`, with a column `kind` that says how each was recognised."""
        written = _texts(ids)
        upper = written.str.upper()
        approved, previous, aliases = (
            partial(self._lookup, column) for column in ("symbol", "prev_symbol", "alias_symbol")
        )
        # How a kind is called, how its keys are made from an identifier in capitals, and where they are looked up.
        tiers: list[tuple[str, Callable[[str], str] | None, Callable[[pd.Series], Lookup]]] = [
            ("approved symbols", str, partial(approved, upper=True)),
            ("Ensembl IDs", partial(_accession, ENSEMBL), partial(self._lookup, "ensembl_gene_id")),
            ("Entrez IDs", partial(_accession, ENTREZ), partial(self._lookup, "entrez_id")),
            ("HGNC IDs", str, partial(self._lookup, "hgnc_id")),
            ("previous symbols", None, previous),
            ("previous symbols", str, partial(previous, upper=True)),
            ("UniProt accessions", partial(_accession, UNIPROT), partial(self._lookup, "uniprot_ids")),
            ("symbols turned into dates", mangled_date, lambda keys: self._dates if keys.any() else {}),
            ("aliases", None, aliases),
            ("aliases", str, partial(aliases, upper=True)),
            ("symbols respelt by R", lambda name: name.replace(".", "-"), partial(self._current, upper=True)),
        ]
        gene, kinds = np.full((2, len(written)), None)
        left = np.arange(len(written))
        for kind, key_of, look_up in tiers:
            if not len(left):
                break
            keys = written.iloc[left] if key_of is None else upper.iloc[left].map(key_of)
            lookup = look_up(keys)
            fits = np.fromiter(map(lookup.__contains__, keys.tolist()), bool, len(keys))
            gene[left[fits]], kinds[left[fits]] = [lookup[key] for key in keys[fits]], kind
            left = left[~fits]
        found = pd.DataFrame({"gene": gene, "kind": kinds}, index=written.index)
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
        stems = ["MARCH", "MARC", "SEPT", "SEP", "OCT", "NOV", "DEC", "FEB", "APR"]
        days = {
            f"{stem}{day:{width}}": f"{day}-{stem[:3]}"
            for stem in stems
            for day in range(100)
            for width in ("", "02")
        }
        return _unambiguous((days[symbol], gene) for symbol, gene in self._current(days, upper=True).items())

    def _current(self, keys: Iterable[str], upper: bool) -> Lookup:
        return self._lookup("prev_symbol", keys, upper) | self._lookup("symbol", keys, upper)

    def _accessions(self, ids: Iterable[object], column: str, pattern: str) -> pd.Series:
        keys = _texts(ids).str.upper().str.extract(f"^{pattern}$", expand=False).fillna("")
        return _map(keys, self._lookup(column, keys))

    def _lookup(self, column: str, keys: Iterable[str], upper: bool = False) -> Lookup:
        """Find the genes of those `keys` that are in a column. A dictionary of all its names would take longer."""
        if (column, upper) not in self._columns:
            cells = pa.array(self.table[column], pa.string())
            lists = pc.split_pattern(pc.utf8_upper(cells) if upper else cells, "|")
            self._columns[column, upper] = lists.flatten(), lists.value_parent_indices()
        names, rows = self._columns[column, upper]
        wanted = pc.is_in(names, pa.array(list(set(keys) - {""}), pa.string()))
        genes = self.table["symbol"].to_numpy()[rows.filter(wanted).to_numpy()]
        return _unambiguous(zip(names.filter(wanted).to_numpy(zero_copy_only=False), genes, strict=True))


@lru_cache(maxsize=2)
def _read(path: Path, version: tuple[int, ...]) -> GeneTable:
    table = pd.read_csv(path, sep="\t", dtype=object, na_filter=False, usecols=lambda name: name in COLUMNS)
    if absent := [name for name in COLUMNS if name not in table]:
        raise InputError(
            f'{path.name} has no column "{absent[0]}"; '
            "point `nomenclature` at a source that holds HGNC's complete set"
        )
    return GeneTable(table)


def _unambiguous(pairs: Iterable[tuple[str, str | None]]) -> Lookup:
    lookup: Lookup = {}
    for name, gene in pairs:
        lookup[name] = gene if lookup.get(name, gene) == gene else None
    return lookup


def mangled_date(identifier: str) -> str:
    """Return the day and month, as in "2-SEP", if a spreadsheet has turned this symbol into a date; else ""."""
    identifier = identifier.upper()
    for pattern in MANGLED:
        if match := pattern.fullmatch(identifier):
            month = match["month"]
            if month.isdigit():
                month = MONTHS[int(month) - 1] if 1 <= int(month) <= 12 else month
            return f"{int(match['day'])}-{month}"
    return ""


def _accession(pattern: str, identifier: str) -> str:
    """Return the accession of this kind that an identifier is or holds, or ""."""
    if compound := COMPOUND.fullmatch(identifier):
        identifier = next(filter(None, compound.groups()))
    match = re.fullmatch(pattern, identifier)
    return match[1] if match else ""


def _texts(ids: Iterable[object]) -> pd.Series:
    index = ids.index if isinstance(ids, pd.Series) else None
    texts = pd.Series(list(ids), index=index, dtype=object)
    return texts.where(texts.notna(), "").astype(str).str.strip()


def _map(keys: pd.Series, lookup: Lookup) -> pd.Series:
    return pd.Series([lookup.get(key) for key in keys], index=keys.index, dtype=object)
