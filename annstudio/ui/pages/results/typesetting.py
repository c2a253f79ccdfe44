"""Headings, tables and figures as one web page that needs nothing else, or as a PDF."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from html import escape
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QSize, QSizeF
from PySide6.QtGui import QPageLayout, QPageSize, QPdfWriter, QTextCursor, QTextDocument, QTextFormat

from annstudio import archive
from annstudio.progress import Progress
from annstudio.ui import theme
from annstudio.ui.pages.results.drawings import Cells
from annstudio.ui.state.document import Document
from annstudio.ui.widgets.paper import Paper, Proof
from annstudio.ui.widgets.picture import Picture

KINDS = {".html": "Web page", ".pdf": "PDF document"}
_WIDTH = 660
# Only what both browsers and Qt's rich text understand.
_STYLE = """
body { font-family: Inter, 'Segoe UI', Helvetica, sans-serif; font-size: 13px; color: #1b1d26; background: white; }
h1 { font-size: 24px; margin-bottom: 4px; } h2 { font-size: 17px; margin-top: 28px; margin-bottom: 8px; }
p { line-height: 135%; white-space: pre-wrap; } .note { color: #636879; font-size: 12px; font-weight: normal; }
h3, h4 { font-size: 13px; margin-top: 20px; margin-bottom: 8px; }
table { border-collapse: collapse; } .facts td, .facts th { padding: 4px 16px 4px 0; border-bottom: 1px solid #e5e6ec; }
.facts td { vertical-align: top; }
.facts th { color: #636879; font-size: 12px; font-weight: normal; }
.wide td, .wide th { font-size: 11px; padding-right: 6px; }
.figure { line-height: 100%; }
.line { font-family: Consolas, Menlo, 'DejaVu Sans Mono', monospace; font-size: 11px;
  margin: 0 0 3px 24px; text-indent: -24px; }
"""
_FOR_BROWSERS = f"""<meta name="viewport" content="width=device-width">
<style>body {{ max-width: {_WIDTH}px; margin: 40px auto; padding: 0 16px; }}
img {{ max-width: 100%; height: auto; }}</style>"""
_MANY_COLUMNS = 7
_SLACK = 24  # for the margins of a block and of the page


@dataclass(frozen=True)
class Image:
    words: str  # for whoever cannot see it
    proof: Proof


Parts = list[str | Image]
"""HTML, and figures that have yet to be encoded."""


def paragraph(text: str, style: str = "") -> str:
    return (f'<p class="{style}">{escape(text)}</p>' if style else f"<p>{escape(text)}</p>") * bool(text)


def heading(title: str, caption: str = "") -> str:
    note = f'<br><span class="note">{escape(caption)}</span>' if caption else ""
    return f"<h3>{escape(title)}{note}</h3>"


def table(cells: Cells, words: int | None = None) -> str:
    """All but the first columns, of `words`, hold numbers. The first line of cells may be empty."""

    def line(texts: list[str], tag: str) -> str:
        sides = ["left"] * len(texts[:words]) + ["right"] * len(texts)
        parts = (f'<{tag} align="{side}">{escape(text)}</{tag}>' for side, text in zip(sides, texts, strict=False))
        return f"<tr>{''.join(parts)}</tr>"

    head = f"<thead>{line(cells[0], 'th')}</thead>" * bool(cells[0])
    style = "facts wide" if len(cells[0]) > _MANY_COLUMNS else "facts"
    return f'<table class="{style}" width="100%">{head}{"".join(line(texts, "td") for texts in cells[1:])}</table>'


def image(picture: Picture, size: QSize | None = None) -> Image:
    """It paints, so call it on the window's thread."""
    paper = Paper.fitting(size, "", *picture.axes) if size else picture.paper(titled=False)
    return Image(picture.name, picture.proof(paper))


def figures(images: Sequence[Image], abreast: int = 1) -> Parts:
    parts: Parts = []
    for start in range(0, len(images), abreast):
        parts += ['<p class="figure">', *images[start : start + abreast], "</p>"]
    return parts


def write_report(document: Document, path: Path, title: str, parts: Parts) -> None:
    work = partial(_write, path, title, parts)
    document.work("Saving the report", work, lambda _: document.say(f"Saved “{path.name}”.", "good"), False)


def _write(path: Path, title: str, parts: Parts, progress: Progress) -> None:
    page = web_page(title, parts, progress)
    with archive.replacing(path) as file:
        file.write(as_pdf(page) if path.suffix.lower() == ".pdf" else page.encode())


def web_page(title: str, parts: Parts, progress: Progress) -> str:
    body = []
    for done, part in enumerate(parts):
        progress(done / len(parts), "Drawing the figures")
        body.append(part if isinstance(part, str) else _embedded(part))
    head = f'<meta charset="utf-8"><title>{escape(title)}</title><style>{_STYLE}</style>{_FOR_BROWSERS}'
    return f'<!DOCTYPE html>\n<html lang="en"><head>{head}</head><body>\n{"".join(body)}\n</body></html>\n'


def _embedded(image: Image) -> str:
    room, data = image.proof.paper.room, b64encode(image.proof.encoded(".png")).decode()
    size = room * min(1, _WIDTH / room.width())
    shape = f'width="{size.width()}" height="{size.height()}"'
    return f'<img alt="{escape(image.words)}" {shape} src="data:image/png;base64,{data}">'


def as_pdf(page: str) -> bytes:
    buffer, text = QBuffer(), QTextDocument()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(18, 18, 18, 18), QPageLayout.Unit.Millimeter)
    text.setDefaultFont(theme.font())
    text.setHtml(page.replace(_FOR_BROWSERS, "").replace("h3>", "h4>"))  # Qt enlarges a caption in an h3
    width = _WIDTH + 2 * text.documentMargin()
    text.setPageSize(QSizeF(width, width * writer.height() / writer.width()))
    _keep_headings_with_what_follows(text)
    text.print_(writer)
    return bytes(buffer.data().data())


def _keep_headings_with_what_follows(text: QTextDocument) -> None:
    box, height = text.documentLayout().blockBoundingRect, text.pageSize().height()
    block = text.begin()
    while block.isValid():
        shape, following = block.blockFormat(), block.next()
        while following.blockFormat().headingLevel():
            following = following.next()
        if shape.headingLevel() and box(block).top() // height != (box(following).bottom() + _SLACK) // height:
            shape.setPageBreakPolicy(QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore)
            QTextCursor(block).setBlockFormat(shape)
            text.markContentsDirty(0, text.characterCount())  # or Qt loses the pages that follow
        block = block.next()
