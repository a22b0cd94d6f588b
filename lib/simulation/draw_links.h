// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/chowliu/network.h>

#include <random>
#include <vector>

namespace gr::chowliu {

//! The links that \p settings describe, with what they leave open drawn from \p engine.
//! \throws std::invalid_argument naming the value and the limit that it breaks
std::vector<network_link> draw_links(int channels,
                                     sample_kind kind,
                                     const network_settings& settings,
                                     std::mt19937_64& engine);

} // namespace gr::chowliu
