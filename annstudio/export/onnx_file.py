"""A model as ONNX."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any, BinaryIO

import numpy as np

from annstudio.engine.activations import LEAK, Activate, Heads, Softmax
from annstudio.engine.columns import Embed, Take
from annstudio.engine.graph import Step
from annstudio.engine.normalise import EPSILON, Normalise, Standardise
from annstudio.engine.operations import Add, Affine, Drop, Jitter, Join, Multiply, Scale
from annstudio.engine.pictures import Augment, Average, Convolve, Enlarge, Flatten, Pool
from annstudio.export import onnx_picture, onnx_rebuilding, onnx_sequences, onnx_table
from annstudio.export.onnx_nodes import Nodes, text
from annstudio.model.familiarity import Familiarity
from annstudio.model.model import Model
from annstudio.progress import Progress
from annstudio.tasks.task import Answer

Weights = dict[str, np.ndarray]

ACTIVATIONS: dict[str, Callable[[Nodes, str], str]] = {
    "linear": lambda add, x: x,
    "sigmoid": lambda add, x: add("Sigmoid", x),
    "tanh": lambda add, x: add("Tanh", x),
    "relu": lambda add, x: add("Relu", x),
    "leaky_relu": lambda add, x: add("LeakyRelu", x, alpha=LEAK),
    "elu": lambda add, x: add("Elu", x),
    "silu": lambda add, x: add("Mul", x, add("Sigmoid", x)),
    "sign": lambda add, x: add.cast(add("Greater", x, np.float32(0)), np.float32),
}


def _normalise(add: Nodes, step: Step, w: Weights, x: str) -> str:
    return add("BatchNormalization", x, w["scale"], w["shift"], w["mean"], w["variance"], epsilon=EPSILON)


def _standardise(add: Nodes, step: Step, w: Weights, x: str) -> str:
    if step.output.shape.kind == "features":
        return add("LayerNormalization", x, w["scale"], w["shift"], epsilon=EPSILON)
    last = add("LayerNormalization", add("Transpose", x, perm=[0, 2, 3, 1]), w["scale"], w["shift"], epsilon=EPSILON)
    return add("Transpose", last, perm=[0, 3, 1, 2])


def _part(add: Nodes, x: str, places: slice) -> str:
    return add("Gather", x, np.arange(places.start, places.stop, dtype=np.int64), axis=1)


def _embed(add: Nodes, step: Step, w: Weights, x: str) -> str:
    assert isinstance(step.operation, Embed)
    matrix, passed = w["weights"], step.operation.passed
    parts = [_part(add, x, slice(0, passed))] if passed else []
    for source, columns, _ in step.operation.tables:
        parts.append(add("Gemm", _part(add, x, source), matrix[:, columns], matrix[:, -1], transB=1))
    return add("Concat", *parts, axis=1)


def _heads(add: Nodes, step: Step, w: Weights, x: str) -> str:
    assert isinstance(step.operation, Heads)
    stretches = ((replace(step, operation=own), _part(add, x, places)) for own, places in step.operation.stretches)
    return add("Concat", *(OPERATIONS[type(own.operation)](add, own, w, part) for own, part in stretches), axis=1)


def _enlarge(add: Nodes, step: Step, w: Weights, x: str) -> str:
    assert isinstance(step.operation, Enlarge)
    scales = np.array([1, 1, step.operation.size, step.operation.size], np.float32)
    return add("Resize", x, "", scales, coordinate_transformation_mode="asymmetric", nearest_mode="floor")


def _convolve(add: Nodes, step: Step, w: Weights, x: str) -> str:
    operation = step.operation
    assert isinstance(operation, Convolve)
    kernels = operation.kernels(w["weights"]).transpose(0, 3, 1, 2)
    pads = [operation.padding] * 2 + [operation.padding + operation.extra] * 2
    return add("Conv", x, kernels, w["weights"][:, -1], strides=[operation.stride] * 2, pads=pads)


def _pool(add: Nodes, step: Step, w: Weights, x: str) -> str:
    assert isinstance(step.operation, Pool)
    square = [step.operation.size] * 2
    return add("MaxPool" if step.operation.kind == "max" else "AveragePool", x, kernel_shape=square, strides=square)


# Values are (rows, features), or (rows, channels, height, width).
OPERATIONS: dict[type, Any] = {
    Affine: lambda add, step, w, x: add("Gemm", x, w["weights"][:, :-1], w["weights"][:, -1], transB=1),
    Activate: lambda add, step, w, x: ACTIVATIONS[step.operation.function](add, x),
    Softmax: lambda add, step, w, x: add("Softmax", x, axis=1),
    Scale: lambda add, step, w, x: add("Mul", x, w["scales"] * np.float32(step.operation.pace)),
    Drop: lambda add, step, w, x: x,
    Add: lambda add, step, w, *xs: reduce(lambda a, b: add("Add", a, b), xs),
    Join: lambda add, step, w, *xs: add("Concat", *xs, axis=1),
    Multiply: lambda add, step, w, *xs: reduce(lambda a, b: add("Mul", a, b), xs),
    Jitter: lambda add, step, w, x: x,
    Take: lambda add, step, w, x: add("Gather", x, np.array(step.operation.places, np.int64), axis=1),
    Embed: _embed,
    Heads: _heads,
    Normalise: _normalise,
    Standardise: _standardise,
    Enlarge: _enlarge,
    Convolve: _convolve,
    Pool: _pool,
    Average: lambda add, step, w, x: add("Flatten", add("GlobalAveragePool", x)),
    Flatten: lambda add, step, w, x: add("Flatten", add("Transpose", x, perm=[0, 2, 1, 3])),
    Augment: lambda add, step, w, x: x,
    **onnx_sequences.OPERATIONS,
    **onnx_rebuilding.OPERATIONS,
}


PREPARATIONS: dict[str, Callable[[Nodes, Any], str]] = {"table": onnx_table.prepared, "pictures": onnx_picture.prepared}


def write(model: Model, file: BinaryIO, progress: Progress) -> None:
    add = Nodes([column.name for column in model.encoder.columns])
    x = PREPARATIONS[model.encoder.kind](add, model.encoder)
    members = members_of(add, model, x, progress)
    add.mean = add.cast(add("Mean", *(values[-1] for values in members)), np.float64)
    for answer in model.task.answer_terms:
        _answer(add, answer)
    notes = add.notes + [(add.term(when), words) for when, words in model.notes]
    if model.familiarity:
        strange = _is_strange(add, model.familiarity, members[0][model.familiarity.value])
        unnoted = add("Not", reduce(partial(add, "Or"), [when for when, _ in notes]))
        notes.append((add("And", strange, unnoted), model.encoder.strange))
    add.output("note", object, joined(add, notes))
    file.write(add.model(model.question, about(model)).SerializeToString())


def about(model: Model) -> str:
    return " ".join(filter(None, [model.provenance.notes, model.verdict, str(model.provenance), *model.credits]))


def members_of(add: Nodes, model: Model, x: str, progress: Progress) -> list[list[str]]:
    """Each member's values, from the input to the output."""
    members = []
    for member, weights in enumerate(model.weights):
        progress(member / len(model.weights), "Exporting")
        members.append(values := [x])
        for step in model.graph.steps:
            inputs = (values[value.index] for value in step.inputs)
            values.append(OPERATIONS[type(step.operation)](add, step, step.views(weights), *inputs))
    return members


