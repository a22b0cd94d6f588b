// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/chowliu/spectra.h>

#include <string>
#include <vector>

namespace gr::chowliu::python {

//! Python's Spectra, whose inputs may be named by label as a Topology's may.
struct labelled_spectra {
    chowliu::spectra spectra;
    std::vector<std::string> labels;

    pair_spectra pair(int a, int b) const { return spectra.pair(a, b); }
};

} // namespace gr::chowliu::python
