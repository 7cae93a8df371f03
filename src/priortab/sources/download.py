"""Fetching sources. A file takes its final name only once it is whole and has passed every check."""

import hashlib
import json
import logging
import os
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import requests
import urllib3
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from priortab.errors import InputError
from priortab.progress import Progress
from priortab.progress import log as console
from priortab.sources.catalogue import Source
from priortab.sources.contents import GZIPPED, HEAD_BYTES, is_whole, wrong_kind

ATTEMPTS = 5
TIMEOUT_SECONDS = 60
BLOCK_BYTES = 1 << 20

log = logging.getLogger(__name__)


class Refused(Exception):
    """The address gave something other than the file. The text ends a sentence about the address."""


class Interrupted(Refused):
    """Another attempt may do better."""


def fetch(source: Source, target: Path, pause: float = 2.0) -> None:
    """Download `source` to `target`, and record its checksum. Retries back off from `pause` seconds."""
    target.parent.mkdir(parents=True, exist_ok=True)
    part = target.with_name(f".{target.name}.part")

    def announce(state: RetryCallState) -> None:
        console.warning("%s %s; trying again", source.url, state.outcome and state.outcome.exception())

    retrying = Retrying(
        retry=retry_if_exception_type(Interrupted),
        stop=stop_after_attempt(ATTEMPTS),
        wait=wait_exponential(pause),
        before_sleep=announce,
        reraise=True,
    )
    try:
        retrying(_attempt, source, part, target.suffix)
        checksum = sha256(part)
        if source.sha256 not in (None, checksum) and not source.changes_in_place:
            raise Refused(f"has the wrong checksum: SHA-256 {checksum}, where {source.sha256} is expected")
        _record(source, target, checksum)
        part.replace(target)
    except Refused as refusal:
        raise InputError(f'source "{source.name}": {source.url} {refusal}. {_remedy(source)}') from None
    finally:
        part.unlink(missing_ok=True)


def check(sources: Iterable[Source]) -> None:
    """Ask each address for its first bytes, say how it answered, and refuse if any is dead."""
    dead = []
    for source in filter(lambda source: source.url, sources):
        problem = _probe(source)
        console.info("%s: %s %s", source.name, source.url, problem or "is alive")
        dead += [source.name] if problem else []
    if dead:
        raise InputError(
            f"dead addresses: {', '.join(dead)}; set `sources.NAME.url` to another, or `path` to a local copy"
        )


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _attempt(source: Source, part: Path, suffix: str) -> None:
    framed = _receive(source, part, suffix)
    if problem := wrong_kind(part, suffix, source.mentions):
        raise Refused(problem)
    if not is_whole(part, suffix) or not (framed or source.sha256 or _ends_a_line_or_is_binary(part)):
        raise Interrupted("is cut off or damaged")


def _ends_a_line_or_is_binary(path: Path) -> bool:
    with path.open("rb") as file:
        binary = b"\0" in file.read(HEAD_BYTES)
        file.seek(-1, os.SEEK_END)
        return binary or file.read() == b"\n"


def _probe(source: Source) -> str | None:
    suffix = Path(source.file).suffix
    with TemporaryDirectory() as folder:
        try:
            _receive(source, head := Path(folder, "head"), suffix, most=HEAD_BYTES)
        except Refused as refusal:
            return str(refusal)
        return wrong_kind(head, suffix, source.mentions)


def _receive(source: Source, part: Path, suffix: str, most: int | None = None) -> bool:
    """Write the answer to `part`. Returns whether the server marked its end, so that a cut would show.

    The libraries' own messages stay out of ours: they can quote a signed address to which a login led.
    """
    headers = {"Accept-Encoding": "identity", "User-Agent": "priortab"}
    try:
        with (
            requests.get(
                str(source.url),
                auth=source.credentials,
                headers=headers,
                stream=True,
                timeout=TIMEOUT_SECONDS,
            ) as response,
            part.open("wb") as file,
        ):
            if not response.ok:
                passing = response.status_code >= 500 or response.status_code in (408, 429)
                raise (Interrupted if passing else Refused)(
                    f"answers with HTTP status {response.status_code}"
                )
            progress, length = Progress(5), response.headers.get("Content-Length", "")
            total = f" of {int(length) / 1e6:,.0f}" if re.fullmatch(r"\d+", length) else ""
            # Some servers label a .gz file as compressed in transit; it must stay compressed.
            for block in response.raw.stream(most or BLOCK_BYTES, decode_content=suffix not in GZIPPED):
                file.write(block)
                progress(f"{file.tell() / 1e6:,.0f}{total} MB")
                if most and file.tell() >= most:
                    break
            file.flush()
            os.fsync(file.fileno())
            return bool(total) or "chunked" in response.headers.get("Transfer-Encoding", "")
    except requests.exceptions.SSLError:
        raise Refused("has a certificate that cannot be verified (see REQUESTS_CA_BUNDLE)") from None
    except requests.RequestException as error:
        raise Interrupted(f"cannot be reached ({type(error).__name__})") from None
    except urllib3.exceptions.HTTPError:
        raise Interrupted("is cut off: the connection broke before the end") from None


def _record(source: Source, target: Path, checksum: str) -> None:
    """The record outlives the file, so that a source fetched again can be compared with its earlier self."""
    record = target.with_name(f"{target.name}.json")
    earlier = json.loads(record.read_text())["sha256"] if record.is_file() else source.sha256
    if earlier not in (None, checksum):
        console.warning(
            "%s has changed upstream: SHA-256 was %s, and is now %s", source.name, earlier, checksum
        )
    log.info("fetched %s, SHA-256 %s", source.url, checksum)
    fetched = datetime.now(UTC).isoformat(timespec="seconds")
    draft = record.with_name(f".{record.name}.part")
    draft.write_text(json.dumps({"url": source.url, "sha256": checksum, "fetched": fetched}, indent=2) + "\n")
    draft.replace(record)


def _remedy(source: Source) -> str:
    remedy = (
        f"Set `sources.{source.name}.url` to another address, or `sources.{source.name}.path` to a local copy"
    )
    if source.credentials:
        return f"{remedy}; or check {' and '.join(source.login)}, or unset them to leave it out"
    return remedy
