// SPDX-License-Identifier: GPL-3.0-or-later
#include "spectra/tone_finder.h"

#include "spectra/long_spectrum.h"
#include "support/order_statistics.h"

#include <optional>

namespace gr::chowliu {
namespace {

// A tone's main lobe ends within 2 bins of the long spectrum. Its surroundings are taken
// close by, so that 50 Hz harmonics at 48 kS/s do not hide each other.
constexpr int side_first = 3;
constexpr int side_bins = 12;
constexpr int floor_width = 32;
constexpr index_t fewest_samples = 128;
// A bin is spoilt where a tone leaks in at this share of what else it holds.
constexpr double harmful_leak = 0.02;
// Drift is an eighth of the lowest bin that holds this many times the power of the rest.
constexpr float drift_share = 4;
// A tone that is this many times all else in its bin may spoil bins far from it.
constexpr double dominant = 100;
constexpr float tiny = std::numeric_limits<float>::min();

double hann_leak(double bins_away)
{
    const double far = two_pi / 2 * bins_away * (bins_away * bins_away - 1);
    return bins_away < 1.25 ? 1 : 1 / (far * far);
}

class fine_spectrum
{
public:
    fine_spectrum(const Eigen::ArrayXf& power,
                  index_t samples,
                  const frequency_grid& coarse)
        : d_power(power),
          d_floor(local_floor(power, floor_width)),
          d_samples(static_cast<double>(samples)),
          d_grid{ static_cast<int>(power.size()), coarse.is_complex },
          d_coarse_length(coarse.length),
          d_per_bin(d_grid.length / coarse.length)
    {
    }

    //! Drift is to the lowest bins what a tone is to others: the same in every segment.
    std::optional<tone> drift() const
    {
        const int slow = std::max(side_first, d_per_bin / 8);
        if (d_per_bin < 4 * slow ||
            !(between(0, slow) > drift_share * between(slow, d_per_bin))) {
            return std::nullopt;
        }
        const double around =
            between(d_per_bin, 2 * d_per_bin) / (2.0 * d_per_bin) + tiny;
        return tone{ 0, between(0, slow) / around / d_samples };
    }

    //! The peaks that are \p prominence times the median on either side.
    std::vector<tone> peaks(double prominence) const
    {
        // In shorter records a resonance is as narrow as a tone, so more is asked.
        const double needed = prominence * std::max(1.0, resolving_samples / d_samples);
        const auto worth_a_look = static_cast<float>(1 + prominence / 3);
        std::vector<tone> found;
        const int end = std::min(d_grid.bins(), d_grid.length - side_first + 1);
        for (int bin = side_first; bin < end; ++bin) {
            if (bin % floor_width == 0 && bin + floor_width <= end &&
                d_power.segment<floor_width>(bin).maxCoeff() <
                    worth_a_look * floor_at(bin)) {
                bin += floor_width - 1;
                continue;
            }
            const float peak = d_power[bin];
            if (peak < worth_a_look * floor_at(bin) || peak <= at(bin - 1) ||
                peak < at(bin + 1)) {
                continue;
            }
            if (const double around = median_beside(bin); peak > needed * around) {
                const double strength = peak / around / d_samples;
                found.push_back({ frequency_near(bin),
                                  strength * d_coarse_length > dominant
                                      ? std::max(strength, strength_to_cover(bin))
                                      : strength });
            }
        }
        return found;
    }

private:
    int wrap(int bin) const
    {
        return (bin % d_grid.length + d_grid.length) % d_grid.length;
    }
    float at(int bin) const { return d_power[wrap(bin)]; }
    float floor_at(int bin) const
    {
        return d_floor[std::min<index_t>(bin / floor_width, d_floor.size() - 1)];
    }
    //! On both sides of 0 Hz.
    float between(int first, int end) const
    {
        return d_power.segment(first, end - first).sum() +
               d_power.segment(d_grid.length - end, end - first).sum();
    }

    float median_beside(int bin) const
    {
        float around = tiny;
        for (const int side : { -1, 1 }) {
            std::array<float, side_bins> neighbours{};
            for (int n = 0; n < side_bins; ++n) {
                neighbours[n] = at(bin + side * (side_first + n));
            }
            around = std::max(
                around, select_rank(neighbours.begin(), neighbours.end(), side_bins / 2));
        }
        return around;
    }

    double frequency_near(int bin) const
    {
        const double below = std::sqrt(at(bin - 1));
        const double above = std::sqrt(at(bin + 1));
        const double fraction =
            2 * (above - below) / (below + 2 * std::sqrt(at(bin)) + above);
        return d_grid.frequency(bin) + fraction / d_grid.length;
    }

    //! A tone on a resonance leaks into bins far quieter than its surroundings.
    double strength_to_cover(int bin) const
    {
        for (int away = widest_leak; away > 1; --away) {
            const double quieter = std::min(floor_at(wrap(bin - away * d_per_bin)),
                                            floor_at(wrap(bin + away * d_per_bin)));
            if (tone{ 0, at(bin) / (quieter + tiny) / d_samples }.spoils(
                    away, d_coarse_length)) {
                return harmful_leak / d_coarse_length / hann_leak(away + 1);
            }
        }
        return 0;
    }

    const Eigen::ArrayXf& d_power;
    Eigen::ArrayXf d_floor;
    double d_samples;
    frequency_grid d_grid;
    int d_coarse_length;
    int d_per_bin;
};

} // namespace

bool tone::spoils(double bins_away, int length) const
{
    return strength * length * hann_leak(bins_away) > harmful_leak;
}

std::vector<tone> tone_finder::survey(const history& samples,
                                      int channel,
                                      const track& clock,
                                      const interval& span,
                                      const frequency_grid& grid)
{
    if (span.size() < fewest_samples) {
        return {};
    }
    const int length = fft::quick_length(static_cast<int>(span.size()));
    const complex_buffer values = read_tapered(
        samples, channel, clock, span, static_cast<int>(span.size() / 2), length);
    complex_buffer spectrum(length);
    fft(length).forward(values.data(), spectrum.data());
    if (d_count == averaged_surveys || d_power.size() != length) {
        d_power.setZero(length);
        d_count = 0;
    }
    const Eigen::ArrayXf power = as_array(spectrum).abs2();
    d_power += power * (1 / std::max(power.mean(), tiny));
    ++d_count;

    const fine_spectrum fine(d_power, span.size(), grid);
    // Noise passes this multiple of the median around it in under one spectrum in 1000.
    std::vector<tone> found = fine.peaks(1 + 25.0 / d_count + 10 / std::sqrt(d_count));
    if (const std::optional<tone> slow = fine.drift()) {
        found.push_back(*slow);
    }
    return found;
}

} // namespace gr::chowliu
