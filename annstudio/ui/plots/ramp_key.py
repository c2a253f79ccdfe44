"""A key that shows a range of colours."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from annstudio.ui.plots.plot import Key
from annstudio.ui.widgets.painting import paint_ramp


class RampKey(Key):
    """While it has no `words` (left, middle and right), it shows its entries as any key does."""

    def __init__(self, colours: Callable[[], np.ndarray], widest: int = 240) -> None:
        super().__init__()
        self._colours, self._widest = colours, widest
        self.words: tuple[str, str, str] | None = None

    def set_words(self, words: tuple[str, str, str] | None) -> None:
        if words != self.words:
            self.words = words
            self.set_entries([])
            self.setFixedHeight(22 if words else 0)
            self.update()

    def paint(self, painter: QPainter, *_: object) -> None:
        if self.words:
            paint_ramp(painter, QRectF(0, -4, min(self._widest, self.width()), 25), self.words, self._colours())
        else:
            super().paint(painter)
