"""The gene of each probe or transcript, from a GEO platform, a tx2gene table or a GTF file."""

import re
from pathlib import Path

import pandas as pd

from priortab.config.datasets import TableConfig
from priortab.errors import InputError, listing
from priortab.io.account import ProcessingLog
from priortab.io.formats.geo import is_geo, open_soft
from priortab.io.layout import find_table
from priortab.io.matrix import Matrix
from priortab.io.missing import is_missing
from priortab.io.orientation import Genes
from priortab.io.tables import read_cells
from priortab.io.text import open_text
from priortab.paths import locate

# The headings of symbols, and of gene IDs. Of each kind, the best is first.
SYMBOLS = [
    r"((gene|hgnc|mgi).?)?symbols?",
    r"gene.assignment",
    r"ilmn.gene",
    r"(external.|ucsc.ref)?gene.?name",
    r"orf",
]
IDS = [r"entrez.*", r"(ncbi.)?gene.?(stable.)?id", r"locus.?link.*", r"ensembl.?(gene.?)?(id)?", r"gene"]
VERSION = r"^((?:ENS[A-Z]*T|[NX][MR]_)\d+)(?:\.\d+)?(?:\|.*)?$"
SEPARATOR = r"\s*(?:///|[;,|])\s*"
# Affymetrix writes "accession // SYMBOL // ... /// ...", or "accession // RefSeq // its title (SYMBOL), mRNA // ...".
ASSIGNED_SYMBOL = r"(?:^|/// )[^/]+ // ([^/]+?)(?= //|$)"
SYMBOL_IN_TITLE = r"// RefSeq // (?:(?! //).)*\(([^()\s]+)\), "
MIN_LISTED = 0.5
SAMPLED_CELLS = 500


def with_genes(matrix: Matrix, file: TableConfig, genes: Genes | None) -> None:
    """Name the features by their genes, and drop those that have no one gene."""
    written = matrix.labels.iloc[:, 0]
    # A model without genes passes its features' names as the nomenclature. It may take the probes themselves.
    if genes and not genes.protein_coding and genes.explain(written)["gene"].notna().mean() > MIN_LISTED:
        return
    origin, table = Path(file.path).name, read_gene_map(file)
    key, keys, ids = match_features(table, written)
    if (share := ids.notna().mean()) < MIN_LISTED:
        raise InputError(
            f"{origin} lists only {share:.0%} of the features of {matrix.origin} (not "
            f"{listing(written[ids.isna()], 3)}); give the table of its own platform or annotation"
        )
    if not (names := gene_columns(table.drop(columns=key), genes)):
        raise InputError(
            f"{origin} has no column of gene symbols or IDs, only {listing(table, 8)}; give the platform's "
            ".annot file or a table of two columns, the feature and its gene, as `gene_map`, or keep the "
            "features' own IDs with --gene-map none"
        )
    listed = table[names].set_axis(keys)
    listed = listed.mask(listed.map(is_missing).astype(bool), "")
    if listed.index.has_duplicates:  # a line for each gene of a probe
        listed = listed.groupby(level=0).agg(lambda cells: " /// ".join(filter(None, cells.unique())))
    listed = listed.reindex(ids, fill_value="").reset_index(drop=True)
    labels = listed.apply(_one_gene, genes=genes)
    if genes and len(names) == 2:
        labels = _prefer_ids(labels, listed, genes, matrix.account)
    has_any, has_one = ((cells != "").any(axis=1).to_numpy() for cells in (listed, labels))
    matrix.account.note("features", "mapped", int(has_one.sum()), f"to their genes, by {origin}")
    matrix.account.note("features", "dropped", written[~has_any], f"no gene in {origin}")
    matrix.account.note("features", "dropped", written[has_any & ~has_one], f"several genes in {origin}")
    matrix.labels = labels
    matrix.keep_features(has_one)


