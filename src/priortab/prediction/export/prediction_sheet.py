"""The workbook's sheet of predictions, which has the columns that `predict` gives."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from xlsxwriter.utility import xl_col_to_name
from xlsxwriter.worksheet import Worksheet

from priortab.prediction.export.formulas import SAMPLE, Steps, for_sample, place, whole, write_formula
from priortab.prediction.export.terms import Terms

Columns = dict[str, tuple[str, str | None]]  # each heading's formula and style


@dataclass(frozen=True)
class Scores:
    """Where the steps hold a sample's results."""

    first_row: int  # the other scores follow it
    coverage: str
    check: str
    pasted_samples: str  # the formula for their number


def write_predictions(
    sheet: Worksheet, terms: Terms, steps: Steps, scores: Scores, settings: dict[str, str]
) -> None:
    """Write a row for each sample, or for each sample and treatment."""
    workbook, tables = steps.workbook, _write_decision_tables(terms, steps)
    by_treatment = []
    for treatment in range(max(len(terms.treatments), 1)):
        named: Columns = {"sample": (steps.sample, None)}
        if terms.treatments:
            named["treatment"] = place(tables["Treatments"], 0, treatment + 1), None
        results = _results(terms, steps, scores.first_row, treatment, tables, settings)
        is_scored = f"ISNUMBER({place(steps.sheet, SAMPLE, scores.first_row)})"
        named |= {name: (f'IF({is_scored},{text},"")', style) for name, (text, style) in results.items()}
        by_treatment.append(named | {"coverage": (scores.coverage, "percent"), "check": (scores.check, None)})

    for column, heading in enumerate(by_treatment[0]):
        workbook.write(sheet, 0, column, heading, "header")
        sheet.set_column(column, column, 70 if heading == "check" else max(len(heading) + 3, 14))
    row = 1
    for slot in range(steps.slots):
        for columns in by_treatment:
            for column, (formula, style) in enumerate(columns.values()):
                text = for_sample(f'IF({steps.sample}="","",{formula})', slot)
                write_formula(sheet, row, column, text, workbook.styles[style or "plain"])
            row += 1
    left_out = (
        f"Only the first {steps.slots} samples are scored here. Paste the others in turn, or use predict.R."
    )
    write_formula(
        sheet,
        row,
        0,
        f'IF({scores.pasted_samples}>{steps.slots},"{left_out}","")',
        workbook.styles["warning"],
    )
    last = len(by_treatment[0]) - 1
    is_flagged = f'=LEFT(${xl_col_to_name(last)}2,2)<>"ok"'
    sheet.conditional_format(
        1, 0, row, last, {"type": "formula", "criteria": is_flagged, "format": workbook.styles["warning"]}
    )
    sheet.freeze_panes(1, 1)
    sheet.repeat_rows(0)


def _write_decision_tables(terms: Terms, steps: Steps) -> dict[str, Worksheet]:
    """Write the cut-offs, the baseline hazard and the treatments, and return their sheets by title."""
    tables = {}
    if terms.task.classes:
        tables["Classes"] = pd.DataFrame({"class": terms.task.classes, "cutoff": terms.cutoffs})
    if baseline := terms.rule.baseline:
        tables["Baseline"] = pd.DataFrame({"time": baseline.times, "baseline_hazard": baseline.hazard})
        tables["Baseline"].loc[0, "mean_risk"] = baseline.centre
    if terms.treatments:
        tables["Treatments"] = pd.DataFrame({"treatment": terms.treatments})
        if potency := terms.rule.potency:
            tables["Treatments"] = tables["Treatments"].assign(
                mean=np.array(potency.typical, float), std=potency.std
            )
    sheets = {title: steps.workbook.add_sheet(title) for title in tables}
    for title, table in tables.items():
        steps.workbook.write_table(sheets[title], table)
    return sheets


