import numpy as np
import pandas as pd
import pytest

from prediction.studies import fit_bundle, tumours
from priortab import InputError, load_model
from priortab.data.normalisation import Normalisation
from priortab.data.rows import Rows

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
SCORE = "probability_responder"


def test_training_samples_get_the_scores_of_the_training_normalisation(model, trained):
    counts = trained[0].to_numpy(np.float32)
    rows = Rows.of_samples(Normalisation.fit(counts, "counts").apply(counts), np.zeros(len(counts)))
    expected = model.bundle.task.predictions(model.bundle.scores(rows))[:, 1]
    np.testing.assert_allclose(model.predict(trained[0])[SCORE], expected, atol=1e-6)


def test_blocks_of_samples_do_not_change_the_result(model, new, monkeypatch):
    whole = model.predict(new[0])
    monkeypatch.setattr("priortab.data.profiles.BLOCK_VALUES", 7 * 300)
    pd.testing.assert_frame_equal(model.predict(new[0]), whole, atol=1e-6)


@pytest.mark.parametrize("spelling", ["GENE{}", "gene{}", "OLD{}", "ENSG{:011}.7"])
def test_genes_are_aligned_by_identity_in_any_order(model, new, spelling):
    renamed = new[0].set_axis([spelling.format(i) for i in range(300)], axis=1).assign(UNKNOWN=10**6)
    shuffled = renamed.sample(frac=1, axis=1, random_state=0)
    np.testing.assert_allclose(model.predict(shuffled)[SCORE], model.predict(new[0])[SCORE], atol=1e-6)


def test_the_callers_table_is_left_as_it_was(model, new):
    given = new[0].astype(np.float32)
    model.predict(given, standardise=True)
    pd.testing.assert_frame_equal(given, new[0].astype(np.float32))


def test_a_transposed_table_is_refused(model, new):
    with pytest.raises(InputError, match="which way the table lies"):
        model.predict(new[0].T)


def test_features_that_are_not_genes_are_matched_by_name(tmp_path):
    counts, sheet = tumours(60, 10)
    table = np.log(counts).set_axis([f"marker {i}" for i in range(10)], axis=1)
    model = load_model(fit_bundle(tmp_path, {"blood": (table[:50], "as_is")}, sheet, identifiers="none"))
    scored = model.predict(table.iloc[48:, ::-1].rename(index=lambda name: f"new {name}"))
    np.testing.assert_allclose(scored[SCORE], model.predict(table[48:])[SCORE], atol=1e-6)
    assert scored["in_training"].tolist() == ["profile"] * 2 + ["no"] * 10


@pytest.fixture(scope="module")
def taxa(tmp_path_factory):
    """A model of abundances, a quarter of which are 0, and ten new samples."""
    rng, (_, sheet) = np.random.default_rng(0), tumours(70, 10)
    values = rng.lognormal(3, 2, (70, 80)) * (rng.random((70, 80)) < 0.75)
    table = pd.DataFrame(values, sheet.index).add_prefix("s__").rename_axis(index=None)
    folder = tmp_path_factory.mktemp("taxa")
    return load_model(fit_bundle(folder, {"taxa": (table[:60], "as_is")}, sheet, identifiers="none")), table[
        60:
    ]


def test_the_models_features_tell_which_way_a_table_lies(taxa, tmp_path):
    model, table = taxa
    table.to_csv(tmp_path / "rows.csv")
    table.T.to_csv(tmp_path / "columns.csv")
    for name in ("rows.csv", "columns.csv"):
        pd.testing.assert_frame_equal(model.predict(tmp_path / name), model.predict(table), atol=1e-5)


def test_a_table_of_only_what_was_found_stops_until_the_rest_is_declared_zero(taxa):
    model, whole = taxa[0], taxa[1][:1]
    found = whole.loc[:, whole.iloc[0] > 0]
    with pytest.raises(InputError, match="absent_features: zero"):
        model.predict(found, min_coverage=0.5)
    pd.testing.assert_frame_equal(model.predict(found, absent_features="zero"), model.predict(whole))
