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


def reference_from_file(
    name: str,
    path: str | Path,
    cohort: Cohort,
    genes: GeneTable | None = None,
    column: str | None = None,
    higher_in: str | None = None,
    across_species: bool = False,
) -> Reference:
    """A table, as limma, DESeq2, edgeR or a supplement has it, or a GMT file of one set or an up and a down set."""
    if ".gmt" in Path(path).suffixes:
        with gzip.open(path) if Path(path).suffix == ".gz" else Path(path).open("rb") as stream:
            sets = parse_gmt(cast(IO[bytes], stream), path)
        lines = [(gene, each.name.rpartition("_")[2]) for each in sets for gene in each.genes]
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
    """A positive effect means higher in the class `higher_in` (by default the positive one), value or hazard.

    The genes may be in any column, or in the index. `column` names the effects where the headings do not tell.
    """
    if not pd.api.types.is_integer_dtype(table.index):
        table = table.reset_index()
    table, wanted = table.rename(columns=str), gene_names(cohort.features)
    named = {
        each: _as_cohort_genes(table[each], cohort, genes)
        for each in table
        if not _has_fractions(table[each])
    }
    # Small whole numbers, such as ranks, would pass for Entrez IDs, so text comes first.
    found = {each: len(set(ids) & set(wanted)) for each, ids in named.items()}
    key = max(
        found, key=lambda each: (found[each] > 0 and _numbers(table[each]) is None, found[each]), default=None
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
    effects = (
        np.nan_to_num(effects)
        * (cohort.features["modality"] == cohort.features["modality"].iloc[0]).to_numpy()
    )
    if values is None:
        return Reference(name, wanted.isin(by_gene.index).to_numpy(np.float32)[:, None], directed=False)
    # Squaring favours the clear effects over the many slight ones; the cap keeps one gene from being all.
    cap = np.quantile(np.abs(effects[effects != 0]), 0.99) if effects.any() else 1.0
    effects = np.sign(effects) * np.minimum(np.abs(effects) / cap, 1) ** 2
    columns = np.tile(_class_signs(name, cohort, higher_in), max(len(cohort.treatments), 1))
    return Reference(name, np.outer(effects, columns).astype(np.float32))


def _effects(name: str, table: pd.DataFrame, column: str | None) -> pd.Series | None:
    """Signed, and as near to a z statistic as the columns allow. None for a bare list."""
    if column is not None and column not in table:
        raise InputError(
            f'the reference "{name}" has no column "{column}"; {suggestion(column, table.columns)}'
        )
    table = table if column is None else table[[column]]
    numbers = {each: values for each in table if (values := _numbers(table[each])) is not None}

    def headed(pattern: str) -> pd.Series | None:
        matches = [each for each in numbers if re.fullmatch(pattern, "".join(_words(each)))]
        if len(matches) > 1 and pattern != P_VALUE:
            raise InputError(
                f'the reference "{name}" has several effects ({listing(matches)}); name one as its `column`'
            )
        return numbers[matches[0]] if matches else None

    # A likelihood-ratio or F statistic has no sign, and then the fold change must give it.
    if (statistic := headed(STATISTIC)) is not None and (statistic < 0).any():
        return statistic
    effects = headed(DIFFERENCE)
    if effects is None and (ratios := headed(RATIO)) is not None:
        effects = _log_ratios(ratios)
    effects = statistic if effects is None else effects
    if (signs := _directions(table)) is not None and (effects is None or not (effects < 0).any()):
        effects = signs if effects is None else signs * effects
    if effects is not None:
        p_values = headed(P_VALUE)
        return effects if p_values is None else -np.sign(effects) * ndtri(p_values.clip(1e-300, 1) / 2)
    signed = [each for each, values in numbers.items() if column or (values < 0).any()]
    if len(signed) > 1 or (column and not signed):
        raise InputError(
            f'the reference "{name}" does not show which of {listing(signed or [column])} holds its effects; '
            "name a column of signed numbers, or of up and down, as its `column`"
        )
    # A ratio's heading may say more, as HR_OS does.
    if column and any(re.fullmatch(f"ratio|fold|{RATIO}", word) for word in _words(column)):
        is_log = (numbers[column] < 0).any() or "log" in column.lower()
        return numbers[column] if is_log else _log_ratios(numbers[column])
    return numbers[signed[0]] if signed else None


def _log_ratios(ratios: pd.Series) -> pd.Series:
    """Some write a halving as 0.5, and some as -2. Values between -1 and 0 show that they are logarithms already."""
    if ratios.between(-1, 0, "neither").any():
        return ratios
    return np.sign(ratios) * np.log(ratios.abs().where(ratios != 0))


def _directions(table: pd.DataFrame) -> pd.Series | None:
    """From the first column whose cells mostly say up or down."""
    for each in table:
        words = table[each].astype(str).str.lower()
        signs = words.str.fullmatch(UP).astype(float) - words.str.fullmatch(DOWN)
        if signs.abs().mean() > 0.5:
            return signs
    return None


def _class_signs(name: str, cohort: Cohort, higher_in: str | None) -> np.ndarray:
    classes = [each.casefold() for each in cohort.classes]
    if higher_in is None and len(classes) <= 2:
        return np.ones(1)
    if higher_in is None or higher_in.casefold() not in classes:
        choices = (
            f"one of {', '.join(cohort.classes)}" if classes else "nothing, as this outcome has no classes"
        )
        raise InputError(
            f'the reference "{name}" must say in which class a positive effect is higher; '
            f"set its `higher_in` to {choices}"
        )
    own = (np.array(classes) == higher_in.casefold()) - 1 / len(classes)
    return 2 * own[1:] if len(classes) == 2 else own


def _as_cohort_genes(ids: pd.Series, cohort: Cohort, genes: GeneTable | None) -> pd.Series:
    """As the cohort's own file wrote them, or else by the nomenclature."""
    names = gene_names(cohort.features)
    own = dict(zip(cohort.features["feature"], names, strict=True)) | dict(zip(names, names, strict=True))
    found = ids.astype(str).map(own)
    if genes is None:
        return found
    # By letter case alone, a mouse's symbol may find another gene than its orthologue.
    if species_of(ids) == "mouse":
        mouse = explain_mouse(ids.astype(str))
        found = found.combine_first(mouse["gene"].mask(mouse["gene"] == "", mouse["symbol"]))
    return found.combine_first(genes.resolve(ids.astype(str)).set_axis(ids.index))


def _numbers(column: pd.Series) -> pd.Series | None:
    values = pd.to_numeric(column, errors="coerce").astype(float)
    return values.where(np.isfinite(values)) if values.notna().sum() > column.notna().sum() / 2 else None


def _has_fractions(column: pd.Series) -> bool:
    return (values := _numbers(column)) is not None and bool((values.dropna() % 1).any())


def _words(heading: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", heading.lower())
