"""The manual, read from the Markdown files that ship with the app."""

import re
from collections.abc import Iterator
from itertools import product
from typing import Any

from PySide6.QtCore import QRect, QSignalBlocker, QSize, Qt, QTimer, QUrl
from PySide6.QtGui import (
    QDesktopServices,
    QFont,
    QFontMetrics,
    QImage,
    QKeySequence,
    QResizeEvent,
    QShortcut,
    QTextBlock,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFrameFormat,
    QTextLength,
    QTextTable,
)
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QListWidgetItem, QTextBrowser, QTextEdit, QWidget

from annstudio.shipped import DOCS
from annstudio.ui import theme
from annstudio.ui.shell import manual
from annstudio.ui.widgets import Box, Divider, column, row

_WIDEST_PICTURE = 1100
_HEADING_SIZES = {1: 24, 2: 17}
_SIDE, _PAUSE_MS = 270, 200
_LINK = Qt.ItemDataRole.UserRole


class Help(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("ANN Studio Help")
        self.resize((parent.screen().availableSize() * 0.9).boundedTo(QSize(1100, 820)))
        self.page = ""
        self.query = QLineEdit(placeholderText="Search", clearButtonEnabled=True, maxLength=200)
        self.query.setAccessibleName("Search the manual")
        self.query.addAction(theme.icon("magnifying-glass"), QLineEdit.ActionPosition.LeadingPosition)
        self.contents, self.text = QListWidget(), Reader()
        self.contents.setAccessibleName("Topics")
        self.contents.setWordWrap(True)
        self.contents.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        side = Box(column(self.query, self.contents, margin=theme.M))
        side.setFixedWidth(_SIDE)
        self.setLayout(row(side, Divider(upright=True), self.text, gap=0))
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._list)
        self.query.textChanged.connect(lambda: self._pause.start())
        self.contents.currentItemChanged.connect(self._choose)
        self.text.anchorClicked.connect(self._follow)
        theme.changed.connect(self._list)
        QShortcut(QKeySequence.StandardKey.Find, self, self.query.setFocus)
        self._list()

    def open_page(self, page: str, anchor: str = "") -> None:
        self.page = page
        self.query.clear()
        self._list()
        self.text.go_to(anchor, [])

    def _list(self) -> None:
        """The pages under their jobs, or else what the search finds."""
        contents, query = self.contents, self.query.text().strip()
        self._pause.stop()
        with QSignalBlocker(contents):  # Qt chooses a neighbour as the chosen item goes
            contents.clear()
        if query:
            found = manual.search(query)
            self._add_heading("Best match first" if found else "Nothing found. Try another word, or the Glossary.")
            for page, title, heading, _ in found:
                self._add(title if heading == title else f"{heading} · {title}", page, manual.anchor_of(heading))
            contents.setCurrentRow(1)
            return
        for job, pages in manual.jobs().items():
            self._add_heading(job)
            for page, title in pages.items():
                item = self._add(title, page)
                if page == (self.page or page):
                    contents.setCurrentItem(item)

    def _add(self, words: str, page: str, anchor: str = "") -> QListWidgetItem:
        item = self._item(words, "body", theme.S + 2)
        item.setData(_LINK, (page, anchor))
        return item

    def _add_heading(self, words: str) -> None:
        item = self._item(words, "caption", theme.L + 2)
        item.setFlags(Qt.ItemFlag.NoItemFlags)
        item.setTextAlignment(Qt.AlignmentFlag.AlignBottom)
        item.setForeground(theme.color("accent"))

    def _item(self, words: str, style: theme.Style, air: int) -> QListWidgetItem:
        """Qt forgets the stylesheet's padding when it works out how many lines an item needs."""
        item, room = QListWidgetItem(words, self.contents), QRect(0, 0, _SIDE - 2 * theme.M - 28, 0)
        item.setFont(theme.font(style))
        lines = QFontMetrics(item.font()).boundingRect(room, Qt.TextFlag.TextWordWrap, words)
        item.setSizeHint(QSize(room.width(), lines.height() + air))
        return item

    def _choose(self, item: QListWidgetItem | None) -> None:
        if item and (link := item.data(_LINK)):
            self.page, anchor = link
            self.text.show_page(manual.markdown_of(self.page))
            self.text.go_to(anchor, manual.patterns_for(self.query.text()))

    def _follow(self, link: QUrl) -> None:
        if link.scheme() == "https":
            QDesktopServices.openUrl(link)
        elif (page := link.path() or self.page) in manual.pages():
            self.open_page(page, link.fragment())


