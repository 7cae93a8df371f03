"""`priortab init`: a config for the user's files."""
# ruff: noqa: B008  (Typer reads each option from its default)

from pathlib import Path
from typing import Any

import typer

from priortab.cli.cohorts import NAMED, Keys, name_cohorts, sheets_by_cohort, split_keys
from priortab.cli.config_files import CONFIG
from priortab.cli.options import assign, flag, kept_values, option, sheet_sections
from priortab.cli.published import suggestions
from priortab.errors import InputError

SECTIONS = ("matrix", "samples", "responses", "dataset", "experiment")


def init(
    matrix: list[str] | None = option(
        "[NAME=]FILE", "The features, or a folder of count files. Repeat it for each cohort."
    ),
    modality: list[str] | None = option(
        "NAME=FILE",
        "A further matrix of the same samples, such as methylation=betas.tsv. Repeat it for each.",
    ),
    samples: list[str] | None = option(
        "[NAME=]FILE",
        "A sheet of samples or of patients. Repeat it to join several, or once for each cohort.",
    ),
    geo: list[str] | None = option(
        "GSE...",
        "Download this series in place of --matrix, and list the columns that could be predicted. "
        "Repeat it for each cohort.",
    ),
    gene_map: str | None = option(
        "FILE", "The genes of probes or transcripts: a GEO platform, tx2gene, GTF or none."
    ),
    target: str | None = option("COLUMN", "What to predict. For survival, the time."),
    event: str | None = option("COLUMN", "For survival: whether the event happened."),
    keep: list[str] | None = option("COLUMN=VALUE", "Use only the rows with this value. Repeat it for more."),
    responses: str | None = option("FILE", "A drug screen, long or wide."),
    treatments: str | None = option("FILE", "The drugs' synonyms and targets."),
    references: list[str] | None = option(
        "NAME|PATH",
        "An earlier study of this outcome: a name from `priortab published`, a table of effects, a gene "
        "list, a saved model, or another cohort's config. Repeat it for each.",
        "--reference",
        "--references",
    ),
    description: str | None = option(
        "TEXT", "The disease and the question, for the report and to suggest signatures."
    ),
    settings: list[str] | None = option(
        "SECTION.KEY=VALUE",
        f"A config key, such as samples.sheet=Clinical or experiment.task=regression. "
        f"The sections are {', '.join(SECTIONS)}, samples2 and so on for further sheets, and each cohort's or "
        "modality's name.",
        "--set",
    ),
    force: bool = flag("--force", f"Replace an existing {CONFIG}."),
) -> None:
    """Read your files, say what was understood, and write ./config.yaml."""
    if Path(CONFIG).exists() and not force:
        raise InputError(f"{CONFIG} exists already; edit it, or add --force to replace it")
    matrices, series, sheets = matrix or [], geo or [], samples or []
    if not (matrices or series):
        raise InputError("give either --matrix FILE, or --geo with the accession of a series")
    cohorts = name_cohorts(matrices, series, SECTIONS) if len(matrices) + len(series) > 1 else {}
    if cohorts and (responses or treatments):
        raise InputError("screens cannot be joined; give one --matrix, and the other screen as a --reference")
    if treatments and not responses:
        raise InputError("--treatments describes the drugs of a screen; add --responses FILE")

    keys: dict[str, Keys] = {section: {} for section in SECTIONS} | (cohorts or sheet_sections(sheets))
    modalities = _modalities(modality or [], keys)
    if cohorts and modalities:
        raise InputError(
            "--modality is for one cohort; for several, add to each dataset's `matrices` in the config"
        )
    keys |= modalities
    assign(settings or [], keys, "SECTION")
    named = {"target": target, "event": event, "references": references, "description": description}
    keys["experiment"] |= {key: value for key, value in named.items() if value}
    if keep:
        keys["experiment"]["keep"] = kept_values(keep)
    if gene_map:
        keys["matrix"]["gene_map"] = None if gene_map == "none" else {"path": gene_map}
    has_target = "target" in keys["experiment"] or any("target" in own for own in cohorts.values())
    if not has_target and (event or not (responses or series)):
        raise InputError("nothing says what to predict; add --target COLUMN (for survival, the time column)")
    from priortab.cli.config_text import config_text
    from priortab.data.summaries import leak_notes
    from priortab.stages.plan import Job
    from priortab.stages.proposal import propose, propose_cohorts
    from priortab.stages.runner import Runner
    from priortab.stages.shared import SharedInputs
    from priortab.stages.validation import check

    if cohorts:
        datasets = _cohort_datasets(cohorts, sheets, keys)
    else:
        dataset = _dataset(matrices, series, sheets, responses, keys)
        dataset |= {"matrices": modalities} if modalities else {}
    if not (has_target or responses):
        typer.echo("Next: run this again with --target COLUMN. Nothing is downloaded twice.")
        return
    try:
        if cohorts:
            proposal = propose_cohorts(datasets, keys["experiment"])
        else:
            proposal = propose(dataset, keys["experiment"], treatments)
        checked = check(proposal.config)
        (name,) = checked.run
        job = Job(checked, name)
        runner = Runner(SharedInputs(checked, proposal.normalised()))
        cohort = runner.cohort(job, with_graph=False)
        leaks = leak_notes(cohort, runner.cohort_account(job))
        offers = suggestions(job, cohort, [runner.shared.dataset(name) for name in job.config.datasets])
    except InputError as error:
        if "`" not in str(error):
            raise
        sections = ", ".join([*SECTIONS, *cohorts, *modalities])
        raise InputError(
            f"{error}\nGive a key to `init` as --set SECTION.KEY=VALUE, where SECTION is one of {sections}."
        ) from None
    Path(CONFIG).write_text(config_text(proposal.config), encoding="utf-8")
    typer.echo("\n".join([*proposal.understood, *leaks, *offers]))
    typer.echo(f"Wrote {CONFIG}. Next: `priortab check`, then `priortab run`.")


