"""The commands, and how they end when the input is wrong."""

import sys

import typer

from priortab.cli import check, init, predict, run
from priortab.errors import InputError

app = typer.Typer(
    help="Predict from wide omics tables with prior knowledge, and test whether the prior helped.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(init.init)
app.command()(check.check)
app.command(cls=run.PassOn)(run.run)
app.command()(predict.predict)


def main() -> None:
    try:
        app()
    except InputError as error:
        sys.exit(f"Error: {error}")
