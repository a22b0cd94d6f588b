// SPDX-License-Identifier: GPL-3.0-or-later
#include "supervision/segment_length.h"

#include "spectra/cross_spectra.h"

namespace gr::chowliu {
namespace {

// Spans links of some 30 taps; the ranking weight makes up for it on shorter ones.
constexpr int usual_length = 256;
constexpr int longest_for_links = 1024;
constexpr int longest_for_bands = 16384;
constexpr double bins_in_bands = 16;
// Pairs times bins, at 88 bytes each: 6 GiB for the usual length, 0.75 GiB for more.
constexpr double usual_cells = 0x1p26 * 1.01;
constexpr double extra_cells = 0x1p23 * 1.01;

int power_of_two_below(double value)
{
    return 1 << std::ilogb(std::clamp(value, 1.0, 0x1p30));
}

int affordable(int channels, double cells)
{
    return power_of_two_below(cells /
                              static_cast<double>(pair_table<float>::pairs(channels)));
}

int within_memory(int channels, int wanted)
{
    return std::max(std::min(usual_length, affordable(channels, usual_cells)),
                    std::min(wanted, affordable(channels, extra_cells)));
}

} // namespace

int preferred_length(int channels, const settings& options)
{
    if (options.segment_length > 0) {
        return options.segment_length;
    }
    double width = options.bands.empty() ? 1 : 0;
    for (const auto& [low, high] : normalised_bands(options)) {
        width += high - low;
    }
    return within_memory(
        channels,
        std::min(longest_for_bands, power_of_two_below(1.999 * bins_in_bands / width)));
}

int first_length(int channels, const settings& options, index_t samples)
{
    if (options.segment_length > 0) {
        return options.segment_length;
    }
    const int preferred = preferred_length(channels, options);
    // Bartlett: M and L grow together, as the paper asks. Otherwise 5 segments or more.
    const auto count = static_cast<double>(samples);
    const double most =
        options.method == method::bartlett
            ? std::min(count / 4,
                       2 * std::sqrt(count) * std::max(1, preferred / usual_length))
            : count / 3;
    return std::clamp(power_of_two_below(most), min_segment_length, preferred);
}

int longest_length(int channels, const settings& options)
{
    return std::max(preferred_length(channels, options),
                    within_memory(channels, longest_for_links));
}

double memory_needed(int channels, const segmentation& cut, index_t horizon)
{
    const double row = 2.0 * sizeof(float) * (cut.grid.padded_bins() + group_bins);
    // The batches, the float64 total, and the coherency at readout.
    const double tables =
        (cut.windowed || horizon > 0 ? cross_spectra::most_batches : 1) + 3;
    // Spectra of a block and of a trial or two, and as many samples in the ring.
    const double rows_per_input = 4.0 * cut.warm_up_segments();
    return row * (tables * static_cast<double>(pair_table<float>::pairs(channels)) +
                  rows_per_input * channels);
}

} // namespace gr::chowliu
