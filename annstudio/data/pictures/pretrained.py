"""Turns pictures into a network's inputs by way of a pretrained network."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from msgspec import structs

from annstudio import limits
from annstudio.archive import require, require_scale
from annstudio.data.encoder import Cells
from annstudio.data.pictures.encoder import PIXELS, PictureEncoder
from annstudio.data.pictures.pictures import Pictures
from annstudio.data.table_inputs import TableInputs
from annstudio.engine.shapes import Features
from annstudio.errors import StudioError
from annstudio.pretrained import mobilenet
from annstudio.pretrained.pictures import features
from annstudio.progress import Progress, silent

PHOTOS = "photos"
_WIDTH = sum(mobilenet.WIDTHS)
# The usual length of each part of a row of inputs. With few pictures, what is where misleads more than what is there.
_LENGTHS = (8.0, 5.6)
_LEAST_SPREAD = 0.01


class PretrainedEncoder(PictureEncoder, frozen=True):
    """An input is (feature - mean) * scale. It has no means until it is `taught`, which takes the network's time."""

    rivalled = False
    even = True

    means: tuple[float, ...] = ()
    scales: tuple[float, ...] = ()  # for each part of the features

    @classmethod
    def fit(cls, pictures: Pictures, rows: np.ndarray) -> "PretrainedEncoder":
        """New pictures are read as sharply as those that it learned from were held, and no more so."""
        if len(pictures.pixels) > limits.PRETRAINED_ROWS:
            raise StudioError(
                f"A Pretrained layer can take {limits.PRETRAINED_ROWS:,} pictures. With more, use a design without it."
            )
        plain = PictureEncoder.fit(pictures, rows)
        sharp = structs.replace(plain.format, width=mobilenet.SIDE, height=mobilenet.SIDE)
        return cls(sharp if any(pictures.photos) else plain.format, *structs.astuple(plain)[1:])

    def taught(self, values: Mapping[str, Any], training: list[np.ndarray], progress: Progress) -> "PretrainedEncoder":
        if self.means:
            return self
        found = features(_sharpest(values), progress)[np.unique(np.concatenate(training))]
        parts = np.split(found, np.cumsum(mobilenet.WIDTHS)[:-1], axis=1)
        spreads = [max(_LEAST_SPREAD, float(part.var(0).sum()) ** 0.5) for part in parts]
        scales = tuple(length / spread for length, spread in zip(_LENGTHS, spreads, strict=True))
        return structs.replace(self, means=tuple(found.mean(0, float).round(5).tolist()), scales=scales)

    @property
    def shape(self) -> Features:
        return Features(_WIDTH)

    @property
    def releases(self) -> list[str]:
        return [mobilenet.NAME]

    @property
    def names(self) -> list[str]:
        return [f"feature {number + 1}" for number in range(_WIDTH)]

    @property
    def scaling(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the scale of each feature."""
        return np.array(self.means, np.float32), np.repeat(self.scales, mobilenet.WIDTHS).astype(np.float32)

    def cells(self, values: Mapping[str, Any], progress: Progress = silent) -> Cells:
        return {**values, **super().cells(values)}

    def inputs(self, cells: Cells, progress: Progress = silent) -> TableInputs:
        found, (means, scales) = features(_sharpest(cells), progress), self.scaling
        found -= means
        found *= scales
        return TableInputs.of(found)

    def check(self) -> None:
        super().check()
        require(len(self.means) == _WIDTH and len(self.scales) == len(_LENGTHS), "each feature has its scale")
        require_scale(min(self.scales), *self.scales, *self.means)


def _sharpest(cells: Mapping[str, Any]) -> list[bytes | np.ndarray]:
    pixels = np.ascontiguousarray(cells[PIXELS])
    return [photo or own for photo, own in zip(cells.get(PHOTOS, [b""] * len(pixels)), pixels, strict=True)]
