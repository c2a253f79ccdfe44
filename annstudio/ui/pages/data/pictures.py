"""The Data page for pictures: their classes, a gallery, the working size, and what was skipped."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence, QShortcut

from annstudio.data.pictures import Pictures
from annstudio.data.pictures.adding import carried, read_again
from annstudio.progress import Progress
from annstudio.project.edits import with_unusual
from annstudio.project.project import Project
from annstudio.project.sorting import with_pictures
from annstudio.ui import theme
from annstudio.ui.gallery.classes import ClassList
from annstudio.ui.gallery.editor import SetEditor
from annstudio.ui.gallery.shelf import ShelfView
from annstudio.ui.state.document import Document
from annstudio.ui.widgets import Box, Button, Card, Choice, Label, Notice, column, counted, popup, row, tip

_SIDES = (16, 32, 48, 64, 96, 128)
_FEW = 10


class PictureGallery(Box):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._editor = document, SetEditor(document)
        self._pictures: Pictures | None = None
        self.name, self.about = Label(style="title", wrap=True), Label(tint="muted", wrap=True)
        self.notice, self.side = Notice(), Choice(name="Working size", widest=200)
        self.side.setToolTip(tip("Every picture is brought to this size. Larger shows more, but trains more slowly."))
        self.classes, self.shelf = ClassList(), ShelfView(self._editor)
        self.next = Button("Build the network", self._go_on, "primary", "arrow-right")
        self.job = Choice({False: "Tell the classes apart", True: "Find unusual pictures"}, "What the network is for")
        self._sizing = Box(row(Label("Working size", "strong"), self.side))
        names = column(self.name, self.about, gap=2)
        head = row(names, self.job, theme.S, self._sizing, theme.S, self.next, grow=names)
        add = Button("Add a class", self._add_class, icon="plus")
        top = row(Label("Classes", "heading"), None, add, margin=(theme.S, theme.XS, 0, theme.XS))
        classes = Card(column(top, self.classes, margin=theme.S, gap=theme.XS))
        classes.setFixedWidth(280)
        body = row(classes, self.shelf, gap=theme.M, grow=self.shelf)
        # The notice comes and goes as pictures are added, and so lies where it moves nothing under the mouse.
        self.setLayout(column(head, body, self.notice, gap=theme.M, margin=(theme.XL, theme.L), grow=body))
        self.classes.currentRowChanged.connect(self._show_shelf)
        self.classes.itemDoubleClicked.connect(self.shelf.start_renaming)
        self.classes.dropped.connect(self.shelf.add)
        self.classes.moved.connect(self.shelf.bar.put_in)
        self.classes.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.classes.customContextMenuRequested.connect(self._open_menu)
        self.side.edited.connect(self._resize)
        self.job.edited.connect(self._choose_job)
        QShortcut(QKeySequence.StandardKey.Paste, self, self.shelf.paste)
        QShortcut(QKeySequence(Qt.Key.Key_F2), self, self.shelf.start_renaming)
        document.opened.connect(self._forget)

    def refresh(self) -> None:
        project = self._document.project
        if not project or not isinstance(pictures := project.data, Pictures):
            return
        self.next.set_face(*(("Train again", "play-fill") if self._is_stale else ("Build the network", "arrow-right")))
        self.next.setEnabled(len(pictures.classes) > (0 if project.design.unusual else 1))
        self.job.set_value(project.design.unusual)
        self.about.setText(_about(pictures, project.design.unusual))
        self._warn(pictures, project.design.unusual)
        if pictures is self._pictures:
            return
        before, self._pictures = self._pictures, pictures
        self.name.setText(pictures.name)
        self._show_size()
        chosen = [("class", name) for name in pictures.names if not pictures.classes]
        if before:  # it stays on a class that is renamed or merged
            shelf, known = self.classes.shelf, set(before.names)
            names = [name for name in pictures.names if name not in known]
            names += [*pictures.labels[shelf.rows[:1]]] if shelf.label and pictures.pixels is before.pixels else []
            chosen = [shelf[:2], *(("class", name) for name in names), *chosen]
        self.classes.fill(pictures, chosen)
        self._show_shelf()

    @property
    def _is_stale(self) -> bool:
        project, run = self._document.project, self._document.run
        return bool(project and run and not run.has_data_of(project))

    def _go_on(self) -> None:
        self._document.go("build")
        if self._is_stale:
            self._document.trainer.train()

    def _choose_job(self, unusual: bool) -> None:
        self._document.edit_slowly(self.job.currentText(), lambda project: with_unusual(project, unusual))

    def _forget(self) -> None:
        self._pictures = None
        self.shelf.grid.empty()

    def _warn(self, pictures: Pictures, unusual: bool) -> None:
        said = [self._document.obstacle] if unusual or len(pictures.classes) > 1 else []
        offers: dict[str, Callable[[], object]] = {}
        if skipped := len(pictures.skipped):
            said.append(f"{counted(skipped, 'file was', 'files were')} skipped.")
            offers["Show them"] = partial(self.classes.setCurrentRow, self.classes.count() - 1)
        if len(pictures.classes) > 1 and not unusual:
            name, rows = min(pictures.classes.items(), key=lambda entry: len(entry[1]))
            if len(rows) < _FEW:
                said.append(f"“{name}” has only {counted(len(rows), 'picture')}. Dozens of each class work far better.")
        if not unusual and (count := len(pictures.still_counted)):
            said.append(
                f"The score still counts {counted(count, 'corrected mistake')} as before, until you have checked the "
                "other pictures as strictly."
            )
            offers["I have checked them all"] = self._editor.vouch
        self.notice.say(" ".join(filter(None, said)), "warning", offers)

    def _show_shelf(self) -> None:
        if self._pictures:
            self.shelf.show_shelf(self._pictures, self.classes.shelf)

    def _open_menu(self, at: QPoint) -> None:
        popup(self.window(), self.classes.viewport().mapToGlobal(at), self.shelf.fill_menu)

    def _add_class(self) -> None:
        def choose() -> None:
            self.refresh()
            newest = self._editor.pictures.sorting.classes[-1]
            self.classes.setCurrentRow([shelf.label for shelf in self.classes.shelves].index(newest))
            self.shelf.start_renaming()

        self._editor.add_class(choose)

    def _show_size(self) -> None:
        if not self._pictures:
            return
        format = self._pictures.format
        now, way = max(format.width, format.height), "wide" if format.width >= format.height else "high"
        self.side.set_choices(
            {n: self._pictures.size if n == now else f"{n} pixels {way}" for n in sorted({*_SIDES, now})}
        )
        self.side.set_value(now)
        self._sizing.setVisible(len(self._pictures.present) > 0)

    def _resize(self, side: int) -> None:
        pictures = self._pictures
        if not pictures or side == max(pictures.format.width, pictures.format.height):
            return

        def change(project: Project, progress: Progress) -> Project:
            assert isinstance(project.data, Pictures)
            return with_pictures(project, carried(project.data, read_again(project.data, side, progress), progress))

        self._document.edit_with_progress("Change the working size", change).ended.connect(self._show_size)


def _about(pictures: Pictures, unusual: bool) -> str:
    if unusual:
        return f"{counted(len(pictures.present), 'picture')}, as the network sees them. It needs no classes."
    if len(pictures.classes) < 2:
        return "Name two or more classes, and put pictures in each."
    tested, copies = np.count_nonzero(pictures.test[pictures.present]), pictures.copy_count
    parts = [
        f"{counted(len(pictures.present), 'picture')} in {len(pictures.classes):,} classes, as the network sees them"
    ]
    parts += [f"{tested:,} kept for testing"] * bool(tested)
    parts += [f"{counted(copies, 'copy', 'copies')}, which cannot raise the score"] * bool(copies)
    return " · ".join(parts)
