import base64
import csv
import io
import json
import os
import re
import shutil
import subprocess
from urllib.parse import unquote

import pytest
from lxml import etree, html

from planted_results import GENES, plant
from priortab.data.export import read_tsv
from priortab.report.page import write_report
from priortab.report.sections import data, gene_sets, scores, treatments

ODD = ["<b>x</b>", "=1+1", "$a_b$", "NA", "007"]
EXPERIMENTS = {
    "subtype": {
        "description": "</title><i>mine</i>",
        "target": "<u>kind</u>",
        "plan": {"skill": {"plato": 1, "ridge": 0.5}, "classes": ODD, "sets": ODD},
    },
    "screen": {
        "dataset": "screen",
        "task": "regression",
        "development": True,
        "search": {"trials": 7},
        "importance": [],
        "plan": {"skill": {"ridge": 1}, "samples": 30, "drugs": ODD},
    },
    "survival": {"task": "survival", "target": {"time": "months", "event": "dead"}},
    "transfer": {
        "dataset": "other",
        "models": [],
        "importance": [],
        "transfer": {"source": "subtype", "models": ["plato"], "shares": [0.5]},
        "plan": {"skill": {"plato_fine_tuned": 1}},
    },
}
# Clicks as a reader would, and leaves what happened in the page's title.
READER = """<script>
const seen = {}, part = document.querySelector('[data-save="subtype_top_genes.tsv"]').parentElement;
const score = [...part.querySelectorAll("th")].find((heading) => heading.textContent === "Rank");
for (const order of ["up", "down"]) {
  score.firstChild.click();
  seen[order] = [...part.querySelector("tbody").rows].map((row) => Number(row.cells[0].textContent));
}
HTMLAnchorElement.prototype.click = function () { seen[this.download] = this.href; };
for (const button of document.querySelectorAll("[data-save]")) button.click();
document.title = JSON.stringify(seen);
</script></body>"""
# Types into the first look-up box, and waits for each answer.
LOOKER = """<script>
(async () => {
  const seen = {}, input = document.querySelector(".lookup input"), output = document.querySelector("output");
  for (const text of ["<B>X</B>", "linc1 <s>", "GEN", ""]) {
    const answered = new Promise((done) => new MutationObserver(done).observe(output, { childList: true }));
    input.value = text;
    input.dispatchEvent(new Event("input", { bubbles: true }));
    await answered;
    seen[text] = output.textContent;
    seen.elements = (seen.elements ?? 0) + output.childElementCount;
  }
  document.title = JSON.stringify(seen);
})();
</script></body>"""
LONG = "neoadjuvant_chemotherapy_response_in_the_second_validation_group"
MANY = {
    LONG: {"plan": {"skill": {"plato": 1}}},
    "noise": {},
    "more_noise": {},
    "linear": {"models": ["ridge"], "plan": {"skill": {"ridge": 1}}},
    "tiny": {"dataset": "screen", "task": "regression", "plan": {"samples": 6, "drugs": list("abcdefgh")}},
}
# Follows a link from the overview, prints, and measures what sticks out.
BROWSER = """<script>
const open = () => [...document.querySelectorAll(".chapter[open]")].map((part) => part.id);
document.querySelector('td a[href="#experiment-tiny"]').click();
const seen = { followed: open() };
dispatchEvent(new Event("beforeprint"));
seen.folded_on_paper = document.querySelectorAll("details:not([open])").length;
const sticksOut = (part) => part.scrollWidth > part.clientWidth + 1;
seen.page_too_wide = sticksOut(document.documentElement);
seen.tables_cut = [...document.querySelectorAll(".scroll")].filter(sticksOut).length;
seen.has_contents = document.querySelector("nav").offsetHeight > 0;
dispatchEvent(new Event("afterprint"));
seen.after_printing = open();
document.title = JSON.stringify(seen);
</script></body>"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("results")
    write_report(plant(root, EXPERIMENTS, ODD + GENES), root / "report.html", root / "figures")
    return root


@pytest.fixture(scope="module")
def page(root):
    return html.parse(root / "report.html").getroot()


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    root = tmp_path_factory.mktemp("many")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("priortab.report.page.SECTIONS", {"The data": data.blocks, "Scores": scores.blocks})
        write_report(plant(root, MANY), root / "report.html", root / "figures")
    return root


@pytest.fixture(scope="module")
def clicked(root):
    return browse(root, READER)


def browse(root, script, width=1366):
    if not (browser := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    copy = root / "clicked.html"
    copy.write_bytes((root / "report.html").read_bytes().replace(b"</body>", script.encode()))
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking dump-dom"
    flags += " disable-component-update disable-sync" + " no-sandbox" * (
        hasattr(os, "geteuid") and os.geteuid() == 0
    )
    command = [
        browser,
        *(f"--{flag}" for flag in flags.split()),
        f"--user-data-dir={root / 'profile'}",
        "--virtual-time-budget=5000",
        f"--window-size={width},900",
        copy.as_uri(),
    ]
    return json.loads(html.fromstring(subprocess.check_output(command, timeout=120)).findtext(".//title"))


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
        "subtype/enrichment",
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
    code = "".join(element.text for element in page.iter("style", "script"))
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
    for words in ("this order may be chance", "Enrichment was not tested"):
        assert words in chapter(page, "survival")
        assert words not in chapter(page, "subtype")


def test_development_scores_are_labelled(page):
    assert "Development experiment" in chapter(page, "screen")
    assert "Development experiment" not in chapter(page, "subtype")


def test_transfer_states_its_verdict_and_coverage(page):
    assert page.xpath("//dt[contains(., 'Did transfer help?')]/span/text()") == ["Yes"]
    assert "45 of the 45 features of subtype" in chapter(page, "transfer")


def test_the_graph_states_its_quality_and_what_was_left_out(page):
    assert "Left out for want of an account: drugbank" in page.text_content()
    assert "MRR of 0.250 and hits@10 of 0.400" in page.text_content()


def test_the_methods_follow_the_settings(page):
    text = page.text_content()
    assert re.search(
        r"In screen, models were compared on within-treatment Pearson [^.]*search of 7 trials", text
    )
    assert "In transfer, expression values were used on the log scale given" in text
    assert "Trouillon" in text
    assert "XGBoost" not in text


def test_a_heading_sorts_its_table_both_ways(clicked):
    assert clicked["up"] == list(range(1, len(ODD + GENES) + 1))
    assert clicked["down"] == clicked["up"][::-1]


def test_downloaded_cells_cannot_run_as_formulas(clicked):
    tables = {
        name: list(csv.reader(io.StringIO(unquote(address.split(",", 1)[1])), delimiter="\t"))
        for name, address in clicked.items()
        if name.endswith(".tsv")
    }
    assert {"<b>x</b>", "'=1+1", "$a_b$", "007"} <= {row[1] for row in tables["subtype_top_genes.tsv"]}
    signed = [
        cell for rows in tables.values() for row in rows for cell in row if cell.startswith(tuple("=+-@"))
    ]
    assert signed
    assert all(float(cell) < 0 for cell in signed)
    heading, *_, naive = sorted(tables["survival_scores.tsv"], key=lambda row: row[0] == "naive")
    assert (heading[1:3], naive[1:3]) == (["C-index", "C-index SD"], ["0.5", "0.000"])
    assert clicked["subtype_roc.svg"].startswith("data:image/svg+xml")


def test_the_models_names_are_explained(page):
    cells = page.xpath("//button[@data-save='run_models.tsv']/..//td/text()")
    meanings = dict(zip(cells[::2], cells[1::2], strict=True))
    assert meanings["ridge"] == "a ridge-penalised linear model"
    assert "plato_frozen_50pct" not in meanings


def test_a_chapter_says_why_it_has_no_signature(page):
    assert "A screen has no signature" in chapter(page, "screen")
    assert "A screen has no signature" not in chapter(page, "subtype")


def test_the_page_lists_exactly_the_signatures_genes(page, root):
    saved = read_tsv(root / "experiments/subtype/signature.tsv", ("gene",))["gene"].tolist()
    assert page.xpath("//button[@data-save='subtype_signature.tsv']/..//tr/td[1]/text()") == saved


def test_any_gene_can_be_looked_up(root):
    seen = browse(root, LOOKER)
    assert seen["<B>X</B>"].startswith("<b>x</b> ranks 1 of 45, and is ")
    assert "It is in the signature" in seen["<B>X</B>"]
    assert seen["linc1 <s>"].splitlines() == [
        f"{name} was measured, but dropped: no node in the graph." for name in ("LINC1", "<s>")
    ]
    assert seen["GEN"].startswith("GEN is not in the matrix under that name")
    assert "Names that start so: GENE" in seen["GEN"]
    assert (seen[""], seen["elements"]) == ("", 0)


def test_many_experiments_open_with_a_tally(many):
    opening = html.parse(many / "report.html").find(".//header").text_content()
    assert "a signal for the outcome in 2 of 5 experiments. Too little was held out to judge tiny." in opening
    assert "helps in 1 of 3 comparisons, and harms in 0" in opening


def test_a_chapter_read_alone_has_its_caveats(many):
    page = html.parse(many / "report.html").getroot()
    assert "6 samples, where a verdict needs 10" in chapter(page, "tiny")
    assert "Pooled Pearson mostly measures which drugs are potent" in chapter(page, "tiny")
    assert "might settle it" in chapter(page, "noise")


@pytest.mark.parametrize("width", [1366, 500])
def test_many_experiments_and_a_long_name_can_be_browsed_and_printed(many, width):
    seen = browse(many, BROWSER, width)
    assert seen["followed"] == seen["after_printing"] == ["experiment-tiny"]
    assert (seen["folded_on_paper"], seen["page_too_wide"], seen["has_contents"]) == (0, False, True)
    assert width == 500 or not seen["tables_cut"]


def test_a_screen_with_two_classes_ranks_each_samples_treatments(tmp_path):
    screen = {"dataset": "screen", "importance": [], "plan": {"samples": 30, "drugs": ["a", "b", "c"]}}
    warning, _, table, *_ = treatments.blocks(plant(tmp_path, {"screen": screen}).experiments["screen"])
    assert table.frame["Rank"].tolist() == [1, 2, 3] * 30
    assert "was not shown to beat naive" in warning.text


def test_gene_sets_that_fit_no_gene_are_not_said_to_be_tested(tmp_path):
    plan = {"skill": {"plato": 1}, "testable": 0}
    experiment = plant(tmp_path, {"study": {"plan": plan}}).experiments["study"]
    (said,) = (block.text for block in gene_sets.blocks(experiment))
    assert said.startswith("Nothing was tested against go and reactome")
