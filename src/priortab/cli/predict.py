"""`priortab predict`: a saved model's predictions for a new cohort."""
# ruff: noqa: B008  (Typer reads each option from its default)

import re
import warnings
from pathlib import Path
from typing import Annotated, Any

import typer

from priortab.cli.options import assign, flag, kept_values, option, sheet_sections
from priortab.errors import InputError, listing

SHOWN = {
    "scores": "External scores",
    "calls": "Calls at the model's cut-off (ppv and npv: the shares of positive and negative calls that are right)",
    "survival": "Predicted and observed survival to the horizon",
    "hazard_ratios": "Hazard ratios",
}


def predict(
    context: typer.Context,
    model_dir: Annotated[str, typer.Argument(help="A folder such as results/experiments/NAME/models/ridge.")],
    matrix: Annotated[
        list[str],
        typer.Argument(help="The new samples, not normalised, or a GEO series. Several matrices: NAME=FILE."),
    ],
    output: Annotated[str, typer.Option("--output", "-o", metavar="FILE", help="The TSV file to write.")],
    samples: list[str] | None = option(
        "FILE", "A sample sheet, with covariates or labels. Repeat it to join several."
    ),
    keep: list[str] | None = option("COLUMN=VALUE", "Score only the samples with this value."),
    gene_map: str | None = option("FILE", "The genes of probes or transcripts, as for `init`."),
    across_species: bool = flag("--across-species", "Score mice with a model of humans, or the reverse."),
    responses: str | None = option("FILE", "A screen's observed responses, to score against."),
    target: str | None = option("COLUMN", "The labels, if not named as in training."),
    event: str | None = option("COLUMN", "With --target, for survival."),
    scale: list[str] | None = option(
        "[NAME=]SCALE", "counts, linear, intensity, log, cell_counts, mutations or as_is."
    ),
    standardise: bool = flag(
        "--standardise",
        "For another platform or scale: standardise each feature within this cohort. Scores then "
        "depend on the other samples. Needs 20 samples. Calls and probabilities then need --prevalence or a "
        "few labelled samples.",
    ),
    ranks: bool = flag(
        "--ranks",
        "For one or more samples from another platform or scale: score each alone, by the ranks of its own "
        "values. Calls and probabilities then need a few labelled samples.",
    ),
    prevalence: list[str] | None = option(
        "[CLASS=]SHARE",
        "With --standardise: the share of positives, or with the event by the horizon. `training` states "
        "that the case mix is like training's.",
    ),
    mean_outcome: float | None = option(
        None, "With --standardise, for regression: this cohort's mean outcome."
    ),
    absent_features: str | None = option("missing|zero", "`zero` if the matrix lists only what was found."),
    accept: list[str] | None = option("KIND", "Go on despite a finding of this kind."),
    min_coverage: float | None = option(
        None, "The least share of what the model relies on that must have values (0.8)."
    ),
    tolerance: float | None = option(None, "How many times further from training a cohort may lie (1.75)."),
    panel: str | None = option("FILE", "For a MAF: the genes that were sequenced, or `training` for all."),
    horizon: float | None = option(
        "TIME", "Give the probability of surviving to this time (the experiment's)."
    ),
    explain: bool = flag("--explain", "Say which genes, and sTabNet's pathways, moved each prediction."),
    top_genes: int | None = option("N", "How many genes an explanation names (10)."),
    pathways: list[str] | None = option(
        "NAME|FILE", "Also score these gene sets: hallmark, go, reactome or a GMT file."
    ),
    settings: list[str] | None = option(
        "FILE.KEY=VALUE",
        "How to read a file, such as matrix.samples_in=rows or samples.sheet=Clinical.",
        "--set",
    ),
) -> None:
    """Score a new cohort with a saved model. With labels, also report how well the model does."""
    from priortab.config.predictions import NewFiles, PredictOptions
    from priortab.config.section import validated
    from priortab.paths import locate
    from priortab.prediction.output import check_output, write_prediction
    from priortab.prediction.saved import load_model

    if event and not target:
        raise InputError("--event needs the column of times too; add --target COLUMN")
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # the prediction repeats them
        model = load_model(model_dir)
    first = next(iter(model.training.platforms))
    matrices = {name: {"path": path} for name, path in _named(matrix, first).items()}
    tables, sheets = {"responses": {"path": responses}} if responses else {}, sheet_sections(samples or [])
    sections = {
        "matrix": matrices.get(first) or next(iter(matrices.values())),
        **matrices,
        **tables,
        **sheets,
    }
    scales = [f"{name}.scale={value}" for name, value in _named(scale or [], "matrix").items()]
    assign(
        [*scales, *([f"matrix.gene_map={gene_map}"] if gene_map else []), *(settings or [])], sections, "FILE"
    )
    cohort = _with_companions(matrices, list(sheets.values()), target) | {"keep": kept_values(keep or [])}
    # The other options are named as in a config.
    options = {key: value for key, value in context.params.items() if key in PredictOptions.model_fields}
    options |= {
        "prevalence": _shares(prevalence or []),
        "target": {"time": target, "event": event} if event else target,
    }
    files = validated(
        NewFiles, cohort | tables | {key: value for key, value in options.items() if value is not None}
    )
    inputs = [locate(path) for path in files.paths.values()]
    for path in inputs:
        if not Path(path).exists():
            raise InputError(f"{path} does not exist; correct the path, which is relative to {Path.cwd()}")
    check_output(output, [model_dir, *inputs])

    typer.echo(f"Model: {model}")
    prediction = model.score_files(files)
    written = write_prediction(prediction, output)
    for text in prediction.warnings:
        typer.echo(f"Warning: {text}.", err=True)
    if model.limitation:
        typer.echo(f"Note: {model.limitation}.", err=True)
    for name, title in SHOWN.items():
        if (table := getattr(prediction, name)) is not None and len(table):
            typer.echo(f"{title}, with 95% intervals:")
            typer.echo(table.to_string(index=False, float_format="{:.3f}".format, na_rep="NA"))
    scored = prediction.account.query("what == 'samples' and action == 'kept'")["count"].iloc[-1]
    typer.echo(f"Samples scored: {scored:,}. Wrote {listing(written, 10)}.")


