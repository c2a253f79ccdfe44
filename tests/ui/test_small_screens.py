"""Every page, for each kind of data, and every lesson step fits a projector and a screen at 200%.

The same walk checks the names for screen readers.
"""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QSize
from PySide6.QtWidgets import QLabel, QMainWindow, QTabBar

from annstudio.data.reading import read
from annstudio.network.layers import PALETTE
from annstudio.progress import silent
from annstudio.project import edits
from annstudio.project.forecasting import with_forecast
from annstudio.project.shaping import without_rows
from annstudio.project.teaching.lessons import LESSONS
from annstudio.project.teaching.toys import toy_project
from annstudio.shipped import SAMPLES
from annstudio.ui.pages.data.against_target import AgainstTarget
from annstudio.ui.storage.files import read_data
from annstudio.ui.widgets import Box, Button, Label, Segmented, column, row
from tests.pictures import write_shapes
from tests.ui.clipping import DOUBLED, PROJECTOR, clipped
from tests.ui.gestures import settle
from tests.ui.naming import unnamed

_CHANGE_THE_PROJECT = ("Role", "Kind", "Speed")


def _table(name, *targets):
    return edits.new_project(read(SAMPLES / f"{name}.csv"), targets)


def _pictures(folder):
    return read_data(None, write_shapes(folder / "shapes", each=12), silent).project


KINDS = {
    "classes": lambda _: _table("penguins", "species"),
    "numbers": lambda _: _table("penguins", "body_mass_g"),
    "text": lambda _: _table("bank-questions", "topic"),
    "toy": lambda _: toy_project("circle"),
    "pictures": _pictures,
    "series": lambda _: with_forecast(_table("jobs", "thousand_jobs"), ahead=12),
    "unusual rows": lambda _: edits.with_unusual(_table("penguins")),
    "unusual pictures": lambda folder: edits.with_unusual(_pictures(folder)),
}


def _opened(qtbot, window, project):
    window.document.open(edits.with_settings(project, project.settings.updated(epochs=1, members=2)))
    window.document.go("build")
    settle(qtbot)
    return window.page("build")


def _faces(qtbot, page):
    """Shows each of a page's tabs and views in turn."""
    yield ""
    for bar in page.findChildren(QTabBar):
        for place in range(bar.count()):
            if bar.isVisible() and bar.isTabVisible(place) and place != bar.currentIndex():
                bar.setCurrentIndex(place)
                settle(qtbot)
                yield bar.tabText(place)
    for switch in page.findChildren(Segmented):
        for button in switch.buttons.values() if switch.accessibleName() not in _CHANGE_THE_PROJECT else ():
            if button.isVisible() and not button.isChecked():
                button.click()
                settle(qtbot)
                yield button.text()


def test_the_check_finds_cut_words_and_hidden_buttons(qtbot):
    qtbot.addWidget(window := QMainWindow())
    window.setCentralWidget(Box(column(row(label := Label("Follow one row"), button := Button("Next"), None))))
    window.show()
    assert not clipped(window)
    label.setFixedWidth(40)
    button.setFixedWidth(1000)
    faults = " ".join(clipped(window))
    assert "“Follow one row” is" in faults and "960 x 540: the window needs" in faults


def test_the_check_finds_what_a_screen_reader_cannot_name(qtbot, window, document):
    page = window.page("build")
    view = page.canvas.view
    qtbot.waitUntil(lambda: view.viewport().findChildren(QLabel) != [])  # they come unasked
    assert not unnamed(window)
    page.bar.reset.setText("")
    page.bar.reset.setAccessibleName("")
    view.spoken.refresh = lambda: None
    view.viewport().findChild(QLabel).hide()
    faults = " ".join(unnamed(window))
    assert "Button in TrainingBar" in faults and "the card Input" in faults
    document.go("data")
    settle(qtbot)
    window.page("data").findChild(AgainstTarget).setAccessibleName("")
    assert len(unnamed(window)) == 1


def test_the_data_page_does_not_widen_the_window_as_it_opens(qtbot, window):
    window.resize(DOUBLED)
    window.document.open(without_rows(KINDS["classes"](None), [1, 2]))  # which adds a tab
    window.document.go("data")
    settle(qtbot)
    assert window.size() == DOUBLED and not clipped(window)


def test_the_start_screen_fits(window):
    assert not clipped(window) + unnamed(window)


@pytest.mark.parametrize("kind", KINDS)
def test_every_page_fits_and_is_named(qtbot, window, tmp_path, kind):
    _opened(qtbot, window, KINDS[kind](tmp_path))
    faults = clipped(window)
    window.document.trainer.train()
    settle(qtbot)
    for name in ("build", "data", "results", "predict"):
        window.document.go(name)
        settle(qtbot)
        for face in _faces(qtbot, window.page(name)):
            sizes = [DOUBLED] if face and name != "build" else [PROJECTOR, DOUBLED]  # only Build rearranges itself
            faults += [f"{name} {face}, {fault}" for fault in clipped(window, sizes) + unnamed(window)]
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("name", LESSONS)
def test_every_lesson_step_fits(qtbot, window, name):
    window.files.open_lesson(name)
    settle(qtbot)
    faults, sizes = [], [PROJECTOR, DOUBLED]
    for place in range(len(window.document.project.lesson.steps) + 1):
        window.page("build").lesson.guide.go(place)
        settle(qtbot)
        sizes.reverse()  # which saves one change of size
        faults += [f"step {place + 1}, {fault}" for fault in clipped(window, sizes) + unnamed(window)]
    assert not faults, "\n".join(faults)


def test_each_palette_fits_without_scrolling_and_every_layer_is_in_one(qtbot, window, tmp_path):
    offered, wide = {}, tmp_path / "wide.csv"
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 100))).add_prefix("x")
    frame.assign(y=frame.x0 + frame.x1, colour=["red", "blue"] * 30).to_csv(wide, index=False)
    for kind, project in (KINDS | {"wide": lambda _: edits.new_project(read(wide), ["y"])}).items():
        page = _opened(qtbot, window, project(tmp_path / kind))
        page.show_view("layers")
        page.pretrained.say("The offer of a pretrained network takes two lines.\nThis is the second.")
        assert not clipped(window, [QSize(1280, 720)])
        assert page.palette_panel.list.verticalScrollBar().maximum() == 0, kind
        offered[kind] = {layer.title for layer in page.palette_panel.list.entries}
    assert set().union(*offered.values()) == {layer.title for layer in PALETTE}
    assert not offered["classes"] & {"Convolution", "LSTM", "Words"}
    assert not offered["pictures"] & {"Select columns", "Embedding", "LSTM"}
