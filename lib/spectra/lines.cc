// SPDX-License-Identifier: GPL-3.0-or-later
#include "spectra/lines.h"

#include "spectra/long_spectrum.h"
#include "support/order_statistics.h"

#include <set>

namespace gr::chowliu {
namespace {

// A tone's main lobe ends within 2 bins of the long spectrum. Its surroundings are taken
// close by, so that 50 Hz harmonics at 48 kS/s do not hide each other.
constexpr int side_first = 3;
constexpr int side_bins = 12;

// In shorter records a resonance is as narrow as a tone, so more is asked.
constexpr double resolving_samples = 8192;
constexpr index_t fewest_samples = 128;
// A bin is spoilt where a tone leaks in at this share of what else it holds.
constexpr double harmful_leak = 0.02;
// Drift is an eighth of the lowest bin that holds this many times the power of the rest.
constexpr float drift_share = 2;
// A tone that is this many times all else in its bin may spoil bins far from it.
constexpr double dominant = 100;
constexpr int widest_leak = 16;
constexpr int bins_around = 8;
// Bounds the list for a tone that wanders for days; its bins are covered regardless.
constexpr std::size_t most_tones = 1024;

//! Noise passes this multiple of the median around it in under one spectrum in 1000.
double least_prominence(double surveys)
{
    return 1 + 25 / surveys + 10 / std::sqrt(surveys);
}

double hann_leak(double bins_away)
{
    const double far = two_pi / 2 * bins_away * (bins_away * bins_away - 1);
    return bins_away < 1.25 ? 1 : 1 / (far * far);
}

} // namespace

line_map::line_map(int channels, const frequency_grid& grid)
    : d_grid(grid),
      d_tones(channels),
      d_masks(channels, std::vector<char>(grid.bins())),
      d_averages(channels)
{
}

void line_map::survey(const history& samples,
                      int channel,
                      const track& clock,
                      const interval& span)
{
    if (span.size() < fewest_samples) {
        return;
    }
    const int length = fft::quick_length(static_cast<int>(span.size()));
    const complex_buffer values = read_tapered(
        samples, channel, clock, span, static_cast<int>(span.size() / 2), length);
    complex_buffer spectrum(length);
    fft(length).forward(values.data(), spectrum.data());
    average& mean = d_averages[channel];
    if (mean.count == averaged_surveys || mean.power.size() != length) {
        mean = { Eigen::ArrayXf::Zero(length), 0 };
    }
    const auto power = as_array(spectrum).abs2();
    mean.power += power / std::max(power.mean(), std::numeric_limits<float>::min());
    ++mean.count;
    find_tones(channel, span.size());
}

void line_map::find_tones(int channel, index_t samples)
{
    const Eigen::ArrayXf& power = d_averages[channel].power;
    const auto length = static_cast<int>(power.size());
    const double prominence = least_prominence(d_averages[channel].count);
    const auto at = [&](int bin) { return power[(bin + length) % length]; };

    constexpr int floor_width = 32;
    const Eigen::ArrayXf floor = local_floor(power, floor_width);
    const double needed =
        prominence * std::max(1.0, resolving_samples / static_cast<double>(samples));
    const frequency_grid fine{ length, d_grid.is_complex };
    // Drift is to the lowest bins what a tone is to others: the same in every segment.
    const int per_bin = length / d_grid.length;
    const auto power_between = [&](int first, int last) {
        return power.segment(first, last - first).sum() +
               power.segment(length - last, last - first).sum();
    };
    if (const int slow = std::max(side_first, per_bin / 8);
        per_bin >= 4 * slow &&
        power_between(0, slow) > drift_share * power_between(slow, per_bin)) {
        const double around = power_between(per_bin, 2 * per_bin) / (2.0 * per_bin) +
                              std::numeric_limits<float>::min();
        add(channel,
            { 0, power_between(0, slow) / around / static_cast<double>(samples) });
    }
    // A tone on a resonance leaks into bins far quieter than its surroundings.
    const auto strength_to_cover = [&](int bin, double height) {
        for (int away = widest_leak; away > 1; --away) {
            for (const int side : { -1, 1 }) {
                const index_t there =
                    (bin + length + side * away * per_bin % length) % length;
                if (height * d_grid.length * hann_leak(away) >
                    harmful_leak *
                        floor[std::min(there / floor_width, floor.size() - 1)]) {
                    return harmful_leak / d_grid.length / hann_leak(away + 1);
                }
            }
        }
        return 0.0;
    };
    const int end = std::min(fine.bins(), length - side_first + 1);
    for (int bin = side_first; bin < end; ++bin) {
        const float peak = power[bin];
        if (peak < (1 + prominence / 3) *
                       floor[std::min<index_t>(bin / floor_width, floor.size() - 1)] ||
            peak <= at(bin - 1) || peak < at(bin + 1)) {
            continue;
        }
        float around = std::numeric_limits<float>::min();
        for (const int side : { -1, 1 }) {
            std::array<float, side_bins> neighbours{};
            for (int n = 0; n < side_bins; ++n) {
                neighbours[n] = at(bin + side * (side_first + n));
            }
            around = std::max(
                around, select_rank(neighbours.begin(), neighbours.end(), side_bins / 2));
        }
        if (peak > needed * around) {
            const double below = std::sqrt(at(bin - 1));
            const double above = std::sqrt(at(bin + 1));
            const double fraction =
                2 * (above - below) / (below + 2 * std::sqrt(peak) + above);
            const double strength =
                static_cast<double>(peak) / around / static_cast<double>(samples);
            add(channel,
                { fine.frequency(bin) + fraction / length,
                  strength * d_grid.length > dominant
                      ? std::max(
                            strength,
                            strength_to_cover(bin, peak / static_cast<double>(samples)))
                      : strength });
        }
    }
}

void line_map::add(int channel, const tone& found)
{
    constexpr double same_tone = 1 / resolving_samples;
    std::vector<tone>& tones = d_tones[channel];
    const auto known = std::find_if(tones.begin(), tones.end(), [&](const tone& other) {
        return std::abs(other.frequency - found.frequency) < same_tone;
    });
    if (known != tones.end()) {
        known->strength = std::max(known->strength, found.strength);
    } else if (tones.size() < most_tones) {
        tones.push_back(found);
    }

    const int length = d_grid.length;
    const double centre = found.frequency * length;
    const auto nearest = static_cast<int>(std::lround(centre));
    for (int bin = nearest - widest_leak; bin <= nearest + widest_leak; ++bin) {
        if (found.strength * length * hann_leak(std::abs(bin - centre)) > harmful_leak) {
            const int wrapped = (bin % length + length) % length;
            d_masks[channel][wrapped < d_grid.bins() ? wrapped : length - wrapped] = 1;
        }
    }
}

void line_map::add(const line_map& other)
{
    for (int channel = 0; channel < static_cast<int>(d_tones.size()); ++channel) {
        for (const tone& found : other.d_tones[channel]) {
            add(channel, found);
        }
    }
}

line_map line_map::on(const frequency_grid& grid) const
{
    line_map result(static_cast<int>(d_tones.size()), grid);
    result.add(*this);
    return result;
}

double line_map::coverage() const
{
    std::ptrdiff_t most = 0;
    for (const std::vector<char>& mask : d_masks) {
        most = std::max(most, std::count(mask.begin(), mask.end(), 1));
    }
    return static_cast<double>(most) / d_grid.bins();
}

bool line_map::has_new_peak(int channel,
                            const Eigen::ArrayXf& power,
                            double segments) const
{
    const int bins = d_grid.bins();
    const double prominence = 1.1 + 6 / std::sqrt(segments);
    for (int bin = 0; bin < bins; ++bin) {
        const float around = std::max(power[(bin + side_first) % bins],
                                      power[(bin + 2 * bins - side_first) % bins]);
        if (!covers(channel, bin) && power[bin] > prominence * around) {
            return true;
        }
    }
    return false;
}

void line_map::cap(int a, int b, const std::vector<bool>& shared_bins, float* row) const
{
    const int bins = d_grid.bins();
    float* imag = row + d_grid.padded_bins();
    const auto spoilt = [&](int bin) {
        return shared_bins[bin] || covers(a, bin) || covers(b, bin);
    };
    const auto coherence = [&](int bin) {
        return row[bin] * row[bin] + imag[bin] * imag[bin];
    };
    for (int first = 0; first < bins; ++first) {
        int end = first;
        while (end < bins && spoilt(end)) {
            ++end;
        }
        if (end == first) {
            continue;
        }
        float sum = 0;
        int count = 0;
        for (const int side : { -1, 1 }) {
            int bin = side < 0 ? first : end - 1;
            for (int step = 0, taken = 0; step < bins && taken < bins_around; ++step) {
                bin = d_grid.is_complex ? (bin + side + bins) % bins : bin + side;
                if (bin >= 0 && bin < bins && !spoilt(bin)) {
                    sum += coherence(bin);
                    ++taken;
                    ++count;
                }
            }
        }
        const float limit = count > 0 ? sum / static_cast<float>(count) : 0;
        for (int bin = first; bin < end; ++bin) {
            if (coherence(bin) > limit) {
                const float scale = std::sqrt(limit / coherence(bin));
                row[bin] *= scale;
                imag[bin] *= scale;
            }
        }
        first = end;
    }
}

void line_map::cap(coherency_matrix& coherency, thread_pool& pool) const
{
    for (int bin = 0; bin < d_grid.bins(); ++bin) {
        coherency.line_bins[bin] =
            std::count_if(d_masks.begin(), d_masks.end(), [&](const auto& mask) {
                return mask[bin] != 0;
            }) > 1;
    }
    const bool any_shared =
        std::count(coherency.line_bins.begin(), coherency.line_bins.end(), true) > 0;
    pool.for_each(coherency.channels, [&](int a, int /*thread*/) {
        for (int b = a + 1; b < coherency.channels; ++b) {
            if (any_shared || !d_tones[a].empty() || !d_tones[b].empty()) {
                cap(a, b, coherency.line_bins, coherency.values.row(a, b));
            }
        }
    });
}

std::pair<std::vector<double>, std::vector<int>> line_map::shared() const
{
    std::vector<std::pair<double, int>> all;
    for (int channel = 0; channel < static_cast<int>(d_tones.size()); ++channel) {
        for (const tone& found : d_tones[channel]) {
            if (found.frequency != 0) {
                all.emplace_back(found.frequency, channel);
            }
        }
    }
    std::sort(all.begin(), all.end());
    std::vector<double> frequencies;
    std::set<int> channels;
    for (auto first = all.begin(), end = first; first != all.end(); first = end) {
        std::set<int> sharing;
        for (; end != all.end() && end->first - first->first < 2 / resolving_samples;
             ++end) {
            sharing.insert(end->second);
        }
        if (sharing.size() > 1) {
            frequencies.push_back(first[(end - first) / 2].first);
            channels.merge(sharing);
        }
    }
    return { frequencies, { channels.begin(), channels.end() } };
}

} // namespace gr::chowliu
