"""Follow one row: the panel that steps through one training step."""

import numpy as np
from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QTextBrowser

from annstudio.errors import StudioError
from annstudio.insight.trace import MOST_ROWS, follow
from annstudio.ui import theme
from annstudio.ui.neurons.anatomy import Neuron
from annstudio.ui.neurons.formulas import Explanation, as_html
from annstudio.ui.neurons.scene import Phase, Scene, Stop
from annstudio.ui.neurons.watcher import NetworkWatcher
from annstudio.ui.neurons.working import Working
from annstudio.ui.widgets import Button, Choice, Label, NumberField, Panel, Segmented, column, restyle, row, tip

_PHASES: dict[Phase, str] = {"forward": "Forward", "loss": "Loss", "backward": "Back", "update": "Update"}
_UNSEEN = " This row is left out to test on, so its update is shown but never made."


class FollowPanel(Panel):
    """`rows` are those of the step, and `row` the one of them whose numbers the neurons show."""

    moved = Signal(Scene)

    def __init__(self, watcher: NetworkWatcher) -> None:
        self._watcher = watcher
        self.working: Working | None = None
        self.stop: Stop | None = None
        self.row: int | None = None
        self.rows: list[int] = []
        self._place = 0  # among the stops; a clicked neuron keeps the place of its layer
        self._applied = self.led = False
        self._awaited = False  # an applied update has yet to reach the weights on show
        self.row_field = NumberField(1, whole=True)
        self.row_field.setAccessibleName("Row to follow")
        self.row_field.setToolTip(tip("Type a row's number, or click a point on the map"))
        self.row_field.setFixedWidth(76)
        self.batch = Choice({1: "By itself"}, "Rows in the step", widest=170)
        self.batch.setToolTip(tip("In a mini-batch, the rows that follow it join in, and their gradients are averaged"))
        self.phase = Segmented(_PHASES, "Part of the step")
        self.back = Button("Previous", lambda: self._go(self._place - 1), "icon", "arrow-left")
        self.next = Button("Next", self._go_on, "primary")
        self.title, self._count = Label(style="heading", wrap=True), Label(style="small", tint="muted", tabular=True)
        self.text = QTextBrowser()
        self.text.setAccessibleName("The working")
        self.text.setFont(theme.font("body"))
        self.text.setStyleSheet("border: none; padding: 0; background: transparent")
        self.text.document().setDocumentMargin(0)
        self.text.setMinimumHeight(60)

        self._top = column(row(Label("Row", tint="muted"), self.row_field, self.batch, None), row(self.phase, None))
        foot = row(self.back, self._count, None, self.next)
        parts = self._top, self.title, self.text, foot
        super().__init__(column(*parts, gap=theme.XS + 2, margin=(theme.M, theme.S), grow=self.text))
        self.row_field.edited.connect(self._choose_number)
        self.batch.edited.connect(self._choose_batch)
        self.phase.chosen.connect(self.go_to_phase)
        watcher.rebuilt.connect(self._forget)
        watcher.changed.connect(self.refresh)
        theme.changed.connect(self._show_again)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_again()

    def begin(self) -> None:
        self.row, self.rows, self._place = None, [], 0
        self.batch.set_value(1)

    def choose_row(self, row: int) -> None:
        """Another row of the mini-batch keeps that batch."""
        self.row, self.rows, self._applied = row, self.rows if row in self.rows else [], False
        self.refresh()

    def pick(self, neuron: Neuron) -> None:
        """Explains another neuron, in this part of the step if it has one there."""
        if not (self.working and self.stop):
            return
        stops = self.working.stops()
        ours = [stop for stop in stops if stop.neuron.layer == neuron.layer and stop.phase not in ("loss", "result")]
        stop = min(ours, key=lambda stop: (stop.phase != self.phase.value(), stop.neuron != neuron))
        self._go(stops.index(stop), neuron)

    def go_to_phase(self, phase: Phase) -> None:
        """Or, until the network is ready, opens there."""
        self.phase.set_value(phase)
        self.stop = None
        if self.working:
            self._go(next(n for n, stop in enumerate(self.working.stops()) if _part(stop) == phase))

    def set_flat(self, flat: bool) -> None:
        """Puts its controls on one line."""
        self._top.setDirection(QBoxLayout.Direction.LeftToRight if flat else QBoxLayout.Direction.TopToBottom)

    def set_led(self, led: bool) -> None:
        """While a lesson leads, its Next is the only one, and calls `go_on_in_phase`."""
        if led != self.led:
            self.led = led
            self._show_again()

    def go_on_in_phase(self) -> bool:
        """False at the end of this part of the step."""
        stops = self.working.stops()[self._place :][:2] if self.working and self.led and self.isVisible() else []
        if goes := len(stops) == 2 and _part(stops[0]) == _part(stops[1]):
            self._go(self._place + 1)
        return goes

    def refresh(self) -> None:
        watcher, probe = self._watcher, self._watcher.probe
        if not (self.isVisible() and probe and watcher.current):
            return
        if self._applied and self.working:  # its working stays on show, until the weights change in some other way
            states = self.working.trace.before, self.working.trace.after
            if any(np.array_equal(probe.weights, state.weights[0]) for state in states[not self._awaited :]):
                self._awaited = self._awaited and not np.array_equal(probe.weights, states[1].weights[0])
                return
        rows, training = probe.dataset.preprocessing.rows, np.sort(probe.dataset.split.training[0])
        self.row = int(rows[min(rows.searchsorted(training[0] if self.row is None else self.row), len(rows) - 1)])
        self.row_field.set_value(int(probe.project.data.row_numbers(self.row)))
        self._offer_batches(len(training))
        if len(self.rows) != self.batch.value() or self.row not in self.rows or not np.isin(self.rows, rows).all():
            others = np.roll(training, -training.searchsorted(self.row, "right"))
            self.rows = [self.row, *others[: self.batch.value() - 1].tolist()]
        self._applied = False
        try:
            trace = follow(probe.objective, probe.project.settings, watcher.state, *self.rows)
            self.working = Working.of(probe, trace, self.row)
        except StudioError as error:
            self.working = None
            self._show(Explanation("This row cannot be followed", str(error), []))
            self.moved.emit(Scene(probe))
        for control in (self.phase, self.back, self.next):
            control.setEnabled(self.working is not None)
        if self.working and self.stop:
            stops, neuron = self.working.stops(), self.stop.neuron
            place = min(self._place, len(stops) - 1)
            same = neuron.layer == stops[place].neuron.layer and neuron.number < probe.groups[neuron.layer].count
            self._go(place, neuron if same else None)
        else:
            self.go_to_phase(self.phase.value())

    @property
    def _learns(self) -> bool:
        return bool(self.working and np.isin(self.rows, self.working.probe.dataset.split.training[0]).all())

    def _offer_batches(self, rows: int) -> None:
        chosen = self.batch.value()
        sizes = sorted({min(rows, 2**power) for power in range(MOST_ROWS.bit_length())})
        self.batch.set_choices({size: f"Batch of {size}" if size > 1 else "By itself" for size in sizes})
        self.batch.set_value(chosen if chosen in sizes else 1)

    def _choose_number(self, number: int) -> None:
        if probe := self._watcher.probe:
            self.choose_row(probe.project.data.row_numbered(number))

    def _choose_batch(self) -> None:
        self._applied = False
        self.refresh()

    def _forget(self) -> None:
        """Its numbers would not fit the new network's neurons."""
        self.working = None

    def _go_on(self) -> None:
        """To the next stop; from the last one, makes the update; and then to the next row."""
        if not (self.working and self.stop):
            return
        if self.stop.phase != "result":
            self._go(self._place + 1)
        elif self._learns and not self._applied:
            self._applied = self._awaited = True
            self._watcher.rewrite(self.working.trace.apply)
            self._show_again()
        else:
            training = np.sort(self.working.probe.dataset.split.training[0])
            following = training[training.searchsorted(self.rows[-1], "right") % len(training)]
            self.rows, self.stop = [], None
            self.phase.set_value("forward")
            self.choose_row(int(following))

    def _show_again(self) -> None:
        if self.stop:
            self._go(self._place, self.stop.neuron)

    def _go(self, place: int, neuron: Neuron | None = None) -> None:
        if not self.working:
            return
        stops = self.working.stops()
        self._place = place
        self.stop = stop = Stop(stops[place].phase, neuron or stops[place].neuron)
        self.phase.set_value(_part(stop))
        self.back.setEnabled(place > 0)
        self._count.setText("Applied" if self._applied else f"{place + 1} of {len(stops)}")
        another = "Next row" if len(self.rows) == 1 else "Next batch"
        applies = stop.phase == "result" and self._learns and not self._applied
        self.next.set_face("Apply update" if applies else another if stop.phase == "result" else "Next")
        self.next.setVisible(applies or not self.led)
        restyle(self.next, "kind", "plain" if self.led else "primary")
        explanation = self.working.explain(stop)
        if _part(stop) == "update" and not self._learns:
            explanation = explanation._replace(sentence=explanation.sentence + _UNSEEN)
        self._show(explanation)
        self.moved.emit(self.working.scene(stop))

    def _show(self, explanation: Explanation) -> None:
        self.title.setText(explanation.title)
        self.text.setHtml(as_html(explanation, self.size() - QSize(theme.XL, 0)))


def _part(stop: Stop) -> Phase:
    return "update" if stop.phase == "result" else stop.phase
