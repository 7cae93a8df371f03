"""What `priortab check` says of the stages before training."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from priortab.config.masks import GeneSetMask
from priortab.data.inspection import priors_off
from priortab.data.summaries import losses, outcome
from priortab.errors import InputError, listing
from priortab.io.account import ProcessingLog
from priortab.models.settings import Settings
from priortab.priors.graph import Graph
from priortab.stages import inputs
from priortab.stages.plan import Job
from priortab.stages.readings import graph_readings
from priortab.stages.registry import analyses_of, outputs, upstream
from priortab.stages.runner import Runner
from priortab.stages.shared import SharedInputs
from priortab.stages.sources import source_path

# Published sources beyond this size take minutes to read.
MAX_GRAPH_BYTES = 20e6
# An analysis that needs none of these is run, if it has warnings to give.
SLOW_TO_MAKE = ("fits", "embedding", "gene_sets")


class Checker:
    """Says what it finds as it goes. One dataset's or experiment's error does not hide another's."""

    def __init__(self, settings: Settings, say: Callable[[str], None]) -> None:
        self.settings, self.say = settings, say
        self.errors: list[str] = []
        self.warnings: list[str] = []
        self.shared = SharedInputs(settings)

    def check(self) -> None:
        settings = self.settings
        for what, why in settings.missing.items():
            self._warn(f"{what} is left out: {why}")
        if not settings.used_experiments:
            self.errors.append("experiments: there is none; add one, or let `priortab init` write the config")
        read, waiting = (
            set(),
            {name: settings.experiments[name].datasets for name in settings.used_experiments},
        )
        for name in settings.used_datasets:
            with self._noting(f"datasets.{name}"):
                if self._is_read(name):
                    read.add(name)
            for experiment in [
                experiment for experiment, needed in waiting.items() if read.issuperset(needed)
            ]:
                del waiting[experiment]
                with self._noting(f"experiments.{experiment}"):
                    self._experiment(experiment)
            for done in self.shared.datasets.keys() - {
                name for needed in waiting.values() for name in needed
            }:
                del self.shared.datasets[done]  # not all may fit in memory

    @contextmanager
    def _noting(self, key: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.errors.append(f"{key}: {error}")

    def _warn(self, message: str) -> None:
        self.warnings.append(message)
        self.say(f"  Warning: {message}")

    def _tell(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.say(f"  {line}")

    def _is_read(self, name: str) -> bool:
        self.say(f"Dataset {name}")
        config = self.settings.datasets[name]
        sources = (
            [*config.source_names, self.settings.nomenclature] if config.has_genes else config.source_names
        )
        if absent := [source for source in sources if not Path(source_path(self.settings, source)).exists()]:
            self._warn(
                f"not checked, as {listing(absent)} must be fetched first; `priortab run download` does that"
            )
            return False
        dataset = self.shared.dataset(name)
        self._tell([f"{len(dataset.samples):,} samples, {len(dataset.features):,} features"])
        self._tell(losses(dataset.account))
        return True

    def _experiment(self, name: str) -> None:
        self.say(f"Experiment {name}")
        job, runner = Job(self.settings, name), Runner(self.shared)
        config = job.config
        has_graph = bool(config.graph and self._has_graph(config.graph))
        cohort, account = runner.cohort(job, has_graph), runner.cohort_account(job)
        self._tell([outcome(config, cohort.table, cohort.classes), *losses(account)])
        self._tell(
            f"cohort {name}: {facts['samples']:,} samples, {facts['features']:,} of {len(cohort.features):,} features"
            for name, facts in cohort.cohorts.items()
        )
        if has_graph:
            nodes = Graph.load(self.shared.graph(str(config.graph))).find_genes(cohort.features["gene"])
            self._tell([f"{(nodes >= 0).sum():,} features have a node in the graph {config.graph}"])
            self._tell(_matched_drugs(account))
        dataset = job.dataset_config
        if dataset.reader == "files" and not (dataset.has_genes or config.graph or config.enrichment):
            self._tell([priors_off(dataset.identifiers, pd.Index(cohort.features["feature"]))])
        self._gene_sets(job, runner)
        paths = [reference.path or "" for reference in config.references]
        if any(path.startswith("results/") and not Path(path).exists() for path in paths):
            self._warn("the references are not checked, as one is a model that the run has yet to make")
        else:
            self._references(job, runner)
        runner.check_design(job)
        tested = [len(split.test) for split in runner.get(inputs.splits(job))]
        self._tell([f"{len(tested):,} splits, with {min(tested):,} test rows or more"])
        runner.check_memory(job, self.shared.graphs.get)
        for stage in analyses_of(job):
            needed = {file.name for file, _ in upstream(outputs(stage, job), job).values()}
            for text in runner.warnings(stage, job) if needed.isdisjoint(SLOW_TO_MAKE) else ():
                self._warn(text)
        self.warnings += [finding.text for finding in account.findings]  # `losses` has shown them

    def _references(self, job: Job, runner: Runner) -> None:
        for config, file in zip(job.config.references, inputs.references(job), strict=True):
            if not all(Path(source_path(self.settings, name)).exists() for name in config.source_names):
                self._warn(
                    f"the reference {config.name} is not checked; fetch it with `priortab run -- download`"
                )
                continue
            reference = runner.get(file)
            features = reference.table().loc[0, "features"]
            side = f", taken to be higher in {reference.higher_in}" if reference.higher_in else ""
            self._tell([f"reference {config.name}: a {reference.kind}, for {features:,} features{side}"])
            for finding in reference.findings:
                self._warn(finding.text)

    def _has_graph(self, name: str) -> bool:
        """Test whether a graph is quick to assemble, or has been built here."""
        readings = graph_readings(self.settings, name)
        users_files = {file for reading in readings for file in reading.own_files}
        files = {
            file for reading in readings for part in reading.inputs(self.settings).values() for file in part
        }
        published = [Path(file) for file in files - users_files]
        if all(map(Path.exists, published)) and sum(f.stat().st_size for f in published) < MAX_GRAPH_BYTES:
            return True
        if ((folder := Path("results/graphs", name)) / "summary.tsv").exists():
            self._tell([f"taking the graph {name} as it was last built, from {folder}"])
            self.shared.graphs[name] = folder
            return True
        self._warn(
            f"genes and drugs are not checked against the graph {name} until `priortab run graphs` builds it"
        )
        return False

    def _gene_sets(self, job: Job, runner: Runner) -> None:
        """Check the user's own collections. The built-in ones name genes as the built-in graph does."""
        for name in dict.fromkeys(variant.mask for variant in job.variants.values() if variant.mask):
            mask = self.settings.masks[name]
            if isinstance(mask, GeneSetMask) and self.settings.gene_sets[mask.gene_sets].path:
                library = runner.get(job.file("gene_sets", gene_sets=mask.gene_sets))
                units = runner.get(job.table("masks/{mask}", mask=name))
                self._tell([f"{len(units):,} of the {len(library):,} sets of {mask.gene_sets} fit the mask"])


def _matched_drugs(account: ProcessingLog) -> list[str]:
    headings = {
        "mapped": "drugs matched in the graph",
        "kept": "drugs not in the graph, which get learned vectors unless `drug_tables` gives their targets",
    }
    return [
        f"{headings[action]} ({count:,}): {names}"
        for what, action, count, _, names in account.entries
        if what == "drugs"
    ]
