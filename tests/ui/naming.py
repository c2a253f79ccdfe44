"""Finds what a screen reader could not name, by asking Qt as it does: `assert not unnamed(window)`."""

import re
from inspect import isfunction

from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QAbstractSpinBox,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QProgressBar,
    QScrollArea,
    QSlider,
    QTabBar,
    QWidget,
)

from annstudio.ui.canvas.view import View
from annstudio.ui.widgets.sharing import Offer
from tests.ui.clipping import described

_CONTROLS = QAbstractButton, QAbstractScrollArea, QAbstractSpinBox, QComboBox, QLineEdit, QProgressBar, QSlider
_OF_QT = QAbstractSpinBox, QComboBox, QLineEdit, QTabBar  # their parts are Qt's to name


def unnamed(window):
    """A line for each chart, control and card in view that has no name in words."""
    faults = []
    for widget in window.findChildren(QWidget):
        if widget.isVisible() and _needs_name(widget) and not re.search(r"\w", _name(_interface(widget))):
            faults.append(f"{described(widget)} has no name")
        if widget.isVisible() and isinstance(widget, View):
            widget.spoken.refresh()
            heard = list(_names_in(_interface(widget)))
            faces = (card.face for card in widget.drawing.cards.values())
            silent = [face.name for face in faces if not any(name.startswith(face.spoken) for name in heard)]
            faults += [f"the card {name} has no name" for name in silent]
    return faults


def _needs_name(widget):
    if isinstance(widget, QScrollArea | QHeaderView) or isinstance(widget.parent(), _OF_QT):
        return False
    if isinstance(widget, _CONTROLS):
        return not widget.inherits("QTableCornerButton")
    drawn = isfunction(type(widget).paintEvent) and min(widget.width(), widget.height()) > 60
    return drawn or any(isinstance(child, Offer) for child in widget.children())


def _interface(widget):
    return QAccessible.queryAccessibleInterface(widget)


def _name(interface):
    return interface.text(QAccessible.Text.Name)


def _names_in(interface):
    for child in map(interface.child, range(interface.childCount())):
        if not child.state().invisible:
            yield _name(child)
            yield from _names_in(child)
