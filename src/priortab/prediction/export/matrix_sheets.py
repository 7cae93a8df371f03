"""The workbook's sheets for one matrix, from a pasted table to z-scores.

The sheets Model, Values and Z have each feature on the same row. Values, Z and Steps have each sample in the same
column. The formulas use no function that is newer than Excel 2007.
"""

import re
from dataclasses import dataclass
from typing import Any

from xlsxwriter.utility import xl_col_to_name

from priortab.data.features import MIN_AT_FLOOR
from priortab.data.intensities import USUALLY
from priortab.data.logged_counts import BASES, LOW_COUNT, MIN_LOW_COUNTS
from priortab.data.normalisation import ABUNDANCE_TRIM, RATIO_TRIM
from priortab.data.scales import MAX_LOG, UNLOGGED
from priortab.data.single_cells import COUNTS_PER_CELL
from priortab.data.workbooks import MAX_ROWS
from priortab.prediction.export.coefficients import feature_table, weight_headings
from priortab.prediction.export.formulas import (
    MAX_SAMPLES,
    SAMPLE,
    Steps,
    clipped,
    for_sample,
    place,
    whole,
    write_formula,
)
from priortab.prediction.export.terms import MatrixTerms, Terms
from priortab.prediction.scales import MIN_COHORT

MAX_LISTED = 200  # the names of so few features are filled in, to type values beside
MAX_SYNONYMS = 30  # of one gene; Excel nests 64 functions
MAX_LOOKED_UP = 250  # characters; MATCH fails on longer names
ROW = "¶"  # stands for a feature's row number
LAST_COLUMN = xl_col_to_name(MAX_SAMPLES)

Checks = list[tuple[str, str]]  # conditions, each with its message


@dataclass(frozen=True)
class MatrixResults:
    """What one matrix adds to a sample's formulas."""

    scores: list[str]
    coverage: str
    stops: Checks  # under which a sample gets no prediction
    doubts: Checks  # under which it is unusual


