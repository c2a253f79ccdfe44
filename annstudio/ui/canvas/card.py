"""A layer as it is drawn."""

from functools import cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPainterPath, QPen, QPixmap, QTransform
from PySide6.QtWidgets import QGraphicsPixmapItem, QGraphicsRectItem, QStyleOptionGraphicsItem, QWidget

from annstudio.network.layers import Input, Output
from annstudio.ui import theme
from annstudio.ui.canvas.arrangement import HEIGHT, WIDTH, Place
from annstudio.ui.canvas.faces import Face
from annstudio.ui.widgets import counted, tip
from annstudio.ui.widgets.painting import as_image, fill_with

_RIM = 10  # round a card, for its ports, its ring and its badge
_LEGIBLE = 0.45  # the least zoom at which words are drawn
_PAD, _BAND = 9, 16
_CELL = 4  # the side of one weight in a thumbnail
_LEFT, _RIGHT = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight


class Card(QGraphicsRectItem):
    """Its picture is kept between frames, so that moving it or changing its thumbnail draws no text."""

    def __init__(self, face: Face, cached: bool = True) -> None:
        super().__init__()
        self.chosen = False
        self.place: Place = (0, 0)  # where it belongs, though it may still be gliding there
        self.thumbnail = QGraphicsPixmapItem(self)
        self.thumbnail.setShapeMode(QGraphicsPixmapItem.ShapeMode.BoundingRectShape)
        self.setPen(Qt.PenStyle.NoPen)
        self.setZValue(1)
        if cached:
            self.setCacheMode(self.CacheMode.DeviceCoordinateCache)
        self.set_face(face)

    def set_face(self, face: Face) -> None:
        self.face, self._band = face, _band(face)
        self.setRect(outline(face).adjusted(-_RIM, -_RIM, _RIM, _RIM))
        self.setToolTip(tip(f"{face.spoken}\n\n{face.help}"))
        self.update()

    def set_chosen(self, chosen: bool) -> None:
        if chosen != self.chosen:
            self.chosen = chosen
            self.setZValue(1 + chosen)
            self.update()

    @property
    def box(self) -> QRectF:
        """Its outline in the scene."""
        return outline(self.face).translated(*self.place)

    @property
    def handle(self) -> QRectF:
        """What opens a folded block."""
        return _handle(self.box) if self.face.inside else QRectF()

    def show_weights(self, matrix: np.ndarray | None) -> None:
        """An even sample of a matrix (outputs, inputs + 1), laid along the band."""
        self.thumbnail.setVisible(matrix is not None)
        if matrix is None:
            return
        cells = matrix if len(matrix) <= matrix.shape[1] else matrix.T
        band = self._band
        rows, columns = min(len(cells), _BAND // _CELL), min(cells.shape[1], round(band.width() / _CELL))
        cells = cells[:: len(cells) // rows, :: cells.shape[1] // columns][:rows, :columns]
        self.thumbnail.setPixmap(QPixmap.fromImage(as_image(theme.shade(cells, _reach(matrix)))))
        self.thumbnail.setTransform(QTransform(band.width() / columns, 0, 0, band.height() / rows, band.x(), band.y()))

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        legible = painter.worldTransform().m11() >= _LEGIBLE or self.cacheMode() == self.CacheMode.NoCache
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        (_paint_card if legible else _paint_token)(painter, self.face, self.chosen)


def _reach(matrix: np.ndarray) -> float:
    """The size that gets the full colour. A few large weights would otherwise leave all the others blank."""
    sizes = np.sort(np.abs(matrix.flat[:: 1 + matrix.size // 4000]))
    return float(max(sizes[len(sizes) * 9 // 10], sizes[-1] / 8))


def outline(face: Face) -> QRectF:
    """About the card's centre."""
    height = HEIGHT if face.has_thumbnail else HEIGHT - _BAND - 4
    return QRectF(-WIDTH / 2, -height / 2, WIDTH, height)


def _handle(outline: QRectF) -> QRectF:
    return QRectF(outline.right() - 26, outline.top() + 25, 20, 20)


def _paint_token(painter: QPainter, face: Face, chosen: bool) -> None:
    """From far away, a card is just its colour and its icon."""
    box = outline(face)
    painter.setPen(QPen(theme.color(_alarm(face) or "accent"), 6) if face.problem or chosen else Qt.PenStyle.NoPen)
    painter.setBrush(theme.color(face.kind.family, 0.18))
    painter.drawRoundedRect(box, 14, 14)
    room = box.adjusted(0, 8, 0, -40 if face.has_thumbnail else -8)
    theme.paint_icon(painter, face.icon, room, theme.color(face.kind.family))


def _alarm(face: Face) -> str:
    return ("danger" if face.blocks else "warning") if face.problem else ""


def _paint_card(painter: QPainter, face: Face, chosen: bool) -> None:
    box, radius, alarm = outline(face), theme.CARD_RADIUS, _alarm(face)
    fill_with(painter, theme.color("accent", 0.2) if chosen else theme.color("dots", 0 if theme.is_dark() else 0.4))
    halo = box.adjusted(-3.5, -3.5, 3.5, 3.5) if chosen else box.adjusted(-0.5, 0.5, 0.5, 2)
    painter.drawRoundedRect(halo, radius + 3 * chosen, radius + 3 * chosen)
    painter.setPen(QPen(theme.color(alarm or ("accent" if chosen else "outline")), 1.5 if alarm or chosen else 1))
    painter.setBrush(theme.color("raised"))
    for depth in (2, 1, 0) if face.inside else (0,):  # a block is a pile of cards
        painter.drawRoundedRect(box.adjusted(5 * depth, 4 * depth, -5 * depth, 4 * depth), radius, radius)
    if face.inside:
        theme.paint_icon(painter, "arrows-out-simple-bold", _handle(box).adjusted(4, 4, -4, -4), theme.color("accent"))

    painter.setPen(QPen(theme.color("accent" if chosen else "faint"), 1.3))
    for x, portless in ((box.left(), Input), (box.right(), Output)):
        if face.kind is not portless:
            painter.drawEllipse(QPointF(x, 0), 3.5, 3.5)
    _paint_contents(painter, face, box.adjusted(_PAD, 7, -_PAD, -6))
    if alarm or face.frozen:
        badge = QRectF(box.right() - 12, box.top() - 7, 18, 18)
        fill_with(painter, theme.color("raised"))
        painter.drawEllipse(badge)
        theme.paint_icon(
            painter, "warning-circle-fill" if alarm else "snowflake-bold", badge, theme.color(alarm or "joins")
        )


def _paint_contents(painter: QPainter, face: Face, box: QRectF) -> None:
    left, top, width = box.left(), box.top(), box.width()
    tile = QRectF(left - 1, top, 18, 18)
    fill_with(painter, theme.color(face.kind.family, 0.15))
    painter.drawRoundedRect(tile, 5, 5)
    if face.window:
        _paint_window(painter, face.window, _band(face).adjusted(0, 0, 0, 2))
    elif face.has_thumbnail:
        _paint_empty_cells(painter, _band(face))
    theme.paint_icon(painter, face.icon, tile.adjusted(2.5, 2.5, -2.5, -2.5), theme.color(face.kind.family))
    fit_text(painter, face.name, QRectF(left + 22, top, width - 19, 18), "strong", "text")
    line = QRectF(left, top + 20, width + 3 - 20 * bool(face.inside), 15)
    _paint_inside(painter, face, line) if face.inside else fit_text(painter, face.summary, line, "small", "text")
    footer = QRectF(left, box.bottom() - 14, width, 14)
    fit_text(painter, _weights(face), footer, "caption", "muted")
    lift = _BAND + face.has_thumbnail if _crowded(face) else 0
    fit_text(painter, _size(face), footer.translated(0, -lift), "caption", "muted", _RIGHT)


def _paint_inside(painter: QPainter, face: Face, line: QRectF) -> None:
    """A block's layers by their icons, if they fit, and how often it repeats."""
    times = f"× {face.repeats}" * (face.repeats > 1)
    if 16 * len(face.inside) + _length(times, "strong") > line.width():
        fit_text(painter, face.summary, line, "small", "text")
        return
    for place, kind in enumerate(face.inside):
        box = QRectF(line.left() + 16 * place, line.top() + 1, 13, 13)
        theme.paint_icon(painter, f"mdi6.{kind.icon}", box, theme.color(kind.family))
    fit_text(painter, times, line.adjusted(16 * len(face.inside) + 1, 0, 0, 0), "strong", "text")


def _paint_window(painter: QPainter, window: tuple[float | None, ...], band: QRectF) -> None:
    fill_with(painter, theme.color("data", 0.15))
    painter.drawRoundedRect(band, 3, 3)
    values, room = np.array(window, float), band.adjusted(2, 2, -2, -2)
    known = np.isfinite(values)
    heights = (values[known] - values[known].min()) / (np.ptp(values[known]) or 1)
    xs, ys = np.linspace(room.left(), room.right(), len(values))[known], room.bottom() - heights * room.height()
    painter.setPen(QPen(theme.color("data"), 1.2))
    painter.drawPolyline([QPointF(x, y) for x, y in zip(xs, ys, strict=True)])


def _paint_empty_cells(painter: QPainter, band: QRectF) -> None:
    """Where the weights will appear."""
    pen = QPen(theme.color("outline", 0.5), 3, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap)
    pen.setDashPattern([1, 1 / 3])
    painter.strokePath(_rules(band.width() - 1).translated(band.topLeft()), pen)


@cache
def _rules(length: float) -> QPainterPath:
    path = QPainterPath()
    for y in range(_CELL // 2, _BAND, _CELL):
        path.addPolygon([QPointF(0.5, y), QPointF(0.5 + length, y)])
    return path


def _weights(face: Face) -> str:
    return counted(face.weights, "weight") if face.weights else ""


def _size(face: Face) -> str:
    return face.size and f"→ {face.size.replace(' ', '')}"


def _crowded(face: Face) -> bool:
    """Whether the output's size has to leave the last line to the count of weights."""
    return _length(f"{_weights(face)} {_size(face)}", "caption") > WIDTH - 2 * _PAD


def _band(face: Face) -> QRectF:
    taken = _length(_size(face), "caption") + 5 if _crowded(face) else 0
    return QRectF(_PAD - WIDTH / 2, 4, max(_BAND, WIDTH - 2 * _PAD - taken), _BAND)


def fit_text(
    painter: QPainter, text: str, box: QRectF, style: theme.Style, tint: str, side: Qt.AlignmentFlag = _LEFT
) -> None:
    """A long text is set smaller before any of it is left out."""
    if not text:
        return
    font = _font(style)
    if (length := _length(text, style)) > box.width():
        font = QFont(font)
        font.setPixelSize(max(9, int(font.pixelSize() * box.width() / length)))
        text = QFontMetricsF(font).elidedText(text, Qt.TextElideMode.ElideRight, box.width() + 1)
    painter.setFont(font)
    painter.setPen(theme.color(tint))
    painter.drawText(
        box, side | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine | Qt.TextFlag.TextDontClip, text
    )


def _length(text: str, style: theme.Style) -> float:
    return QFontMetricsF(_font(style)).horizontalAdvance(text)


@cache
def _font(style: theme.Style) -> QFont:
    font = theme.font(style)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # so that text keeps its width at any zoom
    if style == "caption":
        font.setPixelSize(10)
    return font
