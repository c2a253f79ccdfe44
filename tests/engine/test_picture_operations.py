from itertools import product

import numpy as np
import pytest

from annstudio.engine.graph import Graph, Value
from annstudio.engine.normalise import Normalise, Standardise
from annstudio.engine.operations import Add, Drop, Jitter, Join
from annstudio.engine.pictures import Augment, Average, Convolve, Enlarge, Flatten, Pool
from annstudio.engine.program import Program
from annstudio.engine.shapes import Picture
from annstudio.engine.site import Clock, run
from annstudio.errors import StudioError

CONVOLUTIONS = [Convolve(3, k, s, p) for k, s in product((1, 2, 3, 5), (1, 2, 3)) for p in {0, (k - 1) // 2}]
CONVOLUTIONS += [Convolve(3, k, s, k // 2 - 1, extra=1) for k, s in product((2, 4), (1, 2, 3))]
OTHERS = [Pool(kind, size) for kind in ("max", "average") for size in (2, 3)]
OTHERS += [Average(), Flatten(), Augment(2, True, 0.3), Normalise(), Drop(0.3)]
OTHERS += [Enlarge(2), Enlarge(3), Standardise(), Jitter(0.3)]


def chain(*operations, shape=(7, 2, 8)):
    graph = Graph(Value(0, Picture(*shape)))
    value = graph.input
    for operation in operations:
        value = graph.apply(operation, value)
    return graph


def ran(graph, clock=None, members=2, batch=3):
    rng = np.random.default_rng(0)
    program = Program(graph, rng.normal(size=(members, graph.size)), batch, clock=clock, keeps_statistics=False)
    program.input.data[...] = rng.normal(size=program.input.data.shape)
    run(program.forward)
    return program


def check_gradients(graph):
    program, rng = ran(graph, Clock(3)), np.random.default_rng(1)
    gradients, pull = np.zeros_like(program.weights), rng.normal(size=program.output.shape)
    backward = program.backward(graph.output, gradients, to_input=True)
    for _ in range(2):  # nothing may be left over from the step before
        program.gradients[graph.output.index].data[...] = pull
        run(program.forward + backward)
    for array, found in ((program.weights, gradients), (program.input.data, program.gradients[0].data)):
        for _ in range(3):
            nudge, losses = 1e-6 * rng.normal(size=array.shape), []
            for move in (nudge, -2 * nudge):
                array += move
                run(program.forward)
                losses.append((program.output * pull).sum())
            array += nudge
            assert (found * nudge).sum() == pytest.approx((losses[0] - losses[1]) / 2, rel=1e-5, abs=1e-12)


@pytest.mark.parametrize("operation", CONVOLUTIONS + OTHERS, ids=repr)
def test_gradients_match_finite_differences(operation):
    check_gradients(chain(operation))


@pytest.mark.parametrize("shape", [(1, 1, 1), (2, 3, 1), (1, 2, 4)])
def test_a_kernel_may_be_larger_than_the_picture(shape):
    check_gradients(chain(Convolve(2, 5, 1, 2), shape=shape))


def test_gradients_add_up_over_branches():
    graph = chain(Convolve(2, 3, 1, 1))
    skipped = graph.apply(Add(), graph.input, graph.output)
    branches = [graph.apply(op, skipped) for op in (Convolve(2, 2, 2), Pool("average"), Pool("max"))]
    graph.apply(Join(), *branches)
    check_gradients(graph)


@pytest.mark.parametrize("operation", CONVOLUTIONS, ids=repr)
def test_convolution_matches_its_definition(operation):
    graph = chain(operation)
    program, size, pad = ran(graph), operation.kernel, (operation.padding, operation.padding + operation.extra)
    weights = graph.steps[0].views(program.weights)["weights"]
    padded = np.pad(program.input.data, ((0, 0), pad, (0, 0), pad, (0, 0)))
    patches = np.lib.stride_tricks.sliding_window_view(padded, (size, size), (1, 3))
    patches = patches[:, :: operation.stride, :, :: operation.stride]
    expected = np.einsum("mhcwbij,mfijc->mhfwb", patches, operation.kernels(weights))
    np.testing.assert_allclose(program.output, expected + weights[:, None, :, -1, None, None], atol=1e-12)


@pytest.mark.parametrize(("kind", "merge"), [("max", np.max), ("average", np.mean)])
def test_pooling_matches_its_definition(kind, merge):
    program = ran(chain(Pool(kind, 3)))
    squares = program.input.data[:, :6, :, :6].reshape(2, 2, 3, 2, 2, 3, 3)
    np.testing.assert_allclose(program.output, merge(squares, (2, 5)))


def test_a_tie_in_max_pooling_passes_the_gradient_on_once():
    graph = chain(Pool("max"), shape=(2, 1, 2))
    program = Program(graph, np.zeros((1, 0)), 1)
    backward = program.backward(graph.output, np.zeros((1, 0)), to_input=True)
    program.gradients[1].data[...] = 1
    run(program.forward + backward)
    assert program.gradients[0].data.ravel().tolist() == [1, 0, 0, 0]


def test_augmentation_moves_each_picture_its_own_way_and_only_in_training():
    graph = chain(Augment(1, flip=True))
    program = ran(graph, Clock(5), members=1, batch=200)
    padded = np.pad(program.input.data[0], ((1, 1), (0, 0), (1, 1), (0, 0)), "edge")
    padded = (padded, padded[:, :, ::-1])
    ways = [side[y : y + 7, :, x : x + 8] for side in padded for y in range(3) for x in range(3)]
    taken = np.array([(way == program.output[0]).all((0, 1, 2)) for way in ways])
    assert taken.any(0).all() and taken.any(1).all()
    np.testing.assert_array_equal(ran(graph, Clock(5), 1, 200).output, program.output)
    assert not np.array_equal(ran(graph, Clock(6), 1, 200).output, program.output)
    predicting = ran(graph)
    np.testing.assert_array_equal(predicting.output, predicting.input.data)


@pytest.mark.parametrize("operation", [Convolve(1, 9), Pool("max", 8)])
def test_a_picture_that_is_too_small_is_refused(operation):
    with pytest.raises(StudioError, match="only 8 × 7"):
        chain(operation)
