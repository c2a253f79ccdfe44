"""Why it says that: the columns that it leans on, and what each one does to its answer."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt

from annstudio.insight.explanations import Importance, WhatIf, what_if
from annstudio.project.recipe import spectrum_in
from annstudio.ui import theme
from annstudio.ui.pages.page import PartPage
from annstudio.ui.pages.results import drawings
from annstudio.ui.pages.results.chart import Chart
from annstudio.ui.pages.results.section import Figure, in_pairs
from annstudio.ui.pages.results.spectra import importance_drawing
from annstudio.ui.pages.results.words import PushingWords
from annstudio.ui.state.document import Document
from annstudio.ui.widgets import Box, Choice, Label, Notice, column
from annstudio.ui.widgets.bars import Bars
from annstudio.workflow import importances_of

_WHAT_IF = (
    "with this column changed and the rest left alone (partial dependence). It shows what the network learned, not "
    "what causes what."
)


class Reasons(PartPage):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._weighing, self._varying = document.latest_job(self), document.latest_job(self)
        self._explained: np.ndarray | None = None  # the weights, which a new name or threshold leaves alone
        self._found: WhatIf | None = None
        self.notice, self.waiting = Notice(), Label("Weighing the columns…", tint="muted")
        self.bars, self.chart, self.labels = Bars("Importance"), Chart("What if"), Bars("What if")
        self.column, self.which = Choice(name="Column", widest=200), Choice(name="Answer", widest=200)
        self._weights = Figure("What it leans on", drawings.IMPORTANCE_CAPTION, self.waiting, self.bars, None)
        self._what_if = Figure("What if", "", self.chart, self.labels, None, controls=[self.column, self.which])
        self.chart.setMinimumHeight(300)
        self._figures = Box(in_pairs(self._weights, self._what_if))
        self.words, self.along = PushingWords(), Chart("Importance along the spectrum")
        self._along = Figure("Along the spectrum", "", self.along)
        self.setLayout(column(self.notice, self.words, self._along, self._figures, gap=theme.M))
        self.bars.setCursor(Qt.CursorShape.PointingHandCursor)
        self.bars.clicked.connect(self._vary)
        self.column.edited.connect(self._vary)
        self.which.edited.connect(self._draw)

    def refresh(self) -> None:
        project, run = self.document.project, self.run
        usable = bool(project and run and run.has_data_of(project) and run.model.encoder.columns and run.design.targets)
        self.words.set_model(self.document.model if run else None)
        if not (usable and run and run.model.weights is self._explained):
            self._along.hide()
        if run and len(run.model.encoder.columns) == len(run.model.encoder.texts) == 1:  # its words say it all
            self._figures.hide()
            self.notice.say("")
            return
        self._figures.setVisible(usable)
        self.notice.say("" if usable else "This takes the rows that the run was trained on, and the data has changed.")
        if usable and run and run.model.weights is self._explained:
            return
        self._weighing.cancel()
        self._varying.cancel()
        self._explained, self._found = None, None
        if usable and project and run:
            self._explained, task = run.model.weights, run.model.task
            self.which.set_choices(dict(enumerate(drawings.subjects(task))))
            self.which.set_value(len(task.subjects) - task.outputs)  # two classes have one output, for the second
            self.bars.set_bars([])
            self.column.set_choices({})
            self.waiting.show()
            self._draw()
            self._weighing.start(partial(importances_of, project, run), self._show_importances)

    def _show_importances(self, ranked: list[Importance]) -> None:
        bars = drawings.importance_bars(ranked)
        more = f" These are the first {len(bars)} of {len(ranked):,}." if len(ranked) > len(bars) else ""
        self._weights.caption.setText(drawings.IMPORTANCE_CAPTION + more)
        self.waiting.hide()
        self.bars.set_bars(bars)
        if (
            (project := self.document.project)
            and self.run
            and (names := spectrum_in(project.data, self.run.design.columns))
        ):
            self.along.set_drawing(importance_drawing(ranked, names))
            self._along.caption.setText(self.along.drawing.caption)
            self._along.show()
        texts = {text.name for text in self.document.model.encoder.texts} if self.document.model else set()
        varied = [one.column for one in ranked if one.column not in texts]
        self.column.set_choices({name: name for name in varied})
        self._what_if.setVisible(bool(varied))
        if varied:
            self._vary(varied[0])

    def _vary(self, name: str) -> None:
        project, run = self.document.project, self.run
        if run and any(text.name == name for text in run.model.encoder.texts):
            self.words.show_text(name)
        elif project and run and run.model.weights is self._explained and run.has_data_of(project):
            self.bars.mark(name)
            self.column.set_value(name)
            self._varying.start(partial(what_if, run.model, project.data.frame, name), self._take)
        else:  # the document changed while this was hidden
            self._explained = None

    def _take(self, found: WhatIf) -> None:
        self._found = found
        self._draw()

    def _draw(self) -> None:
        found, model = self._found, self.run and self.run.model
        model = model if model and model.weights is self._explained else None
        curve = bool(found and not found.column.discrete)
        self.chart.setVisible(curve)
        self.labels.setVisible(bool(found) and not curve)
        self.which.hide()
        if not (found and model):
            return
        which, lines = self.which.value(), 1
        if curve:
            self.chart.set_drawing(drawings.what_if_drawing(model, found, which))
            lines = len(self.chart.drawing.series)
        else:
            self.labels.set_bars(drawings.what_if_bars(model, found, which))
        self.which.setVisible(self.which.count() > 1 and lines == 1)
        answer = "The mean answer" if curve else f"{drawings.subjects(model.task)[which]}, on average,"
        self._what_if.caption.setText(f"{answer} {_WHAT_IF}")
