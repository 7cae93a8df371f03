"""What `priortab check` says of the stages before training."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from priortab.config.masks import GeneSetMask
from priortab.data.cohort import Cohort
from priortab.data.inspection import priors_off
from priortab.data.summaries import losses, outcome
from priortab.errors import InputError, listing
from priortab.evaluation.decisions.baseline import follow_up
from priortab.evaluation.design import FINAL
from priortab.io.account import Account
from priortab.models.settings import Settings
from priortab.priors.gene_sets import read_gmt
from priortab.priors.graph import Graph
from priortab.priors.wiring import fixed_mask
from priortab.stages.inputs import Inputs
from priortab.stages.readings import graph_readings
from priortab.stages.sources import source_path

# Published sources beyond this size take minutes to read.
MAX_GRAPH_BYTES = 20e6


class Checker:
    """Says what it finds as it goes. One dataset's or experiment's error does not hide another's."""

    def __init__(self, settings: Settings, say: Callable[[str], None]) -> None:
        self.settings, self.say = settings, say
        self.errors: list[str] = []
        self.warnings: list[str] = []
        self.inputs = Inputs(settings)

    def check(self) -> None:
        settings = self.settings
        for what, why in settings.missing.items():
            self._warn(f"{what} is left out: {why}")
        if not settings.used_experiments:
            self.errors.append("experiments: there is none; add one, or let `priortab init` write the config")
        for name in settings.used_datasets:
            with self._noting(f"datasets.{name}"):
                is_read = self._is_read(name)
                for experiment in settings.used_experiments:
                    if is_read and settings.experiments[experiment].dataset == name:
                        with self._noting(f"experiments.{experiment}"):
                            self._experiment(experiment)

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
        if absent := [each for each in sources if not Path(source_path(self.settings, each)).exists()]:
            self._warn(
                f"not checked, as {listing(absent)} must be fetched first; `priortab run download` does that"
            )
            return False
        self.inputs.datasets.clear()  # one at a time fits in memory
        dataset = self.inputs.dataset(name)
        self._tell([f"{len(dataset.samples):,} samples, {len(dataset.features):,} features"])
        self._tell(losses(dataset.account))
        return True

    def _experiment(self, name: str) -> None:
        self.say(f"Experiment {name}")
        config = self.settings.experiments[name]
        has_graph = bool(config.graph and self._has_graph(config.graph))
        cohort, account = self.inputs.cohort(name, has_graph)
        self._tell([outcome(config, cohort.table, cohort.classes), *losses(account)])
        if has_graph:
            nodes = Graph.load(self.inputs.graph(str(config.graph))).find_genes(cohort.features["gene"])
            self._tell([f"{(nodes >= 0).sum():,} features have a node in the graph {config.graph}"])
            self._tell(_matched_drugs(account))
        dataset = self.settings.datasets[config.dataset]
        if dataset.reader == "files" and not (dataset.has_genes or config.graph or config.enrichment):
            self._tell([priors_off(dataset.identifiers, self.inputs.dataset(config.dataset).features.index)])
        self._gene_sets(name, cohort)
        paths = [each.path or "" for each in config.references]
        if any(path.startswith("results/") and not Path(path).exists() for path in paths):
            self._warn("the references are not checked, as one is a model that the run has yet to make")
        else:
            for each in self.inputs.references(name, cohort):
                about = each.table().iloc[0]
                self._tell(
                    [f"reference {about['name']}: a {about['kind']}, for {about['features']:,} features"]
                )
        by_repeat = self.inputs.splits(name, cohort)
        tested = [
            len(split.test) for repeat, splits in by_repeat.items() if repeat != FINAL for split in splits
        ]
        self._tell([f"{len(tested):,} splits, with {min(tested):,} test rows or more"])
        self.inputs.check_memory(name, cohort, self.inputs.graphs.get)
        if config.horizon:
            follow_up(cohort.target, config.horizon)
        self.warnings += [finding.text for finding in account.findings]  # `losses` has shown them

    def _has_graph(self, name: str) -> bool:
        """Whether it is quick to assemble, or has been built here."""
        readings = graph_readings(self.settings, name)
        own = {file for reading in readings for file in reading.own_files}
        files = {file for each in readings for part in each.inputs(self.settings).values() for file in part}
        published = [Path(file) for file in files - own]
        if all(map(Path.exists, published)) and sum(f.stat().st_size for f in published) < MAX_GRAPH_BYTES:
            return True
        if ((folder := Path("results/graphs", name)) / "summary.tsv").exists():
            self._tell([f"taking the graph {name} as it was last built, from {folder}"])
            self.inputs.graphs[name] = folder
            return True
        self._warn(
            f"genes and drugs are not checked against the graph {name} until `priortab run graphs` builds it"
        )
        return False

    def _gene_sets(self, experiment: str, cohort: Cohort) -> None:
        """The user's own collections. The built-in ones name genes as the built-in graph does."""
        settings = self.settings
        masks = [settings.masks[each.mask] for each in settings.variants[experiment].values() if each.mask]
        for mask in {mask.gene_sets: mask for mask in masks if isinstance(mask, GeneSetMask)}.values():
            if settings.gene_sets[mask.gene_sets].path:
                library = read_gmt(self.inputs.gene_sets(mask.gene_sets))
                units = fixed_mask(cohort, mask.plain(), library)[1]
                self._tell([f"{len(units):,} of the {len(library):,} sets of {mask.gene_sets} fit the mask"])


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
