import numpy as np
import pandas as pd
import pytest

from data.small_files import GENES
from priortab.data.inference import infer
from priortab.data.scales import likely_scale
from priortab.errors import InputError
from priortab.io.matching import match_ids

IDS = [f"S{number:02}" for number in range(30)]
SHEET = pd.DataFrame({"sample": IDS, "y": ["R", "NR"] * 15})


@pytest.fixture
def counts():
    rng = np.random.default_rng(0)
    means = rng.lognormal(5, 1.5, 300) * rng.uniform(0.5, 2, (30, 1))
    return pd.DataFrame(rng.poisson(means), IDS, [f"f{number}" for number in range(300)], dtype=float)


def inferred(matrix, sheet=SHEET, sheet_keys=None, **matrix_keys):
    entry = {"matrix": {"path": "m", **matrix_keys}, "samples": {"path": "s", **(sheet_keys or {})}}
    return infer(entry, {"target": "y"}, GENES, {"m": matrix, "s": sheet})


def scale(found):
    (keys,) = found.dataset_entry["matrices"].values()
    return keys["scale"]


def test_each_sample_alone_shows_its_scale(counts):
    rng, reads = np.random.default_rng(1), counts.to_numpy()
    estimated = reads + (rng.random(reads.shape) < 0.5) * rng.random(reads.shape).round(2)
    per_base = reads / rng.uniform(0.5, 5, 300)
    tpm = per_base / per_base.sum(axis=1, keepdims=True) * 1e6
    forms = {
        "counts": [reads, estimated],
        "linear": [tpm, tpm.round(1), tpm.round(), per_base],
        "intensity": [reads * 31_417],
        "log": [np.log2(reads + 1), rng.normal(size=reads.shape)],
    }
    for expected, matrices in forms.items():
        for values in matrices:
            assert {likely_scale(each) for each in (values, *values[:, None])} == {expected}


@pytest.mark.parametrize(("logged", "stray"), [(False, 0.5), (True, 9999), (True, -9999)])
def test_a_stray_cell_does_not_decide_the_scale(counts, logged, stray):
    matrix = np.log2(counts + 1) if logged else counts
    matrix.iloc[3, 4] = stray
    assert scale(inferred(matrix)) == ("log" if logged else "counts")


def test_one_negative_count_is_named(counts):
    counts.iloc[3, 4] = -1
    with pytest.raises(InputError, match='correct the cell of sample "S03", feature "f4"'):
        inferred(counts)


def test_columns_that_are_no_samples_do_not_decide_the_scale(counts):
    counts.loc["log2FC"], counts.loc["padj"] = np.linspace(-3, 3, 300), np.linspace(0, 1, 300)
    found = inferred(counts)
    assert (scale(found), list(found.dataset.samples.index)) == ("counts", IDS)


@pytest.mark.parametrize("changed", [1, 15])
@pytest.mark.parametrize("declared", [False, True])
@pytest.mark.parametrize("kind", ["logged", "per million", "centred"])
def test_samples_on_another_scale_are_named(counts, kind, changed, declared):
    logs = np.log2(counts + 1)
    rest, first, name = {
        "logged": (counts, logs, "counts"),
        "per million": (counts, counts.div(counts.sum(axis=1), axis=0) * 1e6, "counts"),
        "centred": (logs, logs - logs.mean(), "log"),
    }[kind]
    with pytest.raises(InputError, match=rf"two scales: .*\b{changed} [^(]*\(S00"):
        inferred(pd.concat([first[:changed], rest[changed:]]), **({"scale": name} if declared else {}))


@pytest.mark.parametrize("samples", [30, 2])
@pytest.mark.parametrize(("copy", "floor"), [("ENSG00000141510.7_PAR_Y", 0), ("TP53", 0), ("TP53", -9.97)])
def test_an_empty_copy_of_a_gene_is_not_averaged_into_its_logarithm(copy, floor, samples):
    names = ["ENSG00000141510.7", copy, "EGFR", "MYC", "ERBB2"]
    matrix = pd.DataFrame([[5.67, floor, floor, floor, 8.5]] * samples, IDS[:samples], names)
    found = inferred(matrix, scale="log").dataset
    np.testing.assert_allclose(found.matrix[:, found.features.index.get_loc("TP53")], 5.67, rtol=1e-6)


def test_ids_match_without_their_punctuation():
    written = ["A-375", "Hs 578T", "NCI-H23", "PC-3", "786-0"]
    stripped = ["A375", "HS578T", "NCIH23", "PC3", "7860"]
    assert match_ids(written, stripped) == dict(zip(written, stripped, strict=True))


@pytest.mark.parametrize(
    ("ids", "known"),
    [
        (["Q28_CD8-"], ["Q28_CD8+"]),
        (["CD8-_a"], ["CD8+_a"]),
        (["CD8+"], ["CD8"]),
        (["S1-1"], ["S11"]),
        (["KM-H2", "KMH-2"], ["KMH2"]),
    ],
)
def test_ids_that_may_name_different_samples_do_not_match(ids, known):
    assert match_ids(ids, known) == {}


@pytest.mark.parametrize(
    ("ids", "cause"),
    [
        (
            IDS[:18] + [f"{each}_tumour" for each in IDS[18:]],
            '12 more have similar IDs: "S18" and "S18_tumour"',
        ),
        (IDS[:10] + [f"other{number}" for number in range(100, 120)], "the first also has other100"),
    ],
)
def test_files_that_mostly_miss_each_other_stop_unless_that_is_allowed(counts, ids, cause):
    sheet = SHEET.assign(sample=ids)
    with pytest.raises(InputError, match=f"{cause}.*`allow_unmatched: true` for s"):
        inferred(counts, sheet)
    assert len(inferred(counts, sheet, {"allow_unmatched": True}).dataset.samples) == len({*ids} & {*IDS})


def test_a_sheet_may_list_a_part_of_the_matrix_and_is_told_so(counts):
    assert (
        "  Warning: only 8 samples are in both s (which has 8) and m (30)"
        in inferred(counts, SHEET[:8]).understood
    )


def test_a_wide_screen_needs_its_direction_or_the_name_of_its_measure(counts):
    screen = pd.DataFrame({"sample": IDS, "a": np.linspace(1, 2, 30), "b": np.linspace(2, 4, 30)})
    entry, given = {"matrix": {"path": "m"}, "responses": {"path": "r"}}, {"m": counts, "r": screen}
    with pytest.raises(InputError, match="cannot tell whether a lower"):
        infer(entry, {}, GENES, given)
    assert infer(entry, {"target": "inhibition"}, GENES, given).dataset_entry["lower_is_better"] is False
    said = entry | {"lower_is_better": "true"}
    assert infer(said, {"target": "inhibition"}, GENES, given).dataset_entry["lower_is_better"] is True


def test_methylation_percentages_are_not_normalised_as_a_library(counts):
    percentages = 100 * np.random.default_rng(0).beta(0.4, 0.4, counts.shape)
    for values in (percentages.round(1), percentages.round()):
        cpgs = pd.DataFrame(values, IDS, [f"cg{number:08}" for number in range(300)])
        assert scale(inferred(cpgs)) == "as_is"
    assert scale(inferred(counts)) == "counts"
