"""One picture up close, beside the places that a model's answer rests on."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from annstudio.insight.looking import evidence
from annstudio.model.model import Model
from annstudio.ui import theme
from annstudio.ui.state.jobs import LatestJob
from annstudio.ui.widgets import Box, Label, column, row, tip
from annstudio.ui.widgets.painting import as_image, paint_image

_GLOW = (255, 110, 0)


class PictureView(QWidget):
    def __init__(self, name: str, side: int) -> None:
        super().__init__()
        self.images: list[QImage] = []  # a picture, and what lies over it
        self.setAccessibleName(name)
        self.setFixedSize(side, side)

    def set_images(self, *images: QImage) -> None:
        self.images = list(images)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for place, image in enumerate(self.images):
                paint_image(painter, image, self.rect().adjusted(1, 1, -1, -1), smooth=place > 0)


class Closeup(Box):
    def __init__(self, side: int = 128) -> None:
        self.plain, self.lit = PictureView("What it sees", side), PictureView("Where it looked", side)
        self.lit.setToolTip(tip("Orange marks the places that, when covered up, weaken this answer most."))
        parts = []
        for view in (self.plain, self.lit):
            caption = Label(view.accessibleName(), "small", "muted")
            caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
            parts.append(column(view, caption, gap=theme.XS))
        super().__init__(row(None, *parts, None, gap=theme.M))
        self.job = LatestJob(self)

    def show_picture(self, model: Model, picture: np.ndarray, answer: int, growing: bool = False) -> None:
        """While a drawing is `growing`, the last glow stays until the next is ready, so that it does not blink."""
        self.plain.set_images(as_image(picture.mT))
        self.lit.set_images(dimmed(picture), *self.lit.images[1:] * growing)
        self.job.start(partial(evidence, model, picture, answer), self._light)

    def _light(self, heat: np.ndarray) -> None:
        self.lit.set_images(self.lit.images[0], glow(heat))


def dimmed(picture: np.ndarray) -> QImage:
    return as_image((picture.mean(1)[..., None] * 0.7 + 20).astype(np.uint8))


def glow(heat: np.ndarray) -> QImage:
    """To lie over a dimmed picture, from (height, width) amounts of 0 to 1."""
    return as_image(np.dstack([np.full((*heat.shape, 3), _GLOW), 215 * heat**1.5]).astype(np.uint8))
