"""Stacked headers, rows of labels, long tables and targeted panels give the matrix that a plain table does."""

import gzip

import numpy as np
import pandas as pd
import pytest

from data.small_files import GENES, frame, read_files, write
from priortab.config.datasets import MatrixFile
from priortab.data.inference import infer
from priortab.errors import InputError
from priortab.findings import enforce
from priortab.io.matrices import read_matrix

SYMBOLS = ["TP53", "EGFR", "MYC", "ERBB2", "KMT2D", "KMT2B"]
SAMPLES = [f"P{i}" for i in range(1, 13)]
CLASSES = ["WT", "KO"] * 6
PLAIN = pd.DataFrame(np.random.default_rng(0).normal(6, 2, (12, 6)).round(3), SAMPLES, SYMBOLS)
LONG = PLAIN.rename_axis("who").reset_index().melt("who", var_name="what", value_name="level")


def text(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def read(path, sheet=True, **keys):
    samples = write(path.parent, "sheet.csv", text([("sample", "arm"), *zip(SAMPLES, CLASSES, strict=True)]))
    return read_files(path, "log", keys, **({"samples": {"path": str(samples)}} if sheet else {}))


def assert_plain(dataset):
    pd.testing.assert_frame_equal(
        frame(dataset), PLAIN, check_like=True, check_dtype=False, check_names=False, atol=1e-5
    )


def olink_wide():
    return [
        ["A study", "NPX Signature"],
        ["NPX data"],
        ["Panel", *["Olink A"] * 3, *["Olink B"] * 3, "Olink A", "Olink A", "Olink A"],
        ["Assay", *SYMBOLS, "Plate ID", "QC Warning", "QC Deviation from median"],
        ["Uniprot ID", *(f"X{i}" for i in range(6)), "", "", "Inc Ctrl"],
        ["OlinkID", *(f"OID0{i}" for i in range(6)), "", "", ""],
        [""],
        *([sample, *values, "plate 1", "Pass", 0.02] for sample, values in PLAIN.iterrows()),
        *(["CONTROL_SAMPLE_AS 1", *[plate] * 6, f"plate {plate}", "Pass", 0.1] for plate in (1, 2)),
        [""],
        ["LOD", *[0.5] * 6, "", "", ""],
        ["Missing Data freq.", *["5%"] * 6, "", "", ""],
        ["Normalization", *["IPC Normalized"] * 6, "", "", ""],
    ]


@pytest.mark.parametrize("sheet", [True, False])
def test_an_olink_export_gives_its_assays_without_controls_or_limits(tmp_path, sheet):
    pd.DataFrame(olink_wide()).to_excel(tmp_path / "npx.xlsx", header=False, index=False)
    for path in (tmp_path / "npx.xlsx", write(tmp_path, "npx.csv", text(olink_wide()))):
        dataset = read(path, sheet)
        assert_plain(dataset)
        assert set(dataset.samples["Plate ID"]) == {"plate 1"}


@pytest.mark.parametrize("levels", [[0, 1], [1, 0]])
def test_the_level_of_a_header_that_names_the_features_is_found(tmp_path, levels):
    columns = pd.MultiIndex.from_arrays([list("aaabbb"), SYMBOLS]).reorder_levels(levels)
    table = PLAIN.set_axis(columns, axis=1).rename_axis("sample")
    table.to_csv(tmp_path / "m.csv")
    table.to_parquet(tmp_path / "m.parquet")
    assert_plain(read(tmp_path / "m.csv"))
    assert_plain(read(tmp_path / "m.parquet"))


@pytest.mark.parametrize(
    "order", ["ids class age sex body", "class ids age sex body", "ids age sex body class"]
)
def test_rows_that_describe_the_samples_become_annotations(tmp_path, order):
    parts = {
        "ids": [["Sample", *SAMPLES]],
        "class": [["Label", *CLASSES]],
        "age": [["Age", *range(40, 52)]],
        "sex": [["Sex", *"MMF" * 4]],
        "body": [[f"{100 + i}.5/1.0", *values] for i, (_, values) in enumerate(PLAIN.items())],
    }
    path = write(tmp_path, "m.csv", text(row for part in order.split() for row in parts[part]))
    matrix = read_matrix(MatrixFile(path=str(path)), known=SAMPLES if order.startswith("class") else ())
    assert matrix.samples == SAMPLES
    np.testing.assert_allclose(matrix.values, PLAIN, atol=1e-5)
    assert matrix.annotations["Label"].tolist() == CLASSES
    assert matrix.annotations["Age"].tolist() == list(map(str, range(40, 52)))


@pytest.mark.parametrize("sheet", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_a_long_table_in_any_order_of_rows_and_columns(tmp_path, seed, sheet):
    table = LONG.sample(frac=1, random_state=seed)
    table = table.assign(age=table["who"].str[1:].astype(int) + 40, limit=table["what"].str.len() / 3)
    table = table[["who", *np.random.default_rng(seed).permutation(["what", "level", "age", "limit"])]]
    table.to_csv(tmp_path / "long.csv", index=bool(seed))
    table.to_parquet(tmp_path / "long.parquet")
    for name in ("long.csv", "long.parquet"):
        dataset = read(tmp_path / name, sheet)
        assert_plain(dataset)
        assert dataset.samples.loc["P3", "age"] == "43"


def test_a_pair_that_a_long_table_lacks_is_missing(tmp_path):
    LONG[1:].to_csv(tmp_path / "long.csv", index=False)
    values = frame(read(tmp_path / "long.csv"))
    assert np.isnan(values.loc["P1", "TP53"])
    assert values.isna().sum().sum() == 1


def test_counts_that_never_reach_zero_list_only_what_was_found(tmp_path):
    counts = pd.DataFrame(np.random.default_rng(0).poisson(2, PLAIN.shape), SAMPLES, SYMBOLS)
    found = counts.stack().rename_axis(["sample", "taxon"]).rename("reads").reset_index().query("reads > 0")
    found.to_csv(path := tmp_path / "long.csv", columns=["reads", "taxon", "sample"], index=False)
    matrix = read_matrix(MatrixFile(path=str(path)))
    assert len(found) < counts.size
    np.testing.assert_array_equal(matrix.values, counts.loc[matrix.samples, matrix.labels["feature"]])


def test_sample_ids_that_are_numbers_key_a_long_table(tmp_path):
    table = LONG.assign(participant=LONG["who"].str[1:])
    table.to_csv(path := tmp_path / "long.csv", columns=["what", "participant", "level"], index=False)
    np.testing.assert_allclose(read_matrix(MatrixFile(path=str(path))).values, PLAIN, atol=1e-5)


def test_a_row_of_classes_below_an_empty_corner_is_not_the_header(tmp_path):
    rows = [["", *SAMPLES], ["arm", *CLASSES], *([gene, *values] for gene, values in PLAIN.items())]
    dataset = read(write(tmp_path, "m.csv", text(rows)), sheet=False)
    assert_plain(dataset)
    assert dataset.samples["arm"].tolist() == CLASSES


def test_a_header_may_end_with_the_names_of_the_label_columns(tmp_path):
    rows = [
        ["", "", "Sample ID", *SAMPLES],
        ["", "", "Lane", *range(12)],
        ["Code Class", "Name", "", *[""] * 12],
    ]
    rows += [
        ["Positive", "POS_A", "", *[14] * 12],
        *(["Endogenous", gene, "", *row] for gene, row in PLAIN.items()),
    ]
    assert_plain(read(write(tmp_path, "m.csv", text(rows))))


def test_of_several_measures_the_user_names_one(tmp_path):
    LONG.assign(noise=np.arange(72) / 7).to_csv(path := tmp_path / "long.csv", index=False)
    with pytest.raises(InputError, match="set `layer` to one of level, noise"):
        read(path)
    assert_plain(read(path, layer="level"))


def test_two_values_for_one_sample_and_feature_are_not_averaged(tmp_path):
    again = LONG[LONG["who"] == "P2"].assign(level=1.5)
    pd.concat([LONG, again]).to_csv(path := tmp_path / "long.csv", index=False)
    with pytest.raises(InputError, match="repeats sample IDs with different contents: P2"):
        read(path)


@pytest.mark.parametrize("sheet", [True, False])
def test_a_long_olink_table_gives_npx_without_its_controls(tmp_path, sheet):
    table = LONG.set_axis(["SampleID", "Assay", "NPX"], axis=1).assign(SampleType="SAMPLE", AssayType="assay")
    wells = [
        table[table["SampleID"] == "P1"].assign(SampleID="NC", SampleType="NEGATIVE_CONTROL", NPX=i)
        for i in (1, 2)
    ]
    probe = table[table["Assay"] == "MYC"].assign(Assay="Ext 1", AssayType="ext_ctrl")
    table = pd.concat([table, *wells, probe])
    table = table.assign(Count=np.arange(len(table)), OlinkID="OID_" + table["Assay"], PlateID="plate 1")
    table.to_csv(tmp_path / "npx.csv", sep=";", index=False)
    assert_plain(read(tmp_path / "npx.csv", sheet))


def test_a_negative_control_of_another_experiment_is_a_sample(tmp_path):
    table = PLAIN.rename({"P1": "negative_control_1"}).assign(SampleType=["negative_control", "siRNA"] * 6)
    table.to_csv(path := tmp_path / "m.csv")
    assert read(path, sheet=False).matrix.shape == PLAIN.shape


def test_visits_of_patients_are_no_long_table(tmp_path):
    table = PLAIN.assign(patient=np.repeat(list("ABCDEF"), 2), visit=["pre", "post"] * 6)
    table.to_csv(path := tmp_path / "m.csv", index=False, columns=["patient", "visit", *SYMBOLS])
    with pytest.raises(InputError, match="repeats sample IDs"):
        read(path, sheet=False)


def test_of_a_cell_line_s_profiles_the_default_is_read(tmp_path):
    table = pd.concat([PLAIN[:3].add(1).assign(default="No"), PLAIN.assign(default="Yes")])
    table = table.rename_axis("ModelID").reset_index().rename(columns={"default": "IsDefaultEntryForModel"})
    table.insert(0, "SequencingID", [f"CDS-{i}" for i in range(15)])
    table.to_csv(path := tmp_path / "m.csv")
    assert_plain(read(path))
    assert_plain(read(path, sheet=False))


def rcc(sample, counts, kind="Endogenous"):
    rows = [["<Header>"], ["FileVersion", 1.7], ["</Header>"], ["<Sample_Attributes>"], ["ID", sample]]
    rows += [["</Sample_Attributes>"], ["<Code_Summary>"], ["CodeClass", "Name", "Accession", "Count"]]
    rows += [["Positive", "POS_A(128)", "ERCC_1", 9000], ["Negative", "NEG_A(0)", "ERCC_2", 7]]
    rows += [[kind, gene, "NM_1", count] for gene, count in zip(SYMBOLS, counts, strict=True)]
    return text([*rows, ["</Code_Summary>"]]).replace("\n", "\r\n")


@pytest.mark.parametrize("name", ["{sample}.RCC", "20240131_run_{lane}.RCC.gz"])
def test_rcc_files_are_named_by_their_file_or_their_id(tmp_path, name):
    counts = (PLAIN * 100).round().astype(int)
    for lane, (sample, values) in enumerate(counts.iterrows()):
        content = rcc(sample, values).encode()
        file = f"rcc/{name.format(sample=sample, lane=lane)}"
        write(tmp_path, file, gzip.compress(content) if name.endswith("gz") else content)
    matrix = read_matrix(MatrixFile(path=str(tmp_path / "rcc")), GENES, SAMPLES)
    found = pd.DataFrame(matrix.values, matrix.samples, matrix.labels["gene"])
    np.testing.assert_array_equal(found.loc[SAMPLES, SYMBOLS], counts)
    assert (found.shape, matrix.scale) == (counts.shape, "counts")


@pytest.mark.parametrize(
    ("content", "message"),
    [(rcc("A", range(6))[:-40], "no complete Code_Summary"), (rcc("A", range(6), "Endogenous1s"), "PlexSet")],
    ids=["cut", "plexset"],
)
def test_an_rcc_file_that_is_not_one_whole_sample_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_files(write(tmp_path, "a.RCC", content))


@pytest.mark.parametrize(("n_names", "stops"), [(3, True), (40, False)])
def test_many_features_under_few_names_stop_the_run(tmp_path, n_names, stops):
    values = np.random.default_rng(0).normal(6, 2, (48, 12))
    table = pd.DataFrame(values, [f"panel {i % n_names}" for i in range(48)], SAMPLES).rename_axis("feature")
    table.to_csv(path := tmp_path / "m.csv")
    findings = read_files(path, "log", identifiers="none").account.findings
    assert bool(findings) == stops
    if stops:
        with pytest.raises(InputError, match=r"48 features of m\.csv have only 3 different names"):
            enforce(findings)


@pytest.mark.parametrize("transposed", [True, False])
def test_an_outcome_of_numbers_in_the_one_table_is_no_feature(tmp_path, transposed):
    table = PLAIN.add_prefix("m/z ").assign(Label=[0, 1] * 6)
    (table.T if transposed else table).rename_axis("Sample").to_csv(path := tmp_path / "m.csv")
    dataset = infer({"matrix": {"path": str(path)}}, {"target": "Label"}, GENES).dataset
    np.testing.assert_allclose(dataset.matrix, PLAIN, atol=1e-5)
    assert dataset.samples["Label"].tolist() == ["0", "1"] * 6
