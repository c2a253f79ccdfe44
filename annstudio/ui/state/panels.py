"""Which panels have been put away, to leave the room to what is being shown."""

from collections.abc import Iterable

from PySide6.QtCore import QObject, Signal

PANELS = {
    "rail": "&Page buttons",
    "palette": "&Layers to add",
    "settings": "&Settings",
    "charts": "&Charts",
    "coach": "C&oach",
}


class Panels(QObject):
    changed = Signal()
    hidden: frozenset[str] = frozenset()

    def shows(self, name: str) -> bool:
        return name not in self.hidden

    def hide(self, names: Iterable[str]) -> None:
        """These, and no others."""
        if (hidden := frozenset(names)) != self.hidden:
            self.hidden = hidden
            self.changed.emit()

    def toggle(self, name: str) -> None:
        self.hide(self.hidden ^ {name})

    def toggle_all(self) -> None:
        """The charts are what a class watches, so they stay."""
        self.hide(() if self.hidden else PANELS.keys() - {"charts"})
