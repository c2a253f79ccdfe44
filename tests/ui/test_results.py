import re

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QPushButton

from annstudio.project import edits
from annstudio.ui.pages.results.runs import Runs
from annstudio.ui.state import jobs
from annstudio.ui.storage.exports import ExportButton
from annstudio.workflow import train_project
from tests.insight.planted import labels, noise, quick

LEFT = Qt.MouseButton.LeftButton


def table(rows=200):
    frame, rng = noise(rows)
    return frame.assign(y=labels(frame.a + 0.5 * rng.normal(size=rows) > 0))


@pytest.fixture
def settle(qtbot):
    def wait():
        qtbot.wait(1)
        qtbot.waitUntil(lambda: not jobs.running_jobs(), timeout=60_000)

    return wait


@pytest.fixture
def show(window, settle):
    """Opens the last project with a run of each, and gives the Results page."""

    def opened(*projects, tab="mistakes"):
        runs = [train_project(project) for project in projects]
        window.document.open(projects[-1], runs, runs[-1])
        window.document.go("results")
        window.page("results").show_tab(tab)
        settle()
        return window.page("results")

    return opened


def press(qtbot, parent, words):
    buttons = [b for b in parent.findChildren(QPushButton) if b.accessibleName() == words and b.isVisible()]
    qtbot.mouseClick(buttons[0], LEFT)


def test_a_cell_lists_its_rows(qtbot, show, settle):
    frame = table()
    part = show(quick(frame)).classes
    matrix = part.confusion
    assert len(part.rows.table.cells.frame) == matrix.counts[0, 1] + matrix.counts[1, 0]
    qtbot.mouseClick(matrix.viewport(), LEFT, pos=matrix.visualRect(matrix.model().index(1, 0)).center())
    settle()
    listed = part.rows.table.cells.frame
    assert len(listed) == matrix.counts[1, 0] > 0
    assert set(listed["Said"]) == {"no"}
    assert set(frame.y[listed["Row"] - 1]) == {"yes"}
    assert list(frame.a[listed["Row"] - 1]) == list(listed["a"])


def test_the_threshold_changes_the_model_the_matrix_and_the_verdict(qtbot, show, settle):
    page = show(quick(table()))
    before = page.classes.confusion.counts
    for _ in range(4):
        qtbot.keyClick(page.classes.slider, Qt.Key.Key_PageDown)
    settle()
    model, counts = page.document.model, page.classes.confusion.counts
    assert (model.task.threshold, len(page.document.runs), page.document.dirty) == (0.1, 1, True)
    assert counts[:, 1].sum() > before[:, 1].sum()
    assert counts.trace() / counts.sum() == model.scores["accuracy"]
    assert page.verdict.text.text() == model.verdict


def test_each_target_has_its_own_figures(qtbot, show, settle):
    frame, _ = noise(200)
    part = show(quick(frame.assign(y=frame.a, z=1000 * frame.b), ["y", "z"])).numbers
    qtbot.keyClick(part.which, Qt.Key.Key_Down)
    settle()
    assert part.errors.cells[0] == ["Measure", "y", "z"]
    assert part.charts[0].chart.drawing.across == "Actual z"
    assert part.rows.table.cells.frame["Actual"].abs().max() > 100


