# SPDX-License-Identifier: GPL-3.0-or-later
"""The GRC blocks follow the settings, check their parameters, and generate working code."""

import inspect
import os
import runpy
import socket
import subprocess
import sys

import pytest
import yaml
from gnuradio import chowliu, gr
from gnuradio.grc.core.platform import Platform

from flowgraphs import PATIENCE, pairs, true_pairs

SINK, SOURCE = "chowliu_topology_sink", "chowliu_tree_source"
EVERY_SETTING = dict(
    segment_length=64, forest=False, alpha=0.001, directed=True, keep_lines=True,
    sample_rate=1000.0, labels=["True", 'q"\\', "é", "d"], bands=[(-400.0, 300.0)],
    delays=[0, 0, 1, 0], require=[(0, 1)], forbid=[(2, 3)], threads=1, report_every=5000,
    changes_only=True,
)
EVERY_CHOICE = dict(detail="matrix", log_mode="append", log_detail="spectra")


@pytest.fixture(scope="module")
def environment(source_dir, tmp_path_factory):
    """GRC keeps a cache and Qt its settings in the home folder."""
    home = str(tmp_path_factory.mktemp("home"))
    return os.environ | {
        "GRC_BLOCKS_PATH": str(source_dir / "grc"),
        "HOME": home,
        "XDG_RUNTIME_DIR": home,
        "QT_QPA_PLATFORM": "offscreen",
    }


@pytest.fixture(scope="module")
def platform(source_dir):
    arguments = dict(version=gr.version(), prefs=gr.prefs())
    # conda-forge's GRC is patched to find its blocks from the prefix.
    if "install_prefix" in inspect.signature(Platform.Config).parameters:
        arguments["install_prefix"] = gr.prefix()
    platform = Platform(**arguments)
    platform.build_library([*platform.config.block_paths, str(source_dir / "grc")])
    return platform


def flowgraph(platform, blocks, connections=(), **options):
    """blocks maps each name to a block's id and parameters."""
    graph = platform.make_flow_graph()
    graph.import_data({
        "options": {
            "parameters": dict(id="graph", generate_options="no_gui", run_options="run", **options),
            "states": {"state": "enabled"},
        },
        "blocks": [
            {
                "name": name,
                "id": key,
                "parameters": {field: str(value) for field, value in parameters.items()},
                "states": {"state": "enabled"},
            }
            for name, (key, parameters) in blocks.items()
        ],
        "connections": list(connections),
        "metadata": {"file_format": 1},
    })
    graph.rewrite()
    graph.validate()
    return graph


def simulation(platform, source={}, sink={}, variables={}, **options):
    blocks = {name: ("variable", {"value": value}) for name, value in variables.items()}
    blocks["source"] = SOURCE, {"interleaved": True, **source}
    blocks["sink"] = SINK, {"interleaved": True, **sink}
    return flowgraph(platform, blocks, [["source", "0", "sink", "0"]], **options)


def generate(platform, graph, folder):
    assert list(graph.get_error_messages()) == []
    generator = platform.Generator(graph, str(folder))
    generator.write()
    return generator.file_path


def top_block(platform, graph, folder):
    return runpy.run_path(generate(platform, graph, folder))["graph"]()


def test_the_sink_has_every_setting_with_its_default(platform, tmp_path):
    defaults = chowliu.topology_sink_c(4).settings()
    assert {name for name, _, _ in chowliu.setting_fields()} < set(defaults)
    graph = simulation(platform)
    sink = graph.get_block("sink")
    for name in defaults:
        assert name in sink.params
        assert f"{name}=" in sink.templates.render("make")
        assert f"chosen.{name} =" in sink.cpp_templates.render("make")
    assert top_block(platform, graph, tmp_path).sink.settings() == defaults


def test_the_source_has_the_simulators_defaults(platform, tmp_path):
    source = top_block(platform, simulation(platform), tmp_path).source
    network = chowliu.Network(4)
    assert list(map(repr, source.links())) == list(map(repr, network.links))


@pytest.mark.parametrize("horizon, samples", [("auto", 0), ("last", 50_000), ("all", -1)])
def test_every_parameter_reaches_the_sink(platform, tmp_path, horizon, samples):
    wanted = EVERY_SETTING | EVERY_CHOICE | {"log_file": str(tmp_path / "log")}
    graph = simulation(platform, sink=dict(wanted, horizon=horizon, horizon_samples=50_000))
    sink = top_block(platform, graph, tmp_path).sink
    assert sink.settings() == wanted | {"horizon": samples, "method": "robust"}


def test_variables_named_as_settings_change_them(platform, tmp_path):
    defaults = chowliu.topology_sink_c(4).settings()
    changes = {name: value for name, value in EVERY_SETTING.items() if name != "threads"}
    variables = {name: repr(defaults[name]) for name in changes}
    graph = simulation(platform, sink={name: name for name in changes}, variables=variables)
    block = top_block(platform, graph, tmp_path)
    for name, value in changes.items():
        getattr(block, f"set_{name}")(value)
    assert block.sink.settings() == defaults | changes


