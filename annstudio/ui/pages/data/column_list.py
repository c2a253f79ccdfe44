"""The list of columns: each with its kind, role, histogram and gaps. Only the rows in view are painted."""

from functools import partial
from typing import Any

from PySide6.QtCore import QItemSelection, QPoint, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QMenu, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from annstudio.data.columns import Column
from annstudio.data.encodings import ENCODINGS
from annstudio.data.profiles import Profile
from annstudio.ui import theme
from annstudio.ui.pages.data import wording
from annstudio.ui.pages.data.column_stats import ColumnStats
from annstudio.ui.widgets import popup, tip
from annstudio.ui.widgets.painting import LEFT, RIGHT, fill_with, write
from annstudio.ui.widgets.table import GridModel, GridView, Index, Role

NAME, ROLE, SPREAD, GAPS = range(4)
_NAMES = 330  # the width that names and remarks are given first
_TITLES = ("Column", "Role", "Spread", "Gaps")
_ROLE_HELP = {"input": "Input: predict from it", "target": "Target: predict it", "ignored": "Ignored: leave it out"}


class _Columns(GridModel):
    shape = (0, len(_TITLES))
    stats: ColumnStats
    columns: tuple[Column, ...] = ()

    def remark(self, column: Column) -> tuple[str, str]:
        """The line under a column's name, and its tint."""
        if column.role == "input" and column.name in self.stats.giveaways:
            return "It may give the answer away.", "warning"
        profile = self.stats.profile(column)
        values = f" · {wording.extent(column, profile)}" if profile else ""
        title = "Made column" if column.name in self.stats.formulas else ENCODINGS[column.kind].title
        return wording.why_ignored(column) or title + values, "muted"

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        column = self.columns[index.row()]
        if role == Role.DisplayRole:
            profile = self.stats.profile(column)
            gaps = wording.gaps(profile, len(self.stats.table.frame)) if profile and profile.gaps else ""
            return (column.name, wording.ROLES[column.role], "", gaps)[index.column()]
        if role == Role.ToolTipRole and index.column() == NAME:
            return tip(f"{column.name}\n{self.remark(column)[0]}")
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == Role.DisplayRole:
            return _TITLES[section]
        return (RIGHT if section == GAPS else LEFT) if role == Role.TextAlignmentRole else None


