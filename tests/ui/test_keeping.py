"""Work is never lost: autosave and recovery, saving during training, sources that change, and models on their own."""

import os
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog, QPushButton

from annstudio import workflow
from annstudio.network.layers import Dense, Dropout
from annstudio.network.network import Network
from annstudio.project import edits
from annstudio.project.storage.files import open_project, save_project
from annstudio.project.teaching.toys import toy_project
from annstudio.shipped import SAMPLES
from annstudio.ui.state import jobs
from annstudio.ui.storage import recovery
from annstudio.ui.storage.exports import EXPORTS, ExportButton
from annstudio.ui.storage.files import Files
from tests.formats.make import draw_lines

DOOMED = """
import sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
from annstudio.options import project_from
from annstudio.project import edits
from annstudio.ui.storage import recovery
from annstudio.ui.shell.window import Window

recovery.home, recovery.SECONDS_IN_TRAINING = lambda: Path(sys.argv[1]), 0.3
app = QApplication()
window = Window()
project = project_from(sys.argv[2], "species", hidden=[7], members=1)
window.document.open(edits.with_settings(project, project.settings.updated(epochs=None)))
window.document.trainer.train()
app.exec()
"""


def settle(qtbot):
    qtbot.waitUntil(lambda: not jobs.running_jobs(), timeout=30_000)


def press(qtbot, notice, words):
    QApplication.processEvents()  # Qt shows new buttons on the next turn
    (button,) = [b for b in notice.findChildren(QPushButton) if b.accessibleName() == words and not b.isHidden()]
    qtbot.mouseClick(button, Qt.MouseButton.LeftButton)
    settle(qtbot)


def opened(qtbot, window, path):
    window.files.open(path)
    settle(qtbot)
    return window.document


def redesign(document, **settings):
    project = edits.with_network(document.project, Network.chain(Dense(9), Dropout()))
    document.edit("Redesign", edits.with_settings(project, project.settings.updated(**settings)))


def kept_work():
    return list(recovery.home().glob("*/work.annproj"))


def test_the_work_of_a_killed_window_comes_back(qtbot, window, person, tmp_path):
    command = [sys.executable, "-c", DOOMED, recovery.home(), SAMPLES / "iris.csv"]
    with subprocess.Popen(command, env=os.environ | {"XDG_CONFIG_HOME": str(tmp_path)}) as doomed:
        try:
            qtbot.waitUntil(lambda: any(open_project(path).runs for path in kept_work()), timeout=60_000)
            window.recovery.offer()
            assert not window.recovery.notice.text()  # that window still lives
        finally:
            doomed.kill()
    window.recovery.offer()
    assert "“iris”" in window.recovery.notice.text()
    press(qtbot, window.recovery.notice, "Restore it")
    document = window.document
    assert document.project.network[2].layer.neurons == 7
    assert document.trainer.can_resume and document.run.state.position.step
    assert document.dirty and kept_work()  # a second crash would lose nothing either
    person.file = tmp_path / "safe.annproj"
    window.files.save()
    settle(qtbot)
    assert not list(recovery.home().iterdir())


def test_two_windows_keep_their_work_apart(qtbot, window, document, monkeypatch):
    monkeypatch.setattr(recovery, "SECONDS_AFTER_A_CHANGE", 0)
    other = type(document)(window)
    others = recovery.Recovery(other, Files(other, window))
    other.open(document.project)
    redesign(document, seed=1)
    redesign(other, seed=2)
    qtbot.waitUntil(lambda: len(kept_work()) == 2)
    others.offer()
    assert not others.notice.text()
    window.close()  # and its changes are discarded
    assert [open_project(path).project.settings.seed for path in kept_work()] == [2]
    others.close()


@pytest.mark.parametrize(("choice", "left"), [("Dismiss", 1), ("Delete it", 0)])
def test_work_left_behind_stays_until_it_is_deleted(qtbot, window, document, choice, left):
    redesign(document)
    window.recovery.save_now()
    settle(qtbot)
    shutil.copytree(window.recovery.slot.folder, recovery.home() / "left behind")
    window.recovery.offer()
    press(qtbot, window.recovery.notice, choice)
    window.close()
    assert len(kept_work()) == left


