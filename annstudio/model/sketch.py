"""Tells how much of a file was in the training table, though not whether any one row was.

Each row votes on one bit, chosen by its hash, and a bit keeps the majority of about two rows (a count sketch). So a
training row agrees with its bit three times in four, and any other row half the time. That proves nothing of one row,
but adds up over many.
"""

import numpy as np
from msgspec import Struct

from annstudio.archive import require

_ROWS_PER_BYTE, _MOST_BYTES = 16, 1 << 15
_SURE = 3.0  # standard errors


class Sketch(Struct, frozen=True):
    bits: bytes
    lead: float  # the training rows' mean agreement, from -1 to 1
    twins: float  # the share of them that equal another, as new rows then will by chance

    @classmethod
    def of(cls, hashes: np.ndarray) -> "Sketch":
        distinct, sizes = np.unique(hashes, return_counts=True)
        count = 8 * int(np.clip(len(distinct) // _ROWS_PER_BYTE, 1, _MOST_BYTES))
        sums = np.bincount(*_votes(distinct, count), count)
        lead, twins = np.abs(sums).sum() / len(distinct), sizes[sizes > 1].sum() / len(hashes)
        return cls(np.packbits(sums > 0).tobytes(), round(float(lead), 2), round(float(twins), 2))

    def share_of(self, hashes: np.ndarray) -> float:
        """About how many of these rows it was made from; 0 unless they are clearly more than chance gives."""
        bits, distinct = np.unpackbits(np.frombuffer(self.bits, np.uint8)), np.unique(hashes)
        places, votes = _votes(distinct, len(bits))
        lead = float(np.mean(votes * (2.0 * bits[places] - 1)))
        clear = self.lead and lead - self.twins * self.lead > _SURE / len(distinct) ** 0.5
        return min(1.0, lead / self.lead) if clear else 0.0

    def check(self) -> None:
        require(len(self.bits) > 0 and 0 <= self.lead <= 1 and 0 <= self.twins <= 1, "the sketch holds shares")


def _votes(hashes: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's bit, and -1 or 1."""
    return (hashes % np.uint64(count)).astype(np.intp), 2.0 * (hashes >> np.uint64(63)) - 1
