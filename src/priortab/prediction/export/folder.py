"""The folder of an exported model."""

import shlex
import warnings
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING

from priortab.data.export import write_tsv
from priortab.errors import InputError, listing
from priortab.models.storage import MANIFEST
from priortab.prediction.export.coefficients import coefficient_table
from priortab.prediction.export.description import Notes, describe_arithmetic, describe_model, title
from priortab.prediction.export.formulas import MAX_SAMPLES
from priortab.prediction.export.script import r_script
from priortab.prediction.export.terms import Terms
from priortab.prediction.export.workbook import plan_workbook, write_workbook
from priortab.runtime.files import atomic_write, write_text

if TYPE_CHECKING:
    from priortab.prediction.saved import SavedModel

TABLE, WORKBOOK, SCRIPT, README = FILES = "coefficients.tsv", "model.xlsx", "predict.R", "README.txt"


def export_model(
    model: "SavedModel", folder: Path, workbook_samples: int | None, overwrite: bool
) -> list[Path]:
    """Write a linear model's files, and return those that were written."""
    if workbook_samples is not None and not (
        isinstance(workbook_samples, int) and 0 < workbook_samples <= MAX_SAMPLES
    ):
        raise InputError(
            f"--workbook-samples (`workbook_samples`): give a whole number from 1 to {MAX_SAMPLES:,}"
        )
    terms = Terms.of(model.bundle, model.training, model.rule)
    _check_folder(folder, overwrite)
    slots, reason = plan_workbook(terms, workbook_samples)
    cautions = _cautions(model, terms)
    for text in [*cautions, *([f"there is no workbook, as {reason}"] if reason else [])]:
        warnings.warn(text, stacklevel=3)

    notes = describe_model(terms, model.training.samples, cautions)
    usage, arithmetic = _usage(terms), describe_arithmetic(terms)
    workbook = (
        f"Paste up to {slots} samples, as its first sheet explains."
        if slots
        else f"There is none, as {reason}."
    )
    table = "Every number that the arithmetic below takes. `term` says what each line is."
    readme = [*notes, (WORKBOOK, workbook), *usage, (TABLE, table), *arithmetic]
    try:
        if slots:
            write_workbook(terms, notes, slots, folder / WORKBOOK)
        else:
            (folder / WORKBOOK).unlink(missing_ok=True)  # it would be another model's
        with atomic_write(folder / TABLE) as draft:
            write_tsv(coefficient_table(terms), draft, digits=10)
        write_text(folder / SCRIPT, r_script(terms, [*notes, *usage, *arithmetic]))
        paragraphs = (
            f"{label}\n{fill(text, 100, initial_indent='  ', subsequent_indent='  ')}"
            for label, text in readme
        )
        write_text(folder / README, "\n\n".join([title(terms), *paragraphs]) + "\n")
    except OSError as error:
        raise InputError(f"{folder} cannot be written ({error.strerror}); choose another place") from error
    return [folder / name for name in FILES if slots or name != WORKBOOK]


def _check_folder(folder: Path, overwrite: bool) -> None:
    for parent in (folder.resolve(), *folder.resolve().parents):
        if (parent / MANIFEST).is_file() and (parent / "members").is_dir():
            raise InputError(
                f"{folder} is within a saved model, which other files would damage; name another folder"
            )
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; name a folder, which gets {listing(FILES)}")
    if not overwrite and (taken := [name for name in FILES if (folder / name).exists()]):
        raise InputError(
            f"{folder} holds {listing(taken)} already; name another folder, or add --force (`overwrite`)"
        )


def _cautions(model: "SavedModel", terms: Terms) -> list[str]:
    cautions = [f"this model is outdated: {model.outdated.rstrip('.')}"] if model.outdated else []
    for matrix in terms.matrices:
        if matrix.method == "tmm" and model.training.platforms[matrix.name].normalisation.looks_like is None:
            cautions.append(
                f"the reference of {matrix.name} is one training sample's profile, as an older priortab saved this "
                "model; train it again before you share these files"
            )
    return cautions


def _usage(terms: Terms) -> Notes:
    files = [f"{matrix.name}=new_{matrix.name}.tsv" for matrix in terms.matrices]
    words = ["Rscript", SCRIPT, *(["new_matrix.tsv"] if len(files) == 1 else files)]
    words += ["--samples", "new_samples.tsv"] if terms.covariates else []
    text = f'Run `{shlex.join(words)} -o predictions.tsv` or, in R, source("{SCRIPT}") and call predict_samples().'
    return [(SCRIPT, f"{text} It needs no package.")]
