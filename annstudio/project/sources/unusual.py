"""Rows or pictures with nothing to predict, among which the unusual ones are to be found."""

from itertools import groupby
from math import prod
from typing import NamedTuple, cast

import numpy as np
from msgspec.structs import replace

from annstudio.data.columns import Column
from annstudio.data.encoder import Encoder
from annstudio.data.encodings import ENCODINGS
from annstudio.data.encodings.number import Number
from annstudio.data.pictures import FILE, LABEL, Pictures
from annstudio.data.shaping.made import terms_of
from annstudio.data.table_encoder import TableEncoder, budget_for
from annstudio.engine.terms import evaluate
from annstudio.errors import StudioError
from annstudio.facts import Fact, fact
from annstudio.network.layers import Dense, Flatten, Noise, Pooling, Pretrained
from annstudio.network.network import INPUT, Network
from annstudio.project.memory import remembered
from annstudio.project.project import Design, Project
from annstudio.project.sources.pictures import PictureSource
from annstudio.project.sources.source import Examples
from annstudio.project.sources.table import FREE_TEXT, TableSource
from annstudio.project.transfer import transfers
from annstudio.tasks.rarity import Rarity
from annstudio.tasks.task import Setting
from annstudio.tasks.unusual import UNLEARNED, Stretch, Unusual, Watched, usual
from annstudio.training.settings import Settings

_OF_A_LABEL = 5.0  # an input of 0 or 1 varies about this much less than a scaled number does
_FEWEST_STEPS, _MOST_VALUES = 300, 1e9  # that are rebuilt in a whole run: about a quarter of a minute
_SIDE = 28  # pixels that are enough to tell what a picture is of


class _Fitted(NamedTuple):
    encoder: Encoder
    task: Unusual
    rarest: np.ndarray  # rows


class UnusualRows(TableSource):
    kind = "unusual rows"
    too_few = "rows are there to compare"

    @classmethod
    def suits(cls, project: Project) -> bool:
        return project.design.unusual and not isinstance(project.data, Pictures)

    def recommended(self) -> Design:
        """A denoising autoencoder. Many inputs average their noise away, so they are given more."""
        design, rows = self.project.design, len(self.project.data.frame)
        network = Network.chain(Noise(0.8 if len(design.inputs) < 100 else 1.5), Dense(32, "elu"))
        table, most = self.project.data, budget_for(design.inputs, 0).labels
        inputs = sum(min(table.levels(c.name), most) if ENCODINGS[c.kind].discrete else 1 for c in design.inputs)
        members = 8 if rows < 20_000 and inputs < 200 else 4
        return replace(design, network=network, settings=_settings(rows, inputs, members, 0.01, 900))

    def examined(self) -> Design:
        def decided(column: Column) -> Column:
            is_text = column.role == "input" and ENCODINGS[column.kind].field == "text"
            return Column(column.name, column.kind, "ignored", FREE_TEXT) if is_text else column

        return replace(self.project.design, columns=tuple(map(decided, self.project.columns)))

    def cautions(self) -> list[Fact]:
        return [*self._left_out(), *_unranked(self.project.settings, self.noun)]

    def decisions(self) -> list[Fact]:
        return []

    def labelled(self) -> np.ndarray:
        if not self.project.design.inputs or self._texts:
            raise StudioError(
                "To find unusual rows, make at least one column of numbers, dates or categories an input."
            )
        return super().labelled()

    def examples(self) -> Examples:
        return _sparing(self.project.settings, super().examples(), self._fitted.rarest)

    def groups(self) -> np.ndarray:
        """Equal rows are not kept together: a row is ordinary just because there are others like it."""
        by_group = self.project.design.splitting.by == "group"
        return super().groups() if by_group else np.arange(len(self.project.data.frame))

    def task(self, setting: Setting) -> Unusual:
        return self._fitted.task

    def encoder(self, rows: np.ndarray) -> Encoder:
        """Of all the rows, which have no answers to leak."""
        return self._fitted.encoder

    @property
    def _fitted(self) -> _Fitted:
        design = self.project.design
        return remembered(self.project.data, (design.columns, design.splitting, design.network[INPUT].layer), self._fit)

    def _fit(self) -> _Fitted:
        rows = self.labelled()
        encoder = cast(TableEncoder, super().encoder(rows))
        cells, owners, cell, watched = encoder.cells(self.values()), set(encoder.owners), terms_of(encoder.made), []
        for column in (column for column in encoder.encodings if column.name in owners):
            [own] = evaluate([cell(column.name)], cells)
            if isinstance(column, Number):
                watched.append(Watched(column.name, False, Rarity.of_amounts(own, column.spread, column.held)))
            else:
                watched.append(Watched(column.name, True, Rarity.of_labels(own, len(column.choices))))
        task = Unusual((), "row", tuple(encoder.names), _stretches(encoder), tuple(watched), encoder.made)
        rarity = sum((evaluate([own], cells)[0] for own in task.rarities.values()), np.zeros(len(rows)))
        return _Fitted(encoder, replace(task, usual_rarity=usual(rarity)), _rarest(rows, rarity))


