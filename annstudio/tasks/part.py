"""The share of a model's outputs, estimates and truth that belongs to one kind of target."""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from annstudio.scoring.evaluation import Evaluation

if TYPE_CHECKING:
    from annstudio.tasks.task import Task


class Part(NamedTuple):
    """A task, and where it lies within the whole."""

    task: "Task"
    outputs: slice
    subjects: slice
    column: int | None = None  # of the truth; None if the task is the whole

    def truth(self, whole: np.ndarray) -> np.ndarray:
        if self.column is None:
            return whole
        return whole[..., self.column].astype(int) if self.task.class_names else whole[..., [self.column]]

    def judged(self, whole: Evaluation) -> Evaluation:
        estimates = {name: getattr(whole, name) for name in ("estimates", "linear", "before")}
        estimates = {name: own[:, self.subjects] for name, own in estimates.items() if len(own)}
        return whole if self.column is None else replace(whole, truth=self.truth(whole.truth), **estimates)

    def unexplained(self, truth: np.ndarray, estimates: np.ndarray) -> np.ndarray:
        """(rows,) squared errors as shares of the truth's variance, from the whole truth and estimates."""
        truth, estimates = self.truth(truth), estimates[:, self.subjects]
        if truth.ndim > 1:
            return (np.square(estimates - truth) / np.where(truth.var(0), truth.var(0), 1)).mean(1)
        return self.task.misses(truth, estimates) / (1 - np.square(np.bincount(truth) / len(truth)).sum() or 1)

    def subject_of(self, target: str) -> int:
        """The place among all the estimates of a number's own, or of that of the first class."""
        return int(self.subjects.start + self.task.targets.index(target))
