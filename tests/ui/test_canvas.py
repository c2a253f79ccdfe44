import random
from itertools import combinations
from xml.etree import ElementTree

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QImage, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractItemView, QApplication, QHeaderView

from annstudio.engine.shapes import Features
from annstudio.network.layers import PALETTE, Add, BatchNorm, Convolution, Dense, Dropout, Ends, LayerNorm
from annstudio.network.network import INPUT, OUTPUT, Network
from annstudio.network.templates import TEMPLATES, plain
from annstudio.project import edits
from annstudio.shipped import SAMPLES
from annstudio.tasks.classes import head_for
from annstudio.ui.canvas import Canvas, Inspector, Palette, network_picture
from annstudio.ui.canvas.arrangement import HEIGHT, WIDTH, arranged
from annstudio.ui.widgets import Button, Card
from tests.ui.gestures import LEFT, settle

Key = Qt.Key
PLAIN, SHIFT, CONTROL = (Qt.KeyboardModifier[f"{name}Modifier"] for name in ("No", "Shift", "Control"))
FIRST, SECOND = 2, 3


class Hand:
    """Works the Build page of a window with the mouse and the keyboard. Points are in the window."""

    def __init__(self, window):
        QApplication.processEvents()
        self.window, self.document = window, window.document
        self.canvas, self.palette, self.inspector = (window.findChild(kind) for kind in (Canvas, Palette, Inspector))
        self.view, self.scene = self.canvas.view, self.canvas.view.drawing

    @property
    def network(self):
        return self.document.project.network

    @property
    def names(self):
        return [node.name for node, _ in self.network.in_order()]

    def at(self, point):
        return self.view.mapTo(self.window, self.view.mapFromScene(point))

    def card(self, id):
        return self.canvas.mapTo(
            self.window, self.canvas.view.mapFromScene(self.canvas.view.drawing.cards[id].box.center())
        )

    def port(self, id, outgoing=True):
        return self.at(self.scene.port(id, outgoing))

    def wire(self, *link):
        self.view.glide.settle()
        return self.at(self.scene.wires[link].middle)

    def entry(self, kind):
        entries = self.palette.list
        entries.scrollToItem(entries.entries[kind])
        return entries.viewport().mapTo(self.window, entries.visualItemRect(entries.entries[kind]).center())

    def empty(self):
        return self.card(FIRST) + QPoint(0, 105)

    def click(self, point, modifier=PLAIN):
        QTest.mouseClick(self.window.windowHandle(), LEFT, modifier, point)

    def double_click(self, point):
        QTest.mouseDClick(self.window.windowHandle(), LEFT, PLAIN, point)

    def hold(self, start, end, button=LEFT):
        QTest.mousePress(self.window.windowHandle(), button, PLAIN, start)
        for point in ((start + end) / 2, end):
            QTest.mouseMove(self.window.windowHandle(), point)

    def release(self, point, button=LEFT):
        QTest.mouseRelease(self.window.windowHandle(), button, PLAIN, point)

    def drag(self, start, end, button=LEFT):
        self.hold(start, end, button)
        self.release(end, button)

    def press(self, *keys, modifier=PLAIN):
        for key in keys:
            QTest.keyClick(self.window.focusWidget(), key, modifier)

    def type(self, text):
        QTest.keyClicks(self.window.focusWidget(), text)
        self.press(Key.Key_Return)

    def pick(self, words):
        menu = QApplication.activePopupWidget()
        action = next(action for action in menu.actions() if action.text() == words)
        QTest.mouseClick(menu, LEFT, PLAIN, menu.actionGeometry(action).center())
        self.window.activateWindow()
        QApplication.processEvents()


@pytest.fixture
def hand(window, document):
    document.open(edits.with_network(document.project, plain([8, 4])))
    document.go("build")
    hand = Hand(window)
    hand.view.setFocus()
    yield hand
    QApplication.clipboard().clear()


