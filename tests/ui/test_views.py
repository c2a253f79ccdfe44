"""The layer map, an enlarged feature map, replay and the loss landscape."""

import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtWidgets import QApplication, QMenu

from annstudio.network.network import INPUT, OUTPUT
from annstudio.network.templates import TEMPLATES, plain
from annstudio.options import project_from
from annstudio.project import edits
from annstudio.project.teaching.toys import toy_project
from annstudio.shipped import SAMPLES
from annstudio.ui.pages.build.sheet import Sheet
from annstudio.ui.pages.results.run_maps import RunMaps
from annstudio.ui.plots.cloud import Dots
from annstudio.ui.state import replay
from annstudio.workflow import train_project
from tests.ui.clipping import clipped
from tests.ui.gestures import LEFT, pick, press, settle


@pytest.fixture
def page(window, document):
    return window.page("build")


def open_toy(document, name, hidden, activation="tanh", **settings):
    project = edits.with_network(toy_project(name, rows=120), plain(hidden, activation))
    document.open(edits.with_settings(project, project.settings.updated(**settings)))
    document.go("build")


def rest(qtbot):
    """A look may be followed by one that was waiting for it."""
    for _ in range(3):
        settle(qtbot)


def click_at(qtbot, plot, x, y):
    qtbot.mouseClick(plot.viewport(), LEFT, pos=plot.mapFromScene(plot.plotItem.vb.mapViewToScene(QPointF(x, y))))
    rest(qtbot)


def test_a_look_that_was_waiting_is_not_taken_at_another_network(qtbot, page, document):
    open_toy(document, "xor", [3], epochs=20, early_stopping=False)
    press(qtbot, page, "Landscape")
    press(qtbot, page, "Train")
    rest(qtbot)
    chart = page.landscape.chart
    chart.choose("weights")
    document.trainer.rewind(5)  # its look waits for the first
    document.go("data")
    document.edit("Widen", edits.with_network(document.project, plain([5], "tanh")))
    rest(qtbot)
    document.go("build")
    rest(qtbot)
    assert chart.survey.terrain.objective.graph == document.analysis.graph


def test_two_neurons_are_mapped_in_their_own_space_over_the_answers_of_output(qtbot, page, document):
    open_toy(document, "xor", [6, 2], epochs=80, early_stopping=False)
    press(qtbot, page, "Layer map")
    press(qtbot, page, "Train")
    rest(qtbot)
    cloud, frame = page.layer_map.cloud, page.layer_map.frame
    values = frame.sample.specimen.dataset.inputs.plain[frame.sample.rows]
    *hidden, _ = document.model.graph.matrices(document.model.weights[0]).values()
    for matrix in hidden:
        values = np.tanh(values @ matrix[:, :-1].T + matrix[:, -1])
    np.testing.assert_allclose(cloud.places, values, atol=1e-5)
    assert cloud.titles == ("Neuron 1", "Neuron 2")
    ground = (np.c_[cloud.places, np.ones(120)] @ frame.regions.T).argmax(1)
    assert ground.tolist() == (document.model.predict(document.project.data.frame)["probability 1"] > 0.5).tolist()
    for _ in range(2):
        press(qtbot, page.layer_map, "The layer before")
    rest(qtbot)
    assert (page.layer_map.layer.value(), cloud.titles) == (INPUT, ("x1", "x2"))
    document.select([OUTPUT])
    rest(qtbot)
    assert "one value" in page.layer_map.note.text()


def test_a_click_on_a_dot_shows_its_row(qtbot, window, page, document):
    press(qtbot, page, "Layer map")
    rest(qtbot)
    view, dot = page.layer_map, int(page.layer_map.cloud.places[:, 0].argmax())
    click_at(qtbot, view.cloud, *view.cloud.places[dot])
    row = view.frame.sample.rows[view.cloud.marked]
    cells = document.project.data.frame.iloc[row]
    assert view.card.isVisible() and view.card.title.text() == f"Row {row + 1}"
    assert {f"species: {cells['species']}", f"island: {cells['island']}"} < set(view.card.cells.text().split("\n"))
    assert len(view.cloud.picture().proof(view.cloud.picture().paper()).marks) > 3
    assert not [fault for fault in clipped(window) if "RowCard" in fault or "LayerMap" in fault]
    press(qtbot, view.card, "Close")
    assert not view.card.isVisible()


