"""What lies on the canvas beside cards and wires: the frames of open blocks, and notes."""

from itertools import groupby

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsPathItem, QGraphicsRectItem, QStyleOptionGraphicsItem, QWidget

from annstudio.network.network import Block
from annstudio.project.project import CanvasNote
from annstudio.ui import theme
from annstudio.ui.canvas.arrangement import ACROSS, CAPTION, HEIGHT, WIDTH, Places
from annstudio.ui.canvas.card import fit_text
from annstudio.ui.canvas.faces import BLOCK_ICON
from annstudio.ui.widgets import tip

NOTE_WIDTH = 170
_PAD = 9
_WRAPPED = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop | Qt.TextFlag.TextWordWrap


class Frame(QGraphicsPathItem):
    """Round the cards of an open block, in a piece for each run of neighbours. Its name is under the first."""

    def __init__(self, block: Block) -> None:
        super().__init__()
        self.block, self.chosen, self.caption = block, False, QRectF()
        self.setZValue(-1)
        rounds = f" The first of its {block.repeats} rounds is shown." * (block.repeats > 1)
        self.setToolTip(tip(f"{block.name}: a block.{rounds} Double-click to fold it."))

    @property
    def handle(self) -> QRectF:
        """What folds it."""
        return QRectF(self.caption.topLeft(), self.caption.bottomLeft() + QPointF(CAPTION + 2, 0))

    def surround(self, places: Places) -> None:
        path, runs = QPainterPath(), list[QRectF]()
        for _, row in groupby(
            sorted((places[id] for id in self.block.layers), key=lambda at: at[::-1]), lambda at: at[1]
        ):
            for x, y in row:
                box = QRectF(x - WIDTH / 2 - 8, y - HEIGHT / 2 - 16, WIDTH + 16, HEIGHT + 18 + CAPTION)
                beside = runs and runs[-1].top() == box.top() and box.right() - runs[-1].right() < 1.5 * ACROSS
                runs.append(runs.pop().united(box) if beside else box)
        for box in runs:
            piece = QPainterPath()
            piece.addRoundedRect(box, 12, 12)
            path = path.united(piece)
        self.caption = runs[0].adjusted(2, runs[0].height() - CAPTION - 1, -4, -1)
        self.setPath(path)

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        painter.setPen(QPen(theme.color("accent", 1 if self.chosen else 0.35), 1))
        painter.setBrush(theme.color("accent", 0.12 if self.chosen else 0.06))
        painter.drawPath(self.path())
        icon = BLOCK_ICON if theme.is_paper() else "arrows-in-simple-bold"
        theme.paint_icon(painter, icon, self.handle.adjusted(4, 4, -4, -4), theme.color("accent"))
        words = self.block.name + f"  × {self.block.repeats}" * (self.block.repeats > 1)
        fit_text(painter, words, self.caption.adjusted(CAPTION + 2, 0, 0, 0), "strong", "accent")


class Note(QGraphicsRectItem):
    """Its position is that of its top left corner."""

    def __init__(self, note: CanvasNote) -> None:
        super().__init__()
        self.note, self.chosen = note, False
        room = QRectF(0, 0, NOTE_WIDTH - 2 * _PAD, 0)
        words = QFontMetricsF(theme.font("small")).boundingRect(room, _WRAPPED, note.text)
        self.setRect(0, 0, words.width() + 2 * _PAD + 2, words.height() + 2 * _PAD)
        self.setZValue(3)
        self.setToolTip("A note. Double-click to change it.")

    @property
    def box(self) -> QRectF:
        return self.rect().translated(self.pos())

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        painter.setPen(QPen(theme.color("accent") if self.chosen else theme.color("warning", 0.35), 1))
        painter.setBrush(theme.color("warning_soft"))
        painter.drawRoundedRect(self.rect(), theme.RADIUS, theme.RADIUS)
        painter.setFont(theme.font("small"))
        painter.setPen(theme.color("text"))
        painter.drawText(self.rect().adjusted(_PAD, _PAD, -_PAD, 0), _WRAPPED, self.note.text)
