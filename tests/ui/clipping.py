"""Finds text that is cut and widgets that are out of sight: `assert not clipped(window)`."""

from contextlib import ExitStack
from itertools import combinations
from unittest.mock import patch

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QFontMetrics, QFontMetricsF
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QBoxLayout,
    QHeaderView,
    QLabel,
    QListWidget,
    QScrollArea,
    QTabBar,
    QTreeWidget,
    QWidget,
)

from annstudio.ui.widgets import Spare

PROJECTOR, DOUBLED = QSize(1024, 768), QSize(960, 540)  # the second is 1920 x 1080 at 200% scaling


def clipped(window, sizes=(PROJECTOR, DOUBLED)):
    """A line for each fault in what the window now shows, at each size. It is left at the last."""
    faults = []
    for size in sizes:
        for _ in range(8):  # a layout's change reaches its parent in the next round of events
            window.resize(size)
            QApplication.processEvents()
        found = [f"the window needs {window.width()} x {window.height()}"] * (window.size() != size)
        for widget in window.findChildren(QWidget):
            if widget.isVisible() and not _spared(widget) and widget.window() is window and not widget.size().isEmpty():
                checks = (_outside, _overlapping, _cut_text, _cut_items)
                found += [f"{described(widget)} {fault}" for check in checks if (fault := check(widget))]
        # The first painting also lays out the plots that are hidden.
        found += [f"“{text}” is painted shortened" for text in _shortened(window) and _shortened(window)]
        faults += [f"{size.width()} x {size.height()}: {fault}" for fault in dict.fromkeys(found)]
    return faults


def _has_data(window, text):
    """The names of the person's columns and classes can be of any length, so a plot may shorten them."""
    fitted = window.document.preprocessing if hasattr(window, "document") else None
    names = (*fitted.encoder.names, *fitted.task.head.names) if fitted else ()
    return " values: " in text or text in names


def _spared(widget):
    """A `Spare` moves its part wholly out of sight."""
    while parent := widget.parentWidget():
        if isinstance(parent, Spare) and widget.x() >= parent.width():
            return True
        widget = parent
    return False


def described(widget):
    words = widget.text() if isinstance(widget, QLabel) else widget.accessibleName()
    names = []
    while widget and len(names) < 2:
        module = type(widget).__module__
        if not names or (module.startswith("annstudio") and ".widgets." not in module):
            names.append(type(widget).__name__)
        widget = widget.parentWidget()
    return " in ".join(names) + (f" “{words[:50]}”" if words else "")


def _outside(widget):
    parent = widget.parentWidget()
    if widget.testAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents):  # a mark that follows a moment later
        return None
    box, area = widget.geometry(), parent.parentWidget()
    if isinstance(area, QScrollArea) and area.widget() is widget:
        scrolls = area.horizontalScrollBarPolicy() != Qt.ScrollBarPolicy.ScrollBarAlwaysOff
        box = QRect(QPoint(), QSize(1 if scrolls else box.width(), 1))
    elif parent.objectName() == "qt_scrollarea_viewport" or type(widget).__name__ == "QSplitterHandle":
        return None
    beyond = max(-box.left(), -box.top(), box.right() + 1 - parent.width(), box.bottom() + 1 - parent.height())
    return f"is {beyond} px out of sight" if beyond > 1 else None


def _laid_out(layout):
    """Not by `itemAt`: PySide keeps its wrapper after Qt frees the item, and crashes when the address is used again."""
    for child in layout.parentWidget().children():
        if isinstance(child, QWidget) and child.isVisible() and layout.indexOf(child) >= 0:
            yield child
    for inner in layout.children():
        if isinstance(inner, QBoxLayout):
            yield from _laid_out(inner)


def _overlapping(widget):
    """A row or column with too little room lays its parts over one another."""
    parts = _laid_out(widget.layout()) if isinstance(widget.layout(), QBoxLayout) else ()
    for one, other in combinations(parts, 2):
        shared = one.geometry() & other.geometry()
        if min(shared.width(), shared.height()) > 1:
            return f"lays {described(other)} over {described(one)}"
    return None


def _cut_text(widget):
    width, metrics = widget.contentsRect().width(), widget.fontMetrics()
    wide, high = 0, 0
    if isinstance(widget, QLabel) and widget.text():
        plain = widget.textFormat() == Qt.TextFormat.PlainText
        if widget.wordWrap():
            words = QLabel.text(widget).replace("-", " ").replace("\u200b", " ").split() if plain else ()
            wide, high = max(map(metrics.horizontalAdvance, words), default=0), widget.heightForWidth(widget.width())
        else:
            width, (wide, high) = widget.width(), QLabel.sizeHint(widget).toTuple()
    elif isinstance(widget, QTabBar) or (isinstance(widget, QAbstractButton) and widget.text()):
        width, (wide, high) = widget.width(), widget.sizeHint().toTuple()
    if wide > width + 1:
        return f"is {wide - width} px too narrow"
    return f"is {high - widget.height()} px too low" if high > widget.height() + 2 else None


def _cut_items(widget):
    """Lists of the app's own words. A table of the person's cells may shorten them."""
    if isinstance(widget, QTreeWidget):
        columns = [place for place in range(widget.columnCount()) if not widget.isColumnHidden(place)]
        cut = any(widget.sizeHintForColumn(place) > widget.columnWidth(place) + 2 for place in columns)
    elif (
        isinstance(widget, QHeaderView)
        and widget.orientation() == Qt.Orientation.Horizontal
        and not getattr(widget, "upright", False)
    ):
        shown = [
            place for place in range(widget.count()) if 0 <= widget.sectionViewportPosition(place) < widget.width()
        ]
        wraps = widget.defaultAlignment().value & Qt.TextFlag.TextWordWrap.value
        titles = {place: str(widget.model().headerData(place, Qt.Orientation.Horizontal) or "") for place in shown}
        lines = {place: title.split() if wraps and widget.height() > 40 else [title] for place, title in titles.items()}
        width = widget.fontMetrics().horizontalAdvance
        cut = any(0 < widget.sectionSize(place) < width(line) for place in shown for line in lines[place])
    else:
        cut = isinstance(widget, QListWidget) and widget.sizeHintForColumn(0) > widget.viewport().width() + 2
    return "shortens some of its words" if cut else None


def _shortened(window):
    """What the widgets that paint their own text leave out."""
    texts = []

    def watching(elided):
        def watched(metrics, text, *rest):
            if (result := elided(metrics, text, *rest)) != text:
                texts.append(text)
            return result

        return watched

    with ExitStack() as stack:
        for kind in (QFontMetrics, QFontMetricsF):
            stack.enter_context(patch.object(kind, "elidedText", watching(kind.elidedText)))
        window.grab()
    return [text for text in texts if not _has_data(window, text)]
