"""A user's table with one edge a row."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from priortab.config.priors import EdgeListConfig
from priortab.data.genes import GeneTable
from priortab.errors import InputError, suggestion
from priortab.io.notation import is_number
from priortab.io.tables import read_table
from priortab.priors.edge_table import EdgeTable
from priortab.sources.gene_names import resolve_genes

WORD = (
    r"gene|protein|node|symbol|interactor|name|id|source|target|from|to|head|tail|tf|regulator|bait|prey"
    r"|drug|disease"
)
HEADING = re.compile(rf"(?:{WORD})+[ab12]?|[ab]|v[12]")
END_PAIRS = [
    *((regulator, "target") for regulator in ("tf", "regulator", "drug")),
    ("bait", "prey"),
    ("from", "to"),
    ("head", "tail"),
]
# Whole-number scores would pass for Entrez IDs.
MEASURE = re.compile(r"\w*(score|weight|confidence)s?|[pq]val(ue)?|padj|fdr")


def read(genes: GeneTable | None, path: Path, **options: Any) -> EdgeTable:
    config, name, found = EdgeListConfig(path=str(path), **options), Path(path).name, EdgeTable()
    table = _table(config)
    first, second = _end_columns(table, config)
    found.account.note("rows", "read", len(table), f'edges from column "{first}" to column "{second}"')
    table = found.keep(table, table[first].notna() & table[second].notna(), "an end is missing")

    ends = pd.concat([table[first], table[second]], ignore_index=True)
    types = pd.Series([config.head_type, config.tail_type]).repeat(len(table)).reset_index(drop=True)
    nodes, is_gene, is_drug = types + ":" + ends, types == "gene", types == "drug"
    nodes[is_gene] = found.genes(ends[is_gene], resolve_genes(ends[is_gene], genes, name))
    found.describe(nodes[is_drug], "name", ends[is_drug])

    relation: str | pd.Series = config.relation
    if column := config.relation_column or _default_relation_column(table, config):
        relation = table[_column(table, column, name)].fillna(config.relation)
    found.link(nodes.iloc[: len(table)], relation, nodes.iloc[len(table) :], config.directed)
    if found.edges.empty:
        raise InputError(f"{name} gives no edge; set `columns` to the two columns that hold the ends")
    return found


def _table(config: EdgeListConfig) -> pd.DataFrame:
    """Read the table. Without a header, the columns are named by their numbers, from 1."""
    rows = _without_dashes(read_table(config.path, False, config.sheet, config.encoding))
    if _starts_with_header(rows, config) if config.header is None else config.header:
        return _without_dashes(read_table(config.path, sheet=config.sheet, encoding=config.encoding))
    return rows.rename(columns=lambda position: str(position + 1))


def _without_dashes(table: pd.DataFrame) -> pd.DataFrame:
    """Treat a dash as a missing value, except in a column of signs."""
    return table.mask((table == "-") & ~(table == "+").any())


def _starts_with_header(rows: pd.DataFrame, config: EdgeListConfig) -> bool:
    top, body = rows.iloc[0], rows.iloc[1:]
    if config.columns and not all(column.isdigit() for column in config.columns):
        return True
    if body.isin(list(top.dropna())).to_numpy().any():  # a heading does not come back as a value
        return False
    return any(
        HEADING.fullmatch(_plain(cell)) or (not is_number(cell) and _all_numbers(body[position]))
        for position, cell in top.dropna().items()
    )


def _end_columns(table: pd.DataFrame, config: EdgeListConfig) -> tuple[str, str]:
    name = Path(config.path).name
    if config.columns:
        return _column(table, config.columns[0], name), _column(table, config.columns[1], name)
    if _is_sif(table, config):
        return "1", "3"
    columns = [column for column in table if _may_hold_ends(table[column], config)]
    if len(columns) > 2 and _counts_rows(table[columns[0]]):
        columns = columns[1:]
    if len(columns) < 2:
        raise InputError(
            f"{name} has fewer than two columns of names; set `columns` to the two that hold the ends"
        )
    plain = {_plain(column): column for column in columns}
    twins = [(key, key[:-1] + {"1": "2", "a": "b"}[key[-1]]) for key in plain if key[1:].endswith(("1", "a"))]
    clear = [*(pair for pair in twins if HEADING.fullmatch(pair[0])), *END_PAIRS]
    # Further right, "source" is where an edge was published, and "rep1" and "rep2" are measurements.
    leading = [pair for pair in [*twins, ("source", "target")] if plain.get(pair[0]) in columns[:2]]
    for first, second in [*clear, *leading]:
        if first in plain and second in plain:
            return plain[first], plain[second]
    return columns[0], columns[1]


def _may_hold_ends(column: pd.Series, config: EdgeListConfig) -> bool:
    heading = _plain(str(column.name))
    if heading == "relation" or column.name == config.relation_column or MEASURE.fullmatch(heading):
        return False
    return not (_all_numbers(column) and column.str.contains(r"\.\d*[1-9]", na=False).any())


def _default_relation_column(table: pd.DataFrame, config: EdgeListConfig) -> str | None:
    if _is_sif(table, config):
        return "2"
    return next((column for column in table if _plain(column) == "relation"), None)


def _is_sif(table: pd.DataFrame, config: EdgeListConfig) -> bool:
    """Test for Cytoscape's simple format: a node, a relation, a node."""
    if ".sif" not in Path(config.path).suffixes:
        return False
    if list(table) != ["1", "2", "3"]:
        raise InputError(f"{Path(config.path).name} is not one edge a line; export it from Cytoscape so")
    return True


def _column(table: pd.DataFrame, column: str, origin: str) -> str:
    if column in table:
        return column
    if column.isdigit() and 1 <= int(column) <= table.shape[1]:
        return table.columns[int(column) - 1]
    raise InputError(f'{origin} has no column "{column}"; {suggestion(column, table)}')


def _counts_rows(column: pd.Series) -> bool:
    """Test whether these are the row numbers that R and pandas write."""
    unnamed = column.name == "column 1"
    return unnamed or any(list(column) == [str(n + start) for n in range(len(column))] for start in (0, 1))


def _all_numbers(column: pd.Series) -> bool:
    values = column.dropna()
    return len(values) > 0 and all(map(is_number, values))


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())
