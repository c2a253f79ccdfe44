import numpy as np
import pandas as pd
import pytest
from lxml import html
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel, QMenu

from annstudio.data.samples import SAMPLES
from annstudio.data.series.calendar import Calendar
from annstudio.network.layers import GRU, Convolution, Flatten
from annstudio.network.network import INPUT
from annstudio.options import project_from
from annstudio.project.forecasting import with_forecast
from annstudio.project.panels import panel_in
from annstudio.project.teaching.lessons import lesson_project
from annstudio.project.teaching.steps import at_step
from annstudio.ui.pages.results.forecast_drawings import history_drawing
from annstudio.ui.pages.results.timeline import Timeline
from annstudio.ui.storage.exports import EXPORTS, ExportButton
from tests.forecasting import made
from tests.ui.gestures import LEFT, pick, press, settle

YEAR = "Forecast the next 12 months"


@pytest.fixture
def opened(qtbot, window, tmp_path):
    """Opens a table as a file, and gives the Data page's bar."""

    def opened(frame, accept=""):
        frame.to_csv(tmp_path / "sales.csv", index=False)
        window.files.open(tmp_path / "sales.csv")
        settle(qtbot)
        if accept:
            press(qtbot, window, accept)
        return window.page("data").table.forecast

    return opened


def train(qtbot, window):
    press(qtbot, window, "Build the network")
    press(qtbot, window, "Train")
    qtbot.waitUntil(lambda: not window.document.trainer.busy, timeout=30_000)
    settle(qtbot)


def go(qtbot, window, page):
    qtbot.mouseClick(window.rail.buttons[page], LEFT)
    settle(qtbot)
    return window.page(page)


def choose(qtbot, button, words):
    qtbot.mouseClick(button, LEFT)
    menu = QApplication.activePopupWidget()
    assert isinstance(menu, QMenu)
    action = next(action for action in menu.actions() if action.text() == words)
    qtbot.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
    settle(qtbot)


def lines(chart):
    return {one.name: one for one in chart.drawing.series if one.name}


def test_five_actions_lead_from_a_file_to_the_chart_and_its_table(qtbot, window, opened, person, tmp_path):
    frame = made.shops()
    assert "3 series" in opened(frame, YEAR).decided.text()
    train(qtbot, window)
    build, expected = window.page("build"), window.document.model.forecast(frame)
    assert list(lines(build.forecast.chart)) == ["History", "What Input sees", "Forecast", "90% range"]
    assert build.canvas.view.drawing.cards[INPUT].face.window == pytest.approx(frame.units[48:72])
    assert {GRU, Flatten} <= build.palette_panel.list.entries.keys() - {Convolution}
    assert not (build.coach.isVisible() or build.switch.isVisible())

    results = go(qtbot, window, "results")
    assert [bar.label for bar in results.verdict.bars.bars][1:] == ["Same season last year", "Same as last month"]
    pick(qtbot, results.forecasts.series, "west")
    drawn = lines(results.forecasts.figure.chart)
    assert drawn["What happened"].ys[-12:] == pytest.approx(frame.units[-12:])
    assert drawn["Same season last year"].ys == pytest.approx(frame.units[-24:-12])
    assert len(lines(results.forecasts.errors.chart)) == 3
    assert [results.tabs.tabText(at) for at in range(results.tabs.count()) if results.tabs.isTabVisible(at)] == [
        "Where it is wrong",
        "Runs",
    ]
    person.file = tmp_path / "report.html"
    press(qtbot, window, "Report…")
    text = html.parse(person.file).getroot().text_content()
    assert "west: the forecast" in text and "for “same as last month”" in text and "constant guess" not in text

    press(qtbot, window, "See the forecast")
    view = window.page("predict").forecast
    pick(qtbot, view.series, "south")
    south = expected[expected.shop == "south"]
    assert lines(view.figure.chart)["Forecast"].ys == pytest.approx(south["predicted units"], rel=1e-5)
    assert view.table.cells.text(0, 0) == "Jan 2021"
    person.file = tmp_path / "forecast.csv"
    press(qtbot, window, "Save forecast…")
    assert pd.read_csv(person.file)["high units"].to_numpy() == pytest.approx(expected["high units"], rel=1e-4)


def test_only_a_table_that_follows_time_is_offered_a_forecast(qtbot, window, opened):
    assert not opened(made.shops().drop(columns="month")).offer.isVisible()
    assert not opened(made.monthly(5)).offer.isVisible()
    assert list(opened(made.monthly()).offer.buttons) == [YEAR]
    assert GRU not in go(qtbot, window, "build").palette_panel.list.entries


def test_each_decision_can_be_changed_in_place_and_undone(qtbot, window, opened):
    document = window.document
    bar = opened(made.shops().assign(price=np.random.default_rng(0).random(216)).iloc[:, [0, 2, 3, 1]], YEAR)
    first = document.project
    bar.ahead.selectAll()
    qtbot.keyClicks(bar.ahead, "60\r")
    settle(qtbot)
    assert "needs at least 120 months" in window.page("data").table.notices[0].text()
    choose(qtbot, bar.known, "price")
    assert "Known only afterwards: “price”" in bar.decided.text()
    choose(qtbot, bar.series, "All rows are one series")
    assert len(document.panel) == 1
    choose(qtbot, bar.time, "The order of the rows")
    assert "order of the rows" in bar.decided.text()
    press(qtbot, window, "Stop forecasting, and predict single rows")
    assert document.panel is None and bar.offer.isVisible() and not bar.plan.isVisible()
    for _ in range(5):
        window.menus.actions["undo"].trigger()
    settle(qtbot)
    assert document.project is first and bar.ahead.value() == 12 and bar.series.accessibleName() == "Series: shop"


