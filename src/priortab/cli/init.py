"""`priortab init`: a config for the user's files."""

from pathlib import Path
from typing import Annotated, Any

import typer

from priortab.cli.assignments import assign
from priortab.cli.config_files import CONFIG
from priortab.errors import InputError

SECTIONS = ("matrix", "samples", "responses", "dataset", "experiment")


def init(
    matrix: Annotated[str, typer.Option(metavar="FILE", help="The features, or a folder of count files.")],
    samples: Annotated[str | None, typer.Option(metavar="FILE", help="The sample sheet.")] = None,
    target: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="What to predict. For survival, the time.")
    ] = None,
    event: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="For survival: whether the event happened.")
    ] = None,
    responses: Annotated[
        str | None, typer.Option(metavar="FILE", help="A drug screen, long or wide.")
    ] = None,
    treatments: Annotated[
        str | None, typer.Option(metavar="FILE", help="The drugs' synonyms and targets.")
    ] = None,
    references: Annotated[
        list[str] | None,
        typer.Option(
            "--reference",
            "--references",
            metavar="PATH",
            help="An earlier study of this outcome: a table of effects, a gene list, a saved model, or another "
            "cohort's config. Repeat it for each.",
        ),
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="SECTION.KEY=VALUE",
            help=f"A config key, such as samples.sheet=Clinical or experiment.task=regression. "
            f"The sections are {', '.join(SECTIONS)}.",
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help=f"Replace an existing {CONFIG}.")] = False,
) -> None:
    """Read your files, say what was understood, and write ./config.yaml."""
    if Path(CONFIG).exists() and not force:
        raise InputError(f"{CONFIG} exists already; edit it, or add --force to replace it")
    if not target and (event or not responses):
        raise InputError("nothing says what to predict; add --target COLUMN (for survival, the time column)")
    if treatments and not responses:
        raise InputError("--treatments describes the drugs of a screen; add --responses FILE")
    from priortab.cli.config_text import config_text
    from priortab.stages.proposal import propose
    from priortab.stages.validation import check

    given: dict[str, dict[str, Any]] = {section: {} for section in SECTIONS}
    assign(settings or [], given, "SECTION")
    if references:
        given["experiment"]["references"] = references
    for section, path in (("matrix", matrix), ("samples", samples), ("responses", responses)):
        if path:
            given[section] = {"path": path, **given[section]}
    try:
        files = {key: given[key] for key in ("matrix", "samples", "responses") if given[key]}
        proposal = propose(
            files | given["dataset"], {"target": target, "event": event, **given["experiment"]}, treatments
        )
        check(proposal.config)
    except InputError as error:
        if "`" not in str(error):
            raise
        raise InputError(
            f"{error}\nGive a key to `init` as --set SECTION.KEY=VALUE, where SECTION is one of {', '.join(SECTIONS)}."
        ) from None
    Path(CONFIG).write_text(config_text(proposal.config), encoding="utf-8")
    typer.echo("\n".join(proposal.understood))
    typer.echo(f"Wrote {CONFIG}. Next: `priortab check`, then `priortab run`.")
