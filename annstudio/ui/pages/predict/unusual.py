"""How unusual one new row or picture is, and why."""

import numpy as np

from annstudio.model.model import Model
from annstudio.ui import theme
from annstudio.ui.pages.oddities import OddCells, Rebuilt
from annstudio.ui.pages.predict.answer import Answer
from annstudio.ui.widgets import Box, Card, Divider, Label, Notice, column, scrolling

WORDS = {False: "Ordinary", True: "Unusual"}


class UnusualRow(Card):
    def __init__(self) -> None:
        self.figure, self.amount = Label(style="display"), Label(tint="muted", wrap=True, tabular=True)
        self.note, self.cells = Notice(), OddCells()
        why = theme.XS, Divider(), theme.XS, Label("What adds most to that", "heading"), self.cells
        parts = Label("This row is", tint="muted"), self.figure, self.amount, self.note, *why
        super().__init__(column(scrolling(column(*parts, None, margin=theme.L))))

    def show_answer(self, answer: Answer) -> None:
        cells, listed = answer.cells, {words for _, words in answer.model.task.notes}
        self.figure.setText(WORDS[cells["unusual"]])
        self.figure.set_tint("warning" if cells["unusual"] else "text")
        self.amount.setText(_measured(answer.model, cells["unusualness"]))
        note = "; ".join(words for words in cells["note"].split("; ") if words not in listed)
        self.note.say(note and f"Note: {note}.", "info")
        self.cells.show_oddities(answer.odd)


class UnusualPicture(Box):
    def __init__(self) -> None:
        self.amount, self.rebuilt = Label(tint="muted", wrap=True, tabular=True), Rebuilt(100)
        super().__init__(column(self.amount, self.rebuilt, gap=theme.M))

    def show_picture(self, model: Model, picture: np.ndarray, unusualness: float) -> None:
        self.amount.setText(_measured(model, unusualness))
        self.rebuilt.show_picture(model, picture)


def _measured(model: Model, unusualness: float) -> str:
    return f"Its unusualness is {unusualness:.2f}. {model.task.rule}"
