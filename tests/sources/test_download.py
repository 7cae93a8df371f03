import base64
import gzip
import hashlib
import io
import json
import logging
import shutil
import socketserver
import ssl
import subprocess
import sys
import threading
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
FIRST = {"headers": {"ETag": '"1"'}, "ranges": "checked"}
SECOND = {"headers": {"ETag": '"2"'}, "ranges": "checked"}
DATED = {"headers": {"Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT"}, "ranges": "checked"}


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


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(download, "BLOCK_BYTES", 1000)


def ranges(server):
    return [headers["Range"] for _, headers in server.seen]


@pytest.mark.parametrize("version", [FIRST, DATED], ids=["etag", "date"])
def test_a_broken_download_continues_where_it_stopped(server, small_blocks, version):
    whole = {"body": TABLE, **version}
    broken = [whole | {"cut": 5000}, {"status": 503}, whole | {"cut": 3000, "sized": False}]
    assert get(server.offer("/a.tsv", *broken, whole)).read_bytes() == TABLE
    assert ranges(server) == [None, "bytes=5000-", "bytes=5000-", "bytes=8000-"]
    assert server.seen[-1][1]["If-Range"] in version["headers"].values()
    assert len(files()) == 2


def test_the_next_run_continues_after_the_last_attempt(server, small_blocks):
    whole = {"body": TABLE, **FIRST}
    url = server.offer("/a.tsv", *[whole | {"cut": 1000}] * ATTEMPTS, whole)
    with pytest.raises(InputError, match="The next run continues"):
        get(url)
    assert get(url).read_bytes() == TABLE
    assert ranges(server)[-1] == f"bytes={ATTEMPTS * 1000}-"


@pytest.mark.parametrize(
    "later",
    [
        {"body": TABLE, "headers": FIRST["headers"]},
        {"body": TABLE.replace(b"G", b"H"), **SECOND},
        {"body": TABLE.replace(b"G", b"H"), **SECOND, "ranges": "unchecked"},
        {"body": b"gene\tvalue\n", **SECOND, "ranges": "unchecked"},
        {"body": TABLE, **FIRST, "ranges": "misplaced"},
    ],
    ids=["Range ignored", "changed", "changed and If-Range ignored", "shrunk", "another range"],
)
def test_bytes_that_do_not_continue_the_file_are_never_joined_to_it(server, small_blocks, later):
    url = server.offer("/a.tsv", {"body": TABLE, "cut": 5000, **FIRST}, later)
    assert get(url).read_bytes() == later["body"]
    assert ranges(server)[1] == "bytes=5000-"


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (TABLE, {}),
        (TABLE, {"ETag": 'W/"1"'}),
        (gzip.compress(TABLE), {"ETag": '"1"', "Content-Encoding": "gzip"}),
    ],
    ids=["no version", "weak version", "encoded"],
)
def test_bytes_of_an_uncertain_version_are_fetched_again(server, small_blocks, body, headers):
    whole = {"body": body, "headers": headers, "ranges": "unchecked"}
    assert get(server.offer("/a.tsv", whole | {"cut": 5000}, whole)).read_bytes() == TABLE
    assert ranges(server) == [None, None]


def test_a_dropped_handshake_is_retried_and_not_blamed_on_the_certificate(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    greetings = []
    with socketserver.TCPServer(
        ("127.0.0.1", 0), lambda connection, *_: greetings.append(connection.recv(1 << 16))
    ) as dropping:
        threading.Thread(target=dropping.serve_forever, args=(0.01,), daemon=True).start()
        with pytest.raises(InputError, match=r"cannot be reached \(SSLError\)"):
            get(f"https://127.0.0.1:{dropping.server_address[1]}/a.tsv")
        dropping.shutdown()
    assert len(greetings) == ATTEMPTS


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_an_unknown_certificate_is_refused_until_it_is_trusted(server, monkeypatch, caplog):
    command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out own.pem -subj /CN=test"
    subprocess.run(
        [*command.split(), "-addext", "subjectAltName=IP:127.0.0.1"], check=True, capture_output=True
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("own.pem", "key.pem")
    server.socket = context.wrap_socket(server.socket, server_side=True)
    url = server.offer("/a.tsv", TABLE).replace("http:", "https:")
    with pytest.raises(InputError, match="has a certificate that cannot be verified"):
        get(url)
    assert "trying again" not in caplog.text
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", "own.pem")
    assert get(url).read_bytes() == TABLE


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
    url = server.offer(
        "/a.tsv", {"body": body, "cut": 3_000_000, "stall": True, **FIRST}, {"body": body, **FIRST}
    )
    target = Path(Source("genes", url=url).file)
    script = (
        "import sys, pathlib; from priortab.sources.download import Source, fetch;"
        "fetch(Source('genes', url=sys.argv[1]), pathlib.Path(sys.argv[2]))"
    )
    with subprocess.Popen([sys.executable, "-c", script, url, target]) as child:
        while child.poll() is None and not any(file.stat().st_size > 1000 for file in files()):
            time.sleep(0.02)
        child.kill()
    assert files()
    assert not target.exists()
    assert get(url).read_bytes() == body
    assert "Range" in server.seen[1][1]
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


def test_a_damaged_download_in_the_cache_is_fetched_again(server, tmp_path, monkeypatch):
    monkeypatch.setenv("PRIORTAB_CACHE", str(tmp_path / "cache"))
    source = Source("table", url=server.offer("/a.tsv", b"gene\n" * 100))
    file = download.fetch_to_cache(source)
    fetched = file.stat().st_ino
    assert download.fetch_to_cache(source).stat().st_ino == fetched
    file.write_bytes(bytes(500))
    assert download.fetch_to_cache(source).read_bytes() == b"gene\n" * 100
