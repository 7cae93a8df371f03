"""A results folder, as the tables that a report is written from. Each is read when first asked for."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from priortab.data.cohort import Cohort
from priortab.data.export import ESCAPED, TEXT_COLUMNS, read_tsv
from priortab.errors import InputError
from priortab.paths import OUTDATED
from priortab.report.protocol import Protocol
from priortab.report.results import Experiment, Results, first_seed
from priortab.stages.graphs import graph_table

CHUNK_ROWS = 200_000


def load_results(
    root: str | Path, names: Iterable[str] | None = None, sources: pd.DataFrame | None = None
) -> Results:
    """Load the named experiments, or all current ones that a report has covered, in the order of their config."""
    root = Path(root)
    if names is None:
        found = (path.parent for path in sorted(root.glob("experiments/*/protocol.json")))
        names = [
            folder.name
            for folder in found
            if (folder / "summary.json").is_file() and not (folder / OUTDATED).exists()
        ]
    experiments = [_Folder(root / "experiments" / name).experiment() for name in names]
    if not experiments:
        raise InputError(
            f"{root} holds no experiments/NAME/protocol.json; name a results folder whose report has been made"
        )
    experiments.sort(key=lambda experiment: experiment.protocol["position"])
    sources = read_tsv(root / "sources.tsv", TEXT_COLUMNS) if sources is None else sources
    return Results({experiment.name: experiment for experiment in experiments}, sources)


def save_protocols(root: str | Path, protocols: Mapping[str, Protocol]) -> None:
    """Write each experiment's settings, so that a results folder can be read without its config."""
    for name, protocol in protocols.items():
        Path(root, "experiments", name, "protocol.json").write_text(
            json.dumps(protocol, indent=1), encoding="utf-8"
        )


@dataclass(frozen=True)
class _Folder:
    path: Path

    def experiment(self) -> Experiment:
        summary = self._json("summary") | self._json("cohort/about") | self._json("cohort/size")
        name, graphs, read = self.path.name, self.path.parents[1] / "graphs", cache(self.table)
        return Experiment(
            name,
            self._json("protocol"),
            summary,
            lambda table: read(table).copy(),
            lambda graph, table: graph_table(graphs / graph, table),
            self.predictions,
            lambda: Cohort.load(self.path / "cohort"),
            f"experiments/{name}/{{}}.tsv",
        )

    def table(self, name: str) -> pd.DataFrame:
        if name == "source_features":
            return _Folder(self.path.with_name(self._json("protocol")["transfer"]["source"])).table(
                "features"
            )
        if name == "features":
            return pd.read_parquet(self.path / "cohort" / "features.parquet")
        return read_tsv(self.path / f"{name}.tsv", (*TEXT_COLUMNS, "class", "bin", "term", *self._classes))

    def predictions(self, model: str) -> pd.DataFrame:
        """Read one model's predictions in pieces, as the file can hold millions of rows."""
        text = ["model", "sample", "treatment", *self._classes]
        path, types = self.path / "predictions.tsv", dict.fromkeys(text, str)
        with pd.read_csv(path, sep="\t", dtype=types, na_filter=False, chunksize=CHUNK_ROWS) as pieces:
            table = pd.concat(first_seed(piece, model) for piece in pieces)
        for name in table.columns.intersection(text):
            table[name] = table[name].str.replace(ESCAPED, "", regex=True)
        return table.reset_index(drop=True)

    @property
    def _classes(self) -> list[str]:
        """The columns that hold names of classes."""
        return ["observed", "predicted"] if self._json("cohort/about")["classes"] else []

    def _json(self, name: str) -> dict[str, Any]:
        return json.loads((self.path / f"{name}.json").read_bytes())
