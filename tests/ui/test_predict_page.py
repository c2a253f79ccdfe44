import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

import annstudio
from annstudio.project.edits import with_settings
from annstudio.shipped import SAMPLES
from tests.ui.gestures import LEFT, pick, press, settle

PENGUINS = pd.read_csv(SAMPLES / "penguins.csv")


@pytest.fixture(scope="module")
def species():
    return annstudio.train(SAMPLES / "penguins.csv", "species", epochs=12, members=2)


@pytest.fixture
def opened(qtbot, window, tmp_path):
    """The page with only a saved model open."""

    def opened(model):
        model.save(tmp_path / "model.annmodel")
        window.files.open(tmp_path / "model.annmodel")
        settle(qtbot)
        assert window.document.project is None
        qtbot.mouseClick(window.rail.buttons["predict"], LEFT)
        settle(qtbot)
        return window.page("predict")

    return opened


@pytest.fixture
def page(opened, species):
    return opened(species)


def type_in(qtbot, page, name, text):
    field = page.one.form.fields[name].editor
    qtbot.keyClick(field, "a", Qt.KeyboardModifier.ControlModifier)
    qtbot.keyClick(field, Qt.Key.Key_Delete)
    qtbot.keyClicks(field, text)
    settle(qtbot)


def open_rows(qtbot, page, person, path):
    person.file = path
    press(qtbot, page, "A whole file")
    press(qtbot, page, "Open a file…")


def test_without_a_model_it_leads_to_build(qtbot, window, document):
    document.go("predict")
    press(qtbot, window.page("predict"), "Go to Build")
    assert window.page_name == "build"


def test_the_form_answers_as_the_model_does(qtbot, page, species):
    bird = PENGUINS.query("species == 'Chinstrap'").iloc[0].drop("species")
    for name, value in bird.items():
        if isinstance(value, str):
            pick(qtbot, page.one.form.fields[name].editor, value)
        else:
            type_in(qtbot, page, name, str(value))
    expected, card = species.predict(dict(bird)).iloc[0], page.one.card
    assert card.figure.text() == expected["predicted species"] == "Chinstrap"
    assert [bar.value for bar in card.chances.bars] == pytest.approx(expected.iloc[1:4].tolist())
    assert card.shapley.bars[0].value > 0
    press(qtbot, page, "Reset")
    assert card.shapley.bars == []


@pytest.mark.parametrize(("text", "words"), [("", "missing"), ("heavy", "missing"), ("90000", "far outside")])
def test_a_doubtful_entry_gets_a_note(qtbot, page, text, words):
    type_in(qtbot, page, "body_mass_g", text)
    assert f"body_mass_g is {words}" in page.one.card.note.text()
    assert page.one.form.fields["body_mass_g"].fault.isVisible() == (text == "heavy")


def test_fields_are_written_and_read_as_the_training_file_was(qtbot, opened, tmp_path):
    rng = np.random.default_rng(0)
    cells = zip(rng.uniform(1, 9, 80), rng.integers(10, 90, 80), rng.integers(1, 29, 80), strict=True)
    lines = [f"{dose:.2f};{wet}%;{day:02}/03/2020;{dose * wet:.1f}".replace(".", ",") for dose, wet, day in cells]
    (tmp_path / "doses.csv").write_text("\n".join(["dose;wet;day;growth", *lines]))
    model = annstudio.train(tmp_path / "doses.csv", "growth", epochs=20)
    page = opened(model)
    assert "," in page.one.form.fields["dose"].editor.text()
    for name, text in {"dose": "2,500", "wet": "60", "day": "04/03/2020"}.items():
        type_in(qtbot, page, name, text)
    expected = model.predict({"dose": 2.5, "wet": 0.6, "day": pd.Timestamp("2020-03-04")}).iloc[0]
    assert float(page.one.card.figure.text()) == pytest.approx(expected["predicted growth"], abs=0.5)
    assert f"90% range: {expected['low growth']:.0f} to" in page.one.card.range.text()


def test_hundreds_of_inputs_are_scrolled_to_or_found(qtbot, opened):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 300))).add_prefix("gene ")
    page = opened(annstudio.train(frame, "gene 0", hidden=[], epochs=2))
    form, before = page.one.form, page.one.card.figure.text()
    made = len(form.fields)
    qtbot.keyClick(form.area.verticalScrollBar(), Qt.Key.Key_End)
    assert made < len(form.fields) < 299
    qtbot.keyClicks(form.search, "299")
    type_in(qtbot, page, "gene 299", "2")
    assert (list(form.fields), page.one.card.shapley.bars[0].label) == (["gene 299"], "gene 299")
    assert page.one.card.figure.text() != before


