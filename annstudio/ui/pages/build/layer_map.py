"""The layer map: the rows as any layer sees them, while it learns."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from annstudio.data.pictures import Pictures
from annstudio.insight.layer_map import Layout, before_output, laid_out, layer_values, rows_to_map, seen_at
from annstudio.network.network import INPUT, OUTPUT
from annstudio.progress import Progress
from annstudio.training.training import Snapshot
from annstudio.ui import theme
from annstudio.ui.gallery.closeup import PictureView
from annstudio.ui.pages.build.charts import Chart
from annstudio.ui.pages.build.looker import Looker, Specimen
from annstudio.ui.plots.cloud import Cloud, Dots
from annstudio.ui.state.document import Document
from annstudio.ui.widgets import Button, Card, Choice, EmptyState, FrameModel, Label, column, row, scrolling
from annstudio.ui.widgets.painting import as_image

_FRAME_MS = 70
_MOST_CELLS = 60
_ABOUT = "Once it trains, you will see here how each layer pulls the rows apart."


@dataclass(frozen=True, eq=False)
class _Sample:
    specimen: Specimen
    rows: np.ndarray
    dots: Dots


@dataclass(frozen=True)
class _Frame:
    sample: _Sample
    layer: int
    layout: Layout
    regions: np.ndarray | None


class LayerMap(Chart):
    """Follows the layer selected on the canvas. Otherwise it shows the one that Output takes its answer from."""

    def __init__(self, document: Document) -> None:
        self.cloud, self.layer = Cloud("Layer map"), Choice(name="Layer shown", widest=180)
        self.note = Label(style="small", tint="muted", wrap=True)
        self._empty = EmptyState("mdi6.chart-scatter-plot", "What a layer has learned", _ABOUT)
        self.earlier = Button("The layer before", partial(self._move, -1), "icon", "caret-left-bold")
        self.later = Button("The next layer", partial(self._move, 1), "icon", "caret-right-bold")
        super().__init__(document, self.cloud, self._empty, self.earlier, self.layer, self.later, None, foot=self.note)
        self.card = RowCard(self.cloud, partial(self._show_dot, None))
        self.frame: _Frame | None = None
        self._chosen: int | None = None
        self._looker = Looker(document, self, _FRAME_MS, "layer_map")
        self._looker.failed.connect(self._give_up)
        self.layer.edited.connect(self._choose)
        self.cloud.picked.connect(self._show_dot)
        self.cloud.plotItem.vb.sigResized.connect(self._place_card)
        document.selection_changed.connect(self.refresh)
        document.closing.connect(self._close)

    def refresh(self) -> None:
        document = self.document
        graph = document.analysis.graph if document.analysis and not document.analysis.blocker else None
        names = {node.id: node.name for node in document.project.network.nodes} if document.project else {}
        ids = [id for id in layer_values(graph) if id in names] if graph else []
        selected = [id for id in ids if id in document.selection]  # of a block, the last gives what it passes on
        if document.project and (preparers := document.project.network.preparers):
            names[INPUT] = preparers[-1].title  # whose work is done before the graph begins
        self._chosen = next((id for id in (*selected[::-1], self._chosen) if id in ids), None)
        self.layer.set_choices({id: names[id] for id in ids})
        self._show_layer(self._chosen if self._chosen is not None else before_output(graph) if graph else None)

    def draw(self, snapshot: Snapshot | None) -> bool:
        if self._looker.can_look and self.layer.value() is not None:
            self._looker.look(partial(self._find, self.layer.value()), self._show)
        else:
            self._empty.text.setText(_ABOUT)
            self._forget()
        return self.frame is not None

    def _choose(self, id: int) -> None:
        self._chosen = id
        self.document.select([id] if self.document.selection else [])
        self._show_layer(id)

    def _move(self, way: int) -> None:
        self.layer.setCurrentIndex(self.layer.currentIndex() + way)
        self._choose(self.layer.value())

    def _show_layer(self, id: int | None) -> None:
        self.layer.set_value(id)
        self.earlier.setEnabled(self.layer.currentIndex() > 0)
        self.later.setEnabled(0 <= self.layer.currentIndex() < self.layer.count() - 1)
        self.redraw()

    def _close(self) -> None:
        self._chosen = None
        self._forget()

    def _forget(self) -> None:
        self._looker.cancel()
        self.frame = None
        self._show_dot(None)
        self.note.clear()

    def _give_up(self, reason: str) -> None:
        self._forget()
        self._empty.text.setText(reason)
        self.show_plot(False)

    def _find(self, layer: int, specimen: Specimen, weights: np.ndarray, _: Progress) -> _Frame:
        """On the worker."""
        before, graph = self.frame, specimen.objective.graph
        sample = before.sample if before and before.sample.specimen is specimen else _sample(specimen)
        layer = layer if layer in layer_values(graph) else INPUT
        values = seen_at(layer_values(graph)[layer], graph, weights, specimen.objective.inputs, sample.rows)
        layout, regions = laid_out(values, before.layout.places if before else None), None
        if layout.width == 2 and layer == before_output(graph) and specimen.dataset.preprocessing.task.class_names:
            regions = graph.matrices(weights)[OUTPUT]
            regions = np.vstack([0 * regions, regions]) if len(regions) == 1 else regions
        return _Frame(sample, layer, layout, regions)

    def _show(self, frame: _Frame) -> None:
        before, self.frame = self.frame, frame
        if not before or before.sample is not frame.sample:
            self.cloud.set_dots(frame.sample.dots)
            self.card.hide()
        width, fitted = frame.layout.width, frame.sample.specimen.dataset.preprocessing
        names = {INPUT: fitted.encoder.names, OUTPUT: fitted.task.head.names}.get(frame.layer, ())
        names = names if len(names) == width else ("Neuron 1", "Neuron 2")
        titles = (names[0] if width <= 2 else "", names[1] if width == 2 else "")
        self.cloud.set_places(frame.layout.places, titles, frame.regions)
        self.cloud.setAccessibleName(f"As {self.layer.currentText()} sees them")
        self.note.setText(_note(frame))
        self.show_plot(True)

    def _place_card(self) -> None:
        self._show_dot(self.cloud.marked)

    def _show_dot(self, dot: int | None) -> None:
        self.cloud.mark(dot)
        if self.frame and dot is not None:
            self.card.show_row(self.frame.sample, dot)
            left, low = self.cloud.places[dot] < self.cloud.plotItem.vb.viewRect().center().toTuple()
            room = self.cloud.size() - self.card.size()
            self.card.move(room.width() - theme.S if left else theme.S, theme.XL if low else room.height() - theme.S)
        else:
            self.card.hide()


class RowCard(Card):
    """One row or picture, in the corner of the map that is furthest from its dot."""

    def __init__(self, over: QWidget, close: partial[None]) -> None:
        self.title, self.cells = Label(style="strong", wrap=True), Label(style="small", wrap=True)
        self.picture = PictureView("Picture", 128)
        head = row(self.title, Button("Close", close, "icon", "x"), gap=0, grow=self.title)
        self._body = column(self.picture, self.cells, None, margin=(0, 0, theme.S, 0))
        super().__init__(column(head, scrolling(self._body), gap=0, margin=(theme.M, theme.XS, theme.XS, theme.S)))
        self._over = over
        self.setParent(over)
        self.hide()

    def show_row(self, sample: _Sample, dot: int) -> None:
        project, dots, at = sample.specimen.project, sample.dots, int(sample.rows[dot])
        lines = dots.about(dot)
        self.picture.setVisible(isinstance(project.data, Pictures))
        if isinstance(project.data, Pictures):
            self.picture.set_images(as_image(project.data.pixels[at].mT))
        else:
            names, cells = [each.name for each in project.design.inputs], FrameModel()
            cells.set_frame(project.data.frame.iloc[[at]][names[:_MOST_CELLS]])
            lines += [f"{name}: {cells.text(0, place)[:300] or '–'}" for place, name in enumerate(names[:_MOST_CELLS])]
            lines += [f"and {len(names) - _MOST_CELLS:,} more columns"] * (len(names) > _MOST_CELLS)
        self.title.setText(dots.names[dot])
        self.cells.setText("\n".join(lines))
        width = min(max(map(self.cells.fontMetrics().horizontalAdvance, ["", *lines])) + 44, 240)
        width = max(width, 164)
        self.resize(width, min(self._body.heightForWidth(width - 36) + 60, self._over.height() - 2 * theme.XL))
        self.show()


def _sample(specimen: Specimen) -> _Sample:
    """Some of the first member's rows, at random but always the same. They are coloured by the first target."""
    project, dataset = specimen.project, specimen.dataset
    rows = np.sort(np.random.default_rng(0).permutation(dataset.learned)[: rows_to_map(specimen.objective.graph)])
    nouns, hollow = str(dataset.preprocessing.encoder.noun).capitalize(), np.isin(rows, dataset.split.validation[0])
    names = [f"{nouns.removesuffix('s')} {number:,}" for number in project.data.row_numbers(rows).tolist()]
    if not dataset.preprocessing.task.targets:
        if isinstance(pictures := project.data, Pictures) and len(folders := [*pictures.classes]) > 1:
            labels = pictures.labels[rows].tolist()  # it was never told them, so it is worth seeing if it finds them
            places, classes = np.array([*map(folders.index, labels)]), [(n, at) for at, n in enumerate(folders)]
            return _Sample(specimen, rows, Dots(names, "Class", labels, hollow, places, classes))
        return _Sample(specimen, rows, Dots(names, "", (), hollow, 0 * rows, [(nouns, "accent")]))
    part = dataset.preprocessing.task.parts[0]
    task, truth = part.task, part.truth(dataset.truth[rows])
    # A toy's classes are numbers, and keep their colours whichever of them have been painted.
    classes = [(name, int(name) if project.toy else place) for place, name in enumerate(task.class_names)]
    stated = [task.stated(each if classes else each[:1]) for each in truth]
    return _Sample(
        specimen, rows, Dots(names, task.targets[0], stated, hollow, truth if classes else truth[:, 0], classes)
    )


def _note(frame: _Frame) -> str:
    width, sample = frame.layout.width, frame.sample
    if width > 2:
        note = f"Its {width:,} values, flattened to two (PCA), which keeps {frame.layout.kept:.0%} of their variance."
    elif width == 2:
        note = "Its own space, with one value along each side."
        note += " Output can only cut it with straight lines." * (frame.regions is not None)
    else:
        note = "Its one value runs across. Height only spreads the dots out."
    whole = len(sample.specimen.dataset.learned)
    note += f" {len(sample.rows)} of {whole:,} are shown." * (len(sample.rows) < whole)
    return note + " Rings are left out (validation)." * bool(sample.dots.hollow.any())
