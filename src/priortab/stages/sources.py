"""The sources of a run: the catalogue with the config's changes."""

import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd

from priortab.errors import InputError, suggestion
from priortab.models.settings import Settings
from priortab.runtime.cache import digest
from priortab.sources.archives import wrong_kind
from priortab.sources.catalogue import Source, catalogue


def all_sources(settings: Settings) -> dict[str, Source]:
    known = catalogue()
    return known | {
        name: known.get(name, Source(name)).overridden(config)
        for name, config in settings.sources.items()
        if name in known or config.path or config.url
    }


def source_of(settings: Settings, name: str) -> Source:
    if name not in (sources := all_sources(settings)):
        raise InputError(
            f'there is no source "{name}". Add it under `sources` with a `url` or a `path`, '
            f"or {suggestion(name, sources)}"
        )
    return sources[name]


def source_path(settings: Settings, name: str) -> str:
    """Return the local file of a source: the user's, an embedded one, or what the `fetch_source` rule makes."""
    return source_of(settings, name).file


def sources_of(settings: Settings, names: Iterable[str]) -> list[Source]:
    """Return the named sources. They hold the names of login variables, never their values."""
    return [source_of(settings, name) for name in sorted(names)]


def downloads(settings: Settings) -> dict[str, str]:
    """Return the source behind each file of the downloads folder."""
    return {Path(source.file).name: name for name, source in all_sources(settings).items() if source.url}


def pending_downloads(settings: Settings) -> str:
    """Return a pattern for the files not yet fetched.

    A file that has landed is whole, so no rule need make it. Then no change of code or environment, and no
    `--forceall`, has Snakemake delete and fetch it again.
    """
    sources = all_sources(settings)
    absent = [file for file, name in downloads(settings).items() if not Path(sources[name].file).exists()]
    return "|".join(map(re.escape, absent)) or "(?!)"


def source_problem(settings: Settings, name: str) -> str | None:
    """Say why a source that the run needs cannot be had, if so."""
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


def describe_sources(sources: Iterable[Source], files: Iterable[str]) -> pd.DataFrame:
    """List the version, origin, checksum and terms of each source's file."""
    rows = []
    for source, file in zip(sources, files, strict=True):
        checksum, origin = digest(file) if Path(file).is_file() else None, source.url or source.path
        rows.append((source.name, source.version, origin, checksum, source.licence, source.citation))
    return pd.DataFrame(rows, columns=["source", "version", "origin", "sha256", "licence", "citation"])
