// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "support/interval.h"

#include <gnuradio/chowliu/settings.h>

// What an estimator may take of the machine.
namespace gr::chowliu {

int thread_count(int channels, const settings& options);

//! How far apart inputs may be.
index_t reach(int channels, sample_kind kind);

//! \throws std::invalid_argument for bad settings, or a size past a limit
void check_size(int channels, sample_kind kind, const settings& options);

} // namespace gr::chowliu
