"""Keeps a probe of the document's network, with the weights on show."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from annstudio.data.encoder import Encoder
from annstudio.insight.trace import set_weight
from annstudio.project.edits import with_weights
from annstudio.project.project import TypedWeight
from annstudio.training.state import State
from annstudio.training.training import Training
from annstudio.ui.neurons.anatomy import Neuron, Weight
from annstudio.ui.neurons.probe import NetworkProbe
from annstudio.ui.state.document import Document
from annstudio.ui.state.jobs import LatestJob
from annstudio.ui.state.training_loop import least_seconds

_PACING_SECONDS, _VITALS_FRAMES = 0.5, 14  # between two settings of the frame rate, and two close looks
_STALE_SECONDS = 1.5  # a longer wait for a frame was a pause
_FEWEST_FRAMES, _MOST_FRAMES = 2, 21  # a second
_WINDOWS_SHARE = 0.09  # of the time. Painting holds Python's lock, so training stands still meanwhile


class NetworkWatcher(QObject):
    """Follows the document while it is `watched`. While `probe` is None, `obstacle` says why, if anything does."""

    rebuilt = Signal()
    changed = Signal()  # the weights, and so the responses
    pointed = Signal()

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self.document, self.watched = document, False
        self.probe: NetworkProbe | None = None
        self.obstacle = ""
        self.neuron: Neuron | None = None  # under the mouse, and so enlarged on the map
        self._columns: tuple[str, ...] = ()
        self._job = LatestJob(self)
        self._job.failed.connect(partial(self._take, None))
        self.held = False  # the columns that are not on the map stay at their typical values
        self._usual_rate, self._examined_at = document.trainer.frame_rate, 0.0
        self._paced, self._frames = _clocks(), 0  # when the frame rate was last set, and the frames since
        self._lately = np.zeros(4)  # fading sums of those, in a hurry
        document.opened.connect(self._forget)
        document.changed.connect(self._follow)
        document.trainer.snapshot.connect(self._look)
        document.trainer.state_changed.connect(self._look)

    @property
    def current(self) -> bool:
        """False for the moment after an edit in which the former probe is still on show."""
        return bool(self.probe and self.probe.project is self.document.project)

    def is_hurried(self) -> bool:
        """Whether training is going as fast as it can, so that whatever the window does slows it."""
        trainer = self.document.trainer
        if not (self.watched and trainer.state == "training" and trainer.experiment and trainer.latest):
            return False
        least = least_seconds(trainer.speed, trainer.experiment.project.settings.epochs)
        return trainer.experiment.seconds >= least * trainer.latest.epoch

    @property
    def state(self) -> State:
        """What training would go on from, with the weights on show."""
        assert self.probe
        trainer = self.document.trainer
        if trainer.experiment and trainer.latest:
            return trainer.experiment.training.state
        if run := trainer.shown_run:
            return replace(run.state, weights=run.model.weights)
        return self.probe.starting_state()

    def type_weight(self, weight: Weight, value: float) -> None:
        """Into the design while the network is untrained, and into the run after that."""
        probe, layer = self.probe, weight.neuron.layer
        if not (probe and self.current):
            return
        neuron, source = probe.groups[layer].cell(weight)
        if self.document.trainer.untrained:
            shape = probe.matrices[layer].shape
            typed = TypedWeight(layer, shape, (neuron, source % shape[1]), value)
            self.document.edit("Type a weight", with_weights(probe.project, [typed]), merge=weight)
        else:
            self.rewrite(lambda state: set_weight(probe.objective, state, layer, neuron, source, value))

    def rewrite(self, change: Callable[[State], None]) -> None:
        """Changes the weights of the run on show, or of one begun for the purpose."""
        trainer = self.document.trainer
        run = trainer.shown_run

        def rewritten(training: Training) -> None:
            if run:  # it shows its best epoch, which need not be its last
                training.state.weights[...] = run.model.weights
            change(training.state)

        if self.current:
            trainer.rewrite(rewritten)

    def watch(self, watched: bool) -> None:
        self.watched = watched
        self.document.trainer.frame_rate = _MOST_FRAMES if watched else self._usual_rate
        self._follow()

    def point_at(self, neuron: Neuron | None) -> None:
        if neuron != self.neuron:
            self.neuron = neuron
            self.pointed.emit()

    def slice_along(self, across: str, up: str) -> None:
        self._columns = (across, up)
        self.hold_others(self.held)

    def hold_others(self, held: bool) -> None:
        self.held = held
        if probe := self.probe:
            probe.slice_along(self._columns, held)
            probe.look(probe.weights, closely=False)
            self.rebuilt.emit()

    def _forget(self) -> None:
        self._columns = ()
        self._take(None)

    def _follow(self) -> None:
        project = self.document.project
        self._job.cancel()
        if not self.watched or project is None:
            return
        if self.probe and self.probe.suits(project) and self._reads_alike(self.probe):
            before, self.probe.project = self.probe.project, project
            # Typing a weight changes nothing else, and must not close the card that it is typed on.
            typed = before.design.weights != project.design.weights and before.network is project.network
            self._look() if typed else self._take(self.probe)
            return
        columns, encoder, held = self._columns, self._encoder(), self.held
        self._job.start(lambda _: NetworkProbe(project, columns, encoder, held), self._take)

    def _encoder(self) -> Encoder | None:
        """That of the weights on show. A run from an older file may have prepared its rows otherwise."""
        trainer, fitted = self.document.trainer, self.document.preprocessing
        if trainer.experiment and trainer.latest:  # without that, it is the ending run of an earlier design
            return trainer.experiment.dataset.preprocessing.encoder
        run = None if trainer.experiment else self.document.run_with_id(trainer.shown_id or "")
        return run.model.encoder if run else fitted.encoder if fitted else None

    def _reads_alike(self, probe: NetworkProbe) -> bool:
        return self._encoder() in (probe.encoder, probe.given)

    def _take(self, probe: NetworkProbe | None, obstacle: str = "") -> None:
        self.probe, self.obstacle, self.neuron = probe, obstacle, None
        self._examined_at = 0.0
        self.rebuilt.emit()
        self._look()

    def _look(self) -> None:
        probe, trainer, start = self.probe, self.document.trainer, time.monotonic()
        if not (probe and self.watched and self.current):
            return
        if trainer.latest and not self._reads_alike(probe):
            if not self._job.active:
                self._follow()
            return
        self._frames += 1
        if trainer.state != "training" or start - self._paced[0] > _PACING_SECONDS:
            self._pace()
        if closely := trainer.state != "training" or (start - self._examined_at) * trainer.frame_rate > _VITALS_FRAMES:
            self._examined_at = start
        run = None if trainer.rewound else trainer.shown_run
        probe.task = run.model.task if run else probe.dataset.preprocessing.task
        if trainer.latest or not trainer.busy or trainer.untrained:  # a run that is being prepared has no weights yet
            probe.look(trainer.latest.weights if trainer.latest else self.state.weights[0], closely)
        self.changed.emit()

    def _pace(self) -> None:
        """Asks for as many frames as the window can paint in its share of the time that the program is given."""
        rate, now = _MOST_FRAMES, _clocks()
        if self.is_hurried() and now[0] - self._paced[0] < _STALE_SECONDS:
            self._lately = 0.7 * self._lately + (*now - self._paced, self._frames)
            passed, worked, painted, frames = self._lately
            rate = round(_WINDOWS_SHARE * min(1, worked / passed) * frames / (painted + 1e-6))
        self.document.trainer.frame_rate = min(max(rate, _FEWEST_FRAMES), _MOST_FRAMES)
        self._paced, self._frames = now, 0


def _clocks() -> np.ndarray:
    """Seconds on the wall, of all the program's work, and of this thread's."""
    return np.array([time.monotonic(), time.process_time(), time.thread_time()])
