"""Fetching sources. A file takes its final name only once it is whole and has passed every check.

pooch would replace only the rename and the checksum. It cannot resume, retries a 404 or a wrong checksum as it does a
broken connection, and passes on requests' errors, which quote the signed address to which a login leads.
"""

import json
import logging
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import requests
import urllib3
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from priortab.errors import InputError
from priortab.progress import Progress
from priortab.progress import log as console
from priortab.runtime.cache import cache_path, digest
from priortab.runtime.files import sha256, write_text
from priortab.sources.archives import GZIPPED, HEAD_BYTES, is_whole, wrong_kind
from priortab.sources.catalogue import Source

TIMEOUT_SECONDS = 60
BLOCK_BYTES = 1 << 20
ATTEMPTS, PAUSE_SECONDS = 5, 2.0

log = logging.getLogger(__name__)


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


class DownloadError(InputError):
    """A file cannot be fetched. `cause` names the address, and `is_temporary` says whether to try again later."""

    def __init__(self, source: Source, refusal: Refused, kept_bytes: int = 0) -> None:
        self.cause, self.is_temporary = f"{source.url} {refusal}", isinstance(refusal, Interrupted)
        resume = f"The next run continues after {kept_bytes / 1e6:,.1f} MB. " if kept_bytes else ""
        super().__init__(f'source "{source.name}": {self.cause}. {resume}{_remedy(source)}')


def fetch(source: Source, target: Path, pause: float | None = None) -> None:
    """Download `source` to `target`, and record its checksum. Retries back off from `pause` seconds."""
    target.parent.mkdir(parents=True, exist_ok=True)
    part = PartialFile(target.with_name(f".{target.name}.part"))
    kept = 0
    try:
        _retrying(source, pause)(_attempt, source, part, target.suffix)
        checksum = sha256(part.path)
        if source.sha256 not in (None, checksum) and not source.changes_in_place:
            raise Refused(f"has the wrong checksum: SHA-256 {checksum}, where {source.sha256} is expected")
        _record(source, target, checksum)
        part.path.replace(target)
    except Refused as refusal:
        kept = part.offset if isinstance(refusal, Interrupted) else 0
        raise DownloadError(source, refusal, kept) from None
    except KeyboardInterrupt:
        kept = part.offset
        raise
    finally:
        if not kept:
            part.discard()


def fetch_to_cache(source: Source) -> Path:
    """Return a source's file in the user's cache, fetching it if it is absent or damaged."""

    def is_as_fetched(file: Path) -> bool:
        return file.is_file() and _recorded_checksum(file) in (None, digest(file))

    if not is_as_fetched(file := cache_path("downloads", Path(source.file).name, is_as_fetched)):
        fetch(source, file)
    return file


def fetch_page(source: Source) -> bytes:
    """Return a web page, such as a folder's listing."""
    with TemporaryDirectory() as folder:
        page = PartialFile(Path(folder, "page"))
        try:
            _retrying(source)(receive, source, page, decode=True)
        except Refused as refusal:
            raise DownloadError(source, refusal) from None
        return page.path.read_bytes()


def check(sources: Iterable[Source]) -> None:
    """Ask each address for its first bytes, say how it answered, and refuse if any is dead."""
    dead = []
    for source in filter(lambda source: source.url, sources):
        problem = _probe(source)
        console.info("%s: %s %s", source.name, source.url, problem or "is alive")
        dead += [source.name] if problem else []
    if dead:
        raise InputError(
            f"dead addresses: {', '.join(dead)}; set `sources.NAME.url` to another, `path` to a local copy, or "
            "`skip: true` to go on without it"
        )


def _retrying(source: Source, pause: float | None = None) -> Retrying:
    def announce(state: RetryCallState) -> None:
        console.warning("%s %s; trying again", source.url, state.outcome and state.outcome.exception())

    return Retrying(
        retry=retry_if_exception_type(Interrupted),
        stop=stop_after_attempt(ATTEMPTS),
        wait=wait_exponential(PAUSE_SECONDS if pause is None else pause),
        before_sleep=announce,
        reraise=True,
    )


def _attempt(source: Source, part: PartialFile, suffix: str) -> None:
    # Some servers label a .gz file as compressed in transit; it must stay compressed.
    framed = receive(source, part, decode=suffix not in GZIPPED)
    if problem := wrong_kind(part.path, suffix, source.mentions):
        raise Refused(problem)
    if not is_whole(part.path, suffix) or not (
        framed or source.sha256 or _ends_a_line_or_is_binary(part.path)
    ):
        part.discard()
        raise Interrupted("is cut off or damaged")


def _ends_a_line_or_is_binary(path: Path) -> bool:
    with path.open("rb") as file:
        binary = b"\0" in file.read(HEAD_BYTES)
        file.seek(-1, os.SEEK_END)
        return binary or file.read() == b"\n"


def _probe(source: Source) -> str | None:
    suffix = Path(source.file).suffix
    with TemporaryDirectory() as folder:
        head = Path(folder, "head")
        try:
            receive(source, PartialFile(head), decode=suffix not in GZIPPED, max_bytes=HEAD_BYTES)
        except Refused as refusal:
            return str(refusal)
        return wrong_kind(head, suffix, source.mentions)


def _recorded_checksum(file: Path) -> str | None:
    with suppress(OSError, ValueError):  # the record is absent or damaged
        return str(json.loads(file.with_name(f"{file.name}.json").read_bytes())["sha256"])
    return None


def _record(source: Source, target: Path, checksum: str) -> None:
    """Write a file's checksum beside it, and warn if an earlier download of it had another."""
    earlier = _recorded_checksum(target) or source.sha256
    if earlier not in (None, checksum):
        console.warning(
            "%s has changed upstream: SHA-256 was %s, and is now %s", source.name, earlier, checksum
        )
    record = target.with_name(f"{target.name}.json")
    log.info("fetched %s, SHA-256 %s", source.url, checksum)
    fetched = datetime.now(UTC).isoformat(timespec="seconds")
    write_text(
        record, json.dumps({"url": source.url, "sha256": checksum, "fetched": fetched}, indent=2) + "\n"
    )


def _remedy(source: Source) -> str:
    key = f"sources.{source.name}"
    remedy = (
        f"Set `{key}.url` to another address, `{key}.path` to a local copy, or `{key}.skip: true` to go on "
        "without it"
    )
    if source.credentials:
        return f"{remedy}; or check {' and '.join(source.login)}, or unset them to leave it out"
    return remedy
