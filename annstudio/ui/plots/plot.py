"""What all plots share: quiet axes, a key, a read-out under the mouse, and a figure for a paper."""

import html
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QFontMetrics, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QApplication

from annstudio.ui import theme
from annstudio.ui.theme import Tint
from annstudio.ui.widgets import number
from annstudio.ui.widgets.figure_numbers import Columns
from annstudio.ui.widgets.numbers import round_numbers
from annstudio.ui.widgets.painting import fill_with, paint_bubble, smooth_painter
from annstudio.ui.widgets.picture import Picture
from annstudio.ui.widgets.recording import Recording
from annstudio.ui.widgets.sharing import offer_figure

_KEY_LINE = 15
_FIGURE, _LEAST = QSize(440, 280), QSize(160, 110)


def _screen_sharpness() -> float:
    """pyqtgraph's pens count the screen's own pixels, which are small on a sharp screen."""
    return QApplication.primaryScreen().devicePixelRatio()


def pen(tint: Tint, width: float = 1, alpha: float = 1.0, dashed: bool = False) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return pg.mkPen(theme.color(tint, alpha), width=width * _screen_sharpness(), style=style)


class Scatter(pg.ScatterPlotItem):
    def mouseClickEvent(self, event: QEvent) -> None:
        event.ignore()  # pyqtgraph would make an object for each dot, in a cycle that Python can never free


class Axis(pg.AxisItem):
    """A few round numbers, written by `write`. With `log`, positions are base-ten logarithms of them."""

    def __init__(self, side: str) -> None:
        super().__init__(side, maxTickLength=0)
        self.write: Callable[[float], str] = lambda value: number(value, 6)
        self.whole = self.log = False
        self.marks: Callable[[float], Mapping[float, str]] | None = None  # its own ticks, given the room for how many
        self._marked: Mapping[float, str] = {}
        self.enableAutoSIPrefix(False)
        self.setStyle(tickFont=theme.font("caption"), tickTextOffset=6, hideOverlappingLabels=False)
        self.label.setFont(theme.font("caption"))

    def boundingRect(self) -> QRectF:
        # pyqtgraph drops a label that reaches outside this, as those at the ends of a grid do.
        return super().boundingRect().adjusted(0, -8, 0, 8) if self.grid else super().boundingRect()

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        low, high = sorted((low, high))
        room = max(2.0, size / (30 if self.orientation == "left" else 64))
        self._marked = self.marks(room) if self.marks else {}
        if self._marked:
            return [(1, list(self._marked))]
        if self.log and high - low > 0.8:
            powers = range(math.floor(low), math.ceil(high) + 1, math.ceil((high - low) / room))
            ticks = [n + math.log10(m) for n in powers for m in ((1, 3) if (high - low) * 2 <= room else (1,))]
            return [(1, [tick for tick in ticks if low <= tick <= high])]
        if self.log:
            return [(1, [math.log10(tick) for tick in round_numbers(10**low, 10**high, room, self.whole)])]
        return [(1, round_numbers(low, high, room, self.whole))]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        return [self._marked.get(value) or self.write(10**value if self.log else value) for value in values]

    def refresh(self) -> None:
        """Call after changing `write`, `marks`, `whole` or `log`."""
        self.picture = None
        self.update()


class Key(pg.GraphicsWidget):
    """The strip above a plot that says what its colours mean."""

    def __init__(self) -> None:
        super().__init__()
        self.entries: Sequence[tuple[str, Tint]] = ()
        self.bands: Collection[str] = ()  # the entries that stand for a shaded band
        self.setFixedHeight(0)

    def set_entries(self, entries: Sequence[tuple[str, Tint]]) -> None:
        if entries != self.entries:
            self.entries = entries
            self._fit()
            self.update()

    def places(self) -> list[tuple[str, QPointF]]:
        """Each entry's words, shortened if they pass a whole line, and where it starts. Full lines run on below."""
        font, left, top = QFontMetrics(theme.font("caption")), theme.XS, 0
        places: list[tuple[str, QPointF]] = []
        for whole, _ in self.entries:
            words = font.elidedText(whole, Qt.TextElideMode.ElideRight, int(self.width()) - theme.L)
            width = 12 + font.horizontalAdvance(words)
            if places and left + width > self.width():
                left, top = theme.XS, top + _KEY_LINE
            places.append((words, QPointF(left, top)))
            left += width + theme.M
        return places

    def resizeEvent(self, event: QEvent) -> None:
        if self.entries:
            self._fit()

    def _fit(self) -> None:
        self.setFixedHeight(self.places()[-1][1].y() + 22 if self.entries else 0)

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setFont(theme.font("caption"))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for (words, place), (whole, tint) in zip(self.places(), self.entries, strict=True):
            corner = 1 if whole in self.bands else 3.5
            fill_with(painter, theme.color(tint, 0.25 if whole in self.bands else 1))
            painter.drawRoundedRect(QRectF(place.x() + 0.5, place.y() + 4.5, 7, 7), corner, corner)
            painter.setPen(theme.color("muted"))
            painter.drawText(place + QPointF(12, 12), words)


