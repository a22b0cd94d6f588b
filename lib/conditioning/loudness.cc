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
// An outlier in one input of many moves no common weight, so from here it is turned
// down by itself.
constexpr double lone_headroom = 3;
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

// Bins this share of the band apart stay in step only for an event of a few samples.
bool is_impulse(int channel,
                int segment,
                const segment_spectra& block,
                const Eigen::ArrayXf& whitener)
{
    constexpr int steps_in_band = 32;
    constexpr double in_step = 0.6;
    const frequency_grid& grid = block.cut().grid;
    const int step = grid.length / steps_in_band;
    // Closer bins are in step under the window alone.
    if (step < 2) {
        return false;
    }
    const int bins = grid.bins();
    const Eigen::ArrayXcf spectrum =
        block.spectrum(channel, segment) * whitener.head(bins).sqrt();
    return std::abs((spectrum.head(bins - step).conjugate() * spectrum.tail(bins - step))
                        .sum()) > in_step * spectrum.abs2().sum();
}

//! Leaves out either end of the block if an input is faint throughout it. Whether its
//! gain stepped or its source stopped, those segments would only dilute its links.
void drop_faint_ends(segment_spectra& block, const Eigen::ArrayXd& usual_energy)
{
    constexpr double faint = 0.4;
    constexpr int fewest_segments = 4;
    // With fewer bins a segment is often that faint by chance.
    constexpr int fewest_bins = 32;
    const int size = block.size();
    interval kept = block.all();
    for (int channel = 0;
         channel < block.channels() && block.cut().grid.bins() >= fewest_bins;
         ++channel) {
        const auto energy = block.energy.col(channel);
        const auto is_loud = [&](double value) {
            return value >= faint * usual_energy[channel];
        };
        const index_t first =
            std::find_if(energy.begin(), energy.end(), is_loud) - energy.begin();
        const auto reversed = energy.reverse();
        const index_t last =
            std::find_if(reversed.begin(), reversed.end(), is_loud) - reversed.begin();
        if (first < size) {
            kept.first = std::max(kept.first, first >= fewest_segments ? first : 0);
            kept.end =
                std::min<index_t>(kept.end, last >= fewest_segments ? size - last : size);
        }
    }
    for (int segment = 0;
         kept.size() >= std::max(fewest_segments, size / 8) && segment < size;
         ++segment) {
        if (segment < kept.first || segment >= kept.end) {
            block.weigh(segment, 0);
        }
    }
}

} // namespace

void loudness::input::learn_spectrum(int channel, const segment_spectra& block)
{
    const frequency_grid& grid = block.cut().grid;
    const Eigen::ArrayXf spectrum = quiet_spectrum(channel, block);
    // Bins further down than this hold the window's leakage, which comes and goes.
    constexpr float dynamic_range = 3e-5F;
    const float floor = std::max(dynamic_range * spectrum.maxCoeff(), 0x1p-80F);
    const auto bins = static_cast<float>(grid.bins());
    whitener = spectrum.max(floor).inverse() / bins;
    whitener.tail(grid.padded_bins() - grid.bins()) = 0;
    empty_share = static_cast<float>((spectrum.head(grid.bins()) < floor).count()) / bins;
}

void loudness::input::find_levels(int channel, const segment_spectra& block)
{
    constexpr int fewest_segments = 8;
    // A block is two runs; the warm-up, or a short record, is four.
    const int runs = std::clamp(block.size() / fewest_segments,
                                1,
                                block.size() == block.cut().block_segments ? 2 : 4);
    std::vector<float> energies;
    for (int run = 0; run < runs; ++run) {
        const interval segments = block.part(run, runs);
        energies.clear();
        for (index_t segment = segments.first; segment < segments.end; ++segment) {
            if (block.weights[segment] > 0) {
                energies.push_back(static_cast<float>(block.energy(segment, channel)));
            }
        }
        if (energies.empty()) {
            continue;
        }
        const double middle =
            kernels::median_of_few(energies.data(), static_cast<int>(energies.size()));
        double top = middle;
        for (auto segment = static_cast<int>(segments.first); segment < segments.end;
             ++segment) {
            const double energy = block.energy(segment, channel);
            impulses[segment] = energy > headroom * middle &&
                                is_impulse(channel, segment, block, whitener);
            top = impulses[segment] ? top : std::max(top, energy);
        }
        if (top > 0) {
            latest.push_back({ std::max(middle, silence * top), top });
        }
    }
}

