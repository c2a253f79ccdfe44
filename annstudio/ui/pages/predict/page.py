"""Leads to the form, to whole files or to the best inputs, once there is a model."""

from pathlib import Path
from typing import Any

from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from annstudio.data.reading import SUFFIXES
from annstudio.data.reading.cells import quoted
from annstudio.ui import theme
from annstudio.ui.desktop.drops import dragged_paths, take_drop
from annstudio.ui.kinds import DATA_VIEWS, TASK_VIEWS
from annstudio.ui.pages.page import NoModel, Page
from annstudio.ui.pages.predict.answer import standing_of
from annstudio.ui.pages.predict.best import BestInputs
from annstudio.ui.pages.predict.forecasts import ForecastView
from annstudio.ui.pages.predict.many_rows import ManyRows
from annstudio.ui.pages.predict.one_row import OneRow
from annstudio.ui.pages.predict.pictures import PicturePredictor
from annstudio.ui.state.document import Document
from annstudio.ui.storage.exports import ExportButton
from annstudio.ui.widgets import Box, Label, Segmented, column, row, stack
from annstudio.ui.widgets.layout import fill

_MOST_TYPED = 50  # with more inputs, as in a spectrum, new rows come from a file and not from the keyboard


class PredictPage(Page):
    def __init__(self, document: Document, parent: QWidget | None = None) -> None:
        super().__init__(document, parent)
        self.one, self.many, self.pictures = OneRow(document), ManyRows(document), PicturePredictor(document)
        self.best, self.about = BestInputs(document, self.one.form.row), Label(tint="muted", wrap=True)
        self.mode = Segmented({self.one: "One row", self.many: "A whole file", self.best: "Best inputs"}, "Predict")
        self.forecast, self._is_wide = ForecastView(document), False
        self._views = stack()
        names = column(Label("Predict", "title"), self.about, gap=2)
        head = row(names, self.mode, ExportButton(document), gap=theme.M, grow=names)
        self._ready = Box(column(head, self._views, gap=theme.M, margin=(theme.XL, theme.L), grow=self._views))
        will = "Once a network is trained, you can try it here on a new case, or on many at once."
        self.empty = NoModel(document, "magic-wand", "No model yet", will)
        self._bodies = stack(self.empty, self._ready)
        self.setLayout(column(self._bodies))
        fill(self._views, self.one, self.many, self.best, self.forecast)
        fill(self._bodies, self.pictures)
        self.mode.chosen.connect(self._views.setCurrentWidget)
        self.one.turned.connect(self._turn)
        self.best.tried.connect(self._try)
        QShortcut(QKeySequence.StandardKey.Paste, self, self._paste)
        self.setAcceptDrops(True)

    def refresh(self) -> None:
        model = self.document.model
        shown = DATA_VIEWS[model.encoder.kind].examples if model else ""
        self._bodies.setCurrentWidget({"": self.empty, "pictures": self.pictures}.get(shown, self._ready))
        choosable = not model or len(model.encoder.columns) > len(model.encoder.texts)  # it cannot write a text
        choosable = choosable and (not model or bool(model.task.targets))
        self.mode.buttons[self.best].setVisible(choosable)
        if model and self._is_wide != (is_wide := len(model.encoder.columns) > _MOST_TYPED):
            self._is_wide = is_wide
            self.mode.set_value(self.many if is_wide else self.one)
        if not choosable and self.mode.value() is self.best:
            self.mode.set_value(self.one)
        self._views.setCurrentWidget(self.forecast if shown == "series" else self.mode.value())
        self.mode.setVisible(shown == "rows")
        self.forecast.set_model(model if shown == "series" else None)
        for name, view in (("rows", self.one), ("rows", self.many), ("rows", self.best), ("pictures", self.pictures)):
            view.set_model(model if name == shown else None)
        if model:
            poor = f", which is {TASK_VIEWS[model.task.kind].poor}" * (model.findings.grade == "poor")
            predicts = f"Predicts {quoted(model.task.targets)} · " * bool(model.task.targets)
            self.about.setText("\n".join([predicts + standing_of(model) + poor, *model.cautions]))
            self.about.set_tint("warning" if poor or model.findings.questions else "muted")

    def _show(self, view: QWidget) -> None:
        self.mode.set_value(view)
        self._views.setCurrentWidget(view)

    def _turn(self, target: str, label: str) -> None:
        self.best.aim_at(target, label)
        self._show(self.best)

    def _try(self, values: dict[str, Any]) -> None:
        self.one.form.set_values(values)
        self._show(self.one)

    def _reader(self) -> ManyRows | ForecastView:
        """The view that takes a table, brought to the front."""
        if self.forecast.isVisible():
            return self.forecast
        self._show(self.many)
        return self.many

    def _paste(self) -> None:
        if self._ready.isVisible():
            self._reader().paste()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        """Whatever is not a table for this model goes on to the window, which opens it."""
        event.setAccepted(self._ready.isVisible() and _table_among(dragged_paths(event)) is not None)

    def dropEvent(self, event: QDropEvent) -> None:
        if path := _table_among(take_drop(event)):
            self._reader().open(path)


def _table_among(paths: list[Path]) -> Path | None:
    return next((path for path in paths if path.suffix.lower() in SUFFIXES), None)
