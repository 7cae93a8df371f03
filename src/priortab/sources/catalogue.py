"""The catalogue of sources: where each file comes from, and where it lies."""

import hashlib
import os
import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import yaml

from priortab.config.priors import SourceConfig
from priortab.config.published import published_files
from priortab.paths import ROOT, locate

DOWNLOADS = "resources/downloads"
# Readers tell formats apart by these endings, so a download keeps its own.
SUFFIX = re.compile(r"(\.(csv|tsv|txt|obo|gaf|hpoa|gmt|rda|xml|xlsx|parquet|h5|h5ad|tar|tgz|gz|zip))+$")


@dataclass(frozen=True)
class Source:
    name: str
    title: str = ""  # what a paper would call it
    version: str = "given in the config"
    licence: str = ""
    citation: str = ""
    path: str | None = None
    url: str | None = None
    sha256: str | None = None
    changes_in_place: bool = False  # whether another checksum is only warned of
    suffix: str = ""  # for an address that shows none
    mentions: str = ""  # text near the top of the real file
    account: str | None = None  # where to apply for access
    login: tuple[str, ...] = ()  # the environment variables that hold a user name and a password

    @property
    def file(self) -> str:
        """The local file. A download is named after its address and checksum, so changing them fetches it."""
        if self.path:
            return self.path
        pinned = None if self.changes_in_place else self.sha256
        digest = hashlib.sha256(f"{self.url} {pinned}".encode()).hexdigest()[:8]
        return f"{DOWNLOADS}/{self.name}-{digest}{self._ending}"

    @property
    def _ending(self) -> str:
        shown = SUFFIX.search(urlsplit(self.url or "").path.lower())
        return shown[0] if shown else self.suffix

    @property
    def credentials(self) -> tuple[str, str] | None:
        values = [os.environ.get(variable, "") for variable in self.login]
        return (values[0], values[1]) if values and all(values) else None

    @property
    def lacks_account(self) -> bool:
        return bool(self.account) and not self.credentials and not Path(self.file).exists()

    def overridden(self, config: SourceConfig) -> "Source":
        """Apply the user's keys. Another address or file loses the catalogue's version and checksum."""
        if not (config.path or config.url):
            return replace(self, sha256=config.sha256, changes_in_place=False) if config.sha256 else self
        return replace(
            self,
            version=Source.version,
            path=locate(config.path) if config.path else None,
            url=None if config.path else config.url,
            sha256=None if config.path else config.sha256,
            changes_in_place=False,
            suffix=self._ending,
            account=None,
        )


@cache
def catalogue() -> dict[str, Source]:
    """Read resources/sources.yaml, and add the files of the published results."""
    entries = yaml.safe_load((ROOT / "resources" / "sources.yaml").read_text(encoding="utf-8"))
    for entry in entries.values():
        entry["login"] = tuple(entry.get("login", ()))
        if "path" in entry:
            entry["path"] = str(ROOT / entry["path"])
    return {name: Source(name, **entry) for name, entry in (entries | published_files()).items()}