def test_from_a_file_through_a_palette_drag_to_a_reopened_model(qtbot, window, person, tmp_path):
    person.file = penguins = SAMPLES / "penguins.csv"
    qtbot.mouseClick(window.welcome.open, LEFT)
    settle(qtbot)
    qtbot.mouseClick(window.rail.buttons["build"], LEFT)
    hand, document = Hand(window), window.document
    last, new = hand.network.sources(OUTPUT)[0], hand.network.next_id
    hand.drag(hand.entry(Dense), hand.wire(last, OUTPUT))
    neurons = hand.inspector.sheet.form.editors["neurons"]
    neurons.setFocus()
    neurons.selectAll()
    hand.type("12")
    hand.press(Key.Key_F5)
    settle(qtbot)
    assert document.model.graph.matrices(document.model.weights[0])[new].shape[0] == 12
    assert document.model.scores["accuracy"] >= 0.97
    shown = {id for id, card in hand.scene.cards.items() if card.thumbnail.isVisible()}
    assert shown == {id for id, count in document.analysis.weights.items() if count}

    answers, network = document.model.predict(penguins), hand.network
    person.file = tmp_path / "birds.annproj"
    qtbot.keyClick(window, Key.Key_S, CONTROL)
    settle(qtbot)
    qtbot.keyClick(window, Key.Key_W, CONTROL)
    window.files.open(person.file)
    settle(qtbot)
    assert hand.network == network
    assert document.model.predict(penguins).equals(answers)


def test_a_drop_is_previewed_and_lands_in_the_wire_and_deleting_closes_the_gap(hand):
    before, point = hand.network, hand.wire(FIRST, SECOND) + QPoint(0, 20)
    hand.hold(hand.entry(Dropout), point)
    assert (hand.view.gesture.hint, hand.network) == ("Insert between Dense 1 and Dense 2", before)
    carried = hand.window.findChildren(Card, options=Qt.FindChildOption.FindDirectChildrenOnly)
    assert [card.height() < 50 for card in carried] == [True]
    hand.release(point)
    assert hand.names == ["Input", "Dense 1", "Dropout 1", "Dense 2", "Output"]
    hand.press(Key.Key_Delete)
    assert hand.network == before


def test_a_drop_on_empty_canvas_is_loose_and_its_fix_wires_it_in(hand):
    hand.view.zoom_to(0.8)
    point = hand.card(FIRST) - QPoint(0, 90)
    hand.drag(hand.entry(BatchNorm), point)
    assert (hand.card(4) - point).manhattanLength() <= 2
    assert "not connected" in hand.scene.cards[4].face.problem
    assert hand.canvas.notice.text().startswith("Batch norm 1: It is not connected")
    QTest.mouseClick(hand.canvas.notice.findChildren(Button)[-1], LEFT)
    assert hand.names[-2:] == ["Batch norm 1", "Output"]
    assert (hand.canvas.notice.text(), hand.document.project.positions) == ("", {})


def test_a_drag_that_is_given_up_changes_nothing(hand):
    before, wire = hand.document.project, hand.wire(FIRST, SECOND)
    hand.drag(hand.entry(Dense), hand.entry(Add))
    for start in (hand.entry(Dense), hand.card(OUTPUT), hand.port(INPUT)):
        hand.hold(start, wire)
        hand.press(Key.Key_Escape)
        hand.release(wire)
    assert hand.document.project is before
    assert hand.scene.places == arranged(before.network, {})


def test_the_palette_is_searched_and_adds_without_a_drag(hand):
    assert Convolution not in hand.palette.list.entries
    hand.double_click(hand.entry(Dropout))
    hand.click(hand.card(INPUT))
    hand.palette.search.setFocus()
    hand.type("normalis")
    assert list(hand.palette.list.entries) == [BatchNorm, LayerNorm]
    assert hand.names == ["Input", "Batch norm 1", "Dense 1", "Dense 2", "Dropout 1", "Output"]


def test_wires_make_a_skip_connection_and_a_loop_is_refused_during_the_drag(hand):
    hand.drag(hand.entry(Add), hand.wire(SECOND, OUTPUT))
    hand.drag(hand.port(FIRST), hand.card(4))
    assert hand.network.sources(4) == [SECOND, FIRST]
    assert hand.scene.cards[4].face.blocks
    hand.press(Key.Key_Return, modifier=CONTROL)
    assert (hand.scene.cards[4].face.name, hand.scene.cards[4].face.size) == ("Concatenate 1", "12")

    before = hand.network
    hand.hold(hand.port(SECOND), hand.card(FIRST))
    assert hand.view.gesture.refused
    assert "loop" in hand.view.gesture.hint
    hand.release(hand.card(FIRST))
    assert hand.network == before

    hand.click(hand.wire(FIRST, 4))
    hand.press(Key.Key_Delete)
    assert hand.network.sources(4) == [SECOND]


