"""Things said in place, rather than in a dialog."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Literal

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from annstudio.ui import theme
from annstudio.ui.widgets.buttons import Button
from annstudio.ui.widgets.layout import Box, Part, clear, column, row
from annstudio.ui.widgets.text import Glyph, Label, restyle

Tone = Literal["info", "good", "warning", "danger"]
Offers = Mapping[str, Callable[[], object]]
"""What the person can do about a notice: the words on each button, and what it calls."""

_ICONS = {"info": "info", "good": "check-circle", "warning": "warning", "danger": "warning-octagon"}


class Notice(Box):
    """A sentence on a tinted strip, with buttons. It is hidden while it has nothing to say."""

    def __init__(self, closable: bool = False) -> None:
        self.glyph, self.sentence, self._row = Glyph("info", size=18), Label(wrap=True), row()
        margin = (theme.M, theme.XS + 2, theme.S, theme.XS + 2)
        self.parts = row(self.glyph, self.sentence, self._row, margin=margin, grow=self.sentence)
        super().__init__(self.parts)
        self._closable = closable
        self._offers: Offers = {}
        self.buttons: dict[str, Button] = {}
        self.sentence.setMinimumHeight(30)
        if closable:
            self.parts.addWidget(Button("Dismiss", self.hide, "icon", "x"))
        self.hide()

    def text(self) -> str:
        return "" if self.isHidden() else self.sentence.text()

    def say(self, text: str, tone: Tone = "info", offers: Offers | None = None) -> None:
        self.glyph.set_icon(f"{_ICONS[tone]}-fill", "accent" if tone == "info" else tone)
        self.fill(text, tone, offers or {})
        self.setVisible(bool(text))

    def fill(self, text: str, kind: str, offers: Offers) -> None:
        restyle(self, "kind", kind)
        self.sentence.setText(text)
        self.setAccessibleName(text)
        self._offers = offers
        if list(offers) != list(self.buttons):  # a button must not be replaced under a finger that is pressing it
            clear(self._row)
            self.buttons = {words: Button(words, partial(self._take, words)) for words in offers}
            for button in self.buttons.values():
                self._row.addWidget(button)

    def _take(self, words: str) -> None:
        if self._closable:
            self.hide()
        self._offers[words]()


class EmptyState(Box):
    """Says what will appear here, and offers the step that makes it appear."""

    def __init__(self, icon: str, title: str, text: str = "", *buttons: QWidget) -> None:
        self.title, self.text = Label(title, "heading", wrap=True), Label(text, tint="muted", wrap=True)
        for label in (self.title, self.text):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._badge = Box(row(None, Glyph(icon, "accent", 48, badge=True), None, margin=(0, 0, 0, theme.XS)))
        offers: list[Part] = [theme.S, row(None, *buttons, None)] if buttons else []
        self._middle = Box(column(None, self._badge, self.title, self.text, *offers, None))
        self._middle.setMaximumWidth(400)
        super().__init__(row(self._middle, margin=(theme.L, theme.XS)))

    def minimumSizeHint(self) -> QSize:
        return QSize(super().minimumSizeHint().width(), 50)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The icon gives way to the words."""
        badge = self._badge.sizeHint().height() + theme.S
        words = self._middle.heightForWidth(self._middle.width()) - badge * (not self._badge.isHidden())
        self._badge.setVisible(words + badge + theme.XL <= self.height())
