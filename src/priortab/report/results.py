"""What a report is written from: each experiment's settings and tables, wherever those are kept."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from priortab.analysis.importance import TOP
from priortab.analysis.significance import MAX_FDR
from priortab.config.variants import Variant
from priortab.data.features import shown_names
from priortab.evaluation.comparison import learned_from_features
from priortab.evaluation.metrics import METRICS
from priortab.findings import Finding
from priortab.io.account import Account
from priortab.report.protocol import Protocol


@dataclass(frozen=True, eq=False)
class Experiment:
    """
    summary: as summary.json, with the cohort's `about` and `size`.
    table: gives a table by its name, such as "metrics", "masks/go.account" or "studies/umap". "features" are the
        cohort's, and "source_features" those of the cohort that a transfer starts from.
    graph_table: gives a graph's "nodes", "edges", "summary", "account" or "embedding_quality".
    predictions: gives one model's held-out rows, for the first seed.
    place: where a reader finds a whole table, with {} for its name.
    is_in_memory: whether it is a result of `study`, which has no folder.
    """

    name: str
    protocol: Protocol
    summary: dict[str, Any]
    table: Callable[[str], pd.DataFrame]
    graph_table: Callable[[str, str], pd.DataFrame]
    predictions: Callable[[str], pd.DataFrame]
    place: str
    is_in_memory: bool = False

    @cached_property
    def metrics(self) -> pd.DataFrame:
        return self.table("metrics")

    @cached_property
    def comparison(self) -> pd.DataFrame:
        return self.table("comparison")

    @cached_property
    def account(self) -> pd.DataFrame:
        return self.table("account")

    @cached_property
    def features(self) -> pd.DataFrame:
        return self.table("features")

    @cached_property
    def importance(self) -> pd.DataFrame:
        return self.table("importance")

    @cached_property
    def signature(self) -> pd.DataFrame:
        return self.table("signature")

    @property
    def metric(self) -> str:
        return self.summary["metric"]

    @property
    def best(self) -> str:
        return self.summary["best"]

    @property
    def task(self) -> str:
        return self.protocol["task"]

    @property
    def classes(self) -> list[str]:
        return self.summary["classes"]

    @property
    def is_screen(self) -> bool:
        return bool(self.summary["treatments"])

    @property
    def holds_out_batches(self) -> bool:
        return self.protocol["splits"]["method"] == "by_batch"

    @property
    def matrices(self) -> dict[str, dict[str, Any]]:
        """The settings of the user's matrices, by modality."""
        return self.protocol["data"].get("matrices") or {}

    @cached_property
    def findings(self) -> list[Finding]:
        return Account.from_table(self.account).findings

    def best_rows(self, name: str) -> pd.DataFrame:
        """Return the headline model's rows of a table."""
        table = self.table(name)
        return table[table["model"] == self.best]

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
        return f"{self.name} †" if self.is_development else self.name

    @property
    def metric_names(self) -> list[str]:
        """The primary metric first."""
        return list(dict.fromkeys([self.metric, *self.metrics["metric"]]))

    def by_split(self, metric: str | None = None, shuffled: bool = False) -> pd.DataFrame:
        """(splits, models) scores, averaged over seeds; with `shuffled`, those of the shuffled controls."""
        return self._by_split.get((metric or self.metric, shuffled), pd.DataFrame())

    @cached_property
    def _by_split(self) -> dict[Any, pd.DataFrame]:
        groups = self.metrics.groupby(["metric", self.metrics["prior"] == "shuffled"])
        return {key: rows.groupby(["split", "model"])["value"].mean().unstack() for key, rows in groups}

    def scores(self, metric: str | None = None, shuffled: bool = False) -> pd.Series:
        """Each model's mean over the splits, best first."""
        lower_first = not METRICS[metric or self.metric].higher_is_better
        return self.by_split(metric, shuffled).mean().sort_values(ascending=lower_first, kind="stable")

    @cached_property
    def variants(self) -> dict[str, Variant]:
        """Without the points of a learning curve, and the contrasts of priors and references."""
        every = {name: Variant(**each) for name, each in self.protocol["variants"].items()}
        return {name: each for name, each in every.items() if each.train_share == 1 and not each.is_contrast}

    @property
    def kinds(self) -> list[str]:
        """The registered models behind the variants that see the features."""
        kinds = (each.model for each in self.variants.values() if each.sees_features)
        return [kind for kind in dict.fromkeys(kinds) if kind != "naive"]

    @cached_property
    def dropped(self) -> pd.DataFrame:
        """Those lines of account.tsv."""
        return self.account.query("action == 'dropped'")

    @property
    def full_models(self) -> list[str]:
        """The `variants` and any ensemble, best first."""
        partial = self.protocol["variants"].keys() - self.variants.keys()
        return [name for name in self.scores().index if name not in partial]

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

    @cached_property
    def intervals(self) -> pd.DataFrame:
        return self.table("intervals").set_index("model")

    @cached_property
    def signal(self) -> pd.DataFrame:
        return self.table("signal").set_index("against")

    @cached_property
    def priors(self) -> pd.DataFrame:
        return self.table("priors").set_index("model")

    @cached_property
    def prior_gains(self) -> dict[str, pd.Series]:
        """As `against_shuffled`, but against no prior where there is such a fit, and with priors.tsv's verdict."""
        gains = {}
        for model, control in self.against_shuffled.items():
            plain = self.versus(model, self.priors.loc[model, "without_prior"])
            gains[model] = (control if plain is None else plain).copy()
            gains[model]["verdict"] = self.priors.loc[model, "verdict"]
        return gains

    def is_ahead(self, model: str, against: str) -> bool:
        """By its mean score, however slightly."""
        gap = self.scores()[model] - self.scores()[against]
        return gap > 1e-9 if METRICS[self.metric].higher_is_better else gap < -1e-9

    def clearly_predicts(self, model: str) -> bool:
        """Whether its interval leaves out naive's score. An error's is wide for any model, so there pairs count too."""
        if METRICS[self.metric].higher_is_better:
            return bool(self.intervals.loc[model, "low"] > self.scores()["naive"])
        return self.beats(model, "naive") or bool(self.intervals.loc[model, "high"] < self.scores()["naive"])

    def beats(self, model: str, against: str) -> bool:
        line = self.versus(model, against)
        return line is not None and line["verdict"] == "better"

    @property
    def confounding_batches(self) -> list[str]:
        """The batch-like columns that predict the outcome, apart from one whose batches were held out."""
        found = [name for name, is_batch in self.summary["confounders"].items() if is_batch]
        declared = self.protocol["batch"] or ""
        others = [name for name in found if name.casefold() != declared.casefold()]
        if self.holds_out_batches:
            return others
        return [declared, *others] if found != others or self.beats("batch_only", "naive") else others

    @property
    def referencing_model(self) -> str | None:
        """The first model that learns from the references, if there are any."""
        variants = self.protocol["variants"]
        return next((name for name in variants if f"{name}_references_alone" in variants), None)

    @cached_property
    def references(self) -> pd.DataFrame:
        """A line for each: `name`, `kind`, `samples` and `features`."""
        names = [each["name"] for each in self.protocol["references"]]
        tables = [self.table(f"references/{name}/about").assign(name=name) for name in names]
        return pd.concat(tables, ignore_index=True).astype({"samples": "Int64"})

    @cached_property
    def genes(self) -> pd.DataFrame:
        """As genes.tsv, with the `name` to show."""
        table = self.table("genes")
        return self._named(table, table["gene"])

    @property
    def discoveries(self) -> pd.DataFrame:
        return self.genes[self.genes["fdr"] <= MAX_FDR]

    @cached_property
    def gene_tests(self) -> pd.Series:
        """`design`, `units`, `contrasts` and `halves`."""
        return self.table("gene_tests").iloc[0]

    @cached_property
    def has_modalities(self) -> bool:
        return self.features["modality"].nunique() > 1

    @property
    def has_signature(self) -> bool:
        return self.protocol["signature"] != "none"

    def _named(self, table: pd.DataFrame, names: pd.Series) -> pd.DataFrame:
        return table.assign(name=names + " (" + table["modality"] + ")" if self.has_modalities else names)

    @cached_property
    def rankings(self) -> dict[str, pd.DataFrame]:
        """Each ranked model's top features that exceed their null, the best-scoring model first."""
        table = self.importance
        top = table[(table["rank"] <= TOP) & (table["excess"] > 0)]
        by_model = self._named(top, shown_names(top)).groupby("model")
        return {model: by_model.get_group(model) for model in self.scores().index if model in by_model.groups}

    @cached_property
    def proven(self) -> set[str]:
        """The models whose rankings of features are more than noise."""
        return learned_from_features(self.comparison)


@dataclass(frozen=True)
class Results:
    experiments: dict[str, Experiment]
    sources: pd.DataFrame  # as sources.tsv
    missing: Mapping[str, str] = field(default_factory=dict)  # what the run was asked for and lacks, and why

    def named(self, names: Iterable[str]) -> list[Experiment]:
        """Those of the names that were run."""
        return [self.experiments[name] for name in names if name in self.experiments]

    @property
    def all(self) -> list[Experiment]:
        return list(self.experiments.values())

    @property
    def confirming(self) -> list[Experiment]:
        return [experiment for experiment in self.all if not experiment.is_development]


def first_held_out(predictions: pd.DataFrame) -> pd.DataFrame:
    """Each row once. Repeated splits hold a sample out many times, which is no new evidence."""
    pairs = predictions.groupby(list(predictions.columns.intersection(["sample", "treatment"])))
    return predictions[predictions["split"] == pairs["split"].transform("min")]


def first_seed(predictions: pd.DataFrame, model: str) -> pd.DataFrame:
    """One model's rows of predictions.tsv, without its shuffled control and its later seeds."""
    own = (predictions["model"] == model) & (predictions["prior"] != "shuffled")
    return predictions[own & (predictions["seed"] == 0)].reset_index(drop=True)