def _results(
    terms: Terms,
    steps: Steps,
    first_row: int,
    treatment: int,
    tables: dict[str, Worksheet],
    settings: dict[str, str],
) -> Columns:
    """Return the formulas from `predicted` on, under one treatment."""
    width = len(terms.scored_classes) or 1
    rows = range(first_row + treatment * width, first_row + (treatment + 1) * width)
    scores, own = (
        [place(steps.sheet, SAMPLE, row) for row in rows],
        place(steps.sheet, SAMPLE, rows[0], rows[-1]),
    )
    score = scores[0]
    columns: Columns = {"predicted": (score, "fixed")}
    if terms.task.classes:
        columns = _class_columns(terms, scores, own, tables["Classes"])
    if terms.rule.baseline:
        columns["horizon"] = settings["horizon"], None
        columns["survival_probability"] = (
            _survival(terms, score, settings["horizon"], tables["Baseline"]),
            "fixed",
        )
    if (potency := terms.rule.potency) is not None:
        mean, std = (place(tables["Treatments"], column, treatment + 1) for column in (1, 2))
        is_known = potency.typical[treatment] is not None
        columns["selectivity"] = f"{terms.benefit_sign}*({score}-{mean})/{std}" if is_known else '""', "fixed"
    if terms.treatments and width == 1:
        every = place(steps.sheet, SAMPLE, first_row, first_row + len(terms.treatments) - 1)
        columns["rank"] = f"RANK({score},{every},{int(terms.benefit_sign < 0)})", None
    if not terms.is_standardised:
        return columns

    kept = ("horizon", "predicted") if terms.task.is_censored else ()
    for name, (formula, style) in columns.items():
        if name not in kept:
            columns[name] = f'IF({settings["same_case_mix"]}="yes",{formula},"")', style
    block = whole(steps.sheet, f"$B${rows[0] + 1}:${xl_col_to_name(steps.slots)}${rows[-1] + 1}")
    for name, cell in zip(terms.scored_classes or [""], scores, strict=True):
        relative = f"{cell}-AVERAGE({steps.across(cell)})" + (
            f"-AVERAGE({own})+AVERAGE({block})" if width > 1 else ""
        )
        columns[f"score_{name}" if width > 1 else "score"] = relative, "fixed"
    return columns


def _class_columns(terms: Terms, scores: list[str], own: str, table: Worksheet) -> Columns:
    classes = terms.task.classes
    if terms.scored_classes:
        probabilities = [f"EXP({score}-MAX({own}))/SUMPRODUCT(EXP({own}-MAX({own})))" for score in scores]
        position = f"MATCH(MAX({own}),{own},0)"
    else:
        probabilities = [f"1/(1+EXP({scores[0]}))", f"1/(1+EXP(-{scores[0]}))"]
        position = f"1+({probabilities[1]}>{place(table, 1, 2)})"
    columns: Columns = {"predicted": (f"INDEX({place(table, 0, 1, len(classes))},{position})", None)}
    columns |= {
        f"probability_{name}": (text, "fixed") for name, text in zip(classes, probabilities, strict=True)
    }
    for row, name in enumerate(terms.scored_classes):
        if not np.isnan(terms.cutoffs[row]):
            columns[f"called_{name}"] = f"{probabilities[row]}>{place(table, 1, row + 1)}", None
    return columns


def _survival(terms: Terms, risk: str, horizon: str, table: Worksheet) -> str:
    """Return the formula for the chance of no event by the horizon, which must lie within the baseline's times."""
    assert terms.rule.baseline
    count = len(terms.rule.baseline.times)
    times, hazard = place(table, 0, 1, count), place(table, 1, 1, count)
    knot = f"MIN(MATCH({horizon},{times},1),{count - 1})"
    around = ",".join(f"INDEX({cells},{knot}):INDEX({cells},{knot}+1)" for cells in (hazard, times))
    chance = f"EXP(-FORECAST({horizon},{around})*EXP({risk}-{place(table, 2, 1)}))"
    return f'IF(AND(ISNUMBER({horizon}),{horizon}>=0,{horizon}<=MAX({times})),{chance},"check the horizon")'
