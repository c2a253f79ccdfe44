import shutil
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image

from annstudio.data.pictures import read_pictures
from annstudio.data.pictures.adding import added, read_again
from annstudio.data.pictures.sorting import renamed, vouched, with_class
from annstudio.errors import StudioError
from annstudio.model.traces import traces
from annstudio.network.layers import Flatten
from annstudio.network.network import Network
from annstudio.progress import Cancelled
from annstudio.project import edits
from annstudio.project.cautions import cautions
from annstudio.project.dataset import dataset_of
from annstudio.project.runs import fingerprint
from annstudio.project.sorting import empty_set, rows_of, with_labels, with_pictures
from annstudio.project.storage.files import Saved, open_project, save_project
from annstudio.workflow import Experiment, obstacle, train_project
from tests.pictures import write_shapes


def noise(seed, size=(24, 16), kind="PNG"):
    pixels = np.random.default_rng(seed).integers(0, 256, (*size[::-1], 3), np.uint8)
    Image.fromarray(pixels).save(packed := BytesIO(), kind)
    return packed.getvalue()


def add(project, given, label=""):
    return with_pictures(project, added(project.data, given, label).pictures)


def move(project, rows, label, runs=()):
    return with_labels(project, project.data.identities(rows), label, runs)


def reloaded(project, side=16):
    return edits.with_data(project, read_again(project.data, side))


def reopened(project, tmp_path, runs=()):
    save_project(tmp_path / "set.annproj", Saved(project, runs))
    return open_project(tmp_path / "set.annproj")


def labels(project):
    return dict(zip(project.data.files, project.data.labels, strict=True))


def quick(project):
    project = edits.with_network(project, Network.chain(Flatten()))
    return edits.with_settings(project, project.settings.updated(epochs=3))


@pytest.fixture
def folder(tmp_path):
    return write_shapes(tmp_path / "shapes", 12)


def test_a_set_grows_from_nothing_and_can_be_saved_at_every_step(tmp_path, folder):
    project = empty_set()
    for given, label in (([], ""), ([noise(0, (8, 8))], "Class 1"), ([folder / "disc"], "Class 1")):
        project = reopened(add(project, given, label) if given else project, tmp_path).project
        assert project.data.names == ["Class 1", "Class 2"] and "two classes" in obstacle(project)
        assert reloaded(project, 32).data.pixels.shape == (len(project.data.frame), 32, 3, 32)
    assert project.data.size == "16 × 16, colour"  # the first picture did not decide it
    project = add(project, sorted((folder / "square").iterdir()), "class 2")
    shutil.rmtree(folder)
    again = reopened(project, tmp_path).project
    assert fingerprint(again) == fingerprint(project) == fingerprint(reloaded(reloaded(again, 4)))
    assert train_project(quick(again)).model.task.classes == ("Class 1", "Class 2")


def test_edits_outlive_a_reload_and_another_size_and_touch_no_file(tmp_path, folder):
    before = {path: path.read_bytes() for path in folder.rglob("*.png")}
    project = edits.new_project(read_pictures(folder))
    project = with_pictures(project, with_class(renamed(project.data, "disc", "round"), "empty"))
    project = add(move(move(project, [0], "square"), [1], ""), [noise(0)], "round")
    project, expected = reopened(project, tmp_path).project, labels(project)
    assert before == {path: path.read_bytes() for path in folder.rglob("*.png")}
    assert fingerprint(reloaded(reloaded(project, 32))) == fingerprint(project)

    (folder / "disc/0.png").rename(folder / "disc/zero.png")
    (folder / "disc/2.png").rename(folder / "square/two.png")
    (folder / "disc/00.png").write_bytes(noise(1))
    del expected["disc/0.png"], expected["disc/2.png"]
    expected |= {"disc/zero.png": "square", "square/two.png": "square", "disc/00.png": "round"}
    project = reloaded(project, 32)
    assert labels(project) == expected and expected["disc/1.png"] == ""
    assert project.data.names == ["empty", "round", "square"] and not obstacle(project)


def test_classes_are_merged_swapped_and_removed(folder):
    project = add(edits.new_project(read_pictures(folder)), [noise(0)], "other")
    swapped = renamed(renamed(renamed(project.data, "disc", "x"), "square", "disc"), "x", "square")
    (folder / "disc/new.png").write_bytes(noise(1))
    assert labels(reloaded(with_pictures(project, swapped)))["disc/new.png"] == "square"
    merged = reloaded(with_pictures(project, renamed(project.data, "disc", "other"))).data
    assert {name: len(rows) for name, rows in merged.classes.items()} == {"other": 14, "square": 12}
    assert reloaded(with_pictures(project, renamed(project.data, "disc", ""))).data.names == ["other", "square"]
    for name in (" DISC ", "  ", "x" * 101):
        with pytest.raises(StudioError, match="class"):
            with_class(project.data, name)


def test_copies_move_together_and_are_never_on_both_sides_of_a_split(folder):
    Image.open(folder / "disc/0.png").resize((16, 16)).save(packed := BytesIO(), "BMP")
    project = add(edits.new_project(read_pictures(folder)), [packed.getvalue()], "disc")
    assert project.data.copy_count == 1
    assert all((0 in rows) == (24 in rows) for rows in dataset_of(project).split.training)
    assert list(move(project, [24], "square").data.labels[[0, 1, 24]]) == ["square", "disc", "square"]
    alone = move(project, [0], "").data
    assert alone.labels[24] == "disc" and alone.copy_count == 0


