"""Full screen, panels that hide, larger text and enlarged plots."""

from PySide6.QtCore import QSize
from PySide6.QtTest import QTest

from annstudio.ui.shell import text_size
from annstudio.ui.widgets.enlarged import Enlarged
from annstudio.ui.widgets.sharing import FigureButton
from tests.ui.gestures import LEFT, settle
from tests.ui.test_blocks import choose, pick
from tests.ui.test_canvas import Key


def test_the_panels_hide_and_the_window_fills_the_screen(qtbot, window, document):
    page, width = window.page("build"), window.page("build").canvas.width()
    panels = window.rail, page.palette_panel, page.settings, page.coach
    choose(qtbot, window, "View", "Hide the panels")
    assert not any(panel.isVisible() for panel in panels) and page.learning.isVisible()
    assert page.canvas.width() == window.width() > width
    choose(qtbot, window, "View", "Panels", "Charts")
    assert not page.learning.isVisible()
    qtbot.keyClick(window, Key.Key_F9)
    assert all(panel.isVisible() for panel in (*panels, page.learning))
    choose(qtbot, window, "View", "Full screen")
    assert window.isFullScreen() and window.menus.actions["full_screen"].isChecked()


def test_an_enlarged_plot_keeps_up_with_training_and_leaves_with_escape_or_its_page(qtbot, window, document):
    def enlarge():
        QTest.mouseClick(window.page("build").learning.findChild(FigureButton), LEFT)
        pick("Enlarge")
        window.activateWindow()
        return next(each for each in window.findChildren(Enlarged) if each.isVisible())

    document.trainer.step()
    qtbot.waitUntil(lambda: document.trainer.state == "paused", timeout=30_000)
    large = enlarge()
    assert large.size() == window.centralWidget().size()
    before = large.grab().toImage()
    document.trainer.toggle()
    settle(qtbot)
    qtbot.waitUntil(lambda: large.grab().toImage() != before)
    qtbot.keyClick(large, Key.Key_Escape)
    assert not large.isVisible()
    large = enlarge()
    document.go("data")
    assert not large.isVisible()


def test_a_window_with_larger_text_takes_over_the_unsaved_work(qtbot, window, trained, new_window, person, monkeypatch):
    def start(command, env):
        for name in ("QT_SCALE_FACTOR", "ANNSTUDIO_HANDOVER"):
            monkeypatch.setenv(name, env[name])

    monkeypatch.setattr(text_size, "Popen", start)
    monkeypatch.setattr(text_size, "_SMALLEST", window.screen().size() / 1.5 - QSize(1, 1))
    assert [text_size.fits(window, scale) for scale in (1.5, 2)] == [True, False]
    network, run = trained.project.network, trained.run
    trained.go("results")
    with qtbot.waitSignal(window.destroyed):
        text_size.reopen(window, 1.5)
    assert (text_size.scale(), person.asked) == (1.5, [])
    assert text_size.take_over(later := new_window())
    settle(qtbot)
    assert (later.document.project.network, later.document.run.id, later.page_name) == (network, run.id, "results")
    assert later.document.dirty
