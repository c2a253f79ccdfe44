"""The Build page: design and training together, so that a change and its effect are seen at once."""

from functools import cached_property

from PySide6.QtWidgets import QWidget

from annstudio.ui import theme
from annstudio.ui.canvas import Canvas, Inspector, Palette
from annstudio.ui.neurons import AxesChooser, MapPanel, NeuronView
from annstudio.ui.pages.build.charts import LearningChart, WeightsChart
from annstudio.ui.pages.build.feature_maps import FeatureMaps
from annstudio.ui.pages.build.forecast_chart import ForecastChart
from annstudio.ui.pages.build.landscape import TERRAINS, Landscape
from annstudio.ui.pages.build.layer_map import LayerMap
from annstudio.ui.pages.build.pretrained_bar import PretrainedBar
from annstudio.ui.pages.build.settings import TrainingSettings
from annstudio.ui.pages.build.splitter import ACROSS, DOWN, Charts, Splitter
from annstudio.ui.pages.build.staging import Staging
from annstudio.ui.pages.build.training_bar import TrainingBar
from annstudio.ui.pages.page import Page
from annstudio.ui.pages.results.lesson_report import save_lesson_report
from annstudio.ui.state.document import Document
from annstudio.ui.teaching.coach_bar import CoachBar
from annstudio.ui.teaching.lesson_panel import LessonPanel
from annstudio.ui.teaching.toy_controls import ToyControls
from annstudio.ui.widgets import Box, Divider, Label, Panel, Segmented, Spare, Wrapping, column, row, stack
from annstudio.ui.widgets.layout import fill, tab_after

_VIEWS = {
    "layers": "Layers",
    "neurons": "Neurons",
    "filters": "Filters",
    "layer_map": "Layer map",
    "landscape": "Landscape",
}


