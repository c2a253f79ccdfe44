"""Runs a frozen network on many examples, on every core, and remembers what it gave for each."""

import os
from collections import OrderedDict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from threading import Lock
from typing import Any

import numpy as np

from annstudio.engine.cores import workers
from annstudio.progress import Progress

Run = Callable[[np.ndarray], np.ndarray]

_REMEMBERED_BYTES = 2**28
_AT_A_TIME = 8  # for each core
_OPSET = 20


def runner(applied: Callable[[Callable[..., str], str], str], dtype: type, shape: Sequence[int | str]) -> Run:
    """Of the graph that `applied` builds; none is ever read from a file.

    A run takes one example and one thread, so that features depend neither on the other examples nor on the cores.
    """
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it is read as the library starts, which otherwise reports to its maker
    import onnxruntime
    from onnx import NodeProto, TensorProto, helper, numpy_helper

    nodes, constants = list[NodeProto](), list[TensorProto]()

    def add(operator: str, *arguments: Any, **attributes: Any) -> str:
        names = [own if isinstance(own, str) else f"{len(nodes)}.{place}" for place, own in enumerate(arguments)]
        constants.extend(numpy_helper.from_array(a, n) for a, n in zip(arguments, names, strict=True) if a is not n)
        nodes.append(helper.make_node(operator, names, [str(len(nodes))], **attributes))
        return nodes[-1].output[0]

    given = helper.make_tensor_value_info("given", helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), shape)
    found = helper.make_tensor_value_info(applied(add, "given"), TensorProto.FLOAT, None)
    graph = helper.make_graph(nodes, "features", [given], [found], constants)
    model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", _OPSET)])
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    return lambda example: session.run(None, {"given": example})[0]


class Remembered:
    """By an example's contents, so that no edit of the set that it is in makes it be worked out again."""

    def __init__(self, width: int) -> None:
        self._width, self._known, self._lock = width, OrderedDict[bytes, np.ndarray](), Lock()

    def features(
        self, examples: Sequence[Any], work: Callable[[Any], np.ndarray], progress: Progress, doing: str
    ) -> np.ndarray:
        """(examples, width). An example is bytes or an array. `doing` takes its number, and how many there are."""

        def one(example: Any) -> np.ndarray:
            key = sha256(example).digest() + repr(getattr(example, "shape", "")).encode()
            if (found := self._known.get(key)) is None:
                found = work(example)
            with self._lock:
                self._known[key] = found
                self._known.move_to_end(key)
                if len(self._known) * found.nbytes > _REMEMBERED_BYTES:
                    self._known.popitem(last=False)
            return found

        features, cores = np.empty((len(examples), self._width), np.float32), workers()
        with ThreadPoolExecutor(cores) as pool:
            for start in range(0, len(examples), step := _AT_A_TIME * cores):
                progress(start / len(examples), doing.format(start + 1, len(examples)))
                features[start : start + step] = list(pool.map(one, examples[start : start + step]))
        return features

    def forget(self) -> None:
        self._known.clear()
