"""The layer map's layout, and the arithmetic behind a feature map."""

import numpy as np
import pytest

from annstudio.data.pictures.encoder import PictureInputs
from annstudio.engine.shapes import Picture
from annstudio.insight.layer_map import before_output, laid_out, layer_values, seen_at
from annstudio.insight.looking import feature_maps
from annstudio.network.analysis import compiled
from annstudio.network.layers import Convolution, Dropout, Ends, Flatten, Pooling
from annstudio.network.layers.layer import Head
from annstudio.network.network import Network

RNG = np.random.default_rng(0)
PICTURES = PictureInputs(RNG.integers(0, 256, (5, 9, 3, 11), np.uint8), 128, 64)


def built(*layers):
    graph = compiled(Network.chain(*layers), Ends(Picture(9, 3, 11), Head(("y",), ("linear",), "")))
    return graph, graph.starting_weights(1, np.random.default_rng(1))[0]


def test_the_layout_is_the_first_two_principal_components():
    values = RNG.normal(size=(200, 6)) * (5, 3, 1, 1, 0.5, 0.1) @ np.linalg.qr(RNG.normal(size=(6, 6))).Q + 7
    left, sizes, _ = np.linalg.svd(values - values.mean(0), full_matrices=False)
    layout, expected = laid_out(values.astype(np.float32)), left[:, :2] * sizes[:2]
    assert layout.kept == pytest.approx((sizes[:2] ** 2).sum() / (sizes**2).sum(), abs=1e-4)
    grams = [places @ places.T for places in (layout.places, expected)]  # which turning does not change
    np.testing.assert_allclose(*(gram / gram.trace() for gram in grams), atol=1e-5)


def test_the_layout_stays_still_while_components_overtake_each_other():
    values, places = np.linalg.qr(RNG.normal(size=(300, 4))).Q.astype(np.float32), None
    for size in np.linspace(0.8, 1.25, 30, dtype=np.float32):  # the third passes the second, and then the first
        before, places = places, laid_out(values * np.array([1.1, 1, size, 0.2], np.float32), places).places
        assert before is None or np.corrcoef(before.ravel(), places.ravel())[0, 1] > 0.85


@pytest.mark.parametrize("values", [np.zeros((9, 5)), np.full((9, 5), np.nan), np.eye(9, 5) * 1e38, np.ones((1, 3))])
def test_a_layer_that_is_dead_or_blown_up_still_has_places(values):
    assert np.isfinite(laid_out(values.astype(np.float32)).places).all()


def test_a_layer_is_seen_as_the_feature_maps_see_it_and_dropout_is_passed_over():
    graph, weights = built(Convolution(4), Flatten(), Dropout())
    _, convolution, flat, _ = layer_values(graph)
    values = seen_at(layer_values(graph)[convolution], graph, weights, PICTURES, np.arange(5))
    maps = feature_maps(graph, weights, PICTURES)[0].maps
    np.testing.assert_allclose(values[0], maps.swapaxes(0, 1).ravel(), atol=1e-5)
    assert before_output(graph) == flat


@pytest.mark.parametrize("kernel", [1, 2, 3, 5])
@pytest.mark.parametrize(("stride", "padding"), [(1, "same"), (2, "same"), (2, "even"), (3, "none")])
def test_every_cell_of_a_map_is_its_patch_times_the_filter(kernel, stride, padding):
    graph, weights = built(Convolution(2, kernel, "relu", stride, padding), Pooling(), Flatten())
    convolved, pooled = feature_maps(graph, weights, PICTURES)
    for (index, *cell), value in np.ndenumerate(convolved.maps):
        total = (convolved.window.patch(*cell) * convolved.filters[index]).sum() + convolved.window.biases[index]
        assert value == pytest.approx(max(total, 0), abs=1e-5)
    for (index, *cell), value in np.ndenumerate(pooled.maps):
        assert value == pooled.window.patch(*cell)[..., index].max()
