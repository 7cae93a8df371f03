"""The `stage` decorator, which declares a step of an experiment for both runners."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import pandas as pd

from priortab.stages.plan import Job

Tables = dict[str, pd.DataFrame]
Outputs = Mapping[str, Any]
Function = TypeVar("Function", bound=Callable[..., Outputs])


@dataclass(frozen=True)
class Stage:
    """A function that returns its `tables` and `outputs` by name.

    Each of its parameters is named after one of its `inputs`, a function of `stages/inputs.py`, or a table.

    tables: each becomes NAME.tsv in the experiment's folder, `result.NAME` and the report's `table("NAME")`.
    outputs: its other results, which `stages/files.py` lists.
    inputs: functions that give a parameter's settings or files from the Job. A stage gets only the settings that
        it uses, so that no other key reruns it.
    when: whether an experiment has these tables.
    warnings: the texts to warn of, given the outputs. The workflow, `study` and `check` all show them.
    progress: what `study` says as the stage starts.
    is_eager: whether `study` runs it at once, and not when one of its tables is first used.
    models: registered models that it fits by name, so that a change to their code reruns it.
    memory_mb, minutes: what an analysis asks of the scheduler: a base, and so much for each megabyte of input.
    """

    name: str
    function: Callable[..., Outputs]
    tables: Sequence[str] = ()
    outputs: Sequence[str] = ()
    inputs: Mapping[str, Callable[[Job], object]] = field(default_factory=dict)
    when: Callable[[Job], bool] = lambda job: True
    warnings: Callable[[Outputs], Iterable[str]] | None = None
    progress: Callable[[Job], str] | None = None
    is_eager: bool = False
    models: Sequence[str] = ()
    memory_mb: tuple[float, float] = (2000, 4)
    minutes: tuple[float, float] = (15, 0.02)

    def run(self, arguments: Mapping[str, object]) -> Outputs:
        """Call the function, and check that it returned what it declares."""
        made, declared = self.function(**arguments), {*self.tables, *self.outputs}
        if made.keys() != declared:
            raise TypeError(f"the stage {self.name} declares {sorted(declared)}, but returned {sorted(made)}")
        return made


STAGES: dict[str, Stage] = {}


def stage(name: str | None = None, **declared: Any) -> Callable[[Function], Function]:
    """Declare a function as a Stage, whose fields are the keywords. The function itself is left as it is."""

    def register(function: Function) -> Function:
        new = Stage(name or function.__name__, function, **declared)
        if STAGES.setdefault(new.name, new).function is not function:
            raise ValueError(f"two stages are named {new.name}")
        return function

    return register
