"""Rows, columns and the surfaces that they lie on."""

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QSizePolicy,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from annstudio.ui import theme

Part = QWidget | QLayout | int | None
"""A widget, a layout, a gap of so many pixels, or None for a gap that stretches."""
Margin = int | tuple[int, int] | tuple[int, int, int, int]
"""All round; (sideways, up and down); or (left, top, right, bottom)."""


def row(*parts: Part, gap: int = theme.S, margin: Margin = 0, grow: Part = None) -> QBoxLayout:
    """Parts side by side. Spare room goes to the part `grow`."""
    return _filled(QHBoxLayout(), parts, gap, margin, grow)


def column(*parts: Part, gap: int = theme.S, margin: Margin = 0, grow: Part = None) -> QBoxLayout:
    """Parts one above another. Spare room goes to the part `grow`."""
    return _filled(QVBoxLayout(), parts, gap, margin, grow)


def _filled(layout: QBoxLayout, parts: tuple[Part, ...], gap: int, margin: Margin, grow: Part) -> QBoxLayout:
    layout.setSpacing(gap)
    layout.setContentsMargins(*((margin,) * 4 if isinstance(margin, int) else (margin * 2)[:4]))
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, int):
            layout.addSpacing(part)
        elif isinstance(part, QLayout):
            layout.addLayout(part, part is grow)
        else:
            layout.addWidget(part, part is grow)
    return layout


class _Stack(QStackedWidget):
    def minimumSizeHint(self) -> QSize:
        """The views that are out of sight must not widen the window."""
        view = self.currentWidget()
        return view.minimumSizeHint().expandedTo(view.minimumSize()) if view else QSize()

    def settle(self) -> None:
        """Qt gives the keys back to what had them last in a view, even if that has been hidden since."""
        self.updateGeometry()
        focused = QApplication.focusWidget()
        if focused and self.isVisible() and self.isAncestorOf(focused) and not focused.isVisible():
            self.focusNextChild()


def stack(*views: QWidget) -> QStackedWidget:
    """One of them at a time."""
    stacked = _Stack()
    stacked.currentChanged.connect(stacked.settle)
    fill(stacked, *views)
    return stacked


def fill(stacked: QStackedWidget, *views: QWidget) -> None:
    """Put a stack in its place before its large views. Qt styles all that is in a widget again with each new parent."""
    for view in views:
        stacked.addWidget(view)


def tab_after(before: QWidget, widget: QWidget) -> None:
    """Qt puts what has just been added at the end of Tab's round. This moves it."""
    parts = [widget]
    while (part := parts[-1].nextInFocusChain()) and widget.isAncestorOf(part):
        parts.append(part)
    for part in parts:
        if part.focusPolicy() & Qt.FocusPolicy.TabFocus and not part.focusProxy():
            QWidget.setTabOrder(before, before := part)


def clear(layout: QLayout) -> None:
    """Deletes everything in a layout."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)


class Box(QFrame):
    """A layout as a widget, with nothing drawn behind it."""

    kind = ""

    def __init__(self, layout: QLayout | None = None) -> None:
        super().__init__()
        self.setProperty("kind", self.kind)
        if layout is not None:
            self.setLayout(layout)


class Card(Box):
    """A rounded surface with a hairline round it."""

    kind = "card"


class Panel(Box):
    """A surface that runs from edge to edge."""

    kind = "panel"


class Divider(Box):
    kind = "divider"

    def __init__(self, upright: bool = False) -> None:
        super().__init__()
        (self.setFixedWidth if upright else self.setFixedHeight)(1)


class Spare(QWidget):
    """Holds a part that a row can do without, and shows it only if there is room for all of it."""

    def __init__(self, part: QWidget, right: bool = False) -> None:
        super().__init__()
        self._part, self._right = part, right
        part.setParent(self)

    def sizeHint(self) -> QSize:
        part = self._part
        return QSize(0, 0) if part.isHidden() else part.sizeHint().expandedTo(part.minimumSize())

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Show):  # while hidden, it hears of no change
            self.updateGeometry()
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Show, QEvent.Type.Resize):
            size = self.sizeHint()
            left = self.width() - size.width()
            self._part.setGeometry(0, 0, *size.toTuple())
            self._part.move(self.width() if left < 0 else left * self._right, (self.height() - size.height()) // 2)
        return super().event(event)


class Wrapping(Box):
    """Two parts side by side, or one above the other where they do not fit. Spare room goes to part `grow`."""

    def __init__(self, first: QWidget, second: QWidget, gap: int = theme.S, margin: Margin = 0, grow: int = 1) -> None:
        self._grow = grow
        self._parts, self._gap, self._line = (first, second), gap, row(first, second, gap=gap, margin=margin)
        super().__init__(self._line)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)

    def _widths(self) -> list[int]:
        """Of each part that shows, with the margins."""
        sides = self._line.contentsMargins().left() + self._line.contentsMargins().right()
        least = (
            max(part.minimumWidth(), part.minimumSizeHint().width()) for part in self._parts if not part.isHidden()
        )
        return [sides, *least]

    def minimumSizeHint(self) -> QSize:
        sides, *widths = self._widths()
        return QSize(sides + max(widths, default=0), super().minimumSizeHint().height())

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            beside = sum(self._widths()) + self._gap <= self.width()
            way = QBoxLayout.Direction.LeftToRight if beside else QBoxLayout.Direction.TopToBottom
            if (way, self._line.stretch(self._grow)) != (self._line.direction(), beside):
                self._line.setDirection(way)
                self._line.setSpacing(self._gap if beside else theme.XS)
                self._line.setStretch(self._grow, beside)
        return super().event(event)


def scrolling(layout: QLayout) -> QScrollArea:
    """Lets a layout scroll up and down when it has too little room."""
    area, content = QScrollArea(), Box()
    content.setObjectName("scrolled")
    area.setWidget(content)
    content.setLayout(layout)  # only now, or the area would style and measure all of it
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return area
