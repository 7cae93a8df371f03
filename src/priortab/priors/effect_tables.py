"""References from a file: a table of per-gene effects, or a list of genes with or without directions."""

import gzip
import re
from pathlib import Path
from typing import IO, cast

import numpy as np
import pandas as pd
from scipy.special import ndtri

from priortab.data.cohort import Cohort
from priortab.data.features import shown_names
from priortab.data.genes import GeneTable
from priortab.data.mouse import check_species, explain_mouse, species_of
from priortab.errors import InputError, listing, suggestion
from priortab.io.columns import refusal
from priortab.io.notation import decimal_mark, respell
from priortab.io.tables import read_table
from priortab.priors.gene_sets import parse_gmt
from priortab.priors.references import Reference, gene_names

# Headings, in lower case without punctuation.
STATISTIC = r"(moderated|wald|cox)?(t|z|stat|statistic)(score|value|stat|statistic)?"
DIFFERENCE = (
    r"(avg|average|mean)?(log2?(fc|foldchange|ratio|hr|or)|lfc)(?!se$|stderr).*"
    r"|beta|coef(ficient)?|estimate|effect(size)?"
)
RATIO = r"fc|foldchange|hr|hazardratio|or|oddsratio|expcoef"
P_VALUE = r"p|pval(ue)?"
UP = r"up(.?reg.*)?|high(er)?|pos(itive)?|increased?|\+"
DOWN = r"down(.?reg.*)?|dn|low(er)?|neg(ative)?|decreased?|-"
# The values of `higher_in` where the outcome has no classes.
HIGH_RISK, LOW_RISK = "high_risk", "low_risk"
HIGH_VALUES, LOW_VALUES = "high_values", "low_values"
MAX_SIGNATURE_GENES = 1000  # a longer table holds every gene's statistic, and not a signature's weights


def reference_from_file(
    name: str,
    path: str | Path,
    cohort: Cohort,
    genes: GeneTable | None = None,
    column: str | None = None,
    higher_in: str | None = None,
    across_species: bool = False,
) -> Reference:
    """Read a table from limma, DESeq2, edgeR or a supplement, or a GMT file of one set or an up and a down set."""
    if ".gmt" in Path(path).suffixes:
        with gzip.open(path) if Path(path).suffix == ".gz" else Path(path).open("rb") as stream:
            sets = parse_gmt(cast(IO[bytes], stream), path)
        lines = [(gene, gene_set.name.rpartition("_")[2]) for gene_set in sets for gene in gene_set.genes]
        table = pd.DataFrame(lines, columns=["gene", "direction"])
    else:
        table = read_table(path)
        first = pd.Series(table.columns[:1])
        if table.shape[1] == 1 or _as_cohort_genes(first, cohort, None).notna().all():
            # A list may have no heading. If it has one, that is just one more name that is no gene.
            table = read_table(path, header=False)
    return reference_from_table(name, table, cohort, genes, column, higher_in, across_species)


