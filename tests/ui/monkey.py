"""Uses the real window at random. The seed fixes the dice, but not how far the workers are when an action comes."""

import faulthandler
import gc
import random
import sys
import threading
import time
import traceback
import weakref
from collections import Counter, deque
from contextlib import ExitStack, suppress
from unittest.mock import patch

import numpy as np
import shiboken6
from PySide6.QtCore import QEvent, QEventLoop, QFile, QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QContextMenuEvent, QDesktopServices, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QScrollArea,
    QSlider,
    QTabBar,
    QWidget,
)

from annstudio.errors import StudioError
from annstudio.project import edits
from annstudio.ui.desktop import dialogs
from annstudio.ui.shell import text_size
from annstudio.ui.shell.menus import theme_commands
from annstudio.ui.shell.window import Window
from annstudio.ui.state import jobs
from annstudio.ui.storage import recovery
from annstudio.ui.widgets import Tile
from annstudio.ui.widgets.sharing import Offer
from tests.pretrained import stand_ins
from tests.ui import monkey_files

HANG_SECONDS = 60
LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
TYPED = QAbstractSpinBox, QLineEdit, QPlainTextEdit
CONTROLS = QAbstractButton, QComboBox, QSlider, QTabBar, QAbstractItemView, *TYPED
WORDS = "0", "1", "2", "3", "5", "12", "0.5", "0,01", "-1", "90", "1e99", "nan", "", "dense", "<b>a&b", "2024-02-30"
KEYS = "Del Left Right Up Down Return Space Esc Tab F2 Home End + - Ctrl+A Ctrl+C Ctrl+X Ctrl+V Ctrl+D Ctrl+Z".split()  # noqa: SIM905
ODDS = {
    "operate": 400, "click": 90, "drag": 70, "key": 70, "point": 30, "context_menu": 25, "wheel": 15, "turn_page": 50,
    "train": 50, "steer": 50, "finish": 30, "undo": 50, "change_role": 20, "change_file": 4, "save": 12, "open": 12,
    "open_tile": 6, "any_command": 12, "resize": 3, "switch_theme": 1, "quit": 1, "begin_job": 10, "edit_canvas": 50,
    "explore": 70, "drop": 8, "figure": 10, "start_from": 5, "present": 5, "lesson": 5, "read_help": 2,
    "shape": 8, "look_inside": 10, "start_empty": 2, "use_template": 8, "inspect": 10, "open_tabs": 10,
    "close_work": 3,
}  # fmt: skip
_PAGES = "data", "build", "build", "results", "results", "predict", "predict", "model"


class _Closed(Exception):
    """The window or dialog went in the middle of an action, which ends it."""


