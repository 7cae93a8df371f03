"""Earlier studies: how each kind is lined up with a cohort, and how far the joint model trusts it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cohorts import cohort_of, fitter_of
from priortab.data.splits import Split
from priortab.errors import InputError
from priortab.models.bundle import Bundle
from priortab.models.references import reference_from_bundle, reference_from_cohort
from priortab.priors.effect_tables import reference_from_file, reference_from_table

SPLIT = Split(0, *np.split(np.arange(400), [20, 25]))
SIGNS = np.r_[np.resize([1, -1], 20), np.zeros(580)]
GENES = [f"G{j}" for j in range(600)]


def study(samples, seed):
    """Twenty of 600 genes differ between the classes, every other one upwards."""
    rng, target = np.random.default_rng(seed), np.arange(samples) % 2
    return cohort_of(
        rng.normal(size=(samples, 600)) + 0.6 * np.outer(target, SIGNS), target, "classification"
    )


COHORT, EARLIER = study(400, 0), study(300, 1)


def fitted(*references, **variant):
    prior_arrays = {key: array for each in references for key, array in each.arrays().items()}
    return fitter_of(COHORT, "joint", prior_arrays, **variant).fit_split(SPLIT)[0]


def auroc(fit):
    odds, positive = np.diff(fit.arrays["test_scores"])[:, 0], COHORT.target[SPLIT.test] == 1
    return np.mean(odds[positive, None] > odds[~positive])


def agreement(reference):
    return np.corrcoef(reference.effects[:, 0], SIGNS)[0, 1]


def test_a_real_reference_helps_and_a_shuffled_or_reversed_one_is_ignored():
    real = reference_from_cohort("earlier", EARLIER, COHORT)
    alone, backwards = auroc(fitted()), fitted(replace(real, effects=-real.effects))
    assert auroc(fitted(real)) > alone + 0.15
    assert auroc(fitted(real, shuffled_references=["earlier"])) == pytest.approx(alone, abs=0.04)
    assert auroc(backwards) == pytest.approx(alone, abs=0.01)
    assert backwards.record["learned"]["reference:earlier"] < 0.02
    assert auroc(fitted(real, learn_from="cohort")) == alone


def test_the_reference_alone_ranks_as_its_own_score_does():
    real = reference_from_cohort("earlier", EARLIER, COHORT)
    seen = COHORT.matrix[:25]
    expected = ((COHORT.matrix[SPLIT.test] - seen.mean(axis=0)) / seen.std(axis=0)).clip(
        -5, 5
    ) @ real.effects[:, 0]
    found = np.diff(fitted(real, learn_from="references").arrays["test_scores"])[:, 0]
    assert np.corrcoef(found, expected)[0, 1] > 0.9999


def test_genes_and_classes_are_matched_by_name_on_any_scale():
    order = np.random.default_rng(0).permutation(600)
    other = replace(
        EARLIER,
        classes=("B", "A"),
        table=EARLIER.table.assign(target=1 - EARLIER.target),
        features=EARLIER.features.iloc[order].assign(modality="protein"),
        matrix=EARLIER.matrix[:, order] * 50 + 7,
    )
    assert agreement(reference_from_cohort("earlier", other, COHORT)) > 0.8
    with pytest.raises(InputError, match="classes are matched by name"):
        reference_from_cohort("earlier", replace(other, classes=("x", "y")), COHORT)
    with pytest.raises(InputError, match="same kind of outcome"):
        reference_from_cohort("earlier", cohort_of(EARLIER.matrix, np.arange(300.0)), COHORT)


def test_a_class_that_the_reference_lacks_gets_no_effect():
    three = replace(COHORT, classes=("b", "c", "a"))
    effects = reference_from_cohort("earlier", EARLIER, three).effects
    assert np.corrcoef(effects[:, 0], SIGNS)[0, 1] > 0.8
    np.testing.assert_allclose(effects[:, 1:], effects[:, :1] * [0, -1], atol=1e-6)


@pytest.mark.parametrize(("model", "least"), [("joint", 0.8), ("lasso", 0.6), ("xgboost", 0.4)])
def test_a_saved_model_is_a_reference(model, least):
    predictor = fitter_of(EARLIER, model).refit(Split(0, np.arange(240), np.arange(240, 300), np.arange(0)))
    assert agreement(reference_from_bundle("saved", Bundle.of(model, predictor, EARLIER), COHORT)) > least


def screen(drugs, samples, seed):
    """Drug k's response follows gene k."""
    rng = np.random.default_rng(seed)
    matrix, (sample, drug) = (
        rng.normal(size=(samples, 30)),
        np.divmod(np.arange(samples * len(drugs)), len(drugs)),
    )
    drug = np.array(drugs)[drug]
    columns = {"treatment": [f"drug{each}" for each in drug], "position": sample, "group": sample}
    cohort = cohort_of(matrix[sample], matrix[sample, drug], **columns)
    return replace(
        cohort,
        matrix=matrix.astype(np.float32),
        treatments={f"drug{each}": [f"drug{each}"] for each in drugs},
    )


def test_a_screen_lends_each_drug_its_own_weights():
    effects = reference_from_cohort("other", screen([5, 2, 9], 100, 0), screen([2, 3, 5], 10, 1)).effects
    assert effects[:, [0, 2]].argmax(axis=0).tolist() == [2, 5]
    assert not effects[:, 1].any()


