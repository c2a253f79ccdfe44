"""The recommended design for a table. The task chooses the layers, and the table's shape the rest."""

import numpy as np
from msgspec.structs import replace

from annstudio.data.columns import Column
from annstudio.data.encodings import ENCODINGS
from annstudio.data.evidence.linearity import is_nearly_linear
from annstudio.data.evidence.spectra import spectrum
from annstudio.data.evidence.variables import labelled
from annstudio.data.table import Table
from annstudio.data.table_encoder import budget_for
from annstudio.network.layers import Decorrelate, Input, Pretrained, Words
from annstudio.network.network import INPUT, Network
from annstudio.network.templates import with_linear_path
from annstudio.project.memory import remembered
from annstudio.project.project import Design
from annstudio.tasks import task_for

_MOST_RAMPS, _RAMPS_IN_ALL = 32, 200
_MOST_PRODUCTS = 2.5e12  # going forward, over the whole run: under two minutes on two cores
_MOST_COMPONENTS = 256
_FEW_ROWS_PER_INPUT = 3
_ROWS_AT_FULL_DECAY = 300
_MOST_SOLVED = 1e9  # rows x inputs x the fewer of the two: a second for all the members


def spectrum_in(table: Table, columns: tuple[Column, ...]) -> tuple[str, ...]:
    return remembered(table, columns, lambda: spectrum(table, columns))


def recipe(table: Table, design: Design) -> Design:
    rows, most = len(table.frame), budget_for(design.inputs, 0).labels
    fields = [ENCODINGS[column.kind].field for column in design.inputs]
    labels = sum(min(table.levels(c.name), most) for c, f in zip(design.inputs, fields, strict=True) if f == "label")
    numbers = len(fields) - fields.count("label") - fields.count("text")
    ramps = min(_MOST_RAMPS, _RAMPS_IN_ALL // numbers) if numbers else 0
    network, settings = task_for(table, design.targets).recipe(table, design.targets, ramps)

    members = 8 if rows < 1500 else 6 if rows < 20_000 else 4
    outputs = sum(table.levels(c.name) for c in design.targets if ENCODINGS[c.kind].discrete)
    widths = [getattr(node.layer, "neurons", 0) for node in network.nodes]
    widths = [numbers * (1 + network.ramps) + labels, *filter(None, widths), outputs]
    rows_seen = min(max(35_000, 90 * rows**0.85), _MOST_PRODUCTS / members / max(1, np.dot(widths[1:], widths[:-1])))
    settings = replace(
        settings,
        epochs=max(2, min(300, int(float(f"{rows_seen / rows * members / (members - 1):.2g}")))),
        batch_size=64 if rows < 1000 else 128 if rows < 20_000 else 256 if rows < 200_000 else 512,
        schedule="cosine",
        averaging=True,
        members=members,
        holdout=1 / members,
    )

    if "text" in fields:  # Words is a linear model already
        network = network.prepared_by([Words(), *[Pretrained()] * design.network.is_pretrained])
    elif design.targets:
        network = _with_any_linear_path(network, table, design.columns, numbers + labels)
        if spectrum_in(table, design.columns):  # whitening makes noise as loud as the signal
            decay = float(f"{min(1, _ROWS_AT_FULL_DECAY / rows):.2g}")
            settings = replace(settings, weight_decay=max(settings.weight_decay, decay))
    return replace(design, network=network, settings=settings)


def _with_any_linear_path(network: Network, table: Table, columns: tuple[Column, ...], features: int) -> Network:
    """Where a straight line holds out to the extremes, softening them would only bend it."""
    if curve := spectrum_in(table, columns):
        components = min(_MOST_COMPONENTS, Decorrelate().components + features - len(curve))
        return with_linear_path(network.with_layer(INPUT, Input(softened=False)), Decorrelate(components))
    rows = len(labelled(table, columns))
    if features * min(rows, features) * min(rows, 50_000) > _MOST_SOLVED:
        return network
    if remembered(table, columns, lambda: is_nearly_linear(table, columns, features)):
        return with_linear_path(network.with_layer(INPUT, Input(network.ramps, softened=False)))
    return with_linear_path(network) if rows < _FEW_ROWS_PER_INPUT * features else network
