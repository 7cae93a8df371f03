import base64
import gzip
import hashlib
import io
import json
import logging
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest

from priortab.errors import InputError
from priortab.progress import Progress
from priortab.sources import download
from priortab.sources.catalogue import Source
from priortab.sources.download import ATTEMPTS, check, fetch
from priortab.stages.sources import describe_sources

TABLE = b"gene\tvalue\n" + b"".join(b"G%d\t%d\n" % (n, n * n) for n in range(2000))
SHA256 = hashlib.sha256(TABLE).hexdigest()
PAGE = b"\n<!DOCTYPE html>\n<html><body>Please sign in</body></html>\n"
POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 12\n"


def zipped(content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("table.tsv", content)
    return buffer.getvalue()


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def get(url, **details):
    source = Source("genes", url=url, **details)
    fetch(source, Path(source.file), pause=0)
    return Path(source.file)


def files():
    return [path for path in Path().rglob("*") if path.is_file()]


def test_a_download_lands_with_its_checksum_recorded(server):
    file = get(server.offer("/a.tsv", TABLE), sha256=SHA256, mentions="gene")
    assert file.read_bytes() == TABLE
    assert json.loads(Path(f"{file}.json").read_text())["sha256"] == SHA256
    assert len(files()) == 2


@pytest.mark.parametrize(
    ("name", "answer", "details", "cause"),
    [
        ("a.tsv", PAGE, {}, "is a web page"),
        ("a.zip", PAGE, {}, "is a web page"),
        ("a.tar.gz", POINTER, {}, "is a Git LFS pointer"),
        ("a.tsv", b"", {}, "is empty"),
        ("a.tsv.gz", TABLE, {}, "is not a .gz file"),
        ("a.tsv", b'{"error": "moved"}\n', {"mentions": "gene"}, "is some other file"),
        ("a.tsv", TABLE, {"sha256": "0" * 64}, f"wrong checksum: SHA-256 {SHA256}"),
        ("a.tsv", {"status": 404}, {}, "HTTP status 404"),
    ],
    ids=["page", "page as zip", "pointer", "empty", "not gzip", "other file", "checksum", "gone"],
)
def test_a_wrong_file_is_refused_by_name_without_retry(server, name, answer, details, cause):
    with pytest.raises(InputError, match=f'source "genes".*{cause}.*sources.genes.path'):
        get(server.offer(f"/{name}", answer), **details)
    assert files() == []
    assert len(server.seen) == 1


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("a.tsv", {"body": TABLE, "cut": TABLE.index(b"G900")}),
        ("a.tsv", {"body": TABLE[:-3], "sized": False}),
        ("a.tsv.gz", gzip.compress(TABLE)[:-20]),
        ("a.zip", zipped(TABLE)[:-40]),
    ],
    ids=["short of its length", "mid-line", "gzip", "zip"],
)
def test_a_cut_off_file_is_retried_and_never_lands(server, name, answer):
    with pytest.raises(InputError, match="is cut off"):
        get(server.offer(f"/{name}", answer))
    assert files() == []
    assert len(server.seen) == ATTEMPTS


def test_passing_faults_are_retried(server):
    url = server.offer("/a.tsv", {"status": 503}, {"status": 429}, {"body": TABLE, "cut": 100}, TABLE)
    assert get(url, sha256=SHA256).read_bytes() == TABLE


def test_gzip_labelled_as_a_transfer_encoding_stays_compressed(server):
    answer = {"body": gzip.compress(TABLE), "headers": {"Content-Encoding": "gzip"}}
    assert gzip.decompress(get(server.offer("/a.tsv.gz", answer)).read_bytes()) == TABLE
    assert get(server.offer("/b.tsv", answer)).read_bytes() == TABLE


def test_a_source_that_changes_in_place_is_kept_with_a_warning(server, caplog):
    url = server.offer("/a.tsv", TABLE)
    file = get(url, sha256="0" * 64, changes_in_place=True)
    assert f"changed upstream: SHA-256 was {'0' * 64}, and is now {SHA256}" in caplog.text
    assert describe_sources([Source("genes")], [str(file)])["sha256"].item() == SHA256


def test_progress_reaches_the_console(server, caplog, monkeypatch):
    monkeypatch.setattr(download, "Progress", lambda interval: Progress(0))
    with caplog.at_level(logging.INFO, "priortab.progress"):
        get(server.offer("/a.tsv", b"x\n" * 1_500_000))
    assert "3 of 3 MB" in caplog.text


def test_a_full_disk_leaves_nothing_behind(server, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(download.os, "fsync", full)
    with pytest.raises(OSError, match="No space left"):
        get(server.offer("/a.tsv", TABLE))
    assert files() == []


def test_a_killed_download_is_not_taken_as_finished(server):
    body = b"x\n" * 2_000_000
    url = server.offer("/a.tsv", {"body": body, "cut": 3_000_000, "stall": True}, body)
    target = Path(Source("genes", url=url).file)
    script = (
        "import sys, pathlib; from priortab.sources.download import Source, fetch;"
        "fetch(Source('genes', url=sys.argv[1]), pathlib.Path(sys.argv[2]))"
    )
    with subprocess.Popen([sys.executable, "-c", script, url, target]) as child:
        while child.poll() is None and not any(file.stat().st_size for file in files()):
            time.sleep(0.02)
        child.kill()
    assert files()
    assert not target.exists()
    assert get(url).read_bytes() == body
    assert sorted(files()) == [target, Path(f"{target}.json")]


@pytest.mark.parametrize("accepted", [True, False])
def test_a_login_is_sent_but_never_logged_or_stored(server, monkeypatch, caplog, accepted):
    monkeypatch.setenv("USER_NAME", "ada@lab")
    monkeypatch.setenv("PASS_WORD", "open-sesame")
    token = base64.b64encode(b"ada@lab:open-sesame").decode()
    signed = server.offer("/file?signature=private", zipped(TABLE) if accepted else PAGE)
    url = server.offer("/all", {"status": 302, "headers": {"Location": signed}})
    with caplog.at_level(logging.INFO):
        try:
            said = str(get(url, suffix=".zip", login=("USER_NAME", "PASS_WORD")))
        except InputError as error:
            said = str(error)
    assert server.seen[0][1]["Authorization"] == f"Basic {token}"
    assert said.endswith(".zip") if accepted else "check USER_NAME and PASS_WORD" in said
    traces = said + caplog.text + "".join(file.read_text("latin-1") for file in files())
    assert not [secret for secret in ("ada@lab", "open-sesame", token, "private") if secret in traces]


def test_check_names_every_dead_address_and_keeps_nothing(server):
    answers = {"fine": gzip.compress(TABLE), "page": PAGE, "gone": {"status": 410}}
    sources = [Source(name, url=server.offer(f"/{name}.gz", answer)) for name, answer in answers.items()]
    with pytest.raises(InputError, match="dead addresses: page, gone;"):
        check([*sources, Source("local", path="a.tsv")])
    assert files() == []
