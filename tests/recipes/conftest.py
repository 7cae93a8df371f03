import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from typer.testing import CliRunner

from priortab.cli.app import app
from priortab.sources import download

# The queries that NCBI answers without a CAPTCHA, as GEOquery's issue 230 lists them.
EXEMPT = r"/query/acc\.cgi\?targ=self&acc=\w+&form=text&view=\w+|/download/\?acc=\w+&format=file&file=.+"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


@pytest.fixture
def command():
    """Calls `priortab` in this process, and returns what it said. An InputError is raised."""

    def call(*arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    return call


@pytest.fixture
def geo(tmp_path, monkeypatch):
    """A folder that stands for GEO, on the loopback interface. A query's answer is `queries/ITS_FILE_OR_ACC`.

    The file `busy` lists ends of addresses, each of which answers 503 once for each of its lines.
    """

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            ends = (folder / "busy").read_text().split() if (folder / "busy").exists() else []
            if busy := [end for end in ends if self.path.endswith(end)]:
                ends.remove(busy[0])
                (folder / "busy").write_text("\n".join(ends))
                self.send_error(503)
            elif "?" in self.path and not re.fullmatch(EXEMPT, self.path):
                self.send_error(200, "CAPTCHA")
            else:
                super().do_GET()

        def translate_path(self, path):
            query = parse_qs(urlsplit(path).query)
            return super().translate_path(f"/queries/{query.get('file', query['acc'])[0]}" if query else path)

        def log_message(self, *_):
            pass

    (folder := tmp_path / "geo").mkdir()
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("PRIORTAB_GEO_URL", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setattr(download, "PAUSE_SECONDS", 0)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    yield folder
    server.shutdown()
    server.server_close()
