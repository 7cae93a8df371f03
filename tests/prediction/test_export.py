"""An exported model, run in R and in LibreOffice, gives what `predict` gives."""

import shutil
import subprocess
import warnings
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from typer.testing import CliRunner

import priortab
from prediction.studies import fit_bundle, tumours
from priortab import InputError, load_model
from priortab.cli.app import app
from priortab.data.export import read_tsv
from priortab.evaluation.decisions.rule import Potency, Rule
from priortab.models.registry import MODELS
from priortab.prediction.export import workbook
from priortab.prediction.export.script import r_value
from priortab.prediction.saved import SavedModel

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="needs Rscript")
needs_office = pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice's soffice")

BUNDLES = Path(__file__).parents[1] / "fixtures" / "bundles"
ODD = [
    "=1+1",
    "SEPT2",
    'a"b',
    "`x`'); stop('",
    "back\\slash",
    "A*",
    "Ab",
    "AB",
    "007",
    "7157",
    "β-cat",
    "<r>x</r>",
]
KINDS = ["=1+1", 'say "hi"', "`β`"]
GENES, NEW = 40, 4
QUICK = {"graph": None, "splits": {"folds": 2}, "identifiers": "as_is", "verbose": False}


@dataclass
class Case:
    model: SavedModel
    matrices: dict
    sheet: pd.DataFrame | None = None
    options: dict = field(default_factory=dict)  # of `predict`
    r_options: str = ""
    settings: dict = field(default_factory=dict)  # of the workbook, by the start of their labels

    def expected(self):
        table = self.model.predict(self.matrices, self.sheet, **self.options)
        return table.drop(columns=["coverage", "unusual", "in_training"])


def untidy(table):
    """Shuffle the genes, and give one an outlier, one a gap, one a second row, and one no row at all."""
    table = table.astype(float).drop(columns=table.columns[-1]).assign(other=5.0)
    table.iloc[0, 0] *= 30
    table.iloc[1, 20] = np.nan
    return pd.concat([table, table.iloc[:, [1]] + 1], axis=1).sample(frac=1, axis=1, random_state=0)


def logged(counts):
    return np.log2(1 + 1e4 * counts.div(counts.sum(axis=1), axis=0))


def annotated(sheet, seed=0):
    rng = np.random.default_rng(seed)
    return sheet.assign(
        age=(60 + 5 * sheet["activity"] + rng.normal(0, 5, len(sheet))).round(),
        stage=rng.choice(["I", "II", "III"], len(sheet)),
        site=rng.choice(["=A1", "b c"], len(sheet)),
        kind=pd.cut(sheet["activity"], [-9, -0.4, 0.4, 9], labels=KINDS).astype(str),
    )


def matrix_cases(folder):
    """One for each normalisation, from bundles that are fitted directly."""
    (counts, sheet), (new, new_sheet) = tumours(60, GENES), tumours(NEW, GENES, seed=1, prefix="N")
    sheet, new_sheet = annotated(sheet), annotated(new_sheet, 1)[["age", "stage", "site"]]
    new_sheet.iloc[0] = np.nan

    def fit(name, matrices, **keys):
        return load_model(fit_bundle(folder / name, matrices, sheet, **keys))

    def named(table):
        return table.set_axis([*ODD, *table.columns[len(ODD) :]], axis=1)

    def intensities(table):
        return (table * 1e4).where(table > 60, 0)

    rna = {"rna": (counts, "counts")}
    by_accession = untidy(new).rename(
        columns=lambda name: f"ENSG{name[4:]:0>11}.7" if name != "other" else name
    )
    plain = fit("plain", rna)
    yield "old symbols", Case(plain, {"rna": untidy(new).rename(columns={"GENE2": "OLD2"})})
    yield "Ensembl IDs", Case(plain, {"rna": by_accession})
    keys = {
        "target": "kind",
        "identifiers": "as_is",
        "covariates": ["age", "site"],
        "ordered": {"stage": ["I", "II", "III"]},
    }
    odd = fit("odd", {"rna": (named(logged(counts)), "log")}, model="joint", **keys)
    odd = replace(odd, rule=Rule(dict(zip(sorted(KINDS), (0.2, 0.3, 0.4), strict=True))))
    odd_ids = ["=2+2", "007", "N2", "N3"]
    logs = untidy(named(logged(new))).set_axis(odd_ids)
    yield "odd names", Case(odd, {"rna": logs}, new_sheet.set_axis(odd_ids)[::-1])
    several = {"protein": (intensities(counts), "intensity"), "cells": (tumours(60, 205)[0], "cell_counts")}
    several["mutations"] = ((counts > counts.median()).astype(int), "mutations")
    given = {"protein": untidy(intensities(new)), "cells": tumours(NEW, 205, 1, "N")[0][::-1]}
    given["mutations"] = (new > counts.median()).astype(int)
    yield "several matrices", Case(fit("several", several, task="regression", target="activity"), given)

    doses = pd.concat(
        pd.DataFrame(
            {"sample": sheet.index, "treatment": drug, "ic50": slope * sheet["activity"] + slope / 3}
        )
        for drug, slope in {"=drug": 1, "b": -1, "c": 0.3}.items()
    )
    screen = load_model(
        fit_bundle(folder / "screen", rna, None, doses, "joint", task="regression", target="ic50")
    )
    screen = replace(screen, rule=Rule(potency=Potency([0.3, -0.3, 0.1], [1.0, 2.0, 0.5])))
    yield "screen", Case(screen, {"rna": new})
    released = pd.read_table(BUNDLES / "format_2" / "counts.tsv", index_col=0)[:NEW]
    for name in ("joint", "ensemble"):
        yield f"released {name}", Case(load_model(BUNDLES / "format_2" / name), {"expression": released})


