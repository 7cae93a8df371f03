"""A linear model as a workbook whose formulas predict the samples that are pasted into it."""

from pathlib import Path
from typing import Any

import pandas as pd

from priortab.data.workbooks import MAX_COLUMNS, MAX_ROWS, Workbook, new_workbook
from priortab.io.missing import MISSING, MISSING_NUMBER
from priortab.prediction.covariates import MAX_Z
from priortab.prediction.export.coefficients import side_table
from priortab.prediction.export.description import Notes, describe_arithmetic, title
from priortab.prediction.export.formulas import MAX_SAMPLES, Steps, clipped, place, whole, write_formula
from priortab.prediction.export.matrix_sheets import LAST_COLUMN, Checks, MatrixSheets
from priortab.prediction.export.prediction_sheet import Scores, write_predictions
from priortab.prediction.export.terms import DEFAULTS, Terms
from priortab.prediction.scales import MIN_COHORT

# A sample takes a cell for each feature, and a few for each score. More cells than this make a workbook slow.
USUAL_CELLS, MAX_CELLS = 60_000, 5_000_000
MIN_SLOTS, USUAL_SLOTS, CELLS_PER_SCORE = 3, 100, 5
MANY_FEATURES = 2000  # each is searched for among all pasted rows
SHEET_ROWS = 10_000  # of the covariates, which are searched
MEAN, STD, FIRST_WEIGHT = 3, 4, 5  # columns of `side_table`
INPUT_COLOUR, OUTPUT_COLOUR = "#F2C230", "#2E8B57"


