"""report.html: one page that needs no other file and no network."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TypeVar

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from priortab import __version__
from priortab.progress import PROGRESS, Progress, log
from priortab.report import answers, downloads, drawing, overview, signal, words
from priortab.report.blocks import Answer, Block, Figure
from priortab.report.gene_names import gene_dictionary
from priortab.report.methods.text import write_methods
from priortab.report.protocol import TEMPLATES
from priortab.report.results import Experiment, Results
from priortab.report.sections import registry, samples
from priortab.report.terms import Glossary

MAX_FEW = 4  # with more experiments than this, all but the first start folded, and tables compare them
AnyBlock = TypeVar("AnyBlock", bound=Block)


@dataclass(frozen=True)
class Chapter:
    """An experiment's part of the page. `figures` open it, above the answers."""

    experiment: Experiment
    headline: str
    facts: list[overview.Fact]
    figures: list[Figure]
    answers: list[Answer]
    next_steps: dict[str, list[Block]]
    sections: dict[str, list[Block]]


def write_report(results: Results, page: str | Path, figures: str | Path | None = None) -> list[Chapter]:
    """Write the page, and if asked each of its figures as FIGURES/EXPERIMENT/NAME.svg. Return its chapters."""
    chapters, progress = [], Progress()
    for experiment in results.all:
        progress(f"drawing {experiment.name}")
        chapters.append(_chapter(experiment, results))
        if figures:
            _save_figures(chapters[-1], Path(figures, experiment.name))
    are_many = len(chapters) > MAX_FEW
    template = template_environment().get_template("page.html")
    html = template.render(
        chapters=chapters,
        are_many=are_many,
        tally=overview.tally(results) if are_many else [],
        headlines=overview.headlines(results),
        alerts=[*overview.outliers(results), *overview.missing(results)],
        appendices=overview.appendices(results, are_many),
        has_development=len(results.confirming) < len(results.all),
        glossary=Glossary(results.all),
        gene_dictionary=gene_dictionary(results),
        chart_library=(TEMPLATES / "chartjs" / "chart.umd.min.js").read_text(encoding="utf-8"),
        version=__version__,
    )
    Path(page).write_text(html, encoding="utf-8")
    for chapter in chapters:
        log.log(PROGRESS, "%s: %s", chapter.experiment.label, chapter.headline)
    return chapters


def lead_figure(experiment: Experiment) -> Figure | None:
    """Draw the figure that answers an experiment, with its title and legend."""
    with drawing.style():
        figure = next(filter(None, (draw(experiment) for draw in registry.LEAD_FIGURES)), None)
    return figure and _captioned(figure, experiment)


def _chapter(experiment: Experiment, results: Results) -> Chapter:
    with drawing.style():
        leading = [
            _captioned(figure, experiment) for draw in registry.LEAD_FIGURES if (figure := draw(experiment))
        ]
        sample_map = samples.sample_map(experiment)
        next_steps, sections = (
            _fill(registry.NEXT_STEPS, experiment),
            _fill(registry.SECTIONS | registry.FOLDED_SECTIONS, experiment),
        )
    sections["Predictions"][:0] = leading[1:]
    sections["Methods"] = [write_methods(experiment, results.sources)]
    return Chapter(
        experiment,
        signal.headline(experiment),
        overview.facts(experiment),
        [_captioned(sample_map, experiment), *leading[:1]] if sample_map else leading[:1],
        answers.answers(experiment),
        {title: blocks for title, blocks in next_steps.items() if blocks},
        {title: blocks for title, blocks in sections.items() if blocks},
    )


def _fill(sections: Mapping[str, registry.Section], experiment: Experiment) -> dict[str, list[Block]]:
    return {
        title: [_captioned(block, experiment) for block in section(experiment)]
        for title, section in sections.items()
    }


def _captioned(block: AnyBlock, experiment: Experiment) -> AnyBlock | Figure:
    return drawing.captioned(block, experiment.label) if isinstance(block, Figure) else block


def _save_figures(chapter: Chapter, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for block in chain(chapter.figures, *chapter.sections.values()):
        if isinstance(block, Figure):
            (folder / f"{block.name}.svg").write_text(block.svg, encoding="utf-8")


def template_environment() -> Environment:
    """Set up the templates, which escape all text."""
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
    environment.filters["slug"] = lambda title: "-".join(title.lower().split())
    environment.filters["download"] = downloads.download
    environment.filters["pack_json"] = downloads.pack_json
    environment.globals |= {"words": words, "full_width": drawing.FULL, "unfolded": registry.SECTIONS}
    return environment
