"""Matrices judged by their values: logged counts, two scales, blanks and zeros, bookkeeping columns and cuts."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from data.small_files import GENES, frame, read_texts
from priortab.api.estimators.normaliser import Normaliser
from priortab.config.outcomes import CohortConfig
from priortab.data.assembly import normalise
from priortab.data.checks.copies import find_copies
from priortab.data.covariates import read_covariate, read_levels
from priortab.data.dataset import Dataset
from priortab.data.inference import infer
from priortab.data.logged_counts import logarithm_with_depth
from priortab.data.normalisation import Normalisation
from priortab.data.outcomes import labelled_rows
from priortab.errors import InputError
from priortab.io.account import ProcessingLog
from priortab.io.roles import has_role
from priortab.priors.cohorts import make_cohort

N, WIDTH = 60, 300
IDS = [f"S{number:02}" for number in range(N)]
IS_CASE = np.arange(N) >= N // 2
SHEET = pd.DataFrame({"sample": IDS, "y": np.where(IS_CASE, "case", "control")})
CLASSES = CohortConfig(task="classification", target="y")


def table(values):
    return pd.DataFrame(values, IDS, [f"f{number}" for number in range(values.shape[1])], dtype=float)


def counts(seed=0, level=5, width=WIDTH):
    """The cases are sequenced half as deeply, and differ in nothing else."""
    rng = np.random.default_rng(seed)
    depth = rng.uniform(0.8, 1.25, N) * np.where(IS_CASE, 0.5, 1)
    means = rng.lognormal(level, 1.8, width) * rng.lognormal(0, 0.3, (N, width))
    return table(rng.poisson(means * depth[:, None]))


def logs(seed=0, width=WIDTH):
    rng = np.random.default_rng(seed)
    return table(rng.normal(8, 1.8, width).clip(3) + rng.normal(0, 0.6, (N, width)))


def read(matrix, sheet=SHEET, **keys):
    entry = {"matrix": {"path": "m", "samples_in": "rows", **keys}, "samples": {"path": "s"}}
    return infer(entry, {"target": "y"}, GENES, {"m": matrix, "s": sheet}).dataset


def findings(matrix, sheet=SHEET, **keys):
    return make_cohort(normalise(read(matrix, sheet, **keys)), CLASSES, None, "s")[1].findings


@pytest.mark.parametrize(
    ("log", "pseudocount", "declared"),
    [(np.log2, 1, {}), (np.log, 1, {"scale": "log"}), (np.log10, 1, {"scale": "counts"}), (np.log2, 0.5, {})],
)
def test_logged_counts_are_read_as_the_counts(log, pseudocount, declared):
    dataset = read(log(counts() + pseudocount).round(6), **declared)
    assert [each.scale for each in dataset.normalisation.values()] == ["counts"]
    np.testing.assert_allclose(dataset.matrix, counts(), rtol=1e-4)


def test_rounded_estimated_and_sparse_logged_counts_are_found_and_normalised_values_are_not():
    reads, rng = counts().to_numpy(), np.random.default_rng(1)
    estimated = reads + (rng.random(reads.shape) < 0.5) * rng.random(reads.shape)
    cells = sparse.csr_matrix(np.log1p(counts(level=0).to_numpy()))
    for values in (np.log2(reads + 1).round(2), np.log2(estimated + 1).round(4), cells):
        assert logarithm_with_depth(values)
    per_million = reads / reads.sum(axis=1, keepdims=True) * 1e6
    scaled_array = np.log2((2 ** logs().to_numpy()).round())
    for values in (np.log2(per_million + 1), scaled_array, logs().to_numpy().round(1)):
        assert logarithm_with_depth(values) is None


@pytest.mark.parametrize("logged", [False, True])
def test_estimators_take_the_depth_out_of_counts_and_leave_other_values(logged):
    values = (np.log2(counts() + 1) if logged else counts()).to_numpy(np.float32)
    before = values.copy()
    normalised = Normaliser.fit(values[::2], "auto").apply(values)
    assert abs(np.median(normalised[IS_CASE].mean(axis=0) - normalised[~IS_CASE].mean(axis=0))) < 0.1
    np.testing.assert_array_equal(values, before)
    unrelated = np.random.default_rng(0).integers(0, 500, (N, 50)).astype(np.float32)
    for others in (logs().to_numpy(np.float32), unrelated):
        assert Normaliser.fit(others, "auto").apply(others) is others


def test_depth_that_no_normalisation_removed_stands_in_the_first_answer():
    assert [each.kind for each in findings(logs().sub(0.7 * IS_CASE, axis=0))] == ["sequencing_depth"]
    assert [each.kind for each in findings(counts(level=0))] == ["sequencing_depth"]
    both_ways = np.outer(IS_CASE, np.random.default_rng(1).normal(0, 0.4, WIDTH))
    assert "sequencing_depth" not in [each.kind for each in findings(logs() + both_ways) + findings(counts())]


@pytest.mark.parametrize(("factor", "name", "changed"), [(np.log(2), "ln", 25), (np.log10(2), "log10", 4)])
def test_samples_logged_to_another_base_are_named(factor, name, changed):
    values = logs()
    values.iloc[:changed] *= factor
    with pytest.raises(InputError, match=rf"two scales: {changed} look like {name} values \(S00, S01"):
        read(values)


def test_blanks_in_a_table_with_no_zero_are_zeros_only_if_they_strike_the_scarce():
    width = 80  # too few to be taken for counts by their number
    sparse_counts = counts(level=0, width=width).loc[:, lambda values: values.any()]
    np.testing.assert_array_equal(read(sparse_counts.replace(0, np.nan)).matrix, sparse_counts)
    shares = 100 * sparse_counts.div(sparse_counts.sum(axis=1), axis=0)
    assert not np.isnan(read(shares.replace(0, np.nan)).matrix).any()

    chance = np.random.default_rng(1).random((N, width))
    assert np.isnan(read((counts(width=width) + 1).mask(chance < 0.1)).matrix).sum() == (chance < 0.1).sum()
    with pytest.raises(InputError, match="none is 0, so an empty cell may mean 0"):
        read((counts(width=width) + 1).mask(chance < 0.5), scale="counts")


@pytest.mark.parametrize(
    ("filler", "shift", "width"),
    [(0, 0, WIDTH), (-1, 0, WIDTH), (0, -4, WIDTH), (0, 0, 92), (-20, 0, WIDTH), (1, 2, 40)],
)
def test_a_filler_among_logarithms_is_missing(filler, shift, width):
    is_lost = np.random.default_rng(1).random((N, width)) < 0.05
    dataset = read((logs(width=width) + shift).mask(is_lost, filler))
    np.testing.assert_array_equal(np.isnan(dataset.matrix), is_lost)


def test_true_zeros_stay_and_doubtful_unlogged_ones_stop():
    values = logs()
    values.iloc[:, :100] = (values.iloc[:, :100] - 8).clip(0)  # scarce genes
    values.loc[IS_CASE, values.mean().nlargest(20).index] = 0  # the markers of one tissue
    cells = np.log1p(20 * counts(level=-3))
    for real_zeros in (values, cells):
        assert not np.isnan(read(real_zeros).matrix).any()
    with pytest.raises(InputError, match="0 seems to stand for a missing value"):
        read((2 ** logs()).mask(np.random.default_rng(1).random((N, WIDTH)) < 0.1, 0))


@pytest.mark.parametrize("width", [12, 20, 40])
def test_true_zeros_stay_in_a_small_panel_of_high_genes(width):
    values = logs(width=width)
    for gene, samples in zip(values.mean().nlargest(2).index, (slice(0, N, 2), slice(0, N, 3)), strict=True):
        values.loc[values.index[samples], gene] = 0  # as of XIST and GSTM1
    assert not np.isnan(read(values).matrix).any()


def test_true_zeros_stay_among_the_highest_genes_of_single_cells():
    rng = np.random.default_rng(0)
    reads = rng.poisson(rng.uniform(2.5, 3, 50), (N, 50))
    assert not np.isnan(read(table(np.log1p(1e4 * reads / rng.uniform(900, 1100, (N, 1))))).matrix).any()


@pytest.mark.parametrize("transform", [np.asarray, np.log1p], ids=["FPKM", "logged"])
def test_blanks_are_zeros_among_normalised_values_that_run_down_to_zero(transform):
    reads = counts(level=2, width=1000).loc[:, lambda values: values.any()]
    reads["f0"] = 1e7  # the rest of a library
    values = table(transform(3e5 * reads.div(reads.sum(axis=1), axis=0)))
    assert not np.isnan(read(values.replace(0, np.nan)).matrix).any()
    is_lost = np.random.default_rng(1).random(values.shape) < 0.05
    assert np.isnan(read((values + 0.01).mask(is_lost)).matrix).mean() == pytest.approx(0.05, abs=0.005)


@pytest.mark.parametrize("corner", [None, "name"])
@pytest.mark.parametrize("order", [1, -1], ids=["first", "last"])
def test_a_dataframe_may_have_a_row_of_labels(corner, order):
    parts = [SHEET.set_index("sample").T, logs().round(3).T][::order]
    matrix = pd.concat(parts).rename_axis(index=corner, columns=None)
    dataset = infer({"matrix": {"path": "m"}}, {"target": "y"}, GENES, {"m": matrix}).dataset
    np.testing.assert_allclose(dataset.matrix, logs(), atol=1e-3)
    assert dataset.samples["y"].tolist() == SHEET["y"].tolist()


def test_features_may_be_named_after_a_database():
    assert read(logs().rename(columns=lambda name: f"NCBI:txid{name[1:]}")).matrix.shape == (N, WIDTH)


def test_very_many_scattered_zeros_among_logarithms_are_asked_about():
    with pytest.raises(InputError, match="0 seems to stand for a missing value"):
        read(logs().mask(np.random.default_rng(1).random((N, WIDTH)) < 0.45, 0))


@pytest.mark.parametrize("code", [-9, 9])
def test_a_code_among_genotypes_is_no_value(code):
    rng = np.random.default_rng(1)
    genotypes = table(rng.binomial(2, 0.3, (N, WIDTH)))
    with pytest.raises(InputError, match=f"{code} seems to be a code"):
        read(genotypes.mask(rng.random((N, WIDTH)) < 0.03, code))


def test_infinite_logarithms_are_missing_and_listed():
    values = logs() - 8
    values.iloc[3, 5], values.iloc[7, 9] = np.inf, -np.inf
    dataset = read(values)
    assert np.isnan(dataset.matrix).sum() == 2
    assert "f5 in S03, f9 in S07" in set(dataset.account.table()["names"])


RNG = np.random.default_rng(2)
BOOKKEEPING = {
    "Nr": np.arange(1, N + 1),
    "Reihenfolge": RNG.permutation(N) + 101,
    "is healthy": 1 * ~IS_CASE,
    "Spur": RNG.integers(1, 9, N),
    "input (ng)": RNG.choice([95.5, 100], N),
    "version": np.full(N, 3),
}


@pytest.mark.parametrize("values", [logs(), logs(width=40), counts(level=12)], ids=["logs", "few", "counts"])
def test_bookkeeping_columns_are_no_features_whatever_their_headings(values):
    assert list(read(values.assign(**BOOKKEEPING)).features.index) == list(values)
    assert "Spur" in read(values.assign(**BOOKKEEPING), include=["Spur"]).features.index


def test_coarse_measurements_stay_features():
    rng = np.random.default_rng(3)
    names = ["".join(letters) for letters in rng.choice(list("ABCDEFGHIJKL"), (WIDTH - 1, 7))] + ["KIT"]
    scarce = counts(level=0).set_axis(names, axis=1)
    mutations = table(rng.random((N, WIDTH)) < 0.2).set_axis(names, axis=1)
    clinical = logs(width=3).set_axis(["bmi", "albumin", "urea"], axis=1).assign(sex=rng.integers(2, size=N))
    for values in (scarce, mutations, clinical, logs().assign(TP53_mutated=rng.integers(2, size=N))):
        assert list(read(values).features.index) == list(values)


@pytest.mark.parametrize(
    ("draw", "cuts"), [("normal", [0.25]), ("lognormal", [0.5]), ("uniform", [0.33, 0.66])]
)
def test_classes_cut_from_a_feature_stop_the_run(draw, cuts):
    marker = getattr(np.random.default_rng(4), draw)(size=N) + 5
    sheet = SHEET.assign(
        y=np.array(["low", "high", "highest"])[np.searchsorted(np.quantile(marker, cuts), marker)]
    )
    with pytest.raises(InputError, match="the classes seem cut from the feature f7:"):
        findings(logs().assign(f7=marker), sheet)


def copies(values, classes, labels=("control", "case"), first="G0"):
    names = [first, *(f"G{each}" for each in range(1, values.shape[1]))]
    features = pd.DataFrame({"gene": ["G" * name.isupper() for name in names], "modality": "rna"}, names)
    samples = pd.DataFrame(index=range(len(values)))
    dataset = Dataset(values, samples, features, normalisation={"rna": Normalisation("log")})
    rows = pd.DataFrame({"sample": samples.index, "position": samples.index, "target": classes})
    return list(find_copies(dataset, rows, CLASSES, labels))


@pytest.mark.parametrize(
    "hint", [{"labels": ("low", "high")}, {"labels": ("ESR1-", "ESR1+"), "first": "ESR1"}, {"first": "bmi"}]
)
def test_a_cut_is_found_on_30_samples_where_names_point_to_it(hint):
    draws = np.random.default_rng(7).normal(8, 1, (40, 30, 30)).astype(np.float32)
    found = [bool(copies(values, 1 * (values[:, 0] > np.median(values[:, 0])), **hint)) for values in draws]
    assert sum(found) >= 38
    draws[0, 15:, 0] += 12  # a real marker
    assert not copies(draws[0], np.arange(30) // 15, **hint)


def test_real_markers_that_separate_the_classes_are_seldom_taken_for_cuts():
    rng, alarms = np.random.default_rng(5), 0
    for _ in range(100):
        values = rng.normal(8, 1, (N, 30)).astype(np.float32)
        values[:, : rng.choice([1, 10])] += rng.uniform(3, 6) * IS_CASE[:, None]
        alarms += bool(copies(values, 1 * IS_CASE))
    assert alarms <= 2


def test_the_search_for_copies_takes_less_memory_than_the_matrix():
    values = np.random.default_rng(6).random((100, 40_000), np.float32)
    tracemalloc.start()
    assert not copies(values, np.arange(100) % 2)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < values.nbytes


def test_null_is_asked_about_among_words_and_missing_where_the_sheet_uses_it_among_numbers(tmp_path):
    def genotypes(ages, **keys):
        lines = zip(IDS[:12], ["wt", "het", "null"] * 4, ages, strict=True)
        sheet = "sample,y,age\n" + "".join(",".join(line) + "\n" for line in lines)
        dataset = read_texts(tmp_path, logs().iloc[:12, :3].to_csv(), "log", sheet, identifiers="none")
        assert len(frame(dataset)) == 12
        return labelled_rows(
            dataset, CohortConfig(task="classification", target="y", **keys), "s", ProcessingLog()
        )[1]

    with pytest.raises(InputError, match=r'null may mean that the label is missing.*adding "null"'):
        genotypes(["5"] * 12)
    assert genotypes(["5"] * 12, classes=["wt", "het", "null"]) == ("het", "null", "wt")
    assert set(genotypes(["5", "null"] * 6)) == {"het", "wt"}
    assert read_levels(pd.Series(["F", "null"]), ["F", "M"], "s", "").isna().tolist() == [False, True]


def test_nine_nodes_are_a_count_and_a_nine_beside_two_codes_is_not():
    assert read_covariate(pd.Series([0] * 20 + [1] * 8 + [2] * 3 + [9] * 2), "s").max() == 9
    with pytest.raises(InputError, match='"9" seems to be a code'):
        read_covariate(pd.Series([0] * 20 + [1] * 8 + [9]), "s")


def test_a_negative_follow_up_is_blamed_on_its_own_column(tmp_path):
    sheet = "sample,status,death,seen\nS1,dead,50,\nS2,alive,,-2\n007,alive,,90\n"
    config = CohortConfig(task="survival", target={"time": "death", "event": "status"}, follow_up="seen")
    with pytest.raises(InputError, match='column "seen": time is negative for S2'):
        labelled_rows(read_texts(tmp_path, samples=sheet), config, "s", ProcessingLog())


@pytest.mark.parametrize(
    ("role", "named", "not_named"),
    [
        (
            "technical",
            ["Plate_ID", "seqBatch", "scan date", "Site"],
            ["platelets", "tumour site", "date of death"],
        ),
        ("patient", ["PatientID", "bcr_patient_barcode", "Subject no."], ["patient_age", "case status"]),
        ("event", ["OS_STATUS", "relapse-free survival event"], ["relapse free", "censored"]),
        ("identifier", ["COSMIC_ID", "USUBJID"], ["lipid", "steroid"]),
    ],
)
def test_headings_are_matched_by_whole_words(role, named, not_named):
    assert [heading for heading in named + not_named if has_role(heading, role)] == named
