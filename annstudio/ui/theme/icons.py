"""Icons from QtAwesome that take their colour from the theme each time they are painted.

A name is Phosphor's ("play", "play-fill") or, with a prefix, Material Design's ("mdi6." + a layer's icon).
"""

from functools import cache
from pathlib import Path

import qtawesome
from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QIconEngine, QPainter, QPainterPath, QPixmap, QTransform

from annstudio.ui.theme.colors import Tint, color

_EM = 256
_FILES = {"ph": "phosphor", "mdi6": "materialdesignicons6-webfont"}
_BASELINES = {"ph": 1.0, "mdi6": 0.875}  # how far down its square each set sits


@cache
def icon(name: str, tint: Tint = "muted") -> QIcon:
    """The icon called `name` in the theme's colour `tint`. Only a class's colour stays when it is checked."""
    return QIcon(_Engine(name, tint))


def paint_icon(painter: QPainter, name: str, box: QRect | QRectF, tint: QColor) -> None:
    """Fills the largest square in `box`, sharp at any zoom."""
    centre, side = QRectF(box).center(), min(box.width(), box.height())
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.translate(centre.x() - side / 2, centre.y() - side / 2)
    painter.scale(side, side)
    painter.fillPath(_outline(name), tint)
    painter.restore()


@cache
def _font(prefix: str) -> qtawesome.IconicFont:
    """With its folder named. Otherwise QtAwesome loads twelve fonts, and on Windows installs them for good."""
    folder, stem = Path(qtawesome.__file__).with_name("fonts"), _FILES[prefix]
    glyphs, names = (next(folder.glob(f"{stem}-*.{suffix}")).name for suffix in ("ttf", "json"))
    return qtawesome.IconicFont((prefix, glyphs, names, folder))


@cache
def _outline(name: str) -> QPainterPath:
    """The glyph in a unit square."""
    path = QPainterPath()
    path.setFillRule(Qt.FillRule.WindingFill)
    prefix, _, glyph = (name if "." in name else f"ph.{name}").partition(".")
    font = _font(prefix)
    path.addText(0, _EM * _BASELINES[prefix], font.font(prefix, _EM), font.charmap[prefix][glyph])
    return QTransform.fromScale(1 / _EM, 1 / _EM).map(path)


class _Engine(QIconEngine):
    def __init__(self, name: str, tint: Tint) -> None:
        super().__init__()
        _outline(name)  # a wrong name fails here, not in the middle of painting
        self._name, self._tint = name, tint

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        tint = "accent" if state == QIcon.State.On and isinstance(self._tint, str) else self._tint
        paint_icon(painter, self._name, rect, color("faint", 0.7) if mode == QIcon.Mode.Disabled else color(tint))

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, pixmap.rect(), mode, state)
        return pixmap
