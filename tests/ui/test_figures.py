import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pytest
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QEnterEvent, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from annstudio.ui import theme
from annstudio.ui.pages.results.chart import Chart
from annstudio.ui.pages.results.confusion_figure import confusion_picture
from annstudio.ui.pages.results.drawings import Drawing, Series
from annstudio.ui.pages.results.section import Figure
from annstudio.ui.plots import Curves, Heatmap, Trace
from annstudio.ui.widgets.bars import Bar, Bars
from annstudio.ui.widgets.figure_dialog import FigureDialog
from annstudio.ui.widgets.figure_numbers import table_of
from annstudio.ui.widgets.paper import Paper
from annstudio.ui.widgets.picture import Picture
from annstudio.ui.widgets.sharing import FigureButton, Offer
from tests.ui.gestures import LEFT, settle

PAPER = Paper(10, 7, dpi=100, title="A <b>title</b> & more", across="Across", up="Up")


def shown(qtbot, widget):
    qtbot.addWidget(widget)
    widget.resize(500, 300)
    with qtbot.waitExposed(widget):
        widget.show()
    qtbot.wait(1)
    return widget


def chart_of(*series, **more):
    chart = Chart()
    chart.set_drawing(Drawing("Sales", "", "=month", "units", series, **more))
    return chart


def pixels(image):
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def words_in(svg):
    return {text.strip() for text in ElementTree.fromstring(svg).itertext()}


def choose(qtbot, button, words):
    qtbot.mouseClick(button, LEFT)
    menu = QApplication.activePopupWidget()
    qtbot.mouseClick(menu, LEFT, pos=menu.actionGeometry(next(a for a in menu.actions() if words in a.text())).center())
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def retype(qtbot, field, text):
    field.setFocus()
    field.selectAll()
    qtbot.keyClicks(field, text)
    qtbot.keyClick(field, Qt.Key.Key_Return)


@pytest.fixture
def card(qtbot):
    xs = np.arange(3.0)
    chart = chart_of(
        Series(xs, xs - 0.5, "band", name="90% range", highs=xs + 1), Series(xs, xs), Series(xs, xs, "guide")
    )
    card = shown(qtbot, Figure("Forecast", "", chart))
    card.chart = chart
    return card


def test_a_figure_is_saved_at_the_size_and_with_the_words_that_were_typed(qtbot, card, person, tmp_path):
    for suffix in (".png", ".svg", ".pdf"):
        choose(qtbot, card.share, "Save as")
        dialog = QApplication.activeModalWidget()
        assert [field.text() for field in dialog.words.values()] == ["Forecast", "=month", "units"]
        if suffix == ".png":
            qtbot.mouseClick(dialog.unit.buttons["inches"], LEFT)
            retype(qtbot, dialog.sizes["width"], "4")
            retype(qtbot, dialog.dpi, "150")
        retype(qtbot, dialog.sizes["height"], "2,5")
        retype(qtbot, dialog.words["up"], "Units <sold> & kept")
        qtbot.waitUntil(lambda dialog=dialog: dialog.preview.proof.paper.up == "Units <sold> & kept")
        person.file = tmp_path / f"figure{suffix}"
        with qtbot.waitSignal(dialog.accepted):
            qtbot.mouseClick(dialog.save, LEFT)
    image, svg = QImage(str(tmp_path / "figure.png")), (tmp_path / "figure.svg").read_bytes()
    assert (image.width(), image.height(), round(image.dotsPerMeterX() * 0.0254)) == (600, 375, 150)
    assert [ElementTree.fromstring(svg).get(side) for side in ("width", "height")] == ["101.6mm", "63.5mm"]
    assert {"Forecast", "=month", "Units <sold> & kept", "90% range"} <= words_in(svg)
    assert "units" not in words_in(svg)
    page = re.search(rb"MediaBox \[0 0 ([\d.]+) ([\d.]+)", (tmp_path / "figure.pdf").read_bytes())
    assert tuple(map(float, page.groups())) == (4 * 72, 2.5 * 72)


def test_a_picture_too_large_to_hold_is_refused_in_place(qtbot, card, person, tmp_path):
    dialog = FigureDialog(card, "Large", Paper(100, 100, dpi=1200), card.chart.picture().proof)
    dialog.open()
    person.file = tmp_path / "large.png"
    qtbot.mouseClick(dialog.save, LEFT)
    qtbot.waitUntil(lambda: "fewer dots" in dialog.notice.text())
    assert not person.file.exists()
    dialog.close()


def test_the_numbers_are_saved_and_copied_and_a_heading_is_never_a_formula(qtbot, card, person, tmp_path):
    person.file = tmp_path / "numbers.xlsx"
    choose(qtbot, card.share, "Save the numbers")
    qtbot.waitUntil(person.file.exists)
    assert list(openpyxl.load_workbook(person.file).active.values) == [
        ("=month", "units: 90% range, low", "units: 90% range, high", "units"),
        *((x, x - 0.5, x + 1, x) for x in range(3)),
    ]
    choose(qtbot, card.share, "Copy the numbers")
    lines = QApplication.clipboard().text().splitlines()
    assert (lines[0].split("\t")[0], lines[3].replace(",", ".")) == ("'=month", "2\t1.5\t3\t2")
    choose(qtbot, card.share, "Copy picture")
    assert QApplication.clipboard().image().width() > 1200
    QApplication.clipboard().clear()


