"""The offer of a pretrained network, its card, and training with it."""

import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog

from annstudio.network.layers import Pretrained
from annstudio.options import project_from
from annstudio.pretrained import pictures
from annstudio.search import trial
from annstudio.ui.shell.activity import Activity
from annstudio.ui.shell.starting import start_network
from annstudio.ui.state import jobs
from tests.pretrained.stand_ins import mobilenet_file, restart, write_photos
from tests.ui import gestures


@pytest.fixture
def build(qtbot, hub, window, tmp_path):
    window.document.open(project_from(write_photos(tmp_path / "photos")))
    window.document.go("build")
    qtbot.waitUntil(lambda: window.page("build").pretrained.isVisible())
    yield window.page("build")
    rest(qtbot)


def rest(qtbot):
    qtbot.waitUntil(lambda: not jobs.running_jobs(), timeout=30_000)


def press(qtbot, build, words):
    qtbot.mouseClick(build.pretrained.buttons[words], Qt.MouseButton.LeftButton)
    rest(qtbot)


def train(qtbot, build):
    qtbot.mouseClick(build.bar.train, Qt.MouseButton.LeftButton)
    qtbot.waitUntil(lambda: not build.document.trainer.busy, timeout=60_000)


def test_the_terms_come_first_and_one_press_leads_to_a_trained_model(qtbot, hub, build):
    document = build.document
    assert "MobileNetV3, 0 MB from huggingface.co, Apache 2.0 licence" in build.pretrained.text() and not hub.requests
    press(qtbot, build, "Download")
    assert document.project.network.is_pretrained and build.pretrained.isHidden()
    train(qtbot, build)
    assert document.run.is_current(document.project) and document.model.scores["accuracy"] > 0.9
    build.show_view("filters")
    assert "frozen" in build.filters.empty.text.text() and build.filters.empty.isVisible()


def test_an_empty_canvas_is_empty_after_the_download_too(qtbot, hub, window, build, tmp_path):
    before = build.document.project
    press(qtbot, build, "Download")
    window.document.open(None)
    start_network(window, tmp_path / "photos")
    qtbot.waitUntil(lambda: window.document.project is not None)
    project = window.document.project
    assert len(project.network.nodes) == 2 and project.settings == before.settings


def test_with_no_network_it_says_so_and_takes_a_folder_for_good(qtbot, hub, build, tmp_path, monkeypatch):
    said = []
    build.document.said.connect(lambda text, *_: said.append(text))
    hub.unplug()
    press(qtbot, build, "Download")
    assert "could not be downloaded" in said[-1] and build.pretrained.isEnabled()
    (tmp_path / "model.safetensors").write_bytes(mobilenet_file())
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    press(qtbot, build, "From a folder…")
    restart()
    assert build.document.project.network.is_pretrained and project_from(tmp_path / "photos").network.is_pretrained


def test_it_can_be_declined_and_a_card_that_is_added_by_hand_asks_again(qtbot, hub, build):
    document = build.document
    press(qtbot, build, "No thanks")
    assert build.pretrained.isHidden()
    build.canvas.view.editor.add(Pretrained)
    qtbot.waitUntil(build.pretrained.isVisible)
    assert document.analysis.blocker is None and "needs its network" in build.pretrained.text()
    train(qtbot, build)
    assert not document.runs and not hub.requests


def test_a_trial_that_prefers_learning_from_scratch_changes_the_canvas_and_says_why(qtbot, build, monkeypatch):
    document, said = build.document, []
    press(qtbot, build, "Download")
    monkeypatch.setattr(trial, "_is_beaten", lambda *_: True)
    document.said.connect(lambda text, *_: said.append(text))
    document.trainer.step()
    qtbot.waitUntil(lambda: document.trainer.state == "paused", timeout=30_000)
    assert not document.project.network.is_pretrained and "from scratch" in said[-1]
    assert document.trainer.experiment.project is document.project
    document.trainer.reset()
    gestures.press(qtbot, build, "Templates")
    gestures.press(qtbot, QApplication.activePopupWidget(), "Pretrained")
    train(qtbot, build)
    assert document.model.network.is_pretrained


def test_working_out_the_features_can_be_cancelled(qtbot, window, build, monkeypatch):
    press(qtbot, build, "Download")
    go_on, look = threading.Event(), pictures._features
    monkeypatch.setattr(pictures, "_features", lambda *given: go_on.wait(10) and look(*given))
    build.document.trainer.train()
    qtbot.waitUntil((activity := window.findChild(Activity)).isVisible)
    qtbot.mouseClick(activity.cancel, Qt.MouseButton.LeftButton)
    go_on.set()
    qtbot.waitUntil(lambda: not build.document.trainer.busy)
    assert not build.document.runs
