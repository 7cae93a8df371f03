"""report.html: one page that needs no other file and no network."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from priortab import __version__
from priortab.progress import Progress
from priortab.report import answers, drawing, graphs, overview, paper, signal, words
from priortab.report.blocks import Block, Figure, Lookup, Table
from priortab.report.methods import write_methods
from priortab.report.protocol import TEMPLATES
from priortab.report.results import Experiment, Results
from priortab.report.sections.registry import SECTIONS

MAX_OPEN = 4  # with more experiments than this, each starts folded, and tables compare them


@dataclass(frozen=True)
class Chapter:
    experiment: Experiment
    headline: str
    answers: list[answers.Answer]
    sections: dict[str, list[Block]]


def write_report(results: Results, page: str | Path, figures: str | Path | None = None) -> None:
    """Write the page, and if asked each of its figures as FIGURES/EXPERIMENT/NAME.svg."""
    chapters, progress = [], Progress()
    for experiment in results.all:
        progress(f"drawing {experiment.name}")
        chapters.append(_chapter(experiment))
        for blocks in chapters[-1].sections.values() if figures else ():
            _save_figures(blocks, Path(figures or "", experiment.name))
    methods, references = write_methods(results)
    html = (
        _environment()
        .get_template("page.html")
        .render(
            chapters=chapters,
            unfolded=len(chapters) <= MAX_OPEN,
            tally=overview.tally(results) if len(chapters) > MAX_OPEN else [],
            models=[overview.models(results)],
            overview=overview.blocks(results) if len(chapters) > MAX_OPEN else [],
            paper=paper.blocks(results),
            graphs={name: list(graphs.blocks(results, name)) for name in graphs.graph_names(results)},
            methods=methods,
            references=references,
            appendix=[overview.budget(results), *_sources(results)],
            has_development=len(results.confirming) < len(results.all),
            version=__version__,
        )
    )
    Path(page).write_text(html, encoding="utf-8")


def _chapter(experiment: Experiment) -> Chapter:
    with drawing.style():
        sections = {
            title: blocks for title, section in SECTIONS.items() if (blocks := list(section(experiment)))
        }
    return Chapter(experiment, signal.headline(experiment), answers.answers(experiment), sections)


def _save_figures(blocks: Iterable[Block], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for block in blocks:
        if isinstance(block, Figure):
            (folder / f"{block.name}.svg").write_text(block.svg, encoding="utf-8")


def _sources(results: Results) -> list[Table]:
    """Without their paths, which mean nothing to someone who is sent the page."""
    table = results.sources[["source", "version", "licence", "citation"]]
    return [Table("sources", "Sources to cite", table.rename(columns=str.capitalize))] if len(table) else []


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
    environment.tests |= {
        "figure": lambda block: isinstance(block, Figure),
        "lookup": lambda block: isinstance(block, Lookup),
        "table": lambda block: isinstance(block, Table),
    }
    environment.globals |= {"words": words, "full_width": drawing.FULL}
    return environment
