"""What a source's file holds: whether it is real and whole, and its members, which are never unpacked to disk."""

import gzip
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Container, Generator, Iterator
from contextlib import closing, contextmanager
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

from priortab.errors import InputError, listing, suggestion

LFS_POINTER = b"version https://git-lfs"
HEAD_BYTES = 1 << 16
WEB_PAGE = re.compile(
    rb"(?is)(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*|<!--.*?-->\s*)*<(!doctype html|html|head|body)\b"
)
SIGNATURES = {
    ".gz": b"\x1f\x8b",
    ".tgz": b"\x1f\x8b",
    ".zip": b"PK",
    ".xlsx": b"PK",
    ".parquet": b"PAR1",
    ".h5": b"\x89HDF",
    ".h5ad": b"\x89HDF",
}
GZIPPED = (".gz", ".tgz")


def members(path: str | Path) -> list[str]:
    """Return the full paths of the files in an archive or folder."""
    with _naming_damage(path):
        return [name for name, _ in _entries(Path(path))]


def read_members(path: str | Path, names: Container[str], max_bytes: int) -> Iterator[tuple[str, bytes]]:
    """Yield several members in one pass, as each search of a tar file would unpack it from its start."""
    with _naming_damage(path):
        for name, open_entry in _entries(Path(path)):
            if name in names:
                with open_entry() as stream:
                    yield name, stream.read(max_bytes)


@contextmanager
def open_member(path: str | Path, name: str) -> Iterator[IO[bytes]]:
    """Open the member whose full path is `name`."""
    with _naming_damage(path), closing(_entries(Path(path))) as entries:
        if not (open_entry := next((opener for found, opener in entries if found == name), None)):
            raise InputError(f'{path} has no member "{name}"; {suggestion(name, members(path))}')
        with open_entry() as stream:
            if stream.read(len(LFS_POINTER)) == LFS_POINTER:
                raise InputError(f'"{name}" in {path} is a Git LFS pointer, not the data; get another copy')
            stream.seek(0)
            yield stream


@contextmanager
def open_data(path: str | Path, pattern: str = "*") -> Iterator[IO[bytes]]:
    """Open a plain or gzipped file, or a zip file's one member that fits `pattern`."""
    path = Path(path)
    if path.suffix == ".zip":
        names = members(path)
        fitting = [name for name in names if fnmatchcase(name, pattern) and not name.startswith("__MACOSX/")]
        if len(fitting) != 1:
            raise InputError(
                f'{path} should hold one file like "{pattern}", but holds {listing(names) or "nothing"}; '
                "unpack it and give the path of the right file"
            )
        with open_member(path, fitting[0]) as stream:
            yield stream
    else:
        with _naming_damage(path), gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            yield cast(IO[bytes], file)


def _entries(path: Path) -> Generator[tuple[str, Callable[[], Any]]]:
    """Yield each file's name with a function that opens it. Links in a tar file are passed over."""
    if path.is_dir():
        files = {file.relative_to(path).as_posix(): file for file in path.rglob("*") if file.is_file()}
        yield from ((name, partial(files[name].open, "rb")) for name in sorted(files))
    elif path.suffix == ".zip":
        with zipfile.ZipFile(path) as zipped:
            yield from ((name, partial(zipped.open, name)) for name in zipped.namelist() if name[-1:] != "/")
    else:
        with tarfile.open(path) as tar:
            for entry in filter(tarfile.TarInfo.isfile, tar):
                yield entry.name.removeprefix("./"), partial(tar.extractfile, entry)


@contextmanager
def _naming_damage(path: str | Path) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{path} is damaged or cut off ({cause}); delete it and get it again") from error


def wrong_kind(path: Path, suffix: str, mentions: str = "") -> str | None:
    """Say what a file's first bytes show to be wrong with it, as the end of a sentence about it."""
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    if not head:
        return "is empty"
    if WEB_PAGE.match(head):
        return "is a web page, not the data"
    if head.startswith(LFS_POINTER):
        return "is a Git LFS pointer, not the data"
    if not head.startswith(SIGNATURES.get(suffix, b"")):
        return f"is not a {suffix} file"
    if suffix in GZIPPED:
        try:
            head = zlib.decompressobj(wbits=31).decompress(head, HEAD_BYTES)
        except zlib.error:
            return "is damaged"
    elif suffix in SIGNATURES:
        return None
    return None if mentions.encode() in head else f'is some other file: its first lines lack "{mentions}"'


def is_whole(path: Path, suffix: str) -> bool:
    """Test whether a file reaches the end that its own format promises. Plain text promises none."""
    try:
        if suffix in GZIPPED:
            with gzip.open(path) as stream:
                while stream.read(1 << 22):
                    pass
        elif suffix in (".zip", ".xlsx"):
            with zipfile.ZipFile(path) as zipped:
                return zipped.testzip() is None
        elif suffix in (".h5", ".h5ad"):
            import h5py

            h5py.File(path).close()
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile):
        return False
    return True
