"""`priortab init`: a config for the user's files."""
# ruff: noqa: B008  (Typer reads each option from its default)

from pathlib import Path
from typing import Any

import typer

from priortab.cli.config_files import CONFIG
from priortab.cli.options import assign, flag, kept_values, option, sheet_sections
from priortab.cli.published import suggestions
from priortab.errors import InputError

SECTIONS = ("matrix", "samples", "responses", "dataset", "experiment")


def init(
    matrix: str | None = option("FILE", "The features, or a folder of count files."),
    samples: list[str] | None = option(
        "FILE", "A sheet of samples or of patients. Repeat it to join several."
    ),
    geo: str | None = option(
        "GSE...", "Download this series in place of --matrix, and list the columns that could be predicted."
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
        f"The sections are {', '.join(SECTIONS)}, and samples2 and so on for further sheets.",
        "--set",
    ),
    force: bool = flag("--force", f"Replace an existing {CONFIG}."),
) -> None:
    """Read your files, say what was understood, and write ./config.yaml."""
    if Path(CONFIG).exists() and not force:
        raise InputError(f"{CONFIG} exists already; edit it, or add --force to replace it")
    if bool(matrix) == bool(geo):
        raise InputError("give either --matrix FILE, or --geo with the accession of a series")
    if not target and (event or not (responses or geo)):
        raise InputError("nothing says what to predict; add --target COLUMN (for survival, the time column)")
    if treatments and not responses:
        raise InputError("--treatments describes the drugs of a screen; add --responses FILE")
    from priortab.cli.config_text import config_text
    from priortab.data.summaries import leak_notes
    from priortab.stages.plan import Job
    from priortab.stages.proposal import propose
    from priortab.stages.runner import Runner
    from priortab.stages.shared import SharedInputs
    from priortab.stages.validation import check

    sheets = sheet_sections(samples or [])
    keys: dict[str, dict[str, Any]] = {section: {} for section in SECTIONS} | sheets
    assign(settings or [], keys, "SECTION")
    if references:
        keys["experiment"]["references"] = references
    if description:
        keys["experiment"]["description"] = description
    if keep:
        keys["experiment"]["keep"] = kept_values(keep)
    for section, path in (("matrix", matrix), ("responses", responses)):
        if path:
            keys[section] = {"path": path, **keys[section]}
    if gene_map:
        keys["matrix"]["gene_map"] = None if gene_map == "none" else {"path": gene_map}
    files: dict[str, Any] = {key: keys[key] for key in ("matrix", "samples", "responses") if keys[key]}
    if len(sheets) > 1:
        files["samples"] = list(sheets.values())
    if geo:
        files = _with_series(geo, target, files)
        if not (target or responses):
            typer.echo("Next: run this again with --target COLUMN. Nothing is downloaded twice.")
            return
    try:
        proposal = propose(
            files | keys["dataset"],
            {"target": target, "event": event, **keys["experiment"]},
            treatments,
        )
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
        raise InputError(
            f"{error}\nGive a key to `init` as --set SECTION.KEY=VALUE, where SECTION is one of {', '.join(SECTIONS)}."
        ) from None
    Path(CONFIG).write_text(config_text(proposal.config), encoding="utf-8")
    typer.echo("\n".join([*proposal.understood, *leaks, *offers]))
    typer.echo(f"Wrote {CONFIG}. Next: `priortab check`, then `priortab run`.")


def _with_series(accession: str, target: str | None, files: dict[str, Any]) -> dict[str, Any]:
    from priortab.data.summaries import possible_targets
    from priortab.sources.geo import fetch_series

    series = fetch_series(accession, target)
    columns = possible_targets(series.samples) or ["none; add the outcomes with --samples FILE"]
    typer.echo(
        "\n".join([*series.lines, "Columns that could be predicted:", *(f"  {column}" for column in columns)])
    )
    return series.with_own(files)
