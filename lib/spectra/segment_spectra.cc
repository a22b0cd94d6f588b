// SPDX-License-Identifier: GPL-3.0-or-later
#include "spectra/segment_spectra.h"

#include "support/fft.h"

namespace gr::chowliu {

namespace {

double worth(double segments, double energy_a, double energy_b, double product)
{
    constexpr double fewest = 1.25; // one segment would make the bias infinite
    return std::max(fewest,
                    product > 0 ? std::min(segments, energy_a * energy_b / product)
                                : segments);
}

} // namespace

coherency_row normalise(const pair_sums& sums)
{
    const Eigen::ArrayXf size = sums.col(2).max(0).sqrt() * sums.col(3).max(0).sqrt();
    // Where there is no power there is no cross-spectrum either.
    return sums.leftCols<2>().colwise() / size.max(std::numeric_limits<float>::min());
}

moments& moments::operator+=(const moments& other)
{
    if (energy.size() == 0) {
        return *this = other;
    }
    if (other.energy.size() > 0) {
        segments += other.segments;
        weight += other.weight;
        energy += other.energy;
        products += other.products;
    }
    return *this;
}

double moments::equivalent_segments(int a, int b) const
{
    return worth(
        segments, energy[a], energy[b], products(std::max(a, b), std::min(a, b)));
}

void segment_spectra::reshape(int channels,
                              const segmentation& cut,
                              index_t first_time,
                              int segments)
{
    d_cut = cut;
    d_first_time = first_time;
    // Odd strides spread groups and channels over the cache's sets.
    d_group_stride = (segments | 1) * kernels::cell_floats;
    d_channel_stride =
        ((index_t{ segments | 1 } * cut.grid.groups()) | 1) * kernels::cell_floats;
    const auto floats = static_cast<std::size_t>(channels * d_channel_stride);
    if (floats > d_cells.size()) {
        d_cells = aligned_buffer<float>(floats);
    }
    inputs.assign(channels, {});
    weights.setOnes(segments);
    energy.resize(segments, channels);
}

kernels::cell_block<float> segment_spectra::cells(int channel, const interval& segments)
{
    return { &d_cells[offset(channel, segments.first)],
             d_group_stride,
             d_cut.grid.groups(),
             static_cast<int>(segments.size()) };
}

kernels::cell_block<const float> segment_spectra::cells(int channel,
                                                        const interval& segments) const
{
    return { &d_cells[offset(channel, segments.first)],
             d_group_stride,
             d_cut.grid.groups(),
             static_cast<int>(segments.size()) };
}

Eigen::ArrayXcf segment_spectra::spectrum(int channel, int segment) const
{
    Eigen::ArrayXcf bins(d_cut.grid.bins());
    for (index_t bin = 0; bin < bins.size(); ++bin) {
        const float* place =
            &d_cells[offset(channel, segment) + bin / group_bins * d_group_stride +
                     bin % group_bins];
        bins[bin] = { place[0], place[group_bins] };
    }
    return bins;
}

pair_sums segment_spectra::sums(int a, int b, const interval& segments) const
{
    pair_sums result(d_cut.grid.padded_bins(), 4);
    kernels::pair_sums(cells(a, segments), cells(b, segments).cells, result.data());
    return result;
}

moments segment_spectra::moments(const interval& segments) const
{
    const auto used = weights.segment(segments.first, segments.size());
    const auto energies = energy.middleRows(segments.first, segments.size()).matrix();
    chowliu::moments result{ static_cast<double>((used > 0).count()),
                             used.sum(),
                             energies.colwise().sum(),
                             Eigen::MatrixXd::Zero(channels(), channels()) };
    result.products.selfadjointView<Eigen::Lower>().rankUpdate(energies.transpose());
    return result;
}

double segment_spectra::equivalent_segments(int a, int b) const
{
    return worth(static_cast<double>((weights > 0).count()),
                 energy.col(a).sum(),
                 energy.col(b).sum(),
                 (energy.col(a) * energy.col(b)).sum());
}

void segment_spectra::cross_multiply(const interval& segments,
                                     pair_table<float>& sums,
                                     bool overwrite,
                                     thread_pool& pool,
                                     coherence_tally* tally) const
{
    const frequency_grid& grid = d_cut.grid;
    if (tally != nullptr) {
        tally->sums.setZero(static_cast<index_t>(pair_table<float>::pairs(channels())),
                            grid.groups());
    }
    pool.for_each(grid.groups(), [&](int group, int /*thread*/) {
        const index_t bin = index_t{ group } * group_bins;
        kernels::cross_multiply_job job;
        job.channels = channels();
        job.segments = static_cast<int>(segments.size());
        job.cells = &d_cells[offset(0, segments.first) + group * d_group_stride];
        job.channel_stride = d_channel_stride;
        job.sums = sums.row(0, 0) + bin;
        job.pair_stride = static_cast<std::ptrdiff_t>(sums.stride());
        job.imag_offset = grid.padded_bins();
        job.overwrite = overwrite;
        if (tally != nullptr) {
            job.tally = &tally->sums(0, group);
            job.tally_weights = &tally->weights(bin, 0);
            job.weight_stride = grid.padded_bins();
        }
        kernels::cross_multiply(job);
    });
}

void segment_spectra::scale(int channel, int segment, double factor)
{
    const auto amplitude = static_cast<float>(std::sqrt(factor));
    for (int group = 0; group < d_cut.grid.groups(); ++group) {
        using cell = Eigen::Array<float, kernels::cell_floats, 1>;
        cell::Map(&d_cells[offset(channel, segment) + group * d_group_stride]) *=
            amplitude;
    }
    energy(segment, channel) *= factor;
}

void segment_spectra::weigh(int segment, double factor)
{
    for (int channel = 0; channel < channels(); ++channel) {
        scale(channel, segment, factor);
    }
    weights[segment] *= factor;
}

void segment_spectra::turn(int channel, const interval& segments, const track& change)
{
    const frequency_grid& grid = d_cut.grid;
    // exp(j 2 pi (f delay - phase)) over the bins, whose frequencies wrap half way.
    const auto ramp = [&](double delay, double phase) {
        complex_buffer values(grid.padded_bins(), cfloat(1));
        const std::complex<double> step = std::polar(1.0, two_pi * delay / grid.length);
        std::complex<double> value;
        for (int bin = 0; bin < grid.bins(); ++bin, value *= step) {
            if (bin == 0 || (grid.is_complex && bin == (grid.length + 1) / 2)) {
                value = std::polar(1.0, two_pi * (grid.frequency(bin) * delay - phase));
            }
            values[bin] = cfloat(value);
        }
        return values;
    };
    const double step = change.drift * d_cut.hop();
    const double first =
        change.delay - step * static_cast<double>(segments.size() - 1) / 2;
    kernels::turn(cells(channel, segments),
                  as_floats(ramp(first, change.phase).data()),
                  as_floats(ramp(step, 0).data()));
}

} // namespace gr::chowliu
