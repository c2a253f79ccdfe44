"""The decision maps of several runs, side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from annstudio.progress import Progress
from annstudio.project.project import Project
from annstudio.project.runs import Run
from annstudio.ui import theme
from annstudio.ui.neurons.probe import NetworkProbe
from annstudio.ui.neurons.surface import Surface
from annstudio.ui.pages.results.section import Figure
from annstudio.ui.state.document import Document
from annstudio.ui.state.jobs import LatestJob
from annstudio.ui.widgets.painting import smooth_painter, write
from annstudio.ui.widgets.picture import Picture
from annstudio.ui.widgets.sharing import offer_figure

_WIDEST, _HEIGHT, _TITLE = 360, 350, 24


class Maps(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.titles: Sequence[str] = ()
        self.probes: Sequence[NetworkProbe] = ()
        self.setAccessibleName("Decision maps")
        self.setFixedHeight(_HEIGHT)
        offer_figure(self)

    def picture(self) -> Picture:
        size = QSize(_WIDEST * max(1, len(self.probes)), _HEIGHT)
        return Picture(self.accessibleName(), size, partial(self._paint, size.width()))

    def paintEvent(self, event: QPaintEvent) -> None:
        with smooth_painter(self) as painter:
            self._paint(self.width(), painter)

    def _paint(self, width: int, painter: QPainter) -> None:
        width = min(_WIDEST, width // max(1, len(self.probes)))
        for title, probe in zip(self.titles, self.probes, strict=False):
            surface = Surface(probe, QRectF(0, 0, width - theme.S, min(width, _HEIGHT - _TITLE)), False, True)
            write(
                painter, QRectF(surface.frame.left(), 0, surface.frame.width(), _TITLE), title, "text", style="strong"
            )
            painter.translate(0, _TITLE)
            surface.paint(painter, None, partial(surface.paint_overlay, painter))
            painter.translate(width, -_TITLE)


class RunMaps(Figure):
    """It is there when two or more of the runs are on the project's table."""

    def __init__(self, document: Document) -> None:
        self.maps, self._document = Maps(), document
        super().__init__("Their decision maps", "", self.maps)
        self._shown: list[object] = []  # their weights
        self._job = LatestJob(self)
        self._job.failed.connect(self.caption.setText)
        document.closing.connect(partial(self.set_runs, {}))

    def set_runs(self, titles: Mapping[Run, str]) -> None:
        project, mapped = self._document.project, self._document.views.inside == "neurons"
        runs = [run for run in titles if project and mapped and run.has_data_of(project)]
        runs = [run for run in runs if run.design.targets and not run.design.forecast]
        runs = runs if len(runs) > 1 else []
        self.setVisible(bool(runs))
        self.maps.titles = [f"{titles[run]} · {run.model.findings.headline}" for run in runs]
        if list(map(id, self._shown)) != [id(run.model.weights) for run in runs]:
            self._shown = [run.model.weights for run in runs]
            self._job.cancel()
            self.maps.probes = ()
            self.caption.setText("Drawing…")
            if project and runs:
                self._job.start(partial(_probes, project, runs), self._show)
        self.maps.update()

    def _show(self, probes: list[NetworkProbe]) -> None:
        self.maps.probes = probes
        self.maps.update()
        held = " Other columns follow these two." * any(len(probe.plane.scales) > 2 for probe in probes)
        first = " Of several copies, this is the first." * any(probe.project.settings.members > 1 for probe in probes)
        self.caption.setText(f"What each answers, under the rows that it learned from.{held}{first}")


def _probes(project: Project, runs: Sequence[Run], progress: Progress) -> list[NetworkProbe]:
    """All are over the columns of the first, if they have them."""
    probes: list[NetworkProbe] = []
    for run in runs:
        progress(len(probes) / len(runs), "Drawing the maps")
        columns = (probes[0].plane.across.name, probes[0].plane.up.name) if probes else ()
        probes.append(NetworkProbe(replace(project, design=run.design), columns, run.model.encoder))
        probes[-1].task = run.model.task
        probes[-1].look(run.model.weights[0], closely=False)
    return probes
