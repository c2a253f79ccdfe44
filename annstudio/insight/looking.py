"""What a network makes of one picture: its feature maps, and the places that its answer rests on."""

from dataclasses import dataclass, replace

import numpy as np

from annstudio.data.pictures import PictureEncoder
from annstudio.data.pictures.encoder import PIXELS
from annstudio.engine.activations import Activate
from annstudio.engine.evaluator import Inputs, traced
from annstudio.engine.graph import Graph, Value
from annstudio.engine.pictures import Augment, Convolve, Pool
from annstudio.model.model import Model
from annstudio.progress import Progress, portion, silent

_PLACES = 12  # the most, each way, at which the picture is covered
_AT_A_TIME = 32
_DOING = "Finding where it looked"


@dataclass(frozen=True)
class Window:
    """The square that a layer slides over its input. It has filters, or else it pools."""

    given: np.ndarray  # (channels, height, width)
    size: int
    stride: int
    padding: int = 0
    kernels: np.ndarray | None = None  # (filters, size, size, channels)
    biases: np.ndarray | None = None
    activation: str = "linear"
    pools: str = ""

    def corner(self, row: int, column: int) -> tuple[int, int]:
        """Of the patch that makes a cell of the layer's maps. It may lie in the padding."""
        return row * self.stride - self.padding, column * self.stride - self.padding

    def patch(self, row: int, column: int) -> np.ndarray:
        """(size, size, channels)."""
        top, left = (start + self.size for start in self.corner(row, column))
        padded = np.pad(self.given, ((0, 0), (self.size,) * 2, (self.size,) * 2))
        return np.moveaxis(padded[:, top : top + self.size, left : left + self.size], 0, -1)


@dataclass(frozen=True)
class Seen:
    """One layer's view of a picture."""

    layer: int
    maps: np.ndarray  # (channels, height, width)
    window: Window | None

    @property
    def filters(self) -> np.ndarray | None:
        return self.window.kernels if self.window else None


def feature_maps(graph: Graph, weights: np.ndarray, picture: Inputs) -> list[Seen]:
    """For each layer that makes a picture, in order. `weights` (size,) are one member's."""
    values, found = traced(graph, weights[None], picture, np.zeros(1, np.intp)).values, dict[int, Seen]()

    def maps(value: Value) -> np.ndarray:
        return values[value.index].data[0, ..., 0].swapaxes(0, 1)

    for step in graph.steps:
        operation, window = step.operation, None
        if isinstance(operation, Convolve):
            matrix, slide = step.views(weights)["weights"], (operation.kernel, operation.stride, operation.padding)
            window = Window(maps(step.inputs[0]), *slide, operation.kernels(matrix), matrix[:, -1])
        elif isinstance(operation, Pool):
            window = Window(maps(step.inputs[0]), operation.size, operation.size, pools=operation.kind)
        elif isinstance(operation, Activate) and step.owner in found and (before := found[step.owner].window):
            window = replace(before, activation=operation.function)
        if step.output.shape.kind == "picture" and not isinstance(operation, Augment):
            found[step.owner] = Seen(step.owner, maps(step.output), window)
    return list(found.values())


def evidence(model: Model, picture: np.ndarray, answer: int, progress: Progress = silent) -> np.ndarray:
    """(height, width) from 0 to 1: how much covering each place of picture (height, channels, width) weakens a class.

    Covering asks the network itself, so it suits any design.
    """
    encoder = model.encoder
    assert isinstance(encoder, PictureEncoder)
    height, _, width = picture.shape
    covers = (_bands(height)[:, None, :, None] * _bands(width)[None, :, None, :]).reshape(-1, height, width)
    plain = encoder.handwriting.paper if encoder.handwriting else round(encoder.centre)
    covered = np.where(covers[:, :, None] > 0, np.uint8(plain), picture)
    looking = portion(lambda done, _: progress(done, _DOING), 0, 0.5)
    inputs, odds = encoder.inputs({PIXELS: np.concatenate([picture[None], covered])}, looking), []
    for rows in np.array_split(np.arange(len(inputs)), -(-len(inputs) // _AT_A_TIME)):
        progress(0.5 + 0.5 * rows[0] / len(inputs), _DOING)
        sums = traced(model.graph, model.weights, inputs, rows).values[model.graph.steps[-1].inputs[0].index].data
        odds.append(_log_odds(sums, answer).mean(0))
    whole, *others = np.concatenate(odds)
    heat = (np.tensordot(whole - np.array(others), covers, 1) / covers.sum(0)).clip(0)
    return heat / (heat.max() or 1)


def _bands(length: int) -> np.ndarray:
    """(places, length): overlapping stretches, each about a quarter of the length, fading from 1 to 0 outside."""
    centres = np.linspace(0, length - 1, min(length, _PLACES))
    return (1 - abs(np.arange(length) - centres[:, None]) / (length // 8 + 1)).clip(0)


def _log_odds(sums: np.ndarray, answer: int) -> np.ndarray:
    """From the last layer's sums (members, outputs, rows). Unlike a probability, they still move when it is sure."""
    if sums.shape[1] == 1:
        return sums[:, 0] if answer else -sums[:, 0]
    return sums[:, answer] - np.logaddexp.reduce(np.delete(sums, answer, 1), 1)
