"""A results folder, read as it is needed."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from priortab.data.export import ESCAPED, read_tsv
from priortab.errors import InputError
from priortab.evaluation.comparison import learned_from_features
from priortab.evaluation.metrics import METRICS
from priortab.report.protocol import Protocol

# Columns that hold names, such as `007` or `NA`, in whichever table they appear.
TEXT = (
    *("model", "against", "feature", "gene", "modality", "gene_set", "genes", "library", "treatment"),
    *("reason", "names", "settings", "relation", "source", "version", "licence", "citation"),
)
CHUNK_ROWS = 200_000


def read_table(path: Path) -> pd.DataFrame:
    return read_tsv(path, text=TEXT)


@dataclass(frozen=True, eq=False)
class Experiment:
    name: str
    root: Path  # the results folder
    protocol: Protocol

    @property
    def folder(self) -> Path:
        return self.root / "experiments" / self.name

    def table(self, name: str) -> pd.DataFrame:
        """NAME.tsv, from the experiment's folder."""
        return read_table(self.folder / f"{name}.tsv")

    @cached_property
    def summary(self) -> dict[str, Any]:
        """summary.json, with the cohort's `classes`, `treatments`, `rows`, `samples` and `features`."""
        files = ("summary.json", "cohort/about.json", "cohort/size.json")
        return {key: value for file in files for key, value in _json(self.folder / file).items()}

    @cached_property
    def metrics(self) -> pd.DataFrame:
        return self.table("metrics")

    @cached_property
    def comparison(self) -> pd.DataFrame:
        return self.table("comparison")

    @property
    def metric(self) -> str:
        return self.summary["metric"]

    @property
    def best(self) -> str:
        return self.summary["best"]

    @property
    def too_few(self) -> bool:
        return self.summary["too_little_to_judge"]

    @property
    def is_development(self) -> bool:
        """Whether designs and defaults were chosen on its scores. They were on simulations too."""
        return bool(self.protocol.get("development")) or self.protocol["data"]["reader"] == "simulation"

    @property
    def label(self) -> str:
        """Its name, with a dagger if it is a development experiment."""
        return self.name + " †" * self.is_development

    @property
    def metric_names(self) -> list[str]:
        """The primary metric first."""
        return list(dict.fromkeys([self.metric, *self.metrics["metric"]]))

    def by_split(self, metric: str | None = None, shuffled: bool = False) -> pd.DataFrame:
        """(splits, models) scores, averaged over seeds; with `shuffled`, those of the shuffled controls."""
        table = self.metrics
        rows = table[
            (table["metric"] == (metric or self.metric)) & ((table["prior"] == "shuffled") == shuffled)
        ]
        return rows.groupby(["split", "model"])["value"].mean().unstack()

    def scores(self, metric: str | None = None, shuffled: bool = False) -> pd.Series:
        """Each model's mean over the splits, best first."""
        lower_first = not METRICS[metric or self.metric].higher_is_better
        return self.by_split(metric, shuffled).mean().sort_values(ascending=lower_first, kind="stable")

    @property
    def full_models(self) -> list[str]:
        """Best first, without the points of a learning curve."""
        variants = self.protocol["variants"]
        return [name for name in self.scores().index if variants.get(name, {}).get("train_share", 1) == 1]

    def versus(self, model: str, against: str, metric: str | None = None) -> pd.Series | None:
        """The line of comparison.tsv, if there is one."""
        table = self.comparison
        rows = table[
            (table["model"] == model)
            & (table["against"] == against)
            & (table["metric"] == (metric or self.metric))
        ]
        return rows.iloc[0] if len(rows) else None

    @cached_property
    def against_shuffled(self) -> dict[str, pd.Series]:
        """The line of comparison.tsv for each model that has a shuffled control, best model first."""
        lines = {model: self.versus(model, "shuffled") for model in self.full_models}
        return {model: line for model, line in lines.items() if line is not None}

    def beats(self, model: str, against: str) -> bool:
        line = self.versus(model, against)
        return line is not None and line["verdict"] == "better"

    @property
    def confounding_batches(self) -> list[str]:
        """The batch-like columns that predict the outcome, apart from one whose batches were held out."""
        found = [name for name, is_batch in self.summary["confounders"].items() if is_batch]
        declared = self.protocol["batch"] or ""
        others = [name for name in found if name.casefold() != declared.casefold()]
        if self.protocol["splits"]["method"] == "by_batch":
            return others
        return [declared, *others] if found != others or self.beats("batch_only", "naive") else others

    @cached_property
    def proven(self) -> set[str]:
        """The models whose rankings of features are more than noise."""
        return learned_from_features(self.comparison)

    def predictions(self, model: str) -> pd.DataFrame:
        """One model's held-out rows, for the first seed. The file can hold millions, so it is read in pieces."""
        text = ["model", "sample", "treatment", *["observed", "predicted"] * bool(self.summary["classes"])]
        path, types = self.folder / "predictions.tsv", dict.fromkeys(text, str)
        with pd.read_csv(path, sep="\t", dtype=types, na_filter=False, chunksize=CHUNK_ROWS) as pieces:
            table = pd.concat(
                piece[(piece["model"] == model) & (piece["prior"] != "shuffled") & (piece["seed"] == 0)]
                for piece in pieces
            )
        for name in table.columns.intersection(text):
            table[name] = table[name].str.replace(ESCAPED, "", regex=True)
        return table.reset_index(drop=True)


@dataclass(frozen=True)
class Results:
    root: Path
    experiments: dict[str, Experiment]

    @classmethod
    def load(cls, root: str | Path, names: Iterable[str] | None = None) -> "Results":
        """The named experiments, or all that a report has covered, in the order of their config."""
        root = Path(root)
        if names is None:
            found = sorted(root.glob("experiments/*/protocol.json"))
            names = [path.parent.name for path in found if path.with_name("summary.json").is_file()]
        experiments = [Experiment(name, root, _json(_protocol_file(root, name))) for name in names]
        if not experiments:
            raise InputError(
                f"{root} holds no experiments/NAME/protocol.json; name a results folder whose report has been made"
            )
        experiments.sort(key=lambda experiment: experiment.protocol["position"])
        return cls(root, {experiment.name: experiment for experiment in experiments})

    def named(self, names: Iterable[str]) -> list[Experiment]:
        """Those of the names that were run."""
        return [self.experiments[name] for name in names if name in self.experiments]

    @property
    def all(self) -> list[Experiment]:
        return list(self.experiments.values())

    @property
    def confirming(self) -> list[Experiment]:
        return [experiment for experiment in self.all if not experiment.is_development]


def save_protocols(root: str | Path, protocols: Mapping[str, Protocol]) -> None:
    """With these, a results folder can be read without its config."""
    for name, protocol in protocols.items():
        _protocol_file(Path(root), name).write_text(json.dumps(protocol, indent=1), encoding="utf-8")


def first_held_out(predictions: pd.DataFrame) -> pd.DataFrame:
    """Each row once. Repeated splits hold a sample out many times, which is no new evidence."""
    pairs = predictions.groupby(list(predictions.columns.intersection(["sample", "treatment"])))
    return predictions[predictions["split"] == pairs["split"].transform("min")]


def _protocol_file(root: Path, name: str) -> Path:
    return root / "experiments" / name / "protocol.json"


def _json(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes())
