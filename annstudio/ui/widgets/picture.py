"""What a widget shows, as a figure for a paper."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from PySide6.QtCore import QMargins, QPoint, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QTransform
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from annstudio.ui import theme
from annstudio.ui.widgets.enlarged import Enlarged
from annstudio.ui.widgets.figure_dialog import FigureDialog
from annstudio.ui.widgets.figure_numbers import Columns, copy_numbers, save_numbers
from annstudio.ui.widgets.painting import smooth_painter
from annstudio.ui.widgets.paper import Paper, Proof
from annstudio.ui.widgets.recording import Recording

_WRAPPED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
_WIDEST = 17.0  # cm, the text of a page
_EDGE = theme.S


@dataclass(frozen=True)
class Picture:
    """`paint` draws into the rectangle from (0, 0) that has `size`, and is scaled to fit the paper.

    Given a `least` size, it lays itself out to fill `painter.window()` instead. It may return the QRectF that the
    labels of its `axes` (across, up) are to be centred on. Colours that are read while it paints are those for paper;
    `restyle` is for a widget that keeps any, and is called before and after.
    """

    name: str
    size: QSize
    paint: Callable[[QPainter], object]
    numbers: Callable[[], Columns] | None = None
    axes: tuple[str, str] = ("", "")
    least: QSize | None = None
    restyle: Callable[[], object] = lambda: None

    def paper(self, titled: bool = True) -> Paper:
        """Just large enough for it at its own size."""
        paper = Paper.fitting(self.size, self.name * titled, *self.axes)
        return Paper.fitting(self.size.grownBy(_margins(paper)), paper.title, *self.axes)

    def proof(self, paper: Paper) -> Proof:
        try:
            with theme.on_paper():
                self.restyle()
                return self._recorded(paper)
        finally:
            self.restyle()

    def _recorded(self, paper: Paper) -> Proof:
        room = QRect(QPoint(), paper.room).marginsRemoved(_margins(paper))
        room.setSize(room.size().expandedTo(QSize(20, 20)))
        needed = self.least or self.size
        zoom = min(room.width() / needed.width(), room.height() / needed.height(), 1 if self.least else 100)
        size = room.size() / zoom if self.least else self.size
        place = QRectF(QPoint(), QSizeF(size) * zoom)
        place.moveCenter(QRectF(room).center())
        placed = QTransform(zoom, 0, 0, zoom, place.x(), place.y())
        content, labels = Recording(size, placed), Recording(paper.room)
        with smooth_painter(content) as painter:
            frame = self.paint(painter)
        with smooth_painter(labels) as painter:
            _label(painter, paper, place, placed.mapRect(frame) if isinstance(frame, QRectF) else place)
        return Proof(paper, content.marks + labels.marks)

    def copy(self) -> None:
        QApplication.clipboard().setImage(self.proof(self._for_a_page()).image())

    def open_dialog(self, parent: QWidget) -> FigureDialog:
        dialog = FigureDialog(parent, self.name, self._for_a_page(), self.proof)
        dialog.open()
        return dialog

    def add_actions(self, menu: QMenu, parent: QWidget, latest: "Callable[[], Picture] | None" = None) -> None:
        """`latest` gives it afresh, for one that changes as the network learns."""

        def draw(size: QSize) -> Proof:
            picture = latest() if latest else self
            return picture._recorded(Paper.fitting(size, picture.name, *picture.axes))

        menu.addAction(theme.icon("arrows-out"), "Enlarge", lambda: Enlarged(parent, self.name, draw))
        menu.addSeparator()
        menu.addAction(theme.icon("image"), "Save as PNG, SVG or PDF…", lambda: self.open_dialog(parent))
        menu.addAction(theme.icon("copy"), "Copy picture", self.copy)
        if numbers := self.numbers:
            menu.addSeparator()
            menu.addAction(theme.icon("table"), "Save the numbers…", lambda: save_numbers(numbers(), self.name, parent))
            menu.addAction(theme.icon("copy"), "Copy the numbers", lambda: copy_numbers(numbers()))

    def _for_a_page(self) -> Paper:
        """With a width in whole centimetres."""
        paper = self.paper()
        fitted = replace(paper, width=min(round(paper.width), _WIDEST))
        lost = (paper.width - fitted.width) * self.size.height() / self.size.width()
        return replace(fitted, height=paper.height - lost)


def _margins(paper: Paper) -> QMargins:
    def depth(words: str, style: theme.Style, length: int) -> int:
        box = QFontMetrics(theme.font(style)).boundingRect(0, 0, length - 2 * _EDGE, 0, _WRAPPED, words)
        return _EDGE + (box.height() + theme.XS + 2 if words.strip() else 0)

    width, height = paper.room.width(), paper.room.height()
    title, across = depth(paper.title, "heading", width), depth(paper.across, "small", width)
    return QMargins(depth(paper.up, "small", height), title, _EDGE, across)


def _label(painter: QPainter, paper: Paper, place: QRectF, frame: QRectF) -> None:
    """The title, and the labels of the axes, round what was painted in `place`."""
    margins, width, height = _margins(paper), paper.room.width(), paper.room.height()

    def write(words: str, style: theme.Style, middle: float, length: int, top: float, depth: int) -> None:
        painter.setFont(theme.font(style))
        box = painter.boundingRect(QRectF(_EDGE, top, length - 2 * _EDGE, depth - _EDGE), _WRAPPED, words)
        left = min(max(middle - box.width() / 2, _EDGE), length - _EDGE - box.width())
        painter.drawText(QRectF(left - 1, top, box.width() + 2, depth - _EDGE), _WRAPPED, words)

    painter.setPen(theme.color("text"))
    write(paper.title, "heading", frame.center().x(), width, place.top() - margins.top() + theme.XS, margins.top())
    write(paper.across, "small", frame.center().x(), width, place.bottom(), margins.bottom())
    painter.translate(0, height)
    painter.rotate(-90)
    write(paper.up, "small", height - frame.center().y(), height, place.left() - margins.left() + _EDGE, margins.left())
