"""W (s x) = (W s) x. Scaling the weights rather than the batch spares one matrix product in three."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from annstudio.engine.graph import Graph, Operation, Parameter
from annstudio.engine.operations import Affine, Scale
from annstudio.engine.shapes import Shape
from annstudio.engine.site import Buffer, Call, Site


@dataclass(frozen=True)
class _Folded(Operation):
    """To `scale`, the matrix is a batch with a row for each neuron, and the biases are its row of ones."""

    scale: Scale
    affine: Affine

    def shape(self, *inputs: Shape) -> Shape:
        return self.affine.shape(*inputs)

    def parameters(self, *inputs: Shape) -> list[Parameter]:
        return self.scale.parameters(*inputs) + self.affine.parameters(*inputs)

    def forward(self, at: Site) -> Iterator[Call]:
        scaling, weighing = self._sites(at)
        yield from self.scale.forward(scaling)
        yield from self.affine.forward(weighing)

    def backward(self, at: Site) -> Iterator[Call]:
        (scaling, weighing), gradient = self._sites(at), Buffer(at.gradients["weights"].mT)
        yield from self.affine.backward(weighing)
        yield from self.scale.backward(replace(scaling, output_gradient=gradient, input_gradients=[gradient]))

    def _sites(self, at: Site) -> tuple[Site, Site]:
        weights = at.weights["weights"]
        scaled = at.scratch("scaled", weights.shape)
        return replace(at, inputs=[Buffer(weights.mT)], output=Buffer(scaled.mT)), replace(
            at, weights={"weights": scaled}
        )


def folded(graph: Graph) -> Graph:
    """The same function of the same weights, without the values between a Scale and an Affine that alone takes them."""
    takers = Counter(value for step in graph.steps for value in step.inputs)
    quick, values, steps = Graph(graph.input), {graph.input: graph.input}, graph.steps[::-1]
    while steps:
        step = steps.pop()
        operation, inputs = step.operation, [values[value] for value in step.inputs]
        if isinstance(operation, Scale) and steps and takers[step.output] == 1:
            after = steps[-1]
            if isinstance(after.operation, Affine) and after.inputs == (step.output,) and after.frozen == step.frozen:
                operation, step = _Folded(operation, after.operation), steps.pop()
        values[step.output] = quick.apply(operation, *inputs, owner=step.owner, frozen=step.frozen)
    return quick
