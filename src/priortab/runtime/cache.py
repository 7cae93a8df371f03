"""Graphs, embeddings and gene sets are made once for each user, and found again by what they were made from."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_dir

from priortab.paths import OUTDATED, sha256

INDEX = ".files.json"
REMEMBERED_BYTES = 20_000_000  # a smaller file is quicker to read again than to look up


def cache_folder() -> Path:
    """$PRIORTAB_CACHE or the user's cache folder; where that cannot be written, one that ends with this process."""
    folder = Path(os.environ.get("PRIORTAB_CACHE") or user_cache_dir("priortab"))
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else Path(_scratch().name)


@cache
def _scratch() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="priortab-")


def cached(kind: str, inputs: Iterable[str | Path], settings: object, make: Callable[[Path], None]) -> Path:
    """The folder that `make` fills, made only if these files' contents and these settings are new."""
    folder = cache_folder() / kind / digest_of([[digest(path) for path in inputs], settings])
    if _is_whole(folder):
        return folder
    folder.parent.mkdir(exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=folder.parent) as scratch:
        (draft := Path(scratch, "draft")).mkdir()
        make(draft)
        (draft / INDEX).write_text(json.dumps(_sizes(draft)), encoding="utf-8")
        if not _is_whole(folder):  # another process may have made it meanwhile
            shutil.rmtree(folder, ignore_errors=True)
            with suppress(OSError):
                draft.rename(folder)
    return folder


def copy_out(folder: Path, target: str | Path) -> None:
    """A cached folder's files, with today's date, so that what depends on them counts as outdated."""
    Path(target).mkdir(parents=True, exist_ok=True)
    for name in _sizes(folder):
        shutil.copyfile(folder / name, Path(target, name))


def digest(path: str | Path) -> str:
    """The SHA-256 of a file, or a digest of a folder's files, whatever their dates."""
    path = Path(path)
    if path.is_dir():
        files = (file for file in sorted(path.rglob("[!.]*")) if file.is_file() and file.name != OUTDATED)
        return digest_of({file.relative_to(path).as_posix(): digest(file) for file in files})
    state = path.stat()
    if state.st_size < REMEMBERED_BYTES:
        return sha256(path)
    # No program can set back the time of the last change, ctime, as `cp -p` and unzip set back mtime.
    seen = [str(path.resolve()), state.st_ino, state.st_size, state.st_mtime_ns, state.st_ctime_ns]

    def make(folder: Path) -> None:
        (folder / "sha256").write_text(sha256(path))

    return (cached("digests", [], seen, make) / "sha256").read_text()


def digest_of(plain: object) -> str:
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()[:24]


def _sizes(folder: Path) -> dict[str, int]:
    return {file.name: file.stat().st_size for file in folder.glob("[!.]*")}


def _is_whole(folder: Path) -> bool:
    """A cleaner of old files may have taken some."""
    try:
        return json.loads((folder / INDEX).read_bytes()) == _sizes(folder)
    except (OSError, ValueError):
        return False
