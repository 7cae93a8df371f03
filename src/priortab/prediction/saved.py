"""A bundle, opened for prediction."""

import json
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import pandas as pd
from safetensors import SafetensorError

from priortab.config.predictions import NewFiles
from priortab.config.section import validated
from priortab.errors import InputError, suggestion
from priortab.evaluation.decisions.rule import Rule
from priortab.findings import Finding
from priortab.io.frames import InMemory
from priortab.models.bundle import Bundle
from priortab.models.storage import OUTDATED, damaged, writing
from priortab.prediction import insides
from priortab.prediction.cohort import name_inputs, read_cohort
from priortab.prediction.pathways import read_libraries
from priortab.prediction.pooled import as_model_needs
from priortab.prediction.rows import NewRows
from priortab.prediction.scoring import NO_BASELINE, Prediction, score_cohort
from priortab.prediction.training import TrainingMetadata

if TYPE_CHECKING:
    from anndata import AnnData


Table: TypeAlias = "pd.DataFrame | pd.Series | str | Path"
Matrices: TypeAlias = "pd.DataFrame | AnnData | str | Path | Mapping[str, Any]"
Pathways: TypeAlias = str | Path | Iterable[str | Path]
RULE = "decisions.json"


@dataclass(frozen=True, repr=False)
class SavedModel:
    """A fitted model, with all that scoring a new cohort takes. `load_model` opens one from its folder.

    Parameters
    ----------
    bundle : Bundle
        The fitted members, their features and their treatments.
    training : TrainingMetadata
        How the training cohort was measured and normalised, and the fingerprints of its samples.
    outdated : str, optional
        Why the model no longer matches its experiment. Every prediction then warns of it.
    rule : Rule, optional
        Its cut-offs, baseline hazard and treatments' potency. Format 1 has none.

    Examples
    --------
    >>> model = load_model(folder)
    >>> model.predict(counts[:2])[["sample", "coverage", "in_training"]]
      sample  coverage in_training
    0     N0       1.0          no
    1     N1       1.0          no
    """

    bundle: Bundle
    training: TrainingMetadata
    outdated: str | None = None
    rule: Rule = field(default_factory=Rule)

    @classmethod
    def join(cls, models: Iterable["SavedModel"], weights: Mapping[str, float]) -> "SavedModel":
        """Make an ensemble, whose scores are the weighted sum of its members'.

        It keeps cut-offs that all members share, such as the default. Learned ones and baseline hazards do not fit
        its scores, so it then calls the likeliest class, and gives no probability of survival.

        Parameters
        ----------
        models : iterable of SavedModel
            Fitted on the same cohort.
        weights : mapping of str to float
            By the members' names. Values, logits or log hazards are summed, so the weights should add up to 1.

        Returns
        -------
        SavedModel

        Examples
        --------
        >>> list(SavedModel.join([load_model(folder)], {"ridge": 1.0}).bundle.members)
        ['ridge']
        """
        first, *others = models = list(models)
        if not all(first.bundle.takes_the_inputs_of(other.bundle) for other in others):
            raise InputError("only models with the same features, treatments and task can be joined")
        available = {name: member for model in models for name, member in model.bundle.members.items()}
        if unknown := [name for name in weights if name not in available]:
            raise InputError(
                f'no model to join is called "{unknown[0]}"; {suggestion(unknown[0], available)}'
            )
        members = {name: replace(available[name], weight=float(weight)) for name, weight in weights.items()}
        training = first.training.remembering(*(other.training for other in others))
        outdated = next((model.outdated for model in models if model.outdated), None)
        is_shared = all(other.rule.cutoffs == first.rule.cutoffs for other in others)
        rule = Rule(first.rule.cutoffs if is_shared else None, potency=first.rule.potency)
        return cls(replace(first.bundle, members=members), training, outdated, rule)

    def save(self, folder: str | Path) -> None:
        """Write the model as a bundle, whole or not at all. Only an empty folder or a bundle is replaced.

        Parameters
        ----------
        folder : str or Path

        Raises
        ------
        InputError
            If the folder holds anything else, or cannot be written.

        Examples
        --------
        >>> load_model(folder).save("copy")
        >>> list(load_model("copy").bundle.members)
        ['ridge']
        """
        with writing(folder) as new:
            self.bundle.write(new)
            self.training.write(new)
            (new / RULE).write_text(json.dumps(asdict(self.rule), indent=2), encoding="utf-8")
            if self.outdated:
                (new / OUTDATED).write_text(self.outdated, encoding="utf-8")

    def export(
        self, folder: str | Path, *, workbook_samples: int | None = None, overwrite: bool = False
    ) -> Path:
        """Write a linear model as a table of coefficients, a workbook with live formulas, and a script in base R.

        Parameters
        ----------
        folder : str or Path
            It gets `coefficients.tsv`, `model.xlsx`, `predict.R` and `README.txt`.
        workbook_samples : int, optional
            How many samples the workbook holds. By default 3 to 100, the fewer the more features there are.
        overwrite : bool, default False
            Whether to replace those files.

        Returns
        -------
        Path
            The folder.

        Raises
        ------
        InputError
            If the model is not linear, or one of the files exists.

        Examples
        --------
        >>> (load_model(folder).export("exported", workbook_samples=2) / "predict.R").is_file()
        True
        """
        from priortab.prediction.export.folder import export_model

        export_model(self, Path(folder), workbook_samples, overwrite)
        return Path(folder)

    def __repr__(self) -> str:
        config = self.training.config
        return (
            f"{'OUTDATED ' if self.outdated else ''}{' + '.join(self.bundle.members)} "
            f"of experiment {config.experiment}: {self.bundle.task.name} of "
            f"{config.target_columns[0]}, trained on {self.training.samples:,} samples"
        )

    def predict(self, matrix: Matrices, samples: "Table | None" = None, **options: Any) -> pd.DataFrame:
        """Predict a new cohort, and return the table that `priortab predict` writes.

        Parameters
        ----------
        matrix, samples, **options
            As for `evaluate`.

        Returns
        -------
        DataFrame
            As `Prediction.predictions`.

        Examples
        --------
        >>> load_model(folder).predict(counts)["probability_responder"].shape
        (60,)
        """
        options.update(resamples=1)  # the intervals are not returned
        return self.evaluate(matrix, samples, **options).predictions

    def explain(
        self,
        matrix: Matrices,
        samples: "Table | None" = None,
        *,
        by: Literal["genes", "pathways"] = "genes",
        **options: Any,
    ) -> pd.DataFrame:
        """Find the genes that moved each sample's prediction, and by how much.

        Parameters
        ----------
        matrix, samples, **options
            As for `evaluate`.
        by : {"genes", "pathways"}, default "genes"
            "pathways" splits the same totals among sTabNet's gene sets.

        Returns
        -------
        DataFrame
            For each prediction, the `contribution` of its top genes, of all others, of each covariate and of the
            baseline. They add up to its value, risk or log odds.

        Examples
        --------
        >>> load_model(folder).explain(counts[:1], top_genes=2)["kind"].tolist()
        ['feature', 'feature', 'other features', 'baseline']
        """
        if by not in ("genes", "pathways"):
            raise InputError(f'by: "{by}" is unknown; {suggestion(str(by), ("genes", "pathways"))}')
        options.update(resamples=1, explain=True)
        prediction = self.evaluate(matrix, samples, **options)
        table = prediction.explanations if by == "genes" else prediction.pathway_explanations
        if table is None:
            raise InputError(
                f"{' + '.join(self.bundle.members)} has no named pathway units; take stabnet with a mask of gene "
                "sets, and run its experiment again if an older priortab saved it"
            )
        return table

    def transform(self, matrix: Matrices, samples: "Table | None" = None, **options: Any) -> pd.DataFrame:
        """Embed samples in a network's last hidden layer, with the normalisation and the guards of `predict`.

        Parameters
        ----------
        matrix, samples, **options
            As for `evaluate`.

        Returns
        -------
        DataFrame
            A row for each sample, and columns such as `plato_0`, for each network of an ensemble. Covariates are set
            to the training average, and a screen's treatments are averaged.

        Raises
        ------
        InputError
            If the model is no network, and holds none.
        """
        insides.embedding_members(self.bundle)
        return insides.embed_cohort(self._rows(matrix, samples, **options))

    def neighbours(
        self, gene: str, matrix: "Matrices | None" = None, samples: "Table | None" = None, **options: Any
    ) -> pd.DataFrame:
        """List a gene's measured neighbours in PLATO's graph, with their relations and attention.

        Parameters
        ----------
        gene : str
        matrix, samples, **options
            As for `evaluate`, to get each of these samples' attention. By default, the training samples' mean.

        Returns
        -------
        DataFrame
            As `Result.neighbours`. `plot_neighbours` draws it.
        """
        table = insides.saved_neighbours(self.bundle, gene)
        if matrix is None:
            return table
        return insides.neighbours_by_sample(self._rows(matrix, samples, **options), table)

    def _rows(
        self,
        matrix: Matrices,
        samples: "Table | None",
        scale: str | Mapping[str, str] | None = None,
        **options: Any,
    ) -> NewRows:
        """Read, align and check a new cohort, and warn of what the checks found."""
        entry, in_memory = name_inputs(matrix, samples, None, scale, next(iter(self.training.platforms)))
        files = validated(NewFiles, options | entry)
        cohort = read_cohort(files, in_memory, self.bundle, self.training)
        rows = NewRows.of(
            cohort, self.bundle, self.training, as_model_needs(files, cohort, self.bundle, self.training)
        )
        for finding in cohort.account.findings:
            if finding.kind != "in_training":  # an embedding is no test of the model
                warnings.warn(finding.text, stacklevel=3)
        if any(modality.is_standardised for modality in rows.modalities):
            text = "the samples were standardised or ranked, so compare these values only within this cohort"
            warnings.warn(text, stacklevel=3)
        return rows

    def score_pathways(
        self, matrix: Matrices, pathways: Pathways, samples: "Table | None" = None, **options: Any
    ) -> pd.DataFrame:
        """Score the activity of gene sets in each new sample, as `pathway_activity` does for the training samples.

        Parameters
        ----------
        matrix, pathways, samples, **options
            As for `evaluate`.

        Returns
        -------
        DataFrame
            A row for each set: its `library`, its `gene_set`, and its ssGSEA score in each sample's column.

        Examples
        --------
        >>> _ = Path("mine.gmt").write_text("\\t".join(["first", "ten genes", *counts.columns[:10]]))
        >>> load_model(folder).score_pathways(counts[:1], "mine.gmt").columns.tolist()
        ['library', 'gene_set', 'N0']
        """
        options.update(resamples=1)
        table = self.evaluate(matrix, samples, pathways=pathways, **options).pathway_activity
        if table is None:
            raise InputError('pathways: name the gene sets to score, such as "hallmark" or a GMT file')
        return table

    def evaluate(
        self,
        matrix: Matrices,
        samples: "Table | None" = None,
        *,
        responses: "Table | None" = None,
        scale: str | Mapping[str, str] | None = None,
        pathways: Pathways = (),
        **options: Any,
    ) -> Prediction:
        """Predict a new cohort and, where there are labels, judge the predictions.

        Parameters
        ----------
        matrix : DataFrame, AnnData or path, or a mapping of these by modality
            Samples in rows and features in columns, not normalised.
        samples : DataFrame, Series or path, optional
            Covariates, labels and groups, with the sample IDs in the index or a column.
        responses : DataFrame or path, optional
            A screen's observed outcomes, long or wide.
        scale : str, or a mapping by modality, optional
            The matrix's scale. Without it, the values must look like the training matrix's.
        standardise : bool, default False
            For another platform: standardise each feature within this cohort, of at least 20 samples. Calls,
            probabilities and values then need `prevalence`, `mean_outcome` or a few labelled samples.
        ranks : bool, default False
            For one or more samples from another platform: score each alone, by the ranks of its own values.
            `score` then orders that platform's samples, and all else needs a few labelled ones.
        prevalence : float, dict by class, or "training", optional
            With `standardise`: this cohort's share of the positive class, of each class, or with the event by the
            horizon. "training" states that the case mix is like training's.
        mean_outcome : float, optional
            With `standardise`, for regression: this cohort's mean outcome, logged if the target was.
        absent_features : {"missing", "zero"}, default "missing"
            What a feature is that the matrix lacks. Use "zero" for a table that lists only what was found.
        across_species : bool, default False
            Score mice with a model of humans, or the reverse, by one-to-one orthologues.
        min_coverage : float, default 0.8
            The least share of what the model relies on that must have real values.
        tolerance : float, default 1.75
            How many times further from the training means than the training samples the cohort may lie.
        panel : str, optional
            For a MAF file: a file of the genes that were sequenced, or "training".
        target : str, or a dict of `time` and `event`, optional
            Where the labels are, if not in the columns named in training.
        resamples : int, default 500
            For the bootstrap intervals.
        horizon : float, optional
            For survival: give the probability of surviving to this time. By default, the experiment's.
        explain : bool, default False
            Whether to say which genes moved each prediction, and by how much.
        top_genes : int, default 10
            How many genes an explanation names.
        pathways : str, path or a list of these, optional
            Gene sets to score in each sample: GMT files, or built-in collections such as "hallmark".
        accept : list of str, optional
            Kinds of finding that do not stop the scoring, as the message names them.

        Returns
        -------
        Prediction

        Raises
        ------
        InputError
            If the cohort lacks what the model relies on, or is on another scale or platform.

        Examples
        --------
        >>> scores = load_model(folder).evaluate(counts, samples).scores
        >>> scores["metric"].tolist()[:3]
        ['auroc', 'auprc', 'accuracy']
        """
        entry, in_memory = name_inputs(matrix, samples, responses, scale, next(iter(self.training.platforms)))
        if isinstance(pathways, Mapping):  # a study's libraries, which it has read already
            in_memory = {**in_memory, **pathways}
        listed = [pathways] if isinstance(pathways, str | Path) else pathways
        entry["pathways"] = [str(sets) for sets in listed or ()]
        prediction = self.score_files(validated(NewFiles, options | entry), in_memory)
        for text in prediction.warnings:
            warnings.warn(text, stacklevel=2)
        return prediction

    def score_files(self, files: NewFiles, in_memory: InMemory | None = None) -> Prediction:
        # The command and the workflow call this. A docstring would put it in the reference.
        cohort = read_cohort(files, in_memory, self.bundle, self.training)
        if self.outdated:
            cohort.account.report(Finding("older_model", _outdated_warning(self.outdated)))
        if self.limitation:
            cohort.account.note("columns", "dropped", 1, self.limitation)
        libraries = read_libraries(files.pathways, self.training.genes, in_memory)
        return score_cohort(self.bundle, self.training, self.rule, cohort, files, libraries)

    @property
    def limitation(self) -> str | None:
        """What the model cannot give that others of its task can, and why."""
        if self.bundle.task.is_censored and not self.rule.baseline:
            return NO_BASELINE
        if self.bundle.treatments and self.bundle.task.outputs <= 2 and not self.rule.potency:
            return (
                "an older priortab saved this model, so it gives no `selectivity`; run its experiment again"
            )
        return None


