// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <algorithm>
#include <chrono>
#include <limits>

namespace gr::chowliu::benchmark {

//! The shortest of up to five runs; fewer once a second has passed.
template <class Job>
double best_seconds(Job&& job)
{
    using clock = std::chrono::steady_clock;
    double best = std::numeric_limits<double>::infinity();
    double total = 0;
    for (int run = 0; run < 5 && total < 1; ++run) {
        const auto start = clock::now();
        job();
        const std::chrono::duration<double> taken = clock::now() - start;
        best = std::min(best, taken.count());
        total += taken.count();
    }
    return best;
}

//! Single-precision operations a second on one core, in multiply-adds on registers.
double peak_flops();

//! Complex samples a second through FFTs of \p length that stay in the cache.
double fft_rate(int length);

//! The instruction set that Highway dispatches to.
const char* target_name();

} // namespace gr::chowliu::benchmark
