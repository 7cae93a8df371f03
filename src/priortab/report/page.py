"""report.html: one page that needs no other file and no network."""

import base64
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from priortab import __version__
from priortab.progress import Progress, log
from priortab.report import answers, drawing, overview, signal, words
from priortab.report.blocks import Answer, Block, Figure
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
            appendices=overview.appendices(results, are_many),
            has_development=len(results.confirming) < len(results.all),
            new_terms=Glossary(results.all),
            version=__version__,
        )
    )
    Path(page).write_text(html, encoding="utf-8")
    for chapter in chapters:
        log.info("%s: %s", chapter.experiment.label, chapter.headline)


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
    """Return the sections that have content, with their figures captioned."""
    with drawing.style():
        return {
            title: [
                drawing.captioned(each, experiment.label) if isinstance(each, Figure) else each
                for each in blocks
            ]
            for title, section in sections.items()
            if (blocks := list(section(experiment)))
        }


def _save_figures(blocks: Iterable[Block], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for block in blocks:
        if isinstance(block, Figure):
            (folder / f"{block.name}.svg").write_text(block.svg, encoding="utf-8")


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
