// SPDX-License-Identifier: GPL-3.0-or-later
#include "simulation/network_model.h"

#include "spectra/frequency_grid.h"
#include "support/refuse.h"

#include <unsupported/Eigen/FFT>

#include <algorithm>
#include <cmath>

namespace gr::chowliu {
namespace {

// Sums over a grid converge geometrically for smooth periodic spectra. These sizes also
// resolve the sharp dips that a filter's zeros leave in a strong link.
constexpr std::size_t min_grid = 2048;
constexpr std::size_t grid_per_tap = 16;

std::size_t grid_size(const std::vector<network_link>& links)
{
    std::size_t size = min_grid;
    for (const network_link& link : links) {
        while (size < grid_per_tap * link.taps.size()) {
            size *= 2;
        }
    }
    return size;
}

} // namespace

double noise_power(const network_link& link)
{
    return 1 / (1 + std::pow(10, link.snr_db / 10));
}

network_model::network_model(int nodes, sample_kind kind, std::vector<network_link> links)
    : d_kind(kind),
      d_links(std::move(links)),
      d_links_at(nodes),
      d_responses(d_links.size()),
      d_coherency(d_links.size())
{
    order_links();

    const auto grid = static_cast<Eigen::Index>(grid_size(d_links));
    std::vector<Eigen::ArrayXd> spectrum(nodes, Eigen::ArrayXd::Ones(grid));
    Eigen::FFT<double> fft;
    Eigen::VectorXcd response;
    for (const int index : d_flow_order) {
        network_link& link = d_links[index];
        Eigen::Map<Eigen::VectorXcd> taps(link.taps.data(),
                                          static_cast<Eigen::Index>(link.taps.size()));
        taps /= taps.cwiseAbs().maxCoeff();
        Eigen::VectorXcd padded = Eigen::VectorXcd::Zero(grid);
        padded.head(taps.size()) = taps;
        fft.fwd(response, padded);

        Eigen::ArrayXd signal = response.array().abs2() * spectrum[link.source];
        const double gain = (1 - noise_power(link)) / signal.mean();
        taps *= std::sqrt(gain);
        signal *= gain;
        spectrum[link.target] = signal + noise_power(link);
        d_coherency[index] =
            response.array() *
            (gain * spectrum[link.source] / spectrum[link.target]).sqrt();
        d_responses[index] = std::sqrt(gain) * response;
        link.mi = mi_rate(d_coherency[index].abs2());
    }
}

void network_model::order_links()
{
    std::vector<bool> fed(nodes());
    for (int index = 0; index < static_cast<int>(d_links.size()); ++index) {
        d_links_at[d_links[index].source].push_back(index);
        d_links_at[d_links[index].target].push_back(index);
        fed[d_links[index].target] = true;
    }
    const auto add_links_from = [this](int node) {
        std::copy_if(d_links_at[node].begin(),
                     d_links_at[node].end(),
                     std::back_inserter(d_flow_order),
                     [&](int index) { return d_links[index].source == node; });
    };
    for (int node = 0; node < nodes(); ++node) {
        if (!fed[node]) {
            add_links_from(node);
        }
    }
    for (std::size_t next = 0; next < d_flow_order.size(); ++next) {
        add_links_from(d_links[d_flow_order[next]].target);
    }
    if (d_flow_order.size() != d_links.size()) {
        refuse("edges form a loop; they must form a forest");
    }
}

double network_model::mi_rate(const Eigen::ArrayXd& coherence) const
{
    const frequency_grid grid{ 0, d_kind == sample_kind::complex };
    return -grid.information_scale() * (-coherence).log1p().mean();
}

// In a tree, the coherence of two nodes is the product of those along their path.
void network_model::for_each_pair(
    int channels, const std::function<void(int, int, const Eigen::ArrayXd&)>& visit) const
{
    struct step {
        int node;
        int link;
        Eigen::ArrayXd coherence;
    };
    const auto across = [this](int link, int node) {
        return d_links[link].source + d_links[link].target - node;
    };
    for (int start = 0; start < channels; ++start) {
        std::vector<step> pending;
        for (const int link : d_links_at[start]) {
            pending.push_back({ across(link, start), link, d_coherency[link].abs2() });
        }
        while (!pending.empty()) {
            const step here = std::move(pending.back());
            pending.pop_back();
            if (here.node < start) {
                visit(here.node, start, here.coherence);
            }
            for (const int link : d_links_at[here.node]) {
                if (link != here.link) {
                    pending.push_back({ across(link, here.node),
                                        link,
                                        here.coherence * d_coherency[link].abs2() });
                }
            }
        }
    }
}

std::vector<double> network_model::mi(int channels) const
{
    std::vector<double> rates(static_cast<std::size_t>(channels) * channels);
    Eigen::Map<Eigen::MatrixXd> matrix(rates.data(), channels, channels);
    for_each_pair(channels, [&](int a, int b, const Eigen::ArrayXd& coherence) {
        matrix(a, b) = matrix(b, a) = mi_rate(coherence);
    });
    return rates;
}

} // namespace gr::chowliu
