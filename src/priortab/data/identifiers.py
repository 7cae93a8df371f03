"""Which of a matrix's labels name genes, and of which species."""

import datetime
import re
from collections.abc import Callable
from functools import partial

import pandas as pd

from priortab.data.genes import RODENT_SYMBOL, GeneTable
from priortab.data.mouse import ENSEMBL, explain_mouse
from priortab.errors import InputError, listing
from priortab.io.matrix import Matrix
from priortab.io.missing import missing_cells
from priortab.io.orientation import is_row_numbers
from priortab.io.roles import has_role

MIN_RESOLVED = 0.1
MAX_MEMBERS = 20  # of a protein group that are looked up; the later ones have little evidence
OTHER_SPECIES = r"ENS[A-Z]{3,4}G\d+.*|MGI:\d+"
# The days from 2000 to 2034, as a spreadsheet counts them.
SERIAL_DAYS, DAY_ZERO = range(36_526, 49_310), datetime.date(1899, 12, 30)


def looks_like_another_species(written: pd.Series) -> bool:
    names = written[written != ""]
    return bool(names.str.fullmatch(f"{RODENT_SYMBOL}|{OTHER_SPECIES}").sum() > len(names) / 2)


def naming_columns(labels: pd.DataFrame) -> list[str]:
    """List the columns that could name features. Numbers do only under a gene's heading, or for want of others."""
    distinct = {name: labels[name].nunique() for name in labels}
    # A table of transcripts has several times as many of those as of genes.
    most = {name: max(distinct.values()) / (20 if has_role(name, "feature") else 4) for name in labels}
    varied = [name for name in labels if distinct[name] >= most[name]]
    numbers = [name for name in varied if labels[name].str.fullmatch(r"[\d.;]*|NA").all()]
    return [name for name in varied if name not in numbers or has_role(name, "feature")] or varied[:1]


def by_member(explain: Callable[[pd.Series], pd.DataFrame], written: pd.Series) -> pd.DataFrame:
    """Explain each protein group, "P1;P2", as the first of its members that is known, or else as its first."""
    members = written.str.split(";", n=MAX_MEMBERS).str[:MAX_MEMBERS].explode()
    found = (
        explain(members.reset_index(drop=True)).assign(identifier=members.to_numpy()).set_axis(members.index)
    )
    found = found.iloc[found["kind"].isna().to_numpy().argsort(kind="stable")]
    return found[~found.index.duplicated()].reindex(written.index)


def mouse_genes(matrix: Matrix, genes: GeneTable | None, are_groups: bool) -> pd.DataFrame:
    """Find each feature's gene and the mouse's `name`. A gene that the table lacks is named by its symbol, if given."""
    explain = partial(by_member, explain_mouse) if are_groups else explain_mouse
    columns = [matrix.labels[name] for name in naming_columns(matrix.labels)]
    explained = [explain(column) for column in columns]
    if not are_groups:
        explained = [part.assign(identifier=column) for part, column in zip(explained, columns, strict=True)]
    found, *others = sorted(explained, key=lambda part: -part["symbol"].nunique())
    for other in others:
        fills = found["symbol"].isna() & (other["symbol"].notna() | (found["identifier"] == ""))
        found.loc[fills] = other[fills]
    if (share := found["symbol"].notna().mean()) < MIN_RESOLVED:
        raise InputError(
            f"{matrix.origin}: only {share:.0%} of the features are mouse genes "
            f"({listing(found.loc[found['symbol'].isna(), 'identifier'], 3)} are not); name them by symbol or by "
            "Ensembl or Entrez ID, or set `identifiers: hgnc` if they are human"
        )
    name = found.pop("symbol")
    for part in explained:
        written = part["identifier"]
        if written.str.fullmatch(RODENT_SYMBOL).mean() > 0.5:
            name = name.fillna(written.mask(missing_cells(written)))
    name = name.fillna(found["identifier"].str.replace(rf"^{ENSEMBL}\.\d+$", r"\1", regex=True))
    if genes is not None:  # the nomenclature may be more recent than the table
        found["gene"] = genes.symbols(found["gene"], aliases=False).combine_first(found["gene"])
    return found.assign(name=name).fillna("")


def human_genes(matrix: Matrix, genes: GeneTable, assume_human: bool, are_groups: bool) -> pd.DataFrame:
    """Find each feature's gene. The column that names most genes decides, and other columns fill its gaps."""
    columns = [matrix.labels[name] for name in naming_columns(matrix.labels)]
    explain = partial(_explain, genes=genes, assume_human=assume_human)
    first, *others = explained = sorted(
        (by_member(explain, column) if are_groups else explain(column) for column in columns),
        key=lambda found: -found["gene"].nunique(),
    )
    if not assume_human:
        for column in columns:
            _refuse_another_species(column, matrix.origin, genes, first["gene"].notna().mean())
    found = first
    for other in others:
        if 2 * other["gene"].nunique() >= explained[0]["gene"].nunique():
            fills = (found["gene"].isna() & other["gene"].notna()) | (found["identifier"] == "")
            found.loc[fills] = other[fills]
    if found["gene"].notna().mean() < MIN_RESOLVED:
        strange = (f'"{name}"' for name in found.loc[found["gene"].isna(), "identifier"])
        raise InputError(
            f"{matrix.origin}: only {found['gene'].notna().sum():,} of {len(found):,} features are human genes "
            f"({listing(strange, 3)} are not); name them by symbol or by Ensembl, "
            "Entrez or UniProt ID, give the genes of probes or transcripts as `gene_map`, or set `identifiers: mouse`, "
            "`identifiers: as_is` (your own network) or `identifiers: none`, for the dataset or for this matrix alone"
        )
    # An alias is weak evidence: beside the gene itself, or another alias of it, it is likely something else.
    alias = found["kind"] == "aliases"
    spellings = found.groupby("gene")["identifier"].transform("nunique")
    found.loc[alias & (spellings > 1), "gene"] = None
    return found.assign(gene=found["gene"].fillna(""), kind=found["kind"].where(found["gene"].notna(), ""))


def _explain(written: pd.Series, genes: GeneTable, assume_human: bool) -> pd.DataFrame:
    if written.str.isdigit().mean() < 0.5:
        written = written.map(_serial_as_date)
    found = genes.explain(written).assign(identifier=written)
    unwanted = missing_cells(written) | is_row_numbers(written)
    if not assume_human:
        # Among human genes, as in a xenograft, Actb is the mouse's.
        unwanted |= written.str.fullmatch(RODENT_SYMBOL) & genes.symbols(written).isna()
    found.loc[unwanted, ["gene", "kind"]] = None
    return found


def _serial_as_date(identifier: str) -> str:
    if re.fullmatch(r"\d{5}", identifier) and int(identifier) in SERIAL_DAYS:
        return str(DAY_ZERO + datetime.timedelta(int(identifier)))
    return identifier


def _refuse_another_species(written: pd.Series, origin: str, genes: GeneTable, human_share: float) -> None:
    if human_share >= 0.5 or not looks_like_another_species(written):
        return
    if written.str.fullmatch(OTHER_SPECIES).any() or genes.resolve(written).notna().mean() >= MIN_RESOLVED:
        raise InputError(
            f"{origin}: {listing(written, 3)} look like genes of the mouse or another species; set "
            "`identifiers: mouse`, or `identifiers: as_is` with that species' network and gene sets, or "
            "`assume_human: true` to read symbols as the human genes of the same name"
        )
