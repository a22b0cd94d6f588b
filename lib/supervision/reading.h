// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "spectra/evidence.h"
#include "spectra/lines.h"

#include <gnuradio/chowliu/flags.h>

namespace gr::chowliu {

//! All that has been seen, at one moment. It is valid until the next sample is taken.
struct reading {
    front_end inputs;
    line_map lines;
    const cross_spectra* sums = nullptr;
    std::optional<segment_spectra> loose; //!< segments that are not in the sums
    index_t time = 0;

    index_t first_sample = 0;
    index_t evidence_age = 0;
    flag_map flags;

    bool is_empty() const { return sums == nullptr && !loose; }
    evidence seen() const { return { sums, loose ? &*loose : nullptr, inputs.cut }; }
};

} // namespace gr::chowliu
