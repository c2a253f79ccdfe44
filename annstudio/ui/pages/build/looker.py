"""Looks into the network on show, on a worker, and leaves most of the time to a run that is under way."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QObject, QTimer

from annstudio.data.encoder import Encoder
from annstudio.engine.graph import Graph
from annstudio.progress import Progress
from annstudio.project.dataset import Dataset, dataset_of
from annstudio.project.project import Project
from annstudio.tasks.task import Task
from annstudio.training.learner import Objective
from annstudio.ui.state.document import Document
from annstudio.ui.state.jobs import Done, LatestJob
from annstudio.workflow import first_state, objective_of

_REST = 4  # during training, a look is followed by a rest of this many times the processor time that it took


@dataclass(frozen=True, eq=False)
class Specimen:
    """A design on its rows, as a run prepared them if there is one. Its properties are slow at first."""

    project: Project
    encoder: Encoder | None
    task: Task | None
    prepared: Dataset | None

    @cached_property
    def dataset(self) -> Dataset:
        return self.prepared or dataset_of(self.project, encoder=self.encoder, task=self.task)

    @cached_property
    def objective(self) -> Objective:
        return objective_of(self.project, self.dataset)

    @cached_property
    def starting_weights(self) -> np.ndarray:
        return first_state(self.project, self.dataset, self.objective).weights[0]

    def suits(self, project: Project, encoder: Encoder | None) -> bool:
        own = self.project
        same_rows = own.data is project.data and own.test is project.test and self.encoder is encoder
        return same_rows and (own is project or own.design.learns_like(project.design))


Look = Callable[[Specimen, np.ndarray, Progress], object]
"""It is given the first member's weights (size,)."""


class Looker(LatestJob):
    def __init__(self, document: Document, owner: QObject, least_ms: int, view: str) -> None:
        """During training, looks are at least `least_ms` apart. They are for one of the Build page's views."""
        super().__init__(owner)
        self._document, self._least_ms, self._view = document, least_ms, view
        self._specimen: Specimen | None = None
        self._wanted: tuple[Look, Done, Graph | None] | None = None
        self._resting = QTimer(self, singleShot=True)
        self._resting.timeout.connect(self._begin)
        self.ended.connect(self._begin_soon)
        document.trainer.state_changed.connect(self._begin)
        document.closing.connect(self._forget)

    @property
    def can_look(self) -> bool:
        """Before any training it can too, unless preparing the rows is itself long work."""
        document, trainer = self._document, self._document.trainer
        if not (document.project and document.analysis) or document.analysis.blocker:
            return False
        if self._view not in document.views.on_build:  # the page is about to turn to another
            return False
        return bool(trainer.latest or not document.project.network.preparers)

    @property
    def _graph(self) -> Graph | None:
        return self._document.analysis.graph if self._document.analysis else None

    def look(self, look: Look, done: Done) -> None:
        """Only the newest request waits, and it is given the weights that are on show when its turn comes."""
        self._wanted = look, done, self._graph
        self._begin()

    def cancel(self) -> None:
        self._wanted = None
        super().cancel()

    def _forget(self) -> None:
        self.cancel()
        self._specimen = None

    def _begin_soon(self) -> None:
        if self._wanted and not self._resting.isActive():
            self._resting.start(0)  # after the result has been handed over

    def _begin(self) -> None:
        if self._document.trainer.state != "training":
            self._resting.stop()
        if self.active or self._resting.isActive() or not (self._wanted and self.can_look):
            return
        (look, done, asked_of), self._wanted = self._wanted, None
        if asked_of != self._graph:  # it may hold weights or layers that are gone, and its view will ask afresh
            return
        specimen, snapshot = self._shown(), self._document.trainer.latest

        def work(progress: Progress) -> tuple[object, float]:
            weights = snapshot.weights if snapshot else specimen.starting_weights
            start = time.thread_time()
            return look(specimen, weights, progress), time.thread_time() - start

        def hand_over(result: tuple[object, float]) -> None:
            if self._document.trainer.state == "training":
                self._resting.start(max(self._least_ms, round(1000 * _REST * result[1])))
            done(result[0])

        self.start_when_free(work, hand_over)

    def _shown(self) -> Specimen:
        project, trainer = self._document.project, self._document.trainer
        assert project
        dataset = trainer.experiment.dataset if trainer.experiment and trainer.latest else None
        run = self._document.run if trainer.latest else None
        fitted = dataset.preprocessing if dataset else run.model if run else None
        encoder, task = (fitted.encoder, fitted.task) if fitted else (None, None)
        if not (self._specimen and self._specimen.suits(project, encoder)):
            self._specimen = Specimen(project, encoder, task, dataset)
        return self._specimen
