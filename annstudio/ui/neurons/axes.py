"""Chooses the two columns over which the maps are drawn."""

from functools import partial

from annstudio.ui.neurons.watcher import NetworkWatcher
from annstudio.ui.widgets import Box, Choice, Label, row, tip


class AxesChooser(Box):
    """It is empty for a toy, and for a table with one input."""

    def __init__(self, watcher: NetworkWatcher) -> None:
        self._watcher = watcher
        self.across, self.up = (Choice(name=f"Column {way} the map", widest=200) for way in ("across", "up"))
        for choice in (self.across, self.up):
            choice.setToolTip(tip(choice.accessibleName()))
            choice.edited.connect(partial(self._choose, choice))
        self._controls = Box(
            row(Label("Map", "small", "muted"), self.up, Label("against", "small", "muted"), self.across)
        )
        super().__init__(row(self._controls))
        watcher.rebuilt.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        probe = self._watcher.probe
        self._controls.setVisible(bool(probe and not probe.plane.fixed and not probe.plane.line))
        if probe:
            for choice, scale in ((self.across, probe.plane.across), (self.up, probe.plane.up)):
                choice.set_choices({name: name for name in probe.plane.scales})
                choice.set_value(scale.name)

    def _choose(self, choice: Choice, name: str) -> None:
        """Choosing the other side's column swaps the two."""
        assert self._watcher.probe
        plane, other = self._watcher.probe.plane, self.up if choice is self.across else self.across
        if other.value() == name:
            other.set_value((plane.across if choice is self.across else plane.up).name)
        self._watcher.slice_along(self.across.value(), self.up.value())
