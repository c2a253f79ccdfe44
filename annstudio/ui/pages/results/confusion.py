"""The confusion matrix: how many rows of each class got each answer."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from annstudio.project.runs import Run
from annstudio.tasks.classes import Classes
from annstudio.ui import theme
from annstudio.ui.pages.results.confusion_figure import cell_colours, confusion_picture
from annstudio.ui.widgets import counted, tip
from annstudio.ui.widgets.painting import LEFT, RIGHT, write
from annstudio.ui.widgets.picture import Picture
from annstudio.ui.widgets.sharing import offer_figure
from annstudio.ui.widgets.table import GridModel, GridView, Index, Role

_FEW = 4  # classes
_SHORT_NAME, _TALLEST_CELL = 72, 76  # pixels
_WRAPPED = Qt.TextFlag.TextWordWrap.value


class _Counts(GridModel):
    counts = np.zeros((0, 0), int)
    names: Sequence[str] = ()

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        true, said = index.row(), index.column()
        if role == Role.ToolTipRole:
            rows = counted(int(self.counts[true, said]), "row")
            return tip(f"{rows} of “{self.names[true]}” got the answer “{self.names[said]}”")
        return f"{self.counts[true, said]:,}" if role == Role.DisplayRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole:
            few = len(self.names) <= _FEW
            return ("Said " if orientation == Qt.Orientation.Horizontal else "Is ") * few + self.names[section]
        return tip(self.names[section]) if role == Role.ToolTipRole else None


class _Tile(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model = index.model()
        assert isinstance(model, _Counts)
        counts, (fill, ink) = model.counts, cell_colours(model.counts, index.row(), index.column())
        box = QRectF(option.rect).adjusted(2, 2, -2, -2)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        selected = option.state & QStyle.StateFlag.State_Selected
        painter.setPen(QPen(theme.color("text"), 2) if selected else Qt.PenStyle.NoPen)
        painter.setBrush(fill)
        painter.drawRoundedRect(box, theme.RADIUS, theme.RADIUS)
        painter.setFont(theme.font("figure" if len(counts) <= 5 else "small", tabular=True))
        painter.setPen(theme.color(ink))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, index.data())
        painter.restore()


class _Across(QHeaderView):
    """Names that are wider than their columns are written upwards."""

    upright = False

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        if not self.upright:
            super().paintSection(painter, rect, section)
            return
        painter.translate(rect.left(), rect.bottom() - theme.XS)
        painter.rotate(-90)
        name = self.model().headerData(section, self.orientation())
        write(painter, QRect(0, 0, rect.height() - theme.XS, rect.width()), name, align=LEFT, style="small")


class Confusion(GridView):
    picked = Signal()

    def __init__(self) -> None:
        self._counts = _Counts()
        super().__init__("Confusion matrix", self._counts)
        self._across = _Across(Qt.Orientation.Horizontal)
        self.setHorizontalHeader(self._across)
        self.setItemDelegate(_Tile(self))
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self._restyle()
        theme.changed.connect(self._restyle)
        across, down = self.horizontalHeader(), self.verticalHeader()
        across.setDefaultAlignment(Qt.AlignmentFlag(Qt.AlignmentFlag.AlignCenter.value | _WRAPPED))
        down.setDefaultAlignment(Qt.AlignmentFlag(RIGHT.value | _WRAPPED))
        down.setMaximumWidth(150)
        down.setMinimumSectionSize(26)
        for header in (across, down):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.selectionModel().selectionChanged.connect(self.picked)
        offer_figure(self)

    @property
    def counts(self) -> np.ndarray:
        return self._counts.counts

    @property
    def cell(self) -> tuple[int, int] | None:
        """The true class and the answer of the cell that is selected."""
        return next(((index.row(), index.column()) for index in self.selectedIndexes()), None)

    def set_counts(self, counts: np.ndarray, names: Sequence[str]) -> None:
        """The selection stays as long as the classes do."""
        model, width = self._counts, self.fontMetrics().horizontalAdvance
        model.counts = counts
        if names != model.names:
            model.beginResetModel()
            model.names, model.shape = names, counts.shape
            model.endResetModel()
        few, across, longest = len(names) <= _FEW, self._across, max(map(width, names))
        across.upright = not few and longest > 26
        wrapped = few and longest > _SHORT_NAME
        pieces = [word for name in names for word in name.split()] if wrapped else names
        name_width = min(max(map(width, pieces), default=0), 110 if few else 26)
        across.setMinimumSectionSize(max(width(f"{counts.max():,}"), name_width) + theme.L)
        across.setTextElideMode(Qt.TextElideMode.ElideNone if few else Qt.TextElideMode.ElideRight)
        across.setFixedHeight(min(longest + theme.S, 130) if across.upright else 56 if wrapped else 26)
        self.setMinimumHeight(min(across.height() + max(26 * len(names), 120) + theme.M, 420))
        self.setMaximumHeight(max(self.minimumHeight(), across.height() + _TALLEST_CELL * len(names) + theme.M))
        self.viewport().update()

    def picture(self) -> Picture:
        return confusion_picture(self.counts, self._counts.names)

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def _restyle(self) -> None:
        look = f"border: none; padding: 4px; font-weight: 500; color: {theme.color('muted').name()};"
        self.setStyleSheet(f"QHeaderView::section, QTableCornerButton::section {{ {look} }}")


class Cell(NamedTuple):
    task: Classes
    true: int
    said: int

    @property
    def title(self) -> str:
        return f"Is “{self.task.classes[self.true]}”, said “{self.task.classes[self.said]}”"

    def places(self, run: Run) -> np.ndarray:
        return self.task.worst_first(run.evaluation, cell=(self.true, self.said))
