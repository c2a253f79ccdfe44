"""An autoencoder's own operations as ONNX nodes."""

from typing import Any

import numpy as np

from annstudio.engine.columns import blocks
from annstudio.engine.compare import Compare
from annstudio.engine.graph import Step
from annstudio.engine.pictures.compare import ComparePictures
from annstudio.engine.pictures.shapes import Unflatten
from annstudio.export.onnx_nodes import Nodes


def _whole(*numbers: int) -> np.ndarray:
    return np.array(numbers, np.int64)


def _compare(add: Nodes, step: Step, w: Any, rebuilt: str, given: str) -> str:
    operation = step.operation
    assert isinstance(operation, Compare)
    apart = add("Sub", rebuilt, given)
    stretches = (add("Slice", apart, _whole(own.start), _whole(own.stop), _whole(1)) for own in blocks(operation.sizes))
    squares = add("Concat", *(add("ReduceSumSquare", each, _whole(1)) for each in stretches), axis=1)
    return add("Mul", squares, np.array(operation.weights, np.float32))


def _compare_pictures(add: Nodes, step: Step, w: Any, *pictures: str) -> str:
    operation = step.operation
    assert isinstance(operation, ComparePictures)
    corner = _whole(0, 0), _whole(operation.height, operation.width), _whole(2, 3)
    apart = add("Flatten", add("Sub", *(add("Slice", each, *corner) for each in pictures)))
    return add("ReduceMean", add("Mul", apart, apart), _whole(1))


def _unflatten(add: Nodes, step: Step, w: Any, x: str) -> str:
    return add("Transpose", add("Reshape", x, _whole(-1, *step.output.shape)), perm=[0, 2, 1, 3])


OPERATIONS: dict[type, Any] = {Compare: _compare, ComparePictures: _compare_pictures, Unflatten: _unflatten}