class MatrixSheets:
    """Writes one matrix's sheets and steps."""

    def __init__(self, terms: Terms, matrix: MatrixTerms, data: Any, steps: Steps) -> None:
        self.terms, self.matrix, self.data, self.steps, self.workbook = (
            terms,
            matrix,
            data,
            steps,
            steps.workbook,
        )
        self.suffix = f" {matrix.name}" if len(terms.matrices) > 1 else ""
        self.model, self.values, self.z = (
            self.workbook.add_sheet(title + self.suffix) for title in ("Model", "Values", "Z")
        )
        columns = [
            "name",
            *weight_headings(terms),
            "mean",
            "std",
            "reliance",
            "reference",
            "fill",
            "quantified",
        ]
        self.table = feature_table(terms, matrix)[columns].dropna(axis=1, how="all")
        self.columns = [*self.table, "row in Data", "repeated as", "cohort mean", "cohort std"]
        self.pasted, self.names = whole(data, f"$A:${LAST_COLUMN}"), whole(data, "$A:$A")
        self.sample_values = place(self.values, SAMPLE, 1, len(self.table))

    def write(self) -> MatrixResults:
        matrix, weighted = self.matrix, len(self.matrix.weights)
        self._prepare_data()
        self.workbook.write_table(self.model, self.table)
        self._write_lookups()
        header = whole(self.data, f"$B$1:${LAST_COLUMN}$1")
        column = self._step("Column in Data", f'1+MATCH(TRUE,EXACT(TRIM({header}&""),{self.steps.sample}),0)')
        self._fill(self.values, len(self.table), self._raw_value(column))

        has_value = self._has_value(self.sample_values)
        if matrix.method == "intensity":  # an empty cell is a gap, which tells something
            has_value = f"ISNUMBER({self._range('row in Data')})*(COUNT({self.sample_values})>0)"
        if matrix.method == "reference_genes":
            has_value += f"*ISNUMBER({self._range('reference')})"
        count = self._step("Values found", f"SUM(1*{has_value})")
        z = clipped(f"({self._normalised()}-{self._cell('mean')})/{self._cell('std')}")
        if matrix.method != "intensity":
            z = f'IF({self._has_value(self._value)},{z},"")'
        self._fill(self.z, weighted, f'IFERROR({z},"")')

        z_scores = place(self.z, SAMPLE, 1, weighted)
        distance = self._step("Root mean square z", f"SQRT(SUMSQ({z_scores})/COUNT({z_scores}))")
        low, high = matrix.distances
        is_far = f"IF(ISNUMBER({distance}),OR({distance}<{low:.9g},{distance}>{high:.9g}),FALSE)"
        return MatrixResults(
            [f"SUMPRODUCT({self._range(name, weighted)},{z_scores})" for name in weight_headings(self.terms)],
            f"SUMPRODUCT({self._range('reliance', weighted)},1*ISNUMBER({z_scores}))",
            self._stops(header, count),
            [(is_far, "far from the training samples, as on another scale or platform")],
        )

    @property
    def _value(self) -> str:
        return whole(self.values, f"{SAMPLE}{ROW}")

    def _cell(self, column: str) -> str:
        """Refer to a feature's cell in the sheet Model."""
        return whole(self.model, f"${xl_col_to_name(self.columns.index(column))}{ROW}")

    def _range(self, column: str, rows: int | None = None) -> str:
        return place(self.model, self.columns.index(column), 1, rows or len(self.table))

    def _step(self, label: str, formula: str) -> str:
        return self.steps.add(label + (self.suffix and f":{self.suffix}"), formula, is_array=True)

    def _has_value(self, cells: str) -> str:
        filler = self.matrix.filler
        return f"ISNUMBER({cells})" + ("" if filler is None else f"*({cells}<>{filler:g})")

    def _fill(self, sheet: Any, rows: int, formula: str) -> None:
        """Give each of the first features one formula for each sample."""
        self.steps.write_names(sheet, "name")
        by_slot = [for_sample(formula, slot) for slot in range(self.steps.slots)]
        for row, name in enumerate(self.table["name"][:rows], 1):
            self.workbook.write(sheet, row, 0, name)
            for column, text in enumerate(by_slot, 1):
                write_formula(sheet, row, column, text.replace(ROW, str(row + 1)))

    def _prepare_data(self) -> None:
        """Format the names as text, so that SEPT2 and 007 stay as they are when typed or pasted as values."""
        styles = self.workbook.styles
        self.data.set_column(0, 0, 20, styles["text"])
        self.data.set_column(1, self.steps.slots, 12)
        self.data.set_row(0, None, styles["header"])
        self.data.freeze_panes(1, 1)
        self.workbook.write(self.data, 0, 0, "name", "header")
        for row, name in enumerate(self.table["name"] if len(self.table) <= MAX_LISTED else [], 1):
            self.workbook.write(self.data, row, 0, name, "text")

    def _write_lookups(self) -> None:
        """Find each feature's first row in the pasted table, and the name under which it is repeated, if it is."""
        first = self.columns.index("row in Data")
        headings = self.columns[first : None if self.matrix.method == "cohort" else first + 2]
        self.model.set_column(first, len(self.columns), 14)
        for column, heading in enumerate(headings, first):
            self.workbook.write(self.model, 0, column, heading, "header")
        by_ensembl = place(self.model, len(self.columns) + 1, 0)
        if len(self.matrix.synonyms):
            self.workbook.write(self.model, 0, len(self.columns), "Ensembl IDs?", "header")
            test = f'2*COUNTIF({self.names},"ENS*G0*")>COUNTA({self.names})'
            write_formula(self.model, 0, len(self.columns) + 1, test)
        synonyms: dict[int, list[tuple[str, str]]] = {}
        for synonym, kind, position in self.matrix.synonyms.itertuples(index=False):
            synonyms.setdefault(position, []).append((synonym, kind))

        names, found = self.table["name"], self._cell("row in Data")
        # MATCH ignores letter case, and takes * and ? as wildcards.
        needs_exact = names.str.upper().duplicated(keep=False) | (names.str.len() > MAX_LOOKED_UP)
        below = f"INDEX({self.names},{found}+1):INDEX({self.names},{MAX_ROWS})"
        of_cohort = whole(self.values, f"$B{ROW}:${xl_col_to_name(self.steps.slots)}{ROW}")
        for row, (name, is_exact) in enumerate(zip(names, needs_exact, strict=True), 1):
            key, pasted_key = self._cell("name"), f"INDEX({self.names},{found})"
            if re.search(r"[*?~]", name):
                key = pasted_key = f'SUBSTITUTE(SUBSTITUTE(SUBSTITUTE({key},"~","~~"),"*","~*"),"?","~?")'
            lookup = self._lookup(name, key, synonyms.get(row - 1, []), by_ensembl)
            repeat = f'IF({found}="","",IF(ISNUMBER(MATCH({pasted_key},{below},0)),"="&{pasted_key},""))'
            if is_exact:
                listed = place(self.data, 0, 0, min(10 * len(names) + 100_000, MAX_ROWS - 1))
                lookup, repeat = f'IFERROR(MATCH(TRUE,EXACT({listed},{self._cell("name")}),0),"")', '""'
            formulas = [
                lookup,
                repeat,
                f'IFERROR(AVERAGE({of_cohort}),"")',
                f'IFERROR(STDEVP({of_cohort}),"")',
            ]
            for column, formula in enumerate(formulas[: len(headings)], first):
                is_array = is_exact and column == first
                write_formula(self.model, row, column, formula.replace(ROW, str(row + 1)), is_array=is_array)

    def _lookup(self, name: str, key: str, synonyms: list[tuple[str, str]], by_ensembl: str) -> str:
        """Return the formula for a feature's row: that of its name, or else of the first synonym that has one."""

        def first_of(keys: list[str]) -> str:
            return "".join(f"IFERROR(MATCH({each},{self.names},0)," for each in keys) + '""' + ")" * len(keys)

        others = [synonym for synonym, kind in synonyms if kind != "ensembl"][:MAX_SYNONYMS]
        numbers = [text for text in (name, *others) if re.fullmatch(r"[1-9][0-9]{0,14}", text)]
        by_name = first_of([key, *(f'"{synonym}"' for synonym in others), *numbers])
        if not synonyms:
            return by_name
        # The wildcard allows for a version. It is tried second, as it is far slower.
        accessions = [
            f'"{synonym}{end}"' for synonym, kind in synonyms if kind == "ensembl" for end in ("", "*")
        ]
        return f"IF({by_ensembl},{first_of(accessions)},{by_name})"

    def _raw_value(self, column: str) -> str:
        """Return the formula for a sample's value of a feature, with repeated rows merged."""
        row, key = self._cell("row in Data"), self._cell("repeated as")
        cell, cells = f"INDEX({self.pasted},{row},{column})", f"INDEX({self.pasted},0,{column})"
        merged = f"AVERAGEIF({self.names},{key},{cells})"
        if self.matrix.merge_rule == "sum":
            merged += f'*COUNTIFS({self.names},{key},{cells},">=0")'
        elif self.matrix.merge_rule == "max":
            merged = f"SIGN({merged})"
        elif self.matrix.scale == "log" or self.matrix.method == "cohort":
            body = f"INDEX({self.pasted},2,{column}):INDEX({self.pasted},{MAX_ROWS},{column})"
            lowest = self.steps.add(f"Lowest value{self.suffix and ':'}{self.suffix}", f"MIN({body})")
            is_floor = f"OR({lowest}=0,SMALL({body},{MIN_AT_FLOOR})={lowest})"
            floor = self.steps.add(
                "Repeats count above", f"IFERROR(IF({is_floor},{lowest}+1E-9,-1E+99),-1E+99)"
            )
            merged = f'IFERROR(AVERAGEIFS({cells},{self.names},{key},{cells},">"&{floor}),{merged})'
        return (
            f'IF(COUNT({row},{column})<2,"",IF({key}="",IF(ISNUMBER({cell}),{cell},""),IFERROR({merged},"")))'
        )

    def _normalised(self) -> str:
        """Add the normalisation's steps, and return the formula for a normalised value."""
        method, values, value = self.matrix.method, self.sample_values, self._value
        if method == "none":
            return value
        if method == "cohort":
            mean, std = self._cell("cohort mean"), self._cell("cohort std")
            return f"({value}-{mean})/IF({std}>1E-6*ABS({mean}),{std},0)"
        if method == "intensity":
            shift = self._step(
                "Median shift", f'MEDIAN(IFERROR(LN({values})/LN(2)-{self._range("reference")},""))'
            )
            is_gap = f"OR(ISNUMBER({self._cell('row in Data')}),{self._cell('quantified')}<={USUALLY})"
            filled = f"IF(AND({is_gap},ISNUMBER({shift})),{self._cell('fill')},NA())"
            return f"IF(N({value})>0,LOG({value},2)-{shift},{filled})"
        if method == "tmm":
            size = self._tmm_size()
        elif method == "cells":
            size = f"SUM({values})/{COUNTS_PER_CELL}"
        else:
            size = f'AVERAGE(IFERROR(IF(ISNUMBER({values}),{values}/{self._range("reference")},""),""))'
        scaled = f"1+{value}/{self._step('Size', size)}"
        return f"LOG({scaled},2)" if self.matrix.log_base == 2 else f"LN({scaled})"

    def _tmm_size(self) -> str:
        """Add the steps of TMM, and return the formula for the effective library size in millions."""
        values, reference = self.sample_values, self._range("reference")
        total = self._step("Library size", f"SUMPRODUCT({values},1*ISNUMBER({reference}))")
        shared = self._step(
            "Reference's size in these features", f"SUMPRODUCT({reference},1*{self._has_value(values)})"
        )
        # LN fails for a feature with no reads or no value, which leaves it out of each sum.
        ratio, abundance = f"LN({values}/{reference})", f"LN({values}*{reference})"
        count = self._step("TMM: features with reads", f'COUNT(IFERROR({ratio},""))')
        kept = self._trimmed("log ratio", ratio, RATIO_TRIM, count)
        kept += "*" + self._trimmed("log abundance", abundance, ABUNDANCE_TRIM, count)
        weight = f"{kept}/(1/{values}-1/{total}+1/{reference}-1/{shared})"
        mean_ratio = f"SUM(IFERROR({ratio}*{weight},0))/SUM(IFERROR({weight},0))"
        factor = self._step(
            "TMM factor", f"IFERROR(EXP({mean_ratio})*{shared}/{total},1)/{self.matrix.centre!r}"
        )
        return f"{total}*SUM({reference})/{shared}*{factor}/1000000"

    def _trimmed(self, label: str, cells: str, trim: float, count: str) -> str:
        """Return the formula for whether each value outlasts trimming. Ties go together, by their mean rank."""
        cut, bounds = f"INT({count}*{trim})", []
        for end, pick, outward in (("Lowest", "SMALL", -1), ("Highest", "LARGE", 1)):
            edge = self._step(f"TMM: {end.lower()} {label} kept", f'{pick}(IFERROR({cells},""),{cut}+1)')
            beyond = f"{outward}*({cells}-{edge})"
            rank = f"SUM(IFERROR(({beyond}>1E-12)+(ABS({beyond})<=1E-12)/2,0))+0.5"
            is_kept = f"({rank}>={cut}+1)*({rank}<={count}-{cut})"
            bounds.append(
                self._step("TMM: that limit, allowing for ties", f"{edge}+{outward}*1E-12*(2*{is_kept}-1)")
            )
        return f"({cells}>{bounds[0]})*({cells}<{bounds[1]})"

    def _stops(self, header: str, count: str) -> Checks:
        matrix, values = self.matrix, self.sample_values
        samples = f"COUNTA({header})"
        stops = [
            (
                f"ISNUMBER(INDEX({self.pasted},2,{samples}+2))",
                "a column of Data has no name; is its first row shifted?",
            ),
            (
                f"AND({count}>0,{count}<{matrix.min_values:g})",
                "too few features to normalise by; paste them all",
            ),
        ]
        if matrix.scale in UNLOGGED:
            stops.append((f"MIN({values})<0", "has negative values; paste them unlogged"))
        if matrix.scale == "mutations":
            stops.append((f"OR(MIN({values})<0,MAX({values})>1)", "mutations must be 0 or 1"))
        if matrix.method == "cohort":
            measured = f'COUNTIF({self.steps.across(count)},">0")'
            stops += [
                (
                    f"{samples}>{self.steps.slots}",
                    f"this workbook holds {self.steps.slots} samples; use predict.R",
                ),
                (
                    f"AND({count}>0,{measured}<{MIN_COHORT})",
                    f"the cohort needs at least {MIN_COHORT} samples",
                ),
                (
                    f"IFERROR(PERCENTILE({values},0.99)>{MAX_LOG},FALSE)",
                    "not logged; log the values, or use predict.R",
                ),
                (
                    f"OR({','.join(self._are_logged_counts(base) for base in BASES)})",
                    "logged counts, not yet normalised; give predict.R the counts",
                ),
            ]
        return stops

    def _are_logged_counts(self, base: float) -> str:
        """Return the test of whether a sample's lowest values are logarithms of whole numbers, or of halves."""
        name, counts = BASES[base], f"POWER({base!r},{self.sample_values})"
        limit = self._step(
            f"Undoing {name}: the highest count looked at",
            f"MAX({LOW_COUNT},POWER({base!r},SMALL({self.sample_values},MIN({MIN_LOW_COUNTS},COUNT({self.sample_values})))))",
        )
        is_low = f"({counts}>2.25)*({counts}<={limit})*({self.sample_values}<>ROUND({self.sample_values},0))"
        low = self._step(f"Undoing {name}: low counts", f"SUM(IFERROR({is_low},0))")
        whole = self._step(
            f"Undoing {name}: how whole they are", f"ABS(SUM(IFERROR({is_low}*COS(2*PI()*{counts}),0)))"
        )
        return f"IF(ISNUMBER({whole}),{whole}>MAX({low}/2,5*SQRT({low}/2)),FALSE)"
