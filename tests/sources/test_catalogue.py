"""The catalogue, and what the config may do to it. Nothing here is fetched."""

from pathlib import Path

import pytest

from priortab.config.published import published_files
from priortab.paths import ROOT
from priortab.sources.catalogue import catalogue
from priortab.sources.registry import GENE_SET_SOURCES, GRAPH_SOURCES
from priortab.stages.loading import load_settings
from priortab.stages.readings import graph_readings, left_out, needed_sources
from priortab.stages.sources import source_of, sources_of
from priortab.stages.validation import source_problems

ELSEWHERE = "http://127.0.0.1/mirror"


@pytest.fixture(autouse=True)
def new_user(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for variable in catalogue()["drugbank"].login:
        monkeypatch.delenv(variable, raising=False)


def settings(graph="biomedical", **config):
    return load_settings({"run": ["er_status"], "experiments": {"er_status": {"graph": graph}}, **config})


def test_every_source_is_credited_and_documented():
    manual = (ROOT / "docs" / "sources.md").read_text(encoding="utf-8")
    for name, source in catalogue().items():
        assert source.licence and source.citation and isinstance(source.version, str), name
        assert source.url or source.account or Path(source.path).is_file(), name
        assert f"`{name}`" in manual or (name in published_files() and source.title in manual), name


def test_every_reader_names_catalogued_sources():
    readers = [*GRAPH_SOURCES.values(), *GENE_SET_SOURCES.values()]
    assert {name for reader in readers for name in reader.sources} <= set(catalogue())


def test_without_accounts_two_sources_are_left_out_and_the_run_goes_on():
    assert list(left_out(settings(), "biomedical")) == ["disgenet", "drugbank"]
    assert not {"disgenet", "drugbank"} & set(needed_sources(settings()))
    assert source_problems(settings()) == []


def test_a_file_or_a_login_brings_them_in(monkeypatch):
    monkeypatch.setenv("DRUGBANK_USERNAME", "ada@lab")
    monkeypatch.setenv("DRUGBANK_PASSWORD", "open-sesame")
    given = settings(sources={"disgenet": {"path": "curated.tsv"}})
    assert {"disgenet", "drugbank"} <= {reading.label for reading in graph_readings(given, "biomedical")}
    kept_by_snakemake = repr(sources_of(given, ["drugbank"]))
    assert "ada@lab" not in kept_by_snakemake and "open-sesame" not in kept_by_snakemake


def test_another_address_gets_its_own_file_and_not_the_old_checksum():
    source = source_of(settings(sources={"pdxe": {"url": ELSEWHERE}}), "pdxe")
    assert source.sha256 is None
    assert source.file != catalogue()["pdxe"].file
    assert source.file.endswith(".xlsx")


def test_a_path_wins_over_an_address():
    source = source_of(settings(sources={"go": {"url": ELSEWHERE, "path": "go.obo"}}), "go")
    assert (source.file, source.url) == ("go.obo", None)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"sources": {"sidder": {"url": ELSEWHERE}}}, 'did you mean "sider"'),
        ({"sources": {"go": {"path": "absent.obo"}}}, "sources.go.path: absent.obo does not exist"),
        ({"sources": {"go": {"path": "page.obo"}}}, "page.obo is a web page"),
        ({"sources": {"go": {"url": "http://ada:secret@127.0.0.1/go.obo"}}}, "holds a login"),
        ({"graphs": {"biomedical": {"sources": ["hury"]}}}, 'did you mean "huri"'),
        ({"graphs": {"biomedical": {"sources": ["drugbank"]}}}, "has no edges"),
        ({"graphs": {"biomedical": {"identifiers": "as_is"}}}, "built-in sources hold human genes"),
        ({"graphs": {"biomedical": {"edge_lists": ["mine.csv"]}}}, "edge_lists: mine.csv does not exist"),
    ],
)
def test_mistakes_stop_the_run_before_any_job(config, message):
    Path("page.obo").write_text("<html></html>")
    (problem,) = source_problems(settings(**config))
    assert message in problem
    assert "secret" not in problem


def test_a_network_taken_as_it_is_needs_no_nomenclature():
    given = settings("mouse", graphs={"mouse": {"edge_lists": ["mouse.tsv"], "identifiers": "as_is"}})
    (reading,) = graph_readings(given, "mouse")
    assert reading.inputs(given) == {"nomenclature": [], "files": ["mouse.tsv"]}