def reference_from_table(
    name: str,
    table: pd.DataFrame,
    cohort: Cohort,
    genes: GeneTable | None = None,
    column: str | None = None,
    higher_in: str | None = None,
    across_species: bool = False,
) -> Reference:
    """Line up a table of effects, or a list of genes, with the cohort's features.

    A positive effect means higher in `higher_in`: by default the positive class, high values or high risk.
    The genes may be in any column, or in the index. `column` names the effects where the headings do not tell.
    """
    if not pd.api.types.is_integer_dtype(table.index):
        table = table.reset_index()
    table, wanted = table.rename(columns=str), gene_names(cohort.features)
    named = {
        heading: _as_cohort_genes(table[heading], cohort, genes)
        for heading in table
        if not _has_fractions(table[heading])
    }
    # Small whole numbers, such as ranks, would pass for Entrez IDs, so text comes first.
    found = {heading: len(set(ids) & set(wanted)) for heading, ids in named.items()}
    key = max(
        found,
        key=lambda heading: (found[heading] > 0 and _numbers(table[heading]) is None, found[heading]),
        default=None,
    )
    if key is None or not found[key]:
        raise InputError(
            f'the reference "{name}" names none of the cohort\'s genes; give it a column of gene symbols'
        )
    check_species(name, table[key], shown_names(cohort.features), across_species)
    values = _effects(name, table.drop(columns=key), column)
    by_gene = (pd.Series(1.0, table.index) if values is None else values).groupby(named[key]).mean()
    effects = by_gene.reindex(wanted).to_numpy(float)
    # A statistic of expression says nothing of the same gene's mutation.
    modality = cohort.features["modality"]
    first_with_genes = modality.iloc[np.argmax(cohort.features["gene"] != "")]
    effects = np.nan_to_num(effects) * (modality == first_with_genes).to_numpy()
    listed = int(np.count_nonzero(by_gene.dropna()))
    if values is None:
        is_listed = wanted.isin(by_gene.index).to_numpy(np.float32)[:, None]
        return Reference(name, is_listed, directed=False, listed=listed)
    columns = np.tile(_class_signs(name, cohort, higher_in), max(len(cohort.treatments), 1))
    weights = np.outer(effects, columns).astype(np.float32) if listed <= MAX_SIGNATURE_GENES else None
    # Squaring favours the clear effects over the many slight ones; the cap keeps one gene from being all.
    cap = np.quantile(np.abs(effects[effects != 0]), 0.99) if effects.any() else 1.0
    effects = np.sign(effects) * np.minimum(np.abs(effects) / cap, 1) ** 2
    return Reference(name, np.outer(effects, columns).astype(np.float32), weights=weights, listed=listed)


def sides_of(cohort: Cohort) -> tuple[str, ...]:
    """Return what `higher_in` may be for a cohort. Of two sides, the positive one is the second."""
    return cohort.classes or ((LOW_RISK, HIGH_RISK) if cohort.task.is_censored else (LOW_VALUES, HIGH_VALUES))


def _effects(name: str, table: pd.DataFrame, column: str | None) -> pd.Series | None:
    """Return signed effects, as near to z statistics as the columns allow, or None for a bare list."""
    if column is not None and column not in table:
        raise InputError(
            f'the reference "{name}" has no column "{column}"; {suggestion(column, table.columns)}'
        )
    table = table if column is None else table[[column]]

    # A likelihood-ratio or F statistic has no sign, and then the fold change must give it.
    if (statistic := _column_headed(STATISTIC, name, table)) is not None and (statistic < 0).any():
        return statistic
    effects = _column_headed(DIFFERENCE, name, table)
    if effects is None and (ratios := _column_headed(RATIO, name, table)) is not None:
        effects = _log_ratios(ratios)
    effects = statistic if effects is None else effects
    if (signs := _directions(table)) is not None and (effects is None or not (effects < 0).any()):
        effects = signs if effects is None else signs * effects
    if effects is None:
        return _effects_by_values(name, table, column)
    p_values = _column_headed(P_VALUE, name, table)
    return effects if p_values is None else -np.sign(effects) * ndtri(p_values.clip(1e-300, 1) / 2)


def _column_headed(pattern: str, name: str, table: pd.DataFrame) -> pd.Series | None:
    """Return the numbers of the column whose heading fits the pattern, if there is one."""
    headings = [
        heading
        for heading in table
        if re.fullmatch(pattern, "".join(_words(heading)))
        and table[heading].astype(str).str.contains(r"\d").any()
    ]
    if not headings:
        return None
    if pattern == P_VALUE:  # a bound, as in "<0.001", is near enough
        return _numbers(table[headings[0]].astype(str).str.lstrip("<>≤≥= ").where(table[headings[0]].notna()))
    if len(headings) > 1:
        raise InputError(
            f'the reference "{name}" has several effects ({listing(headings)}); name one as its `column`'
        )
    return _all_numbers(name, table[headings[0]])


def _effects_by_values(name: str, table: pd.DataFrame, column: str | None) -> pd.Series | None:
    """Return the named `column`, or else the only one with negative numbers, where no heading tells."""
    numbers = {heading: values for heading in table if (values := _numbers(table[heading])) is not None}
    signed = [heading for heading, values in numbers.items() if column or (values < 0).any()]
    if len(signed) > 1 or (column and not signed):
        raise InputError(
            f'the reference "{name}" does not show which of {listing(signed or [column])} holds its effects; '
            "name a column of signed numbers, or of up and down, as its `column`"
        )
    if not signed:
        return None
    effects = _all_numbers(name, table[signed[0]])
    # A ratio's heading may say more, as HR_OS does.
    if column and any(re.fullmatch(f"ratio|fold|{RATIO}", word) for word in _words(column)):
        is_log = (effects < 0).any() or "log" in column.lower()
        return effects if is_log else _log_ratios(effects)
    return effects


