"""What an empty canvas says after File > New: how to begin, and on which data."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMenu

from annstudio.ui import theme
from annstudio.ui.state.document import Document
from annstudio.ui.widgets import Card, Label, MenuButton, row


class Starter(Card):
    """It goes with the first edit, since other data would then mean losing work."""

    toggled = Signal()

    def __init__(self, document: Document) -> None:
        self._fill: Callable[[QMenu], object] = QMenu.clear
        self.data = MenuButton(
            "Data", lambda menu: self._fill(menu), "plain", "", "Choose a toy problem, a sample or a file"
        )
        words = Label("Drag a layer onto the wire, or pick a template.", wrap=True)
        parts = words, Label("Learn from", tint="muted"), self.data
        super().__init__(row(*parts, margin=(theme.M, theme.XS + 2, theme.S, theme.XS + 2), grow=words))
        document.changed.connect(self._leave)

    def offer(self, name: str, fill: Callable[[QMenu], object]) -> None:
        self._fill = fill
        self.data.set_face(self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, 160), "caret-down-bold")
        self.show()
        self.toggled.emit()

    def _leave(self) -> None:
        if not self.isHidden():
            self.hide()
            self.toggled.emit()
