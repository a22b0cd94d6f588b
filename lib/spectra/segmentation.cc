// SPDX-License-Identifier: GPL-3.0-or-later
#include "spectra/segmentation.h"

#include "support/fft.h"

#include <algorithm>
#include <cmath>

namespace gr::chowliu {
namespace {

// Long enough to judge a link by, short enough to follow a change.
constexpr int robust_block_samples = 8192;
// Enough to choose the longest automatic segment from.
constexpr int bartlett_block_samples = 16384;
constexpr int min_block_segments = 16;
// Where the sums outgrow the cache, each trip through them should add this many segments.
constexpr int large_block_segments = 64;
constexpr int large_channels = 24;
constexpr int large_max_length = 2048;

} // namespace

segmentation::segmentation(int channels, const frequency_grid& bins, method how)
    : grid(bins), windowed(how == method::robust)
{
    const bool large =
        !windowed && channels >= large_channels && grid.length <= large_max_length;
    const int samples = windowed ? robust_block_samples : bartlett_block_samples;
    const int segments = (samples + hop() - 1) / hop();
    block_segments = std::max((segments + 3) / 4 * 4,
                              large ? large_block_segments : min_block_segments);
}

aligned_buffer<float> segmentation::window() const
{
    aligned_buffer<float> taps(grid.length, 1.0F);
    for (int n = 0; windowed && n < grid.length; ++n) {
        taps[n] = static_cast<float>(0.5 - 0.5 * std::cos(two_pi * n / grid.length));
    }
    return taps;
}

double segmentation::independent_segments(double segments) const
{
    // Hann segments that overlap by half correlate by 1/6.
    return windowed ? segments / (1 + 2 * (1 - 1 / segments) / 36) : segments;
}

std::vector<band> normalised_bands(const settings& options)
{
    const double rate = options.sample_rate > 0 ? options.sample_rate : 1;
    std::vector<band> bands = options.bands;
    for (auto& [low, high] : bands) {
        low /= rate;
        high /= rate;
    }
    return bands;
}

aligned_buffer<float> bin_weights(const frequency_grid& grid, const settings& options)
{
    aligned_buffer<float> weights(grid.padded_bins(), 0.0F);
    const auto use = [&](int bin) {
        weights[bin] = static_cast<float>(grid.information_scale() *
                                          grid.multiplicity(bin) / grid.length);
    };
    for (int bin = 0; options.bands.empty() && bin < grid.bins(); ++bin) {
        use(bin);
    }
    for (const auto& [low, high] : normalised_bands(options)) {
        constexpr double rounding = 1e-9;
        auto first = static_cast<int>(std::ceil(low * grid.length - rounding));
        auto last = static_cast<int>(std::floor(high * grid.length + rounding));
        if (first > last) {
            first = last =
                std::clamp(static_cast<int>(std::lround((low + high) / 2 * grid.length)),
                           -grid.length / 2,
                           grid.length / 2);
        }
        for (int bin = first; bin <= last; ++bin) {
            use((bin + grid.length) % grid.length);
        }
    }
    return weights;
}

} // namespace gr::chowliu