class Plot(pg.PlotWidget):
    """Add pyqtgraph items to it. Override `restyle` to colour them, `describe` for a read-out, and `numbers`."""

    def __init__(self, name: str, grid: bool = True, key: Key | None = None) -> None:
        left, bottom = Axis("left"), Axis("bottom")
        super().__init__(axisItems={"left": left, "bottom": bottom}, enableMenu=False)
        self.left_axis, self.bottom_axis, self.key = left, bottom, key or Key()
        self._mouse: QPointF | None = None
        self.titles = ("", "")
        self.setAccessibleName(name)
        self.setMinimumSize(120, 90)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.plotItem.setMouseEnabled(False, False)
        self.plotItem.hideButtons()
        self.plotItem.layout.setContentsMargins(theme.XS, theme.S, theme.L, 0)
        self.plotItem.layout.removeItem(self.plotItem.titleLabel)
        if key:
            self.plotItem.layout.addItem(key, 0, 1)
        else:  # words need the room above the axis too
            self.plotItem.layout.addItem(self.key, 0, 0, 1, 2)
        self.plotItem.layout.setRowMaximumHeight(0, 1000)  # the title had fixed it
        self.set_titles("")
        if grid:
            self.left_axis.setGrid(255)
            self.left_axis.setZValue(-1000)  # under the data
        self._paint_axes()
        theme.changed.connect(self._follow_theme)
        self.offer = offer_figure(self)

    def set_titles(self, across: str, up: str = "") -> None:
        self.titles = across, up
        for axis, title in ((self.bottom_axis, across), (self.left_axis, up)):
            axis.setLabel(f'<span style="font-size: 11px">{html.escape(title)}</span>' if title else "")
        self.bottom_axis.setHeight(36 if across else 24)

    def restyle(self) -> None:
        """Called after the theme has changed."""

    def describe(self, x: float, y: float) -> str:
        """What lies at a point of the data, in plain text."""
        return ""

    def numbers(self) -> Columns:
        """The table behind it. Unless overridden, the points of each line and scatter."""
        drawn = [item for item in self.plotItem.items if isinstance(item, pg.PlotCurveItem | pg.ScatterPlotItem)]
        return [column for item in drawn for column in zip(self.titles, item.getData(), strict=True)]

    def picture(self) -> Picture:
        return Picture(
            self.accessibleName(), _FIGURE, self._paint_figure, self.numbers, self.titles, _LEAST, self._follow_theme
        )

    def _paint_figure(self, painter: QPainter) -> QRectF:
        """Lays the plot out at the figure's size, and then puts it back. The figure writes the titles itself."""
        box = QRectF(painter.window())
        with ExitStack() as undo:
            undo.callback(self._lay_out, self.plotItem.geometry())
            undo.callback(self.set_titles, *self.titles)
            if width := self.left_axis.fixedWidth:
                undo.callback(self.left_axis.setWidth, width)
            self.set_titles("")
            self.left_axis.setWidth(None)
            for item in self.plotItem.items:
                if isinstance(item, pg.ScatterPlotItem):  # or its dots are small images
                    item.setExportMode(True, {"antialias": True})
                    undo.callback(item.setExportMode, False)
            self._lay_out(box)
            self.scene().render(painter, box, box)
            return self.plotItem.vb.sceneBoundingRect()

    def _lay_out(self, box: QRectF) -> None:
        """At once, without waiting for events. An axis learns how wide its words are only by painting them."""
        for _ in range(2):
            self.plotItem.setGeometry(box)
            self.plotItem.layout.invalidate()
            self.plotItem.layout.activate()
            self.scene().prepareForPaint()
            scrap = Recording(box.size().toSize())
            with QPainter(scrap) as painter:
                self.left_axis.refresh()
                self.left_axis.paint(painter, None, None)
        self.plotItem.layout.activate()
        self.scene().prepareForPaint()

    @property
    def read_out(self) -> str:
        view, mouse = self.plotItem.vb, self._mouse
        if mouse is None or not view.sceneBoundingRect().contains(mouse):
            return ""
        point = view.mapSceneToView(mouse)
        return self.describe(point.x(), point.y())

    def refresh_read_out(self) -> None:
        """Call when the data under a still mouse has changed."""
        if self._mouse is not None:
            self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._mouse is not None and (text := self.read_out):
            with smooth_painter(self.viewport()) as painter:
                paint_bubble(painter, text, self._mouse, QRectF(self.viewport().rect()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._mouse = event.position()
        self.viewport().update()

    def leaveEvent(self, event: QEvent) -> None:
        self._mouse = None
        self.viewport().update()

    def wheelEvent(self, event: QEvent) -> None:
        event.ignore()  # so that the page scrolls

    def _follow_theme(self) -> None:
        self._paint_axes()
        self.restyle()

    def _paint_axes(self) -> None:
        self.setBackground(theme.color("surface"))
        paper = theme.is_paper()  # where axes are expected to have a line and ticks
        for axis in (self.left_axis, self.bottom_axis):
            axis.setPen(pen("muted", 0.8) if paper else pg.mkPen(None))
            axis.setTickPen(pen("muted", 0.8) if paper and not axis.grid else pen("border"))
            # Even a tick of no length leaves a dot.
            axis.setStyle(
                tickAlpha=255 if axis.grid or paper else 0, tickLength=3 * paper, tickTextOffset=6 - 3 * paper
            )
            axis.setTextPen(pen("text" if paper else "muted"))
