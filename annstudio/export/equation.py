"""A small network as lines of arithmetic, for a paper. Each line is also Python.

Whatever is linear is multiplied out, so only neurons that bend get a line, and copies are averaged into one sum.
"""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from annstudio.data.table_encoder import TableEncoder
from annstudio.engine.activations import LEAK, Activate, Heads, Softmax
from annstudio.engine.columns import Embed, Take
from annstudio.engine.graph import Step
from annstudio.engine.normalise import EPSILON, Normalise, Standardise
from annstudio.engine.operations import Add, Affine, Drop, Jitter, Join, Multiply, Scale
from annstudio.engine.terms import BEND, STRAIGHT, Term, translator
from annstudio.model.model import Model

MOST_WEIGHTS = 1500  # once they are multiplied out
_MOST_VALUES = 5000  # in all the copies; a network with more is not worth multiplying out
_UNITS = {"date": ", as days since 1 January 1970", "time": ", in hours"}

_FUNCTIONS = {
    "scale": "scale(a, centre, spread) = 0 if missing(a) else (a - centre) / spread",
    "squash": f"squash(a) = a if abs(a) <= {STRAIGHT:g} else "
    f"sign(a) * ({STRAIGHT:g} + {BEND:g} * tanh((abs(a) - {STRAIGHT:g}) / {BEND:g}))",
    "ramp": "ramp(a, low, high) = min(max((a - low) / (high - low), 0), 1) - 0.5",
    "finite": "finite(a) = nan if missing(a) else a",
    "missing": "missing(a) = not isfinite(a)",
    "relu": "relu(a) = max(a, 0)",
    "leaky_relu": f"leaky_relu(a) = max(a, {LEAK:g} * a)",
    "elu": "elu(a) = a if a > 0 else exp(a) - 1",
    "silu": "silu(a) = a * sigmoid(a)",
    "sigmoid": "sigmoid(a) = 1 / (1 + exp(-a))",
    "step": "step(a) = 1 if a > 0 else 0",
}


@dataclass(frozen=True)
class Equation:
    given: dict[str, str]  # what each symbol that goes in stands for
    found: dict[str, str]  # and each that comes out
    parts: dict[str, list[str]]  # lines, in order, under their headings


def equation_of(model: Model) -> Equation | None:
    """None for a network that is too large to read, or that takes anything but a row of a table."""
    encoder, graph = model.encoder, model.graph
    writable = all(type(step.operation) in _OPERATIONS for step in graph.steps)
    if not (isinstance(encoder, TableEncoder) and writable) or len(model.weights) * graph.row_size > _MOST_VALUES:
        return None
    if encoder.texts:
        return None
    columns = [column for column in encoder.columns if not column.discrete]
    cells = {column.name: f"x{number}" for number, column in enumerate(columns, 1)}
    given = {cells[column.name]: column.name + _unit(column) for column in columns}
    labels = [name for each in encoder.one_hot for name in each.names]
    given |= {f"d{number}": f"1 if {name}, and otherwise 0" for number, name in enumerate(labels, 1)}

    sheet = _Sheet(len(encoder.names) + 2 * len(model.weights) * graph.row_size)
    write = partial(_written, cells)
    inputs = [sheet.define("z", write(each.term)) for each in encoder.plain]
    for z, each in zip(list(sheet.symbols), encoder.plain, strict=True):
        inputs += [sheet.define("r", f"ramp({z}, {low:.7g}, {high:.7g})") for low, high in pairwise(each.knots)]
    inputs += [sheet.symbol(symbol) for symbol in given if symbol not in cells.values()]
    parts = {"The inputs, prepared": sheet.take_lines()}

    outputs = []
    for weights in model.weights.astype(float):
        values = [np.array(inputs)]
        for step in graph.steps:
            operate = _OPERATIONS[type(step.operation)]
            values.append(operate(sheet, step, step.views(weights), *(values[value.index] for value in step.inputs)))
            if sheet.weights > MOST_WEIGHTS:
                return None
        outputs.append(values[-1])
    for mean in np.mean(outputs, 0):
        sheet.define("u", sheet.sum(mean))
    parts["The network"] = sheet.take_lines()

    found = {f"y{number}": subject for number, subject in enumerate(model.task.subjects, 1)}
    parts["The answer"] = [f"{y} = {write(term)}" for y, term in zip(found, model.task.estimate_terms, strict=True)]
    parts = {"Functions": _definitions(" ".join(line for lines in parts.values() for line in lines))} | parts
    fits = sheet.weights <= MOST_WEIGHTS
    return Equation(given, found, {title: lines for title, lines in parts.items() if lines}) if fits else None


def _unit(column: Any) -> str:
    return _UNITS.get(column.field, ", as a share (50% is 0.5)" * column.format.percent)


def _definitions(text: str) -> list[str]:
    """Of the functions that the text uses. Each stands before any that it uses in turn."""
    used = []
    for name, line in _FUNCTIONS.items():
        if re.search(rf"\b{name}\(", text):
            used.append(line)
            text += " " + line
    return used


class _Sheet:
    """The lines so far. A value is a row of factors, one for each symbol, and a constant last."""

    def __init__(self, room: int) -> None:
        self.symbols: list[str] = []
        self.weights = 0
        self._lines: list[str] = []
        self._room, self._counts = room, Counter[str]()

    def symbol(self, name: str) -> np.ndarray:
        self.symbols.append(name)
        return np.eye(1, self._room + 1, len(self.symbols) - 1)[0]

    def define(self, letter: str, formula: str) -> np.ndarray:
        self._counts[letter] += 1
        self._lines.append(f"{letter}{self._counts[letter]} = {formula}")
        return self.symbol(f"{letter}{self._counts[letter]}")

    def sum(self, value: np.ndarray) -> str:
        terms = [f"{value[at]:.7g}*{self.symbols[at]}".removeprefix("1*") for at in np.flatnonzero(value[:-1])]
        terms = [f"{value[-1]:.7g}"] * bool(value[-1] or not terms) + terms
        self.weights += len(terms)
        return " + ".join(terms).replace("+ -", "- ")

    def take_lines(self) -> list[str]:
        lines, self._lines = self._lines, []
        return lines


