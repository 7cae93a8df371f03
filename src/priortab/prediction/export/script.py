"""A linear model as one script in base R. Users' text enters it only as escaped strings, and in comments."""

from dataclasses import asdict
from pathlib import Path
from textwrap import fill

import numpy as np

from priortab.data.intensities import MIN_QUANTIFIED, USUALLY
from priortab.data.logged_counts import LOW_COUNT, MIN_LOW_COUNTS, MIN_WHOLENESS
from priortab.data.normalisation import ABUNDANCE_TRIM, RATIO_TRIM
from priortab.data.profiles import CLIP
from priortab.data.scales import MAX_LOG
from priortab.data.single_cells import COUNTS_PER_CELL
from priortab.io.missing import MISSING, MISSING_NUMBER
from priortab.prediction.covariates import MAX_Z
from priortab.prediction.export.description import Notes, title
from priortab.prediction.export.terms import DEFAULTS, MatrixTerms, Terms
from priortab.prediction.scales import MIN_COHORT

CODE = Path(__file__).with_name("predict.R")
PIECE = 32  # values
CONSTANTS = {
    "CLIP": CLIP,
    "RATIO_TRIM": RATIO_TRIM,
    "ABUNDANCE_TRIM": ABUNDANCE_TRIM,
    "COUNTS_PER_CELL": COUNTS_PER_CELL,
    "MIN_QUANTIFIED": MIN_QUANTIFIED,
    "USUALLY": USUALLY,
    "MAX_LOG": MAX_LOG,
    "LOW_COUNT": LOW_COUNT,
    "MIN_LOW_COUNTS": MIN_LOW_COUNTS,
    "MIN_WHOLENESS": MIN_WHOLENESS,
    "MAX_Z": MAX_Z,
    "MIN_COHORT": MIN_COHORT,
    "MIN_COVERAGE": DEFAULTS.min_coverage,
    "MISSING": sorted(MISSING),
    "MISSING_NUMBER": sorted(MISSING_NUMBER),
}


def r_script(terms: Terms, notes: Notes) -> str:
    """Return the script, which is plain ASCII so that it reads the same in every locale."""
    paragraphs = [title(terms), *(f"{label}. {text}" for label, text in notes)]
    header = "\n#\n".join(_comment(text) for text in paragraphs)
    constants = "\n".join(f"{name} <- {r_value(value)}" for name, value in CONSTANTS.items())
    pieces: list[str] = []
    model = r_value(_model(terms), pieces)
    lines = [header, "", CODE.read_text(encoding="ascii"), constants, "", "PIECES <- list()"]
    lines += [f"PIECES[[{number}]] <- {piece}" for number, piece in enumerate(pieces, 1)]
    lines += [f"MODEL <- {model}", "rm(PIECES)", ""]
    lines.append("if (sys.nframe() == 0 && !interactive()) main(commandArgs(trailingOnly = TRUE))\n")
    return "\n".join(lines)


def r_value(value: object, pieces: list[str] | None = None) -> str:
    """Write a value as R code. A dict becomes a list with names, a tuple one without, and a list a vector.

    Rscript parses a statement anew with each line that it reads, so long vectors go to `pieces`, one statement each.
    """
    match value:
        case None:
            return "NULL"
        case bool():
            return str(value).upper()
        case str():
            return f'"{"".join(map(_escaped, value))}"'
        case dict():
            entries = ",\n".join(f"{key} = {r_value(each, pieces)}" for key, each in value.items())
            return f"list(\n{entries}\n)"
        case tuple():
            return f"list({', '.join(r_value(each, pieces) for each in value)})"
        case list() if pieces is not None and len(value) > PIECE:
            first = len(pieces) + 1
            pieces += [r_value(value[start : start + PIECE]) for start in range(0, len(value), PIECE)]
            return f"unlist(PIECES[{first}:{len(pieces)}])"
        case list():
            return f"c({', '.join(map(r_value, value))})" if value else "NULL"
        case np.ndarray():
            vector = f"as.numeric({r_value(value.ravel('F').tolist(), pieces)})"
            return vector if value.ndim == 1 else f"matrix({vector}, {len(value)}, {value.shape[1]})"
        case int() | float():
            return "NA" if np.isnan(value) else repr(value if isinstance(value, int) else float(value))
    raise TypeError(f"{type(value)} has no form in R")


def _escaped(character: str) -> str:
    if character in '"\\':
        return f"\\{character}"
    if " " <= character <= "~":
        return character
    return f"\\U{{{ord(character) or 0xFFFD:x}}}"


def _comment(text: str) -> str:
    plain = "".join(
        each if " " <= each <= "~" else ascii(each)[1:-1] for each in text.replace("\N{MINUS SIGN}", "-")
    )
    return fill(plain, 110, initial_indent="# ", subsequent_indent="# ", break_on_hyphens=False)


def _model(terms: Terms) -> dict[str, object]:
    baseline, potency = terms.rule.baseline, terms.rule.potency
    return {
        "classes": list(terms.task.classes),
        "cutoffs": terms.cutoffs,
        "treatments": terms.treatments,
        "benefit_sign": terms.benefit_sign,
        "unit": terms.config.target_name if terms.config.is_logged else None,
        "is_censored": terms.task.is_censored,
        "is_standardised": terms.is_standardised,
        "baseline": baseline and asdict(baseline),
        "potency": potency and {"typical": np.array(potency.typical, float), "std": potency.std},
        "usual_coverage": terms.usual_coverage,
        "intercept": terms.intercept,
        "covariates": tuple(asdict(covariate) for covariate in terms.covariates),
        "covariate_weights": terms.covariate_weights,
        "matrices": tuple(map(_matrix, terms.matrices)),
    }


def _matrix(matrix: MatrixTerms) -> dict[str, object]:
    features, weighted = matrix.features, matrix.features[: len(matrix.weights)]
    settings = ("name", "scale", "method", "merge_rule", "log_base", "centre", "filler", "min_values")
    return {
        **{key: getattr(matrix, key) for key in settings},
        "distances": list(matrix.distances),
        "features": features["name"].tolist(),
        "weights": matrix.weights,
        **{column: weighted[column].to_numpy() for column in ("mean", "std", "reliance")},
        **{
            column: features[column].to_numpy()
            for column in ("reference", "fill", "quantified")
            if features[column].count()
        },
        "synonyms": matrix.synonyms["synonym"].tolist(),
        "synonym_rows": matrix.synonyms["position"].to_numpy() + 1,
        "first_alias": int((matrix.synonyms["kind"] != "alias").sum()) + 1,
    }