def _modalities(texts: list[str], sections: dict[str, Keys]) -> dict[str, Keys]:
    """Read each NAME=FILE as a matrix's keys. Its name becomes a section of --set, so it must be new."""
    modalities: dict[str, Keys] = {}
    for text in texts:
        named = NAMED.fullmatch(text)
        if not named or named[1] in sections | modalities:
            raise InputError(f"--modality {text}: give each a name of its own, as in methylation=betas.tsv")
        modalities[named[1]] = {"path": named[2]}
    return modalities


def _dataset(
    matrices: list[str], series: list[str], sheets: list[str], responses: str | None, keys: dict[str, Keys]
) -> Keys:
    """Return the entry of a single dataset, after fetching any series."""
    for section, path in (("matrix", next(iter(matrices), None)), ("responses", responses)):
        if path:
            keys[section] = {"path": path, **keys[section]}
    files: Keys = {key: keys[key] for key in ("matrix", "samples", "responses") if keys[key]}
    if len(sheets) > 1:
        files["samples"] = [keys[section] for section in sheet_sections(sheets)]
    if series:
        files = _with_series(series[0], keys["experiment"].get("target"), files)
    return files | keys["dataset"]


def _cohort_datasets(cohorts: dict[str, Keys], sheets: list[str], keys: dict[str, Keys]) -> dict[str, Keys]:
    """Return each cohort's dataset, after fetching any series, and add its other keys to the experiment's."""
    datasets, experiment = {}, keys["experiment"]
    experiment["cohorts"] = {}
    for name, own_sheets in sheets_by_cohort(sheets, cohorts).items():
        datasets[name], own = split_keys(cohorts[name], keys, own_sheets)
        if accession := own.pop("geo", None):
            datasets[name] = _with_series(accession, (experiment | own).get("target"), datasets[name])
        experiment["cohorts"][name] = own
    return datasets


def _with_series(accession: str, target: str | None, files: dict[str, Any]) -> dict[str, Any]:
    from priortab.data.summaries import possible_targets
    from priortab.sources.geo import fetch_series

    series = fetch_series(accession, target)
    columns = possible_targets(series.samples) or ["none; add the outcomes with --samples FILE"]
    typer.echo(
        "\n".join([*series.lines, "Columns that could be predicted:", *(f"  {column}" for column in columns)])
    )
    return series.with_own(files)
