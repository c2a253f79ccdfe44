"""The best inputs for a goal, or the smallest change to the form's row that meets it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit

from annstudio.data.new_rows import NewRows
from annstudio.errors import StudioError
from annstudio.model.answer_sheet import styles_in
from annstudio.model.goals import goals_of
from annstudio.model.model import Model
from annstudio.model.optimising import best_inputs, remarks_on
from annstudio.model.space import cell_of
from annstudio.progress import Progress
from annstudio.ui import theme
from annstudio.ui.pages.predict.answer import chance
from annstudio.ui.pages.predict.conditions import Conditions
from annstudio.ui.pages.predict.editors import title_of, written
from annstudio.ui.state.document import Document
from annstudio.ui.storage.exports import save_answers
from annstudio.ui.widgets import (
    Box,
    Button,
    Card,
    Choice,
    FrameView,
    Label,
    Notice,
    Segmented,
    clear,
    column,
    row,
    scrolling,
)

_WAYS = {"max": "Highest", "min": "Lowest", "value": "A given value"}
_ORDINALS = ("Best", "Second", "Third", "Fourth")
_CAUSES = "The model shows what goes with what in your data, not what causes it, so try one before you rely on it."


class Aim(Box):
    """For one target."""

    edited = Signal()

    def __init__(self, target: str, ways: dict[Any, str]) -> None:
        self.way, self.value = Choice(ways, f"Goal for {target}"), QLineEdit(placeholderText="value")
        self.value.setAccessibleName(f"Value of {target}")
        self.value.setFixedWidth(100)
        self.way.setMinimumWidth(1)
        super().__init__(
            column(Label(target, "strong", wrap=True), row(self.way, self.value, grow=self.way), gap=theme.XS)
        )
        self.way.edited.connect(self.follow)
        self.value.textEdited.connect(self.follow)
        self.value.hide()

    def goal(self) -> Any:
        if self.value.isHidden():
            return self.way.value()
        if not self.value.text().strip():
            raise StudioError("Type the value to aim for.")
        return self.value.text()

    def follow(self) -> None:
        self.value.setVisible(self.way.value() == "value" and self.way.currentText() == _WAYS["value"])
        self.edited.emit()


@dataclass(frozen=True)
class Suggestions:
    frame: pd.DataFrame  # as `Model.optimise` gives them
    rows: list[dict[str, Any]]  # as the form holds them
    shown: pd.DataFrame  # a column for each
    note: str


def suggested(
    model: Model, goal: dict[str, Any], conditions: Any, start: dict[str, Any] | None, progress: Progress
) -> Suggestions:
    given = start and {name: cell_of(model.encoder.named[name], value) for name, value in start.items()}
    limits, fixed, total = conditions
    frame = best_inputs(model, goal, limits, fixed, total, given, progress)
    columns, task, count = model.encoder.columns, model.task, len(frame)
    values = {
        c.name: frame.iloc[:, at].tolist() if c.discrete else c.read(frame.iloc[:, at]).tolist()
        for at, c in enumerate(columns)
    }
    rows = [{name: own[at] for name, own in values.items()} for at in range(count)]
    predicted = model.predict(frame.iloc[:, : len(columns)])
    answers, remarks = predicted.to_dict("records"), [*map(str, remarks_on(model, goal, predicted, bool(start)))]
    if start:
        rows, answers = [start, *rows], [*model.answer(NewRows.of(start)).to_dict("records"), *answers]
    lines = []
    for each in (each for each in task.answer_terms if each.role == "predicted"):
        write: Callable[[Any], str] = str if each.labels else each.style.written
        target = each.subject
        lines.append([f"Predicted {target}", *(write(own[f"predicted {target}"]) for own in answers)])
        if each.labels and target in goal:
            name = task.estimate_answers[goals_of(model, {target: goal[target]})[0].subject].name
            lines.append([f"Probability of {goal[target]}", *(chance(own[name]) for own in answers)])
        if f"low {target}" in frame:
            lines.append(
                [
                    "90% range",
                    *(" to ".join(write(own[f"{end} {target}"]) for end in ("low", "high")) for own in answers),
                ]
            )
    for encoding in (each for each in columns if each.field != "text"):
        texts = [written(encoding, own[encoding.name]) for own in rows]
        if not start:
            lines.append([title_of(encoding), *texts])
        elif len(set(texts)) > 1:
            lines.append([title_of(encoding), texts[0], *(text * (text != texts[0]) for text in texts[1:])])
    notes = dict.fromkeys(part for own in answers[bool(start) :] for part in own["note"].split("; ") if part)
    remarks += [f"Take these with care: {'; '.join(notes)}."] * bool(notes)
    names = ["", *["Now"] * bool(start), *_ORDINALS[:count]]
    return Suggestions(frame, rows[bool(start) :], pd.DataFrame(lines, columns=names), " ".join(remarks))


class BestInputs(Box):
    tried = Signal(object)  # a row for the form

    def __init__(self, document: Document, form_row: Callable[[], dict[str, Any]]) -> None:
        self._document, self._row, self._aims = document, form_row, column()
        self.aims: dict[str, Aim] = {}
        self.start = Segmented({False: "Any values", True: "Smallest change"}, "Where to look")
        self.conditions, self.table, self.notice = Conditions(form_row), FrameView("Suggestions"), Notice()
        self.about, self._where = Label("", "small", "muted", True), Label("", "small", "muted", True)
        self.use = Button("Try it in the form", self._try, "primary", "arrow-right")
        self.save = Button("Save…", self._save, icon="download-simple")
        asked = Label("Goal", "heading"), self._aims, theme.XS, self.start, self._where, theme.S
        left = Card(
            column(scrolling(column(*asked, Label("Conditions", "heading"), self.conditions, None, margin=theme.L)))
        )
        left.setFixedWidth(400)
        head = row(Label("Suggestions", "heading"), None, self.save, self.use)
        right = Card(column(head, self.about, self.notice, self.table, margin=theme.L, grow=self.table))
        super().__init__(row(left, right, gap=theme.M, grow=right))
        self.table.verticalHeader().hide()
        self.table.setSelectionBehavior(FrameView.SelectionBehavior.SelectColumns)
        self._model: Model | None = None
        self.found: Suggestions | None = None
        self._job = document.latest_job(self)
        self.start.chosen.connect(self._choose_start)
        self.conditions.edited.connect(self.search)
        self.table.doubleClicked.connect(self._try)

    def set_model(self, model: Model | None) -> None:
        if model is self._model:
            return
        before, self._model = self._model, model
        self._job.cancel()
        if not model:
            return
        if not before or before.task.subjects != model.task.subjects:
            clear(self._aims)
            self.aims, none = {}, {None: "No goal"} if model.task.targets[1:] else {}
            for target in model.task.targets:
                classes = model.task.part_for(target).task.class_names
                ways: dict[Any, str] = dict(zip(classes, classes, strict=True)) or _WAYS
                self.aims[target] = aim = Aim(target, ways | none)
                aim.way.setCurrentIndex(int(len(classes) == 2))
                aim.edited.connect(self.search)
                self._aims.addWidget(aim)
            self.start.set_value(False)
        self.conditions.set_model(model)
        self.search()

    def aim_at(self, target: str, label: str) -> None:
        """The smallest change to the form's row that gives this class."""
        for name, aim in self.aims.items():
            aim.way.set_value(label if name == target else None)
            aim.value.hide()
        self.start.set_value(True)

    def showEvent(self, event: object) -> None:
        self.search()  # the form may have changed

    def search(self) -> None:
        if not (self._model and self.isVisible()):
            return
        self._job.cancel()
        self._show("Looking…")
        near = self.start.value()
        self._where.setText(
            "It changes the row under “One row” as little as it can."
            if near
            else "It looks among all the mixes of values that your data supports."
        )
        try:
            goal = {target: own for target, aim in self.aims.items() if (own := aim.goal()) is not None}
            work = partial(suggested, self._model, goal, self.conditions.stated(), self._row() if near else None)
        except StudioError as error:
            self._show(error)
            return

        def answered(progress: Progress) -> Suggestions | StudioError:
            try:
                return work(progress)
            except StudioError as error:  # it is about what was entered here, so it is said here
                return error

        self._job.start(answered, self._show, "Looking for the best inputs")

    def _choose_start(self, near: bool) -> None:
        """A row cannot be changed "as little as possible" to the highest."""
        for aim in self.aims.values():
            if near and aim.way.currentText() in (_WAYS["max"], _WAYS["min"]) and aim.way.value() in ("max", "min"):
                aim.way.set_value("value")
                aim.follow()
                aim.value.setFocus()
        self.search()

    def _show(self, found: Suggestions | StudioError | str) -> None:
        self.found = found if isinstance(found, Suggestions) and found.rows else None
        for control in (self.use, self.save, self.table):
            control.setEnabled(bool(self.found))
        self.about.setText(found if isinstance(found, str) else _CAUSES * bool(self.found))
        if self.found:
            self.notice.say(self.found.note, "warning")
            self.table.set_frame(self.found.shown, {"": "muted"})
            self.table.selectColumn(list(self.found.shown).index(_ORDINALS[0]))
        elif not isinstance(found, str):
            self.notice.say(str(found) if isinstance(found, StudioError) else found.note)
            self.table.set_frame(pd.DataFrame())

    def _try(self) -> None:
        if found := self.found:
            first = found.shown.shape[1] - len(found.rows)
            self.tried.emit(found.rows[max(0, self.table.currentIndex().column() - first)])

    def _save(self) -> None:
        if self.found and self._model:
            frame = self.found.frame
            save_answers(
                self._document, self, f"{self._document.name} best inputs", frame, styles_in(frame, self._model.task)
            )
