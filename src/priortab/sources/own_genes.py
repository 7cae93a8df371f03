"""Gene identifiers in users' edge lists and gene sets."""

from pathlib import Path

import pandas as pd

from priortab.data.genes import RODENT_SYMBOL, GeneTable
from priortab.errors import InputError, listing

MIN_RESOLVED = 0.5


def refuse_rodent(distinct: pd.Series, origin: str | Path) -> None:
    """Stop where most symbols are spelt as a mouse's, which a change of case would make human."""
    if (rodent := distinct.str.fullmatch(RODENT_SYMBOL)).mean() > 0.5:
        raise InputError(
            f"{origin}: {listing(distinct[rodent], 3)} are spelt like mouse or rat genes; "
            "set `identifiers: as_is` to keep them so, or write them in capitals if they are human"
        )


def resolve_own(written: pd.Series, genes: GeneTable | None, origin: str | Path) -> pd.Series:
    """Approved symbols, or NA. Without `genes`, the identifiers as they are written."""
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
