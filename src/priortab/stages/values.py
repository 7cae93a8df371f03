"""What a stage is given: stored files, calls on them, and settings.

A stage's arguments are described before anything is computed. The workflow reads the files out of that description
to get a rule's inputs, and reruns the rule when its text changes. Both runners then `resolve` it to real values.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Stored:
    """Where one kind of result is kept, and how it is read and written."""

    pattern: str  # its path, with wildcards
    load: Callable[[Path], Any]
    save: Callable[[Any, Path], object] | None = None  # None if no stage of an experiment makes it
    is_folder: bool = False
    parts: tuple[str, ...] = ()  # the files within a folder that its rule names one by one


@dataclass(frozen=True)
class File:
    """One result, which stands for its loaded value among a stage's arguments."""

    name: str  # of its kind, such as "cohort" or "metrics"
    path: str
    stored: Stored = field(repr=False)
    wildcards: Mapping[str, str] = field(default_factory=dict, repr=False)

    @property
    def paths(self) -> list[str]:
        """The paths that a rule names."""
        return [f"{self.path}/{part}" for part in self.stored.parts] or [self.path]

    def load(self) -> Any:
        return self.stored.load(Path(self.path))

    def save(self, value: object) -> None:
        assert self.stored.save, f"{self.name} cannot be saved"
        self.stored.save(value, Path(self.path))


class Call:
    """A call of a module-level function, which stands for its result among a stage's arguments."""

    def __init__(self, function: Callable[..., object], /, **arguments: object) -> None:
        self.function, self.arguments = function, arguments

    def __repr__(self) -> str:
        return f"{self.function.__qualname__}({self.arguments})"


class SharedCall(Call):
    """A costly call, whose result the stages in one process share."""


def resolve(value: object, read: Callable[[File], object], shared: dict[str, object]) -> Any:
    """Replace each File by what `read` gives, and each Call by its result. `shared` keeps those of SharedCalls."""
    if isinstance(value, File):
        return read(value)
    if isinstance(value, SharedCall):
        if (key := repr(value)) not in shared:
            shared[key] = value.function(**resolve(value.arguments, read, shared))
        return shared[key]
    if isinstance(value, Call):
        return value.function(**resolve(value.arguments, read, shared))
    if isinstance(value, dict):
        return {key: resolve(item, read, shared) for key, item in value.items()}
    if isinstance(value, list):
        return [resolve(item, read, shared) for item in value]
    return value


def files_in(value: object) -> list[File]:
    """Return the distinct files that a value needs."""
    return list({item.path: item for item in _walk(value) if isinstance(item, File)}.values())


def functions_in(value: object) -> list[Callable[..., object]]:
    """Return the functions that resolving a value calls."""
    return [item.function if isinstance(item, Call) else item.stored.load for item in _walk(value)]


def _walk(value: object) -> Iterator[File | Call]:
    if isinstance(value, File | Call):
        yield value
    if isinstance(value, Call):
        value = value.arguments
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _walk(item)


def concatenate(lists: list[list[Any]]) -> list[Any]:
    return [item for items in lists for item in items]


def merge(mappings: list[Mapping[str, Any]]) -> Mapping[str, Any]:
    return {key: value for mapping in mappings for key, value in mapping.items()}