def match_features(table: pd.DataFrame, features: pd.Series) -> tuple[str, pd.Series, pd.Series]:
    """Find the column that lists most features. Return its name, its keys, and each feature's key or NaN.

    A transcript's version does not count. Nor does letter case, as in GEO, unless it tells two keys apart.
    """
    ids = features.str.replace(VERSION, r"\1", regex=True)
    folded = ids.str.casefold()
    columns = {name: table[name].str.replace(VERSION, r"\1", regex=True) for name in table}
    best = max(columns, key=lambda name: folded.isin(columns[name].str.casefold()).sum())
    keys = columns[best].drop_duplicates()
    by_folded = keys.set_axis(keys.str.casefold())
    by_folded = by_folded[~by_folded.index.duplicated(keep=False)]
    return best, columns[best], ids.where(ids.isin(keys), folded.map(by_folded))


def read_gene_map(file: TableConfig) -> pd.DataFrame:
    """Read a table as text, with "" for empty cells. One without headings gets those of tx2gene."""
    path = Path(locate(file.path))
    if ".gtf" in path.name.lower() and path.is_file():
        return _read_gtf(path, file.encoding)
    if is_geo(path, file.encoding):
        return _read_platform(path, file.encoding)
    grid = find_table(read_cells(path, file.sheet, file.encoding), file.header_row)
    if not any(_is_headed(name, [*SYMBOLS, *IDS]) for name in grid.names):
        grid = grid.without_header(["transcript_id", "gene_id", "gene_name"][: len(grid.names)])
    return _unpacked(grid.texts(range(len(grid.names))))


def gene_columns(table: pd.DataFrame, genes: Genes | None = None) -> list[str]:
    """Return the best column of symbols and the best of IDs, or else any whose values are genes."""
    samples = {name: _sample(table[name]) for name in table}
    # Some platforms hold descriptions under the heading of a symbol.
    usable = [name for name, cells in samples.items() if cells.str.contains(r"\w \w").mean() <= 0.5]
    ranked = (
        [name for pattern in kind for name in usable if _is_headed(name, [pattern])]
        for kind in (SYMBOLS, IDS)
    )
    if (headed := [names[0] for names in ranked if names]) or not genes:
        return headed
    shares = {name: _share_of_genes(samples[name], genes) for name in usable}
    return [name for name in sorted(shares, key=lambda name: -shares[name]) if shares[name] > 0.5][:1]


