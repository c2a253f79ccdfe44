import shutil

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent, QImage
from PySide6.QtWidgets import QApplication, QFileDialog

from annstudio.data.pictures import read_pictures
from annstudio.network.layers import Augment, Flatten
from annstudio.network.network import Network
from annstudio.project import edits
from annstudio.project.teaching.toys import toy_project
from annstudio.ui.canvas.preview import AugmentPreview
from annstudio.ui.pages.results.pictures import MistakesGallery
from tests.pictures import write_shapes
from tests.ui.gestures import LEFT, press, settle
from tests.ui.test_gallery import shown, train

CONTROL = Qt.KeyboardModifier.ControlModifier


def drop(qtbot, widget, at, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    rest = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction, data, LEFT, Qt.KeyboardModifier.ShiftModifier
    for event in (QDragEnterEvent(at, *rest), QDragMoveEvent(at, *rest), QDropEvent(QPointF(at), *rest)):
        QApplication.sendEvent(widget, event)
    assert event.dropAction() == Qt.DropAction.CopyAction  # after a move, the file manager would delete them
    settle(qtbot)


def middle(view, place):
    return view.visualRect(view.model().index(place, 0)).center()


def click(qtbot, view, place, keys=Qt.KeyboardModifier.NoModifier):
    qtbot.mouseClick(view.viewport(), LEFT, keys, middle(view, place))


def choose(qtbot, words):
    menu = QApplication.activePopupWidget()
    qtbot.mouseClick(menu, LEFT, pos=menu.actionGeometry(next(a for a in menu.actions() if a.text() == words)).center())
    settle(qtbot)


def type_name(qtbot, name):
    qtbot.keyClicks(field := QApplication.focusWidget(), name)
    qtbot.keyClick(field, Qt.Key.Key_Return)
    settle(qtbot)


def counts(page):
    return {shelf.title: len(shelf.rows) for shelf in page.classes.shelves[1:]}


@pytest.fixture
def folder(tmp_path):
    return write_shapes(tmp_path / "shapes", 12)


@pytest.fixture
def opened(window, folder):
    project = edits.new_project(read_pictures(folder))
    window.document.open(edits.with_network(project, Network.chain(Augment(0), Flatten())))
    return window.document


def test_from_an_empty_set_to_a_model_and_all_the_way_back(qtbot, window, folder, monkeypatch):
    press(qtbot, window.welcome, "Empty set of pictures")
    document, page = window.document, window.page("data").pictures
    assert page.shelf.empty.isVisible() and not page.next.isEnabled()
    for name in ("build", "results", "predict", "data"):
        document.go(name)
        assert not window.grab().isNull()
    qtbot.keyClick(window, Qt.Key.Key_F2)
    type_name(qtbot, "<b>R&D")
    drop(qtbot, page.shelf, page.shelf.rect().center(), folder / "disc")
    document.trainer.train()
    assert "two classes" in window.notice.text() and page.shelf.grid.count() == 12

    squares = sorted((folder / "square").iterdir())
    drop(qtbot, page.classes.viewport(), middle(page.classes, 2), *squares[:8])
    QApplication.clipboard().setImage(QImage(squares[8]))
    qtbot.keyClick(window, Qt.Key.Key_V, CONTROL)
    settle(qtbot)
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([*map(str, squares[7:])], ""))
    press(qtbot, page, "Add a class")
    type_name(qtbot, "more")
    press(qtbot, page, "Choose pictures…")
    assert counts(page) == {"<b>R&D": 12, "Class 2": 9, "more": 5} and "2 copies" in page.about.text()
    qtbot.keyClick(window, Qt.Key.Key_F2)
    type_name(qtbot, "class 2")
    assert counts(page) == {"<b>R&D": 12, "Class 2": 14} and page.classes.shelf.label == "Class 2"

    train(qtbot, document, epochs=1, members=1)
    assert document.model.task.classes == ("<b>R&D", "Class 2")
    while document.history.canUndo():
        document.history.undo()
    assert counts(page) == {"Class 1": 0, "Class 2": 0}
    assert "no longer in the project" in shown(qtbot, window, "results", MistakesGallery).caption.text()
    window.menus.actions["new_pictures"].trigger()
    settle(qtbot)
    assert not document.runs and page.isVisible()


