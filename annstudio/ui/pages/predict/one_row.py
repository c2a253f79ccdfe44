"""A form whose answer and response curves follow it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QMenu

from annstudio.data.new_rows import NewRows
from annstudio.insight import response
from annstudio.model.model import Model
from annstudio.ui import theme
from annstudio.ui.pages.predict.answer import Answer, AnswerCard
from annstudio.ui.pages.predict.curve import Scale
from annstudio.ui.pages.predict.form import Form
from annstudio.ui.pages.predict.map_view import MapView
from annstudio.ui.pages.predict.scales import scale_for, subject_choices, subject_of_interest
from annstudio.ui.pages.predict.text_field import Marked
from annstudio.ui.pages.predict.unusual import UnusualRow
from annstudio.ui.state.document import Document
from annstudio.ui.widgets import (
    Box,
    Button,
    Card,
    Choice,
    Divider,
    Label,
    MenuButton,
    Segmented,
    Spare,
    Wrapping,
    column,
    literal,
    row,
    stack,
)
from annstudio.ui.widgets.sharing import Offer

_HINTS = {
    "curves": "Drag a curve, or type a value. Clear any that you don’t know. The band is {band}.",
    "map": "Drag the dot. The other inputs stay as they are under Curves.",
}


@dataclass(frozen=True)
class Profile:
    values: dict[str, Any]
    subject: int  # among the estimates of its answer's model
    answer: Answer
    curves: list[response.Curve]
    surface: response.Surface | None
    marked: dict[str, Marked]


def _varies(model: Model) -> bool:
    """Whether it has an input that can be drawn as a curve."""
    return len(model.encoder.columns) > len(model.encoder.texts)


class OneRow(Box):
    turned = Signal(str, str)  # the person asks what would give this target this class

    def __init__(self, document: Document) -> None:
        self.form, self.map, self.card = Form(), MapView(), AnswerCard(self._turn)
        self.view = Segmented({"curves": "Curves", "map": "Map"}, "What if")
        self.subject, self.hint = Choice(name="What is drawn", widest=300), Label("", "small", "muted", True)
        self.reset = Button("Reset", self.form.reset, "link", "arrow-counter-clockwise", "Back to typical values")
        self.figure = MenuButton("Save or copy a figure", self._offer_figures, "icon", "export")
        self.map.map.findChildren(Offer)[0].give_up_corner()
        self._views = stack(self.form, self.map)
        what = Box(row(Spare(Label("What if", "heading")), self.subject, None))
        tools = Wrapping(what, Box(row(None, self.reset, self.form.search, self.view, self.figure)), grow=0)
        head = column(tools, self.hint, gap=theme.XS, margin=(theme.L, theme.M, theme.M, theme.S))
        left = Card(column(head, Divider(), self._views, gap=0, grow=self._views))
        self.odd_card = UnusualRow()
        self.odd_card.hide()
        for card in (self.card, self.odd_card):
            card.setFixedWidth(340)
        super().__init__(row(left, self.card, self.odd_card, gap=theme.M, grow=left))
        self._model: Model | None = None
        self._scale: Scale | None = None
        self.profile: Profile | None = None
        self._job = document.latest_job(self)
        for signal in (self.form.edited, self.map.chosen):
            signal.connect(self._ask)
        self.subject.edited.connect(self._follow_subject)
        self.view.chosen.connect(self._show_view)
        self.map.map.dropped.connect(self._ask)
        self.map.map.dragged.connect(self.form.set_values)

    def set_model(self, model: Model | None) -> None:
        if model is self._model:
            return
        before, self._model, self._scale, self.profile = self._model, model, None, None
        self._job.cancel()
        if model:
            with QSignalBlocker(self.form):  # first, since a change of layout can scroll it, and then it asks
                self.form.set_encoder(model.encoder)
            if not before or before.task.subjects != model.task.subjects:
                self.subject.set_choices(subject_choices(model.task))
                self.subject.set_value(subject_of_interest(model))
            self.subject.setVisible(
                len(model.task.estimate_answers) > 1 and (_varies(model) or not model.task.class_names)
            )
            self.view.setVisible(sum(bool(c.choices) or not c.discrete for c in model.encoder.columns) > 1)
            self.view.set_value("curves")
            self.card.setVisible(bool(model.task.targets))
            self.odd_card.setVisible(not model.task.targets)
            self._show_view()

    def _chosen(self) -> tuple[Model, int]:
        """The part of the model that has the chosen subject, and its place there."""
        assert self._model
        subject, pairs = self.subject.value(), zip(self._model.parts, self._model.task.parts, strict=True)
        return next((model, subject - part.subjects.start) for model, part in pairs if subject < part.subjects.stop)

    def _show_view(self) -> None:
        assert self._model
        if self.view.value() == "map":  # the amounts that the answer responds to most
            curves, subject = (self.profile.curves, self.profile.subject) if self.profile else ([], 0)
            curves = [curve for curve in curves if curve.values]
            curves.sort(key=lambda curve: (curve.column.discrete, -np.ptp(curve.answers[:, subject])))
            self.map.set_encoder(self._model.encoder, [curve.column.name for curve in curves])
        self._follow_subject()

    def _follow_subject(self) -> None:
        assert self._model
        mapped = self.view.value() == "map"
        ranged = any(answer.role == "low" for answer in self._chosen()[0].task.answer_terms)
        band = "the 90% range" if ranged else "how far its copies differ"
        self.hint.setText(_HINTS[self.view.value()].format(band=band) + " Faded parts are unlike any training row.")
        if not _varies(self._model):
            self.hint.setText("Type or paste a text. The words that push the answer are marked.")
        self.figure.setVisible(_varies(self._model))
        self.form.search.setVisible(self.form.is_long and not mapped)
        self._views.setCurrentWidget(self.map if mapped else self.form)
        self._ask()

    def _ask(self) -> None:
        if not (whole := self._model):
            return
        model, subject = self._chosen()
        values, target = self.form.row(), 0 if model.task.class_names else subject
        pair = self.map.pair() if self.view.value() == "map" else None
        # During a drag, only what can be seen to change is worked out.
        dragging = self.map.map.held or any(field.curve.held for field in self.form.fields.values())
        names = [] if pair else self.form.in_view() if dragging else list(self.form.fields)
        kept = self.profile.surface if dragging and self.profile else None

        def profile(_: object) -> Profile:
            answer = Answer.of(whole, model, NewRows.of(values), target, dragging)
            surface = pair and (kept or response.surface(model, values, *pair))
            place = whole.task.targets.index(model.task.targets[target]) if model.encoder.texts else 0
            marked = {t.name: Marked.of(whole, t, values, place) for t in model.encoder.texts}
            curves = response.curves(model, values, names, dragging) if names else []
            return Profile(values, subject, answer, curves, surface, marked)

        self.reset.setEnabled(bool(self.form.changes))
        self._job.start_when_free(profile, self._show, "Predicting")

    def _show(self, profile: Profile) -> None:
        self.profile, task, subject = profile, profile.answer.model.task, profile.subject
        (self.card if task.targets else self.odd_card).show_answer(profile.answer)
        for name, text in self.form.texts.items():
            text.mark(profile.marked[name])
        if profile.surface:
            self.map.map.set_surface(profile.surface, task, subject, profile.values)
        if any(curve.values for curve in profile.curves):
            before = self._scale if self._scale and self._scale.task is task else None
            self._scale = scale = scale_for(task, subject, profile.curves, before)
            for curve in profile.curves:
                if field := self.form.fields.get(curve.column.name):
                    field.curve.set_curve(curve, scale)

    def _offer_figures(self, menu: QMenu) -> None:
        if self.map.isVisible():
            self.map.map.picture().add_actions(menu, self)
        for name in self.form.in_view():
            if (curve := self.form.fields[name].curve).curve:
                curve.picture().add_actions(menu.addMenu(literal(name)), self)

    def _turn(self) -> None:
        if profile := self.profile:
            task, cells = profile.answer.model.task, profile.answer.cells
            others = [name for name in task.class_names if name != str(cells[f"predicted {task.targets[0]}"])]
            self.turned.emit(task.targets[0], max(others, key=lambda name: cells[f"probability {name}"]))
