"""report.html: one page that needs no other file and no network."""

import base64
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from priortab import __version__
from priortab.progress import Progress
from priortab.report import answers, drawing, graphs, overview, paper, signal, words
from priortab.report.blocks import Answer, Block, Figure, Table
from priortab.report.captions import captioned
from priortab.report.methods.text import write_methods
from priortab.report.protocol import TEMPLATES
from priortab.report.results import Experiment, Results
from priortab.report.sections.registry import NEXT_STEPS, SECTIONS
from priortab.report.terms import Glossary

MAX_FEW = 4  # with more experiments than this, all start folded, and tables compare them


@dataclass(frozen=True)
class Chapter:
    experiment: Experiment
    headline: str
    answers: list[Answer]
    next_steps: dict[str, list[Block]]
    sections: dict[str, list[Block]]


def write_report(results: Results, page: str | Path, figures: str | Path | None = None) -> None:
    """Write the page, and if asked each of its figures as FIGURES/EXPERIMENT/NAME.svg."""
    chapters, progress = [], Progress()
    for experiment in results.all:
        progress(f"drawing {experiment.name}")
        chapters.append(_chapter(experiment, results))
        for blocks in chapters[-1].sections.values() if figures else ():
            _save_figures(blocks, Path(figures or "", experiment.name))
    are_many, headlines = len(chapters) > MAX_FEW, overview.headlines(results)
    html = (
        _environment()
        .get_template("page.html")
        .render(
            chapters=chapters,
            are_many=are_many,
            tally=overview.tally(results) if are_many else [],
            headlines=replace(headlines, frame=headlines.frame.drop(columns="Model")),
            missing=overview.missing(results),
            appendices=_appendices(results, are_many),
            has_development=len(results.confirming) < len(results.all),
            new_terms=Glossary(results.all),
            version=__version__,
        )
    )
    Path(page).write_text(html, encoding="utf-8")


def _chapter(experiment: Experiment, results: Results) -> Chapter:
    return Chapter(
        experiment,
        signal.headline(experiment),
        answers.answers(experiment),
        _filled(NEXT_STEPS, experiment),
        _filled(SECTIONS, experiment)
        | {"Methods, for a paper": [write_methods(experiment, results.sources)]},
    )


def _filled(
    sections: Mapping[str, Callable[[Experiment], Iterable[Block]]], experiment: Experiment
) -> dict[str, list[Block]]:
    """Those that apply."""
    with drawing.style():
        return {
            title: [
                captioned(each, experiment.label) if isinstance(each, Figure) else each for each in blocks
            ]
            for title, section in sections.items()
            if (blocks := list(section(experiment)))
        }


def _appendices(results: Results, are_many: bool) -> list[tuple[str, str, list[Block]]]:
    """Each with its title, and the start of its downloads' names."""
    parts = [
        ("Across experiments", "run", overview.blocks(results) if are_many else []),
        ("Beside the PLATO paper", "plato", paper.blocks(results)),
        *(
            (f"The knowledge graph {name}", name, list(graphs.blocks(results, name)))
            for name in graphs.graph_names(results)
        ),
        ("Sources and their licences", "run", _sources(results)),
    ]
    return [part for part in parts if part[2]]


def _save_figures(blocks: Iterable[Block], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for block in blocks:
        if isinstance(block, Figure):
            (folder / f"{block.name}.svg").write_text(block.svg, encoding="utf-8")


def _sources(results: Results) -> list[Block]:
    """Without their paths, which mean nothing to someone who is sent the page."""
    table = results.sources[["source", "version", "licence", "citation"]]
    if not any(each.summary["treatments"] for each in results.all):
        table = table[table["source"] != "drug_synonyms"]  # every graph reads it
    table = table.assign(source=table["source"].map(words.source_title)).drop_duplicates()
    return [Table("sources", "Sources", table.rename(columns=str.capitalize))] if len(table) else []


def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    # As an image, a figure can run nothing, and its identifiers cannot clash with another's.
    environment.filters["data_address"] = lambda svg: (
        "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.globals |= {"words": words, "full_width": drawing.FULL}
    return environment
