"""Optimisers, or batch sizes, racing down a landscape."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QTimer

from annstudio.insight import landscape
from annstudio.insight.landscape import STEPS, Terrain
from annstudio.insight.practice import PRACTICE
from annstudio.progress import Progress, portion
from annstudio.training.settings import Settings
from annstudio.ui import theme
from annstudio.ui.pages.build.surveys import Survey
from annstudio.ui.plots.relief import RaceCurves, Relief, Trail
from annstudio.ui.state.document import Document
from annstudio.ui.widgets import Button, EmptyState, Label, NumberField, Panel, Segmented, column, row, stack, tip

_FRAME_MS = 33
_TINTS = (0, 2, 3, 4)
_NO_RACE = "Click anywhere on the landscape, and they will race down from there."


class Race(Panel):
    """Its controls and its curves. It also draws the paths on `relief`, which lies in the chart."""

    def __init__(self, document: Document) -> None:
        self.between = Segmented({"optimisers": "Optimisers", "batches": "Batch sizes"}, "Who races")
        self.rate, self.curves, self.relief = NumberField(1e-6, 1e3, log=True), RaceCurves(), Relief()
        self.rate.setAccessibleName("Learning rate of the race")
        self.rate.setToolTip(tip("Every racer has the same learning rate, and takes as many steps."))
        self.go = Button("Race", self._begin, icon="mdi6.flag-checkered")
        self._faces = stack(EmptyState("mdi6.flag-checkered", "A race downhill", _NO_RACE), self.curves)
        controls = row(Label("Rate", "small", "muted"), self.rate, self.go, None)
        super().__init__(column(self.between, controls, self._faces, margin=theme.S, grow=self._faces))
        self.trails: Sequence[Trail] = ()
        self._survey: Survey | None = None
        self._start, self._step = np.zeros(2), 0
        self._job, self._timer = document.latest_job(self), QTimer(self, interval=_FRAME_MS)
        self._timer.timeout.connect(self._advance)
        self.between.chosen.connect(self._begin)
        self.rate.edited.connect(self._begin)

    def set_survey(self, survey: Survey | None) -> None:
        """On a landscape for practice, the race begins by itself."""
        if survey and not (self._survey and self._survey.rate != self.rate.value()):  # a typed one stays
            self.rate.set_value(survey.rate)
        self._survey = survey
        self._job.cancel()
        self.setEnabled(survey is not None)
        self._show([])
        if survey:
            self._start = survey.start
            if survey.kind in PRACTICE:
                self._begin()

    def start_from(self, place: np.ndarray) -> None:
        self._start = place
        self._begin()

    def _begin(self) -> None:
        if self._survey and (rate := self.rate.value()):
            terrain = self._survey.terrain
            by_batch = self.between.value() == "batches"
            racers = landscape.batch_sizes(rate, len(terrain.rows)) if by_batch else landscape.optimisers(rate)
            doing = "Racing" * (self._survey.kind not in PRACTICE)
            self._job.start(partial(_raced, terrain, self._start, racers), self._show, doing)

    def _show(self, trails: Sequence[Trail]) -> None:
        self.trails, self._step = trails, 0
        self.curves.set_trails(trails, STEPS)
        self._faces.setCurrentIndex(bool(trails))
        self._timer.start()
        self._advance()

    def _advance(self) -> None:
        """Slowly at first, where most happens."""
        self._step += 1 + self._step // 40
        run = self._survey.run if self._survey else None
        trails = [replace(trail, places=trail.places[: self._step + 1]) for trail in self.trails]
        self.relief.set_trails([*([] if run is None else [Trail("The run", "text", run)]), *trails[::-1]])
        self.curves.reveal(self._step)
        if self._step >= STEPS or not trails:
            self._timer.stop()


def _raced(terrain: Terrain, start: np.ndarray, racers: dict[str, Settings], progress: Progress) -> list[Trail]:
    trails = []
    for place, (name, settings) in enumerate(racers.items()):
        path = terrain.descent(start, settings, portion(progress, place / len(racers), (place + 1) / len(racers)))
        trails.append(Trail(name + " (blew up)" * (len(path) <= STEPS), _TINTS[place], path, terrain.losses(path)))
    return trails
