"""A made-up table, whose network is small enough to read neuron by neuron."""

import numpy as np
from msgspec.structs import replace

from annstudio.data.encoder import Encoder
from annstudio.data.split import FEWEST_ROWS
from annstudio.network.layers import Input
from annstudio.network.network import INPUT
from annstudio.network.templates import plain
from annstudio.project.project import Design, Project
from annstudio.project.sources.source import Source
from annstudio.project.sources.table import TableSource
from annstudio.training.settings import Settings


class ToySource(TableSource):
    kind = "toy"

    @classmethod
    def suits(cls, project: Project) -> bool:
        return project.toy is not None

    def recommended(self) -> Design:
        if len(self.project.data.frame) < FEWEST_ROWS:  # a logic gate: every row is needed, and there are no others
            network, settings = plain([8], "tanh"), Settings(400, 0.03, holdout=0)
            network = network.with_layer(INPUT, Input(scaled=False))
        else:
            network, settings = plain([8, 8, 8], "tanh"), Settings(500, 0.01, weight_decay=0.01, holdout=0.3)
        return replace(self.project.design, network=network, settings=settings)

    # Its columns are meant to be as they are.
    examined, cautions, decisions = Source.examined, Source.cautions, Source.decisions

    def encoder(self, rows: np.ndarray) -> Encoder:
        """Its plane is known beforehand, so the same weights draw the same map whichever points are left out."""
        return super().encoder(self.labelled())
