# SPDX-License-Identifier: GPL-3.0-or-later
"""The layout keeps nodes apart, and holds still."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from gnuradio.chowliu.layout import arrange


def random_tree(nodes, seed):
    rng = np.random.default_rng(seed)
    return [(int(rng.integers(node)), node) for node in range(1, nodes)]


SHAPES = {
    "random": random_tree(64, 1),
    "chain": [(node - 1, node) for node in range(1, 64)],
    "star": [(0, node) for node in range(1, 64)],
    "binary": [((node - 1) // 2, node) for node in range(1, 64)],
    "forest": random_tree(64, 2)[::2],
    "unlinked": [],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_64_nodes_stay_20_pixels_apart_in_a_picture_of_600(shape):
    positions = arrange(64, SHAPES[shape]).positions
    assert pdist(positions).min() * 600 / np.ptp(positions, axis=0).max() > 20


def test_the_same_forest_does_not_move():
    edges = random_tree(20, 3)
    first = arrange(20, edges)
    again = arrange(20, [(b, a) for a, b in reversed(edges)], first)
    assert np.array_equal(again.positions, first.positions)


@pytest.mark.parametrize("seed", range(5))
def test_moving_one_leaf_leaves_most_nodes_in_place(seed):
    edges = random_tree(40, seed)
    before = arrange(40, edges)
    after = arrange(40, edges[:-1] + [((edges[-1][0] + 1) % 39, 39)], before)
    assert np.median(np.linalg.norm(after.positions - before.positions, axis=1)) < 0.7


def test_hidden_nodes_come_and_go():
    plain = arrange(3, [(0, 1), (1, 2)])
    hidden = arrange(4, [(0, 3), (1, 3), (2, 3)], plain)
    assert pdist(hidden.positions).min() > 0.8
    assert arrange(3, [(0, 1)], hidden).positions.shape == (3, 2)


def test_a_loop_is_refused():
    with pytest.raises(ValueError, match="loop"):
        arrange(3, [(0, 1), (1, 2), (0, 2)])
