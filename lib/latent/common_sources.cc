// SPDX-License-Identifier: GPL-3.0-or-later
#include "latent/common_sources.h"

#include "latent/bin_matrix.h"
#include "latent/factor_model.h"
#include "latent/misfit.h"
#include "latent/signatures.h"

#include <Eigen/Cholesky>

#include <algorithm>
#include <cmath>

namespace gr::chowliu {
namespace {

//! Mean tetrad misfits: what one source stays under, and what several clearly pass.
constexpr float alone_misfit = 1;
constexpr float shared_misfit = 6;
//! Two sources leave nothing to test with fewer inputs.
constexpr std::size_t min_factor_inputs = 5;
//! The bins that are looked at closely. A fit costs far more than an inverse.
constexpr std::size_t inverted_bins = 64;
constexpr std::size_t fitted_bins = 5;
//! The share of the inputs' dependence that the sources may leave unexplained.
constexpr double model_tolerance = 0.015;
constexpr double fit_threshold = 4; //!< standard deviations
//! Leakage leaves independent pairs with up to this share of the mean partial coherence.
constexpr double negligible_share = 0.05;
//! A band beside an overlap must be wider than the window's blur.
constexpr int min_band_bins = 6;

//! \p range without the bins that its neighbours may reach, if it has some to spare.
bin_range interior(bin_range range)
{
    return range.size() > 3 * border_bins
               ? bin_range{ range.first + border_bins, range.last - border_bins }
               : range;
}

std::vector<int> bins_in(bin_range range, const std::vector<int>& bins)
{
    return { bins.begin() + range.first, bins.begin() + range.last };
}

//! How far each bin is from holding a single source.
Eigen::ArrayXf single_source_misfit(pair_cache& pairs, const std::vector<int>& inputs)
{
    Eigen::ArrayXf sum = Eigen::ArrayXf::Zero(pairs.usable().size());
    const std::size_t count = inputs.size();
    for (std::size_t i = 0; count >= 4 && i < count; ++i) {
        sum += tetrad_misfit(pairs,
                             inputs[i],
                             inputs[(i + 2) % count],
                             inputs[(i + 1) % count],
                             inputs[(i + 3) % count]);
    }
    return sum / static_cast<float>(count);
}

//! The coherency matrices of up to \p limit of \p bins, evenly spread.
std::vector<Eigen::MatrixXcd> probe(const coherency_matrix& coherency,
                                    const std::vector<int>& inputs,
                                    const std::vector<int>& bins,
                                    std::size_t limit)
{
    std::vector<Eigen::MatrixXcd> matrices(std::min(limit, bins.size()));
    for (std::size_t i = 0; i < matrices.size(); ++i) {
        matrices[i] = bin_matrix(
            coherency, inputs, bins[(2 * i + 1) * bins.size() / (2 * matrices.size())]);
    }
    return matrices;
}

//! Links among the inputs leave many pairs independent once the other inputs are known.
//! Unrecorded sources leave none.
bool has_independent_pairs(const std::vector<Eigen::MatrixXcd>& matrices, double segments)
{
    const Eigen::Index count = matrices.front().rows();
    Eigen::ArrayXXd partial = Eigen::ArrayXXd::Zero(count, count);
    for (const Eigen::MatrixXcd& matrix : matrices) {
        const Eigen::MatrixXcd precision =
            matrix.llt().solve(Eigen::MatrixXcd::Identity(count, count));
        const Eigen::VectorXd own = precision.diagonal().real();
        partial += precision.array().abs2() / (own * own.transpose()).array();
    }
    const auto bins = static_cast<double>(matrices.size());
    partial /= bins;
    const double typical = (partial.sum() - static_cast<double>(count)) /
                           static_cast<double>(count * (count - 1));
    const double chance =
        (1 + 1 / std::sqrt(bins)) / segments + negligible_share * typical;
    const Eigen::Index independent = (!(partial > chance)).count();
    return 3 * independent >= count * (count - 1);
}

//! The fewest sources, from two, that explain \p bins; 0 if no testable number does.
int overlapping_sources(const pair_cache& pairs,
                        const std::vector<int>& inputs,
                        const std::vector<int>& bins)
{
    const auto count = static_cast<int>(inputs.size());
    const double segments = pairs.segments({ inputs[0], inputs[1] }) - count;
    if (segments < count ||
        has_independent_pairs(probe(pairs.coherency(), inputs, bins, inverted_bins),
                              segments)) {
        return 0;
    }
    const std::vector<Eigen::MatrixXcd> matrices =
        probe(pairs.coherency(), inputs, bins, fitted_bins);
    // With more sources than about a third of the inputs, nearly anything can be fitted.
    for (int sources = 2; 3 * sources <= count + 1; ++sources) {
        const double freedom = static_cast<double>(matrices.size()) *
                               ((count - sources) * (count - sources) - count);
        double slack =
            (freedom + fit_threshold * std::sqrt(2 * freedom)) / (2 * segments);
        for (auto matrix = matrices.begin(); matrix != matrices.end() && slack > 0;
             ++matrix) {
            const factor_fit fit = fit_factors(*matrix, sources);
            slack -= std::max(0.0, fit.divergence - model_tolerance * fit.information);
        }
        if (slack > 0) {
            return sources;
        }
    }
    return 0;
}

} // namespace

common_sources
find_common_sources(pair_cache& pairs, const std::vector<int>& inputs, bool one_per_bin)
{
    const signatures spectrum(pairs, inputs);
    const std::vector<int>& bins = spectrum.bins();
    Eigen::ArrayXf misfit = Eigen::ArrayXf::Zero(static_cast<Eigen::Index>(bins.size()));
    if (!one_per_bin) {
        misfit = single_source_misfit(pairs, inputs)(bins);
    }
    const bin_mask is_shared = misfit > shared_misfit;
    const frequency_grid& grid = pairs.coherency().grid;

    common_sources found;
    found.untested_bins.setZero(grid.bins());
    bool is_tested = one_per_bin;
    const auto add_band = [&](bin_range range) {
        const double half_bin = 0.5 / grid.length;
        found.bands.emplace_back(
            std::max(grid.frequency(bins[range.first]) - half_bin,
                     grid.is_complex ? -0.5 : 0.0),
            std::min(grid.frequency(bins[range.last - 1]) + half_bin, 0.5));
        found.untested_bins(bins_in(interior(range), bins)) = 1;
    };

    std::vector<bin_range> single;
    const auto add_single = [&](bin_range stretch) {
        const bool is_known =
            std::any_of(single.begin(), single.end(), [&](bin_range lower) {
                return spectrum.continues(lower, stretch) ||
                       (grid.is_complex && spectrum.continues(stretch, lower));
            });
        found.count += is_known ? 0 : 1;
        single.push_back(stretch);
        add_band(stretch);
    };

    for (const bin_range range : spectrum.occupied()) {
        for (const bin_range stretch : spectrum.cut_at_jumps(range, is_shared)) {
            std::vector<int> shared;
            const bin_range inner = interior(stretch);
            for (int place = inner.first; place < inner.last; ++place) {
                if (is_shared[place]) {
                    shared.push_back(bins[place]);
                }
            }
            if (shared.empty()) {
                add_single(stretch);
                continue;
            }
            // Too few inputs to count them with can still tell that there are several.
            const int sources = inputs.size() < min_factor_inputs
                                    ? 2
                                    : overlapping_sources(pairs, inputs, shared);
            if (sources == 0) {
                return {};
            }
            is_tested = inputs.size() >= min_factor_inputs;
            found.count += sources;
            for (const bin_range run :
                 runs_of(stretch, [&](int place) { return !is_shared[place]; })) {
                if (run.size() >= min_band_bins &&
                    misfit.segment(run.first, run.size()).mean() < alone_misfit) {
                    add_band(run);
                }
            }
        }
    }
    if (is_tested) {
        found.untested_bins.resize(0);
    }
    return found;
}

} // namespace gr::chowliu