class BuildPage(Page):
    def __init__(self, document: Document, parent: QWidget | None = None) -> None:
        super().__init__(document, parent)
        self.bar, self.settings, self.coach = TrainingBar(document), TrainingSettings(document), CoachBar(document)
        self.pretrained = PretrainedBar(document)
        self.canvas, self.inspector = Canvas(document), Inspector(document)
        self.palette_panel = Palette(self.canvas.view)
        self.neurons, self.filters = NeuronView(document), FeatureMaps(document)
        self.map, self.axes = MapPanel(self.neurons.watcher), AxesChooser(self.neurons.watcher)
        self.side_map = MapPanel(self.neurons.watcher)  # while the working of Follow one row has the charts' room
        self.toy_controls, self.lesson = ToyControls(document), LessonPanel(document, Staging(self))
        self.learning, self.weights = LearningChart(document, self.lesson.guide), WeightsChart(document)
        self.forecast = ForecastChart(document)
        self.switch = Segmented(_VIEWS, "View")
        self.copies = Label(style="small", tint="muted")
        self._lay_out()

        self.switch.chosen.connect(self.show_view)
        self.lesson.reader.report_wanted.connect(lambda: save_lesson_report(document, self))
        for panel in (self.map, self.side_map):
            panel.map.row_chosen.connect(self.neurons.follow_row)
        self.neurons.rows_followed.connect(self.side_map.map.mark_rows)
        self.learning.yields = self.neurons.watcher.is_hurried
        self.neurons.mode_changed.connect(self._arrange_side)
        document.opened.connect(self._begin)
        document.panels.changed.connect(self._arrange_side)
        document.selection_changed.connect(self._arrange_side)
        document.selection_changed.connect(self._bring_weights)
        if more := self.settings.form.more:
            more.button.clicked.connect(self._arrange_side)
        self._begin()

    # Plots are slow to make, so these two wait until they are wanted.
    @cached_property
    def layer_map(self) -> LayerMap:
        self._add_view(view := LayerMap(self.document))
        view.refresh()
        return view

    @cached_property
    def landscape(self) -> Landscape:
        self._add_view(view := Landscape(self.document))
        return view

    def _add_view(self, view: QWidget) -> None:
        self._stack.addWidget(view)
        tab_after(self.filters.back, view)

    def show_view(self, view: str) -> None:
        """One of the switch's, or the neurons with Follow one row ("follow"), "activations" or larger "curves".

        "forecast" is the layers, with the forecast under them. "kernel" is the filters with a map enlarged, and each
        of the `TERRAINS` is the landscape on that one.
        """
        self.view = view
        self.neurons.set_mode(view if view in ("follow", "activations") else "neurons")
        if view == "kernel":
            self.filters.enlarge()
        elif view in TERRAINS:
            self.landscape.chart.choose(view)
        view = "filters" if view == "kernel" else "landscape" if view in TERRAINS else view
        large_curves, view = view == "curves", "neurons" if view in ("follow", "activations", "curves") else view
        self._forecasting, view = view == "forecast", "layers" if view == "forecast" else view
        self.switch.set_value(view)
        self.axes.setVisible(view == "neurons")
        self._stack.setCurrentWidget(self.canvas if view == "layers" else getattr(self, view))
        if self._forecasting:
            self.charts.arrange("charts under a forecast", ACROSS, 0, 480, 190, 260)
            self._stage.arrange("forecast", DOWN, 275, 280)
        elif view == "layers":
            self.charts.arrange("charts under", ACROSS, 0, 0, 450, 450)
            self._stage.arrange("layers", DOWN, 335, 220)
        elif view != "neurons":
            alone = self.view == "kernel"  # the heatmap would show the filter a second time, unrolled into stripes
            self.charts.arrange(
                "curves alone" if alone else "charts beside filters", DOWN, 0, 0, 280, 275 * (not alone)
            )
            self._stage.arrange("filters", ACROSS, 570, 340)
        elif large_curves:
            self.charts.arrange("large curves", DOWN, 285, 0, 270, 0)
            self._stage.arrange("curves", ACROSS, 490, 420)
        else:
            self.charts.arrange("charts beside", DOWN, 340, 0, 215, 0)
            self._stage.arrange("neurons", ACROSS, 610, 300)
        self._arrange_side()

    def refresh(self) -> None:
        views = self.document.views
        if self._forecasting != (views.first == "forecast"):
            self._begin()
        self.switch.setVisible(bool(views.inside))
        for part in (self.bar, self.pretrained, self.settings, self.forecast, self.learning, self.weights):
            part.refresh()
        if "layer_map" in vars(self):
            self.layer_map.refresh()
        members = self.document.project.settings.members if self.document.project else 1
        for view, button in self.switch.buttons.items():
            button.setVisible(view in views.on_build)
        if self.switch.buttons[self.switch.value()].isHidden():
            self._begin()
        self.copies.setText(
            f"The model averages {members} copies (an ensemble). This is the first." if members > 1 else ""
        )
        self._arrange_side()
        self.lesson.guide.follow()

    def _lay_out(self) -> None:
        """From the outside in, since Qt styles all that is in a widget again each time it gets a new parent."""
        middle, self._side, self._stack = Box(), Splitter(), stack()
        whole = Splitter(middle, self._side)
        outline = column(self.bar, Divider(), self.pretrained, whole, Divider(), gap=0, grow=whole)
        self.setLayout(outline)
        self.charts = Charts(
            {"Map": self.map, "Forecast": self.forecast, "Learning": self.learning, "Weights": self.weights}
        )
        views = Box(row(self.switch, Spare(self.copies), None, self.charts.switch, gap=theme.M))
        views.setFixedHeight(30)
        controls = Box(row(self.toy_controls, self.axes, None, gap=theme.M))
        strip = Panel(column(Wrapping(views, controls, margin=(theme.M, 5), grow=0)))
        self._palette = Box(row(self.palette_panel, Divider(upright=True), gap=0))
        self._stage = self.learning.player.stage = Splitter(self._stack)
        below = row(self._palette, self._stage, gap=0, grow=self._stage)
        middle.setLayout(column(strip, Divider(), below, gap=0, grow=below))
        middle.setMinimumSize(590, 300)  # or, halfway through a change of view, its parts would widen the window

        fill(self._stack, self.canvas, self.neurons, self.filters)
        self._stage.add(self.charts)
        self._side.add(self.lesson, self.inspector, self.settings, self.side_map)
        self._side.setMinimumWidth(296)
        whole.arrange("build", ACROSS, 1000, 1)
        whole.setStretchFactor(1, 0)
        outline.addWidget(self.coach)  # last, since Tab follows the order of adding
        self.coach.show()

    def _bring_weights(self) -> None:
        if self.document.selection and self.switch.value() == "layers":
            self.charts.bring_forward(self.weights)
        else:
            self.charts.bring_forward(self.forecast if self._forecasting else self.map)

    def _begin(self) -> None:
        """Toys open on their neurons, with the settings that can be changed during training in view."""
        project = self.document.project
        if more := self.settings.form.more:
            more.set_open(bool(project and self.document.views.made_up and not project.lesson))
        self.show_view(self.document.views.first)

    def _arrange_side(self) -> None:
        """There is room for two of the lesson, the selected layer and the training settings.

        A lesson stays when the panels are put away.
        """
        project, selected, more = self.document.project, bool(self.document.selection), self.settings.form.more
        shows, mode, lesson = self.document.panels.shows, self.neurons.mode, project and project.lesson
        leads = lesson and lesson.mode != "writing" and not lesson.is_over and lesson.step.script.view == "follow"
        self.neurons.panel.set_led(bool(leads))
        self._palette.setVisible(shows("palette") and self.switch.value() == "layers")
        self.charts.setVisible(shows("charts") and self.switch.value() != "landscape" and mode == "neurons")
        self.coach.setVisible(shows("coach") and self.document.views.coached)
        self._side.setVisible(shows("settings") or bool(project and project.lesson))
        if mode == "follow" and shows("charts") and not selected and (self.height() > 560 or not lesson):
            self._side.arrange(f"follow {bool(lesson)}", DOWN, 370 * bool(lesson), 0, 260 * (not lesson), 270)
        elif project and project.lesson and not shows("settings"):
            self._side.arrange("lesson alone", DOWN, 1, 0, 0, 0)
        elif project and project.lesson:
            self._side.arrange(f"lesson {selected}", DOWN, 425, 170 * selected, 170 * (not selected), 0)
        elif more and more.is_open:
            self._side.arrange(f"settings {selected}", DOWN, 0, 260 * selected, 335, 0)
        else:
            self._side.arrange("inspector", DOWN, 0, 380, 215, 0)
