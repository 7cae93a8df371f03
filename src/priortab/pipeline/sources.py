"""The sources of a run: the catalogue with the config's changes."""

from priortab.config.settings import Settings
from priortab.errors import InputError, suggestion
from priortab.sources.catalogue import Source, catalogue


def source_of(settings: Settings, name: str) -> Source:
    known, given = catalogue(), settings.sources.get(name)
    if given and (name in known or given.path or given.url):
        return known.get(name, Source(name)).overridden(given)
    if name in known:
        return known[name]
    raise InputError(
        f'there is no source "{name}"; {suggestion(name, known)} '
        f"To add one, set `sources: {{{name}: {{url: ADDRESS}}}}` or `{{path: FILE}}`"
    )


def source_path(settings: Settings, name: str) -> str:
    """The local file of a source: the user's, an embedded one, or what the `fetch_source` rule makes."""
    return source_of(settings, name).file
