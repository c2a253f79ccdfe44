import tracemalloc

import numpy as np
import pytest
from scipy import special, stats

from annstudio.engine.activations import Activate, Heads, Softmax, curve
from annstudio.engine.columns import Embed, Take
from annstudio.engine.graph import MADE, Graph, Value
from annstudio.engine.normalise import Normalise, Standardise
from annstudio.engine.operations import Add, Affine, Drop, Jitter, Join, Multiply, Scale
from annstudio.engine.program import Program
from annstudio.engine.shapes import Features
from annstudio.engine.site import Clock, run
from annstudio.training.losses import AbsoluteError, CrossEntropy, HalfSquaredError, Huber, SquaredError
from tests.engine.gradients import check_gradients

FORMULAS = {
    "linear": lambda x: x,
    "sigmoid": special.expit,
    "tanh": np.tanh,
    "relu": lambda x: x.clip(0),
    "leaky_relu": lambda x: np.where(x > 0, x, 0.01 * x),
    "elu": lambda x: np.where(x > 0, x, np.expm1(x)),
    "silu": lambda x: x * special.expit(x),
}


def chain(features, *operations):
    graph = Graph(Value(0, Features(features)))
    value = graph.input
    for operation in operations:
        value = graph.apply(operation, value)
    return graph


@pytest.mark.parametrize("name", FORMULAS)
def test_an_activation_and_its_slope_follow_the_formula(name):
    x = np.linspace(-30, 30, 200)
    values, slopes = curve(name, x)
    np.testing.assert_allclose(values, FORMULAS[name](x), atol=1e-12)
    np.testing.assert_allclose(slopes, (FORMULAS[name](x + 1e-6) - FORMULAS[name](x - 1e-6)) / 2e-6, atol=1e-6)


@pytest.mark.parametrize("members", [1, 3])
@pytest.mark.parametrize("training", [True, False])
@pytest.mark.parametrize(
    "operation",
    [
        *map(Activate, FORMULAS),
        Softmax(),
        Drop(0.4),
        Jitter(0.5),
        Normalise(),
        Standardise(),
        Scale(3),
        Take((2, 0, 1)),
        Take((1,)),
        Heads((("softmax", 2), ("silu", 1))),
        Embed(2, (1, 1), 1),
    ],
    ids=str,
)
def test_gradients_match_finite_differences(operation, training, members):
    check_gradients(chain(3, operation, Affine(3), operation, Affine(2)), members=members, training=training)


@pytest.mark.parametrize("join", [Add(), Join(), Multiply()], ids=str)
def test_gradients_add_up_over_branches(join):
    graph = chain(3, Affine(3), Activate("tanh"))
    first = graph.output
    second = graph.apply(Affine(3), first)
    graph.apply(Affine(2), graph.apply(join, graph.input, first, second, first))
    check_gradients(graph)


@pytest.mark.parametrize(
    "loss", [CrossEntropy(), SquaredError(), AbsoluteError(), Huber(), HalfSquaredError()], ids=lambda loss: loss.name
)
@pytest.mark.parametrize(("outputs", "last"), [(1, Activate("sigmoid")), (4, Softmax())], ids=str)
def test_each_loss_matches_finite_differences(loss, outputs, last):
    check_gradients(chain(3, Affine(4), Activate("tanh"), Affine(outputs), last), loss)


def test_a_2_3_1_forward_pass_by_hand():
    graph = chain(2, Affine(3), Activate("relu"), Affine(1), Activate("sigmoid"))
    hidden, last = [1, 2, 0.5, -1, 1, 0, 0.5, 0.5, -2], [0.2, -0.6, 9, 0.1]  # each neuron's weights, then its bias
    program = Program(graph, np.array([hidden + last], np.float32), 1)
    program.input.data[0, :, 0] = [1, 2]
    run(program.forward)
    assert program.values[2].data.ravel().tolist() == [5.5, 1, 0]
    assert program.output.item() == pytest.approx(1 / (1 + np.exp(-(0.2 * 5.5 - 0.6 + 0.1))))


