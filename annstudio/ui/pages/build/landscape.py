"""The loss landscape of the network on show, or one to practise on, and races down it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMenu

from annstudio.insight import landscape
from annstudio.insight.landscape import STEPS, Terrain
from annstudio.insight.practice import PRACTICE, Practice
from annstudio.insight.vitals import sample_of
from annstudio.insight.weight_names import input_names
from annstudio.progress import Progress, portion
from annstudio.training.settings import Settings
from annstudio.training.training import Snapshot
from annstudio.ui import theme
from annstudio.ui.pages.build.charts import Chart
from annstudio.ui.pages.build.looker import Looker, Specimen
from annstudio.ui.plots.relief import RaceCurves, Relief, Trail
from annstudio.ui.state.document import Document
from annstudio.ui.widgets import (
    Box,
    Button,
    Choice,
    Divider,
    EmptyState,
    Label,
    MenuButton,
    NumberField,
    Panel,
    Segmented,
    column,
    literal,
    row,
    stack,
    tip,
)

TERRAINS = {"run": "A plane through the run", "weights": "Two of its weights"} | {
    k: p.title for k, p in PRACTICE.items()
}

_LOOK_MS, _FRAME_MS = 500, 33
_MOST_OFFERED = 120
_TINTS = (0, 2, 3, 4)
_NO_RUN = "Press Train, and the run’s path will be drawn over the loss around it."
_NO_RACE = "Click anywhere on the landscape, and they will race down from there."


@dataclass(frozen=True, eq=False)
class _Survey:
    kind: str
    terrain: Terrain
    losses: np.ndarray
    titles: tuple[str, str]
    note: str
    start: np.ndarray
    rate: float
    run: np.ndarray | None = None  # (moments, 2)
    offered: dict[int, tuple[str, str]] = field(default_factory=dict)  # what each weight joins, by its place
    which: Sequence[int] = ()


class LandscapeChart(Chart):
    """Until one is chosen, it shows the run if there is one, and otherwise the valley."""

    def __init__(self, document: Document, race: "Race") -> None:
        self.relief, self._race = race.relief, race
        self.choice, self.note = Choice(TERRAINS, "Landscape"), Label(style="small", tint="muted", wrap=True)
        self.sides = [
            MenuButton(f"Choose the weight {way}", partial(self._list_weights, side), "icon", icon)
            for side, (way, icon) in enumerate({"across": "mdi6.arrow-left-right", "up": "mdi6.arrow-up-down"}.items())
        ]
        self._pair = Box(row(*self.sides, gap=0))
        self._empty = EmptyState("mdi6.terrain", "The loss landscape", _NO_RUN)
        super().__init__(document, self.relief, self._empty, self.choice, self._pair, None, foot=self.note)
        self.survey: _Survey | None = None
        self._chosen, self._which = "", list[int]()
        self._asked: np.ndarray | None = None  # the weights last surveyed, so that a race is not cleared for nothing
        self._looker = Looker(document, self, _LOOK_MS)
        self._looker.failed.connect(self._give_up)
        self._pair.hide()
        self.choice.edited.connect(self.choose)
        self.relief.clicked.connect(race.start_from)
        document.closing.connect(partial(self.choose, ""))

    def choose(self, kind: str) -> None:
        self._chosen = kind
        self._clear()
        self.redraw()

    def draw(self, snapshot: Snapshot | None) -> bool:
        trainer = self.document.trainer
        kind = self._chosen or ("run" if snapshot else "valley")
        if kind != self.choice.value():
            self.choice.set_value(kind)
            self._clear()
        if kind in PRACTICE:
            if not (self.survey or self._looker.active):
                self._looker.start(partial(_practice, kind, PRACTICE[kind]), self._show)
        elif not self._looker.can_look or (kind == "run" and not snapshot):
            self._give_up(_NO_RUN)
        elif not (snapshot and self._asked is not None and np.array_equal(self._asked, snapshot.weights)):
            self._asked = snapshot.weights if snapshot else None
            moments = [moment.weights for moment in trainer.moments if snapshot and moment.epoch <= snapshot.epoch]
            moments *= len(trainer.moments) > 1 or trainer.untrained  # a very large network keeps only its last
            find = (
                partial(_of_run, moments) if kind == "run" else partial(_of_weights, moments, self.survey, self._which)
            )
            self._looker.look(find, self._show)
        return self.survey is not None

    def _list_weights(self, side: int, menu: QMenu) -> None:
        takers: dict[str, QMenu] = {}
        for weight, (given, taker) in self.survey.offered.items() if self.survey else ():
            if taker not in takers:
                takers[taker] = menu.addMenu(literal(taker))
            action = takers[taker].addAction(literal(given), partial(self._take_weight, side, weight))
            action.setCheckable(True)
            action.setChecked(weight == self._which[side])

    def _take_weight(self, side: int, weight: int) -> None:
        """Choosing the other side's weight swaps the two."""
        other = self._which[side if self._which[1 - side] == weight else 1 - side]
        self._which = [other, weight] if side else [weight, other]
        self._asked = None
        self.redraw()

    def _clear(self) -> None:
        self._looker.cancel()
        self.survey = self._asked = None
        self._race.set_survey(None)
        self._pair.hide()
        self.note.clear()
        self._empty.text.setText("Surveying the loss…")

    def _give_up(self, reason: str) -> None:
        self._clear()
        self._empty.text.setText(reason)
        self.show_plot(False)

    def _show(self, survey: _Survey) -> None:
        if not self.survey or survey.offered is not self.survey.offered:
            self._which = list(survey.which)
        self.survey = survey
        self._pair.setVisible(bool(survey.offered))
        self.relief.set_titles(*survey.titles)
        self.relief.set_ground(survey.losses, survey.terrain.corners)
        self.note.setText(survey.note)
        self._race.set_survey(survey)
        self.show_plot(True)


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
        self._survey: _Survey | None = None
        self._start, self._step = np.zeros(2), 0
        self._job, self._timer = document.latest_job(self), QTimer(self, interval=_FRAME_MS)
        self._timer.timeout.connect(self._advance)
        self.between.chosen.connect(self._begin)
        self.rate.edited.connect(self._begin)

    def set_survey(self, survey: _Survey | None) -> None:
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


