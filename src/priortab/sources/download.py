"""Fetching sources. A file takes its final name only once it is whole and has passed every check.

pooch would replace only the rename and the checksum. It cannot resume, retries a 404 or a wrong checksum as it does a
broken connection, and passes on requests' errors, which quote the signed address to which a login leads.
"""

import json
import logging
import os
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from priortab.errors import InputError
from priortab.progress import log as console
from priortab.runtime.files import sha256, write_text
from priortab.sources.catalogue import Source
from priortab.sources.contents import GZIPPED, HEAD_BYTES, is_whole, wrong_kind
from priortab.sources.request import Interrupted, PartialFile, Refused, receive

ATTEMPTS, PAUSE_SECONDS = 5, 2.0

log = logging.getLogger(__name__)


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


def _record(source: Source, target: Path, checksum: str) -> None:
    """Write a file's checksum beside it, and warn if an earlier download of it had another."""
    record = target.with_name(f"{target.name}.json")
    earlier = json.loads(record.read_text())["sha256"] if record.is_file() else source.sha256
    if earlier not in (None, checksum):
        console.warning(
            "%s has changed upstream: SHA-256 was %s, and is now %s", source.name, earlier, checksum
        )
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