def test_a_feature_map_enlarges_and_its_sum_follows_the_mouse(qtbot, page, document):
    digits = project_from(SAMPLES / "digits.zip", members=1)
    document.open(edits.with_network(digits, TEMPLATES["classic_convolution"].network()))
    document.go("build")
    press(qtbot, page, "Filters")
    press(qtbot, page, "Step one epoch (F6)")
    maps, view = page.filters, page.filters.enlarged
    qtbot.waitUntil(lambda: bool(maps.sheet.bands))
    rest(qtbot)
    for size in (QSize(500, 2000), QSize(500, 300)):  # with room for every map, and without
        sheet = Sheet(document)
        qtbot.addWidget(sheet)
        sheet.resize(size)
        sheet.set_layers(maps.sheet.layers)
        assert all(band.shown == len(band.seen.maps) for band in sheet.bands) == (size.height() == 2000)
        assert all(sheet.rect().contains(sheet.tile(band, band.shown - 1)) for band in sheet.bands)
    qtbot.mouseClick(maps.sheet, LEFT, pos=maps.sheet.tile(maps.sheet.bands[2], 1).center())
    rest(qtbot)
    qtbot.mouseMove(view, (view.boxes(QRectF(view.rect()))[1].topLeft() + QPointF(3, 3)).toPoint())
    qtbot.keyClick(view, Qt.Key.Key_Right)
    assert view.isVisible() and (view.index, view.cell) == (1, (0, 1)) and "15 other channels" in view.sentence
    *terms, total, bent = map(float, re.findall(r"-?\d+\.\d+", view.sentence.replace("−", "-")))
    assert sum(terms) == pytest.approx(total, abs=0.021) and bent == max(total, 0)
    assert bent == pytest.approx(view.seen.maps[1, 0, 1], abs=0.006) and not view.grab().isNull()
    press(qtbot, maps, "All maps")
    press(qtbot, page, "Layer map")
    rest(qtbot)
    click_at(qtbot, page.layer_map.cloud, *page.layer_map.cloud.places[0])
    assert page.layer_map.card.picture.isVisible() and page.layer_map.card.title.text().startswith("Picture ")
    document.trainer.reset()


def test_dragging_along_the_curve_rewinds_the_views_and_not_the_run(qtbot, page, document):
    open_toy(document, "circle", [4], epochs=12)
    trainer, seen = document.trainer, []
    for _ in range(5):
        press(qtbot, page, "Step one epoch (F6)")
        seen.append(trainer.latest.weights)
    click_at(qtbot, page.learning.curves, 2, 0.3)
    np.testing.assert_array_equal(page.neurons.watcher.probe.weights, seen[1])
    assert page.bar.epoch.text() == "Rewound to epoch 2"
    qtbot.keyClick(page.learning.curves, Qt.Key.Key_Right)
    np.testing.assert_array_equal(trainer.latest.weights, seen[2])
    press(qtbot, page, "Stop and keep the model (Shift+F5)")
    click_at(qtbot, page.learning.curves, 1, 0.3)
    press(qtbot, page, "Resume")
    assert not trainer.rewound and [moment.epoch for moment in trainer.moments] == list(range(13))
    np.testing.assert_array_equal(document.model.weights, train_project(document.project).model.weights)
    click_at(qtbot, page.learning.curves, 4, 0.3)
    press(qtbot, page, "Follow one row")
    assert not trainer.rewound


def test_a_replay_is_bounded_and_spans_the_run(trained, monkeypatch):
    first = trained.trainer.latest
    monkeypatch.setattr(replay, "RUN_BYTES", 40 * first.weights.nbytes)
    monkeypatch.setattr(replay, "ALL_BYTES", 100 * first.weights.nbytes)
    kept = replay.Replay()
    for epoch in range(5000):
        kept.offer(epoch, lambda epoch=epoch: replace(first, epoch=epoch))
        assert kept.bytes <= replay.RUN_BYTES
    epochs = [moment.epoch for moment in kept.moments]
    assert epochs[0] == 0 and np.diff([*epochs, 5000]).max() < 1000
    assert list(replay.trimmed(dict.fromkeys("abcdefg", kept)))[-2:] == ["f", "g"]
    assert len(replay.trimmed(dict.fromkeys("abcdefg", kept))) * kept.bytes <= replay.ALL_BYTES


