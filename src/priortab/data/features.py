"""A matrix's labels as distinct features, each with its gene."""

import datetime
import re

import numpy as np
import pandas as pd

from priortab.data.genes import RODENT_SYMBOL, GeneTable, mangled_date
from priortab.errors import InputError, listing
from priortab.io.account import Account
from priortab.io.matrix import Matrix, merge_columns
from priortab.io.notation import MISSING
from priortab.io.orientation import FEATURE_HEADING, is_row_numbers

MERGE_RULES = {"counts": "sum", "linear": "sum", "cell_counts": "sum", "mutations": "max"}
MIN_RESOLVED = 0.1
MIN_AT_FLOOR = 3  # so many features at a sample's lowest value are undetected ones
# These are counted. The other kinds of match are less sure, so each is listed.
ROUTINE_KINDS = {
    "approved symbols",
    "Ensembl IDs",
    "Entrez IDs",
    "HGNC IDs",
    "UniProt accessions",
    "protein groups",
}
OTHER_SPECIES = r"ENS[A-Z]{3,4}G\d+.*|MGI:\d+"
# The days from 2000 to 2034, as a spreadsheet counts them.
SERIAL_DAYS, DAY_ZERO = range(36_526, 49_310), datetime.date(1899, 12, 30)


def name_features(
    matrix: Matrix, scale: str, identifiers: str, genes: GeneTable | None, assume_human: bool = False
) -> None:
    """Merge repeated features, and replace `matrix.labels` with `name`, `gene`, `identifier` and `kind`."""
    account = matrix.account
    account.note("features", "read", len(matrix.labels), matrix.origin)
    if identifiers == "hgnc":
        assert genes is not None
        found = _genes_of(matrix, genes, assume_human)
    else:
        written = _written(matrix.labels)
        gene = written if identifiers == "as_is" else ""
        found = pd.DataFrame({"identifier": written, "gene": gene, "kind": "plain names"})
    found["name"] = found["gene"].where(found["gene"] != "", found["identifier"])

    nameless = (found["gene"] == "") & found["name"].str.casefold().isin(MISSING) | (found["name"] == "")
    dates = (found["gene"] == "") & (found["name"].map(mangled_date) != "") & (identifiers == "hgnc")
    account.note("features", "dropped", int(nameless.sum()), f"no identifier in {matrix.origin}")
    account.note(
        "features", "dropped", found.loc[dates, "name"], "symbols turned into dates that fit no one gene"
    )
    # GENCODE repeats the genes that X and Y share. Aligners mask the copy on Y, so it holds nothing.
    on_y = matrix.labels.apply(lambda column: column.str.endswith("_PAR_Y")).any(axis=1).to_numpy()
    copies = on_y & found["name"].isin(found["name"][~on_y]) & (scale not in MERGE_RULES)
    account.note("features", "dropped", found.loc[copies, "identifier"], "copies on Y of genes on X")
    unwanted = nameless | dates | copies
    kept = found[~unwanted]
    if identifiers == "hgnc":
        _note_mapping(kept, account)

    rule = MERGE_RULES.get(scale, "mean")
    account.note(
        "features",
        "merged",
        kept.loc[kept["name"].duplicated(), "name"].unique(),
        f"repeated; took the {rule}",
    )
    targets, _ = pd.factorize(found["name"].where(~unwanted))
    if scale == "log" and isinstance(matrix.values, np.ndarray):
        _skip_undetected(matrix.values, targets)
    matrix.values = merge_columns(matrix.values, targets, rule)
    matrix.labels = kept.drop_duplicates("name").reset_index(drop=True)


def _skip_undetected(values: np.ndarray, targets: np.ndarray) -> None:
    """Blank the repeats of a gene that lie at a sample's floor, the log of no reads, where another does not.

    Their mean would be far below the gene's level. Each sample is taken by itself, so it reads the same alone.
    """
    repeats = np.flatnonzero(pd.Series(targets).duplicated(keep=False) & (targets >= 0))
    if not len(repeats):
        return
    floor = np.fmin.reduce(values, axis=1, keepdims=True)
    is_floor = (floor == 0) | ((values == floor).sum(axis=1, keepdims=True) >= MIN_AT_FLOOR)
    block = values[:, repeats]
    highest = pd.DataFrame(block.T).groupby(targets[repeats]).transform("max").to_numpy().T
    values[:, repeats] = np.where(is_floor & (block == floor) & (highest > floor), np.nan, block)


def looks_like_another_species(written: pd.Series) -> bool:
    names = written[written != ""]
    return bool(names.str.fullmatch(f"{RODENT_SYMBOL}|{OTHER_SPECIES}").sum() > len(names) / 2)


def naming_columns(labels: pd.DataFrame) -> list[str]:
    """The columns that could name features. Numbers do only under a gene's heading, or for want of others."""
    distinct = {name: labels[name].nunique() for name in labels}
    varied = [name for name in labels if 4 * distinct[name] >= max(distinct.values())]
    numbers = [name for name in varied if labels[name].str.fullmatch(r"[\d.;]*|NA").all()]
    return [name for name in varied if name not in numbers or FEATURE_HEADING.fullmatch(name)] or varied[:1]


def _written(labels: pd.DataFrame) -> pd.Series:
    return labels[naming_columns(labels)[0]]


def _genes_of(matrix: Matrix, genes: GeneTable, assume_human: bool) -> pd.DataFrame:
    """The column that names most genes decides. Other columns of genes fill its gaps."""
    columns = [matrix.labels[name] for name in naming_columns(matrix.labels)]
    first, *others = explained = sorted(
        (_explain(column, genes, assume_human) for column in columns),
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
            "Entrez or UniProt ID, or set `identifiers: as_is` (your own network) or `identifiers: none`"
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
    unwanted = written.str.casefold().isin(MISSING) | is_row_numbers(written)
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
            "`identifiers: as_is` and give that species' network and gene sets, or set `assume_human: true` "
            "to read symbols as the human genes of the same name"
        )


def _note_mapping(found: pd.DataFrame, account: Account) -> None:
    for kind, group in found[(found["gene"] != "") & (found["gene"] != found["identifier"])].groupby("kind"):
        if kind in ROUTINE_KINDS:
            account.note("features", "mapped", len(group), f"{kind}, to HGNC's approved symbols")
        else:
            account.note("features", "mapped", group["identifier"] + " = " + group["gene"], str(kind))
    unresolved = found.loc[found["gene"] == "", "name"].unique()
    account.note("features", "kept", unresolved, "no one human gene fits, so they keep their names")
