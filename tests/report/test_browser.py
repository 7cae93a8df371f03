"""The page in Chromium, used as a reader would."""

import csv
import io
import os
import shutil
from urllib.parse import unquote

import pytest

from browser import chromium
from planted_results import GENES, ODD

VISIBLE = """const all = (css) => [...document.querySelectorAll(css)];
    const seen = (css) => all(css).filter((each) => each.checkVisibility());"""
UNFOLD = "all('details').forEach((part) => (part.open = true));"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if os.name != "posix" or not (program := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with chromium(program, tmp_path_factory.mktemp("profile")) as browser:
        yield browser


@pytest.fixture(scope="module")
def pages(root, studied):
    return {"every task": root / "report.html", "one study": studied.report(root / "study.html")}


@pytest.fixture
def run(browser, root):
    browser.open(root / "report.html")
    return lambda script: browser.run(VISIBLE + script)


@pytest.mark.parametrize("width", [1280, 360])
@pytest.mark.parametrize("name", ["every task", "one study"])
def test_every_verdict_and_figure_shows_without_scrolling_sideways(browser, run, pages, name, width):
    browser.open(pages[name], width)
    assert run("seen('figure').length") == 0
    run(UNFOLD)
    overhangs = run("""const right = (each) => each.getBoundingClientRect().right;
        seen(".tag").map((tag) => right(tag) - right(tag.closest(".scroll, main")))""")
    assert len(overhangs) == run("all('.tag').length") > 20
    assert max(overhangs) <= 0
    assert run("document.documentElement.scrollWidth") <= width
    assert run("Promise.all(all('img').map((each) => each.decode())).then((done) => done.length)") >= 8


def test_a_row_of_the_opening_table_leads_to_its_answers(run):
    assert run("seen('dl').length") == 0
    run("all('header td a')[2].click()")
    assert run("seen('dl').map((each) => each.parentElement.id)") == ["experiment-survival"]
    run("all('[data-unfold]')[0].click()")
    assert run("seen('figure').length") == run("all('figure').length")


def test_a_heading_sorts_its_table_both_ways(run):
    click = """const part = all('[data-save="subtype_top_genes.tsv"]')[0].parentElement;
        part.querySelector("th button").click();
        [...part.querySelector("tbody").rows].map((row) => Number(row.cells[0].textContent))"""
    ranks = list(range(1, len(ODD + GENES) + 1))
    assert (run(click), run(click)) == (ranks, ranks[::-1])


def test_downloaded_cells_cannot_run_as_formulas(run):
    saved = run("""const saved = {};
        HTMLAnchorElement.prototype.click = function () { saved[this.download] = this.href; };
        all("[data-save]").forEach((button) => button.click());
        saved""")
    tables = {
        name: list(csv.reader(io.StringIO(unquote(address.split(",", 1)[1])), delimiter="\t"))
        for name, address in saved.items()
        if name.endswith(".tsv")
    }
    assert {"<b>x</b>", "'=1+1", "$a_b$", "007"} <= {row[1] for row in tables["subtype_top_genes.tsv"]}
    cells = [cell for rows in tables.values() for row in rows for cell in row]
    assert (signed := [cell for cell in cells if cell.startswith(tuple("=+-@"))])
    assert all(float(cell) < 0 for cell in signed)
    heading, *_, naive = sorted(tables["survival_scores.tsv"], key=lambda row: row[0] == "naive")
    assert (heading[1:3], naive[1:3]) == (["C-index", "C-index SD"], ["0.5", "0.000"])
    assert len(tables["run_overview.tsv"]) == 6
    assert saved["subtype_roc.svg"].startswith("data:image/svg+xml")


def test_any_gene_can_be_looked_up(browser, run):
    def look_up(text):
        run(f"""{UNFOLD} const input = all(".lookup input")[0]; input.select(); input.focus();
            window.answered = new Promise((done) =>
                new MutationObserver(done).observe(all("output")[0], {{ childList: true }})); 0""")
        browser.send("Input.insertText", text=text)
        return run("answered.then(() => all('output')[0].textContent)")

    assert (found := look_up("<B>X</B>")).startswith("<b>x</b> ranks 1 of 45, and is ")
    assert "It is in the signature" in found
    assert run("all('output *').length") == 0
    assert look_up("linc1 <s>").splitlines() == [
        f"{name} was measured, but dropped: no node in the graph." for name in ("LINC1", "<s>")
    ]
    assert (found := look_up("GEN")).startswith("GEN is not in the matrix under that name")
    assert "Names that start so: GENE" in found


def test_the_command_and_the_methods_reach_the_clipboard(browser, run):
    def pasted(css):
        run(f"{UNFOLD} all('{css} [data-copy]')[0].click()")
        run("const box = document.createElement('textarea'); document.body.prepend(box); box.focus()")
        browser.send("Input.dispatchKeyEvent", type="keyDown", commands=["paste"])
        return run("all('textarea')[0].value")

    assert pasted(".command") == (
        "priortab predict results/experiments/subtype/models/ridge new_matrix.tsv -o predictions.tsv"
    )
    methods = pasted(".methods")
    assert "trimmed mean of M values [1]" in methods
    assert "\n[1] Robinson MD" in methods


def test_gene_tables_print_and_the_page_folds_again(browser, run, pages):
    browser.open(pages["one study"])
    run("""addEventListener("beforeprint", () => {
        const rows = (name) => all(`[data-save="status_${name}.tsv"] + .scroll tbody tr`);
        window.printed = rows("top_genes").filter((row) => row.checkVisibility()).length;
    })""")
    assert browser.pdf().startswith(b"%PDF")
    assert run("printed") == 100
    assert run("seen('figure').length") == 0
