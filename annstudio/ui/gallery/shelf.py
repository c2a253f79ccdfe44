"""The pictures of one class, or of the whole set, with all that can be done to them."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QDragEnterEvent, QDragLeaveEvent, QDropEvent, QPaintEvent, QPen
from PySide6.QtWidgets import QApplication, QLineEdit, QMenu

from annstudio.data.pictures import SUFFIXES, Pictures, holds_pictures
from annstudio.data.pictures.sorting import LONGEST_NAME
from annstudio.ui import theme
from annstudio.ui.desktop import dialogs
from annstudio.ui.desktop.drops import dragged_paths, take_drop
from annstudio.ui.gallery.classes import Shelf
from annstudio.ui.gallery.editor import Offered, SetEditor, offered_in
from annstudio.ui.gallery.grid import PictureGrid, Thumbnail
from annstudio.ui.gallery.selection import SelectionBar, list_classes
from annstudio.ui.widgets import Box, Button, Card, EmptyState, FrameView, Glyph, Label, MenuButton, column, row, stack
from annstudio.ui.widgets.painting import smooth_painter

_ABOUT = {
    "all": "Choose a class to add pictures to it.",
    "removed": "They are not learned from, and your files are as they were. Move one to a class to put it back.",
}


class ShelfView(Card):
    def __init__(self, editor: SetEditor) -> None:
        self._editor, self._shelf, self._aimed = editor, Shelf("all", "", np.empty(0, np.intp)), False
        self.grid, self.skipped = PictureGrid("Pictures"), FrameView("Skipped files")
        self.bar = SelectionBar(editor, self.grid, "Select pictures to move or remove them, or drag them to a class.")
        self.title, self._about = Label(style="heading"), Label(style="small", tint="muted", wrap=True)
        self._dot, self.name = Glyph("circle-fill", size=14), QLineEdit(maxLength=LONGEST_NAME)
        self.name.setFont(theme.font("heading"))
        self.name.setAccessibleName("Name of the class")
        self.name.setMaximumWidth(320)
        self.name.setAcceptDrops(False)
        add = Button("Add pictures…", self._choose_files, icon="plus")
        paste = Button(
            "Paste", self.paste, icon="clipboard-text", help="A picture or files that you have copied (Ctrl+V)"
        )
        self.more = MenuButton("More for this class", self.fill_menu, "icon", "dots-three-bold")
        self._of_class = Box(row(self._dot, self.name, None, add, paste, self.more, grow=self.name))
        self._of_others = Box(row(self.title, self._about, gap=theme.M, grow=self._about))
        choose = Button("Choose pictures…", self._choose_files, "primary", "image")
        folder = Button("Choose a folder…", self._choose_folder, icon="folder-open")
        about = "Files and whole folders will do, and so will a picture that you have copied: press Ctrl+V."
        self.empty = EmptyState("image", "", about, choose, folder)
        self._none = EmptyState("image", "No pictures yet", "Choose a class, or drop a folder for each class here.")
        self._filled = Box(column(self.grid, row(self.bar, margin=(theme.S, theme.XS)), gap=theme.XS, grow=self.grid))
        self._of_others.setMinimumHeight(self._of_class.sizeHint().height())
        self._views = stack(self._filled, self.empty, self._none, self.skipped)
        head = column(self._of_class, self._of_others, margin=(theme.S, theme.XS))
        super().__init__(column(head, self._views, gap=theme.XS, margin=theme.S, grow=self._views))
        self.setAccessibleName("The chosen pictures")
        self.grid.setDragEnabled(True)
        self.setAcceptDrops(True)
        self.name.editingFinished.connect(self._rename)
        self.name.returnPressed.connect(self.setFocus)

    def show_shelf(self, pictures: Pictures, shelf: Shelf) -> None:
        same, grown = shelf[:2] == self._shelf[:2], len(shelf.rows) > len(self._shelf.rows)
        self._shelf, rows = shelf, shelf.rows[:0] if shelf.kind == "skipped" else shelf.rows
        self._of_class.setVisible(bool(shelf.label))
        self._of_others.setVisible(not shelf.label)
        self.title.setText(shelf.title)
        self._about.setText(_ABOUT.get(shelf.kind, ""))
        self._dot.set_icon("circle-fill", shelf.tint)
        if not (same and self.name.isModified()):
            self.name.setText(shelf.label)
            self.name.setCursorPosition(0)
        self.empty.title.setText(f"Drop pictures of “{shelf.label}” here")
        self.bar.rows = rows
        self.grid.update_pictures(pictures.files[rows].tolist(), lambda at: _thumbnail(pictures, rows[at]))
        if not same:
            self.grid.scrollToTop()
        elif grown and shelf.label:
            self.grid.scrollToBottom()
        if shelf.kind == "skipped":
            self.skipped.set_frame(
                pd.DataFrame([(s.file, s.reason) for s in pictures.skipped], columns=["File", "Why"])
            )
            self._views.setCurrentWidget(self.skipped)
        else:
            self._views.setCurrentWidget(self._filled if len(rows) else self.empty if shelf.label else self._none)

    def start_renaming(self) -> None:
        if self._shelf.label:
            self.name.setFocus()
            self.name.selectAll()

    def paste(self) -> None:
        data = QApplication.clipboard().mimeData()
        if offered := data and offered_in(data):
            self.add(offered, self._shelf.label)
        else:
            self._editor.document.say("Copy a picture, or some picture files, and then paste them into a class.")

    def add(self, offered: Offered, label: str) -> None:
        """Outside a class, only folders and zips can say which class their pictures are of."""
        if label or any(holds_pictures(each) for each in offered if isinstance(each, Path)):
            self._editor.add(offered, label)
        else:
            self._editor.document.say("Choose the class that they belong to first, or drop them on it.")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        """What is no picture goes on to the window, which opens it. So does another set, outside a class."""
        paths = dragged_paths(event)
        takes_folders = self._shelf.label or not self._editor.pictures.reading.origin.path
        wanted = any(path.suffix.lower() in SUFFIXES or (takes_folders and holds_pictures(path)) for path in paths)
        event.setAccepted(wanted or (not paths and event.mimeData().hasImage()))
        self._aim(event.isAccepted())

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._aim(False)

    def dropEvent(self, event: QDropEvent) -> None:
        self._aim(False)
        take_drop(event)
        self.add(offered_in(event.mimeData()), self._shelf.label)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        box, is_empty = QRectF(self.rect()).adjusted(1, 1, -1, -1), self.empty.isVisible()
        if is_empty:
            box = QRectF(self._views.geometry()).adjusted(theme.S + 0.5, theme.XS + 0.5, -theme.S - 0.5, -theme.S - 0.5)
        if is_empty or self._aimed:
            with smooth_painter(self) as painter:
                line = Qt.PenStyle.DashLine if is_empty else Qt.PenStyle.SolidLine
                painter.setPen(
                    QPen(theme.color("accent"), 2, line) if self._aimed else QPen(theme.color("outline"), 1, line)
                )
                painter.drawRoundedRect(box, theme.CARD_RADIUS, theme.CARD_RADIUS)

    def fill_menu(self, menu: QMenu) -> None:
        if not (label := self._shelf.label):
            return
        menu.addAction(theme.icon("folder-open"), "Add a folder…", self._choose_folder)
        menu.addAction(theme.icon("pencil-simple"), "Rename", self.start_renaming)
        others = menu.addMenu(theme.icon("git-merge"), "Merge into")
        list_classes(others, self._editor.pictures, {label}, partial(self._editor.rename, label))
        others.setEnabled(not others.isEmpty())
        menu.addSeparator()
        menu.addAction(theme.icon("trash"), "Remove this class", partial(self._editor.remove_class, label))

    def _aim(self, aimed: bool) -> None:
        self._aimed = aimed
        self.update()

    def _rename(self) -> None:
        """A field that loses the keyboard reports its text, even when its set has just been closed."""
        project, label, typed = self._editor.document.project, self._shelf.label, self.name.text()
        if self.name.isModified() and label and project and label in getattr(project.data, "names", ()):
            self.name.setText(typed if typed.strip() else label)  # which also marks it as unmodified
            self._editor.rename(label, self.name.text())

    def _choose_files(self) -> None:
        if paths := dialogs.files_to_open(self, "Add pictures", f"Pictures (*{' *'.join(SUFFIXES)} *.zip)"):
            self.add(paths, self._shelf.label)

    def _choose_folder(self) -> None:
        if path := dialogs.folder_to_open(self, "Add a folder of pictures"):
            self.add([path], self._shelf.label)


def _thumbnail(pictures: Pictures, row: int) -> Thumbnail:
    file, label = pictures.files[row], pictures.labels[row]
    marks = ["test"] * bool(pictures.test[row]) + ["copy"] * bool(pictures.are_copies[row])
    detail = " · ".join([*marks, file.rpartition("/")[2]])
    if row in pictures.still_counted:
        return Thumbnail(
            pictures.pixels[row], label or "Removed", f"scored as {pictures.counted[row]}", file, "warning"
        )
    return Thumbnail(pictures.pixels[row], label or "Removed", detail, file, "accent" if marks else "muted")
