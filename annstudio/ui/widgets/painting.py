"""What the widgets that paint themselves have in common."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPaintDevice, QPainter, QPainterPath, QPixmap
from PySide6.QtWidgets import QWidget

from annstudio.ui import theme

CENTRE = Qt.AlignmentFlag.AlignCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter

_FORMATS = {1: QImage.Format.Format_Grayscale8, 3: QImage.Format.Format_RGB888, 4: QImage.Format.Format_RGBA8888}


class Hovered(QWidget):
    """It is painted again whenever the mouse moves over it."""

    def __init__(self) -> None:
        super().__init__()
        self._mouse: QPointF | None = None
        self.setMouseTracking(True)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._mouse = event.position()
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._mouse = None
        self.update()


def smooth_painter(device: QPaintDevice) -> QPainter:
    painter = QPainter(device)
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
    return painter


@contextmanager
def new_pixmap(size: QSizeF, sharpness: float, behind: str = "") -> Iterator[tuple[QPixmap, QPainter]]:
    """With `sharpness` pixels to each of the window's. It is clear unless a colour is `behind` it."""
    pixmap = QPixmap((size * sharpness).toSize())
    pixmap.setDevicePixelRatio(sharpness)
    pixmap.fill(theme.color(behind) if behind else Qt.GlobalColor.transparent)
    with smooth_painter(pixmap) as painter:
        yield pixmap, painter


def fill_with(painter: QPainter, color: QColor) -> None:
    """The shapes that follow have no outline."""
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(color)


def as_image(colours: np.ndarray) -> QImage:
    """From bytes (height, width, channels). Use `.mT` on a picture as the network holds it."""
    height, width, channels = colours.shape
    borrowed = QImage(colours.tobytes(), width, height, width * channels, _FORMATS[channels])
    return borrowed.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)  # which Qt paints fastest


def shaded(values: np.ndarray) -> QImage:
    """From numbers (height, width), with the largest at an end of the diverging colours."""
    return as_image(theme.shade(values, float(abs(values).max())))


def paint_image(painter: QPainter, image: QImage, box: QRect | QRectF, smooth: bool = False) -> None:
    """As large as fits, in the middle of the box, with round corners. Its pixels stay square unless `smooth`."""
    place = QRectF(box)
    place.setSize(QSizeF(image.size()).scaled(place.size(), Qt.AspectRatioMode.KeepAspectRatio))
    place.moveCenter(QRectF(box).center())
    outline, radius = QPainterPath(), min(theme.RADIUS, place.height() / 10)
    outline.addRoundedRect(place, radius, radius)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth or image.width() > place.width() / 2)
    painter.setClipPath(outline, Qt.ClipOperation.IntersectClip)
    painter.drawImage(place, image)
    painter.restore()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.strokePath(outline, theme.color("outline"))


def write(
    painter: QPainter,
    box: QRect | QRectF,
    text: str,
    tint: str = "muted",
    align: Qt.AlignmentFlag = CENTRE,
    style: theme.Style | None = None,
) -> None:
    """On one line. Too long a text loses its end if it starts at the left, as classes do, and otherwise its middle."""
    cut = Qt.TextElideMode.ElideRight if align == LEFT else Qt.TextElideMode.ElideMiddle
    if style:
        painter.setFont(theme.font(style))
    painter.setPen(theme.color(tint))
    painter.drawText(box, align, painter.fontMetrics().elidedText(" ".join(text[:300].split()), cut, int(box.width())))


def paint_bubble(painter: QPainter, text: str, near: QPointF, within: QRectF) -> None:
    """A read-out that, unlike a tooltip, keeps up with training."""
    painter.setFont(theme.font("small", tabular=True))
    flags = LEFT | Qt.TextFlag.TextWordWrap
    words = painter.boundingRect(QRectF(0, 0, min(280, within.width() - theme.XL), 0), flags, text)
    box = words.adjusted(-theme.S, -6, theme.S, 6)
    fits = near.x() + theme.L + box.width() < within.right()
    box.moveLeft(max(within.left() + 1, near.x() + theme.L if fits else near.x() - theme.L - box.width()))
    below = near.y() + theme.L + box.height() < within.bottom()
    box.moveTop(max(within.top() + 1, near.y() + theme.L if below else near.y() - theme.L - box.height()))
    painter.setPen(theme.color("outline"))
    painter.setBrush(theme.color("raised"))
    painter.drawRoundedRect(QRectF(box.toRect()).translated(0.5, 0.5), theme.RADIUS, theme.RADIUS)
    painter.setPen(theme.color("text"))
    painter.drawText(box.adjusted(theme.S, 0, 1 - theme.S, 0), flags, text)


def paint_ramp(painter: QPainter, box: QRectF, words: tuple[str, str, str], colours: np.ndarray) -> None:
    """The key to some RGBA `colours` (steps, 4), with words at its left, middle and right."""
    painter.setFont(theme.font("caption", tabular=True))
    painter.drawImage(QRectF(box.left(), box.bottom() - 9, box.width(), 5), as_image(colours[None]))
    above = box.adjusted(0, 0, 0, -10)
    write(painter, above, words[0], align=LEFT)
    ends = max(map(painter.fontMetrics().horizontalAdvance, words[::2])) + theme.XS
    write(painter, above.adjusted(ends, 0, -ends, 0), words[1])
    write(painter, above, words[2], align=RIGHT)
