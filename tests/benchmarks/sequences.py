"""Sequence layers beside PyTorch, which must be installed: `python -m tests.benchmarks.sequences`.

First, how far outputs and gradients differ from PyTorch's with the same weights. Then one whole training step with
Adam. PyTorch's batches are ready beforehand, which ours are not, and it gets the better of one and two threads.
On a busy computer, where its two threads crawl, add the argument `one-core`: that compares only processor time.
"""

import sys
from functools import partial
from time import perf_counter, process_time

import numpy as np
import torch
from torch import nn

from annstudio.engine.cores import computing
from annstudio.engine.graph import Graph, Value
from annstudio.engine.operations import Affine
from annstudio.engine.program import Program
from annstudio.engine.sequences import Attend, ConvolveSteps, Recur
from annstudio.engine.shapes import Sequence
from annstudio.engine.site import run
from annstudio.training.learner import Learner, Objective
from annstudio.training.losses import SquaredError
from annstudio.training.pace import Pace
from annstudio.training.settings import Settings
from annstudio.training.state import State

SIZES = [  # steps, channels, units, batch
    *[(12, 1, 16, 32), (24, 1, 32, 32), (36, 2, 32, 64), (12, 4, 128, 32), (48, 4, 64, 128), (12, 8, 16, 256)],
    *[(96, 8, 64, 64), (168, 1, 16, 32), (168, 4, 32, 256), (168, 1, 128, 32), (168, 8, 128, 256)],
]
AHEAD, ROUNDS = 12, 9
MODULES = {"gru": nn.GRU, "lstm": nn.LSTM}
GATES = {"gru": [0, 1, 2], "lstm": [1, 2, 3, 0]}  # ours, in PyTorch's order


def torch_recur(operation, weights, x):
    units = operation.units
    matrix = weights.reshape(len(GATES[operation.cell]), units, -1)[GATES[operation.cell]].flatten(0, 1)
    own = {"weight_hh_l0": matrix[:, :units], "weight_ih_l0": matrix[:, units:-1], "bias_ih_l0": matrix[:, -1]}
    own["bias_hh_l0"] = torch.zeros(len(matrix))
    module = MODULES[operation.cell](x.shape[2], units, batch_first=True)
    return torch.func.functional_call(module, {name: part.contiguous() for name, part in own.items()}, x)[0]


def torch_convolve(operation, weights, x):
    matrix = weights.reshape(operation.filters, -1)
    kernels = matrix[:, :-1].reshape(operation.filters, operation.kernel, -1).mT
    padded = nn.functional.pad(x.mT, (operation.reach, 0))
    return nn.functional.conv1d(padded, kernels, matrix[:, -1], dilation=operation.dilation).mT


def torch_attend(operation, weights, x):
    roles = x.reshape(*x.shape[:2], 3, operation.heads, -1).permute(2, 0, 3, 1, 4)
    return nn.functional.scaled_dot_product_attention(*roles).transpose(1, 2).flatten(2)


def agreement():
    print("| Largest difference from PyTorch | Outputs | Gradients, as a share of the largest |\n|---|---|---|")
    rng = np.random.default_rng(0)
    for name, operation, theirs in (
        ("GRU", Recur("gru", 32, True), torch_recur),
        ("LSTM", Recur("lstm", 32, True), torch_recur),
        ("1-D convolution", ConvolveSteps(16, 3, 4), torch_convolve),
        ("Attention", Attend(2), torch_attend),
    ):
        graph = Graph(Value(0, Sequence(60, 24)))
        graph.apply(operation, graph.input)
        weights = graph.starting_weights(1, rng)
        program, gradients = Program(graph, weights, 32), np.zeros_like(weights)
        backward = program.backward(graph.output, gradients, to_input=True)
        x, dy = program.input.data, program.gradients[1].data
        x[...], dy[...] = rng.normal(size=x.shape), rng.normal(size=dy.shape)
        run(program.forward + backward)
        given = [torch.tensor(array, requires_grad=True) for array in (weights[0], x[0].transpose(2, 0, 1))]
        y = theirs(operation, *given).permute(1, 2, 0)
        slopes = torch.autograd.grad(y, given, torch.tensor(dy[0]), materialize_grads=True)
        expected = np.concatenate([slopes[0], slopes[1].permute(1, 2, 0).ravel()])
        found = np.concatenate([gradients[0], program.gradients[0].data.ravel()])
        apart = np.abs(y.detach().numpy() - program.output[0]).max()
        print(f"| {name} | {apart:.0e} | {np.abs(found - expected).max() / np.abs(expected).max():.0e} |")


