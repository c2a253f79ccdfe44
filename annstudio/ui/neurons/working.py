"""One training step written out: formulas, with the engine's own numbers in them."""

from collections.abc import Iterator
from textwrap import shorten

import numpy as np
import pandas as pd

from annstudio.data.encodings.number import Number
from annstudio.engine.activations import curve
from annstudio.engine.normalise import EPSILON, Standardise
from annstudio.engine.operations import Drop, Jitter, Multiply, Scale
from annstudio.insight.trace import Trace
from annstudio.network.network import INPUT, OUTPUT
from annstudio.training.losses import CrossEntropy, Loss, MeanOfLosses, PerceptronRule
from annstudio.ui.neurons.anatomy import BIAS, NONE, Group, Neuron, Weight
from annstudio.ui.neurons.formulas import (
    FUNCTIONS,
    LOSSES,
    MOST_TERMS,
    Explanation,
    Line,
    Product,
    Symbol,
    digits_apart,
    summed,
)
from annstudio.ui.neurons.probe import NetworkProbe
from annstudio.ui.neurons.scene import Phase, Row, Scene, Stop, symbol, target_symbol
from annstudio.ui.neurons.updates import Learned, about_descent, descent
from annstudio.ui.widgets import number

_EACH_NEURON = 4  # a larger layer gets one stop, and its other neurons are a click away
_MOST_UPDATES = 65


