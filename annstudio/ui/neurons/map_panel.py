"""The decision map with its controls."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QSizePolicy

from annstudio.data.toys import PAINTED
from annstudio.project.teaching.toys import can_paint
from annstudio.ui import theme
from annstudio.ui.neurons.brush import ERASER
from annstudio.ui.neurons.decision import DecisionMap
from annstudio.ui.neurons.watcher import NetworkWatcher
from annstudio.ui.widgets import Box, Button, Label, MenuButton, Panel, column, row, tip
from annstudio.ui.widgets.sharing import FigureButton

_PAINTS = (0, 1, 2)
_ROOMY = 292  # the width at which the whole title fits beside the brushes
_OTHERS = (
    "At each place, every other column has the value that is likely there in your data. To see what these two do by "
    "themselves, hold the others in Map options."
)


class MapPanel(Panel):
    def __init__(self, watcher: NetworkWatcher) -> None:
        self._watcher, self.map = watcher, DecisionMap(watcher)
        self.title = Label(style="heading")
        self.note = Label("", "small", "muted", wrap=True)
        self.note.setToolTip(tip(_OTHERS))
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.tools = {label: self._tool(label, f"Paint points of class {label}") for label in _PAINTS}
        for label, button in self.tools.items():
            button.setIcon(theme.icon("paint-brush-fill", label))
        self.tools[ERASER] = self._tool(ERASER, "Rub out points")
        self._toolbox = Box(row(*self.tools.values(), gap=0))
        self.options = MenuButton("Map options", self._fill_menu, "icon", "dots-three-bold")
        self.share = FigureButton(self.map, title=self.title.text)
        self.title.setMinimumHeight(self.share.sizeHint().height())  # so that the map stays put when the buttons go

        head = row(self.title, self._toolbox, self.options, self.share, gap=0, grow=self.title)
        top = column(head, self.note, gap=0, margin=(theme.M, theme.XS + 2, theme.S, 0))
        super().__init__(column(top, row(self.map, margin=(theme.XS, 0)), gap=0, margin=(0, 0, 0, theme.XS)))
        self.map.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        watcher.rebuilt.connect(self._refresh)
        watcher.pointed.connect(self._name)
        watcher.document.opened.connect(self._begin)
        self._refresh()
        self._begin()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._name()

    def _begin(self) -> None:
        """Whoever opens the toy that is meant for painting has a brush in hand."""
        project = self._watcher.document.project
        self._take(_PAINTS[0] if project and project.toy and project.toy.name == PAINTED else None)

    def _tool(self, tool: int, words: str) -> Button:
        button = Button(words, lambda: self._take(None if tool == self.map.brush.tool else tool), "icon", "eraser")
        button.setCheckable(True)
        return button

    def _take(self, tool: int | None) -> None:
        self.map.brush.tool = tool
        self.map.setCursor(Qt.CursorShape.ArrowCursor if tool is None else Qt.CursorShape.CrossCursor)
        for each, button in self.tools.items():
            button.setChecked(each == tool)

    def _refresh(self) -> None:
        probe = self._watcher.probe
        self._paints = bool(probe and can_paint(probe.project) and not probe.plane.line)
        for button in (self.options, self.share):
            button.setEnabled(probe is not None)
        self.note.setText(f"Other columns {'stay typical' if self._watcher.held else 'follow these'}.")
        self.note.setVisible(bool(probe and len(probe.plane.scales) > 2))
        self._name()
        if probe and not self._paints:
            self._take(None)

    def _name(self) -> None:
        """A neuron's name needs the buttons' room."""
        probe, neuron = self._watcher.probe, self._watcher.neuron
        self._toolbox.setVisible(self._paints and not neuron)
        for button in (self.options, self.share):
            button.setVisible(not neuron)
        name = "Map" if self._paints and self.width() < _ROOMY else "Decision map"
        curve = probe and probe.plane.line
        self.title.setText(probe.name(neuron) if probe and neuron else "Fitted curve" if curve else name)

    def _fill_menu(self, menu: QMenu) -> None:
        for name, words in (("discrete", "Hard edges (discrete)"), ("validation", "Show validation rows")):
            action = menu.addAction(words, partial(self._flip, name))
            action.setCheckable(True)
            action.setChecked(getattr(self.map, name))
        if self.note.isVisible():
            watcher = self._watcher
            action = menu.addAction(
                "Hold other columns at typical values", lambda: watcher.hold_others(not watcher.held)
            )
            action.setCheckable(True)
            action.setChecked(watcher.held)

    def _flip(self, name: str) -> None:
        setattr(self.map, name, not getattr(self.map, name))
        self.map.redraw()
