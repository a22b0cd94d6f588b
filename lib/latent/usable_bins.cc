// SPDX-License-Identifier: GPL-3.0-or-later
#include "latent/usable_bins.h"

#include <boost/math/constants/constants.hpp>

#include <algorithm>
#include <cmath>

namespace gr::chowliu {
namespace {

//! A bin's own power must be this far above what the window's sidelobes bring to it.
constexpr double sidelobe_margin = 30;
constexpr int first_sidelobe = 3;  //!< bins
constexpr int last_sidelobe = 128; //!< beyond it they are below float32's rounding

//! The Hann window's mean power response, \p distance bins off its centre.
double sidelobe(double distance)
{
    const double fall =
        boost::math::double_constants::pi * distance * (distance * distance - 1);
    return 1 / (2 * fall * fall);
}

//! In a filter's stopband, a bin holds a mix of the passband's frequencies.
void drop_stopbands(const frequency_grid& grid,
                    const Eigen::Ref<const Eigen::ArrayXd>& power,
                    Eigen::ArrayXf& usable)
{
    const double safe = sidelobe_margin * sidelobe(first_sidelobe) * power.maxCoeff();
    if (power.minCoeff() > safe) {
        return;
    }
    const int reach = std::min(last_sidelobe, grid.length / 2);
    Eigen::ArrayXd circle(grid.bins() + 2 * reach);
    for (int place = 0; place < circle.size(); ++place) {
        const int bin = (place - reach + grid.length) % grid.length;
        circle[place] = power[bin < grid.bins() ? bin : grid.length - bin];
    }
    Eigen::ArrayXd leaked = Eigen::ArrayXd::Zero(grid.bins());
    for (int distance = first_sidelobe; distance <= reach; ++distance) {
        leaked += sidelobe(distance) * (circle.segment(reach - distance, grid.bins()) +
                                        circle.segment(reach + distance, grid.bins()));
    }
    usable *= (power > sidelobe_margin * leaked).cast<float>();
}

} // namespace

Eigen::ArrayXf usable_bins(const coherency_matrix& coherency,
                           const std::vector<int>& inputs)
{
    Eigen::ArrayXf usable(coherency.grid.bins());
    for (int bin = 0; bin < usable.size(); ++bin) {
        const bool is_line = !coherency.line_bins.empty() && coherency.line_bins[bin];
        usable[bin] = coherency.bin_weight[bin] > 0 && !is_line ? 1 : 0;
    }
    for (const int input : inputs) {
        drop_stopbands(
            coherency.grid, coherency.power.col(input).head(usable.size()), usable);
    }
    return usable;
}

} // namespace gr::chowliu