class Landscape(Box):
    def __init__(self, document: Document) -> None:
        self.race = Race(document)
        self.chart = LandscapeChart(document, self.race)
        parts = row(self.chart, Divider(upright=True), self.race, gap=0)
        parts.setStretch(0, 5)
        parts.setStretch(2, 3)
        super().__init__(parts)


def _raced(terrain: Terrain, start: np.ndarray, racers: dict[str, Settings], progress: Progress) -> list[Trail]:
    trails = []
    for place, (name, settings) in enumerate(racers.items()):
        path = terrain.descent(start, settings, portion(progress, place / len(racers), (place + 1) / len(racers)))
        trails.append(Trail(name + " (blew up)" * (len(path) <= STEPS), _TINTS[place], path, terrain.losses(path)))
    return trails


def _practice(kind: str, practice: Practice, progress: Progress) -> _Survey:
    terrain, (across, up) = practice.terrain(), practice.free.values()
    start = np.array(practice.start)
    return _Survey(kind, terrain, terrain.survey(progress), (across, up), practice.about, start, practice.rate)


def _of_run(moments: list[np.ndarray], specimen: Specimen, weights: np.ndarray, progress: Progress) -> _Survey:
    """Of a run whose moments were not kept, only the start and the end are known."""
    path = np.array(moments if moments else [specimen.starting_weights, weights])
    terrain, kept = landscape.through_run(specimen.objective, _rows(specimen), path)
    note = f"The bold line is the run’s shadow on this plane, which holds {kept:.0%} of its movement."
    note = note if moments else "Only this run’s start and end are known. Train again to see its path."
    return _survey("run", terrain, ("From its start to its end", "Its main detour"), note, path, progress)


def _of_weights(
    moments: list[np.ndarray],
    before: _Survey | None,
    which: list[int],
    specimen: Specimen,
    weights: np.ndarray,
    progress: Progress,
) -> _Survey:
    """At first, the two largest."""
    if before and before.terrain.objective.graph == specimen.objective.graph:
        offered = before.offered
    else:
        offered = _offered(specimen, weights)
        which = sorted(sorted(offered, key=lambda place: (offered[place][0] == "Bias", -abs(weights[place])))[:2])
    path = np.array(moments or [weights])
    terrain = landscape.over_two_weights(specimen.objective, _rows(specimen), weights, which, path)
    note = "The other weights are held as they now are. " * (len(weights) > 2)
    note += "The bold line is the run’s." if len(path) > 1 else "The dot is where the network stands."
    across, up = (" → ".join(offered[place]) for place in which)
    survey = _survey("weights", terrain, (across, up), note, path, progress)
    return replace(survey, offered=offered, which=which)


def _survey(
    kind: str, terrain: Terrain, titles: tuple[str, str], note: str, path: np.ndarray, progress: Progress
) -> _Survey:
    run, rate = terrain.places(path), float(f"{np.ptp(terrain.corners[:, 0]) / 100:.1g}")
    note += f" The loss is on {len(terrain.rows)} training rows."
    return _Survey(kind, terrain, terrain.survey(progress), titles, note, run[0], rate, run)


def _rows(specimen: Specimen) -> np.ndarray:
    return sample_of(specimen.objective.graph, specimen.dataset.split.training[0])


def _offered(specimen: Specimen, weights: np.ndarray) -> dict[int, tuple[str, str]]:
    """Each layer's largest weights, which in a small network are all of them."""
    network, inputs = specimen.project.network, specimen.dataset.preprocessing.encoder.names
    matrices, offered = specimen.objective.graph.matrices(np.arange(len(weights))), {}
    for id, places in matrices.items():
        largest = np.argsort(-abs(weights[places.ravel()]))[: max(2, _MOST_OFFERED // len(matrices))]
        count = places.shape[1] - 1
        names = input_names(specimen.objective.graph, id, inputs, count) or [f"Value {n + 1}" for n in range(count)]
        for neuron, source in zip(*np.unravel_index(np.sort(largest), places.shape), strict=True):
            given = "Bias" if source == count else names[source]
            taker = f"{network[id].name}, neuron {neuron + 1}" if len(places) > 1 else network[id].name
            offered[int(places[neuron, source])] = given, taker
    return offered
