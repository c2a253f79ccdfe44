"""A model as spreadsheet formulas: its preparation, its operations and its answers."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from annstudio.data.table_encoder import TableEncoder
from annstudio.engine.activations import LEAK, Activate, Heads, Softmax
from annstudio.engine.columns import Embed, Take, blocks
from annstudio.engine.compare import Compare
from annstudio.engine.graph import Step
from annstudio.engine.normalise import EPSILON, Normalise, Standardise
from annstudio.engine.operations import Add, Affine, Drop, Jitter, Join, Multiply, Scale
from annstudio.engine.pictures import Flatten
from annstudio.engine.terms import BEND, STRAIGHT, Term, translator
from annstudio.errors import StudioError
from annstudio.export.weights import Ranges
from annstudio.export.workbook_fields import FIELDS, Typed, tidy
from annstudio.export.working import Cells, Constants, Working, in_this_row
from annstudio.model.familiarity import Familiarity
from annstudio.model.model import Model

_LONGEST_INLINE = 300
_OF_ANY_SHAPE = Activate | Add | Drop | Flatten | Jitter | Multiply  # a sequence is one row of cells, step after step

ACTIVATIONS = {
    "linear": "{x}",
    "sigmoid": "(1+TANH({x}/2))/2",  # EXP would overflow
    "tanh": "TANH({x})",
    "relu": "({x}+ABS({x}))/2",  # MAX would give one number for the whole row
    "leaky_relu": f"IF({{x}}>0,{{x}},{LEAK}*{{x}})",
    "elu": "IF({x}>0,{x},EXP(-ABS({x}))-1)",
    "silu": "{x}*(1+TANH({x}/2))/2",
    "sign": "1*({x}>0)",
}


class Member:
    """One copy of the network. Only weighted sums take cells; the rest is written into the formula that uses it."""

    def __init__(self, model: Model, sheet: Working, ranges: list[Ranges], x: Cells) -> None:
        self.sheet, values = sheet, [x]
        for step, weights in zip(model.graph.steps, ranges, strict=True):
            self._layer = model.network[step.owner].name
            if step.inputs[0].shape.kind != "features" and not isinstance(step.operation, _OF_ANY_SHAPE):
                raise StudioError(
                    f"A spreadsheet's formulas cannot follow the layer “{self._layer}” through its steps. Export this "
                    "model as a web page or as ONNX, or train a network of Flatten and Dense layers."
                )
            result = OPERATIONS[type(step.operation)](self, step, weights, *(values[v.index] for v in step.inputs))
            values.append(self.stored(result) if len(result.formula) > _LONGEST_INLINE else result)
        self.output = self.stored(values[-1])

    def stored(self, x: Cells) -> Cells:
        return x if x.stored else self.store(x)

    def store(self, x: Cells, what: str = "value") -> Cells:
        return self.sheet.array([f"{self._layer}: {what} {index + 1}" for index in range(x.width)], x.formula)


def _affine(member: Member, step: Step, w: Ranges, x: Cells) -> Cells:
    return member.store(Cells(f"MMULT({x},{w['weights']})+{w['biases']}", step.output.shape[0]), "sum")


def _activate(member: Member, step: Step, w: Ranges, x: Cells) -> Cells:
    assert isinstance(step.operation, Activate)
    return Cells(f"({ACTIVATIONS[step.operation.function].format(x=member.stored(x))})", x.width)


def _softmax(member: Member, step: Step, w: Ranges, x: Cells) -> Cells:
    x = member.stored(x)
    return Cells(f"(EXP({x}-MAX({x}))/SUM(EXP({x}-MAX({x}))))", x.width)


def _join(member: Member, step: Step, w: Ranges, *xs: Cells) -> Cells:
    start = member.sheet.width
    for x in xs:
        member.store(x)
    return member.sheet.since(start)


def _normalise(member: Member, step: Step, w: Ranges, x: Cells) -> Cells:
    return Cells(f"(({x}-{w['mean']})/SQRT({w['variance']}+{EPSILON:f})*{w['scale']}+{w['shift']})", x.width)


def _standardise(member: Member, step: Step, w: Ranges, x: Cells) -> Cells:
    x = member.stored(x)
    return Cells(f"(({x}-AVERAGE({x}))/SQRT(VARP({x})+{EPSILON:f})*{w['scale']}+{w['shift']})", x.width)


def _part(x: Cells, places: slice) -> Cells:
    """Of stored cells."""
    return Cells(f"INDEX({x},1,{places.start + 1}):INDEX({x},1,{places.stop})", places.stop - places.start)


def _take(member: Member, step: Step, w: Ranges, x: Cells) -> Cells:
    assert isinstance(step.operation, Take)
    x = member.stored(x)
    return _join(member, step, w, *(_part(x, source) for source, _ in step.operation.runs))


def _embed(member: Member, step: Step, w: Ranges, x: Cells) -> Cells:
    assert isinstance(step.operation, Embed)
    x, matrix, size, passed = member.stored(x), w["weights"], step.operation.size, step.operation.passed
    parts = [_part(x, slice(0, passed))] if passed else []
    for source, rows, _ in step.operation.tables:
        table = f"INDEX({matrix},{rows.start + 1},1):INDEX({matrix},{rows.stop},{size})"
        parts.append(Cells(f"MMULT({_part(x, source)},{table})+{w['biases']}", size))
    return _join(member, step, w, *parts)


def _heads(member: Member, step: Step, w: Ranges, x: Cells) -> Cells:
    assert isinstance(step.operation, Heads)
    stretches = ((replace(step, operation=own), _part(x, places)) for own, places in step.operation.stretches)
    return _join(member, step, w, *(OPERATIONS[type(own.operation)](member, own, w, part) for own, part in stretches))


def _compare(member: Member, step: Step, w: Ranges, rebuilt: Cells, given: Cells) -> Cells:
    operation = step.operation
    assert isinstance(operation, Compare)
    apart, first = member.store(Cells(f"{rebuilt}-{given}", given.width), "error"), member.sheet.width
    for places, weight in zip(blocks(operation.sizes), operation.weights, strict=True):
        member.sheet.cell(f"squared error from {places.start + 1}", f"{weight}*SUMSQ({_part(apart, places)})")
    return member.sheet.since(first)


OPERATIONS: dict[type, Any] = {
    Compare: _compare,
    Affine: _affine,
    Activate: _activate,
    Softmax: _softmax,
    Scale: lambda member, step, w, x: Cells(f"({x}*{w['scales']}*{step.operation.pace})", x.width),
    Drop: lambda member, step, w, x: x,
    Add: lambda member, step, w, *xs: Cells(f"({'+'.join(map(str, xs))})", xs[0].width),
    Join: _join,
    Multiply: lambda member, step, w, *xs: Cells(f"({'*'.join(map(str, xs))})", xs[0].width),
    Jitter: lambda member, step, w, x: x,
    Take: _take,
    Embed: _embed,
    Heads: _heads,
    Normalise: _normalise,
    Standardise: _standardise,
    Flatten: lambda member, step, w, x: x,
}


def _largest(sheet: Working, *values: Any) -> str:
    start = sheet.width
    for number, value in enumerate(values, 1):
        sheet.cell(f"candidate {number}", str(value))
    return f"(MATCH(MAX({sheet.since(start)}),{sheet.since(start)},0)-1)"


def _squash(sheet: Working, z: Any) -> str:
    z = sheet.cell("scaled", str(z))
    return f"IF(ABS({z})>{STRAIGHT},SIGN({z})*({STRAIGHT}+{BEND}*TANH((ABS({z})-{STRAIGHT})/{BEND})),{z})"


def _finite(sheet: Working, x: Any) -> str:
    return str(sheet.cell("made column", f'IFERROR({x},"")'))


def _interpolate(sheet: Working, x: Any, xs: tuple[float, ...], ys: tuple[float, ...]) -> str:
    x, slopes = sheet.cell("place on a curve", f"MIN(MAX(1*{x},{xs[0]}),{xs[-1]})"), np.diff(ys) / np.diff(xs)
    lows, highs, halves = ("{" + ",".join(map(str, own)) + "}" for own in (xs[:-1], xs[1:], slopes / 2))
    return f"(SUMPRODUCT((ABS({x}-{lows})-ABS({x}-{highs}))*{halves})+{ys[0] / 2 + ys[-1] / 2})"


def _formula(pattern: str) -> Callable[..., str]:
    return lambda sheet, *arguments: pattern.format(*arguments)


# A gap is text, or the error that arithmetic makes of text.
_FORMULAS = {
    "add": "({}+{})", "subtract": "({}-{})", "multiply": "({}*{})", "divide": "({}/{})",
    "minimum": "MIN(1*{},1*{})", "maximum": "MAX(1*{},1*{})", "exp": "EXP({})", "log": "LN({})",
    "sine": "SIN(2*PI()*{})", "cosine": "COS(2*PI()*{})", "scale": "IF(ISNUMBER({0}),({0}-{1})/{2},0)",
    "gap": "NOT(ISNUMBER({}))", "less": "IFERROR({}-{}<0,FALSE)", "greater": "IFERROR({}-{}>0,FALSE)",
    "equal": "IFERROR({}={},FALSE)", "either": "OR({},{})", "both": "AND({},{})", "where": "IF({},{},{})",
    "not": "NOT({})",
}  # fmt: skip
STEPS = {step: _formula(pattern) for step, pattern in _FORMULAS.items()}
STEPS |= {"finite": _finite, "squash": _squash, "largest": _largest, "interpolate": _interpolate}


def _translator(sheet: Working, **leaves: Callable[[Any], object]) -> Callable[[Term], str]:
    def kept_short(step: Callable[..., str], *arguments: Any) -> str:
        formula = step(sheet, *arguments)
        return formula if len(formula) < _LONGEST_INLINE else str(sheet.cell("working", formula))

    return translator({name: partial(kept_short, step) for name, step in STEPS.items()} | leaves)


class Preparation:
    """From what is typed on the sheet `Predict` to each column's cell, and on to the network's inputs `x`."""

    def __init__(self, encoder: TableEncoder, sheet: Working, constant: Constants) -> None:
        typed = [in_this_row("Predict", index) for index in range(len(encoder.columns))]
        words = [tidy(sheet, column.name, cell) for column, cell in zip(encoder.columns, typed, strict=True)]
        sheet.used = str(sheet.cell("row is filled in", f"SUMPRODUCT(LEN({sheet.since(0)}))>0"))
        self.cells = {
            column.name: sheet.cell(column.name, FIELDS[column.field].read(column, Typed(cell, text, sheet, constant)))
            for column, cell, text in zip(encoder.columns, typed, words, strict=True)
        }
        translate = _translator(sheet, cell=self.cells.__getitem__)
        # The inputs must stand side by side, so the working that they need comes first.
        formulas = [translate(each.term) for each in encoder.plain]
        places = [translate(each.term) for each in encoder.one_hot]
        start, names = sheet.width, iter(encoder.names)
        plain = [sheet.cell(next(names), formula) for formula in formulas]
        for (name, _, _, knots), z in zip(encoder.plain, plain, strict=True):
            if knots:
                low = constant(f"{name}: ramps start at", *knots[:-1])
                high = constant(f"{name}: ramps end at", *knots[1:])
                sheet.array([next(names) for _ in knots[1:]], f"(ABS({z}-{low})-ABS({z}-{high}))/({high}-{low})/2")
        for (own, _), place in zip(encoder.one_hot, places, strict=True):
            sheet.array(own, f"1*({place}={constant(f'{own[0]}, and the rest: places', *range(len(own)))})")
        self.x = sheet.since(start)


def _is_strange(familiar: Familiarity, sheet: Working, constant: Constants, x: Cells) -> str:
    start, axes, prototypes = sheet.width, np.array(familiar.axes).T, np.array(familiar.prototypes).T
    for feature in familiar.features:
        sheet.cell(f"input {feature + 1}", f"INDEX({x},1,{feature + 1})")
    names = [f"axis {number + 1}" for number in range(axes.shape[1])]
    point = sheet.array(
        names, f"MMULT({sheet.since(start)},{constant.matrix('axes of the usual rows', axes.tolist())})"
    )
    centres = constant.matrix("centres of the usual rows", prototypes.tolist())
    squares = constant("their squared lengths", *np.square(prototypes).sum(0).tolist())
    nearest = sheet.array(["distance from the usual"], f"MIN({squares}-2*MMULT({point},{centres}))+SUMSQ({point})")
    return f"{nearest}>{familiar.limit}"


def answer(model: Model, sheet: Working, constant: Constants, outputs: list[Cells], prepared: Preparation) -> list[int]:
    """Adds the columns of `Model.predict`, and gives the place of each."""
    total, places, notes = "+".join(map(str, outputs)), [], Cells('""')
    mean = sheet.array([f"mean output {index + 1}" for index in range(model.task.outputs)], f"({total})/{len(outputs)}")
    translate = _translator(sheet, cell=prepared.cells.__getitem__, output=lambda index: f"INDEX({mean},1,{index + 1})")

    def add(name: str, formula: str) -> Cells:
        return sheet.cell(name, f'IF({sheet.used},{formula},"")')

    for each in model.task.answer_terms:
        value = translate(each.term)
        add(each.name, f"INDEX({constant('classes', *each.labels)},1,{value}+1)" if each.labels else value)
        places.append(sheet.width - 1)
    for when, words in model.notes:
        notes = add("notes so far", f'{notes}&IF({translate(when)},{constant("note", "; " + words)},"")')
    if model.familiarity:
        strange = _is_strange(model.familiarity, sheet, constant, prepared.x)
        words = constant("note", "; " + model.encoder.strange)
        notes = add("notes so far", f'IF(AND({notes}="",{strange}),{words},{notes})')
    add("note", f"MID({notes},3,32000)")
    return [*places, sheet.width - 1]
