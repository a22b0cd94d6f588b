// SPDX-License-Identifier: GPL-3.0-or-later
#include "spectra/evidence.h"

#include "kernels/readout_kernels.h"

#include <volk/volk.h>

namespace gr::chowliu {
namespace {

template <class T>
pair_sums gather(const pair_table<T>& table, int a, int b, int bins)
{
    using row = Eigen::Array<T, Eigen::Dynamic, 1>;
    const T* cross = table.row(std::min(a, b), std::max(a, b));
    pair_sums sums(bins, 4);
    sums.col(0) = row::Map(cross, bins).template cast<float>();
    sums.col(1) =
        row::Map(cross + bins, bins).template cast<float>() * (a <= b ? 1.0F : -1.0F);
    sums.col(2) = row::Map(table.row(a, a), bins).template cast<float>();
    sums.col(3) = row::Map(table.row(b, b), bins).template cast<float>();
    return sums;
}

} // namespace

evidence::evidence(const cross_spectra* sums,
                   const segment_spectra* loose,
                   const segmentation& cut)
    : d_sums(sums), d_loose(loose), d_cut(cut)
{
    if (sums != nullptr) {
        d_moments = sums->moments();
        for (const cross_spectra::batch& part : sums->batches()) {
            d_shares.push_back(part.moments.segments);
        }
    }
    if (loose != nullptr) {
        d_moments += loose->moments(loose->all());
        const int parts =
            sums != nullptr ? 0 : std::min(cross_spectra::most_batches, loose->size());
        for (int part = 0; part < parts; ++part) {
            const interval run = loose->part(part, parts);
            d_shares.push_back(static_cast<double>(
                (loose->weights.segment(run.first, run.size()) > 0).count()));
        }
    }
    for (double& share : d_shares) {
        share /= std::max(1.0, d_moments.segments);
    }
    constexpr double hann_power = 3.0 / 8;
    const double window_energy = cut.grid.length * (cut.windowed ? hann_power : 1);
    d_density_scale = d_moments.weight > 0 ? 1 / (d_moments.weight * window_energy) : 0;
}

pair_sums evidence::sums(int a, int b) const
{
    const int bins = d_cut.grid.padded_bins();
    pair_sums total = d_loose != nullptr ? d_loose->sums(a, b, d_loose->all())
                                         : pair_sums::Zero(bins, 4);
    if (d_sums != nullptr) {
        for (const cross_spectra::batch& part : d_sums->batches()) {
            total += gather(part.sums, a, b, bins);
        }
        if (!d_sums->settled().empty()) {
            total += gather(d_sums->settled(), a, b, bins);
        }
    }
    return total;
}

pair_sums evidence::part_sums(int part, int a, int b) const
{
    if (d_sums != nullptr) {
        return gather(d_sums->batches()[part].sums, a, b, d_cut.grid.padded_bins());
    }
    return d_loose->sums(a, b, d_loose->part(part, parts()));
}

coherency_matrix evidence::coherency(const std::vector<double>& gains,
                                     const settings& options,
                                     thread_pool& pool) const
{
    const frequency_grid& grid = d_cut.grid;
    const int bins = grid.padded_bins();
    coherency_matrix result;
    result.channels = channels();
    result.grid = grid;
    result.windowed = d_cut.windowed;
    result.values = { channels(), grid };
    result.bin_weight = bin_weights(grid, options);
    result.line_bins.resize(grid.bins());
    result.power.setZero(grid.bins(), channels());
    result.segments.resize(channels(), channels());

    Eigen::ArrayXXf scales = Eigen::ArrayXXf::Zero(bins, channels());
    for (int channel = 0; channel < channels(); ++channel) {
        result.live.push_back(d_moments.energy[channel] > 0);
        if (result.live.back()) {
            const Eigen::ArrayXd power =
                sums(channel, channel).col(2).head(grid.bins()).cast<double>();
            result.power.col(channel) =
                power * (d_density_scale / gains[channel] / gains[channel]);
            scales.col(channel).head(grid.bins()) =
                (power > 0x1p-120).select(power.rsqrt(), 0).cast<float>();
        }
    }

    if (d_loose != nullptr) {
        d_loose->cross_multiply(d_loose->all(), result.values, true, pool);
    }
    pool.for_each(channels(), [&](int a, int /*thread*/) {
        std::vector<const float*> rows;
        std::vector<float> settled(std::size_t{ 2 } * bins);
        for (int b = a; b < channels(); ++b) {
            float* row = result.values.row(a, b);
            rows.assign(d_loose != nullptr ? 1 : 0, row);
            if (d_sums != nullptr) {
                for (const cross_spectra::batch& part : d_sums->batches()) {
                    rows.push_back(part.sums.row(a, b));
                }
                if (!d_sums->settled().empty()) {
                    volk_64f_convert_32f(
                        settled.data(), d_sums->settled().row(a, b), settled.size());
                    rows.push_back(settled.data());
                }
            }
            kernels::sum_and_scale(rows.data(),
                                   static_cast<int>(rows.size()),
                                   &scales(0, a),
                                   &scales(0, b),
                                   bins,
                                   row);
            result.segments(a, b) = result.segments(b, a) = segments(a, b);
        }
    });
    return result;
}

} // namespace gr::chowliu
