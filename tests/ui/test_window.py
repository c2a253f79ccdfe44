import copy
import gc
import subprocess
import sys
import weakref

import numpy as np
import pytest
import shiboken6
from PySide6.QtCore import QEvent, QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

import annstudio
from annstudio.data.reading import read
from annstudio.project import edits
from annstudio.project.teaching.lessons import lesson_project
from annstudio.shipped import SAMPLES
from annstudio.ui.desktop import preferences
from annstudio.ui.desktop.dialogs import Answer
from annstudio.ui.shell.window import Window
from annstudio.ui.state import jobs

LEFT, CONTROL = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier
PENGUINS = SAMPLES / "penguins.csv"


def settle(qtbot):
    qtbot.waitUntil(lambda: not jobs.running_jobs(), timeout=30_000)


def test_the_main_job(qtbot, window, person, tmp_path):
    document = window.document
    person.file = PENGUINS
    qtbot.mouseClick(window.welcome.open, LEFT)
    settle(qtbot)
    assert (window.page_name, window.windowTitle()) == ("data", "penguins[*] – ANN Studio")
    assert [column.name for column in document.project.design.targets] == ["species"]

    qtbot.mouseClick(window.rail.buttons["build"], LEFT)
    bar = window.page("build").bar
    qtbot.mouseClick(bar.train, LEFT)
    settle(qtbot)
    assert document.model.scores["accuracy"] >= 0.98
    assert (bar.score.text(), bar.score_note.text()) == (document.model.findings.headline, "on unseen rows")
    np.testing.assert_array_equal(document.model.weights, annstudio.train(PENGUINS, "species").weights)
    answers = document.model.predict(PENGUINS)

    for key, name in ((Qt.Key.Key_E, "birds.annmodel"), (Qt.Key.Key_S, "birds")):
        person.file = tmp_path / name
        qtbot.keyClick(window, key, CONTROL)
        settle(qtbot)
    qtbot.keyClick(window, Qt.Key.Key_W, CONTROL)
    assert (document.project, person.asked) == (None, [])

    qtbot.mouseClick(window.welcome.recent.tiles[0], LEFT)
    settle(qtbot)
    assert document.path == tmp_path / "birds.annproj"
    assert document.trainer.shown_run is document.runs[0]
    assert document.model.predict(PENGUINS).equals(answers)
    assert annstudio.load(tmp_path / "birds.annmodel").predict(PENGUINS).equals(answers)


@pytest.mark.parametrize("page", ["data", "results", "predict"])
def test_the_rail_leads_to_each_page(qtbot, window, trained, page):
    qtbot.mouseClick(window.rail.buttons[page], LEFT)
    assert window.page(page).isVisible()
    assert [name for name, button in window.rail.buttons.items() if button.isChecked()] == [page]


def test_a_dropped_file_opens(qtbot, window):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(SAMPLES / "iris.csv")])
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPoint(300, 300), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(window, event)
    qtbot.waitUntil(lambda: window.document.name == "iris")
    assert preferences.recent_files() == [SAMPLES / "iris.csv"]


def test_pasted_cells_become_a_table(qtbot, window):
    QApplication.clipboard().setText("size\tprice\n1\t10\n2\t21\n3\t29\n")
    window.menus.actions["paste"].trigger()
    settle(qtbot)
    assert window.document.project.data.frame["price"].tolist() == [10, 21, 29]


def test_a_damaged_file_leaves_the_open_work_alone(qtbot, window, trained, person, tmp_path):
    before = trained.contents
    (tmp_path / "broken.annproj").write_bytes(b"PK\x03\x04 and no more")
    window.files.open(tmp_path / "broken.annproj")
    settle(qtbot)
    assert "broken.annproj" in window.notice.text()
    assert (trained.contents, person.asked) == (before, [])


def test_unsaved_work_is_not_lost_to_a_cancelled_or_failed_save(qtbot, window, trained, person, tmp_path):
    for answer, file in ((Answer.Cancel, None), (Answer.Save, None), (Answer.Save, tmp_path / "absent" / "x.annproj")):
        person.answer, person.file = answer, file
        window.close()
        settle(qtbot)
        assert window.isVisible()
        assert trained.dirty
    assert "x.annproj" in window.notice.text()


@pytest.mark.parametrize("answer", [Answer.Save, Answer.Discard])
def test_closing_during_training(qtbot, window, document, person, tmp_path, answer):
    project = document.project
    document.edit("Endless", edits.with_settings(project, project.settings.updated(epochs=None)))
    qtbot.keyClick(window, Qt.Key.Key_F5)
    qtbot.waitUntil(lambda: bool(document.trainer.latest and document.trainer.latest.epoch))
    person.answer, person.file = answer, tmp_path / "work.annproj"
    window.close()
    qtbot.waitUntil(lambda: not shiboken6.isValid(window))
    assert not jobs.running_jobs()
    assert person.file.exists() == bool(document.runs) == (answer == Answer.Save)


def test_slow_work_shows_progress_and_can_be_cancelled(qtbot, window):
    def endless(progress):
        while True:
            progress(0.4, "Counting")

    job = window.document.work("Starting", endless, pytest.fail)
    qtbot.waitUntil(lambda: window.activity.isVisible() and window.activity.label.text() == "Counting…")
    with qtbot.waitSignal(job.ended):
        qtbot.mouseClick(window.activity.cancel, LEFT)
    assert window.activity.isHidden()


def test_help_shows_the_manual(qtbot, window):
    qtbot.keyClick(window, Qt.Key.Key_F1)
    assert window.help.text.toPlainText().startswith(window.help.contents.currentItem().text())


def test_the_welcome_screen_loads_no_slow_library():
    code = (
        "import sys, annstudio.ui.shell.window; print([m for m in ('pandas', 'pyqtgraph', 'PIL') if m in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


@pytest.mark.parametrize("kind", ["table", "lesson", "pictures"])
def test_a_closed_window_is_freed_with_its_data(qtbot, kind, person):
    window = Window()
    window.show()
    if kind == "lesson":
        window.document.open(copy.deepcopy(lesson_project("2-xor", 2)))
    else:
        window.files.open(PENGUINS if kind == "table" else SAMPLES / "digits.zip")
    settle(qtbot)
    window.document.go("build")
    window.document.trainer.step()
    settle(qtbot)
    window.document.trainer.stop()
    for page in ("data", "build", "results", "predict"):
        settle(qtbot)
        window.document.go(page)
    window.show_help()
    held = [window, window.document, window.document.project.data, window.document.run, window.page("build")]
    references = [weakref.ref(each) for each in held]
    window.close()
    del window, held
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    assert [reference() for reference in references] == [None] * 5


def test_a_menu_closes_when_an_edit_ends_behind_it(qtbot, window, document):
    window.page("build").canvas.commands.actions["add"].trigger()
    assert QApplication.activePopupWidget()
    document.edit_slowly("Change the target", lambda project: edits.with_targets(project, ["sex"]))
    qtbot.waitUntil(lambda: document.history.canUndo())
    assert not QApplication.activePopupWidget()


def test_the_keys_never_go_to_a_view_that_is_out_of_sight(qtbot, window):
    document = window.document
    window.files.open(SAMPLES / "digits.zip")
    qtbot.waitUntil(lambda: window.page_name == "data", timeout=30_000)
    window.page("data").pictures.shelf.grid.setFocus()
    document.go("build")
    document.open(edits.new_project(read(PENGUINS), ["species"]))
    document.go("data")
    assert QApplication.focusWidget().isVisible()