def test_clicking_a_column_shows_its_what_if(qtbot, show, settle):
    frame = table().assign(kind=["<b>u</b>", "v"] * 100)
    part = show(quick(frame), tab="reasons").reasons
    names = [bar.label for bar in part.bars.bars]
    rising = part.chart.drawing.series[0].ys
    assert names[0] == part.chart.drawing.across == "a"
    assert rising[0] < 0.2 < 0.8 < rising[-1]
    qtbot.mouseClick(part.bars, LEFT, pos=QPoint(20, part.bars.height() * (2 * names.index("kind") + 1) // 10))
    settle()
    assert [bar.label for bar in part.labels.bars] == ["<b>u</b>", "v"]


def test_runs_are_compared_named_restored_and_trained_further(qtbot, show, settle):
    first = quick(table(), hidden=[3])
    page = show(first, edits.with_design(first, quick(table(), hidden=[9]).design), tab="runs")
    document, part = page.document, page.runs
    assert ["Layers", "Dense (3 · ReLU)", "Dense (9 · ReLU)"] in part.facts.cells
    qtbot.keyClicks(part.lines[document.runs[0].id].name, "Small\r")
    assert part.facts.cells[0] == ["", "Small", "Run 2"]
    qtbot.mouseClick(part.lines[document.runs[0].id].use, LEFT)
    assert document.run.name == "Small"
    assert "earlier design" in page.stale.text()
    qtbot.mouseClick(part.lines[document.run.id].restore, LEFT)
    settle()
    assert (document.project.design, page.stale.text()) == (first.design, "")
    epochs = document.runs[1].state.position.epoch
    qtbot.mouseClick(part.lines[document.runs[1].id].further, LEFT)
    settle()
    qtbot.waitUntil(lambda: not document.trainer.busy, timeout=30_000)
    assert len(document.runs) == 2
    assert document.run.state.position.epoch > epochs
    assert document.run.design.network != first.network


def test_a_removed_run_can_be_brought_back(qtbot, window, show, settle):
    page = show(quick(table()), tab="runs")
    run = page.document.run
    qtbot.mouseClick(page.runs.lines[run.id].remove, LEFT)
    assert page.empty.isVisible()
    qtbot.wait(1)
    press(qtbot, window.notice, "Bring it back")
    settle()
    assert page.document.runs == (run,)


def test_a_run_from_other_data_and_a_lone_model_break_nothing(show, settle):
    page = show(quick(table()))
    document, (other, _) = page.document, noise(50, columns="pqr")
    document.edit("Other data", quick(other, "p"))
    for tab in ("mistakes", "reasons", "runs", "finder", "splitting"):
        page.show_tab(tab)
        settle()
    assert "other data" in page.stale.text()
    assert "a" not in page.classes.rows.table.cells.frame
    assert "data has changed" in page.reasons.notice.sentence.text()
    model = document.model
    document.open(None, model=model)
    page.refresh()
    assert page.verdict.text.text() == model.verdict


def test_the_one_question_about_subjects_and_a_test_file_that_replaces_it(qtbot, show, settle, person, tmp_path):
    frame, rng = noise(300)
    frame = frame.assign(who=frame.index // 4, y=frame.a + rng.normal(size=75).repeat(4) + 0.3 * rng.normal(size=300))
    page = show(quick(frame[:200]), tab="splitting")
    settle()
    assert page.splitting.way.value() == "group"
    for answer, way, role in (("The same ones", "random", "input"), ("Other ones", "group", "ignored")):
        press(qtbot, page.splitting, answer)
        settle()
        settle()
        design = page.document.project.design
        assert (design.splitting.by, {c.name: c.role for c in design.columns}["who"]) == (way, role)
    person.file = tmp_path / "later.csv"
    frame[200:].to_csv(person.file, index=False)
    press(qtbot, page.splitting, "Test file")
    press(qtbot, page.splitting, "Choose a file…")
    settle()
    assert "100 rows of the test file" in train_project(page.document.project).model.verdict


def test_the_search_lands_on_the_canvas_as_one_edit(qtbot, show, settle, monkeypatch):
    frame, _ = noise(200)
    project = quick(frame.assign(y=frame.a * frame.b), hidden=[1], epochs=5)
    page = show(project, tab="finder")
    qtbot.mouseClick(page.finder.budget.buttons[600], LEFT)
    qtbot.mouseClick(page.finder.start, LEFT)
    qtbot.waitUntil(lambda: any("lower" in line[2] for line in page.finder.board.cells), timeout=60_000)
    qtbot.mouseClick(page.finder.stop, LEFT)
    settle()
    document = page.document
    assert "on the canvas" in page.finder.outcome.text()
    assert document.run.is_current(document.project)
    assert "set aside" in page.verdict.text.text()
    document.history.undo()
    assert document.project is project


@pytest.mark.parametrize("suffix", [".html", ".pdf"])
def test_the_report_is_whole_and_keeps_text_as_text(qtbot, show, settle, person, tmp_path, suffix):
    frame = table(60).rename(columns={"a": "<script>a", "y": "<i>y"})
    page = show(quick(frame, "<i>y"), tab="finder")
    person.file = tmp_path / f"report{suffix}"
    qtbot.mouseClick(page.report, LEFT)
    settle()
    written = person.file.read_bytes()
    if suffix == ".pdf":
        assert written.startswith(b"%PDF")
        assert written.count(b"/Subtype /Image") >= 7
    else:
        text = written.decode()
        assert page.document.model.verdict in text
        assert "<h2>Methods</h2>" in text
        assert re.findall('src="(.{10})', text) == ["data:image"] * (7 + len(page.document.model.encoder.columns))
        assert not re.search("<script|<i>|http", re.sub('src="[^"]*"', "", text))


def test_a_run_that_ends_while_the_page_is_open_brings_its_tabs(qtbot, window, document, settle):
    document.go("results")
    page = window.page("results")
    document.trainer.train()
    qtbot.waitUntil(lambda: bool(document.runs), timeout=30_000)
    settle()
    hidden = [page.tabs.tabText(place) for place in range(page.tabs.count()) if not page.tabs.tabRect(place).width()]
    assert hidden == ["What is unusual"]
    assert page.classes.isVisible()


def test_a_click_that_ends_the_typing_of_a_name_acts_on_the_renamed_run(qtbot, trained):
    qtbot.addWidget(page := Runs(trained))
    page.refresh()
    line = page.lines[trained.run.id]
    page.rename(trained.run, "Mine")
    line.remove.click()
    assert trained.runs == ()


def test_a_run_keeps_its_place_and_colour_through_renaming_training_and_removals(qtbot, window, show, settle):
    first = quick(table(), hidden=[3])
    others = [edits.with_design(first, quick(table(), hidden=[size]).design) for size in (4, 5)]
    page = show(first, *others, tab="runs")
    document, part = page.document, page.runs
    ids = [run.id for run in document.runs]
    tints = [series.tint for series in part.curves.chart.drawing.series]
    qtbot.mouseClick(part.lines[ids[1]].further, LEFT)
    settle()
    qtbot.waitUntil(lambda: not document.trainer.busy, timeout=30_000)
    assert ("Run 3", tints[1]) in window.page("build").learning.curves.key.entries
    document.go("results")
    qtbot.keyClicks(part.lines[ids[1]].name, "Middle\r")
    qtbot.waitUntil(part.lines[ids[0]].remove.isVisible)
    qtbot.mouseClick(part.lines[ids[0]].remove, LEFT)
    assert [run.id for run in document.runs] == ids[1:]
    assert part.curves.chart.key.entries == [("Middle", tints[0]), ("Run 2", tints[1])]


def test_a_run_that_was_reset_stays_off_the_canvas_when_it_is_renamed(qtbot, show):
    page = show(quick(table()), tab="runs")
    page.document.trainer.reset()
    qtbot.keyClicks(page.runs.lines[page.document.run.id].name, "Old\r")
    assert (page.document.run.name, page.document.trainer.shown_run) == ("Old", None)


def test_answering_about_a_leak_gives_the_tick_with_no_new_training(qtbot, show, settle):
    frame = table(400)
    page = show(quick(frame.assign(refund=(frame.y == "yes") * (1 + frame.b.abs()))))
    run = page.document.run
    assert run.model.findings.grade == "mixed"
    press(qtbot, page, "It is known beforehand")
    qtbot.waitUntil(lambda: page.document.model.findings.grade == "good")
    assert page.document.run.is_current(page.document.project)
    assert page.document.model.weights is run.model.weights


def test_saving_offers_a_list_of_what_leaves(qtbot, show, settle, window, person, tmp_path):
    page = show(quick(table().assign(soil=["clay", "<b>sand</b>"] * 100)))
    person.file = tmp_path / "m.annmodel"
    page.findChild(ExportButton).menu().actions()[0].trigger()
    settle()
    press(qtbot, window, "See what it holds")
    assert "<b>sand</b>" in window.findChild(QDialog).findChild(QPlainTextEdit).toPlainText()


def test_a_poor_score_leads_to_its_page_of_help(qtbot, window, show):
    frame, rng = noise(200)
    press(qtbot, show(quick(frame.assign(y=labels(rng.random(200) > 0.5)))), "How to get a better score")
    assert window.help.text.toPlainText().startswith("My score is poor")
    window.help.close()
    assert not show(quick(table())).verdict.remedies.isVisible()
