// SPDX-License-Identifier: GPL-3.0-or-later
#include "spectra/lines.h"

#include <set>

namespace gr::chowliu {
namespace {

constexpr int side_first = 3; // beyond a tone's main lobe
constexpr int bins_around = 8;
// Bounds the list for a tone that wanders for days; its bins are covered regardless.
constexpr std::size_t most_tones = 1024;

} // namespace

line_map::line_map(int channels, const frequency_grid& grid)
    : d_grid(grid),
      d_tones(channels),
      d_masks(channels, std::vector<char>(grid.bins())),
      d_finders(channels)
{
}

void line_map::survey(const history& samples,
                      int channel,
                      const track& clock,
                      const interval& span)
{
    for (const tone& found :
         d_finders[channel].survey(samples, channel, clock, span, d_grid)) {
        add(channel, found);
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
        if (found.spoils(std::abs(bin - centre), length)) {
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
        // A tone that only one input shows cannot make a pair this coherent.
        constexpr float beyond_a_faint_tone = 0.9F;
        bool is_shared = false;
        float highest = 0;
        for (int bin = first; bin < end; ++bin) {
            is_shared = is_shared || shared_bins[bin];
            highest = std::max(highest, coherence(bin));
        }
        if (end == first || (!is_shared && highest > beyond_a_faint_tone)) {
            first = end;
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
            all.emplace_back(found.frequency, channel);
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
