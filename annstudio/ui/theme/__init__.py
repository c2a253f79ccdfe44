"""The look of the window: one set of tokens, shared by widgets, canvas and plots."""

from PySide6.QtGui import QFontDatabase, QIcon
from PySide6.QtWidgets import QApplication

from annstudio.shipped import RESOURCES
from annstudio.ui.theme.colors import (
    Mode,
    Tint,
    changed,
    color,
    diverging,
    follow_mode,
    is_dark,
    is_paper,
    on_paper,
    set_mode,
    shade,
)
from annstudio.ui.theme.fonts import Style, font
from annstudio.ui.theme.icons import icon, paint_icon
from annstudio.ui.theme.tokens import CARD_RADIUS, RADIUS, XL, XS, XXL, L, M, S

__all__ = [
    "CARD_RADIUS", "RADIUS", "XL", "XS", "XXL", "L", "M", "Mode", "S", "Style", "Tint", "changed", "color",
    "diverging", "font", "icon", "install", "is_dark", "is_paper", "on_paper", "paint_icon", "set_mode", "shade",
]  # fmt: skip


def install(app: QApplication, mode: Mode = "system") -> None:
    for file in (RESOURCES / "fonts").glob("*.otf"):
        QFontDatabase.addApplicationFont(str(file))
    app.setStyle("Fusion")
    app.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    app.styleHints().colorSchemeChanged.connect(follow_mode)
    set_mode(mode)
    app.setFont(font())  # last, since the first style sheet gives menus and lists the system's fonts again
