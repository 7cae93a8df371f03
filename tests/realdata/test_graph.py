"""The biomedical graph, from the real stand-ins."""

from importlib import import_module
from pathlib import Path

import pandas as pd
import pytest
import yaml

from priortab.data.genes import GeneTable
from priortab.priors.assembly import assemble, read_synonyms
from priortab.stages.loading import load_settings
from priortab.stages.readings import graph_readings
from priortab.stages.sources import source_path


@pytest.fixture(scope="module")
def settings(real_data):
    sources = yaml.safe_load(Path(__file__).with_name("config.yaml").read_bytes())["sources"]
    moved = {
        name: {"path": str(real_data / source["path"].removeprefix("../shared/data/"))}
        for name, source in sources.items()
    }
    return load_settings({"nomenclature": "hgnc", "sources": moved})


@pytest.fixture(scope="module")
def genes(settings):
    return GeneTable.read(source_path(settings, "hgnc"))


@pytest.fixture(scope="module")
def graph(settings, genes):
    parts = {}
    for reading in graph_readings(settings, "biomedical"):
        read = getattr(import_module(reading.call.module), reading.reader.function)
        parts[reading.label] = read(genes, *reading.inputs(settings)["files"])
    return assemble(parts, read_synonyms(source_path(settings, "drug_synonyms")))[0]


def targets_of(graph, drugs):
    edges = graph.edges[graph.edges["relation"] == "targets"]
    names = graph.nodes["name"].to_numpy()
    return [set(names[edges.loc[edges["head"] == node, "tail"]]) for node in graph.find_drugs(drugs)]


def test_size_and_variety(graph):
    assert graph.nodes["type"].nunique() == 7
    assert len(graph.nodes) >= 80_000
    assert len(graph.edges) >= 1_000_000
    assert graph.summary().groupby(["head_type", "relation", "tail_type"]).ngroups >= 45


def test_undirected_pairs_appear_once(graph):
    undirected = graph.edges[~graph.edges["directed"]]
    assert (undirected["head"] < undirected["tail"]).all()
    assert not graph.edges.duplicated(["head", "relation", "tail"]).any()


def test_the_screens_add_targets_and_no_response(graph):
    screens = graph.summary().query("source in ['pdxe', 'gdsc']")
    assert (
        screens[["head_type", "relation", "tail_type"]].to_numpy().tolist()
        == [["drug", "targets", "gene"]] * 2
    )


def test_pdxe_agents_have_targets(graph, settings):
    rows = pd.read_excel(source_path(settings, "pdxe"), "PCT curve metrics", engine="calamine")
    drugs = rows.loc[rows["Treatment type"] == "single", "Treatment"].unique()
    assert len(drugs) == 38
    assert sum(map(bool, targets_of(graph, drugs))) >= 0.9 * 38


def test_gdsc_drugs_have_targets_and_none_through_an_alias(graph, settings):
    compounds = pd.read_csv(source_path(settings, "gdsc_compounds"), dtype=str)
    names = compounds["DRUG_NAME"].unique()
    assert sum(map(bool, targets_of(graph, names))) >= 0.8 * len(names)
    reached = set(graph.nodes["name"].to_numpy()[graph.edges.query("source == 'gdsc'")["tail"]])
    assert "CREBBP" in reached
    assert not reached & {"OPN1LW", "PRRT2"}


def test_the_cohorts_protein_coding_genes_have_nodes(graph, settings, genes):
    pdxe = pd.read_excel(source_path(settings, "pdxe"), "RNAseq_fpkm", usecols=[0], engine="calamine")
    gdsc = pd.read_csv(source_path(settings, "gdsc_genes"), usecols=["hgnc_symbol"])
    for symbols in (pdxe.iloc[:, 0], gdsc["hgnc_symbol"], genes.protein_coding):
        coding = set(genes.resolve(symbols)) & genes.protein_coding
        assert len(coding) > 15_000
        assert (graph.find_genes(coding) >= 0).mean() >= 0.9
