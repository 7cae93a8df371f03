"""One HTTP request, written to a partial file that a later request can continue."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import requests
import urllib3

from priortab.progress import Progress
from priortab.sources.catalogue import Source

TIMEOUT_SECONDS = 60
BLOCK_BYTES = 1 << 20


class Refused(Exception):
    """The address gave something other than the file. The text ends a sentence about the address."""


class Interrupted(Refused):
    """Another attempt may do better."""


@dataclass(frozen=True)
class PartialFile:
    """The bytes so far and, beside them, the server's name for the version that they are from."""

    path: Path

    @property
    def version_file(self) -> Path:
        return self.path.with_suffix(".version")

    @property
    def version(self) -> str:
        return self.version_file.read_text("latin-1") if self.version_file.is_file() else ""

    @property
    def offset(self) -> int:
        """Where the next request may start. Bytes of an unknown version cannot be continued."""
        return self.path.stat().st_size if self.version and self.path.is_file() else 0

    def start(self, version: str) -> None:
        self.path.write_bytes(b"")
        self.version_file.write_text(version, "latin-1")

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)
        self.version_file.unlink(missing_ok=True)


def receive(source: Source, part: PartialFile, decode: bool, max_bytes: int | None = None) -> bool:
    """Download the rest of `part`, and return whether the server marked the end, so that a cut would have shown.

    The libraries' own messages stay out of ours: they can quote a signed address to which a login led.
    """
    headers = {"Accept-Encoding": "identity", "User-Agent": "priortab"}
    if offset := part.offset:
        headers |= {"Range": f"bytes={offset}-", "If-Range": part.version}
    try:
        with requests.get(
            str(source.url), auth=source.credentials, headers=headers, stream=True, timeout=TIMEOUT_SECONDS
        ) as response:
            start, size = _extent(response, part, offset)
            progress, total = Progress(5), f" of {size / 1e6:,.0f}" if size else ""
            with part.path.open("r+b") as file:
                file.seek(start)
                for block in response.raw.stream(max_bytes or BLOCK_BYTES, decode_content=decode):
                    file.write(block)
                    progress(f"{file.tell() / 1e6:,.0f}{total} MB")
                    if max_bytes and file.tell() >= max_bytes:
                        break
                file.flush()
                os.fsync(file.fileno())
                if start and file.tell() != size:
                    raise Interrupted("is cut off: the rest ended early")
            return bool(size) or "chunked" in response.headers.get("Transfer-Encoding", "")
    except requests.RequestException as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise Refused("has a certificate that cannot be verified (see REQUESTS_CA_BUNDLE)") from None
        raise Interrupted(f"cannot be reached ({type(error).__name__})") from None
    except urllib3.exceptions.HTTPError:
        raise Interrupted("is cut off: the connection broke before the end") from None


def _extent(response: requests.Response, part: PartialFile, offset: int) -> tuple[int, int]:
    """Return where the body starts in the file, and the file's size or 0. A whole file empties `part`."""
    status = response.status_code
    if status == 206 or (offset and status in (412, 416)):
        rest = re.fullmatch(rf"bytes {offset}-\d+/(\d+)", response.headers.get("Content-Range", ""))
        # Some servers honour Range and ignore If-Range, so the version is compared here too.
        if offset and rest and _version(response) == part.version:
            return offset, int(rest[1])
        part.discard()
        raise Interrupted("cannot continue where it broke off")
    if not response.ok:
        is_passing = status >= 500 or status in (408, 429)
        raise (Interrupted if is_passing else Refused)(f"answers with HTTP status {status}")
    part.start(_version(response))
    length = response.headers.get("Content-Length", "")
    return 0, int(length) if length.isdecimal() else 0


def _version(response: requests.Response) -> str:
    """Return a value for If-Range, or "" for a weak ETag or an encoded body, which cannot be resumed."""
    headers = response.headers
    version = headers.get("ETag") or headers.get("Last-Modified", "")
    is_encoded = headers.get("Content-Encoding", "identity") != "identity"
    return "" if is_encoded or version.startswith("W/") else version
