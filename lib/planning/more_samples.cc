// SPDX-License-Identifier: GPL-3.0-or-later
#include "planning/more_samples.h"

#include <gnuradio/chowliu/report.h>

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>

namespace gr::chowliu {
namespace {

//! An edge's confidence is the t distribution of its margin, from eight batches.
constexpr double degrees_of_freedom = 7;
//! A margin that looks like a tie is typically about this many standard errors wide.
constexpr double min_score = 0.7;
constexpr double negligible_doubt = 1e-6;
constexpr double growth_step = 1.15;

} // namespace

std::optional<std::int64_t> more_samples(const topology& result)
{
    if (result.confidence >= sure_confidence ||
        result.flags.count(flag_code::not_a_tree) != 0) {
        return std::nullopt;
    }
    const boost::math::students_t noise(degrees_of_freedom);
    std::vector<double> scores;
    for (const edge& link : result.edges) {
        if (link.confidence < 1 - negligible_doubt) {
            scores.push_back(
                std::max(min_score, quantile(noise, std::max(link.confidence, 0.5))));
        }
    }
    if (scores.empty()) {
        return std::nullopt;
    }
    // Standard errors fall with the root of the samples.
    const auto doubt = [&](double growth) {
        double sum = 0;
        for (const double score : scores) {
            sum += cdf(noise, -score * std::sqrt(growth));
        }
        return sum;
    };
    double growth = growth_step;
    while (doubt(growth) > 1 - sure_confidence) {
        growth *= growth_step;
    }
    return std::llround((growth - 1) * static_cast<double>(result.samples));
}

} // namespace gr::chowliu
