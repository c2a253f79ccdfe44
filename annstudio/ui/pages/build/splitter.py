"""The movable dividers of the Build page."""

from functools import reduce

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QSplitter, QWidget

from annstudio.ui.desktop import preferences
from annstudio.ui.widgets import Segmented

ACROSS, DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
_LEAST = {ACROSS: 300, DOWN: 180}  # the length in which a chart can be read


class Splitter(QSplitter):
    """Its parts keep their proportions as the window grows, and each arrangement remembers where it was dragged to."""

    def __init__(self, *parts: QWidget) -> None:
        super().__init__(handleWidth=1, childrenCollapsible=False)
        self._name = ""
        self.add(*parts)
        self.splitterMoved.connect(self._remember)

    def add(self, *parts: QWidget) -> None:
        for part in parts:
            self.addWidget(part)
            self.setStretchFactor(self.count() - 1, 1)

    def arrange(self, name: str, way: Qt.Orientation, *sizes: int) -> None:
        """Sizes are in proportion, one for each part. A part with none is hidden."""
        if name == self._name:
            return
        self._name = name
        self.setOrientation(way)
        for place, size in sorted(enumerate(sizes), key=lambda each: each[1]):  # hiding first keeps the window's size
            if part := self.widget(place):
                part.setVisible(size > 0)
        self.setSizes([100 * size for size in sizes])
        preferences.restore(f"splitters/{name}", self.restoreState)

    def _remember(self) -> None:
        preferences.store().setValue(f"splitters/{self._name}", self.saveState())


class Charts(Splitter):
    """Shows as many of an arrangement's charts as can be read. The `switch` then chooses the last of them."""

    def __init__(self, charts: dict[str, QWidget]) -> None:
        super().__init__(*charts.values())
        self._charts = [*charts.values()]
        self._wanted: tuple[str, Qt.Orientation, tuple[int, ...]] = ("", ACROSS, ())
        self.switch = Segmented(dict(enumerate(charts)), "Chart")
        self.switch.chosen.connect(self._choose)
        self._chosen = 0  # it counts whenever it has to share its room

    def arrange(self, name: str, way: Qt.Orientation, *sizes: int) -> None:
        if name != self._wanted[0]:
            self._wanted = name, way, sizes
            self._choose(0)

    def bring_forward(self, chart: QWidget) -> None:
        if chart in self._charts:
            self._choose(self._charts.index(chart))

    def _choose(self, place: int) -> None:
        self._chosen = place
        self._fit()

    def minimumSizeHint(self) -> QSize:
        """That of one chart."""
        least = [chart.minimumSizeHint() for chart in self._charts if not chart.isHidden()]
        return reduce(QSize.expandedTo, least, QSize(0, 0))

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.ShowToParent, QEvent.Type.HideToParent):
            self._fit()
        return super().event(event)

    def _fit(self) -> None:
        name, way, sizes = self._wanted
        wanted = [place for place, size in enumerate(sizes) if size]
        sharing = wanted[max(1, (self.width() if way == ACROSS else self.height()) // _LEAST[way]) - 1 :]
        if self.switch.parent():
            self.switch.setVisible(len(sharing) > 1 and not self.isHidden())
        for place, button in self.switch.buttons.items():
            button.setVisible(place in sharing)
        if len(sharing) > 1:
            self.switch.set_value(chosen := self._chosen if self._chosen in sharing else sharing[0])
            name = f"{name}, {chosen} of {len(sharing)}"
            share = sum(sizes[place] for place in sharing)
            sizes = tuple(share * (place == chosen) if place in sharing else size for place, size in enumerate(sizes))
        super().arrange(name, way, *sizes)