def test_a_run_is_saved_as_an_animation(qtbot, window, page, document, person, tmp_path):
    open_toy(document, "circle", [4], epochs=3)
    press(qtbot, page, "Layer map")
    press(qtbot, page, "Train")
    person.file = tmp_path / "run.gif"
    page.learning.player.save()
    qtbot.waitUntil(lambda: "was saved" in window.notice.text(), timeout=30_000)
    with Image.open(person.file) as animation:
        assert animation.n_frames == 4 and animation.width > 2 * animation.height
    assert not document.trainer.rewound


def test_a_run_that_blows_up_leaves_its_curve(qtbot, page, document):
    open_toy(document, "plane", [4], "linear", optimizer="sgd", learning_rate=3, batch_size=4)
    press(qtbot, page, "Train")
    curves = page.learning.curves
    drawn = curves.lines["training"].yData
    assert not document.runs and curves.isVisible() and curves.left_axis.log and drawn[-1] > drawn[0] + 6
    press(qtbot, page.coach, "Lower the rate to 0.1")
    assert curves.trace.name == "Blew up (diverged)"
    press(qtbot, page.coach, "Train again")
    assert curves.trace.name != "Blew up (diverged)" and not curves.left_axis.log


def test_a_click_on_a_landscape_starts_a_race_from_there(qtbot, page, document):
    open_toy(document, "circle", [3], epochs=6)
    press(qtbot, page, "Landscape")
    rest(qtbot)
    chart, race = page.landscape.chart, page.landscape.race
    assert chart.choice.currentText() == "A valley" and len(race.trails) == 4
    press(qtbot, race, "Batch sizes")
    click_at(qtbot, chart.relief, 2, 2)
    assert len(race.trails) == 3 and all(trail.places[0] == pytest.approx((2, 2), abs=0.05) for trail in race.trails)
    press(qtbot, page, "Train")
    rest(qtbot)
    assert chart.choice.value() == "run" and len(chart.relief.trails[0].places) == 7 and not race.trails
    pick(qtbot, chart.choice, "Two of its weights")
    rest(qtbot)
    for way in ("up", "across"):
        press(qtbot, chart, f"Choose the weight {way}")
        menu = QApplication.activePopupWidget()
        menu.findChildren(QMenu)[-1].actions()[-1].trigger()
        menu.close()
        rest(qtbot)
    assert chart.relief.titles[0] == "Bias → Output" != chart.relief.titles[1]
    assert chart.relief.trails[0].places[-1, 0] == pytest.approx(document.run.state.weights[0, -1])
    press(qtbot, race, "Race")
    assert all(trail.losses[-1] < trail.losses[0] for trail in race.trails[:2])
    assert chart.relief.picture().proof(chart.relief.picture().paper()).marks
    document.trainer.reset()
    rest(qtbot)
    assert len(chart.relief.trails[0].places) == 1 and not race.trails


def test_only_runs_that_predict_have_maps_side_by_side(qtbot, window, document):
    project = document.project
    runs = [train_project(project), train_project(edits.with_unusual(project)), train_project(project)]
    document.set_runs(runs, runs[0])
    maps = RunMaps(document)
    qtbot.addWidget(maps)
    maps.set_runs(dict(zip(runs, "abc", strict=True)))
    settle(qtbot)
    assert [title[0] for title in maps.maps.titles] == ["a", "c"] and len(maps.maps.probes) == 2


def test_a_pile_of_dots_shows_its_true_mix_and_hides_no_rare_class(qapp):
    values = np.repeat([2, 0, 1], [5, 400, 200])
    dots = Dots([], "", [], values < 0, values, [(name, name) for name in ("good", "warning", "danger")])
    on_top = values[[dot for dot, _ in dots.colored()]][::-1]
    assert (on_top[:5] == 2).all()
    assert on_top[5:105].mean() == pytest.approx(1 / 3, abs=0.12)
