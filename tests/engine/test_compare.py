import numpy as np
import pytest

from annstudio.engine.compare import Compare
from annstudio.engine.graph import Graph, Value
from annstudio.engine.operations import Affine
from annstudio.engine.program import Program
from annstudio.engine.shapes import Features, Picture
from annstudio.engine.site import run
from annstudio.network.analysis import analyse, compiled
from annstudio.network.layers import Convolution, Dense, Ends, Flatten, Pooling, Reshape, Upsampling
from annstudio.network.layers.layer import Head
from annstudio.network.network import Network
from tests.engine.gradients import check_gradients

ODD = Ends(Picture(7, 2, 5), Head((), ("linear",), "", rebuilt=((70, 1 / 70),)))
WAYS_BACK = {
    "dense": [Flatten(), Dense(3, "tanh")],
    "a little smaller": [Convolution(2, activation="tanh"), Pooling("average"), Upsampling()],
    "a little larger": [Flatten(), Dense(3, "tanh"), Reshape(2, 3, "tanh"), Upsampling()],
}


def forward(graph):
    rng = np.random.default_rng(0)
    program = Program(graph, graph.starting_weights(1, rng), 4)
    program.input.data[...] = rng.normal(size=program.input.data.shape)
    run(program.forward)
    return program.values[graph.steps[-1].inputs[0].index].data[0], program.input.data[0], program.output[0]


def test_each_stretch_gives_its_weighted_squared_error_and_the_right_gradient():
    graph = Graph(Value(0, Features(4)))
    graph.apply(Compare((1, 2, 1), (2.0, 5.0, 1.0)), graph.apply(Affine(4), graph.input), graph.input)
    rebuilt, given, errors = forward(graph)
    squares = np.square(rebuilt - given)
    np.testing.assert_allclose(errors, [2 * squares[0], 5 * squares[1:3].sum(0), squares[3]], rtol=1e-5)
    check_gradients(graph)


@pytest.mark.parametrize("way", WAYS_BACK)
def test_a_picture_of_an_odd_size_is_compared_where_it_is_rebuilt(way):
    graph = compiled(Network.chain(*WAYS_BACK[way]), ODD)
    rebuilt, given, [errors] = forward(graph)
    rebuilt = rebuilt.reshape(given.shape) if way == "dense" else rebuilt[:7, :, :5]
    apart = rebuilt - given[: len(rebuilt), :, : rebuilt.shape[2]]
    np.testing.assert_allclose(errors, np.square(apart).mean((0, 1, 2)), rtol=1e-5)
    check_gradients(graph)


def test_a_reconstruction_of_another_size_is_refused_with_the_remedy():
    assert "is given 2 × 3. Add Upsampling" in analyse(Network.chain(Pooling()), ODD).blocker.message