@pytest.mark.parametrize(
    "block, parameters",
    [("sink", wrong) for wrong in (
        dict(channels=1), dict(channels=chowliu._native.MAX_CHANNELS + 1), dict(vlen=2),
        dict(sample_rate=-1), dict(labels=["a"]), dict(labels="'abcd'"), dict(segment_length=3),
        dict(horizon="last", horizon_samples=0), dict(bands=[(2, 1)]), dict(bands=[1, 2]),
        dict(alpha=0), dict(delays=[1]), dict(require=[(0, 4)]), dict(forbid=[(1, 1)]),
        dict(require=[(0, 1)], forbid=[(1, 0)]), dict(threads=-1), dict(report_every=-1),
    )]
    + [("source", wrong) for wrong in (
        dict(samples=-1), dict(edges=[(0, 4)]), dict(trees=5), dict(snr_db=200), dict(taps=0),
        dict(delays=-1), dict(filters=[1, 2]),
    )],
    ids=str,
)
def test_the_editor_refuses(platform, block, parameters):
    errors = simulation(platform, **{block: parameters}).get_block(block).get_error_messages()
    assert any("Assertion" in error for error in errors)


def test_generated_cpp_builds_and_finds_the_tree(platform, source_dir, build_dir, tmp_path):
    edges = [(0, 1), (1, 2), (1, 3)]
    source = dict(samples=20_000, edges=edges, filters=[[1, 0.5j]], snr_db=[3, 4, 5.5])
    sink = EVERY_SETTING | EVERY_CHOICE | dict(log_file=tmp_path / "log", alpha="alpha")
    sink["require"] = [("True", 1)]
    graph = simulation(platform, source, sink, {"alpha": 0.001}, output_language="cpp")
    folder = generate(platform, graph, tmp_path)

    flags = subprocess.check_output(
        ["pkg-config", "--cflags", "--libs", "gnuradio-runtime", "spdlog"], text=True
    ).split()
    flags += os.environ.get("LDFLAGS", "").split()  # how conda's linker finds its libraries
    library = build_dir / "lib"
    subprocess.run(
        [os.environ.get("CXX", "c++"), "-std=c++17", "graph.cpp", f"-I{source_dir / 'include'}",
         f"-L{library}", f"-Wl,-rpath,{library}", "-lgnuradio-chowliu", *flags, "-o", "graph"],
        cwd=folder, check=True,
    )
    subprocess.run(["./graph"], cwd=folder, check=True, timeout=PATIENCE)
    *_, last = chowliu.read_log(tmp_path / "log")
    assert last.final and pairs(last) == set(edges) and last.labels == EVERY_SETTING["labels"]


@pytest.fixture(scope="module")
def run_example(source_dir, environment, tmp_path_factory):
    """Compiles every example, and runs Python in the folder that holds them."""
    folder = tmp_path_factory.mktemp("examples")
    examples = sorted((source_dir / "examples").glob("*.grc"))
    subprocess.run(["grcc", "-o", folder, *examples], env=environment, check=True)

    def run(*arguments):
        return subprocess.check_output(
            [sys.executable, *arguments], cwd=folder, env=environment, text=True, timeout=PATIENCE
        )

    return run


def test_every_example_compiles(run_example, source_dir):
    for example in (source_dir / "examples").glob("*.grc"):
        name = yaml.safe_load(example.read_text())["options"]["parameters"]["id"]
        assert name == example.stem
        run_example("-m", "py_compile", f"{name}.py")


def arrows(table):
    return {frozenset(line.split()[:3:2]) for line in table.splitlines() if len(line.split()) > 3
            and line.split()[1] in ("->", "--", "<-")}


def test_simulated_network(run_example):
    wanted = ["mast hall", "hall lab", "hall stairs", "stairs cellar"]
    assert arrows(run_example("simulated_network.py")) == {frozenset(e.split()) for e in wanted}


def test_recording(run_example, tmp_path):
    network = chowliu.Network(4, seed=6)
    for channel, row in enumerate(network.generate(20_000)):
        row.tofile(tmp_path / f"rx{channel}.cf32")
    table = run_example("recording.py", "--stem", str(tmp_path / "rx"))
    assert arrows(table) == {frozenset(map(str, edge)) for edge in true_pairs(network.edges)}


WATCH = """
from PyQt5 import QtCore, QtWidgets
app = QtWidgets.QApplication([])

def watch(display, source):
    "Returns once the display shows the source's tree."
    true = sorted(tuple(sorted(edge)) for edge in source.edges())
    while True:
        app.processEvents(QtCore.QEventLoop.WaitForMoreEvents)
        report = display.qwidget().report
        if report and [(edge.a, edge.b) for edge in report.edges] == true:
            return report
"""


def test_live_simulator(run_example):
    script = """
from live_simulator import live_simulator
graph = live_simulator()
graph.start()
graph.show()
watch(graph.display, graph.source)
before = graph.source.edges()
graph.rewire_button.click()
while graph.source.edges() == before:
    app.processEvents(QtCore.QEventLoop.WaitForMoreEvents)
print(*watch(graph.display, graph.source).flags)
graph.stop()
graph.wait()
"""
    assert "changed" in run_example("-c", WATCH + script)


def test_zeromq(run_example):
    script = """
import sys
from zeromq_publisher import zeromq_publisher
from zeromq_viewer import zeromq_viewer
publisher, viewer = zeromq_publisher(sys.argv[1]), zeromq_viewer(sys.argv[1])
for graph in publisher, viewer:
    graph.start()
print(len(watch(viewer.display, publisher.source).edges), "edges")
for graph in publisher, viewer:
    graph.stop()
    graph.wait()
"""
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"tcp://127.0.0.1:{free.getsockname()[1]}"
    assert "7 edges" in run_example("-c", WATCH + script, address)
