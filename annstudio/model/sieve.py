"""Tells pictures that a model surely never learned from (a Bloom filter of one hash).

It is so coarse that a quarter of all other pictures look learned too, so it proves of none that it was.
"""

import numpy as np

_BITS_PER_KEY = 3.5


def sieve_of(keys: np.ndarray) -> bytes:
    bits = np.zeros(8 * (1 + int(_BITS_PER_KEY * len(keys) / 8)), bool)
    bits[keys % np.uint64(len(bits))] = True
    return np.packbits(bits).tobytes()


def may_hold(sieve: bytes, keys: np.ndarray) -> np.ndarray:
    bits = np.unpackbits(np.frombuffer(sieve or b"\xff", np.uint8)).astype(bool)
    return bits[keys % np.uint64(len(bits))]
