"""How a widget offers its figure: a button in its corner while the mouse is on it, and a right-click."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QAbstractScrollArea, QMenu, QWidget

from annstudio.ui.widgets.buttons import MenuButton, popup
from annstudio.ui.widgets.picture import Picture

CORNER = 30  # the room that the button takes
_WORDS = "Enlarge, save or copy this figure"


def offer_figure(widget: QWidget) -> "Offer":
    """For a widget whose method `picture` gives a `Picture`."""
    return Offer(widget)


class Offer(QObject):
    def __init__(self, widget: QWidget) -> None:
        super().__init__(widget)
        self.corner: MenuButton | None = MenuButton(_WORDS, self.fill, "icon", "export")
        self.title: Callable[[], str] = str  # in place of the picture's own name
        self.corner.setParent(widget)
        self.corner.hide()
        widget.installEventFilter(self)
        if isinstance(widget, QAbstractScrollArea):
            widget.viewport().installEventFilter(self)

    @property
    def widget(self) -> Any:
        return self.parent()

    def give_up_corner(self) -> None:
        """For a widget that has a button of its own nearby."""
        if self.corner:
            self.corner.deleteLater()
        self.corner = None

    def fill(self, menu: QMenu) -> None:
        self._picture().add_actions(menu, self.widget, self._picture)

    def _picture(self) -> Picture:
        picture: Picture = self.widget.picture()
        return replace(picture, name=self.title() or picture.name)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QContextMenuEvent):
            popup(self.widget, event.globalPos(), self.fill)
            return True
        if event.type() in (QEvent.Type.Enter, QEvent.Type.Leave) and watched is self.parent() and self.corner:
            self.corner.move(self.widget.width() - CORNER, 0)
            self.corner.setVisible(event.type() == QEvent.Type.Enter)
            self.corner.raise_()
        return False


class FigureButton(MenuButton):
    """A button that stays in view, for whichever figure is showing in or among some widgets."""

    def __init__(self, *widgets: QWidget, title: Callable[[], str] = str) -> None:
        super().__init__(_WORDS, self._fill_menu, "icon", "export")
        self.offers = [offer for widget in widgets for offer in widget.findChildren(Offer)]
        for offer in self.offers:
            offer.give_up_corner()
            offer.title = title

    def _fill_menu(self, menu: QMenu) -> None:
        if offer := next((offer for offer in self.offers if offer.widget.isVisible()), None):
            offer.fill(menu)
