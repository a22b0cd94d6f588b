# SPDX-License-Identifier: GPL-3.0-or-later
"""Plots show what the result holds, and labels stay text."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest
from gnuradio import chowliu
from gnuradio.chowliu import plots
from matplotlib.text import Annotation

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")

LABELS = [r"$\frac{$", "$x^2$", "<b>&amp;\"", "_under", "天线"]


@pytest.fixture(scope="module")
def result():
    return chowliu.estimate(chowliu.Network(5, seed=1).generate(20_000), labels=LABELS)


def edited(result, edit):
    fields = json.loads(result.to_json())
    edit(fields)
    return chowliu.Topology.from_json(json.dumps(fields))


def svg_texts(figure, folder):
    plots.save(figure, folder / "out.svg")
    texts = ElementTree.parse(folder / "out.svg").iterfind(".//{*}text")
    return ["".join(text.itertext()) for text in texts]


@pytest.mark.parametrize("draw", [plots.tree, plots.mi_matrix, plots.coherence, plots.responses,
                                  lambda result: plots.timeline([result])])
def test_labels_stay_text(result, draw, tmp_path):
    text = "\n".join(svg_texts(draw(result), tmp_path))
    assert [label for label in LABELS if label not in text] == []


def test_control_characters_leave_the_svg_valid(result, tmp_path):
    odd = edited(result, lambda f: f.update(labels=["a\x1b\x00", "b\n", "\uffff", "x" * 999, ""]))
    assert max(map(len, svg_texts(plots.tree(odd), tmp_path))) < 50


def test_tree_shows_doubt_and_direction(result):
    def edit(fields):
        for edge in fields["edges"]:
            edge.update(confidence=1, source=None)
        fields["edges"][0].update(confidence=0.5)
        fields["edges"][1].update(source=fields["edges"][1]["b"])

    axes, = plots.tree(edited(result, edit)).axes
    lines = axes.collections[0]
    assert [dashes is not None for _, dashes in lines.get_linestyles()] == [True] + [False] * 3
    arrow, = (text for text in axes.texts if isinstance(text, Annotation))
    places = {text.get_text(): np.array(text.get_position()) for text in axes.texts}
    a, b = places[LABELS[result.edges[1].a]], places[LABELS[result.edges[1].b]]
    assert np.dot(np.subtract(arrow.xy, arrow.xyann), a - b) > 0


def test_tree_leads_with_hidden_nodes(result):
    star = edited(result, lambda fields: fields.update(latent=[[i, 5] for i in range(5)]))
    for options, wanted in (({}, True), ({"latent": False}, False)):
        names = [text.get_text() for text in plots.tree(star, **options).axes[0].texts]
        assert (star.node_name(5) in names) == wanted


def test_curves_are_the_results(result):
    edge = result.edges[2]
    np.testing.assert_array_equal(plots.coherence(result).axes[0].lines[2].get_data(),
                                  result.coherence(edge.a, edge.b))
    gain = plots.response(result, LABELS[edge.b], edge.a).axes[0].lines[0].get_ydata()
    np.testing.assert_allclose(10 ** (gain / 20), abs(result.frequency_response(edge.b, edge.a)[1]))


def test_overview_of_inputs_without_links(tmp_path):
    x = chowliu.Network(3, edges=[], seed=1).generate(5000) * [[1], [1], [0]]
    result = chowliu.estimate(x, alpha=1e-6)
    text = " ".join(svg_texts(plots.overview(result), tmp_path))
    assert "no edges" in text and result.flags["dead_channel"].message[:30] in text
