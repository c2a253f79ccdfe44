"""Every row of the table. Those that are left out are struck through, and can be brought back."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QFont, QKeyEvent
from PySide6.QtWidgets import QMenu

from annstudio.data.shaping.shaped import NO_ROWS, Shaping
from annstudio.ui import theme
from annstudio.ui.widgets import (
    Box,
    Button,
    Divider,
    FrameModel,
    FrameView,
    Label,
    Segmented,
    column,
    counted,
    popup,
    row,
)
from annstudio.ui.widgets.table import Index, Role


class _Cells(FrameModel):
    places = NO_ROWS  # of the rows in view, among all
    left_out = NO_ROWS  # (all rows,)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role in (Role.FontRole, Role.ForegroundRole) and self.left_out[self.places[index.row()]]:
            font = QFont(theme.font(tabular=True))
            font.setStrikeOut(True)
            return font if role == Role.FontRole else theme.color("faint")
        return super().data(index, role)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical and role == Role.DisplayRole:
            return str(self.places[section] + 1)
        return super().headerData(section, orientation, role)


class _Grid(FrameView):
    delete_pressed = Signal()

    def __init__(self, cells: _Cells, fill: Callable[[QMenu], object]) -> None:
        super().__init__("Your data", cells)
        self._fill = fill
        self.setSelectionMode(self.SelectionMode.ExtendedSelection)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.verticalHeader().setSectionsClickable(True)
        for header in (self.horizontalHeader(), self.verticalHeader()):  # or each would ask about every selected cell
            header.setSelectionModel(QItemSelectionModel(cells, self))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        popup(self, event.globalPos(), self._fill)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.delete_pressed.emit()
        else:
            super().keyPressEvent(event)


class Rows(Box):
    """The signals give places among all the rows."""

    leaving_wanted, return_wanted = Signal(object), Signal(object)

    def __init__(self) -> None:
        self._cells, self._tints = _Cells(), dict[str, str]()
        self._shaping: Shaping | None = None
        self._editable, self._leaving, self._returning = False, NO_ROWS, NO_ROWS
        self.grid, self.about = _Grid(self._cells, self._fill_menu), Label(style="small", tint="muted", wrap=True)
        self.leave, self.bring_back = Button("", self._leave, help="Delete"), Button("", self._bring_back)
        self.only_left_out = Segmented({False: "All rows", True: "Left out"}, "Rows to show")
        line = row(self.only_left_out, self.about, self.bring_back, self.leave, margin=(theme.M, 0), grow=self.about)
        self._foot = Box(column(Divider(), line, gap=theme.XS))
        self.about.setMinimumHeight(32)  # as tall as with a button, so that the rows do not move
        super().__init__(column(self.grid, self._foot, gap=0, grow=self.grid))
        self.grid.delete_pressed.connect(self._leave)
        self.grid.selectionModel().selectionChanged.connect(self._offer)
        self.only_left_out.chosen.connect(self._list)

    def set_rows(self, shaping: Shaping, tints: dict[str, str], editable: bool) -> None:
        """The view stays where it is, unless it has other rows to list."""
        before, self._shaping, self._editable = self._shaping, shaping, editable
        relisted = not before or before.whole is not shaping.whole or self.only_left_out.value()
        self._cells.left_out, self._cells.tints, self._tints = shaping.left_out, tints, tints
        self.only_left_out.setVisible(bool(shaping.left_out.any()))
        if self.only_left_out.isHidden():
            self.only_left_out.set_value(False)
        if relisted:
            self._list()
        self.grid.viewport().update()
        self._offer()

    def clear(self) -> None:
        self.grid.set_frame(pd.DataFrame())
        self._shaping = None

    def _list(self) -> None:
        assert self._shaping
        frame, only = self._shaping.whole.frame, self.only_left_out.value()
        self._cells.places = np.flatnonzero(self._shaping.left_out) if only else np.arange(len(frame))
        self.grid.set_frame(frame.take(self._cells.places) if only else frame, self._tints)
        self._offer()

    def _offer(self) -> None:
        assert self._shaping
        selected = np.zeros(len(self._shaping.left_out), bool)
        selection = self.grid.selectionModel().selection()
        for span in map(selection.at, range(selection.count() * self._editable)):
            selected[self._cells.places[span.top() : span.bottom() + 1]] = True
        ruled = np.any([np.zeros_like(selected), *self._shaping.ruled_out.values()], 0)
        self._leaving = np.flatnonzero(selected & ~self._shaping.left_out)
        self._returning = np.flatnonzero(selected & self._shaping.left_out & ~ruled)
        for button, verb, rows in (
            (self.leave, "Leave out", self._leaving),
            (self.bring_back, "Bring back", self._returning),
        ):
            button.set_face(f"{verb} {counted(len(rows), 'row')}")
            button.setVisible(len(rows) > 0)
        hint = "" if selected.any() else "Select rows to leave them out."
        self.about.setText("A rule leaves out some of these. See Changes." if (selected & ruled).any() else hint)
        self._foot.setVisible(self._editable)

    def _fill_menu(self, menu: QMenu) -> None:
        for button in (self.leave, self.bring_back):
            if not button.isHidden():
                menu.addAction(button.text(), button.click)

    def _leave(self) -> None:
        if len(self._leaving):
            self.leaving_wanted.emit(self._leaving)

    def _bring_back(self) -> None:
        self.return_wanted.emit(self._returning)
