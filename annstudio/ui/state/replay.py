"""Moments of a run, kept so that it can be rewound. They are only ever read from it, and are not saved."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from annstudio.training.training import Snapshot

MOST_MOMENTS, RUN_BYTES, ALL_BYTES = 240, 32 * 2**20, 96 * 2**20


class Replay:
    """When it is full it drops every other moment, and takes them half as often. One thread adds, and any may read."""

    def __init__(self, moments: Iterable[Snapshot] = ()) -> None:
        self.moments = list(moments)
        self._gap = 0.0  # in epochs

    @property
    def bytes(self) -> int:
        return sum(2 * moment.weights.nbytes for moment in self.moments)

    def offer(self, epoch: float, snapshot: Callable[[], Snapshot]) -> None:
        if not self.moments or epoch > self.moments[-1].epoch + self._gap:
            self.add(snapshot())

    def add(self, latest: Snapshot) -> None:
        moments = [moment for moment in self.moments if moment.epoch < latest.epoch]
        if len(moments) >= min(MOST_MOMENTS, RUN_BYTES // (2 * latest.weights.nbytes)):
            moments = moments[::2] if len(moments) > 1 else []
            self._gap = 0.9 * latest.epoch / max(len(moments), 1)
        self.moments = [*moments, latest]

    def nearest(self, epoch: float) -> Snapshot:
        return min(self.moments, key=lambda moment: abs(moment.epoch - epoch))


def trimmed(replays: dict[str, Replay]) -> dict[str, Replay]:
    """The latest ones that fit in memory together, and always the last."""
    kept, used = list[tuple[str, Replay]](), 0
    for id, replay in reversed(replays.items()):
        if (used := used + replay.bytes) > ALL_BYTES and kept:
            break
        kept.append((id, replay))
    return dict(reversed(kept))