def test_pictures_are_moved_removed_and_put_back(qtbot, window, opened):
    opened.go("data")
    page = window.page("data").pictures
    grid = page.shelf.grid
    click(qtbot, page.classes, 1)
    click(qtbot, grid, 0)
    click(qtbot, grid, 2, CONTROL)
    press(qtbot, page, "Move to…")
    choose(qtbot, "square")
    click(qtbot, grid, 0)
    qtbot.keyClick(grid, Qt.Key.Key_Delete)
    settle(qtbot)
    assert counts(page) == {"disc": 9, "square": 14, "Removed": 1}
    qtbot.keyClick(page.side, Qt.Key.Key_Down)
    settle(qtbot)
    click(qtbot, page.classes, 3)
    assert grid.thumbnail(0).file == "disc/1.png" and grid.thumbnail(0).picture.shape == (32, 3, 32)
    click(qtbot, grid, 0)
    press(qtbot, page, "Move to…")
    choose(qtbot, "disc")
    click(qtbot, page.classes, 2)
    press(qtbot, page, "More for this class")
    choose(qtbot, "Remove this class")
    assert counts(page) == {"disc": 10, "Removed": 14}


def test_mistakes_cannot_be_mended_while_other_data_is_in_their_place(qtbot, window, opened):
    train(qtbot, opened, epochs=1, learning_rate=1e-6)
    mistakes = shown(qtbot, window, "results", MistakesGallery)
    count = mistakes.grid.count()
    opened.edit("Go to the next step", toy_project("circle"))
    settle(qtbot)
    assert not mistakes.bar.isVisible() and f"{count} pictures are no longer" in mistakes.caption.text()
    opened.history.undo()
    settle(qtbot)
    assert mistakes.bar.isVisible() and mistakes.grid.count() == count


def test_mistakes_are_mended_in_their_gallery_and_stay_there_through_a_reload(qtbot, window, opened, folder):
    train(qtbot, opened, epochs=1, learning_rate=1e-6)
    mistakes = shown(qtbot, window, "results", MistakesGallery)
    grid, score = mistakes.grid, opened.model.scores["accuracy"]
    files = [grid.thumbnail(at).file for at in range(grid.count())]
    press(qtbot, mistakes, "Remove")
    press(qtbot, mistakes, "Move to…")
    choose(qtbot, other := "disc" if files[1].startswith("square") else "square")
    mended = [*files[2:], *files[:2]]
    assert [grid.thumbnail(at).file for at in range(grid.count())] == mended
    assert [grid.thumbnail(len(files) - back).title for back in (2, 1)] == ["Removed", other]

    opened.go("data")
    page = window.page("data").pictures
    press(qtbot, page, "Train again")
    qtbot.waitUntil(lambda: len(opened.runs) == 2 and not opened.trainer.busy)
    assert opened.model.findings.rows == 24 and "2 mistakes" in opened.model.cautions[0]
    opened.set_runs(opened.runs, opened.runs[0])
    assert opened.model.scores["accuracy"] == score

    shutil.copy(folder / "disc/0.png", folder / "disc/00.png")
    (folder / mended[0]).write_bytes((folder / "square/0.png").read_bytes() + b" ")
    window.menus.actions["reload"].trigger()
    settle(qtbot)
    opened.go("data")
    qtbot.keyClick(page.side, Qt.Key.Key_Down)
    settle(qtbot)
    press(qtbot, page, "I have checked them all")
    assert not len(opened.project.data.still_counted)
    shown(qtbot, window, "results", MistakesGallery)
    settle(qtbot)
    assert grid.count() == len(files) - 1 and "1 picture is no longer" in mistakes.caption.text()
    assert len(mistakes.closeup.lit.images) == 2


def test_the_preview_follows_the_augment_layer(qtbot, window, opened):
    preview, network = shown(qtbot, window, "build", AugmentPreview), opened.project.network
    opened.select([next(node.id for node in network.nodes if isinstance(node.layer, Augment))])
    first, *others = preview.sheet.images
    assert preview.isVisible() and all(image == first for image in others)
    field = preview.parent().form.editors["rotation"]
    field.setFocus()
    field.selectAll()
    type_name(qtbot, "90")
    assert preview.sheet.images[0] == first and np.mean([image != first for image in preview.sheet.images[1:]]) == 1
    qtbot.mouseClick(preview.another, LEFT)
    assert preview.sheet.images[0] != first
    opened.select([network.ids[-1]])
    assert not preview.isVisible()
