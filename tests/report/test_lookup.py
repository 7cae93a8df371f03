"""What the search boxes and the lists of genes and samples hold, against the matrix and the predictions."""

import base64
import gzip
import json
from dataclasses import replace

import numpy as np
import pytest
from lxml import etree, html
from scipy import sparse
from sksurv.nonparametric import kaplan_meier_estimator

from priortab.pipeline.results import load_results
from priortab.report import gene_plots, gene_words
from priortab.report.decisions import most_confused
from priortab.report.gene_names import gene_dictionary
from priortab.report.gene_plots import FIRST_LETTER, LEVELS
from priortab.report.results import Results, first_held_out
from priortab.report.sections import sample_lookup


@pytest.fixture(scope="module")
def experiments(root):
    return load_results(root).experiments


def levels(text):
    return np.array([np.nan if letter == " " else ord(letter) - FIRST_LETTER for letter in text])


def with_matrix(experiment, change):
    cohort = experiment.cohort()
    cohort = replace(cohort, matrix=change(np.array(cohort.matrix)))
    return replace(experiment, cohort=lambda: cohort)


def values_of(experiment, place):
    cohort = experiment.cohort()
    column = cohort.features["feature"].tolist().index(experiment.genes["feature"].iloc[place])
    return cohort.matrix[:, column], cohort.table


def test_boxes_and_points_are_the_genes_values_with_gaps_left_out(experiments, monkeypatch):
    monkeypatch.setattr(gene_plots, "MAX_POINTS", 2000)
    experiment = with_matrix(
        experiments["subtype"], lambda matrix: np.where(matrix % 1 < 0.1, np.nan, matrix + 1000)
    )
    plots = gene_plots.gene_plots(experiment)
    assert len(plots["points"]) == 4
    for place in (0, 3, 30):
        (values, table), (low, span) = (
            values_of(experiment, place),
            map(float, plots["ranges"][place].split()),
        )
        expected = [
            np.nanpercentile(values[table["target"] == each], [5, 25, 50, 75, 95]) for each in range(5)
        ]
        assert low + span * levels(plots["summaries"][place]) / LEVELS == pytest.approx(
            np.ravel(expected), abs=span / 50
        )
        if place < 4:
            shown = low + span * levels(plots["points"][place]) / LEVELS
            assert shown == pytest.approx(values, abs=span / 50, nan_ok=True)


def test_a_sparse_matrix_gives_the_same_plots(experiments):
    experiment = experiments["screen"]
    assert gene_plots.gene_plots(with_matrix(experiment, sparse.csr_array)) == gene_plots.gene_plots(
        experiment
    )


def test_too_many_classes_are_plotted_as_one_against_the_rest(experiments, monkeypatch):
    monkeypatch.setattr(gene_plots, "MAX_BOXES", 100)
    plots = gene_plots.gene_plots(experiments["subtype"])
    panel = plots["panels"][plots["panel"][0]]
    assert (panel["labels"][0], panel["counts"]) == (experiments["subtype"].genes["contrast"][0], [40, 160])


def test_a_genes_curves_are_kaplan_meiers(experiments):
    plots, (values, table) = (
        gene_plots.gene_plots(experiments["survival"]),
        values_of(experiments["survival"], 7),
    )
    curves = 1 - levels(plots["summaries"][7]).reshape(2, -1).cumsum(axis=1) / LEVELS
    for curve, half in zip(curves, (values <= np.median(values), values > np.median(values)), strict=True):
        times, shares = kaplan_meier_estimator(table["event"][half] > 0, table["target"][half])
        expected = np.r_[1, shares][np.searchsorted(times, plots["panels"][0]["times"], "right")]
        assert curve == pytest.approx(expected, abs=0.6 / LEVELS)


def test_the_dictionary_is_the_runs_nomenclature_and_knows_the_mouse(experiments, tmp_path):
    (tmp_path / "hgnc.tsv").write_text(
        "hgnc_id\tsymbol\tname\tstatus\talias_symbol\tprev_symbol\tentrez_id\tensembl_gene_id\tuniprot_ids\n"
        "HGNC:11998\tTP53\tguardian\tApproved\tp53\t\t7157\t\t\n"
    )
    mouse = replace(experiments["level"], protocol={"data": {"identifiers": "mouse"}})
    packed = gene_dictionary(Results({"mouse": mouse}, None, nomenclature=str(tmp_path / "hgnc.tsv")))
    lists = {
        key: text.split("\n") for key, text in json.loads(gzip.decompress(base64.b64decode(packed))).items()
    }
    place = lists["ensembl"].index("ENSMUSG00000059552")
    assert (lists["symbols"][0], lists["symbols"][place], lists["names"][place]) == (
        "TP53",
        "Trp53",
        "guardian",
    )


def test_every_wrong_call_and_the_largest_errors_are_listed(experiments):
    rows = first_held_out(experiments["subtype"].predictions("ridge"))
    wrong = rows[rows["observed"] != rows["predicted"]]
    _, table = sample_lookup.blocks(experiments["subtype"])
    assert sorted(table.frame["Sample"]) == sorted(wrong["sample"])
    pair = wrong[["observed", "predicted"]].apply(frozenset, axis=1).value_counts().idxmax()
    assert all(f'"{name}"' in most_confused(experiments["subtype"]) for name in pair)

    rows = first_held_out(experiments["level"].predictions("ridge"))
    _, table = sample_lookup.blocks(experiments["level"])
    assert (
        table.frame["Sample"].iloc[0] == rows["sample"][(rows["observed"] - rows["predicted"]).abs().idxmax()]
    )


@pytest.mark.parametrize("name", ["subtype", "level"])
def test_the_answer_the_table_and_the_heat_map_show_the_same_genes(experiments, root, name):
    genes, page = experiments[name].genes.set_index("gene"), html.parse(root / "report.html")
    listed = page.xpath(f"//button[@data-save='{name}_top_genes.tsv']/..//tr/td[2]/text()")
    labels = {label.text for label in etree.parse(root / f"figures/{name}/top_genes.svg").iter("{*}text")}
    assert gene_words.top_genes(experiments[name]).short.split(", ") == listed[:3]
    assert {gene + " *" * bool(genes.loc[gene, "fdr"] > 0.05) for gene in listed[:30]} <= labels
    assert genes.loc[listed[29], "fdr"] > 0.05
