"""A prediction's files. Each lands whole or not at all, and never on an input."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from priortab.data.export import write_tsv
from priortab.errors import InputError
from priortab.prediction.scoring import Prediction

# The tables beside the predictions, and how each begins.
BESIDE = {"scores": b"subset\tsamples\t", "calibration": b"subset\tclass\t", "account": b"what\taction\t"}
OTHER_FORMATS = (".csv", ".xlsx", ".xls", ".parquet", ".h5ad", ".json", ".gz", ".zip")


def output_paths(output: str | Path) -> dict[str, Path]:
    """By table: new.tsv has new.scores.tsv and the others beside it."""
    path = Path(output)
    return {name: path.parent / f"{path.stem}.{name}.tsv" for name in BESIDE} | {"predictions": path}


def check_output(output: str | Path, inputs: Iterable[str | Path]) -> None:
    """`inputs` are files or folders."""
    inputs = [Path(each) for each in inputs if Path(each).exists()]
    for path in output_paths(output).values():
        for each in inputs:
            if path.resolve().is_relative_to(each.resolve()) or (path.exists() and path.samefile(each)):
                raise InputError(f"writing {path} would change the input {each}; choose another name for -o")
        if path.exists() and not path.is_file():
            raise InputError(
                f"{path} is not an ordinary file; give -o a file's name, such as predictions.tsv"
            )
    if Path(output).suffix.lower() in OTHER_FORMATS:
        raise InputError(
            f"{output}: predictions are written as plain tab-separated text; end the name in .tsv"
        )


def write_prediction(prediction: Prediction, output: str | Path) -> list[Path]:
    """The files written. An earlier run's scores are removed if this one has none."""
    paths = output_paths(output)
    tables = {name: table for name in paths if (table := getattr(prediction, name)) is not None}
    try:
        Path(output).parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".priortab-", dir=Path(output).parent) as folder:
            for name, table in tables.items():
                write_tsv(table, Path(folder, name))
            for name, path in paths.items():
                if name in tables:
                    Path(folder, name).replace(path)
                elif path.is_file() and path.read_bytes().startswith(BESIDE[name]):
                    path.unlink()
    except OSError as error:
        raise InputError(f"{output} cannot be written ({error.strerror}); choose another place") from None
    return [paths[name] for name in reversed(tables)]
