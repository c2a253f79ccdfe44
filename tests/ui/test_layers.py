"""Branches by column, kept weights and mixed targets, in the window."""

import numpy as np
from PySide6.QtCore import QPoint, Qt

import annstudio
from annstudio.data.reading import read
from annstudio.network.layers import Concatenate, Dense, Embedding, SelectColumns
from annstudio.network.network import INPUT, OUTPUT, Network
from annstudio.project import edits
from annstudio.shipped import SAMPLES
from annstudio.ui.pages.build.settings import TrainingSettings
from annstudio.ui.pages.build.start import StartChoice
from annstudio.ui.pages.predict.page import PredictPage
from annstudio.ui.pages.results.page import ResultsPage
from tests.export import cases
from tests.export.test_onnx import answers, session_of
from tests.ui.gestures import LEFT, pick, press, settle
from tests.ui.test_canvas import CONTROL, Hand, Key

PENGUINS = SAMPLES / "penguins.csv"
MASS = "body_mass_g"


def train(qtbot, document):
    document.trainer.train()
    qtbot.waitUntil(lambda: not document.trainer.busy, timeout=30_000)
    settle(qtbot)


def test_branches_for_numbers_and_categories_are_built_by_mouse(qtbot, window, document, person, tmp_path):
    document.edit("Empty", edits.with_network(document.project, Network()))
    hand, (numbers, dense, join, categories, embedding) = Hand(window), range(2, 7)
    for kind, before in ((SelectColumns, INPUT), (Dense, numbers), (Concatenate, dense)):
        hand.drag(hand.entry(kind), hand.wire(before, OUTPUT))
    hand.view.glide.settle()
    hand.drag(hand.entry(SelectColumns), hand.card(numbers) + QPoint(0, 110))
    pick(qtbot, hand.inspector.sheet.form.editors["group"], "Categories")
    window.activateWindow()
    for source, target in ((INPUT, categories), (categories, join)):
        hand.view.glide.settle()
        hand.drag(hand.port(source), hand.card(target))
    hand.drag(hand.entry(Embedding), hand.wire(categories, join))
    assert hand.network.sources(join) == [dense, embedding]
    assert not document.analysis.problems

    train(qtbot, document)
    assert document.model.scores["accuracy"] > 0.95
    assert sorted(hand.inspector.sheet.map.dots.names) == ["Biscoe", "Dream", "Torgersen"]
    assert hand.inspector.sheet.map.dots.isVisible()
    person.file = tmp_path / "birds.annproj"
    qtbot.keyClick(window, Key.Key_S, CONTROL)
    settle(qtbot)
    model, rows = annstudio.train(person.file), annstudio.read_table(PENGUINS)[:20]
    np.testing.assert_array_equal(model.weights, document.model.weights)
    cases.assert_agree(answers(session_of(model, tmp_path), rows, model), document.model, rows)


def test_ticking_a_column_changes_the_branch(qtbot, window, document):
    document.edit("Select", edits.with_network(document.project, Network.chain(SelectColumns("categories"))))
    hand = Hand(window)
    hand.view.glide.settle()
    hand.click(hand.card(2))
    ticks = hand.inspector.sheet.ticks
    box = ticks.visualItemRect(ticks.findItems("island", Qt.MatchFlag.MatchExactly)[0])
    qtbot.mouseClick(ticks.viewport(), LEFT, pos=QPoint(box.left() + 14, box.center().y()))
    assert hand.network[2].layer == SelectColumns("chosen", ("sex",))


def test_freezing_a_trained_layer_keeps_the_weights_on_its_card(qtbot, window, trained):
    hand, first = Hand(window), trained.model
    id = next(node.id for node in hand.network.nodes if isinstance(node.layer, Dense))
    trained.select([id])
    press(qtbot, hand.inspector, "More settings")
    qtbot.mouseClick(hand.inspector.sheet.form.editors["frozen"], LEFT)
    settle(qtbot)
    start = window.findChild(StartChoice)
    assert (start.choice.currentText(), start.fit.text()[:4]) == ("Run 1", "All ")
    train(qtbot, trained)
    before, after = (model.graph.matrices(model.weights) for model in (first, trained.model))
    np.testing.assert_array_equal(before[id], after[id])
    assert (before[OUTPUT] != after[OUTPUT]).any()
    press(qtbot, window.findChild(TrainingSettings), "More settings")
    pick(qtbot, start.choice, "Random")
    assert trained.project.design.start is None
    assert "will stay random" in start.fit.text()


def test_a_saved_model_is_chosen_as_the_start(qtbot, window, document, person, tmp_path):
    person.file = tmp_path / "earlier.annmodel"
    annstudio.train(annstudio.read_table(PENGUINS)[::8], "species", hidden=[5], epochs=2, members=1).save(person.file)
    press(qtbot, window.findChild(TrainingSettings), "More settings")
    pick(qtbot, (start := window.findChild(StartChoice)).choice, "Saved model…")
    settle(qtbot)
    assert start.choice.currentText() == "earlier"
    assert document.project.network[2].layer == Dense(5)


def test_each_of_mixed_targets_has_its_results_and_its_answer(qtbot, window):
    document, project = window.document, edits.new_project(read(PENGUINS), ["species", MASS])
    document.open(edits.with_settings(project, project.settings.updated(epochs=12)))
    train(qtbot, document)
    document.go("results")
    settle(qtbot)
    results = window.findChild(ResultsPage)
    assert (results.classes.isVisible(), results.numbers.isVisible()) == (True, False)
    pick(qtbot, results.target, f"For {MASS}")
    assert (results.classes.isVisible(), results.numbers.isVisible()) == (False, True)
    document.go("predict")
    settle(qtbot)
    one = window.findChild(PredictPage).one
    assert one.card.chances.isVisible()
    assert MASS in one.card.others.text()
    pick(qtbot, one.subject, f"Predicted {MASS}")
    assert one.card.range.text().startswith("90% range")
    assert "species" in one.card.others.text()
