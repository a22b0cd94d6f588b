// SPDX-License-Identifier: GPL-3.0-or-later
#include "spectra/spectra_data.h"

#include "support/fft.h"

#include <Eigen/Cholesky>

#include <stdexcept>

namespace gr::chowliu {
namespace {

void check_input(int channel, int channels)
{
    if (channel < 0 || channel >= channels) {
        throw std::invalid_argument("there is no input " + std::to_string(channel) +
                                    "; inputs run from 0 to " +
                                    std::to_string(channels - 1));
    }
}

} // namespace

pair_spectra describe_pair(const coherency_matrix& coherency,
                           const input_frame& frame,
                           int a,
                           int b,
                           const coherency_view& values)
{
    const frequency_grid& grid = coherency.grid;
    pair_spectra pair{ grid.length,
                       grid.is_complex,
                       frame.sample_rate,
                       coherency.segments(a, b),
                       frame.delay(a, b),
                       {},
                       {},
                       {} };
    // Between free-running carriers this phase is that of the stream's first sample.
    const cfloat phase(
        std::polar(1.0, two_pi * (frame.tracks[b].phase - frame.tracks[a].phase)));
    const double per_unit = 1 / frame.in_units(1);
    pair.power_a.resize(grid.bins());
    pair.power_b.resize(grid.bins());
    pair.coherency.resize(grid.bins());
    for (int rank = 0; rank < grid.bins(); ++rank) {
        const int bin = grid.ascending(rank);
        pair.power_a[rank] = coherency.power(bin, a) * grid.multiplicity(bin) * per_unit;
        pair.power_b[rank] = coherency.power(bin, b) * grid.multiplicity(bin) * per_unit;
        pair.coherency[rank] = values[bin] * phase;
    }
    return pair;
}

spectra::spectra(std::shared_ptr<const data> contents) : d_data(std::move(contents)) {}

int spectra::channels() const { return d_data->coherency.channels; }

std::vector<double> spectra::frequencies() const { return pair(0, 0).frequencies(); }

pair_spectra spectra::pair(int a, int b) const
{
    check_input(a, channels());
    check_input(b, channels());
    return describe_pair(
        d_data->coherency, d_data->frame, a, b, d_data->coherency.pair(a, b));
}

std::vector<double>
spectra::partial_coherence(int a, int b, const std::vector<int>& given) const
{
    std::vector<int> inputs = given;
    inputs.insert(inputs.end(), { a, b });
    for (const int channel : inputs) {
        check_input(channel, channels());
        if (std::count(inputs.begin(), inputs.end(), channel) > 1) {
            throw std::invalid_argument("input " + std::to_string(channel) +
                                        " is named twice among a, b and given");
        }
    }
    const coherency_matrix& coherency = d_data->coherency;
    const auto known = static_cast<index_t>(given.size());
    if (coherency.segments(a, b) < static_cast<double>(known + 1)) {
        throw std::invalid_argument(
            "given names " + std::to_string(known) +
            " inputs, which takes more than the " +
            std::to_string(std::lround(coherency.segments(a, b))) + " segments seen");
    }

    // The ridge lets copies of an input stand among those given.
    const double ridge = 1 - static_cast<double>(max_coherence);
    std::vector<double> result;
    Eigen::MatrixXcd matrix(known + 2, known + 2);
    for (int rank = 0; rank < coherency.grid.bins(); ++rank) {
        for (index_t row = 0; row < matrix.rows(); ++row) {
            for (index_t column = 0; column < matrix.cols(); ++column) {
                matrix(row, column) =
                    row == column ? 1 + ridge
                                  : std::complex<double>(coherency.pair(
                                        inputs[row],
                                        inputs[column])[coherency.grid.ascending(rank)]);
            }
        }
        const auto cross = matrix.topRightCorner(known, 2);
        Eigen::Matrix2cd left = matrix.bottomRightCorner<2, 2>();
        if (known > 0) {
            left -=
                cross.adjoint() * matrix.topLeftCorner(known, known).ldlt().solve(cross);
        }
        result.push_back(std::clamp(
            std::norm(left(0, 1)) / std::real(left(0, 0) * left(1, 1)), 0.0, 1.0));
    }
    return result;
}

} // namespace gr::chowliu
