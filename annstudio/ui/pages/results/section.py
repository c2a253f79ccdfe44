"""What the parts of the Results page share."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QGridLayout, QLayout, QSizePolicy, QWidget

from annstudio.project import edits
from annstudio.project.project import Project
from annstudio.project.runs import Run
from annstudio.ui import theme
from annstudio.ui.state.document import Document
from annstudio.ui.widgets import Box, Card, Label, Wrapping, column, row
from annstudio.ui.widgets.sharing import FigureButton


class Figure(Card):
    """Something to look at, under a title and a line that says how to read it. A chart gets a button to save it."""

    def __init__(self, title: str, caption: str, *content: QWidget | QLayout | None, controls: Sequence[QWidget] = ()):
        self.title, self.caption = Label(title, "heading", wrap=True), Label(caption, "small", "muted", wrap=True)
        if len(controls) > 1:  # they may need a line of their own
            top = row(both := Wrapping(self.title, Box(row(None, *controls)), grow=0), grow=both)
        else:
            top = row(self.title, *controls, grow=self.title)
        heading = column(top, self.caption, gap=theme.XS)
        super().__init__(
            column(heading, *content, gap=theme.M, margin=theme.L, grow=None if None in content else content[0])
        )
        self.share = FigureButton(self, title=self.title.text)
        if self.share.offers:
            top.addWidget(self.share)


def in_pairs(*figures: QWidget) -> QGridLayout:
    """Two to a row, equally wide."""
    grid = QGridLayout()
    grid.setSpacing(theme.M)
    grid.setContentsMargins(0, 0, 0, 0)
    for index, figure in enumerate(figures):
        figure.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        grid.addWidget(figure, *divmod(index, 2))
        grid.setColumnStretch(index % 2, 1)
    return grid


def restore_design(
    document: Document, run: Run, text: str = "Restore design", then: Callable[[], object] = lambda: None
) -> None:
    """One undoable edit. From a run on other data, only the layers and the settings can be taken."""

    def restored(project: Project) -> Project:
        if run.has_data_of(project):
            return edits.with_design(project, run.design)
        return edits.with_settings(edits.with_network(project, run.design.network, {}), run.design.settings)

    document.edit_slowly(text, restored, then)  # other columns or ramps take a pass over every row
