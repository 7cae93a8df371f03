"""`download` and `check_sources`, run as a user runs them, with every address on the loopback server."""

import subprocess
import sys

import yaml

from priortab.paths import ROOT
from priortab.sources.catalogue import catalogue


def test_download_fetches_once_and_check_sources_reports_a_dead_address(server, tmp_path):
    pairs = b"ENSG00000141510\tENSG00000135679\n"
    remote = [name for name, source in catalogue().items() if source.url]
    sources = {name: {"url": server.offer(f"/{name}.tsv", {"status": 404})} for name in remote}
    sources["huri"] = {"url": server.offer("/huri.tsv", pairs, {"status": 410})}
    config = {"run": ["er_status"], "sources": sources, "graphs": {"core": {"sources": ["huri"]}}}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))

    def snakemake(*targets):
        command = [sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", "--cores", "1"]
        command += ["--configfile", "config.yaml", "--", *targets]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)

    first = snakemake("download")
    assert first.returncode == 0, first.stderr
    second = snakemake("download", "check_sources")
    assert second.returncode != 0
    assert "dead addresses: huri" in second.stderr
    (file,) = (tmp_path / "resources" / "downloads").glob("huri-*.tsv")
    assert file.read_bytes() == pairs
    assert [path for path, _ in server.seen] == ["/huri.tsv"] * 2
