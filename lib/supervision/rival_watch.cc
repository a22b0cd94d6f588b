// SPDX-License-Identifier: GPL-3.0-or-later
#include "supervision/rival_watch.h"

namespace gr::chowliu {
namespace {

constexpr double clear_deviations = 7;
// Links that differ in colour change places by about this much as their power varies.
constexpr double least_lead = 0.1;

//! The least coherence on the path between a and b; 0 if there is none.
template <class Coherence>
double weakest_link(const forest& links, int a, int b, const Coherence& coherence)
{
    double weakest = links.connected(a, b) ? 1 : 0;
    while (weakest > 0 && a != b) {
        int& deeper = links.depth[a] >= links.depth[b] ? a : b;
        weakest = std::min<double>(weakest, coherence(deeper, links.parent[deeper]));
        deeper = links.parent[deeper];
    }
    return std::max(weakest, 0.0);
}

double nats(double coherence)
{
    return -std::log1p(-std::min<double>(coherence, max_coherence));
}

} // namespace

rival_watch::rival_watch(Eigen::ArrayXXf coherence)
    : d_past(std::move(coherence)),
      d_strikes(Eigen::ArrayXXi::Zero(d_past.rows(), d_past.cols()))
{
}

coherence_tally& rival_watch::prepare(const segment_spectra& block,
                                      const line_map& lines,
                                      const workspace& work)
{
    const frequency_grid& grid = block.cut().grid;
    const aligned_buffer<float> weights = bin_weights(grid, work.options);
    const Eigen::ArrayXf in_band =
        Eigen::ArrayXf::Map(weights.data(), grid.padded_bins()).ceil();
    d_bins = in_band.sum();
    d_tally.weights.resize(grid.padded_bins(), block.channels());
    work.pool.for_each(block.channels(), [&](int channel, int /*thread*/) {
        auto column = d_tally.weights.col(channel);
        column = in_band / block.power(channel, block.all()).max(0x1p-100F);
        for (int bin = 0; bin < grid.bins(); ++bin) {
            column[bin] = lines.covers(channel, bin) ? 0 : column[bin];
        }
    });
    return d_tally;
}

void rival_watch::inspect(const segment_spectra& block, const forest& links)
{
    const int channels = block.channels();
    const moments spread = block.moments(block.all());
    const Eigen::ArrayXf tallies = d_tally.sums.rowwise().sum();
    const auto noise = [&](int a, int b) {
        return 1 / block.cut().independent_segments(spread.equivalent_segments(a, b));
    };
    const auto now = [&](int a, int b) {
        return tallies[static_cast<index_t>(
                   pair_table<float>::index(channels, std::min(a, b), std::max(a, b)))] /
                   d_bins -
               noise(a, b);
    };
    const double independent_bins = std::max(1.0, d_bins / 2);
    for (int a = 0; a < channels; ++a) {
        for (int b = a + 1; b < channels; ++b) {
            const double coherence = now(a, b);
            const double rise = coherence - d_past(b, a);
            bool is_new = false;
            if (rise > 0 && !links.adjacent(a, b)) {
                const double per_bin = noise(a, b);
                const double error =
                    std::sqrt((2 * std::max(0.0F, d_past(b, a)) + per_bin) * per_bin /
                              independent_bins);
                const double margin = clear_deviations * error;
                if (rise > margin * (1 - coherence)) {
                    const double lead =
                        nats(coherence) - nats(weakest_link(links, a, b, now));
                    const double past_lead =
                        nats(d_past(b, a)) - nats(weakest_link(links, a, b, d_past));
                    is_new = lead > std::max(margin, least_lead * nats(coherence)) +
                                        2 * std::max(0.0, past_lead);
                }
            }
            d_strikes(b, a) = is_new ? d_strikes(b, a) + 1 : 0;
        }
    }
}

} // namespace gr::chowliu