def _is_strange(add: Nodes, familiar: Familiarity, value: str) -> str:
    features = add("Gather", value, np.array(familiar.features, np.int64), axis=1)
    points = add.upright(add("MatMul", features, np.array(familiar.axes, np.float32).T) if familiar.axes else features)
    apart = add("Sub", points, np.array(familiar.prototypes, np.float32))  # (rows, prototypes, axes)
    squares = add("ReduceSumSquare", apart, np.array([2], np.int64), keepdims=0)
    return add("Greater", add("ReduceMin", squares, np.array([1], np.int64), keepdims=0), np.float32(familiar.limit))


def _answer(add: Nodes, answer: Answer) -> None:
    if not answer.labels:
        return add.output(answer.name, np.float64, add.term(answer.term))
    labels: Any = np.array(answer.labels)
    if labels.dtype.kind not in "bif":
        labels = np.array([str(label) for label in answer.labels], object)
    return add.output(answer.name, labels.dtype, add("Gather", labels, add.cast(add.term(answer.term), np.int64)))


def joined(add: Nodes, notes: list[tuple[str, str]]) -> str:
    """The words of the notes that apply to each row, with "; " between them."""
    (any_yet, words), *others = notes
    joined = add("Where", any_yet, text(words), text(""))
    for applies, words in others:
        addition = add("Where", applies, add("Where", any_yet, text(f"; {words}"), text(words)), text(""))
        joined, any_yet = add("StringConcat", joined, addition), add("Or", any_yet, applies)
    return joined