def _log_ratios(ratios: pd.Series) -> pd.Series:
    """Take the logarithms of ratios, where a halving is 0.5 or -2. Values between -1 and 0 are logarithms already."""
    if ratios.between(-1, 0, "neither").any():
        return ratios
    return np.sign(ratios) * np.log(ratios.abs().where(ratios != 0))


def _directions(table: pd.DataFrame) -> pd.Series | None:
    """Return 1, -1 or 0 for each row, from the first column whose cells mostly say up or down."""
    for heading in table:
        words = table[heading].astype(str).str.lower()
        signs = words.str.fullmatch(UP).astype(float) - words.str.fullmatch(DOWN)
        if signs.abs().mean() > 0.5:
            return signs
    return None


def _class_signs(name: str, cohort: Cohort, higher_in: str | None) -> np.ndarray:
    classes = [label.casefold() for label in sides_of(cohort)]
    if higher_in is None and len(classes) <= 2:
        return np.ones(1)
    if higher_in is None or higher_in.casefold() not in classes:
        raise InputError(
            f'the reference "{name}" must say in which class a positive effect is higher; '
            f"set its `higher_in` to one of {', '.join(sides_of(cohort))}"
        )
    signs = (np.array(classes) == higher_in.casefold()) - 1 / len(classes)
    return 2 * signs[1:] if len(classes) == 2 else signs


def _as_cohort_genes(ids: pd.Series, cohort: Cohort, genes: GeneTable | None) -> pd.Series:
    """Resolve identifiers to genes, by the cohort's own names or else by the nomenclature."""
    names = gene_names(cohort.features)
    gene_of = dict(zip(cohort.features["feature"], names, strict=True)) | dict(zip(names, names, strict=True))
    found = ids.astype(str).map(gene_of)
    if genes is None:
        return found
    # By letter case alone, a mouse's symbol may find another gene than its orthologue.
    if species_of(ids) == "mouse":
        mouse = explain_mouse(ids.astype(str))
        found = found.combine_first(mouse["gene"].mask(mouse["gene"] == "", mouse["symbol"]))
    return found.combine_first(genes.resolve(ids.astype(str)).set_axis(ids.index))


def _numbers(column: pd.Series) -> pd.Series | None:
    """Return a column's finite numbers, with NaN for its other cells, or None if most are no numbers."""
    values = _parse(column)
    return values.where(np.isfinite(values)) if values.count() > column.count() / 2 else None


def _all_numbers(name: str, column: pd.Series) -> pd.Series:
    """Return a column of effects as numbers. A cell that is neither a number nor missing stops the run."""
    values = _parse(column)
    unread = column[values.isna() & column.astype(str).str.contains(r"\d")]
    if len(unread):
        raise refusal(unread, f'the reference "{name}"', "is not a plain number; write it as in 1.3 or -1.3")
    return values.where(np.isfinite(values))


def _parse(column: pd.Series) -> pd.Series:
    """Read numbers, with negatives as a spreadsheet's accounting format writes them: (1.3) or 1.3-.

    Beside ordinary negatives, brackets must mean something else, so such cells stay unread.
    """
    if pd.api.types.is_numeric_dtype(column):
        return column.astype(float)
    texts = column.astype(str).str.strip().str.replace("[\N{MINUS SIGN}\N{EN DASH}]", "-", regex=True)
    if not texts.str.match(r"-[\d.,]").any():
        texts = texts.str.replace(r"^\((.+)\)$|^(.*\d)-$", r"-\1\2", regex=True)
    if decimal_mark(texts) == ",":
        texts = texts.map(lambda text: respell(text, ","))
    return pd.to_numeric(texts, errors="coerce").astype(float)


def _has_fractions(column: pd.Series) -> bool:
    return (values := _numbers(column)) is not None and bool((values.dropna() % 1).any())


def _words(heading: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", heading.lower())
