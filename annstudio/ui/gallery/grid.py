"""Thumbnails. Only those in view are made, so any number is quick."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QMimeData, QModelIndex, QRect, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QDrag, QPainter, QPixmap, QResizeEvent
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QToolTip

from annstudio.ui import theme
from annstudio.ui.widgets import tip
from annstudio.ui.widgets.painting import as_image, fill_with, paint_image, write

_LINE = 16


class Thumbnail(NamedTuple):
    picture: np.ndarray  # (height, channels, width)
    title: str
    detail: str
    file: str
    tint: str = "muted"  # of the detail
    faded: bool = False


class PictureGrid(QListView):
    picked = Signal(int)

    def __init__(self, name: str, side: int = 88) -> None:
        super().__init__()
        self._names, self._side = QStringListModel(self), side
        self.thumbnail: Callable[[int], Thumbnail]
        self.setAccessibleName(name)
        self.setModel(self._names)
        self.setItemDelegate(_Painter(self, side))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().setSingleStep(theme.XL)
        self.selectionModel().currentChanged.connect(self._pick)

    def count(self) -> int:
        return self._names.rowCount()

    def empty(self) -> None:
        self._names.setStringList([])
        vars(self).pop("thumbnail", None)  # which holds the whole set

    def show_pictures(self, files: list[str], thumbnail: Callable[[int], Thumbnail]) -> None:
        """`thumbnail` gives the one at a place in `files`. The first is picked."""
        self.thumbnail = thumbnail
        self._names.setStringList(files)
        self.setCurrentIndex(self._names.index(0))
        self.scrollToTop()

    def update_pictures(self, files: list[str], thumbnail: Callable[[int], Thumbnail]) -> None:
        """After an edit. The view stays where it is, with nothing selected."""
        scrolled, self.thumbnail = self.verticalScrollBar().value(), thumbnail
        self._names.setStringList(files)
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)

    def pick(self, at: int) -> None:
        self.setCurrentIndex(self._names.index(min(at, self.count() - 1)))

    def selected(self) -> np.ndarray:
        selection = self.selectionModel().selection()  # by its ranges, which are few however many are selected
        spans = (np.arange(span.top(), span.bottom() + 1) for span in map(selection.at, range(selection.count())))
        return np.unique(np.concatenate([np.empty(0, int), *spans]))

    def startDrag(self, actions: Qt.DropAction) -> None:
        """What is dragged is the selection, which the place of the drop asks for."""
        drag, data = QDrag(self), QMimeData()
        data.setData("application/x-annstudio-pictures", b"")
        drag.setMimeData(data)
        image = as_image(self.thumbnail(self.currentIndex().row()).picture.mT)
        drag.setPixmap(QPixmap.fromImage(image.scaled(56, 56, Qt.AspectRatioMode.KeepAspectRatio)))
        drag.exec(Qt.DropAction.CopyAction)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The columns share the spare width. Room for the scroll bar is kept even while it is hidden."""
        room = self.width() - self.verticalScrollBar().sizeHint().width() - theme.S
        across = max(1, room // (self._side + 2 * theme.S))
        self.setGridSize(QSize(room // across, self._side + 2 * (theme.S + _LINE) + theme.XS))
        super().resizeEvent(event)

    def _pick(self, index: QModelIndex) -> None:
        if index.isValid():
            self.picked.emit(index.row())


class _Painter(QStyledItemDelegate):
    def __init__(self, grid: PictureGrid, side: int) -> None:
        super().__init__(grid)
        self._grid, self._side = grid, side

    def sizeHint(self, option: Any, index: Any) -> QSize:
        return self._grid.gridSize()

    def paint(self, painter: QPainter, option: Any, index: Any) -> None:
        thumbnail = self._grid.thumbnail(index.row())
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        selected = option.state & QStyle.StateFlag.State_Selected
        if selected or option.state & QStyle.StateFlag.State_MouseOver:
            fill_with(painter, theme.color("accent_soft" if selected else "hover"))
            painter.drawRoundedRect(option.rect.adjusted(1, 1, -1, -1), theme.CARD_RADIUS, theme.CARD_RADIUS)
        box = QRect(option.rect.center().x() - self._side // 2, option.rect.y() + theme.S, self._side, self._side)
        painter.setOpacity(0.4 if thumbnail.faded else 1)
        paint_image(painter, as_image(thumbnail.picture.mT), box)
        painter.setOpacity(1)
        line = QRect(option.rect.x() + theme.XS, box.bottom() + theme.XS + 1, option.rect.width() - theme.S, _LINE)
        write(painter, line, thumbnail.title, "text", style="strong")
        write(painter, line.translated(0, _LINE), thumbnail.detail, thumbnail.tint, style="caption")
        painter.restore()

    def helpEvent(self, event: Any, view: Any, option: Any, index: Any) -> bool:
        if event.type() != QEvent.Type.ToolTip or not index.isValid():
            return False
        shown = self._grid.thumbnail(index.row())
        QToolTip.showText(event.globalPos(), tip(f"{shown.title}\n{shown.detail}\n{shown.file}"), view)
        return True
