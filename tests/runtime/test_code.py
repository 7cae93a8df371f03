"""Which edits to the source change a job's digest."""

import sys
from dataclasses import replace
from functools import wraps
from itertools import count

import numpy as np
import pandas as pd
import pytest

import priortab
from priortab.paths import PACKAGE, ROOT
from priortab.pipeline import rules
from priortab.runtime.code import CHANGE_NO_RESULT, package_graph, reached
from priortab.stages.registry import STAGES
from priortab.stages.registry import arguments as stage_arguments
from priortab.stages.runner import Runner

SOURCE = {
    "job.py": """
from priortab.config.words import is_event
from priortab.config import limits

def run(heading):
    from priortab.lazy import orthologues
    return is_event(heading), limits.LARGEST, orthologues()
""",
    "config/words.py": '''
from re import fullmatch

EVENTS = "dead|died"
COLOURS = "red|blue"

def is_event(heading, what="this column", limit=3):
    """A docstring."""
    if not heading:
        remedy = f"name {heading}"
        raise InputError(f"there is no heading in {what}; {remedy}")
    log.info("looking at %s", heading)
    check(heading, remedy, limit)
    prefix = "os_"
    return fullmatch(EVENTS, heading.removeprefix(prefix))  # a comment

def is_colour(heading):
    return fullmatch(COLOURS, heading)

PALETTE = [is_colour]
len(EVENTS)
''',
    "report.py": "from priortab.config.words import PALETTE",
    "config/limits.py": "LARGEST = 10",
    "lazy.py": "def orthologues(): return ROOT / 'resources' / 'mouse.tsv'",
    "../resources/mouse.tsv": "Trp53",
    "../resources/other.tsv": "unread",
}


@pytest.fixture
def job_digests(tmp_path, monkeypatch):
    monkeypatch.setenv("PRIORTAB_CACHE", str(tmp_path / "cache"))
    numbers = count()

    def after(old="", new=""):
        assert not old or sum(text.count(old) for text in SOURCE.values()) == 1
        root = tmp_path / str(next(numbers))
        for name, text in SOURCE.items():
            file = (root / "priortab" / name).resolve()
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text.replace(old, new))
        return reached(package_graph(root / "priortab", root / "resources"), ["priortab.job"])

    return after


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("dead|died", "dead"),
        ("if not heading", "if heading"),
        ("InputError", "KeyError"),
        ('"os_"', '"pfs_"'),
        ("from re import", "from regex import"),
        ("= 10", "= 11"),
        ("limit=3", "limit=4"),
        ("Trp53", "Trp63"),
        ("len(EVENTS)", "print(EVENTS)"),
        ("PALETTE = ", "FOUND_BY_NAME = 1\nPALETTE = "),
    ],
)
def test_an_edit_to_logic_that_the_job_uses_counts(job_digests, old, new):
    assert job_digests(old, new) != job_digests()


@pytest.mark.parametrize(
    "old",
    [
        "A docstring",
        "a comment",
        "there is no heading",
        "name {heading}",
        "this column",
        "looking at",
        "red|blue",
        "unread",
    ],
)
def test_wording_and_code_that_the_job_does_not_use_do_not_count(job_digests, old):
    assert job_digests(old, "other words") == job_digests()


def test_the_reading_of_headings_counts_for_a_cohort_and_the_reading_of_text_does_not_for_a_fit():
    def modules(stage):
        function, graph = STAGES[stage].function, package_graph(PACKAGE, ROOT / "resources")
        return {
            node.partition(":")[0] for node in reached(graph, [f"{function.__module__}:{function.__name__}"])
        }

    assert "priortab.io.roles" in modules("make_cohort")
    assert "priortab.evaluation.fitting" in modules("fit")
    assert "priortab.priors.walks" not in modules("make_mask")  # whose stage stands beside that of walks
    assert "priortab.io.text" not in modules("fit")


def unwatched_calls(monkeypatch, *arguments, **keys):
    """Run a study, and return by stage the definitions that ran although the workflow's digest leaves them out."""
    graph, run_stage, missed = package_graph(PACKAGE, ROOT / "resources"), Runner._run, {}
    monkeypatch.setattr(rules, "fingerprint", lambda script, *roots: reached(graph, roots))

    def traced(runner, stage, job):
        runner.get(stage_arguments(stage, job))  # earlier stages
        wildcards = {name: getattr(job, name) for name in rules.WILDCARDS}
        watched, ran = rules.Plan(runner.settings).params(stage.name)(wildcards)["code"], set()

        def call(values):
            sys.settrace(
                lambda frame, *_: ran.add((frame.f_globals.get("__name__"), frame.f_code.co_qualname))
            )
            try:
                return stage.function(**values)
            finally:
                sys.settrace(None)

        run_stage(runner, replace(stage, function=wraps(stage.function)(lambda **values: call(values))), job)
        nodes = {f"{module}:{name.partition('.')[0]}" for module, name in ran} & graph.keys()
        assert nodes
        unwatched = {node for node in nodes - watched.keys() if not node.startswith(CHANGE_NO_RESULT)}
        missed[stage.name] = missed.get(stage.name, set()) | unwatched

    monkeypatch.setattr(Runner, "_run", traced)
    dict(priortab.study(*arguments, **keys).tables)
    return missed


def test_every_function_that_a_stage_calls_is_in_its_digest(monkeypatch):
    random = np.random.default_rng(0)
    matrix = pd.DataFrame(random.normal(size=(30, 40))).add_prefix("x").add_prefix("s", axis=0)
    sheet = pd.DataFrame({"y": ["case", "control"] * 15}, matrix.index)
    missed = unwatched_calls(monkeypatch, matrix, sheet, target="y", models=["ridge"], graph=None)
    assert {"make_cohort", "fit", "score"} <= missed.keys()
    assert {stage: nodes for stage, nodes in missed.items() if nodes} == {}


def test_a_fit_depends_on_its_tasks_loss_and_not_on_the_reports_words_for_it():
    used = reached(package_graph(PACKAGE, ROOT / "resources"), ["priortab.stages.fitting:fit"])
    assert "priortab.tasks.survival:Survival" in used
    assert "priortab.tasks.survival:SURVIVAL_WORDING" not in used
