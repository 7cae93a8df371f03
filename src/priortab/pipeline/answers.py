"""results/answers.json: the report's answers, which its job saves and the console shows."""

import json
import shlex
import shutil
from collections.abc import Iterator
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING, TypedDict

from priortab.paths import OUTDATED
from priortab.pipeline.terminal import printable
from priortab.runtime.files import write_text

if TYPE_CHECKING:
    from priortab.report.page import Chapter

ANSWERS = Path("results/answers.json")
PAGE = Path("results/report.html")
MAX_IN_FULL = 8  # with more experiments than this, each gets only its headline and its warnings
MAX_WIDTH = 110


class SavedAnswer(TypedDict):
    question: str
    answer: str
    summary: str
    details: str
    is_warning: bool


def save_answers(chapters: "list[Chapter]") -> None:
    """Write each experiment's headline, failed assays, answers and commands, as the page has them."""
    from priortab.report.blocks import Command
    from priortab.report.sections.samples import outlier_sentence

    experiments = {
        chapter.experiment.name: {
            "headline": chapter.headline,
            "outliers": outlier_sentence(chapter.experiment),
            "answers": [
                SavedAnswer(
                    question=answer.question,
                    answer=answer.short,
                    summary=answer.parts[0],
                    details=answer.parts[1],
                    is_warning=answer.tone == "warning",
                )
                for answer in chapter.answers
            ],
            "commands": [
                asdict(block) for block in chain(*chapter.next_steps.values()) if isinstance(block, Command)
            ],
        }
        for chapter in chapters
    }
    write_text(ANSWERS, json.dumps(experiments, indent=1, ensure_ascii=False) + "\n")


def version() -> int | None:
    """Return a number that changes whenever the answers are written, or None if there are none."""
    return ANSWERS.stat().st_mtime_ns if ANSWERS.is_file() else None


def describe(shell_folder: Path) -> str:
    """Lay out the answers and the report's path, for a user whose shell is in this folder."""
    experiments = json.loads(ANSWERS.read_bytes()) if ANSWERS.is_file() else {}
    lines = []
    for name, experiment in experiments.items():
        lines += ["", _wrap(f"{name}: {experiment['headline']}", indent=0)]
        if experiment["outliers"]:
            lines.append(_wrap(f"Warning: {experiment['outliers']}", indent=2))
        if len(experiments) > MAX_IN_FULL:
            lines += _answer_lines([answer for answer in experiment["answers"] if answer["is_warning"]])
        else:
            lines += _answer_lines(experiment["answers"])
            lines += _command_lines(experiment["commands"], shell_folder)
    return "\n".join([*lines, "", f"Report: {shown(PAGE, shell_folder)}"])


def shown(path: Path, shell_folder: Path) -> Path:
    """Return a path as it can be typed in the user's shell."""
    path = path.absolute()
    return path.relative_to(shell_folder) if path.is_relative_to(shell_folder) else path


def _answer_lines(answers: list[SavedAnswer]) -> Iterator[str]:
    """Yield a line for each question, and the reason below any warning."""
    width = max((len(answer["question"]) for answer in answers), default=0)
    for answer in answers:
        yield printable(f"  {answer['question']:{width}}  {answer['answer']}")
        if answer["is_warning"]:
            yield _wrap(f"{answer['summary']} {answer['details']}", indent=4)


def _command_lines(commands: list[dict[str, str]], shell_folder: Path) -> list[str]:
    """Return the command for the recommended model, on one line, or say how to save that model."""
    if not commands:
        return []
    text, model = commands[0]["text"], Path(commands[0]["path"])
    if not model.is_dir() or (model / OUTDATED).exists():
        return ["  To save the model for new samples, run this again with the target `bundles`."]
    if Path.cwd() != shell_folder:
        text = f"(cd {shlex.quote(str(shown(Path.cwd(), shell_folder)))} && {text})"
    return ["  To score new samples:", printable(f"    {text}")]


def _wrap(text: str, indent: int) -> str:
    width = min(shutil.get_terminal_size((MAX_WIDTH, 0)).columns, MAX_WIDTH)
    first, later = " " * indent, " " * max(indent, 2)
    return fill(printable(text), width, initial_indent=first, subsequent_indent=later, break_on_hyphens=False)
