"""The loss landscape of the network on show, or one to practise on."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QMenu

from annstudio.insight.practice import PRACTICE
from annstudio.training.training import Snapshot
from annstudio.ui.pages.build.charts import Chart
from annstudio.ui.pages.build.looker import Looker
from annstudio.ui.pages.build.race import Race
from annstudio.ui.pages.build.surveys import Survey, of_practice, of_run, of_weights
from annstudio.ui.state.document import Document
from annstudio.ui.widgets import Box, Choice, Divider, EmptyState, Label, MenuButton, literal, row

TERRAINS = {"run": "A plane through the run", "weights": "Two of its weights"} | {
    k: p.title for k, p in PRACTICE.items()
}

_LOOK_MS = 500
_NO_RUN = "Press Train, and the run’s path will be drawn over the loss around it."


class LandscapeChart(Chart):
    """Until one is chosen, it shows the run if there is one, and otherwise the valley."""

    def __init__(self, document: Document, race: Race) -> None:
        self.relief, self._race = race.relief, race
        self.choice, self.note = Choice(TERRAINS, "Landscape"), Label(style="small", tint="muted", wrap=True)
        self.sides = [
            MenuButton(f"Choose the weight {way}", partial(self._list_weights, side), "icon", icon)
            for side, (way, icon) in enumerate({"across": "mdi6.arrow-left-right", "up": "mdi6.arrow-up-down"}.items())
        ]
        self._pair = Box(row(*self.sides, gap=0))
        self._empty = EmptyState("mdi6.terrain", "The loss landscape", _NO_RUN)
        super().__init__(document, self.relief, self._empty, self.choice, self._pair, None, foot=self.note)
        self.survey: Survey | None = None
        self._chosen, self._which = "", list[int]()
        self._asked: np.ndarray | None = None  # the weights last surveyed, so that a race is not cleared for nothing
        self._looker = Looker(document, self, _LOOK_MS, "landscape")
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
                self._looker.start(partial(of_practice, kind, PRACTICE[kind]), self._show)
        elif not self._looker.can_look or (kind == "run" and not snapshot):
            self._give_up(_NO_RUN)
        elif not (snapshot and self._asked is not None and np.array_equal(self._asked, snapshot.weights)):
            self._asked = snapshot.weights if snapshot else None
            moments = [moment.weights for moment in trainer.moments if snapshot and moment.epoch <= snapshot.epoch]
            moments *= len(trainer.moments) > 1 or trainer.untrained  # a very large network keeps only its last
            find = partial(of_run, moments) if kind == "run" else partial(of_weights, moments, self.survey, self._which)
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

    def _show(self, survey: Survey) -> None:
        if not self.survey or survey.offered is not self.survey.offered:
            self._which = list(survey.which)
        self.survey = survey
        self._pair.setVisible(bool(survey.offered))
        self.relief.set_titles(*survey.titles)
        self.relief.set_ground(survey.losses, survey.terrain.corners)
        self.note.setText(survey.note)
        self._race.set_survey(survey)
        self.show_plot(True)


class Landscape(Box):
    def __init__(self, document: Document) -> None:
        self.race = Race(document)
        self.chart = LandscapeChart(document, self.race)
        parts = row(self.chart, Divider(upright=True), self.race, gap=0)
        parts.setStretch(0, 5)
        parts.setStretch(2, 3)
        super().__init__(parts)