class Working(Row):
    """The way forward and back is this row's. The loss and the update take in every row of the trace."""

    @classmethod
    def of(cls, probe: NetworkProbe, trace: Trace, row: int) -> "Working":
        return cls(probe, trace, trace.rows.index(row))

    def stops(self) -> list[Stop]:
        def through(phase: Phase, groups: list[Group]) -> Iterator[Stop]:
            for group in groups:
                for index in range(group.count if group.count <= _EACH_NEURON and group.id != INPUT else 1):
                    yield Stop(phase, Neuron(group.id, index))

        groups, answer = list(self.probe.groups.values()), Neuron(OUTPUT, int(self.wanted.argmax()))
        return [
            *through("forward", groups),
            Stop("loss", answer),
            *through("backward", [group for group in groups[::-1] if self.deltas(group) is not None]),
            *through("update", [group for group in groups[::-1] if group.step and group.step.learns]),
            Stop("result", answer),
        ]

    def scene(self, stop: Stop) -> Scene:
        return Scene(self.probe, self, stop)

    def explain(self, stop: Stop) -> Explanation:
        group, index = self.probe.groups[stop.neuron.layer], stop.neuron.number
        if group.id == INPUT:
            return self._inputs(index)
        if stop.phase in ("loss", "result"):
            return self._loss() if stop.phase == "loss" else self._result()
        explain = {"forward": self._forward, "backward": self._backward, "update": self._update}[stop.phase]
        return Explanation(f"{self._name(group, index)}: {self.probe.name(stop.neuron)}", *explain(group, index))

    def _name(self, group: Group, index: int) -> str:
        return symbol(self.probe, Neuron(group.id, index))

    def _output(self, group: Group, index: int) -> Symbol:
        return Symbol(self._name(group, index), self.outputs(group)[index])

    def _sum(self, group: Group, index: int) -> Symbol:
        assert group.step
        if not group.step.parameters:
            return self._output(group.sources[0], index)
        return Symbol(f"z[{self._name(group, index)}]", self.sums(group)[index])

    def _delta(self, group: Group, index: int) -> Symbol:
        deltas = self.deltas(group)
        assert deltas is not None
        return Symbol(f"δ[{self._name(group, index)}]", deltas[index])

    def _target(self, index: int) -> Symbol:
        return Symbol(target_symbol(self.probe, index), self.wanted[index])

    def _weight(self, group: Group, index: int, source: int) -> tuple[Symbol, int]:
        """With its place among all the weights."""
        place, name = group.place(Weight(Neuron(group.id, index), source)), self._name(group, index)
        name = f"b[{name}]" if source == BIAS else f"w[{self._name(group.sources[0], source)}→{name}]"
        return Symbol(name, self.trace.before.weights[0, place]), place

    def _own(self, group: Group, index: int, letter: str, parameter: int = 0) -> tuple[Symbol, int]:
        """The same, of a layer that learns a number or two for each neuron."""
        assert group.step
        place = group.step.offset + parameter * group.count + index
        return Symbol(f"{letter}[{self._name(group, index)}]", self.trace.before.weights[0, place]), place

    def _given(self, group: Group, index: int) -> list[Symbol]:
        """What reaches a neuron by links that have no weight."""
        ways = zip(group.sources, group.passes, strict=True)
        return [self._output(source, passes[index]) for source, passes in ways if passes[index] != NONE]

    def _spread(self, group: Group) -> tuple[Symbol, Symbol]:
        given = self.outputs(group.sources[0]).astype(float)
        return Symbol("μ", given.mean()), Symbol("σ", (given.var() + EPSILON) ** 0.5)

    def _normalised(self, group: Group, index: int) -> Symbol:
        mean, deviation = self._spread(group)
        value = (self.outputs(group.sources[0])[index] - mean.value) / deviation.value
        return Symbol(f"n[{self._name(group, index)}]", value)

    def _inputs(self, chosen: int) -> Explanation:
        probe, group, lines = self.probe, self.probe.groups[INPUT], []
        encoder, first = probe.encoder, chosen if group.count > MOST_TERMS else 0
        encodings = {column.name: column for column in encoder.encodings}
        for place in range(first, min(group.count, first + MOST_TERMS)):
            x, name, column = self._output(group, place), encoder.names[place], encodings[encoder.owners[place]]
            cell = probe.project.data.frame[column.name].iloc[self.trace.rows[self.place]]
            line = Line(x, note=name * (name != x.name))
            if name != column.name or pd.isna(cell) or not isinstance(column, Number) or column.field != "number":
                written = "empty" if pd.isna(cell) else number(cell, 6) if isinstance(cell, float) else str(cell)
                line = Line(x, note=f"{name} (the cell is {shorten(written, 40, placeholder='…')})")
            elif column.scaled:
                straight = np.isclose((cell - column.centre) / column.spread, x.value, atol=1e-5)
                parts = Symbol("cell", cell), Symbol("middle", column.centre), Symbol("spread", column.spread)
                template = "({} − {}) / {}" if straight else "clipped(({} − {}) / {})"
                line = Line(x, template, parts, digits_apart(cell, column.centre), line.note)
            lines.append(line)
        scaled = "Each number is first scaled (standardised). To skip that, turn scaling off in Input."
        return Explanation("The row goes in", scaled if probe.project.design.scaled else "Nothing is scaled.", lines)

    def _forward(self, group: Group, index: int) -> tuple[str, list[Line]]:
        operation, result, given = group.operation, self._output(group, index), self._given(group, index)
        sentence, (function, places) = self.probe.project.network[group.id].layer.help, group.activation(index)
        if not group.step:
            return sentence, [Line(result)]
        z = result if function == "linear" else self._sum(group, index)
        if len(feeders := group.feeders(index)):
            sentence = "It multiplies each input by a weight w, and adds its bias b."
            sentence += " Its activation function then bends that sum, z." * (function != "linear")
            products = [(self._weight(group, index, n)[0], self._output(group.sources[0], n)) for n in feeders]
            lines = summed(z, [*products, (self._weight(group, index, BIAS)[0],)], "Σ w·x + b")
        elif isinstance(operation, Standardise):
            (mean, deviation), normalised = self._spread(group), self._normalised(group, index)
            scale, shift = self._own(group, index, "γ")[0], self._own(group, index, "β", 1)[0]
            lines = [
                Line(mean, note="the mean of all the layer’s inputs"),
                Line(deviation, note="their standard deviation"),
                Line(normalised, "({} − {}) / {}", (*given, mean, deviation)),
                Line(z, "{} × {} + {}", (scale, normalised, shift)),
            ]
        elif isinstance(operation, Jitter):
            lines = [Line(z, "{} + {}", (*given, Symbol("noise", z.value - given[0].value)))]
        elif isinstance(operation, Drop | Scale | Multiply):
            lines = summed(z, [(*self._factors(group, index, 0), given[0])])
        else:
            lines = summed(z, [(each,) for each in given]) if function == "linear" else []
        if function == "softmax":
            sums = [self._sum(group, other) for other in range(places.start, places.stop)]
            top = max(0, max(each.value for each in sums) - 30)  # which changes nothing, and keeps exp in bounds
            power = f"exp({{}} − {top:.0f})" if top >= 1 else "exp({})"
            powers = [Symbol(power.format(each.name), np.exp(float(each.value) - round(top))) for each in sums]
            total = Symbol("S", sum(each.value for each in powers))
            lines += [
                *summed(total, [(each,) for each in powers], "Σ exp(z)"),
                Line(result, power + " / {}", (z, total)),
            ]
        elif function != "linear":
            name, formula, *_ = FUNCTIONS[function]
            lines.append(Line(result, name + "({})", (z,), note=f"\nwhere {name}(z) = {formula}"))
        return sentence, lines

    def _factors(self, group: Group, index: int, place: int) -> Product:
        """What a layer without a matrix multiplies the value from one of its sources by."""
        operation, source = group.operation, group.sources[place]
        if isinstance(operation, Scale):
            return Symbol("pace", operation.pace), self._own(group, index, "s")[0]
        if isinstance(operation, Multiply):
            return tuple(each for other, each in enumerate(self._given(group, index)) if other != place)
        if isinstance(operation, Drop):  # where the value was 0, the gradients still show whether it was silenced
            back = self.trace.gradients.get(source.value.index)
            kept = self.outputs(group)[index] or (back is not None and back[index, self.place])
            return (Symbol(f"mask[{self._name(group, index)}]", bool(kept) / (1 - operation.share)),)
        return () if (function := group.activation()[0]) == "linear" else (self._slope(group, index, function),)

    def _slope(self, group: Group, index: int, function: str) -> Symbol:
        z = self._sum(group, index)
        return Symbol(f"{FUNCTIONS[function].name}′({z.name})", curve(function, np.array([z.value]))[1][0])

    @property
    def _losses(self) -> list[tuple[Loss, slice]]:
        loss = self.trace.objective.loss
        return list(loss.parts) if isinstance(loss, MeanOfLosses) else [(loss, slice(0, len(self.wanted)))]

    def _loss(self) -> Explanation:
        trace, group, lines, parts = self.trace, self.probe.groups[OUTPUT], list[Line](), list[Product]()
        whole = Symbol("L", trace.losses()[self.place])
        for loss, own in self._losses:
            value = loss.per_row(self.outputs(group)[own, None], self.wanted[own, None])[0]
            part = whole if len(self._losses) == 1 else Symbol(f"L[{len(parts) + 1}]", value)
            pairs = [(self._output(group, index), self._target(index)) for index in range(own.start, own.stop)]
            if isinstance(loss, CrossEntropy):
                output, target = max(pairs, key=lambda pair: pair[1].value)
                lines.append(
                    Line(part, "−ln({})" if target.value else "−ln(1 − {})", (output,), digits_apart(output.value, 1))
                )
            else:
                written = LOSSES[type(loss)]
                lines += summed(part, pairs, "Σ", len(pairs) if written.averaged else 1, written.term)
            parts.append((part,))
        lines += summed(whole, parts, "Σ L", len(parts)) if parts[1:] else []
        task, truth = self.probe.dataset.preprocessing.task, self.probe.dataset.truth[trace.rows[self.place]]
        scaled = ", with numbers scaled" * (self.probe.project.design.scaled and not task.class_names)
        sentence = (
            f"The right answer is {task.stated(truth)}, which the network should give as y{scaled}. The loss L "
            f"({trace.objective.loss.name}) says how far its output ŷ is from that."
        )
        return Explanation("How wrong was it?", sentence, lines + self._mean_loss("", False))

    def _mean_loss(self, when: str, after: bool) -> list[Line]:
        losses = self.trace.losses(after)
        if len(losses) == 1:
            return [Line(Symbol(f"L{when}", losses[0]))] * bool(when)
        each = [(Symbol(f"L{{{row}}}", loss),) for row, loss in zip(self._row_numbers, losses, strict=True)]
        return summed(Symbol(f"mean L{when}", losses.mean()), each, "Σ L", len(each), inline=len(each))

    @property
    def _row_numbers(self) -> list[int]:
        return [int(self.probe.project.data.row_numbers(row)) for row in self.trace.rows]

    def _result(self) -> Explanation:
        lines = [self._mean_loss(f" {when}", when == "after")[-1] for when in ("before", "after")]
        before, after = (line.result for line in lines)
        digits, change = digits_apart(before.value, after.value), after.value - before.value
        lines = [line._replace(digits=digits) if not line.terms else line for line in lines]
        lines.append(Line(Symbol("change", change), "{} − {}", (after, before), digits))
        rows = "this row" if len(self.trace.rows) == 1 else "these rows"
        outcome = (
            f"The loss on {rows} has fallen. Training is this step, over and over."
            if change < 0
            else f"The loss on {rows} has risen: the step overshot, or momentum or regularisation pulled another way."
            if change > 0
            else f"The loss on {rows} is the same: there was no error, or the step was too small to change the answer."
        )
        return Explanation("The loss before and after", f"The network now shows its new weights. {outcome}", lines)

    def _backward(self, group: Group, index: int) -> tuple[str, list[Line]]:
        assert group.step
        delta, output, (function, places) = (
            self._delta(group, index),
            self._output(group, index),
            group.activation(index),
        )
        bends = bool(group.step.parameters) and function != "linear"
        pulls = self.trace.gradients.get(group.value.index)
        pull = Symbol(f"∂L/∂{output.name}", pulls[index, self.place]) if bends and pulls is not None else delta
        sentence = f"Its δ (delta, or blame) is how fast the loss grows with its {'sum z' if bends else 'output'}."
        if group.id == OUTPUT:
            loss, own = next(each for each in self._losses if index < each[1].stop)
            written, share = LOSSES[type(loss)], len(self._losses)
            share *= own.stop - own.start if written.averaged else 1
            lines = summed(pull, [(output, self._target(index))], over=share, term=written.slope)
            if isinstance(loss, PerceptronRule):
                sentence += " A sign has no slope, so the perceptron rule uses the error itself."
            elif isinstance(loss, CrossEntropy):
                sentence += f" The slopes of cross-entropy and of the {function} cancel, leaving only the error."
        else:
            sentence += " It gathers the δ of each neuron that it feeds, by the chain rule."
            lines = summed(pull, list(self._onward(group, index)), "Σ w·δ")
        if pull is not delta and pulls is not None and function == "softmax":
            mean = Symbol("Σ ŷ·∂L/∂ŷ", self.outputs(group)[places] @ pulls[places, self.place])
            lines.append(Line(delta, "{} × ({} − {})", (output, pull, mean)))
        elif pull is not delta:
            slope, written_as = self._slope(group, index, function), FUNCTIONS[function]
            by_output = written_as.by_output
            lines.append(Line(slope, by_output, (output,)) if by_output else Line(slope, note=written_as.slope))
            lines.append(Line(delta, "{} × {}", (pull, slope)))
            sentence += " A sign has no slope, so this neuron never learns." * (function == "sign")
        return sentence, lines

    def _onward(self, group: Group, index: int) -> Iterator[Product]:
        """For each neuron that this one feeds: the slope of the way there, and the δ at its far end."""
        for later in (each for each in self.probe.groups.values() if self.deltas(each) is not None):
            for place in (place for place, source in enumerate(later.sources) if source is group):
                for to in range(later.count):
                    if isinstance(later.operation, Standardise):
                        own, other = (self._normalised(later, each).value for each in (index, to))
                        slope = ((to == index) - (1 + own * other) / later.count) / self._spread(later)[1].value
                        name = f"∂n[{self._name(later, to)}]/∂{self._name(group, index)}"
                        yield Symbol(name, slope), self._own(later, to, "γ")[0], self._delta(later, to)
                    elif later.passes[place][to] == index:
                        yield *self._factors(later, to, place), self._delta(later, to)
                    elif index in later.feeders(to):
                        yield self._weight(later, to, index)[0], self._delta(later, to)

    def _update(self, group: Group, index: int) -> tuple[str, list[Line]]:
        rows = [Working(self.probe, self.trace, place) for place in range(len(self.trace.rows))]
        by_row, lines = [row._learned(group, index) for row in rows], []
        if not by_row[0]:
            return "It passes its input on, and has nothing to learn.", []
        for each in zip(*by_row, strict=True):
            (weight, place, products), count = each[0], len(each)
            if count > 1:
                numbered = zip(self._row_numbers, each, strict=True)
                products = [
                    tuple(Symbol(f"{factor.name}{{{row}}}", factor.value) for factor in product)
                    for row, own in numbered
                    for product in own.products
                ]
            value = sum(np.prod([factor.value for factor in product]) for product in products) / count
            gradient = Symbol(f"{'mean ' * (count > 1)}∂L/∂{weight.name}", value)
            own_lines = summed(gradient, products, over=count, inline=len(products))
            lines += [own_lines[0]._replace(begins=True), *descent(self.trace, weight, place, gradient)]
        sentence = about_descent(self.trace)
        if (more := len(group.feeders(index)) + 1 - _MOST_UPDATES) > 0:
            sentence += f" Its {more:,} other weights change in the same way."
        return sentence, lines

    def _learned(self, group: Group, index: int) -> list[Learned]:
        delta = self._delta(group, index)
        if isinstance(group.operation, Scale):
            product = delta, Symbol("pace", group.operation.pace), *self._given(group, index)
            return [Learned(*self._own(group, index, "s"), [product])]
        if isinstance(group.operation, Standardise):
            scale = Learned(*self._own(group, index, "γ"), [(delta, self._normalised(group, index))])
            return [scale, Learned(*self._own(group, index, "β", 1), [(delta,)])]
        if not len(feeders := group.feeders(index)[: _MOST_UPDATES - 1]):
            return []
        bias, place = self._weight(group, index, BIAS)
        sharing = [n for n in range(group.count) if group.passes[0][n] == NONE]  # an embedding's columns share biases
        sharing = [n for n in sharing if group.place(Weight(Neuron(group.id, n), BIAS)) == place]
        return [
            *(Learned(*self._weight(group, index, n), [(delta, self._output(group.sources[0], n))]) for n in feeders),
            Learned(bias, place, [(self._delta(group, n),) for n in sharing]),
        ]
