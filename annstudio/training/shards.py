"""A training's members in fixed groups, which threads or other processes take through each turn."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from annstudio.engine.cores import together, workers
from annstudio.engine.processes import Lost, pool
from annstudio.engine.site import run
from annstudio.training.learner import Learner, Objective
from annstudio.training.pace import Pace, threads_for
from annstudio.training.settings import Settings
from annstudio.training.state import State


class Turn(NamedTuple):
    """The arrays are (steps, members, ...), apart from the rates."""

    first_step: int
    rates: np.ndarray
    rows: np.ndarray
    wanted: np.ndarray
    outputs: np.ndarray  # to be filled in

    def of(self, members: slice) -> "Turn":
        return Turn(self.first_step, self.rates, *(array[:, members] for array in self[2:]))


class Shards:
    def __init__(self, objective: Objective, settings: Settings, state: State, pace: Pace) -> None:
        self.objective, self.pace, self._settings, self._state = objective, pace, settings, state
        self.travels = pace.worth_processes
        self.gradients = np.zeros_like(state.weights[0])  # the first member's, in its latest step
        ends = (-(-shard * settings.members // pace.member_shards) for shard in range(pace.member_shards + 1))
        self.groups = [slice(*pair) for pair in pairwise(ends)]
        self._learners: dict[int, Learner] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets the inputs once, and the targets with each turn."""
        objective = replace(self.objective, targets=self.objective.targets[:0], scored=None)
        return _copy, (objective, self._settings, self._state, self.pace)

    def state(self, members: slice) -> list[np.ndarray]:
        state = self._state
        return [array[members] for array in (state.weights, state.velocity, state.squares, state.average)]

    def results(self, members: slice, turn: Turn) -> list[np.ndarray]:
        """All that a turn changes."""
        return [turn.outputs, *self.state(members), *[self.gradients] * (members.start == 0)]

    def learn(self, members: slice, turn: Turn) -> None:
        if members.start not in self._learners:
            cut = members, self.pace.batch, self.pace.row_shards
            self._learners[members.start] = Learner(self.objective, self._settings, self._state, *cut)
        self._learners[members.start].learn(*turn)
        if members.start == 0:
            self.gradients[...] = self._learners[0].gradients[0]

    def learned(self, members: slice, turn: Turn, state: list[np.ndarray]) -> list[np.ndarray]:
        """What a copy in another process does."""
        _fill(self.state(members), state)
        self.learn(members, turn)
        return self.results(members, turn)


def learn_together(trainings: Sequence[Shards], turns: Sequence[Turn]) -> None:
    """Takes each training through its turn."""
    pairs = list(zip(trainings, turns, strict=True))
    jobs = [(own, members, turn.of(members)) for own, turn in pairs for members in own.groups]
    wanted = (min(len(jobs), workers()) - 1) * all(own.travels for own in trainings)
    size = sum(own.objective.inputs.nbytes for own in trainings)
    seconds = sum(len(turn.rates) * own.pace.seconds_per_step for own, turn in pairs)
    with pool.borrowed(wanted, trainings, size, seconds) as processes:
        here, *shares = (jobs[first :: 1 + len(processes)] for first in range(1 + len(processes)))
        for process, share in zip(processes, shares, strict=True):
            process.ask(Shards.learned, [(own, members, turn, own.state(members)) for own, members, turn in share])
        threads = 1 if processes else threads_for([own.pace for own in trainings])
        together([partial(run, iter([partial(Shards.learn, *job) for job in here]))] * min(threads, len(here)))
        for process, share in zip(processes, shares, strict=True):
            try:
                for (own, members, turn), results in zip(share, process.answers(), strict=True):
                    _fill(own.results(members, turn), results)
            except Lost:
                for own, members, turn in share:
                    own.travels = False
                    own.learn(members, turn)


def _copy(objective: Objective, settings: Settings, state: State, pace: Pace) -> Shards:
    return Shards(objective, settings, state.copy(), pace)  # which is aligned again


def _fill(arrays: list[np.ndarray], values: list[np.ndarray]) -> None:
    for array, own in zip(arrays, values, strict=True):
        array[...] = own
