import gc
import weakref
from types import SimpleNamespace

import pytest
import shiboken6
from PySide6.QtCore import QEvent, QSettings
from PySide6.QtWidgets import QApplication, QFileDialog

from annstudio.data.reading import read
from annstudio.project import edits
from annstudio.shipped import SAMPLES
from annstudio.ui import theme
from annstudio.ui.desktop import dialogs
from annstudio.ui.desktop.overrides import guard_overrides
from annstudio.ui.shell.window import Window
from annstudio.ui.state import jobs
from annstudio.ui.storage import recovery


@pytest.fixture(scope="session", autouse=True)
def themed(qapp):
    guard_overrides()
    theme.install(qapp, "light")


@pytest.fixture(autouse=True)
def isolated(qtbot, tmp_path, monkeypatch):
    """Each test has its own preferences, collects garbage on its own thread as the app does, and leaves no job."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "preferences"))
    monkeypatch.setattr(recovery, "home", lambda: tmp_path / "recovery")
    monkeypatch.setattr(recovery, "SECONDS_AFTER_A_CHANGE", 3600)
    monkeypatch.setattr(recovery, "SECONDS_IN_TRAINING", 3600)
    gc.disable()
    yield
    for job in jobs.running_jobs():
        if job.cancelled:
            job.wait(10_000)
    leaked = [job for job in jobs.running_jobs() if job.isRunning()]
    jobs.end_all_jobs()
    theme.set_mode("light")
    gc.collect(1)
    gc.enable()
    assert not leaked, "a worker thread outlived its test"


@pytest.fixture
def person(monkeypatch):
    """Stands in for the dialogs: `file` is what the person picks, `answer` what they press, `asked` what they saw."""
    person = SimpleNamespace(file=None, answer=dialogs.Answer.Discard, asked=[])

    def pick(*_):
        return str(person.file or ""), ""

    def ask(parent, question, detail, answers):
        person.asked.append(question)
        return person.answer

    monkeypatch.setattr(QFileDialog, "getOpenFileName", pick)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", pick)
    monkeypatch.setattr(dialogs, "ask", ask)
    return person


@pytest.fixture(scope="module")
def closed_windows(request):
    """Weak references, checked late because pytest holds a test's fixtures until the next test begins."""
    by_test, failures = [], request.session.testsfailed
    yield by_test
    gc.collect()
    leaked = [name for name, references in by_test[:-1] if any(reference() for reference in references)]
    if request.session.testsfailed == failures:  # a failure's traceback holds its window
        assert not leaked, "closed windows are still in memory"


@pytest.fixture
def new_window(qtbot, person, closed_windows, request):
    """Makes windows on their welcome screens, which train at full speed. Closing one must destroy it."""
    windows, references = [], []

    def new_window():
        windows.append(window := Window())
        references.extend([weakref.ref(window), weakref.ref(window.document)])
        window.document.trainer.speed = "full"
        window.resize(1280, 720)
        with qtbot.waitActive(window):
            window.show()
            window.activateWindow()
        return window

    closed_windows.append((request.node.name, references))
    yield new_window
    person.answer = dialogs.Answer.Discard
    for window in filter(shiboken6.isValid, windows):
        window.close()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not any(map(shiboken6.isValid, windows)), "a window outlived its test"


@pytest.fixture
def window(new_window):
    return new_window()


@pytest.fixture
def document(window):
    """The window's document with the penguins open on the Build page, set to train for only a few epochs."""
    project = edits.new_project(read(SAMPLES / "penguins.csv"), ["species"])
    window.document.open(edits.with_settings(project, project.settings.updated(epochs=12)))
    window.document.go("build")
    return window.document


@pytest.fixture
def trained(qtbot, document):
    """The same document with one finished run."""
    document.trainer.train()
    qtbot.waitUntil(lambda: not document.trainer.busy, timeout=30_000)
    return document
