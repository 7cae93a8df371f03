"""The page in Chromium, used as a reader would."""

import base64
import csv
import io
import os
import re
import shutil

import pytest
from matplotlib.image import imread

from browser import chromium
from planted_results import GENES, ODD
from priortab.data.export import read_tsv

VISIBLE = """const all = (css) => [...document.querySelectorAll(css)];
    const seen = (css) => all(css).filter((each) => each.checkVisibility());"""
SAVE = """const save = (name) => new Promise((done) => {
    URL.createObjectURL = (blob) => done(blob);
    HTMLAnchorElement.prototype.click = () => {};
    all(`[data-save="${name}"]`)[0].click();
});"""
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
    run(UNFOLD)
    overhangs = run("""const right = (each) => each.getBoundingClientRect().right;
        seen(".tag").map((tag) => right(tag) - right(tag.closest(".scroll, main")))""")
    assert len(overhangs) == run("all('.tag').length") > 20
    assert max(overhangs) <= 0
    assert run("document.documentElement.scrollWidth") <= width
    assert run("Promise.all(all('img').map((each) => each.decode())).then((done) => done.length)") >= 8


def test_a_row_of_the_opening_table_leads_to_its_answers(run):
    assert run("seen('dl').length") == 1
    run("all('header td a')[2].click()")
    assert run("seen('dl').map((each) => each.parentElement.id)") == [
        "experiment-subtype",
        "experiment-survival",
    ]
    run("all('[data-unfold]')[0].click()")
    assert run("seen('figure').length") == run("all('figure').length")


def test_a_heading_sorts_its_table_both_ways(run):
    click = """const part = all('[data-save="subtype_top_genes.tsv"]')[0].parentElement;
        part.querySelector("th button").click();
        [...part.querySelector("tbody").rows].map((row) => Number(row.cells[0].textContent))"""
    ranks = list(range(1, len(ODD + GENES) + 2))
    assert (run(click), run(click)) == (ranks, ranks[::-1])


def test_downloads_hold_whole_tables_whose_numbers_are_numbers_and_whose_text_cannot_run(browser, run, pages):
    def downloads():
        texts = run(f"""{SAVE} (async () => {{
            const texts = {{}};
            for (const {{ dataset }} of all("[data-packed][data-save]")) {{
                texts[dataset.save] = await (await save(dataset.save)).text();
            }}
            return texts;
        }})()""")
        return {name: list(csv.reader(io.StringIO(text), delimiter="\t")) for name, text in texts.items()}

    tables = downloads()
    assert {"<b>x</b>", "'=1+1", "$a_b$", "007"} <= {row[0] for row in tables["subtype_top_genes.tsv"]}
    cells = [cell for rows in tables.values() for row in rows[1:] for cell in row]
    assert (signed := [cell for cell in cells if cell.startswith(tuple("=+-@"))])
    assert all(float(cell) < 0 for cell in signed)
    assert not [cell for cell in cells if re.match(r"'?[-+]?[\d.]+(%| to | ± | \(|, 95%| points)", cell)]
    heading, *_, naive = sorted(tables["survival_scores.tsv"], key=lambda row: row[0] == "naive")
    assert heading[1:5] == ["C-index", "C-index SD", "95% interval low", "95% interval high"]
    assert naive[1:3] == ["0.5", "0"]
    assert len(tables["run_overview.tsv"]) == 6
    browser.open(pages["one study"])
    assert len(downloads()["status_top_genes.tsv"]) == 1 + 120


def test_the_map_is_recoloured_names_its_points_and_is_saved_as_png(browser, run):
    chart = "const figure = all('[data-chart]')[0], chart = Chart.getChart(figure.querySelector('canvas'));"
    run("""const figure = all("[data-chart]")[0];
        figure.scrollIntoView();
        figure.matches(".live") ||
            new Promise((done) => new MutationObserver(() => done()).observe(figure, { attributes: true }))""")
    legend = run(f"""{chart} const select = figure.querySelector("select");
        select.value = [...select.options].find((each) => each.text === "<i>site</i>").value;
        select.dispatchEvent(new Event("change"));
        Object.fromEntries(chart.data.datasets.map((each) => [each.label, each.data.length]))""")
    assert legend == dict.fromkeys(ODD, 40)
    place = run(f"""{chart} const box = chart.canvas.getBoundingClientRect();
        const point = chart.getDatasetMeta(chart.data.datasets.findIndex((each) => each.label === "=1+1")).data[0];
        ({{ x: box.left + point.x, y: box.top + point.y }})""")
    browser.send("Input.dispatchMouseEvent", type="mouseMoved", **place)
    frames = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
    assert "001: =1+1" in run(
        f"{chart} {frames}.then(() => chart.tooltip.body.flatMap((each) => each.lines))"
    )
    for name in ("subtype_sample_map.png", "subtype_roc.png"):
        encoded = run(f"""{SAVE} save("{name}").then((blob) => new Promise((done) => {{
            const reader = Object.assign(new FileReader(), {{ onload: () => done(reader.result) }});
            reader.readAsDataURL(blob);
        }}))""")
        pixels = imread(io.BytesIO(base64.b64decode(encoded.split(",")[1])))
        assert pixels.shape[1] > 1200
        assert 0.01 < (pixels[..., :3].min(axis=2) < 0.9).mean() < 0.5


