"""Turns a drawn network into the engine's graph, or says in plain words what is in the way."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from msgspec.structs import replace

from annstudio import limits
from annstudio.data.reading.cells import quoted
from annstudio.engine.graph import Graph, Value
from annstudio.engine.operations import NeedsFeatures
from annstudio.engine.pictures import NeedsPicture
from annstudio.engine.sequences import NeedsSequence
from annstudio.errors import StudioError
from annstudio.network.layers import (
    GRU,
    LSTM,
    Add,
    Attention,
    CausalConvolution,
    Concatenate,
    Convolution,
    Dense,
    Ends,
    Flatten,
    LayerNorm,
    Output,
    Pooling,
    Pretrained,
    SelectColumns,
    Words,
)
from annstudio.network.layers.ends import UnsuitedOutput
from annstudio.network.layers.layer import NOTHING, Builder
from annstudio.network.network import INPUT, OUTPUT, Network, Node


@dataclass(frozen=True)
class Fix:
    label: str
    apply: Callable[[], Network]


@dataclass(frozen=True)
class Problem:
    node: int
    message: str
    fix: Fix | None = None
    blocks: bool = True  # False for a warning, with which the network still trains


@dataclass
class Analysis:
    graph: Graph  # of the layers that lead to Output; whole only when nothing blocks
    values: dict[int, Value] = field(default_factory=dict)  # each layer's output, where it can be worked out
    weights: dict[int, int] = field(default_factory=dict)  # how many each layer learns
    problems: list[Problem] = field(default_factory=list)

    @property
    def blocker(self) -> Problem | None:
        return next((problem for problem in self.problems if problem.blocks), None)

    @property
    def total_weights(self) -> int:
        return sum(self.weights.values())


def analyse(network: Network, ends: Ends, members: int = 1) -> Analysis:
    analysis = Analysis(Graph(Value(0, ends.input_shape)))
    graph, used = analysis.graph, network.upstream(OUTPUT)
    ordered = network.in_order()
    analysis.problems.extend(_misplaced_preparers(network, used))
    for node, sources in sorted(ordered, key=lambda each: each[0].id not in used):
        if node.id not in used and graph is analysis.graph:  # dead ends go on a copy, so that their cards show sizes
            graph = Graph(graph.input, [*graph.steps], graph.size)
        if problem := _wiring_problem(network, node, sources, node.id in used):
            analysis.problems.append(problem)
        if (sources or node.id == INPUT) and all(source in analysis.values for source in sources):
            learning = getattr(node.layer, "frozen", False), getattr(node.layer, "start", "automatic")
            apply = Builder(graph, ends, node.id, *learning)
            _build(network, node, sources, apply, analysis)
    analysis.values = {id: value for id, value in analysis.values.items() if value != NOTHING}
    analysis.problems.extend(_untaken_columns(network, ordered, ends))
    analysis.problems.extend(_unread_texts(network, used, ends))
    analysis.problems.extend(_missing_activations(network, ordered))
    if problem := _size_problem(network, analysis, members):
        analysis.problems.append(problem)
    return analysis


def compiled(network: Network, ends: Ends, members: int = 1) -> Graph:
    """The graph of a network that can train."""
    analysis = analyse(network, ends, members)
    if problem := analysis.blocker:
        raise StudioError(f"{network[problem.node].name}: {problem.message}")
    return analysis.graph


def _build(network: Network, node: Node, sources: list[int], apply: Builder, analysis: Analysis) -> None:
    inputs = [value for source in sources if (value := analysis.values[source]) != NOTHING]
    first = len(apply.graph.steps)
    try:
        if sources and not inputs and node.id == OUTPUT:
            raise StudioError("No column reaches it. Choose others in Select columns.")
        if sources and len(inputs) <= node.layer.joins:
            analysis.values[node.id] = inputs[0] if inputs else NOTHING
        else:
            analysis.values[node.id] = node.layer.build(apply, *inputs)
    except StudioError as error:
        analysis.problems.append(Problem(node.id, str(error), _build_fix(network, node, inputs, error)))
    analysis.problems += [Problem(node.id, warning, blocks=False) for warning in apply.warnings]
    parameters = [parameter for step in apply.graph.steps[first:] for parameter in step.parameters]
    analysis.weights[node.id] = sum(parameter.size for parameter in parameters if parameter.learned)


def _build_fix(network: Network, node: Node, inputs: list[Value], error: StudioError) -> Fix | None:
    if isinstance(error, UnsuitedOutput):
        return Fix("Choose it automatically", lambda: network.with_layer(OUTPUT, Output()))
    if isinstance(error, NeedsFeatures):
        return Fix("Add Flatten", lambda: network.inserted(Flatten(), (network.sources(node.id)[0], node.id)))
    if isinstance(error, NeedsSequence) and (fix := _steps_passed_on(network, node)):
        return fix
    if isinstance(error, NeedsPicture | NeedsSequence) or isinstance(
        node.layer, Convolution | Pooling | CausalConvolution | LayerNorm | SelectColumns
    ):
        return Fix("Remove it", lambda: network.removed([node.id]))
    if isinstance(node.layer, Add) and len({value.shape.with_channels(0) for value in inputs}) == 1:
        return Fix("Concatenate instead", lambda: _replaced_by_concatenate(network, node))
    return None


def _steps_passed_on(network: Network, node: Node) -> Fix | None:
    """For a layer that needs the steps which the recurrent layer just before it keeps to itself."""
    before = network[network.sources(node.id)[0]]
    if not isinstance(layer := before.layer, GRU | LSTM):
        return None
    label = f"Let {before.name} pass on every step"
    return Fix(label, lambda: network.with_layer(before.id, replace(layer, every_step=True)))


def _replaced_by_concatenate(network: Network, node: Node) -> Network:
    return network.with_layer(node.id, Concatenate()).renamed(node.id, node.name.replace(Add.title, Concatenate.title))


def _wiring_problem(network: Network, node: Node, sources: list[int], used: bool) -> Problem | None:
    id = node.id
    remove = Fix("Remove it", lambda: network.removed([id]))
    if id == INPUT:
        return None
    if not used:
        into_output = [(source, OUTPUT) for source in network.sources(OUTPUT)]
        if not sources and not network.targets(id) and into_output:
            fix = Fix("Put it before Output", lambda: network.spliced(id, into_output[0]))
            if isinstance(node.layer, SelectColumns):  # it could find no columns there
                fix = Fix("Connect it to Input", lambda: network.linked(INPUT, id))
            return Problem(id, "It is not connected, so it takes no part.", fix, blocks=False)
        return Problem(id, "It does not lead to Output, so it takes no part.", remove, blocks=False)
    if not sources:
        return Problem(id, "Nothing leads into it yet.", _connection(network, id))
    if node.layer.joins and len(sources) == 1:
        return Problem(id, "It joins branches, but has only one. Drag a second wire into it.", remove, blocks=False)
    return None


def unfit_after_preparers(network: Network) -> list[int]:
    """The layers that cannot take a list of numbers, and those that feed them."""
    feeding = {id for node in network.nodes if _is_unfit(node) for id in network.upstream(node.id)}
    return [node.id for node in network.nodes if node.id in feeding - {INPUT} and not node.layer.prepares]


def _is_unfit(node: Node) -> bool:
    return not node.layer.prepares and "features" not in node.layer.takes


def _misplaced_preparers(network: Network, used: set[int]) -> Iterator[Problem]:
    """All the data goes through each of them, once, before any other layer sees it."""
    preparers = [node for node in network.nodes if node.layer.prepares and node.id in used]
    first = [INPUT]
    while len(after := used.intersection(network.targets(first[-1]))) == 1 and network[min(after)].layer.prepares:
        first += after
    if not preparers:
        return
    unfit = unfit_after_preparers(network)
    kinds = {type(node.layer): node for node in reversed(preparers)}
    for node in preparers:
        if kinds[type(node.layer)] is not node:
            remove = Fix("Remove it", partial(network.removed, [node.id]))
            yield Problem(node.id, f"One {node.layer.title} layer is all that a network can use.", remove)
        elif node.id not in first or used.intersection(unfit):
            layers = [each.layer for each in preparers if each in kinds.values()]
            label = "Use it in place of the layers for pictures" if unfit else "Move it there"
            fix = Fix(label, partial(network.removed(unfit).prepared_by, layers))
            yield Problem(node.id, "It must come straight after Input, and it passes on a list of numbers.", fix)


def _connection(network: Network, id: int) -> Fix:
    """Wires the layer to the open end of what Input feeds."""
    fed = {INPUT}
    for node, sources in network.in_order():
        if fed.intersection(sources):
            fed.add(node.id)
    open_ends = [end for end in sorted(fed) if not network.targets(end) and not network.refusal(end, id)]
    source = open_ends[-1] if open_ends else INPUT
    return Fix(f"Connect it to {network[source].name}", lambda: network.linked(source, id))


def _unread_texts(network: Network, used: set[int], ends: Ends) -> Iterator[Problem]:
    readers = [node.id for node in network.nodes if isinstance(node.layer, Words) and node.id in used]
    if ends.texts and not readers and INPUT in used:
        fix = Fix("Add Words", lambda: network.prepared_by([Words(), *network.preparers]))
        yield Problem(INPUT, "It gives a column of text, which only a Words layer can read.", fix)
    if not ends.given:
        readers += [node.id for node in network.nodes if isinstance(node.layer, Pretrained) and node.id in used]
    for id in [] if ends.texts else readers:
        remove = Fix("Remove it", partial(network.removed, [id]))
        yield Problem(id, "No input is a column of text, so it takes no part.", remove, blocks=False)


def _untaken_columns(network: Network, ordered: list[tuple[Node, list[int]]], ends: Ends) -> Iterator[Problem]:
    if not any(isinstance(node.layer, SelectColumns) for node in network.nodes):
        return
    reaching = {INPUT: {name for name, _ in ends.fields}}
    for node, sources in (each for each in ordered if each[0].id != INPUT):
        reaching[node.id] = set().union(*(reaching[source] for source in sources))
        if isinstance(node.layer, SelectColumns):
            reaching[node.id] &= node.layer.selected(ends.fields)
    if reaching[OUTPUT] and (untaken := [name for name, _ in ends.fields if name not in reaching[OUTPUT]]):
        yield Problem(INPUT, f"No branch takes {quoted(untaken, 3, 'or')} to Output.", blocks=False)


def _missing_activations(network: Network, ordered: list[tuple[Node, list[int]]]) -> Iterator[Problem]:
    """Two weighted layers with no bend between them can do no more than one."""
    straight: dict[int, Node] = {}  # layer id -> the weighted layer whose sums reach its output unbent
    for node, sources in ordered:
        layer = node.layer
        before = straight.get(sources[0]) if len(sources) == 1 else None
        bends = getattr(layer, "activation", "linear") != "linear" or isinstance(
            layer, GRU | LSTM | Attention | LayerNorm
        )
        if isinstance(layer, Dense | Convolution | CausalConvolution | Output):
            if before:
                yield _missing_activation(network, before, node)
            if not bends:
                straight[node.id] = node
        elif before and not bends:
            straight[node.id] = before


def _missing_activation(network: Network, node: Node, after: Node) -> Problem:
    message = f"It has no activation, so together with {after.name} it can do no more than one layer."
    fix = Fix("Use ReLU", lambda: network.with_layer(node.id, replace(node.layer, activation="relu")))
    return Problem(node.id, message, fix, blocks=False)


def _size_problem(network: Network, analysis: Analysis, members: int) -> Problem | None:
    graph = analysis.graph
    smallest_pass = 16 * 32 * members * graph.row_size  # bytes: values, gradients and working space for 32 rows
    if graph.size * members <= limits.WEIGHTS and smallest_pass <= limits.TRAINING_BYTES:
        return None
    largest = network[max(analysis.weights, key=analysis.weights.__getitem__)]
    copies = f" in each of {members} copies" if members > 1 else ""
    message = (
        f"The network is too large for memory: it has {graph.size:,} weights{copies} (the limit is "
        f"{limits.WEIGHTS:,} in all) and {graph.row_size:,} values for each row. Make this layer smaller."
    )
    if isinstance(layer := largest.layer, Dense) and layer.neurons > 1:
        neurons = max(1, int(layer.neurons * min(0.5, 0.5 * limits.WEIGHTS / (graph.size * members))))
        fix = Fix(f"Use {neurons:,} neurons", lambda: network.with_layer(largest.id, replace(layer, neurons=neurons)))
        return Problem(largest.id, message, fix)
    return Problem(largest.id, message)
