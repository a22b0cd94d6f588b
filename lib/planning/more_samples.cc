// SPDX-License-Identifier: GPL-3.0-or-later
#include "planning/more_samples.h"

#include <gnuradio/chowliu/report.h>

#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace gr::chowliu {
namespace {

//! An edge's confidence is the t distribution of its margin, from eight batches.
constexpr double degrees_of_freedom = 7;
//! A margin that looks like a tie is typically about this many standard errors wide.
constexpr double min_score = 0.7;
constexpr double negligible_doubt = 1e-6;
constexpr double growth_step = 1.15;

//! Does an edge differ from its rival only in which copy of a signal it ends at?
bool has_tie_between_copies(const topology& result)
{
    const auto raised = result.flags.find(flag_code::duplicate);
    if (raised == result.flags.end()) {
        return false;
    }
    const std::vector<int>& copies = raised->second.channels;
    return std::any_of(result.edges.begin(), result.edges.end(), [&](const edge& link) {
        if (!link.rival) {
            return false;
        }
        const std::array ends{ link.a, link.b, link.rival->a, link.rival->b };
        return std::all_of(ends.begin(), ends.end(), [&](int end) {
            return std::count(ends.begin(), ends.end(), end) == 2 ||
                   std::count(copies.begin(), copies.end(), end) > 0;
        });
    });
}

//! The standard errors by which the doubt that no edge accounts for, that of a missed
//! link between two trees, is ruled out. Empty if there is no such doubt.
std::optional<double> score_against_missed_link(const topology& result)
{
    if (static_cast<int>(result.edges.size()) + 1 == result.channels) {
        return std::nullopt;
    }
    double of_edges = 1;
    for (const edge& link : result.edges) {
        of_edges *= link.confidence;
    }
    if (result.confidence >= (1 - negligible_doubt) * of_edges) {
        return std::nullopt;
    }
    return std::max(
        min_score,
        quantile(boost::math::normal(), std::max(result.confidence / of_edges, 0.5)));
}

} // namespace

std::optional<std::int64_t> more_samples(const topology& result)
{
    if (result.confidence >= sure_confidence ||
        result.flags.count(flag_code::not_a_tree) != 0 ||
        has_tie_between_copies(result)) {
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
    if (const std::optional<double> score = score_against_missed_link(result)) {
        scores.push_back(*score);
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
