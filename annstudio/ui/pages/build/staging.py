"""The Build page as a lesson sees it: a scene to record and lay out again, and controls to point at."""

from functools import cached_property
from typing import Any

from PySide6.QtWidgets import QScrollArea, QWidget

from annstudio.project.teaching.script import Scene, Script
from annstudio.ui.pages.build.landscape import TERRAINS
from annstudio.ui.teaching.cards import scroll_to
from annstudio.ui.teaching.ring import Ring

_VIEWS = {  # by what the data has beside its layers
    "neurons": ("neurons", "follow", "activations", "curves", "layer_map", "landscape", *TERRAINS),
    "filters": ("filters", "kernel", "layer_map"),
}


class Staging:
    def __init__(self, page: Any) -> None:
        """`page` is the BuildPage, whose module imports this one."""
        self._page = page

    @cached_property
    def ring(self) -> Ring:
        return Ring(self._page)

    def scene(self) -> Scene:
        page, selection = self._page, self._page.document.selection
        layer = selection[0] if len(selection) == 1 else None
        if page.neurons.follow.isChecked():
            panel = page.neurons.panel
            return Scene(view="follow", phase=panel.phase.value(), row=panel.row, layer=layer)
        closer = {
            "neurons": "curves" if (page.view, page.neurons.mode) == ("curves", "neurons") else page.neurons.mode,
            "filters": "kernel" if page.filters.enlarged.isVisible() else "filters",
            "landscape": page.landscape.chart.choice.value(),
        }
        return Scene(view=closer.get(page.switch.value(), page.view), layer=layer)

    def show(self, script: Script) -> None:
        page, views = self._page, self._page.document.views
        page.show_view(script.view if script.view in self._views() else views.first)
        page.document.select([] if script.layer is None else [script.layer])
        if script.view == "filters":
            page.filters.back.click()
        page.settings.form.more.set_open(False)
        scroll_to(page.settings.findChild(QScrollArea), None)
        self.ring.circle(None)
        if script.row is not None:
            page.neurons.panel.choose_row(script.row)
        if script.phase:
            page.neurons.panel.go_to_phase(script.phase)

    def go_on(self) -> bool:
        return bool(self._page.neurons.panel.go_on_in_phase())

    def controls(self) -> dict[str, str]:
        return {name: words for name, (words, _) in self._controls().items()}

    def point_at(self, control: str) -> None:
        _, widget = self._controls().get(control, ("", None)) if control else ("", None)
        more = self._page.settings.form.more
        if widget is not self.ring.target:
            if widget and more and more.isAncestorOf(widget):
                more.set_open(True)
            if widget:
                self._page.charts.bring_forward(widget)
            if widget and not widget.isVisibleTo(self._page):
                self._page.document.panels.hide(self._page.document.panels.hidden & {"rail"})
            self.ring.circle(widget)

    def _views(self) -> tuple[str, ...]:
        views = self._page.document.views
        return (views.first,) if views.first == "forecast" else ("layers", *_VIEWS.get(views.inside, (views.inside,)))

    def _controls(self) -> dict[str, tuple[str, QWidget]]:
        """Saved lessons hold these names."""
        page, sheet = self._page, self._page.inspector.sheet
        found: dict[str, tuple[str, QWidget]] = {
            "train": ("Train", page.bar.train),
            "step": ("Step one epoch", page.bar.step),
            "speed": ("Speed", page.bar.speed),
            "score": ("The score", page.bar.score.parentWidget() or page.bar),
            "views": ("The views", page.switch),
            "palette": ("The list of layers", page.palette_panel),
            "add_layer": ("Add a hidden layer", page.neurons.more),
            "resize_layer": ("− and + of the first hidden layer", page.neurons.diagram.steppers),
            "output": ("The Output neurons", page.neurons.diagram.output),
            "activation": ("Activation of all layers", page.neurons.activation),
            "follow": ("Follow one row", page.neurons.follow),
            "map": ("The decision map", page.side_map if page.neurons.mode == "follow" else page.map),
            "working": ("The working of Follow one row", page.neurons.panel),
            "filters": ("The filters and their maps", page.filters),
            "forecast": ("The forecast", page.forecast),
            "curves": ("The learning curves", page.learning),
            "replay": ("Replay", page.learning.player),
            "mapped_layer": ("The layer on the layer map", page.layer_map.layer),
            "terrain": ("The choice of landscape", page.landscape.chart.choice),
            "racers": ("Who races", page.landscape.race.between),
            "race_rate": ("The race’s learning rate", page.landscape.race.rate),
            "coach": ("The coach", page.coach),
            "textbook": ("Textbook", page.settings.textbook),
        }
        for prefix, form in (("settings", page.settings.form), ("layer", sheet.form if sheet.isVisible() else None)):
            for name, editor in form.editors.items() if form else ():
                found[f"{prefix}.{name}"] = editor.accessibleName(), editor
        return found
