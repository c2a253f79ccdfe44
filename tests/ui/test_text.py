"""A column of text on each of the four pages."""

import pytest
from PySide6.QtWidgets import QApplication

from annstudio.options import project_from
from annstudio.progress import silent
from annstudio.project.prose.methods import methods
from annstudio.ui.neurons.probe import NetworkProbe
from annstudio.ui.neurons.watcher import NetworkWatcher
from annstudio.ui.pages.results import report
from tests.text.made import reviews
from tests.ui.gestures import settle


@pytest.fixture(params=[["review", "mood"], ["size", "review", "stars"]], ids=["alone", "beside a number"])
def trained(request, qtbot, window):
    window.document.open(project_from(reviews()[request.param], request.param[-1], members=3, epochs=15))
    window.document.go("build")
    window.document.trainer.train()
    qtbot.waitUntil(lambda: not window.document.trainer.busy, timeout=30_000)
    return window.document


def test_the_words_are_shown_marked_mapped_and_reported(qtbot, window, trained):
    trained.go("results")
    window.page("results").show_tab("reasons")
    settle(qtbot)
    up, down = ([bar.label for bar in own.bars] for own in window.page("results").reasons.words.bars.values())
    assert "lovely" in up
    assert "awful" in down

    trained.go("predict")
    settle(qtbot)
    editor = window.page("predict").one.form.texts["review"].editor
    card = window.page("predict").one.card
    assert card.waiting.isVisible() == (len(trained.project.design.inputs) == 1)
    QApplication.clipboard().setText("🙂 ")
    editor.paste()
    qtbot.keyClicks(editor, "Lovely, though BROKEN")
    settle(qtbot)
    assert card.figure.isVisible()
    selections = editor.extraSelections()
    marks = {each.cursor.selectedText(): each.format.fontUnderline() for each in selections}
    assert marks == {"Lovely": False, "BROKEN": True}

    plane = NetworkProbe(trained.project, (), trained.model.encoder).plane
    assert plane.across.name.startswith("review: ")
    assert plane.grid.plain[:, trained.model.encoder.owners.index("review")].std() > 0.5
    parts = report.parts_of(report.contents_of(trained.project, trained.run, silent))
    assert "lovely" in "".join(part for part in parts if isinstance(part, str))
    assert "cross-fitted ridge regression" in methods(trained.run)


def test_the_neuron_view_keeps_the_runs_words_while_it_is_prepared_to_go_further(qtbot, window, trained):
    window.page("build").show_view("neurons")
    settle(qtbot)
    watcher = window.findChild(NetworkWatcher)
    probe = watcher.probe
    trained.trainer.train_further()
    assert watcher.probe is probe and not watcher._job.active
    trained.trainer.reset()
    settle(qtbot)
