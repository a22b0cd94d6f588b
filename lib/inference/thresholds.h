// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <array>

// What the tests of links and of the tree ask for. The planner must allow for the same.
namespace gr::chowliu::thresholds {

//! Tones too faint to find give independent inputs up to this rate, over the whole band.
constexpr double least_link_rate = 1e-5;
//! The link test looks at this many adjacent lags at once...
constexpr std::array<int, 3> lag_windows{ 1, 4, 16 };
//! ...in segments from this length.
constexpr int shortest_for_lag_windows = 4 * lag_windows.back();

//! A hidden node leaves at most 0.3 nats, however strong its links, and less beside a
//! receiver that hears it best. So this share of the weaker leg, or of a nat, is suspect.
constexpr double suspect_share = 0.03;
//! Impulses, tones and carriers leave traces that large. Without any, this share is too.
constexpr double clean_suspect_share = 0.005;
//! A short record forces segments shorter than this, which blur in proportion.
constexpr double sharp_length = 128;

} // namespace gr::chowliu::thresholds
