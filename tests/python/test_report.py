# SPDX-License-Identifier: GPL-3.0-or-later
"""A result as JSON, a table, DOT and a networkx graph, from reports written out here."""

import json
import pickle
import re
import shutil
import subprocess
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest
from gnuradio import chowliu

AWKWARD_LABELS = ['a"]; evil [x="', "\\N\\", "<b>&amp;</b>", "\x1b[2J\x9b\n\u202e", "Zürich 受信"]

SPECTRA = {
    "segment_length": 4,
    "is_complex": True,
    "sample_rate": 1e6,
    "segments": 100.0,
    "removed_delay": 0.0,
    "power_a": [1.0, 2.0, 3.0, 4.0],
    "power_b": [4.0, 3.0, 2.0, 1.0],
    "coherency": [0.5, 0.0, 0.0, 0.25, -0.5, 0.0, 0.0, -0.75],
}
RIVAL = {"a": 0, "b": 2, "mi": 0.24, "given": 1, "partial_coherence": [0.5, 0.25, 0.0, 0.0]}


def fields(**changes):
    return {
        "schema": 1,
        "channels": 5,
        "labels": ["tx", "amp", "left", "right", "spare"],
        "sample_rate": 1e6,
        "segment_length": 4,
        "samples": 32768,
        "final": True,
        "confidence": 0.6,
        "edges": [
            {"a": 0, "b": 1, "mi": 1.5, "confidence": 0.99999, "source": 0, "spectra": SPECTRA},
            {"a": 1, "b": 2, "mi": 0.25, "confidence": 0.9499, "rival": RIVAL},
            {"a": 1, "b": 3, "mi": 0.5, "confidence": 0.95, "source": 3, "delay": -2.5},
        ],
        **changes,
    }


def result(**changes):
    return chowliu.Topology.from_json(json.dumps(fields(**changes)))


def with_hidden_node():
    return result(latent=[[0, 5], [1, 5], [2, 5], [1, 3]], latent_confidence=0.98)


def flag_names(source_dir):
    header = (source_dir / "include/gnuradio/chowliu/flags.h").read_text()
    return re.findall(r"^    (\w+),", header, re.MULTILINE)


def test_json_keeps_every_value():
    original = fields(
        mi=np.random.default_rng(0).random(25).tolist(),
        time=1.7e9 + 0.25,
        first_sample=2**62,
        more_samples=5000,
        latent=[[0, 5]],
        source_bands=[[-1e3, 2e3]],
    )
    read = chowliu.Topology.from_json(json.dumps(original))
    written = read.to_dict()
    assert written["edges"][0]["spectra"] == SPECTRA
    assert written["edges"][1]["rival"].items() >= RIVAL.items()
    assert all(written[name] == original[name] for name in original if name != "edges")
    assert "\n" not in read.to_json() and "\n" in read.to_json(indent=2)


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_a_result_and_its_parts_pickle(protocol):
    whole = result(flags={"duplicate": {"channels": [1, 2]}})
    copy, edges, flags = pickle.loads(pickle.dumps((whole, whole.edges, whole.flags), protocol))
    assert copy.to_dict() == whole.to_dict()
    assert repr((edges, flags)) == repr((whole.edges, whole.flags))
    assert edges[0].spectra.coherency[1] == 0.25j and edges[1].rival.partial_coherence[0] == 0.5


def test_attributes_are_the_json_fields():
    read = result(mi=list(range(25)), flags={"duplicate": {"channels": [1, 2]}})
    written = read.to_dict()
    assert all(hasattr(read, name) for name in written if name != "schema")
    assert read.mi[1, 2] == 7 and not read.mi.flags.writeable
    assert read.edges[2].source == 3 and read.edges[1].source is None
    assert read.edges[0].spectra.coherency[1] == 0.25j
    assert read.flags["duplicate"].message == written["flags"]["duplicate"]["message"]
    assert "inputs amp and left" in read.flags["duplicate"].message


def test_detail_levels_drop_what_lies_beyond_them():
    full = result(mi=[0.0] * 25)
    spectra, edges = (
        chowliu.Topology.from_json(full.to_json(detail=level)) for level in ("spectra", "edges")
    )
    assert spectra.coherence("tx", "amp")[1] == pytest.approx([0.25, 0.0625, 0.25, 0.5625])
    assert len(edges.edges[1].rival.partial_coherence) == 0
    for lacking in (lambda: spectra.mi, lambda: edges.coherence(0, 1)):
        with pytest.raises(ValueError, match="detail"):
            lacking()
    with pytest.raises(ValueError, match="edges, spectra or matrix"):
        full.to_json(detail="all")


def test_fields_of_a_later_release_are_ignored():
    assert result(novelty={"x": 1}).to_dict() == result().to_dict()


