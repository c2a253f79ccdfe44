"""The columns that a Select columns layer takes, as a list to tick."""

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from annstudio.data.encodings import ENCODINGS
from annstudio.network.layers import Ends, Layer, SelectColumns
from annstudio.ui import theme
from annstudio.ui.widgets import tip

_MOST_SHOWN = 7
_ICONS = {encoding.field: encoding.icon for encoding in reversed(ENCODINGS.values())}


class ColumnTicks(QListWidget):
    edited = Signal(object)  # the layer

    def __init__(self) -> None:
        super().__init__()
        self._layer, self._fields = SelectColumns(), tuple[tuple[str, str], ...]()
        self.setAccessibleName("Columns that it takes")
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setIconSize(QSize(16, 16))
        self.setUniformItemSizes(True)
        self.itemChanged.connect(self._tick)

    def show_layer(self, layer: Layer, ends: Ends | None) -> None:
        """It is hidden for any other layer."""
        self.setVisible(isinstance(layer, SelectColumns) and bool(ends and ends.fields))
        if not (isinstance(layer, SelectColumns) and ends):
            return
        self._layer, selected = layer, layer.selected(ends.fields)
        with QSignalBlocker(self):
            if ends.fields != self._fields:
                self._fields = ends.fields
                self.clear()
                for name, field in ends.fields:
                    QListWidgetItem(theme.icon(_ICONS[field]), " ".join(name.split()), self).setToolTip(tip(name))
            for place, (name, _) in enumerate(ends.fields):
                self.item(place).setCheckState(Qt.CheckState.Checked if name in selected else Qt.CheckState.Unchecked)
        self.setFixedHeight(self.sizeHintForRow(0) * min(self.count(), _MOST_SHOWN) + 2 * self.frameWidth())

    def _tick(self, item: QListWidgetItem) -> None:
        layer, name = self._layer, self._fields[self.row(item)][0]
        chosen = set(layer.columns if layer.group == "chosen" else layer.selected(self._fields))
        self.edited.emit(replace(layer, group="chosen", columns=tuple(sorted(chosen ^ {name}))))