Weights = dict[str, np.ndarray]


def _shifted(x: np.ndarray, constants: np.ndarray) -> np.ndarray:
    return np.column_stack([x[:, :-1], x[:, -1] + constants])


def _activate(sheet: _Sheet, step: Step, w: Weights, x: np.ndarray) -> np.ndarray:
    assert isinstance(step.operation, Activate)
    function = step.operation.function.replace("sign", "step")
    return x if function == "linear" else np.array([sheet.define("h", f"{function}({sheet.sum(row)})") for row in x])


def _softmax(sheet: _Sheet, step: Step, w: Weights, x: np.ndarray) -> np.ndarray:
    """The largest sum is taken off, so that no exponential overflows."""
    for row in x:
        sheet.define("s", sheet.sum(row))
    sums = sheet.symbols[-len(x) :]
    sheet.define("m", f"max({', '.join(sums)})")
    powers = [f"exp({name} - {sheet.symbols[-1]})" for name in sums]
    sheet.define("t", " + ".join(powers))
    total = sheet.symbols[-1]
    return np.array([sheet.define("p", f"{power} / {total}") for power in powers])


def _normalise(sheet: _Sheet, step: Step, w: Weights, x: np.ndarray) -> np.ndarray:
    factors = w["scale"] / np.sqrt(w["variance"] + EPSILON)
    return _shifted(x * factors[:, None], w["shift"] - w["mean"] * factors)


def _standardise(sheet: _Sheet, step: Step, w: Weights, x: np.ndarray) -> np.ndarray:
    centred = [f"({sheet.sum(row)})" for row in x - x.mean(0)]
    sheet.define("v", f"(({' + '.join(f'{own}**2' for own in centred)}) / {len(x)} + {EPSILON:f})**0.5")
    deviation = sheet.symbols[-1]
    scores = np.array([sheet.define("h", f"{own} / {deviation}") for own in centred])
    return _shifted(scores * w["scale"][:, None], w["shift"])


def _multiply(sheet: _Sheet, step: Step, w: Weights, *xs: np.ndarray) -> np.ndarray:
    return np.array([sheet.define("h", " * ".join(f"({sheet.sum(x)})" for x in own)) for own in zip(*xs, strict=True)])


def _embed(sheet: _Sheet, step: Step, w: Weights, x: np.ndarray) -> np.ndarray:
    assert isinstance(step.operation, Embed)
    matrix = w["weights"]
    parts = (_shifted(matrix[:, own] @ x[source], matrix[:, -1]) for source, own, _ in step.operation.tables)
    return np.concatenate([x[: step.operation.passed], *parts])


def _heads(sheet: _Sheet, step: Step, w: Weights, x: np.ndarray) -> np.ndarray:
    assert isinstance(step.operation, Heads)
    stretches = ((replace(step, operation=own), x[places]) for own, places in step.operation.stretches)
    return np.concatenate([_OPERATIONS[type(own.operation)](sheet, own, w, part) for own, part in stretches])


_OPERATIONS: dict[type, Any] = {
    Affine: lambda sheet, step, w, x: _shifted(w["weights"][:, :-1] @ x, w["weights"][:, -1]),
    Activate: _activate,
    Softmax: _softmax,
    Scale: lambda sheet, step, w, x: x * step.operation.pace * w["scales"][:, None],
    Drop: lambda sheet, step, w, x: x,
    Add: lambda sheet, step, w, *xs: np.sum(xs, 0),
    Join: lambda sheet, step, w, *xs: np.concatenate(xs),
    Multiply: _multiply,
    Jitter: lambda sheet, step, w, x: x,
    Take: lambda sheet, step, w, x: x[list(step.operation.places)],
    Embed: _embed,
    Heads: _heads,
    Normalise: _normalise,
    Standardise: _standardise,
}

# All the steps but those that only ranges and the choice of a class use.
STEPS = {
    "add": "({} + {})", "subtract": "({} - {})", "multiply": "({} * {})", "divide": "({} / {})",
    "minimum": "min({}, {})", "maximum": "max({}, {})", "exp": "exp({})", "log": "log({})", "finite": "finite({})",
    "sine": "sin(2*pi*{})", "cosine": "cos(2*pi*{})", "scale": "scale({}, {}, {})", "squash": "squash({})",
    "gap": "missing({})", "less": "({} < {})", "greater": "({} > {})", "equal": "({} == {})", "not": "(not {})",
    "either": "({} or {})", "both": "({} and {})", "where": "({1} if {0} else {2})",
}  # fmt: skip


def _written(cells: dict[str, str], term: Term) -> str:
    def step(name: str, *arguments: Any) -> str:
        """A factor is rounded as the weights are. What is added may be large beside what matters, and is not."""
        digits = [15] * (len(arguments) - 1) + [7 if name in ("multiply", "divide", "scale") else 15]
        parts = (
            each if isinstance(each, str) else f"{each:.{own}g}" for each, own in zip(arguments, digits, strict=True)
        )
        return STEPS[name].format(*parts)

    leaves = {"cell": cells.__getitem__, "output": lambda index: f"u{index + 1}"}
    text: str = translator({name: partial(step, name) for name in STEPS} | leaves)(term)
    return text[1:-1] if text.startswith("(") else text