class UnusualPictures(PictureSource):
    """Their classes and a test folder mean nothing here."""

    kind = "unusual pictures"

    @classmethod
    def suits(cls, project: Project) -> bool:
        return project.design.unusual and isinstance(project.data, Pictures)

    def recommended(self) -> Design:
        """Filters would rebuild an odd picture patch by patch, and unbounded neurons would make a mess of it."""
        design, format = self.examined(), self.pictures.format
        shrink = min(8, min(format.width, format.height) // _SIDE)
        first = [*[Pooling("average", shrink)] * (shrink > 1), Flatten()]
        network = Network.chain(
            *[Pretrained()] if transfers(design, self.pictures) else first, Noise(0.7), Dense(48, "tanh")
        )
        inputs = format.width * format.height * format.channels
        rate = 0.003 if inputs < 1000 else 0.001
        return replace(design, network=network, settings=_settings(len(self.pictures.present), inputs, 4, rate, 500))

    def examined(self) -> Design:
        return replace(self.project.design, columns=(Column(FILE, "category"), Column(LABEL, "category", "ignored")))

    def cautions(self) -> list[Fact]:
        return _unranked(self.project.settings, self.noun)

    def labelled(self) -> np.ndarray:
        if not len(self.pictures.present):
            raise StudioError("To find unusual pictures, add some pictures.")
        return self.pictures.present

    def examples(self) -> Examples:
        rows, pictures = self.labelled(), self.pictures
        rarest = remembered(pictures, (), lambda: _rarest(rows, _distances(pictures.pixels, rows)))
        return _sparing(self.project.settings, Examples(rows, rows[:0], fact("tested.unseen", noun=self.noun)), rarest)

    def scored_values(self) -> None:
        return None

    def task(self, setting: Setting) -> Unusual:
        size = prod(self.encoder(setting.learned).shape)
        return Unusual((), "picture", (), (Stretch("", size, 1 / size),))


def _settings(count: int, inputs: int, members: int, rate: float, steps: float) -> Settings:
    """Every example is left out by one member, which then ranks it."""
    batch, steps = 64 if count < 20_000 else 256, steps * max(1, count / 5000) ** 0.5
    steps = min(steps, max(_FEWEST_STEPS, _MOST_VALUES / (members * batch * max(1, inputs))))
    return Settings(
        int(np.clip(float(f"{steps * batch / max(1, 0.75 * count):.1g}"), 1, 300)),
        rate,
        batch_size=batch,
        schedule="cosine",
        weight_decay=0.1,
        early_stopping=False,  # those that are left out have no noise and include the odd ones, so they are no guide
        members=members,
        holdout=1 / members,
    )


def _stretches(encoder: TableEncoder) -> tuple[Stretch, ...]:
    """A flag for a gap counts as a label."""
    weights = np.ones(len(encoder.names))
    weights[[place for place, each in enumerate(encoder.plain) if each.tier == 1]] = _OF_A_LABEL
    weights[encoder.layout.dense :] = _OF_A_LABEL
    alike = groupby(zip(encoder.owners, weights.tolist(), strict=True))
    return tuple(Stretch(column, len([*inputs]), weight) for (column, weight), inputs in alike)


def _distances(pixels: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """From the average picture, on a coarse grid. A pixel that seldom varies counts for more."""
    step = -(-max(pixels.shape[1::2]) // _SIDE) * (1 + (len(rows) > 20_000))
    levels = pixels[:, ::step, :, ::step][rows].reshape(len(rows), -1).astype(np.float32)
    levels -= levels.mean(0)
    variances = np.square(levels, out=levels).mean(0)
    return levels @ (1 / (variances + 0.3 * variances.mean() + 1))


def _rarest(rows: np.ndarray, rarity: np.ndarray) -> np.ndarray:
    """Rows that are equally rare are all learned from, unless all of them can be left out."""
    return rows[rarity > np.quantile(rarity, 1 - UNLEARNED, method="higher")]


def _sparing(settings: Settings, examples: Examples, rarest: np.ndarray) -> Examples:
    """If nothing is left out, only those that are learned from are ranked."""
    return examples._replace(unlearned=rarest) if settings.holdout else examples


def _unranked(settings: Settings, noun: Fact) -> list[Fact]:
    share = settings.members * settings.holdout
    return [fact("caution.unranked", share=share, noun=noun)] * (0 < share < 0.999)