def load_model(folder: str | Path) -> SavedModel:
    """Open a saved model. Its checksums are verified, and nothing in it is unpickled.

    Parameters
    ----------
    folder : str or Path
        A bundle, such as results/experiments/NAME/models/ridge.

    Returns
    -------
    SavedModel

    Raises
    ------
    InputError
        If the folder is no bundle, is of a newer format, or has a missing, changed or foreign file.

    Warns
    -----
    UserWarning
        If the model has been marked as outdated.

    Examples
    --------
    >>> load_model(folder)
    ridge of experiment study: classification of status, trained on 80 samples
    """
    try:
        model = SavedModel(
            Bundle.load(folder), TrainingMetadata.load(folder), _outdated(Path(folder)), _rule(Path(folder))
        )
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise damaged(folder, error) from error
    if model.outdated:
        warnings.warn(_outdated_warning(model.outdated), stacklevel=2)
    return model


def _rule(folder: Path) -> Rule:
    return Rule.from_plain(json.loads((folder / RULE).read_bytes())) if (folder / RULE).exists() else Rule()


def _outdated(folder: Path) -> str | None:
    if not (folder / OUTDATED).exists():
        return None
    return " ".join((folder / OUTDATED).read_text(encoding="utf-8").split()) or "no reason is given"


def _outdated_warning(reason: str) -> str:
    return f"THIS MODEL IS OUTDATED: {reason.rstrip('.')}"
