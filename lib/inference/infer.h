// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "spectra/evidence.h"
#include "spectra/lines.h"
#include "spectra/spectra_data.h"

#include <gnuradio/chowliu/topology.h>

namespace gr::chowliu {

//! Fills in all that the spectra show: rates, edges, confidence, hidden nodes and flags.
void infer(const evidence& seen,
           const line_map& lines,
           const input_frame& frame,
           const settings& options,
           thread_pool& pool,
           topology& result);

} // namespace gr::chowliu
