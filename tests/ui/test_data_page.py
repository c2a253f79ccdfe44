import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel

from annstudio.project import edits
from annstudio.shipped import SAMPLES
from annstudio.ui.pages.data.column_list import GAPS, NAME, ROLE
from annstudio.ui.pages.data.table_view import READING, ROWS, SPECTRA
from annstudio.ui.pages.questions import Questions
from tests.ui.gestures import LEFT, pick, press, settle


@pytest.fixture
def opened(qtbot, window, tmp_path):
    def opened(data):
        path = data
        if isinstance(data, str | pd.DataFrame):
            path = tmp_path / "table.csv"
            path.write_text(data if isinstance(data, str) else data.to_csv(index=False))
        window.files.open(path)
        settle(qtbot)
        return window.page("data").table

    return opened


def roles(page):
    return {column.name: column.role for column in page.document.project.columns}


def click(qtbot, view, row, part=NAME, modifier=Qt.KeyboardModifier.NoModifier):
    qtbot.mouseClick(view.viewport(), LEFT, modifier, view.visualRect(view.model().index(row, part)).center())


def open_tab(qtbot, page, tab):
    qtbot.mouseClick(page.tabs, LEFT, pos=page.tabs.tabRect(tab).center())


def test_choose_what_to_predict_and_go_on(qtbot, window, opened):
    page = opened(SAMPLES / "penguins.csv")
    pick(qtbot, page.target, "body_mass_g")
    assert (roles(page)["body_mass_g"], roles(page)["species"]) == ("target", "input")
    assert "2 rows without a target set aside" in page.size_line.text()
    press(qtbot, page, "Build the network")
    assert window.page_name == "build"


def test_a_column_shows_its_gaps_and_its_plot_against_the_target(qtbot, opened):
    page = opened(SAMPLES / "penguins.csv")
    click(qtbot, page.columns, 1)
    penguins = pd.read_csv(SAMPLES / "penguins.csv")
    expected = pd.crosstab(penguins["species"], penguins["island"])[["Biscoe", "Dream", "Torgersen"]]
    assert page.inspector.plot.counts.tolist() == expected.to_numpy().tolist()
    assert page.inspector.plot.describe(1, 2) == "Torgersen: 52 rows\nAdelie: 52"
    assert page.columns.model().index(6, GAPS).data() == "11 (3%)"


@pytest.mark.parametrize("target", ["Species", "Body Mass (g)", "Region"])
def test_every_column_can_be_looked_at(qtbot, opened, target):
    page = opened(SAMPLES / "penguins-raw.csv")
    pick(qtbot, page.target, target)
    click(qtbot, page.columns, 0)
    for column in page.document.project.columns:
        assert page.inspector.name.text() == column.name
        assert column.reason in page.inspector.about.text()
        page.inspector.repaint()
        qtbot.keyClick(page.columns, Qt.Key.Key_Down)


def test_roles_change_for_all_selected_columns_and_can_be_undone(qtbot, opened):
    page = opened(SAMPLES / "penguins.csv")
    before = roles(page)
    click(qtbot, page.columns, 1)
    click(qtbot, page.columns, 3, modifier=Qt.KeyboardModifier.ShiftModifier)
    click(qtbot, page.columns, 2, ROLE)
    menu = QApplication.activePopupWidget()
    qtbot.mouseClick(menu, LEFT, pos=menu.actionGeometry(menu.actions()[-1]).center())
    settle(qtbot)
    assert list(roles(page).values())[:5] == ["target", "ignored", "ignored", "ignored", "input"]
    page.document.history.undo()
    settle(qtbot)
    assert roles(page) == before
    click(qtbot, page.columns, 5)
    qtbot.keyClick(page.columns, Qt.Key.Key_Space)
    settle(qtbot)
    assert roles(page) == before | {"body_mass_g": "ignored"}


def test_codes_can_be_treated_as_categories(qtbot, opened):
    page = opened(SAMPLES / "penguins.csv")
    qtbot.keyClicks(page.search, "YEA")
    press(qtbot, page.inspector, "Category")
    assert "year = 2008" in page.document.preprocessing.encoder.names
    assert page.inspector.plot.counts.shape == (3, 3)


