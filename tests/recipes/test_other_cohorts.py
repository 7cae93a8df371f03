"""Intensities and the mouse, from training to prediction and references."""

import numpy as np
import pandas as pd
import pytest

import priortab
import raw_files as raw
from priortab.config.references import ReferenceConfig
from priortab.errors import InputError
from priortab.prediction.references import align_reference
from priortab.stages import inputs
from priortab.stages.loading import load_settings
from priortab.stages.plan import Job
from priortab.stages.runner import Runner
from priortab.stages.shared import SharedInputs

QUICK = {"target": "response", "models": ["ridge"], "graph": None, "enrichment": [], "verbose": False}
IS_YES = (raw.RESPONSE == "yes").tolist()
OTHERS = [f"N{number}" for number in range(24)]


def human(seed=0):
    return raw.counts(seed).T


def mouse(seed=0, column="mouse_symbol"):
    return pd.read_csv(raw.mouse_counts("mouse.tsv", seed, column), sep="\t", index_col=0).T


def test_a_saved_model_of_intensities_scores_a_sample_the_same_alone_and_refuses_counts():
    priortab.study(raw.maxquant("train.txt", raw.intensities()), raw.sheet(), **QUICK).model("ridge").save(
        "model"
    )
    model, new = priortab.load_model("model"), raw.intensities(1).set_axis(OTHERS, axis=1)
    together = model.predict(raw.maxquant("new.txt", new))["probability_yes"]
    assert (together > 0.5).tolist() == IS_YES
    alone = model.predict(raw.maxquant("one.txt", 8 * new[["N3"]]))["probability_yes"]
    np.testing.assert_allclose(alone, together.iloc[[3]], rtol=1e-4)

    raw.salmon("quants", 1)
    with pytest.raises(
        InputError, match="looks like `scale: counts`, and the model was trained on `scale: intensity`"
    ):
        model.predict(
            {"path": "quants", "gene_map": str(raw.tsv("map.tsv", raw.transcripts(), header=False))}
        )


def test_mouse_results_keep_the_mouses_names_and_its_own_genes():
    edges = pd.DataFrame(
        {"a": raw.genes()["symbol"][1:-1].to_numpy(), "b": raw.genes()["symbol"][2:].to_numpy()}
    )
    keys = QUICK | {"graph": str(raw.tsv("network.tsv", edges))}
    features = (
        priortab.study(mouse(column="mouse_ensembl"), raw.RESPONSE, **keys).model("ridge").bundle.features
    )
    assert features["feature"].tolist() == ["Gm10001", *raw.genes()["mouse_symbol"][1:]]
    assert features["gene"].tolist() == ["", *raw.genes()["symbol"][1:]]


@pytest.mark.parametrize(("trained", "new"), [(human, mouse), (mouse, human)])
def test_a_model_crosses_species_only_when_told(trained, new):
    priortab.study(trained(), raw.RESPONSE, **QUICK).model("ridge").save("model")
    model, cohort = priortab.load_model("model"), new(1).set_axis(OTHERS)
    with pytest.raises(InputError, match="--across-species"):
        model.predict(cohort)
    with pytest.warns(UserWarning):
        calls = model.predict(cohort, across_species=True, standardise=True)["probability_yes"] > 0.5
    assert calls.tolist() == IS_YES


@pytest.mark.parametrize("kind", ["model", "table"])
def test_a_reference_crosses_species_only_when_told(kind):
    if kind == "model":
        earlier = priortab.study(mouse(1).set_axis(OTHERS), raw.RESPONSE.set_axis(OTHERS), **QUICK).model(
            "ridge"
        )
    else:
        earlier = pd.DataFrame({"gene": raw.genes()["mouse_ensembl"], "t": np.linspace(5, 1, 240)})[1:]
    raw.tsv("counts.tsv", raw.counts().rename_axis("gene").reset_index())
    dataset = {
        "matrices": {"rna": {"path": "counts.tsv", "scale": "counts"}},
        "samples": {"path": str(raw.sheet())},
    }
    experiment = {"dataset": "d", "task": "classification", "target": "response"}
    job = Job(load_settings({"datasets": {"d": dataset}, "experiments": {"e": experiment}}), "e")
    runner = Runner(SharedInputs(job.settings))
    cohort = runner.cohort(job, with_graph=False)
    training, genes = runner.get([inputs.training(job), inputs.nomenclature(job)])

    def effects(**keys):
        config = ReferenceConfig(name="mice", path="mice", **keys)
        found = align_reference(config, earlier, cohort, lambda: training, genes)
        return found.reference.effects[:, 0]

    with pytest.raises(
        InputError, match=r"has mouse genes, and this cohort human genes.*across_species: true"
    ):
        effects()
    assert set(np.argsort(-effects(across_species=True))[:20]) <= set(range(1, 30))
