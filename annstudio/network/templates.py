"""Ready-made designs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

from annstudio.network.analysis import analyse
from annstudio.network.blocks import unrolled
from annstudio.network.branches import BRANCHES, by_column
from annstudio.network.layers import (
    GRU,
    LSTM,
    Add,
    Attention,
    BatchNorm,
    CausalConvolution,
    Concatenate,
    Convolution,
    Dense,
    Ends,
    Flatten,
    GlobalAverage,
    LastStep,
    Layer,
    Linear,
    Output,
    Pooling,
    Reshape,
    Upsampling,
)
from annstudio.network.layers.tables import GROUPS
from annstudio.network.network import INPUT, Block, Network
from annstudio.settings import changed


@dataclass(frozen=True)
class Template:
    title: str
    help: str
    network: Callable[[], Network]
    takes: str = "features"  # a kind of shape
    groups: tuple[str, ...] = ()  # the kinds of column that the table must have, if it matters
    rebuilds: bool = False  # it is an autoencoder

    def suits(self, ends: Ends) -> bool:
        if self.groups and {*self.groups} != {GROUPS[field] for _, field in ends.fields}:
            return False
        if self.rebuilds != bool(ends.head.rebuilt):
            return False
        if ends.given and ends.given.kind == self.takes:  # it would take the pretrained network's place
            ends = Ends(ends.given, ends.head)
        return ends.input_shape.kind == self.takes and not analyse(self.network(), replace(ends, texts=0)).blocker


def plain(hidden: Sequence[int], activation: str = "relu", takes: str = "features") -> Network:
    """Dense layers, after a Flatten if this kind of shape needs one."""
    layers = [changed(Dense(), neurons=neurons, activation=activation) for neurons in hidden]
    return Network.chain(*[Flatten()] * (takes != "features"), *layers)


def with_linear_path(network: Network, *before: Layer) -> Network:
    """A chain of layers, with these before them, beside a linear model."""
    _, *hidden, _ = (node.layer for node, _ in network.in_order())
    joined = Network.chain(Linear(), *before, *hidden, Concatenate(), last=network.output)
    linear, start, join = *joined.ids[2:4], joined.ids[-1]
    joined = joined.with_layer(INPUT, network[INPUT].layer)
    return joined.unlinked((linear, start)).linked(INPUT, start).linked(linear, join)


def _with_skips() -> Network:
    network = Network.chain(Dense(64), Dense(64), Add())
    first, correction, total = network.ids[2:]
    return unrolled(network.linked(first, total).with_block(Block("Residual", (correction, total), 2)))


def _residual() -> Network:
    unbent = Convolution(32, activation="linear")
    network = Network.chain(
        unbent,
        Pooling(),
        BatchNorm("relu"),
        unbent,
        BatchNorm("relu"),
        Add(),
        Pooling(),
        Convolution(64),
        GlobalAverage(),
    )
    return network.linked(network.ids[4], network.ids[7]).with_block(Block("Residual", tuple(network.ids[5:8])))


_HOURGLASS = Dense(32, "silu"), Dense(2, "tanh"), Dense(32, "silu")

TEMPLATES = {
    "perceptron": Template(
        "Perceptron",
        "The classic single neuron, which learns from its mistakes. It chooses between two classes.",
        lambda: Network.chain(last=Output("sign")),
    ),
    "single_layer": Template(
        "Single layer", "No hidden layer: the linear model, solved exactly.", lambda: Network.chain(Linear())
    ),
    "one_hidden_layer": Template(
        "One hidden layer", "The simplest network that can bend (a multilayer perceptron).", lambda: plain([32])
    ),
    "deep": Template("Deep", "Four hidden layers, each building on the last.", lambda: plain([64, 64, 32, 32])),
    "skip_connections": Template(
        "Skip connections", "A residual block, repeated: each round adds a correction to the one before.", _with_skips
    ),
    **{
        "_and_".join(groups): Template(
            "Branches by column",
            "Each kind of column has layers of its own, and then they join. Categories are embedded.",
            partial(by_column, groups),
            groups=groups,
        )
        for count in (2, 3)
        for groups in combinations(BRANCHES, count)
    },
    "flat_pictures": Template(
        "No convolution",
        "Takes a picture as a plain list of numbers. Compare it to see what convolution brings.",
        lambda: Network.chain(Flatten(), Dense(64)),
        "picture",
    ),
    "classic_convolution": Template(
        "Classic convolutional",
        "Two rounds of convolution and pooling, then a dense layer.",
        lambda: Network.chain(Convolution(16), Pooling(), Convolution(32), Pooling(), Flatten(), Dense(64)),
        "picture",
    ),
    "residual": Template(
        "Residual", "Convolutions with a skip connection, and a global average at the end.", _residual, "picture"
    ),
    "bottleneck": Template(
        "Bottleneck",
        "The classic autoencoder: all that it rebuilds must pass through two neurons, which the layer map shows.",
        lambda: Network.chain(*_HOURGLASS),
        rebuilds=True,
    ),
    "picture_bottleneck": Template(
        "Bottleneck",
        "The classic autoencoder: a whole picture must pass through two neurons, which the layer map shows.",
        lambda: Network.chain(Flatten(), *_HOURGLASS),
        "picture",
        rebuilds=True,
    ),
    "convolutional_autoencoder": Template(
        "Convolutional autoencoder",
        "Filters shrink the picture to 16 numbers, and others draw it again from those.",
        lambda: Network.chain(
            Convolution(8), Pooling(), Flatten(), Dense(16, "linear"), Reshape(), Convolution(8), Upsampling()
        ),
        "picture",
        rebuilds=True,
    ),
    "dense_window": Template(
        "Dense", "Takes the whole window as one list of numbers.", lambda: plain([64, 64], takes="sequence"), "sequence"
    ),
    "dilated_convolution": Template(
        "Dilated convolution",
        "Filters whose steps lie ever further apart (a temporal convolutional network).",
        lambda: Network.chain(*(CausalConvolution(16, 2, dilation) for dilation in (1, 2, 4)), Flatten()),
        "sequence",
    ),
    "gru": Template("GRU", "Reads the steps in order, with a memory.", lambda: Network.chain(GRU()), "sequence"),
    "lstm": Template("LSTM", "The classic recurrent network.", lambda: Network.chain(LSTM()), "sequence"),
    "attention": Template(
        "Attention",
        "The latest step looks back at all the others, as in a transformer.",
        lambda: Network.chain(Attention(), LastStep(), Dense(32)),
        "sequence",
    ),
}
