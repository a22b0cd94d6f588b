// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/chowliu/topology.h>

#include <cstdint>
#include <optional>

namespace gr::chowliu {

//! About how many more samples would raise the confidence of \p result to 0.95. Empty if
//! it is that sure already, or if its doubt is not of a kind that samples remove: a
//! misfit, or a tie between duplicate inputs.
std::optional<std::int64_t> more_samples(const topology& result);

} // namespace gr::chowliu
