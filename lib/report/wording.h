// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/chowliu/topology.h>

#include <cstdint>
#include <string>
#include <vector>

//! How numbers and lists read in sentences, tables and graphs.
namespace gr::chowliu::wording {

//! "1,048,576"
std::string grouped(std::int64_t value);

//! "1 sample", "48,000 samples"
std::string counted(std::int64_t count, const std::string& noun);

//! "48,000 samples (1 s)"; the time is left out when the rate is unknown.
std::string span(std::int64_t samples, double sample_rate);

//! "2.4 MHz"
std::string with_prefix(double value, const std::string& unit);

//! "12.5 kHz", or "0.125 cycles/sample" when the rate is unknown.
std::string frequency(double value, double sample_rate);

//! "97.3%". Rounded down, so that doubt never reads as certainty.
std::string percent(double probability);

//! "a, b and c"; past \p most items, "a, b and 7 more".
std::string listed(const std::vector<std::string>& items, std::size_t most);

//! The printable names of \p nodes.
std::vector<std::string> names(const topology& result, const std::vector<int>& nodes);

} // namespace gr::chowliu::wording
