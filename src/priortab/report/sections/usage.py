"""Where an experiment's models are saved, and what to type to score new samples with them."""

import shlex
from collections.abc import Iterator

from priortab.config.experiments import SIGNATURE
from priortab.models.registry import MODELS
from priortab.models.specs import BUNDLE
from priortab.paths import program
from priortab.report import gene_words, signal, words
from priortab.report.blocks import Block, Command, Text
from priortab.report.results import Experiment


def blocks(experiment: Experiment) -> Iterator[Block]:
    """Yield the commands that use the recommended models."""
    if reason := signal.why_unusable(experiment):
        yield Text(f"No model is recommended, as {reason}.")
        return
    has_panel = experiment.has_signature and not gene_words.why_no_panel(experiment)
    model, covariates = saved_model(experiment), experiment.protocol["covariates"]
    if not model and not has_panel:
        return
    option, ranks = (
        f"{key}=True" if experiment.is_in_memory else f"--{key}" for key in ("standardise", "ranks")
    )
    text = "Give the new table in the form that this cohort's had"
    text += f", and a sample sheet with {words.joined(covariates)}." if covariates else "."
    if experiment.cohorts:
        text += " It may be from any platform, as it is standardised by itself;"
    else:
        text += f" Add {option} for samples from another platform;"
    text += " that gives only their order, unless some are labelled or you give their case mix."
    text += f" For one such sample or a few, add {ranks}."
    if not experiment.is_in_memory:
        text += (
            " Paths start from the folder of the run; if its target was only the report, the target “bundles” "
            "saves the models."
        )
    if model:
        modalities = experiment.features["modality"].unique().tolist()
        variant = experiment.variants.get(model)
        takes_covariates = bool(covariates) and (variant is None or variant.inputs == "all")
        title = (
            model if model == experiment.best else f"{model}, as {experiment.best} is not among the bundles"
        )
        yield _command(experiment, model, title, modalities, takes_covariates)
    if has_panel:
        genes = experiment.signature.query("term == 'gene'")
        title = f"The signature of {gene_words.signature_size(experiment)}"
        yield _command(experiment, SIGNATURE, title, genes["modality"].unique().tolist(), bool(covariates))
    yield Text(text, "note")
    if (linear := linear_model(experiment)) and (has_panel or linear != SIGNATURE):
        yield _export_command(experiment, linear)


def saved_model(experiment: Experiment) -> str | None:
    """Return the headline model or, if `bundles` leaves it out, the first saved one that sees the features."""
    contenders, saved = experiment.summary["contenders"], experiment.protocol["bundles"]
    candidates = [experiment.best] if saved is None or experiment.best in saved else saved
    return next((name for name in candidates if name in contenders), None)


def linear_model(experiment: Experiment) -> str | None:
    """Return the saved model to export: the headline if it is linear, or else joint, another one, or the signature."""
    saved, variants = experiment.protocol["bundles"], experiment.variants
    linear = [
        name
        for name in experiment.summary["contenders"]
        if name in variants and MODELS[variants[name].model].linear and (saved is None or name in saved)
    ]
    linear.sort(key=lambda name: (name != experiment.best, name != "joint"))
    return next(iter(linear), SIGNATURE if experiment.has_signature else None)


def _export_command(experiment: Experiment, model: str) -> Command:
    title = f"Without Python: {model} as a table, a workbook and an R script"
    if experiment.is_in_memory:
        return Command(title, f"result.export({f'{experiment.name}_{model}_export'!r}, model={model!r})")
    folder = BUNDLE.format(experiment=experiment.name, variant=model)
    return Command(title, shlex.join([program(), "export", folder]), folder)


def _command(
    experiment: Experiment, model: str, title: str, modalities: list[str], takes_covariates: bool
) -> Command:
    if experiment.is_in_memory:
        return Command(title, _python(experiment, model, modalities, takes_covariates))
    folder = BUNDLE.format(experiment=experiment.name, variant=model)
    files = (
        [f"{name}=new_{name}.tsv" for name in modalities] if experiment.has_modalities else ["new_matrix.tsv"]
    )
    arguments = [program(), "predict", folder, *files]
    for name in modalities:
        if gene_map := _gene_map(experiment, name):
            is_only = not experiment.has_modalities
            arguments += ["--gene-map", gene_map] if is_only else ["--set", f"{name}.gene_map={gene_map}"]
    if takes_covariates:
        arguments += ["--samples", "new_samples.tsv"]
    output = "signature_predictions.tsv" if model == SIGNATURE else "predictions.tsv"
    return Command(title, shlex.join([*arguments, "-o", output]), folder)


def _python(experiment: Experiment, model: str, modalities: list[str], takes_covariates: bool) -> str:
    def matrix(name: str, variable: str) -> str:
        gene_map = _gene_map(experiment, name)
        return f"{{'path': {variable}, 'gene_map': {gene_map!r}}}" if gene_map else variable

    arguments = [matrix(modalities[0], "new_matrix")]
    if experiment.has_modalities:
        pairs = (f"{name!r}: {matrix(name, 'new_' + name.replace('-', '_'))}" for name in modalities)
        arguments = [f"{{{', '.join(pairs)}}}"]
    if takes_covariates:
        arguments.append("new_samples")
    named = [] if model == experiment.best else [f"model={model!r}"]
    folder = repr(f"{experiment.name}_{model}")
    return f"result.predict({', '.join([*arguments, *named])})\nresult.save({', '.join([folder, *named])})"


def _gene_map(experiment: Experiment, modality: str) -> str | None:
    matrix = experiment.matrices.get(modality, {})
    return (matrix.get("gene_map") or {}).get("path")
