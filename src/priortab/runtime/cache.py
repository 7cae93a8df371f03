"""The user's cache: graphs, embeddings and gene sets are made once, and found again by what they were made from."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import xxhash
from platformdirs import user_cache_dir

from priortab.paths import OUTDATED
from priortab.progress import log as console
from priortab.runtime.files import atomic_write, checksum, sha256

INDEX = ".xxh3.json"  # its name is part of each key, so that other checksums get other folders
REMEMBERED_BYTES = 20_000_000  # a smaller file is quicker to read again than to look up


def cache_path(kind: str, name: str, is_usable: Callable[[Path], bool] = Path.exists) -> Path:
    """Return where an entry is, or else where it can be written.

    A cache that cannot be written is still read. What it lacks goes to a folder that ends with this process.
    """
    path = Path(os.environ.get("PRIORTAB_CACHE") or user_cache_dir("priortab"), kind, name)
    with suppress(OSError):
        if is_usable(path):
            return path
        path.parent.mkdir(parents=True, exist_ok=True)
        if os.access(path.parent, os.W_OK) and (not path.exists() or os.access(path, os.W_OK)):
            return path
    return Path(_scratch().name, kind, name)


@cache
def _scratch() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="priortab-")


def cached(kind: str, inputs: Iterable[str | Path], settings: object, make: Callable[[Path], None]) -> Path:
    """Return the folder that `make` fills. It is made only for new contents or settings, or if it was damaged."""
    is_intact = cache(_is_intact)
    folder = cache_path(kind, digest_of([[digest(path) for path in inputs], settings, INDEX]), is_intact)
    if is_intact(folder):
        return folder
    if folder.exists() and not _is_intact(folder):
        console.warning("Warning: %s is damaged, and is made again.", folder)
        shutil.rmtree(folder, ignore_errors=True)
    try:
        with atomic_write(folder) as draft:
            draft.mkdir()
            make(draft)
            (draft / INDEX).write_text(json.dumps(_checksums(draft)), encoding="utf-8")
            if _is_intact(folder):
                raise FileExistsError(folder)
    except OSError:
        if not _is_intact(folder):  # if it is, another process made it meanwhile, and may be reading it
            raise
    return folder


def copy_out(folder: Path, target: str | Path) -> None:
    """Copy a cached folder's files with today's date, so that what depends on them counts as outdated."""
    Path(target).mkdir(parents=True, exist_ok=True)
    for file in folder.glob("[!.]*"):
        shutil.copyfile(file, Path(target, file.name))


def digest(path: str | Path) -> str:
    """Return the SHA-256 of a file, or a digest of a folder's files. Those of large files are remembered."""
    path = Path(path)
    if path.is_dir():
        files = (file for file in sorted(path.rglob("[!.]*")) if file.is_file() and file.name != OUTDATED)
        return digest_of({file.relative_to(path).as_posix(): digest(file) for file in files})
    state = path.stat()
    if state.st_size < REMEMBERED_BYTES:
        return sha256(path)
    # No program can set back the time of the last change, ctime, as `cp -p` and unzip set back mtime.
    identity = [str(path.resolve()), state.st_ino, state.st_size, state.st_mtime_ns, state.st_ctime_ns]

    def make(folder: Path) -> None:
        (folder / "sha256").write_text(sha256(path))

    return (cached("checksums", [], identity, make) / "sha256").read_text()


def digest_of(plain: object) -> str:
    """Return a short digest of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()[:24]


def _checksums(folder: Path) -> dict[str, str]:
    return {file.name: checksum(file, xxhash.xxh3_128) for file in folder.glob("[!.]*")}


def _is_intact(folder: Path) -> bool:
    """Test whether an entry holds exactly what was written. A cleaner, a crash or a disk may have changed it."""
    try:
        return json.loads((folder / INDEX).read_bytes()) == _checksums(folder)
    except (OSError, ValueError):
        return False
