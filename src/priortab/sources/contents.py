"""Telling a real file from what servers send in its place."""

import gzip
import re
import zipfile
import zlib
from pathlib import Path

from priortab.sources.archives import LFS_POINTER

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