@pytest.mark.parametrize(
    "changes, cause",
    [
        ({"schema": 2}, "schema is 2"),
        ({"schema": None}, "schema"),
        ({"channels": 1}, "channels is 1"),
        ({"channels": 2**40}, "channels"),
        ({"samples": "many"}, "samples"),
        ({"labels": ["one"]}, "labels has 1"),
        ({"mi": [0.0] * 24}, "mi has 24"),
        ({"edges": [{"a": 0, "b": 5}]}, "b is 5"),
        ({"edges": [{"a": 0, "b": 1, "source": 2}]}, "source"),
        ({"edges": [{"a": 0, "b": 1, "spectra": SPECTRA | {"power_b": []}}]}, "power_b"),
        ({"latent": [[0, 10**9]]}, "latent"),
        ({"latent": [[0, 5], [5, 1], [1, 0]]}, "latent holds a loop"),
        ({"edges": [{"a": 0, "b": 1}] * 2}, "edges holds a loop"),
        ({"flags": {"gremlins": {}}}, "gremlins"),
        ({"flags": {"lines": {"channels": [-1]}}}, "channel is -1"),
    ],
)
def test_a_malformed_report_is_refused_with_its_cause(changes, cause):
    with pytest.raises(ValueError, match=cause):
        result(**changes)


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"schema": 1', "[" * 100_000], ids=len)
def test_other_text_is_no_report(text):
    with pytest.raises(ValueError, match="cannot read the report"):
        chowliu.Topology.from_json(text)


def test_every_flag_has_a_message_and_is_documented(source_dir):
    names = flag_names(source_dir)
    assert "not_a_tree" in names
    manual = (source_dir / "docs/results.md").read_text()
    for raised in ({}, {"channels": [0, 2], "sample": 4096, "values": [2, 7]}):
        flags = result(flags={name: raised for name in names}).flags
        for name in names:
            assert re.fullmatch(r"[A-Z\d][^{}]+\. [A-Z][^{}]+\.", flags[name].message)
            assert f"| `{name}` |" in manual


def test_table_shows_arrows_doubt_and_advice():
    flags = {"lines": {"channels": [0, 1], "values": [12500]}}
    table = str(result(more_samples=50_000, evidence_age=2_000_000, flags=flags))
    rows = [" ".join(line.split()) for line in table.splitlines()]
    assert "tx -> amp 1.5000 >99.9% 0.00" in rows
    assert "amp -- left 0.2500 94.9% 0.00 unsure: rival tx -- left (MI 0.24)" in rows
    assert "right -> amp 0.5000 95.0% 2.50" in rows
    assert "unlinked: spare" in rows
    for phrase in ("60.0%", "50,000 samples (50 ms) more", "(2 s) ago", "[lines]", "12.5 kHz"):
        assert phrase in table


def test_table_leads_with_hidden_nodes():
    table = str(with_hidden_node())
    assert table.index("hidden 1 -- tx, amp and left") < table.index("tx -> amp")


def test_table_holds_no_control_character():
    table = str(result(labels=AWKWARD_LABELS, flags={"duplicate": {"channels": [3, 4]}}))
    assert table.replace("\n", "").isprintable()
    assert "\\x1b[2J\\x9b\\x0a\\u202e" in table and "Zürich 受信" in table


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_draws_labels_as_they_are():
    dot = result(labels=AWKWARD_LABELS).to_dot()
    svg = ElementTree.fromstring(subprocess.check_output(["dot", "-Tsvg"], input=dot.encode()))
    drawn = [node.findtext("{*}text") for node in svg.iterfind(".//{*}g[@class='node']")]
    wanted = [*AWKWARD_LABELS[:3], "\\x1b[2J\\x9b\\x0a\\u202e", AWKWARD_LABELS[4]]
    assert sorted(drawn) == sorted(wanted)


def test_dot_shows_direction_doubt_and_hidden_nodes():
    lines = dict(re.findall(r"(\d -- \d)(.*);", result().to_dot()))
    assert "dir=forward" in lines["0 -- 1"] and "dir=back" in lines["1 -- 3"]
    assert [ends for ends, style in lines.items() if "dashed" in style] == ["1 -- 2"]
    hidden = re.findall(r"\d -- \d", with_hidden_node().to_dot())
    assert hidden == ["5 -- 0", "5 -- 1", "5 -- 2", "1 -- 3"]


def test_networkx_graph():
    graph = with_hidden_node().to_networkx()
    assert graph.nodes[5] == {"label": "hidden 1", "hidden": True}
    assert sorted(graph[5]) == [0, 1, 2] and graph.degree[4] == 0
    assert graph.edges[1, 3]["mi"] == 0.5 and graph.graph["confidence"] == 0.6
    assert list(with_hidden_node().to_networkx(latent=False).edges) == [(0, 1), (1, 2), (1, 3)]
