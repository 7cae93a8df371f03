"""The stages before training, run in memory with the code that the rules run."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from priortab.config.masks import GeneSetMask
from priortab.config.settings import Settings
from priortab.data.cohort import Cohort
from priortab.data.dataset import Dataset
from priortab.data.summaries import losses, outcome
from priortab.errors import InputError, listing
from priortab.evaluation.design import FINAL, split_cohort
from priortab.io.account import Account
from priortab.pipeline import datasets, graphs
from priortab.pipeline.sources import source_path
from priortab.priors.assembly import assemble, read_synonyms
from priortab.priors.cohorts import make_cohort
from priortab.priors.gene_sets import unique_names
from priortab.priors.graph import Graph
from priortab.priors.masks import gene_set_mask
from priortab.sources.reading import run_reader

# Published sources beyond this size take minutes to read.
MOST_GRAPH_MEGABYTES = 20


class Rehearsal:
    """Says what it finds as it goes. One dataset's or experiment's error does not hide another's."""

    def __init__(self, settings: Settings, say: Callable[[str], None]) -> None:
        self.settings, self.say = settings, say
        self.errors: list[str] = []
        self.warnings: list[str] = []
        self._graphs: dict[str, Graph | None] = {}

    def play(self) -> None:
        settings = self.settings
        if not settings.used_experiments:
            self.errors.append("experiments: there is none; add one, or let `priortab init` write the config")
        for name in settings.used_datasets:
            with self._noting(f"datasets.{name}"):
                dataset = self._dataset(name)
                for experiment in settings.used_experiments:
                    if dataset and settings.experiments[experiment].dataset == name:
                        with self._noting(f"experiments.{experiment}"):
                            self._experiment(experiment, dataset)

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

    def _dataset(self, name: str) -> Dataset | None:
        self.say(f"Dataset {name}")
        config = self.settings.datasets[name]
        sources = [*config.source_names, *[self.settings.nomenclature] * config.has_genes]
        if absent := [each for each in sources if not Path(source_path(self.settings, each)).exists()]:
            self._warn(
                f"not checked, as {listing(absent)} must be fetched first; `priortab run download` does that"
            )
            return None
        dataset = datasets.dataset_in_memory(self.settings, name)
        self._tell([f"{len(dataset.samples):,} samples, {len(dataset.features):,} features"])
        self._tell(losses(dataset.account))
        return dataset

    def _experiment(self, name: str, dataset: Dataset) -> None:
        self.say(f"Experiment {name}")
        config = self.settings.experiments[name]
        graph = self._graph(config.graph) if config.graph else None
        cohort, account = make_cohort(dataset, config, graph, self.settings.datasets[config.dataset].origin)
        self._tell([outcome(config, cohort.table, cohort.classes), *losses(account)])
        if graph:
            self._tell([f"{len(cohort.features):,} features have a node in the graph {config.graph}"])
            self._tell(_matched_drugs(account))
        self._gene_sets(name, cohort)
        splits = [
            split
            for repeat in range(config.splits.repeats)
            for split in split_cohort(cohort, config.splits, str(repeat))
        ]
        split_cohort(cohort, config.splits, FINAL)
        self._tell(
            [f"{len(splits):,} splits, with {min(len(split.test) for split in splits):,} test rows or more"]
        )
        for column in [name for name, is_batch in cohort.confounders.items() if is_batch]:
            self._warn(f'the outcome cannot be told apart from the batch-like column "{column}"')

    def _graph(self, name: str) -> Graph | None:
        if name not in self._graphs:
            self._graphs[name] = self._assembled(name)
        return self._graphs[name]

    def _assembled(self, name: str) -> Graph | None:
        settings = self.settings
        readings = graphs.graph_readings(settings, name)
        own = {file for reading in readings for file in reading.own_files}
        files = {file for each in readings for part in each.inputs(settings).values() for file in part}
        published = [Path(file) for file in files - own]
        if (
            all(map(Path.exists, published))
            and sum(f.stat().st_size for f in published) < MOST_GRAPH_MEGABYTES * 1e6
        ):
            parts = {each.label: run_reader(each.settings(), **each.inputs(settings)) for each in readings}
            synonyms = read_synonyms(source_path(settings, "drug_synonyms"))
            return assemble(parts, synonyms, settings.graphs[name].node_types)[0]
        folder = Path("results/graphs", name)
        if (folder / "summary.tsv").exists():
            self._tell([f"taking the graph {name} as it was last built, from {folder}"])
            return Graph.load(folder)
        self._warn(
            f"genes and drugs are not checked against the graph {name} until `priortab run graphs` builds it"
        )
        return None

    def _gene_sets(self, experiment: str, cohort: Cohort) -> None:
        """The user's own collections. The built-in ones name genes as the built-in graph does."""
        settings = self.settings
        masks = [settings.masks[each.mask] for each in settings.variants[experiment].values() if each.mask]
        for mask in {mask.gene_sets: mask for mask in masks if isinstance(mask, GeneSetMask)}.values():
            if settings.gene_sets[mask.gene_sets].path:
                reading = graphs.gene_set_reading(settings, mask.gene_sets)
                sets, _ = run_reader(reading.settings(), **reading.inputs(settings))
                genes = {each.name: each.genes for each in unique_names(sets)}
                _, units, _ = gene_set_mask(genes, cohort.genes[1], mask.min_size, mask.max_size)
                self._tell([f"{len(units):,} of the {len(genes):,} sets of {mask.gene_sets} fit the mask"])


def _matched_drugs(account: Account) -> list[str]:
    headings = {
        "mapped": "drugs matched in the graph",
        "kept": "drugs not in the graph, which get learned vectors unless `drug_tables` gives their targets",
    }
    return [
        f"{headings[action]} ({count:,}): {names}"
        for what, action, count, _, names in account.entries
        if what == "drugs"
    ]
