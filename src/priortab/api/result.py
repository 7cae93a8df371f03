"""What a study found."""

import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from textwrap import fill
from typing import Any

import pandas as pd

from priortab.analysis.insides.subgraph import Subgraph
from priortab.data.features import shown_names
from priortab.errors import InputError, suggestion
from priortab.prediction.insides import select_gene, unproven_warning
from priortab.prediction.references import ReferenceCohort
from priortab.prediction.saved import Pathways, SavedModel
from priortab.prediction.scoring import Prediction
from priortab.priors.gene_sets import Library
from priortab.report.blocks import Answer
from priortab.report.protocol import Protocol
from priortab.report.results import Experiment, Results, first_seed
from priortab.stages.graphs import graph_table


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The answers, tables and fitted models of a study. A notebook displays it as a figure and the answers.

    Each of its ``tables`` is also an attribute, such as ``result.genes``, with the name and the columns of the
    pipeline's file.

    Attributes
    ----------
    name : str
        The experiment's name, taken from its target.
    protocol : dict
        Every setting, with the defaults and what was decided from the data filled in.
    summary : dict
        As summary.json, with the cohort's classes and size.
    tables : dict of DataFrame
        By name, each made on first use. Those of the paper's ablations are under ``"studies/NAME"``.
    models : dict of SavedModel
        Each model, fitted on all samples, and ``"signature"``, which takes a table of its few genes alone.
    sources : DataFrame
        The version, licence and citation of each source that was used.

    Examples
    --------
    >>> import numpy as np, pandas as pd, priortab
    >>> rng = np.random.default_rng(0)
    >>> X = pd.DataFrame(rng.normal(size=(80, 30))).add_prefix("x").rename(index="s{}".format)
    >>> y = (X["x0"] + 0.3 * rng.normal(size=80)).rename("level")
    >>> result = priortab.study(X[:60], y[:60], models=["ridge"], verbose=False)
    >>> result.best
    'ridge'
    >>> result.genes.loc[0, ["gene", "direction"]].tolist()
    ['x0', 'higher']
    >>> len(result.predict(X[60:]))
    20
    """

    name: str
    protocol: Protocol
    summary: dict[str, Any]
    tables: Mapping[str, pd.DataFrame]
    models: Mapping[str, SavedModel]
    sources: pd.DataFrame
    _graph_folders: Mapping[str, Mapping[str, Path]]
    _as_reference: ReferenceCohort  # for a later study that takes this one as a reference
    _missing: dict[str, str]  # what a skipped source left out, and why
    _libraries: Mapping[str, Library]  # the gene sets of `enrichment`
    _nomenclature: str | None  # the file of the table of genes, for the report's search box

    @property
    def best(self) -> str:
        """The name of the model, fixed in advance, that the answers are about and that `predict` and `save` use."""
        return self.summary["best"]

    @property
    def scores(self) -> pd.DataFrame:
        """Each model's mean held-out score on each metric, best first."""
        experiment = self._experiment
        return pd.DataFrame({name: experiment.scores(name) for name in experiment.metric_names}).loc[
            experiment.scores().index
        ]

    @cached_property
    def answers(self) -> pd.DataFrame:
        """The report's questions as the index, with a short `answer` and its `explanation`."""
        lines = [(answer.question, answer.short, answer.explanation) for answer in self._answers]
        return pd.DataFrame(lines, columns=["question", "answer", "explanation"]).set_index("question")

    def model(self, name: str | None = None) -> SavedModel:
        """Return one of the fitted models.

        Parameters
        ----------
        name : str, optional
            By default `best`.

        Returns
        -------
        SavedModel
        """
        name = name or self.best
        if name not in self.models:
            raise InputError(
                f'this study kept no model "{name}" (see `models` and `bundles`); {suggestion(name, self.models)}'
            )
        return self.models[name]

    def predict(
        self, matrix: Any, samples: Any = None, *, model: str | None = None, **options: Any
    ) -> pd.DataFrame:
        """Predict new samples, with the normalisation and the guards of `priortab predict`.

        Parameters
        ----------
        matrix, samples, **options
            As for `SavedModel.predict`.
        model : str, optional
            By default `best`.

        Returns
        -------
        DataFrame
            A row for each sample, or each sample and treatment.
        """
        return self.model(model).predict(matrix, samples, **options)

    def explain(
        self, matrix: Any, samples: Any = None, *, model: str | None = None, **options: Any
    ) -> pd.DataFrame:
        """List the genes that moved each new sample's prediction, and by how much.

        Parameters
        ----------
        matrix, samples, **options
            As for `SavedModel.explain`.
        model : str, optional
            By default `best`.

        Returns
        -------
        DataFrame
        """
        return self.model(model).explain(matrix, samples, **options)

    def score_pathways(
        self, matrix: Any, pathways: Pathways | None = None, samples: Any = None, **options: Any
    ) -> pd.DataFrame:
        """Score the activity of gene sets in new samples, on the scale of `pathway_activity`.

        Parameters
        ----------
        matrix, samples, **options
            As for `SavedModel.score_pathways`.
        pathways : str, path or a list of these, optional
            By default the study's own libraries.

        Returns
        -------
        DataFrame
        """
        return self.model().score_pathways(matrix, pathways or self._libraries, samples, **options)

    def evaluate(
        self, matrix: Any, samples: Any = None, *, model: str | None = None, **options: Any
    ) -> Prediction:
        """Predict a labelled cohort, and score the predictions.

        Parameters
        ----------
        matrix, samples, **options
            As for `SavedModel.evaluate`.
        model : str, optional
            By default `best`.

        Returns
        -------
        Prediction
        """
        return self.model(model).evaluate(matrix, samples, **options)

    def neighbours(self, gene: str) -> pd.DataFrame:
        """List a gene's measured neighbours in PLATO's graph, the most attended first.

        Parameters
        ----------
        gene : str

        Returns
        -------
        DataFrame
            Each `neighbour` with its `relation`, and its share of the gene's `attention` on held-out samples. Equal
            shares would be `even_attention`. `plot_neighbours` draws it.
        """
        if "attention" not in self.tables:
            raise InputError(
                "this study has no attention between genes; add plato to `models`, and to any `importance`"
            )
        table = select_gene(self.tables["attention"], gene, shown_names(self.tables["features"]))
        if warning := unproven_warning(table):
            warnings.warn(warning, stacklevel=2)
        return table

    def save_subgraph(self, path: str | os.PathLike[str] = "subgraph.graphml") -> Path:
        """Write the graph around the top genes, with their drugs, as GraphML for Cytoscape.

        Parameters
        ----------
        path : path, default "subgraph.graphml"

        Returns
        -------
        Path
            The file.
        """
        file = Path(path)
        if "subgraph_nodes" not in self.tables:
            raise InputError("this study has no graph; set `graph`")
        if file.suffix.lower() != ".graphml":
            raise InputError(f"{file} is no name for a GraphML file; end it with .graphml")
        file.parent.mkdir(parents=True, exist_ok=True)
        Subgraph(self.tables["subgraph_nodes"], self.tables["subgraph_edges"]).save(file)
        return file

    def save(self, folder: str | os.PathLike[str], model: str | None = None) -> Path:
        """Write a model as a bundle, which `load_model` and `priortab predict` open.

        Parameters
        ----------
        folder : path
            A new or empty folder, or an earlier bundle, which is replaced.
        model : str, optional
            By default `best`.

        Returns
        -------
        Path
            The folder.
        """
        self.model(model).save(Path(folder))
        return Path(folder)

    def export(
        self,
        folder: str | os.PathLike[str],
        model: str | None = None,
        *,
        workbook_samples: int | None = None,
        overwrite: bool = False,
    ) -> Path:
        """Write a linear model as a table of coefficients, a workbook with live formulas, and a script in base R.

        Parameters
        ----------
        folder, workbook_samples, overwrite
            As for `SavedModel.export`.
        model : str, optional
            By default `best` if that is linear. Otherwise `joint`, another linear model or the signature, with a
            warning that says which.

        Returns
        -------
        Path
            The folder.
        """
        from priortab.report.sections.usage import linear_model

        name = model or linear_model(self._experiment) or self.best
        path = self.model(name).export(Path(folder), workbook_samples=workbook_samples, overwrite=overwrite)
        if not model and name != self.best:
            text = f"{self.best} is not linear, so {name} is exported; compare with `predict(..., model={name!r})`"
            warnings.warn(text, stacklevel=2)
        return path

    def supplement(
        self, path: str | os.PathLike[str] = "supplement.xlsx", *, overwrite: bool = False
    ) -> Path:
        """Write the main tables and the methods as one workbook, for a paper's supplement.

        Parameters
        ----------
        path : path, default "supplement.xlsx"
        overwrite : bool, default False
            Whether to replace an existing file.

        Returns
        -------
        Path
            The workbook.
        """
        from priortab.report.supplement import write_supplement

        file = Path(path)
        if file.suffix.lower() != ".xlsx" or file.is_dir():
            raise InputError(f"{file} is no name for a workbook; name a file that ends with .xlsx")
        if file.exists() and not overwrite:
            raise InputError(f"{file} exists already; name another file, or pass overwrite=True")
        write_supplement(Results({self.name: self._experiment}, self.sources, self._missing), file)
        return file

    def report(self, path: str | os.PathLike[str] = "report.html") -> Path:
        """Write the report: one page that needs no other file and no network.

        Parameters
        ----------
        path : path, default "report.html"

        Returns
        -------
        Path
            The page.
        """
        from priortab.report.page import write_report

        page = Path(path)
        if page.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"{page} is no name for a page; end it with .html")
        page.parent.mkdir(parents=True, exist_ok=True)
        write_report(
            Results({self.name: self._experiment}, self.sources, self._missing, self._nomenclature), page
        )
        return page

    def __getattr__(self, name: str) -> pd.DataFrame:
        if hasattr(type(self), name):  # a property failed, and Python has discarded its error
            return object.__getattribute__(self, name)
        if name not in vars(self).get("tables", ()):
            if name.startswith("signature"):
                raise AttributeError("this study has no signature: it is of a screen, or `signature` is none")
            if name in ("pathways", "pathway_activity"):
                raise AttributeError(
                    'this study has no gene sets; give `enrichment`, such as "hallmark" or a GMT file'
                )
            raise AttributeError(f"Result has no attribute or table {name!r}")
        return self.tables[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *filter(str.isidentifier, self.tables)]

    def __repr__(self) -> str:
        lines = [
            f"{question} {answer}.\n{fill(text, 100, initial_indent='  ', subsequent_indent='  ')}"
            for question, answer, text in self.answers.itertuples()
        ]
        return "\n".join([fill(self._headline, 100), "", *lines])

    def _repr_html_(self) -> str:
        from priortab.report.notebook import notebook_html

        return notebook_html(self._experiment, self._headline, self._answers)

    @cached_property
    def _answers(self) -> list[Answer]:
        from priortab.report.answers import answers

        return answers(self._experiment)

    @property
    def _headline(self) -> str:
        from priortab.report import signal, words

        experiment = self._experiment
        return f"{signal.headline(experiment)} {words.positive_class(experiment)}".strip()

    @property
    def _experiment(self) -> Experiment:
        return Experiment(
            self.name,
            self.protocol,
            self.summary,
            lambda name: self.tables[name].copy(),
            lambda graph, table: graph_table(self._graph_folders[graph][table], table),
            lambda model: first_seed(self.tables["predictions"], model),
            lambda: self._as_reference.cohort,
            "the result's table `{}`",
            is_in_memory=True,
        )
