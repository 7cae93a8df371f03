"""`priortab.study` gives the numbers that the pipeline gives."""

import json

import pandas as pd
import pytest
import yaml

import priortab
from priortab.data.export import write_tsv


def study(folder, name, **changes):
    """The toy experiment of that name, from the same files."""
    config = yaml.safe_load((folder / "config.yaml").read_text())
    keys = config["experiments"][name] | changes
    dataset = config["datasets"][keys.pop("dataset")]
    own = keys.get("settings", {})
    keys["settings"] = {
        model: config["models"].get(model, {}) | own.get(model, {})
        for model in [*keys["models"], *["stabnet" for key in keys if key == "transfer"]]
        if model != "ensemble"
    }
    sections = {key: config[key] for key in ("nomenclature", "sources", "graphs", "gene_sets")}
    tables = {key: dataset.get(key) for key in ("samples", "responses")}
    return priortab.study(dataset["matrices"], **tables, **sections, **keys, verbose=False)


def assert_same(result, folder, name, scratch):
    made = folder / "results/experiments" / name
    written = {str(file.relative_to(made).with_suffix("")) for file in made.glob("*.tsv")}
    assert written <= result.tables.keys()
    for table in result.tables.keys() - {"features", "source_features"}:
        write_tsv(result.tables[table], scratch / "table.tsv")
        ours, theirs = pd.read_table(scratch / "table.tsv"), pd.read_table(made / f"{table}.tsv")
        ours, theirs = (each.drop(columns="seconds", errors="ignore") for each in (ours, theirs))
        # The pipeline compares the metrics as it wrote them, to six digits.
        pd.testing.assert_frame_equal(ours, theirs, obj=table, rtol=0, atol=1e-4 * (table == "comparison"))
    assert json.loads((made / "summary.json").read_text()).items() <= result.summary.items()


@pytest.mark.parametrize("name", ["level", "survival", "new_drugs", "cell_type"])
def test_the_tables_are_the_pipelines(finished, name, tmp_path, monkeypatch):
    monkeypatch.chdir(finished.path)
    assert_same(study(finished, name), finished, name, tmp_path)


def test_an_ensemble_and_a_transfer_from_it_are_the_pipelines(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(finished.path)
    status = study(finished, "status", bundles=["ensemble", "stabnet"])
    assert_same(status, finished, "status", tmp_path)
    saved = priortab.load_model("results/experiments/status/models/ensemble")
    new = pd.read_csv("others.csv", index_col=0)
    pd.testing.assert_frame_equal(status.predict(new, model="ensemble"), saved.predict(new))

    transferred = study(finished, "transfer", transfer={"source": status}, references={"status": status})
    assert_same(transferred, finished, "transfer", tmp_path)
    assert "Did transfer help?" in transferred.report(tmp_path / "page.html").read_text()
