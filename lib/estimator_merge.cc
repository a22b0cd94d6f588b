// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimator_state.h"

#include "support/order_statistics.h"
#include "support/raise_flag.h"
#include "support/refuse.h"

#include <sstream>

namespace gr::chowliu {
namespace {

// An input whose level differs by more than this from the others' has had a gain step.
constexpr double gain_step = 1.5;

void check_match(const estimator& one, const estimator& other)
{
    if (&one == &other) {
        refuse("an estimator cannot be merged with itself");
    }
    if (one.channels() != other.channels()) {
        refuse("cannot merge {} channels with {}", one.channels(), other.channels());
    }
    if (one.kind() != other.kind()) {
        refuse("cannot merge real samples with complex ones");
    }
    settings::for_each_field(
        [&](const std::string& name, auto field, const char* /*description*/) {
            if (name != "threads" && one.settings().*field != other.settings().*field) {
                refuse("cannot merge estimators that differ in {}", name);
            }
        });
    if (one.settings().horizon > 0) {
        refuse("cannot merge under a horizon of {} samples; use -1",
               one.settings().horizon);
    }
}

bool has_signal(const reading& stretch)
{
    return !stretch.is_empty() && stretch.seen().moments().energy.sum() > 0;
}

//! What each of their inputs must be turned by, for their links to lie on ours.
alignment match_clocks(const workspace& work, const reading& ours, const evidence& theirs)
{
    const evidence seen = ours.seen();
    const settings options = for_survey(work.options);
    ranking pairs(seen, ours.inputs.gains, &ours.lines, options, work.pool);
    const forest links = survey(pairs, options).links;
    pair_offsets offsets;
    for (const auto& [a, b] : links.edges) {
        offsets[{ a, b }] = link_reference(seen, ours.lines, options, a, b)
                                .fit(theirs.sums(a, b), theirs.segments(a, b))
                                .offset;
    }
    return spread(links, offsets);
}

//! Brings the inputs whose gain stepped between the two stretches to our level.
void match_gains(const evidence& ours,
                 const evidence& theirs,
                 std::vector<double>& amplitudes)
{
    std::vector<double> ratios;
    for (int channel = 0; channel < ours.channels(); ++channel) {
        const auto level = [&](const evidence& seen) {
            return median(Eigen::ArrayXf(
                       seen.sums(channel, channel).col(2).head(seen.cut().grid.bins()))) *
                   seen.density_scale();
        };
        const double ratio =
            level(theirs) * amplitudes[channel] * amplitudes[channel] / level(ours);
        ratios.push_back(std::isnormal(ratio) ? ratio : 1);
    }
    const double usual = median(ratios);
    for (std::size_t channel = 0; channel < ratios.size(); ++channel) {
        if (const double step = ratios[channel] / usual;
            std::max(step, 1 / step) > gain_step) {
            amplitudes[channel] /= std::sqrt(step);
        }
    }
}

Eigen::ArrayXXcd bin_factors(const frequency_grid& grid,
                             const std::vector<double>& amplitudes,
                             const alignment& turns)
{
    Eigen::ArrayXXcd factors =
        Eigen::ArrayXXcd::Zero(grid.padded_bins(), static_cast<index_t>(turns.size()));
    for (int channel = 0; channel < factors.cols(); ++channel) {
        for (int bin = 0; bin < grid.bins(); ++bin) {
            factors(bin, channel) =
                std::polar(amplitudes[channel],
                           two_pi * (grid.frequency(bin) * turns[channel].delay -
                                     turns[channel].phase));
        }
    }
    return factors;
}

} // namespace

estimator estimator::sibling() const
{
    const reading now = d_impl->supervisor.read(d_impl->work());
    d_impl->require_enough(!now.is_empty());
    alignment tracks = delays_only(now.inputs.tracks, now.time);
    for (int channel = 0; channel < channels(); ++channel) {
        tracks[channel].frequency = now.inputs.tracks[channel].frequency;
    }
    estimator other(channels(), kind(), settings());
    other.d_impl->supervisor = { other.d_impl->samples,
                                 tracks,
                                 now.inputs.cut.grid.length };
    return other;
}

void estimator::merge(const estimator& other)
{
    check_match(*this, other);
    impl& self = *d_impl;
    const impl& them = *other.d_impl;
    const int our_length = self.supervisor.segment_length();
    const int their_length = them.supervisor.segment_length();
    if (our_length > 0 && their_length > 0 && our_length != their_length) {
        refuse("cannot merge segment lengths of {} and {}; set segment_length, or make "
               "the parts with sibling()",
               our_length,
               their_length);
    }
    const reading theirs = them.supervisor.read(them.work(), our_length);
    if (!has_signal(theirs)) {
        self.supervisor.merged_samples +=
            other.position() + them.supervisor.merged_samples;
        return;
    }
    const index_t our_samples = position() + self.supervisor.merged_samples;
    if (position() == 0 || !has_signal(self.supervisor.read(self.work()))) {
        std::stringstream state;
        other.save(state);
        estimator copy = load(state);
        copy.configure(settings());
        copy.d_impl->supervisor.merged_samples += our_samples;
        copy.set_interrupt(self.poll);
        *this = std::move(copy);
        return;
    }
    const segmentation& cut = theirs.inputs.cut;
    accumulator* target = self.supervisor.commit(self.work(), cut.grid.length);
    if (target == nullptr) {
        refuse("cannot merge into {} samples, which give no segment of {}; merge the "
               "other way round",
               position(),
               cut.grid.length);
    }
    self.wanted = 0;

    const std::vector<double> their_gains = them.gains(theirs.inputs);
    std::vector<double> amplitudes(channels(), 1);
    for (int channel = 0; channel < channels(); ++channel) {
        double& gain = target->inputs.gains[channel];
        gain = gain > 0 ? gain : their_gains[channel] / self.converter.scale(channel);
        if (their_gains[channel] > 0) {
            target->constant_blocks[channel] = 0;
            amplitudes[channel] =
                gain * self.converter.scale(channel) / their_gains[channel];
        }
    }
    alignment turns(channels());
    target->lines.add(theirs.lines);
    if (cut.windowed) {
        const reading ours = self.supervisor.read(self.work());
        turns = match_clocks(self.work(), ours, theirs.seen());
        match_gains(ours.seen(), theirs.seen(), amplitudes);
    }

    const Eigen::ArrayXXcd factors = bin_factors(cut.grid, amplitudes, turns);
    if (theirs.sums != nullptr) {
        target->sums.add(*theirs.sums, factors);
    }
    if (theirs.loose) {
        cross_spectra rest(channels(), cut, horizon_everything);
        rest.add(*theirs.loose, 1, *self.pool);
        target->sums.add(rest, factors);
    }
    self.supervisor.merged_samples +=
        other.position() - theirs.first_sample + them.supervisor.merged_samples;
    self.supervisor.merged_time =
        std::max(self.supervisor.merged_time, them.newest_time());
    for (auto [code, event] : theirs.flags) {
        if (event.sample) {
            *event.sample += our_samples;
        }
        // The others describe how their stretch ended, not the whole.
        if (code != flag_code::silent && code != flag_code::dead_channel) {
            raise(self.supervisor.events, code, event);
        }
    }
}

} // namespace gr::chowliu
