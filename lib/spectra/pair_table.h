// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "spectra/frequency_grid.h"
#include "support/aligned_buffer.h"

#include <algorithm>
#include <cstddef>

namespace gr::chowliu {

/*!
 * A complex spectrum for each pair a <= b. A row holds padded_bins() real parts and then
 * as many imaginary parts. New tables are unset.
 */
template <class T>
class pair_table
{
public:
    pair_table() = default;
    pair_table(int channels, const frequency_grid& grid)
        : d_channels(channels),
          // The odd group keeps successive rows out of the same cache sets.
          d_stride(2 * grid.padded_bins() + group_bins),
          d_values(pairs(channels) * d_stride)
    {
    }

    static std::size_t pairs(std::size_t channels)
    {
        return channels * (channels + 1) / 2;
    }

    //! The place of pair a <= b in the packed triangle.
    static std::size_t index(std::size_t channels, std::size_t a, std::size_t b)
    {
        return a * (2 * channels - a - 1) / 2 + b;
    }

    void set_zero() { std::fill(d_values.begin(), d_values.end(), T{}); }
    bool empty() const { return d_values.empty(); }
    std::size_t stride() const { return d_stride; }
    T* row(int a, int b) { return &d_values[index(d_channels, a, b) * d_stride]; }
    const T* row(int a, int b) const
    {
        return &d_values[index(d_channels, a, b) * d_stride];
    }

    template <class Archive>
    void serialize(Archive& archive)
    {
        archive(d_channels, d_stride);
        d_values.resize(pairs(d_channels) * d_stride);
        for (std::size_t first = 0; first < d_values.size(); first += d_stride) {
            archive_floats(archive, &d_values[first], d_stride - group_bins);
        }
    }

private:
    int d_channels = 0;
    int d_stride = 0;
    aligned_buffer<T> d_values;
};

} // namespace gr::chowliu
