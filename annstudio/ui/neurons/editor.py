"""The small card on which a weight or a bias is typed."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from annstudio.ui import theme
from annstudio.ui.neurons.anatomy import BIAS, Neuron, Weight
from annstudio.ui.neurons.watcher import NetworkWatcher
from annstudio.ui.widgets import Button, Card, Choice, Label, NumberField, column, row

_LARGEST = 1000
_MOST_LISTED = 500


class WeightEditor(Card):
    """`weight` is the one being edited, or None while the card is away."""

    def __init__(self, watcher: NetworkWatcher, parent: QWidget) -> None:
        self._watcher = watcher
        self.weight: Weight | None = None
        self.title, self.source = Label(style="strong", wrap=True), Choice(name="Which weight")
        self.field = NumberField(-_LARGEST, _LARGEST)
        self.field.setAccessibleName("Value")
        self.field.setFixedWidth(96)
        head = row(self.title, Button("Close", self.put_away, "icon", "x"), grow=self.title)
        super().__init__(column(head, row(self.source, self.field, grow=self.source), gap=2, margin=(12, 6, 8, 12)))
        self.setParent(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.hide()
        self.source.edited.connect(self._choose)
        self.field.edited.connect(self._write)
        watcher.rebuilt.connect(self.put_away)
        watcher.document.changed.connect(self._show_value)

    def open(self, weight: Weight, near: QPoint) -> None:
        probe, parent = self._watcher.probe, self.parentWidget()
        assert probe and parent
        self.weight = weight
        group = probe.groups[weight.neuron.layer]
        before, feeders = group.sources[0], group.feeders(weight.neuron.number)
        listed = sorted({*feeders[:_MOST_LISTED].tolist(), weight.source} - {BIAS})
        self.title.setText(probe.name(weight.neuron))
        self.source.set_choices({BIAS: "Bias"} | {n: f"From {probe.name(Neuron(before.id, n))}" for n in listed})
        self.source.set_value(weight.source)
        room = parent.visibleRegion().boundingRect()
        self.setFixedWidth(min(310, room.width() - theme.S))
        self.adjustSize()
        left = max(room.left(), min(near.x() - self.width() // 2, room.right() - self.width() - theme.S))
        below = near.y() + theme.XL + self.height() < room.bottom()
        self.move(left, near.y() + theme.XL if below else near.y() - theme.XL - self.height())
        self.show()
        self._choose(weight.source)

    def put_away(self) -> None:
        parent, self.weight = self.parentWidget(), None
        if self.isVisible() and parent:
            parent.setFocus()
            parent.update()
        self.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.put_away()

    def _choose(self, source: int) -> None:
        parent = self.parentWidget()
        assert parent and self.weight
        self.weight = Weight(self.weight.neuron, source)
        self._show_value()
        self.field.setFocus()
        self.field.selectAll()
        parent.update()

    def _show_value(self) -> None:
        if self.weight and (probe := self._watcher.probe):
            self.field.set_value(float(f"{probe.weight(self.weight):.4g}"))

    def _write(self, value: float) -> None:
        if self.weight:
            self._watcher.type_weight(self.weight, value)
