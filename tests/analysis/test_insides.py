"""Pathway units, attention, drugs and embeddings, on cohorts whose outcome follows two planted pathways."""

import re
from dataclasses import replace

import networkx
import numpy as np
import pandas as pd
import pytest
import torch
from typer.testing import CliRunner

import priortab
from planted import MODULE, outcome, planted
from priortab import InputError
from priortab.cli.app import app
from priortab.data.export import write_tsv
from priortab.evaluation import insides as recorded
from priortab.models import insides
from priortab.report import drawing
from priortab.report.sections import insides as section

SETS, SIZE, SAMPLES = 20, 6, 120
GENES = [f"G{number}" for number in range(SETS * SIZE + 2)]  # the last two are in no set, and have no edge
QUICK = {"epochs": 12, "learning_rate": 0.02, "patience": None, "control": False, "width": 16}
NETWORKS = {"stabnet": QUICK, "plato": QUICK | {"waves": 64, "noise": 0.0}}
pytestmark = pytest.mark.filterwarnings("ignore:.*match a training sample")


def cohort(seed=0):
    """More of SET0's genes raises the outcome, and more of SET1's lowers it."""
    rng = np.random.default_rng(seed)
    activity = rng.normal(size=(SAMPLES, SETS + 1))
    values = activity[:, np.arange(len(GENES)) // SIZE] + 0.7 * rng.normal(size=(SAMPLES, len(GENES)))
    matrix = pd.DataFrame(values, [f"{number:03}" for number in range(SAMPLES)], GENES)
    return matrix, 2 * activity[:, 0] - 2 * activity[:, 1]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("priors")
    members = np.reshape(GENES[:-2], (SETS, SIZE))
    (folder / "sets.gmt").write_text(
        "".join("\t".join([f"SET{k}", "", *row]) + "\n" for k, row in enumerate(members))
    )
    edges = [(a, b, "binds") for row in members for a in row for b in row if a < b]
    pd.DataFrame(edges, columns=["gene1", "gene2", "relation"]).to_csv(folder / "edges.csv", index=False)
    (folder / "signs.csv").write_text("tf,target\nG0,G1\nG0,G50\n")
    (folder / "drugs.csv").write_text(
        "drug,gene,relation\nnarrow,G0,inhibits\nwide,G0,inhibits\nwide,G90,inhibits\n"
        "far,G91,inhibits\nfood,G1,has_enzyme\n"
    )
    lists = [
        str(folder / "edges.csv"),
        {
            "path": str(folder / "signs.csv"),
            "columns": ["tf", "target"],
            "relation": "activates",
            "directed": True,
        },
        {
            "path": str(folder / "drugs.csv"),
            "columns": ["drug", "gene"],
            "head_type": "drug",
            "directed": True,
        },
    ]
    keys = {
        "graphs": {"mine": {"identifiers": "as_is", "edge_lists": lists, "embedding": {"dimensions": 32}}},
        "gene_sets": {"mine": {"path": str(folder / "sets.gmt"), "identifiers": "as_is"}},
        "graph": "mine",
        "mask": "mine",
        "identifiers": "as_is",
        "scale": "as_is",
        "enrichment": [],
        "signature": "none",
        "splits": {"folds": 3, "repeats": 1},
        "verbose": False,
    }
    return lambda matrix, samples, **others: priortab.study(matrix, samples, **keys | others)


@pytest.fixture(scope="module")
def result(study):
    matrix, effect = cohort()
    status = pd.Series(np.where(effect > 0, "case", "control"), matrix.index, name="status")
    return study(matrix, status, models=NETWORKS)


def assert_finds_the_planted_sets(units):
    top = units.head(2).set_index("gene_set")
    assert top["direction"].to_dict() == {"SET0": "higher", "SET1": "lower"}
    assert (top["stability"] > 0.6).all() and (top["gain"] > 2 * top["null"]).all()


def test_the_planted_pathways_lead_with_their_directions_and_genes(result):
    assert_finds_the_planted_sets(result.pathway_units)
    assert set(result.pathway_units["class"]) == {"case"}
    genes = result.pathway_unit_genes.set_index("gene_set")
    assert set(genes.loc["SET0", "gene"]) == set(GENES[:SIZE])
    assert (genes.loc["SET0", "weight"] > 0).all() and (genes.loc["SET1", "weight"] < 0).all()
    by_sample = result.pathway_contributions.query("gene_set == 'SET1'").set_index("sample")["contribution"]
    assert (
        len(by_sample) == SAMPLES and by_sample.corr(cohort()[0][GENES[SIZE : 2 * SIZE]].mean(axis=1)) < -0.8
    )


def test_a_samples_contributions_give_its_held_out_log_odds_up_to_a_constant_of_its_split(result):
    held_out = result.predictions.query("model == 'stabnet'").set_index("sample")
    log_odds = np.log(held_out["probability_case"] / held_out["probability_control"])
    rest = log_odds - result.pathway_contributions.groupby("sample")["contribution"].sum()
    assert log_odds.std() > 1 and rest.groupby(held_out["split"]).std().max() < 1e-2


@pytest.mark.parametrize("task", ["regression", "survival"])
def test_the_planted_pathways_lead_in_other_tasks(study, task):
    matrix, effect = cohort(1)
    target = outcome(task, effect, 0, np.random.default_rng(0))
    sheet = pd.DataFrame(target, matrix.index, ["months", "died"] if task == "survival" else ["level"])
    keys = {"target": "months", "event": "died"} if task == "survival" else {"target": "level"}
    result = study(matrix, sheet, models={"stabnet": QUICK}, bundles=[], **keys)
    assert_finds_the_planted_sets(result.pathway_units)


def test_each_of_several_classes_has_its_own_pathway(study):
    matrix, _ = cohort(3)
    activity = matrix.iloc[:, : 3 * SIZE].T.groupby(np.repeat(["a", "b", "c"], SIZE)).mean()
    result = study(matrix, activity.idxmax().rename("kind"), models={"stabnet": QUICK}, bundles=[])
    first = result.pathway_units.query("rank == 1")
    assert first[["class", "gene_set", "direction"]].to_numpy().tolist() == [
        [name, f"SET{number}", "higher"] for number, name in enumerate("abc")
    ]
    with drawing.style():
        flow, heat_map, _ = section.blocks(result._experiment)
    assert ">c<" in flow.svg and ">c: SET2<" in heat_map.svg


@pytest.mark.parametrize("settings", [{"layers": 2, "unit_attention": True}, {"unit_activation": "sigmoid"}])
def test_contributions_add_up_in_a_screen_with_covariates_and_several_classes(settings, monkeypatch):
    data = planted("classification", samples=60, classes=3, treatments=3, covariates=True)
    recipe = replace(data.recipe("stabnet", epochs=3, patience=None, **settings), top_features=20)
    predictor, rows = recipe.fit(data.train, None), data.test
    average = replace(rows, matrix=np.tile(predictor.preprocessor.mean, (rows.matrix.shape[0], 1)))
    change = (predictor.scores(rows) - predictor.scores(average)) @ [-0.5, 1, -0.5]
    trace = insides.trace_units(predictor, rows, insides.class_direction(data.task, np.full(len(rows), "b")))
    np.testing.assert_allclose(trace.contributions.sum(axis=1), change, atol=1e-5)
    units, features = trace.weights.nonzero()
    assert (units == features // MODULE).all() and set(features) <= set(predictor.preprocessor.columns)

    monkeypatch.setattr(recorded, "MAX_VALUES", 2 * len(np.unique(rows.sample)))
    values = recorded.unit_arrays(predictor, predictor, rows)["unit_values"][1]
    assert values.shape[1] == 2 + 2
    np.testing.assert_allclose(
        values[:, -2:].sum(axis=1), pd.Series(change).groupby(rows.sample).mean(), atol=1e-5
    )


def test_a_linear_networks_weights_through_its_units_are_its_slopes():
    data = planted("regression", samples=60)
    linear = {"attention": "none", "unit_activation": "identity", "activation": "identity"}
    predictor = data.recipe("stabnet", epochs=3, patience=None, **linear).fit(data.train, None)
    fitted = predictor.preprocessor
    steps = data.test.of_samples(fitted.mean + np.vstack([0 * fitted.std, np.diag(fitted.std)]), np.zeros(25))
    scores = predictor.scores(steps)[:, 0]
    weights = insides.trace_units(predictor, data.test, np.ones((len(data.test), 1))).weights
    np.testing.assert_allclose(weights.sum(axis=0), scores[1:] - scores[0], atol=1e-4)


def test_nothing_is_claimed_of_networks_that_learned_nothing(study, tmp_path):
    matrix, _ = cohort()
    noise = pd.Series(np.random.default_rng(5).normal(size=SAMPLES), matrix.index, name="level")
    result = study(
        matrix, noise, models={name: keys | {"epochs": 3} for name, keys in NETWORKS.items()}, bundles=[]
    )
    assert not result.pathway_units["learned"].any() and set(result.pathway_units["direction"]) == {""}
    assert result.drug_targets.empty and not networkx.read_graphml(
        result.save_subgraph(tmp_path / "a.graphml")
    )
    with pytest.warns(UserWarning, match="plato was not shown to have learned"):
        result.neighbours("G0")
    blocks = [*section.blocks(result._experiment), *section.drugs(result._experiment)]
    assert [block.text.startswith("Nothing is read from") for block in blocks] == [True, True]


def test_a_genes_neighbours_have_their_relations_and_share_its_attention(result):
    table = result.neighbours("g0")
    relations = dict.fromkeys(GENES[2:SIZE], "binds") | {"G1": "activates, binds", "G50": "activates"}
    assert dict(zip(table["neighbour"], table["relation"], strict=True)) == relations
    assert table["attention"].sum() == pytest.approx(1) and table["attention"].is_monotonic_decreasing
    assert set(table["even_attention"]) == {1 / 6}
    assert result.neighbours("G50").set_index("neighbour").loc["G0", "relation"] == "activates (incoming)"
    assert result.neighbours(GENES[-1]).empty
    with pytest.raises(InputError, match=r'"G1000" is not among.*did you mean "G100"'):
        result.neighbours("G1000")


def test_a_saved_models_attention_is_the_papers_equation_for_each_sample(result, tmp_path):
    model, matrix = priortab.load_model(result.save(tmp_path / "plato", "plato")), cohort()[0]
    table = model.neighbours("G0", matrix).pivot(index="sample", columns="neighbour", values="attention")
    z = ((matrix - matrix.mean()) / matrix.std(ddof=0)).astype(np.float32)
    pairs = torch.as_tensor(
        np.stack(np.broadcast_arrays(z[["G0"]].to_numpy(), z[table.columns].to_numpy()), axis=2)
    )
    network = model.bundle.members["plato"].predictor.model.net.encoder.attention
    expected = network.score(network.hidden(pairs).relu())[..., 0].softmax(dim=1).detach()
    np.testing.assert_allclose(table, expected, atol=1e-4)
    stored = model.neighbours("G0").set_index("neighbour").loc[table.columns]
    np.testing.assert_allclose(
        stored[["attention", "attention_sd"]].T, [table.mean(), table.std(ddof=0)], atol=1e-4
    )
    with pytest.raises(InputError, match="stabnet holds no attention between genes; take plato"):
        result.model("stabnet").neighbours("G0")


def test_the_command_shows_neighbours_from_a_saved_model_and_from_an_experiments_files(result, tmp_path):
    (tmp_path / "cohort").mkdir()
    write_tsv(result.attention, tmp_path / "attention.tsv")
    result.features.to_parquet(tmp_path / "cohort/features.parquet")
    for number, folder in enumerate([tmp_path, result.save(tmp_path / "plato", "plato")]):
        picture = tmp_path / f"{number}.svg"
        done = CliRunner().invoke(app, ["neighbours", str(folder), "G0", "--picture", str(picture)])
        assert re.search(r"G0 +G1 +activates, binds", done.output) and "G50" in picture.read_text()
    again = CliRunner().invoke(app, ["neighbours", str(tmp_path), "G0", "--picture", str(picture)])
    assert "name a new .svg" in str(again.exception)


def test_the_top_genes_drugs_are_listed_and_exported(result, tmp_path):
    drugs = result.drug_targets.query("gene in ['G0', 'G1']")
    assert drugs[["gene", "drug", "relation", "targets"]].to_numpy().tolist() == [
        ["G0", "narrow", "inhibits", 1],
        ["G0", "wide", "inhibits", 2],
    ]
    top = set(result.subgraph_nodes.query("role == 'top gene'")["name"])
    assert len(top) < 25 and set(result.drug_targets["gene"]) == {"G0", "G90", "G91"} & top
    graph = networkx.read_graphml(result.save_subgraph(tmp_path / "top.graphml"), force_multigraph=True)
    assert graph.nodes["gene:G0"].items() >= {"name": "G0", "role": "top gene", "direction": "higher"}.items()
    assert graph.nodes["drug:narrow"]["role"] == "drug"
    edges = {edge["interaction"]: edge for edge in graph["gene:G0"]["gene:G1"].values()}
    attention = result.neighbours("G0").set_index("neighbour").loc["G1", "attention"]
    assert edges.keys() == {"binds", "activates"} and edges["activates"]["head_attention"] == pytest.approx(
        attention
    )


def test_pathways_explain_the_same_totals_as_genes_also_in_an_ensemble(result, tmp_path):
    new, _ = cohort(2)
    joined = type(result.model()).join(result.models.values(), {"stabnet": 0.5, "plato": 0.5})
    joined.save(tmp_path / "joined")
    new.to_csv(tmp_path / "new.csv")
    command = [
        "predict",
        *(str(tmp_path / name) for name in ("joined", "new.csv")),
        "--explain",
        "--top-genes",
        "3",
    ]
    assert CliRunner().invoke(app, [*command, "-o", str(tmp_path / "out.tsv")]).exit_code == 0
    genes, halved = (pd.read_table(tmp_path / f"out.{name}explanations.tsv") for name in ("", "pathway_"))
    np.testing.assert_allclose(
        *(each.groupby("sample")["contribution"].sum() for each in (genes, halved)), atol=1e-3
    )
    alone = result.explain(new, model="stabnet", by="pathways", top_genes=3)
    assert alone.query("kind == 'all else'")["contribution"].std() < 1e-4
    is_set = alone["kind"] == "gene set"
    np.testing.assert_allclose(halved["contribution"][is_set], alone["contribution"][is_set] / 2, atol=1e-4)
    assert set(alone[is_set].groupby("sample")["gene_set"].first().value_counts().index[:2]) == {
        "SET0",
        "SET1",
    }
    with pytest.warns(UserWarning, match="Only their order is given"):
        unlevelled = result.explain(new, model="stabnet", by="pathways", standardise=True, scale="as_is")
    assert unlevelled.query("kind == 'gene set'")["contribution"].notna().all()
    with pytest.raises(InputError, match="plato has no named pathway units"):
        result.explain(new[:3], model="plato", by="pathways")


@pytest.mark.parametrize("name", NETWORKS)
def test_a_saved_network_embeds_samples_in_the_layer_that_its_scores_come_from(result, name):
    model, matrix = result.model(name), cohort()[0]
    embedded = model.transform(matrix[::-1])
    np.testing.assert_allclose(
        embedded, result.embeddings.set_index("sample").loc[embedded.index, embedded.columns], atol=1e-4
    )
    head = model.bundle.members[name].predictor.model.net.head.weight.detach().numpy()
    predicted = model.predict(matrix).set_index("sample")
    log_odds = np.log(predicted["probability_case"] / predicted["probability_control"])
    assert embedded.shape == (SAMPLES, 16) and (embedded @ (head[1] - head[0]) - log_odds).std() < 1e-2
    with pytest.raises(InputError, match="naive has no hidden layer"):
        result.model("naive").transform(matrix)


def test_the_report_draws_the_pathways_and_the_neighbours(result):
    with drawing.style():
        blocks = {getattr(block, "name", ""): block for block in section.blocks(result._experiment)}
    assert all(f">{text}<" in blocks["stabnet_pathways"].svg for text in ("SET0", "SET1", "case"))
    assert ">SET0<" in blocks["stabnet_contributions"].svg and ">binds<" in blocks["plato_neighbours"].svg
    table = next(section.drugs(result._experiment)).frame.set_index("Gene")
    assert table.loc["G0", "The most selective"] == "narrow, wide"