def test_the_person_is_told_if_autosave_fails(qtbot, window, document):
    recovery.home().write_text("in the way")
    redesign(document)
    window.recovery.save_now()
    settle(qtbot)
    assert "Autosave is not working" in window.recovery.notice.text()


def test_a_run_saved_under_way_ends_as_if_it_had_never_stopped(qtbot, window, document, person, tmp_path):
    redesign(document, epochs=8, early_stopping=False)
    trainer, unbroken = document.trainer, workflow.train_project(document.project)
    trainer.speed = "slow"
    trainer.train()
    qtbot.waitUntil(lambda: bool(trainer.latest and trainer.latest.epoch))
    person.file = tmp_path / "work.annproj"
    window.files.save()
    trainer.set_speed("full")
    settle(qtbot)
    assert "contains all your data" in window.notice.text()
    np.testing.assert_array_equal(document.model.weights, unbroken.model.weights)

    opened(qtbot, window, person.file)
    assert trainer.can_resume
    trainer.train()
    settle(qtbot)
    np.testing.assert_array_equal(document.model.weights, unbroken.model.weights)
    np.testing.assert_array_equal(document.run.history.points, unbroken.history.points)


def fail(*_):
    raise MemoryError


def train_endlessly(qtbot, document):
    redesign(document, epochs=None)
    document.trainer.train()
    qtbot.waitUntil(lambda: bool(document.trainer.latest and document.trainer.latest.epoch))


def test_a_failure_in_training_leaves_the_run_as_it_was_last_kept(qtbot, window, document, monkeypatch):
    train_endlessly(qtbot, document)
    window.recovery.save_now()
    qtbot.waitUntil(lambda: bool(kept_work()))
    monkeypatch.setattr(workflow.Experiment, "snapshot", fail)
    settle(qtbot)
    assert "memory" in window.notice.text()
    assert document.trainer.can_resume


def test_a_failure_in_autosave_does_not_end_the_training(qtbot, window, document, monkeypatch):
    train_endlessly(qtbot, document)
    monkeypatch.setattr(workflow.Experiment, "result", fail)
    window.recovery.save_now()
    qtbot.waitUntil(lambda: "could not be saved" in window.notice.text())
    assert document.trainer.state == "training"


@pytest.fixture
def source(qtbot, window, person, tmp_path):
    """A table of the person's own, from which a trained project has been saved beside it."""
    document = opened(qtbot, window, source := shutil.copy(SAMPLES / "iris.csv", tmp_path / "mine.csv"))
    document.edit("Ignore", edits.with_role(document.project, [document.project.columns[0].name], "ignored"))
    redesign(document, epochs=2, members=1)
    document.trainer.train()
    settle(qtbot)
    person.file = tmp_path / "mine.annproj"
    window.files.save()
    settle(qtbot)
    return source


def test_a_project_opens_without_its_source(qtbot, window, source):
    before = window.document.project.data.frame, window.document.model.scores
    source.unlink()
    document = opened(qtbot, window, source.with_suffix(".annproj").rename(source.with_name("moved.annproj")))
    assert document.project.data.frame.equals(before[0]) and document.model.scores == before[1]
    assert document.run.is_current(document.project)
    assert not window.notice.text()


def test_a_changed_source_is_offered_and_keeps_the_design(qtbot, window, source):
    design = window.document.project.design
    source.write_text(source.read_text() + source.read_text().splitlines()[1])
    document = opened(qtbot, window, source.with_suffix(".annproj"))
    assert "“mine.csv” has changed" in window.notice.text()
    press(qtbot, window.notice, "Reload")
    assert (len(document.project.data.frame), document.project.design) == (151, design)
    assert not document.run.is_current(document.project)


def test_no_output_replaces_an_input(qtbot, window, person, source):
    before = source.read_bytes()
    person.file = source.with_name("another name for it.xlsx")
    person.file.hardlink_to(source)
    button = ExportButton(window.document)
    qtbot.addWidget(button)
    button.choices[EXPORTS[0]].trigger()
    settle(qtbot)
    assert "holds your own data" in person.asked[-1]
    assert person.file.read_bytes() == before


