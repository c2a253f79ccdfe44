"""What a step asks of the student: a question, a goal, and at the end how they did."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QPlainTextEdit, QScrollArea, QSizePolicy, QWidget

from annstudio.project.teaching.marking import Attempt, Mark, Standing, standing_of, written
from annstudio.project.teaching.script import LONGEST_LINE, LONGEST_TEXT, Question
from annstudio.project.teaching.steps import Lesson, Step
from annstudio.ui import theme
from annstudio.ui.widgets import Box, Button, Card, Glyph, Label, NumberField, Tile, clear, column, restyle, row

_FACES: dict[Standing, tuple[str, str]] = {
    "right": ("check-circle-fill", "good"),
    "wrong": ("x-circle-fill", "danger"),
    "written": ("note-pencil", "accent"),
    "open": ("circle", "faint"),
}
_PAUSE_MS = 400


class Writing(QPlainTextEdit):
    """Plain text that grows with its lines. It is handed in at each pause, so that no way of leaving can lose it."""

    edited = Signal(object)

    def __init__(self, name: str, prompt: str = "", lines: int = 1, longest: int = LONGEST_TEXT) -> None:
        super().__init__(placeholderText=prompt or name, tabChangesFocus=True)
        self._lines, self._longest, self._known = lines, longest, ""
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self.setObjectName("field")
        self.setAccessibleName(name)
        self.document().setDocumentMargin(1)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.textChanged.connect(self._fit)
        self.textChanged.connect(self._timer.start)
        self._timer.timeout.connect(self.hand_in)
        self._fit()

    def set_value(self, text: str) -> None:
        if text != self._known:
            self._known = text
            self.setPlainText(text)

    def hand_in(self) -> None:
        if len(self.toPlainText()) > self._longest:
            self.setPlainText(self.toPlainText()[: self._longest])
        text = self.toPlainText().strip()
        if (text := " ".join(text.split()) if self._longest == LONGEST_LINE else text) != self._known:
            self._known = text
            self.edited.emit(text)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._longest == LONGEST_LINE and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.focusNextChild()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.hand_in()
        super().focusOutEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        text = self.document()
        heights = (self.blockBoundingRect(text.findBlockByNumber(at)).height() for at in range(text.blockCount()))
        self.setFixedHeight(max(self._lines * self.fontMetrics().lineSpacing(), round(sum(heights))) + 14)


class QuestionCard(Box):
    answered = Signal(object)

    def __init__(self) -> None:
        self.text, self.verdict = Label(style="strong", wrap=True), Label(wrap=True)
        self.choices: list[Tile] = []
        self._question: Question | None = None
        self._glyphs: list[Glyph] = []
        self._list = column(gap=theme.XS)
        self.number, self.words = NumberField(empty="Your answer"), Writing("Your answer", lines=3)
        self.number.setAccessibleName("Your answer")
        self.check = Button("Check", self._give_number)
        self._numeric = Box(row(self.number, self.check, grow=self.number))
        super().__init__(column(self.text, self._list, self._numeric, self.words, self.verdict))
        self.number.lineEdit().returnPressed.connect(self._give_number)
        self.words.edited.connect(self.answered)

    def fill(self, step: Step) -> None:
        question, answers, standing = step.script.question, step.answers, standing_of(step)
        assert question is not None
        if question is not self._question:
            self._question = question
            self._ask(question)
            self.number.set_value(answers[-1] if answers and not isinstance(answers[-1], str) else None)
        self._is_over, self._given = standing == "right", answers
        for choice, glyph in zip(question.choices, self._glyphs, strict=False):
            glyph.set_icon(
                *_FACES[("right" if question.is_right(choice) else "wrong") if choice in answers else "open"]
            )
        self._numeric.setEnabled(standing != "right")
        self.words.set_value(written(answers[-1]) if answers else "")
        verdicts = {"right": f"Right. {question.because}", "wrong": "Not quite. Try again."}
        self.verdict.setText(verdicts.get(standing, ""))
        self.verdict.set_tint(_FACES[standing][1])
        self.verdict.setVisible(standing in verdicts)

    def _ask(self, question: Question) -> None:
        self.text.setText(question.text)
        self._numeric.setVisible(question.kind == "number")
        self.words.setVisible(question.kind == "words")
        clear(self._list)
        choices = question.choices if question.kind == "choice" else ()
        self._glyphs = [Glyph(*_FACES["open"]) for _ in choices]
        self.choices = [
            _pressable(glyph, Label(choice, wrap=True), partial(self._give, choice))
            for glyph, choice in zip(self._glyphs, choices, strict=True)
        ]
        for tile in self.choices:
            self._list.addWidget(tile)

    def _give_number(self) -> None:
        self.number.editingFinished.emit()
        if (value := self.number.value()) is not None:
            self._give(float(value))

    def _give(self, answer: str | float) -> None:
        if not (self._is_over or answer in self._given):
            self.answered.emit(answer)


class GoalCard(Card):
    def __init__(self, start_again: Callable[[], object]) -> None:
        self.title, self._lines = Label(style="strong"), column(gap=theme.XS, margin=(0, 0, theme.S, 0))
        self.again = Button("Put the network back as the step has it", start_again, "icon", "arrow-counter-clockwise")
        head = row(self.title, self.again, grow=self.title)
        super().__init__(column(head, self._lines, gap=0, margin=(theme.M, theme.XS, theme.XS, theme.S)))
        self._shown: object = None

    def fill(self, attempt: Attempt) -> None:
        self.title.setText("Goal met" if attempt.met else "Goal: not yet" if attempt.run else "Your goal")
        restyle(self, "kind", "good" if attempt.met else "card")
        if attempt.checks != self._shown:
            self._shown = attempt.checks
            clear(self._lines)
            for wanted, found, met in attempt.checks:
                line = _marked(
                    Glyph(*_FACES["open" if met is None else "right" if met else "wrong"]), Label(wanted, wrap=True)
                )
                line.addWidget(Label(found, "strong", tabular=True))
                self._lines.addLayout(line)


class Summary(Box):
    """Each question and goal, which leads back to its step."""

    def __init__(self, go: Callable[[int], object]) -> None:
        self._go, self._lines = go, column(gap=theme.XS)
        self._shown: object = None
        super().__init__(self._lines)

    def fill(self, lesson: Lesson, marks: Sequence[Mark]) -> None:
        lines = [(mark.place, mark.standing, f"{lesson.title_of(mark.place)}: {mark.remark.lower()}") for mark in marks]
        if lines != self._shown:
            self._shown = lines
            clear(self._lines)
            for place, standing, text in lines:
                words = Label(text, "small", wrap=True)
                self._lines.addWidget(_pressable(Glyph(*_FACES[standing]), words, partial(self._go, place)))


def scroll_to(area: QScrollArea, part: QWidget | None) -> None:
    """Once the layout has settled: as much of `part` as fits, from its top down. With none, to the very top."""

    def scroll() -> None:
        content, bar = area.widget(), area.verticalScrollBar()
        assert content is not None
        content.resize(content.width(), max(area.viewport().height(), content.heightForWidth(content.width())))
        top = part.mapTo(content, QPoint()).y() - theme.XS if part else 0
        bar.setValue(min(top, bar.maximum()))

    QTimer.singleShot(0, area, scroll)


def _marked(glyph: Glyph, words: Label) -> QBoxLayout:
    return row(column(glyph, None, gap=0), words, grow=words)


def _pressable(glyph: Glyph, words: Label, pressed: Callable[[], object]) -> Tile:
    tile = Tile(words.text(), "", pressed, row(_marked(glyph, words), margin=(theme.S, theme.XS + 2)))
    policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    policy.setHeightForWidth(True)
    tile.setSizePolicy(policy)
    return tile
