"""The live plots under the canvas."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from annstudio.insight.weight_names import input_names, weight_names
from annstudio.network.network import OUTPUT
from annstudio.project.runs import Run
from annstudio.training.state import History
from annstudio.training.training import Snapshot
from annstudio.ui import theme
from annstudio.ui.kinds import TASK_VIEWS
from annstudio.ui.pages.build.player import Player
from annstudio.ui.plots import Curves, Heatmap, Plot, Trace
from annstudio.ui.state.document import Document
from annstudio.ui.teaching.guide import Guide
from annstudio.ui.widgets import (
    Box,
    Button,
    Choice,
    EmptyState,
    Label,
    Panel,
    Segmented,
    Spare,
    Wrapping,
    column,
    row,
    stack,
)
from annstudio.ui.widgets.sharing import FigureButton

_EARLIER_RUNS = 4
_YIELDING_FRAMES = 3  # a chart that yields is drawn in one of so many


class Chart(Panel):
    """A live plot under a strip of controls. Override `draw`, which is called only while the plot can be seen."""

    def __init__(
        self, document: Document, plot: Plot, empty: EmptyState, *controls: QWidget | None, foot: QWidget | None = None
    ) -> None:
        self.document = document
        self._share = FigureButton(plot)
        self._faces = stack(empty, plot)
        strip = row(*controls, self._share, gap=theme.XS + 2, margin=(theme.XS, 0))
        parts = strip, self._faces, row(foot, margin=theme.XS) if foot else 0
        super().__init__(column(*parts, gap=0, margin=(theme.S, theme.S, theme.XS, theme.XS), grow=self._faces))
        self.yields: Callable[[], bool] = bool  # whether frames are scarce, and better spent on another view
        self._frames = 0
        document.trainer.snapshot.connect(self._follow)

    def draw(self, snapshot: Snapshot | None) -> bool:
        """Returns whether there is anything to see."""
        raise NotImplementedError

    def redraw(self) -> None:
        if self.isVisible() and self.document.project is not None:
            self.show_plot(self.draw(self.document.trainer.latest))

    def _follow(self) -> None:
        self._frames += 1
        if not (self.yields() and self._frames % _YIELDING_FRAMES):
            self.redraw()

    def show_plot(self, shown: bool) -> None:
        self._faces.setCurrentIndex(shown)
        self._share.setEnabled(shown)

    def showEvent(self, event: QShowEvent) -> None:
        self.redraw()


class LearningChart(Chart):
    def __init__(self, document: Document, guide: Guide) -> None:
        self._guide = guide
        self.curves = Curves("Learning curves")
        self.measure = Segmented({"loss": "Loss", "accuracy": "Accuracy"}, "Measure")
        self.log = Button("Log", self.refresh, "quiet", help="A logarithmic scale, which shows small losses clearly")
        self.log.setCheckable(True)
        self._title = Label("Learning", "heading")
        self._earlier: list[Run] = []
        empty = EmptyState("chart-line", "Press Train", "The loss, which is how wrong the network is, will fall here.")
        self.player = Player(document, self.curves)
        super().__init__(document, self.curves, empty, Spare(self._title), None, self.measure, self.log, self.player)
        document.trainer.diverged.connect(self._show_blow_up)
        self.measure.chosen.connect(self.refresh)
        document.trainer.state_changed.connect(self.refresh)
        guide.moved.connect(self.refresh)

    def refresh(self) -> None:
        fitted = self.document.preprocessing
        views = TASK_VIEWS[fitted.task.kind if fitted else "numbers"]
        if self.measure.value() not in views.measures:
            self.measure.set_value("loss")
        self.measure.setVisible(len(views.measures) > 1)
        self._title.setText(views.curves)
        loss = self.measure.value() == "loss"
        blown = bool(self._blow_up())  # on a plain scale it would be one upright line
        self.log.setEnabled(loss and not blown)
        self._earlier = self._earlier_runs()
        self.curves.set_scale(log=loss and (blown or self.log.isChecked()), shares=not loss)
        self.curves.set_earlier([self._earlier_trace(run) for run in self._earlier])
        self.redraw()

    def draw(self, snapshot: Snapshot | None) -> bool:
        self.player.follow()
        if blown := self._blow_up():
            self.curves.set_trace(self._trace(blown, name="Blew up (diverged)"))
        elif snapshot is None:
            self.curves.set_trace(None)
        else:
            planned = (snapshot.epochs or 0) if self.document.trainer.busy else 0
            name = run.name if (run := self.document.trainer.shown_run) else ""
            self.curves.set_trace(self._trace(snapshot.history, snapshot.kept_epoch, name), planned)
        return bool(snapshot or blown or self._earlier)

    def _blow_up(self) -> History | None:
        """Its curve stays until the next run, so that it can be seen while the cause is mended."""
        trainer, project = self.document.trainer, self.document.project
        if not (trainer.blow_up and project) or trainer.latest:
            return None
        failed, history = trainer.blow_up
        return history if failed.data is project.data and failed.design.targets == project.design.targets else None

    def _show_blow_up(self) -> None:
        self.measure.set_value("loss")
        self.refresh()

    def _earlier_runs(self) -> list[Run]:
        document, project = self.document, self.document.project
        runs = self._guide.compared_runs()
        if runs is None:
            runs = [run for run in document.runs if project and run.has_problem_of(project)]
        return [run for run in runs if run.id != document.trainer.shown_id][-_EARLIER_RUNS:]

    def _earlier_trace(self, run: Run) -> Trace:
        trace = self._trace(run.history, name=self.document.title_of(run))
        return replace(trace, tint=self.document.run_tints[run.id], faint=not run.name)

    def _trace(self, history: History, kept: float | None = None, name: str = "") -> Trace:
        measure = self.measure.value()
        return Trace(history["epoch"], history[f"training_{measure}"], history[f"validation_{measure}"], kept, name)


class WeightsChart(Chart):
    """Follows the layer selected on the canvas."""

    def __init__(self, document: Document) -> None:
        self.heatmap = Heatmap()
        self.layer = Choice(name="Layer shown", widest=180)
        self.measure = Segmented({"weights": "Weights", "gradients": "Gradients"}, "Measure")
        self._named: object = None
        empty = EmptyState("grid-four", "Inside a layer", "Its weights will appear here, and change as it learns.")
        controls = Wrapping(Box(row(self.layer, None)), Box(row(self.measure, None)), grow=0)
        super().__init__(document, self.heatmap, empty, controls)
        self.layer.edited.connect(self.redraw)
        self.measure.chosen.connect(self.redraw)
        document.selection_changed.connect(self.refresh)

    def refresh(self) -> None:
        project, ids = self.document.project, _mixers(self.document)
        shown = next((id for id in (*self.document.selection, self.layer.value(), *ids) if id in ids), None)
        names = {node.id: node.name for node in project.network.nodes} if project else {}
        self.layer.set_choices({id: names[id] for id in ids})
        self.layer.set_value(shown)
        self.layer.setVisible(bool(ids))
        self._named = None
        self.redraw()

    def draw(self, snapshot: Snapshot | None) -> bool:
        id = self.layer.value()
        matrix = snapshot.graph.matrices(getattr(snapshot, self.measure.value())).get(id) if snapshot else None
        if matrix is None:
            return False
        if self._named != (id, matrix.shape):
            self._named = (id, matrix.shape)
            self._name(id, matrix)
        self.heatmap.setAccessibleName(f"{self.measure.value().capitalize()} of {self.layer.currentText()}")
        self.heatmap.set_values(matrix.T)
        return True

    def _name(self, id: int, matrix: np.ndarray) -> None:
        """`matrix` is (outputs, inputs + 1)."""
        document, (outputs, inputs) = self.document, (len(matrix), matrix.shape[1] - 1)
        assert document.project and document.preprocessing and document.analysis
        network, graph = document.project.network, document.analysis.graph
        encoder, task = document.preprocessing.encoder, document.preprocessing.task
        named_inputs = input_names(graph, id, encoder.names, inputs)
        rows = named_inputs or _numbered(inputs)
        columns = list(task.head.names) if id == OUTPUT and task.head.names else _numbered(outputs)
        nouns = ("" if named_inputs else "From neuron", "" if id == OUTPUT else "Neuron")
        if network[id].layer.family == "pictures":
            nouns = ("Weight", "Filter")
        elif named := weight_names(graph, id, encoder.names):
            rows, columns, nouns = named[0], named[1] or columns, ("", "" if named[1] else nouns[1])
        self.heatmap.set_names([*rows, "Bias"], columns, nouns)


def _mixers(document: Document) -> list[int]:
    """The layers that have a matrix of weights."""
    steps = document.analysis.graph.steps if document.analysis else []
    return [step.owner for step in steps if any(parameter.is_matrix for parameter in step.parameters)]


def _numbered(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]
