"""What a report is written from: each experiment's settings and tables, wherever those are kept."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from priortab.analysis.genes.table import leading_genes
from priortab.analysis.importance import TOP
from priortab.config.variants import Variant
from priortab.data.cohort import Cohort, CohortFacts
from priortab.data.features import shown_names
from priortab.evaluation.comparison import learned_from_features
from priortab.evaluation.metrics import METRICS
from priortab.evaluation.significance import MAX_FDR
from priortab.findings import Finding
from priortab.io.account import ProcessingLog
from priortab.report.protocol import Protocol
from priortab.tasks import TASKS, WORDING, Task, Wording


def _cached_table(name: str, index: str | None = None) -> "cached_property[pd.DataFrame]":
    """Make an attribute that reads one of an experiment's tables when it is first used."""
    return cached_property(lambda self: self.table(name).set_index(index) if index else self.table(name))


@dataclass(frozen=True, eq=False)
class Experiment:
    """One experiment's settings and tables.

    summary: as summary.json, with the cohort's `about` and `size`.
    table: gives a table by its name, such as "metrics", "masks/go.account" or "studies/umap". "features" are the
        cohort's, and "source_features" those of the cohort that a transfer starts from.
    graph_table: gives a graph's "nodes", "edges", "summary", "account" or "embedding_quality".
    predictions: gives one model's held-out rows, for the first seed.
    cohort: gives its rows and its matrix.
    place: where a reader finds a whole table, with {} for its name.
    is_in_memory: whether it is a result of `study`, which has no folder.
    """

    name: str
    protocol: Protocol
    summary: dict[str, Any]
    table: Callable[[str], pd.DataFrame]
    graph_table: Callable[[str, str], pd.DataFrame]
    predictions: Callable[[str], pd.DataFrame]
    cohort: Callable[[], Cohort]
    place: str
    is_in_memory: bool = False

    metrics = _cached_table("metrics")
    comparison = _cached_table("comparison")
    account = _cached_table("account")
    features = _cached_table("features")
    importance = _cached_table("importance")
    pathways = _cached_table("pathways")
    signature = _cached_table("signature")
    intervals = _cached_table("intervals", index="model")
    signal = _cached_table("signal", index="against")
    priors = _cached_table("priors", index="model")

    @property
    def metric(self) -> str:
        return self.summary["metric"]

    @property
    def higher_is_better(self) -> bool:
        return METRICS[self.metric].higher_is_better

    @property
    def best(self) -> str:
        return self.summary["best"]

    @property
    def task(self) -> Task:
        return TASKS[self.protocol["task"]](tuple(self.classes))

    @property
    def wording(self) -> Wording:
        return WORDING[self.protocol["task"]]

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
    def cohorts(self) -> dict[str, CohortFacts]:
        """The `samples`, `features` and `scales` of each cohort, if it joins several."""
        return self.summary.get("cohorts", {})

    @property
    def batch_noun(self) -> str:
        """What `by_batch` holds out."""
        return "cohort" if self.cohorts else "batch"

    @property
    def matrices(self) -> dict[str, dict[str, Any]]:
        """The settings of the user's matrices, by modality."""
        return self.protocol["data"].get("matrices") or {}

    @cached_property
    def findings(self) -> list[Finding]:
        """What the checks found in the cohort and in its references."""
        found = self.references.query("finding != ''").itertuples() if self.protocol["references"] else ()
        of_references = [Finding(row.finding, row.warning, names=[row.name]) for row in found]
        return [*ProcessingLog.from_table(self.account).findings, *of_references]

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
        """The metrics' names, with the primary one first."""
        return list(dict.fromkeys([self.metric, *self.metrics["metric"]]))

    def by_split(self, metric: str | None = None, shuffled: bool = False) -> pd.DataFrame:
        """Return (splits, models) scores, averaged over seeds. `shuffled` selects the shuffled controls."""
        return self._by_split.get((metric or self.metric, shuffled), pd.DataFrame())

    @cached_property
    def _by_split(self) -> dict[Any, pd.DataFrame]:
        groups = self.metrics.groupby(["metric", self.metrics["prior"] == "shuffled"])
        return {key: rows.groupby(["split", "model"])["value"].mean().unstack() for key, rows in groups}

    def scores(self, metric: str | None = None, shuffled: bool = False) -> pd.Series:
        """Return each model's mean over the splits, best first. Held-out batches have random-effects weights."""
        lower_first = not METRICS[metric or self.metric].higher_is_better
        return self.average(self.by_split(metric, shuffled)).sort_values(ascending=lower_first, kind="stable")

    def average(self, by_split: pd.DataFrame) -> pd.Series:
        """Average each column over the splits that have a value, with their weights."""
        if "split_weights" not in self.summary or by_split.empty:
            return by_split.mean()
        weights = pd.Series(self.summary["split_weights"])
        means = by_split.mul(weights, axis=0).sum() / by_split.notna().mul(weights, axis=0).sum()
        return means.clip(by_split.min(), by_split.max())  # rounding must not move a constant

    @cached_property
    def variants(self) -> dict[str, Variant]:
        """The model specs, apart from points of a learning curve and contrasts of priors or references."""
        every = {name: Variant(**keys) for name, keys in self.protocol["variants"].items()}
        return {name: spec for name, spec in every.items() if spec.train_share == 1 and not spec.is_contrast}

    @property
    def kinds(self) -> list[str]:
        """The registered models behind the variants that see the features."""
        kinds = (variant.model for variant in self.variants.values() if variant.sees_features)
        return [kind for kind in dict.fromkeys(kinds) if kind != "naive"]

    @cached_property
    def dropped(self) -> pd.DataFrame:
        """The rows of account.tsv that record what was dropped."""
        return self.account.query("action == 'dropped'")

    @property
    def full_models(self) -> list[str]:
        """The `variants` and any ensemble, best first."""
        partial = self.protocol["variants"].keys() - self.variants.keys()
        return [name for name in self.scores().index if name not in partial]

    def versus(self, model: str, against: str, metric: str | None = None) -> pd.Series | None:
        """Return the row of comparison.tsv for two models, if there is one."""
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
    def prior_gains(self) -> dict[str, pd.Series]:
        """Each model's comparison with no prior, or else with a shuffled one, with priors.tsv's verdict."""
        gains = {}
        for model, control in self.against_shuffled.items():
            plain = self.versus(model, self.priors.loc[model, "without_prior"])
            gains[model] = (control if plain is None else plain).copy()
            gains[model]["verdict"] = self.priors.loc[model, "verdict"]
        return gains

    def is_ahead(self, model: str, against: str) -> bool:
        """Test whether a model's mean score is better than another's, however slightly."""
        gap = self.scores()[model] - self.scores()[against]
        return gap > 1e-9 if self.higher_is_better else gap < -1e-9

    def clearly_predicts(self, model: str) -> bool:
        """Test whether a model's interval excludes naive's score. An error's is wide, so its paired test counts too."""
        if self.higher_is_better:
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
        """Each reference's `name`, `kind`, `samples` and `features`, and any `finding` with its `warning`."""
        names = [entry["name"] for entry in self.protocol["references"]]
        tables = [self.table(f"references/{name}/about").assign(name=name) for name in names]
        table = pd.concat(tables, ignore_index=True).astype({"samples": "Int64"})
        return table.assign(**table.reindex(columns=["finding", "warning"]).astype("string").fillna(""))

    @cached_property
    def genes(self) -> pd.DataFrame:
        """The gene list, with the `name` to show."""
        table = self.table("genes")
        return self._named(table, table["gene"])

    @property
    def has_class_genes(self) -> bool:
        """Whether each gene's `contrast` is one of several classes."""
        return len(self.classes) > 2 and not self.is_screen

    @cached_property
    def leading_genes(self) -> pd.DataFrame:
        """The gene list in the one order of the answer, the table and the heat map."""
        return leading_genes(self.genes, self.has_class_genes)

    @property
    def discoveries(self) -> pd.DataFrame:
        return self.leading_genes[self.leading_genes["fdr"] <= MAX_FDR]

    @cached_property
    def gene_tests(self) -> pd.Series:
        """The gene tests' `design`, `units`, `contrasts` and `halves`."""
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
    nomenclature: str | None = None  # the file of the run's table of genes; by default the one that ships

    def named(self, names: Iterable[str]) -> list[Experiment]:
        """Return the experiments of these names that were run."""
        return [self.experiments[name] for name in names if name in self.experiments]

    @property
    def all(self) -> list[Experiment]:
        return list(self.experiments.values())

    @property
    def confirming(self) -> list[Experiment]:
        return [experiment for experiment in self.all if not experiment.is_development]


def first_held_out(predictions: pd.DataFrame) -> pd.DataFrame:
    """Keep each row's first held-out prediction. Repeated splits hold it out again, which is no new evidence."""
    pairs = predictions.groupby(list(predictions.columns.intersection(["sample", "treatment"])))
    return predictions[predictions["split"] == pairs["split"].transform("min")]


def first_seed(predictions: pd.DataFrame, model: str) -> pd.DataFrame:
    """Select one model's rows of predictions.tsv, without its shuffled control and its later seeds."""
    is_wanted = (predictions["model"] == model) & (predictions["prior"] != "shuffled")
    return predictions[is_wanted & (predictions["seed"] == 0)].reset_index(drop=True)
