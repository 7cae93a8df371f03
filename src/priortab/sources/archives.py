"""Members of zip files, tar files and folders. They are streamed; nothing is unpacked onto the disk."""

import gzip
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path
from typing import IO, cast

from priortab.errors import InputError, listing, suggestion

LFS_POINTER = b"version https://git-lfs"


def members(path: str | Path) -> list[str]:
    """The full paths of the files in an archive or folder."""
    path = Path(path)
    if path.is_dir():
        return sorted(file.relative_to(path).as_posix() for file in path.rglob("*") if file.is_file())
    with _naming_damage(path):
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as zipped:
                return [entry.filename for entry in zipped.infolist() if not entry.is_dir()]
        with tarfile.open(path) as tar:
            return [entry.name.removeprefix("./") for entry in tar if entry.isfile()]


@contextmanager
def open_member(path: str | Path, name: str) -> Iterator[IO[bytes]]:
    """The bytes of the member whose full path is `name`."""
    path = Path(path)
    with _naming_damage(path), _open_member(path, name) as stream:
        if stream is None:
            raise InputError(f'{path} has no member "{name}"; {suggestion(name, members(path))}')
        if stream.read(len(LFS_POINTER)) == LFS_POINTER:
            raise InputError(f'"{name}" in {path} is a Git LFS pointer, not the data; get another copy')
        stream.seek(0)
        yield stream


@contextmanager
def open_data(path: str | Path, pattern: str = "*") -> Iterator[IO[bytes]]:
    """The bytes of a plain or gzipped file, or of a zip file's one member that fits `pattern`."""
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


@contextmanager
def _open_member(path: Path, name: str) -> Iterator[IO[bytes] | None]:
    if path.is_dir():
        if name not in members(path):
            yield None
        else:
            with (path / name).open("rb") as stream:
                yield stream
    elif path.suffix == ".zip":
        with zipfile.ZipFile(path) as zipped:
            yield zipped.open(name) if name in zipped.namelist() else None
    else:
        with tarfile.open(path) as tar:
            entry = next((one for one in tar if one.isfile() and one.name.removeprefix("./") == name), None)
            yield tar.extractfile(entry) if entry else None


@contextmanager
def _naming_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{path} is damaged or cut off ({cause}); delete it and get it again") from error