def plan_workbook(terms: Terms, samples: int | None) -> tuple[int, str]:
    """Return how many samples the workbook holds, or 0 and the reason why there is none."""
    features, scores = sum(len(matrix.features) for matrix in terms.matrices), len(terms.intercept)
    per_sample = features + CELLS_PER_SCORE * scores
    slots = samples or min(max(USUAL_CELLS // per_sample, MIN_SLOTS), USUAL_SLOTS)
    cells = slots * per_sample + scores * sum(len(matrix.weights) for matrix in terms.matrices)
    if cells > MAX_CELLS or features >= MAX_ROWS - 1 or scores > MAX_COLUMNS - 20:
        return (
            0,
            f"its {cells:,} cells would be too many for a spreadsheet; use predict.R, or export a smaller model",
        )
    if terms.is_standardised and slots < MIN_COHORT:
        return 0, (
            f"it must hold a whole cohort of at least {MIN_COHORT} samples, each with {features:,} features; give your "
            "cohort's size as --workbook-samples (`workbook_samples`), or export the signature"
        )
    return slots, ""


def write_workbook(terms: Terms, notes: Notes, slots: int, path: Path) -> None:
    """Write a workbook that scores up to `slots` samples."""
    with new_workbook(path) as workbook:
        start = workbook.add_sheet("Start")
        has_several = len(terms.matrices) > 1
        data = [workbook.add_sheet(f"Data {each.name}" if has_several else "Data") for each in terms.matrices]
        sheet = workbook.add_sheet("Covariates") if terms.covariates else None
        predictions = workbook.add_sheet("Predictions")
        predictions.set_tab_color(OUTPUT_COLOUR)
        for each in filter(None, [*data, sheet]):
            each.set_tab_color(INPUT_COLOUR)
        settings = _write_start(workbook, start, terms, [*_instructions(terms, data, slots), *notes])

        side, steps = workbook.add_sheet("Terms"), Steps(workbook, workbook.add_sheet("Steps"), slots)
        workbook.write_table(side, side_table(terms))
        pasted_samples = _write_sample_names(steps, data, sheet)
        matrices = [
            MatrixSheets(terms, matrix, pasted, steps).write()
            for matrix, pasted in zip(terms.matrices, data, strict=True)
        ]
        z_scores, stops, doubts, remarks = (
            _covariate_steps(terms, steps, sheet, side) if sheet else ("", [], [], [])
        )
        coverage = steps.add("Coverage", "+".join(matrix.coverage for matrix in matrices) or "1")
        least = terms.usual_coverage * DEFAULTS.min_coverage
        stops += [stop for matrix in matrices for stop in matrix.stops]
        stops.append(
            (f"{coverage}<{least / 2:.9g}", "too few of the model's features have a number; check column A")
        )
        doubts += [doubt for matrix in matrices for doubt in matrix.doubts]
        doubts.append((f"{coverage}<{least:.9g}", "lacks many of the model's features"))
        is_scored, check = _check_steps(steps, stops, doubts, remarks, settings["accept"])

        first = steps.rows
        for number, label in enumerate(terms.weight_columns):
            column = FIRST_WEIGHT + number
            parts = [place(side, column, 1), *(matrix.scores[number] for matrix in matrices)]
            if z_scores:
                parts.append(
                    f"SUMPRODUCT({place(side, column, 2, len(terms.covariate_weights) + 1)},{z_scores})"
                )
            steps.add(label.replace("weight", "Score", 1), f'IF({is_scored},{"+".join(parts)},"")')
        write_predictions(predictions, terms, steps, Scores(first, coverage, check, pasted_samples), settings)


def _instructions(terms: Terms, data: list[Any], slots: int) -> Notes:
    steps = []
    if data:
        sheets = " and ".join(sheet.name for sheet in data)
        steps.append(
            f"In {sheets}, paste your table at A1, as values: features down column A, in any order, and up to {slots} "
            "samples across row 1. To start again, clear the cells; do not delete them."
        )
    if any(len(matrix.features) > MANY_FEATURES for matrix in terms.matrices):
        steps[0] += " With so many features this is slow; predict.R is quicker."
    if terms.covariates:
        steps.append("In Covariates, give a row for each sample, with its name in column A.")
    steps.append(
        "Read Predictions. Its column `check` says why a sample has no prediction, or is not to be trusted."
    )
    return [(f"Step {number}", text) for number, text in enumerate(steps, 1)]


def _write_start(workbook: Workbook, sheet: Any, terms: Terms, notes: Notes) -> dict[str, str]:
    """Write the first sheet, and return the places of its settings."""
    settings: dict[str, tuple[str, object]] = {"accept": ("Score if most samples are unusual", "no")}
    if terms.is_standardised:
        settings["same_case_mix"] = ("The case mix is like training's", "no")
    if baseline := terms.rule.baseline:
        settings["horizon"] = (f"Horizon (at most {baseline.times[-1]:g})", baseline.horizon)
    workbook.write(sheet, 0, 0, title(terms), "title")
    workbook.write_notes(sheet, 2, notes)
    places = {}
    for row, (key, (label, value)) in enumerate(settings.items(), len(notes) + 3):
        workbook.write_notes(sheet, row, [(label, "")])
        workbook.write(sheet, row, 1, value, "input")
        if isinstance(value, str):
            sheet.data_validation(row, 1, row, 1, {"validate": "list", "source": ["no", "yes"]})
        places[key] = place(sheet, 1, row)
    workbook.write_notes(sheet, len(notes) + len(settings) + 4, describe_arithmetic(terms))
    return places


def _write_sample_names(steps: Steps, data: list[Any], covariates: Any) -> str:
    """Head the steps with the first table's samples, and return the formula for how many it has."""
    steps.workbook.write(steps.sheet, 0, 0, "Sample", "header")
    steps.sheet.set_column(0, 0, 42)
    steps.sheet.set_column(1, steps.slots, 12)
    steps.sheet.freeze_panes(1, 1)
    line = whole(data[0], f"$A$1:${LAST_COLUMN}$1") if data else place(covariates, 0, 0, MAX_SAMPLES)
    for slot in range(steps.slots):
        name = f'TRIM(INDEX({line},{slot + 2})&"")'
        write_formula(steps.sheet, 0, slot + 1, name, steps.workbook.styles["formula_header"])
    return f"COUNTA({line})-COUNTA(INDEX({line},1))"


def _covariate_steps(terms: Terms, steps: Steps, sheet: Any, side: Any) -> tuple[str, Checks, Checks, Checks]:
    """Encode the covariates. Return their z-scores' range, and the checks that stop, doubt and only remark."""
    workbook, names = steps.workbook, [covariate.name for covariate in terms.covariates]
    workbook.write_table(sheet, pd.DataFrame(columns=["sample", *names], dtype=object))
    sheet.set_column(0, 0, 20, workbook.styles["text"])
    levels = pd.DataFrame({each.name: pd.Series(each.levels, dtype=object) for each in terms.covariates})
    level_sheet = workbook.add_sheet("Levels")
    workbook.write_table(level_sheet, levels)
    ids, header = place(sheet, 0, 1, SHEET_ROWS), whole(sheet, f"$A$1:${LAST_COLUMN}$1")
    row = steps.add(
        "Row in Covariates", f'1+MATCH(TRUE,EXACT(TRIM({ids}&""),{steps.sample}),0)', is_array=True
    )
    stops: Checks = [(f'{row}=""', "has no row in Covariates")]
    doubts, remarks, values = [], [], []
    for number, covariate in enumerate(terms.covariates):
        column = f"MATCH(TRUE,EXACT(LOWER(TRIM({header})),LOWER({place(level_sheet, number, 0)})),0)"
        column = steps.add(f"Column of {covariate.name}", column, is_array=True)
        cell = f"INDEX({whole(sheet, f'$A:${LAST_COLUMN}')},{row},{column})"
        text = steps.add(f"{covariate.name}, as given", f'LOWER(TRIM({cell}&""))')
        value = f'IF(ISNUMBER({cell}),{cell},"")'
        if covariate.levels:
            known = place(level_sheet, number, 1, len(covariate.levels))
            value = f"MATCH(TRUE,EXACT(LOWER({known}),{text}),0)-1"
        values.append(
            value := steps.add(f"{covariate.name}, as a number", value, is_array=bool(covariate.levels))
        )
        words = ",".join(f'"{word}"' for word in sorted(MISSING if covariate.levels else MISSING_NUMBER))
        stops.append((f'{column}=""', "Covariates lacks a column; see Steps"))
        if not covariate.takes_new_levels:
            is_unknown = f'AND({value}="",SUMPRODUCT(1*EXACT({text},{{{words}}}))=0)'
            stops.append((is_unknown, "a covariate is no number, or none of its Levels; see Steps"))
        if not covariate.levels:
            is_far = (
                f'IF({value}="",FALSE,ABS({value}-({covariate.mean[0]:.9g}))>{MAX_Z * covariate.std:.9g})'
            )
            doubts.append((is_far, "a covariate is far from its training range, as in other units"))
        remarks.append((f'{value}=""', "ok, with the training average for a covariate"))
    first = steps.rows
    for covariate, value in zip(terms.covariates, values, strict=True):
        for position, level in enumerate(covariate.term_levels):
            line = steps.rows - first + 2
            term = f"({value}={position})" if covariate.levels and not covariate.is_ordered else value
            z = clipped(f"({term}-{place(side, MEAN, line)})/{place(side, STD, line)}")
            steps.add(f"z: {covariate.name} {level}".strip(), f'IF({value}="",0,{z})')
    return steps.since(first), stops, doubts, remarks


def _check_steps(
    steps: Steps, stops: Checks, doubts: Checks, remarks: Checks, accept: str
) -> tuple[str, str]:
    """Add the checks. Return references to whether a sample is scored, and to its message."""

    def first_message(checks: Checks) -> str:
        first = steps.rows
        for condition, message in checks:  # a check that cannot be computed counts as failed
            steps.add("Check", f'IF(IFERROR({condition},TRUE),"{message}","")')
        return (
            f'IFERROR(INDEX({steps.since(first)},MATCH("?*",{steps.since(first)},0)),"")' if checks else '""'
        )

    stop = steps.add("Why it cannot be scored", first_message(stops))
    doubt = steps.add("Why it is unusual", first_message(doubts))
    remark = steps.add("Remark", first_message(remarks))
    is_unusual = steps.add("Is unusual", f'IF({stop}="",1*({doubt}<>""),"")')
    is_refused = f'AND({accept}<>"yes",AVERAGE({steps.across(is_unusual)})>0.5)'
    is_scored = steps.add("Is scored", f'IF({stop}="",NOT({is_refused}),FALSE)')
    scored = f'IF({doubt}<>"","unusual: "&{doubt},IF({remark}<>"",{remark},"ok"))'
    unscored = f'IF({stop}<>"",{stop},IF({doubt}<>"",{doubt},"most samples are unusual"))'
    return is_scored, steps.add("Message", f'IF({is_scored},{scored},"not scored: "&{unscored})')
