"""The methods' sentences on the models, and on how their settings were chosen."""

from collections.abc import Iterator

from priortab.config.experiments import ENSEMBLE
from priortab.config.variants import Variant
from priortab.evaluation.fits import VALIDATED
from priortab.models.registry import MODELS
from priortab.report import words
from priortab.report.methods.citations import Citations
from priortab.report.results import Experiment
from priortab.report.sections.published import learned_references
from priortab.report.terms import MODEL_NAMES
from priortab.report.words import counted, joined


def describe(experiment: Experiment, cite: Citations) -> Iterator[str]:
    """Yield the sentences of the paragraph on models."""
    yield from _models(experiment, cite)
    yield from _tuning(experiment)
    protocol = experiment.protocol
    if ENSEMBLE in protocol["models"]:
        yield _ensemble(experiment)
    if protocol["covariates"]:
        yield f"the covariates ({joined(protocol['covariates'])}) were included, and also fitted alone"
    if experiment.has_modalities:
        yield (
            "each modality's contribution was measured by refitting the joint model on it alone and without it, with "
            "no prior, and with the modalities weighted by marginal likelihood within the training samples"
        )
    if protocol["batch"]:
        yield f"a model of the batch ({protocol['batch']}) alone was fitted as a control"
    if protocol["references"]:
        yield from _references(experiment, cite)
    if transfer := protocol["transfer"]:
        yield (
            f"the networks ({joined(transfer['models'])}) were pretrained on {transfer['source']}, and then either "
            "frozen under a linear model or fine-tuned, and compared with training from scratch"
        )


def _models(experiment: Experiment, cite: Citations) -> Iterator[str]:
    names = [MODEL_NAMES.get(kind, kind) + cite(kind) for kind in experiment.kinds]
    yield "we fitted " + joined([*names, f"a naive baseline that guesses {words.naive_guess(experiment)}"])
    changed = [
        f"{name} ({', '.join(f'{key} = {value}' for key, value in variant.settings.items())})"
        for name, variant in experiment.variants.items()
        if variant.settings
    ]
    if changed:
        yield f"settings were changed from their defaults for {joined(changed)}"
    if joint := _of_kind(experiment, "joint"):
        views = {
            "equally": True,
            "by their variance": any(spec.settings.get("variance", 1) for spec in joint),
            "by their association with the outcome": any(spec.settings.get("attention", 1) for spec in joint),
            "by the graph": any(spec.graph for spec in joint),
            "by the sets that they belong to": any(spec.mask for spec in joint),
        }
        weights = joined((view for view, is_used in views.items() if is_used), last="or")
        yield (
            f"the joint model blends ridge regressions that weigh {words.feature_noun(experiment)}s {weights}; the "
            f"blend was fitted to their predictions in inner folds of the training samples, under "
            f"{experiment.wording.loss}"
        )
    if any(spec.settings.get("waves", 1) for spec in _of_kind(experiment, "plato")):
        yield "beyond the published method, PLATO's first layer also used random Fourier features of the embedding"


def _tuning(experiment: Experiment) -> Iterator[str]:
    search = experiment.protocol["search"]
    validated = [name for name in _whose_fits_have(experiment, "chosen_on=" + VALIDATED) if name != "naive"]
    self_tuned = [
        name
        for name, variant in experiment.variants.items()
        if MODELS[variant.model].tunes_itself and variant.sees_features and name not in validated
        if not variant.settings.keys() & {"penalty", "components"}
    ]
    if self_tuned and search["trials"] <= 1:
        yield (
            f"the complexity of {joined(self_tuned)} was chosen by approximate leave-one-out cross-validation within "
            "the training samples"
        )
    if networks := [
        name for name in _whose_fits_have(experiment, r"calibration=\[") if name not in validated
    ]:
        yield (
            f"the networks ({joined(networks)}) were trained on all training samples without early stopping, and "
            "their scores were calibrated by cross-fitting on halves of those samples"
        )
    solved = [name for name in _whose_fits_have(experiment, r"least_squares=[0.]*[1-9]") if name in networks]
    if solved and not experiment.is_screen:
        yield (
            f"beyond the published methods, a few first-layer units of {joined(solved)} were then solved by ridge "
            "regression on that layer's inputs"
        )
    choices = [f"penalties or stopping points of {joined(validated)}"] if validated else []
    if search["trials"] > 1:
        pruned = " with pruning" if search["pruning"] else ""
        choices.append(f"settings, by a random search{pruned} of {search['trials']} trials,")
    if choices:
        refit = (
            ", and the models were then refitted to all of them"
            if experiment.protocol["splits"]["refit"]
            else ""
        )
        yield f"the {' and '.join(choices)} were chosen on a validation part of each split's training samples{refit}"


def _ensemble(experiment: Experiment) -> str:
    start = "equal votes"
    if "joint" in experiment.kinds:
        start = f"fixed votes ({MODELS['joint'].votes:g} for the joint model and 1 for each other)"
    return (
        f"the ensemble was a weighted sum of the models' scores, whose weights were shrunk towards {start} and "
        "fitted to predictions that were held out within the training samples"
    )


def _references(experiment: Experiment, cite: Citations) -> Iterator[str]:
    studies = []
    for entry, about in zip(
        experiment.protocol["references"], experiment.references.to_dict("records"), strict=True
    ):
        size = f" of {counted(about['samples'], 'sample')}" if about["samples"] else ""
        origins = cite.origins(entry)
        origin = f", from {joined(origins)}" if origins and not experiment.is_in_memory else ""
        paper = f"; {entry['entry']['citation']}" if "entry" in entry else ""
        studies.append(f"{entry['name']} (a {about['kind']}{size}{origin}{paper})")
    yield (
        f"the models were compared on the same test samples with {joined(studies)}, each scored as the weighted sum of "
        "its genes' z-scores, or by a ridge where it had no weights, or there were covariates or more than two classes"
    )
    if learned := learned_references(experiment):
        yield (
            f"the joint model also learned from {joined(learned)}, trusting each as far as the training samples "
            "bore it out; as controls, it was fitted to the cohort alone, to the references alone, and with each "
            "reference's genes shuffled"
        )


def _of_kind(experiment: Experiment, kind: str) -> list[Variant]:
    return [variant for variant in experiment.variants.values() if variant.model == kind]


def _whose_fits_have(experiment: Experiment, pattern: str) -> list[str]:
    fits = experiment.table("settings")
    found = set(fits["model"][fits["settings"].fillna("").astype(str).str.contains(pattern)])
    return [name for name in experiment.variants if name in found]
