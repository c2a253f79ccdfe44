import shutil

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPointF, QRectF, Qt

from annstudio.data.reading import read
from annstudio.data.table import Table
from annstudio.data.toys import FEATURES
from annstudio.engine.evaluator import traced
from annstudio.network.blocks import grouped, reblocked, unrolled
from annstudio.network.layers import Add, Concatenate, Dense, Embedding, Output, SelectColumns
from annstudio.network.network import INPUT, OUTPUT, Network
from annstudio.network.templates import TEMPLATES, plain
from annstudio.project import edits
from annstudio.project.storage.files import open_project
from annstudio.project.teaching import toys
from annstudio.project.teaching.lessons import LESSONS, lesson_project
from annstudio.shipped import SAMPLES
from annstudio.ui import theme
from annstudio.ui.neurons.anatomy import Neuron, Weight
from annstudio.ui.neurons.brush import ERASER
from annstudio.ui.neurons.reshaping import hidden_layers, resize_layer
from annstudio.ui.neurons.surface import Surface
from annstudio.ui.pages.data.against_target import AgainstTarget
from annstudio.ui.storage import recovery
from annstudio.ui.widgets import Button
from annstudio.workflow import Experiment
from tests.ui.clipping import clipped
from tests.ui.gestures import LEFT, pick, press, settle

Key = Qt.Key
HIDDEN = 2


class Bench:
    """The Build page's neuron view, and a hand to work it with."""

    def __init__(self, qtbot, window):
        self.qtbot, self.document, self.page = qtbot, window.document, window.page("build")
        self.view, self.map = self.page.neurons, self.page.map.map
        self.diagram = self.view.diagram

    @property
    def probe(self):
        return self.view.watcher.probe

    def open(self, project, network=None, **settings):
        project = edits.with_settings(project, project.settings.updated(**{"epochs": 5, **settings}))
        self.document.open(edits.with_network(project, network or plain([3], "tanh")))
        self.document.go("build")
        for _ in range(3):  # the strip above wraps, and then the page is laid out again
            settle(self.qtbot)
        if not project.toy:
            self.click(self.page.switch.buttons["neurons"])

    def click(self, widget, at=None):
        self.qtbot.mouseClick(widget, LEFT, pos=at.toPoint() if at else widget.rect().center())
        settle(self.qtbot)

    def point(self, widget, at):
        self.qtbot.mouseMove(widget, (at + QPointF(1, 0)).toPoint())
        self.qtbot.mouseMove(widget, at.toPoint())

    def type(self, text):
        self.qtbot.keyClicks(self.diagram.editor.field, text)
        self.qtbot.keyClick(self.diagram.editor.field, Key.Key_Return)
        settle(self.qtbot)

    @property
    def bias(self):
        return self.probe.matrices[HIDDEN][2, -1]

    def step_to_the_result(self):
        """Gives the working of each stop on the way."""
        panel, seen = self.view.panel, {}
        while panel.stop.phase != "result":
            self.qtbot.mouseClick(panel.next, LEFT)
            seen[panel.stop] = panel.working.explain(panel.stop).lines
        return seen

    def type_bias(self, text):
        self.click(self.diagram, self.diagram.lanes.box(Neuron(HIDDEN, 2)).center())
        self.type(text)


@pytest.fixture
def bench(qtbot, window):
    return Bench(qtbot, window)


def test_a_weight_typed_before_training_is_where_training_starts(bench):
    bench.open(toys.toy_project("circle"))
    expected = bench.probe.matrices[HIDDEN].copy()
    link = bench.diagram.wiring.line(Weight(Neuron(HIDDEN, 0), 0)).pointAt(0.7)
    bench.point(bench.diagram, link)
    assert "From x1\nTo Dense 1, neuron 1" in bench.diagram.read_out
    bench.click(bench.diagram, link)
    bench.type("-2.5")
    bench.click(bench.diagram, bench.diagram.lanes.box(Neuron(HIDDEN, 2)).center())
    bench.type("0.75")
    expected[0, 0], expected[2, -1] = -2.5, 0.75
    training = Experiment(bench.document.project).training
    np.testing.assert_array_equal(training.objective.graph.matrices(training.state.weights[0])[HIDDEN], expected)
    np.testing.assert_array_equal(bench.probe.matrices[HIDDEN], expected)