@pytest.mark.parametrize("destination", EXPORTS[1:], ids=lambda destination: destination.words)
def test_the_button_exports(qtbot, window, trained, person, tmp_path, destination):
    button = ExportButton(trained)
    qtbot.addWidget(button)
    person.file = tmp_path / "out"
    button.choices[destination].trigger()
    settle(qtbot)
    assert (tmp_path / f"out{destination.suffix}").stat().st_size > 1000
    assert destination.use in window.notice.text()


def test_a_model_opens_on_its_own(qtbot, window, trained, tmp_path):
    model = trained.model
    model.save(tmp_path / "birds.annmodel")
    trained.go("results")
    document = opened(qtbot, window, tmp_path / "birds.annmodel")
    page = window.page("model")
    assert (document.project, document.dirty, page.isVisible()) == (None, False, True)
    assert [name for name, button in window.rail.buttons.items() if button.isVisible()] == ["model", "predict"]
    assert page.verdict.text() == model.verdict and "bill_length_mm" in page.takes.text()
    assert not page.grab().isNull()
    qtbot.mouseClick(page.predict, Qt.MouseButton.LeftButton)
    settle(qtbot)
    assert window.page("predict").one.isVisible()
    assert document.model.predict(SAMPLES / "penguins.csv").equals(model.predict(SAMPLES / "penguins.csv"))


def test_a_folder_of_pictures_opens(qtbot, window, tmp_path):
    draw_lines(np.random.default_rng(0), tmp_path / "lines", 12)
    document = opened(qtbot, window, tmp_path / "lines")
    assert document.preprocessing.task.classes == ("across", "down")
    draw_lines(np.random.default_rng(0), tmp_path / "lines", 14)
    window.menus.actions["reload"].trigger()
    settle(qtbot)
    assert len(document.project.data.pixels) == 14


def test_an_unexpected_error_is_calm_and_the_work_survives(qtbot, window, trained, monkeypatch):
    before = trained.contents
    monkeypatch.setattr(sys, "excepthook", window.show_unexpected)
    trained.work("Dividing", lambda _: 1 / 0, pytest.fail)
    settle(qtbot)
    assert window.notice.text() == "Something unexpected went wrong. Your work is still here."
    press(qtbot, window.notice, "Copy details")
    assert "ZeroDivisionError" in QApplication.clipboard().text()
    assert trained.contents == before


def test_a_slow_save_does_not_overwrite_a_later_one(qtbot, window, document, person, tmp_path, monkeypatch):
    def slow_for_the_first(path, saved):
        time.sleep(0.3 if saved.project.settings.epochs == 12 else 0)
        save_project(path, saved)

    monkeypatch.setattr("annstudio.project.storage.files.save_project", slow_for_the_first)
    person.file = tmp_path / "work.annproj"
    window.files.save()
    document.edit("Epochs", edits.with_settings(document.project, document.project.settings.updated(epochs=7)))
    window.files.save()
    settle(qtbot)
    assert (open_project(person.file).project.settings.epochs, document.dirty) == (7, False)


def test_what_is_open_stays_while_a_dialog_asks_about_it(qtbot, window, document):
    dialog = QDialog(window)
    dialog.open()
    assert opened(qtbot, window, SAMPLES / "iris.csv").name == "penguins"
    dialog.close()
    qtbot.waitUntil(lambda: document.name == "iris")


def test_a_slow_edit_is_not_made_to_other_data_that_came_meanwhile(qtbot, window, document):
    table, toy = document.project.data, toy_project("circle")
    document.edit_slowly("Ignore", lambda project: edits.with_role(project, [project.columns[0].name], "ignored"))
    document.edit_with("Reading", lambda _: table, "Reload", edits.with_data)
    document.edit("Go to the next step", toy)
    settle(qtbot)
    assert document.project is toy


def test_slow_edits_take_effect_in_the_order_they_were_made(qtbot, document):
    def give_role(role, seconds):
        document.edit_slowly(role, lambda project: time.sleep(seconds) or edits.with_role(project, ["sex"], role))

    give_role("ignored", 0.1)
    give_role("input", 0)
    settle(qtbot)
    assert [column.role for column in document.project.columns if column.name == "sex"] == ["input"]
