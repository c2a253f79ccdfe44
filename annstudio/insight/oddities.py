"""What makes a row or a picture unusual."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from annstudio.data.encoder import Cells
from annstudio.data.encodings.encoding import Encoding
from annstudio.data.encodings.number import Number
from annstudio.data.pictures.encoder import PIXELS, PictureEncoder
from annstudio.engine.evaluator import outputs_of, traced
from annstudio.engine.terms import evaluate, term
from annstudio.insight.response import curves
from annstudio.model.model import Model
from annstudio.tasks.unusual import MISFIT, Unusual, least_named

_MOST_CELLS = 6
_LEAST_SHARE = 0.03
_RARE = np.log(25) ** 2  # times rarer than a typical cell
_WORTH_CHANGING = 0.85  # of the misfit, that another value must bring it under


@dataclass(frozen=True)
class Oddity:
    column: str
    share: float  # of the row's unusualness, squared
    value: str  # as it is written; none for a made column
    rare: bool  # it is odd whatever the other cells are
    fitting: str  # the value that would go best with the other cells, if that helps much


def _shares(model: Model, cells: Cells) -> np.ndarray:
    """(columns, rows): what each cell adds to its row's squared unusualness."""
    outputs = outputs_of(model.graph, model.weights, model.encoder.inputs(cells)).astype(float)
    return np.array(evaluate([*cast(Unusual, model.task).oddities.values()], cells, outputs))


def standing_out(model: Model, cells: Cells) -> list[list[str]]:
    """For each row, the columns that its note would name if it were unusual, the oddest first."""
    names, shares = [*cast(Unusual, model.task).oddities], _shares(model, cells)
    [least] = evaluate([least_named(term("output", 0), term("output", 1))], outputs=[shares.max(0), shares.sum(0)])
    return [
        [names[at] for at in np.argsort(-own, kind="stable")[: np.count_nonzero(own >= bar)]]
        for own, bar in zip(shares.T, least, strict=True)
    ]


def oddities(model: Model, row: Mapping[str, Any]) -> list[Oddity]:
    """The cells of one row that add most to its unusualness. `row` has a value for every input, as a form gives it."""
    named, names = model.encoder.named, [*cast(Unusual, model.task).oddities]
    cells = model.encoder.cells({name: [row[name]] for name in named})
    shares = _shares(model, cells)[:, 0]
    shares /= shares.sum() or 1
    places = [
        at for at in np.argsort(-shares, kind="stable")[:_MOST_CELLS] if shares[at] >= min(_LEAST_SHARE, shares.max())
    ]
    enough, fitting = _WORTH_CHANGING * model.estimates(cells)[0, MISFIT], {}
    for curve in curves(model, row, [names[at] for at in places if names[at] in named]):
        if curve.values and (own := curve.answers[:, MISFIT]).min() < enough:
            fitting[curve.column.name] = _roughly(curve.column, curve.values[own.argmin()])

    def oddity(at: int) -> Oddity:
        name = names[at]
        value = _written(named[name], row[name]) if name in named else ""
        return Oddity(name, float(shares[at]), value, _is_rare(model, name, cells), fitting.get(name, ""))

    return [*map(oddity, places)]


def reconstruction(model: Model, picture: np.ndarray) -> np.ndarray | None:
    """The copies' mean, as bytes. An edge that they do not reach is the picture's own."""
    encoder, last = cast(PictureEncoder, model.encoder), model.graph.steps[-1].inputs[0]
    if encoder.releases:  # it rebuilds what the pretrained network found, which is no picture
        return None
    program = traced(model.graph, model.weights, encoder.encode({PIXELS: picture[None]}), np.zeros(1, int))
    made = program.values[last.index].data.mean(0)[..., 0] * encoder.spread + encoder.centre
    made = (made if made.ndim > 1 else made.reshape(picture.shape))[: len(picture), :, : picture.shape[2]]
    rebuilt = picture.copy()
    rebuilt[: len(made), :, : made.shape[2]] = made.round().clip(0, 255)
    return rebuilt


def _is_rare(model: Model, name: str, cells: Cells) -> bool:
    return bool(evaluate([cast(Unusual, model.task).rarities[name]], cells)[0][0] > _RARE)


def _written(column: Encoding, value: Any) -> str:
    return "empty" if value is None or value != value else column.written(value, column.format)


def _roughly(column: Encoding, value: Any) -> str:
    if not isinstance(column, Number):
        return _written(column, value)
    step = 10.0 ** np.floor(np.log10((column.high - column.low) / 10 or 1))
    return f"about {_written(column, round(value / step) * step)}"
