import re
import subprocess
import sys

import pytest

from priortab.pipeline.results import load_results
from priortab.report.methods.text import write_methods
from priortab.sources.catalogue import catalogue
from priortab.stages.sources import describe_sources


@pytest.fixture(scope="module")
def methods(root, studied):
    keys = ("example_hgnc", "example_go", "example_goa", "example_reactome", "example_string", "pdxe")
    sources = describe_sources([catalogue()[key] for key in keys], ["absent"] * len(keys))
    experiments = load_results(root).experiments | {"studied": studied._experiment}
    return {name: write_methods(each, sources) for name, each in experiments.items()}


def text(methods):
    return " ".join(methods.paragraphs.values())


def test_references_are_numbered_as_they_are_cited(methods):
    for each in methods.values():
        cited = list(dict.fromkeys(map(int, re.findall(r"\[(\d+)\]", text(each)))))
        assert cited == list(range(1, len(each.references) + 1))


def test_files_and_sources_go_by_their_real_names(methods):
    assert "read from counts.csv, and gave 200 samples and 46 genes" in text(methods["subtype"])
    assert "built from Gene Ontology (2019-01-27, 2019-01) [" in text(methods["subtype"])
    assert "Reactome (2025-01)" in text(methods["subtype"])
    assert "read from PDX Encyclopedia (2015) [1]" in text(methods["screen"])
    assert methods["screen"].references[0].startswith("Gao et al. 2015")
    assert not any("example_" in text(each) for each in methods.values())


@pytest.mark.parametrize(
    ("phrase", "used_in"),
    [
        ("search of 7 trials", {"screen"}),
        ("log-rank", {"survival"}),
        ("pretrained on subtype", {"transfer"}),
        ("ComplEx", {"subtype", "screen", "survival", "transfer"}),
        ("validation part", {"screen", "studied"}),
        ("ensemble", {"studied"}),
        ("covariates (age)", {"studied"}),
        ("paper (a list of genes)", {"studied"}),
        ("few was given only the 5 genes", {"studied"}),
        ("XGBoost", set()),
    ],
)
def test_a_step_is_described_only_where_it_was_taken(methods, phrase, used_in):
    assert {name for name, each in methods.items() if phrase in text(each)} == used_in


def test_each_models_way_of_choosing_is_the_one_that_its_fits_record(methods):
    assert "complexity of ridge was chosen by approximate leave-one-out" in text(methods["studied"])
    assert "stopping points of few were chosen on a validation part" in text(methods["studied"])


def test_every_source_has_a_title():
    assert all(source.title for source in catalogue().values())


def test_answers_need_no_plotting_library():
    code = "import sys, priortab.api.result, priortab.report.answers; sys.exit('matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
