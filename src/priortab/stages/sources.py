"""The sources of a run: the catalogue with the config's changes."""

import re
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from priortab.errors import InputError, suggestion
from priortab.models.settings import Settings
from priortab.runtime.cache import digest
from priortab.sources.catalogue import Source, catalogue
from priortab.sources.contents import wrong_kind

if TYPE_CHECKING:
    import pandas as pd


def all_sources(settings: Settings) -> dict[str, Source]:
    known = catalogue()
    return known | {
        name: known.get(name, Source(name)).overridden(given)
        for name, given in settings.sources.items()
        if name in known or given.path or given.url
    }


def source_of(settings: Settings, name: str) -> Source:
    if name not in (sources := all_sources(settings)):
        raise InputError(
            f'there is no source "{name}". Add it under `sources` with a `url` or a `path`, '
            f"or {suggestion(name, sources)}"
        )
    return sources[name]


def source_path(settings: Settings, name: str) -> str:
    """The local file of a source: the user's, an embedded one, or what the `fetch_source` rule makes."""
    return source_of(settings, name).file


def plain_sources(settings: Settings, names: Iterable[str]) -> dict[str, Any]:
    """The named sources as a rule's settings. They hold the names of login variables, never their values."""
    return {name: asdict(source_of(settings, name)) for name in sorted(names)}


def downloads(settings: Settings) -> dict[str, str]:
    """The source behind each file of the downloads folder."""
    return {Path(source.file).name: name for name, source in all_sources(settings).items() if source.url}


def pending_downloads(settings: Settings) -> str:
    """A pattern for the files not yet fetched.

    A file that has landed is whole, so no rule need make it. Then no change of code or environment, and no
    `--forceall`, has Snakemake delete and fetch it again.
    """
    sources = all_sources(settings)
    absent = [file for file, name in downloads(settings).items() if not Path(sources[name].file).exists()]
    return "|".join(map(re.escape, absent)) or "(?!)"


def source_problem(settings: Settings, name: str) -> str | None:
    """Why a source that the run needs cannot be had, if so."""
    source = source_of(settings, name)
    if source.path:
        return file_problem(source.path, f"sources.{name}.path", folder_ok=True)
    if source.url and urlsplit(source.url).username:
        return f"sources.{name}.url holds a login, which would be logged; move it to ~/.netrc"
    if source.lacks_account:
        return f'source "{name}" needs an account at {source.account}; give its file as sources.{name}.path'
    return None


def file_problem(path: str, key: str, folder_ok: bool = False) -> str | None:
    file = Path(path)
    if file.is_dir():
        return None if folder_ok else f"{key}: {path} is a folder; give the path of a file"
    if not file.exists():
        return f"{key}: {path} does not exist; correct the path, which is relative to the working directory"
    problem = wrong_kind(file, file.suffix.lower()) if file.is_file() else None
    return problem and f"{key}: {path} {problem}; replace it with the real file"


def describe_sources(sources: Iterable[Source], files: Iterable[str]) -> "pd.DataFrame":
    """The version, origin, checksum and terms of each source's file."""
    import pandas as pd

    rows = [
        (
            one.name,
            one.version,
            one.url or one.path,
            digest(file) if Path(file).is_file() else None,
            one.licence,
            one.citation,
        )
        for one, file in zip(sources, files, strict=True)
    ]
    return pd.DataFrame(rows, columns=["source", "version", "origin", "sha256", "licence", "citation"])
