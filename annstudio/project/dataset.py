"""A project's examples as a network learns from them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from annstudio import limits
from annstudio.data.encoder import Cells, Encoder
from annstudio.data.quantities import as_numbers
from annstudio.data.split import FEWEST_ROWS, Split
from annstudio.engine.evaluator import Inputs
from annstudio.errors import StudioError
from annstudio.facts import Fact, fact
from annstudio.progress import Progress, silent
from annstudio.project.preprocessing import Preprocessing, preprocessing, split_of
from annstudio.project.project import Project
from annstudio.project.sources import source_of
from annstudio.project.unseen import fair_split
from annstudio.project.words import taught
from annstudio.scoring.evaluation import Evaluation, leaves_out
from annstudio.tasks.task import Task

_COPIES_OF_OUTPUTS = 10  # that a step holds: the outputs, the right answers, and the working of the loss


@dataclass(frozen=True)
class Dataset:
    """Row numbers are the table's own; the rows of a separate test file follow them."""

    preprocessing: Preprocessing
    inputs: Inputs
    truth: np.ndarray
    split: Split
    groups: np.ndarray  # (rows,) whole numbers, shared by copies and by the rows of one group
    tested_on: Fact
    values: Mapping[str, Any]
    unknown: int  # test rows that are left out of the split, since the task does not have their class
    splitting_times: np.ndarray  # (rows,) for a split by time, and otherwise empty
    clock: str  # the input that those are the cells of, if they are an input's
    scored: (
        np.ndarray
    )  # the truth that counts in a score, in which mistakes that were relabelled keep their first class

    @cached_property
    def learned(self) -> np.ndarray:
        return np.sort(np.concatenate([self.split.training[0], self.split.validation[0]]))

    @cached_property
    def end(self) -> float:
        """The latest time that is learned from."""
        return float(np.nanmax(self.splitting_times[self.learned], initial=-np.inf))

    def times(self, rows: np.ndarray) -> np.ndarray:
        return self.cells(rows, [self.clock])[self.clock]

    def cells(self, rows: np.ndarray, names: Iterable[str]) -> Cells:
        return {name: self.preprocessing.encoder.named[name].read(self.values[name][rows]) for name in names}


def check_size(project: Project) -> None:
    """Refuses too few rows, and what would outgrow an ordinary computer though the table and the network each fit."""
    fitted, settings = preprocessing(project), project.settings
    if settings.holdout and len(fitted.rows) < FEWEST_ROWS:
        raise StudioError(
            f"Only {len(fitted.rows)} {source_of(project).too_few}. At least {FEWEST_ROWS} are needed, so that some "
            "can be left out to test on. Add more, or set “Rows left out” (holdout) to 0."
        )
    fitted.task.check_room(len(fitted.rows) + (len(project.test.frame) if project.test else 0))
    row_bytes = 4 * settings.members * (fitted.encoder.batch_width + _COPIES_OF_OUTPUTS * fitted.task.outputs)
    batch = settings.batch(round(len(fitted.rows) * (1 - settings.holdout)))
    if batch * row_bytes > limits.TRAINING_BYTES:
        raise StudioError(
            f"A step on {batch:,} rows at once needs more than the {limits.TRAINING_BYTES >> 30} GiB of memory that "
            f"one may use. Use mini-batch descent with a batch size of at most {limits.TRAINING_BYTES // row_bytes:,}."
        )


def dataset_of(
    project: Project,
    progress: Progress = silent,
    without: np.ndarray | None = None,
    encoder: Encoder | None = None,
    task: Task | None = None,
    earlier: Evaluation | None = None,
) -> Dataset:
    """The rows `without` are neither learned from nor scored on.

    A run that goes on gives its `encoder` and `task`, and its `earlier` evaluation.
    """
    check_size(project)
    fitted, source = preprocessing(project, without), source_of(project)
    fitted = replace(fitted, encoder=encoder or fitted.encoder, task=task or fitted.task)
    examples, split = source.examples(), split_of(project, fitted.task, without, earlier)
    split = fair_split(project, split, fitted.task)
    encoder, values = taught(project, fitted.encoder, fitted.task, split, progress)
    fitted = replace(fitted, encoder=encoder.taught(values, split.training, progress))
    inputs = fitted.encoder.encode(values, progress).for_many_passes()
    tested_on = examples.tested_on if leaves_out(split) else fact("tested.training", noun=source.noun)
    clock, encoding = project.design.clock, fitted.encoder.named.get(project.design.clock)
    times = as_numbers(project.data.series[clock].to_numpy()) if clock else np.empty(0)
    truth = fitted.task.truth(values)
    scored = fitted.task.truth(own) if (own := source.scored_values()) else truth
    unknown = int(np.count_nonzero(~fitted.task.is_known(scored[examples.test])))
    # A trend is found by moving the clock alone, which would also stretch a duration that is made from it.
    clock = clock if encoding and not encoding.discrete and clock not in fitted.encoder.operands else ""
    return Dataset(fitted, inputs, truth, split, source.groups(), tested_on, values, unknown, times, clock, scored)