def test_dates_are_dates_in_the_table_and_long_curves_are_whole(qtbot):
    chart = chart_of(Series([0, 31], [1, 2]), write_across=lambda day: str(np.datetime64(round(day), "D")))
    assert table_of(chart.numbers())["=month"].tolist() == ["1970-01-01", "1970-02-01"]
    curves, epochs = Curves(), np.arange(1.0, 1001)
    curves.set_scale(log=True, shares=False)
    curves.set_trace(Trace(epochs, 1 / epochs, 2 / epochs))
    assert table_of(curves.numbers())["Validation loss"].tolist() == (2 / epochs).tolist()


def test_a_chart_outside_a_card_shows_its_button_under_the_mouse(qtbot):
    bars = shown(qtbot, Bars())
    bars.set_bars([Bar("a", 0.5, "half", amount=7)])
    QApplication.sendEvent(bars, QEvent(QEvent.Type.Leave))
    assert bars.offer.corner.isHidden()
    QApplication.sendEvent(bars, QEnterEvent(*[QPointF(5, 5)] * 3))
    choose(qtbot, bars.offer.corner, "Copy the numbers")
    assert QApplication.clipboard().text() == "Name\tValue\tShown as\na\t7\thalf\n"
    QApplication.clipboard().clear()


def test_a_band_is_shaded_between_its_ends_however_far_from_zero():
    xs = np.array([1e9, 1e9 + 1])
    chart = chart_of(Series(xs, [0.25, 0.25], "band", "danger", highs=[0.75, 0.75]), span_up=(0, 1))
    picture = replace(chart.picture(), axes=("", ""))
    red = pixels(picture.proof(Paper(10, 10)).image())[:, 700] @ [1, -1, 0] > 15
    assert red.mean() == pytest.approx(0.4, abs=0.03)
    assert red[len(red) // 2]


def test_an_svg_shows_the_part_of_an_image_that_was_drawn():
    colours = QImage(2, 1, QImage.Format.Format_RGB32)
    for x, name in enumerate(("red", "blue")):
        colours.setPixelColor(x, 0, QColor(name))
    picture = Picture("", QSize(50, 50), lambda p: p.drawImage(QRectF(0, 0, 50, 50), colours, QRectF(1, 0, 1, 1)))
    seen = QImage(30, 30, QImage.Format.Format_RGB32)
    with QPainter(seen) as painter:
        QSvgRenderer(picture.proof(Paper(5, 5)).encoded(".svg")).render(painter)
    assert {seen.pixelColor(x, 15).name() for x in range(5, 25)} == {"#0000ff"}


def test_every_class_and_count_is_in_the_confusion_figure():
    names, counts = [f"Class number {n}\x01" for n in range(30)], np.arange(900).reshape(30, 30)
    picture = confusion_picture(counts, names)
    assert {*(name[:-1] for name in names), *map(str, range(900))} <= words_in(picture.proof(PAPER).encoded(".svg"))
    assert table_of(picture.numbers()).iloc[1, 1:].tolist() == counts[1].tolist()


def test_drawing_a_figure_leaves_the_plot_as_it_was(qtbot):
    theme.set_mode("dark")
    heatmap = Heatmap()
    heatmap.set_names(["<b>mass</b>", "age", "Bias"], ["cat", "dog"], ("From", "To"))
    heatmap.set_values(np.array([[2.0, -2.0], [0.0, 0.5], [1.0, 1.0]]))
    before = shown(qtbot, heatmap).grab().toImage()
    assert {"<b>mass</b>", "dog", "+2", PAPER.title} <= words_in(heatmap.picture().proof(PAPER).encoded(".svg"))
    assert heatmap.grab().toImage() == before


def test_the_windows_figures_are_on_white_and_the_same_in_both_themes(qtbot, window, trained):
    def figures():
        found = {}
        for page in ("data", "build", "results"):
            trained.go(page)
            settle(qtbot)
            for offer in window.findChildren(Offer):
                if offer.widget.isVisible():
                    picture = offer.widget.picture()
                    assert len(table_of(picture.numbers())), picture.name
                    found[picture.name] = pixels(picture.proof(PAPER).image())
        return found

    window.page("build").show_view("neurons")
    light = figures()
    theme.set_mode("dark")
    assert {
        "Neurons",
        "Decision map",
        "Learning curves",
        "Scores",
        "Confusion matrix",
        "island against species",
    } <= set(light)
    for name, image in figures().items():
        assert (image == light[name]).all(), name
        assert (image[0] == 255).all() and (image[40:-40, 40:-40] < 200).any(), name


def test_each_result_saves_its_numbers_and_opens_its_preview(qtbot, window, trained, person, tmp_path):
    trained.go("results")
    settle(qtbot)
    buttons = [button for button in window.findChildren(FigureButton) if button.isVisible()]
    assert len(buttons) >= 5
    for number, button in enumerate(buttons):
        person.file = tmp_path / f"{number}.csv"
        choose(qtbot, button, "Save the numbers")
        qtbot.waitUntil(person.file.exists)
        choose(qtbot, button, "Save as")
        qtbot.keyClick(QApplication.activeModalWidget(), Qt.Key.Key_Escape)
        assert len(person.file.read_text("utf-8").splitlines()) > 2
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert window.isVisible() and not window.findChildren(FigureDialog)
