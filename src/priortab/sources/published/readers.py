"""Readers of published results, in the forms in which their makers host them.

Each takes a file and the entry's member, and returns the genes' weights, indexed by symbol or Entrez ID.
"""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from priortab.config.published import MSIGDB_PREFIX, PublishedResult
from priortab.errors import InputError, suggestion
from priortab.priors.gene_sets import parse_gmt
from priortab.sources.archives import open_data

SIGNS = {"UP": 1.0, "DN": -1.0, "DOWN": -1.0}
PANCANCER_GENES = 8000  # the classifiers' other features are the cancer type and the mutation burden


def read_published(entry: PublishedResult, path: str | Path) -> pd.Series:
    """Return an entry's nonzero weights by gene. A list with no signs has 1 for every gene."""
    try:
        weights = READERS[entry.reader](Path(path), entry.member).astype(float)
    except InputError:
        raise
    except Exception as error:  # pandas and rdata raise many kinds
        raise InputError(
            f'{path} does not hold "{entry.name}" as it was published ({type(error).__name__}: {error}); '
            f"give sources.{entry.source} an unchanged copy, or remove that key to download it"
        ) from error
    weights = weights[weights.index.notna() & weights.notna() & (weights != 0)]
    return weights.set_axis(weights.index.astype(str))


def signed_sets(path: str | Path) -> dict[str, dict[str, float]]:
    """Return the genes of a GMT file's _UP and _DN sets with their signs, by the name that each pair shares."""
    with open_data(path) as stream:
        sets = parse_gmt(stream, path)
    signed: dict[str, dict[str, float]] = {}
    for one in sets:
        stem, _, ending = one.name.upper().rpartition("_")
        if ending in SIGNS:
            signs = signed.setdefault(stem, {})
            for gene in one.genes:
                signs[gene] = signs.get(gene, 0) + SIGNS[ending]
    return signed


def read_sample_list(path: str | Path) -> set[str]:
    """Return the GEO samples and series in one of STARGEO's lists of samples."""
    with open_data(path) as stream:
        cells = stream.read().decode("latin-1").split()
    return {cell for cell in cells if cell.startswith(("GSM", "GSE"))}


def _oncolnc(path: Path, member: str) -> pd.Series:
    """Turn each gene's Cox coefficient and p-value into a z statistic."""
    table = pd.read_csv(path, sep="\t", names=["gene", "coefficient", "p_value"], index_col="gene")
    return -np.sign(table["coefficient"]) * ndtri(table["p_value"].clip(1e-300, 1) / 2)


def _pancancer(path: Path, member: str) -> pd.Series:
    table = pd.read_csv(path, sep="\t", index_col=0)
    return table[table.index < PANCANCER_GENES].set_index("feature")["weight"]


def _genefu(path: Path, member: str) -> pd.Series:
    """Read a signature's column of weights, or one module of a list of them."""
    stored = _r_object(path)
    table, column = (stored[member], "coefficient") if isinstance(stored, dict) else (stored, member)
    weights = table.dropna(subset="EntrezGene.ID").set_index("EntrezGene.ID")[column]
    return weights - 2 if column == "grade" else weights  # the grade, 1 or 3, in which the gene is higher


def _pam50(path: Path, member: str) -> pd.Series:
    stored = _r_object(path)
    centroids = stored["centroids"].to_pandas()
    contrast = centroids[member] - centroids.drop(columns=member).mean(axis=1)
    return contrast.set_axis(stored["centroids.map"].loc[contrast.index, "EntrezGene.ID"])


def _signature_sets(path: Path, member: str) -> pd.Series:
    return pd.read_csv(path, index_col="gene_name")["weight"]


def _hacksig(path: Path, member: str) -> pd.Series:
    """Read one signature. One with no weights is scored by the mean of its genes."""
    table = pd.read_csv(path, index_col=["signature_id", "gene_symbol"])
    return table["gene_weight"].xs(member).fillna(1)


def _tuberculosis(path: Path, member: str) -> pd.Series:
    stored = _r_object(path)[member]
    if not isinstance(stored, dict):
        return pd.Series(1.0, index=stored)
    halves = [
        pd.Series(SIGNS[name.rpartition("_")[2].upper()], index=genes) for name, genes in stored.items()
    ]
    return pd.concat(halves)


def _stargeo(path: Path, member: str) -> pd.Series:
    """Read the z statistics of the random-effects model."""
    columns = ["mygene_entrez", "random_zscore"]
    return pd.read_csv(path, sep="\t", usecols=columns, index_col=columns[0])[columns[1]]


def _msigdb(path: Path, member: str) -> pd.Series:
    if member not in (sets := signed_sets(path)):
        names = [MSIGDB_PREFIX + stem.lower() for stem in sets]
        raise InputError(
            f"references: MSigDB has no set {member}_UP or {member}_DN; {suggestion(MSIGDB_PREFIX + member, names)}"
        )
    return pd.Series(sets[member])


def _r_object(path: Path) -> Any:
    """Return the one object of an .rda file."""
    import rdata

    with warnings.catch_warnings(action="ignore"):  # of text with no declared encoding
        (stored,) = rdata.read_rda(path).values()
    return stored


READERS: dict[str, Callable[[Path, str], pd.Series]] = {
    "oncolnc": _oncolnc,
    "pancancer": _pancancer,
    "genefu": _genefu,
    "pam50": _pam50,
    "signature_sets": _signature_sets,
    "hacksig": _hacksig,
    "tuberculosis": _tuberculosis,
    "stargeo": _stargeo,
    "msigdb": _msigdb,
}
