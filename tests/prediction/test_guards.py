import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from prediction.studies import fit_bundle, tumours
from priortab import InputError, load_model

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
SCORE = "probability_responder"
NAMES_THE_OPTION = r"--standardise.*at least 20 samples.*case mix"


def gene_effects(spread):
    return np.random.default_rng(5).lognormal(0, spread, 300)


OTHER_PLATFORMS = {
    "log CPM": lambda counts: np.log2(1e6 * counts.div(counts.sum(axis=1), axis=0) + 1),
    "z-scores": lambda counts: np.log1p(counts).apply(lambda gene: (gene - gene.mean()) / gene.std()),
    "TPM": lambda counts: counts / gene_effects(0.8),
    "another protocol's counts": lambda counts: (counts * gene_effects(1.2)).round(),
}


@pytest.mark.parametrize("change", OTHER_PLATFORMS.values(), ids=OTHER_PLATFORMS)
def test_another_platform_is_refused_and_standardising_recovers_the_signal(model, new, change):
    with pytest.raises(InputError, match=NAMES_THE_OPTION):
        model.predict(change(new[0]))
    with pytest.warns(UserWarning, match="depends on the other samples.*case mix"):
        scored = model.predict(change(new[0]), standardise=True)
    assert roc_auc_score(new[1]["status"] == "responder", scored["score"]) > 0.8


def test_one_sample_of_another_platform_is_refused(model, new):
    with pytest.raises(InputError, match="another platform or scale"):
        model.predict((new[0][:1] * gene_effects(1.2)).round())


def test_a_new_batch_of_the_same_platform_is_scored_with_a_remark(model, new):
    with pytest.warns(UserWarning, match="as a new batch or case mix may"):
        assert len(model.predict((3 * new[0] * gene_effects(0.4)).round())) == 60


def test_a_like_cohort_raises_no_warning(model, new):
    assert model.evaluate(new[0]).warnings == []


def test_estimated_counts_pass_once_they_are_declared(model, new):
    with pytest.raises(InputError, match="add --scale counts"):
        model.predict(new[0] + 0.25)
    declared = model.predict(new[0] + 0.25, scale="counts")
    np.testing.assert_allclose(declared[SCORE], model.predict(new[0])[SCORE], atol=0.01)


def test_a_stray_sample_in_a_good_cohort_is_flagged(model, new):
    counts = new[0].copy()
    counts.loc["N7"] = (counts.loc["N7"] * gene_effects(1.5)).round()
    with pytest.warns(UserWarning, match="N7 would be refused alone"):
        scored = model.predict(counts)
    assert scored.loc[scored["unusual"], "sample"].tolist() == ["N7"]


def test_standardising_needs_a_cohort(model, new):
    with pytest.raises(InputError, match=r"has 19 samples.*needs at least 20"):
        model.predict(new[0][:19], standardise=True)


def test_log_ratios_in_another_base_and_raw_counts_are_refused(tmp_path):
    rng, (counts, sheet) = np.random.default_rng(0), tumours(80)
    ratios = pd.DataFrame(rng.normal(size=300) + rng.normal(size=(80, 300)), counts.index, counts.columns)
    model = load_model(fit_bundle(tmp_path, {"expression": (ratios[:50], "log")}, sheet))
    assert model.evaluate(ratios[50:]).warnings == []
    with pytest.raises(InputError, match=r"0\.\d\d times as much as in training.*--standardise"):
        model.predict(ratios[50:] * np.log10(2))
    with pytest.raises(InputError, match=r"looks like `scale: counts`.*trained on `scale: log`"):
        model.predict(counts[50:])


def test_a_mistyped_option_is_named(model, new):
    with pytest.raises(InputError, match='did you mean "standardise"'):
        model.predict(new[0], standardize=True)


def test_one_sample_on_another_scale_does_not_stop_the_rest(model, new):
    counts = new[0].astype(float)
    counts.loc["N7"] = np.log2(counts.loc["N7"] + 0.7)
    scored = model.predict(counts).set_index("sample")
    assert scored.index[scored["unusual"]].tolist() == scored.index[scored[SCORE].isna()].tolist() == ["N7"]
    np.testing.assert_allclose(scored[SCORE].drop("N7"), model.predict(new[0].drop("N7"))[SCORE], atol=1e-6)


def test_an_accepted_finding_is_still_told(model, new):
    result = model.evaluate((new[0] * gene_effects(1.2)).round(), accept=["other_platform"])
    assert "another platform" in result.warnings[0] and result.predictions["unusual"].all()