def test_a_card_is_moved_alone_or_into_another_wire_and_tidied(hand):
    hand.view.zoom_to(0.8)
    tidy = dict(hand.scene.places)
    cards, goal = {id: hand.card(id) for id in hand.network.ids}, hand.empty()
    hand.drag(cards[FIRST], goal)
    assert (hand.card(FIRST) - goal).manhattanLength() <= 2
    assert all(hand.card(id) == cards[id] for id in (INPUT, SECOND, OUTPUT))
    hand.drag(goal, hand.wire(SECOND, OUTPUT))
    assert hand.names == ["Input", "Dense 2", "Dense 1", "Output"]
    QTest.mouseClick(hand.canvas.tidy, LEFT)
    assert hand.scene.places == tidy | {FIRST: tidy[SECOND], SECOND: tidy[FIRST]}


def test_a_band_selects_layers_to_copy_paste_and_duplicate(hand):
    hand.drag(hand.empty(), hand.card(SECOND))
    assert set(hand.document.selection) == {FIRST, SECOND}
    hand.press(Key.Key_C, Key.Key_V, Key.Key_D, modifier=CONTROL)
    assert [node.layer.neurons for node, _ in hand.network.in_order()[1:-1]] == [8, 4] * 3
    assert (len(set(hand.names)), hand.document.analysis.problems) == (8, [])
    hand.click(hand.card(INPUT), SHIFT)
    hand.press(Key.Key_X, modifier=CONTROL)
    assert len(hand.names) == 6


def test_renaming_keeps_text_as_text(hand):
    hand.double_click(hand.card(FIRST))
    hand.type("<b>a & b")
    assert hand.network[FIRST].name == hand.inspector.sheet.name.text() == "<b>a & b"
    assert "&lt;b&gt;" in hand.scene.cards[FIRST].toolTip()
    hand.press(Key.Key_F2, Key.Key_X, Key.Key_Escape, Key.Key_F2, Key.Key_Backspace, Key.Key_Return)
    assert hand.network[FIRST].name == "<b>a & b"


def test_what_is_being_typed_goes_to_its_own_layer_when_another_is_clicked(hand):
    hand.click(hand.card(FIRST))
    neurons = hand.inspector.sheet.form.editors["neurons"]
    neurons.setFocus()
    neurons.selectAll()
    QTest.keyClicks(neurons, "20")
    hand.click(hand.card(SECOND))
    assert (hand.network[FIRST].layer.neurons, hand.network[SECOND].layer.neurons, neurons.value()) == (20, 4, 4)


def test_the_inspector_changes_an_activation_and_shows_its_curve(hand):
    hand.click(hand.card(FIRST))
    hand.press(Key.Key_Return, Key.Key_Tab, Key.Key_End, Key.Key_Escape)
    assert hand.view.hasFocus()
    assert hand.inspector.sheet.bend.function == hand.network[FIRST].layer.activation == "linear"
    assert "no activation" in hand.canvas.notice.text()


def test_a_branching_network_is_built_from_the_keyboard(hand):
    hand.press(Key.Key_Right, Key.Key_Right, Key.Key_Right)
    assert "Dense 2: 4 · ReLU, output size 4, 36 weights" in hand.view.accessibleName()
    hand.press(Key.Key_A)
    hand.pick("Concatenate")
    hand.press(Key.Key_Left, Key.Key_Left, Key.Key_C)
    hand.pick("Concatenate 1")
    assert hand.network.sources(4) == [SECOND, FIRST]
    hand.press(Key.Key_D)
    hand.pick("To Concatenate 1")
    assert hand.network.sources(4) == [SECOND]
    x, y = hand.scene.places[FIRST]
    hand.press(Key.Key_Down, Key.Key_Down, modifier=CONTROL)
    assert hand.document.project.positions[FIRST] == (x, y + 40)


