// SPDX-License-Identifier: GPL-3.0-or-later
#include "latent/signatures.h"

#include <algorithm>
#include <cmath>

namespace gr::chowliu {
namespace {

//! Times the chance level from which a bin's signature is good to about a tenth.
constexpr double occupied_level = 12;
//! The same, summed over a band: a few bins that only just pass are not one.
constexpr double band_level = 80;
//! In a gap, no pair has more than a few times the chance level, or than this share of
//! what the bands beside it have. Fading links do not all get as quiet at once.
constexpr double gap_level = 5;
constexpr double gap_depth = 0.003;
//! The squared cosine above which two signatures are of the same source.
constexpr double same_source = 0.8;
//! A signature changes this much more at a jump than over as many bins on both sides.
constexpr double jump_contrast = 3.5;
constexpr double resonance_gain = 1.5;

} // namespace

signatures::signatures(const pair_cache& pairs, const std::vector<int>& inputs)
    : d_grid(pairs.coherency().grid),
      d_chance(1 / pairs.segments({ inputs[0], inputs[1] }))
{
    const coherency_matrix& coherency = pairs.coherency();
    for (int rank = 0; rank < d_grid.bins(); ++rank) {
        if (pairs.usable()[d_grid.ascending(rank)] > 0) {
            d_bins.push_back(d_grid.ascending(rank));
        }
    }
    const auto count = static_cast<Eigen::Index>(inputs.size());
    const auto places = static_cast<Eigen::Index>(d_bins.size());
    const Eigen::ArrayXXd power = coherency.power(d_bins, inputs);
    d_gain = (power.rowwise() / power.colwise().mean()).sqrt();

    Eigen::ArrayXXf heard = Eigen::ArrayXXf::Zero(count, places);
    for (Eigen::Index i = 0; i < count; ++i) {
        for (Eigen::Index j = 0; j < i; ++j) {
            const coherency_view pair = coherency.pair(inputs[i], inputs[j]);
            for (Eigen::Index place = 0; place < places; ++place) {
                heard(i, place) += pair.coherence(d_bins[place]);
                heard(j, place) += pair.coherence(d_bins[place]);
            }
        }
    }

    d_level.resize(places);
    d_top_level.resize(places);
    d_vectors.resize(count, places);
    Eigen::ArrayXd coherence(count);
    for (Eigen::Index place = 0; place < places; ++place) {
        Eigen::Index best = 0;
        heard.col(place).maxCoeff(&best);
        auto vector = d_vectors.col(place);
        for (Eigen::Index i = 0; i < count; ++i) {
            vector[i] =
                i == best ? 0 : coherency.pair(inputs[best], inputs[i])[d_bins[place]];
        }
        coherence = vector.cwiseAbs2();
        d_top_level[place] = coherence.maxCoeff();
        vector[best] = std::sqrt(d_top_level[place]);
        vector.array() *= d_gain.row(place).transpose();
        vector.normalize();
        std::nth_element(
            coherence.begin(), coherence.begin() + count / 2, coherence.end());
        d_level[place] = coherence[count / 2];
    }
}

double signatures::likeness(int a, int b) const
{
    return std::norm(d_vectors.col(a).dot(d_vectors.col(b)));
}

double signatures::likeness_but_for_sign(int a, int b) const
{
    const Eigen::ArrayXcd terms =
        d_vectors.col(a).array().conjugate() * d_vectors.col(b).array();
    double best = 0;
    for (const std::complex<double> term : terms) {
        best = std::max(best, std::norm(terms.sum() - 2.0 * term));
    }
    return best;
}

int signatures::distance(int from, int to) const
{
    return (d_bins[to] - d_bins[from] + d_grid.length) % d_grid.length;
}

bool signatures::jumps_at(int place, const bin_mask& shared) const
{
    const int below = place - border_bins;
    const int above = place + border_bins;
    const int lowest = below - 2 * border_bins;
    const int highest = above + 2 * border_bins;
    if (lowest < 0 || highest >= d_level.size() ||
        distance(lowest, highest) != highest - lowest ||
        shared.segment(lowest, below - lowest).any() ||
        shared.segment(above, highest - above).any()) {
        return false;
    }
    const double change = 1 - likeness(below, above);
    const double drift = 2 - likeness(lowest, below) - likeness(above, highest);
    if (change < 1 - same_source || change < jump_contrast * drift) {
        return false;
    }
    // A link's phase also turns abruptly, at a null and at a resonance.
    const auto inside = d_gain.middleRows(below, above - below).colwise().maxCoeff();
    return likeness_but_for_sign(below, above) < same_source &&
           (inside < resonance_gain * d_gain.row(lowest).max(d_gain.row(highest))).all();
}

bool signatures::is_gap(bin_range lower, bin_range upper) const
{
    const auto peak = [this](bin_range range) {
        return d_level.segment(range.first, range.size()).maxCoeff();
    };
    // The median passes over the skirts of the bands.
    Eigen::ArrayXd between = d_top_level.segment(lower.last, upper.first - lower.last);
    const auto median = between.begin() + between.size() / 2;
    std::nth_element(between.begin(), median, between.end());
    return *median <
           gap_level * d_chance + gap_depth * std::min(peak(lower), peak(upper));
}

std::vector<bin_range> signatures::occupied() const
{
    const bin_range all{ 0, static_cast<int>(d_bins.size()) };
    std::vector<bin_range> ranges;
    for (const bin_range run : runs_of(all, [&](int place) {
             return d_level[place] > occupied_level * d_chance;
         })) {
        if (d_level.segment(run.first, run.size()).sum() < band_level * d_chance) {
            continue;
        }
        if (ranges.empty() || is_gap(ranges.back(), run)) {
            ranges.push_back(run);
        } else {
            ranges.back().last = run.last;
        }
    }
    return ranges;
}

std::vector<bin_range> signatures::cut_at_jumps(bin_range range,
                                                const bin_mask& shared) const
{
    std::vector<bin_range> pieces;
    int first = range.first;
    for (const bin_range jump :
         runs_of(range, [&](int place) { return jumps_at(place, shared); })) {
        const int middle = (jump.first + jump.last) / 2;
        if (middle - first > border_bins && range.last - middle > border_bins) {
            pieces.push_back({ first, middle - 1 });
            first = middle + 1;
        }
    }
    pieces.push_back({ first, range.last });
    return pieces;
}

//! What each input's delay against the reference does to its phase from bin to bin.
Eigen::ArrayXcd signatures::turn_per_bin(bin_range range, Eigen::Index reference) const
{
    Eigen::ArrayXcd turn = Eigen::ArrayXcd::Zero(d_vectors.rows());
    for (int place = range.first + 1; place < range.last; ++place) {
        const Eigen::ArrayXcd step =
            d_vectors.col(place).array() * d_vectors.col(place - 1).array().conjugate();
        turn += d_level[place] * step * std::conj(step[reference]);
    }
    return turn;
}

bool signatures::continues(bin_range lower, bin_range upper) const
{
    const int from = lower.last - 1 - std::min(border_bins, lower.size() / 2);
    const int to = upper.first + std::min(border_bins, upper.size() / 2);
    Eigen::Index reference = 0;
    d_vectors.col(from).cwiseAbs2().maxCoeff(&reference);
    const Eigen::ArrayXd angle =
        (turn_per_bin(lower, reference) + turn_per_bin(upper, reference)).arg();
    const Eigen::VectorXcd carried =
        d_vectors.col(from).array() *
        (std::complex<double>(0, distance(from, to)) * angle).exp();
    return std::max(likeness(from, to), std::norm(carried.dot(d_vectors.col(to)))) >
           same_source;
}

} // namespace gr::chowliu
