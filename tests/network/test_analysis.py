import random
from math import prod

import msgspec
import numpy as np
import pytest

from annstudio.engine.shapes import Features, Picture, Sequence
from annstudio.errors import StudioError
from annstudio.network.analysis import analyse, compiled
from annstudio.network.layers import (
    Activation,
    Add,
    BatchNorm,
    Concatenate,
    Dense,
    Dropout,
    Ends,
    Output,
    SelectColumns,
)
from annstudio.network.layers.layer import Head
from annstudio.network.network import INPUT, OUTPUT, Network
from annstudio.network.templates import TEMPLATES
from annstudio.tasks.classes import head_for
from annstudio.training.losses import CrossEntropy
from tests.engine.gradients import check_gradients

ENDS = Ends(Features(4), head_for("abc"))
SMOOTH = ["tanh", "sigmoid", "elu", "silu", "linear"]  # a kink would spoil finite differences


def random_network(seed):
    rng, network = random.Random(seed), Network()
    for _ in range(rng.randint(2, 10)):
        dense = Dense(rng.choice([3, 4]), rng.choice(SMOOTH))
        layer = rng.choice([dense, dense, Activation(rng.choice(SMOOTH)), Dropout(), BatchNorm(), Add(), Concatenate()])
        network = network.inserted(layer, rng.choice(network.links))
    for _ in range(8):
        source, target = rng.choices(network.ids, k=2)
        if not network.refusal(source, target) and (network[target].layer.joins or rng.random() < 0.2):
            network = network.linked(source, target)
    return network.removed([rng.choice(network.ids)])


@pytest.mark.parametrize("seed", range(60))
def test_any_random_network_has_right_gradients_once_its_fixes_are_taken(seed):
    network = random_network(seed)
    for _ in range(10):
        if problem := analyse(network, ENDS).blocker:
            network = problem.fix.apply()
    assert msgspec.json.decode(msgspec.json.encode(network), type=Network) == network
    check_gradients(compiled(network, ENDS), CrossEntropy(), batch=8, seed=seed)


def test_weights_are_counted_without_running_statistics():
    analysis = analyse(Network.chain(Dense(10), BatchNorm()), ENDS)
    assert analysis.weights == {INPUT: 0, 2: 50, 3: 20, OUTPUT: 33}
    assert not analysis.problems


@pytest.mark.parametrize(
    ("network", "words", "blocks"),
    [
        (Network.chain(Dense()).added(Dense()), "not connected", False),
        (Network.chain(Dense()).unlinked((2, OUTPUT)), "Nothing leads", True),
        (Network.chain(Dense(5), Add()).linked(INPUT, 3), "sizes 5 and 4", True),
        (Network.chain(Dense(5, "linear"), Dropout(), Dense()), "no activation", False),
        (Network.chain(Dense(60_000), Dense(2_000)), "too large", True),
        (Network.chain(last=Output("sign")), "two classes", True),
    ],
)
def test_a_problem_is_named_and_its_fix_mends_it(network, words, blocks):
    problem = next(problem for problem in analyse(network, ENDS).problems if words in problem.message)
    assert problem.blocks == blocks
    assert not analyse(problem.fix.apply(), ENDS).problems


def test_a_loop_is_refused_with_the_reason():
    with pytest.raises(StudioError, match="loop"):
        Network.chain(Dense(), Dense()).linked(3, 2)


@pytest.mark.parametrize("name", TEMPLATES)
def test_templates_have_no_problems(name):
    columns = TEMPLATES[name].groups
    fields = tuple((group, {"numbers": "number", "categories": "label"}.get(group, group)) for group in columns)
    shapes = Features(len(columns) or 4), Picture(4, 3, 5), Sequence(8, 2)
    (ends,) = filter(
        TEMPLATES[name].suits,
        [
            Ends(shape, head, owners=columns, fields=fields)
            for shape in shapes
            for head in (head_for("ab"), Head((), ("linear",), "", rebuilt=((prod(shape), 1.0),)))
        ],
    )
    assert not analyse(TEMPLATES[name].network(), ends).problems


def test_a_loose_layer_does_not_change_the_starting_weights():
    network = Network.chain(Dense(5))
    plain, loose = (compiled(n, ENDS) for n in (network, network.added(Dense()).linked(INPUT, 3)))
    np.testing.assert_array_equal(*(graph.starting_weights(1, np.random.default_rng(0)) for graph in (plain, loose)))


def test_a_loose_select_columns_is_offered_the_input_where_its_columns_are():
    (problem,) = analyse(Network.chain(Dense()).added(SelectColumns()), ENDS).problems
    assert problem.fix.apply().sources(3) == [INPUT]
