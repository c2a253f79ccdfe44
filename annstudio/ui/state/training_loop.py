"""What a training run does on the worker, between one decision of the trainer and the next."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Literal

from annstudio.progress import Progress
from annstudio.ui.state.replay import Replay

if TYPE_CHECKING:
    from annstudio.training.training import Snapshot
    from annstudio.workflow import Experiment

Speed = Literal["slow", "watch", "full"]

_WATCH_SECONDS = 4


def least_seconds(speed: Speed, epochs: int | None) -> float:
    """How long each epoch is made to last."""
    return {"slow": 0.25, "watch": min(_WATCH_SECONDS / (epochs or 300), 0.1), "full": 0.0}[speed]


def stretch(
    experiment: Experiment,
    replay: Replay,
    until: int | None,
    speed: Speed,
    frame_rate: Callable[[], float],
    halt: threading.Event,
    progress: Progress,
) -> Iterator[Snapshot]:
    """Trains up to the epoch `until`, if there is one, or until it is told to `halt`."""
    start = shown = time.monotonic()
    first, least = experiment.training.epoch, least_seconds(speed, experiment.training.settings.epochs)
    for epoch in experiment:
        replay.offer(epoch, experiment.snapshot)
        if (until and epoch >= until) or halt.is_set():
            break
        if (now := time.monotonic()) - shown >= (frame := 1 / frame_rate()):
            shown = max(shown + frame, now - frame)
            yield experiment.snapshot()
        if (early := start + (epoch - first) * least - now) > 0 and halt.wait(early):
            break
    yield experiment.snapshot()
