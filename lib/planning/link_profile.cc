// SPDX-License-Identifier: GPL-3.0-or-later
#include "planning/link_profile.h"

#include "spectra/lag_domain.h"

#include <algorithm>
#include <cmath>

namespace gr::chowliu {
namespace {

constexpr double span_share = 0.85;
//! The echoes of a pilot's link, if the pilot carries no spectra to show them.
constexpr int assumed_taps = 8;
constexpr double most_coherence = 1 - 1e-6; //!< keeps the rate of a copy finite
constexpr int few_lags = 16;
//! Hann segments leave this many times their mean noise in the lags near 0.
constexpr double hann_noise_peak = 2;

//! The correlation energy of each lag, less the \p noise by which it is too high.
Eigen::ArrayXd
energy_by_lag(const frequency_grid& grid, const Eigen::ArrayXcf& coherency, double noise)
{
    Eigen::ArrayX2f row = Eigen::ArrayX2f::Zero(grid.padded_bins(), 2);
    row.topRows(grid.bins()) << coherency.real(), coherency.imag();
    const Eigen::ArrayXf every_bin = Eigen::ArrayXf::Ones(grid.padded_bins());
    lag_domain lags(grid);
    return Eigen::ArrayXcf::Map(lags.correlate(row.data(), every_bin.data()).data(),
                                grid.length)
               .abs2()
               .cast<double>() -
           noise;
}

//! From the sums of \p width adjacent lags to those of twice as many.
void double_windows(Eigen::ArrayXd& sums, int width)
{
    Eigen::ArrayXd turned = sums;
    std::rotate(turned.begin(), turned.begin() + width, turned.end());
    sums += turned;
}

//! The coherence that a few adjacent lags prove: their energy less its standard error.
//! For a weak link that is far less noisy than the rate, which sums the noise of every
//! lag.
double proven_coherence(const frequency_grid& grid, Eigen::ArrayXd energy, double noise)
{
    const double near_noise = hann_noise_peak * noise;
    double proven = 0;
    for (int width = 1; width <= std::min(few_lags, grid.length / 2); width *= 2) {
        const double most =
            std::max(0.0, energy.maxCoeff() - width * (near_noise - noise));
        const double variance =
            near_noise * (2 * most + width * near_noise) / grid.information_scale();
        proven = std::max(proven, most - std::sqrt(variance));
        double_windows(energy, width);
    }
    return std::min(proven, most_coherence);
}

//! Fills in what \p link has by lag.
void measure_lags(const frequency_grid& grid,
                  const Eigen::ArrayXd& energy,
                  link_profile& link)
{
    const double total = link.coherence.mean();
    link.energy_within.clear();
    std::vector<Eigen::Index> starts;
    Eigen::ArrayXd sums = energy;
    for (int width = 1; width <= grid.length / 2; width *= 2) {
        link.energy_within.push_back(
            std::min(total, sums.maxCoeff(&starts.emplace_back())));
        double_windows(sums, width);
    }
    link.energy_within.push_back(total);

    const int span = std::min(link.span(), grid.length / 2);
    const int first = grid.centred(static_cast<int>(
        starts[std::min<std::size_t>(std::ilogb(span), starts.size() - 1)]));
    const Eigen::ArrayXi places =
        Eigen::ArrayXi::LinSpaced(span, first, first + span - 1);
    const Eigen::ArrayXd weights = energy(places.unaryExpr([&](int lag) {
                                       return (lag + grid.length) % grid.length;
                                   })).max(std::numeric_limits<float>::min());
    link.lag = (weights * places.cast<double>()).sum() / weights.sum();
}

//! Needs the lag. Only where the coherence is high does the blur stand out from the
//! noise.
void measure_ripple(const frequency_grid& grid,
                    const Eigen::ArrayXcd& response,
                    link_profile& link)
{
    const double step = two_pi / grid.length;
    const Eigen::Index inner = response.size() - 1;
    const Eigen::ArrayXcd next = response.tail(inner) * std::polar(1.0, step * link.lag);
    const Eigen::ArrayXcd middle = (next + response.head(inner)) / 2;
    link.ripple.setZero(response.size());
    link.ripple.head(inner) = (next - response.head(inner)) * middle.conjugate() /
                              (step * middle.abs2() + std::numeric_limits<double>::min());
    link.ripple *= link.coherence.square();
}

//! A link that is equally coherent at all frequencies, with echoes over \p taps.
link_profile flat_link(int a, int b, double coherence, int taps)
{
    link_profile link{ a, b, Eigen::ArrayXd::Constant(1, coherence), {}, 0, {} };
    link.lag = (taps - 1) / 4.0;
    link.ripple.setZero(1);
    for (int width = 1; width < taps; width *= 2) {
        link.energy_within.push_back(coherence * width / taps);
    }
    link.energy_within.push_back(coherence);
    return link;
}

//! Spreads a flat link's coherence over frequency and lag as \p spectra show it.
void take_shape(const pair_spectra& spectra,
                const frequency_grid& grid,
                link_profile& link)
{
    Eigen::ArrayXcf coherency(grid.bins());
    Eigen::ArrayXd gains(grid.bins());
    for (int rank = 0; rank < grid.bins(); ++rank) {
        coherency[grid.ascending(rank)] = spectra.coherency[rank];
        gains[grid.ascending(rank)] =
            spectra.power_a[rank] > 0
                ? std::sqrt(spectra.power_b[rank] / spectra.power_a[rank])
                : 0;
    }
    const Eigen::ArrayXd rates =
        -(1 - coherency.abs2().cast<double>().min(most_coherence)).log();
    const double noise = 1 / (spectra.segments * grid.length);
    const Eigen::ArrayXd energy = energy_by_lag(grid, coherency, noise);
    const double coherence =
        std::max(link.coherence[0], proven_coherence(grid, energy, noise));
    // The rate of that coherence, without the bias of the measured one.
    link.coherence = 1 - (rates * (std::log1p(-coherence) / rates.mean())).exp();
    measure_lags(grid, energy, link);
    measure_ripple(grid, gains * coherency.cast<std::complex<double>>(), link);
    link.lag += spectra.removed_delay;
}

} // namespace

int link_profile::span() const
{
    const auto enough =
        std::find_if(energy_within.begin(), energy_within.end(), [&](double energy) {
            return energy >= span_share * energy_within.back();
        });
    return 1 << (enough - energy_within.begin());
}

std::vector<link_profile> profile_links(const network_model& model)
{
    std::vector<link_profile> profiles;
    for (std::size_t i = 0; i < model.links().size(); ++i) {
        const network_link& link = model.links()[i];
        const Eigen::ArrayXcd& coherency = model.coherency(i);
        const frequency_grid grid{ static_cast<int>(coherency.size()), true };
        link_profile& profile = profiles.emplace_back(
            link_profile{ link.source, link.target, coherency.abs2(), {}, 0, {} });
        measure_lags(grid, energy_by_lag(grid, coherency.cast<cfloat>(), 0), profile);
        measure_ripple(grid, model.response(i), profile);
        profile.lag += static_cast<double>(link.delay);
    }
    return profiles;
}

// A chain, in which every third link is the strongest.
std::vector<link_profile> profile_links(const network_outline& outline)
{
    std::vector<link_profile> profiles;
    for (int i = 0; i + 1 < outline.channels; ++i) {
        network_link link;
        link.snr_db = i % 3 == 1
                          ? outline.strongest_snr_db.value_or(outline.weakest_snr_db)
                          : outline.weakest_snr_db;
        profiles.push_back(flat_link(i, i + 1, 1 - noise_power(link), outline.taps));
    }
    return profiles;
}

std::vector<link_profile> profile_links(const topology& pilot)
{
    const frequency_grid grid{ pilot.segment_length, pilot.is_complex };
    const bool has_spectra =
        std::all_of(pilot.edges.begin(), pilot.edges.end(), [&](const edge& link) {
            return link.spectra && link.spectra->segment_length == grid.length;
        });
    std::vector<link_profile> profiles;
    for (const edge& link : pilot.edges) {
        // A weak link that showed is more likely to have looked better than it is.
        const double rate = std::max(link.mi - link.mi_error / 2, link.mi / 2);
        const double coherence = -std::expm1(-rate / grid.information_scale());
        link_profile& profile =
            profiles.emplace_back(flat_link(link.a, link.b, coherence, assumed_taps));
        profile.lag = link.delay;
        if (has_spectra) {
            take_shape(*link.spectra, grid, profile);
        }
    }
    return profiles;
}

} // namespace gr::chowliu