def test_a_file_is_saved_with_its_own_columns_beside_the_answers(qtbot, page, person, species, tmp_path):
    rows = PENGUINS.assign(note="mine")
    rows.to_csv(tmp_path / "new.csv", index=False)
    open_rows(qtbot, page, person, tmp_path / "new.csv")
    assert list(page.many.table.cells.frame.columns[:4]) == [
        "predicted species",
        "probability Adelie",
        "note (2)",
        "species",
    ]
    noted = species.predict(PENGUINS).note != ""
    assert noted[PENGUINS.isna().any(axis=1)].all()
    pick(qtbot, page.many.part, f"The {noted.sum()} rows with a note")
    assert page.many.table.cells.frame["row"].tolist() == (PENGUINS.index[noted] + 1).tolist()
    pick(qtbot, page.many.part, "All rows")
    person.file = tmp_path / "out.csv"
    press(qtbot, page, "Save answers…")
    saved = pd.read_csv(person.file)
    pd.testing.assert_frame_equal(saved[rows.columns], rows)
    assert saved["predicted species"].tolist() == species.predict(PENGUINS)["predicted species"].tolist()


def test_a_dropped_file_is_answered_and_never_overwritten(qtbot, page, person, tmp_path):
    person.file = path = tmp_path / "new.csv"
    PENGUINS.to_csv(path, index=False)
    before, data = path.read_bytes(), QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    where = QPointF(300, 300)
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(page, kind(where, Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier))
    settle(qtbot)
    assert page.many.count.text() == "344 rows answered"
    press(qtbot, page, "Save answers…")
    assert path.read_bytes() == before


def test_pasted_rows_are_answered_and_what_is_left_out_is_said(qtbot, page):
    rows = PENGUINS.head(3).to_csv(sep="\t", index=False)
    QApplication.clipboard().setText(f"Counted on Monday\n\n{rows}")
    page.setFocus()
    qtbot.keyClick(page, "v", Qt.KeyboardModifier.ControlModifier)
    settle(qtbot)
    assert page.many.table.isVisible()
    assert page.many.answers.saved["predicted species"].tolist() == ["Adelie"] * 3
    assert "Monday" in page.many.notice.text()


def test_a_missing_column_can_be_matched_on_any_sheet(qtbot, page, person, species, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx", engine="xlsxwriter") as book:
        pd.read_csv(SAMPLES / "iris.csv").to_excel(book, sheet_name="Flowers", index=False)
        PENGUINS.head(9).rename(columns={"body_mass_g": "weight"}).to_excel(book, sheet_name="Birds", index=False)
    open_rows(qtbot, page, person, tmp_path / "book.xlsx")
    assert "“island”" in page.many.matching.message.text()
    pick(qtbot, page.many.sheet, "Birds")
    assert not page.many.matching.use.isEnabled()
    pick(qtbot, page.many.matching.choices["body_mass_g"], "weight")
    press(qtbot, page, "Use these columns")
    assert page.many.answers.saved["probability Adelie"].equals(species.predict(PENGUINS.head(9))["probability Adelie"])


def test_open_rows_follow_the_chosen_model(qtbot, window, trained, person):
    trained.go("predict")
    page = window.page("predict")
    open_rows(qtbot, page, person, SAMPLES / "penguins.csv")
    before = page.many.answers.saved["probability Adelie"]
    trained.edit("Fewer epochs", with_settings(trained.project, trained.project.settings.updated(epochs=2)))
    trained.trainer.train()
    qtbot.waitUntil(lambda: not trained.trainer.busy, timeout=30_000)
    settle(qtbot)
    after = page.many.answers.saved["probability Adelie"]
    assert after.equals(trained.model.predict(SAMPLES / "penguins.csv")["probability Adelie"])
    assert not after.equals(before)


def test_dates_that_fit_two_readings_can_be_switched(qtbot, opened, person, tmp_path):
    days = pd.date_range("2024-01-01", periods=60, freq="5D")
    pd.DataFrame({"day": days.strftime("%m/%d/%Y"), "sales": range(60)}).to_csv(tmp_path / "old.csv", index=False)
    (tmp_path / "new.csv").write_text("day,shop\n02/09/2024,a\n03/08/2024,b\n")
    page = opened(annstudio.train(tmp_path / "old.csv", "sales", epochs=2, members=1))
    open_rows(qtbot, page, person, tmp_path / "new.csv")
    assert "9 February 2024" in page.many.doubt.text()
    press(qtbot, page, "Day first")
    assert list(pd.DatetimeIndex(page.many.answers.rows.values["day"]).month) == [9, 8]
    assert list(page.many.answers.saved["day"]) == ["02/09/2024", "03/08/2024"]
    assert not page.many.doubt.text()


def test_a_wide_model_opens_on_a_whole_file_and_its_form_gives_way_to_the_next(qtbot, opened, species):
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 101))).add_prefix("nm")
    page = opened(annstudio.train(rows, "nm100", epochs=1, members=1))
    assert page.many.choose.isVisible()
    press(qtbot, page, "One row")
    page.one.form.fields["nm0"].curve.setFocus()
    settle(qtbot)
    page.one.set_model(species)
    settle(qtbot)
    assert opened(species).one.isVisible() and page.one.profile.answer.model.task.targets == ("species",)
