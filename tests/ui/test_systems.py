"""What Windows and macOS ask of the app."""

import os
import subprocess
import sys

from PySide6.QtWidgets import QListView, QMenu, QMenuBar, QMessageBox, QTableView, QToolTip

from annstudio.shipped import SAMPLES
from annstudio.ui import theme

FINDER = """
import os, sys
from annstudio.cli import main
assert "numpy" not in sys.modules, "Accelerate would have started with all its threads"

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtGui import QFileOpenEvent
from annstudio.ui.storage import recovery

folder, file = sys.argv[1:]
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)

def double_click(self):
    document = self._document
    document.opened.connect(lambda: print(document.project.data.name, os.environ["VECLIB_MAXIMUM_THREADS"]))
    document.opened.connect(lambda: QTimer.singleShot(0, lambda: qApp.exit()))
    QTimer.singleShot(0, lambda: qApp.sendEvent(qApp, QFileOpenEvent(file)))

recovery.home, recovery.Recovery.offer = lambda: recovery.Path(folder), double_click
main([])
"""


def test_on_macos_a_double_clicked_file_opens_and_blas_has_one_thread(tmp_path):
    settings = {name: value for name, value in os.environ.items() if name != "VECLIB_MAXIMUM_THREADS"}
    command = [sys.executable, "-c", FINDER, tmp_path, SAMPLES / "iris.csv"]
    assert subprocess.check_output(command, env=settings, text=True, timeout=120).split() == ["iris", "1"]


FAULTY = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget
from annstudio.ui.desktop.application import Application

app, sys.excepthook = Application(), lambda kind, *_: print(kind.__name__)
from annstudio.ui.pages.page import Page
from annstudio.ui.state.document import Document

Page.refresh, owner = lambda _: 1 / 0, QWidget()
page = Page(Document(owner))
QTimer.singleShot(0, page.show)
QTimer.singleShot(0, app.exit)
app.exec()
"""


def test_an_error_in_a_method_that_qt_calls_is_reported_and_the_app_goes_on():
    assert subprocess.check_output([sys.executable, "-c", FAULTY], text=True, timeout=120) == "ZeroDivisionError\n"


def test_menus_lists_and_headers_keep_the_font_in_both_themes():
    """Only Windows and macOS have fonts of their own for these."""
    for mode in ("dark", "light"):
        theme.set_mode(mode)
        widgets = [QMenu(), QMenuBar(), QListView(), QMessageBox(), table := QTableView(), table.horizontalHeader()]
        for widget in widgets:
            widget.ensurePolished()
        assert {each.font().family() for each in (*widgets, QToolTip)} == {"Inter"}