def _with_companions(
    matrices: dict[str, dict[str, Any]], sheets: list[dict[str, Any]], target: str | None
) -> dict[str, Any]:
    """Fetch any GEO series, find each matrix's companion files, and return a config's `matrices` and `samples`."""
    from priortab.data.companions import add_companions

    entry: dict[str, Any] = {"matrices": {}, "samples": sheets[0] if len(sheets) == 1 else sheets or None}
    for name, keys in matrices.items():
        if re.fullmatch(r"(?i)GSE\d+(-GPL\d+)?", keys["path"]) and not Path(keys["path"]).exists():
            from priortab.sources.geo import fetch_series

            series = fetch_series(keys.pop("path"), target)
            typer.echo("\n".join(series.lines))
            files = series.with_own({"matrix": keys, "samples": entry["samples"]})
            keys, entry["samples"] = files["matrix"], files["samples"]
        entry["matrices"][name] = keys
    for line in add_companions(entry):
        typer.echo(line)
    return entry


def _shares(arguments: list[str]) -> str | dict[str, str] | None:
    """Read one value by itself, or CLASS=SHARE pairs."""
    if len(arguments) == 1 and "=" not in arguments[0]:
        return arguments[0]
    return {name: share for name, _, share in (argument.rpartition("=") for argument in arguments)} or None


def _named(arguments: list[str], default: str) -> dict[str, str]:
    """Read NAME=VALUE pairs. A value by itself, or a file with = in its name, goes under `default`."""
    named: dict[str, str] = {}
    for argument in arguments:
        pair = None if Path(argument).exists() else re.fullmatch(r"([\w-]+)=(.+)", argument)
        name, value = pair.groups() if pair else (default, argument)
        if name in named:
            raise InputError(
                f'{named[name]} and {value} are both given for "{name}"; write each as NAME={value}'
            )
        named[name] = value
    return named
