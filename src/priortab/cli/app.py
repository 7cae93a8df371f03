"""The commands, and how they end when the input is wrong."""

import sys
from typing import Annotated

import typer

from priortab import __version__
from priortab.cli import check, init, predict, run
from priortab.errors import InputError

app = typer.Typer(
    help="Predict from wide omics tables with prior knowledge, and test whether the prior helped.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"priortab {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version and exit.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    pass


app.command()(init.init)
app.command()(check.check)
app.command(cls=run.PassOn)(run.run)
app.command()(predict.predict)


def main() -> None:
    try:
        app()
    except InputError as error:
        sys.exit(f"Error: {error}")