def test_folders_become_classes_and_what_is_left_out_is_named(tmp_path, folder):
    (folder / "disc/broken.png").write_bytes(b"no")
    pictures, skipped = added(empty_set().data, [folder])
    assert pictures.names == ["disc", "square"] and [s.file for s in skipped] == ["shapes/disc/broken.png"]
    assert list(added(empty_set().data, [folder / "square"]).pictures.classes) == ["square"]
    for given, why in ((folder / "square", "already in the class"), (Path(__file__), "not a picture")):
        with pytest.raises(StudioError, match=why):
            added(pictures, [given], "square")


def test_a_large_photo_is_stored_small_and_upright(tmp_path):
    image = Image.open(BytesIO(noise(0, (12, 8)))).resize((3000, 2000), Image.BICUBIC)
    (exif := Image.Exif())[0x0112] = 6
    for name in "ab":
        (tmp_path / name).mkdir()
        image.save(tmp_path / name / "photo.jpg", exif=exif, quality=95)
    pictures, direct = added(empty_set().data, [tmp_path / "a"]).pictures, read_pictures(tmp_path)
    assert len(pictures.stored[0]) < 100_000 < (tmp_path / "a/photo.jpg").stat().st_size
    assert pictures.format == direct.format and abs(pictures.pixels[0] - direct.pixels[0].astype(int)).mean() < 2


@pytest.mark.parametrize("tested", [False, True])
@pytest.mark.parametrize("removing", [False, True])
def test_mending_only_the_mistakes_does_not_flatter_the_score(tmp_path, removing, tested):
    for number in range(160):  # there is nothing to learn
        part = ("train/", "test/")[number < 80] * tested
        (path := tmp_path / f"set/{part}{'ab'[number % 2]}/{number}.png").parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(noise(number, (4, 4)))
    project = quick(edits.new_project(read_pictures(tmp_path / "set")))
    first = train_project(project)
    wrong = first.evaluation.rows[first.model.task.worst_first(first.evaluation)]
    for rows, other in [(wrong[project.data.labels[wrong] == own], other) for own, other in ("ab", "ba")]:
        project = move(project, rows, "" if removing else other, [first])
    project = reloaded(reopened(project, tmp_path).project, 4)
    dataset, second = dataset_of(project), train_project(project)
    np.testing.assert_array_equal(second.evaluation.rows, first.evaluation.rows)
    np.testing.assert_array_equal(second.evaluation.truth, first.evaluation.truth)
    assert second.model.scores == first.model.scores and second.model.findings.source == first.model.findings.source
    assert tested == np.array_equal(second.model.weights, first.model.weights)
    assert second.model.scores["accuracy"] < 0.65 and second.history.points[-1, -1] < 0.65
    assert f"{len(wrong)} mistakes" in second.model.cautions[0]
    if removing:
        assert not np.isin(wrong, np.concatenate(dataset.split.training)).any()
    else:
        assert (dataset.truth[wrong] != dataset.scored[wrong]).all()
    further = Experiment(project, second.with_threshold(0.3))
    assert list(further) and further.result().model.task.threshold == 0.3
    trusting = with_pictures(project, vouched(project.data))
    assert "checked as strictly" in str(cautions(trusting)[0])
    assert len(train_project(trusting).evaluation.rows) == len(first.evaluation.rows) - removing * len(wrong)


def test_a_run_finds_its_pictures_in_a_folder_that_has_changed(tmp_path, folder):
    project = quick(edits.new_project(read_pictures(folder)))
    (run,) = reopened(project, tmp_path, [train_project(project)]).runs
    (folder / "disc/00.png").write_bytes(noise(0))
    (folder / "disc/3.png").write_bytes(noise(1))
    now = reloaded(project, 32).data
    rows, then = rows_of(run, now), project.data.files[run.evaluation.rows]
    assert list(then[rows < 0]) == ["disc/3.png"] and list(now.files[rows[rows >= 0]]) == list(then[rows >= 0])


def test_a_project_of_format_1_keeps_its_results_and_edits_when_its_folder_is_read(tmp_path):
    saved = open_project(Path(__file__).parents[1] / "formats/1/pictures.annproj")
    project = move(saved.project, [0], "")
    for name, pixels in zip(project.data.files, project.data.pixels, strict=True):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        Image.fromarray(pixels.mT.squeeze()).save(tmp_path / name)
    now = edits.with_data(project, read_pictures(tmp_path, 32)).data
    assert now.labels[0] == "" and (rows_of(saved.runs[0], now) == saved.runs[0].evaluation.rows).all()


def test_any_number_of_cores_reads_the_same_and_can_be_cancelled(tmp_path, monkeypatch):
    for number in range(20):
        (path := tmp_path / f"{'ab'[number % 2]}/{number}.png").parent.mkdir(exist_ok=True)
        path.write_bytes(noise(number, (120, 90))[: 999 if number == 7 else None])
    found = []
    for cores in (1, 3, 32):
        monkeypatch.setenv("ANNSTUDIO_WORKERS", str(cores))
        pictures = read_pictures(tmp_path)
        found.append((pictures.digest, [*pictures.files], [*pictures.keys], [*pictures.photos], pictures.skipped))
    assert found[0] == found[1] == found[2] and len(found[0][-1]) == 1

    def cancel(done, doing):
        if doing.startswith("Reading"):
            raise Cancelled

    with pytest.raises(Cancelled):
        read_pictures(tmp_path, progress=cancel)


def test_the_recommended_network_follows_its_pictures_even_with_no_blocks(folder):
    """As a project of format 2 has it."""
    project = edits.new_project(read_pictures(folder, 16))
    loose = edits.with_network(project, replace(project.network, blocks=()))
    assert move(loose, [], "").design == loose.design
    assert reloaded(loose, 8).design == reloaded(project, 8).design != project.design
    assert "each picture" in traces(train_project(quick(loose)).model)[-1]
