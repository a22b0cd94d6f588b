// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <array>
#include <complex>

namespace gr::chowliu::kernels {

//! A block is cut into this many runs, each with a phase of its own.
constexpr int phase_runs = 4;
//! Rounding and leakage leave at least this much of any link unexplained.
constexpr float least_noise = 1e-5F;

//! Rows of padded bins that describe a link's past.
struct link_rows {
    const float* coherency = nullptr;     //!< P: real parts, then imaginary parts
    const float* from_centre = nullptr;   //!< f
    const float* power_weights = nullptr; //!< a row for each end
};

//! Sums over bins. R is a run's share of the block's coherency, whose coherence is g.
struct link_comparison {
    std::array<std::complex<float>, phase_runs> overlap; //!< conj(P) R
    std::array<std::complex<float>, phase_runs> moment;  //!< conj(P) R f
    std::array<float, 2> power{};                        //!< weighted, at each end
    float coherence = 0;                                 //!< |P|^2 g
    float noise = 0;                                     //!< |P|^2 (1 - g)
    float noise_moment = 0;                              //!< |P|^2 (1 - g) f^2
};

//! Holds a block against a link's past. \p runs are the pair_sums() of each run, one
//! after the other, and \p totals gets their sum.
link_comparison
compare_link(const link_rows& past, const float* runs, int bins, float* totals);

} // namespace gr::chowliu::kernels
