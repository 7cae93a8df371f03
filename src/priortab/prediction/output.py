"""A prediction's files. Each lands whole or not at all, and replaces only an earlier prediction."""

import re
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from priortab.data.export import write_tsv
from priortab.errors import InputError
from priortab.evaluation.decisions import hazards
from priortab.evaluation.decisions.outcomes import CALLS, SURVIVAL
from priortab.prediction import explanation
from priortab.prediction.insides import PATHWAY_COLUMNS
from priortab.prediction.scoring import Prediction
from priortab.runtime.files import atomic_write

# Each table's first line, by which an earlier prediction is known. One with a column added is the user's.
HEADERS = {
    "scores": r"subset\tsamples\tmetric\tvalue\tlow\thigh",
    "calibration": r"subset\tclass\tbin\trows\tpredicted\tobserved\tlow\thigh",
    "calls": r"\t".join(["subset", *CALLS]),
    "survival": r"\t".join(["subset", *SURVIVAL]),
    "hazard_ratios": r"\t".join(["subset", *hazards.COLUMNS]),
    "explanations": r"sample(\ttreatment)?(\tclass)?\t" + r"\t".join(explanation.COLUMNS),
    "pathway_activity": r"library\tgene_set\t.+",
    "pathway_explanations": r"sample(\ttreatment)?(\tclass)?\t" + r"\t".join(PATHWAY_COLUMNS),
    "account": r"what\taction\tcount\treason\tnames",
    "predictions": r"sample(\t(treatment|predicted|unit|(probability|called|score)_[^\t]*|score|horizon"
    r"|survival_probability|selectivity|rank|moved_by|observed|event))+\tcoverage\tunusual\tin_training",
}
MAX_HEADER_BYTES = 2**20
OTHER_FORMATS = (".csv", ".xlsx", ".xls", ".parquet", ".h5ad", ".json", ".gz", ".zip")


def output_paths(output: str | Path) -> dict[str, Path]:
    """Return each table's path: new.tsv has new.scores.tsv and the others beside it."""
    path = Path(output)
    return {name: path.parent / f"{path.stem}.{name}.tsv" for name in HEADERS} | {"predictions": path}


def check_output(output: str | Path, inputs: Iterable[str | Path]) -> None:
    """Refuse an output that would replace one of the `inputs`, which are files or folders, or a user's file."""
    inputs = [Path(file) for file in inputs if Path(file).exists()]
    for path in output_paths(output).values():
        for file in inputs:
            if path.resolve().is_relative_to(file.resolve()) or (path.exists() and path.samefile(file)):
                raise InputError(f"writing {path} would change the input {file}; choose another name for -o")
        if path.exists() and not path.is_file():
            raise InputError(
                f"{path} is not an ordinary file; give -o a file's name, such as predictions.tsv"
            )
    _check_replaceable(output)
    if Path(output).suffix.lower() in OTHER_FORMATS:
        raise InputError(
            f"{output}: predictions are written as plain tab-separated text; end the name in .tsv"
        )


def write_prediction(prediction: Prediction, output: str | Path) -> list[Path]:
    """Write the tables and return their paths. An earlier run's scores are removed if this one has none."""
    _check_replaceable(output)
    paths = output_paths(output)
    tables = {name: table for name in paths if (table := getattr(prediction, name)) is not None}
    try:
        with ExitStack() as drafts:  # no file is replaced until all are written
            for name, table in reversed(tables.items()):
                write_tsv(table, drafts.enter_context(atomic_write(paths[name])))
        for name in paths.keys() - tables.keys():
            paths[name].unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{output} cannot be written ({error.strerror}); choose another place") from None
    return [paths[name] for name in reversed(tables)]


def _check_replaceable(output: str | Path) -> None:
    for name, path in output_paths(output).items():
        if not path.is_file():
            continue
        try:
            with path.open("rb") as file:
                header = file.readline(MAX_HEADER_BYTES)
        except OSError as error:
            raise InputError(
                f"{path} cannot be read ({error.strerror}); choose another name for -o"
            ) from None
        if header and not re.fullmatch(HEADERS[name].encode(), header.rstrip(b"\r\n")):
            raise InputError(
                f"{path} exists, and is not as `priortab predict` wrote it; choose another name for -o, or "
                "remove that file"
            )
