"""Edits to a project. Each returns a new one."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from msgspec import structs

from annstudio.data.columns import Column, Role
from annstudio.data.encodings import ENCODINGS, kind_of
from annstudio.data.roles import CONSTANT, EMPTY, suggest_columns, target_kind
from annstudio.data.shaping.refinding import refound
from annstudio.data.shaping.shaped import File, shaping_of
from annstudio.data.split import Splitting
from annstudio.data.table import Table
from annstudio.errors import StudioError
from annstudio.network.branches import with_columns_renamed
from annstudio.network.network import INPUT, Network
from annstudio.network.templates import TEMPLATES
from annstudio.project.evidence import MARKS_SUBJECTS, NAMES, Evidence, evidence_in
from annstudio.project.giveaways import GIVEAWAYS
from annstudio.project.project import Design, Project, Toy, TypedWeight
from annstudio.project.sources import is_recommended, recommended, source_of
from annstudio.project.sources.table import TableSource
from annstudio.training.settings import Settings


def new_project(table: Table, targets: Sequence[str] = (), toy: Toy | None = None) -> Project:
    """With suggested roles for the columns, and the recommended design."""
    project = with_recommended(Project(table, Design(suggest_columns(table)), toy=toy))
    return with_targets(project, targets) if targets else project


def with_design(project: Project, design: Design) -> Project:
    """A whole other design, whose cards are laid out afresh."""
    return replace(project, design=design, positions={})


def with_recommended(project: Project) -> Project:
    return with_design(project, recommended(_with(project, weights=(), tried_on=0, start=None)))


def with_template(project: Project, name: str) -> Project:
    template = TEMPLATES[name]
    network = template.network().prepared_by(project.network.preparers if template.takes == "features" else ())
    settings = recommended(_with(project, network=network, tried_on=1)).settings
    if name == "perceptron":
        settings = Settings(min(settings.epochs or 50, 50), 0.1, "sgd", "stochastic", holdout=settings.holdout)
    design = structs.replace(project.design, network=network, settings=settings, weights=(), start=None)
    return with_scaling(with_design(project, design), project.design.scaled)


def with_scaling(project: Project, scaled: bool) -> Project:
    first = structs.replace(project.network[INPUT].layer, scaled=scaled)
    return _with(project, network=project.network.with_layer(INPUT, first))


def with_network(
    project: Project, network: Network, positions: dict[int, tuple[float, float]] | None = None
) -> Project:
    positions, ids = project.positions if positions is None else positions, set(network.ids)
    return replace(_with(project, network=network), positions={id: at for id, at in positions.items() if id in ids})


def with_settings(project: Project, settings: Settings) -> Project:
    return _with(project, settings=settings)


def with_weights(project: Project, weights: Iterable[TypedWeight]) -> Project:
    """With these starting weights, beside those typed before."""
    by_place = {(weight.layer, weight.place): weight for weight in (*project.design.weights, *weights)}
    return _with(project, weights=tuple(by_place.values()))


def without_weights(project: Project) -> Project:
    return _with(project, weights=())


def with_splitting(project: Project, splitting: Splitting) -> Project:
    """A column of groups stops being an input: new groups are what the model will meet."""
    if splitting.column:
        check_names(project, [splitting.column])
    if splitting.by == "group" and splitting.column in [column.name for column in project.design.inputs]:
        project = with_role(project, [splitting.column], "ignored")
    return _with(project, splitting=structs.replace(splitting, chosen=True))


def with_targets(project: Project, names: Sequence[str]) -> Project:
    """Predicts just these columns. The former targets go back to their suggested roles."""
    check_names(project, names)
    project = with_unusual(project, False)
    former = [column.name for column in project.design.targets if column.name not in names]
    table = project.data
    suggested = suggest_columns(Table(table.frame[former], reading=table.reading)) if former else ()
    amounts = names[1:] and all(table.series[name].dtype.kind in "iuf" for name in names)
    kinds = {n: kind_of(table.series[n], table.format_of(n)) if amounts else target_kind(table, n) for n in names}
    return _with_columns(project, [*suggested, *(Column(name, kind, "target") for name, kind in kinds.items())])


def with_unusual(project: Project, unusual: bool = True) -> Project:
    """To find unusual examples, or no longer. A network for the one job would do the other badly, so it is replaced."""
    if unusual == project.design.unusual:
        return project
    plain = project if unusual else _with(project, unusual=False)
    if unusual and isinstance(source_of(project), TableSource):
        plain = with_targets(replace(_with(project, splitting=Splitting(), forecast=None), test=None), [])
    changed = _with(plain, unusual=unusual, network=Network())
    best = with_recommended(replace(changed, design=source_of(changed).examined()))
    empty = len(project.network.nodes) == 2 and not is_recommended(project)  # the person is about to build their own
    return with_network(best, best.network.removed(best.network.ids), {}) if empty else best


def with_role(project: Project, names: Collection[str], role: Role) -> Project:
    """A target joins the others, which stay classes or numbers as they are."""
    check_names(project, names)
    if role == "target":
        targets = project.design.targets
        if any(ENCODINGS[column.kind].discrete for column in targets):
            added = [name for name in names if all(name != column.name for column in targets)]
            return _with_columns(project, [Column(name, target_kind(project.data, name), role) for name in added])
        return with_targets(project, list(dict.fromkeys([*(column.name for column in targets), *names])))
    found = evidence_in(project.data, project.columns) if names and role == "input" else Evidence()

    def given(column: Column) -> Column:
        reason = "" if column.reason in (MARKS_SUBJECTS, NAMES, *GIVEAWAYS) else column.reason
        return Column(column.name, column.kind, role, reason, column.name in (*found.markers, *found.names))

    project = _with_columns(project, [given(column) for column in project.columns if column.name in names])
    asked = [column for column in project.columns if column.name in names]
    if role == "input" and asked and all(column.reason in GIVEAWAYS for column in asked):
        raise StudioError(f"“{asked[0].name}” cannot be an input. {asked[0].reason}")
    return project


def with_kept(project: Project, names: Collection[str]) -> Project:
    """Uses these columns as they are: a marker of known subjects, a strong input, a target with true wild values."""
    check_names(project, names)
    markers = evidence_in(project.data, project.columns).markers if names else ()

    def kept(column: Column) -> Column:
        kind = "category" if column.name in markers else column.kind  # a subject's number is no amount
        return Column(column.name, kind, "target" if column.role == "target" else "input", kept=True)

    return _with_columns(project, [kept(column) for column in project.columns if column.name in names])


def with_known_subjects(project: Project, marker: str) -> Project:
    """New rows will be about the same subjects, so their marker is learned from, and the split follows the rest."""
    return with_kept(_with(project, splitting=Splitting()), [marker])


def with_kind(project: Project, name: str, kind: str) -> Project:
    """Switches a column between category, and number or text. To read it as text is to ask for it as an input."""
    check_names(project, [name])
    cells, format = project.data.series[name], project.data.format_of(name)
    if not ENCODINGS[kind].accepts(cells, format):
        raise StudioError(f"“{name}” holds {kind_of(cells, format)} values, which cannot be treated as {kind} values.")
    kind = kind if ENCODINGS[kind].discrete else kind_of(cells, format)  # a time stays a time
    column = next(structs.replace(each, kind=kind) for each in project.columns if each.name == name)
    return _with_columns(project, [Column(name, kind) if kind == "text" and column.role == "ignored" else column])


def with_data(project: Project, table: Table) -> Project:
    """Other data, or the same read another way. It is shaped as the former was."""
    shaping, table = shaping_of(project.data), source_of(project).carried(table)
    (old, chosen), *appended = shaping.files
    return with_shaped(project, shaping.but(files=(File(table, refound(chosen, old, table)), *appended)).applied())


def with_shaped(project: Project, table: Table) -> Project:
    """Columns that are still there keep their roles."""
    before, old = {column.name: column for column in project.columns}, project.data

    def carried(column: Column) -> Column:
        if column.name not in before:
            return column
        known = before[column.name]
        if known.role == "ignored" and known.reason in (EMPTY, CONSTANT):  # other rows may give it something to say
            return column
        if kind_of(old.series[column.name], old.format_of(column.name)) == column.kind:
            return known
        return Column(column.name, target_kind(table, column.name), "target") if known.role == "target" else column

    splitting = project.design.splitting
    splitting = splitting if splitting.by == "random" or splitting.column in table.frame else Splitting()
    columns = tuple(map(carried, suggest_columns(table)))
    network = with_columns_renamed(project.network, list(before), [column.name for column in columns])
    return following(
        project, replace(_with(project, columns=columns, splitting=splitting, network=network), data=table)
    )


def check_names(project: Project, names: Collection[str]) -> None:
    known = [column.name for column in project.columns]
    for name in set(names).difference(known):
        close = get_close_matches(name, known, 1)
        listed = ", ".join(known[:30]) + (", …" if len(known) > 30 else "")
        hint = f"Did you mean “{close[0]}”?" if close else f"The columns are: {listed}."
        raise StudioError(f"There is no column named “{name}”. {hint}")


def _with(project: Project, **parts: Any) -> Project:
    return replace(project, design=structs.replace(project.design, **parts))


def _with_columns(project: Project, changed: Sequence[Column]) -> Project:
    if not changed:
        return project
    by_name = {column.name: column for column in changed}
    return following(project, _with(project, columns=tuple(by_name.get(c.name, c) for c in project.columns)))


def following(before: Project, after: Project) -> Project:
    """A design that is still the recommended one follows the data; one that the person has changed is kept."""
    after = replace(after, design=source_of(after).examined())
    return with_design(after, recommended(after)) if is_recommended(before) and not is_recommended(after) else after
