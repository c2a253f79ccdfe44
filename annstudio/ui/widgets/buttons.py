"""Things to press."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

from PySide6.QtCore import QPoint, QSize, Qt, Signal
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QApplication, QBoxLayout, QButtonGroup, QMenu, QPushButton, QSizePolicy, QWidget

from annstudio.ui import theme
from annstudio.ui.widgets.layout import Box, column, row
from annstudio.ui.widgets.text import literal, restyle, tip

Kind = Literal["plain", "primary", "quiet", "link", "icon", "segment", "fold", "tile", "rail"]
_POPUP = "popup"


class Button(QPushButton):
    """A page has one `primary` button: its next step. An `icon` button shows its text as a tooltip."""

    def __init__(
        self,
        text: str,
        pressed: Callable[[], object] | None = None,
        kind: Kind = "plain",
        icon: str = "",
        help: str = "",
    ) -> None:
        super().__init__()
        self._kind, self._pressed = kind, pressed
        self.setProperty("kind", kind)
        self.setFont(theme.font("strong"))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.setToolTip(tip(help or (text if kind == "icon" else "")))
        self.set_face(text, icon)
        self.clicked.connect(self._press)

    def set_face(self, text: str, icon: str = "") -> None:
        self.setAccessibleName(text)
        if self._kind not in ("icon", "tile", "rail"):
            self.setText((" " if icon else "") + literal(text))  # Qt leaves too little room after an icon
        if icon:
            self.setIcon(theme.icon(icon, {"primary": "on_accent", "link": "accent"}.get(self._kind, "muted")))

    def _press(self) -> None:
        if self._pressed:
            self._pressed()

    def focusInEvent(self, event: QFocusEvent) -> None:
        # The ring is for people who move by keyboard; after a click it would be noise.
        by_keyboard = self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
        restyle(self, "ring", by_keyboard and event.reason() != Qt.FocusReason.MouseFocusReason)
        super().focusInEvent(event)


class MenuButton(Button):
    """Opens a menu below itself, which is filled afresh each time."""

    def __init__(self, text: str, fill: Callable[[QMenu], object], kind: Kind, icon: str, help: str = "") -> None:
        super().__init__(text, self._open, kind, icon, help)
        self._fill = fill

    def _open(self) -> None:
        popup(self.window(), self.mapToGlobal(self.rect().bottomLeft() + QPoint(0, 4)), self._fill)


class Tile(Button):
    """A card that can be pressed."""

    def __init__(self, title: str, about: str, pressed: Callable[[], object], content: QBoxLayout) -> None:
        super().__init__(title, pressed, "tile", help=about)
        self._content = content
        self.setAccessibleDescription(about)
        self.setLayout(content)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def sizeHint(self) -> QSize:
        return self._content.sizeHint()


class Segmented(Box):
    """A choice of a few values, all in view. `chosen` is emitted only for the person's own choices."""

    kind = "segments"
    chosen = Signal(object)

    def __init__(self, labels: Mapping[Any, str], name: str = "") -> None:
        self.buttons = {value: Button(text, kind="segment") for value, text in labels.items()}
        super().__init__(row(*self.buttons.values(), gap=0, margin=2))
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._group = QButtonGroup(self)
        for index, button in enumerate(self.buttons.values()):
            button.setCheckable(True)
            button.setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Fixed)
            self._group.addButton(button, index)
        self._group.button(0).setChecked(True)
        self._group.idClicked.connect(self._choose)

    def value(self) -> Any:
        return list(self.buttons)[self._group.checkedId()]

    def set_value(self, value: Any) -> None:
        self.buttons[value].setChecked(True)

    def _choose(self) -> None:
        self.chosen.emit(self.value())


class Fold(Box):
    """A heading that shows or hides what is under it."""

    def __init__(self, title: str, content: QWidget) -> None:
        self._title, self._content = title, content
        self.button = Button(title, lambda: self.set_open(not self.is_open), "fold")
        self.button.setIconSize(QSize(12, 12))
        super().__init__(column(self.button, content))
        self.set_open(False)

    def set_open(self, open: bool) -> None:
        self.is_open = open
        self._content.setVisible(open)
        self.button.set_face(self._title, "caret-down-bold" if open else "caret-right-bold")


def popup(owner: QWidget, where: QPoint, fill: Callable[[QMenu], object]) -> None:
    """A menu that lasts while it is open."""
    menu = QMenu(owner, toolTipsVisible=True)
    menu.setObjectName(_POPUP)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    fill(menu)
    menu.deleteLater() if menu.isEmpty() else menu.popup(where)


def close_popups(window: QWidget) -> None:
    """For when what they were filled from has changed, as by the end of a slow edit."""
    if QApplication.activePopupWidget():
        for menu in window.findChildren(QMenu, _POPUP):
            menu.close()
