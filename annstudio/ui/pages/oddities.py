"""Why one row or picture is unusual, for the Results and Predict pages alike."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Qt

from annstudio.insight.oddities import Oddity, reconstruction
from annstudio.model.model import Model
from annstudio.tasks.unusual import Unusual
from annstudio.ui import theme
from annstudio.ui.gallery.closeup import PictureView, dimmed, glow
from annstudio.ui.gallery.grid import Thumbnail
from annstudio.ui.state.jobs import LatestJob
from annstudio.ui.widgets import Box, Label, clear, column, percent, row
from annstudio.ui.widgets.painting import as_image

_FULL_GLOW = 2  # spreads of the pixels


class OddCells(Box):
    def __init__(self) -> None:
        self._lines = column(gap=theme.S)
        super().__init__(self._lines)
        self.found: Sequence[Oddity] = ()
        self.setAccessibleName("What stands out")

    def show_oddities(self, found: Sequence[Oddity]) -> None:
        self.found = found
        clear(self._lines)
        for each in found:
            cell = Label(f"{each.column}: {each.value}" if each.value else each.column, "strong", wrap=True)
            share = Label(percent(each.share, 0), tint="muted", tabular=True)
            why = Label(reason_for(each), "small", "muted", wrap=True)
            self._lines.addWidget(Box(column(row(cell, share, grow=cell), *[why] * bool(why.text()), gap=0)))


def reason_for(oddity: Oddity) -> str:
    fitting = f"The other cells suggest {oddity.fitting}." * bool(oddity.fitting)
    return f"{'Rare in this column.' * oddity.rare} {fitting}".strip()


class Rebuilt(Box):
    """A picture beside its reconstruction, and the places where they differ."""

    def __init__(self, side: int) -> None:
        self.views = [PictureView(name, side) for name in ("The picture", "Rebuilt", "What differs")]
        self._parts = []
        for view in self.views:
            caption = Label(view.accessibleName(), "small", "muted")
            caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
            self._parts.append(Box(column(view, caption, gap=theme.XS)))
        super().__init__(row(None, *self._parts, None, gap=theme.S))
        self.job = LatestJob(self)

    def show_picture(self, model: Model, picture: np.ndarray) -> None:
        spread = _FULL_GLOW * getattr(model.encoder, "spread", 1)
        self.job.start_when_free(lambda _: reconstruction(model, picture), partial(self._show, picture, spread))

    def _show(self, picture: np.ndarray, spread: float, rebuilt: np.ndarray | None) -> None:
        self.views[0].set_images(as_image(picture.mT))
        for part in self._parts[1:]:
            part.setVisible(rebuilt is not None)
        if rebuilt is not None:
            apart = np.abs(picture.astype(float) - rebuilt).mean(1)
            self.views[1].set_images(as_image(rebuilt.mT))
            self.views[2].set_images(dimmed(picture), glow(np.minimum(apart / spread, 1)))


def judged_thumbnail(task: Unusual, picture: np.ndarray, unusualness: float, file: str) -> Thumbnail:
    words, tint = ("unusual", "warning") if unusualness > task.threshold else ("ordinary", "muted")
    return Thumbnail(picture, f"{unusualness:.2f}", words, file, tint)
