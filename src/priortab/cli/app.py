"""The commands, and how they end when the input is wrong."""

import sys
from collections import Counter
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from priortab import __version__
from priortab.cli import check, export, init, neighbours, predict, published, run
from priortab.errors import InputError
from priortab.runtime.garbage import collecting_seldom

app = typer.Typer(
    help="Predict from wide omics tables with prior knowledge, and test whether the prior helped.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


class OptionsOnce(TyperCommand):
    """A command that refuses a second value for an option that takes one, which would replace the first."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, options = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(options).items():
            if count > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                ctx.fail(f"{option.opts[0]} is given {count} times, but takes one value; give it once")
        return super().parse_args(ctx, args)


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


app.command(cls=OptionsOnce)(init.init)
app.command(cls=OptionsOnce)(check.check)
app.command(cls=run.PassOn)(run.run)
app.command(cls=OptionsOnce)(predict.predict)
app.command(cls=OptionsOnce)(export.export)
app.command(cls=OptionsOnce)(neighbours.neighbours)
app.command(cls=OptionsOnce)(published.published)


def main() -> None:
    try:
        with collecting_seldom():
            app()
    except InputError as error:
        sys.exit(f"Error: {error}")
