// SPDX-License-Identifier: GPL-3.0-or-later
#include "inference/tree_test.h"

#include "inference/thresholds.h"
#include "kernels/readout_kernels.h"
#include "support/distributions.h"

#include <numeric>

namespace gr::chowliu {
namespace {

constexpr double false_alarm_chance = 0.002;
// Finite segments blur every link a little, and with enough samples that alone is
// significant. So a misfit must also be this share of the weaker leg of its path...
constexpr double least_share = 0.05;
// ...and this rate, over the whole band.
constexpr double least_rate = 1e-3;
// Pairs whose path and whose own rate are both lost in noise are not worth testing.
constexpr double least_significance = 3;
constexpr double fewest_segments = 4;
constexpr double short_record_segments = 64;

} // namespace

double partial_rate(const coherency_matrix& coherency,
                    int a,
                    int b,
                    int given,
                    const float* weights,
                    float* coherence)
{
    const coherency_view first = coherency.pair(a, given);
    const coherency_view second = coherency.pair(given, b);
    const kernels::triangle_rows rows{ coherency.values.row(a, b),
                                       first.real,
                                       second.real,
                                       first.imag_sign,
                                       second.imag_sign };
    return kernels::partial_information(
        rows, weights, coherency.grid.padded_bins(), coherence);
}

misfit misfitting_inputs(const ranking& pairs,
                         const forest& tree,
                         bool clocks_move,
                         thread_pool& pool)
{
    const coherency_matrix& coherency = pairs.coherency;
    const mi_rates& rates = pairs.rates;
    const aligned_buffer<float> weights = coherency.weights_between_lines();
    const double bandwidth = std::accumulate(weights.begin(), weights.end(), 0.0);
    if (bandwidth == 0) {
        return {};
    }
    const double tests = static_cast<double>(pair_table<float>::pairs(tree.nodes() - 1));
    const double threshold = gamma_threshold(
        rates.shape() * bandwidth / rates.bandwidth(), false_alarm_chance / tests);

    const moments& totals = pairs.seen.moments();
    const bool is_clean = !clocks_move && weights == coherency.bin_weight &&
                          totals.weight > 0.999 * totals.segments;

    // Each input's suspect partners, and whether they misfit clearly.
    std::vector<std::vector<std::pair<int, bool>>> partners(tree.nodes());
    pool.for_each(tree.nodes(), [&](int a, int /*thread*/) {
        std::vector<int> first_step(tree.nodes());
        tree.walk_from(a, [&](int b, int previous) {
            const int via = first_step[b] = previous == a ? b : first_step[previous];
            if (b < a || via == b ||
                std::max(rates.significance(b, a), rates.significance(b, via)) <
                    least_significance) {
                return;
            }
            const double segments = std::min({ coherency.segments(b, a),
                                               coherency.segments(via, a),
                                               coherency.segments(b, via) });
            if (segments < fewest_segments) {
                return;
            }
            const double bias = bandwidth / (segments - 2);
            const double leg = std::min(rates.corrected(via, a), rates.corrected(b, via));
            const double blur =
                segments < short_record_segments
                    ? std::max(1.0, thresholds::sharp_length / coherency.grid.length)
                    : 1;
            const double excess =
                partial_rate(coherency, a, b, via, weights.data()) - threshold * bias;
            const double suspect = std::min(
                thresholds::suspect_share * bandwidth,
                (is_clean ? thresholds::clean_suspect_share : thresholds::suspect_share) *
                    leg);
            if (excess > blur * std::max(0.0, suspect)) {
                partners[a].emplace_back(
                    b,
                    excess > std::max(least_rate * bandwidth, blur * least_share * leg));
            }
        });
    });

    std::set<int> clear;
    std::set<int> suspected;
    for (int a = 0; a < tree.nodes(); ++a) {
        for (const auto& [b, is_clear] : partners[a]) {
            // A pair that the user forbade is known not to fit.
            if (pairs.is_allowed(a, b)) {
                suspected.insert({ a, b });
                if (is_clear) {
                    clear.insert({ a, b });
                }
            }
        }
    }
    return { { clear.begin(), clear.end() }, { suspected.begin(), suspected.end() } };
}

} // namespace gr::chowliu