@pytest.mark.parametrize("opened", [False, True])
def test_a_weight_typed_before_training_is_undone_redone_and_reset(qtbot, window, bench, opened):
    bench.open(toys.toy_project("circle"))
    if opened:  # a run that is paused before its first step
        for _ in range(2):
            qtbot.mouseClick(bench.page.bar.train, LEFT)
        settle(qtbot)
        assert (bench.document.trainer.state, bench.document.trainer.latest.epoch) == ("paused", 0)
    random = bench.bias
    bench.type_bias("0.75")
    biases = [bench.bias]
    for key in (Key.Key_Z, Key.Key_Y):
        qtbot.keyClick(window, key, Qt.KeyboardModifier.ControlModifier)
        biases.append(bench.bias)
    for button in (bench.page.bar.train, bench.page.bar.reset, bench.page.bar.reset):
        bench.click(button)
        biases.append(bench.bias)
    assert biases[:3] + biases[4:] == [0.75, random, 0.75, 0.75, random]
    assert biases[3] not in (0.75, random)


def test_the_card_stays_open_while_a_weight_is_stepped(qtbot, bench):
    bench.open(toys.toy_project("circle"))
    bench.type_bias("1")
    bench.click(bench.diagram, bench.diagram.lanes.box(Neuron(HIDDEN, 2)).center())
    for _ in range(2):
        qtbot.keyClick(bench.diagram.editor.field, Key.Key_Up)
    assert (bench.diagram.editor.isVisible(), bench.bias) == (True, 3)


@pytest.mark.parametrize("before", [None, "step", "train"])
@pytest.mark.parametrize("change", ["type", "apply"])
def test_weights_changed_by_hand_are_autosaved_saved_and_reopened(
    qtbot, window, bench, person, tmp_path, before, change
):
    def autosave():
        window.recovery.save_now()
        settle(qtbot)

    bench.open(toys.toy_project("circle"))
    if before:
        bench.click(getattr(bench.page.bar, before))
    autosave()
    unchanged = bench.probe.weights.copy()
    if change == "type":
        bench.type_bias("0.75")
    else:
        bench.click(bench.view.follow)
        bench.step_to_the_result()
        bench.click(bench.view.panel.next)
    changed = bench.probe.weights.copy()
    assert (changed != unchanged).any()
    autosave()
    (kept,) = recovery.home().glob("*/work.annproj")
    shutil.copy(kept, tmp_path / "autosaved.annproj")
    person.file = tmp_path / "saved.annproj"
    qtbot.keyClick(window, Key.Key_S, Qt.KeyboardModifier.ControlModifier)
    settle(qtbot)
    for name in ("saved", "autosaved"):
        window.files.open(tmp_path / f"{name}.annproj")
        settle(qtbot)
        assert bench.document.name == name
        np.testing.assert_array_equal(bench.probe.weights, changed)
    bench.click(bench.page.bar.train)
    assert bench.document.run.finished


def test_a_weight_still_being_typed_into_a_finished_run_is_saved(qtbot, window, bench, person, tmp_path):
    bench.open(toys.toy_project("circle"))
    bench.click(bench.page.bar.train)
    bench.click(bench.diagram, bench.diagram.lanes.box(Neuron(HIDDEN, 2)).center())
    qtbot.keyClicks(bench.diagram.editor.field, "0.75")
    person.file = tmp_path / "saved.annproj"
    qtbot.keyClick(bench.diagram.editor.field, Key.Key_S, Qt.KeyboardModifier.ControlModifier)
    settle(qtbot)
    (run,) = open_project(person.file).runs
    assert run.model.graph.matrices(run.model.weights[0])[HIDDEN][2, -1] == 0.75


