// SPDX-License-Identifier: GPL-3.0-or-later
#include "latent/pair_cache.h"

#include <algorithm>
#include <limits>

namespace gr::chowliu {
namespace {

//! The variance of the Hann window's power response, in squared bins.
constexpr float window_spread = 1.0F / 3;
//! A slope beyond this, in nepers a bin, is an unresolved edge and says nothing more.
constexpr float max_gain_slope = 0.5F;
constexpr std::size_t cached_pairs_per_input = 12;

//! Repeats the inner neighbour at both ends, where a central difference is missing.
void fill_ends(Eigen::ArrayXf& values)
{
    values[0] = values[1];
    values[values.size() - 1] = values[values.size() - 2];
}

} // namespace

pair_cache::pair_cache(const coherency_matrix& coherency, Eigen::ArrayXf usable)
    : d_coherency(coherency),
      d_usable(std::move(usable)),
      d_gain_slopes(coherency.channels)
{
}

float pair_cache::segments(std::initializer_list<int> inputs) const
{
    double least = std::numeric_limits<float>::max();
    for (const int a : inputs) {
        for (const int b : inputs) {
            least = a < b ? std::min(least, d_coherency.segments(a, b)) : least;
        }
    }
    return static_cast<float>(least);
}

const pair_evidence& pair_cache::operator()(int a, int b)
{
    const auto [place, is_new] =
        d_pairs.try_emplace(std::min(a, b) * d_coherency.channels + std::max(a, b));
    if (is_new) {
        place->second = derive(a, b);
    }
    return place->second;
}

void pair_cache::trim()
{
    if (d_pairs.size() > cached_pairs_per_input * d_coherency.channels) {
        d_pairs.clear();
    }
}

const Eigen::ArrayXf& pair_cache::gain_slope(int input)
{
    Eigen::ArrayXf& slope = d_gain_slopes[input];
    if (slope.size() == 0) {
        const Eigen::Index inner = d_usable.size() - 2;
        const Eigen::ArrayXd power = d_coherency.power.col(input)
                                         .head(d_usable.size())
                                         .max(std::numeric_limits<double>::min());
        slope.resize(d_usable.size());
        slope.segment(1, inner) =
            ((power.tail(inner) / power.head(inner)).cast<float>().log() / 4)
                .min(max_gain_slope)
                .max(-max_gain_slope);
        fill_ends(slope);
    }
    return slope;
}

pair_evidence pair_cache::derive(int a, int b)
{
    const Eigen::Index bins = d_usable.size();
    if (a == b) {
        return { Eigen::ArrayXf::Ones(bins), Eigen::ArrayXf::Zero(bins) };
    }
    const coherency_view view = d_coherency.pair(a, b);
    const Eigen::Map<const Eigen::ArrayXf> real(view.real, bins);
    const Eigen::Map<const Eigen::ArrayXf> imag(view.imag, bins);
    const float chance = 1 / segments({ a, b });
    pair_evidence pair{ real.square() + imag.square(), Eigen::ArrayXf(bins) };
    Eigen::ArrayXf& g = pair.coherence;

    // A response H loses the share window_spread * |d ln H / dk|^2 of its coherence. The
    // phase's part comes from the bins on either side. The gain's part comes from the
    // ratio of the powers, which follows the link only where the coherence is high.
    const Eigen::Index inner = bins - 2;
    pair.leakage.segment(1, inner) =
        ((g.head(inner) * g.tail(inner)).sqrt() - real.head(inner) * real.tail(inner) -
         imag.head(inner) * imag.tail(inner)) /
        2;
    fill_ends(pair.leakage);
    pair.leakage =
        window_spread * (pair.leakage - (1 - g) * (chance / 4) +
                         g.square().square() * (gain_slope(a) - gain_slope(b)).square());

    g -= (1 - g).square() * chance;
    return pair;
}

} // namespace gr::chowliu
