import random
from contextlib import suppress

import msgspec
import pytest

from annstudio.engine.shapes import Features
from annstudio.errors import StudioError
from annstudio.network.analysis import analyse
from annstudio.network.blocks import grouped, reblocked, rolled, ungrouped, unrolled
from annstudio.network.checks import check_network
from annstudio.network.layers import Add, Concatenate, Dense, Dropout, Ends
from annstudio.network.network import INPUT, OUTPUT, ROUND, Network
from annstudio.project.prose.descriptions import layers_in_words
from annstudio.tasks.classes import head_for

ENDS = Ends(Features(3), head_for((0, 1)))


def repeated(network, times, place=0):
    first = rolled(network)
    return unrolled(reblocked(first, first.blocks[place], repeats=times))


def residual(times=4):
    return repeated(grouped(Network.chain(Dense(8), Dense(8), Add()).linked(2, 4), [3, 4], "Residual"), times)


def steps(network):
    return [(step.operation, [value.index for value in step.inputs]) for step in analyse(network, ENDS).graph.steps]


def test_a_repeated_block_is_the_network_that_one_would_draw_by_hand():
    by_hand = Network.chain(Dense(8), *[Dense(8), Add()] * 4)
    for start in (2, 4, 6, 8):
        by_hand = by_hand.linked(start, start + 2)
    network = residual()
    assert steps(network) == steps(by_hand) == steps(ungrouped(network, network.blocks[0]))
    assert analyse(network, ENDS).total_weights == 4 * 8 + 4 * 9 * 8 + 9
    assert network[network.sources(OUTPUT)[0]].name == "Add 1 (round 4)"
    assert layers_in_words(network) == "Dense (8 · ReLU) → 4 rounds of [Dense (8 · ReLU) → Add (Dense 2 + Dense 1)]"


def test_grouping_and_folding_do_not_change_what_is_learned():
    plain = Network.chain(Dense(8), Dropout(), Dense(8))
    network = grouped(plain, [2, 4])
    assert network.blocks[0].layers == (2, 3, 4)
    assert network.unnamed() == plain.unnamed() != repeated(network, 2).unnamed()


def test_changing_or_removing_a_layer_of_one_round_does_so_in_all():
    network = residual(3).with_layer(3 + ROUND, Dense(8, "tanh"))
    assert [network[3 + later * ROUND].layer.activation for later in range(3)] == ["tanh"] * 3
    assert rolled(network.removed([4 + 2 * ROUND])).ids == [INPUT, OUTPUT, 2, 3]


def test_rounds_that_have_come_to_differ_are_all_shown():
    network = residual(2).inserted(Dropout(), (3 + ROUND, 4 + ROUND))
    assert rolled(network).nodes == network.nodes
    assert not rolled(network).blocks
    assert steps(unrolled(rolled(network))) == steps(network)


def test_a_pasted_block_keeps_its_skip_from_outside_and_its_repeats():
    first = rolled(residual())
    twice = unrolled(first.pasted(first.copied([3, 4]), (4, OUTPUT)))
    assert [block.name for block in twice.blocks] == ["Residual", "Residual 1"]
    assert analyse(twice, ENDS).total_weights == analyse(residual(8), ENDS).total_weights
    assert not analyse(twice, ENDS).problems


def test_too_many_rounds_are_refused():
    with pytest.raises(StudioError, match="at most 1,000 layers"):
        repeated(grouped(Network.chain(*[Dropout()] * 30), range(32)), 50)


def edited(network, rng):
    first = rolled(network)
    id, other, link = rng.choice(first.ids), rng.choice(first.ids), rng.choice([*first.links, None])
    edits = [
        lambda: unrolled(first.inserted(rng.choice([Dense(4), Add(), Concatenate()]), link) if link else first),
        lambda: unrolled(first.linked(id, other)),
        lambda: unrolled(first.unlinked(link)),
        lambda: unrolled(first.removed([id])),
        lambda: unrolled(first.pasted(first.copied([id, other]), link)),
        lambda: grouped(network, [id, other]),
        lambda: repeated(network, rng.randint(1, 3), -1) if first.blocks else network,
        lambda: ungrouped(network, network.blocks[0]) if network.blocks else network,
    ]
    with suppress(StudioError):
        return rng.choices(edits, (5, 4, 1, 1, 1, 3, 4, 1))[0]()
    return network


@pytest.mark.parametrize("seed", range(20))
def test_any_edits_leave_a_network_that_saves_and_rolls_up(seed):
    rng, network = random.Random(seed), residual(2)
    for _ in range(40):
        network = edited(network, rng)
        check_network(msgspec.json.decode(msgspec.json.encode(network), type=Network))
        assert unrolled(rolled(network)).unnamed() == network.unnamed()
        assert rolled(network).blocks == network.blocks
