"""What each layer's card says."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from annstudio.engine.graph import Graph
from annstudio.engine.shapes import Shape
from annstudio.errors import StudioError
from annstudio.model.model import Model
from annstudio.network.analysis import Analysis, Problem
from annstudio.network.blocks import way_out
from annstudio.network.folding import Folding
from annstudio.network.layers import Ends, Layer, Pretrained
from annstudio.network.layers.ends import OUTPUT_LABELS
from annstudio.network.layers.text import Words
from annstudio.network.network import INPUT, OUTPUT, Block, Network
from annstudio.ui.widgets import counted

BLOCK_ICON = "mdi6.layers-triple-outline"


class Face(NamedTuple):
    name: str
    kind: type[Layer]
    summary: str
    size: str = ""  # of its output
    weights: int = 0
    has_thumbnail: bool = False
    problem: str = ""
    blocks: bool = False
    window: tuple[float | None, ...] = ()  # the past values that Input gives, which are drawn where weights would be
    inside: tuple[type[Layer], ...] = ()  # the layers of a folded block
    repeats: int = 1
    frozen: bool = False

    @property
    def icon(self) -> str:
        return BLOCK_ICON if self.inside else f"mdi6.{self.kind.icon}"

    @property
    def help(self) -> str:
        titles = " → ".join(kind.title for kind in self.inside)
        return f"A block: {titles}. Double-click to open it." if titles else self.kind.help

    @property
    def spoken(self) -> str:
        """The whole card in words, for tooltips and screen readers."""
        facts = (
            self.summary,
            self.size and f"output size {self.size}",
            self.weights and counted(self.weights, "weight"),
            self.frozen and "frozen",
        )
        return f"{self.name}: {', '.join(fact for fact in facts if fact) or self.kind.title}. {self.problem}".strip()


def faces(network: Network, analysis: Analysis | None, ends: Ends | None, columns: int = 0) -> dict[int, Face]:
    """By layer id. `columns` is how many of the table's feed Input, if that is known."""
    if analysis is None or ends is None:
        return {node.id: Face(node.name, type(node.layer), node.layer.summary) for node in network.nodes}
    summaries = _end_summaries(network, ends, columns)
    learning = {step.owner for step in analysis.graph.steps if step.parameters}
    summaries |= {node.id: _branches(network, node.id) for node in network.nodes if node.layer.joins}
    if ends.frozen:
        summaries |= {node.id: f"{ends.frozen} · frozen" for node in network.nodes if node.layer == Pretrained()}
    problems = worst_problems(analysis)
    result = {}
    for node in network.nodes:
        value, problem = analysis.values.get(node.id), problems.get(node.id)
        result[node.id] = Face(
            node.name,
            type(node.layer),
            summaries.get(node.id) or node.layer.summary,
            _size((node.id == INPUT and ends.given) or value.shape, ends, node.id) if value else "",
            analysis.weights.get(node.id, 0),
            node.id in learning,
            problem.message if problem else "",
            bool(problem and problem.blocks),
            frozen=getattr(node.layer, "frozen", False),
        )
    return result


def on_cards(shown: dict[int, Face], folding: Folding) -> dict[int, Face]:
    """From the faces of all the layers. A card also takes on the problems of the layers that it stands for."""
    cards = {id: shown[id] for id in folding.cards.ids}
    cards |= {id: _of_block(block, shown, folding) for id, block in folding.folded.items()}
    for id, face in sorted(shown.items(), key=lambda each: not each[1].blocks):
        card = cards[folding.card(id)]
        if face.problem and (not card.problem or face.blocks > card.blocks):
            cards[folding.card(id)] = card._replace(problem=f"{face.name}: {face.problem}", blocks=face.blocks)
    return cards


def _of_block(block: Block, shown: dict[int, Face], folding: Folding) -> Face:
    """It has the colour of the layer that learns the most."""
    last = folding.whole.in_every_round(way_out(folding.network, block))[-1]
    return Face(
        block.name,
        max((shown[id] for id in block.layers), key=lambda face: face.weights).kind,
        counted(len(block.layers), "layer") + f" × {block.repeats}" * (block.repeats > 1),
        shown[last].size,
        sum(shown[id].weights for id in block.ids),
        any(shown[id].has_thumbnail for id in block.layers),
        inside=tuple(shown[id].kind for id in block.layers),
        repeats=block.repeats,
        frozen=any(shown[id].frozen for id in block.layers),
    )


def with_word_weights(shown: dict[int, Face], model: Model | None) -> dict[int, Face]:
    """How many weights Words has is known only once it has counted the words."""
    count = sum(text.weight_array.size for text in model.encoder.texts) if model else 0
    return {id: face._replace(weights=count) if face.kind is Words else face for id, face in shown.items()}


def with_window(face: Face, values: np.ndarray) -> Face:
    """A gap becomes None, since NaN would make the face differ from itself."""
    return face._replace(
        has_thumbnail=True, window=tuple(None if np.isnan(value) else value for value in values.tolist())
    )


def thumbnails(graph: Graph, weights: np.ndarray) -> dict[int, np.ndarray]:
    """What each card shows of the flat weights (graph.size,): its matrix, or how far its factors have moved."""
    shown = {}
    for step in graph.steps:
        if factors := [part for part in step.parameters if part.learned and not part.is_matrix]:
            shown[step.owner] = np.stack([step.views(weights)[part.name] - part.start for part in factors])
    return shown | graph.matrices(weights)


def worst_problems(analysis: Analysis | None) -> Mapping[int, Problem]:
    """One for each layer that has any, with those that block training first."""
    worst: dict[int, Problem] = {}
    for problem in sorted(analysis.problems if analysis else [], key=lambda problem: not problem.blocks):
        worst.setdefault(problem.node, problem)
    return worst


def _size(shape: Shape, ends: Ends, id: int) -> str:
    """A text has no size until Words has made scores of it."""
    if id != INPUT or not ends.texts:
        return str(shape)
    others = shape.channels - ends.texts * len(ends.head.names)
    return f"{others:,} + " * bool(others) + ("text" if ends.texts == 1 else f"{ends.texts:,} texts")


def _branches(network: Network, id: int) -> str:
    return counted(len(network.sources(id)), "branch", "branches")


def _end_summaries(network: Network, ends: Ends, columns: int) -> dict[int, str]:
    sources = {"picture": "Pictures", "sequence": f"Window of {counted(ends.input_shape[0], 'step')}"}
    source = sources.get((ends.given or ends.input_shape).kind, counted(columns, "column") if columns else "")
    summaries = {INPUT: " · ".join(filter(None, (source, network[INPUT].layer.summary)))}
    with suppress(StudioError):  # an output that does not suit the data is marked as a problem
        function = network.output.function(ends)
        summaries[OUTPUT] = (
            "Rebuilds Input" if ends.head.rebuilt else OUTPUT_LABELS.get(function, function.capitalize())
        )
    return summaries
