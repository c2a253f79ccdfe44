"""Starting from nothing, blocks, notes and the Edit menu, by mouse."""

import numpy as np
import onnxruntime
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QStyle, QStyleOptionSpinBox

import annstudio
from annstudio.network.layers import Add, Dense, Dropout
from annstudio.network.network import INPUT, OUTPUT, ROUND
from annstudio.network.templates import TEMPLATES, plain
from annstudio.project import edits
from annstudio.project.prose.methods import methods
from annstudio.ui.storage import recovery
from tests.ui.gestures import LEFT, press, settle
from tests.ui.test_canvas import SHIFT, Hand, Key

FIRST, INNER, SUM = 2, 3, 4


def pick(*path):
    """Clicks through the open menu and its submenus."""
    menu = QApplication.activePopupWidget()
    for words in path:
        action = next(a for a in menu.actions() if a.text().replace("&", "").partition("\t")[0] == words)
        assert action.isEnabled()
        inner = action.menu()
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
        if inner:
            QTest.keyClick(menu, Key.Key_Right)  # or Qt would wait a moment
            menu = inner


def open_menu(window, title):
    bar = window.menuBar()
    action = next(action for action in bar.actions() if action.text() == f"&{title}")
    QTest.mouseClick(bar, LEFT, pos=bar.actionGeometry(action).center())
    return QApplication.activePopupWidget()


def choose(qtbot, window, title, *path):
    open_menu(window, title)
    pick(*path)
    window.activateWindow()
    settle(qtbot)


def step_up(field):
    field.initStyleOption(option := QStyleOptionSpinBox())
    arrow = field.style().subControlRect(
        QStyle.ComplexControl.CC_SpinBox, option, QStyle.SubControl.SC_SpinBoxUp, field
    )
    QTest.mouseClick(field, LEFT, pos=arrow.center())


@pytest.fixture
def hand(window, document):
    """Dense, and a folded block of Dense and Add that repeats twice."""
    document.open(edits.with_network(document.project, TEMPLATES["skip_connections"].network()))
    document.go("build")
    hand = Hand(window)
    hand.view.setFocus()
    yield hand
    QApplication.clipboard().clear()


def test_a_folded_residual_block_is_built_from_nothing_trained_saved_and_exported(qtbot, window, person, tmp_path):
    choose(qtbot, window, "File", "New network")
    hand, document = Hand(window), window.document
    QTest.mouseClick(hand.canvas.starter.data, LEFT)
    pick("Samples", "Iris flowers")
    settle(qtbot)
    assert (hand.names, document.name, person.asked) == (["Input", "Output"], "iris", [])
    assert document.project.settings.learning_rate <= 0.01

    for last, kind in ((INPUT, Dense), (FIRST, Dense), (INNER, Add)):
        hand.drag(hand.entry(kind), hand.wire(last, OUTPUT))
    hand.drag(hand.port(FIRST), hand.card(SUM))
    hand.click(hand.card(INNER))
    hand.click(hand.card(SUM), SHIFT)
    press(qtbot, hand.inspector, "Group into a block")
    for _ in range(3):
        step_up(hand.inspector.block.form.editors["repeats"])
    assert [card.face.name for card in hand.scene.cards.values() if card.face.repeats == 4] == ["Block 1"]
    assert (len(hand.scene.cards), len(hand.names), hand.canvas.starter.isVisible()) == (4, 11, False)

    document.edit("", edits.with_settings(document.project, document.project.settings.updated(epochs=30, members=1)))
    press(qtbot, window, "Train")
    model, rows = document.model, document.project.data.frame
    matrices = model.graph.matrices(model.weights[0])
    assert len({matrices[INNER + later * ROUND].tobytes() for later in range(4)}) == 4
    assert hand.scene.cards[INNER].face.weights == 4 * 33 * 32
    assert model.scores["accuracy"] > 0.8
    assert "4 rounds of [Dense (32 · ReLU) → Add" in str(methods(document.run))

    for person.file, path in (
        (tmp_path / "a.annproj", ["Save project"]),
        (tmp_path / "a.annmodel", ["Save model…"]),
        (tmp_path / "a.onnx", ["Export model", "ONNX model…"]),
    ):
        choose(qtbot, window, "File", *path)
    network, answers = hand.network, model.predict(rows)
    choose(qtbot, window, "File", "Close")
    window.files.open(tmp_path / "a.annproj")
    settle(qtbot)
    assert (hand.network, len(hand.scene.cards)) == (network, 4)
    assert annstudio.load(tmp_path / "a.annmodel").predict(rows).equals(answers)
    feed = {name: rows[name].to_numpy(np.float32) for name in rows.columns[:4]}
    [exported] = onnxruntime.InferenceSession(tmp_path / "a.onnx").run(["probability virginica"], feed)
    assert exported.ravel() == pytest.approx(answers["probability virginica"].to_numpy(), abs=1e-4)


