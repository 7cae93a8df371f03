"""The `predictions` section: new cohorts, and the saved models that score them."""

import re
from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    FiniteFloat,
    PositiveInt,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from priortab.config.datasets import MatrixFile, ResponsesConfig, Scale, Sheets, paths_by_key
from priortab.config.decisions import Time
from priortab.config.outcomes import Label, SurvivalTarget
from priortab.config.section import AcceptedKinds, Name, Section

AS_IN_TRAINING = "training"
Share = Annotated[float, Field(gt=0, lt=1)]


def is_gmt_path(entry: str) -> bool:
    """Test whether an entry of `pathways` is a file's path, and not a collection's name."""
    return not re.fullmatch(r"[\w-]+", entry)


def _one_message(prevalence: object, validate: ValidatorFunctionWrapHandler) -> object:
    """Report a wrong prevalence once, and not for each member of the union."""
    try:
        return validate(prevalence)
    except ValidationError:
        raise ValueError(
            f"give a share above 0 and below 1, such as 0.3, a share for each class, or `{AS_IN_TRAINING}`"
        ) from None


class NewMatrix(MatrixFile):
    scale: Scale | None = None
    """The new matrix's scale. Without it, the values must look like the training matrix's."""
    absent_samples: Literal["unknown", "wild_type"] = "unknown"
    """Whether a sample that a MAF file lacks was not sequenced, or has no mutation."""


class PredictOptions(Section):
    standardise: bool = False
    """Standardise each feature within a new cohort of 20 or more: for another platform. Models of cohorts do."""
    ranks: bool = False
    """For another platform or scale, and any number of samples: score each alone, by the ranks of its own values."""
    prevalence: Annotated[
        Share | dict[Label, Share] | Literal["training"] | None, WrapValidator(_one_message)
    ] = None
    """With `standardise`: the share of the positive class, of each class, or with the event by the horizon."""
    mean_outcome: FiniteFloat | None = None
    """With `standardise`, for regression: the new cohort's mean outcome, logged if the target was."""
    absent_features: Literal["missing", "zero"] = "missing"
    """What a feature is that a matrix lacks: `zero` for a table that lists only what was found."""
    across_species: bool = False
    """Score mice with a model of humans, or the reverse, by one-to-one orthologues."""
    min_coverage: Annotated[float, Field(gt=0, le=1)] = 0.8
    """The least share of what the model relies on that must have real values."""
    tolerance: Annotated[float, Field(gt=1)] = 1.75
    """How many times further from the training means than the training samples a cohort may lie."""
    panel: Annotated[str, Field(min_length=1)] | None = None
    """For a MAF file: a text file of the genes that were sequenced, or `training` for all the model's."""
    target: str | SurvivalTarget | None = None
    """Where the labels are. Without it, in the columns named in training, if those are there."""
    resamples: PositiveInt = 500
    """Bootstrap resamples for the intervals of external scores."""
    horizon: Time | None = None
    """For survival: give the probability of surviving to this time. By default, the experiment's."""
    explain: bool = False
    """Whether to say which genes moved each prediction, and by how much."""
    top_genes: PositiveInt = 10
    """How many genes an explanation names. The others are summed."""
    pathways: list[str] = Field(default=[])
    """Gene sets to score in each sample: GMT files, or names such as `hallmark` or those under `gene_sets`."""
    accept: AcceptedKinds = Field(default=[])
    """Kinds of finding that do not stop the run, as the message names them. They are still reported."""

    @model_validator(mode="after")
    def _options_have_what_they_need(self) -> Self:
        stated = [key for key in ("prevalence", "mean_outcome") if getattr(self, key) is not None]
        if len(stated) > 1:
            raise ValueError("give either prevalence or mean_outcome")
        if self.ranks and self.standardise:
            raise ValueError("give either ranks, to score each sample alone, or standardise, for a cohort")
        if stated and self.ranks:
            raise ValueError(
                f"{stated[0]} describes a cohort, and cannot set the level of samples that are scored alone; label "
                "a few samples in its place, or replace --ranks (`ranks`) with --standardise (`standardise`)"
            )
        if not self.explain and self.top_genes != PredictOptions.model_fields["top_genes"].default:
            raise ValueError("top_genes is for explanations; add --explain (`explain`)")
        return self


class NewFiles(PredictOptions):
    matrices: dict[Name, NewMatrix] = Field(min_length=1)
    """Every matrix that the model was trained on, by name, and not normalised."""
    samples: Sheets | None = None
    """A sample sheet with covariates, labels or groups, or a list of sheets to join."""
    keep: dict[str, Label | list[Label]] = Field(default={})
    """Score only the samples with these values, as in `{sample_type: Primary Tumor}`."""
    responses: ResponsesConfig | None = None
    """A screen's observed responses, to score against."""

    @property
    def paths(self) -> dict[str, str]:
        panel = {"panel": self.panel} if self.panel and self.panel != AS_IN_TRAINING else {}
        sets = {f"pathways.{place}": entry for place, entry in enumerate(self.pathways) if is_gmt_path(entry)}
        return paths_by_key(self.matrices, self.samples, self.responses) | panel | sets


class PredictionConfig(NewFiles):
    experiment: Name | None = None
    """The experiment of this config whose model scores the cohort."""
    model: Name | None = None
    """One of that experiment's models."""
    bundle: str | None = None
    """A saved model's folder, in place of `experiment` and `model`."""

    @model_validator(mode="after")
    def _names_one_model(self) -> Self:
        if not bool(self.experiment) == bool(self.model) != bool(self.bundle):
            raise ValueError("give either `experiment` and `model`, or `bundle`, the folder of a saved model")
        return self
