import csv
import math

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import priortab
from cohorts import cohort_of
from priortab.analysis.signature.panel import Panels
from priortab.analysis.signature.selection import select_signature
from priortab.cli.app import app
from priortab.config.splits import SplitsConfig
from priortab.data.export import write_tsv
from priortab.errors import InputError
from priortab.evaluation.design import split_cohort
from priortab.evaluation.scoring import Scorer

GENES = [f"gene{number}" for number in range(300)]
TARGETS = {
    "two classes": {"target": "status"},
    "three classes": {"target": "kind"},
    "values": {"target": "level"},
    "survival": {"target": "months", "event": "died"},
}


def draw(scale, count, seed):
    """Genes 0 to 7 follow one activity, and 8 to 11 another. Counts come at depths that differ ninefold."""
    rng, same = np.random.default_rng(seed), np.random.default_rng(0)
    activity, age = rng.normal(size=(count, 2)), rng.normal(60, 8, count).round()
    logs = same.uniform(5, 9, 300) + same.uniform(0.1, 0.8, 300) * rng.normal(size=(count, 300))
    logs[:, :12] += activity.repeat([8, 4], axis=1) * np.resize([1, 1, -1], 12)
    if scale != "log":
        logs = rng.poisson(2**logs * 3 ** rng.uniform(-1, 1, (count, 1)))
    index = pd.Index([f"s{seed}x{number}" for number in range(count)], name="sample")
    sex, risk = rng.choice(["female", "male"], count), activity[:, 0] + (age - 60) / 16
    sheet = {
        "status": np.where(risk + 0.5 * rng.normal(size=count) > 0.3, "yes", "no"),
        "kind": np.where(activity[:, 0] > 0.4, "a", np.where(activity[:, 1] > 0, "b", "c")),
        "level": 50 + 10 * risk + 5 * (sex == "male") + 4 * rng.normal(size=count),
        "months": 20 * rng.exponential(np.exp(-risk)) + 0.1,
        "died": (rng.random(count) < 0.8).astype(int),
    }
    return pd.DataFrame(logs, index, GENES), pd.DataFrame(sheet | {"age": age, "sex": sex}, index)


def run(scale, **keys):
    matrix, sheet = draw(scale, 100, 1)
    keys = {"target": "status", "models": ["ridge"], "identifiers": "as_is", "verbose": False} | keys
    return priortab.study(matrix, sheet, scale=scale, **keys)


def spreadsheet(path, sample, log=math.log2):
    """Each weight column's score, by the documented formula, from the file's text alone."""
    with path.open() as file:
        lines = list(csv.DictReader(file, delimiter="\t"))
    ratios = [sample[line["gene"]] / float(line["mean"]) for line in lines if line["term"] == "reference"]
    scores = dict.fromkeys((name for name in lines[0] if name.startswith("weight")), 0.0)
    for line in (line for line in lines if line["term"] != "reference"):
        z = 1.0
        if line["term"] != "intercept":
            value = sample[line["gene"]]
            if line["level"] and not pd.isna(value):
                value = value == line["level"]
            if ratios and line["term"] == "gene":
                value = log(1 + value / (sum(ratios) / len(ratios)))
            z = 0 if pd.isna(value) else max(-5, min(5, (value - float(line["mean"])) / float(line["std"])))
        for name in scores:
            scores[name] += float(line[name]) * z
    return list(scores.values())


def panel_of(result):
    return result.signature.query("term in ('gene', 'reference')")["gene"].tolist()


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("task", "scale"),
    [*((task, "log") for task in TARGETS), ("two classes", "counts"), ("values", "cell_counts")],
)
def test_a_spreadsheet_repeats_the_predictions_from_the_signatures_genes_alone(task, scale, tmp_path):
    matrix = {"min_genes": 1} if scale == "cell_counts" else {}
    result = run(scale, **TARGETS[task], covariates=["age", "sex"], **matrix)
    write_tsv(result.signature, tmp_path / "signature.tsv")
    whole, sheet = draw(scale, 30, 2)
    first, second = panel_of(result)[:2]
    whole = whole.astype(float)
    whole.loc["s2x0", first] = 25 if scale == "log" else 1e6  # clipped
    whole.loc["s2x1", second] = sheet.loc["s2x2", "age"] = sheet.loc["s2x3", "sex"] = np.nan
    panel, model = whole[panel_of(result)], priortab.load_model(result.save(tmp_path / "model", "signature"))
    found = model.predict(panel, sheet[["age", "sex"]], min_coverage=0.5)
    pd.testing.assert_frame_equal(found, model.predict(whole, sheet[["age", "sex"]], min_coverage=0.5))

    log = math.log if scale == "cell_counts" else math.log2
    scores = np.array(
        [spreadsheet(tmp_path / "signature.tsv", row, log) for _, row in panel.join(sheet).iterrows()]
    )
    if task == "two classes":
        np.testing.assert_allclose(found["probability_yes"], 1 / (1 + np.exp(-scores[:, 0])), atol=1e-4)
    elif task == "three classes":
        shares = np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)
        np.testing.assert_allclose(found.filter(like="probability_"), shares, atol=1e-4)
    else:
        np.testing.assert_allclose(found["predicted"], scores[:, 0], atol=1e-3)
    listed = result.signature.query("term == 'gene'")["gene"]
    assert sorted(listed) == sorted(model.bundle.features["feature"])
    assert set(listed.head(3)) <= set(GENES[:12])