class Windows:
    def __init__(self, values):
        self.values = values

    def gather(self, rows, out):
        taken = np.empty((*rows.shape, *self.values.shape[1:]), np.float32)
        return [partial(self.values.take, rows, 0, taken, "clip"), partial(np.copyto, out, taken.transpose(0, 2, 3, 1))]


def our_steps(cell, units, batch, windows, targets, lanes):
    graph = Graph(Value(0, Sequence(*windows.shape[1:])))
    graph.apply(Affine(AHEAD), graph.apply(Recur(cell, units), graph.input))
    objective, settings = Objective(graph, Windows(windows), targets, SquaredError()), Settings(batch_size=batch)
    state = State.starting(graph.starting_weights(1, np.random.default_rng(0)))
    shards = Pace.of(graph, settings, len(windows)).row_shards if lanes > 1 else 1
    learner = Learner(objective, settings, state, slice(0, 1), batch, shards)
    rows = np.arange(len(windows)).reshape(-1, 1, batch)
    wanted = objective.wanted(rows)

    def steps():
        with computing():
            learner.learn(0, np.full(len(rows), 1e-3), rows, wanted, np.empty_like(wanted))

    return steps


def torch_steps(cell, units, batch, windows, targets, threads):
    recurrent, last = MODULES[cell](windows.shape[2], units), nn.Linear(units, AHEAD)
    optimiser = torch.optim.Adam([*recurrent.parameters(), *last.parameters()], 1e-3, fused=True)
    batches = [part.transpose(0, 1).contiguous() for part in torch.tensor(windows).split(batch)]

    def steps():
        torch.set_num_threads(threads)
        for given, wanted in zip(batches, torch.tensor(targets).split(batch), strict=True):
            optimiser.zero_grad()
            nn.functional.mse_loss(last(recurrent(given)[0][-1]), wanted).backward()
            optimiser.step()

    return steps


def speed(threads):
    both = " ANN Studio, ms | PyTorch, ms | Faster by |" * (len(threads) > 1)
    print(f"| One step | Steps, channels, units, batch | Faster on one core by |{both}")
    print("|---" * 3 * len(threads) + "|")
    rng = np.random.default_rng(0)
    for cell in MODULES:
        for steps, channels, units, batch in SIZES:
            count = int(np.clip(2_000_000 // (steps * units * batch), 1, 30))
            data = (rng.standard_normal((count * batch, *own), np.float32) for own in ((steps, channels), (AHEAD,)))
            given = (cell, units, batch, *data)
            rivals = [make(*given, own) for own in threads for make in (our_steps, torch_steps)]
            times = np.empty((ROUNDS, len(rivals), 2))
            for turn, rival in np.ndindex(times.shape[:2]):  # in turns, so that a busy moment hits all alike
                started = np.array([perf_counter(), process_time()])
                rivals[rival]()
                times[turn, rival] = (np.array([perf_counter(), process_time()]) - started) * 1000 / count
            wall, cpu = times[..., 0].min(0), np.median(times[1:, 1, 1] / times[1:, 0, 1])
            ours, theirs = wall[-2], wall[1::2].min()
            best = f" {ours:.2f} | {theirs:.2f} | {theirs / ours:.2f}× |" * bool(both)
            print(f"| {cell.upper()} | {steps}, {channels}, {units}, {batch} | {cpu:.2f}× |{best}", flush=True)


if __name__ == "__main__":
    agreement()
    print()
    speed((1,) if "one-core" in sys.argv else (1, 2))
