"""The methods' clauses on the models, and on how their settings were chosen."""

from priortab.config.experiments import ENSEMBLE
from priortab.config.variants import Variant
from priortab.evaluation.fits import VALIDATED
from priortab.models.registry import MODELS
from priortab.report import words
from priortab.report.methods.citations import Citations, file_name
from priortab.report.results import Experiment
from priortab.report.terms import MODEL_NAMES
from priortab.report.words import counted, joined

LOSSES = {
    "classification": "cross-entropy",
    "regression": "squared error",
    "survival": "Cox's partial likelihood",
}
PENALISED = ("ridge", "lasso", "pca")


def fitted(experiment: Experiment, cite: Citations) -> str:
    names = [MODEL_NAMES.get(kind, kind) + cite(kind) for kind in experiment.kinds]
    naive = f"a naive baseline that guesses {words.naive_guess(experiment)}"
    return f"we fitted {joined([*names, naive])}"


def changes(experiment: Experiment, cite: Citations) -> str:
    changed = [
        f"{name} ({', '.join(f'{key} = {value}' for key, value in variant.settings.items())})"
        for name, variant in experiment.variants.items()
        if variant.settings
    ]
    return f"settings were changed from their defaults for {joined(changed)}" if changed else ""


def joint(experiment: Experiment, cite: Citations) -> str:
    if not (variants := _of_kind(experiment, "joint")):
        return ""
    noun = words.feature_noun(experiment)
    views = ["equally", "by their variance", "by their association with the outcome"]
    views = [
        view
        for view, key in zip(views, ("", "variance", "attention"), strict=True)
        if any(each.settings.get(key, 1) for each in variants)
    ]
    if any(each.graph for each in variants):
        views.append("by the graph")
    if any(each.mask for each in variants):
        views.append("by the sets that they belong to")
    return (
        f"the joint model blends ridge regressions that weigh {noun}s {joined(views, last='or')}; the blend was "
        f"fitted to their predictions in inner folds of the training samples, "
        f"under {LOSSES[experiment.task]}"
    )


def plato(experiment: Experiment, cite: Citations) -> str:
    if not any(each.settings.get("waves", 1) for each in _of_kind(experiment, "plato")):
        return ""
    return (
        "beyond the published method, PLATO's first layer also used random Fourier features of the embedding"
    )


def left_out_choice(experiment: Experiment, cite: Citations) -> str:
    validated = _whose_fits_have(experiment, "chosen_on=" + VALIDATED)
    names = [
        name
        for name, variant in experiment.variants.items()
        if variant.model in PENALISED
        and variant.sees_features
        and name not in validated
        and not variant.settings.keys() & {"penalty", "components"}
    ]
    if not names or experiment.protocol["search"]["trials"] > 1:
        return ""
    return (
        f"the complexity of {joined(names)} was chosen by approximate leave-one-out cross-validation within the "
        "training samples"
    )


def small_cohort(experiment: Experiment, cite: Citations) -> str:
    validated = _whose_fits_have(experiment, "chosen_on=" + VALIDATED)
    if not (
        names := [name for name in _whose_fits_have(experiment, r"calibration=\[") if name not in validated]
    ):
        return ""
    return (
        f"the networks ({joined(names)}) were trained on all training samples without early stopping, and their "
        "scores were calibrated by cross-fitting on halves of those samples"
    )


def validation(experiment: Experiment, cite: Citations) -> str:
    protocol, search = experiment.protocol, experiment.protocol["search"]
    names = [name for name in _whose_fits_have(experiment, "chosen_on=" + VALIDATED) if name != "naive"]
    choices = [f"penalties or stopping points of {joined(names)}"] if names else []
    if search["trials"] > 1:
        pruned = " with pruning" if search["pruning"] else ""
        choices.append(f"settings, by a random search{pruned} of {search['trials']} trials,")
    if not choices:
        return ""
    clause = f"the {' and '.join(choices)} were chosen on a validation part of each split's training samples"
    return clause + (
        ", and the models were then refitted to all of them" if protocol["splits"]["refit"] else ""
    )


def ensemble(experiment: Experiment, cite: Citations) -> str:
    if ENSEMBLE not in experiment.protocol["models"]:
        return ""
    start = "equal votes"
    if "joint" in experiment.kinds:
        start = f"fixed votes ({MODELS['joint'].votes:g} for the joint model and 1 for each other)"
    return (
        f"the ensemble was a weighted sum of the models' scores, whose weights were shrunk towards {start} and "
        "fitted to predictions that were held out within the training samples"
    )


def covariates(experiment: Experiment, cite: Citations) -> str:
    names = experiment.protocol["covariates"]
    return f"the covariates ({joined(names)}) were included, and also fitted alone" if names else ""


def batch(experiment: Experiment, cite: Citations) -> str:
    name = experiment.protocol["batch"]
    return f"a model of the batch ({name}) alone was fitted as a control" if name else ""


def references(experiment: Experiment, cite: Citations) -> str:
    if not (given := experiment.protocol["references"]):
        return ""
    studies = []
    for entry, about in zip(given, experiment.references.to_dict("records"), strict=True):
        size = about["samples"] and f" of {counted(about['samples'], 'sample')}"
        origins = [*cite.sources(entry["data_sources"]), *dict.fromkeys(map(file_name, entry["files"]))]
        origin = f", from {joined(origins)}" if origins and not experiment.is_in_memory else ""
        studies.append(f"{entry['name']} (a {about['kind']}{size or ''}{origin})")
    return (
        f"the joint model also learned from {joined(studies)}, trusting each as far as the training samples bore it "
        "out; as controls, it was fitted to the cohort alone, to the references alone, and with each reference's "
        "genes shuffled"
    )


def transfer(experiment: Experiment, cite: Citations) -> str:
    if not (given := experiment.protocol["transfer"]):
        return ""
    return (
        f"the networks ({joined(given['models'])}) were pretrained on {given['source']}, and then either frozen under "
        "a linear model or fine-tuned, and compared with training from scratch"
    )


def _of_kind(experiment: Experiment, kind: str) -> list[Variant]:
    return [variant for variant in experiment.variants.values() if variant.model == kind]


def _whose_fits_have(experiment: Experiment, pattern: str) -> list[str]:
    fits = experiment.table("settings")
    found = set(fits["model"][fits["settings"].fillna("").astype(str).str.contains(pattern)])
    return [name for name in experiment.variants if name in found]


CLAUSES = (
    fitted,
    changes,
    joint,
    plato,
    left_out_choice,
    small_cohort,
    validation,
    ensemble,
    covariates,
    batch,
    references,
    transfer,
)
