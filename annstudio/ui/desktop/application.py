"""The app as the system sees it."""

import sys
from pathlib import Path

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from annstudio.ui.desktop.overrides import guard_overrides


class Application(QApplication):
    file_opened = Signal(Path)
    """On macOS, a file that is double-clicked or dropped on the Dock comes as an event, and not as an argument."""

    def __init__(self) -> None:
        guard_overrides()
        # macOS sends the arguments as such events too, the script among them. Qt drops those that it was given.
        super().__init__(["annstudio", *sys.orig_argv[1:]])
        self.setApplicationName("ANN Studio")

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_opened.emit(Path(event.file()))
            return True
        return super().event(event)
