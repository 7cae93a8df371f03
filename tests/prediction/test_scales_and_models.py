"""What must hold on every scale and for every kind of model."""

from dataclasses import replace

import numpy as np
import pytest

from prediction.studies import fit_bundle, tumours
from priortab import InputError, load_model
from priortab.data.arrays import load_arrays

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
GENES = 240
LENGTHS = np.random.default_rng(7).lognormal(0, 0.2, GENES)


def tpm(counts):
    return 1e6 * (counts / LENGTHS).div((counts / LENGTHS).sum(axis=1), axis=0)


def estimated(counts):
    """As Salmon gives them: fractions wherever genes share reads."""
    rng = np.random.default_rng(0)
    return counts + (rng.random(counts.shape) < 0.5) * rng.random(counts.shape).round(3)


SCALES = {
    "counts": estimated,
    "linear": tpm,
    "cell_counts": lambda counts: counts,
    "log": lambda counts: np.log2(tpm(counts) + 1),
    "as_is": lambda counts: np.log(tpm(counts)) - 9,
    "mutations": lambda counts: (tpm(counts) > tpm(counts).median()).astype(int),
}
MODELS = {
    "ridge": {},
    "lasso": {"penalty": 0.05},
    "joint": {},
    "kernel_ridge": {},
    "xgboost": {"rounds": 10},
    "mlp": {"width": 8, "epochs": 3, "patience": None},
}
CASES = [(scale, list(MODELS)[(i + step) % 6]) for i, scale in enumerate(SCALES) for step in (0, 3)]


def fit(folder, table, scale, sheet, model="ridge"):
    experiment = {"task": "regression", "target": "activity"}
    return fit_bundle(folder, {"expression": (table, scale)}, sheet, None, model, MODELS[model], **experiment)


@pytest.mark.parametrize(("scale", "name"), CASES)
def test_a_sample_scores_the_same_alone_as_in_any_company(tmp_path, scale, name):
    rng = np.random.default_rng(CASES.index((scale, name)))
    counts, sheet = tumours(80, GENES, seed=rng.integers(1000))
    table = SCALES[scale](counts)
    model = load_model(fit(tmp_path, table[:60], scale, sheet, name))
    new = table[60:].mask(rng.random((20, GENES)) < 0.03)
    whole = model.predict(new, min_coverage=0.01, tolerance=5).set_index("sample")["predicted"]
    assert whole.std() > 1e-3
    for size in (1, 1, 2, 7):
        some = new.sample(size, random_state=rng).sample(frac=1, axis=1, random_state=rng)
        scored = model.predict(some, min_coverage=0.01, tolerance=5)["predicted"]
        np.testing.assert_allclose(scored, whole[some.index], atol=1e-5)


@pytest.mark.parametrize("name", ["ridge", "joint", "kernel_ridge"])
def test_no_array_of_a_bundle_is_a_training_samples_profile(tmp_path, name):
    counts, sheet = tumours(60, GENES)
    logs = np.log(counts.div(counts.sum(axis=1), axis=0).to_numpy())
    deviations, compared = logs - logs.mean(axis=0), 0
    for file in fit(tmp_path, counts, "counts", sheet, name).rglob("*.safetensors"):
        for array in load_arrays(file).values():
            if not isinstance(array, np.ndarray) or GENES not in array.shape:
                continue
            for stored in np.moveaxis(array, array.shape.index(GENES), -1).reshape(-1, GENES).astype(float):
                forms = [stored, np.log(stored) - logs.mean(axis=0)] if stored.min() > 0 else [stored]
                for form in filter(np.ptp, forms):
                    compared += 1
                    assert np.corrcoef(form, deviations)[0, 1:].max() < 0.9, file
    assert compared > 5


@pytest.mark.parametrize("is_format_1", [False, True])
@pytest.mark.parametrize("count", [1, 20])
@pytest.mark.parametrize(("trained", "other"), [("counts", "linear"), ("linear", "counts")])
def test_estimated_counts_and_tpm_do_not_pass_for_each_other(tmp_path, trained, other, count, is_format_1):
    counts, sheet = tumours(60, GENES)
    table = SCALES[trained](counts)
    model = load_model(fit(tmp_path, table[:40], trained, sheet))
    if is_format_1:  # its reference is one training sample, and all that it has to go by
        platform = model.training.platforms["expression"]
        how = replace(platform.normalisation, reference=table.iloc[0].to_numpy(), looks_like=None)
        model.training.platforms["expression"] = replace(platform, normalisation=how)
    assert len(model.predict(table[-count:])) == count
    with pytest.raises(InputError, match=f"looks like `scale: {other}`.*look like `scale: {trained}`"):
        model.predict(SCALES[other](counts)[-count:])
