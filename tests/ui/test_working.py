"""Follow one row's formulas are checked as a student would check them: with a calculator."""

import math
import re

import numpy as np
import pytest

from annstudio.data.reading import read
from annstudio.engine.activations import FUNCTIONS as ENGINES
from annstudio.engine.activations import curve
from annstudio.insight.trace import follow
from annstudio.network import layers
from annstudio.network.layers import Activation, Add, Concatenate, Dense, Dropout, Focus, Output
from annstudio.network.network import INPUT, Network
from annstudio.project import edits
from annstudio.project.teaching.toys import toy_project
from annstudio.shipped import SAMPLES
from annstudio.ui.neurons.anatomy import Neuron
from annstudio.ui.neurons.formulas import FUNCTIONS
from annstudio.ui.neurons.probe import NetworkProbe
from annstudio.ui.neurons.scene import Stop, figure
from annstudio.ui.neurons.working import Working


def sigmoid(z):
    return 1 / (1 + math.exp(-z))


KEYS = {
    "tanh": math.tanh,
    "sigmoid": sigmoid,
    "ReLU": lambda z: max(z, 0),
    "SiLU": lambda z: z * sigmoid(z),
    "sign": lambda z: z > 0,
    "huber": lambda e: e**2 / 2 if abs(e) < 1 else abs(e) - 0.5,
    "exp": math.exp,
    "ln": math.log,
    "sgn": np.sign,
    "sqrt": math.sqrt,
}


def calculated(text, **more):
    for written, typed in (("−", "-"), ("×", "*"), ("²", "**2"), ("√", "sqrt"), ("½", "0.5"), (", else", " else")):
        text = text.replace(written, typed)
    return eval(re.sub(r"\|(.*?)\|", r"abs(\1)", text), KEYS | more)


def branching():
    chain = (Dense(6, "linear"), Activation("tanh"), Dense(6, "silu"), Dropout(0.4), Add(), Concatenate())
    return Network.chain(Focus(), *chain).linked(4, 7).linked(INPUT, 8)


def gated():
    chain = (Focus(), layers.Embedding(2), Dense(3), layers.Noise(), layers.LayerNorm("tanh"), Dense(3, "sigmoid"))
    network = Network.chain(*chain, layers.Multiply(), Concatenate()).added(layers.SelectColumns())
    return network.linked(6, 8).linked(2, 10).linked(10, 9)


@pytest.mark.parametrize("rows", [(0,), (2, 0, 1)])
@pytest.mark.parametrize(
    ("data", "network", "settings"),
    [
        ("circle", Network.chain(Dense(3, "tanh"), Dense(2, "relu")), {"optimizer": "sgd", "weight_decay": 0}),
        ("circle", Network.chain(Dense(2, "sigmoid")), {"loss": "half_squared_error", "optimizer": "momentum"}),
        ("gaussian", Network.chain(Dense(2, "sign"), last=Output("sign")), {"optimizer": "sgd"}),
        ("three", branching(), {"l2": 0.1, "l1": 0.05, "weight_decay": 1}),
        ("three", Network.chain(Dense(2, "tanh")), {"loss": "squared_error", "optimizer": "rmsprop"}),
        ("bumps", branching(), {"optimizer": "sgd", "loss": "huber"}),
        ("bumps", Network.chain(Dense(2, frozen=True)), {"loss": "absolute_error"}),
        (["species", "body_mass_g"], gated(), {"members": 1}),
    ],
)
def test_every_line_adds_up_and_each_name_has_one_number(data, network, settings, rows):
    project = (
        toy_project(data, rows=30) if isinstance(data, str) else edits.new_project(read(SAMPLES / "penguins.csv"), data)
    )
    project = edits.with_settings(edits.with_network(project, network), project.settings.updated(**settings))
    probe, checked, named = NetworkProbe(project, ()), 0, {}
    state = probe.starting_state()
    follow(probe.objective, project.settings, state, 5).apply(state)  # so that the optimiser remembers something
    working = Working.of(probe, follow(probe.objective, project.settings, state, *rows), 0)
    for phase, layer in {(stop.phase, stop.neuron.layer) for stop in working.stops()}:
        for index in range(probe.groups[layer].count):
            above = []
            for line in working.explain(Stop(phase, Neuron(layer, index))).lines:
                exact = line.template.format(*(f"({float(term.value)!r})" for term in line.terms))
                if line.terms:
                    assert calculated(exact) == pytest.approx(line.result.value, rel=1e-3, abs=2e-6), line
                    checked += 1
                elif "lines above" in line.note:
                    assert sum(above) == pytest.approx(line.result.value, rel=1e-3, abs=2e-6), line
                above = [*above, line.result.value] if line.template and "Σ" not in line.template else []
                for name, value in [*line.terms, line.result][: len(line.terms) + (line.sign == "=")]:
                    if re.match(r"[xhŷ]\d*$|[zδwb]\[[^]]*]$", name):
                        assert named.setdefault(name, value) == pytest.approx(value), name
    assert checked > 10

    scene = working.scene(working.stops()[-2])
    for group in probe.groups.values():
        for index in range(group.count):
            shown = dict(line.split(" = ") for line in scene.lines(Neuron(group.id, index)))
            own = next(name for name in shown if name not in "zδ")
            for name, written in shown.items():
                assert written == figure(named[name if name == own else f"{name}[{own}]"])


@pytest.mark.parametrize("name", ENGINES)
def test_an_activations_written_formulas_are_what_the_engine_does(name):
    written, sums = FUNCTIONS[name], np.array([-2.5, -0.3, 0.4, 1.7])

    def f(z):
        return calculated(written.formula.replace("2z", "2*z").replace("1z", "1*z"), z=z)

    np.testing.assert_allclose(
        curve(name, sums), [list(map(f, sums)), [calculated(written.slope, z=z, f=f) for z in sums]]
    )
