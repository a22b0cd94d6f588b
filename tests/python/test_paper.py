# SPDX-License-Identifier: GPL-3.0-or-later
"""The paper's lemma holds, and its figures can still be drawn."""

import pytest
from matplotlib.figure import Figure


def test_the_tree_is_wrong_exactly_when_a_non_edge_reaches_an_edge_on_its_path(benchmark_module):
    (right, right_crossed), (wrong, wrong_crossed) = benchmark_module("paper").lemma(300)
    assert right_crossed == wrong == 0
    assert min(right, wrong_crossed) > 30


@pytest.mark.parametrize("name", ["concentration", "exponent", "plane", "comparison"])
def test_a_figure_is_drawn(benchmark_module, name):
    figure = Figure()
    benchmark_module("paper").FIGURES[name](figure, 2)
    assert figure.axes[0].has_data()
