"""A ring round the control that a lesson's step speaks of."""

from PySide6.QtCore import QPoint, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QPaintEvent, QPen, QRegion
from PySide6.QtWidgets import QScrollArea, QWidget

from annstudio.ui import theme
from annstudio.ui.widgets.painting import smooth_painter

_GAP, _LARGE = 5, 200


class Ring(QWidget):
    def __init__(self, page: QWidget) -> None:
        super().__init__(page)
        self._page, self._sought = page, False
        self.target: QWidget | None = None
        # Any of the target's ancestors may move it, and none of them would say so.
        self._timer = QTimer(self, interval=120)
        self._timer.timeout.connect(self._follow)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setAccessibleName("Ring around what this step is about")
        self.hide()

    def circle(self, target: QWidget | None) -> None:
        self.target, self._sought = target, False
        self.hide()
        self._timer.start() if target else self._timer.stop()

    def _follow(self) -> None:
        target = self.target
        assert target is not None
        if target.isVisible() and not self._sought:
            self._sought = True
            for area in self._page.findChildren(QScrollArea):
                if area.isAncestorOf(target):
                    area.ensureWidgetVisible(target, 0, 50)
        box = target.visibleRegion().boundingRect()
        self.setVisible(not box.isEmpty())
        has_margin = max(box.width(), box.height()) >= _LARGE or target.property("kind") == "icon"
        gap = 0 if has_margin else _GAP
        box = QRect(target.mapTo(self._page, QPoint()) + box.topLeft(), box.size()).adjusted(-gap, -gap, gap, gap)
        if box != self.geometry():
            self.setGeometry(box)
            # What is drawn inside it, many times a second, then need not draw the ring again.
            self.setMask(QRegion(self.rect()) - QRegion(self.rect().adjusted(7, 7, -7, -7)))
        self.raise_()

    def paintEvent(self, event: QPaintEvent) -> None:
        with smooth_painter(self) as painter:
            painter.setPen(QPen(theme.color("pictures"), 2.5))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1.5, 1.5, -1.5, -1.5), 9, 9)
