import base64
import re

import pytest
from lxml import etree, html

from planted_results import ODD, plant
from priortab.data.export import read_tsv
from priortab.report import overview
from priortab.report.blocks import Table, Text
from priortab.report.pathway_words import top_pathways
from priortab.report.sections import data, pathways, treatments


@pytest.fixture(scope="module")
def page(root):
    return html.parse(root / "report.html").getroot()


def chapter(page, name):
    return page.get_element_by_id(f"experiment-{name}").text_content()


def test_odd_names_stay_text_in_the_page(page):
    assert not page.xpath("//i | //u | //b[text()='x']")
    assert set(ODD) <= {cell.text for cell in page.iter("td")}
    assert "predicts <u>kind</u> better" in page.text_content()


@pytest.mark.parametrize(
    "figure",
    [
        "subtype/roc",
        "subtype/confusion",
        "subtype/top_genes",
        "subtype/pathway_activity",
        "subtype/neighbourhood",
        "screen/treatments",
        "screen/ranked_treatments",
    ],
)
def test_odd_names_stay_text_in_figures(root, figure):
    svg = etree.parse(root / "figures" / f"{figure}.svg")
    assert set(ODD) <= {label.text for label in svg.iter("{*}text")}


def test_the_page_loads_nothing_from_outside(page, root):
    assert all(address.startswith(("#", "data:")) for _, _, address, _ in page.iterlinks())
    code = "".join(page.xpath("//style/text() | //script[not(@id='chart-library')]/text()"))
    assert not re.search(r"https?:|@import|url\(|fetch\(", code)
    assert "default-src 'none'" in page.xpath("//meta[@http-equiv]/@content")[0]
    for path in root.glob("figures/*/*.svg"):
        assert not re.search(r'href="(?!#|data:)', path.read_text(encoding="utf-8"))


def test_every_link_has_a_place_to_go(page):
    assert {address[1:] for address in page.xpath("//a/@href")} <= set(page.xpath("//@id"))


def test_the_saved_figures_are_those_of_the_page(page, root):
    shown = {base64.b64decode(address.split(",")[1]) for address in page.xpath("//img/@src")}
    assert shown == {path.read_bytes() for path in root.glob("figures/*/*.svg")}
    assert len(list(root.glob("figures/survival/kaplan_meier_*.svg"))) == 1
    assert (root / "figures/transfer/learning_curve_plato.svg").exists()


def test_a_ranking_of_noise_is_flagged_and_not_tested_for_enrichment(page):
    for words in ("this order may be chance", "No set is named"):
        assert words in chapter(page, "survival")
        assert words not in chapter(page, "subtype")


def test_development_scores_are_labelled(page):
    assert "Development experiment" in chapter(page, "screen")
    assert "Development experiment" not in chapter(page, "subtype")


def test_transfer_states_its_verdict_and_coverage(page):
    assert page.xpath("//dt[contains(., 'Did transfer help?')]/span/text()") == ["Yes"]
    assert "46 of the 46 features of subtype" in chapter(page, "transfer")


def test_the_graph_states_its_quality_and_what_was_left_out(page):
    assert "drugbank is left out: it needs an account." in page.text_content()
    assert "MRR of 0.250 and hits@10 of 0.400" in page.text_content()


def test_terms_are_explained_where_they_are_used_and_in_the_glossary(page):
    assert {"AUROC", "C-index", "RMSE", "held-out", "ridge"} <= set(page.xpath("//header//dfn/text()"))
    assert page.xpath("//dfn[.='plato']/@data-meaning")[0].startswith("A neural network")
    terms = page.xpath("//*[@id='glossary']//b/text()")
    assert len(terms) == len(set(terms))
    assert {"False discovery rate", "plato"} <= set(terms)
    assert not {"xgboost", "UMAP", "plato_frozen_50pct"} & set(terms)


@pytest.mark.parametrize(
    ("name", "figure", "fact"),
    [
        ("subtype", "roc", "Classes 5"),
        ("screen", "predicted_within_treatment", "Treatments 5 150 responses"),
        ("survival", "kaplan_meier_ridge", "Events"),
        ("level", "predicted", "Samples 60"),
    ],
)
def test_an_experiment_opens_with_its_size_its_samples_and_the_figure_that_answers_it(
    page, name, figure, fact
):
    opening = page.get_element_by_id(f"experiment-{name}")
    files = opening.xpath("./div[@class='blocks']/figure//@data-save[contains(., '.svg')]")
    assert files == [f"{name}_sample_map.svg", f"{name}_{figure}.svg"]
    assert fact in opening.find_class("facts")[0].text_content()


def test_the_page_opens_with_a_row_for_each_experiment(page, root):
    rows = page.xpath("//header//tbody/tr")
    assert [row[0].text_content() for row in rows] == ["subtype", "screen †", "survival", "transfer", "level"]
    line = read_tsv(root / "experiments/subtype/intervals.tsv", ("model",)).set_index("model").loc["ridge"]
    cells = {cell.get("data-label"): cell.text_content() for cell in rows[0]}
    assert cells["Model"] == "ridge"
    assert cells["Score"] == f"{line['score']:.3f}"
    assert cells["95% interval"] == f"{line['low']:.3f} to {line['high']:.3f}"
    assert page.xpath("//header//td[@data-label='Predictable']/span/text()")[:3] == ["Yes", "Yes", "Unclear"]