class Monkey:
    """A context manager. `faults` has the traceback of each unexpected exception, with the actions before it.

    `seen` has the class of each widget that has been in view. Pretrained networks are stand-ins, on a local server.
    """

    def __init__(self, folder, seed, quits=True):
        self.folder, self.dice, self._quits = folder, random.Random(seed), quits
        self.faults, self.done, self.trail = [], Counter(), deque(maxlen=12)
        self.seen = set()
        self._rng, self._used, self._leaving = np.random.default_rng(seed), Counter(), False

    def __enter__(self):
        monkey_files.write_all(self.folder, self._rng)
        self._patches = ExitStack()
        self._patches.enter_context(stand_ins.hub(self.folder / "networks"))
        self._threads = _threads()
        for owner, name, stand_in in (
            (QFileDialog, "getOpenFileName", lambda *_: (self._file_to_open(), "")),
            (
                QFileDialog,
                "getOpenFileNames",
                lambda *_: ([self._file_to_open(), str(self.folder / "shapes/disc/0.png")], ""),
            ),
            (QFileDialog, "getExistingDirectory", lambda *_: self._pick(self._files(monkey_files.FOLDERS))),
            (QFileDialog, "getSaveFileName", lambda *_: (self._file_to_save(), "")),
            (QDesktopServices, "openUrl", lambda _: True),
            (QFile, "moveToTrash", lambda file: file.remove()),
            (text_size, "Popen", lambda *_, **__: None),
            (dialogs, "ask", self._answer),
            (recovery, "home", lambda: self.folder / "recovery"),
            (recovery, "SECONDS_AFTER_A_CHANGE", 0.2),
            (recovery, "SECONDS_IN_TRAINING", 0.2),
            (sys, "excepthook", lambda _, error, __: self._note(error)),
            (sys, "unraisablehook", lambda unraisable: self._note(unraisable.exc_value)),
        ):
            self._patches.enter_context(patch.object(owner, name, stand_in))
        self._start()
        return self

    def __exit__(self, *_):
        with self._patches:
            self._leaving = True
            self.window.close()
            self._bury()
            faulthandler.cancel_dump_traceback_later()
        del self.window, self._top, self.document  # Python's record of each thread keeps the hooks, and so the monkey

    def act(self, name=None):
        if self.done.total() % 20 == 0:  # a frozen window ends the process
            faulthandler.dump_traceback_later(2 * HANG_SECONDS, exit=True, file=sys.__stderr__)
        name = name or self.dice.choices(list(ODDS), list(ODDS.values()))[0]
        if not (self.document.project or self.document.model or jobs.running_jobs()):
            name = self.dice.choice(["open", "open_tile", name])
        elif self.window.page_name == "welcome" and self.dice.random() < 0.5:
            name = "turn_page"
        self.trail.append(f"{name} on {self.window.page_name}, {self.document.trainer.state}")
        self.done[name] += 1
        try:
            getattr(self, name)()
            self._use_popups()
            # With no window manager, nothing gives it the keys back. Quit may have been chosen from a menu.
            if shiboken6.isValid(self.window) and not self.window.isActiveWindow():
                self.window.activateWindow()
            wait(self.dice.choice([0, 0, 0, 0, 0.01]))
        except _Closed:
            pass
        except Exception as error:
            self._note(error)
        if not (shiboken6.isValid(self.window) and self.window.isVisible()):
            self._bury()
            self._start()

    def operate(self):
        """Prefers the controls that have been used least."""
        self._use(self._reach(lambda widget: isinstance(widget, CONTROLS), self._novelty))

    def _novelty(self, control):
        return 1 / (1 + self._used[_name(control)])

    def _use(self, control):
        self._used[_name(control)] += 1
        inside = isinstance(control, QAbstractItemView | QSlider | QTabBar)
        place = self._place(control) if inside else control.mapTo(self._top, control.rect().center())
        typed = isinstance(control, TYPED)
        QTest.mouseClick(self._top.windowHandle(), LEFT, PLAIN, place)
        if typed:
            self._type()
        self._use_popups()

    def _type(self):
        if QApplication.focusWidget():
            self._press("Ctrl+A")
            for letter in self.dice.choice(WORDS):  # to the window, since a key can do away with what had the focus
                self._check_open()
                QTest.keyClick(self._top.windowHandle(), letter)
            self._press(self.dice.choice(["Return", "Return", "Tab", "Up"]))

    def click(self):
        click = self.dice.choice([QTest.mouseClick, QTest.mouseClick, QTest.mouseDClick])
        click(self._top.windowHandle(), LEFT, PLAIN, self._place(self._surface()))

    def drag(self):
        handle, surface = self._top.windowHandle(), self._surface()
        places = [self._place(surface) for _ in range(3)]
        QTest.mousePress(handle, LEFT, PLAIN, places[0])
        for place in places[1:]:
            self._check_open()
            QTest.mouseMove(handle, place)
            if self.dice.random() < 0.1:
                self.key()
        self._check_open()
        QTest.mouseRelease(handle, LEFT, PLAIN, places[-1])

    def point(self):
        QTest.mouseMove(self._top.windowHandle(), self._place(self._surface()))

    def wheel(self):
        turn = QPoint(0, self.dice.choice([-360, -120, 120, 360]))
        QTest.wheelEvent(self._top.windowHandle(), QPointF(self._place(self._surface())), turn)

    def context_menu(self):
        self._open_menu(self._surface())

    def _open_menu(self, surface):
        at = surface.mapFrom(self._top, self._place(surface))
        QTimer.singleShot(0, self._use_popups)  # some of Qt's own menus do not return until they are used
        QApplication.sendEvent(surface, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, surface.mapToGlobal(at)))

    def key(self):
        self._press(self.dice.choice(KEYS))

    def turn_page(self):
        self._command(*_PAGES)

    def explore(self):
        """Goes to one of a page's tabs or views, gives it time to fill, and works in it."""
        self.turn_page()
        for _ in range(2):
            self._rest()
            switches = [w for w in self._in_view() if isinstance(w, QTabBar) or w.property("kind") == "segment"]
            if switches:
                self._use(self._reach(switches.__contains__))
        self._rest()
        self._any("operate", "operate", "operate", "click", "drag", "point")

    def begin_job(self):
        """Each kind of work gets as far as a model, which chance alone seldom brings it."""
        job = self.dice.choice(list(monkey_files.JOBS))
        self.trail[-1] += f": {job}"
        self.window.files.read("Opening", lambda _: monkey_files.opened(job, self.folder), "build")
        self._rest()
        if self.dice.random() < 0.8:
            self.train()
            self._rest(5)
        self.open_tabs(["data"])
        self.dice.choice([self.inspect, self.open_tabs, self.look_inside])()

    def inspect(self):
        """Selects each of the first few layers, since the inspector differs by kind."""
        self._command("build")
        for id in self.document.project.network.ids[:8] if self.window.page_name == "build" else ():
            self.document.select([id])
            wait(0)
            self._in_view()

    def open_tabs(self, pages=("data", "results", "predict")):
        """Every tab of a page, and so those that only some data calls for."""
        self._command(*pages)
        self._rest()
        for bar in [widget for widget in self._in_view() if isinstance(widget, QTabBar)]:
            for tab in filter(bar.isTabVisible, range(bar.count())):
                QTest.mouseClick(bar, LEFT, PLAIN, bar.tabRect(tab).center())
                self._rest()
                self._in_view()

    def use_template(self):
        self._command("build")
        if buttons := [widget for widget in self._in_view() if widget.accessibleName() == "Templates"]:
            self._use(self._reach(buttons.__contains__))

    def edit_canvas(self):
        """Branches, blocks and notes, by the canvas's own commands."""
        self._command("build")
        if self.window.page_name != "build":
            return
        page, ids = self.window.page("build"), list(self.document.project.network.ids)
        page.show_view("layers")
        page.canvas.view.setFocus()
        first = self.dice.randrange(len(ids))
        self.document.select(ids[first : first + self.dice.choice([1, 1, 2, 3])])
        for keys in self.dice.choices(["A", "A", "C", "D", "Ctrl+G", "Ctrl+G", "O", "N", "F2", "Ctrl+D", "Menu"], k=2):
            self._press(keys)
            self._use_popups()
            if isinstance(QApplication.focusWidget(), TYPED):
                self._type()

    def start_from(self):
        self._command("build")
        for choice in self.window.findChildren(QComboBox):
            if choice.accessibleName() == "Start from" and choice.isVisible() and choice.isEnabled():
                choice.showPopup()

    def shape(self):
        self._command("data")
        self._work_with("Edit table", "Add a class")

    def look_inside(self):
        self._command("build")
        self._work_with("Neurons", "Filters", "Layer map", "Landscape", then=self.dice.choice([0, 4]))
        self._rest()
        for _ in range(8):  # until one hits a neuron, a map or a dot
            self.click()
            self._use_popups()
        self._work_with("Follow one row", "Replay")

    def _work_with(self, *names, then=4):
        """Presses one of these, if it is in view, and then prefers the controls that it brings up."""
        before = self._in_view()
        if buttons := [w for w in before if isinstance(w, QAbstractButton) and w.accessibleName() in names]:
            self._use(self._reach(buttons.__contains__))
            for _ in range(then):
                self._rest()
                self._use(self._reach(lambda w: isinstance(w, CONTROLS), lambda w: 1 if w in before else 50))

    def figure(self):
        """Enlarges, copies or saves one, with a few changes in its dialog."""
        offers = [offer.widget for offer in self.window.findChildren(Offer) if offer.widget.isVisible()]
        if offers:
            self._open_menu(self._reach(offers.__contains__))

    def drop(self):
        data, handle, at = QMimeData(), self._top.windowHandle(), self._place(self._surface())
        data.setUrls([QUrl.fromLocalFile(self.dice.choice(self._files()))])
        QApplication.sendEvent(handle, QDragEnterEvent(QPointF(at), Qt.DropAction.CopyAction, data, LEFT, PLAIN))
        QApplication.sendEvent(handle, QDropEvent(QPointF(at), Qt.DropAction.CopyAction, data, LEFT, PLAIN))

    def start_empty(self):
        self._command("new", "new", "new_pictures")
        self._rest()

    def present(self):
        self._command("hide_panels", "hide_panels", "full_screen")
        if self._quits and self.dice.random() < 0.1:
            text_size.reopen(self.window, 1.25)

    def lesson(self):
        """Begins to write one, or works in the one that is open."""
        self._command("build" if self.document.project and self.document.project.lesson else "write_lesson")
        self._rest()
        for _ in range(6):
            if self.window.page_name == "build" and (panel := self.window.page("build").lesson).isVisible():
                controls = [w for w in self._in_view() if isinstance(w, CONTROLS) and panel.isAncestorOf(w)]
                if controls:
                    self._use(self._reach(controls.__contains__, self._novelty))

    def read_help(self):
        self._command("help", "glossary")
        self._visit(self.window.help)

    def train(self):
        if (project := self.document.project) and (project.settings.epochs or 99) > 5 and self.dice.random() < 0.9:
            self.document.edit("Shorten", edits.with_settings(project, project.settings.updated(epochs=4)))
        self.document.trainer.set_speed(self.dice.choice(["full", "full", "full", "watch"]))
        self._command("train")

    def steer(self):
        self._command("train", "step", "step", "stop", "stop", "reset")

    def finish(self):
        """Gives the workers a moment. A run that is stopped must end."""
        trainer = self.document.trainer
        wait(0.3, lambda: not jobs.running_jobs())
        trainer.stop()
        assert wait(HANG_SECONDS, lambda: not trainer.busy), "training did not stop"

    def undo(self):
        self._command("undo", "undo", "redo")

    def change_role(self):
        if project := self.document.project:
            name, role = self.dice.choice(project.columns).name, self.dice.choice(["input", "target", "ignored"])
            self.document.edit_slowly("Change a role", lambda project: edits.with_role(project, [name], role))

    def change_file(self):
        rows, columns = self.dice.choice([12, 60, 150]), self.dice.sample(range(8), 7)
        monkey_files.write_table(self.folder / "mixed.csv", self._rng, rows, columns)
        self._command("reload")

    def save(self):
        self._command("save", "save_as", "save_model")

    def open(self):
        self.window.files.open(self.dice.choice(self._files()))
        wait(self.dice.choice([0, 1, 1]), lambda: not jobs.running_jobs())

    def open_tile(self):
        self._command("welcome")
        welcome = self.window.welcome
        self.dice.choice(self.dice.choice([welcome.samples, welcome.toys, welcome.lessons]).tiles).click()
        wait(self.dice.choice([0, 1, 1]), lambda: not jobs.running_jobs())

    def any_command(self):
        QApplication.clipboard().setText(self.dice.choice(["", "a\tb", (self.folder / "mixed.csv").read_text()]))
        self._command(*(name for name in self.window.menus.actions if name != "quit"))
        if self.window.help:
            self.window.help.close()

    def resize(self):
        self.window.resize(self.dice.randint(900, 1600), self.dice.randint(500, 1000))

    def switch_theme(self):
        self.dice.choice(theme_commands()).do()

    def quit(self):
        self._command("quit" if self._quits else "close")

    def close_work(self):
        """Discards what is open, with its runs and its undo history. No view may then hold on to its data."""
        self._leaving, data = True, self.document.project and weakref.ref(self.document.project.data)
        self._command("close")
        self._leaving = False
        if data and not self.document.project:
            assert wait(HANG_SECONDS, lambda: not jobs.running_jobs())
            gc.collect()
            assert not data(), "the closed work's data is still in memory"

    def _start(self):
        self.window = self._top = Window()
        self.document = self.window.document
        self.window.resize(1280, 720)
        self.window.show()
        self.window.activateWindow()
        wait(0)

    def _bury(self):
        if jobs.running_jobs() or _threads() - self._threads:
            self._note(AssertionError(f"Threads outlived the window: {jobs.running_jobs()}, {_threads()}"))
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if shiboken6.isValid(self.window):
            self._note(AssertionError("The closed window was not freed."))

    def _note(self, error):
        if not isinstance(error, StudioError):  # which the window shows as a plain refusal
            self.faults.append(("".join(traceback.format_exception(error)), list(self.trail)))

    def _command(self, *names):
        self._check_open()
        if possible := [name for name in names if self.window.menus.actions[name].isEnabled()]:
            self.trail[-1] += f": {(name := self.dice.choice(possible))}"
            self.window.menus.actions[name].trigger()

    def _press(self, keys):
        self._check_open()
        self.trail[-1] += f" [{keys}]"
        combination = QKeySequence(keys)[0]
        QTest.keyClick(self._top.windowHandle(), combination.key(), combination.keyboardModifiers())

    def _rest(self, seconds=1):
        wait(seconds, lambda: not jobs.running_jobs())
        self._check_open()

    def _check_open(self):
        if not (shiboken6.isValid(self._top) and self._top.isVisible()):
            raise _Closed

    def _any(self, *names):
        for name in self.dice.choices(names, k=4):
            self._check_open()
            getattr(self, name)()
            self._use_popups()

    def _visit(self, other):
        """Works for a while in another window, or a dialog."""
        before, self._top = self._top, other
        try:
            with suppress(_Closed):
                other.activateWindow()
                wait(0)
                self._any("operate", "operate", "operate", "click", "key")
                self._rest()
                other.close()
        finally:
            self._top = before

    def _in_view(self):
        self._check_open()
        widgets = [w for w in self._top.findChildren(QWidget) if w.isVisible() and w.window() is self._top]
        self.seen.update(map(type, [self._top, *widgets]))
        return [widget for widget in widgets if widget.isEnabled()]

    def _reach(self, suits, odds=lambda _: 1):
        """Scrolls to one of the widgets that a person could use."""
        widgets = list(filter(suits, self._in_view()))
        widget = parent = self.dice.choices(widgets, [odds(widget) for widget in widgets])[0]
        while parent := parent.parentWidget():
            if isinstance(parent, QScrollArea):
                parent.ensureWidgetVisible(widget)
        self.trail[-1] += f": {_name(widget)}"
        return widget

    def _surface(self):
        """Canvases, plots and lists come up most, being large and having no children."""
        return self._reach(
            lambda widget: widget.height() > 0 and all(map(_is_mark, widget.findChildren(QWidget))),
            lambda widget: widget.width() * widget.height() + 1,
        )

    def _place(self, widget):
        x, y = (self.dice.triangular() for _ in range(2))
        return widget.mapTo(self._top, QPoint(int(x * widget.width()), int(y * widget.height())))

    def _use_popups(self):
        for _ in range(3):
            if QApplication.activePopupWidget():
                wait(0)  # a menu that is open while the work goes on may be out of date
            popup = QApplication.activePopupWidget()
            self.seen.update(map(type, popup.findChildren(QWidget) if popup else ()))
            if popup and (tiles := popup.findChildren(Tile)):
                self.trail[-1] += f" > {(tile := self.dice.choice(tiles)).accessibleName()}"
                QTest.mouseClick(tile, LEFT)
            elif isinstance(popup, QMenu):
                actions = [a for a in popup.actions() if a.isEnabled() and a.isVisible() and not a.isSeparator()]
                if actions:
                    action = self.dice.choice(actions)
                    self.trail[-1] += f" > {action.text()}"
                    popup.setActiveAction(action)
                    QTest.keyClick(popup, Qt.Key.Key_Return)
            elif popup and (view := popup.findChild(QAbstractItemView)) and (rows := view.model().rowCount()):
                view.setCurrentIndex(view.model().index(self.dice.randrange(rows), 0))
                self.trail[-1] += f" > {view.currentIndex().data()}"
                QTest.keyClick(view, Qt.Key.Key_Return)
        while popup := QApplication.activePopupWidget():
            popup.close()
        if (dialog := QApplication.activeModalWidget()) and dialog is not self._top:
            self._visit(dialog)
            assert wait(HANG_SECONDS, lambda: not (left := QApplication.activeModalWidget()) or left.close())

    def _answer(self, parent, question, detail, answers):
        if self._leaving:
            return dialogs.Answer.Discard
        wait(self.dice.choice([0, 0.05]))  # work goes on behind a dialog
        offered = [answer for answer in dialogs.Answer if answer & answers and answer.value.bit_count() == 1]
        answer = self.dice.choice(offered + [dialogs.Answer.Discard] * 2 * (dialogs.Answer.Discard in offered))
        self.trail[-1] += f" ? {answer.name}"
        return answer

    def _files(self, usable=("*.csv", "*.annproj", "*.annmodel", "*.annlesson", *monkey_files.FOLDERS)):
        return sorted(path for pattern in usable for path in self.folder.glob(pattern))

    def _file_to_open(self):
        """Half of the time, the one that the project came from, which suits its model."""
        own = self.document.project and self.document.project.data.reading.origin.path
        others = [*self._files(), self.folder / "shapes/disc/0.png"]
        return self._pick([own] * 9 if own and self.dice.random() < 0.5 else others)

    def _file_to_save(self):
        return self._pick([self.folder / "one", self.folder / "two", self.folder / "gone" / "one"])

    def _pick(self, paths):
        """A dialog is cancelled if its window closes meanwhile."""
        wait(self.dice.choice([0, 0.05]))
        return str(self.dice.choice([*paths, ""])) if self.window.isVisible() else ""


def wait(seconds, until=lambda: False):
    """Runs a real event loop, in which objects that are to be deleted later are deleted. Says whether `until` came."""
    end = time.monotonic() + seconds
    while True:
        loop = QEventLoop()
        QTimer.singleShot(3 if seconds else 0, loop.quit)
        loop.exec()
        if (came := until()) or time.monotonic() >= end:
            return came


def _is_mark(widget):
    return widget.testAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)


def _name(widget):
    return f"{type(widget).__name__} {widget.accessibleName()}"


def _threads():
    """Python's own. It lists Qt's as daemons, for ever; those are the jobs."""
    return {thread for thread in threading.enumerate() if not thread.daemon}
