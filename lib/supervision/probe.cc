// SPDX-License-Identifier: GPL-3.0-or-later
#include "supervision/probe.h"

#include "spectra/long_spectrum.h"
#include "spectra/segmentation.h"
#include "support/order_statistics.h"

namespace gr::chowliu {
namespace {

constexpr index_t chunk_samples = 32;
// Traffic that is on air for more than this share of the time is kept whole.
constexpr double rare = 0.06;
constexpr float headroom = 2;
// Full whitening would raise the empty bins around a narrow signal to its level, so
// only what stands this far above the quiet bins is flattened.
constexpr float flat_above = 20;
// Noise passes this multiple of its mean in one bin of 400.
constexpr float tone_above = 6;
// Of all the power, in one bin.
constexpr float strong_tone = 0.15F;

void mute_outbursts(complex_buffer& values, index_t count)
{
    const index_t chunks = count / chunk_samples;
    auto pieces =
        Eigen::ArrayXXf::Map(as_floats(values.data()), 2 * chunk_samples, chunks);
    const Eigen::ArrayXd power = pieces.square().colwise().sum().cast<double>();
    Eigen::ArrayXd sorted = power;
    const double limit =
        headroom *
        select_rank(sorted.begin(),
                    sorted.end(),
                    static_cast<index_t>((1 - rare) * static_cast<double>(chunks - 1)));
    for (index_t chunk = 0; limit > 0 && chunk < chunks; ++chunk) {
        if (power[chunk] > limit) {
            pieces.col(chunk) *= static_cast<float>(limit / power[chunk]);
        }
    }
}

//! Says whether a tone held much of the power.
bool whiten(complex_buffer& spectrum, const workspace& work)
{
    const auto length = static_cast<int>(spectrum.size());
    const int width = std::max(32, length / 512 / 4 * 4);
    const Eigen::ArrayXf power = as_array(spectrum).abs2();
    const Eigen::ArrayXf floor = local_floor(power, width).max(0x1p-100F);
    Eigen::ArrayXf sorted = floor;
    const float quiet = select_rank(sorted.begin(), sorted.end(), sorted.size() / 5);

    const frequency_grid grid{ length, work.samples.is_complex() };
    const aligned_buffer<float> in_band = work.options.bands.empty()
                                              ? aligned_buffer<float>()
                                              : bin_weights(grid, work.options);
    for (int first = 0; first < length; first += width) {
        const float level = floor[std::min<index_t>(first / width, floor.size() - 1)];
        const float gain = 1 / (std::sqrt(std::max(level, flat_above * quiet)) *
                                std::sqrt(static_cast<float>(length)));
        for (int bin = first; bin < std::min(first + width, length); ++bin) {
            const bool used =
                in_band.empty() || in_band[bin < grid.bins() ? bin : length - bin] > 0;
            const float muting =
                power[bin] > tone_above * level ? tone_above * level / power[bin] : 1;
            spectrum[bin] *= used ? gain * muting : 0;
        }
    }
    return power.maxCoeff() > strong_tone * power.sum();
}

} // namespace

complex_buffer make_probe(const workspace& work,
                          int channel,
                          const track& clock,
                          const interval& span,
                          int length)
{
    // The taper keeps a strong tone from leaking over the whole spectrum.
    const auto taper = static_cast<int>(std::min<index_t>(span.size() / 16, 1024));
    complex_buffer values =
        read_tapered(work.samples, channel, clock, span, taper, length);
    mute_outbursts(values, span.size());
    const fft transform(length);
    complex_buffer spectrum(length);
    transform.forward(values.data(), spectrum.data());
    const bool had_tone = whiten(spectrum, work);
    transform.inverse(spectrum.data(), values.data());
    // What is left of a tone lies where it was tapered, at the same time in every input.
    if (had_tone) {
        as_array(values).head(taper) = 0;
        as_array(values).tail(length - span.size() + taper) = 0;
    }
    mute_outbursts(values, span.size());
    return values;
}

} // namespace gr::chowliu
