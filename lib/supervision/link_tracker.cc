// SPDX-License-Identifier: GPL-3.0-or-later
#include "supervision/link_tracker.h"

#include <numeric>

namespace gr::chowliu {
namespace {

constexpr double clear_deviations = 5;
// A phase this noisy, in radians, would do more harm than good.
constexpr double noisiest_phase = 0.25;
// Below this the block and its past differ by more than a clock can explain.
constexpr double least_agreement = 0.7;
constexpr double whole_sample = 0.7;

//! The smaller of two values of one sign, or else 0.
double agreed(double one, double other)
{
    return one * other > 0 ? std::copysign(std::min(std::abs(one), std::abs(other)), one)
                           : 0;
}

} // namespace

double link_tracker::rate_finder::after(double correction, index_t time, index_t block)
{
    const double rate =
        correction /
        static_cast<double>(last_time < 0 ? block : std::max(block, time - last_time));
    const double steady = agreed(rate, last_rate);
    last_time = time;
    last_rate = steady != 0 && steady == rate ? 0 : rate;
    return steady;
}

void link_tracker::follow_phase(const link_reading& now,
                                const segment_spectra& block,
                                link_motion& motion)
{
    const std::complex<double> sum =
        std::accumulate(now.runs.begin(), now.runs.end(), std::complex<double>());
    const double run_noise = now.phase_noise / std::sqrt(phase_runs);
    std::array<double, phase_runs> phases{};
    bool moves_within = false;
    for (int run = 0; run < phase_runs; ++run) {
        const double error = run_noise / std::abs(now.runs[run]);
        phases[run] = std::arg(error < noisiest_phase ? now.runs[run] : sum);
        moves_within = moves_within ||
                       std::abs(std::remainder(phases[run] - std::arg(sum), two_pi)) >
                           clear_deviations * error;
    }
    const double error = now.phase_noise / now.agreement;
    if (!moves_within) {
        if (error > noisiest_phase ||
            std::abs(std::arg(sum)) < clear_deviations * error) {
            return;
        }
        phases.fill(std::arg(sum));
    }

    double turn_per_run = std::remainder(phases[1] - phases[0], two_pi);
    for (int run = 0; run < phase_runs; ++run) {
        motion.runs[run].phase += phases[run] / two_pi;
        turn_per_run =
            run == 0 ? turn_per_run
                     : agreed(turn_per_run,
                              std::remainder(phases[run] - phases[run - 1], two_pi));
    }
    const index_t length = block.cut().block();
    const double across =
        d_phase.after(std::arg(sum) / two_pi, block.first_time(), length);
    motion.onward.frequency = turn_per_run != 0 ? turn_per_run / two_pi * phase_runs /
                                                      static_cast<double>(length)
                                                : across;
    motion.onward.phase += (phases.back() - turn_per_run * (phase_runs - 1) / 2) / two_pi;
}

link_motion link_tracker::follow(const link_reference& past,
                                 const link_reading& now,
                                 const segment_spectra& block)
{
    link_motion motion;
    if (now.agreement < least_agreement) {
        return motion;
    }
    if (std::abs(now.delay) > clear_deviations * now.delay_error) {
        motion.runs.fill({ now.delay, 0, now.delay * past.centre() });
        motion.onward = motion.runs[0];
        motion.onward.drift =
            d_delay.after(now.delay, block.first_time(), block.cut().block());
        motion.jumped =
            std::abs(now.delay) > whole_sample + clear_deviations * now.delay_error;
    }
    if (block.cut().grid.is_complex) {
        follow_phase(now, block, motion);
    }
    return motion;
}

} // namespace gr::chowliu
