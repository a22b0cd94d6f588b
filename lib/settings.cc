// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/chowliu/settings.h>

#include "inference/spanning_forest.h"
#include "support/refuse.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace gr::chowliu {
namespace {

constexpr int max_threads = 256;

void validate_labels(const std::vector<std::string>& labels, int channels)
{
    if (!labels.empty() && static_cast<int>(labels.size()) != channels) {
        refuse("labels has {} names, but there are {} channels", labels.size(), channels);
    }
    std::set<std::string> seen;
    for (const std::string& label : labels) {
        if (!seen.insert(label).second) {
            refuse("labels names two channels \"{}\"; each needs its own name", label);
        }
    }
}

void validate_bands(const settings& options, sample_kind kind)
{
    const double highest = options.sample_rate > 0 ? options.sample_rate / 2 : 0.5;
    const double lowest = kind == sample_kind::complex ? -highest : 0;
    for (const auto& [low, high] : options.bands) {
        if (!(low < high)) {
            refuse("bands has ({}, {}), but low must be below high", low, high);
        }
        if (low < lowest || high > highest) {
            refuse("bands has ({}, {}), but these inputs span {} to {} {}",
                   low,
                   high,
                   lowest,
                   highest,
                   options.sample_rate > 0
                       ? "Hz"
                       : "cycles a sample; give sample_rate to use Hz");
        }
    }
}

void validate_delays(const std::vector<std::int64_t>& delays, int channels)
{
    if (delays.empty()) {
        return;
    }
    if (static_cast<int>(delays.size()) != channels) {
        refuse(
            "delays has {} values, but there are {} channels", delays.size(), channels);
    }
    const auto [least, most] = std::minmax_element(delays.begin(), delays.end());
    if (*least < -max_delay || *most > max_delay || *most - *least > max_delay) {
        refuse("delays run from {} to {}, but the limit is {} samples",
               *least,
               *most,
               max_delay);
    }
}

std::set<node_pair>
valid_pairs(const char* name, const std::vector<node_pair>& pairs, int channels)
{
    std::set<node_pair> unique;
    for (const auto& [a, b] : pairs) {
        if (a == b || std::min(a, b) < 0 || std::max(a, b) >= channels) {
            refuse("{} has ({}, {}), but a pair is two different channels from 0 to {}",
                   name,
                   a,
                   b,
                   channels - 1);
        }
        unique.insert(std::minmax(a, b));
    }
    return unique;
}

void validate_known_edges(const settings& options, int channels)
{
    const std::set<node_pair> forbidden = valid_pairs("forbid", options.forbid, channels);
    node_sets joined(channels);
    for (const auto& [a, b] : valid_pairs("require", options.require, channels)) {
        if (forbidden.count({ a, b }) > 0) {
            refuse("({}, {}) is in both require and forbid", a, b);
        }
        if (!joined.join(a, b)) {
            refuse(
                "require has a loop, closed by ({}, {}), which no tree can hold", a, b);
        }
    }
}

} // namespace

std::string to_string(method value)
{
    return value == method::robust ? "robust" : "bartlett";
}

method parse_method(const std::string& name)
{
    for (const method value : { method::robust, method::bartlett }) {
        if (name == to_string(value)) {
            return value;
        }
    }
    refuse(R"(method is "{}", but must be "robust" or "bartlett")", name);
}

void settings::validate(int channels, sample_kind kind) const
{
    if (channels < 2 || channels > max_channels) {
        refuse("channels is {}, but must be from 2 to {}", channels, max_channels);
    }
    if (segment_length != 0 &&
        (segment_length < min_segment_length || segment_length > max_segment_length)) {
        refuse("segment_length is {}, but must be from {} to {}, or 0 to choose it",
               segment_length,
               min_segment_length,
               max_segment_length);
    }
    if (!(alpha > 0 && alpha < 1)) {
        refuse("alpha is {}, but must lie between 0 and 1", alpha);
    }
    if (!std::isfinite(sample_rate) || sample_rate < 0) {
        refuse("sample_rate is {}, but must be above 0, or 0 when unknown", sample_rate);
    }
    const std::int64_t shortest =
        std::int64_t{ 2 } * std::max(segment_length, min_segment_length);
    if (horizon < horizon_everything || (horizon > 0 && horizon < shortest)) {
        refuse("horizon is {}, but must be -1, 0, or at least two segments ({} samples)",
               horizon,
               shortest);
    }
    if (threads < 0 || threads > max_threads) {
        refuse("threads is {}, but must be from 1 to {}, or 0 to choose",
               threads,
               max_threads);
    }
    validate_labels(labels, channels);
    validate_bands(*this, kind);
    validate_delays(delays, channels);
    validate_known_edges(*this, channels);
}

} // namespace gr::chowliu
