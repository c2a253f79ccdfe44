"""Where an Embedding layer has put each category."""

from dataclasses import dataclass

import numpy as np

from annstudio.data.table_encoder import TableEncoder
from annstudio.data.table_inputs import TableInputs
from annstudio.engine.columns import Embed
from annstudio.engine.graph import Graph, Step
from annstudio.insight.layer_map import seen_at

MOST_LABELS = 300


@dataclass(frozen=True)
class Embedded:
    """One column's labels, the commonest first."""

    step: Step
    inputs: list[int]  # the network's input for each
    outputs: slice
    names: list[str]

    def vectors(self, graph: Graph, weights: np.ndarray, encoder: TableEncoder) -> np.ndarray:
        """(labels, size). Rows are sent through, since a layer before it may scale each label."""
        count = len(self.inputs)
        rows = TableInputs(encoder.layout, np.zeros((count, encoder.layout.plain), np.float32), np.c_[self.inputs])
        return seen_at(self.step.output, graph, weights, rows, np.arange(count))[:, self.outputs]


def embedded(graph: Graph, layer: int, encoder: TableEncoder) -> dict[str, Embedded]:
    """By column."""
    found = {}
    for step in graph.steps:
        if step.owner == layer and isinstance(step.operation, Embed):
            origins = graph.origins(step.inputs[0])
            for source, _, outputs in step.operation.tables:
                inputs = origins[source][:MOST_LABELS]
                column = encoder.owners[inputs[0]]
                names = [encoder.names[place].removeprefix(f"{column} = ") for place in inputs]
                found[column] = Embedded(step, inputs, outputs, names)
    return found