def test_every_control_has_an_accessible_name(hand):
    hand.click(hand.card(FIRST))
    parts = (hand.palette, hand.canvas, hand.inspector)
    controls = [child for part in parts for kind in (Button, QAbstractItemView) for child in part.findChildren(kind)]
    controls += [hand.palette.search, hand.inspector.sheet.name, *hand.inspector.sheet.form.editors.values()]
    inner = [control for control in controls if isinstance(control, QHeaderView) or control.window() is not hand.window]
    assert [control for control in controls if control not in inner and not control.accessibleName()] == []


def test_context_menu_and_templates(hand):
    point = hand.view.mapFrom(hand.window, hand.card(SECOND))
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, hand.view.mapToGlobal(point))
    QApplication.sendEvent(hand.view.viewport(), event)
    hand.pick("Delete")
    assert hand.names == ["Input", "Dense 1", "Output"]
    QTest.mouseClick(hand.canvas.templates, LEFT)
    tiles = {tile.accessibleName(): tile for tile in QApplication.activePopupWidget().findChildren(Button)}
    assert [name for name, tile in tiles.items() if not tile.isEnabled()] == ["Perceptron (needs two classes)"]
    assert all(tile.accessibleDescription().endswith(".") for tile in tiles.values())
    QTest.mouseClick(tiles["Skip connections"], LEFT)
    assert QApplication.activePopupWidget() is None
    assert hand.network == TEMPLATES["skip_connections"].network()


def test_zoom_keeps_the_point_under_the_pointer_and_fit_undoes_a_pan(hand):
    start, zoom = hand.card(FIRST), hand.view.zoom
    point = QPointF(hand.view.mapFrom(hand.window, start))
    turn = QWheelEvent(
        point, point, QPoint(), QPoint(0, 240), Qt.MouseButton.NoButton, CONTROL, Qt.ScrollPhase(0), False
    )
    QApplication.sendEvent(hand.view.viewport(), turn)
    assert hand.view.zoom > zoom
    hand.drag(start, start + QPoint(60, 40), Qt.MouseButton.MiddleButton)
    assert (hand.card(FIRST) - start - QPoint(60, 40)).manhattanLength() <= 3
    hand.press(Key.Key_F)
    assert (hand.card(FIRST), hand.view.zoom) == (start, zoom)


def test_any_network_is_drawn_as_svg_or_png():
    picture = network_picture(plain([8]).renamed(FIRST, "a < b"), Ends(Features(4), head_for("abc")))
    picture = picture.proof(picture.paper())
    words = {text.strip() for text in ElementTree.fromstring(picture.encoded(".svg")).itertext()}
    assert {"Input", "a < b", "40 weights", "Softmax"} <= words
    assert QImage.fromData(picture.encoded(".png")).width() > 3 * WIDTH


@pytest.mark.parametrize("layers", [5, 10, 15])
def test_a_design_is_readable_in_a_small_window(hand, layers):
    hand.document.edit("Deepen", edits.with_network(hand.document.project, plain([8] * (layers - 2))))
    assert hand.view.zoom >= 0.7
    assert hand.view.sees(hand.scene.extent)


def test_the_longest_way_keeps_the_top_lane_and_output_is_not_left_alone():
    network = Network.chain(Dense(), Dense(), Dense(), Add()).added(Dense()).linked(INPUT, 6).linked(6, 5)
    places = arranged(network, {}, (2000, 600))
    assert [id for id, (_, y) in places.items() if y] == [6]
    for width in range(400, 1000, 20):
        heights = [y for _, y in arranged(plain([8] * 4), {}, (width, 300)).values()]
        assert heights.count(heights[-1]) > 1