def test_a_bias_typed_by_keyboard_kills_a_neuron_of_a_finished_run(qtbot, bench):
    bench.open(toys.toy_project("circle"), plain([3], "relu"))
    bench.click(bench.page.bar.train)
    before = bench.probe.weights.copy()
    for key in (Key.Key_Right, Key.Key_Right, Key.Key_Down, Key.Key_Return):
        qtbot.keyClick(bench.diagram, key)
    bench.type("-50")
    assert [bench.probe.ailment(Neuron(HIDDEN, number)) for number in range(3)] == ["", "dead", ""]
    bench.click(bench.page.bar.stop)
    after = bench.document.model.weights[0]
    assert after[after != before].tolist() == [-50]


def test_plus_and_minus_reshape_the_network_and_undo(bench):
    def sizes():
        return [len(lane.boxes) for lane in bench.diagram.lanes.lanes.values()]

    bench.open(toys.toy_project("xor"))
    bench.click(bench.diagram, bench.diagram.lanes.lanes[HIDDEN].stepper(1).center())
    bench.click(bench.view.more)
    bench.click(bench.diagram, bench.diagram.lanes.lanes[HIDDEN].stepper(-1).center())
    assert sizes() == [2, 3, 4, 1]
    bench.click(bench.view.fewer)
    bench.click(bench.view.fewer)
    assert (sizes(), bench.view.fewer.isEnabled()) == ([2, 1], False)
    bench.document.history.setIndex(0)
    settle(bench.qtbot)
    assert sizes() == [2, 3, 1]


def test_a_repeated_residual_block_is_widened_as_one_and_loses_a_round_at_a_time(bench):
    network = grouped(Network.chain(Dense(2), Dense(2), Add()).linked(HIDDEN, 4), [3, 4])
    bench.open(toys.toy_project("circle"), unrolled(reblocked(network, network.blocks[0], repeats=3)))
    resize_layer(bench.document, 3, 1)
    bench.click(bench.view.fewer)
    assert [layer.neurons for layer in hidden_layers(bench.document.project.network).values()] == [3, 3, 3]
    assert bench.probe


def test_labels_too_wide_for_their_bands_take_turns_under_the_map(bench, tmp_path):
    jobs = ["worker", "technical", "office", "services", "management", "sales"]
    frame = pd.DataFrame({"job": jobs * 10, "pay": np.arange(60.0) % 6 + np.arange(60) % 7})
    frame.to_csv(tmp_path / "pay.csv", index=False)
    bench.open(edits.new_project(read(tmp_path / "pay.csv"), ["pay"]))
    narrow, wide = (Surface(bench.probe, QRectF(0, 0, width, 300), False, True) for width in (300, 900))
    assert (narrow.lines, wide.lines) == (2, 1)
    assert narrow.frame.bottom() < wide.frame.bottom()


def test_vanishing_gradients_read_as_fitted_only_when_the_answers_are_right(bench):
    bench.open(gate := toys.toy_project("or"), Network.chain(first=gate.network.input))
    for bias, fitted in ((-20, True), (-60, False)):  # OR, then AND
        bench.probe.look(np.array([40, 40, bias], np.float32), closely=True)
        assert bench.probe.fitted == fitted


