import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtWidgets import QApplication, QMenu

import annstudio
from annstudio.data.reading import read
from annstudio.project import edits, shaping
from tests.ui.gestures import LEFT, pick, press, settle


def customers(count, seed):
    rng = np.random.default_rng(seed)
    calls, bill = rng.integers(0, 20, count), rng.uniform(10, 90, count).round(1)
    rows = pd.DataFrame({"calls": calls, "bill": bill, "minutes": (5 * bill + rng.normal(0, 20, count)).round()})
    rows["plan"] = rng.choice(["basic", "gold"], count)
    risk = calls / 2 - 2 * (rows["plan"] == "gold") - 9
    return rows.assign(
        leaves=np.where(rng.logistic(size=count) < risk, "yes", "no"),
        worth=(100 - (bill - 60) ** 2 / 25 - calls + rng.normal(0, 2, count)).round(1),
    )


@pytest.fixture(scope="module")
def worth():
    return annstudio.train(customers(600, 0), "worth", ignore=["leaves"], epochs=40)


@pytest.fixture
def page(qtbot, window, worth, tmp_path):
    worth.save(tmp_path / "worth.annmodel")
    window.files.open(tmp_path / "worth.annmodel")
    settle(qtbot)
    window.document.go("predict")
    settle(qtbot)
    return window.page("predict")


@pytest.fixture
def leaving(qtbot, window, tmp_path):
    """A project with one run, whose first row was left out by hand."""
    customers(1200, 0).drop(columns="worth").to_csv(tmp_path / "old.csv", index=False)
    project = shaping.without_rows(edits.new_project(read(tmp_path / "old.csv"), ["leaves"]), np.array([0]))
    window.document.open(edits.with_settings(project, project.settings.updated(epochs=10)))
    window.document.trainer.train()
    qtbot.waitUntil(lambda: not window.document.trainer.busy, timeout=30_000)
    return window.document


def retype(qtbot, editor, text):
    qtbot.keyClick(editor, "a", Qt.KeyboardModifier.ControlModifier)
    qtbot.keyClicks(editor, text)
    settle(qtbot)


def open_rows(qtbot, window, person, rows, path):
    rows.to_csv(path, index=False)
    person.file = path
    window.document.go("predict")
    press(qtbot, window.page("predict"), "A whole file")
    press(qtbot, window.page("predict"), "Open a file…")
    return window.page("predict").many


