"""The neuron view: the diagram, the strip of controls under it, and Follow one row."""

from functools import partial

from PySide6.QtCore import QRectF, QTimer, Signal
from PySide6.QtGui import QHideEvent, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QScrollArea, QSizePolicy, QWidget

from annstudio.network.layers.layer import ACTIVATION_LABELS
from annstudio.ui import theme
from annstudio.ui.neurons import reshaping
from annstudio.ui.neurons.activations import ActivationPlot
from annstudio.ui.neurons.diagram import Diagram
from annstudio.ui.neurons.drawing import paint_weight_key
from annstudio.ui.neurons.follow import FollowPanel
from annstudio.ui.neurons.scene import Scene
from annstudio.ui.neurons.watcher import NetworkWatcher
from annstudio.ui.state.document import Document
from annstudio.ui.widgets import (
    Box,
    Button,
    Choice,
    Divider,
    EmptyState,
    Label,
    Panel,
    Spare,
    column,
    counted,
    number,
    row,
    stack,
    tip,
)
from annstudio.ui.widgets.sharing import FigureButton

_WIDE, _TALL, _ANY = 820, 520, 2**24 - 1
_TIGHT = 450  # below this width, the strip uses fewer words


class NeuronView(Box):
    rows_followed = Signal(object)  # their numbers, with the one on show first
    mode_changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self.mode = document, "neurons"
        self.watcher = watcher = NetworkWatcher(document, self)
        self.diagram, self.panel, self.plot = Diagram(watcher), FollowPanel(watcher), ActivationPlot()
        self._area, self._plot_area = QScrollArea(widgetResizable=True), QScrollArea(widgetResizable=True)
        self._area.setWidget(self.diagram)
        self._plot_area.setWidget(self.plot)
        self.empty = EmptyState("share-network", "No neurons to show yet")
        self._faces = stack(self._area, self.empty, self._plot_area)

        self.fewer = Button("Remove the last hidden layer", partial(reshaping.remove_layer, document), "icon", "minus")
        self.more = Button("Add a hidden layer", partial(reshaping.add_layer, document), "icon", "plus")
        self.layers, self.activation = Label(tabular=True), Choice(ACTIVATION_LABELS, "Activation of all layers")
        self.activation.setPlaceholderText("Mixed")
        self.activation.setToolTip(tip("The activation of every hidden layer"))
        self.compare = Button("Compare the activation functions", None, "icon", "mdi6.chart-bell-curve-cumulative")
        self.follow = Button(
            "Follow one row", None, "quiet", "path", "Follow one row through backpropagation, number by number"
        )
        self._legend, share = Spare(_Legend(watcher)), FigureButton(self.diagram, self.plot)
        layers = self.fewer, self.layers, self.more, self.activation, self.compare
        self._strip = Panel(row(*layers, None, self._legend, None, self.follow, share, gap=2, margin=theme.XS))
        self._strip.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._edge = Divider(upright=True)
        self._whole = whole = row(self._faces, self._edge, self.panel, gap=0)
        whole.setStretch(0, 4)
        for part in (self._faces, self.panel):
            part.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.setLayout(column(whole, Divider(), self._strip, gap=0, grow=whole))
        self.setMinimumWidth(320)

        for button, mode in ((self.follow, "follow"), (self.compare, "activations")):
            button.setCheckable(True)
            button.clicked.connect(partial(self._toggle, mode))
        self.activation.edited.connect(partial(reshaping.set_activation, document))
        self.plot.chosen.connect(partial(reshaping.set_activation, document))
        self.diagram.picked.connect(self.panel.pick)
        self._laid_out = QTimer(self, singleShot=True)
        self._laid_out.timeout.connect(self._reveal)
        self.panel.moved.connect(self._show_scene)
        watcher.rebuilt.connect(self._refresh)
        document.opened.connect(self._begin)
        document.trainer.state_changed.connect(self._yield_to_training)
        document.trainer.snapshot.connect(self._yield_to_training)
        self.set_mode("neurons")

    def set_mode(self, mode: str) -> None:
        """ "neurons"; or "follow" or "activations", which need the room of the charts too."""
        self.mode, following = mode, mode == "follow"
        self.follow.setChecked(following)
        self.compare.setChecked(mode == "activations")
        self.mode_changed.emit()
        self.panel.setVisible(following)
        self._edge.setVisible(following)
        if following:
            self._document.trainer.pause()
            self.panel.refresh()
        else:
            self.diagram.follow(None)
            self.rows_followed.emit([])
        self._refresh()

    def follow_row(self, row: int) -> None:
        self.panel.choose_row(row)
        self.set_mode("follow")

    def showEvent(self, event: QShowEvent) -> None:
        self.watcher.watch(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.watcher.watch(False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refresh()

    def _toggle(self, mode: str) -> None:
        self.set_mode("neurons" if mode == self.mode else mode)

    def _begin(self) -> None:
        self.panel.begin()
        self.set_mode("neurons")

    def _yield_to_training(self) -> None:
        trainer = self._document.trainer
        if self.mode == "follow" and (trainer.state == "training" or trainer.rewound):
            self.set_mode("neurons")

    def _show_scene(self, scene: Scene) -> None:
        if self.mode == "follow":
            self.diagram.follow(scene)
            self._laid_out.start()
            self.rows_followed.emit(sorted(self.panel.rows, key=lambda row: row != self.panel.row))

    def _reveal(self) -> None:
        """The neuron that is being explained, with the layer that its working draws on."""
        lanes, scene = self.diagram.lanes, self.diagram.scene
        if lanes and scene and (box := lanes.box(scene.stop.neuron)):
            beside = lanes.gap + box.width() + theme.S
            reaches = (box.left() - beside, box.right() + (beside if scene.onward else 80))
            for x in (0, *reaches[:: 1 if scene.onward else -1], box.left() - theme.S, box.right() + theme.S):
                self._area.ensureVisible(round(x), round(box.center().y()), 0, 40)

    def _place_working(self, deep: bool) -> None:
        """The working goes under the network where that leaves both more room."""
        under = deep and self.width() < _WIDE and self.height() > _TALL
        self._whole.setDirection(QBoxLayout.Direction.TopToBottom if under else QBoxLayout.Direction.LeftToRight)
        self._whole.setStretch(2, 4 if under else 3)
        self._edge.setMaximumSize(*((_ANY, 1) if under else (1, _ANY)))
        self._edge.setMinimumSize(1, 1)
        self.panel.set_flat(under)

    def _refresh(self) -> None:
        watcher, project = self.watcher, self._document.project
        self._faces.setCurrentIndex(2 if self.mode == "activations" else bool(watcher.obstacle))
        self.empty.text.setText(watcher.obstacle)
        hidden = reshaping.hidden_layers(project.network).values() if project else []
        activations: set[str] = {layer.activation for layer in hidden}
        self.plot.used, is_tight = activations, self.width() < _TIGHT
        self.plot.update()
        self._place_working(bool(hidden))
        self.layers.setText(str(len(hidden)) if is_tight else counted(len(hidden), "hidden layer"))
        self.follow.setText(
            "" if self.width() < _TIGHT - 70 else " Follow" if self.width() < _TIGHT + 50 else " Follow one row"
        )
        self._legend.setVisible(self.mode == "neurons")
        self.activation.set_value(next(iter(activations)) if len(activations) == 1 else None)
        self.activation.setVisible(bool(hidden))
        self.fewer.setEnabled(bool(hidden))
        for control in (self.more, self.follow):
            control.setEnabled(watcher.probe is not None)
        if watcher.obstacle and self.mode == "follow":
            self.set_mode("neurons")


class _Legend(QWidget):
    def __init__(self, watcher: NetworkWatcher) -> None:
        super().__init__()
        self._watcher = watcher
        self.setFixedSize(124, 30)
        self.setToolTip(tip("Blue is positive and orange is negative. A thicker link has a larger weight."))
        self._reach = 0.0
        watcher.changed.connect(self._follow)

    def _follow(self) -> None:
        if (probe := self._watcher.probe) and number(probe.reach, 2) != number(self._reach, 2):
            self._reach = probe.reach
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._watcher.probe:
            with QPainter(self) as painter:
                paint_weight_key(painter, self._reach, QRectF(self.rect()))
