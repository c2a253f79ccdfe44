import re

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QTextDocument

from annstudio.shipped import DOCS
from annstudio.ui.shell import manual


@pytest.fixture
def help(qtbot, window):
    window.show_help()
    qtbot.wait(10)
    return window.help


def top_line(reader):
    return reader.cursorForPosition(reader.viewport().rect().topLeft()).block()


def test_it_opens_on_the_first_model_with_pictures_that_fit(help):
    reader = help.text
    assert reader.toPlainText().startswith("A first model")
    picture = reader.document().resource(QTextDocument.ResourceType.ImageResource, QUrl("images/data.png"))
    assert 0.8 * reader.viewport().width() < picture.width() < reader.viewport().width()
    assert reader.horizontalScrollBar().maximum() == 0


def test_every_page_has_a_job_except_the_programmers():
    others = {file.name for file in DOCS.glob("*.md")} - set(manual.pages())
    assert others == {"README.md", "architecture.md", "cli-and-api.md", "file-format.md", "onnx.md", "performance.md"}


def test_every_link_in_help_leads_to_a_page_of_help_and_to_its_heading():
    for page in manual.pages():
        for target, anchor in re.findall(r"\]\((?!https:|images/)([^)#]*)#?([^)]*)", manual.markdown_of(page)):
            headings = re.findall(r"^#+ (.+)", manual.markdown_of(target or page), re.MULTILINE)
            assert (target or page) in manual.pages(), (page, target)
            assert anchor in ["", *map(manual.anchor_of, headings)], (page, target, anchor)


@pytest.mark.parametrize(
    ("query", "heading"),
    [
        ("blame", "Delta, δ (blame)"),
        ("What is an epoch?", "Epoch"),
        ("regularization", "Regularisation, L1, L2, weight decay"),
        ("why is my score poor", "My score is poor"),
        ("excel workbook", "Excel workbook"),
    ],
)
def test_the_best_match_comes_first(query, heading):
    assert manual.search(query)[0].heading == heading


def test_a_search_leads_to_the_place_and_marks_the_words(qtbot, help):
    qtbot.keyClicks(help.query, "dropout")
    reader = help.text
    qtbot.waitUntil(lambda: help.page == manual.GLOSSARY)
    assert "Dropout" in (top_line(reader).text(), top_line(reader).next().text())
    assert {mark.cursor.selectedText() for mark in reader.extraSelections()} == {"Dropout"}
    second = help.contents.visualItemRect(help.contents.item(2)).center()
    qtbot.mouseClick(help.contents.viewport(), Qt.MouseButton.LeftButton, pos=second)
    page = help.page
    assert page != manual.GLOSSARY

    qtbot.keyClick(help.query, Qt.Key.Key_Return)
    help.query.setText("zzz (*[")
    qtbot.waitUntil(lambda: help.isVisible() and help.contents.item(0).text().startswith("Nothing found"))
    help.query.clear()
    qtbot.waitUntil(lambda: help.contents.count() > 1)
    assert (help.contents.currentItem().text(), reader.extraSelections()) == (manual.pages()[page], [])