void loudness::input::note_bursts()
{
    for (const level& run : latest) {
        const bool is_burst = run.top > headroom * usual.top;
        if (is_burst && !in_burst) {
            traffic = std::min(last_burst, run.top);
            last_burst = 0;
        }
        last_burst = is_burst ? std::max(last_burst, run.top) : last_burst;
        in_burst = is_burst;
    }
}

void loudness::measure(int channel, segment_spectra& block)
{
    input& state = d_inputs[channel];
    state.latest.clear();
    state.impulses.assign(block.size(), false);
    if (block.inputs[channel].constant) {
        block.energy.col(channel) = 0;
        return;
    }
    const bool is_new = !knows(channel);
    if (is_new) {
        state.learn_spectrum(channel, block);
    }
    Eigen::ArrayXf energy(block.size());
    kernels::weighted_energy(std::as_const(block).cells(channel, block.all()),
                             state.whitener.data(),
                             energy.data());
    // Empty bins count as steady, as they would under a noise floor.
    if (state.empty_share > 0) {
        energy += state.empty_share * kernels::median_of_few(energy.data(), block.size());
    }
    constexpr float loudest = 1e30F;
    block.energy.col(channel) = energy.min(loudest).cast<double>();
    state.find_levels(channel, block);
    if (is_new) {
        const std::vector<level> first = state.latest;
        state.remember();
        state.latest = first;
    }
    state.note_bursts();
    if (is_new) {
        state.latest.clear();
    }
}

void loudness::input::remember()
{
    recent.insert(recent.end(), latest.begin(), latest.end());
    latest.clear();
    if (recent.size() > remembered_runs) {
        recent.erase(recent.begin(), recent.end() - remembered_runs);
    }
    std::array<float, remembered_runs> values{};
    for (const auto field : { &level::middle, &level::top }) {
        std::transform(recent.begin(),
                       recent.end(),
                       values.begin(),
                       [&](const level& run) { return static_cast<float>(run.*field); });
        usual.*field =
            recent.empty()
                ? 1
                : kernels::median_of_few(values.data(), static_cast<int>(recent.size()));
    }
}

bool loudness::has_heard_bursts() const
{
    return std::any_of(d_inputs.begin(), d_inputs.end(), [](const input& state) {
        return state.last_burst > 0 || state.usual.top > headroom * state.usual.middle;
    });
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
        // A gain scales the quiet and the loud segments alike; traffic does not. Only the
        // last run's top counts, as the first may begin before the step.
        double least =
            state.latest.empty() ? 1 : state.latest.back().top / state.usual.top;
        double most = least;
        double sum = 0;
        for (const level& run : state.latest) {
            const double ratio = run.middle / state.usual.middle;
            least = std::min(least, ratio);
            most = std::max(most, ratio);
            sum += ratio;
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
        run = { run.middle / step, run.top / step };
    }
}

// One weight serves all inputs, which keeps the linear relations between them.
void loudness::weigh(segment_spectra& block, const std::vector<double>& steps) const
{
    std::vector<int> heard;
    Eigen::ArrayXd middle(block.channels());
    Eigen::ArrayXd top(block.channels());
    bool calm = true;
    for (int channel = 0; channel < block.channels(); ++channel) {
        const input& state = d_inputs[channel];
        const double step = steps.empty() ? 1 : steps[channel];
        middle[channel] = step * state.usual.middle;
        top[channel] = step * std::max(state.usual.top, state.traffic);
        const double peak = block.energy.col(channel).maxCoeff();
        calm = calm && peak <= headroom * middle[channel];
        if (peak > 0) {
            heard.push_back(channel);
        }
    }
    drop_faint_ends(block, middle);

    Eigen::ArrayXd over_middle(heard.size());
    Eigen::ArrayXd over_top(heard.size());
    for (int segment = 0; !calm && segment < block.size(); ++segment) {
        for (index_t n = 0; n < over_top.size(); ++n) {
            const int channel = heard[n];
            const double energy = block.energy(segment, channel);
            over_middle[n] = energy / middle[channel];
            over_top[n] = d_inputs[channel].impulses[segment] ? over_middle[n]
                                                              : energy / top[channel];
            if (over_top[n] > lone_headroom) {
                block.scale(channel, segment, 1 / over_top[n]);
                over_middle[n] /= over_top[n];
            }
        }
        // What most inputs hear is levelled; what none is used to is all but dropped.
        const double common =
            std::max(1.0, median(over_middle.begin(), over_middle.end()) / headroom);
        const double unusual = std::max(1.0, over_top.mean() / headroom);
        if (common * unusual > 1) {
            block.weigh(segment, 1 / (common * unusual * unusual));
        }
    }
}

} // namespace gr::chowliu