def test_a_saved_figure_holds_its_title_and_legend(root):
    svg = etree.parse(root / "figures/subtype/roc.svg")
    text = " ".join(label.text for label in svg.iter("{*}text"))
    assert "subtype: ROC of ridge" in text
    assert "Each class against the rest. Curves are drawn within splits, then averaged." in text


def test_the_page_names_the_mistakes_and_all_that_was_dropped(page, root):
    wrong = read_tsv(root / "experiments/transfer/mistakes.tsv", ("model", "sample"))
    wrong = wrong["sample"][wrong["model"] == "plato"].tolist()
    (step,) = page.xpath("//*[@id='experiment-transfer']//dt[.='Confidently wrong']/../dd")
    assert wrong
    assert step.xpath(".//tr/td[1]/text()") == wrong
    assert "3 features (no node in the graph): LINC1, LINC2, <s>." in chapter(page, "subtype")


def test_no_dropped_name_is_lost_in_a_long_list(tmp_path):
    names = [f"LOC{number}" for number in range(300)]
    study = plant(tmp_path, {"study": {"plan": {"dropped": names}}}).experiments["study"]
    (listed,) = data.dropped(study)
    assert (listed.title, listed.names.split(", ")) == ("300 features (no node in the graph)", names)


def test_a_chapter_says_why_it_has_no_signature(page):
    assert "A screen has no signature" in chapter(page, "screen")
    assert "A screen has no signature" not in chapter(page, "subtype")


def test_the_page_lists_exactly_the_signatures_genes(page, root):
    saved = read_tsv(root / "experiments/subtype/signature.tsv", ("gene",))["gene"].tolist()
    assert page.xpath("//button[@data-save='subtype_signature.tsv']/..//tr/td[1]/text()") == saved


def test_many_experiments_open_with_a_tally(tmp_path):
    tiny = {"dataset": "screen", "task": "regression", "plan": {"samples": 6, "drugs": list("abcdefgh")}}
    results = plant(tmp_path, {"found": {"plan": {"skill": {"plato": 1}}}, "noise": {}, "tiny": tiny})
    signal, priors = overview.tally(results)
    assert signal.endswith(
        "a signal for the outcome in 1 of 3 experiments. Too little was held out to judge tiny."
    )
    assert "helps in 1 of 2 comparisons, and harms in 0" in priors


def test_a_screen_with_two_classes_ranks_each_samples_treatments(tmp_path):
    screen = {"dataset": "screen", "importance": [], "plan": {"samples": 70, "drugs": ["a", "b", "c"]}}
    experiment = plant(tmp_path, {"screen": screen}).experiments["screen"]
    blocks = list(treatments.blocks(experiment))
    tables = {block.name: block.frame for block in blocks if isinstance(block, Table)}
    firsts = experiment.predictions(experiment.best).query("rank == 1").sort_values(["sample", "split"])
    assert (
        tables["ranked_treatments"]["First"].tolist()
        == firsts.drop_duplicates("sample")["treatment"].tolist()
    )
    assert len(tables["ranked_treatments"]) == 70
    assert "predicted" not in {verdict.text for verdict in tables["treatments"]["Verdict"]}
    assert any("was not shown to beat naive" in block.text for block in blocks if isinstance(block, Text))


def test_gene_sets_that_fit_no_gene_are_not_said_to_be_tested(tmp_path):
    plan = {"skill": {"plato": 1}, "testable": 0}
    experiment = plant(tmp_path, {"study": {"plan": plan}}).experiments["study"]
    (said,) = (block.text for block in pathways.blocks(experiment))
    assert said.startswith("Nothing was tested against Gene Ontology and Reactome")


@pytest.mark.parametrize("figure", ["pathways", "running_sums"])
def test_odd_names_of_gene_sets_stay_text(root, figure):
    labels = [
        label.text or "" for label in etree.parse(root / f"figures/subtype/{figure}.svg").iter("{*}text")
    ]
    assert set(ODD) <= {label.partition(" (")[0] for label in labels}


def test_gene_sets_are_named_only_with_a_signal(tmp_path):
    plan = {"skill": {"plato": 1}, "sets": ["HALLMARK_E2F_TARGETS"]}
    experiment = plant(tmp_path, {"study": {"plan": plan}}).experiments["study"]
    answer = top_pathways(experiment)
    assert "E2F TARGETS (higher)" in answer.text and "higher where response is yes" in answer.text
    experiment.signal["verdict"] = "unclear"
    answer = top_pathways(experiment)
    assert answer.short == "Unclear" and "candidates only" in answer.text
    assert "E2F" not in answer.explanation + "".join(block.text for block in pathways.blocks(experiment))


def test_a_study_that_is_off_has_no_section(page):
    titles = set(page.xpath("//h3/text()"))
    assert {"Samples", "Genes", "Models"} <= titles
    assert not {"Removing features", "The top walk", "The learned representation"} & titles
