"""`priortab run`: Snakemake on the packaged workflow."""

import argparse
import os
import sys
from typing import Any

import typer
from typer.core import TyperCommand

from priortab.cli.config_files import config_files, described, packaged
from priortab.paths import ROOT


class PassOn(TyperCommand):
    """A command that leaves its arguments as they were typed, `--` included."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        super().parse_args(ctx, args if args == ["--help"] else [])
        ctx.args = args
        return args


def run(context: typer.Context) -> None:
    """Run the pipeline on ./config.yaml, or else on the embedded example.

    Results go to ./results. Every argument is passed on to Snakemake: -n shows what would run, and a target
    such as `splits` stops at that stage. A local run shares out all of the host's cores, memory and GPUs,
    unless you say otherwise. The console shows progress, warnings and then the answers; --verbose shows every
    job. `priortab run -h` lists Snakemake's options.
    """
    arguments, files = snakemake_arguments(context.args)
    typer.echo(described(files), err=True)
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *arguments])


def snakemake_arguments(typed: list[str]) -> tuple[list[str], list[str]]:
    """Add the defaults to what was typed. Also return the config files among it."""
    end = typed.index("--") if "--" in typed else len(typed)
    options, targets = [packaged(argument) for argument in typed[:end]], typed[end:]
    parsed = _parse(options)
    files = config_files(parsed.configfile, parsed.directory)
    before = ["--logger", "priortab", "--snakefile", str(ROOT / "Snakefile")]
    after = ["--configfile", *files] if files else []
    if not parsed.profile and parsed.executor == "local" and not parsed.jobs:  # a profile has its limits
        before += ["--cores", "all"]
    # Of a repeated option, Snakemake takes the last.
    return [*before, *options, *after, *targets], files


def _parse(options: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("priortab run", add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", nargs="+", action="extend", default=[])
    parser.add_argument("--directory", "-d", default=".")
    parser.add_argument("--executor", "-e", default="local")
    parser.add_argument("--jobs", "-j")
    parser.add_argument("--profile", "--workflow-profile", default=os.environ.get("SNAKEMAKE_PROFILE"))
    return parser.parse_known_args(options)[0]
