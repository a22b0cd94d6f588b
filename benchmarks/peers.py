# SPDX-License-Identifier: GPL-3.0-or-later
"""The same tree without this module: NumPy on BLAS, and a flowgraph of stock blocks."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy.fft
from gnuradio import blocks, fft, gr
from scipy.sparse.csgraph import minimum_spanning_tree

Array = np.ndarray[Any, Any]
Edges = set[tuple[int, int]]


def tree_of(cross: Array) -> Edges:
    """The Chow-Liu tree of cross-spectra of shape (bins, channels, channels)."""
    power = np.diagonal(cross, axis1=1, axis2=2).real
    unexplained: Array = cross.real**2
    unexplained += cross.imag**2
    unexplained /= power[:, :, None]
    unexplained /= power[:, None, :]
    np.subtract(1, unexplained, out=unexplained)
    np.maximum(unexplained, 1e-7, out=unexplained)
    cost = np.log(unexplained, out=unexplained).sum(axis=0, dtype=float)
    rows, columns = minimum_spanning_tree(np.triu(cost - 1, 1)).nonzero()
    return set(zip(rows.tolist(), columns.tolist()))


def numpy_tree(x: Array, length: int, welch: bool, batch: int) -> Edges:
    """Bartlett's or Welch's average, `batch` segments to each matrix product."""
    transform = scipy.fft.fft if np.iscomplexobj(x) else scipy.fft.rfft
    hann = np.hanning(length + 1)[:-1].astype(np.float32)
    hop = length // 2 if welch else length
    segments = np.lib.stride_tricks.sliding_window_view(x, length, axis=1)[:, ::hop]
    cross: Any = 0
    for first in range(0, segments.shape[1], batch):
        block = segments[:, first : first + batch]
        if welch:
            block = transform(block * hann, overwrite_x=True)
        else:
            block = transform(block)
        # One name for each stage frees the last at once, which is a fifth faster.
        block = np.moveaxis(block, 2, 0).copy()
        cross += block @ block.conj().swapaxes(1, 2)
    return tree_of(cross)


def stock_tree(sources: Sequence[Any], samples: int, length: int) -> Edges:
    """Bartlett's average with one multiplier and one integrator for each pair."""
    graph = gr.top_block()
    transforms = [fft.fft_vcc(length, True, []) for _ in sources]
    for source, transform in zip(sources, transforms):
        graph.connect(source, blocks.stream_to_vector(gr.sizeof_gr_complex, length), transform)

    sums = {}
    for a, b in itertools.combinations_with_replacement(range(len(sources)), 2):
        product = blocks.multiply_conjugate_cc(length)
        sums[a, b] = blocks.vector_sink_c(length, 1)
        graph.connect(transforms[a], (product, 0))
        graph.connect(transforms[b], (product, 1))
        # The integrator's input buffer holds a whole average, so keep that short.
        graph.connect(product, blocks.integrate_cc(min(32, samples // length), length), sums[a, b])
    graph.run()

    cross = np.zeros((length, len(sources), len(sources)), complex)
    for (a, b), sink in sums.items():
        cross[:, a, b] = np.reshape(sink.data(), (-1, length)).sum(axis=0)
    return tree_of(cross)
