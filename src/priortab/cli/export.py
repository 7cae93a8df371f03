"""`priortab export`: a linear model as a table, a workbook and an R script."""

import json
import shlex
import warnings
from pathlib import Path
from typing import Annotated

import typer

from priortab.cli.options import flag, option
from priortab.errors import InputError


def export(
    bundle: Annotated[
        Path, typer.Argument(help="A saved model, such as results/experiments/NAME/models/joint.")
    ],
    output: str | None = option("FOLDER", "By default EXPERIMENT_MODEL_export.", "--output", "-o"),
    workbook_samples: int | None = option("N", "How many samples the workbook holds. By default, 3 to 100."),
    force: bool = flag("--force", "Replace the files of an earlier export."),
) -> None:
    """Write a linear model as a table of coefficients, a workbook with live formulas, and a script in base R."""
    from priortab.prediction.export.folder import export_model
    from priortab.prediction.export.terms import why_not_linear
    from priortab.prediction.saved import load_model

    with warnings.catch_warnings(action="ignore"):  # the export itself says if the model is outdated
        model = load_model(bundle)
    if reason := why_not_linear(model.bundle):
        raise InputError(f"{bundle}: {reason}. {_alternatives(bundle)}")
    folder = Path(output or f"{model.training.config.experiment}_{bundle.resolve().name}_export")
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
        files = export_model(model, folder, workbook_samples, force)
    for warning in caught or []:
        typer.echo(f"Warning: {warning.message}.", err=True)
    typer.echo("\n".join(f"Wrote {file}" for file in files))


def _alternatives(bundle: Path) -> str:
    """Give the commands that export the linear models that are saved beside this one."""
    from priortab.config.experiments import SIGNATURE
    from priortab.config.variants import BUILT_IN_VARIANTS
    from priortab.models.registry import MODELS

    parent = bundle.parent if bundle.name not in ("", "..") else bundle.resolve().parent
    controls = [name for name, keys in BUILT_IN_VARIANTS.items() if "inputs" in keys]
    linear = []
    for path in parent.glob("*/members/*/model.json"):
        other = path.parents[2]
        try:
            is_linear = MODELS[json.loads(path.read_bytes())["model"]].linear
        except (OSError, ValueError, KeyError):
            continue
        if (
            is_linear
            and path.parent.name == other.name
            and other.name not in (bundle.resolve().name, *controls)
        ):
            linear.append(other)
    if not linear:
        return "Run the experiment with joint among its `models` and any `bundles`, or call `result.export` on a study."
    linear.sort(key=lambda other: (other.name != "joint", other.name != SIGNATURE, other.name))
    commands = "".join(f"\n  priortab export {shlex.quote(str(other))}" for other in linear[:4])
    return f"These are linear, and the report has their own scores:{commands}"