class Reader(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self._pictures: set[str] = set()
        self.setAccessibleName("Help")
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)  # or pictures would refit as it came

    def show_page(self, markdown: str) -> None:
        self._pictures = set(re.findall(r"!\[.*?\]\((.+?)\)", markdown))
        self.setMarkdown(markdown)
        _typeset(self.document())
        for frame in self.document().rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                _rule(frame)
        self._fit_pictures()

    def go_to(self, anchor: str, marked: list[re.Pattern[str]]) -> None:
        """Scrolls to a heading, and marks some words wherever they are."""
        document, marks = self.document(), []
        for block in _blocks(document):
            if anchor and block.blockFormat().headingLevel() > 1 and manual.anchor_of(block.text()) == anchor:
                self.verticalScrollBar().setValue(
                    round(document.documentLayout().blockBoundingRect(block).top()) - theme.M
                )
                anchor = ""
            for hit in (hit for pattern in marked for hit in pattern.finditer(block.text())):
                mark: Any = QTextEdit.ExtraSelection()
                cursor = QTextCursor(document)
                cursor.setPosition(block.position() + hit.start())
                cursor.setPosition(block.position() + hit.end(), QTextCursor.MoveMode.KeepAnchor)
                mark.cursor = cursor
                mark.format.setBackground(theme.color("warning", 0.25))
                marks.append(mark)
        self.setExtraSelections(marks)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit_pictures()

    def _fit_pictures(self) -> None:
        """Left to itself, Qt shows a picture at its full size, or shrinks it by dropping pixels."""
        document, sharpness = self.document(), self.devicePixelRatio()
        width = round(min(self.viewport().width() - 2 * theme.XL - 2, _WIDEST_PICTURE) * sharpness)
        for name in self._pictures:
            picture = QImage(str(DOCS / name)).scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
            picture.setDevicePixelRatio(sharpness)
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), picture)
        document.markContentsDirty(0, document.characterCount())


def _rule(table: QTextTable) -> None:
    """A hairline under each row, as in the app's own tables."""
    shape = table.format()
    shape.setBorder(0)
    shape.setBorderCollapse(True)
    shape.setCellPadding(6)
    shape.setBottomMargin(theme.M)
    shape.setWidth(QTextLength(QTextLength.Type.PercentageLength, 100))
    table.setFormat(shape)
    for line, place in product(range(table.rows()), range(table.columns())):
        cell = table.cellAt(line, place)
        look = cell.format().toTableCellFormat()
        look.setBottomBorder(1)
        look.setBottomBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
        look.setBottomBorderBrush(theme.color("border" if line else "outline"))
        cell.setFormat(look)


def _typeset(document: QTextDocument) -> None:
    """Qt sets Markdown with no air between its lines."""
    document.setDocumentMargin(theme.XL)
    document.setIndentWidth(theme.XL)
    for block in _blocks(document):
        cursor, shape = QTextCursor(block), block.blockFormat()
        cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
        if cursor.charFormat().isImageFormat():
            shape.setBottomMargin(theme.M)
        elif level := shape.headingLevel():
            font, letters = theme.font("heading"), QTextCharFormat()
            font.setPixelSize(_HEADING_SIZES.get(level, 14))
            font.setWeight(QFont.Weight.DemiBold)
            letters.setFont(font)
            cursor.setCharFormat(letters)
            shape.setTopMargin(theme.L * (level > 1))
            shape.setBottomMargin(theme.S)
        else:
            shape.setLineHeight(130, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
            shape.setBottomMargin(0 if cursor.currentTable() or block.textList() else theme.M)
        cursor.setBlockFormat(shape)


def _blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    return map(document.findBlockByNumber, range(document.blockCount()))
