import numpy as np
import pytest

import annstudio
from annstudio.data.toys import PAINTED, TOYS
from annstudio.network.templates import plain
from annstudio.project import edits
from annstudio.project.sources import recommended
from annstudio.project.teaching import toys
from annstudio.workflow import obstacle, train_project

CLASSIFICATION = [toy.name for toy in TOYS if not toy.regression]


@pytest.mark.parametrize("name", CLASSIFICATION)
def test_the_default_network_learns_every_noiseless_toy(name):
    for seed in range(6 if name == "spiral" else 2):
        project = toys.toy_project(name, seed=seed)
        model = train_project(edits.with_settings(project, project.settings.updated(seed=seed))).model
        assert model.findings.comparison.score >= 0.97
        assert not model.advice


@pytest.mark.parametrize("name", ["spiral", "three"])
def test_so_does_the_default_for_tables(name):
    assert annstudio.train(annstudio.toy(name), target="label").scores["accuracy"] >= 0.97


@pytest.mark.parametrize("name", [toy.name for toy in TOYS if toy.regression])
def test_and_it_fits_the_surfaces(name):
    assert train_project(toys.toy_project(name)).model.scores["r2"] > 0.95


def test_any_toy_can_follow_any_other_and_keeps_the_persons_own_design():
    for before in TOYS:
        usual = toys.toy_project(before.name)
        own = edits.with_settings(edits.with_network(usual, plain([3])), usual.settings.updated(epochs=7))
        for after in TOYS:
            assert (switched := toys.with_toy(usual, after.name)).design == recommended(switched)
            kept = toys.with_toy(own, after.name)
            assert (kept.network.nodes[1:], kept.settings.epochs, obstacle(kept)) == (own.network.nodes[1:], 7, None)


def test_an_optional_input_outlasts_new_points_and_lets_one_neuron_learn_xor():
    first = toys.with_feature(edits.with_network(toys.toy_project("xor"), plain([])), "x1·x2", True)
    project = toys.with_training_share(toys.regenerated(first), 0.8)
    assert not project.data.frame.equals(first.data.frame)
    run = train_project(project)
    assert (run.model.scores["accuracy"], len(run.evaluation.rows)) == (1, 100)


def test_painting_adds_a_class_and_rubbing_out_never_leaves_only_one():
    project = toys.with_points(toys.toy_project("gaussian", rows=20), np.array([[-4.0, 4.0], [-4.2, 99.0]]), 2)
    assert project.toy.name == PAINTED
    assert project.data.frame.iloc[-1][["x2", "x1²", "label"]].tolist() == pytest.approx([6, 4.2**2, 2])
    assert train_project(project).model.task.classes == (0, 1, 2)
    assert len(toys.without_points(project, np.array([-4.0, 4.0]), 0.5).data.frame) == 21
    assert toys.without_points(project, np.zeros(2), 20) is project
