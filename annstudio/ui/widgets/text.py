"""Text that stays text. Qt guesses that anything with a tag in it is rich text, and a column may be called <b>."""

import html
import re

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QWidget

from annstudio.ui import theme
from annstudio.ui.widgets.painting import fill_with

_LONG_NAME = re.compile(r"\w{16,}")


class Label(QLabel):
    """`tint` is text, muted, faint, accent, good, warning or danger."""

    def __init__(
        self, text: str = "", style: theme.Style = "body", tint: str = "text", wrap: bool = False, tabular: bool = False
    ) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(wrap)
        self.setText(text)
        self.setFont(theme.font(style, tabular=tabular))
        self.setProperty("tint", tint)
        if wrap:
            self.setMinimumWidth(1)  # or one long word would widen the window

    def setText(self, text: str) -> None:
        """A long_name_like_this may wrap too, or its end would be cut off."""
        self._text = text
        super().setText(_LONG_NAME.sub(lambda name: name[0].replace("_", "_\u200b"), text) if self.wordWrap() else text)

    def text(self) -> str:
        return self._text

    def clear(self) -> None:
        self.setText("")

    def set_tint(self, tint: str) -> None:
        restyle(self, "tint", tint)


class Glyph(QWidget):
    """An icon by itself or, as a `badge`, on a rounded square of its own colour."""

    def __init__(self, name: str, tint: theme.Tint = "muted", size: int = 16, badge: bool = False) -> None:
        super().__init__()
        self._name, self._tint, self._badge = name, tint, badge
        self.setFixedSize(size, size)

    def set_icon(self, name: str, tint: theme.Tint) -> None:
        self._name, self._tint = name, tint
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        box = QRectF(self.rect())
        with QPainter(self) as painter:
            if self._badge:
                inset = box.width() * 0.22
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                fill_with(painter, theme.color(self._tint, 0.13))
                painter.drawRoundedRect(box, inset * 1.2, inset * 1.2)
                box.adjust(inset, inset, -inset, -inset)
            theme.paint_icon(painter, self._name, box, theme.color(self._tint))


def tip(text: str) -> str:
    """For `setToolTip`: shows exactly `text`, wrapped if it is long."""
    wrapping = "pre-wrap" if max(map(len, text.split("\n"))) > 60 else "pre"
    return f'<p style="white-space: {wrapping}">{html.escape(text)}</p>' if text else ""


def literal(text: str) -> str:
    """For buttons, tabs and menus, where a single & would mark a shortcut."""
    return text.replace("&", "&&")


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Changes a property that the stylesheet selects on."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        widget.update()
