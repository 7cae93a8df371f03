import re

import pandas as pd
import pytest

import results_page as markdown
from planted_results import plant
from priortab.models.settings import Settings
from priortab.pipeline.report import report_inputs
from priortab.report import overview, paper

SCREEN = {"dataset": "screen", "task": "regression"}
SMALL = {"samples": 30, "drugs": list("abcdefghijkl")}
EXPERIMENTS = {
    "pdx_brca": SCREEN
    | {
        "development": True,
        "models": ["plato", "plato_no_messages", "mlp"],
        "plan": SMALL | {"skill": {"plato": 1}},
    },
    "pdx_crc": SCREEN
    | {
        "models": ["plato", "ridge", "ensemble"],
        "plan": SMALL | {"skill": {"plato": -1, "ridge": 0.3, "ensemble": 1}},
    },
    "gdsc_new_drugs": SCREEN
    | {
        "description": "a|b <i>",
        "splits": {"unit": "treatments"},
        "plan": SMALL | {"skill": {"plato": 1, "ridge": 0.2}},
    },
    "metabric_subtype": {
        "development": True,
        "models": ["stabnet", "xgboost"],
        "plan": {"skill": {"stabnet": 1}},
    },
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("results")


@pytest.fixture(scope="module")
def results(root):
    return plant(root, EXPERIMENTS)


@pytest.fixture(scope="module")
def page(root, results):
    markdown.main([str(root), "-o", str(root / "results.md")])
    return (root / "results.md").read_text(encoding="utf-8")


def test_our_figure_stands_beside_the_papers(root, page):
    metrics = pd.read_csv(root / "experiments/pdx_brca/metrics.tsv", sep="\t")
    ours = metrics.query("model == 'plato' and prior == 'real' and metric == 'pearson'")["value"]
    assert f"| plato | **{ours.mean():.3f} ± {ours.std():.3f}** | 0.583 |" in page
    assert re.search(r"\| Without \| plato_no_messages \|[^|]*\| 0.522 ± 0.030 \|", page)
    assert "Table 3" not in page


def test_naive_is_in_every_table_of_the_paper(results):
    tables = paper.blocks(results)[1:]
    assert len(tables) == 4
    assert all("naive" in set(table.frame["Model"]) for table in tables)


def test_the_published_figures_bear_out_the_papers_claims():
    table = paper.published().query("table == 1").pivot(index="experiment", columns="model", values="pearson")
    lead = table["plato"] / table.drop(columns="plato").max(axis=1) - 1
    assert lead.min() > 0
    assert (lead.idxmax(), round(100 * lead.max(), 2)) == ("pdx_pdac", 10.19)


def test_development_experiments_stay_out_of_the_average_rank(results):
    ranks = overview.average_ranks(results).frame.set_index("Model")["Average rank"]
    assert ranks.to_dict() == {"ensemble": 1, "ridge": 2, "plato": 2.5, "naive": 3}


def test_development_experiments_alone_give_no_average_rank(tmp_path):
    plant(tmp_path, {"pdx_brca": EXPERIMENTS["pdx_brca"]})
    assert "Average rank" not in markdown.results_page(tmp_path)


def test_held_out_drugs_have_their_own_part_and_names_stay_text(page):
    assert "## Held-out drugs\n\n### gdsc_new_drugs\n\na\\|b \\<i\\>. " in page


def test_a_folder_without_results_is_refused(tmp_path):
    with pytest.raises(SystemExit, match="name a results folder whose report has been made"):
        markdown.main([str(tmp_path)])


def test_a_report_on_no_experiments_is_refused():
    with pytest.raises(SystemExit, match="experiments: none is defined, so there is nothing to report"):
        report_inputs(Settings())
