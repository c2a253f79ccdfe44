"""The operations on sequences, as onnxruntime and a browser work them out."""

import json
import os
import re
import shutil
import subprocess

import msgspec
import numpy as np
import onnxruntime
import pytest

from annstudio.engine.normalise import EPSILON
from annstudio.engine.program import Program
from annstudio.engine.shapes import Sequence
from annstudio.engine.site import run
from annstudio.export import onnx_file, page
from annstudio.export.onnx_nodes import Nodes
from annstudio.network.analysis import compiled
from annstudio.network.layers import (
    GRU,
    LSTM,
    Attention,
    BatchNorm,
    CausalConvolution,
    Concatenate,
    Ends,
    Flatten,
    LastStep,
    StepAverage,
)
from annstudio.network.network import Network
from annstudio.shipped import RESOURCES
from annstudio.tasks.classes import head_for


@pytest.fixture(scope="module")
def program():
    network = Network.chain(
        CausalConvolution(4, 3, 2), BatchNorm(), Concatenate(), GRU(5, True), LSTM(3, True), Attention(2, 3),
        Flatten(), Concatenate(),
    ).linked(0, 4)  # fmt: skip
    for layer in (GRU(2), LSTM(2), LastStep(), StepAverage()):
        id = network.next_id
        network = network.added(layer).linked(7, id).linked(id, 9)
    graph, rng = compiled(network, Ends(Sequence(7, 2), head_for("ab"))), np.random.default_rng(0)
    weights = graph.starting_weights(1, rng)
    program = Program(graph, weights + rng.random(weights.shape, np.float32) / 10, 5)
    program.input.data[...] = rng.normal(size=program.input.data.shape)
    run(program.forward)
    return program


def test_onnx_gives_the_same_values(program):
    add = Nodes(["x"])
    values = [add.input("x", np.float32, "", (2, 7, 1))]
    for step in program.graph.steps:
        given = (values[value.index] for value in step.inputs)
        values.append(onnx_file.OPERATIONS[type(step.operation)](add, step, step.views(program.weights[0]), *given))
    expected = program.values[-3].data[0]  # all the branches, side by side
    for feature in range(len(expected)):
        add.output(str(feature), np.float32, add.column(values[-3], feature))
    session = onnxruntime.InferenceSession(add.model("sequences", "").SerializeToString())
    np.testing.assert_allclose(session.run(None, {"x": program.input.data[0].T[..., None]}), expected, atol=1e-5)


def test_chromium_gives_the_same_values(program, tmp_path):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    model = {
        "constants": {"EPSILON": EPSILON},
        "steps": [page._step(step) for step in program.graph.steps],
        "members": 1,
        "weights": program.weights.tobytes(),
        "rows": np.moveaxis(program.input.data[0], -1, 0).reshape(5, -1).tolist(),
    }
    (path := tmp_path / "page.html").write_text(
        f"""<script id="model" type="application/json">{msgspec.json.encode(model).decode()}</script>
        <pre id="found"></pre><script>{(RESOURCES / "page" / "network.js").read_text("utf-8")}
        found.textContent = JSON.stringify(model.rows.map((row) => [...valuesOf(Float64Array.from(row))[0].at(-3)]));
        </script>"""
    )
    flags = "--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update"
    flags += " --dump-dom" + " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [chromium, *flags.split(), f"--user-data-dir={tmp_path / 'profile'}", path.as_uri()]
    shown = subprocess.run(command, check=True, capture_output=True, encoding="utf-8", timeout=120).stdout
    found = json.loads(re.search(r'<pre id="found">(.*?)</pre>', shown)[1])
    np.testing.assert_allclose(found, program.values[-3].data[0].T, atol=1e-5)
