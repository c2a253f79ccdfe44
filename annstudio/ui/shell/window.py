"""The main window: the rail, the page in view, and the notices and progress that belong to all pages."""

import sys
import traceback
from functools import partial
from importlib import import_module, metadata
from types import TracebackType

from PySide6.QtCore import QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QGridLayout, QMainWindow, QWidget

from annstudio.data.toys import TOYS
from annstudio.errors import StudioError
from annstudio.ui import theme
from annstudio.ui.desktop import preferences
from annstudio.ui.desktop.drops import dragged_paths, take_drop
from annstudio.ui.pages import PAGES
from annstudio.ui.shell.activity import Activity
from annstudio.ui.shell.help import Help
from annstudio.ui.shell.menus import Menus, menu_table
from annstudio.ui.shell.rail import Rail
from annstudio.ui.shell.starting import start_network
from annstudio.ui.shell.tiles import open_toy
from annstudio.ui.shell.welcome import Welcome
from annstudio.ui.state import jobs
from annstudio.ui.state.document import Document
from annstudio.ui.storage.files import Files
from annstudio.ui.storage.recovery import Recovery
from annstudio.ui.storage.source_watch import SourceWatch
from annstudio.ui.widgets import Box, Divider, Notice, column, restyle, row, stack
from annstudio.ui.widgets.buttons import close_popups
from annstudio.ui.widgets.layout import fill

_FRAME = QSize(8, 40)  # room for the title bar, whose size is not known until the window is shown


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.document = document = Document(self)
        self.files = Files(document, self)
        self.recovery, self.source = Recovery(document, self.files), SourceWatch(document)
        self.menus = Menus(self.menuBar(), menu_table(self), document.history)
        self.notice, self.activity = Notice(closable=True), Activity()
        self.rail = Rail(document.go, self.show_help)
        self.welcome = Welcome(self.files, self.start_network, self.write_lesson)
        self.help: Help | None = None
        self._handed_over = False
        self._pages: dict[str, QWidget] = {"welcome": self.welcome}
        self._stack = stack()
        self._side = Box(row(self.rail, Divider(upright=True), gap=0))
        self._lay_out()
        fill(self._stack, self.welcome)

        document.said.connect(self.notice.say)
        document.work_started.connect(self.activity.follow)
        document.page_wanted.connect(self.show_page)
        document.help_wanted.connect(self.show_help)
        document.opened.connect(self._begin)
        document.changed.connect(self._close_popups)
        for signal in (document.changed, document.runs_changed, document.saved, document.trainer.state_changed):
            signal.connect(self._refresh)
        document.panels.changed.connect(self._refresh)
        document.history.indexChanged.connect(self._refresh)
        self._refresh()

        self.setAcceptDrops(True)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize((self.screen().availableSize() - _FRAME).boundedTo(QSize(1440, 900)))
        preferences.restore("window", self.restoreGeometry)

    def _lay_out(self) -> None:
        for notice in (self.recovery.notice, self.notice):
            restyle(notice, "edge", True)
        stage = QGridLayout()
        stage.addWidget(self._stack, 0, 0, 2, 1)
        stage.addWidget(self.activity, 0, 0, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom)
        stage.setRowStretch(0, 1)
        stage.setRowMinimumHeight(1, theme.XL)
        main = column(self.recovery.notice, self.notice, stage, gap=0, grow=stage)
        self.setCentralWidget(Box(row(self._side, main, gap=0, grow=main)))

    def page(self, name: str) -> QWidget:
        if name not in self._pages:
            page_class = getattr(import_module(f"annstudio.ui.pages.{name}.page"), f"{name.title()}Page")
            self._pages[name] = page_class(self.document, self._stack)
            self._stack.addWidget(self._pages[name])
        return self._pages[name]

    @property
    def page_name(self) -> str:
        return next(name for name, page in self._pages.items() if page is self._stack.currentWidget())

    def show_page(self, name: str) -> None:
        self._stack.setCurrentWidget(self.page(name))
        self.rail.mark(name)

    def start_network(self) -> None:
        start_network(self)

    def write_lesson(self) -> None:
        """From what is open, or else from a toy problem."""
        if self.document.project:
            self.document.go("build")
            self.document.lesson_wanted.emit()
        else:
            open_toy(self.files, TOYS[0], self.write_lesson)

    def toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def close_unasked(self) -> None:
        """For when another window has taken over its work."""
        self._handed_over = True
        self.close()

    def show_help(self, page: str = "") -> None:
        self.help = self.help or Help(self)
        if page:
            self.help.open_page(page)
        self.help.show()
        self.help.raise_()

    def show_unexpected(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        """Takes the place of `sys.excepthook`."""
        if isinstance(error, StudioError):
            self.notice.say(str(error), "danger")
        elif isinstance(error, KeyboardInterrupt):
            self.close()
        else:
            traceback.print_exception(error)
            details = f"ANN Studio {metadata.version('annstudio')} on {sys.platform}\n"
            copy = partial(QApplication.clipboard().setText, details + "".join(traceback.format_exception(error)))
            self.notice.say(
                "Something unexpected went wrong. Your work is still here.", "danger", {"Copy details": copy}
            )

    def _begin(self) -> None:
        self.notice.say("")
        self.source.check(again=True)

    def _close_popups(self) -> None:
        close_popups(self)

    def _refresh(self) -> None:
        document = self.document
        self.setWindowTitle(f"{document.name.replace('[*]', '')}[*] – ANN Studio" if document.name else "[*]ANN Studio")
        self.setWindowModified(document.dirty)
        self._side.setVisible(bool(document.project or document.model) and document.panels.shows("rail"))
        for page in PAGES:
            self.rail.buttons[page.name].setVisible(page.suits(document))
        self.menus.refresh()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.source.check()
        elif event.type() == QEvent.Type.WindowStateChange:
            self.menus.refresh()
        super().changeEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dragged_paths(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        # Later, because the program that the file came from waits for the drop to end, and opening may ask a question.
        QTimer.singleShot(0, self, partial(self.files.open, take_drop(event)[0]))

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self._handed_over or self.files.may_leave(self.close))
        if event.isAccepted():
            preferences.store().setValue("window", self.saveGeometry())
            self.document.trainer.drop_run()
            jobs.end_all_jobs()
            self.recovery.close()
