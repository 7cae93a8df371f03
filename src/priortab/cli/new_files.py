"""The files that `predict` is given, with a GEO series fetched and each matrix's companions found."""

import re
from pathlib import Path
from typing import Any

import typer


def with_companions(
    matrices: dict[str, dict[str, Any]], sheets: list[dict[str, Any]], target: str | None
) -> dict[str, Any]:
    """`matrices` and `samples`, as a config has them. Of a series' platforms, one with the `target` is preferred."""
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