def test_a_cell_leads_to_its_column(qtbot, opened):
    page = opened(SAMPLES / "penguins.csv")
    open_tab(qtbot, page, ROWS)
    click(qtbot, page.rows.grid, 2, 3)
    assert page.inspector.name.text() == "bill_depth_mm"


def test_an_ambiguous_date_is_settled_in_place(qtbot, opened):
    page = opened("day,size\n" + "".join(f"{n % 11 + 1:02}/{n % 5 + 1:02}/2020,{n * n % 17}\n" for n in range(1, 30)))
    assert "ambiguous" in page.notices[0].text()
    assert page.document.project.data.frame["day"][2] == pd.Timestamp("2020-04-04")
    doubt = page.document.project.data.reading.doubts()[0]
    press(qtbot, page.notices[0], doubt.alternatives[0].label)
    assert page.document.project.data.frame["day"][4] == pd.Timestamp("2020-01-06")
    assert page.notices[0].text() == ""
    open_tab(qtbot, page, READING)
    press(qtbot, page.decisions, "Forget my choices")
    assert page.document.project.data.frame["day"][4] == pd.Timestamp("2020-06-01")
    press(qtbot, page.notices[0], "That’s right")
    assert page.notices[0].text() == ""


def test_any_decision_can_be_overridden(qtbot, opened):
    page = opened(SAMPLES / "penguins.csv")
    open_tab(qtbot, page, READING)
    press(qtbot, page.decisions, "Keep as a category")
    assert (page.document.project.data.frame["sex"] == "NA").sum() == 11
    assert roles(page)["species"] == "target"


def test_another_sheet_gets_a_target_of_its_own(qtbot, opened, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx", engine="xlsxwriter") as book:
        pd.DataFrame().to_excel(book, sheet_name="Blank")
        for name in ("iris", "wine"):
            pd.read_csv(SAMPLES / f"{name}.csv").to_excel(book, sheet_name=name, index=False)
    page = opened(tmp_path / "book.xlsx")
    pick(qtbot, page.sheet, "Blank")
    assert page.sheet.value() == "wine"
    pick(qtbot, page.sheet, "iris")
    assert (len(page.document.preprocessing.rows), page.target.value()) == (150, "species")


def test_a_column_that_gives_the_answer_away_is_pointed_out(qtbot, opened):
    price, age = np.random.default_rng(0).uniform(1, 9, (2, 60))
    page = opened(pd.DataFrame({"age": age, "<b>tax</b>": price / 5, "price": price}))
    question = page.findChild(Questions).notices[0]
    qtbot.waitUntil(lambda: "“<b>tax</b>”" in question.text())
    assert all(w.textFormat() == Qt.TextFormat.PlainText for w in page.findChildren(QLabel) if "<b>" in w.text())
    press(qtbot, page, "Leave it out")
    qtbot.waitUntil(lambda: (roles(page)["<b>tax</b>"], question.text()) == ("ignored", ""))


def test_too_few_rows_is_said_before_training(opened):
    assert "At least" in opened("a,b\n5,1.5\n3,2.5\n9,4\n").notices[0].text()


def test_the_list_of_columns_fills_its_card(qtbot, window, document):
    document.go("data")
    settle(qtbot)
    columns = window.page("data").table.columns
    assert columns.horizontalHeader().length() == columns.viewport().width()


def test_spectra_are_coloured_by_the_first_of_mixed_targets(qtbot, window, opened):
    rng, axis = np.random.default_rng(0), np.linspace(0, 3, 40)
    amounts = rng.normal(size=(60, 2))
    curves = pd.DataFrame(amounts @ [np.sin(axis), np.cos(axis)]).add_prefix("nm")
    page = opened(curves.assign(kind=np.where(amounts[:, 0] > 0, "fatty", "lean"), protein=amounts[:, 1]))
    window.document.edit("Targets", edits.with_targets(window.document.project, ["kind", "protein"]))
    settle(qtbot)
    open_tab(qtbot, page, SPECTRA)
    lines = page.spectra.chart.drawing.series
    assert len(lines) == 60 and [line.name for line in lines if line.name] == ["fatty", "lean"]
