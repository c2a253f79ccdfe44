import pandas as pd
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

import annstudio
from annstudio.project import edits
from annstudio.shipped import SAMPLES
from annstudio.ui.pages.build.feature_maps import FeatureMaps
from annstudio.ui.pages.data.pictures import PictureGallery
from annstudio.ui.pages.predict.pictures import PicturePredictor
from annstudio.ui.pages.results.pictures import MistakesGallery
from annstudio.ui.state import jobs
from tests.pictures import DIGITS, write_shapes

LEFT = Qt.MouseButton.LeftButton


def drop(widget, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    rest = Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier
    for event in (QDragEnterEvent(QPoint(9, 9), *rest), QDropEvent(QPointF(9, 9), *rest)):
        QApplication.sendEvent(widget, event)


def shown(qtbot, window, page, kind):
    window.document.go(page)
    qtbot.waitUntil(lambda: window.page(page).findChild(kind) is not None and not jobs.running_jobs())
    return window.page(page).findChild(kind)


def train(qtbot, document, **settings):
    document.edit("Settings", edits.with_settings(document.project, document.project.settings.updated(**settings)))
    document.trainer.train()
    qtbot.waitUntil(lambda: not document.trainer.busy, timeout=60_000)


@pytest.fixture
def gallery(qtbot, window, tmp_path):
    folder = write_shapes(tmp_path / "shapes")
    (folder / "disc/notes.txt").touch()
    drop(window, folder)
    qtbot.waitUntil(lambda: window.document.project is not None, timeout=20_000)
    yield shown(qtbot, window, "data", PictureGallery)
    qtbot.waitUntil(lambda: not jobs.running_jobs())


def test_the_gallery_shows_classes_strays_and_another_size(qtbot, window, gallery):
    assert gallery.isVisible() and gallery.shelf.grid.count() == 40 and "1 file was skipped" in gallery.notice.text()
    for place, expected in ((2, gallery.shelf.grid), (3, gallery.shelf.skipped)):
        box = gallery.classes.visualItemRect(gallery.classes.item(place))
        qtbot.mouseClick(gallery.classes.viewport(), LEFT, pos=box.center())
        assert expected.isVisible() and not gallery.grab().isNull()
        grid = gallery.shelf.grid
        assert {grid.thumbnail(at).title for at in range(grid.count())} == ({"square"} if expected is grid else set())
    qtbot.keyClick(gallery.side, Qt.Key.Key_Down)
    qtbot.waitUntil(lambda: window.document.preprocessing.ends.input_shape == (32, 3, 32), timeout=20_000)
    window.document.history.undo()
    assert gallery.side.currentText() == "16 × 16, colour"


def test_from_a_folder_to_a_reopened_model_to_saved_answers(qtbot, window, gallery, person, tmp_path):
    document = window.document
    train(qtbot, document, members=1)
    document.model.save(tmp_path / "shapes.annmodel")
    drop(window, tmp_path / "shapes.annmodel")
    qtbot.waitUntil(lambda: document.project is None, timeout=20_000)
    predictor = shown(qtbot, window, "predict", PicturePredictor)
    drop(predictor, write_shapes(tmp_path / "new", 5, seed=1, size=(50, 40)))
    qtbot.waitUntil(lambda: len(predictor.answer.closeup.lit.images) == 2, timeout=20_000)
    assert predictor.grid.count() == 10 and predictor.answer.figure.text() == "disc"
    qtbot.keyClick(predictor.grid, Qt.Key.Key_End)
    assert predictor.answer.figure.text() == "square" and not predictor.grab().isNull()
    person.file = tmp_path / "answers.csv"
    qtbot.mouseClick(predictor.save, LEFT)
    qtbot.waitUntil(lambda: not jobs.running_jobs(), timeout=20_000)
    saved = pd.read_csv(person.file)
    assert (saved["predicted label"] == saved["file"].str.split("/").str[0]).mean() >= 0.9


def test_filters_and_mistakes_follow_the_run(qtbot, window, gallery):
    document = window.document
    maps = shown(qtbot, window, "build", FeatureMaps)
    window.page("build").show_view("filters")
    assert maps.empty.isVisible()
    train(qtbot, document, epochs=1, learning_rate=1e-6)
    qtbot.waitUntil(lambda: bool(maps.sheet.bands))
    first = maps.sheet.bands[0]
    assert first.seen.maps.shape == (16, 16, 16) and first.seen.filters.shape == (16, 3, 3, 3) and first.shown < 16
    qtbot.mouseClick(maps.sheet, LEFT, pos=QPoint(20, 10))
    assert maps.sheet.bands[0].shown == 16 and not maps.grab().isNull()

    mistakes = shown(qtbot, window, "results", MistakesGallery)
    qtbot.waitUntil(lambda: len(mistakes.closeup.lit.images) == 2, timeout=20_000)
    assert mistakes.grid.count() == round(40 * (1 - document.model.scores["accuracy"])) > 0
    worst = mistakes.grid.thumbnail(0)
    assert worst.file.startswith(worst.title) and worst.title not in worst.detail


def test_a_digit_drawn_with_the_mouse_is_recognised(qtbot, window):
    window.document.open(None, model=annstudio.train(SAMPLES / "digits.zip", epochs=6, members=1))
    predictor = shown(qtbot, window, "predict", PicturePredictor)
    pad = predictor.pad
    assert pad.isVisible()
    for digit in "27":
        (line,) = DIGITS[digit]
        points = [pad.rect().center() + QPoint(round(300 * x - 150), round(300 * y - 150)) for x, y in line]
        qtbot.mousePress(pad, LEFT, pos=points[0])
        for point in points[1:]:
            qtbot.mouseMove(pad, point)
        qtbot.mouseRelease(pad, LEFT, pos=points[-1])
        qtbot.waitUntil(lambda digit=digit: predictor.answer.figure.text() == digit)
        qtbot.mouseClick(predictor.clear, LEFT)
        qtbot.waitUntil(predictor.answer.empty.isVisible)


def test_the_filters_come_back_when_another_size_is_undone(qtbot, window, gallery):
    document = window.document
    train(qtbot, document, epochs=1, members=1)
    qtbot.keyClick(gallery.side, Qt.Key.Key_Down)
    qtbot.waitUntil(lambda: document.preprocessing.ends.input_shape == (32, 3, 32), timeout=20_000)
    maps = shown(qtbot, window, "build", FeatureMaps)
    window.page("build").show_view("filters")
    document.history.undo()
    qtbot.waitUntil(lambda: bool(maps.sheet.bands))
    assert maps.sheet.bands[0].seen.maps.shape == (16, 16, 16)
