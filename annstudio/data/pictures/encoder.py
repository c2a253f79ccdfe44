"""Turns pictures into a network's inputs, the same way in training and ever after."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from io import FileIO
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from annstudio.archive import require, require_scale
from annstudio.data.encoder import Cells, Encoder
from annstudio.data.encodings.encoding import Note
from annstudio.data.new_rows import NewRows
from annstudio.data.pictures.decoding import Format, decoded
from annstudio.data.pictures.handwriting import Handwriting
from annstudio.data.pictures.listing import File, classes_of, holds_pictures, listed, pictures_among
from annstudio.data.pictures.pictures import FILE, Pictures
from annstudio.data.pictures.reading import summary_of
from annstudio.engine.evaluator import Inputs
from annstudio.engine.shapes import Picture, Shape
from annstudio.engine.site import Call
from annstudio.engine.terms import term
from annstudio.errors import StudioError
from annstudio.facts import fact
from annstudio.progress import Progress, silent

PIXELS, BRIGHTNESS = "pixels", "brightness"
_SAMPLED_VALUES = 2**20
_LEAST_MARGIN = 16  # grey levels


@dataclass(frozen=True)
class PictureInputs:
    """Pictures stay bytes until a batch is gathered."""

    pixels: np.ndarray  # (pictures, height, channels, width) uint8
    centre: float
    spread: float

    @property
    def shape(self) -> Picture:
        return Picture(*self.pixels.shape[1:])

    @property
    def nbytes(self) -> int:
        return self.pixels.nbytes

    def __len__(self) -> int:
        return len(self.pixels)

    def without_ramps(self) -> "PictureInputs":
        return self

    for_many_passes = without_ramps

    def gather(self, rows: np.ndarray, out: np.ndarray) -> list[Call]:
        taken = np.empty((*rows.shape, *self.shape), np.uint8)
        return [
            partial(self.pixels.take, rows, 0, taken, "clip"),
            partial(np.copyto, out, np.moveaxis(taken, 1, -1)),
            partial(np.subtract, out, np.array(self.centre, out.dtype), out),
            partial(np.multiply, out, np.array(1 / self.spread, out.dtype), out),
        ]


class PictureEncoder(Encoder, frozen=True):
    """An input is (byte - centre) / spread."""

    kind = "pictures"
    strange = "it is unlike the pictures of any class"
    keys = (FILE,)
    noun = fact("noun.picture")
    question = "What is in the picture?"

    format: Format
    centre: float
    spread: float
    darkest: float  # the range of whole pictures' brightness in training
    brightest: float
    handwriting: Handwriting | None = None

    @classmethod
    def fit(cls, pictures: Pictures, rows: np.ndarray) -> "PictureEncoder":
        count = max(100, _SAMPLED_VALUES // pictures.pixels[0].size)
        sample = pictures.pixels[rows[:: -(-len(rows) // count)]]
        brightness = sample.mean((1, 2, 3))
        levels = (brightness.mean(), max(1, sample.std(dtype=np.float32)), brightness.min(), brightness.max())
        centre, spread, darkest, brightest = map(float, levels)
        return cls(pictures.format, centre, spread, darkest, brightest, Handwriting.of(sample))

    @property
    def shape(self) -> Shape:
        return self.given_shape

    @property
    def given_shape(self) -> Picture:
        return Picture(self.format.height, self.format.channels, self.format.width)

    @property
    def takes(self) -> str:
        return f"{self.format.width} × {self.format.height} pictures"

    @property
    def notes(self) -> Sequence[Note]:
        margin, x = max(_LEAST_MARGIN, 0.25 * (self.brightest - self.darkest)), term("cell", BRIGHTNESS)
        ways = {"darker": x < self.darkest - margin, "brighter": x > self.brightest + margin}
        return [(applies, f"much {way} than the training pictures") for way, applies in ways.items()]

    def read(self, given: Any, mapping: Mapping[str, str] | None = None, progress: Progress = silent) -> NewRows:
        """From the path of a picture, a folder (with its subfolders) or a zip, or from a list of such paths."""
        paths = [given] if isinstance(given, str | PathLike) else given
        if not isinstance(paths, Sequence) or not paths or not all(isinstance(p, str | PathLike) for p in paths):
            raise StudioError("This model takes pictures. Give the path of a picture or a folder, or a list of paths.")
        files: list[File] = []
        with ExitStack() as stack:
            for path in map(Path, paths):
                if not path.exists():
                    raise StudioError(f"There is no file or folder “{path}”.")
                if holds_pictures(path):
                    prefix = f"{path.name}/" if len(paths) > 1 else ""
                    files += [File(prefix + f.name, f.open) for f in stack.enter_context(listed(path, progress))]
                else:
                    files.append(File(path.name, partial(FileIO, path)))
            files, strays = pictures_among(files)
            pixels, _, places, faulty = decoded(files, self.format, progress)
        left_out = (summary_of(faulty + strays),) if faulty or strays else ()
        if not len(pixels):
            raise StudioError(" ".join(["This model takes pictures, and none was found that can be read.", *left_out]))
        return NewRows(pd.DataFrame({FILE: [files[place].name for place in places]}), {PIXELS: pixels}, {}, left_out)

    def labels_in(self, rows: NewRows, targets: Sequence[str]) -> pd.DataFrame:
        """A picture's class is the name of its folder."""
        return pd.DataFrame({targets[0]: classes_of(rows.original[FILE])})

    def cells(self, values: Mapping[str, Any], progress: Progress = silent) -> Cells:
        return {PIXELS: values[PIXELS], BRIGHTNESS: values[PIXELS].mean((1, 2, 3))}

    def inputs(self, cells: Cells, progress: Progress = silent) -> Inputs:
        return PictureInputs(cells[PIXELS], self.centre, self.spread)

    def encode(self, values: Mapping[str, Any], progress: Progress = silent) -> Inputs:
        return self.inputs(values, progress)

    def check(self) -> None:
        require_scale(self.spread, self.centre, self.darkest, self.brightest)
        require(self.format.channels in (1, 3), "pictures are grey or RGB")