def study_cases():
    """Those that need a study: a signature, a baseline hazard, and several cohorts."""
    (counts, sheet), (new, _) = tumours(60, GENES), tumours(22, GENES, seed=1, prefix="N")
    result = priortab.study(
        counts, sheet, target="months", event="died", models=["ridge"], signature=5, **QUICK
    )
    options = {"options": {"horizon": 0.33}, "r_options": ", horizon = 0.33", "settings": {"Horizon": 0.33}}
    yield "signature", Case(result.model("signature"), {"expression": untidy(new[:NEW])}, **options)

    other, other_sheet = tumours(40, GENES, seed=2, prefix="U")
    cohorts = {"a": (counts, sheet), "b": (logged(other), other_sheet)}
    cohorts = {
        name: {"matrix": matrix, "samples": samples[["status"]]}
        for name, (matrix, samples) in cohorts.items()
    }
    keys = {key: value for key, value in QUICK.items() if key != "splits"}
    pooled = priortab.study(
        cohorts=cohorts, target="status", models=["ridge"], signature="none", **keys
    ).model()
    logs = {"expression": logged(new)}
    yield "cohorts", Case(pooled, logs)
    yield "cohorts, logged counts", Case(pooled, {"expression": np.log2(1 + new).round(4)})
    same_mix = {"prevalence": "training"}, ", same_case_mix = TRUE", {"The case mix": "yes"}
    yield "cohorts of one mix", Case(pooled, logs, None, *same_mix)
    for scale, table in {"counts": untidy(new), "intensity": (new * 1e4).where(new > 60, 0)}.items():
        yield (
            f"cohorts, {scale}",
            Case(pooled, {"expression": table}, None, {"scale": scale}, f", scale = '{scale}'"),
        )


