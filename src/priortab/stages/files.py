"""Where each result that is no table is kept under results/, and how it is read and written."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from priortab.analysis.insides.subgraph import Subgraph
from priortab.data.arrays import FloatMatrix, load_arrays, save_arrays
from priortab.data.cohort import Cohort
from priortab.data.dataset import Dataset
from priortab.data.export import TEXT_COLUMNS, read_tsv, write_tsv
from priortab.data.genes import GeneTable
from priortab.data.splits import Split, load_splits, save_splits
from priortab.evaluation.fits import Fit, load_fits, save_fits
from priortab.prediction.references import AlignedReference
from priortab.prediction.saved import SavedModel, load_model
from priortab.priors.embedding import Embedding
from priortab.priors.gene_sets import read_gmt
from priortab.priors.graph import Graph
from priortab.stages.values import Stored

EXPERIMENT = "results/experiments/{experiment}"


def table(name: str) -> Stored:
    return Stored(f"{EXPERIMENT}/{name}.tsv", _load_table, write_tsv)


def _arrays(name: str) -> Stored:
    return Stored(f"{EXPERIMENT}/{name}.safetensors", load_arrays, _save_arrays)


def _fits(name: str) -> Stored:
    return Stored(f"{EXPERIMENT}/{name}", _load_fits, save_fits, is_folder=True)


def _bundle(name: str) -> Stored:
    return Stored(f"{EXPERIMENT}/models/{name}", load_model, SavedModel.save, is_folder=True)


def _path_itself(path: Path) -> str:
    """Leave a file for the stage to read."""
    return str(path)


def _load_table(path: Path) -> pd.DataFrame:
    return read_tsv(path, TEXT_COLUMNS)


def _save_arrays(arrays: Mapping[str, FloatMatrix], path: Path) -> None:
    save_arrays(path, arrays)


def _save_splits(splits: list[Split], path: Path) -> None:
    rows = np.concatenate([part for split in splits for part in (split.train, split.validation, split.test)])
    save_splits(splits, rows.max() + 1, path)


def _load_fits(folder: Path) -> list[Fit]:
    return load_fits([folder])


def _load_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _save_json(value: object, path: Path) -> None:
    path.write_text(json.dumps(value, indent=2), encoding="utf-8")


def _load_part(folder: Path) -> list[pd.DataFrame]:
    return [pd.read_parquet(file) for file in sorted(folder.glob("*.parquet"))]


def _save_part(tables: list[pd.DataFrame], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number, part in enumerate(tables):
        part.to_parquet(folder / f"{number}.parquet", index=False)


FILES = {
    # What experiments share. The workflow has a rule for each, and `study` has `SharedInputs`.
    "dataset": Stored("results/datasets/{dataset}.h5ad", Dataset.load),
    "graph": Stored(
        "results/graphs/{graph}", Graph.load, parts=("nodes.parquet", "edges.parquet", "drug_names.parquet")
    ),
    "embedding": Stored("results/graphs/{graph}/embedding.safetensors", Embedding.load),
    "gene_sets": Stored("results/gene_sets/{gene_sets}.gmt", read_gmt),
    "nomenclature": Stored("{path}", GeneTable.read),
    "source": Stored("{path}", _path_itself),
    # What the config names by its path.
    "user_model": Stored("{path}", load_model),
    "user_file": Stored("{path}", _path_itself),
    # What the stages of an experiment make.
    "cohort": Stored(f"{EXPERIMENT}/cohort", Cohort.load, Cohort.save, is_folder=True),
    "splits": Stored(f"{EXPERIMENT}/splits/{{repeat}}.safetensors", load_splits, _save_splits),
    "aligned_graph": _arrays("graphs/{graph}"),
    "mask": _arrays("masks/{mask}"),
    "walks": _arrays("walks/{mask}/{repeat}"),
    "reference": Stored(
        f"{EXPERIMENT}/references/{{reference}}", AlignedReference.load, AlignedReference.save, is_folder=True
    ),
    "fits": _fits("fits/{variant}/{prior}/{part}"),
    "ensemble_fits": _fits("ensemble"),
    "bundle": _bundle("{variant}"),
    "ensemble_bundle": _bundle("ensemble"),
    "signature_bundle": _bundle("signature"),
    "ablation_part": Stored(
        f"{EXPERIMENT}/studies/parts/{{study}}/{{variant}}/{{part}}", _load_part, _save_part, is_folder=True
    ),
    "subgraph": Stored(f"{EXPERIMENT}/subgraph.graphml", str, Subgraph.save),
    "summary": Stored(f"{EXPERIMENT}/summary.json", _load_json, _save_json),
}
