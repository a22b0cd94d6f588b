// SPDX-License-Identifier: GPL-3.0-or-later
#include "conditioning/loudness.h"

#include "support/order_statistics.h"

#include <utility>

namespace gr::chowliu {
namespace {

// A level is usual if half of this many runs, of half a block each, reach it.
constexpr std::size_t remembered_runs = 9;
// A smaller step in power costs a link under 1% of its coherence.
constexpr double least_step = 1.5;
// Up to twice the usual energy passes untouched.
constexpr double headroom = 2;
// An outlier in one input of many moves no common weight, and is cut to this by itself.
constexpr double lone_headroom = 6;
// Digital silence between packets counts as this far below them.
constexpr double silence = 1e-4;

//! The spectrum in the quieter runs, which a few impulses cannot reach.
Eigen::ArrayXf quiet_spectrum(int channel, const segment_spectra& block)
{
    constexpr int most_runs = 8;
    constexpr int fewest_runs = 4;
    constexpr int run_segments = 4;
    const int runs = std::min(most_runs, block.size() / run_segments);
    if (runs < fewest_runs) {
        return block.power(channel, block.all());
    }
    const int bins = block.cut().grid.padded_bins();
    Eigen::ArrayXf total = Eigen::ArrayXf::Zero(bins);
    Eigen::ArrayXf least =
        Eigen::ArrayXf::Constant(bins, std::numeric_limits<float>::max());
    Eigen::ArrayXf second = least;
    for (int run = 0; run < runs; ++run) {
        const Eigen::ArrayXf power = block.power(channel, block.part(run, runs));
        total += power;
        second = second.min(least.max(power));
        least = least.min(power);
    }
    constexpr float deepest = 1e-7F;
    return second.max(deepest * total);
}

Eigen::ArrayXf whitener_for(int channel, const segment_spectra& block)
{
    const frequency_grid& grid = block.cut().grid;
    Eigen::ArrayXf spectrum = quiet_spectrum(channel, block);
    // Bins further down than this hold rounding errors alone.
    constexpr float dynamic_range = 1e-13F;
    const float floor = std::max(dynamic_range * spectrum.maxCoeff(), 0x1p-80F);
    Eigen::ArrayXf whitener =
        spectrum.max(floor).inverse() / static_cast<float>(grid.bins());
    whitener.tail(grid.padded_bins() - grid.bins()) = 0;
    return whitener;
}

} // namespace

std::vector<loudness::level> loudness::levels_of(int channel,
                                                 const segment_spectra& block)
{
    constexpr int fewest_segments = 8;
    const int runs =
        std::max(1,
                 std::min(block.size() / fewest_segments,
                          std::max(4 * block.size() / block.cut().warm_up_segments(),
                                   block.size() < block.cut().block_segments ? 4 : 0)));
    std::vector<level> levels;
    std::vector<double> energies;
    for (int run = 0; run < runs; ++run) {
        const interval segments = block.part(run, runs);
        energies.clear();
        for (index_t segment = segments.first; segment < segments.end; ++segment) {
            if (block.weights[segment] > 0) {
                energies.push_back(block.energy(segment, channel));
            }
        }
        const auto count = static_cast<std::ptrdiff_t>(energies.size());
        if (count > 0) {
            const std::ptrdiff_t above =
                std::min(std::max<std::ptrdiff_t>(2, count / 16), count / 2);
            const double loud =
                select_rank(energies.begin(), energies.end(), count - 1 - above);
            const double middle =
                select_rank(energies.begin(), energies.end() - above, (count - 1) / 2);
            if (loud > 0) {
                levels.push_back({ std::max(middle, silence * loud), loud });
            }
        }
    }
    return levels;
}

void loudness::measure(int channel, segment_spectra& block)
{
    input& state = d_inputs[channel];
    state.latest.clear();
    if (block.inputs[channel].constant) {
        block.energy.col(channel) = 0;
        return;
    }
    const bool is_new = !knows(channel);
    if (is_new) {
        state.whitener = whitener_for(channel, block);
    }
    Eigen::ArrayXf energy(block.size());
    kernels::weighted_energy(std::as_const(block).cells(channel, block.all()),
                             state.whitener.data(),
                             energy.data());
    constexpr float loudest = 1e30F;
    block.energy.col(channel) = energy.min(loudest).cast<double>();
    state.latest = levels_of(channel, block);
    if (is_new) {
        if (state.latest.empty()) {
            state.latest.push_back({ block.energy.col(channel).maxCoeff() + silence,
                                     block.energy.col(channel).maxCoeff() + silence });
        }
        state.remember();
    }
}

void loudness::input::remember()
{
    recent.insert(recent.end(), latest.begin(), latest.end());
    latest.clear();
    if (recent.size() > remembered_runs) {
        recent.erase(recent.begin(), recent.end() - remembered_runs);
    }
    std::array<double, remembered_runs> values{};
    for (const auto field : { &level::middle, &level::loud }) {
        const auto end = std::transform(recent.begin(),
                                        recent.end(),
                                        values.begin(),
                                        [&](const level& run) { return run.*field; });
        usual.*field = recent.empty() ? 1 : median(values.begin(), end);
    }
}

void loudness::remember()
{
    for (input& state : d_inputs) {
        state.remember();
    }
}

std::vector<double> loudness::gain_steps() const
{
    std::vector<double> steps;
    bool stepped = false;
    for (const input& state : d_inputs) {
        // A gain scales the quiet and the loud segments of every run alike; traffic does
        // not.
        double least = std::numeric_limits<double>::max();
        double most = 0;
        double sum = 0;
        for (const level& run : state.latest) {
            for (const double ratio :
                 { run.middle / state.usual.middle, run.loud / state.usual.loud }) {
                least = std::min(least, ratio);
                most = std::max(most, ratio);
            }
            sum += run.middle / state.usual.middle;
        }
        const bool alike = !state.latest.empty() && most < least_step * least;
        steps.push_back(alike ? sum / static_cast<double>(state.latest.size()) : 1);
        stepped = stepped || steps.back() > least_step || steps.back() < 1 / least_step;
    }
    return stepped ? steps : std::vector<double>();
}

void loudness::undo_step(int channel, double step, segment_spectra& block)
{
    for (int segment = 0; segment < block.size(); ++segment) {
        block.scale(channel, segment, 1 / step);
    }
    for (level& run : d_inputs[channel].latest) {
        run = { run.middle / step, run.loud / step };
    }
}

// One weight serves all inputs, which keeps the linear relations between them.
void loudness::weigh(segment_spectra& block, const std::vector<double>& steps) const
{
    std::vector<int> heard;
    Eigen::ArrayXd per_middle(block.channels());
    Eigen::ArrayXd per_loud(block.channels());
    bool calm = true;
    for (int channel = 0; channel < block.channels(); ++channel) {
        const double step = steps.empty() ? 1 : steps[channel];
        per_middle[channel] = 1 / (step * d_inputs[channel].usual.middle);
        per_loud[channel] = 1 / (step * d_inputs[channel].usual.loud);
        const double peak = block.energy.col(channel).maxCoeff();
        calm = calm && peak * per_middle[channel] <= headroom;
        if (peak > 0) {
            heard.push_back(channel);
        }
    }
    std::vector<double> ratios(heard.size());
    for (int segment = 0; !calm && segment < block.size(); ++segment) {
        double unusual = 0;
        for (std::size_t n = 0; n < heard.size(); ++n) {
            const double energy = block.energy(segment, heard[n]);
            ratios[n] = energy * per_middle[heard[n]];
            unusual += energy * per_loud[heard[n]] / static_cast<double>(heard.size());
        }
        // What most inputs hear is levelled; what none is used to is all but dropped.
        const double common =
            std::max(1.0, median(ratios.begin(), ratios.end()) / headroom);
        const double factor =
            1 / (common * std::pow(std::max(1.0, unusual / headroom), 2));
        if (factor < 1) {
            block.weigh(segment, factor);
        }
        for (const int channel : heard) {
            const double excess =
                block.energy(segment, channel) * per_loud[channel] / lone_headroom;
            if (excess > 1) {
                block.scale(channel, segment, 1 / excess);
            }
        }
    }
}

} // namespace gr::chowliu