CASES = [
    *(
        "old symbols",
        "Ensembl IDs",
        "odd names",
        "several matrices",
        "screen",
        "released joint",
        "released ensemble",
    ),
    *("signature", "cohorts", "cohorts of one mix"),
]
ONLY_R = ["cohorts, counts", "cohorts, intensity"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("exports")


@pytest.fixture(scope="module")
def cases(folder):
    """Every case by name, exported to its own folder. The last three must be refused."""
    with warnings.catch_warnings(action="ignore"):
        cases = dict([*matrix_cases(folder / "fits"), *study_cases()])
    plain = cases["old symbols"]
    counts = plain.matrices["rna"]
    cases["logged"] = replace(plain, matrices={"rna": logged(counts)})
    cases["few genes"] = replace(plain, matrices={"rna": counts.iloc[:, :5]})
    cases["new level"] = replace(cases["odd names"], sheet=cases["odd names"].sheet.assign(stage="IV"))
    for name, case in cases.items():
        case.model.export(folder / name, workbook_samples=len(next(iter(case.matrices.values()))) + 1)
    return cases


@pytest.fixture(scope="module")
def from_r(cases, folder):
    """Run every script in one R process. Each leaves its predictions, or its error, in r.tsv."""
    calls = []
    for name, case in cases.items():
        for modality, table in case.matrices.items():
            table.T.to_csv(folder / name / f"{modality}.tsv", sep="\t")
        if case.sheet is not None:
            case.sheet.to_csv(folder / name / "samples.csv")
        files = ", ".join(f"{modality} = '{modality}.tsv'" for modality in case.matrices)
        sheet = "NULL" if case.sheet is None else "'samples.csv'"
        call = f"predict_samples(list({files}), {sheet}{case.r_options})"
        calls.append(
            f"setwd({r_value(str(folder / name))}); source('predict.R'); "
            f"writeLines(tryCatch(as_tsv({call}), error = conditionMessage), 'r.tsv', useBytes = TRUE)"
        )
    (folder / "all.R").write_text("\n".join(["invisible(compiler::enableJIT(0))", *calls]))
    done = subprocess.run(["Rscript", "--vanilla", folder / "all.R"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return lambda name: folder / name / "r.tsv"


def paste(sheet, table):
    for row, cells in enumerate([["name", *table.columns], *table.itertuples()], 1):
        for column, value in enumerate(cells, 1):
            cell = sheet.cell(row, column)
            cell.value = None if pd.isna(value) else int(value) if value == "7157" else value
            if isinstance(cell.value, str):
                cell.data_type = "s"


@pytest.fixture(scope="module")
def from_office(cases, folder):
    """Paste each case's tables into its workbook, and have one LibreOffice process compute them all."""
    files = []
    for name, case in cases.items():
        book = openpyxl.load_workbook(folder / name / "model.xlsx")
        for modality, table in case.matrices.items():
            data = book["Data" if len(case.matrices) == 1 else f"Data {modality}"]
            data.delete_rows(2, data.max_row)
            paste(data, table.T)
        if case.sheet is not None:
            paste(book["Covariates"], case.sheet)
        for label, cell in book["Start"].iter_rows(max_col=2):
            for start, value in case.settings.items():
                if (label.value or "").startswith(start):
                    cell.value = value
        if name != "cohorts, intensity":
            files.append(folder / f"{name}.xlsx")
            book.save(files[-1])
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [
        "soffice",
        profile,
        "--headless",
        "--convert-to",
        "xlsx",
        "--outdir",
        folder / "computed",
        *files,
    ]
    subprocess.run(command, check=True, capture_output=True)

    def read(name):
        book = openpyxl.load_workbook(folder / "computed" / f"{name}.xlsx", read_only=True, data_only=True)
        header, *rows = book["Predictions"].values
        book.close()
        return pd.DataFrame([row for row in rows if row[0]], columns=header).replace("", None)

    return read


def assert_same(found, expected):
    keys = [name for name in ("sample", "treatment") if name in expected]
    found, expected = (table.sort_values(keys, ignore_index=True) for table in (found, expected))
    assert [name for name in found if name not in ("coverage", "unusual", "check")] == list(expected)
    for name, column in expected.items():
        if pd.api.types.is_numeric_dtype(column):
            np.testing.assert_allclose(
                found[name].astype(float), column.astype(float), atol=1e-4, err_msg=name
            )
        else:
            assert found[name].tolist() == column.tolist()


@needs_r
@pytest.mark.parametrize("name", CASES + ONLY_R)
def test_the_script_matches_predict(name, cases, from_r):
    assert from_r(name).read_text().startswith("sample\t"), from_r(name).read_text()
    assert_same(read_tsv(from_r(name), ("sample", "treatment")), cases[name].expected())


@needs_office
@pytest.mark.parametrize("name", CASES)
def test_the_workbook_matches_predict(name, cases, from_office):
    assert not from_office(name)["check"].str.startswith("not scored").any(), from_office(name)[
        "check"
    ].tolist()
    assert_same(from_office(name), cases[name].expected())


@needs_r
@pytest.mark.parametrize(
    ("name", "cause"),
    [("logged", "another scale"), ("few genes", "unfiltered"), ("new level", '"IV" is none')],
)
def test_the_script_refuses_what_predict_refuses(name, cause, cases, from_r):
    with pytest.raises(InputError):
        cases[name].expected()
    assert cause in from_r(name).read_text()


@needs_r
def test_the_script_refuses_logged_counts_that_predict_would_normalise(from_r):
    assert "logarithms of whole numbers" in from_r("cohorts, logged counts").read_text()


@needs_office
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("logged", "another scale"),
        ("few genes", "too few"),
        ("new level", "Levels"),
        ("cohorts, counts", "not logged"),
        ("cohorts, logged counts", "logged counts"),
    ],
)
def test_the_workbook_withholds_what_it_cannot_score(name, cause, from_office):
    table = from_office(name)
    assert table["check"].str.contains(cause).all(), table["check"].tolist()
    assert table.drop(columns=["sample", "coverage", "check"]).isna().all(axis=None)


@needs_r
def test_the_script_is_a_command_that_overwrites_nothing(cases, folder, tmp_path):
    case = cases["odd names"]
    case.matrices["rna"].to_csv(tmp_path / "new.csv")  # samples in rows
    case.sheet.to_csv(tmp_path / "sheet.tsv", sep="\t")
    command = [
        "Rscript",
        folder / "odd names" / "predict.R",
        "new.csv",
        "--samples",
        "sheet.tsv",
        "-o",
        "out.tsv",
    ]
    first, second = (subprocess.run(command, cwd=tmp_path, capture_output=True, text=True) for _ in range(2))
    assert first.returncode == 0, first.stderr
    assert_same(read_tsv(tmp_path / "out.tsv", ("sample",)), case.expected())
    assert "\n'=2+2\t" in (tmp_path / "out.tsv").read_text()
    assert second.returncode and "exists already" in second.stderr


def test_the_table_alone_gives_the_predictions(cases, folder):
    case = cases["signature"]
    table = read_tsv(folder / "signature" / "coefficients.tsv", ("name",)).set_index("term")
    counts = case.matrices["expression"].T.groupby(level=0).sum(min_count=1).T
    features, levels = table.loc["feature"].set_index("name"), table.set_index("name")["reference"].dropna()
    size = (counts.reindex(columns=levels.index) / levels).mean(axis=1)
    values = np.log2(1 + counts.reindex(columns=features.index).div(size, axis=0))
    z = ((values - features["mean"]) / features["std"]).clip(-5, 5).fillna(0)
    risk = table.loc["intercept", "weight"] + z @ features["weight"]
    hazard = table.loc["baseline_hazard"]
    survival = np.exp(
        -np.interp(0.33, hazard["level"], hazard["value"]) * np.exp(risk - table.loc["mean_risk", "value"])
    )
    np.testing.assert_allclose(survival, case.expected()["survival_probability"], atol=1e-5)


def test_names_stay_text(cases, folder):
    text = (folder / "odd names" / "coefficients.tsv").read_text()
    assert "\t'=1+1\t" in text and "\t=" not in text
    assert set(ODD) <= set(read_tsv(folder / "odd names" / "coefficients.tsv", ("name",))["name"])
    cells = openpyxl.load_workbook(folder / "odd names" / "model.xlsx")["Model"]["A"]
    assert set(ODD) <= {cell.value for cell in cells} and {cell.data_type for cell in cells} == {"s"}


def run_export(*arguments):
    return CliRunner().invoke(
        app, ["export", *map(str, arguments), "--workbook-samples", "1"], catch_exceptions=False
    )


def test_nothing_is_overwritten_unasked(model, tmp_path):
    model.save(tmp_path / "ridge")
    (tmp_path / "predict.R").write_text("mine")
    with pytest.raises(InputError, match=r"holds predict\.R already"):
        run_export(tmp_path / "ridge", "-o", tmp_path)
    assert (tmp_path / "predict.R").read_text() == "mine" and not (tmp_path / "model.xlsx").exists()
    with pytest.raises(InputError, match="within a saved model"):
        run_export(tmp_path / "ridge", "-o", tmp_path / "ridge" / "export", "--force")
    assert "model.xlsx" in run_export(tmp_path / "ridge", "-o", tmp_path, "--force").output
    assert "predict_samples" in (tmp_path / "predict.R").read_text()


def test_a_network_is_refused_with_the_linear_bundle_beside_it(tmp_path):
    with pytest.raises(InputError, match=r"(?s)this is stabnet.*priortab export \S+/joint$"):
        run_export(BUNDLES / "format_2" / "stabnet", "-o", tmp_path)
    with pytest.raises(InputError, match="format 1, whose gene-set units are not linear"):
        load_model(BUNDLES / "format_1" / "joint").export(tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_study_headed_by_another_model_exports_joint(tmp_path):
    counts, sheet = tumours(40, GENES)
    models = ["kernel_ridge", "joint", "ensemble"]
    result = priortab.study(
        counts, sheet[["activity"]], target="activity", models=models, signature="none", **QUICK
    )
    with pytest.warns(UserWarning, match="ensemble is not linear, so joint is exported"):
        result.export(tmp_path, workbook_samples=1)
    assert (tmp_path / "README.txt").read_text().startswith("joint: regression of activity")
    with pytest.raises(InputError, match="this ensemble holds kernel_ridge"):
        result.export(tmp_path / "asked", model="ensemble")


def test_a_workbook_that_would_be_too_large_is_left_out(model, tmp_path, monkeypatch):
    (tmp_path / "model.xlsx").write_text("another model's")
    monkeypatch.setattr(workbook, "MAX_CELLS", 100)
    with pytest.warns(UserWarning, match="there is no workbook"):
        model.export(tmp_path, overwrite=True)
    assert {file.name for file in tmp_path.iterdir()} == {"README.txt", "coefficients.tsv", "predict.R"}


def test_each_model_that_is_called_linear_has_coefficients():
    assert all(hasattr(entry.load(), "coefficients") for entry in MODELS.values() if entry.linear)
