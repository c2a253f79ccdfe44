"""A trained model whose weights a design starts from, in the place of random ones."""

from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct, structs

from annstudio.data.encoder import Encoder
from annstudio.data.encodings.number import Number
from annstudio.data.table_encoder import TableEncoder
from annstudio.model.model import Model, ModelRecord


class Start(Struct, frozen=True, dict=True, eq=False):
    name: str
    record: ModelRecord
    weights: bytes  # (members, size), little-endian float32
    data: str = ""  # for a run, the fingerprint of its data...
    left_out: tuple[bytes, ...] = ()  # ...and the rows of that which each member never learned from

    @classmethod
    def of(cls, name: str, model: Model, data: str = "", left_out: tuple[bytes, ...] = ()) -> "Start":
        return cls(name, model.record, model.weights.astype("<f4").tobytes(), data, left_out)

    @cached_property
    def model(self) -> Model:
        """Raises ValueError if, as read from a file, it could not have been trained."""
        weights = np.frombuffer(self.weights, "<f4").astype(np.float32)
        return Model.of(self.record, weights.reshape(self.record.settings.members, -1))

    def scaling(self, encoder: Encoder) -> Encoder:
        """A newly fitted encoder with this model's scales and ramps, by which its weights were learned."""
        if not isinstance(encoder, TableEncoder):
            return encoder
        known = {column.name: column for column in self.model.encoder.encodings}

        def scaled(new: Any) -> Any:
            old: Any = known.get(new.name)
            alike = isinstance(old, Number) and type(old) is type(new)
            return structs.replace(new, centre=old.centre, spread=old.spread, knots=old.knots) if alike else new

        columns, made = (tuple(map(scaled, own)) for own in (encoder.columns, encoder.made_inputs))
        return structs.replace(encoder, columns=columns, made_inputs=made)

    def __post_init__(self) -> None:
        _ = self.model

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Start) and (self.weights, self.data) == (other.weights, other.data)

    def __hash__(self) -> int:
        return hash(self.weights)
