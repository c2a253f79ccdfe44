"""The layers that can be added: searched, dragged onto the canvas, or double-clicked."""

from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QListWidget, QListWidgetItem, QWidget

from annstudio.network.layers import Layer
from annstudio.ui import theme
from annstudio.ui.canvas.gestures import Drop
from annstudio.ui.canvas.view import View
from annstudio.ui.widgets import Card, Glyph, Label, Panel, column, row, tip

GROUPS = {
    "data": "Preparing",
    "pictures": "Pictures",
    "sequences": "Sequences",
    "neurons": "Neurons",
    "regularisation": "Regularisation",
    "joins": "Branches",
}
_HOW = "Drag one onto a wire."
_ROW, _LEAST_ROW, _HEADING = 24, 19, 20


class Palette(Panel):
    def __init__(self, view: View) -> None:
        self._editor = view.editor
        self._listed: object = None
        self.search = QLineEdit(placeholderText="Find a layer", clearButtonEnabled=True)
        self.search.setAccessibleName("Find a layer")
        self.list = LayerList(view)
        self._note = Label(_HOW, "caption", "muted")
        self._note.setIndent(theme.XS + 2)
        super().__init__(column(self.search, self.list, self._note, gap=theme.XS, margin=theme.S, grow=self.list))
        self.setFixedWidth(166)
        self.setFocusProxy(self.search)
        self.search.textChanged.connect(self._refresh)
        self.search.returnPressed.connect(self.list.add_current)
        view.document.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        words = self.search.text().casefold().split()
        kinds = self._editor.kinds
        found = [kind for kind in kinds if all(word in _searched(kind) for word in words)]
        if (found, words) == self._listed:
            return
        self._listed = (found, words)
        self.list.fill(found)
        self._note.setText(_HOW if found else "No layer matches.")
        self._fit()
        if words and found:
            self.list.setCurrentItem(
                self.list.entries[min(found, key=lambda kind: words[0] not in kind.title.casefold())]
            )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """So that the list need not scroll, the note gives way, the rows close up, and then the headings go."""
        room, rows = self.height() - self.search.sizeHint().height() - 2 * theme.S - theme.XS, len(self.list.entries)
        headings = _HEADING * (self.list.count() - rows)
        self._note.setVisible(room >= rows * _ROW + headings + theme.XL)
        headed = room >= rows * (_LEAST_ROW + 2) + headings
        self.list.space(min(_ROW, max(_LEAST_ROW, (room - headings * headed) // max(rows, 1))), headed)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down and self.search.hasFocus():
            self.list.setFocus(Qt.FocusReason.TabFocusReason)
        else:
            super().keyPressEvent(event)


class LayerList(QListWidget):
    """It drags with plain mouse events, which behave alike on every desktop and let the canvas draw the preview."""

    def __init__(self, view: View) -> None:
        super().__init__()
        self._view, self._editor = view, view.editor
        self.entries: dict[type[Layer], QListWidgetItem] = {}
        self._held: tuple[type[Layer], QPoint] | None = None
        self._chip: QWidget | None = None
        self.setAccessibleName("Layers to add")
        self.setObjectName("palette")
        self.setIconSize(QSize(16, 16))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.viewport().setCursor(Qt.CursorShape.OpenHandCursor)
        theme.changed.connect(self._recolour)

    def fill(self, kinds: list[type[Layer]]) -> None:
        self.clear()
        self.entries = {}
        # Flatten serves pictures and sequences, and stands with whichever there are.
        moved = {"pictures": "sequences"} if any(kind.family == "sequences" for kind in self._editor.kinds) else {}
        for family, title in GROUPS.items():
            if members := [kind for kind in kinds if moved.get(kind.family, kind.family) == family]:
                heading = QListWidgetItem(title, self)
                heading.setFlags(Qt.ItemFlag.NoItemFlags)
                heading.setFont(theme.font("caption"))
            for kind in members:
                entry = self.entries[kind] = QListWidgetItem(theme.icon(f"mdi6.{kind.icon}", family), kind.title, self)
                entry.setToolTip(tip(f"{kind.help}\n\nDrag it onto a wire, or double-click it."))
                entry.setData(Qt.ItemDataRole.AccessibleDescriptionRole, kind.help)
        self._recolour()

    def space(self, height: int, headed: bool) -> None:
        for item in map(self.item, range(self.count())):
            item.setSizeHint(QSize(0, height if self._kind(item) else _HEADING))
            item.setHidden(not (headed or self._kind(item)))

    def add_current(self) -> None:
        if (kind := self._kind(self.currentItem())) and self._editor.document.project:
            self._editor.add(kind)

    def _recolour(self) -> None:
        for item in map(self.item, range(self.count())):
            if not self._kind(item):
                item.setForeground(theme.color("muted"))

    def _kind(self, item: QListWidgetItem | None) -> type[Layer] | None:
        return next((kind for kind, entry in self.entries.items() if entry is item), None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._end_drag()
        super().mousePressEvent(event)
        position = event.position().toPoint()
        if event.button() == Qt.MouseButton.LeftButton and (kind := self._kind(self.itemAt(position))):
            self._held = (kind, position) if self._editor.document.project else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._held:
            return
        (kind, start), position = self._held, event.position().toPoint()
        if not self._chip and (position - start).manhattanLength() < QApplication.startDragDistance():
            return
        window, view = self.window(), self._view
        point = self.viewport().mapTo(window, position)
        self._chip = self._chip or _chip(kind, window)
        self._chip.move(point + QPoint(12, 8))
        if view.isVisible() and view.rect().contains(in_view := view.mapFrom(window, point)):
            if not view.gesture:
                view.set_gesture(Drop(view, view.editor, kind))
            view.drag_to(in_view)
        else:
            view.set_gesture(None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if isinstance(self._view.gesture, Drop):
            self._view.let_go()
            self._view.setFocus()
        self._end_drag()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        item = self.itemAt(event.position().toPoint())
        if event.button() == Qt.MouseButton.LeftButton and item and self._kind(item):
            self.setCurrentItem(item)
            self.add_current()
            self._view.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.add_current()
        elif event.key() == Qt.Key.Key_Escape:
            self._end_drag()
        else:
            super().keyPressEvent(event)

    def _end_drag(self) -> None:
        if self._chip:
            if isinstance(self._view.gesture, Drop):
                self._view.set_gesture(None)
            self._chip.hide()
            self._chip.deleteLater()
            self.clearSelection()
        self._held = self._chip = None


def _searched(kind: type[Layer]) -> str:
    return f"{kind.title} {kind.help} {kind.family} {GROUPS[kind.family]}".casefold()


def _chip(kind: type[Layer], window: QWidget) -> QWidget:
    """What the pointer carries."""
    glyph = Glyph(f"mdi6.{kind.icon}", kind.family, 22, badge=True)
    chip = Card(row(glyph, Label(kind.title, "strong"), margin=(5, 5, 10, 5)))
    chip.setParent(window)
    chip.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    chip.adjustSize()
    chip.show()
    return chip