class _Painter(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model, cell = index.model(), option.rect
        assert isinstance(model, _Columns)
        column, box = model.columns[index.row()], cell.adjusted(10, 0, -10, 0)
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(cell, theme.color("accent_soft"))
        painter.fillRect(cell.x(), cell.bottom(), cell.width(), 1, theme.color("border"))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if index.column() == NAME:
            _paint_name(painter, box, column, *model.remark(column))
        elif index.column() == ROLE:
            _paint_role(painter, box, column)
        elif index.column() == GAPS:
            write(painter, box, index.data(), "muted", RIGHT, "small")
        elif profile := model.stats.profile(column):
            _paint_bars(painter, box.adjusted(0, 11, 0, -11), column, profile)
        painter.restore()


def _paint_name(painter: QPainter, box: QRect, column: Column, remark: str, tint: str) -> None:
    icon = QRect(box.x(), box.center().y() - 8, 18, 18)
    theme.paint_icon(painter, ENCODINGS[column.kind].icon, icon, theme.color(wording.ROLE_TINTS[column.role]))
    name = QRect(box.x() + 30, box.y() + 6, box.width() - 30, 18)
    write(painter, name, column.name, "muted" if column.role == "ignored" else "text", LEFT, "strong")
    write(painter, name.translated(0, 17), remark, tint, LEFT, "small")


def _paint_role(painter: QPainter, box: QRect, column: Column) -> None:
    pill, target = QRect(box.x(), box.center().y() - 11, 84, 24), column.role == "target"
    ink = {"target": "on_accent", "input": "text", "ignored": "muted"}[column.role]
    fill_with(painter, theme.color("accent_fill") if target else theme.color(wording.ROLE_TINTS[column.role], 0.15))
    painter.drawRoundedRect(pill, 12, 12)
    write(painter, pill.adjusted(12, 0, 0, 0), wording.ROLES[column.role], ink, LEFT, "small")
    theme.paint_icon(painter, "caret-down-bold", QRect(pill.right() - 18, pill.y() + 7, 10, 10), theme.color(ink))


def _paint_bars(painter: QPainter, box: QRect, column: Column, profile: Profile) -> None:
    counts = profile.counts
    step = min(box.width() / max(1, len(counts)), 14)
    fill_with(painter, theme.color(wording.ROLE_TINTS[column.role], 0.75))
    for bar, count in enumerate(counts):
        height = max(1.5, box.height() * count / counts.max()) if count else 0
        painter.drawRoundedRect(QRectF(box.x() + bar * step, box.bottom() + 1 - height, step * 0.8, height), 1, 1)


class ColumnList(GridView):
    """A click on a role, or a right-click, changes it for all the selected columns; Space switches them in and out."""

    chosen = Signal()
    role_wanted = Signal(object, str)  # the columns' names, and the role

    def __init__(self) -> None:
        self._model = _Columns()
        super().__init__("Columns", self._model)
        self.setItemDelegate(_Painter(self))
        self.setSelectionMode(self.SelectionMode.ExtendedSelection)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(48)
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        for section, width in ((ROLE, 104), (GAPS, 96)):
            self.setColumnWidth(section, width)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The histograms give way to the names."""
        room = self.viewport().width() - _NAMES - self.columnWidth(ROLE) - self.columnWidth(GAPS)
        self.setColumnHidden(SPREAD, room < 56)
        self.setColumnWidth(SPREAD, min(max(room, self.horizontalHeader().sectionSizeHint(SPREAD)), 132))
        super().resizeEvent(event)

    @property
    def current(self) -> Column | None:
        index = self.currentIndex()
        return self._model.columns[index.row()] if index.isValid() else None

    def clear(self) -> None:
        self._model.beginResetModel()
        self._model.columns, self._model.shape = (), (0, len(_TITLES))
        vars(self._model).pop("stats", None)  # which holds the table
        self._model.endResetModel()

    def set_columns(self, columns: tuple[Column, ...], stats: ColumnStats) -> None:
        model, current = self._model, self.current
        same = [column.name for column in columns] == [column.name for column in model.columns]
        if not same:
            model.beginResetModel()
        model.columns, model.stats, model.shape = columns, stats, (len(columns), len(_TITLES))
        if not same:
            model.endResetModel()
            self.choose(current.name if current else "")
        self.viewport().update()

    def choose(self, name: str) -> None:
        """Selects a column by name, or failing that the first input."""
        columns = self._model.columns
        ranks = [(column.name != name, column.role != "input") for column in columns]
        if columns:
            self.setCurrentIndex(self._model.index(ranks.index(min(ranks)), NAME))

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        self.chosen.emit()

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        super().selectionChanged(selected, deselected)
        self.chosen.emit()

    def selected(self) -> list[str]:
        selection: QItemSelection = self.selectionModel().selection()
        rows = sorted({index.row() for index in selection.indexes()})
        return [self._model.columns[row].name for row in rows]

    def _offer_roles(self, where: QPoint) -> None:
        def fill(menu: QMenu) -> None:
            for role, words in _ROLE_HELP.items():
                menu.addAction(words, partial(self.role_wanted.emit, self.selected(), role))

        popup(self, where, fill)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        if index.column() != ROLE or event.button() != Qt.MouseButton.LeftButton or event.modifiers():
            super().mousePressEvent(event)
            return
        if not self.selectionModel().isSelected(index):
            self.setCurrentIndex(index)
        self._offer_roles(self.viewport().mapToGlobal(self.visualRect(index).bottomLeft() + QPoint(10, -8)))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.selected():
            self._offer_roles(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.current and self.selected():
            self.role_wanted.emit(self.selected(), "ignored" if self.current.role == "input" else "input")
        else:
            super().keyPressEvent(event)