@pytest.fixture
def look_up(browser, run):
    def type_in(text, kind="genes", experiment="subtype"):
        box = f"#experiment-{experiment} .lookup[data-kind={kind}]"
        run(f"""{UNFOLD} const input = all("{box} input")[0]; input.select(); input.focus();
            window.answered = new Promise((done) =>
                new MutationObserver(done).observe(all("{box} output")[0], {{ childList: true }})); 0""")
        browser.send("Input.insertText", text=text)
        return run(f"answered.then(() => all('{box} output :is(p, td)').map((each) => each.textContent))")

    return type_in


def test_any_gene_can_be_looked_up(look_up, run):
    name, direction, statistics = look_up("<B>X</B>")
    assert (name, direction) == ("<b>x</b>", 'It is lower in "<b>x</b>" than in the rest.')
    assert statistics.startswith("It ranks 1 of 46.") and "It is in the signature" in statistics
    assert run("all('output b *').length") == 0
    assert run("Chart.getChart(all('output canvas')[0]).data.datasets.at(-1).data.length") == 200
    assert look_up("linc1 <s>") == [
        f"{name} was measured, but dropped: no node in the graph." for name in ("LINC1", "<s>")
    ]
    for alias in ("HER2", "her-2", "2064", "ENSG00000141736.14", "P04626"):
        name, direction, _ = look_up(alias)
        assert name == f"ERBB2 erb-b2 receptor tyrosine kinase 2 ({alias} stands for ERBB2)"
        assert direction.startswith("It was not shown to go with the outcome")
    assert look_up("p53") == [
        "p53 stands for TP53.",
        "TP53 (tumor protein p53) is a known gene, but was not measured.",
    ]
    (wrong,) = look_up("GENE")
    assert wrong.startswith("GENE is no known symbol, alias or ID") and "Did you mean GENE" in wrong
    for experiment in ("screen", "survival", "level"):
        look_up("GENE3", experiment=experiment)
        chart = f"Chart.getChart(all('#experiment-{experiment} output canvas')[0])"
        assert run(f"{chart}.data.datasets[0].data.length") > 10


def test_any_sample_can_be_looked_up(look_up, run, root):
    table = read_tsv(root / "experiments/screen/predictions.tsv", ("sample", "treatment"))
    rows = table.query("model == 'ridge' and sample == '029'").sort_values(["split", "rank"]).head(len(ODD))
    assert [text for text in look_up("029", "samples", "screen") if text in ODD] == rows["treatment"].tolist()
    assert look_up("<i>", "samples") == ["<i> is no sample of this experiment."]
    clicked = run("""const figure = all("[data-chart]")[0];
        const shown = new Promise((done) => new MutationObserver(done).observe(figure, { childList: true }));
        figure.dispatchEvent(new CustomEvent("pick", { detail: "017", bubbles: true }));
        shown.then(() => figure.querySelector("output").textContent)""")
    assert clicked.startswith("017Result")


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


def test_paper_gets_a_short_summary_unless_all_is_unfolded(browser, run, pages):
    def count_pages():
        return len(re.findall(rb"/Type /Page\b", browser.pdf()))

    browser.open(pages["one study"])
    assert count_pages() <= 2
    run("""all("[data-unfold]")[0].click();
        addEventListener("beforeprint", () => {
            const rows = all(`.table:has([data-save="status_top_genes.tsv"]) tbody tr`);
            window.printed = rows.filter((row) => row.checkVisibility()).length;
        })""")
    assert count_pages() > 4
    assert run("printed") == 100