@pytest.mark.parametrize("batch", [1, 4])
def test_the_update_displayed_is_the_update_made(qtbot, bench, batch):
    bench.open(toys.toy_project("circle"), optimizer="adam")
    bench.click(bench.page.bar.step)
    panel, plane = bench.view.panel, bench.probe.plane
    bench.click(
        bench.map, QPointF(*bench.map.surface.pixels()[np.where(plane.left_out, 0, plane.places[:, 0]).argmax()])
    )
    assert (panel.isVisible(), panel.row in plane.rows[~plane.left_out]) == (True, True)
    for _ in range(batch // 2):
        qtbot.keyClick(panel.batch, Key.Key_Down)
    rows, before, seen = panel.rows, bench.probe.weights.copy(), bench.step_to_the_result()
    displayed = {
        stop.neuron: [line.result.value for line in lines if line.formula[0] in "wb"]
        for stop, lines in seen.items()
        if stop.phase == "update"
    }
    losses, shown = [line.result.value for line in seen[panel.stop][:2]], panel.text.toPlainText()
    assert (len(rows), panel.next.text()) == (batch, "Apply update")
    bench.click(panel.next)
    training = bench.document.trainer.experiment.training
    made = training.objective.graph.matrices(training.state.weights[0])
    assert displayed == {Neuron(id, n): row.tolist() for id, rows in made.items() for n, row in enumerate(rows)}
    assert (bench.probe.weights != before).all()
    objective = bench.probe.objective
    for weights, loss in zip((before, bench.probe.weights), losses, strict=True):
        outputs = traced(objective.graph, weights[None], objective.inputs, rows).output
        assert objective.loss.per_row(outputs, objective.wanted(np.array([rows]))).mean() == pytest.approx(loss, 1e-4)
    assert panel.text.toPlainText().split() == shown.split()
    bench.click(panel.next)
    assert (panel.stop.phase, set(panel.rows) & set(rows)) == ("forward", set())


def test_a_validation_row_is_followed_but_never_learned(bench):
    bench.open(toys.toy_project("circle"))
    bench.view.follow_row(int(bench.probe.dataset.split.validation[0][0]))
    before = bench.probe.weights.copy()
    bench.step_to_the_result()
    assert "never made" in bench.view.panel.text.toPlainText()
    bench.click(bench.view.panel.next)
    assert (bench.probe.weights == before).all() and bench.document.trainer.untrained


def test_a_toys_map_is_the_models_answer_with_optional_inputs_worked_out(bench):
    project = toys.with_feature(toys.with_feature(toys.toy_project("xor"), "x1·x2", True), "x1", False)
    bench.open(project, epochs=20)
    bench.click(bench.page.bar.train)
    plane = bench.probe.plane
    places = (np.arange(plane.shape[0]) + 0.5) / plane.shape[0]
    x1, x2 = (cells.ravel() for cells in np.meshgrid(plane.across.values(places), plane.up.values(places[::-1])))
    answers = bench.document.model.predict(pd.DataFrame({"x2": x2, "x1·x2": FEATURES["x1·x2"](x1, x2)}))
    np.testing.assert_allclose(bench.probe.responses(OUTPUT).ravel(), answers["probability 1"], atol=1e-4)
    for bench.map.discrete in (False, True):
        picture = bench.map.grab().toImage()
        colors = [picture.pixelColor(bench.map.surface.pixel(0.98, up).toPoint()) for up in (0.9, 0.1)]
        assert [color.blue() > color.red() for color in colors] == [False, True]


@pytest.mark.parametrize("kinds", ["ab", "abc"])
def test_a_class_has_one_colour_on_the_map_and_on_the_data_page(qtbot, window, bench, kinds):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)), columns=["x", "y"])
    frame["kind"] = pd.Categorical(list(kinds) * (60 // len(kinds)))
    bench.open(edits.new_project(Table(frame, "Kinds"), ["kind"]))
    on_map = dict(zip(kinds, bench.map.surface.colors, strict=True))
    bench.document.go("data")
    settle(qtbot)
    key = window.findChild(AgainstTarget).key
    assert {name: theme.color(tint) for name, tint in key.entries} == on_map


def test_a_stroke_paints_points_and_the_eraser_takes_them_away(qtbot, bench):
    def stroke(tool):
        bench.click(bench.page.map.tools[tool])
        places = [bench.map.surface.pixel(across, 0.92).toPoint() for across in np.linspace(0.1, 0.3, 6)]
        qtbot.mousePress(bench.map, LEFT, pos=places[0])
        for place in places:
            qtbot.mouseMove(bench.map, place)
        qtbot.mouseRelease(bench.map, LEFT, pos=places[-1])
        settle(bench.qtbot)
        return bench.document.project.data.frame.query("label == 2")

    bench.open(toys.toy_project("painted"))
    painted = stroke(2)
    assert (len(painted), bench.document.history.count(), bench.probe.groups[OUTPUT].count) == (6, 1, 3)
    np.testing.assert_allclose(painted[["x1", "x2"]].iloc[0], (-4.8, 5.04), atol=0.1)
    assert stroke(ERASER).empty


def test_a_wide_branching_network_on_a_table(qtbot, bench, document):
    bench.open(document.project, TEMPLATES["skip_connections"].network(), members=3)
    assert bench.page.copies.text() == "The model averages 3 copies (an ensemble). This is the first."
    lane = bench.diagram.lanes.lanes[HIDDEN]
    bench.click(bench.diagram, lane.more.center())
    assert bench.diagram.lanes.lanes[HIDDEN].first == len(lane.boxes) < 64
    qtbot.keyClicks(bench.page.axes.across, "bill_l")
    qtbot.keyClicks(bench.page.axes.up, "isl")
    bench.view.watcher.hold_others(True)
    names, inputs = bench.probe.encoder.names, bench.probe.responses(INPUT)
    varying = {name.split(" = ")[0] for name, cells in zip(names, inputs, strict=True) if np.ptp(cells)}
    assert varying == {"bill_length_mm", "island"}
    bench.point(bench.diagram, bench.diagram.lanes.box(Neuron(INPUT, 0)).center())
    assert bench.page.map.title.text() == "bill_length_mm"


@pytest.mark.parametrize("target", ["size", "kind"])
@pytest.mark.parametrize("inputs", [["day"], ["shop"], ["day", "shop"], ["same", "gaps"]])
def test_any_table_can_be_seen_and_followed(bench, inputs, target):
    rows = np.arange(40)
    frame = pd.DataFrame(
        {
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rows, "D"),
            "shop": pd.Categorical(np.array(["<b>a", "b", None])[rows % 3]),
            "same": 1.0,
            "gaps": np.where(rows % 4, rows / 7, np.nan),
            "size": rows * 1.5,
            "kind": pd.Categorical(np.array(["x", "y", "z"])[rows // 14]),
        }
    )
    project = edits.new_project(Table(frame[[*inputs, target]]), [target])
    bench.open(edits.with_role(project, inputs, "input"))
    bench.point(bench.map, bench.map.surface.pixel(0.02, 0.98))
    assert f"{inputs[0]}: " in bench.map.read_out
    bench.page.grab()
    bench.click(bench.view.follow)
    assert bench.view.panel.title.text() == "The row goes in"


def test_a_network_that_cannot_run_says_why(bench):
    network = plain([3])
    bench.open(toys.toy_project("xor"), network.unlinked(network.links[-1]))
    assert bench.view.empty.isVisible()
    assert "Nothing leads into it" in bench.view.empty.text.text()


def test_pictures_offer_their_filters_in_place_of_neurons(qtbot, window, bench):
    window.files.open(SAMPLES / "digits.zip")
    settle(qtbot)
    window.document.go("build")
    offered = [view for view, button in bench.page.switch.buttons.items() if button.isVisible()]
    assert offered == ["layers", "filters", "layer_map"]
    bench.click(bench.page.switch.buttons["filters"])
    assert (bench.page.filters.isVisible(), window.width()) == (True, 1280)


def test_a_row_followed_through_an_earlier_network_is_not_shown_on_this_one(bench):
    bench.open(toys.toy_project("circle"), plain([2], "tanh"))
    bench.click(bench.view.follow)
    bench.open(toys.toy_project("circle"), plain([4], "tanh"))
    bench.qtbot.mouseClick(bench.view.more, LEFT)
    bench.view.set_mode("follow")  # before the worker has caught up with the edit
    bench.view.panel.go_to_phase("loss")
    bench.qtbot.mouseClick(bench.view.panel.next, LEFT)
    assert not bench.diagram.grab().isNull()
    settle(bench.qtbot)
    assert bench.view.panel.working.probe is bench.probe


def test_a_small_networks_weights_are_written_on_its_links_and_scaling_is_a_click_away(bench):
    bench.open(toys.toy_project("circle"), plain([2], "tanh"))
    labels = bench.diagram.wiring.labels(None, False)
    assert len(labels) == 6
    for link, box in labels:
        assert bench.diagram.wiring.weight_at(box.center()) == link.weight
        (layer, neuron), source = link.weight
        assert bench.probe.weights[link.place] == bench.probe.matrices[layer][neuron, source]
    bench.click(bench.diagram, bench.diagram.lanes.lanes[INPUT].switch.center())
    assert bench.probe.responses(INPUT).max() == pytest.approx(6, abs=0.1)


@pytest.mark.parametrize("target", ["body_mass_g", "sex"])
def test_the_textbook_preset_on_large_unscaled_numbers_brings_the_offer_to_scale_them(qtbot, bench, document, target):
    bench.open(edits.with_targets(document.project, [target]), plain([8]), epochs=30)
    bench.click(bench.diagram, bench.diagram.lanes.lanes[INPUT].switch.center())
    bench.click(bench.page.settings.textbook)
    assert (document.project.settings.members, document.project.settings.optimizer) == (1, "sgd")
    bench.click(bench.page.bar.train)
    qtbot.waitUntil(lambda: any(b.text() == "Scale the numbers" for b in bench.page.coach.findChildren(Button)))
    press(qtbot, bench.page.coach, "Scale the numbers")
    assert document.project.design.scaled


def test_every_wire_of_a_wide_branching_network_is_drawn(bench, document):
    network = Network.chain(SelectColumns(), Dense(64), Dense(64), Concatenate(), Dense(8))
    network = network.added(SelectColumns("categories")).added(Embedding(3)).linked(INPUT, 7).linked(7, 8)
    network = network.linked(8, 5).linked(INPUT, 5)
    bench.open(document.project, network)
    lanes, wiring = bench.diagram.lanes, bench.diagram.wiring
    lines = [*wiring.passes, *(link.line for own in wiring.links.values() for link in own)]
    drawn = {tuple(lanes.lane_at(end).group.id for end in (line.p1(), line.p2())) for line in lines}
    assert drawn | {(wire.skip.source.id, wire.skip.group.id) for wire in wiring.wires} == set(network.links)
    assert {int(np.searchsorted([64, 70], number, "right")) for number in lanes.lanes[5].boxes} == {0, 1, 2}
    for link in wiring.links[8]:  # a label reaches only the numbers that stand for its own column
        column = bench.probe.encoder.owners[bench.probe.groups[7].passes[0][link.start.number]]
        assert column == ("island", "sex")[link.weight.neuron.number // 3]
    bench.point(bench.diagram, wiring.wires[-1].track.center())
    assert "From Input straight to Concatenate 1" in bench.diagram.read_out


def test_a_few_far_targets_do_not_leave_the_map_in_one_colour(bench):
    frame = pd.DataFrame(np.random.default_rng(0).uniform(size=(200, 2)), columns=["a", "b"])
    bench.open(edits.new_project(Table(frame.assign(price=frame.a + 20 * (frame.index < 2))), ["price"]))
    assert np.diff(bench.probe.plane.answers.places([0.1, 0.9])) > 0.5


def test_typed_weights_are_tried_on_another_gate(bench):
    bench.open(toys.toy_project("or"))
    bench.type_bias("0.75")
    pick(bench.qtbot, bench.page.toy_controls.toy, "AND gate")
    settle(bench.qtbot)
    assert (bench.probe.project.toy.name, bench.bias) == ("and", 0.75)


def test_the_map_opens_on_the_telling_columns_and_the_others_follow(bench):
    rng = np.random.default_rng(0)
    a, b, *noise = rng.normal(size=(8, 600))
    frame = pd.DataFrame({f"noise {n}": own for n, own in enumerate(noise)}).assign(a=a, b=b, kind=a * b > 0)
    bench.open(edits.new_project(Table(frame.assign(echo=3 * a + 4 * noise[0])), ["kind"]))
    plane, names = bench.probe.plane, bench.probe.encoder.names
    assert {plane.across.name, plane.up.name} == {"a", "b"}
    inputs = bench.probe.responses(INPUT).reshape(len(names), -1)
    assert np.corrcoef(inputs[names.index("a")], inputs[names.index("echo")])[0, 1] > 0.95


def test_a_perceptrons_boundary_is_straight_to_the_pixel(bench):
    bench.open(toys.toy_project("or"), Network.chain(last=Output("sign")))
    bench.map.validation = False
    for source, weight in ((0, 0.13), (1, 1), (-1, 0.01)):
        bench.view.watcher.type_weight(Weight(Neuron(OUTPUT, 0), source), weight)
    picture, frame = bench.map.grab().toImage(), bench.map.surface.frame.toRect()
    xs, ys = range(frame.left() + 5, frame.right() - 5), range(frame.center().y() - 25, frame.center().y() + 25)
    blues = np.array([[picture.pixelColor(x, y).blue() for y in ys] for x in xs])
    edge = (blues - blues[0, -1]).sum(1) / (blues[0, 0] - blues[0, -1])
    assert np.ptp(edge) > 20 and np.abs(edge - np.polyval(np.polyfit(xs, edge, 1), xs)).max() < 0.6


def test_with_one_input_the_fitted_sigmoid_is_drawn_over_the_data(bench):
    bench.open(toys.with_feature(toys.toy_project("gaussian", 0.5, rows=80), "x2", False), plain([]), epochs=60)
    bench.click(bench.page.bar.train)
    plane, picture = bench.probe.plane, bench.map.grab().toImage()
    np.testing.assert_allclose(plane.up.values(plane.places[:, 1]), plane.truth[plane.rows], atol=1e-9)
    for x1, chance in zip(
        (-1, 1), bench.document.model.predict(pd.DataFrame({"x1": [-1, 1]}))["probability 1"], strict=True
    ):
        color = picture.pixelColor(bench.map.surface.pixel(plane.across.places(x1), plane.up.places(chance)).toPoint())
        assert color.blue() - color.red() > 100


def test_the_activations_are_compared_and_chosen(window, bench):
    bench.open(toys.toy_project("circle"))
    bench.click(bench.view.compare)
    bench.click(bench.view.plot, bench.view.plot.line_of("sign").center())
    assert (bench.document.project.network[HIDDEN].layer.activation, bench.view.plot.used) == ("sign", {"sign"})
    numbers = {name: np.array(cells) for name, cells in bench.view.plot.picture().numbers()}
    np.testing.assert_allclose(numbers["tanh, derivative"], np.cosh(numbers["z"]) ** -2)


def test_the_working_of_a_batch_fits_a_small_screen(qtbot, window, bench):
    bench.open(toys.toy_project("circle"))
    bench.click(bench.view.follow)
    qtbot.keyClick(bench.view.panel.batch, Key.Key_End)
    assert len(bench.view.panel.rows) == 32 and not clipped(window)


def test_a_lesson_that_follows_a_row_has_one_next_button_and_goes_on_after_the_update(qtbot, bench):
    name = next(name for name in LESSONS if "backpropagation" in name)
    place = [step.script.phase for step in lesson_project(name).lesson.steps].index("update")
    bench.document.open(lesson_project(name, place))
    bench.document.go("build")
    settle(qtbot)
    panel, reader = bench.view.panel, bench.page.lesson.reader
    while panel.stop.phase != "result":
        assert not panel.next.isVisible()
        bench.click(reader.next)
    bench.click(panel.next)
    assert (bench.document.trainer.untrained, bench.document.project.lesson.place) == (False, place)
    bench.click(reader.next)
    assert (bench.document.project.lesson.place, reader.go.isEnabled()) == (place + 1, True)