def _sample(column: pd.Series) -> pd.Series:
    """Return some filled cells from all over a column, whose first rows are often controls."""
    filled = column[~column.isin(["", "---"])]
    return filled.iloc[:: max(len(filled) // SAMPLED_CELLS, 1)]


def _share_of_genes(cells: pd.Series, genes: Genes) -> float:
    """Measure how many cells start with a symbol or an Ensembl ID. Any number might be an Entrez ID."""
    kinds = genes.explain(cells.str.split(SEPARATOR, regex=True).str[0])["kind"]
    return float(kinds.isin(["approved symbols", "previous symbols", "Ensembl IDs"]).mean())


def _members(listed: pd.Series) -> pd.Series:
    """Split each cell into the genes that it lists, indexed by their row."""
    members = listed.str.split(SEPARATOR, regex=True).explode()
    return members[~members.isin(["", "---"])]


def _one_gene(listed: pd.Series, genes: Genes | None) -> pd.Series:
    """Reduce each list of genes to the only one that codes for a protein, or else to ""."""
    is_list = listed.str.contains(SEPARATOR)
    members = _members(listed[is_list])
    is_alone = members.groupby(level=0).transform("nunique") == 1
    is_coding = is_alias = pd.Series(False, members.index)
    if genes:
        found = genes.explain(members)
        is_coding, is_alias = found["gene"].isin(genes.protein_coding), found["kind"] == "aliases"
    fitting = members[is_alone | is_coding].groupby(level=0)
    only_an_alias = (is_alias & ~is_alone)[is_alone | is_coding].groupby(level=0).any()
    return listed.mask(is_list, fitting.first()[(fitting.nunique() == 1) & ~only_an_alias]).fillna("")


def _prefer_ids(
    labels: pd.DataFrame, listed: pd.DataFrame, genes: Genes, account: ProcessingLog
) -> pd.DataFrame:
    """Let IDs overrule symbols, as an old platform's symbol may since have passed to another gene."""
    symbols, ids = labels.columns
    by_symbol, by_id = (genes.explain(labels[name]) for name in (symbols, ids))
    comparable = (by_symbol["kind"] == "approved symbols") & by_id["gene"].notna()
    if (by_symbol["gene"] != by_id["gene"])[comparable].mean() > 0.5:  # they are the table's own numbers
        return labels[[symbols]]
    unresolved = _members(listed.loc[labels[ids] == "", ids])
    has_several = labels.index.isin(unresolved.index[genes.explain(unresolved)["gene"].notna()])
    overruled = by_id["gene"].notna() & by_symbol["gene"].notna() & (by_symbol["gene"] != by_id["gene"])
    changes = labels.loc[overruled, symbols] + " = " + by_id.loc[overruled, "gene"]
    account.note("features", "mapped", changes.unique(), "by their IDs, as the symbols now mean other genes")
    return labels.assign(**{symbols: by_id["gene"].combine_first(labels[symbols]).mask(has_several, "")})


def _is_headed(name: str, patterns: list[str]) -> bool:
    return any(re.fullmatch(pattern, name, re.IGNORECASE) for pattern in patterns)


def _read_platform(path: Path, encoding: str | None) -> pd.DataFrame:
    """Read the IDs and the genes of a GEO platform, or every column if no heading leads to genes."""
    with open_soft(path, encoding) as (_, grid):
        headed = [i for i, name in enumerate(grid.names) if _is_headed(name, [*SYMBOLS, *IDS])]
        if headed and gene_columns(table := _unpacked(grid.texts(sorted({0, *headed})))):
            return table
    with open_soft(path, encoding) as (_, grid):
        return _unpacked(grid.texts(range(len(grid.names))))


def _unpacked(table: pd.DataFrame) -> pd.DataFrame:
    """Give a column of their own to genes that are written inside a record, or as part of the probe's ID."""
    columns = [cells for _, cells in table.items()]  # Clariom S has two named SPOT_ID
    table = table.loc[:, ~table.columns.duplicated()].copy()
    for name in table.filter(regex="(?i)gene.assignment"):
        table[name] = table[name].str.findall(ASSIGNED_SYMBOL).str.join(" /// ")
    if gene_columns(table):
        return table
    # Brainarray names a probe set after its gene, as in 7157_at. Affymetrix's 1000_at stands in no other column.
    stems = columns[0].str.extract(r"^(\d+|ENS[A-Z]*G\d+)_(?:at|st)$", expand=False)
    for cells in columns:
        if ((cells == stems) | stems.str.startswith("ENS", na=False)).mean() > 0.9:
            return table.assign(gene_id=stems.fillna(""))
        if _sample(cells).str.contains("// RefSeq //", regex=False).mean() > 0.1:
            return table.assign(gene_symbol=cells.str.findall(SYMBOL_IN_TITLE).str.join(" /// "))
    return table


def _read_gtf(path: Path, encoding: str | None) -> pd.DataFrame:
    keys, rows = ["transcript_id", "gene_id", "gene_name"], {}
    with open_text(path, encoding) as lines:
        for line in lines:
            if (found := re.search(r'transcript_id "([^"]+)"', line)) and found[1] not in rows:
                attributes = dict(re.findall(r'(\w+) "([^"]*)"', line))
                rows[found[1]] = [attributes.get(key, "") for key in keys]
    if not rows:
        raise InputError(f"{path.name} has no transcript_id; give the GTF file that the index was built from")
    return pd.DataFrame(list(rows.values()), columns=keys)