@pytest.fixture(scope="module")
def of_counts():
    return run("counts", signature=8)


def test_a_panel_of_counts_is_scored_alike_at_any_depth_by_the_command(of_counts, tmp_path):
    counts, sheet = draw("counts", 40, 2)
    of_counts.save(tmp_path / "model", "signature")
    found = []
    for depth in (1, 7):
        (depth * counts[panel_of(of_counts)]).T.rename_axis("gene").to_csv(tmp_path / "panel.csv")
        output = tmp_path / f"out{depth}.tsv"
        ran = CliRunner().invoke(
            app, ["predict", *map(str, (tmp_path / "model", tmp_path / "panel.csv", "-o", output))]
        )
        assert ran.exit_code == 0, ran.output
        found.append(pd.read_table(output, index_col="sample"))
    pd.testing.assert_frame_equal(*found, atol=1e-4)
    assert (found[0]["predicted"] == sheet["status"]).mean() > 0.7
    assert not found[0]["unusual"].any()


def test_a_panel_of_counts_without_its_reference_genes_is_refused(of_counts):
    genes = of_counts.signature.query("term == 'gene'")["gene"]
    assert sorted(genes) == sorted(GENES[:8])
    with pytest.raises(InputError, match=r"reference genes \(gene\d+"):
        of_counts.predict(draw("counts", 10, 2)[0][genes], model="signature")


def test_training_samples_are_known_again_by_their_panel(of_counts):
    counts = draw("counts", 100, 1)[0][panel_of(of_counts)].head(20).rename(index="new {}".format)
    with pytest.warns(UserWarning, match="match a training sample"):
        assert (of_counts.predict(counts, model="signature")["in_training"] == "profile").mean() > 0.9


def test_a_modality_with_no_gene_in_the_signature_is_not_asked_for():
    (matrix, sheet), (noise, _) = draw("log", 100, 1), draw("log", 100, 3)
    matrices = {"protein": noise.set_axis(matrix.index), "rna": matrix}
    keys = {"models": ["ridge"], "identifiers": "as_is", "signature": 5, "verbose": False}
    result = priortab.study(matrices, sheet, target="status", **keys)
    assert set(result.genes["modality"].head(5)) == set(result.signature["modality"].head(5)) == {"rna"}
    assert len(result.predict(draw("log", 10, 2)[0][panel_of(result)], model="signature")) == 10


def test_a_signature_of_intensities_takes_the_whole_table():
    (logs, sheet), (new, truth) = draw("log", 100, 1), draw("log", 40, 2)
    keys = {"models": ["ridge"], "identifiers": "as_is", "scale": "intensity", "verbose": False}
    result = priortab.study(2 ** (logs + 15), sheet, target="status", **keys)
    assert "reference" not in set(result.signature["term"])
    assert (
        result.predict(2 ** (new + 17), model="signature")["predicted"] == truth["status"].values
    ).mean() > 0.7
    with pytest.raises(InputError, match="give the unfiltered matrix"):
        result.predict(2 ** (new[panel_of(result)] + 15), model="signature")


def test_a_study_can_do_without_a_signature():
    result = run("log", signature=False)
    assert "signature" not in result.models
    with pytest.raises(AttributeError, match="has no signature"):
        _ = result.signature


def selected(matrix, target, splits=None):
    cohort = cohort_of(matrix, target, "classification")
    splits = splits or split_cohort(cohort, SplitsConfig(folds=3), "0")
    return select_signature(Panels(cohort, {}), splits), splits


def test_test_rows_choose_neither_the_genes_nor_their_number():
    rng = np.random.default_rng(0)
    matrix, target = rng.normal(size=(60, 400)), np.arange(60) % 2
    matrix[:, :40] += 0.5 * target[:, None]
    one, (split, *_) = selected(matrix, target)
    target[split.test] = 1 - target[split.test]
    matrix[split.test[1:]] = 3 * rng.normal(size=(len(split.test) - 1, 400))
    other = selected(matrix, target, [split])[0]
    np.testing.assert_allclose(*(each.fits[0].arrays["test_scores"][0] for each in (one, other)), atol=1e-4)


def test_the_score_of_the_chosen_size_is_chance_on_noise_where_the_best_sizes_is_not():
    rng, chosen, best = np.random.default_rng(0), [], []
    for _ in range(15):
        cohort = cohort_of(rng.normal(size=(45, 300)), np.arange(45) % 2, "classification")
        signature, splits = selected(cohort.matrix, cohort.target)
        chosen.append(signature.scores(cohort, splits).query("panel == 'saved'")["score"].item())
        by_split = Scorer(cohort, signature.fixed).metrics().query("metric == 'auroc'").groupby("split")
        best.append(by_split["value"].max().mean())
    assert abs(np.mean(chosen) - 0.5) < 0.06 < np.mean(best) - 0.5


@pytest.mark.parametrize(("informative", "effect", "sizes"), [(3, 2.0, {5}), (100, 0.45, {50, 100})])
def test_the_size_follows_how_widely_the_signal_is_spread(informative, effect, sizes):
    matrix, target = np.random.default_rng(0).normal(size=(200, 300)), np.arange(200) % 2
    matrix[:, :informative] += effect * target[:, None]
    assert len(selected(matrix, target)[0].columns) in sizes
