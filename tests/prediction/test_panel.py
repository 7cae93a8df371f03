import numpy as np
import pandas as pd
import pytest

from prediction.studies import fit_bundle
from priortab import InputError, load_model
from priortab.config.predictions import NewFiles

GENES = [f"GENE{i}" for i in range(200)]


def mutations(count, seed, prefix):
    """GENE0 and GENE1 are often mutated, and the others seldom."""
    hits = np.random.default_rng(seed).random((count, 200)) < np.r_[0.5, 0.5, np.full(198, 0.05)]
    return pd.DataFrame(
        hits.astype(int), pd.Index([f"{prefix}{i}" for i in range(count)], name="sample"), GENES
    )


NEW = mutations(30, 1, "N")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    table = mutations(100, 0, "T")
    sheet = (10 * table["GENE0"] + 3 * table["GENE1"]).to_frame("size")
    fitted = {"model": "lasso", "settings": {"penalty": 0.01}, "task": "regression", "target": "size"}
    return load_model(
        fit_bundle(tmp_path_factory.mktemp("maf"), {"dna": (table, "mutations")}, sheet, **fitted)
    )


@pytest.fixture
def predict(model, tmp_path):
    def run(table, panel=None, column="predicted"):
        calls = table.rename_axis(index="Tumor_Sample_Barcode", columns="Hugo_Symbol").stack()
        maf = calls[calls > 0].index.to_frame().assign(Variant_Classification="Missense_Mutation")
        maf.to_csv(tmp_path / "new.maf", sep="\t", index=False)
        if isinstance(panel, list):
            (tmp_path / "panel.txt").write_text("\n".join(["gene", *panel]))
            panel = str(tmp_path / "panel.txt")
        files = NewFiles(matrices={"dna": {"path": str(tmp_path / "new.maf")}}, panel=panel)
        return model.score_files(files).predictions.set_index("sample")[column]

    return run


def test_calls_from_the_same_panel_are_scored_in_a_batch_and_alone(predict):
    whole = predict(NEW)
    np.testing.assert_allclose(whole, 10 * NEW["GENE0"] + 3 * NEW["GENE1"], atol=0.2)
    np.testing.assert_allclose([predict(NEW[i : i + 1]).item() for i in range(4)], whole[:4], atol=1e-6)


def test_a_common_gene_that_goes_unnamed_stops_the_scoring(predict):
    with pytest.raises(InputError, match=r"no mutation of GENE1 in 30 samples.*--panel FILE"):
        predict(NEW.drop(columns="GENE1"))


def test_a_much_smaller_panel_stops_it_before_any_one_gene_would(predict):
    with pytest.raises(InputError, match=r"smaller panel.*--panel FILE"):
        predict(NEW.loc[NEW["GENE1"] == 1, ["GENE1"]][:3])


def test_a_gene_outside_the_panel_is_missing_and_one_inside_is_unmutated(predict):
    table, listed = NEW.drop(columns="GENE1"), [gene.replace("GENE", "OLD") for gene in GENES]
    average = 3 * mutations(100, 0, "T")["GENE1"].mean()
    np.testing.assert_allclose(predict(table, listed[:1] + listed[2:]), 10 * NEW["GENE0"] + average, atol=0.2)
    for panel in (listed, "training"):
        np.testing.assert_allclose(predict(table, panel), 10 * NEW["GENE0"], atol=0.2)


def test_a_panel_without_the_models_main_gene_is_refused(predict):
    with pytest.raises(InputError, match=r"lacks GENE0\), which covers \d\.\d%"):
        predict(NEW.drop(columns="GENE0"), GENES[1:])


@pytest.mark.parametrize("count", [6, 8])
def test_a_few_samples_without_either_driver_stop_it(predict, count):
    with pytest.raises(InputError, match=r"no mutation of GENE0, GENE1.* another panel.*--panel FILE"):
        predict(NEW.drop(columns=["GENE0", "GENE1"])[:count])


def test_a_gene_that_may_not_have_been_sequenced_is_not_covered(predict):
    alone = NEW.drop(columns=["GENE0", "GENE1"])[:1]
    assert predict(alone, column="coverage").item() < 0.1
    assert predict(alone, "training", column="coverage").item() == 1
