// SPDX-License-Identifier: GPL-3.0-or-later
#include "inference/average_reference.h"

#include "latent/bin_matrix.h"
#include "latent/referenced_bin.h"
#include "latent/referenced_forest.h"
#include "latent/usable_bins.h"

#include <algorithm>
#include <numeric>

namespace gr::chowliu {
namespace {

//! The differences of fewer inputs fit every tree.
constexpr std::size_t min_inputs = 5;
//! The power of the inputs' sum, over the sum of their powers; 8-bit samples stay below.
constexpr double max_sum_power = 0.01;
//! In a tree the sum keeps each leaf's own noise. Here it has at most this share of it.
constexpr double max_noise_share = 0.5;
//! The search for the forest fits many candidates, so it looks at this many bins only.
constexpr std::size_t searched_bins = 16;
constexpr int max_passes = 2;

std::vector<int> live_inputs(const coherency_matrix& coherency)
{
    std::vector<int> inputs;
    for (int input = 0; input < coherency.channels; ++input) {
        if (coherency.live[input]) {
            inputs.push_back(input);
        }
    }
    return inputs;
}

//! The bins to go by, the strongest first.
std::vector<int> strongest_bins(const coherency_matrix& coherency)
{
    const Eigen::ArrayXf usable = usable_bins(coherency, {});
    const Eigen::ArrayXd power = coherency.power.rowwise().sum();
    std::vector<int> bins;
    for (int bin = 0; bin < usable.size(); ++bin) {
        if (usable[bin] > 0 && power[bin] > 0) {
            bins.push_back(bin);
        }
    }
    std::stable_sort(
        bins.begin(), bins.end(), [&](int a, int b) { return power[a] > power[b]; });
    return bins;
}

Eigen::MatrixXcd cross_spectra_in(const coherency_matrix& coherency,
                                  const std::vector<int>& inputs,
                                  int bin)
{
    const Eigen::VectorXd size = coherency.power(bin, inputs).sqrt();
    return size.asDiagonal() * bin_matrix(coherency, inputs, bin) * size.asDiagonal();
}

//! Takes the average out, exactly: of what rounding left, or of an earlier restoration.
Eigen::MatrixXcd referenced_spectra(const coherency_matrix& coherency,
                                    const std::vector<int>& inputs,
                                    int bin)
{
    Eigen::MatrixXcd spectra = cross_spectra_in(coherency, inputs, bin);
    spectra.colwise() -= spectra.rowwise().mean().eval();
    spectra.rowwise() -= spectra.colwise().mean().eval();
    return spectra;
}

//! Writes a restored bin back, and its 1 - g below the diagonal of \p unexplained.
void store(const referenced_bin& fitted,
           const std::vector<int>& inputs,
           int bin,
           coherency_matrix& coherency,
           Eigen::ArrayXXf& unexplained)
{
    const auto count = static_cast<Eigen::Index>(inputs.size());
    Eigen::ArrayXd scale(count);
    for (Eigen::Index i = 0; i < count; ++i) {
        coherency.power(bin, inputs[i]) = fitted.restored_power(i);
        scale[i] = 1 / std::sqrt(fitted.restored_power(i));
    }
    for (Eigen::Index i = 0; i < count; ++i) {
        for (Eigen::Index j = i + 1; j < count; ++j) {
            const std::complex<double> value =
                std::conj(fitted.restored(j, i)) * (scale[i] * scale[j]);
            float* row = coherency.values.row(inputs[i], inputs[j]);
            row[bin] = static_cast<float>(value.real());
            row[bin + coherency.grid.padded_bins()] = static_cast<float>(value.imag());
            unexplained(j, i) = static_cast<float>(1 - fitted.restored_coherence(j, i));
        }
    }
}

} // namespace

bool is_average_referenced(const coherency_matrix& coherency)
{
    const std::vector<int> inputs = live_inputs(coherency);
    const std::vector<int> bins = strongest_bins(coherency);
    if (inputs.size() < min_inputs || bins.empty()) {
        return false;
    }
    // Rounding matters least in the strongest bins. Three rule out a chance null.
    const auto last =
        bins.begin() + std::min<std::ptrdiff_t>(3, bins.end() - bins.begin());
    return std::all_of(bins.begin(), last, [&](int bin) {
        const Eigen::MatrixXcd spectra = cross_spectra_in(coherency, inputs, bin);
        const double sum_power = spectra.sum().real();
        if (!(sum_power < max_sum_power * spectra.trace().real())) {
            return false;
        }
        const Eigen::ArrayXd power = spectra.diagonal().real();
        Eigen::ArrayXXd explained = spectra.array().abs2().colwise() / power;
        explained.matrix().diagonal().setZero();
        const Eigen::ArrayXd own_noise =
            power - explained.colwise().maxCoeff().transpose();
        return sum_power < max_noise_share * own_noise.mean();
    });
}

void restore_common_part(coherency_matrix& coherency)
{
    const std::vector<int> inputs = live_inputs(coherency);
    const std::vector<int> bins = strongest_bins(coherency);
    const double segments = coherency.segments(inputs[0], inputs[1]);

    std::vector<Eigen::MatrixXcd> searched(std::min(searched_bins, bins.size()));
    for (std::size_t i = 0; i < searched.size(); ++i) {
        // Favours the strong bins, to which a narrow signal is confined.
        const std::size_t rank =
            std::max(i, i * i * bins.size() / (searched.size() * searched.size()));
        searched[i] = referenced_spectra(coherency, inputs, bins[rank]);
    }
    std::vector<node_pair> edges = find_referenced_forest(searched, segments);

    // All the bins may show weak edges that those few did not.
    const auto count = static_cast<Eigen::Index>(inputs.size());
    Eigen::ArrayXXf unexplained = Eigen::ArrayXXf::Ones(count, count);
    for (int pass = 0; pass < max_passes; ++pass) {
        Eigen::ArrayXXf information = Eigen::ArrayXXf::Zero(count, count);
        for (int bin = 0; bin < coherency.grid.bins(); ++bin) {
            if (coherency.power.row(bin).sum() > 0) {
                const Eigen::MatrixXcd spectra =
                    referenced_spectra(coherency, inputs, bin);
                referenced_bin fitted(spectra);
                fitted.fit(edges, 0.01 * static_cast<double>(count) / segments);
                store(fitted, inputs, bin, coherency, unexplained);
                if (coherency.bin_weight[bin] > 0) {
                    information -= unexplained.log();
                }
            }
        }
        const auto used = static_cast<double>(bins.size());
        std::vector<node_pair> found = significant_forest(
            information.transpose().cast<double>() / used, used, segments);
        edges.swap(found);
        if (edges == found) {
            break;
        }
    }
}

} // namespace gr::chowliu
