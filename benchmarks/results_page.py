"""Write docs/results.md from a results folder: python benchmarks/results_page.py RESULTS_FOLDER"""

import argparse
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from priortab.errors import InputError
from priortab.pipeline.results import load_results
from priortab.report import gains, graphs, overview, paper, signal, words
from priortab.report.blocks import Block, Cell, Table, Text
from priortab.report.results import Experiment, Results
from priortab.report.sections import transfer
from priortab.report.sections.scores import score_table
from priortab.report.sections.studies.summary import study_tables

INTRODUCTION = (
    "`make results-doc` writes this page from a results folder; do not "
    "edit it by hand. All scores are on held-out data. [report.md](report.md) explains the verdicts, and "
    "[performance.md](performance.md#both-papers-on-the-stand-ins) gives the command and the data behind the "
    "committed page."
)
# Underscores inside a word start no emphasis, so names such as pdx_brca stay readable in the source.
MARKUP = re.compile(r"[\\`*|<>\[\]$~&]|(?<![^\W_])_|_(?![^\W_])")


def results_page(folder: Path) -> str:
    results = load_results(folder)
    parts = ["# Results", INTRODUCTION]
    if len(results.confirming) < len(results.all):
        parts.append(words.DEVELOPMENT)
    parts += _chapter(
        "Budget and splits", [overview.budget(results), *provenance(results, folder)], titled=False
    )
    parts += _chapter("The headline of each experiment", [overview.headlines(results)], titled=False)
    parts += _chapter("PLATO's tables", paper.blocks(results))
    tabled = {each.name for table in (1, 4) for each in paper.paper_experiments(results, table)}
    others = [each for each in results.all if each.name not in tabled]
    new_drugs = [each for each in others if each.protocol["splits"]["unit"] == "treatments"]
    parts += _experiments("Held-out drugs", new_drugs)
    parts += _experiments(
        "sTabNet's experiments, and others", [each for each in others if each not in new_drugs]
    )
    parts += _chapter(
        "Average rank, without the development experiments", [overview.average_ranks(results)], titled=False
    )
    parts += _chapter("Real against shuffled priors", [overview.priors(results)], titled=False)
    for name in graphs.graph_names(results):
        texts = [block for block in graphs.blocks(results, name) if isinstance(block, Text)]
        parts += _chapter(f"Graph {name}", texts)
    return "\n\n".join(parts) + "\n"


def provenance(results: Results, folder: Path) -> Iterator[Text]:
    """Where the figures come from, in a few sentences."""
    if records := sorted(folder.glob("runs/*/run.json")):
        record = json.loads(records[-1].read_bytes())
        hardware = record["hardware"]
        yield Text(
            f"The last run was on {words.counted(hardware['cores'], 'core')} ({hardware['processor']}) with "
            f"{hardware['memory_gb']:.0f} GB and {words.joined(hardware['gpus']) or 'no GPU'}."
        )
    if replaced := results.sources["source"][results.sources["version"] == "given in the config"].tolist():
        yield Text(f"Other files stood in for the catalogue's downloads of {words.joined(replaced)}.")
    alike = defaultdict(list)
    for each in results.all:
        for model, settings in each.protocol["settings"].items():
            alike[f"{model} had " + ", ".join(f"{key} {value}" for key, value in settings.items())].append(
                each.name
            )
    for clause, names in alike.items():
        yield Text(f"In {words.joined(names)}, {clause}.")


def escaped(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def _chapter(title: str, blocks: Iterable[Block], titled: bool = True) -> list[str]:
    parts = list(_rendered(blocks, titled))
    return [f"## {escaped(title)}", *parts] if parts else []


def _experiments(title: str, experiments: list[Experiment]) -> list[str]:
    parts = []
    for each in experiments:
        description = f"{each.protocol['description']}. " * bool(each.protocol["description"])
        blocks: list[Block] = [Text(description + signal.headline(each)), score_table(each)]
        further = (signal.omics_added(each), signal.batch_predicts(each), gains.transfer_helped(each))
        blocks += [Text(f"{answer.question} {answer.short}. {answer.text}") for answer in further if answer]
        if each.protocol["transfer"]:
            blocks += [Text(transfer.coverage(each)), transfer.learning_table(each)]
        blocks += study_tables(each)
        parts += [f"### {escaped(each.label)}", *_rendered(blocks, titled=False)]
    return [f"## {title}", *parts] if parts else []


def _rendered(blocks: Iterable[Block], titled: bool) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Text):
            yield escaped(block.text)
        elif isinstance(block, Table) and len(block.frame):
            yield from [f"### {escaped(block.title)}"] * titled
            yield _grid(block)
            yield from [escaped(block.note)] * bool(block.note)


def _grid(table: Table) -> str:
    heading = [escaped(str(name)) for name in table.frame.columns]
    rule = ["---:" if numeric else "---" for numeric in table.numeric]
    rows = [[_cell(cell) for cell in row] for row in table.rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in (heading, rule, *rows))


def _cell(cell: Cell) -> str:
    return f"**{cell.text}**" if cell.style == "best" else escaped(cell.text)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Write the results as Markdown.")
    parser.add_argument("results", type=Path, help="a results folder whose report has been made")
    parser.add_argument("-o", "--output", type=Path, default="docs/results.md", help="default: %(default)s")
    given = parser.parse_args(arguments)
    try:
        page = results_page(given.results)
    except (InputError, FileNotFoundError) as error:
        sys.exit(f"ERROR: {error}")
    given.output.parent.mkdir(parents=True, exist_ok=True)
    given.output.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
