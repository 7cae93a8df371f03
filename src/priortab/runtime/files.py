"""Checksums of files, and writes that happen whole or not at all."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any


def sha256(path: Path) -> str:
    """Return a file's SHA-256, as `sha256sum` prints it."""
    return checksum(path, hashlib.sha256)


def checksum(path: Path, algorithm: Callable[[], Any]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()


@contextmanager
def atomic_write(target: Path) -> Iterator[Path]:
    """Yield a path at which to make a file or a folder. It replaces `target` if the block raises nothing."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".priortab-", dir=target.parent) as scratch:
        draft = Path(scratch, "new")
        yield draft
        if draft.is_dir() and target.is_dir():
            _replace_folder(draft, target, Path(scratch, "old"))
        else:
            draft.replace(target)


def write_text(target: Path, text: str) -> None:
    """Write a text file atomically."""
    with atomic_write(target) as draft:
        draft.write_text(text, encoding="utf-8")


def _replace_folder(new: Path, target: Path, old: Path) -> None:
    """Move `target` to `old` first, as a folder cannot be renamed over another. Its hidden files are kept."""
    target.rename(old)
    try:
        new.rename(target)
    except BaseException:
        old.rename(target)
        raise
    for hidden in old.glob(".*"):
        if not (target / hidden.name).exists():
            hidden.rename(target / hidden.name)
