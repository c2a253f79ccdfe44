"""Finds rows that are copies but for a little noise.

Such rows lie in tight clumps with empty space around them. Rows that are close by chance have further neighbours at
every distance, however dense the table is.
"""

from collections.abc import Sequence

import numpy as np

from annstudio.data.evidence.groups import joined
from annstudio.data.evidence.variables import Variable, hashed, sample, spread_out
from annstudio.engine.cores import computing

_FEWEST_ROWS = 30
_GLANCE_ROWS = 400
_FEW_LEVELS = 12  # noise would have made more of them, so these values must match exactly
_ENOUGH_AXES = 3
_MOST_AXES = 32
_RADII = 0.2 / 1.5 ** np.arange(10)[::-1]  # root mean square differences, in standard deviations
_RADIUS_PER_AXIS = 0.04
_KEY_AXES = 4  # a 64-bit hash, in 16-bit parts
_MOAT = 2.5  # radii, out to which a clump has no further neighbours
_COMPARISONS = 10_000_000
_MOST_COPIES = 2000
_ROUNDS = 16
_PROJECTIONS = 8


def near_copies(used: Sequence[Variable], rows: np.ndarray) -> np.ndarray:
    """For each of the rows, no two of which are equal, the first that it nearly equals."""
    if len(rows) < _FEWEST_ROWS or (points := _points(used, rows)) is None:
        return rows
    with computing():
        radius = _clump_radius(points)
        return rows[_clumps(points, radius * _MOAT**0.5)] if radius else rows


def _points(used: Sequence[Variable], rows: np.ndarray) -> np.ndarray | None:
    """(axes, rows), in which distances are those of `_RADII`. None if no column could hold noise."""
    glance = sample(rows, _GLANCE_ROWS)
    used = [each for each in used if each.column.kind != "date"]  # a copy may be stamped with another date
    if any(each.column.role == "input" and each.column.kind != "text" for each in used):  # or have another remark
        used = [each for each in used if each.column.kind != "text"]
    inputs = spread_out([each for each in used if each.column.role != "target"], 2 * _MOST_AXES)
    seen = {each: each.take(glance) for each in inputs + [each for each in used if each.column.role == "target"]}
    measured = [each for each in seen if not each.nominal and len(seen[each].levels) > _FEW_LEVELS]
    if not measured:
        return None
    chosen = rows if len(rows) < len(used[0].values) else slice(None)
    axes = measured[-_MOST_AXES:]
    points = np.empty((len(axes) + _KEY_AXES, len(rows)), np.float32)
    for axis, each in zip(points, axes, strict=False):
        size = np.nanmax(np.abs(seen[each].values))  # squaring shares of it cannot overflow
        centre, scale = (size * measure(seen[each].values / size) for measure in (np.nanmean, np.nanstd))
        if len(axes) >= _ENOUGH_AXES and each.column.role == "input":
            scale = max(scale, abs(centre) / 4)  # noise in proportion to a value swamps the spread of, say, years
        axis[:] = ((each.values[chosen] - centre) / (scale * np.sqrt(len(axes)))).clip(-50, 50)
        np.copyto(axis, 1, where=np.isnan(axis))
    # Each combination of the other values gets a place of its own, far from the rest.
    keys = np.zeros(len(rows), np.uint64)
    for each in seen:
        if each not in measured and not (len(axes) >= _ENOUGH_AXES and _could_name_batches(each, seen[each])):
            keys += hashed(each.values[chosen], each.column.name)
    points[-_KEY_AXES:] = keys.view(np.int16).reshape(-1, _KEY_AXES).T / np.float32(1 << 14)
    return points


def _could_name_batches(whole: Variable, seen: Variable) -> bool:
    """An input with exactly as many rows for each value, as when the table is there once for each."""
    plausible = whole.column.role == "input" and 1 < len(seen.levels) <= _GLANCE_ROWS / 10
    return bool(plausible and seen.sizes.var() < 3 * seen.sizes.mean() and np.ptp(whole.sizes) == 0)


def _clump_radius(points: np.ndarray) -> float:
    """The radius at which the most rows lie in clumps, or 0 if no more do than by chance."""
    count = points.shape[1]
    probes = sample(np.arange(count), int(np.clip(_COMPARISONS // count, 48, 300)))
    squares, edges = np.einsum("ij,ij->j", points, points), np.sort([*_RADII, *(_MOAT * _RADII)])
    within = np.zeros((len(probes), len(edges)), int)
    for start in range(0, len(probes), 16):
        some = probes[start : start + 16]
        for place, distances in enumerate(-2 * points[:, some].T @ points, start):
            distances += squares
            near = np.flatnonzero(distances <= edges[-1] ** 2 - squares[probes[place]])
            if len(near) < 2:
                continue
            near = near[np.argpartition(distances[near], min(len(near) - 1, _MOST_COPIES))[: _MOST_COPIES + 1]]
            exact = np.square(points[:, near] - points[:, probes[place], None]).sum(0)
            # Rows that differ only where this does not look are no sign of noise.
            within[place] = np.sort(exact[exact > 0]).searchsorted(edges**2, "right")
    inner, outer = within[:, edges.searchsorted(_RADII)], within[:, edges.searchsorted(_MOAT * _RADII)]
    # A clump of a large part of the table is a kind of row, not a row.
    clumped = np.sum((inner > 0) & (outer == inner) & (inner < min(count / 10, _MOST_COPIES / 2)), 0)
    # Even on a line, the moat is wider than what it surrounds, so chance puts more neighbours there.
    in_moat = np.sum(outer > inner, 0)
    clear = clumped > in_moat + 4 * np.sqrt(in_moat + 3)
    # Along few axes, loose clumps also come about by nature, as the replicates of an experiment do.
    clear &= _RADIUS_PER_AXIS * (len(points) - _KEY_AXES) >= _RADII
    return float(_RADII[np.argmax(clumped * clear)]) if clear.any() else 0.0


def _clumps(points: np.ndarray, reach: float) -> np.ndarray:
    """Group numbers, by locality-sensitive hashing: close rows often share a cell of a random grid."""
    rng, own = np.random.default_rng(0), np.arange(points.shape[1])
    groups, points = own, np.ascontiguousarray(points.T)
    for _ in range(_ROUNDS):
        rows = np.flatnonzero(groups == own)
        grid = (rng.normal(size=(points.shape[1], _PROJECTIONS)) / (4 * reach)).astype(np.float32)
        places = points[rows] @ grid + rng.random(_PROJECTIONS, np.float32)
        cells = np.floor(places) @ rng.integers(1 << 10, 1 << 24, _PROJECTIONS).astype(float)
        rows = rows[np.argsort(cells + places[:, 0] % 1)]
        steps = np.diff(points[rows], axis=0)
        linked = np.flatnonzero(np.einsum("ij,ij->i", steps, steps) <= reach**2)
        groups = joined(groups, rows[linked], rows[linked + 1])
        if len(linked) < len(own) / 2000:
            break
    return groups
