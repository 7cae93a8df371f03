"""The benchmark's tasks, read as any user's files are, and kept as cohorts."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from priortab.config.cohorts import CohortSettings, Translation
from priortab.config.datasets import parse_dataset
from priortab.config.outcomes import CohortConfig
from priortab.data.cohort import Cohort
from priortab.priors.alignment import align_graph
from priortab.priors.cohorts import make_cohort
from priortab.priors.embedding import Embedding
from priortab.priors.gene_sets import read_gmt
from priortab.priors.graph import Graph
from priortab.priors.masks import gene_set_mask
from priortab.sources.cohorts.registry import build_dataset

SUITES = ("cohorts", "confirmation", "classes", "covariates", "gdsc", "pdx")
MANY_CLASSES = {
    "icb_imvigor210_part": ["pdl1_ic"],
    "icb_liu": ["recist"],
    "ovary_gse51088": ["histology"],
    "ovary_gse8842": ["histology"],
    "nafld_gse135251": ["fibrosis_stage"],
    "bladder_gse89": ["stage_t"],
}
COVARIATES = {
    "bladder_gse1827_os": ["invasive", "age"],
    "crc_gse24549_dfs": ["stage"],
    "crc_gse24550_dfs": ["stage"],
    "ovary_gse51088_os": ["stage", "age"],
    "ovary_gse8842_os": ["grade", "age"],
    "breast_vantveer_metastasis": ["age"],
    "icb_liu_os": ["sex"],
    "nafld_gse135251_fibrosis": ["nas"],
}
SCREENS = {
    "gdsc": {
        "breast": "Breast Carcinoma",
        "melanoma": "Melanoma",
        "sclc": "Small Cell Lung Carcinoma",
        "nsclc": "Non-Small Cell Lung Carcinoma",
    },
    "pdx": {name.lower(): name for name in ("BRCA", "CM", "CRC", "NSCLC", "PDAC")},
}
SOURCES = {
    "gdsc1": "gdsc/GDSC1_fitted_dose_response_27Oct23.xlsx",
    "gdsc2": "gdsc/GDSC2_fitted_dose_response_27Oct23.xlsx",
    "gdsc_models": "gdsc/model_list_2024.csv.gz",
    "pdxe": "pdxe/gao2015_supplement.xlsx",
    "brca_metabric": "cbioportal/brca_metabric.tar.gz",
}


@dataclass(frozen=True)
class Task:
    name: str
    study: str  # tasks of one study share samples, so intervals are taken over studies
    family: str  # tasks of one family share an outcome
    dataset: dict[str, Any]
    outcome: dict[str, Any]
    part: str | None = None  # of a screen, the cancer type
    suite: str = "cohorts"


@dataclass(frozen=True)
class Shelf:
    """Where the data, the prior and the benchmark's own files lie."""

    data: Path
    results: Path | None  # a pipeline's results folder, with graphs/core and gene_sets/go.gmt
    cache: Path
    _datasets: dict[str, Any] = field(default_factory=dict)

    def tasks(self, suite: str) -> list[Task]:
        if suite in SCREENS:
            return [self._screen(suite, name, part) for name, part in SCREENS[suite].items()]
        folder = self.data / ("confirmation" if suite == "confirmation" else "benchmark")
        listed = pd.read_csv(folder / "tasks.tsv", sep="\t")
        tasks = {line.task: _listed(folder, line) for line in listed.itertuples()}
        if suite == "covariates":
            return [
                replace(
                    tasks[name], name=f"{name}_covariates", outcome=tasks[name].outcome | {"covariates": own}
                )
                for name, own in COVARIATES.items()
            ]
        if suite == "classes":
            datasets = {task.study: task.dataset for task in tasks.values()}
            member = "data_mrna_illumina_microarray_zscores_ref_diploid_samples.txt"
            datasets["metabric"] = {"reader": "cbioportal", "source": "brca_metabric"}
            datasets["metabric"]["matrices"] = {"expression": {"member": member, "scale": "log"}}
            outcome = {"task": "classification", "min_class_size": 7}
            return [
                Task(f"{study}_{target}", study, target, datasets[study], outcome | {"target": target})
                for study, targets in (MANY_CLASSES | {"metabric": ["CLAUDIN_SUBTYPE"]}).items()
                for target in targets
            ]
        return list(tasks.values())

    def with_earlier(self, suite: str) -> list[Task]:
        """The tasks that those of a suite may learn from. Development never sees the confirmation set."""
        return self.tasks("cohorts") + (self.tasks(suite) if suite == "confirmation" else [])

    def cohort(self, task: Task) -> Cohort:
        return self._by_type(task, own=True) if task.part else self._whole(task.name, task)

    def relatives(self, task: Task) -> dict[str, Cohort]:
        """The other studies of the task's family with its kind of outcome; for a screen, the other cancer types."""
        if task.part:
            return {"other_types": self._by_type(task, own=False)}
        return {other.name: self.cohort(other) for other in self.family(task)}

    def family(self, task: Task) -> list[Task]:
        return [
            other
            for other in self.with_earlier(task.suite)
            if other.family == task.family
            and other.study != task.study
            and other.outcome["task"] == task.outcome["task"]
        ]

    def prior_arrays(self, cohort: Cohort) -> dict[str, Any]:
        """The core graph and the GO mask, as an experiment gets them by default."""
        if self.results is None:
            return {}
        embedding = Embedding.load(self.results / "graphs" / "core" / "embedding.safetensors")
        mask = gene_set_mask(_gene_sets(self.results), cohort.genes[1], 5, 200)[0]
        return align_graph(self.graph, embedding, cohort.genes[1], cohort.drugs) | {"membership": mask}

    @cached_property
    def graph(self) -> Graph | None:
        return Graph.load(self.results / "graphs" / "core") if self.results else None

    @property
    def folder(self) -> Path:
        """A graph decides which genes are kept, so nothing is shared between runs with and without one."""
        return self.cache / ("core" if self.results else "no_prior")

    def _whole(self, name: str, task: Task) -> Cohort:
        folder = self.folder / "cohorts" / name
        if not (folder / "matrix.safetensors").exists():
            if task.study not in self._datasets:
                self._datasets.clear()
                sources = {source: str(self.data / path) for source, path in SOURCES.items()}
                genes = str(self.data / "example" / "hgnc.tsv.gz")
                self._datasets[task.study] = build_dataset(parse_dataset(task.dataset), sources, genes)
            dataset = self._datasets[task.study]
            outcome = CohortConfig(**task.outcome, group="sample")  # these cohorts repeat no patient
            cohort = make_cohort(dataset, outcome, self.graph, name)[0]
            if task.part:
                types = dataset.samples.filter(["cancer_type", "tumour_type"]).iloc[:, 0]
                cohort.table["batch"] = cohort.table["sample"].map(types).astype(str)
            cohort.save(folder)
        return Cohort.load(folder)

    def _by_type(self, task: Task, own: bool) -> Cohort:
        whole = self._whole(task.family, task)
        table = whole.table[(whole.table["batch"] == task.part) == own].reset_index(drop=True)
        used, table["position"] = np.unique(table["position"], return_inverse=True)
        treatments = {name: whole.treatments[name] for name in sorted(set(table["treatment"]))}
        return replace(whole, table=table, matrix=whole.matrix[used], treatments=treatments)

    def _screen(self, suite: str, name: str, part: str) -> Task:
        expression = {"path": str(self.data / "gdsc" / "expression_array_zscored.tsv.gz"), "scale": "log"}
        dataset = {"reader": "gdsc", "expression": expression} if suite == "gdsc" else {"reader": "pdxe"}
        outcome = {"task": "regression", "target": "ln_ic50" if suite == "gdsc" else "best_average_response"}
        return Task(f"{suite}_{name}", f"{suite}_{name}", suite, dataset, outcome, part)


def _listed(folder: Path, line: Any) -> Task:
    matrix = {"path": str(folder / line.cohort / "expression.tsv.gz"), "scale": line.scale}
    dataset = {
        "matrices": {"expression": matrix},
        "samples": {"path": str(folder / line.cohort / "samples.tsv")},
    }
    target = {"time": line.target, "event": line.event} if line.kind == "survival" else line.target
    suite = "confirmation" if folder.name == "confirmation" else "cohorts"
    return Task(
        line.task, line.cohort, line.family, dataset, {"task": line.kind, "target": target}, suite=suite
    )


def cohort_settings(tasks: list[Task]) -> dict[str, CohortSettings]:
    """Return what joining these tasks' cohorts needs to know of each."""
    return {
        task.study: CohortSettings(
            origin=task.study,
            identifiers="hgnc",
            overrides={"target": task.outcome["target"]},
            translation=Translation(),
        )
        for task in tasks
    }


@cache
def _gene_sets(results: Path) -> dict[str, list[str]]:
    return read_gmt(results / "gene_sets" / "go.gmt")
