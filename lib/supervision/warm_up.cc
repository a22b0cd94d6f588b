// SPDX-License-Identifier: GPL-3.0-or-later
#include "supervision/warm_up.h"

#include "supervision/segment_length.h"

namespace gr::chowliu {
namespace {

// Coarse or slow signals repeat a value for a while by chance.
constexpr index_t shortest_silence = 64;

index_t first_onset(const history& samples)
{
    index_t first = history::never;
    for (int channel = 0; channel < samples.channels(); ++channel) {
        first = std::min(first, samples.onset(channel));
    }
    return first;
}

} // namespace

index_t warm_up::length(const workspace& work) const
{
    const int bins = segment_length > 0 ? segment_length
                                        : preferred_length(work.channels(), work.options);
    return segmentation(
               work.channels(), { bins, work.samples.is_complex() }, work.options.method)
        .warm_up();
}

bool warm_up::slides(const workspace& work) const
{
    const index_t horizon = work.options.horizon;
    return (horizon > 0 && horizon <= length(work)) ||
           (work.is_robust() && first_onset(work.samples) == history::never);
}

std::vector<index_t> warm_up::first_indices(const workspace& work,
                                            bool skips_all_silence) const
{
    const history& samples = work.samples;
    std::vector<index_t> first = floors;
    const index_t earliest =
        std::max(first_onset(samples), *std::min_element(floors.begin(), floors.end()));
    for (int channel = 0; work.is_robust() && channel < work.channels(); ++channel) {
        const index_t onset = samples.onset(channel);
        // An input that has only just begun is not worth all that came before.
        if (onset != history::never && onset > first[channel] + shortest_silence &&
            (skips_all_silence ||
             4 * (samples.end() - onset) >= samples.end() - earliest)) {
            first[channel] = onset;
        }
    }
    if (slides(work)) {
        const index_t horizon = work.options.horizon;
        const index_t start =
            common_span(samples, tracks, floors).end -
            (horizon > 0 ? std::min(horizon, length(work)) : length(work));
        for (int channel = 0; channel < work.channels(); ++channel) {
            first[channel] =
                std::max(first[channel], start + tracks[channel].offset_at(start));
        }
    }
    return first;
}

calibration_request warm_up::request(const workspace& work) const
{
    return { first_indices(work, false),
             tracks,
             segment_length,
             true,
             !work.options.delays.empty() };
}

index_t warm_up::missing(const workspace& work) const
{
    if (slides(work)) {
        return length(work) / 2;
    }
    return std::max<index_t>(
        0,
        length(work) -
            common_span(work.samples, tracks, first_indices(work, true)).size());
}

index_t warm_up::oldest_needed(const workspace& work) const
{
    const std::vector<index_t> first = slides(work) ? first_indices(work, false) : floors;
    return *std::min_element(first.begin(), first.end());
}

} // namespace gr::chowliu