def random_edit(hand, rng):
    editor, network, places = hand.view.editor, hand.view.editor.folding.cards, hand.scene.places
    block = rng.choice(editor.network.blocks or [None])
    one, other, kind = rng.choice(network.ids), rng.choice(network.ids), rng.choice(PALETTE)
    link, spot = rng.choice(network.links or [None]), (rng.uniform(-300, 900), rng.uniform(-300, 600))
    fixes = [problem.fix for problem in hand.document.analysis.problems if problem.fix]
    editor.choose(rng.sample(network.ids, rng.randint(0, 2)))
    rng.choice(
        [
            lambda: editor.add(kind),
            lambda: editor.add(kind, link),
            lambda: editor.add(kind, place=spot),
            lambda: network.refusal(one, other) or editor.link(one, other, places),
            lambda: link and editor.unlink(link, places),
            lambda: link and one not in (*link, INPUT, OUTPUT) and editor.reorder(one, link),
            lambda: editor.move([one], places | {one: spot}),
            lambda: editor.rename(one, f"layer {rng.random():.3f}"),
            lambda: isinstance(network[one].layer, Dense) and editor.change(one, Dense(rng.randint(1, 9)), "neurons"),
            lambda: fixes and editor.mend(rng.choice(fixes)),
            lambda: (
                rng.random() < 0.2
                and editor.start_from("", edits.with_template(editor.project, rng.choice([*TEMPLATES])))
            ),
            lambda: block and editor.fold(block),
            lambda: block and editor.repeat(block, rng.randint(1, 3)),
            lambda: editor.write_note(None, "Why?", QPointF(*spot), places),
            *(editor.group, editor.group, editor.ungroup),
            *(editor.remove, editor.copy, editor.cut, editor.paste, editor.duplicate, editor.tidy),
        ]
    )()


def assert_scene_is_the_project(hand):
    folding, scene, analysis = hand.view.editor.folding, hand.scene, hand.document.analysis
    network, others = folding.cards, len(folding.open) + len(hand.document.project.notes)
    hand.view.glide.settle()
    assert len(scene.items()) == 2 * len(network.nodes) + len(network.links) + others  # a card has its thumbnail
    behind = {id: [id] for id in network.ids} | {id: block.ids for id, block in folding.folded.items()}
    assert {id: (card.face.name, card.face.weights) for id, card in scene.cards.items()} == {
        node.id: (node.name, sum(analysis.weights.get(id, 0) for id in behind[node.id])) for node in network.nodes
    }
    marked = {id for id, card in scene.cards.items() if card.face.problem}
    assert marked == {folding.card(problem.node) for problem in analysis.problems}
    assert {id for id, card in scene.cards.items() if card.chosen} == set(map(folding.card, hand.document.selection))
    assert not any(note.box.intersects(card.box) for note in scene.notes for card in scene.cards.values())
    assert {id: card.pos().toTuple() for id, card in scene.cards.items()} == scene.places
    assert sorted(scene.wires) == sorted(network.links)
    for (source, target), wire in scene.wires.items():
        assert max(wire.distance(port) for port in (scene.port(source, True), scene.port(target, False))) < 0.01
    assert all(node.layer.joins or len(sources) <= 1 for node, sources in hand.network.in_order())
    tidy = arranged(network, {}).values()
    assert all(abs(x - u) >= WIDTH or abs(y - v) >= HEIGHT for (x, y), (u, v) in combinations(tidy, 2))


@pytest.mark.parametrize("seed", range(3))
def test_the_scene_equals_the_project_after_random_edits_and_undoes_to_the_start(hand, seed):
    rng, history = random.Random(seed), hand.document.history
    states = {0: (hand.document.project, dict(hand.scene.places))}
    for _ in range(100):
        random_edit(hand, rng)
        assert_scene_is_the_project(hand)
        states[history.index()] = (hand.document.project, dict(hand.scene.places))
    assert history.index() > 40
    while history.canUndo():
        history.undo()
        assert_scene_is_the_project(hand)
        assert (hand.document.project, hand.scene.places) == states[history.index()]
    assert hand.network == plain([8, 4])


def test_a_drag_held_at_the_edge_scrolls_until_it_is_let_go(qtbot, hand):
    before, edge = hand.view.mapToScene(0, 0), hand.view.mapTo(hand.window, QPoint(hand.view.width() - 3, 200))
    hand.hold(hand.card(OUTPUT), edge)
    qtbot.waitUntil(lambda: hand.view.mapToScene(0, 0).x() > before.x() + 60)
    hand.release(edge)
    assert (hand.card(OUTPUT) - edge).manhattanLength() < 20
    after = hand.view.mapToScene(0, 0)
    qtbot.wait(60)
    assert hand.view.mapToScene(0, 0) == after
