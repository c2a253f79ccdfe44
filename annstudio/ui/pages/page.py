"""What every page is."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from annstudio.project.runs import Run
from annstudio.ui.state.document import Document
from annstudio.ui.widgets import Button, EmptyState


class Page(QWidget):
    """Build the widgets in `__init__` and fill them in `refresh`. A hidden page does no work until it is shown.

    The document runs a job with progress (`work`), shows a notice (`say`) and leads to another page (`go`).
    """

    def __init__(self, document: Document, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.document = document
        self._stale = True
        document.changed.connect(self._note_change)
        document.runs_changed.connect(self._note_change)

    def refresh(self) -> None:
        """Shows the document as it now is: its project, its runs or its chosen run have changed."""

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._note_change()

    def _note_change(self) -> None:
        self._stale = not self.isVisible()
        if not self._stale:
            self.refresh()


class PartPage(Page):
    """About one part of the chosen run: all of it, unless its targets mix classes and numbers."""

    _part = 0

    @property
    def run(self) -> Run | None:
        run = self.document.run
        return run and run.parts[min(self._part, len(run.parts) - 1)]

    def show_part(self, part: int) -> None:
        if part != self._part:
            self._part = part
            self._note_change()


class NoModel(EmptyState):
    """What a page that needs a model shows until the first run has ended."""

    def __init__(self, document: Document, icon: str, title: str, text: str) -> None:
        super().__init__(icon, title, text, Button("Go to Build", lambda: document.go("build"), "primary"))
        self._trainer, self._idle = document.trainer, (title, text)
        self._trainer.state_changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        waiting = ("The run has not ended yet", "This page fills in when it does, or as soon as you press Stop.")
        title, text = waiting if self._trainer.busy else self._idle
        self.title.setText(title)
        self.text.setText(text)
