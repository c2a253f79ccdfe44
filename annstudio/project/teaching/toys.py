"""Toy problems as projects, and the edits that their controls make. Each edit returns a new project."""

from dataclasses import replace

import numpy as np
import pandas as pd
from msgspec import structs

from annstudio.data import toys
from annstudio.data.columns import Column
from annstudio.data.table import Table
from annstudio.project import edits
from annstudio.project.project import Design, Project, Toy
from annstudio.project.sources import recommended

_PLANE = ["x1", "x2"]


def toy_project(name: str, noise: float = 0.0, seed: int = 0, rows: int | None = None) -> Project:
    toy = Toy(name, noise, seed, rows)
    table = _table(toys.toy(name, noise, seed, rows), toy)
    project = Project(table, Design(tuple(_column(name, toy) for name in table.frame)), toy=toy)
    return edits.with_design(project, recommended(project))


def with_toy(project: Project, name: str) -> Project:
    """Another problem. A network, typed weights or settings of the person's own are kept, to be tried on it."""
    before = _toy(project)
    fresh = toy_project(name, before.noise, before.seed)
    usual, design = recommended(project), fresh.design
    if set(fresh.data.frame) == set(project.data.frame):
        columns = (*project.columns[:-1], design.columns[-1])
        design = structs.replace(design, columns=columns, weights=project.design.weights)
    if project.network != usual.network or design.weights:
        design = structs.replace(design, network=project.network)
    gate = toys.named(before.name).gate or toys.named(name).gate
    if project.settings != usual.settings:
        holdout = (design if gate else project).settings.holdout
        design = structs.replace(design, settings=project.settings.updated(holdout=holdout))
    positions = project.positions if design.network == project.network else {}
    moved = replace(project, data=fresh.data, toy=fresh.toy, design=design, positions=positions)
    return edits.with_scaling(moved, (fresh if gate else project).design.scaled)


def with_noise(project: Project, noise: float) -> Project:
    return _made_again(project, structs.replace(_toy(project), noise=noise))


def regenerated(project: Project) -> Project:
    """Other points of the same kind."""
    toy = _toy(project)
    return _made_again(project, structs.replace(toy, seed=toy.seed + 1))


def with_training_share(project: Project, share: float) -> Project:
    return edits.with_settings(project, project.settings.updated(holdout=round(1 - share, 6)))


def with_feature(project: Project, name: str, used: bool) -> Project:
    """Gives the network x1, x2 or one of the optional inputs, or takes it away."""
    return edits.with_role(project, [name], "input" if used else "ignored")


def can_paint(project: Project) -> bool:
    return project.toy is not None and not ((kind := toys.named(project.toy.name)).regression or kind.gate)


def with_points(project: Project, points: np.ndarray, label: int) -> Project:
    """With more points (n, 2) of one class."""
    added = pd.DataFrame(np.clip(points, -toys.REACH, toys.REACH), columns=_PLANE).assign(label=label)
    return _painted(project, pd.concat([project.data.frame[added.columns], added]))


def without_points(project: Project, centre: np.ndarray, radius: float) -> Project:
    """Rubs out the points near a place (2,), unless that would leave only one class."""
    frame = project.data.frame
    left = frame[np.hypot(*(frame[_PLANE].to_numpy() - centre).T) > radius]
    return _painted(project, left) if len(left) < len(frame) and left["label"].nunique() > 1 else project


def _toy(project: Project) -> Toy:
    assert project.toy is not None
    return project.toy


def _made_again(project: Project, toy: Toy) -> Project:
    return replace(project, data=_table(toys.toy(toy.name, toy.noise, toy.seed, toy.rows), toy), toy=toy)


def _painted(project: Project, frame: pd.DataFrame) -> Project:
    toy = Toy(toys.PAINTED)
    return replace(project, data=_table(frame.reset_index(drop=True), toy), toy=toy)


def _table(frame: pd.DataFrame, toy: Toy) -> Table:
    """The points with every optional input that they allow; the columns' roles say which are used."""
    kind = toys.named(toy.name)
    columns = {name: frame[name].to_numpy() for name in kind.inputs}
    if len(columns) == 2 and not kind.gate:
        columns |= {name: feature(columns["x1"], columns["x2"]) for name, feature in toys.FEATURES.items()}
    return Table(pd.DataFrame({**columns, "label": frame["label"].to_numpy()}), kind.title)


def _column(name: str, toy: Toy) -> Column:
    if name == "label":
        return Column(name, "number" if toys.named(toy.name).regression else "category", "target")
    if name in toys.FEATURES:
        return Column(name, "number", "ignored", "An optional input, worked out from x1 and x2.")
    return Column(name, "number")