def test_the_forecast_forms_epoch_by_epoch(qtbot, window):
    window.files.open_sample(next(sample for sample in SAMPLES if sample.ahead))
    settle(qtbot)
    chart, seen = window.page("build").forecast.chart, []
    assert "Forecast" not in lines(chart)
    for _ in range(2):
        press(qtbot, window, "Step one epoch (F6)")
        seen.append(lines(chart)["Forecast"].ys)
    assert not np.allclose(*seen) and "90% range" not in lines(chart)


def test_what_is_known_ahead_can_be_typed_over(qtbot, window, opened):
    opened(made.promoted().replace({"promo": {0: "no", 1: "yes"}}), "Forecast the next 13 weeks")
    train(qtbot, window)
    view = go(qtbot, window, "predict").forecast
    table, before = view.table, lines(view.figure.chart)["Forecast"].ys
    assert "price is assumed" in view.notes.text()

    def type_in(column, rows, text):
        for row in rows:
            held = Qt.KeyboardModifier.ControlModifier if row != rows[0] else Qt.KeyboardModifier.NoModifier
            qtbot.mouseClick(table.viewport(), LEFT, held, table.visualRect(table.cells.index(row, column)).center())
        qtbot.keyClick(table, Qt.Key.Key_F2)
        editor = table.indexWidget(table.currentIndex())
        pick(qtbot, editor, text) if column == 4 else qtbot.keyClicks(editor, f"{text}\r")
        QApplication.processEvents()
        settle(qtbot)
        return lines(view.figure.chart)["Forecast"].ys / before

    assert type_in(4, [2, 5], "yes")[:7] == pytest.approx([1, 1, 1.3, 1, 1, 1.3, 1], abs=0.05)
    assert type_in(5, [0], "14")[0] < 0.95
    assert type_in(5, [1], "cheap")[1] == pytest.approx(1, abs=0.02) and "cheap" in window.notice.text()
    press(qtbot, window, "Take back my changes")
    assert lines(view.figure.chart)["Forecast"].ys == pytest.approx(before)


def test_a_model_opened_alone_forecasts_from_newer_history(qtbot, window, opened, person, tmp_path):
    opened(made.monthly(), YEAR)
    train(qtbot, window)
    window.document.model.save(tmp_path / "sales.annmodel")
    window.files.open(tmp_path / "sales.annmodel")
    settle(qtbot)
    titles = {label.text() for label in go(qtbot, window, "model").findChildren(QLabel)}
    assert {"Average error (MAE), same as last month", "Average error (MAE), first guess"} <= titles
    view = go(qtbot, window, "predict").forecast
    assert "“month” and “units”" in view.empty.text.text() and not view.table.isVisible()
    person.file = tmp_path / "newer.csv"
    made.monthly(80).rename(columns={"units": "unit"}).to_csv(person.file, index=False)
    press(qtbot, view, "Open a file…")
    press(qtbot, view, "Use these columns")
    assert view.table.cells.text(0, 0) == "Sep 2021"
    assert lines(view.figure.chart)["Forecast"].ys == pytest.approx(made.seasonal(92)[80:], rel=0.05)


def test_one_lesson_leads_into_the_next(qtbot, window):
    window.document.open(at_step(project := lesson_project("11-convolution"), len(project.lesson.steps)))
    build = go(qtbot, window, "build")
    press(qtbot, window, "Next lesson")
    assert build.forecast.isVisible() and not build.filters.isVisible()


@pytest.mark.parametrize(
    ("start", "count", "step", "calendar", "marks"),
    [
        ("2018-03", 40, "MS", Calendar("month", 1, 0), ["2019", "2020", "2021"]),
        ("2020-01-20", 60, "B", Calendar("day", 1, 0), ["Feb 2020", "Mar 2020", "Apr 2020"]),
        ("2020-01-01 08:00", 30, "h", Calendar("day", 1 / 24, 0), ["12:00", "2 Jan", "12:00"]),
    ],
)
def test_a_timeline_is_marked_by_the_calendar(start, count, step, calendar, marks):
    times = pd.date_range(start, periods=count, freq=step).to_numpy("M8[us]")
    assert list(Timeline(calendar, times).marks(4).values()) == marks


def test_a_long_history_is_drawn_from_end_to_end_with_its_extremes():
    values = np.random.default_rng(0).random(20_001)
    values[[777, 12_345]], values[5000:6000] = (9, -9), np.nan
    frame = pd.DataFrame({"day": pd.date_range("1950-01-01", periods=len(values)), "level": values})
    line = history_drawing(panel_in(with_forecast(project_from(frame, "level"))), 0).series[0]
    assert len(line.xs) < 2500 and line.xs[[0, -1]].tolist() == [0, 20_000] and np.isnan(line.ys).any()
    assert (line.xs[np.nanargmax(line.ys)], line.xs[np.nanargmin(line.ys)]) == (777, 12_345)


def test_a_recurrent_template_is_exported_or_refused_in_words(qtbot, window, opened, person, tmp_path):
    opened(made.monthly(48), YEAR)
    press(qtbot, go(qtbot, window, "build"), "Templates")
    press(qtbot, QApplication.activePopupWidget(), "LSTM")
    go(qtbot, window, "data")
    train(qtbot, window)
    choices = go(qtbot, window, "results").findChild(ExportButton).choices
    for destination in EXPORTS:
        person.file = tmp_path / f"{destination.words}{destination.suffix}"
        assert choices[destination].isVisible()
        choices[destination].trigger()
        settle(qtbot)
        refused = destination.words == "Excel workbook"
        assert person.file.exists() != refused
        assert ("cannot follow the layer “LSTM 1”" if refused else "Saved") in window.notice.text()
