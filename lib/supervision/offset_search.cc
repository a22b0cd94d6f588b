// SPDX-License-Identifier: GPL-3.0-or-later
#include "supervision/offset_search.h"

#include "kernels/readout_kernels.h"
#include "spectra/long_spectrum.h"
#include "supervision/probe.h"
#include "support/order_statistics.h"

#include <volk/volk.h>

#include <utility>

namespace gr::chowliu {
namespace {

// Cycles a sample between two inputs, each of which may be 0.01 off.
constexpr double widest_offset = 0.0205;
// Noise passes a threshold this far above ln(cells) once in 150,000 searches.
constexpr double threshold_margin = 12;
constexpr double excerpt_margin = 6;

// After a peak that came to nothing, the pair's next must be this much higher.
constexpr double false_peak_margin = 1.25;
// The excerpt is a quarter of the span, so shifts this far apart lose at most 2 dB.
constexpr int shift_step = 3;
// Small carrier offsets are the likeliest, so every pair is tried with them first.
constexpr std::array<double, 4> offset_tiers{ 0.0008, 0.003, 0.009, widest_offset };
// Independent inputs never join, so a stage gives up after transforming this many values
// in vain. Plain correlation of a short span is not limited: it alone must serve any p.
constexpr index_t shift_patience = index_t{ 1 } << 24;
constexpr index_t long_span_patience = index_t{ 1 } << 24;
constexpr index_t longest_short_span = 1 << 15;

//! The frequency near \p start at which \p values sum to the most, and that sum's power.
std::pair<double, double>
refine_frequency(complex_buffer values, int count, double start, double reach)
{
    constexpr int runs = 32;
    constexpr int trials = 32;
    rotate(values.data(), count, 0, -start, values.data());
    const int run = count / runs;
    const Eigen::ArrayXcd sums = Eigen::ArrayXXcf::Map(values.data(), run, runs)
                                     .colwise()
                                     .sum()
                                     .cast<std::complex<double>>();
    std::pair<double, double> best{ 0, 0 };
    for (const double step : { 2 * reach / trials, 4 * reach / trials / trials }) {
        const double centre = best.first;
        for (int trial = -trials / 2; trial <= trials / 2; ++trial) {
            const double frequency = centre + trial * step;
            const std::complex<double> turn = std::polar(1.0, two_pi * frequency * run);
            std::complex<double> sum;
            for (const std::complex<double>& value : sums) {
                sum = sum * turn + value;
            }
            if (std::norm(sum) > best.second) {
                best = { frequency, std::norm(sum) };
            }
        }
    }
    return { start + best.first, best.second };
}

} // namespace

offset_search::offset_search(const workspace& work,
                             const alignment& tracks,
                             const interval& span,
                             int segment_length,
                             index_t longest_lag)
    : d_work(work),
      d_tracks(tracks),
      d_span(span),
      d_harmless_lag(segment_length / 6),
      d_longest_lag(longest_lag),
      d_length(fft::quick_length(static_cast<int>(span.size()))),
      d_fft(d_length),
      d_probes(tracks.size()),
      d_product(d_length),
      d_result(d_length)
{
}

const complex_buffer& offset_search::probe(int channel, form wanted)
{
    auto& forms = d_probes[channel];
    complex_buffer& samples = forms[static_cast<int>(form::samples)];
    if (samples.empty()) {
        samples = make_probe(d_work, channel, d_tracks[channel], d_span, d_length);
    }
    complex_buffer& result = forms[static_cast<int>(wanted)];
    if (!result.empty()) {
        return result;
    }
    complex_buffer series = samples;
    auto values = as_array(series);
    const index_t count = d_span.size();
    if (wanted == form::product_spectrum) {
        volk_32fc_x2_multiply_conjugate_32fc(
            series.data(), &samples[1], samples.data(), count - 1);
        // Coloured signals give the product a mean, and bursts a slowly changing one.
        constexpr index_t run = 512;
        for (index_t first = 0; first < count; first += run) {
            auto part = values.segment(first, std::min(run, count - first));
            part -= part.mean();
        }
    } else if (wanted == form::excerpt_spectrum) {
        // The loudest quarter near the middle, so that it holds a packet if any does.
        const index_t size = count / 4;
        index_t best = 0;
        float most = -1;
        for (const index_t first : { 3 * size / 2, size, 2 * size }) {
            constexpr float worth_moving = 1.1F;
            if (const float energy = values.segment(first, size).abs2().sum();
                energy > worth_moving * most) {
                most = energy;
                best = first;
            }
        }
        values.head(best) = 0;
        values.tail(d_length - best - size) = 0;
    }
    result.resize(d_length);
    d_fft.forward(series.data(), result.data());
    return result;
}

double offset_search::threshold(double cells) const
{
    // The square of a real correlation has twice the tail.
    return (std::log(cells) + threshold_margin) * (d_work.samples.is_complex() ? 1 : 2);
}

offset_search::finding offset_search::offset_at(int a, int b, index_t lag)
{
    const auto count = static_cast<int>(d_span.size() - std::abs(lag));
    if (std::abs(lag) > d_longest_lag || count < fewest_samples / 2) {
        return {};
    }
    complex_buffer product(d_length, cfloat());
    volk_32fc_x2_multiply_conjugate_32fc(
        product.data(),
        &probe(b, form::samples)[std::max<index_t>(lag, 0)],
        &probe(a, form::samples)[std::max<index_t>(-lag, 0)],
        count);
    complex_buffer spectrum(d_length);
    d_fft.forward(product.data(), spectrum.data());

    const int reach = static_cast<int>(std::ceil(widest_offset * d_length));
    Eigen::ArrayXf power(2 * reach + 1);
    power << as_array(spectrum).tail(reach).abs2(),
        as_array(spectrum).head(reach + 1).abs2();
    const double still = power[reach];
    index_t peak = 0;
    power.maxCoeff(&peak);
    // Narrow signals pile their noise up around the peak.
    const double noise = std::max<double>(
        { as_array(product).abs2().sum(), median(power) / std::log(2.0), 1e-30 });
    if (!d_work.samples.is_complex()) {
        return { { static_cast<double>(lag) }, still / noise };
    }
    const bool is_uneven = power.mean() > 2 * noise;
    // A peak between two bins shows less than half its height, so near misses are tried.
    constexpr float near_miss = 0.3F;
    constexpr int most_peaks = 8;
    const float least = near_miss * power[peak];
    std::pair<double, double> best{ 0, 0 };
    double second = 0;
    for (int tried = 0; tried < most_peaks && power.maxCoeff(&peak) >= least; ++tried) {
        const auto refined = refine_frequency(
            product, count, static_cast<double>(peak - reach) / d_length, 1.0 / d_length);
        second = std::max(second, std::min(best.second, refined.second));
        best = refined.second > best.second ? refined : best;
        const index_t first = std::max<index_t>(0, peak - 1);
        power.segment(first, std::min(peak + 2, power.size()) - first) = -1;
        if (best.second < threshold_margin * noise) {
            break;
        }
    }
    constexpr double clearly_better = 10;
    constexpr double beyond_chance = 250; // even for signals a few dozen symbols long
    const bool is_offset = best.second - still > clearly_better * noise;
    return { { static_cast<double>(lag), 0, 0, is_offset ? best.first : 0 },
             best.second / noise,
             (is_uneven && best.second < beyond_chance * noise) ||
                 second > best.second / 2 };
}

std::optional<offset_search::finding>
offset_search::correlate(int a, int b, form of_a, form of_b, int shift, bool must_move)
{
    if (d_work.poll) {
        d_work.poll();
    }
    const cfloat* first = probe(a, of_a).data();
    const cfloat* second = probe(b, of_b).data();
    const int split = (shift + d_length) % d_length;
    volk_32fc_x2_multiply_conjugate_32fc(
        d_product.data(), second + split, first, d_length - split);
    volk_32fc_x2_multiply_conjugate_32fc(
        d_product.data() + d_length - split, second, first + d_length - split, split);
    d_fft.inverse(d_product.data(), d_result.data());

    const double cells = static_cast<double>(d_length) * (std::abs(shift) + 1);
    double& false_height = d_false_heights[{ a, b, of_a }];
    for (int attempt = 0; attempt < 2; ++attempt) {
        const kernels::power_summary power =
            kernels::summarize_power(as_floats(d_result.data()), d_length);
        const double height = power.peak / power.sum * static_cast<double>(d_length);
        // An excerpt only proposes; the whole span decides.
        const double needed = of_a == form::excerpt_spectrum
                                  ? std::log(d_length) + excerpt_margin
                                  : threshold(cells);
        if (!(height > std::max(needed, false_height))) {
            break;
        }
        index_t place = 0;
        as_array(d_result).abs2().maxCoeff(&place);
        // The correlation is circular, so the peak stands for two lags.
        const finding later = offset_at(a, b, place);
        const finding earlier = offset_at(a, b, place - d_length);
        const finding& best = later.strength > earlier.strength ? later : earlier;
        const bool moves =
            std::abs(best.offset.delay) > static_cast<double>(d_harmless_lag) ||
            best.offset.frequency != 0;
        if (best.strength <= threshold(cells * d_length * widest_offset)) {
            // Bursts and symbol clocks make some lags noisier than the rest.
            false_height =
                height > threshold(cells) ? false_peak_margin * height : false_height;
            break;
        }
        if (moves || !must_move) {
            return best;
        }
        // The segments found no link there, so it is a burst that they rightly ignored.
        for (index_t lag = place - d_harmless_lag; lag <= place + d_harmless_lag; ++lag) {
            d_result[(lag % d_length + d_length) % d_length] = 0;
        }
    }
    return std::nullopt;
}

std::optional<offset_search::finding>
offset_search::try_shifts(int a, int b, int first_step, int end_step)
{
    std::optional<finding> best;
    for (int step = first_step; step < end_step; ++step) {
        for (const int side : { 1, -1 }) {
            if (const auto offset = correlate(a,
                                              b,
                                              form::excerpt_spectrum,
                                              form::spectrum,
                                              side * step * shift_step,
                                              true)) {
                if (!offset->is_ambiguous && !best) {
                    return offset;
                }
                best = best && best->strength > offset->strength ? best : offset;
            }
        }
    }
    return best;
}

std::optional<track> offset_search::check(int a, int b, index_t lag)
{
    if (const finding there = offset_at(a, b, lag);
        there.strength > threshold(d_length)) {
        return there.offset;
    }
    auto found = correlate(a, b, form::spectrum, form::spectrum, 0, false);
    if (!found && d_work.samples.is_complex()) {
        found = correlate(a, b, form::product_spectrum, form::product_spectrum, 0, false);
    }
    return found ? std::optional(found->offset) : std::nullopt;
}

// Its lag is sure even where its carrier offset is not, and tells where to look at the
// other pairs between the same two parts.
offset_search::pair_offset offset_search::surer_than(const pair_offset& doubtful,
                                                     pair_offsets offsets,
                                                     node_sets& joined)
{
    constexpr int most_tries = 64;
    constexpr index_t lag_reach = 2;
    offsets.insert(doubtful);
    const alignment implied = spread(d_work.channels(), offsets);
    pair_offset best = doubtful;
    double strength = threshold(static_cast<double>(d_length) * most_tries);
    int tries = 0;
    for (int a = 0; a < d_work.channels(); ++a) {
        for (int b = 0; b < d_work.channels(); ++b) {
            if (!joined.together(a, doubtful.first.first) ||
                !joined.together(b, doubtful.first.second) || ++tries > most_tries) {
                continue;
            }
            const index_t lag = std::llround(implied[b].delay - implied[a].delay);
            for (index_t near = lag - lag_reach; near <= lag + lag_reach;
                 near += lag_reach) {
                if (const finding found = offset_at(a, b, near);
                    !found.is_ambiguous && found.strength > strength) {
                    strength = found.strength;
                    best = { { a, b }, found.offset };
                }
            }
        }
    }
    return best;
}

void offset_search::join_parts(const std::vector<node_pair>& pairs,
                               bool is_thorough,
                               pair_offsets& offsets)
{
    node_sets joined(d_work.channels());
    for (const auto& [pair, offset] : offsets) {
        joined.join(pair.first, pair.second);
    }
    // Doubtful findings wait until the sure ones, and the stronger doubtful ones, are in.
    std::multimap<double, pair_offset, std::greater<>> doubtful;
    const auto settle_doubts = [&] {
        for (const auto& [strength, found] : std::exchange(doubtful, {})) {
            if (!joined.together(found.first.first, found.first.second)) {
                offsets.insert(surer_than(found, offsets, joined));
                joined.join(found.first.first, found.first.second);
            }
        }
    };
    const auto stage = [&](index_t tries_in_vain, const auto& find) {
        index_t left = tries_in_vain;
        node_sets hoped = joined;
        for (auto pair = pairs.begin(); pair != pairs.end() && left > 0; ++pair) {
            if (joined.together(pair->first, pair->second)) {
                continue;
            }
            --left;
            const std::optional<finding> found = find(pair->first, pair->second);
            if (found && found->is_ambiguous) {
                doubtful.emplace(found->strength, std::pair(*pair, found->offset));
                left = hoped.join(pair->first, pair->second) ? tries_in_vain : left;
            } else if (found) {
                offsets[*pair] = found->offset;
                joined.join(pair->first, pair->second);
                left = tries_in_vain;
            }
        }
    };

    const bool is_long = d_span.size() > longest_short_span;
    // Enough for one input to meet all the others.
    const index_t tries =
        is_long ? std::max<index_t>(long_span_patience / d_length, d_work.channels())
                : static_cast<index_t>(pairs.size());
    stage(tries, [&](int a, int b) {
        return correlate(a, b, form::spectrum, form::spectrum, 0, true);
    });
    if (!d_work.samples.is_complex()) {
        return;
    }
    stage(tries, [&](int a, int b) {
        return correlate(a, b, form::product_spectrum, form::product_spectrum, 0, true);
    });
    settle_doubts();
    int first_step = 1;
    for (const double widest : offset_tiers) {
        const int end_step =
            static_cast<int>(std::ceil(widest * d_length / shift_step)) + 1;
        if (is_thorough && !is_long && end_step > first_step) {
            stage(
                std::max<index_t>(shift_patience / d_length / (end_step - first_step) / 2,
                                  d_work.channels()),
                [&](int a, int b) { return try_shifts(a, b, first_step, end_step); });
            first_step = end_step;
        }
    }
    settle_doubts();
}

} // namespace gr::chowliu
