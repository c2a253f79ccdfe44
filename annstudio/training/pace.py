"""How a run's work is cut up, from a rough model of what its steps cost.

It depends on the network and the settings and never on a timer, so that one seed gives one result.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from annstudio.engine.graph import Graph
from annstudio.training.settings import Settings

# Seconds on one core of a recent desktop.
_PER_OPERATION = 3e-6
_PER_REPEAT = 6e-6
_PER_PRODUCT = 4e-11  # forward and backward
_PER_VALUE = 5e-10
_PER_WEIGHT = 1.5e-9
_PER_EPOCH = 2e-4
_PER_WEIGHT_SENT = 3e-8  # to another process and back, with its moments

MOST_SHARDS = 8
_TURN = 0.02
_MOST_TURNS = 4  # a turn is longer where its shards can go side by side
_WORTH_A_SHARD = 2e-4  # of a step's seconds, beside which a shard's own calls cost little
_WORTH_A_THREAD = 1e-3  # a step's seconds
_WORTH_SENDING = 5  # times the seconds that it takes
_WORTH_TWO_WAITS = 6e-4  # the seconds of a step's products, if the threads must meet twice in it
_WORTH_SHARING_A_REPEAT = 1e-4  # two threads would only take turns at smaller calls
_ROWS_IN_A_SHARD = 16  # batch norm needs at least so many
_POINTS = 40  # the fewest that the curves of a long run should have


@dataclass(frozen=True)
class Pace:
    batch: int
    steps_per_turn: int
    rows_per_point: int
    validation_rows: int  # the most that each member is checked on at each point of the curves
    worth_processes: bool
    member_shards: int
    row_shards: int  # within each of those: each takes a share of a batch, and then of the weights
    seconds_per_step: float  # on one core
    worth_threads: float  # 1 where two begin to pay
    seconds_per_epoch: float

    @classmethod
    def of(cls, graph: Graph, settings: Settings, rows: int) -> "Pace":
        """`rows` is how many each member trains on."""
        batch, members = settings.batch(rows), settings.members
        steps = -(-rows // batch)
        products = members * batch * graph.products * _PER_PRODUCT
        step = products + members * (batch * graph.row_size * _PER_VALUE + graph.size * _PER_WEIGHT)
        step += len(graph.steps) * _PER_OPERATION + graph.repeats * _PER_REPEAT
        waits = graph.repeats * _WORTH_SHARING_A_REPEAT
        points = max(1, min(-(-_POINTS // (settings.epochs or _POINTS)), int(steps * step / 0.5), steps))
        rows_per_point = -(-steps // points) * batch
        calls = _WORTH_A_SHARD + graph.repeats * _PER_REPEAT
        member_shards = min(members, 2 ** sum(step > calls * 2**power for power in (1, 2, 3)))
        steps_per_turn = max(1, int(_TURN * min(member_shards, _MOST_TURNS) / step))
        row_shards = min(_shards(products / members / (_WORTH_TWO_WAITS + waits)), max(1, batch // _ROWS_IN_A_SHARD))
        row_shards = min(row_shards, max(1, MOST_SHARDS // members))
        shared = 0.65 if member_shards * row_shards > 1 else 1
        return cls(
            batch,
            steps_per_turn,
            rows_per_point,
            max(1000, rows_per_point // 8),
            min(steps, steps_per_turn) * step > _WORTH_SENDING * members * graph.size * _PER_WEIGHT_SENT,
            member_shards,
            row_shards,
            step,
            step / (_WORTH_A_THREAD + waits),
            steps * step * shared + _PER_EPOCH,
        )


def threads_for(paces: Sequence[Pace]) -> int:
    """For the member shards of trainings that go side by side."""
    return _shards(sum(pace.worth_threads for pace in paces))


def _shards(worth: float) -> int:
    """`worth` is 1 where two threads begin to pay. Each doubling needs four times the work: more threads must wait
    longer for Python's lock, and so need larger calls.
    """
    return min(MOST_SHARDS, 2 ** sum(worth > 4**power for power in range(3)))
