"""A step's question, as its teacher sets it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QRadioButton, QWidget

from annstudio.project.teaching.script import LARGEST, LONGEST_LINE, MOST_CHOICES, Question
from annstudio.ui import theme
from annstudio.ui.state.document import Document
from annstudio.ui.teaching.cards import Writing
from annstudio.ui.widgets import Box, Button, Divider, Label, NumberField, Segmented, Tick, column, row, tip
from annstudio.ui.widgets.forms import FIELD_WIDTH


class QuestionEditor(Box):
    edited = Signal(object)

    def __init__(self, document: Document) -> None:
        self._question = Question()
        self.sort = Segmented({"choice": "Choice", "number": "Number", "words": "In words"}, "Kind of answer")
        self.fields: dict[str, Any] = {
            "text": Writing("The question", lines=2),
            "number": NumberField(-LARGEST, LARGEST),
            "within": NumberField(0, LARGEST),
            "because": Writing("Why that is right", "Why that is right, if you care to say"),
            "first": Tick(),
        }
        self.choices = [Writing(f"Answer {place + 1}", longest=LONGEST_LINE) for place in range(MOST_CHOICES)]
        self.right = QButtonGroup()
        self._lines = [self._line(place, choice) for place, choice in enumerate(self.choices)]
        self.add = Button("Add an answer", self._add, "link", "plus")
        own = self.fields
        self._by_kind = {
            "choice": Box(column(*self._lines, self.add, gap=theme.XS)),
            "number": Box(column(labelled("Right answer", own["number"]), labelled("Give or take", own["within"]))),
            "words": Label("You mark it yourself, from their report.", "small", "muted", wrap=True),
        }
        self._first = labelled("Ask it before the run", own["first"])
        super().__init__(column(own["text"], self.sort, *self._by_kind.values(), own["because"], self._first))
        self.right.setParent(self)
        for name, field in own.items():
            field.edited.connect(partial(self._edit, name))
        for field in (own["text"], own["because"], *self.choices):
            document.gathering.connect(field.hand_in)
        self.sort.chosen.connect(partial(self._edit, "kind"))
        self.right.idClicked.connect(partial(self._edit, "right"))

    def fill(self, question: Question, has_run: bool) -> None:
        self._question = question
        self.sort.set_value(question.kind)
        for name, field in self.fields.items():
            field.set_value(getattr(question, name))
        for place, (line, field) in enumerate(zip(self._lines, self.choices, strict=True)):
            line.setVisible(place < len(question.choices))
            field.set_value("".join(question.choices[place : place + 1]))
        self.right.button(question.right).setChecked(True)
        for kind, part in self._by_kind.items():
            part.setVisible(kind == question.kind)
        self.add.setVisible(len(question.choices) < MOST_CHOICES)
        self.fields["because"].setVisible(question.kind != "words")
        self._first.setVisible(has_run)

    def _line(self, place: int, choice: Writing) -> QWidget:
        mark = QRadioButton()
        mark.setToolTip(tip("This is the right answer"))
        mark.setAccessibleName(f"Answer {place + 1} is right")
        mark.setFixedWidth(20)
        self.right.addButton(mark, place)
        choice.edited.connect(partial(self._reword, place))
        remove = Button(f"Remove answer {place + 1}", partial(self._remove, place), "icon", "x")
        return Box(row(mark, choice, remove, gap=2, grow=choice))

    def _edit(self, name: str, value: object) -> None:
        self.edited.emit(replace(self._question, **{name: value}))

    def _reword(self, place: int, text: str) -> None:
        self._edit("choices", tuple(text if at == place else old for at, old in enumerate(self._question.choices)))

    def _add(self) -> None:
        self._edit("choices", (*self._question.choices, ""))
        self.choices[len(self._question.choices) - 1].setFocus()

    def _remove(self, place: int) -> None:
        choices, right = self._question.choices, self._question.right
        left = (*choices[:place], *choices[place + 1 :])
        self.edited.emit(replace(self._question, choices=left, right=max(0, right - (place <= right))))


def labelled(words: str, field: QWidget) -> QWidget:
    label = Label(words, wrap=True)
    field.setAccessibleName(words)
    field.setFixedWidth(16 if isinstance(field, Tick) else FIELD_WIDTH + 24)
    return Box(row(label, field, grow=label))


def section(title: str, content: QWidget, remove: Callable[[], object]) -> QWidget:
    head = row(Label(title, "strong"), None, Button(f"Remove the {title.lower()}", remove, "icon", "trash"))
    return Box(column(Divider(), head, content, gap=2))
