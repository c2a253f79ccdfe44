import numpy as np
import onnxruntime
import pandas as pd
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

import annstudio
from annstudio.network.layers import Convolution, Dense, Flatten, Pooling, Reshape, Upsampling
from annstudio.network.network import INPUT, OUTPUT
from annstudio.project import edits
from annstudio.project.storage.files import open_project
from annstudio.ui.pages.build.settings import TrainingSettings
from annstudio.ui.pages.data.page import DataPage
from annstudio.ui.pages.predict.page import PredictPage
from annstudio.ui.pages.results.page import ResultsPage
from annstudio.ui.storage.files import files_of
from tests.test_unusual import with_slips, write_unsorted
from tests.ui.clipping import clipped
from tests.ui.gestures import LEFT, pick, press, settle
from tests.ui.test_canvas import CONTROL, Hand


def opened(qtbot, window, path):
    files_of(window).open(path)
    settle(qtbot)
    return window.document


def train(qtbot, window):
    press(qtbot, window, "Train")
    qtbot.waitUntil(lambda: not window.document.trainer.busy, timeout=60_000)
    press(qtbot, window, "Results")
    settle(qtbot)
    return window.findChild(ResultsPage).unusual


def test_five_actions_rank_a_table_and_the_rest_of_the_window_follows(qtbot, window, person, tmp_path):
    with_slips().to_csv(path := tmp_path / "people.csv", index=False)
    document = opened(qtbot, window, path)
    pick(qtbot, window.findChild(DataPage).table.target, "None: find unusual rows")
    press(qtbot, window, "Build the network")
    found = train(qtbot, window)
    listed = found.table.cells.frame
    assert dict(zip(listed.Row[:2], listed["Stands out"], strict=False)) == {2: "age", 3: "income"}
    place = found.table.visualRect(found.table.model().index(listed.Row.tolist().index(2), 0))
    qtbot.mouseClick(found.table.viewport(), LEFT, pos=place.center())
    settle(qtbot)
    assert (found.cells.found[0].column, found.cells.found[0].fitting) == ("age", "child")

    before = document.model.scores["unusual"]
    qtbot.keyClick(found.slider, Qt.Key.Key_Home)
    settle(qtbot)
    assert document.model.task.threshold == 1 and document.model.scores["unusual"] > 5 * before
    person.file = tmp_path / "ranked.csv"
    press(qtbot, found, "Save the ranking…")
    ranked = pd.read_csv(person.file)
    assert len(ranked) == 300 and ranked.unusualness.is_monotonic_decreasing
    assert ranked.unusual.mean() == pytest.approx(document.model.scores["unusual"])
    person.file = tmp_path / "report.html"
    press(qtbot, window, "Report…")
    assert all(
        words in person.file.read_text("utf-8") for words in ("Find unusual rows", "What stands out", "autoencoder")
    )
    assert not clipped(window)

    document.go("predict")
    page = window.findChild(PredictPage)
    page.one.form.set_values({"height": 175.0, "weight": 25.0, "shoe": 44.0, "age": "adult"})
    settle(qtbot)
    assert (page.one.odd_card.figure.text(), page.one.odd_card.cells.found[0].column) == ("Unusual", "weight")
    qtbot.mouseClick(page.mode.buttons[page.many], LEFT)
    page.many.open(path)
    settle(qtbot)
    assert {*page.many.listing.places[:2]} == {1, 2}


def test_taking_the_target_away_offers_it_and_leaves_a_view_that_needs_one(qtbot, window, document):
    press(qtbot, window, "Neurons")
    document.go("data")
    window.findChild(DataPage).table.columns.role_wanted.emit(["species"], "input")
    settle(qtbot)
    press(qtbot, window, "Find unusual rows")
    assert document.project.design.unusual and not document.obstacle
    document.go("build")
    assert Hand(window).canvas.isVisible()
    press(qtbot, window, "Layer map")


def test_runs_of_both_kinds_and_a_lone_model_can_be_looked_at(qtbot, window, trained, tmp_path):
    trained.edit("", edits.with_unusual(trained.project))
    found = train(qtbot, window)
    for run, shown in zip(trained.runs, (False, True), strict=True):
        trained.set_runs(trained.runs, run)
        for page in ("predict", "results"):
            trained.go(page)
            settle(qtbot)
        assert found.isVisible() == shown
    trained.model.save(tmp_path / "m.annmodel")
    opened(qtbot, window, tmp_path / "m.annmodel")
    press(qtbot, window, "Predict")
    assert window.findChild(PredictPage).one.odd_card.figure.text() == "Ordinary"


def test_a_picture_autoencoder_is_built_by_mouse_trained_saved_and_exported(qtbot, window, person, tmp_path):
    document = opened(qtbot, window, folder := write_unsorted(tmp_path / "parts", 30))
    press(qtbot, window, "Build the network")
    hand = Hand(window)
    hand.view.setFocus()
    for id in hand.network.ids[2:]:
        hand.view.glide.settle()
        hand.click(hand.card(id))
        hand.press(Qt.Key.Key_Delete)
    assert hand.network.links == ((INPUT, OUTPUT),)
    kinds = [Convolution, Pooling, Flatten, Dense, Reshape, Upsampling]
    for kind in kinds:
        hand.drag(hand.entry(kind), hand.wire(*hand.network.sources(OUTPUT), OUTPUT))
    assert [type(node.layer) for node, _ in hand.network.in_order()][1:-1] == kinds
    assert not document.analysis.problems and hand.network[5].layer == Dense(activation="linear")
    epochs = window.findChild(TrainingSettings).form.editors["epochs"]
    epochs.setFocus()
    epochs.selectAll()
    hand.type("30")
    found = train(qtbot, window)
    assert {found.grid.thumbnail(at).file for at in range(2)} == {"odd 0.png", "odd 1.png"}
    assert [view.images[0].width() for view in found.rebuilt.views] == [16] * 3

    person.file = tmp_path / "parts.annproj"
    hand.press(Qt.Key.Key_S, modifier=CONTROL)
    settle(qtbot)
    assert open_project(person.file).runs[0].is_current(document.project)
    for words, name in (("ANN Studio model", "m.annmodel"), ("ONNX model", "m.onnx"), ("Web page", "m.html")):
        person.file = tmp_path / name
        press(qtbot, window, "Save model")
        hand.pick(next(a.text() for a in QApplication.activePopupWidget().actions() if a.text().startswith(words)))
        settle(qtbot)
    answers = annstudio.load(tmp_path / "m.annmodel").predict(folder / "odd 0.png")
    picture = np.asarray(Image.open(folder / "odd 0.png"))[None]
    [exported] = onnxruntime.InferenceSession(tmp_path / "m.onnx").run(["unusualness"], {"picture": picture})
    assert exported == pytest.approx(answers.unusualness.to_numpy(), rel=1e-3)
    assert "Find unusual pictures" in (tmp_path / "m.html").read_text("utf-8")

    document.go("predict")
    page = window.findChild(PredictPage).pictures
    page.open([folder / "odd 0.png"])
    settle(qtbot)
    assert page.answer.figure.text() == "Unusual" and page.answer.unusual.rebuilt.views[1].images
