# SPDX-License-Identifier: GPL-3.0-or-later
"""Real flowgraphs around a sink, which tests drive without sleeping."""

import os
import queue

import numpy as np
import pmt
from gnuradio import blocks, chowliu, gr

# Only a hang takes this long.
PATIENCE = 120


def pairs(result):
    return {(edge.a, edge.b) for edge in result.edges}


def true_pairs(edges):
    return {(min(edge), max(edge)) for edge in edges}


def position(result):
    return result.first_sample + result.samples


def stored(store):
    return [store.get_message(i) for i in range(store.num_messages())]


def post(block, message):
    block.to_basic_block()._post(pmt.intern("command"), message)


def build(x, tags=None, vlen=1, interleaved=False, **settings):
    """A flowgraph that plays x, its sink, and a store of messages. tags has a list by port."""
    kind = "f" if np.isrealobj(x) else "c"
    sink = getattr(chowliu, f"topology_sink_{kind}")(len(x), vlen, interleaved, **settings)
    graph, store = gr.top_block(), blocks.message_debug()
    for port, stream in enumerate([x.T.ravel()] if interleaved else x):
        source = getattr(blocks, f"vector_source_{kind}")(
            stream.tolist(), False, len(x) if interleaved else vlen, tags[port] if tags else []
        )
        graph.connect(source, (sink, port))
    graph.msg_connect(sink, "topology", store, "store")
    return graph, sink, store


def play(x, **options):
    """Every report that a sink publishes on x."""
    graph, _, store = build(x, **options)
    graph.run()
    return [chowliu.decode(message) for message in stored(store)]


class Inbox(gr.basic_block):
    def __init__(self):
        gr.basic_block.__init__(self, "inbox", None, None)
        self.messages = queue.Queue()
        self.message_port_register_in(pmt.intern("in"))
        self.set_msg_handler(pmt.intern("in"), self.keep)

    def keep(self, message):
        self.messages.put(message)

    def next(self):
        return chowliu.decode(self.messages.get(timeout=PATIENCE))

    def until(self, wanted):
        """The reports up to the first that is wanted."""
        reports = [self.next()]
        while not wanted(reports[-1]):
            reports.append(self.next())
        return reports


class Feeder(gr.sync_block):
    """An interleaved source that sends what it is fed, and ends at None."""

    def __init__(self, channels):
        gr.sync_block.__init__(self, "feeder", None, [(np.complex64, channels)])
        self.set_blkd_input_timer_value(1)
        self.fed = queue.Queue()
        self.rest = []

    def work(self, inputs, outputs):
        if len(self.rest) == 0:
            try:
                self.rest = self.fed.get(timeout=0.01)
            except queue.Empty:
                return 0
        if self.rest is None:
            self.rest = []
            return -1
        count = min(len(self.rest), len(outputs[0]))
        outputs[0][:count], self.rest = self.rest[:count], self.rest[count:]
        return count


class Live:
    """A running flowgraph whose sink gets samples when the test says so."""

    def __init__(self, channels, **settings):
        self.graph, self.feeder, self.inbox = gr.top_block(), Feeder(channels), Inbox()
        self.sink = chowliu.topology_sink_c(channels, interleaved=True, **settings)
        self.graph.connect(self.feeder, self.sink)
        self.graph.msg_connect(self.sink, "topology", self.inbox, "in")
        self.sent = 0

    def __enter__(self):
        self.graph.start()
        return self

    def __exit__(self, *_):
        self.graph.stop()
        self.graph.wait()

    def send(self, x):
        self.feeder.fed.put(x.T)
        self.sent += x.shape[1]

    def deliver(self, x):
        """Returns once the sink has x, the first samples since a start or unlock."""
        self.send(x)
        while self.sink.nitems_read(0) < x.shape[1] - 1:
            os.sched_yield()

    def feed(self, x):
        """Returns the reports up to the one that covers x."""
        self.send(x)
        return self.inbox.until(lambda report: position(report) == self.sent)

    def end(self):
        self.feeder.fed.put(None)
        self.graph.wait()
        return self.inbox.until(lambda report: report.final)
