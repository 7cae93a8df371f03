"""The gene of each probe or transcript, from a GEO platform, a tx2gene table or a GTF file."""

import re
from pathlib import Path

import pandas as pd

from priortab.config.datasets import TableConfig
from priortab.errors import InputError, listing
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
    r"(external.)?gene.?name",
    r"orf",
]
IDS = [r"entrez.*", r"(ncbi.)?gene.?(stable.)?id", r"locus.?link.*", r"ensembl.?(gene.?)?(id)?", r"gene"]
VERSION = r"^((?:ENS[A-Z]*T|[NX][MR]_)\d+)(?:\.\d+)?(?:\|.*)?$"
SEPARATOR = r"\s*(?:///|[;,|])\s*"
MIN_LISTED = 0.5


def with_genes(matrix: Matrix, file: TableConfig, genes: Genes | None) -> None:
    """Name the features by their genes, and drop those that have no one gene."""
    origin, table = Path(file.path).name, read_gene_map(file)
    written = matrix.labels.iloc[:, 0]
    ids = written.str.replace(VERSION, r"\1", regex=True)
    columns = {name: table[name].str.replace(VERSION, r"\1", regex=True) for name in table}
    key = max(columns, key=lambda name: ids.isin(columns[name]).sum())
    if (share := ids.isin(columns[key]).mean()) < MIN_LISTED:
        raise InputError(
            f"{origin} lists only {share:.0%} of the features of {matrix.origin} (not "
            f"{listing(written[~ids.isin(columns[key])], 3)}); give the table of its own platform or annotation"
        )
    if not (names := gene_columns(table.drop(columns=key))):
        raise InputError(
            f"{origin} has no column of gene symbols or IDs, only {listing(table, 8)}; give the platform's "
            ".annot file or a table of two columns, the feature and its gene, as `gene_map`"
        )
    listed = table[names].set_axis(columns[key])
    listed = listed.mask(listed.map(is_missing).astype(bool), "")
    if listed.index.has_duplicates:  # a line for each gene of a probe
        listed = listed.groupby(level=0).agg(lambda each: " /// ".join(filter(None, each.unique())))
    listed = listed.reindex(ids, fill_value="").reset_index(drop=True)
    labels = listed.apply(_one_gene, genes=genes)
    has_any, has_one = ((each != "").any(axis=1).to_numpy() for each in (listed, labels))
    matrix.account.note("features", "mapped", int(has_one.sum()), f"to their genes, by {origin}")
    matrix.account.note("features", "dropped", written[~has_any], f"no gene in {origin}")
    matrix.account.note("features", "dropped", written[has_any & ~has_one], f"several genes in {origin}")
    matrix.labels = labels
    matrix.keep_features(has_one)


def read_gene_map(file: TableConfig) -> pd.DataFrame:
    """Text, with "" for empty cells. A table without headings gets those of tx2gene."""
    path = Path(locate(file.path))
    if ".gtf" in path.name.lower() and path.is_file():
        return _read_gtf(path, file.encoding)
    if is_geo(path, file.encoding):
        with open_soft(path, file.encoding) as (_, grid):
            wanted = [i for i, name in enumerate(grid.names) if _is_headed(name, [*SYMBOLS, *IDS])]
            table = grid.texts(sorted({0, *wanted}) if wanted else range(len(grid.names)))
    else:
        grid = find_table(read_cells(path, file.sheet, file.encoding), file.header_row)
        if not any(_is_headed(name, [*SYMBOLS, *IDS]) for name in grid.names):
            grid = grid.without_header(["transcript_id", "gene_id", "gene_name"][: len(grid.names)])
        table = grid.texts(range(len(grid.names)))
    table = table.loc[:, ~table.columns.duplicated()]
    for name in table.filter(
        regex="(?i)gene.assignment"
    ):  # "accession // symbol // ... /// accession // ..."
        table[name] = table[name].str.findall(r"(?:^|/// )[^/]+ // ([^/]+?)(?= //|$)").str.join(" /// ")
    return table


def gene_columns(table: pd.DataFrame) -> list[str]:
    """The best column of symbols and the best of IDs. Some platforms hold descriptions under such headings."""
    usable = [name for name in table if (table[name] != "").any() and not _is_prose(table[name])]
    ranked = (
        [name for each in kind for name in usable if _is_headed(name, [each])] for kind in (SYMBOLS, IDS)
    )
    return [names[0] for names in ranked if names]


def _one_gene(listed: pd.Series, genes: Genes | None) -> pd.Series:
    """Where several genes are listed, the one among them that codes for a protein; "" if there is no such one."""
    members = listed[listed.str.contains(SEPARATOR)].str.split(SEPARATOR, regex=True).explode()
    members = members[~members.isin(["", "---"])]
    is_alone = members.groupby(level=0).transform("nunique") == 1
    is_coding = genes.explain(members)["gene"].isin(genes.protein_coding) if genes else False
    fitting = members[is_alone | is_coding].groupby(level=0)
    return listed.mask(listed.str.contains(SEPARATOR), fitting.first()[fitting.nunique() == 1]).fillna("")


def _is_headed(name: str, patterns: list[str]) -> bool:
    return any(re.fullmatch(pattern, name, re.IGNORECASE) for pattern in patterns)


def _is_prose(column: pd.Series) -> bool:
    return bool(column[column != ""].head(500).str.contains(r"\w \w").mean() > 0.5)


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
