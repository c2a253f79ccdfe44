"""The rows of a table of spectra, as curves."""

from annstudio.project.recipe import spectrum_in
from annstudio.ui import theme
from annstudio.ui.pages.page import Page
from annstudio.ui.pages.results.chart import Chart
from annstudio.ui.pages.results.spectra import spectra_drawing
from annstudio.ui.state.document import Document
from annstudio.ui.widgets import Label, column, row
from annstudio.ui.widgets.sharing import FigureButton


class Spectra(Page):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.chart, self._caption = Chart("Spectra"), Label(style="small", tint="muted", wrap=True)
        self.chart.setMinimumHeight(140)
        self.chart.setMaximumHeight(10_000)
        heading = row(self._caption, FigureButton(self.chart), grow=self._caption)
        self.setLayout(column(heading, self.chart, margin=theme.M, grow=self.chart))

    @property
    def names(self) -> tuple[str, ...]:
        project = self.document.project
        return spectrum_in(project.data, project.columns) if project and not project.design.forecast else ()

    def refresh(self) -> None:
        project, fitted = self.document.project, self.document.preprocessing
        if project and self.names:
            self.chart.set_drawing(spectra_drawing(project.data, self.names, fitted.task if fitted else None))
            self._caption.setText(self.chart.drawing.caption)