def test_a_block_opens_takes_a_layer_into_every_round_and_folds_again(hand):
    hand.double_click(hand.card(INNER))
    assert set(hand.scene.cards) == {INPUT, FIRST, INNER, SUM, OUTPUT}
    hand.view.glide.settle()
    hand.hold(hand.entry(Dropout), point := hand.card(SUM) + QPoint(20, 0))
    assert hand.view.gesture.hint == "Insert between Add 1 and Output, in Residual"
    hand.release(point)
    assert hand.names[4:] == ["Dropout 1", "Dense 2 (round 2)", "Add 1 (round 2)", "Dropout 1 (round 2)", "Output"]
    assert hand.network.sources(SUM + ROUND) == [INNER + ROUND, 5]
    hand.view.glide.settle()
    hand.click(hand.at(next(iter(hand.scene.frames.values())).handle.center()))
    assert set(hand.scene.cards) == {INPUT, FIRST, INNER, OUTPUT}


def test_folding_and_notes_leave_a_run_up_to_date(qtbot, hand):
    press(qtbot, hand.window, "Train")
    hand.click(hand.at(hand.scene.cards[INNER].handle.center()))
    press(qtbot, hand.canvas, "Add a note (N)")
    hand.type("Why so wide?")
    assert hand.scene.frames and hand.scene.notes
    assert hand.document.run.is_current(hand.document.project) and hand.document.trainer.shown_run


def test_what_is_put_before_a_block_feeds_its_skip_too_and_a_block_moves_as_one(hand):
    hand.drag(hand.entry(Dropout), hand.wire(FIRST, INNER))
    assert (hand.network.sources(INNER), set(hand.network.sources(SUM))) == ([5], {INNER, 5})
    hand.view.glide.settle()
    hand.drag(hand.card(INNER), hand.wire(FIRST, 5))
    assert hand.names[-3:] == ["Add 1 (round 2)", "Dropout 1", "Output"]
    assert (set(hand.network.sources(SUM)), hand.document.analysis.problems) == ({INNER, FIRST}, [])

    hand.click(hand.wire(FIRST, INNER))
    hand.press(Key.Key_Delete)
    assert hand.scene.cards[INNER].face.blocks
    hand.drag(hand.port(FIRST), hand.card(INNER))
    assert (set(hand.network.sources(SUM)), hand.document.analysis.problems) == ({INNER, FIRST}, [])


def test_a_kept_block_serves_another_project_and_a_damaged_one_is_refused(qtbot, hand, window):
    hand.click(hand.card(INNER))
    hand.press(Key.Key_F2)
    hand.type("Mine: a/b")
    for _ in range(2):
        press(qtbot, hand.inspector, "Keep")
    hand.document.open(edits.with_network(hand.document.project, plain([64])))
    press(qtbot, hand.canvas, "Your blocks")
    pick("Mine: a/b (2)")
    assert hand.names == [node.name for node, _ in TEMPLATES["skip_connections"].network().in_order()]
    assert (hand.network.blocks[0].name, set(hand.network.sources(SUM))) == ("Mine: a/b", {FIRST, INNER})

    (recovery.home().with_name("blocks") / "Odd.annblock").write_text("import os")
    press(qtbot, hand.canvas, "Your blocks")
    pick("Odd")
    assert "damaged" in window.notice.text()


def test_a_note_is_written_moved_saved_and_deleted_and_no_model_holds_it(qtbot, hand, window, person, tmp_path):
    hand.double_click(hand.card(FIRST) - QPoint(0, 90))
    hand.type("<b>Ask Kim")
    hand.view.glide.settle()
    start = hand.at(hand.scene.notes[0].box.center())
    hand.drag(start, end := hand.card(OUTPUT) - QPoint(0, 90))
    assert (hand.at(hand.scene.notes[0].box.center()) - end).manhattanLength() < 4
    press(qtbot, window, "Train")
    for person.file, words in ((tmp_path / "a.annproj", "Save project"), (tmp_path / "a.annmodel", "Save model…")):
        choose(qtbot, window, "File", words)
    assert b"Ask Kim" not in person.file.read_bytes()
    window.files.open(tmp_path / "a.annproj")
    settle(qtbot)
    assert [(note.text, note.layer) for note in hand.document.project.notes] == [("<b>Ask Kim", OUTPUT)]
    hand.click(hand.at(hand.scene.notes[0].box.center()))
    hand.press(Key.Key_Delete)
    assert hand.document.project.notes == ()


def test_the_edit_menu_works_on_the_canvas_or_on_the_field_being_typed_in(qtbot, hand, window):
    menu = open_menu(window, "Edit")
    offered = [action.text().partition("\t")[0] for action in menu.actions() if action.isEnabled() and action.text()]
    assert offered == ["Select &all", "Add a &note", "T&idy the layout"]
    menu.close()
    hand.click(hand.card(INNER))
    for words in ("Copy", "Paste", "Ungroup"):
        choose(qtbot, window, "Edit", words)
    assert (len(hand.names), len(hand.scene.cards), hand.document.analysis.problems) == (11, 8, [])

    hand.click(hand.card(FIRST))
    hand.inspector.sheet.name.setFocus()
    for words in ("Select all", "Copy"):
        choose(qtbot, window, "Edit", words)
    assert QApplication.clipboard().text() == "Dense 1"
