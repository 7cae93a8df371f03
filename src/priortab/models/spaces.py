"""The ranges from which a search draws a model's settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from optuna import Trial


@dataclass(frozen=True)
class Real:
    low: float
    high: float
    log: bool = False
    or_zero: bool = False  # 0 half of the time, as in the paper's "0, LogUniform(low, high)"

    def draw(self, trial: "Trial", name: str) -> float:
        if self.or_zero and not trial.suggest_categorical(f"use_{name}", [False, True]):
            return 0.0
        return trial.suggest_float(name, self.low, self.high, log=self.log)


@dataclass(frozen=True)
class Integer:
    low: int
    high: int
    log: bool = False

    def draw(self, trial: "Trial", name: str) -> int:
        return trial.suggest_int(name, self.low, self.high, log=self.log)


@dataclass(frozen=True)
class Choice:
    options: Sequence[int | str]

    def draw(self, trial: "Trial", name: str) -> float | str | None:
        return trial.suggest_categorical(name, self.options)


Space = dict[str, Real | Integer | Choice]
