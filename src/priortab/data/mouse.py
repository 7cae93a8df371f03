"""The mouse's genes, and their one-to-one human orthologues."""

from functools import cache

import numpy as np
import pandas as pd

from priortab.errors import InputError
from priortab.paths import ROOT

ENSEMBL = r"(ENSMUSG\d{11})"
MIN_SHARE = 0.1


@cache
def orthologues() -> pd.DataFrame:
    """Read the table of `symbol`, `entrez`, `ensembl`, and `human`, which is "" with no one-to-one orthologue."""
    path = ROOT / "resources" / "mouse_orthologues.tsv.gz"
    return pd.read_csv(path, sep="\t", comment="#", dtype=str, na_filter=False)


def explain_mouse(ids: pd.Series) -> pd.DataFrame:
    """Find each identifier's mouse `symbol`, human `gene` and `kind`, with NA where it is not known."""
    table, found = orthologues(), pd.DataFrame(np.nan, ids.index, ["symbol", "gene", "kind"], object)
    tiers = [
        ("mouse symbols", "symbol", ids),
        ("mouse Ensembl IDs", "ensembl", ids.str.extract(ENSEMBL, expand=False)),
        ("mouse Entrez IDs", "entrez", ids.str.removesuffix(".0")),
        (
            "mouse symbols",
            "symbol",
            ids.str.replace(".", "-").str.replace(r"^X(?=\d)", "", regex=True),
        ),  # by R
    ]
    for kind, column, keys in tiers:
        rows = table[table[column] != ""].drop_duplicates(column).set_index(column, drop=False)
        fits = (found["kind"].isna() & keys.isin(rows.index)).to_numpy()
        found.loc[fits] = rows.loc[keys[fits], ["symbol", "human"]].assign(kind=kind).to_numpy()
    return found


def mouse_share(ids: pd.Series) -> float:
    """Return the share of identifiers that can only be the mouse's. C3 is the human gene's symbol too."""
    is_shared = ids.isin(orthologues()["human"])
    return float(((explain_mouse(ids)["kind"].notna() & ~is_shared) | ids.str.contains("ENSMUSG")).mean())


def species_of(names: pd.Series) -> str:
    """Return "mouse" for names that are more often the mouse's than human, and otherwise "human"."""
    names = names.dropna().astype(str)
    human = (names.isin(orthologues()["human"]) | names.str.startswith("ENSG")).mean()
    return "mouse" if mouse_share(names) > max(human, MIN_SHARE) else "human"


def check_species(reference: str, theirs: pd.Series, ours: pd.Series, across: bool) -> None:
    """Refuse a reference whose features are another species', unless it may cross."""
    if not across and (one := species_of(theirs)) != (other := species_of(ours)):
        raise InputError(
            f'the reference "{reference}" has {one} genes, and this cohort {other} genes; to match them by '
            "orthology, give it as {path: ..., across_species: true}"
        )
