"""Genes as people write them: in edge lists and gene sets, and as drug targets such as "FGFR2/4" or "HSP90"."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from priortab.data.genes import RODENT_SYMBOL, GeneTable
from priortab.errors import InputError, listing
from priortab.priors.drugs import GREEK, drug_key
from priortab.priors.edge_table import EdgeTable
from priortab.sources.columns import read_columns

SEPARATOR = re.compile(r"(?:[,;|\n]|\s(?:and|&)\s)(?![^(]*\))")  # but not within brackets
COMBINATION = re.compile(r"\s+\+\s+")
MIN_RESOLVED = 0.5


def refuse_rodent(distinct: pd.Series, origin: str | Path) -> None:
    """Stop where most symbols are spelt as a mouse's, which a change of case would make human."""
    if (rodent := distinct.str.fullmatch(RODENT_SYMBOL)).mean() > 0.5:
        raise InputError(
            f"{origin}: {listing(distinct[rodent], 3)} are spelt like mouse or rat genes; "
            "set `identifiers: as_is` to keep them so, or write them in capitals if they are human"
        )


def resolve_genes(written: pd.Series, genes: GeneTable | None, origin: str | Path) -> pd.Series:
    """Return approved symbols, or NA. Without `genes`, return the identifiers as they are written."""
    distinct = pd.Series(written.dropna().unique(), dtype=object)
    if genes is None or distinct.empty:
        return written
    refuse_rodent(distinct, origin)
    symbols = genes.resolve(distinct)
    if symbols.notna().mean() < MIN_RESOLVED:
        raise InputError(
            f"{origin}: only {symbols.notna().sum():,} of {len(distinct):,} identifiers are human genes "
            f"(not {listing(distinct[symbols.isna()], 3)}); check the columns, or set `identifiers: as_is`"
        )
    return written.map(dict(zip(distinct, symbols, strict=True)))


def split_list(cell: object) -> list[str]:
    """Split a cell that lists several targets."""
    parts = SEPARATOR.split(cell) if isinstance(cell, str) else []
    return [part.strip() for part in parts if part.strip()]


class Targets:
    """Reads targets by the table of families, then as approved or previous symbols, then as accessions.

    Aliases are never used: they would turn CBP into an opsin, and PKC into PRRT2.
    """

    def __init__(self, genes: GeneTable | None, families: Path, source: str = "") -> None:
        self.genes = genes
        table = read_columns(families, ["names", "genes", "only_in"], preamble=b"#").fillna("")
        rows = table[table["only_in"].isin(["", source])].sort_values("only_in", kind="stable")
        self.families = {
            _key(name): members.split() for names, members, _ in rows.to_numpy() for name in names.split("|")
        }

    def resolve(self, targets: Iterable[str]) -> dict[str, list[str]]:
        """Return the genes that each target means, if any. Without a GeneTable, each means itself."""
        if (genes := self.genes) is None:
            return {target: [target] for target in targets}
        spellings = {target: _spellings(target) for target in targets}
        texts = pd.Series(sorted({text for options in spellings.values() for text in options}), dtype=object)
        symbols = genes.symbols(texts, aliases=False)
        for other in (
            genes.symbols(texts.str.upper(), aliases=False),
            genes.symbols(texts.map(_key), aliases=False),
            *(lookup(texts) for lookup in (genes.ensembl, genes.entrez, genes.uniprot)),
        ):
            symbols = symbols.where(symbols.notna(), other)
        meanings = {text: [gene] for text, gene in zip(texts, symbols, strict=True) if pd.notna(gene)}
        for text in texts:
            if _key(text) in self.families:
                meanings[text] = list(genes.symbols(self.families[_key(text)], aliases=False).dropna())
        return {
            target: next((meanings[text] for text in options if text in meanings), [])
            for target, options in spellings.items()
        }

    def link(self, found: EdgeTable, treatments: pd.Series, cells: pd.Series) -> None:
        """Add each treatment's drugs to `found`, with edges to the targets listed in its cell.

        A combination's targets are not listed by drug. Where all its drugs but one are also given alone, that
        one gets the targets that the others do not explain.
        """
        meanings = self.resolve({target for cell in cells for target in split_list(cell)})
        unread = sorted(target for target, genes in meanings.items() if not genes)
        found.account.note("targets", "dropped", unread, "they name no gene or known family")
        names: dict[str, str] = {}
        alone: dict[str, set[str]] = {}
        combinations = []
        for treatment, cell in zip(treatments, cells, strict=True):
            drugs = {drug_key(name): name for name in COMBINATION.split(treatment.strip())}
            genes = {gene for target in split_list(cell) for gene in meanings[target]}
            names = drugs | names
            if len(drugs) == 1:
                alone.setdefault(next(iter(drugs)), set()).update(genes)
            else:
                combinations.append((treatment, list(drugs), genes))
        pairs = [(drug, gene) for drug, genes in alone.items() for gene in genes]
        unassigned = []
        for treatment, keys, genes in combinations:
            if len(new := [key for key in keys if key not in alone]) == 1:
                pairs += [(new[0], gene) for gene in genes.difference(*(alone.get(key, ()) for key in keys))]
            elif new:
                unassigned.append(treatment)
        found.account.note(
            "combinations", "dropped", unassigned, "their targets cannot be told apart by drug"
        )
        edges = pd.DataFrame(sorted(pairs), columns=["drug", "gene"], dtype=object)
        found.link("drug:" + edges["drug"], "targets", "gene:" + edges["gene"])
        found.describe(
            "drug:" + pd.Series(list(names), dtype=object), "name", pd.Series(list(names.values()))
        )


def drug_nodes(names: pd.Series) -> pd.Series:
    """Return the node IDs that `Targets.link` gives to these drugs."""
    return "drug:" + names.map(drug_key, na_action="ignore").astype(object)


def _key(text: str) -> str:
    return re.sub(r"[\s_()-]", "", text.translate(GREEK)).upper()


def _spellings(target: str) -> list[str]:
    """Return a target's possible spellings: the whole text, then what is before a bracket, then what is in it."""
    match = re.fullmatch(r"(.+?)\s*\((.+)\)", target)
    return [target, *match.groups()] if match else [target]