def test_dragging_a_curve_moves_the_answer_and_every_other_curve(qtbot, page, worth):
    calls, bill = (page.one.form.fields[name] for name in ("calls", "bill"))
    before = bill.curve.curve.answers.mean()
    qtbot.mousePress(calls.curve, LEFT, pos=QPoint(0, 40))
    assert calls.editor.text() == "0"
    qtbot.mouseMove(calls.curve, QPoint(calls.curve.width(), 40))
    settle(qtbot)
    assert calls.editor.text() == "19" and bill.curve.curve.answers.mean() < before - 5
    qtbot.mouseRelease(calls.curve, LEFT)
    qtbot.keyClick(calls.curve, Qt.Key.Key_Left)
    qtbot.mouseClick(plan := page.one.form.fields["plan"].curve, LEFT, pos=QPoint(plan.width() - 9, 40))
    settle(qtbot)
    row, curve = page.one.form.row(), bill.curve.curve
    assert (row["calls"], row["plan"]) == (18, "gold")
    expected = worth.predict(pd.DataFrame(row | {"bill": curve.values})).iloc[:, :3].to_numpy()
    assert np.hstack([curve.answers, curve.low, curve.high]) == pytest.approx(expected, abs=1e-3)
    # Minutes follow the bill, so with them held only the middle of its curve is like any row.
    assert curve.supported[len(curve.values) // 2] and not curve.supported[[0, -1]].any()
    assert list(bill.curve.picture().numbers()[1][1]) == curve.answers[:, 0].tolist()


def test_pointing_names_a_label_that_had_no_room(qtbot, page):
    plan = page.one.form.fields["plan"].curve
    assert list(plan.names()) == ["basic", "gold"]
    plan.setFixedWidth(int(plan.box.left()) + 30)
    assert not plan.names()
    qtbot.mouseMove(plan, QPoint(plan.width() - 8, 40))
    assert list(plan.names()) == ["gold"]


def test_the_map_is_labelled_and_its_dot_is_dragged(qtbot, page, worth):
    press(qtbot, page, "Map")
    view = page.one.map
    assert view.pair() == ("bill", "calls")
    for label in view.map.labels:
        row = page.one.form.row() | {"bill": label.x(), "calls": label.y()}
        assert worth.predict(row).iloc[0, 0] == pytest.approx(float(label.toPlainText()), abs=1)
    assert len(view.map.labels) > 3
    qtbot.mouseClick(view.map.viewport(), LEFT, pos=view.map.plotItem.vb.mapViewToScene(QPointF(30, 4)).toPoint())
    settle(qtbot)
    assert (page.one.form.row()["bill"], page.one.form.row()["calls"]) == pytest.approx((30, 4), abs=0.3)
    pick(qtbot, view.up, "plan")
    assert view.map.surface.values[1] == ["basic", "gold"]
    pick(qtbot, view.across, "plan")
    assert view.pair() == ("plan", "bill")


def test_the_best_inputs_keep_to_conditions_and_go_to_the_form(qtbot, page):
    press(qtbot, page, "Best inputs")
    best = page.best
    assert best.found.rows[0]["bill"] == pytest.approx(60, abs=8)
    pick(qtbot, best.conditions.add, "bill")
    retype(qtbot, best.conditions.lines["bill"].ends[1], "40")
    pick(qtbot, best.conditions.add, "plan")
    pick(qtbot, best.conditions.lines["plan"].value, "gold")
    assert all(row["bill"] <= 40 and row["plan"] == "gold" for row in best.found.rows)
    retype(qtbot, best.conditions.lines["bill"].ends[0], "55")
    assert "above its highest" in best.notice.text() and not best.use.isEnabled()
    press(qtbot, page, "Remove the condition on bill")
    press(qtbot, page, "Fix a total")
    total = best.conditions.lines[None]
    for line in (1, 2):
        total.parts.setCurrentRow(line)
        qtbot.keyClick(total.parts, Qt.Key.Key_Space)
    retype(qtbot, total.total, "200")
    assert [row["bill"] + row["minutes"] for row in best.found.rows] == pytest.approx([200] * len(best.found.rows))
    first, answer = best.found.rows[0], best.found.shown["Best"][0]
    press(qtbot, page, "Try it in the form")
    assert page.one.isVisible() and page.one.form.row() == first and page.one.card.figure.text() == answer


def test_one_press_shows_what_would_turn_an_answer_round(qtbot, window, leaving):
    leaving.go("predict")
    settle(qtbot)
    page = window.page("predict")
    assert page.one.card.figure.text() == "no" and page.one.form.fields["bill"].curve._scale.high <= 1
    press(qtbot, page, "What would change the answer?")
    shown = page.best.found.shown.set_index("")
    assert list(shown.loc["Predicted leaves"])[:2] == ["no", "yes"]
    assert int(shown.loc["calls", "Best"]) > int(shown.loc["calls", "Now"])
    assert (shown["Best"].iloc[2:] != "").sum() == 1


def test_costs_set_the_threshold_and_the_likeliest_are_saved(qtbot, window, leaving, person, tmp_path):
    leaving.go("results")
    results = window.page("results")
    results.show_tab("picking")
    settle(qtbot)
    picking, judged = results.picking, leaving.run.evaluation
    top = np.argsort(-judged.estimates[:, 1])[:120]
    assert f"top 10% reaches {judged.truth[top].sum() / judged.truth.sum():.0%} of all the “yes”" in picking.top.text()
    retype(qtbot, picking.miss, "4\r")
    assert "at least 20.0%" in picking.saving.text()
    press(qtbot, picking, "Use this threshold")
    assert leaving.model.task.threshold == pytest.approx(0.2) and not picking.use.isEnabled()

    rows = customers(200, 1).drop(columns=["leaves", "worth"])
    many = open_rows(qtbot, window, person, rows, tmp_path / "new.csv")
    assert not many.checkup.isVisible()
    pick(qtbot, many.part, "The top 10%")
    person.file = tmp_path / "top.csv"
    press(qtbot, many, "Save these 20…")
    wanted = leaving.model.predict(rows)["probability yes"].nlargest(20)
    assert pd.read_csv(person.file)["probability yes"].tolist() == pytest.approx(wanted.tolist())


def test_answers_sort_by_the_value_of_cells_however_they_are_written(qtbot, window, page, person, tmp_path):
    rows = customers(30, 1).assign(paid=[f"${9 + 37 * n % 200}.50" for n in range(30)])
    many = open_rows(qtbot, window, person, rows, tmp_path / "new.csv")
    header, paid = many.table.horizontalHeader(), rows["paid"].str[1:].astype(float)
    for wanted in (sorted(paid, reverse=True), sorted(paid), list(paid)):
        many.table.scrollTo(many.table.cells.index(0, last := header.count() - 1))
        qtbot.mouseClick(header.viewport(), LEFT, pos=QPoint(header.sectionViewportPosition(last) + 20, 9))
        settle(qtbot)
        assert many.table.cells.frame["paid"].str[1:].astype(float).tolist() == wanted


def test_labelled_rows_check_the_model_and_can_be_learned_from(qtbot, window, leaving, person, tmp_path):
    new = customers(300, 1).eval("calls = calls + 5")
    grown = pd.concat([customers(1200, 0), new]).drop(columns="worth")
    checkup = open_rows(qtbot, window, person, grown, tmp_path / "grown.csv").checkup
    assert checkup.isVisible() and "“calls”" in checkup.drift.text()
    assert "on 300 new rows" in checkup.text.text() and "1,200 rows that it was made from" in checkup.text.text()

    annstudio.train(tmp_path / "old.csv", "leaves", ignore=["calls"], epochs=2).save(tmp_path / "blind.annmodel")
    person.file = tmp_path / "blind.annmodel"
    press(qtbot, checkup, "Compare with…")
    qtbot.mouseClick(
        menu := window.findChild(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly),
        LEFT,
        pos=menu.actionGeometry(menu.actions()[-1]).center(),
    )
    settle(qtbot)
    assert checkup.compared.text().startswith("This model does better than “blind” on the same 300 rows")

    press(qtbot, checkup, "Train again with these rows")
    qtbot.waitUntil(lambda: len(leaving.runs) == 2 and not leaving.trainer.busy, timeout=30_000)
    assert len(leaving.project.data.frame) == 1499


def test_a_lone_model_is_trained_afresh_on_the_new_rows(qtbot, window, page, person, tmp_path):
    checkup = open_rows(qtbot, window, person, customers(60, 1), tmp_path / "new.csv").checkup
    press(qtbot, checkup, "Train again with these rows")
    qtbot.waitUntil(lambda: bool(window.document.runs), timeout=30_000)
    assert list(window.document.model.encoder.named) == ["calls", "bill", "minutes", "plan"]
    assert window.document.model.provenance.file == "new.csv"


def test_notes_are_kept_without_asking(qtbot, window, page, tmp_path):
    window.document.go("model")
    notes = window.page("model").notes
    press(qtbot, notes, "Add notes")
    qtbot.keyClicks(QApplication.focusWidget(), "<b>For flats")
    window.close()
    assert annstudio.load(tmp_path / "worth.annmodel").provenance.notes == "<b>For flats"


def test_a_run_keeps_its_notes(qtbot, window, leaving):
    leaving.go("results")
    notes = window.page("results").notes
    assert "from “old.csv”" in notes.made.text()
    press(qtbot, notes, "Add notes")
    qtbot.keyClicks(notes.editor, "Ask first")
    press(qtbot, notes, "Done")
    assert leaving.model.provenance.notes == notes.text.text() == "Ask first"
