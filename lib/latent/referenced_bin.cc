// SPDX-License-Identifier: GPL-3.0-or-later
#include "latent/referenced_bin.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gr::chowliu {
namespace {

//! What float32 spectra resolve, as a share of their size.
constexpr double resolution = 1e-6;
constexpr int max_rounds = 30;

} // namespace

referenced_bin::referenced_bin(const Eigen::MatrixXcd& spectra)
    : d_spectra(&spectra),
      d_power(spectra.diagonal().real().array() + resolution * spectra.trace().real())
{
    adopt(improved({}));
}

void referenced_bin::adopt(const parameters& values)
{
    const Eigen::Index inputs = d_power.size();
    d_parameters = values;
    d_shared.noalias() = *d_spectra * values.head(inputs);
    d_common_power =
        values.head(inputs).dot(d_shared).real() + std::exp(values[inputs].real());
    d_power =
        (d_spectra->diagonal().real() - 2 * d_shared.real()).array() + d_common_power;
    d_power = d_power.max(resolution * resolution * d_power.maxCoeff());
}

double referenced_bin::restored_coherence(Eigen::Index a, Eigen::Index b) const
{
    return std::min(std::norm(restored(a, b)) / (d_power[a] * d_power[b]),
                    1 - resolution);
}

// One step of expectation-maximisation: the forest takes its edges' spectra as restored.
referenced_bin::parameters
referenced_bin::improved(const std::vector<node_pair>& edges) const
{
    const Eigen::Index inputs = d_power.size();
    parameters next = parameters::Zero(inputs + 1);
    auto row_sums = next.head(inputs); // of J
    row_sums.real() = d_power.inverse();
    for (const auto& [a, b] : edges) {
        const double coherence = restored_coherence(a, b);
        const std::complex<double> cross = restored(a, b);
        const double scale = 1 / ((1 - coherence) * d_power[a] * d_power[b]);
        row_sums[a] += scale * (coherence * d_power[b] - cross);
        row_sums[b] += scale * (coherence * d_power[a] - std::conj(cross));
    }
    const double variance = 1 / row_sums.real().sum();
    row_sums *= variance;
    next[inputs] = std::log(variance);
    return next;
}

double referenced_bin::cost(const std::vector<node_pair>& edges) const
{
    double sum = d_power.log().sum() - d_parameters[d_power.size()].real();
    for (const auto& [a, b] : edges) {
        sum += std::log(1 - restored_coherence(a, b));
    }
    return sum;
}

// Strong links make the plain steps short, so each round extrapolates from two of them.
double referenced_bin::fit(const std::vector<node_pair>& edges, double tolerance)
{
    double best = cost(edges);
    for (int round = 0; round < max_rounds; ++round) {
        const parameters start = d_parameters;
        adopt(improved(edges));
        const parameters step = d_parameters - start;
        const parameters plain = improved(edges);
        const parameters bend = plain - d_parameters - step;
        const double reach = std::max(1.0, step.norm() / bend.norm());
        adopt(start + 2 * reach * step + reach * reach * bend);
        adopt(improved(edges));
        double now = cost(edges);
        if (!(now < best)) {
            adopt(plain);
            now = cost(edges);
        }
        if (!(now < best)) {
            adopt(start);
            break;
        }
        if (std::exchange(best, now) - now < tolerance) {
            break;
        }
    }
    return best;
}

} // namespace gr::chowliu
