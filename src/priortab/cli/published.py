"""`priortab published`: search the catalogue of published results."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from priortab.cli.config_files import config_files, read_config
from priortab.config.published import MSIGDB_PREFIX, PublishedResult

if TYPE_CHECKING:
    from priortab.data.cohort import Cohort
    from priortab.data.dataset import Dataset
    from priortab.stages.plan import Job

MAX_DESCRIBED = 8  # more entries get a line each
MSIGDB = "msigdb_cgp"


def published(
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="WORDS", help="Such as: lung survival. With none, it lists all."),
    ] = None,
    msigdb: Annotated[
        bool,
        typer.Option("--msigdb", help="Download MSigDB's signed sets, which later searches include too."),
    ] = False,
) -> None:
    """Search the published signatures and statistics that `references` takes by name."""
    from priortab.sources.published.search import all_entries, closest, search

    query = " ".join(words or [])
    msigdb_file = _msigdb_file(may_download=msigdb)
    entries = all_entries(msigdb_file)
    if not (found := search(query, entries)):
        found = closest(query, entries)
        typer.echo("No entry has all of these words." + (" The closest are:\n" if found else ""))
    if len(found) > MAX_DESCRIBED:
        typer.echo("\n".join([*map(_line, found), "\nAdd words, or give one name, to see more of each."]))
    elif found:
        typer.echo("\n\n".join(map(_description, found)) + "\n")
    if found:
        typer.echo(
            f"Choose by meaning, before you see a score, and write it as `references: [{found[0].name}]`."
        )
        typer.echo("The descriptions and cohorts are model-labelled; check the paper before you rely on one.")
    if not msigdb_file:
        typer.echo("MSigDB's signed sets were not searched; add --msigdb to download them.")


def suggestions(job: "Job", cohort: "Cohort", datasets: list["Dataset"]) -> list[str]:
    """Return the lines in which `init` offers entries for an experiment that has no references."""
    from priortab.sources.published.overlap import cohort_texts, sign_of_overlap
    from priortab.sources.published.search import suggest

    config = job.config
    if config.references or cohort.treatments or not job.dataset_config.has_genes:
        return []
    texts = cohort_texts(cohort, datasets, job.dataset_names)
    entries = suggest(cohort.task, job.cohort_config.target_name, config.description)
    if not (entries := [entry for entry in entries if not sign_of_overlap(entry, texts)]):
        remedy = (
            "search with"
            if config.description
            else "name the disease with --description TEXT, or search with"
        )
        return [f"To compare with published signatures, {remedy} `priortab published WORDS`."]
    return [
        "Published results that may be of this outcome (model-labelled):",
        *(f"  {_line(entry)}" for entry in entries),
        "None is used until you choose it by its meaning, and list it under `references` or as --reference NAME.",
    ]


def _msigdb_file(may_download: bool) -> str | None:
    """Return MSigDB's file if this folder's config, its downloads or the user's cache has it, or else fetch it."""
    from priortab.runtime.cache import cache_path
    from priortab.stages.loading import load_settings
    from priortab.stages.shared import SharedInputs
    from priortab.stages.sources import source_of, source_problem
    from priortab.stages.validation import refuse

    config = read_config(files[0]) if (files := config_files([])) else {}
    settings = load_settings({"datasets": {}, "sources": config.get("sources") or {}})
    refuse(list(filter(None, [source_problem(settings, MSIGDB)])))
    file = Path(source_of(settings, MSIGDB).file)
    is_at_hand = file.exists() or cache_path("downloads", file.name).exists()
    return SharedInputs(settings).source(MSIGDB) if is_at_hand or may_download else None


def _line(entry: PublishedResult) -> str:
    return entry.name if entry.name.startswith(MSIGDB_PREFIX) else f"{entry.name}: {entry.meaning}"


def _description(entry: PublishedResult) -> str:
    facts = {
        "High with": entry.direction or "not known; it is a list of genes with no signs",
        "Computed on": entry.cohorts,
        "Citation": entry.shown_citation,
        "Licence": entry.licence,
        "Source": entry.source,
    }
    return "\n".join(
        [entry.name, f"  {entry.meaning}", *(f"  {key + ':':<13}{text}" for key, text in facts.items())]
    )
