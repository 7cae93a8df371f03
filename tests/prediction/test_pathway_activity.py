from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from prediction.studies import SIGNAL, tumours
from priortab import InputError, load_model, study
from priortab.cli.app import app

RELEASED = Path(__file__).parents[1] / "fixtures" / "bundles"
SETS = {"active": range(SIGNAL), "idle": range(10, 30), "spare": range(30, 40)}


@pytest.fixture(scope="module")
def gmt(tmp_path_factory):
    path = tmp_path_factory.mktemp("sets") / "mine.gmt"
    lines = ["\t".join([name, "", *(f"GENE{each}" for each in genes)]) for name, genes in SETS.items()]
    path.write_text("\n".join(lines))
    return path


@pytest.fixture(scope="module")
def result(gmt):
    counts, sheet = tumours(60)
    keys = {"models": ["ridge"], "identifiers": "as_is", "enrichment": gmt, "verbose": False}
    return study(counts, sheet[["status"]], target="status", **keys)


def scores(table):
    return table.set_index("gene_set").drop(columns="library").sort_index()


def test_a_study_finds_the_planted_set_and_scores_its_own_samples_alike_as_new_ones(result):
    assert result.pathways.loc[0, ["gene_set", "direction"]].tolist() == ["active", "higher"]
    with pytest.warns(UserWarning, match="match a training sample"):
        again = result.score_pathways(tumours(60)[0][:3])
    pd.testing.assert_frame_equal(
        scores(again), scores(result.pathway_activity)[["T0", "T1", "T2"]], atol=1e-4
    )


def test_a_sample_scores_the_same_alone_and_in_any_order_of_genes(model, new, gmt):
    counts, sheet = new
    together = scores(model.score_pathways(counts, gmt))
    assert np.corrcoef(together.loc["active", counts.index], sheet["activity"])[0, 1] > 0.8
    pd.testing.assert_frame_equal(scores(model.score_pathways(counts.iloc[[7], ::-1], gmt)), together[["N7"]])


@pytest.mark.parametrize("folder", ["format_1", "format_2"])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_released_bundles_give_activity_too(folder, gmt):
    table = load_model(RELEASED / folder / "joint").score_pathways(RELEASED / folder / "counts.tsv", gmt)
    assert len(table) == len(SETS) and scores(table).abs().lt(1).all(axis=None)


def test_the_command_writes_the_activity_and_a_later_run_without_it_removes_it(model, new, gmt, tmp_path):
    model.save(tmp_path / "ridge")
    new[0][:2].T.to_csv(tmp_path / "new.csv")
    command = ["predict", str(tmp_path / "ridge"), str(tmp_path / "new.csv"), "-o", str(tmp_path / "out.tsv")]
    assert CliRunner().invoke(app, [*command, "--pathways", str(gmt)]).exit_code == 0
    written = pd.read_table(tmp_path / "out.pathway_activity.tsv")
    pd.testing.assert_frame_equal(written, model.score_pathways(new[0][:2], gmt))
    assert CliRunner().invoke(app, command).exit_code == 0
    assert not (tmp_path / "out.pathway_activity.tsv").exists()


def test_sets_that_cannot_be_scored_are_refused_with_the_cause(model, new, result, tmp_path):
    (few := tmp_path / "few.gmt").write_text("two\t\tGENE0\tGENE1\n")
    for entry, message in [
        ("halmark", 'did you mean "hallmark"'),
        (tmp_path / "absent.gmt", "is no file"),
        (few, "no set of few has 5 to 500"),
    ]:
        with pytest.raises(InputError, match=message):
            model.score_pathways(new[0], entry)
    with pytest.raises(InputError, match="a signature has too few genes"):
        result.model("signature").score_pathways(new[0], few)
    with pytest.raises(InputError, match="go is for human or mouse genes"):
        result.score_pathways(new[0], "go")