def layouts():
    t, p = stats.ttest_ind(EARLIER.matrix[1::2], EARLIER.matrix[::2])
    change = EARLIER.matrix[1::2].mean(axis=0) - EARLIER.matrix[::2].mean(axis=0)
    return {
        "limma": {"logFC": change, "AveExpr": -change, "t": t, "P.Value": p, "adj.P.Val": p, "B": t**2 - 4},
        "deseq2": {"baseMean": 9, "log2FoldChange": change, "lfcSE": 0.1, "stat": t, "pvalue": p, "padj": p},
        "deseq2_lrt": {"log2FoldChange": change, "lfcSE": 0.1, "stat": t**2, "pvalue": p},
        "edger": {"logFC": change, "logCPM": -change, "F": t**2, "PValue": p, "FDR": p},
        "ratios": {"Rank": np.arange(600), "Hazard ratio": np.exp(change), "P value": p},
        "unnamed": {"Score in our model": t},
    }


@pytest.mark.parametrize("layout", layouts())
def test_tables_of_effects_are_read_with_their_signs(layout, tmp_path):
    pd.DataFrame(layouts()[layout], GENES).sample(frac=1, random_state=0).to_csv(tmp_path / "effects.csv")
    assert agreement(reference_from_file("table", tmp_path / "effects.csv", COHORT)) > 0.9
    assert agreement(reference_from_file("table", tmp_path / "effects.csv", COHORT, higher_in="a")) < -0.9


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("bare.txt", "G0\nG1\nUNKNOWN\n", [1, 1, 0]),
        ("headed.txt", "symbol\nG0\nG1\n", [1, 1, 0]),
        ("words.tsv", "gene\tchange\nG0\tUp\nG1\tdown-regulated\n", [1, -1, 0]),
        ("signs.tsv", "G0\t1\nG1\t-1\n", [1, -1, 0]),
        ("one.gmt", "BINDS_DNA\tna\tG0\tG1\n", [1, 1, 0]),
        ("marks.csv", "gene,direction\nG0,+\nG1,-\n", [1, -1, 0]),
        ("pair.gmt", "STUDY_UP\tna\tG0\nSTUDY_DN\tna\tG1\n", [1, -1, 0]),
    ],
)
def test_lists_are_read_with_or_without_directions(name, text, expected, tmp_path):
    (tmp_path / name).write_text(text)
    reference = reference_from_file("list", tmp_path / name, COHORT)
    assert reference.effects[:3, 0].tolist() == expected
    assert reference.directed == (-1 in expected)


def test_a_list_without_directions_helps():
    listed = reference_from_table("list", pd.DataFrame({"gene": GENES[:20]}), COHORT)
    assert auroc(fitted(listed)) > auroc(fitted()) + 0.1


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"gene": ["X", "Y"], "t": [1, -1]}, "names none of the cohort's genes"),
        ({"gene": ["G0", "G1"], "logFC_a": [1.5, -1], "logFC_b": [-1, 1.5]}, "several effects.*`column`"),
        ({"gene": ["G0", "G1"], "first": [1.5, -1], "second": [-1, 1.5]}, "does not show which.*`column`"),
    ],
)
def test_an_unclear_table_names_its_remedy(columns, message):
    with pytest.raises(InputError, match=message):
        reference_from_table("table", pd.DataFrame(columns), COHORT)


@pytest.mark.parametrize(
    ("columns", "column"),
    [
        ({"Fold change": [2.0, 0.5, 1.5, 0.8]}, None),
        ({"Fold change": [2.0, -2.0, 1.5, -1.25]}, None),
        ({"Fold change": [1.4, -1.4, 0.6, -0.3]}, None),
        ({"logFC": [1.4, 1.4, 0.6, 0.3, np.nan], "direction": ["up", "down", "up", "down", "up"]}, None),
        ({"HR_OS": [2.0, 0.5, 1.5, 0.8], "HR_PFS": 1.1}, "HR_OS"),
        ({"Hazard ratio (OS)": [2.0, 0.5, 1.5, 0.8]}, "Hazard ratio (OS)"),
    ],
)
def test_every_way_to_write_a_decrease_is_negative(columns, column):
    table = pd.DataFrame(columns).rename(index=GENES.__getitem__)
    effects = reference_from_table("table", table, COHORT, column=column).effects
    assert np.sign(effects[:4, 0]).tolist() == [1, -1, 1, -1]


def test_a_list_alone_keeps_its_genes_whichever_the_cohort_would_select():
    listed = reference_from_table("list", pd.DataFrame({"gene": GENES[-2:]}), COHORT)
    fits = [fitted(listed, learn_from="references", top_features=each) for each in (None, 3)]
    np.testing.assert_allclose(*(each.arrays["test_scores"] for each in fits))


@pytest.mark.parametrize(
    "cells",
    [
        ["2.1", "(1.3)", "0.7", "(0.4)"],
        ["2.1", "1.3-", "0.7", "0.4-"],
        ["2,1", "(1,3)", "0,7", "(0,4)"],
        ["2.1", "\N{EN DASH}1.3", "0.7", "\N{MINUS SIGN}0.4"],
    ],
)
@pytest.mark.parametrize("heading", ["t", "weight"])
def test_negatives_are_read_as_spreadsheets_write_them(cells, heading):
    plain, written = (
        reference_from_table("table", pd.DataFrame({"gene": GENES[:4], heading: each}), COHORT).effects
        for each in ([2.1, -1.3, 0.7, -0.4], cells)
    )
    np.testing.assert_array_equal(written, plain)


@pytest.mark.parametrize(
    "cells", [["2.1", "(1.3)", "0.7", "-0.4"], ["2.1*", "-1.3", "0.7", "-0.4"], ["2.1 (1.1-3.0)"] * 4]
)
def test_an_effect_that_is_no_plain_number_is_refused(cells):
    with pytest.raises(InputError, match=r'column "logFC".*is not a plain number'):
        reference_from_table("table", pd.DataFrame({"gene": GENES[:4], "logFC": cells}), COHORT)
