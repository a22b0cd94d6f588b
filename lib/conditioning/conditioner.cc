// SPDX-License-Identifier: GPL-3.0-or-later
#include "conditioning/conditioner.h"

#include "support/fft.h"

#include <boost/container/small_vector.hpp>

#include <array>
#include <cmath>
#include <cstring>

namespace gr::chowliu {
namespace {

// Medians over this many chunks ignore a few impulses or a burst.
constexpr int wanted_chunks = 16;
// Longer chunks could overflow a scaled sum.
constexpr index_t max_chunk_floats = 4096;
// Within these bounds the summed power of the longest segment fits a float32.
constexpr double max_typical = 0x1p30;
constexpr double min_typical = 0x1p-30;
constexpr float max_value = 0x1p36F;
// A straight line stands in well enough for this many samples.
constexpr index_t max_bridged = 8;

using chunk_values = boost::container::small_vector<float, 2 * wanted_chunks>;

struct summary {
    std::array<chunk_values, 2> means; //!< of even and odd floats
    chunk_values peaks;                //!< of the chunks that are not all zero
    bool finite = true;
};

summary summarize(const float* values, index_t floats)
{
    const index_t chunk =
        std::min(max_chunk_floats, (floats / wanted_chunks / 32 + 1) * 32);
    summary result;
    for (index_t first = 0; first < floats; first += chunk) {
        const auto count = static_cast<int>(std::min(chunk, floats - first));
        const kernels::chunk_summary part = kernels::summarize(values + first, count);
        const float to_mean = 2 / (kernels::summary_scale * static_cast<float>(count));
        result.finite = result.finite && std::isfinite(part.even_sum + part.odd_sum);
        if (2 * count >= chunk || first == 0) {
            result.means[0].push_back(part.even_sum * to_mean);
            result.means[1].push_back(part.odd_sum * to_mean);
        }
        if (part.peak > 0) {
            result.peaks.push_back(part.peak);
        }
    }
    return result;
}

float median(const chunk_values& values)
{
    return kernels::median_of_few(values.data(), static_cast<int>(values.size()));
}

double clipped_mean(const chunk_values& values)
{
    constexpr double median_deviations = 6; // 4 standard deviations
    const double middle = median(values);
    chunk_values deviations;
    for (const float value : values) {
        deviations.push_back(static_cast<float>(std::abs(value - middle)));
    }
    const double reach = median_deviations * median(deviations);
    double sum = 0;
    for (const double value : values) {
        sum += std::clamp(value, middle - reach, middle + reach);
    }
    return sum / static_cast<double>(values.size());
}

//! Replaces each run of samples that are not finite by a line between its neighbours.
void bridge_non_finite(float* values,
                       index_t samples,
                       index_t width,
                       index_t first_index,
                       input_report& report)
{
    const auto finite = [&](index_t n) {
        return std::isfinite(values[n * width]) &&
               std::isfinite(values[n * width + width - 1]);
    };
    for (index_t first = 0; first < samples; ++first) {
        if (finite(first)) {
            continue;
        }
        index_t end = first;
        while (end < samples && !finite(end)) {
            ++end;
        }
        for (index_t part = 0; part < width; ++part) {
            const double after = end < samples ? values[end * width + part]
                                 : first > 0   ? values[(first - 1) * width + part]
                                               : 0;
            const double before = first > 0 ? values[(first - 1) * width + part] : after;
            const double slope = (after - before) / static_cast<double>(end - first + 1);
            for (index_t n = first; n < end; ++n) {
                values[n * width + part] = static_cast<float>(
                    before + slope * static_cast<double>(n - first + 1));
            }
        }
        report.last_non_finite = first_index + end - 1;
        if (end - first > max_bridged) {
            report.missing.push_back({ first, end });
        }
        first = end;
    }
}

double safe_gain(double wanted, double typical)
{
    const double unit = std::ldexp(1.0, -std::ilogb(typical));
    const double gain =
        wanted > 0 ? std::clamp(wanted, min_typical * unit, max_typical * unit) : unit;
    return std::clamp(gain, 0x1p-126, 0x1p126);
}

} // namespace

index_t end_time(const history& samples, const alignment& tracks, index_t first)
{
    index_t end = std::numeric_limits<index_t>::max();
    for (int channel = 0; channel < samples.channels(); ++channel) {
        end = std::min(end, samples.end(channel) - tracks[channel].offset_at(first));
    }
    return end;
}

conditioned condition(const history& samples,
                      int channel,
                      const interval& span,
                      const conditioning& how,
                      float* spare)
{
    const index_t first = span.first + how.clock.offset_at(span.first);
    const index_t width = samples.width();
    const index_t floats = span.size() * width;
    const float* values = samples.read(channel, { first, first + span.size() }, spare);

    input_report report;
    summary seen = summarize(values, floats);
    if (!seen.finite) {
        std::memmove(spare, values, floats * sizeof(float));
        bridge_non_finite(spare, span.size(), width, first, report);
        values = spare;
        seen = summarize(values, floats);
    }
    report.constant = std::equal(values + width, values + floats, values);
    if (seen.peaks.empty() || (report.constant && how.robust)) {
        std::fill_n(spare, floats, 0.0F);
        report.gain = how.gain;
        return { spare, {}, report };
    }

    const double peak = *std::max_element(seen.peaks.begin(), seen.peaks.end());
    report.gain = safe_gain(how.gain, how.robust ? median(seen.peaks) : peak);
    report.peak = peak * report.gain;
    report.clipped =
        !report.constant &&
        std::count(seen.peaks.begin(), seen.peaks.end(), peak) >= wanted_chunks - 2;
    std::array<double, 2> mean{};
    if (how.robust) {
        mean = { clipped_mean(seen.means[0]), clipped_mean(seen.means[1]) };
        if (!samples.is_complex()) {
            mean.fill((mean[0] + mean[1]) / 2);
        }
    }
    const kernels::affine_map map{ static_cast<float>(report.gain),
                                   static_cast<float>(mean[0] * report.gain),
                                   static_cast<float>(mean[1] * report.gain),
                                   max_value };
    if (how.clock.frequency == 0 && how.clock.phase == 0) {
        return { values, map, report };
    }

    kernels::map_values(values, static_cast<int>(floats), map, spare);
    auto* turned = reinterpret_cast<cfloat*>(spare);
    const double phase =
        how.clock.phase + how.clock.frequency * static_cast<double>(first);
    rotate(turned, static_cast<int>(span.size()), -phase, -how.clock.frequency, turned);
    return { spare, {}, report };
}

} // namespace gr::chowliu
