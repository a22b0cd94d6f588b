// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "planning/link_profile.h"
#include "spectra/frequency_grid.h"

#include <vector>

namespace gr::chowliu {

//! Without a link, N times a pair's rate has this variance for each bin of Hann segments.
constexpr double rate_variance = 0.4;

//! About the segment length that the estimator chooses for short links.
int likely_length(int channels, double samples);

//! A rival whose margin had this standard error after this many samples.
struct measured_rival {
    double margin = 0;
    double error = 0;
    double samples = 0;
};

/*!
 * The chance of a wrong forest, as a sum over the two ways to get one: a link does not
 * stand out from chance, or a pair that skips one node outweighs it.
 */
class error_model
{
public:
    error_model(const std::vector<link_profile>& links,
                const std::vector<measured_rival>& measured,
                int channels,
                const frequency_grid& grid);

    double failure_chance(double samples) const;

private:
    //! After N samples its margin has the variance first_order / N + second_order / N^2.
    struct contest {
        double margin = 0;
        double first_order = 0;
        double second_order = 0;
        double copies = 1;
    };

    contest skipping(const link_profile& link, const link_profile& beside) const;
    double miss_chance(const Eigen::ArrayXd& energy_within, double samples) const;

    frequency_grid d_grid;
    int d_channels;
    std::vector<double> d_thresholds; //!< that the energy of 1, 2, 4, ... lags must pass
    std::vector<Eigen::ArrayXd> d_energies;
    std::vector<contest> d_contests;
};

} // namespace gr::chowliu