def test_dropout_silences_its_share_anew_each_step_and_keeps_the_mean():
    clock = Clock()
    program = Program(chain(200, Drop(0.3)), np.zeros((1, 0), np.float32), 100, clock=clock)
    program.input.data[...] = 1
    masks = []
    for clock.step in range(2):
        run(program.forward)
        masks.append(program.output == 0)
        assert masks[-1].mean() == pytest.approx(0.3, abs=0.02)
        assert program.output.mean() == pytest.approx(1, abs=0.03)
    assert (masks[0] & masks[1]).mean() == pytest.approx(0.09, abs=0.02)


def test_noise_has_its_spread_anew_each_step_and_none_when_predicting():
    graph, clock, draws = chain(200, Jitter(0.5)), Clock(), []
    training, predicting = (Program(graph, np.zeros((1, 0), np.float32), 100, clock=own) for own in (clock, None))
    for clock.step in range(2):
        run(training.forward + predicting.forward)
        draws.append(training.output.ravel().copy())
    np.testing.assert_allclose(np.cov(draws), np.eye(2) * 0.25, atol=0.01)
    assert not predicting.output.any()


def test_layer_norm_standardises_each_row_by_itself():
    graph, rows = chain(5, Standardise()), np.random.default_rng(0).normal(7, 3, (5, 4))
    program = Program(graph, graph.starting_weights(1, np.random.default_rng(0)), 4)
    program.input.data[0] = rows
    run(program.forward)
    np.testing.assert_allclose(program.output[0], stats.zscore(rows), atol=1e-4)


def test_an_embedding_looks_up_each_label_and_passes_the_rest():
    graph = chain(6, Embed(2, (3, 2), 1))
    program = Program(graph, np.array([[1, 2, 3, 4, 5, 0, 10, 20, 30, 40, 50, 0]], np.float32), 2)
    program.input.data[0] = np.array([[7, 0, 0, 1, 1, 0], [8, 1, 0, 0, 0, 0]]).T
    run(program.forward)
    assert program.output[0].T.tolist() == [[7, 3, 30, 4, 40], [8, 1, 10, 0, 0]]
    assert graph.origins(graph.output) == [0, *[MADE] * 4]
    check_gradients(chain(6, Scale(2), Embed(2, (3, 2), 1), Affine(2)))


def test_huber_is_scipys_and_passes_over_gaps():
    outputs, targets = np.array([[[-3.0, 0.2, 1.5]], [[0, 0, 0]]]).swapaxes(0, 1), np.array([[[0.0] * 3, [np.nan] * 3]])
    np.testing.assert_allclose(Huber().per_row(outputs, targets), special.huber(1, outputs[:, 0]))
    run(Huber().gradient(outputs, targets, slopes := np.empty_like(outputs), 1))
    np.testing.assert_allclose(slopes, [[[-0.5, 0.1, 0.5], [0, 0, 0]]])


def test_batch_norm_predicts_with_what_it_saw_in_training():
    graph = chain(2, Normalise())
    weights, rows = graph.starting_weights(1, np.random.default_rng(0)), np.random.default_rng(0).normal(7, 3, (2, 50))
    for clock in (Clock(), None):
        program = Program(graph, weights, 50, clock=clock)
        program.input.data[0] = rows
        run(program.forward)
        np.testing.assert_allclose(program.output[0], (rows - rows.mean(1)[:, None]) / rows.std(1)[:, None], atol=1e-4)


def test_a_pass_allocates_no_array_of_values():
    graph = chain(300, Affine(300), Normalise(), Activate("silu"), Drop(0.1), Affine(300), Softmax())
    weights = graph.starting_weights(2, np.random.default_rng(0))
    program = Program(graph, weights, 256, clock=Clock())
    calls = program.forward + program.backward(graph.output, np.zeros_like(weights))
    tracemalloc.start()
    run(calls)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < program.output.nbytes / 4  # NumPy's own small iteration buffers
