"""Write docs/results.md from a results folder: python benchmarks/results_page.py RESULTS_FOLDER"""

import argparse
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from priortab.errors import InputError
from priortab.pipeline.results import load_results
from priortab.report import gains, overview, paper, words
from priortab.report.blocks import Block, Cell, MeanStd, Table, Text, number
from priortab.report.results import Experiment, Results
from priortab.report.sections import transfer
from priortab.report.sections.scores import means_and_stds
from priortab.report.sections.studies import removal, sweep, top_walk

INTRODUCTION = (
    "Mean held-out scores, with the best in bold. `make results-doc` writes this page from a results folder, whose "
    "report has the intervals and all metrics. [performance.md](performance.md#both-papers-on-the-stand-ins) gives the "
    "command and the data."
)
CAVEAT = (
    "The paper's figures follow 500 trials, on its own rows and graph, with one tumour on both sides of a split. So "
    "compare patterns, not decimals. The best rival is the highest of the paper's baselines that were run, picked on "
    "these scores."
)
# Underscores inside a word start no emphasis, so names such as pdx_brca stay readable in the source.
MARKUP = re.compile(r"[\\`*|<>\[\]$~&]|(?<![^\W_])_|_(?![^\W_])")


def results_page(folder: Path) -> str:
    results = load_results(folder)
    parts = ["# Results", INTRODUCTION]
    if len(results.confirming) < len(results.all):
        parts.append(words.DEVELOPMENT)
    parts += _chapter("Summary", [*provenance(results, folder), *map(Text, overview.tally(results))])
    parts += _chapter("Against the PLATO paper", beside_the_paper(results))
    families = defaultdict(list)
    for each in results.all:
        families[each.name.partition("_")[0], each.metric].append(each)
    for (family, metric), experiments in families.items():
        details = [block for each in experiments for block in studies(each)]
        parts += _chapter(f"{family}: {words.metric_name(metric)}", [scores(experiments), *details])
    return "\n\n".join(parts) + "\n"


def scores(experiments: list[Experiment]) -> Table:
    """A row for each model, and a column for each experiment."""
    models = list(dict.fromkeys(model for each in experiments for model in each.variants))
    models += ["ensemble"] if any("ensemble" in each.full_models for each in experiments) else []
    columns = {"Model": [*models, "Samples", "Features", "Splits", "Prior helped"]}
    for each in experiments:
        helped = gains.prior_helped(each)
        about = [*(each.summary[key] for key in ("samples", "features", "splits")), helped and helped.short]
        columns[each.label] = [*means_and_stds(each, each.metric, models), *about]
    return Table("scores", "", pd.DataFrame(columns))


def beside_the_paper(results: Results) -> Iterator[Block]:
    published, lines = paper.published(), []
    for table in paper.REGIMES:
        for each in paper.paper_experiments(results, table):
            figures = published[(published["table"] == table) & (published["experiment"] == each.name)]
            theirs, ours = figures.set_index("model")["pearson"], each.scores("pearson")
            rivals = theirs.index.drop("plato")
            best = [scores.reindex(rivals).max() for scores in (ours, theirs)]
            lines.append([each.label, ours["naive"], ours.get("plato"), best[0], theirs["plato"], best[1]])
    if lines:
        yield Text(CAVEAT)
        columns = [
            "Pooled Pearson",
            "Naive",
            "PLATO",
            "Its best rival",
            "PLATO, paper",
            "Its best rival, paper",
        ]
        yield Table("paper", "", pd.DataFrame(lines, columns=columns))


def studies(experiment: Experiment) -> Iterator[Block]:
    tables = [transfer.learning_table(experiment)] if experiment.protocol["transfer"] else []
    for name, section in {"sweep": sweep, "removal": removal, "top_walk": top_walk}.items():
        if experiment.protocol["studies"][name]:
            tables += section.tables(experiment)
    for table in tables:
        if "agreement" not in table.name:
            yield replace(table, title=f"{experiment.label}: {table.title}")
            yield Text(table.note.partition(", mean ±")[0] + ".")


def provenance(results: Results, folder: Path) -> Iterator[Text]:
    """Where the figures come from, in a few sentences."""
    if records := sorted(folder.glob("runs/*/run.json")):
        record = json.loads(records[-1].read_bytes())
        hardware = record["hardware"]
        yield Text(
            f"The last run was on {words.counted(hardware['cores'], 'core')} ({hardware['processor']}) with "
            f"{hardware['memory_gb']:.0f} GB and {words.joined(hardware['gpus']) or 'no GPU'}."
        )
    replaced = (results.sources["version"] == "given in the config").sum()
    if replaced:
        yield Text(f"Other files stood in for {words.counted(replaced, 'download')}.")


def escaped(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def _chapter(title: str, blocks: Iterable[Block]) -> list[str]:
    parts = []
    for block in blocks:
        if isinstance(block, Text):
            parts.append(escaped(block.text))
        elif isinstance(block, Table) and len(block.frame):
            parts += [f"### {escaped(block.title)}", _grid(block)] if block.title else [_grid(block)]
    return [f"## {escaped(title)}", *parts] if parts else []


def _grid(table: Table) -> str:
    heading = [escaped(str(name)) for name in table.frame.columns]
    rows = [f"| {' | '.join(map(_cell, row))} |" for row in table.frame.itertuples(index=False, name=None)]
    rule = "|".join("---:" if numeric else "---" for numeric in table.numeric)
    return "\n".join([f"| {' | '.join(heading)} |", f"|{rule}|", *rows])


def _cell(given: object) -> str:
    if isinstance(given, MeanStd) and pd.notna(given.mean):
        return f"**{number(given.mean)}**" if given.is_best else number(given.mean)
    return escaped(Cell.of(given).text)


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
