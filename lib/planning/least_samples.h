// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cmath>

namespace gr::chowliu {

//! Over a year at 20 MS/s.
constexpr double most_samples = 1e15;

//! The fewest samples, from \p fewest and to a hundredth, for which \p is_enough holds.
//! It must hold for most_samples.
template <class Predicate>
double least_samples(double fewest, Predicate is_enough)
{
    double low = fewest;
    double high = most_samples;
    while (high > 1.01 * low) {
        const double middle = std::sqrt(low * high);
        (is_enough(middle) ? high : low) = middle;
    }
    return high;
}

} // namespace gr::chowliu
